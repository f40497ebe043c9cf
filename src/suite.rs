//! From findings to things a developer can keep: faults, replay, reduction and export.

pub mod cover;
mod ddmin;
pub mod export;
mod faults;
mod graph;
mod reduced;
mod replay;
mod reproduce;
mod rig;
mod shrink;

pub use faults::{Faults, Sighting};
pub use reduced::{Purpose, REDUCED, reductions_of, traces_in};
pub use replay::{Difference, Divergence, Recurrence, Replay, replay};
pub use reproduce::{choose_fault, reproduce};
pub use rig::Rig;
