//! Where a search gets its scores, within its budget.

use std::time::Instant;

use super::Stop;
use crate::error::Result;
use crate::evaluate::{Job, Outcome, Player, Runner, is_past};
use crate::explore::Wants;
use crate::fitness::{Fitness, Scoring};
use crate::gui::{Run, Trace};
use crate::strategy::Strategy;

/// Some trials of one strategy. A trial is a run on each application.
#[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
pub struct Request {
    pub strategy: Strategy,
    pub seed: u64,
    pub trials: u32,
}

/// What a request gave.
#[derive(Default)]
pub struct Sample {
    /// One for each trial that was completed.
    pub scores: Vec<f64>,
    /// Why a run was given up, if one was.
    pub failure: Option<String>,
    /// If asked for: each with the number of its application.
    pub traces: Vec<(u32, Trace)>,
}

pub struct Lab<'a> {
    pub runner: &'a mut Runner,
    pub scoring: &'a Scoring,
    /// Runs asked for so far.
    pub charged: u64,
    /// The most that may be charged.
    pub allowance: Option<u64>,
    /// No run starts after it.
    pub deadline: Option<Instant>,
    /// Whether runs take pictures of states for the report.
    pub pictures: bool,
}

impl<'a> Lab<'a> {
    pub fn new(runner: &'a mut Runner, scoring: &'a Scoring, charged: u64) -> Self {
        Self { runner, scoring, charged, allowance: None, deadline: None, pictures: false }
    }

    pub fn apps(&self) -> u32 {
        self.runner.abilities().apps
    }

    /// Which limit has been reached, if one has.
    pub fn exhausted(&self) -> Option<Stop> {
        let out_of_runs = (self.trials_left() == 0).then_some(Stop::Runs);
        out_of_runs.or(is_past(self.deadline).then_some(Stop::Time))
    }

    pub fn trials_left(&self) -> u64 {
        self.allowance.map_or(u64::MAX, |allowance| {
            allowance.saturating_sub(self.charged) / u64::from(self.apps())
        })
    }

    /// A sample for each request, as far as the allowance goes. The requests are cut to fit it.
    pub fn measure(&mut self, requests: &mut Vec<Request>, traces: bool) -> Result<Vec<Sample>> {
        let mut left = self.trials_left();
        requests.retain_mut(|request| {
            request.trials = left.min(request.trials.into()) as u32;
            left -= u64::from(request.trials);
            request.trials > 0
        });
        let jobs: Vec<_> = requests.iter().flat_map(|request| self.jobs(request, traces)).collect();
        // Only a spawned tester's files can show what it measures. The journal keeps this run for its job.
        if self.scoring.fitness == Fitness::StateModel
            && !self.runner.abilities().traces
            && self.runner.totals().runs == 0
            && let Some(job) = jobs.first()
        {
            let first = self.runner.run(&[Job { runs: 1, ..job.clone() }], self.deadline)?;
            first[0].runs.iter().try_for_each(|run| self.score(run).map(drop))?;
        }
        let mut outcomes = self.runner.run(&jobs, self.deadline)?;
        let samples =
            outcomes.chunks_mut(self.apps() as usize).map(|outcomes| self.sample(outcomes));
        let samples = samples.collect::<Result<_>>()?;
        self.charged += jobs.iter().map(|job| u64::from(job.runs)).sum::<u64>();
        Ok(samples)
    }

    /// A job for each application.
    pub fn jobs(&self, request: &Request, trace: bool) -> impl Iterator<Item = Job> {
        let Scoring { fitness, actions, .. } = *self.scoring;
        let wants = Wants {
            transitions: fitness.needs_transitions(),
            coverage: fitness == Fitness::CodeCoverage,
            trace,
            pictures: self.pictures,
            ..Wants::default()
        };
        (0..self.apps()).map(move |app| {
            let player = Player::Strategy(request.strategy.clone());
            Job { app, player, seed: request.seed, runs: request.trials, actions, wants }
        })
    }

    /// Scores one outcome for each application. Over several, a trial's score is the geometric mean,
    /// so that an application with many states counts no more than one with few.
    fn sample(&self, outcomes: &mut [Outcome]) -> Result<Sample> {
        let trials = outcomes.iter().map(|outcome| outcome.runs.len()).min().unwrap_or(0);
        let trial = |at: usize| match &*outcomes {
            [only] => self.score(&only.runs[at]),
            all => {
                let logs =
                    all.iter().map(|outcome| Ok(self.score(&outcome.runs[at])?.max(1.0).ln()));
                Ok((logs.sum::<Result<f64>>()? / all.len() as f64).exp())
            }
        };
        let mut sample =
            Sample { scores: (0..trials).map(trial).collect::<Result<_>>()?, ..Sample::default() };
        for (outcome, app) in outcomes.iter_mut().zip(0..) {
            sample.failure = sample.failure.or(outcome.failure.take());
            sample
                .traces
                .extend(outcome.runs.iter_mut().filter_map(|run| Some((app, *run.trace.take()?))));
        }
        Ok(sample)
    }

    fn score(&self, run: &Run) -> Result<f64> {
        self.scoring.required_score(&run.measures)
    }
}
