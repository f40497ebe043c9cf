//! What is kept in memory of the runs that a suite comes from, however many they are.

use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;

use super::{Criterion, Item, Items, REPLAYS_PER_ITEM};
use crate::error::{Error, Result};
use crate::gui::Trace;
use crate::interrupt;
use crate::suite::graph::Graph;

/// So many traces are read at once, and the first so many are all kept.
const BATCH: usize = 128;

/// Some runs of one application.
pub struct Recorded {
    /// At least one. Of each item, they hold as many runs as may be replayed for it.
    pub sources: Vec<Trace>,
    /// How many runs there were.
    pub runs: usize,
    /// Their actions.
    pub actions: usize,
    pub(super) criterion: Criterion,
    /// All that they cover.
    pub(super) goal: Items,
    /// The same, by the criterion that is [planned for](Criterion::planned).
    pub(super) planned: Items,
    pub(super) graph: Graph,
}

impl Recorded {
    /// Reads the traces at `paths`, at least one, which lie in the run directory `dir`.
    pub fn load(dir: &Path, paths: &[PathBuf], criterion: Criterion) -> Result<Self> {
        let (sources, goal, planned, graph) = Default::default();
        let mut all = Self { sources, runs: 0, actions: 0, criterion, goal, planned, graph };
        let mut holders = FxHashMap::<Item, u32>::default();
        for batch in paths.chunks(BATCH) {
            interrupt::check()?;
            let traces = Trace::load_each(batch)?;
            let app = all.sources.first().unwrap_or(&traces[0]).app;
            if traces.iter().any(|trace| trace.app != app) {
                let problem = "its runs are of several applications, and a suite is for one";
                return Err(Error::in_file(dir, problem));
            }
            all.graph.learn(&traces);
            traces.into_iter().for_each(|trace| all.add(trace, &mut holders));
        }
        if criterion == Criterion::Code && all.goal.is_empty() {
            let problem =
                "its runs do not say which code ran; `evolve run` records that for JavaScript";
            return Err(Error::in_file(dir, problem));
        }
        Ok(all)
    }

    fn add(&mut self, trace: Trace, holders: &mut FxHashMap<Item, u32>) {
        let mut is_wanted = self.runs < BATCH;
        for (_, item) in self.criterion.reached(&trace) {
            self.goal.insert(item);
            let count = holders.entry(item).or_default();
            is_wanted |= *count < REPLAYS_PER_ITEM;
            *count += 1;
        }
        self.planned.extend(self.criterion.planned().items([&trace]));
        self.runs += 1;
        self.actions += trace.actions();
        self.sources.extend(is_wanted.then_some(trace));
    }
}
