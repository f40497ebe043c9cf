//! Reads the run directory of a search or of a comparison into one form.

use std::path::Path;

use super::Subject;
use crate::compare::{Comparison, Plan, Section, Tally};
use crate::error::{Error, Result};
use crate::gui::{Measures, Run, Steps, Trace};
use crate::progress::Progress;
use crate::search::{self, Finding, Generation, Measured};
use crate::store::{self, Totals};
use crate::strategy::Strategy;
use crate::suite::Faults;
use crate::words::quoted;

#[derive(Default)]
pub struct Evidence {
    pub title: &'static str,
    /// Whether the work has come to its end.
    pub finished: bool,
    pub totals: Option<Totals>,
    /// Of a search.
    pub history: Vec<Generation>,
    /// Of a search that has confirmed none: the best strategy so far.
    pub unconfirmed: Option<Strategy>,
    pub sections: Vec<Section>,
    /// For each group of the first section: the traces that have not been deleted.
    pub traces: Vec<Vec<Trace>>,
    pub faults: Faults,
    /// The runs that were searched for those.
    pub fault_runs: u64,
    /// Each with what it does.
    pub commands: Vec<(&'static str, String)>,
}

impl Evidence {
    pub fn load(dir: &Path, subject: &Subject, progress: &dyn Progress) -> Result<Self> {
        let mut evidence = match Plan::load(dir)? {
            Some(plan) => Self::of_comparison(dir, &plan)?,
            None if subject.is_search => Self::of_search(dir, subject, progress)?,
            None => return Err(Error::in_file(dir, "holds no search or comparison to report on")),
        };
        if !evidence.finished {
            evidence
                .commands
                .insert(0, ("Finish the work", format!("evolve resume {}", quoted(dir))));
        }
        Ok(evidence)
    }

    fn of_comparison(dir: &Path, plan: &Plan) -> Result<Self> {
        let command = format!("evolve compare {} {}", plan.arguments(), config_flag(dir));
        let commands = vec![("Repeat the comparison", command)];
        let planned = Self { title: "Comparison", commands, ..Self::default() };
        let Some(Comparison { finished, totals, sections, faults, .. }) = Comparison::load(dir)?
        else {
            return Ok(planned);
        };
        let groups = sections.iter().flat_map(|section| &section.groups);
        let load = |names: &[String]| {
            Trace::outlines(dir, names).into_iter().map(|(_, trace)| trace).collect()
        };
        Ok(Self {
            finished,
            totals: Some(totals),
            traces: sections[0].groups.iter().map(|group| load(&group.traces)).collect(),
            fault_runs: groups.map(|group| u64::from(group.runs)).sum(),
            faults,
            sections,
            ..planned
        })
    }

    fn of_search(dir: &Path, subject: &Subject, progress: &dyn Progress) -> Result<Self> {
        let name = quoted(dir);
        let mut evidence = Self {
            title: "Strategy search",
            commands: vec![("Repeat the search", format!("evolve {}", config_flag(dir)))],
            ..Self::default()
        };
        if search::has_standings(dir) {
            evidence.history = search::load_history(dir)?;
            evidence.unconfirmed =
                search::load_ranking(dir)?.into_iter().next().map(|it| it.strategy);
            evidence.commands.push(("Test with the strategy", format!("evolve run {name}")));
            evidence.commands.push(("Measure it on new runs", format!("evolve compare {name}")));
        }
        store::journalled_runs(dir, progress, |run, trace| {
            evidence.count_faults(&run, dir, &trace)
        })?;
        if let Some(finding) = Finding::load(dir)? {
            let is_journalled = evidence.fault_runs > 0;
            let sides = [("Winner", &finding.best), ("random", &finding.random)];
            let [best, random] =
                sides.map(|(name, side)| evidence.tally(dir, name, side, !is_journalled));
            evidence.sections.push(Section::of(&[&best, &random], 1, &subject.scoring, 1, None));
            // A finished search may have been taken further since.
            evidence.finished = evidence.history.len() <= finding.generations as usize;
            (evidence.totals, evidence.unconfirmed) = (Some(finding.totals), None);
        }
        Ok(evidence)
    }

    /// Sums up one side of a search's confirmation, and keeps its traces.
    fn tally(&mut self, dir: &Path, name: &str, side: &Measured, with_faults: bool) -> Tally {
        let mut tally = Tally::new(name, side.strategy.to_string());
        tally.scores.clone_from(&side.scores);
        let mut kept = Vec::new();
        for (name, trace) in Trace::outlines(dir, &side.traces) {
            let run = run_of(trace);
            tally.add(&run);
            if with_faults {
                self.count_faults(&run, dir, name);
            }
            kept.extend(run.trace.map(|trace| *trace));
        }
        self.traces.push(kept);
        tally
    }

    fn count_faults(&mut self, run: &Run, dir: &Path, trace: &str) {
        self.faults.add(run, dir, Some(trace));
        self.fault_runs += 1;
    }
}

fn config_flag(dir: &Path) -> String {
    format!("--config {}", quoted(dir.join(store::CONFIG)))
}

/// What a trace tells of its run.
fn run_of(trace: Trace) -> Run {
    let faults = trace.faults();
    let steps = (1..).zip(trace.discoveries()).filter_map(|(step, new)| new.then_some(step));
    let discoveries: Steps = steps.collect();
    let states = discoveries.count() + u32::from(trace.start.screen.is_some());
    let first_fault = faults.iter().find(|fault| fault.scores()).map(|fault| fault.step);
    let measures = Measures { states, discoveries, first_fault, ..Measures::default() };
    Run { measures, faults, trace: Some(Box::new(trace)), ..Run::default() }
}
