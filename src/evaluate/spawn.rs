//! Runs a tester that speaks the file protocol of the 2020 TESTAR: it reads a strategy file, and
//! writes two metrics files.

pub mod metrics;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::{Hire, Job, Player, Worker};
use crate::error::{AtPath, Error, Result};
use crate::gui::Run;
use crate::process::{self, CommandLine, ProcessTree};

/// How long a tester may take to end by itself once its files are complete.
const GRACE: Duration = Duration::from_secs(2);

/// How to start the tester.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SpawnConfig {
    /// May use `{strategy_file}`, `{actions}`, `{counter}`, `{metrics_dir}` and `{seed}`.
    pub command: CommandLine,
    /// The folder to start it in.
    #[serde(default)]
    pub directory: PathBuf,
    /// How long one run may take. By default 100 seconds, and one more for each action.
    #[serde(default, with = "humantime_serde")]
    pub timeout: Option<Duration>,
    /// The one file from which the tester reads, whatever its command line says. It is overwritten.
    #[serde(default)]
    pub strategy_file: Option<PathBuf>,
    /// The one folder to which the tester writes, whatever its command line says.
    #[serde(default)]
    pub metrics_dir: Option<PathBuf>,
    /// Whether the command only launches the tester, and ends before it.
    #[serde(default)]
    pub detaches: bool,
}

impl SpawnConfig {
    /// `command`, with the defaults.
    pub fn new(command: CommandLine) -> Self {
        Self {
            command,
            directory: PathBuf::new(),
            timeout: None,
            strategy_file: None,
            metrics_dir: None,
            detaches: false,
        }
    }

    /// Makes relative paths start from `base`.
    pub fn resolve_paths(&mut self, base: &Path) {
        let fixed = self.strategy_file.iter_mut().chain(&mut self.metrics_dir);
        for path in fixed.chain([&mut self.directory]) {
            *path = base.join(&path);
        }
    }

    /// Whether runs share a file or folder, so that only one may go on at a time.
    pub fn is_exclusive(&self) -> bool {
        self.strategy_file.is_some() || self.metrics_dir.is_some()
    }

    /// Makes workers that keep their strategy files, logs and metrics in `folder`.
    pub fn hire(&self, folder: &Path) -> Result<Hire> {
        let folder = std::path::absolute(folder).at(folder)?;
        let metrics_dir = self.metrics_dir.as_ref().unwrap_or(&folder).clone();
        // The 2020 TESTAR does not create its own.
        for folder in [&folder, &metrics_dir] {
            std::fs::create_dir_all(folder).at(folder)?;
        }
        let tester = Tester { config: self.clone(), folder, metrics_dir, counter: Arc::default() };
        Ok(Box::new(move |_| Ok(Box::new(tester.clone()))))
    }
}

#[derive(Clone)]
struct Tester {
    config: SpawnConfig,
    folder: PathBuf,
    metrics_dir: PathBuf,
    /// The last counter taken by any worker.
    counter: Arc<AtomicU32>,
}

impl Worker for Tester {
    fn work(&mut self, job: &Job) -> Result<Vec<Run>> {
        let Player::Strategy(strategy) = &job.player else {
            return Err(Error::input("a spawned tester can follow only a strategy"));
        };
        let strategy = strategy.to_testar()?;
        job.seeds()
            .map(|seed| Ok(Run { seed, ..self.run(&strategy, seed, job.actions)? }))
            .collect()
    }
}

impl Tester {
    fn run(&self, strategy: &str, seed: u64, actions: u32) -> Result<Run> {
        let counter = self.free_counter();
        let own_copy = self.strategy_file(counter);
        for file in self.config.strategy_file.iter().chain([&own_copy]) {
            std::fs::write(file, strategy).at(file)?;
        }
        let strategy_file = self.config.strategy_file.as_ref().unwrap_or(&own_copy);
        let mut command = self.config.command.command(&[
            ("strategy_file", &strategy_file.to_string_lossy()),
            ("metrics_dir", &self.metrics_dir.to_string_lossy()),
            ("actions", &actions.to_string()),
            ("counter", &counter.to_string()),
            // Small enough for a Java int.
            ("seed", &(seed % (1 << 31)).to_string()),
        ]);
        let log = self.folder.join(format!("run_{counter}.log"));
        let mut tester =
            ProcessTree::spawn_logged(command.current_dir(&self.config.directory), &log)?;

        let timeout = self.config.timeout.unwrap_or(Duration::from_secs(100 + u64::from(actions)));
        let is_complete = || metrics::read(&self.metrics_dir, counter, false).is_ok();
        // A launcher that ends well says nothing of the tester.
        let mut ending =
            || tester.exit_status().filter(|status| !(self.config.detaches && status.success()));
        process::poll(timeout, || Ok((ending().is_some() || is_complete()).then_some(())))?;
        let grace = if is_complete() { GRACE } else { Duration::ZERO };
        let status = process::poll(grace, || Ok(ending()))?;
        drop(tester);

        metrics::read(&self.metrics_dir, counter, status.is_some_and(|status| status.success()))
            .map_err(|error| {
                let ending = match status {
                    Some(status) => format!("ended ({status})"),
                    None => format!("was stopped after {}", humantime::format_duration(timeout)),
                };
                Error::tester(format!(
                    "the tester {ending} without complete metrics: {error}; its output is in {}",
                    log.display()
                ))
            })
    }

    fn strategy_file(&self, counter: u32) -> PathBuf {
        self.folder.join(format!("strategy_{counter}.txt"))
    }

    /// Every attempt has a counter of its own, so that no file of an earlier one is mistaken for its.
    fn free_counter(&self) -> u32 {
        loop {
            let counter = self.counter.fetch_add(1, Ordering::Relaxed) + 1;
            let [summary, series] = metrics::paths(&self.metrics_dir, counter);
            if ![summary, series, self.strategy_file(counter)].iter().any(|path| path.exists()) {
                return counter;
            }
        }
    }
}
