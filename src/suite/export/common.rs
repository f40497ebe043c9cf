//! Finds steps that several tests have in common, with the genetic algorithm of Filipsky, Bures and
//! Jelinek: a genotype has a bit for each step of one test, and the population starts as all zeros.
//!
//! Their fitness asks for a part of every test. Ours is the lines that a shared function would save,
//! so that a part of only some tests counts too, and each test takes a turn as the one encoded.

use std::ops::Range;

use rand::RngExt;
use rustc_hash::FxHashMap;

use crate::seed::{self, Rng};

/// A function with fewer actions than this is not worth its name.
const FEWEST_ACTIONS: usize = 2;
const POPULATION: usize = 24;
const ELITE: usize = 4;
const GENERATIONS_PER_STEP: usize = 12;
/// After this many generations without progress, the elite is replaced.
const STAGNATION: usize = 12;

/// A step, as far as the search cares.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Token {
    /// Equal for steps that count as the same.
    pub signature: u64,
    /// Whether it changes nothing, so that it may lie between the steps of a common part.
    pub passive: bool,
}

/// Where `part` occurs in `test` with only passive steps in between. No two overlap.
pub fn occurrences(part: &[Token], test: &[Token]) -> Vec<Range<usize>> {
    let end_from = |start: usize| {
        part.iter().try_fold(start, |at, wanted| {
            let skipped = test[at..].iter().position(|token| token == wanted || !token.passive)?;
            (test[at + skipped] == *wanted).then_some(at + skipped + 1)
        })
    };
    let mut found: Vec<Range<usize>> = Vec::new();
    for start in (0..test.len()).filter(|&at| Some(&test[at]) == part.first()) {
        if found.last().is_none_or(|last| last.end <= start) {
            found.extend(end_from(start).map(|end| start..end));
        }
    }
    found
}

/// The tokens of each test, which can be asked for a part without reading them all.
pub struct Tests {
    tokens: Vec<Vec<Token>>,
    /// The tests that had a token at first.
    holders: FxHashMap<Token, Vec<usize>>,
}

impl Tests {
    /// Indexes them.
    pub fn new(tokens: Vec<Vec<Token>>) -> Self {
        let mut holders = FxHashMap::<_, Vec<_>>::default();
        for (test, tokens) in tokens.iter().enumerate() {
            tokens.iter().for_each(|token| holders.entry(*token).or_default().push(test));
        }
        holders.values_mut().for_each(Vec::dedup);
        Self { tokens, holders }
    }

    /// Gives `test` new tokens. Those that it did not have before must be in no other test.
    pub fn replace(&mut self, test: usize, tokens: Vec<Token>) {
        self.tokens[test] = tokens;
    }

    /// Each test that has `part`, with its [`occurrences`] there.
    pub fn with(&self, part: &[Token]) -> impl Iterator<Item = (usize, Vec<Range<usize>>)> {
        let holders =
            part.iter().map(|token| self.holders.get(token).map_or(&[][..], Vec::as_slice));
        let fewest = holders.min_by_key(|tests| tests.len()).unwrap_or_default();
        let found = fewest.iter().map(|&test| (test, occurrences(part, &self.tokens[test])));
        found.filter(|(_, places)| !places.is_empty())
    }

    /// The lines that a function for `part` saves: its length, for each test beyond the first that has it.
    pub fn saving(&self, part: &[Token]) -> usize {
        if part.iter().filter(|token| !token.passive).count() < FEWEST_ACTIONS {
            return 0;
        }
        part.len() * self.with(part).count().saturating_sub(1)
    }
}

/// The part of one `test` that saves the most, if any saves anything.
pub fn best_part(test: usize, tests: &Tests, rng: &mut Rng) -> Option<Vec<Token>> {
    let encoded = &tests.tokens[test];
    let length = encoded.len();
    let mut judge = Judge { encoded, tests, known: FxHashMap::default() };
    let mut population = vec![(0, vec![false; length]); POPULATION];
    let (mut best, mut record, mut stagnant) = (population[0].clone(), 0, 0);
    for _ in 0..GENERATIONS_PER_STEP * length {
        let mut next = population[..ELITE].to_vec();
        while next.len() < POPULATION {
            // The population is sorted, so the lower of two indexes wins a tournament.
            let mut parent =
                || &population[seed::below(rng, POPULATION).min(seed::below(rng, POPULATION))].1;
            let child = breed(parent(), parent(), rng);
            next.push((judge.fitness(&child), child));
        }
        // Among equals the young come first, so that the population drifts.
        next.reverse();
        next.sort_by_key(|(fitness, _)| -fitness);
        population = next;
        (record, stagnant) =
            if population[0].0 > record { (population[0].0, 0) } else { (record, stagnant + 1) };
        if record > best.0 {
            best = population[0].clone();
        }
        if stagnant == STAGNATION {
            // Random bits are almost never valid, so the newcomers begin anew, with a random step.
            let newcomer = (0..length).map({
                let chosen = seed::below(rng, length);
                move |at| at == chosen
            });
            let newcomer: Vec<_> = newcomer.collect();
            (record, stagnant) = (0, 0);
            population.fill((judge.fitness(&newcomer), newcomer));
        }
    }
    Some(judge.decode(&best.1)).filter(|part| tests.saving(part) > 0)
}

/// One-point crossover, then mutation: of each bit with a chance of one in the length, and of one
/// near an end of the part, since only there can a valid part grow.
fn breed(mother: &[bool], father: &[bool], rng: &mut Rng) -> Vec<bool> {
    let length = mother.len();
    let cut = seed::below(rng, length + 1);
    let mut child = [&mother[..cut], &father[cut..]].concat();
    let end = if rng.random() {
        child.iter().position(|&bit| bit)
    } else {
        child.iter().rposition(|&bit| bit)
    };
    if let Some(near) =
        end.and_then(|end| (end + seed::below(rng, 5)).checked_sub(2)).filter(|&at| at < length)
    {
        child[near] ^= true;
    }
    child.iter_mut().for_each(|bit| *bit ^= seed::below(rng, length) == 0);
    child
}

struct Judge<'a> {
    encoded: &'a [Token],
    tests: &'a Tests,
    known: FxHashMap<Vec<Token>, i64>,
}

impl Judge<'_> {
    fn decode(&self, genotype: &[bool]) -> Vec<Token> {
        self.encoded
            .iter()
            .zip(genotype)
            .filter(|(_, bit)| **bit)
            .map(|(token, _)| *token)
            .collect()
    }

    /// Negative for a part that leaves out an action or that no other test has, and low for one that
    /// is still too short to save anything.
    fn fitness(&mut self, genotype: &[bool]) -> i64 {
        let part = self.decode(genotype);
        let from_first = self.encoded.iter().zip(genotype).skip_while(|(_, bit)| !**bit);
        let mut after_gap = from_first.skip_while(|(token, bit)| **bit || token.passive);
        if after_gap.any(|(_, bit)| *bit) {
            return -(part.len() as i64);
        }
        *self.known.entry(part).or_insert_with_key(|part| match self.tests.saving(part) as i64 {
            0 if self.tests.with(part).nth(1).is_none() => -(part.len() as i64),
            0 => 1,
            saving => 1 + saving,
        })
    }
}
