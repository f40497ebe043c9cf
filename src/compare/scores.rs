//! `scores.csv`: a row for each run, for statistics of the user's own.

use serde::Serialize;

use super::Tally;
use crate::error::Result;
use crate::evaluate::Job;
use crate::gui::Run;
use crate::store::RunDir;

const FILE: &str = "scores.csv";

pub struct Scores(csv::Writer<Vec<u8>>);

#[derive(Serialize)]
struct Row {
    app: u32,
    length: u32,
    group: String,
    sample: usize,
    run: u32,
    /// In hexadecimal, because a spreadsheet would round so long a number.
    seed: String,
    score: f64,
    actions: u32,
    states: u32,
    state_model: Option<u32>,
    code_coverage: Option<f64>,
    first_fault_at: Option<u32>,
    fault: Option<String>,
}

impl Scores {
    pub fn new() -> Self {
        Self(csv::Writer::from_writer(Vec::new()))
    }

    /// Adds the run that `tally` counted last, and whose sample it has yet to get.
    pub fn add(&mut self, tally: &Tally, job: &Job, score: f64, run: &Run) {
        let measures = &run.measures;
        let row = Row {
            app: job.app + 1,
            length: job.actions,
            group: as_text(&tally.name),
            sample: tally.scores.len() + 1,
            run: tally.runs,
            seed: format!("{:#018x}", run.seed),
            score,
            actions: measures.actions,
            states: measures.states,
            state_model: measures.state_model,
            code_coverage: measures.coverage,
            first_fault_at: measures.first_fault,
            fault: run.faults.first().map(|fault| as_text(&fault.message)),
        };
        self.0.serialize(row).expect("a row is flat, and memory takes it");
    }

    pub fn save(&mut self, dir: &RunDir) -> Result<()> {
        self.0.flush().expect("memory takes it");
        dir.write(FILE, self.0.get_ref())
    }
}

/// Keeps a spreadsheet from taking `cell` for a formula.
fn as_text(cell: &str) -> String {
    let is_formula = cell.trim_start().starts_with(['=', '+', '-', '@']);
    format!("{}{cell}", if is_formula { "'" } else { "" })
}
