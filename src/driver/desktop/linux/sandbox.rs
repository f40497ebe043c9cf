//! A running sandbox. All that it writes is in its own memory, which we reach through `/proc`, so
//! nothing is left of it however it ends.

use std::io::{self, BufRead, BufReader, Write};
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::path::PathBuf;
use std::process::Command;
use std::time::Duration;

use command_fds::{CommandFdExt, FdMapping};

use super::blueprint::Blueprint;
use crate::error::{Error, Result};
use crate::process::{ProcessTree, poll};

/// A private desktop in which the application can be started. Dropping it ends all that is in it.
pub struct Sandbox {
    /// Both ends of the talk with `session.sh`.
    control: BufReader<UnixStream>,
    partial_line: Vec<u8>,
    root: PathBuf,
    accessibility_socket: String,
    launches: u32,
    exit_status: Option<i32>,
    _processes: ProcessTree,
}

impl Sandbox {
    /// Makes the sandbox and waits until its desktop is up.
    pub fn new(blueprint: &Blueprint, timeout: Duration) -> Result<Self> {
        let mut command = blueprint.command();
        let control = attach(&mut command).map_err(refusal)?;
        let processes = ProcessTree::spawn(&mut command)?;
        // It holds the far end of `control` open.
        drop(command);
        let mut sandbox = Self {
            control: BufReader::new(control),
            partial_line: Vec::new(),
            root: PathBuf::new(),
            accessibility_socket: String::new(),
            launches: 0,
            exit_status: None,
            _processes: processes,
        };
        sandbox.await_desktop(timeout)?;
        Ok(sandbox)
    }

    fn await_desktop(&mut self, timeout: Duration) -> Result<()> {
        let mut complaints = Vec::new();
        let ready = poll(timeout, || {
            while let Some(line) = self.next_line()? {
                if let Some((_, rest)) = line.split_once("\"child-pid\":") {
                    self.root = format!("/proc/{}/root", rest.trim_matches([' ', ','])).into();
                } else if line.starts_with("ready ") {
                    let path = line.split([':', ',']).find_map(|part| part.strip_prefix("path="));
                    return Ok(path.map(str::to_owned));
                } else if !line.starts_with(['{', '}', '"']) {
                    complaints.push(line);
                }
            }
            Ok(None)
        });
        self.accessibility_socket = match ready {
            Ok(Some(socket)) => socket,
            Err(Error::Interrupted) => return Err(Error::Interrupted),
            _ if complaints.is_empty() => return Err(refusal("its desktop did not come up")),
            _ => return Err(refusal(complaints.join("\n"))),
        };
        Ok(())
    }

    /// The next whole line from the sandbox, if one has arrived.
    fn next_line(&mut self) -> Result<Option<String>> {
        match self.control.read_until(b'\n', &mut self.partial_line) {
            Err(error) if error.kind() == io::ErrorKind::WouldBlock => Ok(None),
            Ok(0) | Err(_) => Err(Error::tester("the desktop sandbox ended unexpectedly")),
            Ok(_) => {
                let line = std::mem::take(&mut self.partial_line);
                Ok(Some(String::from_utf8_lossy(&line).trim().to_owned()))
            }
        }
    }

    /// Where a path of the sandbox is for us. Open it before the application starts, which could
    /// put a link there.
    pub fn path(&self, inside: &str) -> PathBuf {
        self.root.join(inside.trim_start_matches('/'))
    }

    /// The socket of the accessibility bus.
    pub fn accessibility_socket(&self) -> PathBuf {
        self.path(&self.accessibility_socket)
    }

    /// Starts the application, after killing what is left of it.
    pub fn launch(&mut self) -> Result<()> {
        self.launches += 1;
        self.exit_status = None;
        let line = format!("{}\n", self.launches);
        self.control.get_mut().write_all(line.as_bytes()).map_err(Error::tester)
    }

    /// How the application ended, if it has: its exit status, or 128 plus the signal.
    pub fn exit_status(&mut self) -> Result<Option<i32>> {
        while let Some(line) = self.next_line()? {
            if let Some(status) = line.strip_prefix(&format!("exit {} ", self.launches)) {
                self.exit_status = status.parse().ok();
            }
        }
        Ok(self.exit_status)
    }
}

/// Gives `command` the descriptors that it expects. Returns our end of its input and output.
fn attach(command: &mut Command) -> io::Result<UnixStream> {
    let (ours, theirs) = UnixStream::pair()?;
    ours.set_nonblocking(true)?;
    let theirs = OwnedFd::from(theirs);
    let (passwd, mut writer) = io::pipe()?;
    writer.write_all(Blueprint::passwd().as_bytes())?;
    command.stdin(theirs.try_clone()?).stdout(theirs.try_clone()?).stderr(theirs.try_clone()?);
    let mappings = [(theirs, 3), (passwd.into(), 4)]
        .map(|(parent_fd, child_fd)| FdMapping { parent_fd, child_fd });
    command.fd_mappings(mappings.into()).map_err(io::Error::other)?;
    Ok(ours)
}

fn refusal(cause: impl std::fmt::Display) -> Error {
    Error::tester(format!(
        "cannot make a sandbox, and no desktop application is tested without one: {cause}\n\
         It needs bubblewrap 0.7 or later, and the right to create user namespaces, which \
         containers and AppArmor may withhold."
    ))
}
