//! The config made ready for one worker: its origins, secrets and patterns.

use std::collections::BTreeMap;

use regex::Regex;
use url::{Origin, Url};

use super::config::WebConfig;
use crate::driver::server::{Server, parse_url};
use crate::error::{Error, Result};
use crate::gui::Fault;

/// What the driver knows about the application before any run.
pub struct Site {
    pub config: WebConfig,
    pub url: Url,
    pub filters: Vec<Regex>,
    pub suspicious: Vec<Regex>,
    origins: Vec<Origin>,
    login_origins: Vec<Origin>,
    /// By the name of the variable.
    secrets: BTreeMap<String, String>,
    /// Each way in which a secret may be spelt, longest first.
    spellings: Vec<String>,
}

impl Site {
    pub fn new(config: &WebConfig, filters: &[Regex], server: &Server) -> Result<Self> {
        let url = server.url()?;
        let origins_of = |addresses: &[String]| -> Result<Vec<Origin>> {
            addresses.iter().map(|address| Ok(parse_url(&server.fill(address))?.origin())).collect()
        };
        let secrets: BTreeMap<_, _> = config
            .login
            .variables()
            .map(|name| Ok((name.clone(), secret(name)?)))
            .collect::<Result<_>>()?;
        let mut spellings: Vec<_> = secrets.values().flat_map(|value| spellings(value)).collect();
        spellings.sort_by_key(|spelling| std::cmp::Reverse(spelling.len()));
        Ok(Self {
            origins: [vec![url.origin()], origins_of(&config.origins)?].concat(),
            login_origins: origins_of(&config.login.origins)?,
            suspicious: config.suspicious_patterns()?,
            filters: filters.to_vec(),
            config: config.clone(),
            url,
            secrets,
            spellings,
        })
    }

    /// Whether `address` is part of the application.
    pub fn owns(&self, address: &str) -> bool {
        is_among(address, &self.origins)
    }

    /// Whether `address` belongs to a service that only logging in visits.
    pub fn is_sign_on(&self, address: &str) -> bool {
        is_among(address, &self.login_origins) && !self.owns(address)
    }

    /// The hosts that the browser needs.
    pub fn hosts(&self) -> impl Iterator<Item = String> {
        self.origins.iter().chain(&self.login_origins).filter_map(|origin| match origin {
            Origin::Tuple(_, host, _) => Some(host.to_string()),
            Origin::Opaque(_) => None,
        })
    }

    /// The value of one of the variables that the config names.
    pub fn secret(&self, variable: &str) -> &str {
        &self.secrets[variable]
    }

    /// `text` fit to be stored: without secrets, and without the origin, which differs by worker.
    pub fn scrub(&self, text: &str) -> String {
        let text = self.spellings.iter().fold(text.to_owned(), |text, it| text.replace(it, "***"));
        if !text.contains("://") {
            return text;
        }
        text.replace(&format!("{}/", self.url.origin().ascii_serialization()), "/")
    }

    /// `fault` fit to be stored, with a message of one short line.
    pub fn scrub_fault(&self, fault: Fault) -> Fault {
        let line = |text: &String| {
            let text = self.scrub(text);
            format!("{:.300}", text.lines().next().unwrap_or_default())
                .replace(char::is_control, " ")
        };
        Fault {
            message: line(&fault.message),
            stack: fault.stack.iter().map(line).collect(),
            console: fault.console.iter().map(line).collect(),
            ..fault
        }
    }
}

fn is_among(address: &str, origins: &[Origin]) -> bool {
    Url::parse(address).is_ok_and(|url| origins.contains(&url.origin()))
}

fn secret(variable: &str) -> Result<String> {
    std::env::var(variable).ok().filter(|value| !value.is_empty()).ok_or_else(|| {
        Error::input(format!(
            "logging in needs the environment variable {variable}, which is not set"
        ))
    })
}

/// As it is, as in an address or JSON, and without the scheme of an `Authorization` header.
fn spellings(secret: &str) -> Vec<String> {
    let token = secret.strip_prefix("Bearer ").or(secret.strip_prefix("Basic ")).unwrap_or(secret);
    let in_form: String = url::form_urlencoded::byte_serialize(token.as_bytes()).collect();
    let in_json = serde_json::Value::from(token).to_string();
    let in_json = in_json[1..in_json.len() - 1].to_owned();
    let mut all = vec![token.to_owned(), in_form.replace('+', "%20"), in_form, in_json];
    all.retain(|spelling| !spelling.is_empty());
    all.dedup();
    all
}
