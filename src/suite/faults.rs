//! The faults of many runs, each cause once, and as JUnit XML.

use std::path::{Path, PathBuf};
use std::time::Duration;

use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestSuite};
use serde::{Deserialize, Serialize};

use crate::error::Result;
use crate::evaluate::{Job, Runner};
use crate::files;
use crate::gui::{Fault, Run};
use crate::store::{self, RunDir};

const FILE: &str = "faults.json";
const VERSION: u32 = 1;

/// Distinct faults, in the order in which they were first met.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Faults {
    /// Those that the config does not list.
    pub faults: Vec<Sighting>,
    /// Those that it does.
    pub known_faults: Vec<Sighting>,
}

/// One cause, and where it was first met.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Sighting {
    /// The [id](Fault::id) of the cause.
    pub id: String,
    /// Its first occurrence.
    #[serde(flatten)]
    pub fault: Fault,
    /// How many runs met it.
    pub runs: u64,
    /// The first run's trace, or for a spawned tester, which leaves none, the run directory.
    pub trace: PathBuf,
    /// A picture of the screen just after it, if one could be taken.
    pub screenshot: Option<PathBuf>,
}

impl Faults {
    /// Counts the faults of `runs`, which `job` gave. Has `dir` keep the traces of the first `early`
    /// runs, whose names it gives, and of each run that met a new fault.
    pub fn take_in(
        &mut self,
        runs: &[Run],
        job: &Job,
        early: usize,
        runner: &mut Runner,
        dir: &RunDir,
    ) -> Result<Vec<String>> {
        let mut late = Vec::new();
        for (index, run) in runs.iter().enumerate() {
            let name = runner.abilities().traces.then(|| store::trace_name(&job.key(run.seed)));
            let is_news = self.add(run, dir.path(), name.as_deref());
            late.extend((is_news && index >= early).then_some(run.seed));
        }
        let early: Vec<_> = runs.iter().take(early).map(|run| run.seed).collect();
        runner.keep_traces(job, &late, dir)?;
        runner.keep_traces(job, &early, dir)
    }

    /// Counts the faults of `run`, whose trace is called `trace` in the run directory `dir`. Says
    /// whether any is new.
    pub fn add(&mut self, run: &Run, dir: &Path, trace: Option<&str>) -> bool {
        let before = self.faults.len() + self.known_faults.len();
        for fault in &run.faults {
            let list = if fault.known { &mut self.known_faults } else { &mut self.faults };
            match list.iter_mut().find(|seen| seen.fault.same_cause(fault)) {
                Some(seen) => seen.runs += 1,
                None => list.push(Sighting {
                    id: fault.id(),
                    fault: Fault { screenshot: None, ..fault.clone() },
                    runs: 1,
                    trace: dir.join(trace.unwrap_or_default()),
                    screenshot: Some(store::fault_screenshot(dir, fault)).filter(|it| it.exists()),
                }),
            }
        }
        self.faults.len() + self.known_faults.len() > before
    }

    /// Writes them into a run directory.
    pub fn save(&self, dir: &RunDir) -> Result<()> {
        #[derive(Serialize)]
        struct Stored<'a> {
            version: u32,
            #[serde(flatten)]
            faults: &'a Faults,
        }
        files::write_json(&dir.path().join(FILE), &Stored { version: VERSION, faults: self })
    }

    /// A test suite named `app`: a case that passes for the runs themselves, one that fails for each
    /// fault, and one that is skipped for each known fault.
    pub fn to_junit(&self, app: &str, runs: u64, seconds: f64) -> String {
        let mut exploration = TestCase::new("exploration", TestCaseStatus::success());
        exploration.set_classname("evolve").set_time(Duration::from_secs_f64(seconds));
        let mut suite = TestSuite::new(app);
        suite.set_time(Duration::from_secs_f64(seconds)).add_test_case(exploration);
        suite.add_test_cases(
            self.faults.iter().chain(&self.known_faults).map(|it| it.to_case(runs)),
        );
        let mut report = Report::new("evolve");
        report.add_test_suite(suite);
        // The library removes the control characters that XML forbids, but not these two.
        report.to_string().expect("memory takes the text").replace(['\u{fffe}', '\u{ffff}'], "")
    }
}

impl Sighting {
    fn to_case(&self, all_runs: u64) -> TestCase {
        let Self { id, fault, runs, trace, screenshot } = self;
        let mut status = match fault.known {
            true => TestCaseStatus::skipped(),
            false => TestCaseStatus::non_success(NonSuccessKind::Failure),
        };
        let mut details = vec![fault.message.clone()];
        details.extend(fault.stack.iter().map(|frame| format!("    at {frame}")));
        details.push(format!("Met in {runs} of {all_runs} runs. Trace: {}", trace.display()));
        status.set_message(&fault.message).set_description(details.join("\n"));
        status.set_type(format!("{:?}", fault.kind));

        // The name has no data in it, so that a CI server can follow the fault from night to night.
        let mut case = TestCase::new(format!("{} [{id}]", fault.gist()), status);
        // GitLab and Jenkins attach a file that the output names in this way. The application's
        // own output must not be able to name one.
        let console =
            fault.console.iter().map(|line| line.replace("[[ATTACHMENT", "[ [ATTACHMENT"));
        let attachment = screenshot.iter().map(|path| format!("[[ATTACHMENT|{}]]", path.display()));
        let output: Vec<_> = console.chain(attachment).collect();
        case.set_classname("evolve.faults").set_system_out(output.join("\n"));
        case
    }
}
