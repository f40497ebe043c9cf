//! Evolves small, readable strategies that explore a GUI far better than random clicking.
//!
//! An [`Evolver`] names an application, searches for a [`Strategy`], and makes runs with one:
//!
//! ```
//! use strategy_evolver::{Evolver, Fitness};
//!
//! # let folder = tempfile::tempdir().unwrap();
//! # let run_dir = folder.path().join("editor");
//! let evolver = Evolver::simulated_editor().fitness(Fitness::CurveSteepness).seed(1).max_runs(60);
//! let finding = evolver.search(&run_dir)?;
//! assert!(finding.best.mean_score > finding.random.mean_score);
//!
//! for run in evolver.run(&finding.best.strategy, 3)? {
//!     println!("{} states, {} faults", run.measures.states, run.faults.len());
//! }
//! # Ok::<(), strategy_evolver::Error>(())
//! ```
//!
//! A program can bring [its own fitness](Evolver::custom_fitness) and [its own driver](Driver).

#![warn(missing_docs)]
#![cfg_attr(not(test), warn(unused_crate_dependencies))]

// Each module uses only those above it. The blank lines keep rustfmt from sorting them.
mod error;

mod words;

mod files;

mod table;

mod seed;

mod interrupt;

mod progress;

mod process;

mod picture;

pub mod gui;

mod strategy;

mod stats;

mod gp;

mod fitness;

mod driver;

mod explore;

mod store;

mod evaluate;

mod learn;

mod search;

mod suite;

mod compare;

mod report;

mod config;

mod venue;

mod evolver;

mod cli;

#[cfg(feature = "internals")]
#[doc(hidden)]
pub mod internals;

#[doc(hidden)]
pub use cli::main as command_line;
pub use driver::{Driver, Observation, RunSetup, Survey};
pub use error::{Error, Result};
pub use evolver::Evolver;
pub use fitness::Fitness;
pub use progress::Progress;
pub use search::{Finding, Measured, Method, Stop};
pub use store::Totals;
pub use strategy::Strategy;
