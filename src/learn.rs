//! From traces to a model of the application, which is one more world to run strategies on.
//!
//! Runs try only a few percent of the actions they see, so a table of transitions would be useless.
//! The model generalises instead. An action that was never tried on a screen does what the same
//! widget did on the most similar screen. A widget that was never tried does what one of its
//! look-alikes did, and if that opened something of its own, it opens an unseen copy of it.

mod evidence;
mod imagined;
mod trail;

pub use evidence::Evidence;
pub use imagined::Imagined;
