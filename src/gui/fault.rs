//! Something that went wrong in the tested application.

use std::sync::LazyLock;

use regex::Regex;
use serde::{Deserialize, Serialize};

use super::{Png, is_default};
use crate::seed;

/// The innermost frames that belong to a cause. Those further out say how it was reached.
const FRAMES_IN_CAUSE: usize = 3;

/// What sort of fault it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum FaultKind {
    /// An uncaught exception or a rejected promise.
    Exception,
    /// A 5xx reply.
    ServerError,
    /// Text that matches a suspicious pattern.
    SuspiciousText,
    /// A verdict of an external tester that is neither a crash nor a freeze.
    Verdict,
    /// The application died. Ends the run.
    Crash,
    /// The application stopped answering. Ends the run.
    Freeze,
}

/// One occurrence of a fault. It holds no secret: drivers mask those first.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Fault {
    /// What sort it is.
    pub kind: FaultKind,
    /// One line that says what happened.
    pub message: String,
    /// Stack frames, innermost first, with nothing in them that differs between workers.
    #[serde(default, skip_serializing_if = "is_default")]
    pub stack: Vec<String>,
    /// The application's last lines of console output.
    #[serde(default, skip_serializing_if = "is_default")]
    pub console: Vec<String>,
    /// The action that met it, counted from 1. It is 0 at the start of a run.
    #[serde(default, skip_serializing_if = "is_default")]
    pub step: u32,
    /// Whether the config lists it, so that it neither fails a test nor scores.
    #[serde(default, skip_serializing_if = "is_default")]
    pub known: bool,
    /// The screen just after it, the first time that a worker meets it. No trace holds one.
    #[serde(default, skip_serializing_if = "is_default")]
    pub screenshot: Option<Png>,
}

impl Fault {
    /// A fault with no stack or console output.
    pub fn new(kind: FaultKind, message: impl Into<String>) -> Self {
        let (stack, console, step, known, screenshot) = Default::default();
        Self { kind, message: message.into(), stack, console, step, known, screenshot }
    }

    /// Whether both are occurrences of one fault: they have the same kind and innermost frames, and
    /// their messages differ only in data.
    pub fn same_cause(&self, other: &Self) -> bool {
        (self.kind, self.top_frames()) == (other.kind, other.top_frames())
            && (self.message == other.message || self.gist() == other.gist())
    }

    /// A short name that faults with the same cause share, and that is safe in a file's name.
    pub fn id(&self) -> String {
        let cause = format!("{:?} {} {:?}", self.kind, self.gist(), self.top_frames());
        format!("{:010x}", seed::hash(&cause) >> 24)
    }

    /// The message, with a `#` for whatever differs from one occurrence to the next.
    pub(crate) fn gist(&self) -> String {
        fn compile(pattern: &str) -> Regex {
            Regex::new(pattern).expect("it is valid")
        }
        // Each pattern's first group is kept.
        static IDS: LazyLock<Regex> = LazyLock::new(|| {
            compile(
                r"(?i)()\b([0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}|0x[0-9a-f]+|[0-9a-f]{8,})\b",
            )
        });
        static NUMBERS: LazyLock<Regex> =
            LazyLock::new(|| compile(r"([^A-Za-z0-9]|^)-?[0-9]+(\.[0-9]+)?"));
        static QUOTED: LazyLock<Regex> = LazyLock::new(|| compile(r#"(^|\W)("[^"]*"|'[^']*')"#));

        let mask = |pattern: &Regex, text: &str| pattern.replace_all(text, "${1}#").into_owned();
        let gist = mask(&IDS, &self.message);
        match self.kind {
            // Its numbers are an exit status or a signal, which tell causes apart.
            FaultKind::Crash => gist,
            FaultKind::ServerError => {
                let (status, address) = gist.split_at(gist.find('/').unwrap_or(gist.len()));
                format!("{status}{}", mask(&NUMBERS, address))
            }
            // Without a stack, a quoted name may be all that tells two faults apart.
            _ if self.stack.is_empty() => mask(&NUMBERS, &gist),
            _ => mask(&NUMBERS, &mask(&QUOTED, &gist)),
        }
    }

    /// Whether it counts for the bug finder: an action met it, and it is not known.
    pub(crate) fn scores(&self) -> bool {
        self.step > 0 && !self.known
    }

    fn top_frames(&self) -> &[String] {
        &self.stack[..self.stack.len().min(FRAMES_IN_CAUSE)]
    }
}

/// The faults that the user has listed, as patterns.
#[derive(Clone, Debug, Default)]
pub struct KnownFaults(pub Vec<Regex>);

impl KnownFaults {
    /// Whether a pattern is found in the fault's message, its innermost frame or its id.
    pub fn lists(&self, fault: &Fault) -> bool {
        self.0.iter().any(|pattern| {
            [&fault.message]
                .into_iter()
                .chain(fault.stack.first())
                .any(|text| pattern.is_match(text))
                || pattern.as_str() == fault.id()
        })
    }

    /// Marks the listed faults of `run`, and takes back what they scored.
    pub fn excuse(&self, run: &mut super::Run) {
        if self.0.is_empty() || run.faults.is_empty() {
            return;
        }
        let arrivals = run.trace.iter_mut().flat_map(|trace| {
            [&mut trace.start].into_iter().chain(trace.steps.iter_mut().map(|step| &mut step.to))
        });
        for fault in arrivals.flat_map(|to| &mut to.faults).chain(&mut run.faults) {
            fault.known = self.lists(fault);
        }
        let scoring = run.faults.iter().find(|fault| fault.scores());
        run.measures.first_fault = scoring.map(|fault| fault.step);
    }
}

#[cfg(test)]
mod tests {
    use super::FaultKind::{Crash, Exception, ServerError, SuspiciousText};
    use super::*;

    #[test]
    fn data_in_a_message_makes_no_new_cause() {
        for (kind, stack, a, b, same) in [
            (Exception, "f", "no row 17 in svg_3", "no row -2.5 in svg_41", true),
            (Exception, "f", r#"bad date "abc""#, r#"bad date "it's""#, true),
            (Exception, "", "no column 'a'", "no column 'b'", false),
            (Exception, "f", "x is null", "y is null", false),
            (SuspiciousText, "", "at 0x7f3a", "at 3f2a9c1e-77b0-4c1d-9e21-0a5b6c7d8e9f", true),
            (ServerError, "", "HTTP 500 from /user/1/", "HTTP 500 from /user/22/", true),
            (ServerError, "", "HTTP 500 from /user/1/", "HTTP 503 from /user/1/", false),
            (ServerError, "", "HTTP 500 from /v1/user", "HTTP 500 from /v2/user", false),
            (Crash, "", "ended by signal 6", "ended by signal 11", false),
        ] {
            let [a, b] = [a, b].map(|message| with_stack(kind, message, stack));
            assert_eq!((a.same_cause(&b), a.id() == b.id()), (same, same), "{a:?} {b:?}");
        }
    }

    #[test]
    fn only_the_innermost_frames_count() {
        let [a, b, c] = ["f g h i", "f g h j", "f x h i"].map(|it| with_stack(Exception, "no", it));
        assert!(a.same_cause(&b) && !a.same_cause(&c));
    }

    fn with_stack(kind: FaultKind, message: &str, stack: &str) -> Fault {
        let stack = stack.split_whitespace().map(String::from).collect();
        Fault { stack, ..Fault::new(kind, message) }
    }
}
