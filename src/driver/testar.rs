//! An installed TESTAR 2.8 as a driver. TESTAR keeps its loop, filters, login and oracles, and a
//! small protocol asks us for each choice.

mod browser;
mod display;
mod link;
mod screen;
mod setup;
mod workspace;

pub use setup::{Options, Setup, TestarConfig};

use base64::prelude::{BASE64_STANDARD, Engine};

use self::link::{Link, Reply, Request};
use self::screen::Handle;
use self::workspace::Workspace;
use super::server::Server;
use super::{Driver, Observation, RunSetup};
use crate::error::Result;
use crate::gui::Coverage;

/// One worker's TESTAR. Its JVM serves run after run.
pub struct TestarDriver {
    setup: Setup,
    /// `None` before the first run, and after a run that TESTAR could not wind up.
    session: Option<Session>,
    server: Server,
    /// One for each action of the last screen.
    handles: Vec<Handle>,
    coverage: bool,
}

struct Session {
    link: Link,
    running: bool,
    workspace: Workspace,
}

impl TestarDriver {
    /// A driver that starts TESTAR at its first run.
    pub fn new(setup: &Setup) -> Result<Self> {
        Ok(Self {
            server: Server::new(&setup.config.server, setup.url().unwrap_or_default())?,
            setup: setup.clone(),
            session: None,
            handles: Vec::new(),
            coverage: false,
        })
    }

    fn session(&mut self) -> &mut Session {
        self.session.as_mut().expect("a run has been started")
    }
}

impl Driver for TestarDriver {
    fn start(&mut self, run: &RunSetup) -> Result<()> {
        self.server.prepare()?;
        self.coverage = run.coverage;
        if self.session.as_ref().is_none_or(|session| session.running) {
            self.session = None;
            let (workspace, command) = Workspace::new(&self.setup, &self.server)?;
            let link = Link::open(command, self.setup.config.timeout)?;
            self.session = Some(Session { link, running: false, workspace });
        }
        let session = self.session();
        session.running = true;
        session.link.send(&Request::Start { actions: run.actions });
        Ok(())
    }

    fn observe(&mut self) -> Result<Observation> {
        let link = &mut self.session().link;
        let Reply::Screen(report) = link.receive()? else { return Err(link.out_of_turn()) };
        let (mut observation, handles) = report.interpret(&self.setup.options.filters);
        self.handles = handles;
        if let Some(crash) = self.server.crash() {
            observation.screen = None;
            observation.faults.push(crash);
        }
        Ok(observation)
    }

    fn own_text(&self, index: usize) -> Option<String> {
        Some(self.handles[index].typed.clone())
    }

    fn act(&mut self, index: usize, text: Option<&str>) -> Result<()> {
        let Handle { index, ref typed } = self.handles[index];
        let text = text.filter(|text| text != typed);
        self.session().link.send(&Request::Act { index, text });
        Ok(())
    }

    fn screenshot(&mut self) -> Option<Vec<u8>> {
        let link = &mut self.session().link;
        link.send(&Request::Screenshot);
        let Ok(Reply::Screenshot { png }) = link.receive() else { return None };
        BASE64_STANDARD.decode(png?).ok()
    }

    fn finish(&mut self) -> Result<Option<Coverage>> {
        let session = self.session();
        session.link.send(&Request::Finish);
        // The run is complete, even if a frozen application takes TESTAR down with it.
        session.running = session.link.await_ready().is_err();
        if self.coverage { self.server.coverage() } else { Ok(None) }
    }
}

impl Drop for TestarDriver {
    fn drop(&mut self) {
        if let Some(Session { link, running: false, workspace }) = self.session.take() {
            link.close();
            drop(workspace);
        }
    }
}
