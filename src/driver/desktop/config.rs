//! What a config file says about a desktop application.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::KeyChord;
use crate::process::CommandLine;

/// A desktop application, and what its sandbox holds.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct DesktopConfig {
    /// Starts the application. The program, and files that its arguments name, are shown
    /// read-only in the sandbox.
    pub command: Option<CommandLine>,
    /// What relative paths start from, in the command too.
    pub folder: PathBuf,
    /// Seeds the throw-away home: a path in it, and the file or folder to copy there.
    pub home: BTreeMap<PathBuf, PathBuf>,
    /// Further files and folders that the application may read, each at its own path.
    pub read_only: Vec<PathBuf>,
    /// Environment variables. None of the user's own is passed on.
    pub environment: BTreeMap<String, String>,
    /// Whether the application shares this machine's network.
    pub network: bool,
    /// Keys to offer on every screen besides Escape, such as `ctrl+z`.
    pub keys: Vec<KeyChord>,
    /// A window title that matches one of these regular expressions is a fault.
    pub suspicious_titles: Vec<String>,
    /// A line of output that matches one of these regular expressions is a fault.
    pub suspicious_output: Vec<String>,
    /// What tells states apart.
    pub state: StateConfig,
    /// How long the first window may take.
    #[serde(with = "humantime_serde")]
    pub start_timeout: Duration,
    /// How long the application may leave a question unanswered before it counts as frozen.
    #[serde(with = "humantime_serde")]
    pub freeze_after: Duration,
    /// Waits this long after each action, instead of until the application is idle.
    #[serde(with = "humantime_serde")]
    pub wait: Option<Duration>,
}

/// What goes into a state besides the set of role paths.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct StateConfig {
    /// Whether the widgets' names count.
    pub names: bool,
}

impl Default for DesktopConfig {
    fn default() -> Self {
        Self {
            command: None,
            folder: PathBuf::from("."),
            home: BTreeMap::new(),
            read_only: Vec::new(),
            environment: BTreeMap::new(),
            network: false,
            keys: Vec::new(),
            suspicious_titles: vec![r"(?i)exception\b|internal error|assertion fail".to_owned()],
            suspicious_output: vec![
                r"-(CRITICAL|ERROR) \*\*|^ASSERT|^Exception in thread|panicked at".to_owned(),
                r"^[\w.]+(Error|Exception): ".to_owned(),
            ],
            state: StateConfig::default(),
            start_timeout: Duration::from_secs(30),
            freeze_after: Duration::from_secs(10),
            wait: None,
        }
    }
}

impl DesktopConfig {
    /// The defaults, for the application that `command` starts.
    pub fn new(command: CommandLine) -> Self {
        Self { command: Some(command), ..Self::default() }
    }

    /// Makes relative paths start from `base`, the folder of the config file.
    pub fn resolve_paths(&mut self, base: &Path) {
        self.folder = base.join(&self.folder).components().collect();
    }
}

/// For the line that announces the work.
impl std::fmt::Display for DesktopConfig {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str("the desktop application")?;
        self.command.iter().try_for_each(|command| write!(f, " `{command}`"))
    }
}
