//! The settings of a web application.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use regex::Regex;
use serde::{Deserialize, Serialize};

use super::input::Key;
use crate::driver::server::{ServerConfig, is_loopback, parse_url};
use crate::error::{Error, Result};

/// How to reach, read and reset a web application. It names secrets, and never holds one.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct WebConfig {
    /// Where each run begins. `{port}` is the worker's own port.
    pub url: String,
    /// Further origins that belong to the application and are explored.
    pub origins: Vec<String>,
    /// How to start and reset the server.
    pub server: ServerConfig,
    /// How to log in.
    pub login: Login,
    /// The browser's program. By default it is looked for on the `PATH`.
    pub browser: Option<PathBuf>,
    /// Whether to accept any certificate, such as a self-signed one.
    pub trust_certificate: bool,
    /// The width and height of the window's contents.
    pub viewport: (u32, u32),
    /// The keys on offer on every screen.
    pub keys: Vec<String>,
    /// Regular expressions for text that is a fault.
    pub suspicious_text: Vec<String>,
    /// What tells states apart.
    pub state: StateConfig,
    /// Whether the application's short timers fire at once instead of being waited for.
    pub fast_timers: bool,
    /// A fixed wait after each action, instead of watching the page's timers and changes.
    #[serde(with = "humantime_serde")]
    pub wait: Option<Duration>,
    /// How long a request is waited for before it is taken to be a stream or a long poll.
    #[serde(with = "humantime_serde")]
    pub request_patience: Duration,
    /// How long a page may be deaf before that is a freeze.
    #[serde(with = "humantime_serde")]
    pub freeze_after: Duration,
    /// How long a page may take to load before that is a freeze.
    #[serde(with = "humantime_serde")]
    pub load_timeout: Duration,
}

/// What goes into a state besides the set of role paths.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct StateConfig {
    /// Whether the address's path and hash route count.
    pub address: bool,
    /// The query parameters whose values count.
    pub query: Vec<String>,
    /// Whether the widgets' names count.
    pub names: bool,
    /// A CSS selector for parts of the page whose widgets do not count.
    pub ignore: Option<String>,
}

/// The ways to log in, which may be combined.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Login {
    /// Where the steps begin, if not at the application's `url`. It may be relative to that.
    pub url: Option<String>,
    /// What a person does to log in.
    pub steps: Vec<LoginStep>,
    /// A CSS selector that matches only when logged out. By default, being back at the page of the
    /// first step, or having lost one of `cookies`, is the sign.
    pub logged_out: Option<String>,
    /// For each cookie's name, the environment variable that holds its value.
    pub cookies: BTreeMap<String, String>,
    /// For each request header's name, the environment variable that holds its value.
    pub headers: BTreeMap<String, String>,
    /// The answer to an HTTP authentication challenge.
    pub basic_auth: Option<BasicAuth>,
    /// Origins that logging in passes through, as with single sign-on. They are not explored.
    pub origins: Vec<String>,
}

/// One step of logging in. Each waits for its element, which a CSS selector names.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub enum LoginStep {
    /// Types text that is no secret.
    Type {
        /// The field.
        into: String,
        /// What to type.
        text: String,
    },
    /// Types the value of an environment variable.
    Secret {
        /// The field.
        into: String,
        /// The variable's name.
        env: String,
    },
    /// Clicks.
    Click(String),
    /// Only waits.
    WaitFor(String),
}

/// Credentials for HTTP authentication.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct BasicAuth {
    /// The user's name.
    pub user: String,
    /// The environment variable that holds the password.
    pub password_env: String,
}

const SUSPICIOUS_TEXT: [&str; 5] = [
    r"Traceback \(most recent call last\)",
    r"\b(NullPointer|NullReference|IndexOutOfBounds|SQL)Exception\b",
    r"\b(Fatal error|TypeError|ReferenceError): ",
    r"SQLSTATE\[|error in your SQL syntax",
    r"\[object Object\]",
];

impl Default for WebConfig {
    fn default() -> Self {
        Self {
            url: String::new(),
            origins: Vec::new(),
            server: ServerConfig::default(),
            login: Login::default(),
            browser: None,
            trust_certificate: false,
            viewport: (1280, 900),
            keys: vec!["Escape".to_owned()],
            suspicious_text: SUSPICIOUS_TEXT.map(String::from).to_vec(),
            state: StateConfig::default(),
            fast_timers: true,
            wait: None,
            request_patience: Duration::from_secs(5),
            freeze_after: Duration::from_secs(10),
            load_timeout: Duration::from_secs(30),
        }
    }
}

impl Default for StateConfig {
    fn default() -> Self {
        Self { address: true, query: Vec::new(), names: false, ignore: None }
    }
}

impl WebConfig {
    /// The defaults for the application at `url`.
    pub fn at(url: impl Into<String>) -> Self {
        Self { url: url.into(), ..Self::default() }
    }

    /// Anchors relative paths at `folder`, the one that holds the config.
    pub fn resolve_paths(&mut self, folder: &Path) {
        self.server.resolve_paths(folder);
        // A bare name is looked for on the PATH.
        if let Some(browser) = self.browser.as_mut().filter(|path| path.components().count() > 1) {
            *browser = folder.join(&browser);
        }
    }

    /// Checks everything that can be checked without a browser.
    pub fn validate(&self, allow_remote: bool) -> Result<()> {
        self.server.validate(&self.url)?;
        for address in self.origins.iter().chain([&self.url]) {
            if !is_loopback(&parse_url(address)?) && !allow_remote {
                return Err(Error::input(format!(
                    "{address} is not on this machine, and the monkey will change data there; \
                     pass --allow-remote if it is a test system of your own"
                )));
            }
        }
        self.login.origins.iter().try_for_each(|origin| parse_url(origin).map(drop))?;
        self.keys.iter().try_for_each(|key| Key::named(key).map(drop))?;
        self.suspicious_patterns()?;
        if ![self.viewport.0, self.viewport.1].iter().all(|side| (100..=8000).contains(side)) {
            return Err(Error::input("each side of `viewport` must be from 100 to 8000 pixels"));
        }
        let limits = [self.request_patience, self.freeze_after, self.load_timeout];
        let sensible = Duration::from_millis(10)..=Duration::from_secs(3600);
        if !limits.iter().chain(&self.wait).all(|limit| sensible.contains(limit)) {
            return Err(Error::input("each wait and time limit must be from 10ms to 1h"));
        }
        Ok(())
    }

    pub(super) fn suspicious_patterns(&self) -> Result<Vec<Regex>> {
        let compile = |pattern: &String| {
            Regex::new(pattern).map_err(|error| Error::input(format!("suspicious_text: {error}")))
        };
        self.suspicious_text.iter().map(compile).collect()
    }
}

impl Login {
    /// The names of the environment variables that hold secrets.
    pub fn variables(&self) -> impl Iterator<Item = &String> {
        let typed = self.steps.iter().filter_map(|step| match step {
            LoginStep::Secret { env, .. } => Some(env),
            _ => None,
        });
        let password = self.basic_auth.iter().map(|auth| &auth.password_env);
        typed.chain(password).chain(self.cookies.values()).chain(self.headers.values())
    }
}

impl LoginStep {
    /// The CSS selector of the step's element.
    pub fn selector(&self) -> &str {
        match self {
            Self::Type { into, .. } | Self::Secret { into, .. } => into,
            Self::Click(selector) | Self::WaitFor(selector) => selector,
        }
    }
}
