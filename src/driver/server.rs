//! The server side of a web application: starting it, resetting it between runs, and asking it for
//! its code coverage. It knows nothing of browsers.

mod config;

pub use config::{CoverageProbe, Restore, ServerConfig};

use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::path::{Path, PathBuf};
use std::process::Command;

use url::Url;

use crate::error::{AtPath, Error, Result};
use crate::files::{copy, last_lines};
use crate::gui::{Coverage, Fault, FaultKind};
use crate::process::{self, CommandLine, ProcessTree, ScratchDir};

/// One worker's server, with a port and a folder of its own. With an empty config it stands for a
/// server that somebody else runs, and does nothing.
pub struct Server {
    config: ServerConfig,
    /// The application's address, which may hold `{port}`.
    address: String,
    port: String,
    dir: String,
    process: Option<ProcessTree>,
    scratch: ScratchDir,
}

impl Server {
    /// Chooses the port and fills the folder. Nothing runs until [`Server::prepare`].
    pub fn new(config: &ServerConfig, address: &str) -> Result<Self> {
        let scratch = ScratchDir::new()?;
        let dir = scratch.path().join("dir");
        match &config.seed_dir {
            Some(seed) => copy(seed, &dir)?,
            None => std::fs::create_dir(&dir).at(&dir)?,
        }
        let port = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))
            .and_then(|listener| listener.local_addr())
            .map_err(|error| Error::tester(format!("cannot find a free port: {error}")))?
            .port();
        Ok(Self {
            config: config.clone(),
            address: address.to_owned(),
            port: port.to_string(),
            dir: dir.display().to_string(),
            process: None,
            scratch,
        })
    }

    /// `template` with this worker's `{port}` and `{dir}`.
    pub fn fill(&self, template: &str) -> String {
        process::fill(template, &self.values())
    }

    /// The application's address for this worker.
    pub fn url(&self) -> Result<Url> {
        parse_url(&self.fill(&self.address))
    }

    /// Gets ready for a run: restores the files, starts the server unless it runs, and resets it.
    pub fn prepare(&mut self) -> Result<()> {
        if self.config.restart || self.crash().is_some() {
            self.process = None;
        }
        for Restore { from, to } in &self.config.restore {
            copy(&self.path(from), &self.path(to))?;
        }
        if let (Some(start), None) = (&self.config.start, &self.process) {
            self.process = Some(self.start(start)?);
        }
        match &self.config.reset {
            Some(reset) => self.run("reset", reset).map(drop),
            None => Ok(()),
        }
    }

    /// The fault to report if the server that we started has died.
    pub fn crash(&mut self) -> Option<Fault> {
        // A start command that ends well has left the server running in the background.
        let status = self.process.as_mut()?.exit_status().filter(|status| !status.success())?;
        let fault = Fault::new(FaultKind::Crash, format!("the server ended ({status})"));
        Some(Fault { console: last_lines(&self.log("start")), ..fault })
    }

    /// Whether the config names a source of coverage.
    pub fn measures_coverage(&self) -> bool {
        self.config.coverage.is_some()
    }

    /// The figure from the user's own command or URL, if there is one.
    pub fn coverage(&self) -> Result<Option<Coverage>> {
        let answer = match &self.config.coverage {
            None => return Ok(None),
            Some(CoverageProbe::Command(command)) => self.run("coverage", command)?,
            Some(CoverageProbe::Url(address)) => self.get(address)?,
        };
        Ok(Some(Coverage { amount: figure_in(&answer)?, pieces: Vec::new() }))
    }

    fn values(&self) -> [(&str, &str); 2] {
        [("port", &self.port), ("dir", &self.dir)]
    }

    fn path(&self, template: &str) -> PathBuf {
        self.config.working_dir.join(self.fill(template))
    }

    fn log(&self, purpose: &str) -> PathBuf {
        self.scratch.path().join(format!("{purpose}.log"))
    }

    fn command(&self, line: &CommandLine) -> Command {
        let mut command = line.command(&self.values());
        command.current_dir(&self.config.working_dir);
        command
    }

    fn start(&self, line: &CommandLine) -> Result<ProcessTree> {
        let url = self.url()?;
        let listens = || url.socket_addrs(|| None).and_then(|to| TcpStream::connect(&*to)).is_ok();
        if listens() {
            return Err(Error::tester(format!(
                "another program already listens at {url}; stop it, or use {{port}} in the start \
                 command and the url"
            )));
        }
        let log = self.log("start");
        let mut process = ProcessTree::spawn_logged(&mut self.command(line), &log)?;
        let ready = process::poll(self.config.timeout, || match process.exit_status() {
            Some(status) if !status.success() => Err(failure("start", line, status, &log)),
            _ => Ok(listens().then_some(())),
        })?;
        let silent = || format!("nothing listens at {url} after {}", self.timeout());
        ready.map(|()| process).ok_or_else(|| failure("start", line, silent(), &log))
    }

    /// Runs a command to its end, and gives its standard output.
    fn run(&self, purpose: &str, line: &CommandLine) -> Result<String> {
        let (log, output) = (self.log(purpose), self.log("output"));
        let mut command = self.command(line);
        command.stdin(std::process::Stdio::null());
        command.stdout(std::fs::File::create(&output).at(&output)?);
        command.stderr(std::fs::File::create(&log).at(&log)?);
        match ProcessTree::spawn(&mut command)?.wait(self.config.timeout)? {
            Some(status) if status.success() => Ok(last_lines(&output).join("\n")),
            Some(status) => Err(failure(purpose, line, status, &log)),
            None => Err(failure(purpose, line, format!("no end after {}", self.timeout()), &log)),
        }
    }

    fn get(&self, address: &str) -> Result<String> {
        let failed = |error: &dyn std::fmt::Display| {
            Error::tester(format!("cannot read the coverage from {address}: {error}"))
        };
        let url = self.url()?.join(&self.fill(address)).map_err(|error| failed(&error))?;
        ureq::get(url.as_str())
            .config()
            .timeout_global(Some(self.config.timeout))
            .proxy(None)
            .build()
            .call()
            .and_then(|mut reply| reply.body_mut().read_to_string())
            .map_err(|error| failed(&error))
    }

    fn timeout(&self) -> humantime::FormattedDuration {
        humantime::format_duration(self.config.timeout)
    }
}

/// Reads the address of a web application, in which `{port}` may stand for a port.
pub fn parse_url(address: &str) -> Result<Url> {
    let url = Url::parse(&process::fill(address, &[("port", "1")]));
    match url {
        Ok(url) if url.password().is_some() => Err(Error::input(
            "a url must not hold a password; name a variable under `login: (basic_auth: ...)`",
        )),
        Ok(url) if matches!(url.scheme(), "http" | "https") => Ok(url),
        Err(error) if address.contains("://") => {
            Err(Error::input(format!("`{address}` is not a url: {error}")))
        }
        _ => Err(Error::input(format!("the url `{address}` must begin with http:// or https://"))),
    }
}

/// Whether `url` names this machine.
pub fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(url::Host::Ipv4(address)) => address.is_loopback(),
        Some(url::Host::Ipv6(address)) => address.is_loopback(),
        Some(url::Host::Domain(name)) => name == "localhost" || name.ends_with(".localhost"),
        None => false,
    }
}

fn failure(purpose: &str, line: &CommandLine, why: impl std::fmt::Display, log: &Path) -> Error {
    let output: String = last_lines(log).iter().map(|line| format!("\n  {line}")).collect();
    Error::tester(format!("the {purpose} command `{line}` failed: {why}{output}"))
}

/// The number on the last line, with or without a percent sign.
fn figure_in(answer: &str) -> Result<f64> {
    let line = answer.trim().lines().last().unwrap_or_default();
    let figure = line.trim_matches(|c: char| c.is_whitespace() || "%\u{feff}".contains(c)).parse();
    figure.ok().filter(|figure: &f64| figure.is_finite() && *figure >= 0.0).ok_or_else(|| {
        Error::input(format!("the coverage probe must end with a number, but gave `{line:.80}`"))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_figure_is_the_last_line() {
        assert_eq!(figure_in("combining\r\n 81.5%\r\n\r\n").unwrap(), 81.5);
        for answer in ["", "81,5", "NaN", "-1", "TOTAL 12 3"] {
            assert!(figure_in(answer).is_err(), "{answer}");
        }
    }

    #[test]
    fn only_this_machine_is_loopback() {
        let local = |address| is_loopback(&parse_url(address).unwrap());
        assert!(local("http://127.0.0.1:{port}/") && local("http://[::1]/"));
        assert!(local("https://LOCALHOST/") && local("http://shop.localhost/"));
        assert!(!local("http://localhost.example.com/") && !local("http://localhost@example.com/"));
    }
}
