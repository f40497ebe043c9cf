//! `evolve reduce`: shrinks a trace to its fault, or a run's traces to a suite.

use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::Serialize;

use super::app::{self, AppFlags, OutputFlags};
use super::console;
use super::replay::{holder, rig_for, steps, trace_files};
use super::{Ending, faults};
use crate::config::Config;
use crate::error::{Error, Result};
use crate::gui::{Fault, Trace};
use crate::store::RunDir;
use crate::suite::cover::{self, Criterion, Method, Recorded, Suite};
use crate::suite::{self, Purpose, Rig};
use crate::words::{counted, name_of, percent, quoted};

/// The other traces of a run directory that are searched for short cuts.
const NEIGHBOURS: usize = 200;

#[derive(clap::Args)]
pub struct Reduce {
    /// A trace with a fault, or a run directory
    source: PathBuf,
    /// For a trace: the fault's id, or words of its message [default: the first]
    #[arg(long, value_name = "TEXT", conflicts_with = "keep")]
    fault: Option<String>,
    #[command(flatten)]
    flags: ReduceFlags,
    #[command(flatten)]
    app: AppFlags,
    #[command(flatten)]
    output: OutputFlags,
}

#[derive(clap::Args, Default)]
pub struct ReduceFlags {
    /// For a run: the coverage to keep
    #[arg(long, default_value = "states", ignore_case = true)]
    keep: Criterion,
    /// For a run: how to plan the suite
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    method: Method,
    /// Stop searching after this much time, and confirm what has been found
    #[arg(long, value_name = "TIME", value_parser = humantime::parse_duration)]
    budget: Option<Duration>,
}

#[derive(Serialize)]
pub struct Report {
    actions_before: usize,
    actions_after: usize,
    coverage_retained: f64,
    compression: f64,
    /// Spent on the application, as are `actions`.
    runs: u64,
    actions: u64,
    pub output: PathBuf,
    #[serde(flatten)]
    reduced: Reduced,
}

#[derive(Serialize)]
#[serde(untagged)]
enum Reduced {
    Trace {
        fault: Fault,
        rate: f64,
        minimal: bool,
        #[serde(skip)]
        steps: Vec<String>,
    },
    Run {
        method: Method,
        keep: Criterion,
        tests: usize,
        /// None on a model, where time means nothing.
        time_saved: Option<f64>,
        #[serde(flatten)]
        suite: Suite,
    },
}

impl Reduce {
    pub fn execute(self) -> Result<Ending> {
        let config = self.app.config(holder(&self.source).as_deref())?;
        let report = match (self.source.is_dir(), &self.fault) {
            (true, None) => self.flags.reduce_run(&self.source, config, &self.output)?,
            (true, Some(_)) => {
                return Err(Error::input("--fault needs a trace's file, not a directory"));
            }
            (false, words) => {
                self.flags.reduce_trace(&self.source, words.as_deref(), &config, &self.output)?
            }
        };
        if self.output.json { console::print_json(&report) } else { console::print(report) }?;
        Ok(Ending::Done)
    }
}

impl ReduceFlags {
    fn reduce_trace(
        &self,
        path: &Path,
        words: Option<&str>,
        config: &Config,
        output: &OutputFlags,
    ) -> Result<Report> {
        let trace = Trace::load(path)?;
        let fault = suite::choose_fault(&trace, words, &config.known_faults()?)
            .map_err(|error| Error::in_file(path, error))?;
        let neighbours = holder(path).map(|dir| suite::traces_in(&dir)).transpose()?;
        // They only help, so one that cannot be read is no reason to stop.
        let others =
            neighbours.iter().flatten().take(NEIGHBOURS).filter_map(|it| Trace::load(it).ok());
        let others: Vec<_> = others.filter(|other| other.app == trace.app).collect();
        let (mut rig, dir) =
            self.prepare(path, &trace, &format!("fault-{}", fault.id()), config, output)?;

        let found = suite::reproduce(&mut rig, &trace, &fault, &others)?;
        let file = keep(&dir, &fault.id(), &found.trace, Purpose::Reproduction)?;
        rig.keep_screenshots(&dir)?;
        let (rate, minimal, steps) = (found.rate, found.minimal, steps(&found.trace).collect());
        let fault = Fault { step: found.trace.steps.len() as u32, ..fault };
        let reduced = Reduced::Trace { fault, rate, minimal, steps };
        let runs = [&trace, &found.trace];
        let [before, after] = runs.map(|trace| Criterion::States.items([trace]));
        let states = [before.len(), before.intersection(&after).count()];
        Ok(Report::new(&rig, runs.map(Trace::actions), states, file, reduced))
    }

    /// Reduces the traces of the run directory `source`.
    pub fn reduce_run(
        &self,
        source: &Path,
        mut config: Config,
        output: &OutputFlags,
    ) -> Result<Report> {
        let recorded = Recorded::load(source, &trace_files(source)?, self.keep)?;
        let seed = config.settle_seed();
        let (mut rig, dir) =
            self.prepare(source, &recorded.sources[0], "suite", &config, output)?;

        let actions_before = recorded.actions;
        let suite = cover::cover(&mut rig, recorded, self.method, seed)?;
        let digits = suite.tests.len().to_string().len();
        for (test, number) in suite.tests.iter().zip(1..) {
            keep(&dir, &format!("test-{number:0digits$}"), test, Purpose::Coverage)?;
        }
        let time_saved =
            (!rig.is_simulated()).then(|| 1.0 - suite.seconds_after / suite.seconds_before);
        let actions = [actions_before, suite.tests.iter().map(Trace::actions).sum()];
        let (items, tests) = ([suite.items_before, suite.items_after], suite.tests.len());
        let reduced =
            Reduced::Run { method: self.method, keep: self.keep, tests, time_saved, suite };
        Ok(Report::new(&rig, actions, items, dir.path().to_owned(), reduced))
    }

    /// The application, and the directory for the result: by default within that of `source`.
    fn prepare(
        &self,
        source: &Path,
        trace: &Trace,
        label: &str,
        config: &Config,
        output: &OutputFlags,
    ) -> Result<(Rig, RunDir)> {
        let mut rig = rig_for(config, trace)?;
        rig.deadline = self.budget.map(|budget| rig.runner.deadline(budget));
        let parent = holder(source).map_or(app::RUNS.into(), |dir| dir.join(suite::REDUCED));
        let dir = output.create(&parent, label, config)?;
        console::say(format_args!("Reducing {} on {}", source.display(), config.app));
        Ok((rig, dir))
    }
}

/// Stores a reduced trace, and gives its path.
fn keep(dir: &RunDir, name: &str, trace: &Trace, purpose: Purpose) -> Result<PathBuf> {
    let trace = Trace { policy: purpose.policy().to_owned(), ..trace.clone() };
    Ok(dir.path().join(dir.keep_trace(name, &trace)?))
}

impl Report {
    fn new(
        rig: &Rig,
        [actions_before, actions_after]: [usize; 2],
        [items, kept]: [usize; 2],
        output: PathBuf,
        reduced: Reduced,
    ) -> Self {
        let lost = |lost: usize, all: usize| lost as f64 / all.max(1) as f64;
        let totals = rig.runner.totals();
        Self {
            actions_before,
            actions_after,
            coverage_retained: 1.0 - lost(items - kept, items),
            compression: lost(actions_before.saturating_sub(actions_after), actions_before),
            runs: totals.runs,
            actions: totals.actions,
            output,
            reduced,
        }
    }
}

impl std::fmt::Display for Report {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        let (before, after) = (counted(self.actions_before, "action"), self.actions_after);
        let (replays, output) = (counted(self.runs, "replay"), quoted(&self.output));
        match &self.reduced {
            Reduced::Trace { fault, rate, minimal, steps } => {
                writeln!(f, "\n{before} reduced to {after}, in {replays}:")?;
                steps.iter().try_for_each(|step| writeln!(f, "{step}"))?;
                writeln!(f, "{}", faults::headline(fault))?;
                if *rate < 1.0 {
                    writeln!(f, "The fault recurs in {} of replays.", percent(*rate))?;
                }
                if !minimal {
                    writeln!(f, "The budget ran out, so a shorter trace may exist.")?;
                }
            }
            Reduced::Run { keep, tests, time_saved, suite, .. } => {
                let Suite {
                    items_before,
                    items_after,
                    items_unreliable,
                    seconds_before,
                    seconds_after,
                    ..
                } = suite;
                let things = name_of(keep).replace("code", "blocks of code");
                writeln!(
                    f,
                    "\n{before} reduced to {after} in {}, after {replays}",
                    counted(tests, "test")
                )?;
                writeln!(
                    f,
                    "  coverage retained {:>5.1}%  {items_after} of {items_before} {things}",
                    self.coverage_retained * 100.0
                )?;
                writeln!(f, "  compression       {:>5.1}%", self.compression * 100.0)?;
                if let Some(saved) = time_saved {
                    writeln!(
                        f,
                        "  time saved        {:>5.1}%  {seconds_after:.1} s, against an estimated {seconds_before:.1} s",
                        saved * 100.0
                    )?;
                }
                let untried = items_before - items_after - items_unreliable;
                for (count, why) in [
                    (*items_unreliable, "do not replay reliably"),
                    (untried, "the budget left no time for"),
                ] {
                    if count > 0 {
                        writeln!(f, "Left out, as {things} that {why}: {count}")?;
                    }
                }
            }
        }
        write!(f, "Next: evolve replay {output}")
    }
}
