//! Turns files and flags into one checked value: the application, and what to do with it.

mod app;
pub mod ecj;
#[cfg(feature = "queue")]
mod identity;
mod queue;
mod search;
mod strategies;
mod supplied;

use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::{Deserialize, Serialize};

pub use app::{Access, App};
pub use queue::QueueOptions;
pub use search::{Preset, SearchOptions};
pub use strategies::{player_named, strategies_named};
pub use supplied::Supplied;

use crate::error::{AtPath, Error, Result};
use crate::files::{self, MIB};
use crate::fitness::{Fitness, Scoring};
use crate::gui::{KnownFaults, MAX_ACTIONS};
use crate::report::Subject;
use crate::store::{self, RunDir};

/// The config that is used when no application is named.
pub const DEFAULT_FILE: &str = "evolve.ron";
const VERSION: u32 = 1;
const MAX_BYTES: u64 = 16 * MIB;
const MAX_JOBS: usize = 1024;
const MAX_BUDGET: Duration = Duration::from_secs(366 * 24 * 3600);

/// The contents of a config file. A run directory keeps one with every choice filled in.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    /// The format's version.
    pub version: u32,
    /// What to test.
    pub app: App,
    /// The application's name and version, in any words. A queue's workers must give the same.
    pub app_version: Option<String>,
    /// Regular expressions for the widgets never to touch. Letter case is ignored.
    pub filter: Vec<String>,
    /// Faults that neither fail a test nor score: ids, or regular expressions for their messages.
    pub known_faults: Vec<String>,
    /// A file of texts to type, one on each line.
    pub words: Option<PathBuf>,
    /// Whether a browser can reach only the application's own hosts.
    pub offline: bool,
    /// Whether the application may be on another machine.
    pub allow_remote: bool,
    /// Whether a browser's window is shown. It holds for one command, and is never stored.
    #[serde(skip)]
    pub headed: bool,
    /// The queue that takes the runs. It holds for one command, and is never stored.
    #[serde(skip)]
    pub queue: QueueOptions,
    /// A program's own driver and fitness, which cannot be stored.
    #[serde(skip)]
    pub supplied: Supplied,
    /// The most actions in a run.
    pub actions: u32,
    /// Where all other seeds come from. By default a new one each time.
    pub seed: Option<u64>,
    /// Runs at once. By default one for each core, where the application allows it.
    pub jobs: Option<usize>,
    /// How often a run is tried again after the tester fails.
    pub retries: u32,
    /// Names of processes to kill after each run, if they are the user's and younger than `evolve`.
    pub leftovers: Vec<String>,
    /// What a search strives for.
    pub fitness: Fitness,
    /// For curve steepness: the most actions from one discovery to the next within a burst.
    pub window: u32,
    /// For curve steepness: what each burst costs.
    pub burst_cost: f64,
    /// How to search.
    pub search: SearchOptions,
}

impl Default for Config {
    fn default() -> Self {
        Self {
            version: VERSION,
            app: App::Editor,
            app_version: None,
            filter: Vec::new(),
            known_faults: Vec::new(),
            words: None,
            offline: false,
            allow_remote: false,
            headed: false,
            queue: QueueOptions::default(),
            supplied: Supplied::default(),
            actions: 100,
            seed: None,
            jobs: None,
            retries: 2,
            leftovers: Vec::new(),
            fitness: Fitness::default(),
            window: 3,
            burst_cost: 1.0,
            search: SearchOptions::default(),
        }
    }
}

impl Config {
    /// Reads a config file. Relative paths in it start from its folder.
    pub fn load(path: &Path) -> Result<Self> {
        let mut config = Self::read(path)?;
        if let App::Configs(paths) = &config.app {
            config.app =
                App::Several(paths.iter().map(|path| Self::read(path)).collect::<Result<_>>()?);
        }
        Ok(config)
    }

    /// The config of the run directory `dir`.
    pub fn of_run(dir: &Path) -> Result<Self> {
        Self::load(&dir.join(store::CONFIG))
    }

    fn read(path: &Path) -> Result<Self> {
        let text = files::read_text(path, MAX_BYTES)?;
        let mut config: Self =
            files::ron_options().from_str(&text).map_err(|error| Error::in_file(path, error))?;
        files::check_version(config.version, VERSION)
            .map_err(|error| Error::in_file(path, error))?;
        let absolute = std::path::absolute(path).at(path)?;
        config.resolve_paths(absolute.parent().unwrap_or(&absolute));
        Ok(config)
    }

    /// Makes relative paths start from `base`.
    pub fn resolve_paths(&mut self, base: &Path) {
        self.app.resolve_paths(base);
        self.words = self.words.as_ref().map(|words| base.join(words));
        for source in
            self.search.start_from.iter_mut().flatten().filter(|source| base.join(source).exists())
        {
            *source = base.join(&source).to_string_lossy().into_owned();
        }
    }

    /// Writes it into a run directory.
    pub fn save(&self, dir: &RunDir) -> Result<()> {
        let text = files::ron_options().to_string_pretty(self, ron::ser::PrettyConfig::new());
        dir.write(store::CONFIG, text.map_err(|error| Error::in_file(dir.path(), error))? + "\n")
    }

    /// The seed, which is drawn now if none was given.
    pub fn settle_seed(&mut self) -> u64 {
        *self.seed.get_or_insert_with(|| rand::random::<u32>().into())
    }

    /// How runs are scored.
    pub fn scoring(&self) -> Scoring {
        Scoring {
            fitness: self.fitness,
            actions: self.actions,
            window: self.window,
            burst_cost: self.burst_cost,
            custom: self.supplied.fitness.clone(),
        }
    }

    /// What a report says of the work.
    pub fn subject(&self) -> Subject {
        let (app, seed) = (self.app.to_string(), self.seed.unwrap_or_default());
        Subject { app, scoring: self.scoring(), seed, is_search: self.search.method.is_some() }
    }

    /// Refuses values that make no sense.
    pub fn validate(&self) -> Result<()> {
        within("actions", self.actions, 1, MAX_ACTIONS)?;
        within("jobs", self.jobs.unwrap_or(1), 1, MAX_JOBS)?;
        within("window", self.window, 1, MAX_ACTIONS)?;
        within("burst-cost", self.burst_cost, 0.0, MAX_ACTIONS.into())?;
        self.filters().map(drop)
    }

    /// The filters, ready to match.
    pub fn filters(&self) -> Result<Vec<regex::Regex>> {
        compile("filter", &self.filter)
    }

    /// The known faults, ready to match, with those of each listed application.
    pub fn known_faults(&self) -> Result<KnownFaults> {
        let listed = if let App::Several(configs) = &self.app { configs.as_slice() } else { &[] };
        let patterns = listed.iter().chain([self]).flat_map(|config| &config.known_faults);
        let patterns = compile("known fault", patterns)?;
        match patterns.iter().find(|pattern| pattern.is_match("")) {
            Some(all) => {
                Err(Error::input(format!("the known fault `{all}` would match every fault")))
            }
            None => Ok(KnownFaults(patterns)),
        }
    }
}

fn compile<'a>(
    what: &str,
    patterns: impl IntoIterator<Item = &'a String>,
) -> Result<Vec<regex::Regex>> {
    let compile = |pattern: &String| {
        let built = regex::RegexBuilder::new(pattern).case_insensitive(true).build();
        built.map_err(|error| {
            Error::input(format!("the {what} `{pattern}` is no regular expression: {error}"))
        })
    };
    patterns.into_iter().map(compile).collect()
}

/// Refuses a time budget that makes no sense.
pub fn checked_budget(budget: Option<Duration>) -> Result<Option<Duration>> {
    if budget.is_some_and(|budget| budget.is_zero() || budget > MAX_BUDGET) {
        return Err(Error::input("--budget must be above zero, and at most a year"));
    }
    Ok(budget)
}

/// Refuses an option's value that lies outside its limits.
pub fn within<T: PartialOrd + std::fmt::Display>(
    option: &str,
    value: T,
    lowest: T,
    highest: T,
) -> Result<T> {
    if lowest <= value && value <= highest {
        return Ok(value);
    }
    Err(Error::input(format!("--{option} is {value}, but must be from {lowest} to {highest}")))
}
