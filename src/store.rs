//! The run directory: all that a search or a test leaves on disk.

mod journal;

use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde::Serialize;
use serde::de::DeserializeOwned;

pub use journal::{Journal, Totals, journalled_runs};

use crate::error::{AtPath, Error, Result};
use crate::files;
use crate::gui::{Fault, Png, Trace};

/// The resolved configuration, whose presence makes a folder a run directory.
pub const CONFIG: &str = "config.ron";
/// The best strategy so far.
pub const BEST: &str = "best.ron";
/// The folder of traces.
pub const TRACES: &str = "traces";
const LOCK: &str = "lock";
const CHECKPOINTS: [&str; 2] = ["checkpoint.json", "checkpoint-previous.json"];

/// A run directory that this process alone may write to.
#[derive(Debug)]
pub struct RunDir {
    path: PathBuf,
    _lock: File,
}

impl RunDir {
    /// Takes `path`, which must not hold anything yet.
    pub fn create(path: &Path) -> Result<Self> {
        // A process that was killed before it wrote its config leaves nothing of worth.
        let is_debris = |name: &str| name == LOCK || name.strip_suffix(".partial") == Some(CONFIG);
        let refuse_if_used = || {
            let mut names = fs::read_dir(path).at(path)?.flatten().map(|entry| entry.file_name());
            if names.all(|name| is_debris(&name.to_string_lossy())) {
                return Ok(());
            }
            let advice = match Self::exists(path) {
                true => format!(
                    "continue it with `evolve resume {}`, or choose another --out",
                    path.display()
                ),
                false => "choose a new or empty folder for --out".to_owned(),
            };
            Err(Error::in_file(path, format!("already exists and is never overwritten; {advice}")))
        };
        fs::create_dir_all(path).at(path)?;
        refuse_if_used()?;
        let dir = Self::lock(path)?;
        // Another process may have come and gone since the first look.
        refuse_if_used().map(|()| dir)
    }

    /// Makes a new directory under `parent`, named after the time (UTC) and `label`.
    pub fn create_under(parent: &Path, label: &str) -> Result<Self> {
        fs::create_dir_all(parent).at(parent)?;
        let now = humantime::format_rfc3339_seconds(SystemTime::now()).to_string();
        let name = format!("{}-{label}", now.replace([':', 'Z'], "").replace('T', "-"));
        let mut path = parent.join(&name);
        for attempt in 2.. {
            match fs::create_dir(&path) {
                Err(error) if error.kind() == std::io::ErrorKind::AlreadyExists => {
                    path = parent.join(format!("{name}-{attempt}"));
                }
                created => {
                    created.at(&path)?;
                    break;
                }
            }
        }
        Self::lock(&path)
    }

    /// Takes an existing run directory.
    pub fn open(path: &Path) -> Result<Self> {
        Self::require(path).and_then(|()| Self::lock(path))
    }

    /// Refuses a `path` that is no run directory.
    pub fn require(path: &Path) -> Result<()> {
        if !Self::exists(path) {
            return Err(Error::in_file(path, format!("not a run directory: it has no {CONFIG}")));
        }
        Ok(())
    }

    /// Whether `path` is a run directory.
    pub fn exists(path: &Path) -> bool {
        path.join(CONFIG).is_file()
    }

    /// The system releases the lock when the process ends, however it ends.
    fn lock(path: &Path) -> Result<Self> {
        let lock_path = path.join(LOCK);
        let lock = File::create(&lock_path).at(&lock_path)?;
        match lock.try_lock() {
            Ok(()) => Ok(Self { path: path.to_owned(), _lock: lock }),
            Err(TryLockError::WouldBlock) => Err(Error::in_file(path, "in use by another evolve")),
            Err(TryLockError::Error(error)) => Err(error).at(&lock_path),
        }
    }

    /// Where it is.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Replaces the file `name`, which may lie in a subfolder.
    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> Result<()> {
        let path = self.path.join(name);
        files::create_parent(&path)?;
        files::write_atomic(&path, contents)
    }

    /// Stores the trace of the run called `key`, unless the journal has. Returns its name here.
    pub fn keep_trace(&self, key: &str, trace: &Trace) -> Result<String> {
        let name = trace_name(key);
        let path = self.path.join(&name);
        if !path.exists() {
            trace.save(&path)?;
        }
        Ok(name)
    }

    /// Saves a checkpoint, and keeps the one before in case this one is damaged later.
    pub fn save_checkpoint(&self, checkpoint: &impl Serialize) -> Result<()> {
        let [latest, previous] = CHECKPOINTS.map(|name| self.path.join(name));
        if latest.exists() {
            fs::rename(&latest, previous).at(&latest)?;
        }
        files::write_json(&latest, checkpoint)
    }

    /// The newest checkpoint that is whole and sound, if any. `damaged` hears of each that is not.
    pub fn load_checkpoint<T: DeserializeOwned>(
        &self,
        version: u32,
        is_sound: impl Fn(&T) -> bool,
        damaged: impl Fn(&Error),
    ) -> Result<Option<T>> {
        for path in CHECKPOINTS.map(|name| self.path.join(name)).iter().filter(|path| path.exists())
        {
            let checked = |checkpoint| {
                let source = serde::de::Error::custom("its parts do not fit together");
                Some(checkpoint)
                    .filter(&is_sound)
                    .ok_or(Error::Damaged { path: path.clone(), source })
            };
            match files::read_versioned(path, version).and_then(checked) {
                Ok(checkpoint) => return Ok(Some(checkpoint)),
                Err(error @ Error::Damaged { .. }) => {
                    damaged(&error);
                    fs::rename(path, path.with_extension("damaged")).at(path)?;
                }
                Err(error) => return Err(error),
            }
        }
        Ok(None)
    }
}

/// Where the run directory `dir` keeps its picture of `state`, if it has one.
pub fn state_picture(dir: &Path, state: &str) -> PathBuf {
    dir.join(format!("states/{:016x}.png", crate::seed::hash(state)))
}

/// Where the run directory `dir` keeps its screenshot of `fault`, if it has one.
pub fn fault_screenshot(dir: &Path, fault: &Fault) -> PathBuf {
    dir.join(format!("faults/{}.png", fault.id()))
}

/// Moves the screenshots out of `faults`, into the run directory `dir`.
pub fn keep_screenshots(dir: &Path, faults: &mut [Fault]) -> Result<()> {
    for fault in faults {
        if let Some(picture) = fault.screenshot.take() {
            keep_picture(&fault_screenshot(dir, fault), &picture)?;
        }
    }
    Ok(())
}

/// Writes `picture`, unless there is one at `path` already.
pub fn keep_picture(path: &Path, picture: &Png) -> Result<()> {
    let Some(bytes) = picture.bytes().filter(|_| !path.exists()) else { return Ok(()) };
    files::create_parent(path)?;
    files::write_atomic(path, bytes)
}

/// Where the trace of the run called `key` lies, within its run directory.
pub fn trace_name(key: &str) -> String {
    format!("{TRACES}/{key}.json")
}
