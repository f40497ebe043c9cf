//! Finds faults in an application's output, its window titles and the way it ended.

use std::collections::VecDeque;
use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::path::Path;
use std::sync::LazyLock;

use regex::{Regex, RegexSet};
use rustc_hash::FxHashSet;

use crate::driver::desktop::DesktopConfig;
use crate::error::{AtPath, Error, Result};
use crate::gui::{Fault, FaultKind};

const CONSOLE_LINES: usize = 20;
/// Longer lines are read in pieces of this many bytes.
const LINE_LENGTH: u64 = 1000;
/// The most lines read in one step, so that a flood of output cannot hold up the run.
const LINES_PER_STEP: usize = 100_000;
const FAULTS_PER_STEP: usize = 10;

/// What differs between two occurrences of one message: GLib's process number and time of day,
/// and addresses.
static NOISE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^(\*\* )?\(\S+:\d+\): |\d\d:\d\d:\d\d\.\d+: |\b0x[0-9a-f]{6,}").expect("valid")
});

/// The patterns that make text suspicious.
#[derive(Clone)]
pub struct Patterns {
    titles: RegexSet,
    output: RegexSet,
}

impl Patterns {
    pub fn new(config: &DesktopConfig) -> Result<Self> {
        let compile = |name, patterns| {
            RegexSet::new(patterns).map_err(|error| Error::input(format!("{name}: {error}")))
        };
        Ok(Self {
            titles: compile("suspicious_titles", &config.suspicious_titles)?,
            output: compile("suspicious_output", &config.suspicious_output)?,
        })
    }
}

/// Judges one run.
pub struct Judge {
    patterns: Patterns,
    output: BufReader<File>,
    console: VecDeque<String>,
    title: String,
}

impl Judge {
    /// A judge of the application that writes to the file `output`.
    pub fn new(patterns: Patterns, output: &Path) -> Result<Self> {
        let output = BufReader::new(File::open(output).at(output)?);
        Ok(Self { patterns, output, console: VecDeque::new(), title: String::new() })
    }

    /// The faults in the output since the last call.
    pub fn read_output(&mut self) -> Vec<Fault> {
        let (mut faults, mut seen) = (Vec::new(), FxHashSet::default());
        for _ in 0..LINES_PER_STEP {
            let Some(line) = self.next_line() else { break };
            if line.is_empty() {
                continue;
            }
            if self.console.len() == CONSOLE_LINES {
                self.console.pop_front();
            }
            self.console.push_back(line.clone());
            if self.patterns.output.is_match(&line) && faults.len() < FAULTS_PER_STEP {
                let message = format!("suspicious output: {}", NOISE.replace_all(&line, ""));
                if seen.insert(message.clone()) {
                    faults.push(self.fault(FaultKind::SuspiciousText, message));
                }
            }
        }
        faults
    }

    fn next_line(&mut self) -> Option<String> {
        let mut line = Vec::new();
        self.output.by_ref().take(LINE_LENGTH).read_until(b'\n', &mut line).ok()?;
        let text = String::from_utf8_lossy(&line).trim_end().replace(char::is_control, " ");
        (!line.is_empty()).then_some(text)
    }

    /// A fault if the front window's title has just become a suspicious one.
    pub fn check_title(&mut self, title: &str) -> Option<Fault> {
        let is_new = std::mem::replace(&mut self.title, title.to_owned()) != title;
        (is_new && self.patterns.titles.is_match(title))
            .then(|| self.fault(FaultKind::SuspiciousText, format!("suspicious title: {title}")))
    }

    /// A fault that carries the last lines of output.
    pub fn fault(&self, kind: FaultKind, message: String) -> Fault {
        Fault { console: self.console.iter().cloned().collect(), ..Fault::new(kind, message) }
    }
}

/// Says how the application ended, from the status that a shell gave.
pub fn describe_exit(status: i32) -> String {
    let signal = match status - 128 {
        libc::SIGSEGV => "SIGSEGV".to_owned(),
        libc::SIGABRT => "SIGABRT".to_owned(),
        number @ 1..=64 => format!("signal {number}"),
        _ => return format!("the application exited with status {status}"),
    };
    format!("the application died of {signal}")
}
