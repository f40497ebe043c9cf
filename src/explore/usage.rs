//! How often each branch of a strategy fired, and what it discovered.

use rustc_hash::FxHashMap;

use crate::gui::Trace;

/// The work of one strategy's branches over some runs.
#[derive(Default)]
pub struct Usage {
    /// By deciding node: steps, and discoveries.
    counts: FxHashMap<Option<usize>, (u32, u32)>,
    steps: u32,
    runs: u32,
}

/// The work of one branch.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct BranchUsage {
    /// The share of all actions that it chose.
    pub share: f64,
    /// The new states that they reached, in the mean run.
    pub discoveries_per_run: f64,
}

impl Usage {
    /// From traces that are all of one strategy.
    pub fn of<'a>(traces: impl IntoIterator<Item = &'a Trace>) -> Self {
        let mut usage = Self::default();
        for trace in traces {
            usage.runs += 1;
            for (step, discovered) in trace.steps.iter().zip(trace.discoveries()) {
                let (steps, discoveries) =
                    usage.counts.entry(step.branch.map(|node| node as usize)).or_default();
                *steps += 1;
                *discoveries += u32::from(discovered);
                usage.steps += 1;
            }
        }
        usage
    }

    /// Of the branch at `node`, or with none, of the fallback to a random action.
    pub fn branch(&self, node: Option<usize>) -> BranchUsage {
        let (steps, discoveries) = self.counts.get(&node).copied().unwrap_or_default();
        BranchUsage {
            share: f64::from(steps) / f64::from(self.steps.max(1)),
            discoveries_per_run: f64::from(discoveries) / f64::from(self.runs.max(1)),
        }
    }
}
