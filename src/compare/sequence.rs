//! A genetic algorithm over fixed sequences of actions: the usual alternative to evolving strategies.
//!
//! A child is a script that may hold random moves. Once it has run, what it really did takes its
//! place, so every parent is a sequence that can be executed.

use std::ops::Range;
use std::time::Instant;

use rand::RngExt;
use rand::seq::IndexedRandom;
use rustc_hash::FxHashSet;

use crate::error::Result;
use crate::evaluate::{Job, Player, Runner, is_past};
use crate::explore::{Move, Script, Wants};
use crate::fitness::{Fitness, Scoring};
use crate::gui::{Step, Trace};
use crate::seed::{self, Rng};

/// Small, because budgets are a few hundred runs.
const POPULATION: usize = 8;
const TOURNAMENT: usize = 3;
const CROSSOVER: f64 = 0.5;
const REPLACEMENT: f64 = 0.25;
/// The most loops that a child loses.
const LOOPS: usize = 16;
/// The most moves that are taken out, or put in, at one place.
const STRETCH: usize = 8;

pub struct Search<'a> {
    pub app: u32,
    pub scoring: &'a Scoring,
    /// The budget.
    pub runs: u32,
    pub deadline: Option<Instant>,
}

struct Individual {
    score: f64,
    genes: Vec<Gene>,
}

#[derive(Clone)]
struct Gene {
    step: Move,
    /// The hash of the state in which it was made.
    state: u64,
}

impl Individual {
    fn new(trace: &Trace, score: f64) -> Self {
        let gene = |(step, from): (&Step, _)| {
            let state = trace.screen(from).map_or(0, |screen| seed::hash(&screen.state));
            Gene { step: Move::new(&step.action, step.text.clone()), state }
        };
        Self { score, genes: trace.steps.iter().zip(trace.arrivals()).map(gene).collect() }
    }
}

impl Search<'_> {
    /// The best sequence that the budget finds.
    pub fn evolve(&self, seed: u64, runner: &mut Runner) -> Result<Script> {
        let mut rng = seed::rng(seed);
        let coverage = self.scoring.fitness == Fitness::CodeCoverage;
        let wants = Wants { transitions: true, coverage, trace: true, ..Wants::default() };
        // Best first.
        let mut population: Vec<Individual> = Vec::new();
        for spent in (0..self.runs).step_by(POPULATION) {
            let job = |_| Job {
                app: self.app,
                player: Player::Script(self.script(breed(&population, &mut rng))),
                seed: rng.random(),
                runs: 1,
                actions: self.scoring.actions,
                wants,
            };
            let jobs: Vec<_> = (spent..self.runs).take(POPULATION).map(job).collect();
            let outcomes = runner.run(&jobs, self.deadline)?;
            for run in outcomes.iter().flat_map(|outcome| &outcome.runs) {
                let score = self.scoring.required_score(&run.measures)?;
                // In front, so that a child replaces an equal parent and the search drifts on.
                population.splice(..0, run.trace.iter().map(|trace| Individual::new(trace, score)));
            }
            population.sort_by(|a, b| b.score.total_cmp(&a.score));
            population.truncate(POPULATION);
            if let Some(best) = population.first() {
                runner.progress().status(&format!("evolving a sequence: best {:.1}", best.score));
            }
            if is_past(self.deadline) && outcomes.iter().any(|outcome| outcome.runs.is_empty()) {
                break;
            }
        }
        Ok(self.script(population.first().map(|best| moves(&best.genes)).unwrap_or_default()))
    }

    /// Passes over moves that are not on offer, and fills the rest of the run with random ones, so
    /// that a sequence gets as many actions as a strategy.
    fn script(&self, mut moves: Vec<Move>) -> Script {
        moves.extend(random_moves(self.scoring.actions as usize));
        Script { moves, lenient: true }
    }
}

fn moves(genes: &[Gene]) -> Vec<Move> {
    genes.iter().map(|gene| gene.step.clone()).collect()
}

fn random_moves(count: usize) -> impl Iterator<Item = Move> {
    std::iter::repeat_n(Move { random: true, ..Move::default() }, count)
}

/// A child's moves. With no parents there are none, which makes a random run.
fn breed(population: &[Individual], rng: &mut Rng) -> Vec<Move> {
    if population.is_empty() {
        return Vec::new();
    }
    let mut select = || {
        let winner = (0..TOURNAMENT).map(|_| seed::below(rng, population.len())).min();
        population[winner.unwrap_or(0)].genes.as_slice()
    };
    let (first, second) = (select(), select());
    let genes = if rng.random_bool(CROSSOVER) { cross(first, second, rng) } else { first.to_vec() };
    mutate(genes, rng)
}

/// The start of one and the end of the other, joined in a state that both were in.
fn cross(first: &[Gene], second: &[Gene], rng: &mut Rng) -> Vec<Gene> {
    let cut = rng.random_range(0..=first.len());
    let meets = |&at: &usize| first.get(cut).is_some_and(|gene| second[at].state == gene.state);
    let joints: Vec<usize> = (0..second.len()).filter(meets).collect();
    joints.choose(rng).map_or_else(|| first.to_vec(), |&at| [&first[..cut], &second[at..]].concat())
}

/// Takes out some idle loops, which frees actions at the end, and may then replace a stretch with
/// random moves.
fn mutate(mut genes: Vec<Gene>, rng: &mut Rng) -> Vec<Move> {
    for _ in 0..rng.random_range(0..=LOOPS) {
        genes.drain(idle_loops(&genes).choose(rng).cloned().unwrap_or_default());
    }
    let mut moves = moves(&genes);
    if rng.random_bool(REPLACEMENT) {
        let from = rng.random_range(0..=moves.len());
        let to = moves.len().min(from + rng.random_range(0..=STRETCH));
        moves.splice(from..to, random_moves(rng.random_range(1..=STRETCH)));
    }
    moves
}

/// The stretches that discover no state and end where they began, so the rest can do without them.
fn idle_loops(genes: &[Gene]) -> Vec<Range<usize>> {
    let mut seen = FxHashSet::default();
    let is_new: Vec<bool> = genes.iter().map(|gene| seen.insert(gene.state)).collect();
    let idle_from = |from: usize| {
        let ends = (from + 1..genes.len()).take(STRETCH).take_while(|&to| !is_new[to]);
        ends.map(move |to| from..to)
    };
    let stretches = (0..genes.len()).flat_map(idle_from);
    stretches.filter(|span| genes[span.start].state == genes[span.end].state).collect()
}
