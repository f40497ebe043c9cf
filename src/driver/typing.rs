//! Chooses the text for an action that types.

use rand::seq::IndexedRandom;

use crate::gui::Field;
use crate::seed::Rng;

/// Makes up values for fields.
#[derive(Clone, Debug, Default)]
pub struct Typist {
    words: Vec<String>,
}

impl Typist {
    /// A typist who also draws on the user's `words`.
    pub fn new(words: Vec<String>) -> Self {
        Self { words }
    }

    /// A value for `field`.
    pub fn text_for(&self, _field: &Field, rng: &mut Rng) -> String {
        self.words.choose(rng).map_or("text", String::as_str).to_owned()
    }
}
