//! Where a config's runs are made: on this machine, or by the workers of a queue.

use std::path::Path;
use std::sync::Arc;

use crate::config::Config;
use crate::error::Result;
use crate::evaluate::{Abilities, Evaluator, Runner};
use crate::gui::KnownFaults;
use crate::progress::Progress;
use crate::store::RunDir;

/// Makes the evaluator for the work in a run directory.
type Open = Box<dyn FnOnce(&Path) -> Result<Box<dyn Evaluator>>>;

pub struct Venue {
    /// What runs made there can tell.
    pub abilities: Abilities,
    known_faults: KnownFaults,
    open: Open,
    progress: Arc<dyn Progress>,
}

impl Venue {
    /// Checks the config. With a queue, it waits for the first worker and takes the abilities from
    /// that, so that this machine needs none of the application's programs.
    pub fn of(config: &Config, progress: Arc<dyn Progress>) -> Result<Self> {
        match &config.queue.url {
            Some(url) => Self::queued(config, url, progress),
            None => Self::local(config, progress),
        }
    }

    /// This machine, for a command that takes no queue.
    pub fn local(config: &Config, progress: Arc<dyn Progress>) -> Result<Self> {
        let target = config.target()?;
        let (abilities, shared) = (target.abilities, progress.clone());
        let known_faults = target.known_faults.clone();
        let open: Open = Box::new(move |dir| target.evaluator(dir, &shared));
        Ok(Self { abilities, known_faults, open, progress })
    }

    #[cfg(feature = "queue")]
    fn queued(config: &Config, url: &str, progress: Arc<dyn Progress>) -> Result<Self> {
        use crate::evaluate::queue::{Address, Crew};

        config.validate()?;
        let known_faults = config.known_faults()?;
        let (address, timeout) = (Address::new(url)?, config.queue.timeout()?);
        let crew = Crew::muster(&address, config.identity()?, timeout, progress.clone())?;
        let abilities = crew.abilities();
        config.check_fitness(&abilities)?;
        Ok(Self { abilities, known_faults, open: Box::new(|dir| crew.evaluator(dir)), progress })
    }

    #[cfg(not(feature = "queue"))]
    fn queued(_: &Config, _: &str, _: Arc<dyn Progress>) -> Result<Self> {
        Err(crate::Error::input("--queue needs an evolve that was built with the feature `queue`"))
    }

    /// Does `work` with a runner that journals in `dir`, under a progress bar.
    pub fn with_runner<T>(
        self,
        dir: &RunDir,
        work: impl FnOnce(&mut Runner) -> Result<T>,
    ) -> Result<T> {
        work(&mut self.runner(dir.path())?.journalled_in(dir.path())?)
    }

    /// A runner that stores nothing. A spawned tester's files go under `folder`.
    pub fn runner(self, folder: &Path) -> Result<Runner> {
        Ok(Runner::new((self.open)(folder)?, self.progress).excusing(self.known_faults))
    }
}
