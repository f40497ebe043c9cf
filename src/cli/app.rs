//! The flags that several subcommands share: which application, how to run it, and where results go.

use std::path::{Path, PathBuf};

use super::console::{self, quoted};
use super::testers::TesterFlags;
use crate::config::{self, App, Config, QueueOptions, SearchOptions};
use crate::driver::desktop::DesktopConfig;
use crate::driver::web::WebConfig;
use crate::error::{AtPath, Error, Result};
use crate::explore::Learner;
use crate::fitness::Fitness;
use crate::process::CommandLine;
use crate::store::RunDir;

/// Where run directories go unless `--out` names one.
pub const RUNS: &str = "runs";
/// A campaign's traces are all in memory at once.
const MAX_CAMPAIGN: u32 = 1000;

#[derive(clap::Args)]
#[command(next_help_heading = "Application")]
pub struct AppFlags {
    /// A config file, as `evolve init` writes it; flags override it
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// A model of an application, in JSON or RON
    #[arg(long, value_name = "FILE", group = "application")]
    model: Option<PathBuf>,
    /// The address of a web application, to test in a browser
    #[arg(long, group = "application")]
    url: Option<String>,
    /// Allow a url beyond this machine, where the monkey will change data
    #[arg(long)]
    allow_remote: bool,
    /// Let the browser reach only the application's own host
    #[arg(long)]
    offline: bool,
    /// Show the browser
    #[arg(long)]
    headed: bool,
    /// Starts a Linux desktop application, which gets a sandbox for each run
    #[arg(long, value_name = "COMMAND", group = "application")]
    desktop: Option<CommandLine>,
    /// How often a run is tried again after the tester fails [default: 2]
    #[arg(long, value_name = "N")]
    retries: Option<u32>,
    /// Widgets never to touch; may be repeated
    #[arg(long, value_name = "REGEX")]
    filter: Vec<String>,
    /// The most actions in a run [default: 100]
    #[arg(long, value_name = "N")]
    pub actions: Vec<u32>,
    /// Makes the work repeatable [default: a new one each time]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Runs at once [default: one for each core]
    #[arg(long, short, value_name = "N")]
    jobs: Option<usize>,
    /// The application's name and version, in any words; a queue's workers must give the same
    #[arg(long, value_name = "TEXT")]
    app_version: Option<String>,
    #[command(flatten)]
    queue: QueueOptions,
    #[command(flatten)]
    testers: TesterFlags,
}

impl AppFlags {
    /// The config that the flags amount to. With no application among them, it is that of the run
    /// directory `named`, else `./evolve.ron`, else the simulated editor.
    pub fn config(self, named: Option<&Path>) -> Result<Config> {
        let here = std::env::current_dir().at(Path::new("."))?;
        let names_app = self.url.is_some()
            || self.model.is_some()
            || self.testers.name_an_app()
            || self.desktop.is_some();
        let mut config = match (&self.config, named.filter(|dir| RunDir::exists(dir))) {
            (Some(file), _) => Config::load(file)?,
            _ if names_app => Config::default(),
            // New work on an old application gets new runs.
            (_, Some(dir)) => {
                let old = Config::of_run(dir)?;
                let fitness =
                    Some(old.fitness).filter(|&it| it != Fitness::Custom).unwrap_or_default();
                Config { seed: None, search: SearchOptions::default(), fitness, ..old }
            }
            _ if Path::new(config::DEFAULT_FILE).exists() => {
                Config::load(Path::new(config::DEFAULT_FILE))?
            }
            _ => Config::default(),
        };
        if let Some(file) = &self.testers.properties {
            config::ecj::properties::apply(file, &mut config)?;
        }
        if let Some(model) = self.model {
            config.app = App::Model(model);
        }
        if let Some(url) = self.url {
            // Leave that was given for one address does not pass to another.
            config.allow_remote = false;
            match &mut config.app {
                App::Web(web) => web.url = url,
                App::Testar(testar) => testar.url = Some(url),
                app => *app = App::Web(Box::new(WebConfig::at(url))),
            }
        }
        config.allow_remote |= self.allow_remote;
        config.offline |= self.offline;
        config.headed = self.headed;
        match (self.desktop, &mut config.app) {
            (Some(command), App::Desktop(desktop)) => desktop.command = Some(command),
            (Some(command), app) => *app = App::Desktop(Box::new(DesktopConfig::new(command))),
            (None, _) => {}
        }
        self.testers.apply(&mut config)?;
        config.filter.extend(self.filter);
        config.retries = self.retries.unwrap_or(config.retries);
        config.actions = match self.actions[..] {
            [] => config.actions,
            [actions] => actions,
            _ => return Err(Error::input("only `evolve compare` takes --actions more than once")),
        };
        config.seed = self.seed.or(config.seed);
        config.jobs = self.jobs.or(config.jobs);
        config.app_version = self.app_version.or(config.app_version);
        config.queue = self.queue;
        config.resolve_paths(&here);
        Ok(config)
    }
}

#[derive(clap::Args)]
pub struct CampaignFlag {
    /// The runs through which a learner keeps its tables
    #[arg(long, value_name = "N", default_value_t = Learner::CAMPAIGN)]
    campaign: u32,
}

impl CampaignFlag {
    pub fn runs(&self) -> Result<u32> {
        config::within("campaign", self.campaign, 1, MAX_CAMPAIGN)
    }
}

#[derive(clap::Args)]
#[command(next_help_heading = "Score")]
pub struct ScoreFlags {
    /// What to strive for [default: unique-states]
    #[arg(long, ignore_case = true)]
    fitness: Option<Fitness>,
    /// Curve steepness: the most actions from one discovery to the next within a burst [default: 3]
    #[arg(long, value_name = "N")]
    window: Option<u32>,
    /// Curve steepness: what each burst costs [default: 1]
    #[arg(long, value_name = "N")]
    burst_cost: Option<f64>,
}

impl ScoreFlags {
    pub fn apply(self, config: &mut Config) {
        config.fitness = self.fitness.unwrap_or(config.fitness);
        config.window = self.window.unwrap_or(config.window);
        config.burst_cost = self.burst_cost.unwrap_or(config.burst_cost);
    }
}

#[derive(clap::Args, Default)]
#[command(next_help_heading = "Output")]
pub struct OutputFlags {
    /// The run directory to make [default: a new one under runs/]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Print the result as one JSON object
    #[arg(long)]
    pub json: bool,
}

impl OutputFlags {
    /// The same flags for one of ECJ's jobs, each of which has a directory of its own.
    pub fn for_job(&self, job: u32) -> Self {
        Self { out: self.out.as_ref().map(|out| out.join(format!("job.{job}"))), ..*self }
    }

    /// Makes the run directory, by default under `parent`, and writes `config` into it.
    pub fn create(&self, parent: &Path, label: &str, config: &Config) -> Result<RunDir> {
        let dir = self
            .out
            .as_ref()
            .map_or_else(|| RunDir::create_under(parent, label), |out| RunDir::create(out))?;
        config.save(&dir).map(|()| dir)
    }

    /// The same, for work that stores nothing unless `--out` asks it to.
    pub fn create_if_named(&self, config: &Config) -> Result<Option<RunDir>> {
        self.out.as_ref().map(|out| self.create(out, "", config)).transpose()
    }
}

/// Tells how to go on with the work in `dir`, unless `error` would only come again.
pub fn advise_resuming(error: &Error, config: &Config, dir: &RunDir) {
    let queue = config.queue.url.as_ref().map(|url| format!(" --queue {url}"));
    let resume = format!("evolve resume {}{}", quoted(dir.path()), queue.unwrap_or_default());
    match error {
        Error::Interrupted => console::say(format_args!("Interrupted. Continue with: {resume}")),
        Error::Input(_) => {}
        _ => console::say(format_args!(
            "Stopped by the error below. Once it is mended, continue with: {resume}"
        )),
    }
}

/// Hides the queue's flags, in a command that runs on this machine and would refuse them.
pub fn without_queue(flag: clap::Arg) -> clap::Arg {
    let is_hidden = flag.is_hide_set() || flag.get_id().as_str().starts_with("queue");
    flag.hide(is_hidden)
}
