//! Child processes and scratch folders that never outlive `evolve`, even after SIGKILL.

use std::fs::File;
use std::path::Path;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

use crate::error::{AtPath, Error, Result};
use crate::interrupt;

#[cfg_attr(unix, path = "process/unix.rs")]
#[cfg_attr(windows, path = "process/windows.rs")]
mod platform;

/// How the names of the environment variables with the queue's credentials begin. No child
/// inherits them, so that they reach none of its logs.
pub const QUEUE_VARIABLES: &str = "EVOLVE_QUEUE_";

/// A child and everything it starts. Dropping it kills them all and waits until they are gone.
pub struct ProcessTree {
    child: Child,
    guard: Option<platform::Guard>,
}

impl ProcessTree {
    /// Starts `command`, with whatever standard streams it was given.
    pub fn spawn(command: &mut Command) -> Result<Self> {
        for (name, _) in std::env::vars_os() {
            if name.to_string_lossy().starts_with(QUEUE_VARIABLES) {
                command.env_remove(name);
            }
        }
        let (child, guard) = platform::spawn(command).map_err(|error| {
            Error::tester(format!("cannot start {}: {error}", command.get_program().display()))
        })?;
        Ok(Self { child, guard: Some(guard) })
    }

    /// Starts `command` with no input, and with its output in the file `log`.
    pub fn spawn_logged(command: &mut Command, log: &Path) -> Result<Self> {
        let output = File::create(log).at(log)?;
        Self::spawn(command.stdin(Stdio::null()).stderr(output.try_clone().at(log)?).stdout(output))
    }

    /// The process that was started, for its id and pipes.
    pub fn child(&mut self) -> &mut Child {
        &mut self.child
    }

    /// How the process that was started ended, if it has. Its own children may still run.
    pub fn exit_status(&mut self) -> Option<ExitStatus> {
        self.child.try_wait().ok().flatten()
    }

    /// Waits for the process that was started. `None` means that it still runs after `timeout`.
    pub fn wait(&mut self, timeout: Duration) -> Result<Option<ExitStatus>> {
        poll(timeout, || Ok(self.exit_status()))
    }
}

impl Drop for ProcessTree {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
        self.guard.take();
    }
}

/// Calls `probe` until it gives a value, `timeout` passes (`None`), or the user interrupts.
pub fn poll<T>(
    timeout: Duration,
    mut probe: impl FnMut() -> Result<Option<T>>,
) -> Result<Option<T>> {
    let started = Instant::now();
    loop {
        if let Some(value) = probe()? {
            return Ok(Some(value));
        }
        interrupt::check()?;
        if started.elapsed() >= timeout {
            return Ok(None);
        }
        // Quick children are noticed quickly, and slow ones cost few wake-ups.
        let pause = started.elapsed() / 10;
        std::thread::sleep(pause.clamp(Duration::from_millis(1), Duration::from_millis(20)));
    }
}

/// A temporary folder that only this user can read. Declare it after the processes that use it,
/// so that they are dropped first.
pub struct ScratchDir {
    dir: tempfile::TempDir,
    _guard: platform::Guard,
}

impl ScratchDir {
    /// Creates the folder under the system's temporary directory.
    pub fn new() -> Result<Self> {
        let (dir, _guard) = platform::scratch(tempfile::Builder::new().prefix("evolve-"))
            .at(&std::env::temp_dir())?;
        Ok(Self { dir, _guard })
    }

    /// Where it is.
    pub fn path(&self) -> &Path {
        self.dir.path()
    }
}

/// A command line as the user wrote it, split into words once and never given to a shell.
#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct CommandLine {
    text: String,
    words: Vec<String>,
}

impl CommandLine {
    /// The command line that splits into `words`.
    pub fn of_words(words: &[&str]) -> Result<Self> {
        words.iter().map(|word| platform::quote(word)).collect::<Vec<_>>().join(" ").parse()
    }

    /// The command, with each `{name}` replaced by its value. A value stays within its word, and
    /// is not searched for further names.
    pub fn command(&self, values: &[(&str, &str)]) -> Command {
        let mut words = self.words.iter().map(|word| fill(word, values));
        let mut command = Command::new(words.next().expect("a command line has a first word"));
        command.args(words);
        command
    }

    /// The program and its arguments, with their `{name}`s still in them.
    pub fn words(&self) -> &[String] {
        &self.words
    }

    /// Whether the command uses `{name}`.
    pub fn uses(&self, name: &str) -> bool {
        self.text.contains(&format!("{{{name}}}"))
    }
}

/// `template` with each `{name}` replaced by its value. Other braces stay as they are.
pub fn fill(template: &str, values: &[(&str, &str)]) -> String {
    let mut pieces = template.split('{');
    let mut filled = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let known = piece.split_once('}').and_then(|(name, rest)| {
            values.iter().find(|(known, _)| *known == name).map(|(_, value)| [*value, rest])
        });
        filled.extend(known.unwrap_or(["{", piece]));
    }
    filled
}

/// Splits a command as Windows users write it: double quotes group words, two of them within a
/// group are one, and a backslash is an ordinary character. `None` if a quote is left open.
pub fn split_at_spaces(text: &str) -> Option<Vec<String>> {
    let mut words = Vec::new();
    let mut word = None::<String>;
    let mut quoted = false;
    let mut characters = text.chars().peekable();
    while let Some(character) = characters.next() {
        if character == '"' && !(quoted && characters.next_if_eq(&'"').is_some()) {
            quoted = !quoted;
            word.get_or_insert_default();
        } else if character.is_whitespace() && !quoted {
            words.extend(word.take());
        } else {
            word.get_or_insert_default().push(character);
        }
    }
    words.extend(word);
    (!quoted).then_some(words)
}

impl std::str::FromStr for CommandLine {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        match platform::split(text) {
            None => Err(Error::input(format!("the command `{text}` has an unclosed quote"))),
            Some(words) if words.is_empty() => Err(Error::input("the command is empty")),
            Some(words) => Ok(Self { text: text.to_owned(), words }),
        }
    }
}

impl TryFrom<String> for CommandLine {
    type Error = Error;

    fn try_from(text: String) -> Result<Self> {
        text.parse()
    }
}

impl From<CommandLine> for String {
    fn from(line: CommandLine) -> Self {
        line.text
    }
}

impl std::fmt::Display for CommandLine {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str(&self.text)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn windows_commands_keep_their_backslashes() {
        let words =
            split_at_spaces(r#" "C:\Program Files\jdk\"bin\java  -Dx="a ""b""" "" \\host\x"#);
        let expected = [r"C:\Program Files\jdk\bin\java", r#"-Dx=a "b""#, "", r"\\host\x"];
        assert_eq!(words.unwrap(), expected);
        assert_eq!(split_at_spaces(r#"java "open"#), None);
    }
}
