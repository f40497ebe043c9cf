//! `evolve replay`: follows traces again, and says what recurs and what has changed.

use std::path::{Path, PathBuf};

use serde::Serialize;

use super::app::{self, AppFlags, OutputFlags};
use super::console::{self, Console};
use super::{Ending, faults};
use crate::config::{self, Config};
use crate::error::{Error, Result};
use crate::gui::Trace;
use crate::store::RunDir;
use crate::suite::{self, Difference, Divergence, Recurrence, Rig};
use crate::venue::Venue;
use crate::words::{counted, percent};

const MAX_RUNS: u32 = 10_000;
/// The traces that are in hand at once, for each worker.
const TOGETHER: usize = 8;

#[derive(clap::Args)]
pub struct Replay {
    /// A trace's file, or a directory of traces such as a reduced suite
    trace: PathBuf,
    /// How often to follow each [default: once; a fault is confirmed 3 times, or rated on 10]
    #[arg(long, value_name = "N")]
    runs: Option<u32>,
    #[command(flatten)]
    app: AppFlags,
    #[command(flatten)]
    output: OutputFlags,
}

#[derive(Default, Serialize)]
struct Report {
    runs: u64,
    actions: u64,
    faults: Vec<InTrace<Recurrence>>,
    known_faults: Vec<InTrace<Recurrence>>,
    /// Those that a trace records and no replay met.
    faults_not_met: Vec<InTrace<Recurrence>>,
    divergences: Vec<InTrace<Divergence>>,
}

#[derive(Serialize)]
struct InTrace<T> {
    #[serde(flatten)]
    finding: T,
    trace: PathBuf,
}

impl Replay {
    pub fn execute(self) -> Result<Ending> {
        let paths = trace_files(&self.trace)?;
        let first = Trace::load(&paths[0])?;
        let config = self.app.config(holder(&self.trace).as_deref())?;
        // A person who watches needs to see it only once.
        let runs = self.runs.or(config.headed.then_some(1));
        config::within("runs", runs.unwrap_or(1), 1, MAX_RUNS)?;
        let mut rig = rig_for(&config, &first)?;
        let dir = self.output.create_if_named(&config)?;
        console::say(format_args!("Replaying on {}", config.app));

        let (mut report, mut lines) = (Report::default(), Vec::new());
        let together = if config.headed { 1 } else { TOGETHER * rig.runner.abilities().workers };
        for some in paths.chunks(together) {
            let traces = Trace::load_each(some)?;
            let replays = suite::replay(&mut rig, &traces, runs)?;
            for ((path, trace), replay) in some.iter().zip(&traces).zip(replays) {
                if paths.len() == 1 {
                    lines.extend(steps(trace));
                }
                if let (Some(dir), Some(first)) = (&dir, &replay.first) {
                    dir.keep_trace(&path.file_stem().unwrap_or_default().to_string_lossy(), first)?;
                    rig.keep_screenshots(dir)?;
                }
                lines.push(verdict(path, trace, &replay));
                report.add(path, replay);
            }
        }
        let totals = rig.runner.totals();
        (report.runs, report.actions) = (totals.runs, totals.actions);
        drop(rig);
        if self.output.json {
            console::print_json(&report)
        } else {
            console::print(lines.join("\n"))
        }?;
        match (report.faults.len(), report.divergences.len()) {
            (0, 0) => Ok(Ending::Done),
            (0, count) => Err(Error::input(format!(
                "the application no longer fits {}",
                counted(count, "trace")
            ))),
            _ => Ok(Ending::MetFault),
        }
    }
}

impl Report {
    fn add(&mut self, path: &Path, replay: suite::Replay) {
        for finding in replay.faults {
            let list = match (finding.runs, finding.fault.known) {
                (0, _) => &mut self.faults_not_met,
                (_, true) => &mut self.known_faults,
                (_, false) => &mut self.faults,
            };
            list.push(InTrace { finding, trace: path.to_owned() });
        }
        self.divergences
            .extend(replay.divergence.map(|finding| InTrace { finding, trace: path.to_owned() }));
    }
}

/// The application of `config`, on which to follow traces like `trace`.
pub fn rig_for(config: &Config, trace: &Trace) -> Result<Rig> {
    let venue = Venue::local(config, Console::shared())?;
    if !venue.abilities.traces {
        return Err(Error::input(
            "a spawned tester chooses its own actions, so it cannot follow a trace",
        ));
    }
    // Only a spawned tester would write to the folder.
    Rig::new(venue.runner(Path::new(app::RUNS))?, trace)
}

/// The run directory that `path` is, or whose trace it is.
pub fn holder(path: &Path) -> Option<PathBuf> {
    let absolute = std::path::absolute(path).ok()?;
    let levels = if path.is_dir() { 0 } else { 2 };
    let dir = [path, &absolute]
        .into_iter()
        .filter_map(|it| it.ancestors().nth(levels))
        .find(|it| RunDir::exists(it));
    dir.map(Path::to_owned)
}

/// The file `path`, or the traces of the run directory `path`, of which there is at least one.
pub fn trace_files(path: &Path) -> Result<Vec<PathBuf>> {
    let paths = if path.is_dir() { suite::traces_in(path)? } else { vec![path.to_owned()] };
    if paths.is_empty() {
        return Err(Error::in_file(path, "no run directory with traces; `evolve run` makes one"));
    }
    Ok(paths)
}

/// A line for each step.
pub fn steps(trace: &Trace) -> impl Iterator<Item = String> {
    trace.steps.iter().zip(1..).map(|(step, number)| {
        let kind = step.action.kind.name();
        let text = step.text.as_ref().map(|text| format!("  {text:?}"));
        format!("{number:>4}. {kind:<5} {}{}", step.action.id, text.unwrap_or_default())
    })
}

fn verdict(path: &Path, trace: &Trace, replay: &suite::Replay) -> String {
    let course = replay.divergence.as_ref().map_or_else(
        || format!("followed to its end ({})", counted(trace.steps.len(), "action")),
        describe,
    );
    let mut lines = vec![format!("{}: {course}", path.display())];
    for Recurrence { fault, runs, rate } in &replay.faults {
        let all = counted(replay.runs, "replay");
        let known = if fault.known { "; a known fault" } else { "" };
        lines.push(faults::headline(fault));
        lines.push(match runs {
            0 => format!("    not met in {all}"),
            _ => format!(
                "    met at action {} in {runs} of {all} ({}){known}",
                fault.step,
                percent(*rate)
            ),
        });
    }
    lines.join("\n")
}

fn describe(Divergence { step, action, difference }: &Divergence) -> String {
    let subject =
        action.as_ref().map_or("the start".to_owned(), |id| format!("step {step}, {id},"));
    match difference {
        Difference::MissingWidget => format!("stopped: {subject} is not on offer"),
        Difference::Ended => format!("stopped: {subject} ended the application"),
        Difference::Screen { expected, found, missing, new } => {
            let mut text = format!("stopped: {subject} led to {found} instead of {expected}");
            for (label, ids) in [("missing", missing), ("new", new)] {
                if !ids.is_empty() {
                    text += &format!("\n  {label}: {}", ids.join(", "));
                }
            }
            text
        }
    }
}
