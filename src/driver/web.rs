//! Web applications, in Chromium: one browser for each driver, and a new context for each run.

mod browser;
mod cdp;
mod config;
mod coverage;
mod events;
mod input;
mod login;
mod offer;
mod page;
mod session;
mod site;
mod snapshot;

pub use browser::{find_browser, isolation_flags};
pub use config::{Login, LoginStep, WebConfig};
pub use snapshot::without_data;

use std::collections::HashSet;
use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};
use regex::Regex;
use serde_json::{Value, json};

use self::browser::Browser;
use self::input::Target;
use self::offer::Choice;
use self::session::{Attempt, Halt, Session};
use self::site::Site;
use self::snapshot::Frame;
use super::server::Server;
use super::{Driver, Observation, RunSetup, Survey};
use crate::error::{Error, Result};
use crate::gui::{Coverage, Fault, FaultKind, Gesture, Screen};

/// How the command line wants the browser run.
#[derive(Clone, Copy, Debug, Default)]
pub struct BrowserOptions {
    /// Whether it can reach only the application's own hosts.
    pub offline: bool,
    /// Whether its window is shown.
    pub headed: bool,
}

/// Drives a web application.
pub struct WebDriver {
    session: Session,
    server: Server,
    view: View,
    wants_coverage: bool,
}

/// What the driver has seen in this run.
#[derive(Default)]
struct View {
    /// Those of the page last read.
    frames: Vec<Frame>,
    offered: Vec<Choice>,
    withheld: Vec<Choice>,
    /// The state of the page last read, and where it is.
    page: (String, String),
    /// The suspicious text that has been reported.
    suspicions: HashSet<String>,
    /// A crash or freeze that the next observation will report.
    fatal: Option<Fault>,
}

impl WebDriver {
    /// Starts a browser for a config that has been validated. Widgets that match one of `filters`
    /// are never touched.
    pub fn new(config: &WebConfig, filters: &[Regex], options: BrowserOptions) -> Result<Self> {
        let server = Server::new(&config.server, &config.url)?;
        let site = Arc::new(Site::new(config, filters, &server)?);
        let session = Session::new(Browser::launch(&site, options)?, site)?;
        Ok(Self { session, server, view: View::default(), wants_coverage: false })
    }

    /// Reads the window in use, after leaving any that has nothing of the application's to show.
    fn read_page(&mut self) -> Attempt<Screen> {
        let mut logged_in_again = false;
        loop {
            if self.session.run.windows.is_empty() {
                // The application closed its only window, so a person would open it again.
                self.session.open_window()?;
                self.session.enter()?;
            }
            let frames = self.session.settle()?;
            let (main, popups) =
                (&frames[0].snapshot, self.session.run.windows.len().saturating_sub(1));
            if popups > 0 && main.widgets.is_empty() && main.text.is_empty() {
                self.session.close_window(popups);
                continue;
            }
            self.session.collect_coverage()?;
            if !self.session.is_logged_out(&main.url)? {
                return self.show_page(frames, popups);
            }
            if std::mem::replace(&mut logged_in_again, true) || !self.log_in_again()? {
                // The monkey has locked itself out. Nothing is on offer, which ends the run.
                let screen = self.show_page(frames, popups)?;
                return Ok(Screen { actions: Vec::new(), ..screen });
            }
        }
    }

    fn log_in_again(&mut self) -> Attempt<bool> {
        match self.session.enter() {
            Err(Halt::Failed(Error::Tester(_))) if self.session.run.step > 0 => Ok(false),
            entered => entered.map(|()| true),
        }
    }

    fn show_page(&mut self, frames: Vec<Frame>, popups: usize) -> Attempt<Screen> {
        let way_back = match self.session.previous_entry()? {
            Some(_) => Some(Gesture::Back),
            None => (popups > 0).then_some(Gesture::Close),
        };
        let site = &self.session.site;
        let choices = offer::on_page(site, &frames, way_back);
        let state = snapshot::state(&frames, &site.config.state);
        self.view.page = (state.clone(), site.scrub(&snapshot::place(&frames[0].snapshot.url)));
        for frame in &frames {
            self.check_text(&frame.snapshot.text);
        }
        self.view.frames = frames;
        Ok(self.show(state, choices))
    }

    fn show_dialog(&mut self) -> Screen {
        let dialog = self.session.run.dialog.clone().expect("a dialog is open");
        self.check_text(&dialog.message);
        let state = snapshot::digest(&format!("{} at {}", dialog.kind, self.view.page.0));
        self.show(state, offer::on_dialog(&self.session.site, &dialog))
    }

    fn show(&mut self, state: String, mut choices: Vec<Choice>) -> Screen {
        let window = self.session.run.windows.len().saturating_sub(1) as u32;
        for locator in choices.iter_mut().filter_map(|choice| choice.action.locator.as_mut()) {
            locator.window = window;
        }
        (self.view.offered, self.view.withheld) =
            choices.into_iter().partition(|choice| choice.withheld.is_none());
        let actions = self.view.offered.iter().map(|choice| choice.action.clone()).collect();
        Screen { state, place: self.view.page.1.clone(), actions }
    }

    /// Reports each suspicious line of `text`, once in a run.
    fn check_text(&mut self, text: &str) {
        let site = Arc::clone(&self.session.site);
        for found in site.suspicious.iter().filter_map(|pattern| pattern.find(text)) {
            let start = text[..found.start()].rfind('\n').map_or(0, |end| end + 1);
            let line = text[start..].lines().next().unwrap_or_default();
            if self.view.suspicions.insert(line.to_owned()) {
                let message = format!("suspicious text: {line}");
                self.session.report(self.session.fault(FaultKind::SuspiciousText, message));
            }
        }
    }

    fn perform(&mut self, index: usize, text: &str) -> Attempt<()> {
        let (session, frames) = (&mut self.session, &self.view.frames);
        let Choice { gesture, widget, .. } = &self.view.offered[index];
        match (gesture, *widget) {
            (Gesture::Press(key), _) => session.press(key)?,
            (Gesture::Back, _) => session.go_back()?,
            (Gesture::Close, _) if session.run.windows.len() > 1 => {
                session.close_window(session.run.windows.len() - 1);
            }
            (_, None) => session.answer_dialog(*gesture == Gesture::Accept, text),
            (_, Some((frame, position))) => {
                let holders =
                    snapshot::holders(frames, frame).map(|(outer, at)| (frames[outer].context, at));
                let target = Target {
                    context: frames[frame].context,
                    element: position.into(),
                    holders: holders.collect(),
                };
                session.operate(&target, gesture, text)?;
            }
        }
        Ok(())
    }

    /// Draws green boxes around what is offered and red ones around what is withheld.
    fn outline(&mut self, show: bool) -> Attempt<()> {
        let View { frames, offered, withheld, .. } = &self.view;
        for (index, frame) in frames.iter().enumerate() {
            let boxed = |choice: &Choice| {
                let (_, position) = choice.widget.filter(|(frame, _)| show && *frame == index)?;
                Some(json!([position, if choice.withheld.is_some() { "#e11" } else { "#1a3" }]))
            };
            let boxes: Vec<_> = withheld.iter().chain(offered).filter_map(boxed).collect();
            self.session.ask(frame.context, "outline", json!([boxes]))?;
        }
        Ok(())
    }

    fn capture(&mut self, params: Value) -> Option<Vec<u8>> {
        let reply = self.session.call_page("Page.captureScreenshot", params).ok()?;
        BASE64_STANDARD.decode(cdp::text(&reply, "/data")).ok()
    }
}

impl Driver for WebDriver {
    fn start(&mut self, setup: &RunSetup) -> Result<()> {
        self.session.close_context();
        self.server.prepare()?;
        self.view = View::default();
        self.wants_coverage = setup.coverage;
        self.session.run.real_time = setup.real_time;
        self.session.run.scripts =
            (setup.coverage && !self.server.measures_coverage()).then(Default::default);
        self.session.open_context()?;
        Ok(self.session.enter()?)
    }

    fn observe(&mut self) -> Result<Observation> {
        let mut read = self
            .view
            .fatal
            .take()
            .map_or_else(|| self.read_page(), |fault| Err(Halt::Fatal(fault)));
        // The page can move on between any two of the calls that read it.
        for _ in 0..5 {
            if let Err(Halt::Refused(_)) = read {
                read = self.read_page();
            }
        }
        let (mut screen, mut fatal) = match read {
            Ok(screen) => (Some(screen), None),
            Err(Halt::Dialog) => (Some(self.show_dialog()), None),
            Err(Halt::Fatal(fault)) => (None, Some(fault)),
            Err(halt) => return Err(halt.into()),
        };
        if let Some(crash) = self.server.crash() {
            (screen, fatal) = (None, Some(crash));
        }
        self.session.run.crashed |= fatal.is_some();
        let faults = std::mem::take(&mut self.session.run.faults).into_iter().chain(fatal);
        Ok(Observation {
            screen,
            faults: faults.map(|it| self.session.site.scrub_fault(it)).collect(),
        })
    }

    fn act(&mut self, index: usize, text: Option<&str>) -> Result<()> {
        self.session.run.step += 1;
        match self.perform(index, text.unwrap_or_default()).or_else(Halt::unless_passing) {
            Err(Halt::Fatal(fault)) => self.view.fatal = Some(fault),
            done => done?,
        }
        Ok(())
    }

    fn screenshot(&mut self) -> Option<Vec<u8>> {
        self.session.check_page().ok()?;
        self.capture(json!({"optimizeForSpeed": true}))
    }

    fn survey(&mut self) -> Survey {
        let explain = |choice: &Choice| Some((choice.action.id.clone(), choice.withheld.clone()?));
        let withheld = self.view.withheld.iter().filter_map(explain).collect();
        let picture = self
            .outline(true)
            .ok()
            .and_then(|()| self.capture(json!({"captureBeyondViewport": true})));
        let _ = self.outline(false);
        Survey { withheld, picture }
    }

    fn finish(&mut self) -> Result<Option<Coverage>> {
        let in_browser = self.session.take_coverage();
        self.session.close_context();
        match in_browser {
            None if self.wants_coverage => self.server.coverage(),
            coverage => Ok(coverage),
        }
    }
}
