//! Our end of the link to the protocol in `integrations/testar`, which `docs/testar.md` specifies.
//! It runs over the JVM's standard input and output, which no other user or host can reach.

use std::collections::VecDeque;
use std::io::{BufRead, BufReader, PipeReader, Read, Write};
use std::process::{ChildStdin, Command, Stdio};
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use super::screen::Report;
use crate::error::{Error, Result};
use crate::files::MIB;
use crate::interrupt;
use crate::process::ProcessTree;

const VERSION: u32 = 1;
const LONGEST_LINE: u64 = 32 * MIB;
/// How much of TESTAR's own output is kept to explain a failure.
const LOG_LINES: usize = 12;
const LOG_WIDTH: usize = 300;

/// What we send.
#[derive(Serialize)]
#[serde(tag = "type", rename_all = "lowercase")]
pub enum Request<'a> {
    Hello {
        version: u32,
        mark: &'a str,
    },
    Start {
        actions: u32,
    },
    Act {
        index: usize,
        #[serde(skip_serializing_if = "Option::is_none")]
        text: Option<&'a str>,
    },
    Screenshot,
    Finish,
}

/// What the protocol sends.
#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "lowercase")]
pub enum Reply {
    Hello { version: u32 },
    Ready,
    Screen(Report),
    Screenshot { png: Option<String> },
    Failed { message: String },
    Interrupted,
}

type Log = Arc<Mutex<VecDeque<String>>>;

/// A running TESTAR. Dropping it ends the JVM and all that it started.
pub struct Link {
    requests: Option<ChildStdin>,
    replies: Receiver<serde_json::Result<Reply>>,
    log: Log,
    patience: Duration,
    jvm: ProcessTree,
}

impl Link {
    /// Starts `command`, and waits until it is ready for a run. Any reply may take `patience`.
    pub fn open(mut command: Command, patience: Duration) -> Result<Self> {
        let (output, writer) = std::io::pipe().map_err(Error::tester)?;
        command.stdin(Stdio::piped()).stderr(writer.try_clone().map_err(Error::tester)?);
        let mut jvm = ProcessTree::spawn(command.stdout(writer))?;
        // It holds the pipe's other end, which would hide the end of the output.
        drop(command);

        let mark = format!("evolve-{:032x} ", rand::random::<u128>());
        let (sender, replies) = std::sync::mpsc::channel();
        let log = Log::default();
        std::thread::spawn({
            let (mark, log) = (mark.clone(), log.clone());
            move || sort_output(output, &mark, &sender, &log)
        });
        let mut link = Self { requests: jvm.child().stdin.take(), replies, log, patience, jvm };
        link.send(&Request::Hello { version: VERSION, mark: &mark });
        match link.receive()? {
            Reply::Hello { version: VERSION } => link.await_ready().map(|()| link),
            Reply::Hello { version } => Err(Error::input(format!(
                "TESTAR's protocol speaks version {version} of the link, and this evolve {VERSION}"
            ))),
            _ => Err(link.out_of_turn()),
        }
    }

    /// Sends `request`. If TESTAR is gone, the next [`Link::receive`] says so, and why.
    pub fn send(&mut self, request: &Request) {
        let line = serde_json::to_string(request).expect("a request is plain data") + "\n";
        if let Some(requests) = &mut self.requests {
            let _ = requests.write_all(line.as_bytes());
        }
    }

    /// Waits for the next reply.
    pub fn receive(&mut self) -> Result<Reply> {
        let started = Instant::now();
        let mut ended = false;
        loop {
            interrupt::check()?;
            let problem = match self.replies.recv_timeout(Duration::from_millis(100)) {
                Ok(Ok(Reply::Failed { message })) => return Err(Error::tester(message)),
                Ok(Ok(Reply::Interrupted)) => {
                    interrupt::request();
                    continue;
                }
                Ok(Ok(reply)) => return Ok(reply),
                Ok(Err(error)) => format!("sent a message that cannot be read ({error})"),
                // The exit status says nothing: it is 0 after most failures.
                Err(error) if ended || error == RecvTimeoutError::Disconnected => "stopped".into(),
                Err(_) if started.elapsed() > self.patience => {
                    format!("did not answer in {}", humantime::format_duration(self.patience))
                }
                Err(_) => {
                    // A child may keep the pipe open. One more turn collects the last lines.
                    ended = self.jvm.exit_status().is_some();
                    continue;
                }
            };
            return Err(self.failure(&problem));
        }
    }

    /// Waits until the last run is wound up and another can start.
    pub fn await_ready(&mut self) -> Result<()> {
        match self.receive()? {
            Reply::Ready => Ok(()),
            _ => Err(self.out_of_turn()),
        }
    }

    /// The error for a reply that does not fit the request.
    pub fn out_of_turn(&self) -> Error {
        self.failure("sent a message out of turn")
    }

    /// Lets a TESTAR that is between runs close its session, and with it its state model.
    pub fn close(mut self) {
        self.requests = None;
        let _ = self.jvm.wait(self.patience);
    }

    fn failure(&self, problem: &str) -> Error {
        let log = self.log.lock().expect("the log's writer does not panic");
        let lines: String = log.iter().map(|line| format!("\n  {line}")).collect();
        Error::tester(format!("TESTAR {problem}. Its last output:{lines}"))
    }
}

/// Passes on the lines that start with `mark`, and keeps the last of the others.
fn sort_output(
    output: PipeReader,
    mark: &str,
    replies: &Sender<serde_json::Result<Reply>>,
    log: &Log,
) {
    let mut output = BufReader::new(output);
    let mut bytes = Vec::new();
    while (&mut output).take(LONGEST_LINE).read_until(b'\n', &mut bytes).is_ok_and(|read| read > 0)
    {
        let line = String::from_utf8_lossy(&bytes);
        if let Some(message) = line.strip_prefix(mark) {
            let _ = replies.send(serde_json::from_str(message));
        } else if !line.trim().is_empty() && !line.starts_with('\t') {
            // Stack frames, which start with a tab, would push out the line that names the cause.
            let mut log = log.lock().expect("the log's reader does not panic");
            if log.len() == LOG_LINES {
                log.pop_front();
            }
            log.push_back(line.chars().filter(|c| !c.is_control()).take(LOG_WIDTH).collect());
        }
        bytes.clear();
    }
}
