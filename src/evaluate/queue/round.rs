//! The jobs of one batch, from the time they are bundled until each has been heard of once.

use std::ops::Range;
use std::time::Instant;

use indexmap::IndexMap;
use xxhash_rust::xxh3::xxh3_64;

use super::mailbox::encode;
use crate::error::Result;
use crate::evaluate::{Abilities, Attempted, Done, Job, is_past};

/// The actions in a bundle of simulated jobs: enough to outweigh its round trip, and few enough
/// for its results to stay small.
const BUNDLED_ACTIONS: [u64; 2] = [20_000, 1_000_000];
/// Bundles for each seat, so that a fast worker can take more of them than a slow one.
const BUNDLES_PER_SEAT: u64 = 4;

/// A worker's reply to a bundle: what became of each job, or why none was tried.
pub type Reply = std::result::Result<Vec<Attempted>, String>;

/// Jobs that travel in one message.
pub struct Bundle {
    jobs: Range<usize>,
    pub contents: Vec<u8>,
}

pub struct Round<'a, 'b> {
    /// By a key that follows from the contents, so that a resumed search knows its old results.
    pub open: IndexMap<u64, Bundle>,
    done: &'a mut Done<'b>,
    deadline: Option<Instant>,
    broken_off: bool,
    /// The error with which `done` ended the round, if it did.
    pub outcome: Result<()>,
}

impl<'a, 'b> Round<'a, 'b> {
    pub fn new(
        jobs: &[Job],
        abilities: Abilities,
        deadline: Option<Instant>,
        done: &'a mut Done<'b>,
    ) -> Self {
        let mut open = IndexMap::new();
        for range in bundle(jobs, abilities) {
            let contents = encode(&&jobs[range.clone()]);
            let mut key = xxh3_64(&contents);
            // A job that is asked for twice is run twice.
            while open.contains_key(&key) {
                key = key.wrapping_add(1);
            }
            open.insert(key, Bundle { jobs: range, contents });
        }
        Self { open, done, deadline, broken_off: false, outcome: Ok(()) }
    }

    /// Whether no further job may start.
    pub fn is_closing(&self) -> bool {
        self.broken_off || is_past(self.deadline)
    }

    pub fn is_over(&self) -> bool {
        self.open.is_empty() || self.outcome.is_err()
    }

    /// Passes on a reply, unless it is not the first to its bundle.
    pub fn hear(&mut self, key: u64, reply: &[u8]) {
        let Some(Bundle { jobs, .. }) = self.open.swap_remove(&key) else { return };
        let each = match serde_json::from_slice::<Reply>(reply) {
            Ok(Ok(each)) if each.len() == jobs.len() => each,
            Ok(Err(reason)) => vec![Err(reason); jobs.len()],
            _ => vec![Err("a worker's reply cannot be read".to_owned()); jobs.len()],
        };
        self.outcome = jobs.zip(each).try_for_each(|(index, attempted)| {
            (self.done)(index, attempted).map(|flow| self.broken_off |= flow.is_break())
        });
    }
}

/// A real job travels alone. Simulated ones take microseconds, and travel together.
fn bundle(jobs: &[Job], abilities: Abilities) -> Vec<Range<usize>> {
    let actions = |job: &Job| u64::from(job.runs) * u64::from(job.actions);
    let share = jobs.iter().map(actions).sum::<u64>() / BUNDLES_PER_SEAT / abilities.workers as u64;
    let [fewest, most] = BUNDLED_ACTIONS;
    let enough = if abilities.simulated { share.clamp(fewest, most) } else { 0 };
    let (mut bundles, mut first, mut load) = (Vec::new(), 0, 0);
    for (job, end) in jobs.iter().zip(1..) {
        load += actions(job);
        if load >= enough || end == jobs.len() {
            bundles.push(first..end);
            (first, load) = (end, 0);
        }
    }
    bundles
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::evaluate::Player;
    use crate::strategy::Strategy;

    #[test]
    fn only_simulated_jobs_share_a_message() {
        let (player, wants) = (Player::Strategy(Strategy::random()), Default::default());
        let jobs = vec![Job { app: 0, player, seed: 1, runs: 5, actions: 100, wants }; 100];
        let real =
            Abilities { simulated: false, traces: true, coverage: false, apps: 1, workers: 2 };
        assert_eq!(bundle(&jobs, real).len(), 100);
        assert_eq!(bundle(&jobs, Abilities { simulated: true, ..real }), [0..40, 40..80, 80..100]);
    }
}
