//! Operates an application step by step, through the driver.

use std::path::Path;

use regex::Regex;
use strategy_evolver::gui::{Action, Screen};
use strategy_evolver::internals::{DesktopConfig, open_desktop};
use strategy_evolver::{Driver, Observation, RunSetup};

use crate::common::skip_for_lack_of;

pub const UNRULY: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/desktop/unruly.py");

/// Whether the desktop, the test application's toolkit, Mousepad and VLC are all there.
pub fn installed() -> bool {
    let programs = ["bwrap", "Xvfb", "openbox", "dbus-daemon", "mousepad", "vlc"];
    let found = programs.iter().all(|program| which::which(program).is_ok())
        && Path::new("/usr/lib/python3/dist-packages/gi").exists();
    if !found {
        skip_for_lack_of("a package of the desktop tests");
    }
    found
}

pub fn config(command: &str) -> DesktopConfig {
    DesktopConfig::new(command.parse().unwrap())
}

pub fn unruly() -> DesktopConfig {
    config(&shlex::try_quote(UNRULY).unwrap())
}

pub struct Session {
    pub driver: Box<dyn Driver>,
    pub seen: Observation,
}

impl Session {
    /// `None` if the test must be skipped.
    pub fn start(config: &DesktopConfig, filters: &[Regex]) -> Option<Self> {
        installed().then(|| {
            let driver = Box::new(open_desktop(config, filters).unwrap());
            let mut session = Self { driver, seen: Observation::default() };
            session.restart();
            session
        })
    }

    pub fn restart(&mut self) {
        self.driver.start(&RunSetup::default()).unwrap();
        self.seen = self.driver.observe().unwrap();
    }

    pub fn screen(&self) -> &Screen {
        self.seen.screen.as_ref().unwrap_or_else(|| panic!("ended: {:?}", self.seen.faults))
    }

    pub fn ids(&self) -> Vec<&str> {
        self.screen().actions.iter().map(|action| &*action.id).collect()
    }

    fn index(&self, id: &str) -> usize {
        let ids = self.ids();
        ids.iter().position(|other| *other == id).unwrap_or_else(|| panic!("no {id} in {ids:?}"))
    }

    pub fn action(&self, id: &str) -> &Action {
        &self.screen().actions[self.index(id)]
    }

    pub fn title(&self) -> &str {
        &self.screen().place
    }

    pub fn act(&mut self, id: &str) -> &mut Self {
        self.type_into(id, "")
    }

    pub fn type_into(&mut self, id: &str, text: &str) -> &mut Self {
        self.driver.act(self.index(id), Some(text)).unwrap();
        self.seen = self.driver.observe().unwrap();
        self
    }
}
