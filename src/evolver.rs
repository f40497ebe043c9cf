//! The library's front door, and the search that it shares with the command line.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use crate::config::{App, Config};
use crate::driver::Driver;
use crate::driver::web::WebConfig;
use crate::error::{AtPath, Result};
use crate::evaluate::{Job, Player};
use crate::explore::Wants;
use crate::fitness::Fitness;
use crate::gui::{Measures, Run};
use crate::process::ScratchDir;
use crate::progress::{Progress, Silent};
use crate::report::{self, Subject};
use crate::search::{self, Finding, Method, Settings};
use crate::seed;
use crate::store::RunDir;
use crate::strategy::Strategy;
use crate::venue::Venue;

/// An application, and how to search and test on it.
///
/// The defaults are those of the `evolve` command. What has no method here can be set in a
/// [config file](Self::from_config). Values are checked when the work begins.
#[derive(Clone)]
#[must_use]
pub struct Evolver {
    config: Config,
    progress: Arc<dyn Progress>,
}

impl Evolver {
    /// On the built-in simulated text editor.
    pub fn simulated_editor() -> Self {
        Self::on(App::Editor)
    }

    /// On a model file.
    pub fn model(file: impl Into<PathBuf>) -> Self {
        Self::on(App::Model(file.into()))
    }

    /// On a web application on this machine, in Chromium.
    pub fn web(url: impl Into<String>) -> Self {
        Self::on(App::Web(Box::new(WebConfig::at(url))))
    }

    /// On the application of a config file, with that file's settings.
    pub fn from_config(file: impl AsRef<Path>) -> Result<Self> {
        Ok(Self { config: Config::load(file.as_ref())?, progress: Arc::new(Silent) })
    }

    /// On the application called `name`, through the drivers that `make` makes: one for each
    /// [job](Self::jobs), and a new one after each failure.
    pub fn custom_driver<D: Driver + 'static>(
        name: impl Into<String>,
        make: impl Fn() -> Result<D> + Send + Sync + 'static,
    ) -> Self {
        let mut evolver = Self::on(App::Custom(name.into()));
        evolver.config.supplied.driver = Some(Arc::new(move || Ok(Box::new(make()?))));
        evolver
    }

    fn on(app: App) -> Self {
        Self { config: Config { app, ..Config::default() }, progress: Arc::new(Silent) }
    }

    /// What to strive for. By default, distinct states.
    pub fn fitness(mut self, fitness: Fitness) -> Self {
        self.config.fitness = fitness;
        self
    }

    /// Strives for a high `score`, which must be finite and at least 0.
    ///
    /// It is also asked about the many runs that a search only imagines, so it should be quick and
    /// depend on nothing else. Code coverage is not measured for it.
    pub fn custom_fitness(
        mut self,
        score: impl Fn(&Measures) -> f64 + Send + Sync + 'static,
    ) -> Self {
        self.config.supplied.fitness = Some(Arc::new(score));
        self.fitness(Fitness::Custom)
    }

    /// The most actions in a run. By default 100.
    pub fn actions(mut self, actions: u32) -> Self {
        self.config.actions = actions;
        self
    }

    /// Makes the work repeatable. By default each call has a new seed.
    pub fn seed(mut self, seed: u64) -> Self {
        self.config.seed = Some(seed);
        self
    }

    /// How many runs go on at once. By default one for each core, but one with a custom driver.
    pub fn jobs(mut self, jobs: usize) -> Self {
        self.config.jobs = Some(jobs);
        self
    }

    /// How to search. By default guided.
    pub fn method(mut self, method: Method) -> Self {
        self.config.search.method = Some(method);
        self
    }

    /// The most runs that a search may make on the application, its confirmation included.
    pub fn max_runs(mut self, runs: u64) -> Self {
        self.config.search.max_runs = Some(runs);
        self
    }

    /// The most time that a search may take. With no other limit, a real application gets 15 minutes.
    pub fn budget(mut self, time: Duration) -> Self {
        self.config.search.budget = Some(time);
        self
    }

    /// The strategies that a search starts from, which may be none. By default the shipped ones.
    pub fn start_from(mut self, strategies: &[Strategy]) -> Self {
        self.config.search.start_from = Some(strategies.iter().map(Strategy::to_string).collect());
        self
    }

    /// Who is told how the work is going. By default nobody.
    pub fn progress(self, progress: impl Progress + 'static) -> Self {
        Self { progress: Arc::new(progress), ..self }
    }

    /// Searches for a strategy, and measures it against random on fresh runs.
    ///
    /// `dir` must be new or empty. It becomes a run directory like those of the `evolve` command,
    /// with a `report.html`.
    pub fn search(&self, dir: impl AsRef<Path>) -> Result<Finding> {
        let mut config = self.anchored()?;
        let search = Search::new(&mut config, self.progress.clone())?;
        let dir = RunDir::create(dir.as_ref())?;
        config.save(&dir)?;
        search.carry_out(&dir)
    }

    /// Goes on with the search in `dir`, or gives its result if it has finished.
    ///
    /// The search keeps its own settings. From this evolver it takes the custom driver and fitness,
    /// the jobs, and the limits if any are set, which are totals.
    pub fn resume(&self, dir: impl AsRef<Path>) -> Result<Finding> {
        let dir = RunDir::open(dir.as_ref())?;
        let mut config =
            Config { supplied: self.config.supplied.clone(), ..Config::of_run(dir.path())? };
        config.jobs = self.config.jobs.or(config.jobs);
        if let Some(finished) = config.extend_search(dir.path(), self.config.search.limits())? {
            return Ok(finished);
        }
        let search = Search::new(&mut config, self.progress.clone())?;
        config.save(&dir)?;
        search.carry_out(&dir)
    }

    /// Makes that many runs with `strategy`, each with its trace. Nothing is stored. With the same
    /// seed they are the runs of `evolve run`.
    pub fn run(&self, strategy: &Strategy, runs: u32) -> Result<Vec<Run>> {
        let mut config = self.anchored()?;
        let venue = Venue::of(&config, self.progress.clone())?;
        let (player, apps) = (Player::Strategy(strategy.clone()), venue.abilities.apps);
        player.check(&venue.abilities)?;
        let coverage = config.fitness == Fitness::CodeCoverage;
        let wants = Wants { transitions: true, trace: true, coverage, ..Wants::default() };
        let (seed, actions) = (seed::derive(config.settle_seed(), "run", 0), config.actions);
        let job = |app| Job { app, player: player.clone(), seed, runs, actions, wants };
        // Only a spawned tester needs a folder.
        let scratch = (!venue.abilities.traces).then(ScratchDir::new).transpose()?;
        let mut runner = venue.runner(scratch.as_ref().map_or(Path::new(""), ScratchDir::path))?;
        runner.run_all(&(0..apps).map(job).collect::<Vec<_>>())
    }

    /// The score of `run`, by this evolver's fitness.
    pub fn score(&self, run: &Run) -> Result<f64> {
        self.config.scoring().required_score(&run.measures)
    }

    /// The config with absolute paths, as a run directory needs them.
    fn anchored(&self) -> Result<Config> {
        let mut config = self.config.clone();
        config.resolve_paths(&std::env::current_dir().at(Path::new("."))?);
        Ok(config)
    }
}

/// A search that has been checked, and has written nothing yet.
pub(crate) struct Search {
    venue: Venue,
    settings: Settings,
    subject: Subject,
}

impl Search {
    /// Writes every default that it takes into `config`, which the run directory must then get.
    pub fn new(config: &mut Config, progress: Arc<dyn Progress>) -> Result<Self> {
        let venue = Venue::of(config, progress)?;
        let settings = config.settle_search(&venue.abilities)?;
        Ok(Self { venue, settings, subject: config.subject() })
    }

    /// Takes the search in `dir` to its end, and writes the report.
    pub fn carry_out(self, dir: &RunDir) -> Result<Finding> {
        self.venue.with_runner(dir, |runner| {
            let finding = search::search(&self.settings, runner, dir)?;
            report::after_work(dir.path(), &self.subject, runner.progress().as_ref());
            Ok(finding)
        })
    }
}
