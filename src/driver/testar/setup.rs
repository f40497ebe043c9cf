//! Finds the user's settings in their installation, and checks them before anything runs.

use std::path::{Path, PathBuf};
use std::time::Duration;

use regex::Regex;
use serde::{Deserialize, Serialize};

use crate::driver::server::{self, ServerConfig};
use crate::error::{AtPath, Error, Result, nearest};
use crate::files::{self, Properties};
use crate::process;

/// The settings that TESTAR ships for any web application.
const GENERIC_WEB: &str = "webdriver_generic";
/// The site to which those settings are confined as shipped.
const SHIPPED_DOMAIN: &str = "www.ou.nl";
pub(super) const SETTINGS_FILE: &str = "test.settings";
/// The extension of the file whose name selects a settings folder.
pub(super) const MARKER: &str = "sse";

/// The `Testar` application of a config.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct TestarConfig {
    /// The installation: the folder that holds `bin` and `lib`.
    pub dir: PathBuf,
    /// A folder under `bin/settings`. By default the generic web settings if there is a `url`, and
    /// else those last chosen in TESTAR.
    pub settings: Option<String>,
    /// A web application to open in place of the one that the settings name.
    pub url: Option<String>,
    /// How to start and reset that application's server.
    pub server: ServerConfig,
    /// How long TESTAR may take to start, to start the application, or for one action.
    #[serde(with = "humantime_serde")]
    pub timeout: Duration,
    /// Where TESTAR writes its own reports, for one command. Without it, TESTAR keeps nothing.
    #[serde(skip)]
    pub reports: Option<PathBuf>,
}

impl Default for TestarConfig {
    fn default() -> Self {
        Self {
            dir: PathBuf::new(),
            settings: None,
            url: None,
            server: ServerConfig::default(),
            timeout: Duration::from_secs(180),
            reports: None,
        }
    }
}

impl TestarConfig {
    /// Makes relative paths start from `base`.
    pub fn resolve_paths(&mut self, base: &Path) {
        self.dir = base.join(&self.dir);
        self.server.resolve_paths(base);
    }

    /// The name of the settings folder that this stands for now.
    pub fn settings_name(&self) -> Result<String> {
        settings_name(&home(&self.dir)?.join("bin").join("settings"), self)
    }
}

impl std::fmt::Display for TestarConfig {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        let settings = self.settings.as_deref().unwrap_or("as last chosen");
        let application = self.url.as_deref().unwrap_or("the application");
        write!(f, "{application} through TESTAR (settings {settings})")
    }
}

/// What the command adds to the config.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// Widgets never to touch, beyond those that the settings filter.
    pub filters: Vec<Regex>,
    /// Whether the browser may reach only the application's own host.
    pub offline: bool,
    /// Whether the application may be on another machine.
    pub allow_remote: bool,
    /// Whether to use the user's own screen.
    pub headed: bool,
}

/// A checked installation and settings folder.
#[derive(Clone, Debug)]
pub struct Setup {
    pub(super) config: TestarConfig,
    pub(super) options: Options,
    pub(super) home: PathBuf,
    pub(super) name: String,
    pub(super) settings: Properties,
    /// The folder and class of the user's protocol.
    pub(super) protocol: (String, String),
    /// The parts of `SUTConnectorValue`, for a web application.
    pub(super) web: Option<Vec<String>>,
}

impl Setup {
    /// Reads the settings that `config` names.
    pub fn load(config: &TestarConfig, options: Options) -> Result<Self> {
        let home = home(&config.dir)?;
        let name = config.settings_name()?;
        let file = home.join("bin").join("settings").join(&name).join(SETTINGS_FILE);
        let mut settings = files::read_properties(&file, encoding_rs::UTF_8)?;
        if settings.get("WebDomainsAllowed").is_some_and(|domains| domains == SHIPPED_DOMAIN)
            && config.url.is_some()
        {
            // They would forbid every path of the application. TESTAR adds its host itself.
            settings.extend(
                ["WebDomainsAllowed", "WebPathsAllowed"].map(|key| (key.into(), String::new())),
            );
        }
        let protocol = protocol(&settings).map_err(|why| Error::in_file(&file, why))?;
        let web = web_connector(&settings, config).map_err(|why| Error::in_file(&file, why))?;
        let setup = Self { config: config.clone(), options, home, name, settings, protocol, web };
        setup.check_reach()?;
        Ok(setup)
    }

    /// The web application's address, which may hold `{port}`.
    pub fn url(&self) -> Option<&str> {
        self.web.as_ref()?.iter().map(String::as_str).find(|part| is_address(part))
    }

    /// Whether workers would share a mouse, a device or a server, so that only one may run.
    pub fn is_exclusive(&self) -> bool {
        !(self.has_own_display() && self.web.is_some()) || self.config.server.is_shared()
    }

    pub(super) fn has_own_display(&self) -> bool {
        cfg!(target_os = "linux") && !self.options.headed
    }

    /// Whether we, and not TESTAR, say how Chromium is started.
    pub(super) fn has_own_browser(&self) -> bool {
        let other = |part: &String| {
            !is_address(part) && ["firefox", "msedge"].iter().any(|name| part.contains(name))
        };
        cfg!(target_os = "linux") && self.web.as_ref().is_some_and(|web| !web.iter().any(other))
    }

    fn check_reach(&self) -> Result<()> {
        if self.options.offline && !self.has_own_browser() {
            return Err(Error::input("with --testar, --offline needs Chromium on Linux"));
        }
        let Some(address) = self.url().filter(|address| !address.starts_with("file:")) else {
            return match self.config.server.start {
                Some(_) => {
                    Err(Error::input("`server: (start: ...)` needs a web application's url"))
                }
                None => Ok(()),
            };
        };
        self.config.server.validate(address)?;
        if self.options.allow_remote || server::is_loopback(&server::parse_url(address)?) {
            return Ok(());
        }
        Err(Error::input(format!(
            "TESTAR (settings {}) would click everything at {address}, which is not on this \
             machine; name your application with --url, or add --allow-remote if this one is yours",
            self.name
        )))
    }
}

/// As TESTAR tells the address from the other parts of a connector.
pub(super) fn is_address(part: &str) -> bool {
    ["http://", "https://", "file://", "ftp://"].iter().any(|scheme| part.starts_with(scheme))
}

/// `dir`, or its parent if it is the `bin` folder from which TESTAR is started.
fn home(dir: &Path) -> Result<PathBuf> {
    let dir = std::path::absolute(dir).at(dir)?;
    (dir.ancestors().take(2))
        .find(|home| home.join("bin").join("testar.bat").exists() && home.join("lib").is_dir())
        .map(Path::to_owned)
        .ok_or_else(|| {
            Error::in_file(&dir, "not a TESTAR installation (with bin/testar.bat and lib)")
        })
}

fn settings_name(folder: &Path, config: &TestarConfig) -> Result<String> {
    let (mut names, mut marked) = (Vec::new(), Vec::new());
    for entry in std::fs::read_dir(folder).at(folder)? {
        let name = entry.at(folder)?.file_name().to_string_lossy().into_owned();
        match name.rsplit_once('.') {
            _ if folder.join(&name).join(SETTINGS_FILE).exists() => names.push(name),
            Some((stem, MARKER)) => marked.push(stem.to_owned()),
            _ => {}
        }
    }
    names.sort();
    let wanted = match (&config.settings, &config.url, marked.as_slice()) {
        (Some(name), ..) | (None, None, [name]) => Some(name.as_str()),
        (None, Some(_), _) => Some(GENERIC_WEB),
        _ => None,
    };
    let problem = match wanted {
        Some(name) if names.iter().any(|known| known == name) => return Ok(name.to_owned()),
        Some(name) => match nearest(name, names.iter().map(String::as_str)) {
            Some(near) => format!("no settings `{name}` (did you mean `{near}`?)"),
            None => format!("no settings `{name}`"),
        },
        None => "no settings are chosen".to_owned(),
    };
    let names = names.join(", ");
    Err(Error::in_file(folder, format!("{problem}; --testar-settings takes one of: {names}")))
}

fn protocol(settings: &Properties) -> Result<(String, String), String> {
    let value = settings.get("ProtocolClass").map_or("", String::as_str);
    let is_name = |name: &str, signs: &str| {
        !name.trim_matches('.').is_empty()
            && name.chars().all(|c| c.is_alphanumeric() || signs.contains(c))
    };
    match (value.split_once('/'), value.rsplit_once('/')) {
        (Some((folder, _)), Some((_, class)))
            if is_name(folder, "_-. ") && is_name(class, "_$.") =>
        {
            Ok((folder.to_owned(), class.to_owned()))
        }
        _ => Err(format!("ProtocolClass must be FOLDER/CLASS, but is `{value}`")),
    }
}

fn web_connector(
    settings: &Properties,
    config: &TestarConfig,
) -> Result<Option<Vec<String>>, String> {
    let get = |key| settings.get(key).map_or("", String::as_str);
    let mut parts = process::split_at_spaces(get("SUTConnectorValue")).unwrap_or_default();
    // It is the protocol's class that makes TESTAR open a browser, whatever the connector says.
    let starts_with_address = parts.first().is_some_and(|part| is_address(part));
    if get("SUTConnector") != "WEB_DRIVER" && !starts_with_address {
        return match config.url {
            Some(_) => Err("--url needs settings with SUTConnector = WEB_DRIVER".to_owned()),
            None => Ok(None),
        };
    }
    if let Some(url) = &config.url {
        parts.retain(|part| !is_address(part) && !part.ends_with(".html"));
        parts.push(url.replace('"', "%22"));
        if !is_address(url) {
            return Err(format!("the url `{url}` must begin with http:// or https://"));
        }
    }
    match parts.iter().filter(|part| is_address(part) || part.ends_with(".html")).count() {
        1 => Ok(Some(parts)),
        _ => Err("SUTConnectorValue must hold one address, with its quotes closed".to_owned()),
    }
}
