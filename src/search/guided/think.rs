//! The part of a round that costs no real run: evolution on the learned model.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::knowledge::Knowledge;
use crate::error::Result;
use crate::evaluate::{self, Evaluator, Runner, Several, Simulation};
use crate::fitness::{Fitness, Scoring};
use crate::gp::{Breeder, Individual};
use crate::learn::Imagined;
use crate::progress::Silent;
use crate::search::koza::{Koza, discounted};
use crate::search::lab::{Lab, Request};
use crate::search::vocabulary::Vocabulary;
use crate::search::{Limits, Method, Searcher, Settings};
use crate::seed;
use crate::stats::Summary;
use crate::strategy::Strategy;

/// Generations in a round. Thought is cheap beside a real run, but not beside a simulated one.
const REAL_GENERATIONS: u32 = 30;
const SIMULATED_GENERATIONS: u32 = 12;
/// Under a time budget, one round's evolution takes at most one part in this many.
const TIME_SHARE: u32 = 75;
/// Imagined runs of a strategy in each generation.
const BREEDING_TRIALS: u32 = 6;
/// Imagined runs that rank the finalists.
const JUDGING_TRIALS: u32 = 48;
/// Longer runs than this say more and cost more, so there are fewer of them, down to a sixth.
const USUAL_ACTIONS: u32 = 100;
const FINALISTS: usize = 24;
/// How many of the best are pruned.
const PRUNED: usize = 2;

pub struct Thinker {
    /// Those of the search on the learned model.
    settings: Settings,
    runner: Runner,
    vocabulary: Vocabulary,
    /// How long evolution may take, and then pruning.
    time: Option<Duration>,
}

impl Thinker {
    pub fn new(search: &Settings, lab: &Lab, knowledge: &Knowledge, round: u64) -> Result<Self> {
        let abilities = lab.runner.abilities();
        let cores = evaluate::cores();
        let pool = evaluate::thread_pool(if abilities.simulated {
            abilities.workers.min(cores)
        } else {
            cores
        })?;
        let simulate = |evidence: &Arc<_>| {
            Box::new(Simulation::new(pool.clone(), || Imagined::new(Arc::clone(evidence))))
                as Box<dyn Evaluator>
        };
        let runner = Runner::new(
            Box::new(Several(knowledge.evidence.iter().map(simulate).collect())),
            Arc::new(Silent),
        );
        // Traces do not say which code an action ran, so states stand in, and the races decide.
        let fitness = Some(search.scoring.fitness)
            .filter(|&fitness| fitness != Fitness::CodeCoverage)
            .unwrap_or(Fitness::UniqueStates);
        let generations =
            if abilities.simulated { SIMULATED_GENERATIONS } else { REAL_GENERATIONS };
        let settings = Settings {
            method: Method::Koza,
            scoring: Scoring { fitness, ..search.scoring.clone() },
            seed: seed::derive(search.seed, "think", round),
            limits: Limits { generations: Some(generations), ..Limits::default() },
            runs: trials(BREEDING_TRIALS, search),
            batch: u32::MAX,
            pooling: true,
            ..search.clone()
        };
        let time = search.limits.budget.map(|budget| budget / TIME_SHARE);
        Ok(Self { settings, runner, vocabulary: knowledge.vocabulary.clone(), time })
    }

    fn deadline(&self) -> Option<Instant> {
        self.time.map(|time| Instant::now() + time)
    }

    /// The best strategies that evolution finds from `start`, best first.
    pub fn evolve(&mut self, start: Vec<Strategy>) -> Result<Vec<Strategy>> {
        let deadline = self.deadline();
        self.settings.start_from = start;
        let mut koza = Koza::knowing(self.vocabulary.clone());
        let mut lab = Lab::new(&mut self.runner, &self.settings.scoring, 0);
        while koza.step(&self.settings, &mut lab)?.is_none() && !evaluate::is_past(deadline) {}

        let mut judged =
            self.judge(koza.best(FINALISTS).into_iter().map(|ranked| ranked.strategy).collect())?;
        let deadline = self.deadline();
        for place in 0..judged.len().min(PRUNED) {
            judged[place] = self.prune(judged[place].clone(), deadline)?;
        }
        let distinct: indexmap::IndexSet<_> =
            judged.into_iter().map(|(strategy, _)| strategy).collect();
        Ok(distinct.into_iter().collect())
    }

    /// Children of `parents`, bred without asking the model.
    pub fn vary(&self, parents: &[Strategy]) -> Result<Vec<Strategy>> {
        let primitives =
            self.vocabulary.primitives(&self.settings.ops, self.settings.scoring.actions)?;
        let breeder = Breeder { params: &self.settings.breeding, primitives: &primitives };
        let parents: Vec<Individual> =
            parents.iter().cycle().take(FINALISTS).cloned().map(Into::into).collect();
        let children =
            breeder.breed(&parents, &mut seed::rng(seed::derive(self.settings.seed, "vary", 0)));
        Ok(children.iter().map(|child| child.strategy.simplified()).collect())
    }

    /// Each strategy with its score on the model, from other seeds than those that chose it.
    pub fn predict(&mut self, strategies: Vec<Strategy>) -> Result<Vec<(Strategy, f64)>> {
        self.score(strategies, "predict")
    }

    /// Best first.
    fn judge(&mut self, strategies: Vec<Strategy>) -> Result<Vec<(Strategy, f64)>> {
        let mut judged = self.score(strategies, "judge")?;
        judged.sort_by(|a, b| discounted(b.1, &b.0).total_cmp(&discounted(a.1, &a.0)));
        Ok(judged)
    }

    /// Cuts out parts for as long as they are not worth their size. On the same seeds, a strategy without a branch
    /// that never fires scores just what it did with it.
    fn prune(
        &mut self,
        mut best: (Strategy, f64),
        deadline: Option<Instant>,
    ) -> Result<(Strategy, f64)> {
        while !evaluate::is_past(deadline) {
            let smaller = self.judge(best.0.prunings())?;
            match smaller
                .into_iter()
                .find(|(pruned, score)| discounted(*score, pruned) >= discounted(best.1, &best.0))
            {
                Some(pruned) => best = pruned,
                None => break,
            }
        }
        Ok(best)
    }

    fn score(&mut self, strategies: Vec<Strategy>, purpose: &str) -> Result<Vec<(Strategy, f64)>> {
        let seed = seed::derive(self.settings.seed, purpose, 0);
        let trials = trials(JUDGING_TRIALS, &self.settings);
        let mut requests =
            strategies.into_iter().map(|strategy| Request { strategy, seed, trials }).collect();
        let samples =
            Lab::new(&mut self.runner, &self.settings.scoring, 0).measure(&mut requests, false)?;
        let means =
            samples.into_iter().map(|sample| sample.scores.into_iter().collect::<Summary>().mean);
        Ok(requests.into_iter().map(|request| request.strategy).zip(means).collect())
    }
}

fn trials(usual: u32, settings: &Settings) -> u32 {
    (usual * USUAL_ACTIONS).div_ceil(settings.scoring.actions).clamp(usual / 6, usual)
}
