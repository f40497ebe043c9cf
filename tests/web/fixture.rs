//! A small web server, and a way to walk through its pages by action id.

use std::io::Cursor;
use std::sync::{Arc, Mutex};

use regex::Regex;
use strategy_evolver::gui::{Action, Fault, Screen};
use strategy_evolver::internals::{BrowserOptions, WebConfig, WebDriver, find_browser};
use strategy_evolver::{Driver, RunSetup};
use tiny_http::{Header, Request, Response, Server};

/// Ends the test where there is no browser.
macro_rules! needs_browser {
    () => {
        if !crate::fixture::has_browser() {
            return;
        }
    };
}
pub(crate) use needs_browser;

pub fn has_browser() -> bool {
    let found = find_browser(false).is_some();
    if !found {
        crate::common::skip_for_lack_of("Chromium");
    }
    found
}

pub type Reply = Response<Cursor<Vec<u8>>>;

pub fn html(body: &str) -> Reply {
    let page = format!("<!doctype html><link rel=icon href=data:,><body>{body}");
    Response::from_data(page).with_header(header("Content-Type: text/html; charset=utf-8"))
}

pub fn redirect(to: &str) -> Reply {
    html("").with_status_code(302).with_header(header(&format!("Location: {to}")))
}

pub fn header(line: &str) -> Header {
    line.parse().unwrap()
}

pub fn header_of<'a>(request: &'a Request, name: &'static str) -> &'a str {
    let found = request.headers().iter().find(|header| header.field.equiv(name));
    found.map_or("", |header| header.value.as_str())
}

/// A server on a port of its own.
pub struct Site {
    pub url: String,
    server: Arc<Server>,
    requests: Arc<Mutex<Vec<String>>>,
}

impl Site {
    pub fn serve(answer: impl Fn(&mut Request) -> Reply + Send + Sync + 'static) -> Self {
        let server = Arc::new(Server::http("127.0.0.1:0").unwrap());
        let url = format!("http://{}", server.server_addr());
        let site = Self { url, server: Arc::clone(&server), requests: Arc::default() };
        let (requests, answer) = (Arc::clone(&site.requests), Arc::new(answer));
        std::thread::spawn(move || {
            for mut request in server.incoming_requests() {
                requests.lock().unwrap().push(request.url().to_owned());
                let answer = Arc::clone(&answer);
                std::thread::spawn(move || {
                    let reply = answer(&mut request);
                    request.respond(reply)
                });
            }
        });
        site
    }

    /// Serves each body at its path.
    pub fn pages(pages: &[(&str, &str)]) -> Self {
        let pages: Vec<_> =
            pages.iter().map(|(path, body)| (path.to_string(), body.to_string())).collect();
        Self::serve(move |request| {
            let page = pages.iter().find(|(path, _)| request.url().split('?').next() == Some(path));
            page.map_or_else(|| html("Not found").with_status_code(404), |(_, body)| html(body))
        })
    }

    pub fn page(body: &str) -> Self {
        Self::pages(&[("/", body)])
    }

    /// The paths that have been asked for.
    pub fn requests(&self) -> Vec<String> {
        self.requests.lock().unwrap().clone()
    }

    /// Its config, with `settings` in RON, and with limits that a busy machine does not reach.
    pub fn config(&self, settings: &str) -> WebConfig {
        let mut text = format!("url: \"{}/\", {settings}", self.url);
        for limit in ["freeze_after", "request_patience"] {
            if !settings.contains(limit) {
                text = format!("{limit}: \"30s\", {text}");
            }
        }
        strategy_evolver::internals::ron_options().from_str(&format!("({text})")).unwrap()
    }

    pub fn visit(&self) -> Visit {
        Visit::new(&self.config(""), &[])
    }
}

impl Drop for Site {
    fn drop(&mut self) {
        self.server.unblock();
    }
}

pub fn driver(config: &WebConfig, filters: &[&str]) -> WebDriver {
    let filters: Vec<_> = filters.iter().map(|filter| Regex::new(filter).unwrap()).collect();
    WebDriver::new(config, &filters, BrowserOptions { offline: true, headed: false }).unwrap()
}

/// A run in which the test chooses the actions.
pub struct Visit {
    pub driver: WebDriver,
    /// Empty after a crash or freeze.
    pub screen: Screen,
    /// Those of the last observation.
    pub faults: Vec<Fault>,
}

impl Visit {
    pub fn new(config: &WebConfig, filters: &[&str]) -> Self {
        let driver = driver(config, filters);
        let mut visit = Self { driver, screen: Screen::default(), faults: Vec::new() };
        visit.restart(RunSetup::default());
        visit
    }

    pub fn restart(&mut self, setup: RunSetup) -> &mut Self {
        self.driver.start(&setup).unwrap();
        self.observe()
    }

    pub fn observe(&mut self) -> &mut Self {
        let observation = self.driver.observe().unwrap();
        (self.screen, self.faults) = (observation.screen.unwrap_or_default(), observation.faults);
        self
    }

    #[track_caller]
    pub fn act(&mut self, id: &str) -> &mut Self {
        self.perform(id, None)
    }

    #[track_caller]
    pub fn fill(&mut self, id: &str, text: &str) -> &mut Self {
        self.perform(id, Some(text))
    }

    #[track_caller]
    fn perform(&mut self, id: &str, text: Option<&str>) -> &mut Self {
        self.driver.act(self.position(id), text).unwrap();
        self.observe()
    }

    #[track_caller]
    pub fn position(&self, id: &str) -> usize {
        let position = self.screen.actions.iter().position(|action| action.id == id);
        position.unwrap_or_else(|| panic!("no {id} in {:?}; faults: {:?}", self.ids(), self.faults))
    }

    #[track_caller]
    pub fn action(&self, id: &str) -> &Action {
        &self.screen.actions[self.position(id)]
    }

    /// Asserts that the action is on offer.
    #[track_caller]
    pub fn expect(&mut self, id: &str) -> &mut Self {
        self.position(id);
        self
    }

    /// The ids on offer, but for Escape, which always is.
    pub fn ids(&self) -> Vec<&str> {
        let ids = self.screen.actions.iter().map(|action| action.id.as_str());
        ids.filter(|id| *id != "key-escape").collect()
    }

    pub fn state(&self) -> String {
        self.screen.state.clone()
    }
}

/// A script whose `show(text)` adds a button, which is how a page tells a test what happened.
pub const SHOW: &str = "<script>function show(text) {
    document.body.appendChild(document.createElement('button')).textContent = text }</script>";
