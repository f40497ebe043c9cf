//! Something that went wrong in the tested application.

use serde::{Deserialize, Serialize};

use super::is_default;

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
}

impl Fault {
    /// A fault with no stack or console output.
    pub fn new(kind: FaultKind, message: impl Into<String>) -> Self {
        Self { kind, message: message.into(), stack: Vec::new(), console: Vec::new() }
    }

    /// Whether both are occurrences of one fault.
    pub fn same_cause(&self, other: &Self) -> bool {
        (self.kind, &self.message) == (other.kind, &other.message)
    }
}
