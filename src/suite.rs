//! From findings to things a developer can keep: faults, replay, reduction and export.

mod faults;

pub use faults::{Faults, Sighting};
