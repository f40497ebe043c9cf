//! What the integration tests share: a scratch folder to run the real binary in, and skipping.

// Each test binary uses its own part of this.
#![allow(dead_code)]

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

use serde_json::Value;

pub const EVOLVE: &str = env!("CARGO_BIN_EXE_evolve");

/// Says that a test did nothing. Written past the test harness, which would hide it.
pub fn say_skipped(reason: &str) {
    let test = std::thread::current();
    let _ = writeln!(std::io::stderr(), "skipped {}: {reason}", test.name().unwrap_or_default());
}

/// The same, for something that `scripts/test.sh` installs: under that script it must be there.
pub fn skip_for_lack_of(what: &str) {
    assert!(std::env::var_os("EVOLVE_TEST_ALL").is_none(), "{what} is missing");
    say_skipped(&format!("{what} is missing; scripts/test.sh installs it"));
}

/// A file of the reference data, or none (and the test is skipped) if that data is absent.
pub fn reference(name: &str) -> Option<PathBuf> {
    let default = || Path::new(env!("CARGO_MANIFEST_DIR")).join("../shared");
    let dir = std::env::var_os("EVOLVE_REFERENCE_DIR").map_or_else(default, PathBuf::from);
    let path = std::path::absolute(dir.join(name)).unwrap();
    if !path.exists() {
        say_skipped(&format!("{name} is not in EVOLVE_REFERENCE_DIR"));
    }
    path.exists().then_some(path)
}

/// Waits for `condition`, far longer than it should take.
pub fn wait_until(what: &str, mut condition: impl FnMut() -> bool) {
    let started = Instant::now();
    while !condition() {
        assert!(started.elapsed() < Duration::from_secs(120), "gave up waiting until {what}");
        std::thread::sleep(Duration::from_millis(5));
    }
}

/// The part of a search's result that must not depend on how the runs were carried out.
pub fn essence(result: &Value) -> [Value; 4] {
    ["runs", "actions", "best", "random"].map(|field| result[field].clone())
}

/// An empty working folder.
pub struct Workspace(tempfile::TempDir, Vec<(&'static str, &'static str)>);

/// How `evolve` ended.
#[derive(Debug)]
pub struct Ended {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Workspace {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap(), Vec::new())
    }

    /// With an environment variable for every command.
    pub fn with_variable(mut self, name: &'static str, value: &'static str) -> Self {
        self.1.push((name, value));
        self
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(&path, contents).unwrap();
        path
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap_or_else(|error| panic!("{name}: {error}"))
    }

    /// `evolve` with `arguments`, which are split as a shell would.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(EVOLVE);
        command.args(shlex::split(arguments).unwrap()).current_dir(self.0.path());
        command.envs(self.1.iter().copied());
        command
    }

    pub fn evolve(&self, arguments: &str) -> Ended {
        Ended::of(&mut self.command(arguments))
    }

    /// The JSON result of a command that must succeed.
    pub fn json(&self, arguments: &str) -> Value {
        self.evolve(&format!("{arguments} --json")).expect(0).json()
    }
}

impl Ended {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let text = |bytes: Vec<u8>| String::from_utf8(bytes).unwrap();
        let status = output.status.code().unwrap_or(-1);
        Self { status, stdout: text(output.stdout), stderr: text(output.stderr) }
    }

    #[track_caller]
    pub fn expect(self, status: i32) -> Self {
        assert_eq!(self.status, status, "stdout:\n{}\nstderr:\n{}", self.stdout, self.stderr);
        self
    }

    /// Checks that it ended with `status` and a message that holds `words`.
    #[track_caller]
    pub fn expect_error(self, status: i32, words: &str) {
        let ended = self.expect(status);
        assert!(ended.stderr.contains(words), "no `{words}` in:\n{}", ended.stderr);
    }

    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}: {self:?}"))
    }
}
