//! TESTAR's two metrics files: a summary of each sequence, and the states seen before each action.

use std::collections::{BTreeMap, HashSet};
use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::time::Duration;

use crate::error::Result;
use crate::files::{self, MIB};
use crate::gui::{Fault, FaultKind, Measures, Run, Steps, Trace};
use crate::table::Table;

const MAX_BYTES: u64 = 64 * MIB;
/// TESTAR's severities. Anything from a suspicious title up is a fault.
const SUSPICIOUS: f64 = 9e-8;
const NOT_RESPONDING: f64 = 0.999_999_9;
const NOT_RUNNING: f64 = 0.999_999_99;

/// The summary's path, and the series'.
pub fn paths(folder: &Path, counter: u32) -> [PathBuf; 2] {
    ["ecj", "actions"].map(|name| folder.join(format!("{name}_sequence_{counter}.csv")))
}

/// The first sequence in the files. A last line with no line ending may have been cut short, and is
/// trusted only if the tester `succeeded`.
pub fn read(folder: &Path, counter: u32, succeeded: bool) -> Result<Run> {
    let [summary, series] = paths(folder, counter);
    let (summary, series) = (read_table(&summary, succeeded)?, read_table(&series, succeeded)?);
    let actions = summary.count(0, "Actions")?;
    let severity = summary.number(0, "Severity")?;
    if !(0.0..=f64::from(u32::MAX)).contains(&severity) {
        return Err(summary.wrong(0, "Severity", format!("is {severity}, not a number from 0 up")));
    }

    let row = |row| Ok((series.count(row, "ActionsExecuted")?, series.count(row, "UniqueStates")?));
    let seen_before = series.rows().map(row).collect::<Result<BTreeMap<u32, u32>>>()?;
    let (mut discoveries, mut seen) = (Steps::default(), 0);
    for action in 1..=actions {
        let now = seen_before.get(&action).copied().filter(|&now| now >= seen);
        let now = now.ok_or_else(|| {
            series.error(format!("no sound row for action {action} of {actions}"))
        })?;
        discoveries.add_if(action - 1, action > 1 && now > seen);
        seen = now;
    }

    let kind = match severity {
        NOT_RUNNING => FaultKind::Crash,
        NOT_RESPONDING => FaultKind::Freeze,
        _ => FaultKind::Verdict,
    };
    let fault = (severity >= SUSPICIOUS).then(|| Fault {
        step: actions,
        ..Fault::new(kind, format!("the tester reported severity {severity:?}"))
    });
    let measures = Measures {
        actions,
        states: summary.count(0, "UniqueStates")?,
        discoveries,
        state_model: summary
            .column("AbstractStates")
            .map(|_| summary.count(0, "AbstractStates"))
            .transpose()?,
        first_fault: fault.as_ref().map(|_| actions),
        ..Measures::default()
    };
    Ok(Run { measures, faults: fault.into_iter().collect(), ..Run::default() })
}

/// Writes runs and their traces as TESTAR would, with `AbstractStates` as one more column.
pub fn write(
    folder: &Path,
    counter: u32,
    runs: &[(&Run, &Trace)],
    each_took: Duration,
) -> Result<()> {
    let mut summary =
        "Sequence,Duration,States,Actions,UniqueStates,UniqueActions,NotFoundActions,\
        IrregularActions,Severity,AbstractStates\n"
            .to_owned();
    let mut series = "ActionsExecuted, UniqueStates\n".to_owned();
    for (&(run, trace), sequence) in runs.iter().zip(1..) {
        let Measures { actions, ref discoveries, state_model, first_fault, .. } = run.measures;
        // TESTAR counts the states in which it decided, and so not the one reached last.
        let found: Vec<u32> = discoveries.iter().collect();
        let seen_before =
            |action: u32| u32::from(action > 0) + found.partition_point(|&at| at < action) as u32;
        let distinct: HashSet<_> =
            trace.steps.iter().map(|step| (&step.action.id, step.action.kind)).collect();
        let severity = match first_fault.and(run.faults.last()).map(|fault| fault.kind) {
            None => 0.0,
            Some(FaultKind::Crash) => NOT_RUNNING,
            Some(FaultKind::Freeze) => NOT_RESPONDING,
            Some(_) => SUSPICIOUS,
        };
        let _ = writeln!(
            summary,
            "{sequence},{},{actions},{actions},{},{},{},0,{severity:?},{}",
            each_took.as_secs(),
            seen_before(actions),
            distinct.len(),
            trace.steps.iter().filter(|step| step.branch.is_none()).count(),
            state_model.unwrap_or(1),
        );
        // A reader takes the first sequence, so the series is that one's.
        for action in (1..=actions).filter(|_| sequence == 1) {
            let _ = writeln!(series, "{action},{}", seen_before(action));
        }
    }
    let [summary_path, series_path] = paths(folder, counter);
    files::create_parent(&summary_path)?;
    // Readers wait for the summary, so it comes last.
    files::write_atomic(&series_path, series)?;
    files::write_atomic(&summary_path, summary)
}

fn read_table(path: &Path, trust_last_line: bool) -> Result<Table> {
    let text = files::read_text(path, MAX_BYTES)?;
    let whole_lines = text.rfind('\n').map_or("", |end| &text[..end]);
    Table::parse(path, if trust_last_line { &text } else { whole_lines })
}
