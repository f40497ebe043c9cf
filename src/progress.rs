//! How long work tells whoever waits for it. All drawing is the command line's business.

/// Receives news. Every method does nothing unless overridden.
pub trait Progress: Send + Sync {
    /// The work is expected to end at this total of runs, or at the deadline if that comes first.
    fn plan(&self, _runs: Option<u64>, _deadline: Option<std::time::Instant>) {}

    /// This many runs have been executed in all.
    fn runs(&self, _total: u64) {}

    /// How things stand, in one line that replaces the last.
    fn status(&self, _line: &str) {}

    /// The queue now has this many workers, which together make `seats` runs at once.
    fn workers(&self, _count: usize, _seats: usize) {}

    /// Something that the user should know, such as a failed attempt.
    fn note(&self, _message: &str) {}
}

/// Ignores all news.
pub struct Silent;

impl Progress for Silent {}
