//! Koza's generational search, and the best-of-N baseline, which builds anew instead of breeding.

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashSet};
use serde::{Deserialize, Serialize};

use super::lab::{Lab, Request, Sample};
use super::results::TOP;
use super::vocabulary::Vocabulary;
use super::{Generation, Method, Ranked, Searcher, Settings, Stop};
use crate::error::Result;
use crate::gp::{Breeder, Individual};
use crate::seed;
use crate::stats::{self, Summary};
use crate::strategy::{Op, Packed, Strategy};

/// Random runs that show which roles and widgets there are to name.
const SURVEY_RUNS: u32 = 2;
/// The share of its score that each node costs a strategy.
const PARSIMONY: f64 = 0.003;
/// Standard errors taken off a pooled mean, so that a few lucky runs count for less than many good
/// ones: in selection, and in the final ranking.
const SELECTION_CAUTION: f64 = 0.5;
const RANKING_CAUTION: f64 = 1.5;

#[derive(Default, Serialize, Deserialize)]
pub struct Koza {
    /// Generations begun.
    generations: u32,
    population: Vec<Individual>,
    /// The members of this generation that are still to be run, last first.
    waiting: Vec<u32>,
    /// With pooling: every strategy ever run. Without: the best single measurements.
    #[serde(serialize_with = "packed", deserialize_with = "indexmap::map::serde_seq::deserialize")]
    records: Records,
    vocabulary: Option<Vocabulary>,
    history: Vec<Generation>,
}

type Records = IndexMap<Strategy, Record, FxBuildHasher>;

fn packed<S: serde::Serializer>(records: &Records, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(records.iter().map(|(strategy, record)| (Packed(strategy), record)))
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
struct Record {
    scores: Summary,
    /// Without pooling: the fitness that the individual keeps.
    merit: Option<f64>,
    failed: bool,
}

/// What a strategy's score is worth, given that smaller ones are easier to read.
pub fn discounted(score: f64, strategy: &Strategy) -> f64 {
    score * (1.0 - PARSIMONY * strategy.size().min(200) as f64)
}

impl Searcher for Koza {
    fn step(&mut self, settings: &Settings, lab: &mut Lab) -> Result<Option<Stop>> {
        if self.waiting.is_empty()
            && settings.limits.generations.is_some_and(|all| self.generations >= all)
        {
            return Ok(Some(Stop::Generations));
        }
        if let Some(stop) = lab.exhausted() {
            return Ok(Some(stop));
        }
        if self.vocabulary.is_none() {
            self.vocabulary = Some(survey(settings, lab)?);
        }
        if self.waiting.is_empty() {
            self.next_generation(settings)?;
        }
        self.run_batch(settings, lab)?;
        if self.waiting.is_empty() || lab.exhausted().is_some() {
            self.take_stock(settings, lab.charged);
        }
        Ok(None)
    }

    fn ranking(&self) -> Vec<Ranked> {
        self.best(TOP)
    }

    fn history(&self) -> &[Generation] {
        &self.history
    }
}

impl Koza {
    /// A search that needs no survey of the application.
    pub fn knowing(vocabulary: Vocabulary) -> Self {
        Self { vocabulary: Some(vocabulary), ..Self::default() }
    }

    /// Whether a search could have come to this state, as far as the next steps rely on it.
    pub fn is_sound(&self) -> bool {
        (self.generations == 0) == self.population.is_empty()
            && self.waiting.iter().all(|&index| (index as usize) < self.population.len())
    }

    /// The best `count` strategies, best first.
    pub fn best(&self, count: usize) -> Vec<Ranked> {
        let deviation = self.deviation();
        let merit = |(strategy, record)| {
            Some((Record::merit(record, strategy, RANKING_CAUTION * deviation)?, strategy, record))
        };
        let mut ranked: Vec<_> = self.records.iter().filter_map(merit).collect();
        ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
        let entry = |(_, strategy, record): (f64, &Strategy, &Record)| Ranked {
            strategy: strategy.clone(),
            mean_score: record.scores.mean,
            runs: record.scores.count,
        };
        ranked.into_iter().take(count).map(entry).collect()
    }

    fn next_generation(&mut self, settings: &Settings) -> Result<()> {
        let vocabulary = self.vocabulary.as_ref().expect("the survey comes first");
        let primitives = vocabulary.primitives(&settings.ops, settings.scoring.actions)?;
        let breeder = Breeder { params: &settings.breeding, primitives: &primitives };
        let mut rng = seed::rng(seed::derive(settings.seed, "breed", self.generations.into()));
        if self.generations == 0 || settings.method == Method::Random {
            let baseline = settings.pooling.then(Strategy::random);
            let given = settings
                .start_from
                .iter()
                .cloned()
                .chain(baseline)
                .filter(|_| self.generations == 0);
            self.population = given.map(Individual::from).collect();
            breeder.populate(&mut self.population, settings.population, &mut rng);
        } else {
            self.population = breeder.breed(&self.population, &mut rng);
        }
        if settings.pooling {
            self.population
                .iter_mut()
                .for_each(|member| *member = settings.tidy(&member.strategy).into());
        }
        let mut distinct = FxHashSet::default();
        let needs_runs = |&index: &u32| {
            let member = &self.population[index as usize];
            let has_failed =
                || self.records.get(&member.strategy).is_some_and(|record| record.failed);
            member.merit.is_none()
                && (!settings.pooling || distinct.insert(&member.strategy) && !has_failed())
        };
        self.waiting = (0..self.population.len() as u32).filter(needs_runs).collect();
        self.waiting.reverse();
        self.generations += 1;
        Ok(())
    }

    fn run_batch(&mut self, settings: &Settings, lab: &mut Lab) -> Result<()> {
        let shared_seed = seed::derive(settings.seed, "generation", self.generations.into());
        let request = |&index: &u32| Request {
            // Like ECJ, it runs the simplified tree even where it breeds from the whole one.
            strategy: settings.tidy(&self.population[index as usize].strategy),
            // Distinct strategies are compared more sharply on the same seeds. Copies must not share them.
            seed: if settings.pooling {
                shared_seed
            } else {
                seed::derive(shared_seed, "", index.into())
            },
            trials: settings.runs,
        };
        let count = (settings.batch / settings.runs).max(1) as usize;
        let mut requests = self.waiting.iter().rev().take(count).map(request).collect();
        for (sample, request) in lab.measure(&mut requests, false)?.into_iter().zip(requests) {
            let index = self.waiting.pop().expect("each request came from the list") as usize;
            if settings.pooling {
                let record = self.records.entry(request.strategy).or_default();
                record.failed |= sample.failure.is_some();
                record.scores.extend(sample.scores);
            } else {
                self.population[index].merit = self.record_once(request.strategy, sample);
            }
        }
        Ok(())
    }

    /// Gives ECJ's fitness, as the harmonic mean of the scores, and keeps the strategy if it is among the best.
    fn record_once(&mut self, strategy: Strategy, sample: Sample) -> Option<f64> {
        if sample.failure.is_some() || sample.scores.is_empty() {
            self.records.shift_remove(&strategy);
            return None;
        }
        let merit = Some(
            sample.scores.len() as f64
                / sample.scores.iter().map(|score| 1.0 / score.max(1.0)).sum::<f64>(),
        );
        if self.records.len() < TOP
            || self.records.last().is_some_and(|(_, last)| merit > last.merit)
        {
            let record = self.records.entry(strategy).or_default();
            if merit > record.merit {
                *record =
                    Record { scores: sample.scores.into_iter().collect(), merit, failed: false };
            }
            self.records
                .sort_by(|_, a, _, b| b.merit.partial_cmp(&a.merit).expect("scores are numbers"));
            self.records.truncate(TOP);
        }
        merit
    }

    /// Settles the merits of the generation as far as it has been run, and writes its row.
    fn take_stock(&mut self, settings: &Settings, runs: u64) {
        if settings.pooling {
            let margin = SELECTION_CAUTION * self.deviation();
            for member in &mut self.population {
                member.merit = self
                    .records
                    .get(&member.strategy)
                    .and_then(|record| record.merit(&member.strategy, margin));
            }
        }
        let pooled_mean = |strategy: &Strategy| {
            self.records.get(strategy).filter(|_| settings.pooling).map(|record| record.scores.mean)
        };
        let mut members: Vec<_> = self
            .population
            .iter()
            .filter_map(|member| Some((member.merit?, &member.strategy)))
            .collect();
        members.sort_by(|a, b| b.0.total_cmp(&a.0));
        let Some(&(_, best)) = members.first() else { return };
        let mean_of = |count: usize| {
            let scores = members
                .iter()
                .take(count)
                .map(|&(merit, strategy)| pooled_mean(strategy).unwrap_or(merit));
            scores.collect::<Summary>().mean
        };
        let row = Generation {
            generation: self.generations - 1,
            runs,
            best: mean_of(1),
            elite_mean: mean_of(settings.breeding.elite_count(self.population.len()).max(1)),
            mean: mean_of(members.len()),
            random: pooled_mean(&Strategy::random()),
            mean_size: self
                .population
                .iter()
                .map(|member| member.strategy.size() as f64)
                .collect::<Summary>()
                .mean,
            agreement: None,
            strategy: best.clone(),
        };
        self.history.pop_if(|last| last.generation == row.generation);
        self.history.push(row);
    }

    /// Of one run's score from its strategy's mean.
    fn deviation(&self) -> f64 {
        stats::pooled_variance(self.records.values().map(|record| &record.scores))
            .unwrap_or(0.0)
            .sqrt()
    }
}

impl Record {
    /// None if the strategy failed or was never run. `margin` is what one run's mean is marked down by.
    fn merit(&self, strategy: &Strategy, margin: f64) -> Option<f64> {
        let pooled = || {
            discounted(self.scores.mean, strategy) - margin / f64::from(self.scores.count).sqrt()
        };
        (!self.failed && self.scores.count > 0).then(|| self.merit.unwrap_or_else(pooled))
    }
}

fn survey(settings: &Settings, lab: &mut Lab) -> Result<Vocabulary> {
    let mut vocabulary = Vocabulary::default();
    if settings.ops.iter().any(|op| matches!(op, Op::Role | Op::Widget))
        && lab.trials_left() > 4 * u64::from(SURVEY_RUNS)
    {
        let seed = seed::derive(settings.seed, "survey", 0);
        let samples = lab.measure(
            &mut vec![Request { strategy: Strategy::random(), seed, trials: SURVEY_RUNS }],
            true,
        )?;
        samples
            .iter()
            .flat_map(|sample| &sample.traces)
            .for_each(|(_, trace)| vocabulary.add(trace));
    }
    Ok(vocabulary)
}
