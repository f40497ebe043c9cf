//! What a run measured. Scores are worked out from this, so a stored run can be scored anew.

use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::{Fault, Png, Trace, is_default};

/// The most actions that a run may be given.
pub(crate) const MAX_ACTIONS: u32 = 1_000_000;

/// The numbers that fitness functions need.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Measures {
    /// Actions executed.
    pub actions: u32,
    /// Distinct states, from the start screen to the one that the last action reached.
    pub states: u32,
    /// The actions that reached a new state.
    pub discoveries: Steps,
    /// 1 + the distinct pairs of a state and a different next one, if they were counted.
    #[serde(default, skip_serializing_if = "is_default")]
    pub state_model: Option<u32>,
    /// The actions that added such a pair, if known.
    #[serde(default, skip_serializing_if = "is_default")]
    pub new_transitions: Option<Steps>,
    /// The action that met the first fault that scores.
    #[serde(default, skip_serializing_if = "is_default")]
    pub first_fault: Option<u32>,
    /// How much code ran, if that was measured.
    #[serde(default, skip_serializing_if = "is_default")]
    pub coverage: Option<f64>,
}

/// A finished run.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Run {
    /// What everything that it left to chance came from.
    pub seed: u64,
    /// Its numbers.
    pub measures: Measures,
    /// Each distinct fault, those before the first action included.
    #[serde(default, skip_serializing_if = "is_default")]
    pub faults: Vec<Fault>,
    /// Its steps, if they were recorded.
    #[serde(default, skip_serializing_if = "is_default")]
    pub trace: Option<Box<Trace>>,
    /// Of a few states, if they were asked for.
    #[serde(default, skip_serializing_if = "is_default")]
    pub pictures: Vec<StatePicture>,
}

/// What a state looked like.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct StatePicture {
    /// The state's name.
    pub state: String,
    /// A small picture of it.
    pub png: Png,
}

/// A set of actions of one run, numbered from 1. A run of the usual length needs no allocation.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(try_from = "Vec<u32>", into = "Vec<u32>")]
pub struct Steps(SmallVec<[u64; 2]>);

impl Steps {
    /// Adds `step` if `wanted`. There is no branch on `wanted`, which no processor could predict.
    #[inline(always)]
    pub(crate) fn add_if(&mut self, step: u32, wanted: bool) {
        let word = step as usize / 64;
        match self.0.get_mut(word) {
            Some(bits) => *bits |= u64::from(wanted) << (step % 64),
            None => self.add_beyond(step, wanted),
        }
    }

    #[cold]
    fn add_beyond(&mut self, step: u32, wanted: bool) {
        self.0.resize(step as usize / 64, 0);
        self.0.push(u64::from(wanted) << (step % 64));
    }

    /// How many there are.
    pub fn count(&self) -> u32 {
        self.0.iter().map(|bits| bits.count_ones()).sum()
    }

    /// The steps, in order.
    pub fn iter(&self) -> impl Iterator<Item = u32> {
        super::ones(&self.0).map(|step| step as u32)
    }
}

impl PartialEq for Steps {
    fn eq(&self, other: &Self) -> bool {
        self.iter().eq(other.iter())
    }
}

impl FromIterator<u32> for Steps {
    fn from_iter<I: IntoIterator<Item = u32>>(steps: I) -> Self {
        let mut set = Self::default();
        steps.into_iter().for_each(|step| set.add_if(step, true));
        set
    }
}

impl TryFrom<Vec<u32>> for Steps {
    type Error = &'static str;

    fn try_from(steps: Vec<u32>) -> Result<Self, Self::Error> {
        match steps.iter().all(|&step| step <= MAX_ACTIONS) {
            true => Ok(Self::from_iter(steps)),
            false => Err("a step lies beyond the longest run"),
        }
    }
}

impl From<Steps> for Vec<u32> {
    fn from(steps: Steps) -> Self {
        steps.iter().collect()
    }
}
