//! The shared vocabulary, as plain data: screens, actions, faults and traces.

mod action;
mod fault;
mod measures;
mod trace;
mod view;

pub use action::{
    Action, ActionType, BACK_KEY, ESCAPE_KEY, Field, FieldKind, Gesture, Locator, SUBMIT_ROLE,
};
pub use fault::{Fault, FaultKind};
pub use measures::{Measures, Run, StatePicture, Steps};
pub use trace::{Arrival, SeenScreen, Step, Trace};
pub use view::{ActionId, Catalog, Facts, Marks, StateId, View, type_bounds};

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
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Coverage {
    /// How much: a number of JavaScript blocks, or the figure that the user's own probe gave.
    pub amount: f64,
    /// A repeatable id for each covered piece, sorted. Empty if only the amount is known.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub pieces: Vec<u32>,
}

/// For `skip_serializing_if`, which keeps stored files small.
pub(crate) fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// The positions of the set bits, in order.
pub(crate) fn ones(words: &[u64]) -> impl Iterator<Item = usize> {
    words.iter().enumerate().flat_map(|(word, &bits)| {
        let remaining = std::iter::successors(Some(bits), |bits| Some(bits & bits.wrapping_sub(1)));
        remaining
            .take_while(|&bits| bits != 0)
            .map(move |bits| word * 64 + bits.trailing_zeros() as usize)
    })
}
