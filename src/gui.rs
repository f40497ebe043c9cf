//! The shared vocabulary, as plain data: screens, actions and faults.

mod action;
mod fault;

pub use action::{
    Action, ActionType, BACK_KEY, ESCAPE_KEY, Field, FieldKind, Gesture, Locator, SUBMIT_ROLE,
};
pub use fault::{Fault, FaultKind};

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
