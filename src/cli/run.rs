//! `evolve run`: tests an application with one strategy.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use clap::ValueEnum;
use serde::Serialize;

use super::app::{self, AppFlags, CampaignFlag, OutputFlags, ScoreFlags};
use super::console::{self, Console, counted};
use super::{Ending, faults};
use crate::config::{self, App, Config, SearchOptions, player_named};
use crate::error::{Error, Result};
use crate::evaluate::spawn::metrics;
use crate::evaluate::{Job, Runner, is_past};
use crate::explore::Wants;
use crate::files;
use crate::fitness::{Fitness, Scoring};
use crate::gui::Run;
use crate::seed;
use crate::stats::Summary;
use crate::store::RunDir;
use crate::suite::Faults;
use crate::venue::Venue;

/// Runs are made and summed up this many at a time.
const BATCH: u32 = 4096;
/// Simulated runs can be recomputed, so after this many only a new fault's trace is kept.
const SIMULATED_TRACES: u64 = 100;
const JUNIT: &str = "junit.xml";

#[derive(clap::Args)]
pub struct Test {
    /// A run directory, a file, a shipped strategy's name, a strategy's text, or a learner such as
    /// qv-learning
    #[arg(default_value = "general")]
    strategy: String,
    /// How many runs [default: 1, or as many as --budget allows]
    #[arg(long, value_name = "N")]
    runs: Option<u32>,
    /// Start no run after this much time
    #[arg(long, value_name = "TIME", value_parser = humantime::parse_duration)]
    budget: Option<Duration>,
    /// Write the JUnit XML to this file, as well as into the run directory
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// Write TESTAR's two metrics files into this folder
    #[arg(long, value_name = "DIR")]
    metrics_dir: Option<PathBuf>,
    /// The number in the names of the metrics files
    #[arg(long, value_name = "N", default_value_t = 1, requires = "metrics_dir")]
    counter: u32,
    #[command(flatten)]
    campaign: CampaignFlag,
    #[command(flatten)]
    app: AppFlags,
    #[command(flatten)]
    score: ScoreFlags,
    #[command(flatten)]
    output: OutputFlags,
}

#[derive(Default, Serialize)]
struct Report {
    run_dir: String,
    runs: u64,
    actions: u64,
    runs_with_fault: u64,
    #[serde(serialize_with = "means")]
    mean_score: BTreeMap<String, Summary>,
    #[serde(flatten)]
    faults: Faults,
}

fn means<S: serde::Serializer>(
    scores: &BTreeMap<String, Summary>,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    serializer.collect_map(scores.iter().map(|(fitness, summary)| (fitness, summary.mean)))
}

impl Test {
    pub fn execute(self) -> Result<Ending> {
        let player = player_named(&self.strategy)?;
        let mut config = Config {
            search: SearchOptions::default(),
            ..self.app.config(Some(Path::new(&self.strategy)))?
        };
        self.score.apply(&mut config);
        let seed = config.settle_seed();
        let runs = config::within(
            "runs",
            self.runs.unwrap_or(if self.budget.is_some() { u32::MAX } else { 1 }),
            1,
            u32::MAX,
        )?;
        let mut venue = Venue::of(&config, Console::shared())?;
        let abilities = venue.abilities;
        player.check(&abilities)?;
        let batch = if player.learns() { self.campaign.runs()? } else { BATCH };
        if !abilities.traces && self.metrics_dir.is_some() {
            return Err(Error::input(
                "a spawned tester writes its own metrics files, so --metrics-dir does not apply",
            ));
        }
        let dir = self.output.create(
            self.metrics_dir.as_deref().unwrap_or(Path::new(app::RUNS)),
            "run",
            &config,
        )?;
        console::say(format_args!("Testing {} (seed {seed})", config.app));
        if let (App::Testar(testar), None) = (&mut config.app, &config.queue.url) {
            let reports = testar.reports.insert(dir.path().join("testar"));
            console::say(format_args!("TESTAR's own reports go to {}", reports.display()));
            venue = Venue::of(&config, Console::shared())?;
        }
        let seed = seed::derive(seed, "run", 0);

        let wants = Wants {
            transitions: true,
            coverage: abilities.coverage,
            trace: self.metrics_dir.is_some(),
            ..Wants::default()
        };
        let job = Job { app: 0, player, seed, runs, actions: config.actions, wants };
        let mut testing = Testing {
            report: Report {
                run_dir: dir.path().to_string_lossy().into_owned(),
                ..Report::default()
            },
            scoring: config.scoring(),
            dir: &dir,
            batch,
            for_metrics: self.metrics_dir.as_ref().map(|_| Vec::new()),
        };
        let (ended, seconds) = venue.with_runner(&dir, |runner| {
            Ok((testing.run(runner, &job, self.budget), runner.totals().seconds))
        })?;
        // What the finished runs found is kept and shown, also after Ctrl-C or an error.
        if testing.report.runs == 0 {
            return ended.and(Err(Error::tester("no run finished")));
        }

        let Testing { report, for_metrics, .. } = testing;
        if let (Some(folder), Some(runs)) = (&self.metrics_dir, &for_metrics) {
            let traced: Vec<_> =
                runs.iter().filter_map(|run| Some((run, run.trace.as_deref()?))).collect();
            metrics::write(
                folder,
                self.counter,
                &traced,
                Duration::from_secs_f64(seconds / report.runs as f64),
            )?;
        }
        let junit = report.faults.to_junit(&config.app.to_string(), report.runs, seconds);
        report.faults.save(&dir)?;
        dir.write(JUNIT, &junit)?;
        if let Some(path) = &self.junit {
            files::create_parent(path)?;
            files::write_atomic(path, junit)?;
        }
        if self.output.json {
            console::print_json(&report)
        } else {
            console::print(summary(&report))
        }?;
        ended
            .map(|()| if report.faults.faults.is_empty() { Ending::Done } else { Ending::MetFault })
    }
}

struct Testing<'a> {
    report: Report,
    scoring: Scoring,
    dir: &'a RunDir,
    /// The runs in one job, which for a learner is a campaign.
    batch: u32,
    /// Every run, if the metrics files are wanted.
    for_metrics: Option<Vec<Run>>,
}

impl Testing<'_> {
    fn run(&mut self, runner: &mut Runner, whole: &Job, budget: Option<Duration>) -> Result<()> {
        let abilities = runner.abilities();
        let deadline = budget.map(|budget| runner.deadline(budget));
        runner.progress().plan(Some(u64::from(whole.runs) * u64::from(abilities.apps)), deadline);
        for first in (0..whole.runs).step_by(self.batch as usize).take_while(|_| !is_past(deadline))
        {
            let (seed, runs) =
                (whole.seed.wrapping_add(first.into()), self.batch.min(whole.runs - first));
            let part = |app| Job { app, seed, runs, ..whole.clone() };
            let jobs: Vec<_> = (0..abilities.apps).map(part).collect();
            let (outcomes, ended) = match runner.run(&jobs, deadline) {
                Ok(outcomes) => (outcomes, Ok(())),
                // With no time left, only the journal answers.
                Err(error) => (runner.run(&jobs, Some(Instant::now()))?, Err(error)),
            };
            for (outcome, job) in outcomes.into_iter().zip(&jobs) {
                let early = SIMULATED_TRACES.saturating_sub(self.report.runs) as usize;
                // Ctrl-C while a model's traces are made must not leave a fault without its trace.
                let mut faults = self.report.faults.clone();
                faults.take_in(&outcome.runs, job, early, runner, self.dir)?;
                self.report.faults = faults;
                outcome.runs.into_iter().for_each(|run| self.add(run));
            }
            ended?;
        }
        Ok(())
    }

    fn add(&mut self, run: Run) {
        let report = &mut self.report;
        report.runs += 1;
        report.actions += u64::from(run.measures.actions);
        report.runs_with_fault += u64::from(run.measures.first_fault.is_some());
        for &fitness in Fitness::value_variants() {
            if let Some(score) = (Scoring { fitness, ..self.scoring.clone() }).score(&run.measures)
            {
                report.mean_score.entry(fitness.to_string()).or_default().extend([score]);
            }
        }
        if let Some(runs) = &mut self.for_metrics {
            runs.push(run);
        }
    }
}

fn summary(report: &Report) -> String {
    let mut lines = vec![format!(
        "\n{}, {}. Mean scores:",
        counted(report.runs, "run"),
        counted(report.actions, "action")
    )];
    for (fitness, scores) in &report.mean_score {
        let interval =
            scores.ci95().map(|[low, high]| format!("  (95% interval {low:.1} to {high:.1})"));
        lines.push(format!("  {fitness:<16}{:>9.1}{}", scores.mean, interval.unwrap_or_default()));
    }
    lines.push(faults::listing(&report.faults));
    lines.push(format!("Saved in {}", report.run_dir));
    lines.join("\n")
}
