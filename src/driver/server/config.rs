//! The `server` section of a config.

use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::error::{AtPath, Error, Result};
use crate::process::CommandLine;

/// How to start and reset the application's server. In commands and restored paths, `{port}` is a
/// free port and `{dir}` a temporary folder, both the worker's own.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ServerConfig {
    /// Starts the server. It is ready once the application's port accepts connections.
    pub start: Option<CommandLine>,
    /// A folder that each worker's `{dir}` starts as a copy of.
    pub seed_dir: Option<PathBuf>,
    /// Files or folders to put back before each run.
    pub restore: Vec<Restore>,
    /// Runs before each run, once the server is up.
    pub reset: Option<CommandLine>,
    /// Whether to start the server anew for each run.
    pub restart: bool,
    /// Where the server's code coverage comes from.
    pub coverage: Option<CoverageProbe>,
    /// How long starting, resetting or reading the coverage may take.
    #[serde(with = "humantime_serde")]
    pub timeout: Duration,
    /// Where commands run and relative paths begin. By default the config's folder.
    pub working_dir: PathBuf,
}

/// A file or folder to put back before each run.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Restore {
    /// The clean copy.
    pub from: String,
    /// What the application uses. It is overwritten.
    pub to: String,
}

/// Something that answers, after each run, with a number on its last line.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum CoverageProbe {
    /// A command that prints it.
    Command(CommandLine),
    /// An `http` address, which may be relative to the application's.
    Url(String),
}

impl Default for ServerConfig {
    fn default() -> Self {
        Self {
            start: None,
            seed_dir: None,
            restore: Vec::new(),
            reset: None,
            restart: false,
            coverage: None,
            timeout: Duration::from_secs(60),
            working_dir: PathBuf::from("."),
        }
    }
}

impl ServerConfig {
    /// Anchors relative paths at `folder`, the one that holds the config.
    pub fn resolve_paths(&mut self, folder: &Path) {
        self.working_dir = folder.join(&self.working_dir).components().collect();
        self.seed_dir = self.seed_dir.take().map(|seed| self.working_dir.join(seed));
    }

    /// Checks this section against the application's `address`.
    pub fn validate(&self, address: &str) -> Result<()> {
        super::parse_url(address)?;
        for folder in self.seed_dir.iter().chain([&self.working_dir]) {
            std::fs::read_dir(folder).at(folder)?;
        }
        match (address.contains("{port}"), self.has_own_port()) {
            (true, false) => Err(Error::input(
                "the url has {port}, so `server: (start: ...)` must give {port} to the server",
            )),
            (false, true) => Err(Error::input(format!(
                "the start command has {{port}}, so the url `{address}` needs {{port}} too"
            ))),
            _ => Ok(()),
        }
    }

    /// Whether parallel workers would start, reset or measure the same server or files, and so
    /// spoil each other's runs.
    pub fn is_shared(&self) -> bool {
        let resets = self.reset.is_some() || !self.restore.is_empty();
        if !self.has_own_port() {
            return resets || self.start.is_some() || self.coverage.is_some();
        }
        self.restore.iter().any(|file| !file.to.contains("{dir}") && !file.to.contains("{port}"))
            || self.reset.as_ref().is_some_and(|reset| !reset.uses("dir") && !reset.uses("port"))
    }

    fn has_own_port(&self) -> bool {
        self.start.as_ref().is_some_and(|start| start.uses("port"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn workers_share_whatever_has_no_port_or_folder_of_its_own() {
        for (text, shared) in [
            ("()", false),
            (r#"(reset: "wipe")"#, true),
            (r#"(start: "serve")"#, true),
            (r#"(coverage: Url("/coverage"))"#, true),
            (r#"(start: "serve {port}", reset: "wipe {dir}")"#, false),
            (r#"(start: "serve {port}", reset: "wipe")"#, true),
            (r#"(start: "serve {port}", restore: [(from: "a", to: "{dir}/a")])"#, false),
            (r#"(start: "serve {port}", restore: [(from: "a", to: "b")])"#, true),
        ] {
            let config: ServerConfig = crate::files::ron_options().from_str(text).unwrap();
            assert_eq!(config.is_shared(), shared, "{text}");
        }
    }
}
