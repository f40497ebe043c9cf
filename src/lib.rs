//! Evolves action-selection strategies for scriptless GUI testing.

pub mod cli;
pub mod compare;
pub mod config;
pub mod driver;
pub mod error;
pub mod evaluate;
pub mod explore;
pub mod files;
pub mod fitness;
pub mod gp;
pub mod gui;
pub mod interrupt;
pub mod learn;
pub mod picture;
pub mod process;
pub mod progress;
pub mod report;
pub mod search;
pub mod seed;
pub mod stats;
pub mod store;
pub mod strategy;
pub mod suite;
pub mod words;

pub use error::{Error, Result};
