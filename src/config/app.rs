//! The sorts of application, and how each gets its evaluator.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::Config;
use super::supplied::MakeDriver;
use crate::driver::desktop::{self, DesktopConfig};
use crate::driver::model::{Model, Walk};
use crate::driver::testar::{self, TestarConfig, TestarDriver};
use crate::driver::typing::Typist;
use crate::driver::web::{BrowserOptions, WebConfig, WebDriver};
use crate::driver::{Driver, Live};
use crate::error::{Error, Result};
use crate::evaluate::spawn::SpawnConfig;
use crate::evaluate::{self, Abilities, Evaluator, Exploring, Hire, Several, Simulation, Threads};
use crate::files::{self, MIB};
use crate::fitness::Fitness;
use crate::gui::KnownFaults;
use crate::progress::Progress;

const MAX_WORDS_BYTES: u64 = 16 * MIB;

/// What to test.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum App {
    /// The built-in simulated text editor.
    Editor,
    /// A model file.
    Model(PathBuf),
    /// A web application, in a browser.
    Web(Box<WebConfig>),
    /// A Linux desktop application.
    Desktop(Box<DesktopConfig>),
    /// Whatever an installed TESTAR 2.8 drives.
    Testar(Box<TestarConfig>),
    /// A tester that is started for each run.
    Spawn(SpawnConfig),
    /// The application of this name, which a program drives through the library.
    Custom(String),
    /// The applications of these config files, all at once. Loading turns it into `Several`.
    Configs(Vec<PathBuf>),
    /// The applications of these configs, all at once.
    Several(Vec<Config>),
}

impl App {
    pub(super) fn resolve_paths(&mut self, base: &Path) {
        match self {
            Self::Editor | Self::Custom(_) => {}
            Self::Model(path) => *path = base.join(&path),
            Self::Web(web) => web.resolve_paths(base),
            Self::Desktop(desktop) => desktop.resolve_paths(base),
            Self::Testar(testar) => testar.resolve_paths(base),
            Self::Spawn(spawn) => spawn.resolve_paths(base),
            Self::Configs(paths) => paths.iter_mut().for_each(|path| *path = base.join(&path)),
            Self::Several(configs) => {
                configs.iter_mut().for_each(|config| config.resolve_paths(base))
            }
        }
    }
}

/// For the line that announces the work.
impl std::fmt::Display for App {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Self::Editor => f.write_str("the built-in simulated text editor"),
            Self::Model(path) => write!(f, "the model {}", path.display()),
            Self::Web(web) => f.write_str(&web.url),
            Self::Desktop(desktop) => write!(f, "{desktop}"),
            Self::Testar(testar) => testar.fmt(f),
            Self::Spawn(spawn) => write!(f, "the tester `{}`", spawn.command),
            Self::Custom(name) => f.write_str(name),
            Self::Configs(paths) => write!(f, "{} applications", paths.len()),
            Self::Several(configs) => write!(f, "{} applications", configs.len()),
        }
    }
}

/// An application whose files have been read and checked. Nothing has been started yet.
pub struct Target {
    /// What runs on it can tell.
    pub abilities: Abilities,
    /// How it is reached.
    pub access: Access,
    /// The faults that are expected of it.
    pub known_faults: KnownFaults,
    retries: u32,
    leftovers: Vec<String>,
}

/// The ways to reach an application.
pub enum Access {
    /// In process.
    Model(Arc<Model>),
    /// Through a driver for each worker.
    Driver(MakeDriver, Typist),
    /// Through a tester that chooses the actions itself.
    Spawn(SpawnConfig),
    /// Each in its own way.
    Several(Vec<Target>),
}

impl Config {
    /// Checks the config, and reads what the application needs.
    pub fn target(&self) -> Result<Target> {
        self.validate()?;
        if self.queue.url.is_some() {
            return Err(Error::input("this command runs on this machine, and takes no --queue"));
        }
        let cores = evaluate::cores();
        let real =
            Abilities { simulated: false, traces: true, coverage: false, apps: 1, workers: cores };
        let simulated = Abilities { simulated: true, ..real };
        // Whether one worker would spoil the runs of another, whatever `jobs` says.
        let mut exclusive = !self.leftovers.is_empty();
        let (access, abilities) = match &self.app {
            App::Editor => (Access::Model(Arc::new(Model::editor())), simulated),
            App::Model(path) => (Access::Model(Arc::new(Model::load(path)?)), simulated),
            App::Web(web) => {
                let workers = if web.server.is_shared() { 1 } else { cores };
                (self.in_browser(web)?, Abilities { coverage: true, workers, ..real })
            }
            App::Desktop(config) => {
                let (config, filters) = (config.clone(), self.filters()?);
                // Starts nothing, and finds what is missing before any work begins.
                desktop::open(&config, &filters)?;
                (self.driven(move || desktop::open(&config, &filters))?, real)
            }
            App::Testar(config) => {
                let setup = self.testar_setup(config)?;
                exclusive |= setup.is_exclusive();
                let coverage = config.server.coverage.is_some();
                (self.driven(move || TestarDriver::new(&setup))?, Abilities { coverage, ..real })
            }
            App::Spawn(spawn) => {
                exclusive |= spawn.is_exclusive();
                (Access::Spawn(spawn.clone()), Abilities { traces: false, ..real })
            }
            App::Custom(name) => {
                let make = self.supplied.driver.clone().ok_or_else(|| {
                    Error::input(format!(
                        "{name} has a custom driver, so only its program can run it"
                    ))
                })?;
                // Nothing says that two of its drivers can work side by side, until `jobs` does.
                (
                    Access::Driver(make, self.typist()?),
                    Abilities { coverage: true, workers: 1, ..real },
                )
            }
            App::Several(configs) if !configs.is_empty() && configs.iter().all(Self::is_single) => {
                let own = |config: &Self| {
                    let filter = [config.filter.as_slice(), &self.filter].concat();
                    Self {
                        jobs: self.jobs.or(config.jobs),
                        filter,
                        offline: self.offline || config.offline,
                        allow_remote: self.allow_remote || config.allow_remote,
                        headed: self.headed,
                        ..config.clone()
                    }
                    .target()
                };
                let targets = configs.iter().map(own).collect::<Result<Vec<_>>>()?;
                let abilities = Abilities::shared(targets.iter().map(|target| target.abilities));
                (Access::Several(targets), abilities)
            }
            App::Several(_) | App::Configs(_) => {
                return Err(Error::input(
                    "a list of applications needs at least one, and cannot hold another list",
                ));
            }
        };
        let workers = if exclusive { 1 } else { self.jobs.unwrap_or(abilities.workers) };
        let abilities = Abilities { workers, ..abilities };
        self.check_fitness(&abilities)?;
        Ok(Target {
            abilities,
            access,
            known_faults: self.known_faults()?,
            retries: self.retries,
            leftovers: self.leftovers.clone(),
        })
    }

    /// Refuses a fitness that runs with these abilities cannot be scored by.
    pub fn check_fitness(&self, abilities: &Abilities) -> Result<()> {
        let is_lacking = self.fitness == Fitness::Custom && self.supplied.fitness.is_none();
        let lack = is_lacking.then_some("only the program that began this search has its function");
        lack.or(abilities.obstacle(self.fitness)).map_or(Ok(()), |obstacle| {
            Err(Error::input(format!("--fitness {} cannot be scored: {obstacle}", self.fitness)))
        })
    }

    fn in_browser(&self, web: &WebConfig) -> Result<Access> {
        web.validate(self.allow_remote)?;
        let (web, filters) = (web.clone(), self.filters()?);
        let options = BrowserOptions { offline: self.offline, headed: self.headed };
        self.driven(move || WebDriver::new(&web, &filters, options))
    }

    fn testar_setup(&self, config: &TestarConfig) -> Result<testar::Setup> {
        let Self { offline, allow_remote, headed, .. } = *self;
        let filters = self.filters()?;
        testar::Setup::load(config, testar::Options { filters, offline, allow_remote, headed })
    }

    fn is_single(&self) -> bool {
        !matches!(self.app, App::Several(_) | App::Configs(_))
    }

    /// Access through the drivers that `make` makes.
    fn driven<D: Driver + 'static>(
        &self,
        make: impl Fn() -> Result<D> + Send + Sync + 'static,
    ) -> Result<Access> {
        Ok(Access::Driver(Arc::new(move || Ok(Box::new(make()?))), self.typist()?))
    }

    fn typist(&self) -> Result<Typist> {
        let text =
            self.words.as_ref().map(|path| files::read_text(path, MAX_WORDS_BYTES)).transpose()?;
        Ok(Typist::new(&text.unwrap_or_default()))
    }
}

impl Target {
    /// An evaluator on this machine. A spawned tester keeps its files under `folder`.
    pub fn evaluator(
        self,
        folder: &Path,
        progress: &Arc<dyn Progress>,
    ) -> Result<Box<dyn Evaluator>> {
        match self.access {
            Access::Model(model) => {
                let pool = evaluate::thread_pool(self.abilities.workers)?;
                Ok(Box::new(Simulation::new(pool, || Walk::new(model.clone()))))
            }
            Access::Several(targets) => {
                let each = for_each(targets, folder, |target, own| target.evaluator(own, progress));
                Ok(Box::new(Several(each?)))
            }
            _ => {
                let (abilities, retries) = (self.abilities, self.retries);
                Ok(Box::new(Threads::new(abilities, self.hire(folder)?, retries, progress.clone())))
            }
        }
    }

    /// Makes workers that each do one job at a time. A spawned tester keeps its files under `folder`.
    pub fn hire(self, folder: &Path) -> Result<Hire> {
        let hire: Hire = match self.access {
            Access::Model(model) => {
                Box::new(move |_| Ok(Box::new(Exploring::new(Walk::new(model.clone())))))
            }
            Access::Several(targets) => {
                evaluate::hire_for_several(for_each(targets, folder, Self::hire)?)
            }
            Access::Driver(make, typist) => {
                Box::new(move |_| Ok(Box::new(Exploring::new(Live::new(make()?, typist.clone())))))
            }
            Access::Spawn(spawn) => spawn.hire(&folder.join("tester"))?,
        };
        Ok(evaluate::stopping_leftovers(hire, self.leftovers))
    }
}

/// What `make` makes of each target, given a folder of its own under `folder`.
fn for_each<T>(
    targets: Vec<Target>,
    folder: &Path,
    make: impl Fn(Target, &Path) -> Result<T>,
) -> Result<Vec<T>> {
    let own = |(app, target)| make(target, &folder.join(format!("app-{app}")));
    targets.into_iter().enumerate().map(own).collect()
}
