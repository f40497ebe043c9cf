//! How `evolve` sees and operates an application.

pub mod desktop;
pub mod model;
pub mod server;
pub mod testar;
pub mod typing;
pub mod web;
mod world;

pub use world::{Live, World};

use crate::error::Result;
use crate::gui::{Coverage, Fault, Screen};

/// What one run asks of a driver.
#[derive(Clone, Copy, Debug, Default)]
pub struct RunSetup {
    /// For whatever the driver leaves to chance.
    pub seed: u64,
    /// The most actions that the run will take.
    pub actions: u32,
    /// Whether [`Driver::finish`] should give the code coverage.
    pub coverage: bool,
    /// Whether the application's timers must keep their own pace, as when confirming a fault.
    pub real_time: bool,
}

/// What a driver sees once the application has come to rest.
#[derive(Clone, Debug, Default)]
pub struct Observation {
    /// `None` after a crash or freeze, which ends the run.
    pub screen: Option<Screen>,
    /// The faults since the last observation.
    pub faults: Vec<Fault>,
}

/// What `evolve spy` shows beside the offer.
#[derive(Clone, Debug, Default)]
pub struct Survey {
    /// The id of each action that is withheld from the offer, and the reason.
    pub withheld: Vec<(String, String)>,
    /// A PNG picture, with a box around each widget if the driver can draw them.
    pub picture: Option<Vec<u8>>,
}

/// One worker's hold on a real application. It serves many runs, one after another, each as
/// `start`, `observe`, any number of `act` and `observe`, and `finish`.
///
/// An [`Error::Tester`](crate::Error::Tester) from any method voids the run. The driver is then
/// dropped, and a new one tries again.
pub trait Driver: Send {
    /// Brings the application to its start screen, with nothing left from earlier runs.
    fn start(&mut self, setup: &RunSetup) -> Result<()>;

    /// Waits until the application is at rest, and reads it.
    fn observe(&mut self) -> Result<Observation>;

    /// Performs the action at `index` in the screen last observed. An action that types gets `text`.
    fn act(&mut self, index: usize, text: Option<&str>) -> Result<()>;

    /// The text for the action at `index`, if the driver chooses it and not `evolve`.
    fn own_text(&self, _index: usize) -> Option<String> {
        None
    }

    /// A PNG picture of the screen last observed, if the driver can take one.
    fn screenshot(&mut self) -> Option<Vec<u8>> {
        None
    }

    /// More about the screen last observed, for a person who is writing a config.
    fn survey(&mut self) -> Survey {
        Survey { withheld: Vec::new(), picture: self.screenshot() }
    }

    /// Ends the run. Gives the code coverage if it was asked for and can be had.
    fn finish(&mut self) -> Result<Option<Coverage>> {
        Ok(None)
    }
}
