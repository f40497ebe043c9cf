//! The desktop driver itself.

mod blueprint;
mod bus;
mod display;
mod geometry;
mod idle;
mod input;
mod offer;
mod operation;
mod roles;
mod run;
mod sandbox;
mod tree;
mod verdicts;

use regex::Regex;

use self::blueprint::Blueprint;
use self::offer::Rules;
use self::run::Run;
use self::verdicts::Patterns;
use super::DesktopConfig;
use crate::driver::{Driver, Observation, RunSetup, Survey};
use crate::error::Result;
use crate::gui::Coverage;

const NOT_STARTED: &str = "a run begins with `start`";

/// The config, checked and compiled once for all runs.
struct Setup {
    config: DesktopConfig,
    blueprint: Blueprint,
    patterns: Patterns,
    rules: Rules,
}

/// Gives each run a sandbox of its own.
struct DesktopDriver {
    setup: Setup,
    run: Option<Run>,
}

/// A driver for the configured application. It never touches a widget whose name or id matches
/// one of the `filters`.
pub fn open(config: &DesktopConfig, filters: &[Regex]) -> Result<impl Driver + use<>> {
    let (keys, filters) = (config.keys.clone(), filters.to_vec());
    let setup = Setup {
        patterns: Patterns::new(config)?,
        blueprint: Blueprint::new(config)?,
        rules: Rules { names_in_state: config.state.names, keys, filters },
        config: config.clone(),
    };
    Ok(DesktopDriver { setup, run: None })
}

impl Driver for DesktopDriver {
    fn start(&mut self, _: &RunSetup) -> Result<()> {
        self.run = None;
        self.run = Some(Run::start(&self.setup)?);
        Ok(())
    }

    fn observe(&mut self) -> Result<Observation> {
        self.run.as_mut().expect(NOT_STARTED).observe(&self.setup)
    }

    fn act(&mut self, index: usize, text: Option<&str>) -> Result<()> {
        self.run.as_mut().expect(NOT_STARTED).act(index, text.unwrap_or_default())
    }

    fn screenshot(&mut self) -> Option<Vec<u8>> {
        self.run.as_ref()?.display.screenshot(&[])
    }

    fn survey(&mut self) -> Survey {
        let Run { display, offer, .. } = self.run.as_ref().expect(NOT_STARTED);
        Survey { withheld: offer.withheld.clone(), picture: display.screenshot(&offer.areas) }
    }

    fn finish(&mut self) -> Result<Option<Coverage>> {
        self.run = None;
        Ok(None)
    }
}
