//! What can go wrong in `evolve` itself. A fault of the tested application is an outcome, not an error.

use std::fmt::Display;
use std::path::{Path, PathBuf};

/// A result with this crate's [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why the work could not be done.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// Bad usage or input. Trying again would not help.
    #[error("{0}")]
    Input(String),
    /// The application or the tester did not run. The run is missing data: retried, never scored.
    #[error("{0}")]
    Tester(String),
    /// A file could not be read or written.
    #[error("{}: {source}", path.display())]
    Io {
        /// The file.
        path: PathBuf,
        /// What the system said.
        source: std::io::Error,
    },
    /// One of our own files has been cut short or changed.
    #[error("{}: damaged or incomplete: {source}", path.display())]
    Damaged {
        /// The file.
        path: PathBuf,
        /// What is wrong with it.
        source: serde_json::Error,
    },
    /// The user pressed Ctrl-C.
    #[error("interrupted")]
    Interrupted,
}

impl Error {
    /// An [`Error::Input`].
    pub fn input(message: impl Display) -> Self {
        Self::Input(message.to_string())
    }

    /// An [`Error::Tester`].
    pub fn tester(message: impl Display) -> Self {
        Self::Tester(message.to_string())
    }

    /// An [`Error::Input`] about the contents of a file.
    pub(crate) fn in_file(path: &Path, message: impl Display) -> Self {
        Self::Input(format!("{}: {message}", path.display()))
    }

    /// The status with which the `evolve` command ends on this error.
    pub fn exit_status(&self) -> u8 {
        match self {
            Self::Input(_) | Self::Io { .. } | Self::Damaged { .. } => 2,
            Self::Tester(_) => 3,
            Self::Interrupted => 130,
        }
    }
}

/// Names the file in an I/O error.
pub trait AtPath<T> {
    /// Turns the failure into an [`Error::Io`] about `path`.
    fn at(self, path: &Path) -> Result<T>;
}

impl<T> AtPath<T> for std::io::Result<T> {
    fn at(self, path: &Path) -> Result<T> {
        self.map_err(|source| Error::Io { path: path.to_owned(), source })
    }
}

/// The candidate that `word` is most likely a misspelling of.
pub fn nearest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let word = word.to_lowercase();
    candidates
        .into_iter()
        // The distance takes time and memory by the product of the lengths.
        .filter(|name| name.len().max(word.len()) <= 200)
        .map(|name| (strsim::normalized_damerau_levenshtein(&word, &name.to_lowercase()), name))
        .filter(|(likeness, _)| *likeness >= 0.6)
        .max_by(|a, b| a.0.total_cmp(&b.0).then(b.1.cmp(a.1)))
        .map(|(_, name)| name)
}

/// The end of a message about an unknown `word`: the nearest candidate, if any is near.
pub fn did_you_mean<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> String {
    nearest(word, candidates).map(|near| format!("; did you mean `{near}`?")).unwrap_or_default()
}
