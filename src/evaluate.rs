//! Turns jobs into runs: on a model, on local workers, through a spawned tester, or over a queue.

mod leftovers;
#[cfg(feature = "queue")]
pub mod queue;
mod runner;
mod several;
mod simulation;
pub mod spawn;
mod threads;
mod worker;

use std::ops::ControlFlow;
use std::time::Instant;

use serde::{Deserialize, Serialize};

pub use leftovers::stopping_leftovers;
pub use runner::{Outcome, Runner};
pub use several::{Several, hire_for_several};
pub use simulation::{Simulation, cores, thread_pool};
pub use threads::{Hire, Threads};
pub use worker::{Exploring, Worker};

use crate::error::{Error, Result};
use crate::explore::{Learner, Script, Wants};
use crate::fitness::Fitness;
use crate::gui::Run;
use crate::strategy::Strategy;

/// Who chooses the actions of a job.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Player {
    /// A strategy.
    Strategy(Strategy),
    /// A fixed sequence of actions.
    Script(Script),
    /// A Q-learner. The runs of a job are one campaign: they share its tables, so they are never
    /// split between workers.
    Learner(Learner),
}

impl Player {
    /// Whether each run of a job depends on those before it.
    pub fn learns(&self) -> bool {
        matches!(self, Self::Learner(_))
    }

    /// Refuses a player that cannot play with these abilities.
    pub fn check(&self, abilities: &Abilities) -> Result<()> {
        match self {
            Self::Strategy(strategy) if !abilities.traces => strategy.to_testar().map(drop),
            _ if !abilities.traces => Err(Error::input(format!(
                "a spawned tester can follow only a strategy, which {self} is not"
            ))),
            Self::Learner(learner) if learner.reward.needs_pictures() && abilities.simulated => {
                Err(Error::input(format!("{self} needs screenshots, and a model has none")))
            }
            _ => Ok(()),
        }
    }
}

impl std::fmt::Display for Player {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Self::Strategy(strategy) => strategy.fmt(f),
            Self::Script(script) => script.fmt(f),
            Self::Learner(learner) => learner.fmt(f),
        }
    }
}

/// Some runs of one player. It is plain data, and names no command.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Job {
    /// Which application, where there are several.
    pub app: u32,
    /// Who chooses.
    pub player: Player,
    /// The seed of the first run. Each further run has the next number.
    pub seed: u64,
    /// How many runs.
    pub runs: u32,
    /// The most actions in each.
    pub actions: u32,
    /// What to take down.
    pub wants: Wants,
}

impl Job {
    /// The seed of each run.
    pub fn seeds(&self) -> impl Iterator<Item = u64> + use<> {
        let first = self.seed;
        (0..self.runs).map(move |run| first.wrapping_add(run.into()))
    }

    /// One run like this job's, of the simplest strategy. If it fails, the tester is at fault.
    fn probe(&self, number: u64) -> Self {
        let seed = crate::seed::derive(self.seed, "check", number);
        Self { player: Player::Strategy(Strategy::random()), seed, runs: 1, ..self.clone() }
    }

    /// Names this job's run with `seed`, in the journal and as a trace's file.
    pub fn key(&self, seed: u64) -> String {
        let Self { app, player, actions, wants, .. } = self;
        let Wants { coverage, real_time, .. } = wants;
        let identity = format!("{app} {seed} {actions} {coverage} {real_time} {player}");
        format!("{:016x}", crate::seed::hash(&identity))
    }
}

/// What an evaluator can do.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Abilities {
    /// Runs are cheap and repeat exactly, so they are recomputed instead of journalled.
    pub simulated: bool,
    /// We choose the actions, so there are traces and every policy works.
    pub traces: bool,
    /// Code coverage can be measured.
    pub coverage: bool,
    /// How many applications there are.
    pub apps: u32,
    /// How many runs go on at once.
    pub workers: usize,
}

impl Abilities {
    /// What several applications, which take turns, have in common.
    pub fn shared(each: impl Iterator<Item = Self> + Clone) -> Self {
        Self {
            simulated: each.clone().all(|one| one.simulated),
            traces: each.clone().all(|one| one.traces),
            coverage: each.clone().all(|one| one.coverage),
            apps: each.clone().count() as u32,
            workers: each.map(|one| one.workers).min().unwrap_or(1),
        }
    }

    /// Why `fitness` cannot be scored here, if that is known before any run.
    pub fn obstacle(&self, fitness: Fitness) -> Option<&'static str> {
        match fitness {
            Fitness::CodeCoverage if !self.coverage => {
                Some("this application reports no code coverage")
            }
            Fitness::Combined if !self.traces => {
                Some("the metrics files do not say which action found a transition or a fault")
            }
            _ => None,
        }
    }
}

/// A job's runs, or why the tester gave none after all its retries.
pub type Attempted = std::result::Result<Vec<Run>, String>;

/// Hears of each job as it ends, by its index. After a `Break`, no further job is started.
pub type Done<'a> = dyn FnMut(usize, Attempted) -> Result<ControlFlow<()>> + 'a;

/// Something that executes jobs.
pub trait Evaluator {
    /// What it can do.
    fn abilities(&self) -> Abilities;

    /// Starts the jobs in order, but none after `deadline`, and tells `done` of each that ends.
    fn evaluate(&mut self, jobs: &[Job], deadline: Option<Instant>, done: &mut Done) -> Result<()>;
}

/// The error for a probe that failed.
fn tester_is_down(reason: String) -> Error {
    Error::tester(format!("the application or tester does not run: {reason}"))
}

/// Whether there is a deadline, and it has passed.
pub fn is_past(deadline: Option<Instant>) -> bool {
    deadline.is_some_and(|deadline| Instant::now() >= deadline)
}
