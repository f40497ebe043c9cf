//! Stands in for the desktop driver in a build that has none.

use regex::Regex;

use super::DesktopConfig;
use crate::driver::{Driver, Observation, RunSetup};
use crate::error::{Error, Result};

/// Refuses, and says why.
pub fn open(_: &DesktopConfig, _: &[Regex]) -> Result<impl Driver + use<>> {
    Err::<NoDriver, _>(Error::input(
        "--desktop needs Linux, and an evolve built with the `desktop` feature; \
         on Windows, test desktop applications through --testar",
    ))
}

enum NoDriver {}

impl Driver for NoDriver {
    fn start(&mut self, _: &RunSetup) -> Result<()> {
        match *self {}
    }

    fn observe(&mut self) -> Result<Observation> {
        match *self {}
    }

    fn act(&mut self, _: usize, _: Option<&str>) -> Result<()> {
        match *self {}
    }
}
