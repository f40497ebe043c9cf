//! The main job, and `evolve resume`.

use std::path::{Path, PathBuf};
use std::time::Duration;

use super::Ending;
use super::app::{self, AppFlags, OutputFlags, ScoreFlags};
use super::console::{self, counted, quoted};
use crate::config::{App, Config, SearchOptions, Target};
use crate::error::{Error, Result};
use crate::search::{self, Finding, Measured, Settings, Stop};
use crate::store::RunDir;

#[derive(clap::Args)]
pub struct Evolve {
    #[command(flatten)]
    app: AppFlags,
    #[command(flatten)]
    score: ScoreFlags,
    #[command(flatten)]
    search: SearchOptions,
    #[command(flatten)]
    output: OutputFlags,
}

impl Evolve {
    pub fn execute(self) -> Result<Ending> {
        let mut config = self.app.config(None)?;
        self.score.apply(&mut config);
        config.search.override_with(self.search);
        let target = config.target()?;
        let settings = config.settle_search(&target.abilities)?;
        let dir = self.output.create(Path::new(app::RUNS), &config.fitness.to_string(), &config)?;
        carry_out(&config, &settings, target, &dir, self.output.json)
    }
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
    /// Print the result as one JSON object
    #[arg(long)]
    json: bool,
}

impl Resume {
    pub fn execute(self) -> Result<Ending> {
        let dir = RunDir::open(&self.run)?;
        let mut config = Config::of_run(dir.path())?;
        let options = &mut config.search;
        if options.method.is_none() {
            return Err(Error::in_file(
                dir.path(),
                "holds no search, so there is nothing to resume",
            ));
        }
        // New limits replace all the old ones, one of which has usually been reached.
        if self.generations.is_some() || self.max_runs.is_some() || self.budget.is_some() {
            (options.generations, options.max_runs, options.budget) =
                (self.generations, self.max_runs, self.budget);
        }
        if let Some(finding) =
            Finding::load(dir.path())?.filter(|finding| finding.covers(&options.limits()))
        {
            return show(&config, &finding, &dir, self.json);
        }
        config.jobs = self.jobs.or(config.jobs);
        let target = config.target()?;
        let settings = config.settle_search(&target.abilities)?;
        config.save(&dir)?;
        carry_out(&config, &settings, target, &dir, self.json)
    }
}

fn carry_out(
    config: &Config,
    settings: &Settings,
    target: Target,
    dir: &RunDir,
    json: bool,
) -> Result<Ending> {
    console::say(format_args!(
        "Evolving for {} on {} (seed {})",
        config.fitness, config.app, settings.seed
    ));
    let finding = app::with_runner(target, dir, |runner| search::search(settings, runner, dir))
        .inspect_err(|error| {
            let resume = format!("evolve resume {}", quoted(dir.path()));
            match error {
                Error::Interrupted => {
                    console::say(format_args!("Interrupted. Continue with: {resume}"))
                }
                Error::Input(_) => {}
                _ => console::say(format_args!(
                    "Stopped by the error below. Once it is mended, continue with: {resume}"
                )),
            }
        })?;
    show(config, &finding, dir, json)
}

fn show(config: &Config, finding: &Finding, dir: &RunDir, json: bool) -> Result<Ending> {
    #[derive(serde::Serialize)]
    struct Json<'a> {
        run_dir: &'a str,
        #[serde(flatten)]
        finding: &'a Finding,
    }
    match json {
        true => console::print_json(&Json { run_dir: &dir.path().to_string_lossy(), finding })?,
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
    if config.app == App::Editor {
        lines.push(
            "This was a simulation. For a real application:  evolve --url http://127.0.0.1:8000/"
                .to_owned(),
        );
    }
    lines.join("\n")
}
