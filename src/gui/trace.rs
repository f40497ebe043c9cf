//! The record of one run, complete enough to replay it and to learn from it. It holds no command.

use std::path::{Path, PathBuf};

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::{Action, Fault, is_default};
use crate::error::{Error, Result};
use crate::files;

/// One run, step by step.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Trace {
    /// The format's version.
    pub version: u32,
    /// What chose the actions, as text.
    pub policy: String,
    /// Which application it ran on, where there were several.
    #[serde(default, skip_serializing_if = "is_default")]
    pub app: u32,
    /// The run's seed.
    pub seed: u64,
    /// Every action that was offered, without fields, and without locators unless they were wanted.
    pub offered: Vec<Action>,
    /// Every distinct screen.
    pub screens: Vec<SeenScreen>,
    /// What the run began with.
    pub start: Arrival,
    /// What was done.
    pub steps: Vec<Step>,
    /// The [pieces](super::Coverage::pieces) of the application's code that ran, if they were measured.
    #[serde(default, skip_serializing_if = "is_default")]
    pub code: Vec<u32>,
}

/// A screen in a trace.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct SeenScreen {
    /// The state's name.
    pub state: String,
    /// Where it is, for people.
    #[serde(default, skip_serializing_if = "is_default")]
    pub place: String,
    /// Indexes into [`Trace::offered`].
    pub offer: Vec<u32>,
}

/// Where the start of a run, or an action, led.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Arrival {
    /// An index into [`Trace::screens`]; none after a crash or freeze.
    pub screen: Option<u32>,
    /// The faults met on the way.
    #[serde(default, skip_serializing_if = "is_default")]
    pub faults: Vec<Fault>,
}

/// One action and its result.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Step {
    /// What was done.
    pub action: Action,
    /// What was typed.
    #[serde(default, skip_serializing_if = "is_default")]
    pub text: Option<String>,
    /// The strategy's node that chose it; none for a fallback, or if no strategy chose.
    #[serde(default, skip_serializing_if = "is_default")]
    pub branch: Option<u32>,
    /// Where it led.
    pub to: Arrival,
}

impl Trace {
    /// The version of the format that is read and written.
    pub(crate) const VERSION: u32 = 1;

    /// Reads a trace, and checks that its indexes hold.
    pub fn load(path: &Path) -> Result<Self> {
        let trace: Self = files::read_versioned(path, Self::VERSION)?;
        let screens_hold =
            trace.arrivals().flat_map(|to| to.screen).all(|at| (at as usize) < trace.screens.len());
        let mut offers = trace.screens.iter().flat_map(|screen| &screen.offer);
        if screens_hold && offers.all(|&at| (at as usize) < trace.offered.len()) {
            return Ok(trace);
        }
        Err(Error::in_file(path, "the trace refers to a screen or an action that it does not list"))
    }

    /// Reads several at once.
    pub(crate) fn load_each(paths: &[PathBuf]) -> Result<Vec<Self>> {
        // The first error in order, whichever thread meets one first.
        paths.par_iter().map(|path| Self::load(path)).collect::<Vec<_>>().into_iter().collect()
    }

    /// Those of the traces called `names` in `dir` that a user has not deleted to save space, each
    /// with its name. They are read without what was on offer, which can be most of a trace.
    pub(crate) fn outlines<'a>(dir: &Path, names: &'a [String]) -> Vec<(&'a str, Self)> {
        let outline = |name: &'a String| {
            let mut trace = Self { offered: Vec::new(), ..Self::load(&dir.join(name)).ok()? };
            trace.screens.iter_mut().for_each(|screen| screen.offer = Vec::new());
            Some((name.as_str(), trace))
        };
        names.par_iter().filter_map(outline).collect()
    }

    /// Writes the trace as JSON.
    pub fn save(&self, path: &Path) -> Result<()> {
        files::create_parent(path)?;
        files::write_json(path, self)
    }

    /// How many actions it has.
    pub fn actions(&self) -> usize {
        self.steps.len()
    }

    /// Its first `actions` actions. What code they ran is not known unless they are all of them.
    pub(crate) fn cut(mut self, actions: usize) -> Self {
        if actions < self.actions() {
            self.steps.truncate(actions);
            self.code.clear();
        }
        self
    }

    /// The start, then each step's result.
    pub fn arrivals(&self) -> impl Iterator<Item = &Arrival> {
        [&self.start].into_iter().chain(self.steps.iter().map(|step| &step.to))
    }

    /// The screen that an arrival shows.
    pub fn screen(&self, arrival: &Arrival) -> Option<&SeenScreen> {
        arrival.screen.map(|at| &self.screens[at as usize])
    }

    /// Whether `step` met a fault that is neither known nor was there from the start.
    pub(crate) fn scores_fault(&self, step: &Step) -> bool {
        step.to
            .faults
            .iter()
            .any(|fault| !fault.known && !self.start.faults.iter().any(|old| old.same_cause(fault)))
    }

    /// The screen that the run ended on; none after a crash or freeze.
    pub fn last_screen(&self) -> Option<&SeenScreen> {
        self.screen(self.steps.last().map_or(&self.start, |step| &step.to))
    }

    /// The first occurrence of each fault, in order.
    pub fn faults(&self) -> Vec<Fault> {
        let mut distinct: Vec<Fault> = Vec::new();
        for (arrival, step) in self.arrivals().zip(0..) {
            for fault in &arrival.faults {
                if !distinct.iter().any(|known| known.same_cause(fault)) {
                    distinct.push(Fault { step, ..fault.clone() });
                }
            }
        }
        distinct
    }

    /// For each step, whether it reached a state that the run had not seen.
    pub fn discoveries(&self) -> impl Iterator<Item = bool> {
        let mut seen = rustc_hash::FxHashSet::default();
        self.arrivals()
            .map(move |to| self.screen(to).is_some_and(|screen| seen.insert(&screen.state)))
            .skip(1)
    }
}
