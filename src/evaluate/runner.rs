//! Stands between an evaluator and its users: journals real runs, keeps the totals, and tells a
//! strategy that fails from a tester that is down.

use std::ops::ControlFlow;
use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use rayon::prelude::*;

use super::{Abilities, Attempted, Evaluator, Job, is_past, tester_is_down};
use crate::error::{Error, Result};
use crate::explore::Wants;
use crate::gui::{KnownFaults, Run};
use crate::progress::Progress;
use crate::store::{self, Journal, RunDir, Totals};

/// A simulated job is cut into pieces of about this many actions, so that every thread has work.
const SIMULATED_PIECE: u32 = 3200;
/// After this many jobs fail in a row, the tester itself is in doubt.
const FAILURES_BEFORE_DOUBT: u32 = 4;

/// What became of a job.
#[derive(Clone, Debug, Default)]
pub struct Outcome {
    /// In the order of their seeds. Some are missing after a failure or a deadline.
    pub runs: Vec<Run>,
    /// Why a run was given up, if one was.
    pub failure: Option<String>,
}

/// Runs jobs, each at most once.
pub struct Runner {
    evaluator: Box<dyn Evaluator>,
    journal: Option<Journal>,
    known_faults: KnownFaults,
    progress: Arc<dyn Progress>,
    /// `seconds` are those spent before `started`.
    totals: Totals,
    started: Instant,
    failures_in_a_row: u32,
}

impl Runner {
    /// A runner that stores nothing.
    pub fn new(evaluator: Box<dyn Evaluator>, progress: Arc<dyn Progress>) -> Self {
        let (totals, started) = (Totals::default(), Instant::now());
        let (journal, known_faults) = Default::default();
        Self { evaluator, journal, known_faults, progress, totals, started, failures_in_a_row: 0 }
    }

    /// Marks these faults in every run, so that they score nothing.
    pub fn excusing(self, known_faults: KnownFaults) -> Self {
        Self { known_faults, ..self }
    }

    /// Keeps real runs, with their traces, in the run directory `dir`, and reuses those found there.
    pub fn journalled_in(mut self, dir: &Path) -> Result<Self> {
        if !self.abilities().simulated {
            let journal = Journal::open(dir, self.progress.as_ref())?;
            self.totals = journal.totals();
            self.journal = Some(journal);
        }
        Ok(self)
    }

    /// What the evaluator can do.
    pub fn abilities(&self) -> Abilities {
        self.evaluator.abilities()
    }

    /// Who is told of the work.
    pub fn progress(&self) -> &Arc<dyn Progress> {
        &self.progress
    }

    /// What has been spent so far.
    pub fn totals(&self) -> Totals {
        Totals {
            seconds: self.totals.seconds + self.started.elapsed().as_secs_f64(),
            ..self.totals
        }
    }

    /// Carries on from the totals of earlier work, unless the journal knows of more.
    pub fn carry_on_from(&mut self, earlier: Totals) {
        let seconds = self.totals.seconds.max(earlier.seconds);
        let counts = if earlier.runs > self.totals.runs { earlier } else { self.totals };
        self.totals = Totals { seconds, ..counts };
    }

    /// The moment at which `budget` will have been spent.
    pub fn deadline(&self, budget: Duration) -> Instant {
        // A longer one could overflow the clock, and would never be reached anyway.
        let budget = budget.min(Duration::from_secs(u32::MAX.into()));
        self.started
            + budget.saturating_sub(
                Duration::try_from_secs_f64(self.totals.seconds).unwrap_or_default(),
            )
    }

    /// An outcome for each job. The jobs take turns run by run, so that neither drift in the
    /// application nor the `deadline` favours one.
    pub fn run(&mut self, jobs: &[Job], deadline: Option<Instant>) -> Result<Vec<Outcome>> {
        self.progress.runs(self.totals.runs);
        let (owners, pieces) = self.cut(jobs);
        let mut ended: Vec<_> = pieces.iter().map(|piece| self.journalled(piece).map(Ok)).collect();
        while self.execute(&pieces, &mut ended, deadline)?.is_break() {
            self.check_tester(&pieces[0])?;
        }
        let mut outcomes = vec![Outcome::default(); jobs.len()];
        for (owner, attempted) in owners.into_iter().zip(ended) {
            let outcome = &mut outcomes[owner];
            match attempted {
                Some(Ok(runs)) if outcome.runs.is_empty() => outcome.runs = runs,
                Some(Ok(runs)) => outcome.runs.extend(runs),
                Some(Err(reason)) => outcome.failure = Some(reason),
                None => {}
            }
        }
        Ok(outcomes)
    }

    /// Every run of the jobs, in order. One that the tester gives up is an error.
    pub fn run_all(&mut self, jobs: &[Job]) -> Result<Vec<Run>> {
        let mut all = Vec::new();
        for Outcome { runs, failure } in self.run(jobs, None)? {
            failure.map_or(Ok(()), |reason| Err(Error::Tester(reason)))?;
            all.extend(runs);
        }
        Ok(all)
    }

    /// The runs of an earlier job again, at no cost to the application or the totals.
    pub fn recall(&mut self, job: &Job) -> Result<Vec<Run>> {
        if let Some(journal) = &self.journal {
            return Ok(job
                .seeds()
                .filter_map(|seed| journal.get(&job.key(seed), job.wants.trace))
                .collect());
        }
        self.simulate_again(std::slice::from_ref(job))
    }

    /// Has `dir` hold the traces of those of an earlier job's runs whose seeds are `wanted`, in their
    /// order, and gives their names. Simulated runs are made again for it, and only a few at once,
    /// since the trace of large screens takes many megabytes.
    pub fn keep_traces(&mut self, job: &Job, wanted: &[u64], dir: &RunDir) -> Result<Vec<String>> {
        if self.abilities().simulated {
            let wants = Wants { trace: true, outline: false, ..job.wants };
            let again = |seed: u64, runs| Job { seed, runs, wants, ..job.clone() };
            let jobs: Vec<_> = match wanted.last() {
                // A learner's run cannot be made without those before it.
                Some(last) if job.player.learns() => {
                    vec![again(job.seed, last.wrapping_sub(job.seed) as u32 + 1)]
                }
                _ => wanted.iter().map(|&seed| again(seed, 1)).collect(),
            };
            for some in jobs.chunks(self.abilities().workers) {
                let runs = self.simulate_again(some)?;
                let traces = runs.par_iter().filter_map(|run| run.trace.as_deref());
                let kept = traces.filter(|trace| wanted.contains(&trace.seed));
                kept.try_for_each(|trace| dir.keep_trace(&job.key(trace.seed), trace).map(drop))?;
            }
        }
        let names = wanted.iter().map(|&seed| store::trace_name(&job.key(seed)));
        Ok(names.filter(|name| dir.path().join(name).exists()).collect())
    }

    fn simulate_again(&mut self, jobs: &[Job]) -> Result<Vec<Run>> {
        let mut runs = Vec::new();
        self.evaluator.evaluate(jobs, None, &mut |_, attempted| {
            runs.extend(attempted.map_err(Error::Tester)?);
            Ok(ControlFlow::Continue(()))
        })?;
        runs.iter_mut().for_each(|run| self.known_faults.excuse(run));
        Ok(runs)
    }

    /// The pieces of the jobs in the order in which to run them, and whose each is.
    fn cut(&self, jobs: &[Job]) -> (Vec<usize>, Vec<Job>) {
        let longest = jobs.iter().map(|job| job.actions).fold(1, u32::max);
        let size = if self.abilities().simulated { SIMULATED_PIECE.div_ceil(longest) } else { 1 };
        let most = jobs.iter().map(|job| job.runs).max().unwrap_or(0);
        let turns = (0..most).step_by(size as usize).flat_map(|first| {
            jobs.iter().enumerate().filter_map(move |(owner, job)| {
                let runs = match job.player.learns() {
                    true if first == 0 => job.runs,
                    true => 0,
                    false => size.min(job.runs.saturating_sub(first)),
                };
                let seed = job.seed.wrapping_add(first.into());
                (runs > 0).then(|| (owner, Job { seed, runs, ..job.clone() }))
            })
        });
        turns.unzip()
    }

    fn journalled(&self, piece: &Job) -> Option<Vec<Run>> {
        let journal = self.journal.as_ref()?;
        piece.seeds().map(|seed| journal.get(&piece.key(seed), piece.wants.trace)).collect()
    }

    /// Runs the pieces that have not ended. Breaks off when the tester is in doubt.
    fn execute(
        &mut self,
        pieces: &[Job],
        ended: &mut [Option<Attempted>],
        deadline: Option<Instant>,
    ) -> Result<ControlFlow<()>> {
        let open: Vec<usize> = (0..pieces.len()).filter(|&index| ended[index].is_none()).collect();
        if open.is_empty() || is_past(deadline) {
            return Ok(ControlFlow::Continue(()));
        }
        // A real run is too dear to take down less than everything.
        let thorough = self.journal.is_some();
        let wanted = |wants| {
            if thorough {
                Wants { transitions: true, trace: true, outline: false, ..wants }
            } else {
                wants
            }
        };
        let jobs: Vec<_> = open
            .iter()
            .map(|&index| Job { wants: wanted(pieces[index].wants), ..pieces[index].clone() })
            .collect();

        let (mut totals, mut flow) = (self.totals, ControlFlow::Continue(()));
        let result = self.evaluator.evaluate(&jobs, deadline, &mut |at, mut attempted| {
            let piece = &pieces[open[at]];
            for (run, seed) in attempted.iter_mut().flatten().zip(piece.seeds()) {
                self.known_faults.excuse(run);
                totals.add(run);
                if let Some(journal) = &mut self.journal {
                    let elapsed = Duration::from_secs_f64(totals.seconds) + self.started.elapsed();
                    journal.record(&piece.key(seed), run, elapsed)?;
                    self.progress.runs(totals.runs);
                }
                run.trace.take_if(|_| !piece.wants.trace);
            }
            self.failures_in_a_row = if attempted.is_ok() { 0 } else { self.failures_in_a_row + 1 };
            if let Err(reason) = &attempted {
                self.progress.note(&format!("a run is given up: {reason}"));
                if totals.runs == 0 || self.failures_in_a_row >= FAILURES_BEFORE_DOUBT {
                    flow = ControlFlow::Break(());
                }
            }
            ended[open[at]] = Some(attempted);
            Ok(flow)
        });
        // Simulated runs of a batch that broke off will be made again, and counted then.
        if result.is_ok() || thorough {
            self.totals = totals;
            self.progress.runs(totals.runs);
        }
        result.map(|()| flow)
    }

    /// Fails unless the tester can still run the simplest strategy.
    fn check_tester(&mut self, like: &Job) -> Result<()> {
        let mut ended = [None];
        let _ = self.execute(&[like.probe(self.totals.runs)], &mut ended, None)?;
        match ended {
            [Some(Err(reason))] => Err(tester_is_down(reason)),
            _ => Ok(()),
        }
    }
}
