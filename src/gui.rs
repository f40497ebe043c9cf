//! The shared vocabulary, as plain data: screens, actions, faults and traces.

mod action;
mod fault;
mod measures;
mod trace;
pub(crate) mod view;

pub use action::{
    Action, ActionType, BACK_KEY, ESCAPE_KEY, Field, FieldKind, Gesture, Locator, SUBMIT_ROLE,
};
pub(crate) use fault::KnownFaults;
pub use fault::{Fault, FaultKind};
pub(crate) use measures::MAX_ACTIONS;
pub use measures::{Measures, Run, StatePicture, Steps};
pub use trace::{Arrival, SeenScreen, Step, Trace};
pub(crate) use view::{ActionId, Catalog, Facts, Marks, StateId, View, type_bounds};

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::{Deserialize, Serialize};

/// What the application shows and offers at one moment.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Screen {
    /// Equal for screens that count as the same state, in every run and on every machine.
    pub state: String,
    /// Where this is, for people: a page's path or a window's title.
    pub place: String,
    /// The offer, in a repeatable order. No id occurs twice. An empty offer ends the run.
    pub actions: Vec<Action>,
}

/// The application's code that ran.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Coverage {
    /// How much: a number of JavaScript blocks, or the figure that the user's own probe gave.
    pub amount: f64,
    /// A repeatable id for each covered piece, sorted. Empty if only the amount is known.
    pub pieces: Vec<u32>,
}

/// A PNG picture, in base 64, which keeps it small as JSON.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Png(String);

impl Png {
    /// From the bytes of a file.
    pub(crate) fn new(bytes: &[u8]) -> Self {
        Self(BASE64_STANDARD.encode(bytes))
    }

    /// The bytes of its file, unless it was damaged on its way.
    pub fn bytes(&self) -> Option<Vec<u8>> {
        BASE64_STANDARD.decode(&self.0).ok()
    }
}

/// For `skip_serializing_if`, which keeps stored files small.
pub(crate) fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// The positions of the set bits, in order.
#[inline(always)]
pub(crate) fn ones(words: &[u64]) -> impl Iterator<Item = usize> {
    let (mut word, mut bits) = (0, words.first().copied().unwrap_or(0));
    std::iter::from_fn(move || {
        while bits == 0 {
            word += 1;
            bits = *words.get(word)?;
        }
        let lowest = bits.trailing_zeros() as usize;
        bits &= bits - 1;
        Some(word * 64 + lowest)
    })
}
