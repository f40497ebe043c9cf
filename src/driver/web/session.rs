//! The browser as it is during one run: its windows, and calls that keep handling events while
//! they wait.

use std::collections::{HashMap, HashSet, VecDeque};
use std::sync::Arc;
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use super::browser::Browser;
use super::cdp::{BROWSER, Message, text};
use super::coverage::{Library, Scripts};
use super::site::Site;
use crate::error::Error;
use crate::gui::{Fault, FaultKind};

/// Why a call gave no answer.
#[derive(Debug)]
pub enum Halt {
    /// A native dialog blocks the page.
    Dialog,
    /// The browser refused the command, mostly because the page or window it was for has gone.
    Refused(String),
    /// The page crashed or froze.
    Fatal(Fault),
    /// The run is void.
    Failed(Error),
}

impl Halt {
    /// Forgives what an action may well cause: a dialog, or the end of the page that it was on.
    pub fn unless_passing(self) -> Attempt<()> {
        if matches!(self, Self::Dialog | Self::Refused(_)) { Ok(()) } else { Err(self) }
    }
}

impl From<Error> for Halt {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

impl From<Halt> for Error {
    fn from(halt: Halt) -> Self {
        match halt {
            Halt::Dialog => Error::tester("the application keeps opening dialogs"),
            Halt::Refused(why) => Error::tester(format!("the browser refused a command: {why}")),
            Halt::Fatal(fault) => Error::tester(fault.message),
            Halt::Failed(error) => error,
        }
    }
}

pub type Attempt<T> = Result<T, Halt>;

/// A tab or pop-up.
#[derive(Default)]
pub struct Window {
    pub session: String,
    /// Also the id of its main frame.
    pub target: String,
    /// Empty until it has shown a document of its own.
    pub url: String,
    /// For each frame, the context that its scripts run in.
    pub contexts: HashMap<String, i64>,
    /// The requests, and the frames that are loading, by id.
    pub pending: HashMap<String, Pending>,
    /// Whether the main frame is on its way to another document.
    pub navigating: bool,
}

/// Something that the page is waiting for.
pub struct Pending {
    pub since: Instant,
    /// The address without its query, for a request that a script made.
    pub endpoint: Option<String>,
}

/// An open `alert`, `confirm`, `prompt` or `beforeunload` dialog.
#[derive(Clone)]
pub struct Dialog {
    pub session: String,
    pub kind: String,
    pub message: String,
}

/// Everything that is thrown away after a run.
#[derive(Default)]
pub struct Run {
    pub context: String,
    /// In the order in which they opened. The last is the one in use.
    pub windows: Vec<Window>,
    pub dialog: Option<Dialog>,
    pub crashed: bool,
    pub faults: Vec<Fault>,
    pub console: VecDeque<String>,
    /// Grows with each event after which the page may look different.
    pub activity: u64,
    /// The number of actions so far.
    pub step: u32,
    pub real_time: bool,
    /// The requests whose authentication challenge has been answered.
    pub challenged: HashSet<String>,
    /// What the page has begun to drag.
    pub dragged: Option<Value>,
    /// The last address that the page was kept from going to.
    pub blocked: Option<String>,
    /// The page at which the first login step was taken.
    pub login_place: Option<String>,
    /// Present while coverage is measured.
    pub scripts: Option<Scripts>,
}

/// One browser and its current run.
pub struct Session {
    pub browser: Browser,
    pub site: Arc<Site>,
    pub run: Run,
    /// How often each endpoint has outlasted our patience.
    pub overdue: HashMap<String, u32>,
    pub library: Library,
}

impl Session {
    /// Takes hold of every window that will open, and of the requests that need vetting.
    pub fn new(browser: Browser, site: Arc<Site>) -> Attempt<Self> {
        let login = &site.config.login;
        let every_request = login.basic_auth.is_some() || !login.headers.is_empty();
        let patterns = match every_request {
            true => json!([{}]),
            // A challenge to a request that is not intercepted opens a prompt over the page.
            false => json!(["Document", "XHR", "Fetch"].map(|kind| json!({"resourceType": kind}))),
        };
        let mut session = Self {
            browser,
            site,
            run: Run::default(),
            overdue: HashMap::new(),
            library: Library::new(),
        };
        let attach = json!({
            "autoAttach": true, "waitForDebuggerOnStart": true, "flatten": true,
            "filter": [{"type": "page"}],
        });
        session.call(BROWSER, "Target.setAutoAttach", attach)?;
        let intercept = json!({"patterns": patterns, "handleAuthRequests": true});
        session.call(BROWSER, "Fetch.enable", intercept)?;
        Ok(session)
    }

    /// Opens a blank window with no cookies, storage or cache.
    pub fn open_context(&mut self) -> Attempt<()> {
        let created = self.call(BROWSER, "Target.createBrowserContext", json!({}))?;
        let context = text(&created, "/browserContextId");
        self.run.context = context.to_owned();
        let no_downloads = json!({"behavior": "deny", "browserContextId": context});
        self.send(BROWSER, "Browser.setDownloadBehavior", no_downloads);
        self.open_window()
    }

    pub fn open_window(&mut self) -> Attempt<()> {
        let blank = json!({"url": "about:blank", "browserContextId": self.run.context});
        self.call(BROWSER, "Target.createTarget", blank)?;
        // Once this is answered, the window's preparations have taken effect.
        self.call_page("Runtime.evaluate", json!({"expression": ""})).map(drop)
    }

    /// Closes the run's windows, frozen or not, without waiting.
    pub fn close_context(&mut self) {
        let Run { context, .. } = std::mem::take(&mut self.run);
        if !context.is_empty() {
            self.send(
                BROWSER,
                "Target.disposeBrowserContext",
                json!({"browserContextId": context}),
            );
        }
    }

    pub fn close_window(&mut self, index: usize) {
        let window = self.run.windows.remove(index);
        self.run.activity += 1;
        self.send(BROWSER, "Target.closeTarget", json!({"targetId": window.target}));
    }

    /// The window in use.
    pub fn window(&self) -> Attempt<&Window> {
        self.run.windows.last().ok_or_else(|| Halt::Refused("no window is open".to_owned()))
    }

    pub fn send(&mut self, session: &str, method: &str, params: Value) -> u64 {
        self.browser.connection.send(session, method, params)
    }

    /// Calls the window in use.
    pub fn call_page(&mut self, method: &str, params: Value) -> Attempt<Value> {
        let session = self.window()?.session.clone();
        self.call(&session, method, params)
    }

    /// Sends a command and waits for its result.
    pub fn call(&mut self, session: &str, method: &str, params: Value) -> Attempt<Value> {
        let id = self.send(session, method, params);
        let started = Instant::now();
        let mut limit = self.site.config.freeze_after;
        loop {
            if session != BROWSER {
                self.check_page()?;
                let window = self.run.windows.iter().find(|window| window.session == session);
                let window = window.ok_or_else(|| Halt::Refused("the window closed".to_owned()))?;
                // The browser holds commands back until the next page has arrived.
                if window.navigating {
                    limit = limit.max(self.site.config.load_timeout);
                }
            } else {
                limit = Duration::from_secs(60);
            }
            match self.pump(started + limit)? {
                None if session == BROWSER => Err(Error::tester("the browser stopped answering"))?,
                None => return Err(Halt::Fatal(self.freeze())),
                Some(Message { id: reply, result, error, .. }) if reply == Some(id) => {
                    return error.map_or(Ok(result), |error| {
                        Err(Halt::Refused(format!("{method}: {}", text(&error, "/message"))))
                    });
                }
                Some(_) => {}
            }
        }
    }

    /// Handles the next message, and gives it. `None` means that `deadline` came first.
    pub fn pump(&mut self, deadline: Instant) -> Attempt<Option<Message>> {
        let message = self.browser.connection.receive(deadline)?;
        if let Some(event) = message.as_ref().filter(|message| message.id.is_none()) {
            self.handle(event);
        }
        Ok(message)
    }

    /// Lets time pass while the page's requests are still attended to.
    pub fn pause(&mut self, length: Duration) -> Attempt<()> {
        let deadline = Instant::now() + length;
        while self.pump(deadline)?.is_some() {}
        Ok(())
    }

    /// Halts if the page cannot answer.
    pub fn check_page(&self) -> Attempt<()> {
        if self.run.crashed {
            return Err(Halt::Fatal(self.fault(FaultKind::Crash, "the page crashed")));
        }
        if self.run.dialog.is_some() { Err(Halt::Dialog) } else { Ok(()) }
    }

    /// A fault with the console output that led up to it.
    pub fn fault(&self, kind: FaultKind, message: impl Into<String>) -> Fault {
        Fault { console: self.run.console.iter().cloned().collect(), ..Fault::new(kind, message) }
    }

    fn freeze(&self) -> Fault {
        let navigating = self.window().is_ok_and(|window| window.navigating);
        let message =
            if navigating { "the page never loaded" } else { "the page stopped answering" };
        self.fault(FaultKind::Freeze, message)
    }
}
