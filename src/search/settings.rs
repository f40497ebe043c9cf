//! Everything that decides what a search does, checked and with nothing left open.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::fitness::Scoring;
use crate::gp;
use crate::strategy::{Op, Strategy};

/// A way of searching.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
pub enum Method {
    /// Evolve on a model learned from the runs so far, and race the best on the application.
    Guided,
    /// Evolve on the application itself.
    Koza,
    /// Take the best of many random strategies.
    Random,
}

/// When a search ends: at the first limit that it reaches.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Limits {
    /// Generations, or rounds of a guided search.
    pub generations: Option<u32>,
    /// Runs on the application, confirmation included.
    pub max_runs: Option<u64>,
    /// Time, confirmation included.
    #[serde(with = "humantime_serde")]
    pub budget: Option<Duration>,
}

/// A search.
#[derive(Clone)]
pub struct Settings {
    /// How it searches.
    pub method: Method,
    /// What it strives for.
    pub scoring: Scoring,
    /// Where every other seed comes from.
    pub seed: u64,
    /// When it ends.
    pub limits: Limits,
    /// The nodes that it may use.
    pub ops: Vec<Op>,
    /// Strategies to put in the first generation.
    pub start_from: Vec<Strategy>,
    /// Individuals in a generation.
    pub population: usize,
    /// Runs for a strategy each time it is measured.
    pub runs: u32,
    /// The most runs that are under way before their results are taken in.
    pub batch: u32,
    /// How it breeds.
    pub breeding: gp::Params,
    /// Whether equal strategies pool their runs and survivors are run again. If not, as in ECJ, each
    /// individual is measured once, by the mean of its runs' reciprocals.
    pub pooling: bool,
    /// Whether strategies may be simplified. Not for a tester whose nodes mean something else.
    pub simplify: bool,
}

impl Settings {
    /// `strategy` in the form in which it is pooled and reported.
    pub(super) fn tidy(&self, strategy: &Strategy) -> Strategy {
        if self.simplify { strategy.simplified() } else { strategy.clone() }
    }
}
