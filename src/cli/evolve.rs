//! The main job, and `evolve resume`.

use std::path::{Path, PathBuf};
use std::time::Duration;

use super::Ending;
use super::app::{self, AppFlags, OutputFlags, ScoreFlags};
use super::console::{self, Console, counted, quoted};
use crate::compare::Plan;
use crate::config::ecj::Parameters;
use crate::config::{App, Config, QueueOptions, SearchOptions};
use crate::error::{Error, Result};
use crate::evolver::Search;
use crate::search::{Finding, Limits, Measured, Stop};
use crate::store::RunDir;

#[derive(clap::Args)]
pub struct Evolve {
    #[command(flatten)]
    app: AppFlags,
    #[command(flatten)]
    score: ScoreFlags,
    #[command(flatten)]
    search: SearchOptions,
    /// An ECJ parameter file, whose values go on top of --preset thesis
    #[arg(long, value_name = "FILE", help_heading = "Search")]
    params: Option<PathBuf>,
    /// One of ECJ's parameters; may be repeated
    #[arg(short = 'p', value_name = "KEY=VALUE", help_heading = "Search")]
    parameter: Vec<String>,
    #[command(flatten)]
    output: OutputFlags,
}

impl Evolve {
    pub fn execute(self) -> Result<Ending> {
        let mut config = self.app.config(None)?;
        self.score.apply(&mut config);
        let mut jobs = 1;
        if self.params.is_some() || !self.parameter.is_empty() {
            let parameters = Parameters::load(self.params.as_deref(), &self.parameter)?;

            jobs = parameters.jobs;
            parameters.apply(&mut config);
        }
        config.search.override_with(self.search);
        if jobs > 1 {
            return several_jobs(config, jobs, &self.output);
        }
        let (finding, dir) = begin(&mut config, &self.output)?;
        show(&config, &finding, &dir, self.output.json)
    }
}

fn begin(config: &mut Config, output: &OutputFlags) -> Result<(Finding, RunDir)> {
    let search = Search::new(config, Console::shared())?;
    let dir = output.create(Path::new(app::RUNS), &config.fitness.to_string(), config)?;
    Ok((carry_out(config, search, &dir)?, dir))
}

/// ECJ's `jobs`: independent searches, each with the next seed. The JSON result is the first one's,
/// with the totals of all, and lists each under `jobs`.
fn several_jobs(mut config: Config, jobs: u32, output: &OutputFlags) -> Result<Ending> {
    let first_seed = config.settle_seed();
    let mut results = Vec::new();
    for job in 0..jobs {
        let mut config =
            Config { seed: Some(first_seed.wrapping_add(job.into())), ..config.clone() };
        let (finding, dir) = begin(&mut config, &output.for_job(job))?;
        if !output.json {
            show(&config, &finding, &dir, false)?;
        }
        results.push(serde_json::json!(Json::of(&finding, &dir)));
    }
    if output.json {
        let mut all = results[0].clone();
        for total in ["runs", "actions"] {
            all[total] = results.iter().filter_map(|job| job[total].as_u64()).sum::<u64>().into();
        }
        all["jobs"] = results.into();
        console::print_json(&all)?;
    }
    Ok(Ending::Done)
}

#[derive(clap::Args)]
pub struct Resume {
    /// The run directory
    run: PathBuf,
    /// Go on to this many generations in all
    #[arg(long, value_name = "N")]
    generations: Option<u32>,
    /// Go on to this many runs in all
    #[arg(long, value_name = "N")]
    max_runs: Option<u64>,
    /// Go on to this much time in all
    #[arg(long, value_name = "TIME", value_parser = humantime::parse_duration)]
    budget: Option<Duration>,
    /// Runs at once
    #[arg(long, short, value_name = "N")]
    jobs: Option<usize>,
    #[command(flatten)]
    queue: QueueOptions,
    /// Print the result as one JSON object
    #[arg(long)]
    json: bool,
}

impl Resume {
    pub fn execute(self) -> Result<Ending> {
        let dir = RunDir::open(&self.run)?;
        let mut config = Config { queue: self.queue, ..Config::of_run(dir.path())? };
        config.jobs = self.jobs.or(config.jobs);
        let Self { generations, max_runs, budget, json, .. } = self;
        if let Some(plan) = Plan::load(dir.path())? {
            if generations.is_some() || max_runs.is_some() {
                return Err(Error::input("a comparison can be given only a new --budget"));
            }
            return super::compare::resume(config, plan, budget, &dir, json);
        }
        let finding =
            match config.extend_search(dir.path(), Limits { generations, max_runs, budget })? {
                Some(finished) => finished,
                None => {
                    let search = Search::new(&mut config, Console::shared())?;
                    config.save(&dir)?;
                    carry_out(&config, search, &dir)?
                }
            };
        show(&config, &finding, &dir, json)
    }
}

fn carry_out(config: &Config, search: Search, dir: &RunDir) -> Result<Finding> {
    let Config { fitness, app, seed, .. } = config;
    console::say(format_args!(
        "Evolving for {fitness} on {app} (seed {})",
        seed.unwrap_or_default()
    ));
    search.carry_out(dir).inspect_err(|error| app::advise_resuming(error, config, dir))
}

#[derive(serde::Serialize)]
struct Json<'a> {
    run_dir: String,
    #[serde(flatten)]
    finding: &'a Finding,
}

impl<'a> Json<'a> {
    fn of(finding: &'a Finding, dir: &RunDir) -> Self {
        Self { run_dir: dir.path().to_string_lossy().into_owned(), finding }
    }
}

fn show(config: &Config, finding: &Finding, dir: &RunDir, json: bool) -> Result<Ending> {
    match json {
        true => console::print_json(&Json::of(finding, dir))?,
        false => console::print(summary(config, finding, dir.path()))?,
    }
    Ok(Ending::Done)
}

fn summary(config: &Config, finding: &Finding, dir: &Path) -> String {
    let Finding { best, random, totals, .. } = finding;
    let line = |name: &str, Measured { mean_score, ci95: [low, high], scores, .. }: &Measured| {
        format!(
            "  {name:<7}{mean_score:>8.1}  (95% interval {low:.1} to {high:.1}, {})",
            counted(scores.len(), "run")
        )
    };
    let verdict = if best.ci95[0] <= random.ci95[1] {
        "These runs do not show it to be better than random.".to_owned()
    } else if random.mean_score > 0.0 {
        format!("That is {:.2}x random.", best.mean_score / random.mean_score)
    } else {
        "Random scored nothing.".to_owned()
    };
    let ending = match finding.stop {
        Stop::Generations => "all generations done",
        Stop::Runs => "all runs spent",
        Stop::Time => "all time spent",
        Stop::Plateau => "more runs had stopped helping",
    };
    let time = match totals.seconds {
        ..60.0 => format!("{:.1}s", totals.seconds),
        seconds => humantime::format_duration(Duration::from_secs(seconds as u64)).to_string(),
    };
    let report = super::report::mention(dir);
    let dir = quoted(dir);
    let mut lines = vec![
        format!("\nBest strategy ({}):\n", counted(best.strategy.size(), "node")),
        format!("  {:#}\n", best.strategy).replacen(
            '\n',
            "\n  ",
            best.strategy.branches().len() - 1,
        ),
        format!("{} on fresh runs of {}:", finding.fitness, counted(config.actions, "action")),
        line("best", best),
        line("random", random),
        format!("{verdict}\n"),
        format!("{} in {time}; {ending}. Saved in {dir}", counted(totals.runs, "run")),
        format!("Test with it:  evolve run {dir}"),
        format!("Look into it:  evolve inspect {dir}"),
    ];
    lines.extend(report);
    if config.app == App::Editor {
        lines.push(
            "This was a simulation. For a real application:  evolve --url http://127.0.0.1:8000/"
                .to_owned(),
        );
    }
    lines.join("\n")
}
