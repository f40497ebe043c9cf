//! Evolves action-selection strategies for scriptless GUI testing.

pub mod driver;
pub mod error;
pub mod files;
pub mod gui;
pub mod interrupt;
pub mod process;
pub mod seed;

pub use error::{Error, Result};
