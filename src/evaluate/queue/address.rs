//! Where the server is, and how to prove who we are. Nothing here touches the network.

use std::net::IpAddr;
use std::path::{Path, PathBuf};

use async_nats::{ConnectOptions, ServerAddr};

use crate::error::{Error, Result};
use crate::files::{self, MIB};
use crate::process::QUEUE_VARIABLES;

/// A server that may be used, with its credentials. It prints without them.
pub struct Address {
    pub(super) server: ServerAddr,
    login: Option<Login>,
    /// The files of a client certificate and of its key.
    certificate: Option<(PathBuf, PathBuf)>,
    /// The file of the authority that signed the server's certificate, if not one of the system's.
    authority: Option<PathBuf>,
}

enum Login {
    Password { user: String, password: String },
    Token(String),
}

impl Address {
    /// Checks `url`, and takes the credentials from the environment.
    pub fn new(url: &str) -> Result<Self> {
        Self::checked(url, |name| std::env::var(format!("{QUEUE_VARIABLES}{name}")).ok())
    }

    fn checked(url: &str, variable: impl Fn(&str) -> Option<String>) -> Result<Self> {
        let variable = |name: &str| variable(name).filter(|value| !value.is_empty());
        let secret = |name: &str| match variable(&format!("{name}_FILE")) {
            Some(file) => files::read_text(Path::new(&file), MIB)
                .map(|text| Some(text.trim_end_matches('\n').to_owned())),
            None => Ok(variable(name)),
        };
        let password = both(("USER", variable("USER")), ("PASSWORD", secret("PASSWORD")?))?;
        let login = password.map(|(user, password)| Login::Password { user, password });
        let certificate = both(("CERT", variable("CERT")), ("KEY", variable("KEY")))?;
        let address = Self {
            server: parse(url)?,
            login: login.or(secret("TOKEN")?.map(Login::Token)),
            certificate: certificate.map(|(certificate, key)| (certificate.into(), key.into())),
            authority: variable("CA").map(PathBuf::from),
        };
        let lack = if address.is_loopback() {
            return Ok(address);
        } else if !address.server.tls_required() {
            "TLS: give it a certificate, and write tls:// for nats://".to_owned()
        } else if address.login.is_none() && address.certificate.is_none() {
            format!("credentials: {}", credentials_advice())
        } else {
            return Ok(address);
        };
        Err(Error::input(format!("{address} is not on this machine, so it needs {lack}")))
    }

    fn is_loopback(&self) -> bool {
        let host = self.server.host();
        host.eq_ignore_ascii_case("localhost")
            || host.parse().is_ok_and(|ip: IpAddr| ip.is_loopback())
    }

    /// Whether the server must be one that asks its clients to log in.
    pub(super) fn needs_login(&self) -> bool {
        !self.is_loopback() && self.certificate.is_none()
    }

    pub(super) fn options(&self) -> ConnectOptions {
        let mut options = match &self.login {
            Some(Login::Password { user, password }) => {
                ConnectOptions::with_user_and_password(user.clone(), password.clone())
            }
            Some(Login::Token(token)) => ConnectOptions::with_token(token.clone()),
            None => ConnectOptions::new(),
        };
        if let Some((certificate, key)) = self.certificate.clone() {
            options = options.add_client_certificate(certificate, key);
        }
        if let Some(authority) = self.authority.clone() {
            options = options.add_root_certificates(authority);
        }
        // A cluster names its other servers, which must not be reached in the clear.
        if self.server.tls_required() { options } else { options.ignore_discovered_servers() }
    }
}

impl std::fmt::Display for Address {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str(self.server.as_url_str())
    }
}

pub(super) fn credentials_advice() -> String {
    format!("set {0}USER and {0}PASSWORD, or {0}TOKEN", QUEUE_VARIABLES)
}

/// No message repeats the text, which may hold a password.
fn parse(url: &str) -> Result<ServerAddr> {
    if url.contains('@') {
        return Err(Error::input(format!(
            "--queue must not hold credentials, which other users can read in the list of \
             processes; {}",
            credentials_advice()
        )));
    }
    let is_plain = |server: &ServerAddr| {
        !server.is_websocket() && !server.host().is_empty() && !url.contains(['?', '#', ','])
    };
    url.parse().ok().filter(is_plain).ok_or_else(|| {
        Error::input("--queue must be like nats://127.0.0.1:4222 or tls://queue.example:4222")
    })
}

/// Two variables, each with its name, that are of use only together.
fn both(
    (first_name, first): (&str, Option<String>),
    (second_name, second): (&str, Option<String>),
) -> Result<Option<(String, String)>> {
    if first.is_some() != second.is_some() {
        return Err(Error::input(format!(
            "set both {QUEUE_VARIABLES}{first_name} and {QUEUE_VARIABLES}{second_name}, or neither"
        )));
    }
    Ok(first.zip(second))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn refusal(url: &str, set: &[&str]) -> Option<String> {
        let variable = |name: &str| set.contains(&name).then(|| "hunter2".to_owned());
        Address::checked(url, variable).err().map(|error| error.to_string())
    }

    #[test]
    fn beyond_loopback_tls_and_credentials_are_required() {
        for url in ["nats://127.0.0.1:4222", "127.0.0.2", "nats://[::1]:1", "nats://LocalHost"] {
            assert_eq!(refusal(url, &[]), None, "{url}");
        }
        for host in ["queue.invalid", "192.0.2.1", "[2001:db8::1]", "localhost.invalid"] {
            let (plain, tls) = (format!("nats://{host}"), format!("tls://{host}"));
            assert!(refusal(&plain, &["TOKEN"]).unwrap().contains("needs TLS"));
            assert!(refusal(host, &["TOKEN"]).unwrap().contains("needs TLS"));
            assert!(refusal(&tls, &["CA"]).unwrap().contains("needs credentials"));
            for credentials in [&["TOKEN"][..], &["USER", "PASSWORD"], &["CERT", "KEY"]] {
                assert_eq!(refusal(&tls, credentials), None);
            }
        }
    }

    #[test]
    fn mistakes_are_named_and_secrets_are_not() {
        for (url, set, words) in [
            ("nats://me:hunter2@127.0.0.1", &[][..], "must not hold credentials"),
            ("nats://127.0.0.1?token=hunter2", &[], "must be like"),
            ("http://127.0.0.1", &[], "must be like"),
            ("", &[], "must be like"),
            ("nats://127.0.0.1", &["PASSWORD"], "set both EVOLVE_QUEUE_USER and"),
        ] {
            let refusal = refusal(url, set).unwrap();
            assert!(refusal.contains(words) && !refusal.contains("hunter2"), "{refusal}");
        }
    }
}
