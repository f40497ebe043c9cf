//! Plays scripts on the application, at the pace of its own timers.

use std::time::Instant;

use crate::error::{Error, Result};
use crate::evaluate::{Job, Player, Runner, is_past};
use crate::explore::{Script, Wants};
use crate::gui::{Fault, Run, Trace};
use crate::store::{self, RunDir};

/// One application, on which to try scripts.
pub struct Rig {
    /// What makes the runs.
    pub runner: Runner,
    /// Whether to measure code coverage.
    pub coverage: bool,
    /// After this, reduction only confirms what it has.
    pub deadline: Option<Instant>,
    /// Each fault of which a screenshot has been taken.
    pictured: Vec<Fault>,
    app: u32,
}

impl Rig {
    /// For the application on which `trace` was recorded.
    pub fn new(runner: Runner, trace: &Trace) -> Result<Self> {
        let mut rig =
            Self { runner, coverage: false, deadline: None, pictured: Vec::new(), app: 0 };
        rig.turn_to(trace).map(|()| rig)
    }

    /// Where there are several applications, goes on with that of `trace`.
    pub fn turn_to(&mut self, trace: &Trace) -> Result<()> {
        let apps = self.runner.abilities().apps;
        self.app = if apps > 1 { trace.app } else { 0 };
        if self.app >= apps {
            return Err(Error::input(
                "the trace is of an application that the config does not list",
            ));
        }
        Ok(())
    }

    /// Writes the screenshots of the faults met so far into a run directory.
    pub fn keep_screenshots(&mut self, dir: &RunDir) -> Result<()> {
        store::keep_screenshots(dir.path(), &mut self.pictured)
    }

    /// Whether runs are free, and the same for the same seed.
    pub fn is_simulated(&self) -> bool {
        self.runner.abilities().simulated
    }

    /// Whether the time allowed is over.
    pub fn is_out_of_time(&self) -> bool {
        is_past(self.deadline)
    }

    /// Says how things stand.
    pub fn status(&self, line: &str) {
        self.runner.progress().status(line);
    }

    /// The job of playing `script`, with `runs` seeds from `seed` on.
    pub fn job(&self, script: Script, seed: u64, runs: u32) -> Job {
        let wants = Wants {
            coverage: self.coverage,
            trace: true,
            real_time: true,
            locators: !self.is_simulated(),
            ..Wants::default()
        };
        let actions = script.moves.len() as u32;
        Job { app: self.app, player: Player::Script(script), seed, runs, actions, wants }
    }

    /// Every run of the jobs, in order.
    pub fn play(&mut self, jobs: &[Job]) -> Result<Vec<Trace>> {
        let mut played = Vec::new();
        // A run that the tester lost says nothing about the script, so it cannot count against it.
        for Run { faults, trace, .. } in self.runner.run_all(jobs)? {
            self.pictured.extend(faults.into_iter().filter(|fault| fault.screenshot.is_some()));
            played.push(*trace.ok_or_else(|| Error::tester("a run left no trace"))?);
        }
        Ok(played)
    }

    /// Follows each trace once, as far as the application does what it did then.
    pub fn repeat<'a>(
        &mut self,
        traces: impl IntoIterator<Item = &'a Trace>,
    ) -> Result<Vec<Trace>> {
        let job = |trace: &Trace| {
            self.turn_to(trace).map(|()| self.job(Script::replaying(trace), trace.seed, 1))
        };
        let jobs = traces.into_iter().map(job).collect::<Result<Vec<_>>>()?;
        self.play(&jobs)
    }
}
