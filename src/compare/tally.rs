//! Sums up one contender's runs as they come, so that their traces need not stay in memory.

use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use crate::gui::{Run, Trace};
use crate::seed;
use crate::stats::Summary;

/// The most points that are kept of a curve. A multiple of five, so that they include its fifths.
const POINTS: usize = 100;

/// What one contender's runs came to.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Group {
    /// For tables and plots.
    pub name: String,
    /// The strategy's text, or the rival's full name.
    pub strategy: String,
    /// The samples: one for each run, or for each campaign.
    pub scores: Vec<f64>,
    /// Their mean.
    pub mean_score: f64,
    /// The 95% interval of that mean, which takes two samples.
    pub ci95: Option<[f64; 2]>,
    /// That mean over random's, unless random scored nothing.
    pub ratio_to_random: Option<f64>,
    /// The runs that the figures below come from.
    pub runs: u32,
    /// Those that met a fault after an action.
    pub runs_with_fault: u32,
    /// The mean code coverage of a run, if it was measured.
    pub code_coverage: Option<f64>,
    /// Numbers of actions, each with the mean number of states seen by then.
    pub discovery: Vec<(u32, f64)>,
    /// How the runs add up. Empty without traces.
    pub cumulative: Vec<Reach>,
    /// Traces of the first runs, by their names in the run directory.
    pub traces: Vec<String>,
}

/// What some runs cover together.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Reach {
    /// How many runs.
    pub runs: u32,
    /// Distinct states.
    pub states: usize,
    /// Distinct pairs of a state and a different next one.
    pub transitions: usize,
}

/// A [`Group`] in the making.
#[derive(Default)]
pub struct Tally {
    /// The samples, which the caller adds.
    pub scores: Vec<f64>,
    pub(super) name: String,
    pub(super) strategy: String,
    pub(super) runs: u32,
    pub(super) traces: Vec<String>,
    /// The hashes of the states' names.
    pub(super) states: FxHashSet<u64>,
    transitions: FxHashSet<(u64, u64)>,
    cumulative: Vec<Reach>,
    /// By action, with the start as 0: the states that it discovered, over all runs.
    discoveries: Vec<u32>,
    runs_with_fault: u32,
    code_coverage: Summary,
}

impl Tally {
    /// Of no runs.
    pub fn new(name: &str, strategy: String) -> Self {
        Self { name: name.to_owned(), strategy, discoveries: vec![0], ..Self::default() }
    }

    /// Counts `run`.
    pub fn add(&mut self, run: &Run) {
        self.runs += 1;
        self.runs_with_fault += u32::from(run.measures.first_fault.is_some());
        self.code_coverage.extend(run.measures.coverage);
        self.discoveries[0] += run.measures.states.saturating_sub(run.measures.discoveries.count());
        for step in run.measures.discoveries.iter().map(|step| step as usize) {
            self.discoveries.resize(self.discoveries.len().max(step + 1), 0);
            self.discoveries[step] += 1;
        }
        if let Some(trace) = &run.trace {
            self.cover(trace);
        }
    }

    fn cover(&mut self, trace: &Trace) {
        let screens = trace.arrivals().filter_map(|arrival| trace.screen(arrival));
        let path: Vec<u64> = screens.map(|screen| seed::hash(&screen.state)).collect();
        self.states.extend(&path);
        let pairs = path.windows(2).map(|pair| (pair[0], pair[1]));
        self.transitions.extend(pairs.filter(|(from, to)| from != to));
        let (states, transitions) = (self.states.len(), self.transitions.len());
        self.cumulative.push(Reach { runs: self.runs, states, transitions });
    }

    pub(super) fn summary(&self) -> Summary {
        self.scores.iter().copied().collect()
    }

    /// What runs of at most `actions` actions came to, where random's mean score is `random`.
    pub(super) fn group(&self, actions: u32, random: f64) -> Group {
        let summary = self.summary();
        let seen_by = |action: usize| {
            let seen: f64 =
                self.discoveries.iter().take(action + 1).map(|&new| f64::from(new)).sum();
            (action as u32, seen / f64::from(self.runs))
        };
        let marks = [0].into_iter().chain(evenly(actions as usize)).filter(|_| self.runs > 0);
        Group {
            name: self.name.clone(),
            strategy: self.strategy.clone(),
            scores: self.scores.clone(),
            mean_score: summary.mean,
            ci95: summary.ci95(),
            ratio_to_random: (random > 0.0 && summary.count > 0).then(|| summary.mean / random),
            runs: self.runs,
            runs_with_fault: self.runs_with_fault,
            code_coverage: (self.code_coverage.count > 0).then_some(self.code_coverage.mean),
            discovery: marks.map(seen_by).collect(),
            cumulative: evenly(self.cumulative.len())
                .map(|runs| self.cumulative[runs - 1])
                .collect(),
            traces: self.traces.clone(),
        }
    }
}

/// Numbers from 1 to `last`: all of them, or [`POINTS`] that are evenly spread.
fn evenly(last: usize) -> impl Iterator<Item = usize> {
    let points = last.min(POINTS);
    (1..=points).map(move |point| (last * point).div_ceil(points))
}
