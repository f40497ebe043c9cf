//! The parts of a config that a program gives as code.

use std::sync::Arc;

use crate::driver::Driver;
use crate::error::Result;
use crate::fitness::CustomFitness;

/// Makes a driver for one worker.
pub type MakeDriver = Arc<dyn Fn() -> Result<Box<dyn Driver>> + Send + Sync>;

/// What [`App::Custom`](super::App::Custom) and `Fitness::Custom` stand for.
#[derive(Clone, Default)]
pub struct Supplied {
    pub driver: Option<MakeDriver>,
    pub fitness: Option<CustomFitness>,
}

/// Code cannot be compared, so configs are equal if they would be stored alike.
impl PartialEq for Supplied {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl std::fmt::Debug for Supplied {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_struct("Supplied").finish_non_exhaustive()
    }
}
