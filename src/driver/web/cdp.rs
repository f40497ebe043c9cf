//! The Chrome DevTools Protocol over a pair of pipes: JSON messages, each ended by a zero byte.
//!
//! Pipes rather than a debugging port, because a port would let any other local user drive the
//! browser and read its cookies, and because the browser exits when its pipe closes, so it dies with
//! us however we die.

use std::io::{BufRead, BufReader, PipeReader, PipeWriter, Write};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

use serde::Deserialize;
use serde_json::{Value, json};

use crate::error::{Error, Result};
use crate::interrupt;

/// The session of commands that go to the browser itself rather than to a page.
pub const BROWSER: &str = "";

/// A reply, which has an `id`, or an event, which has a `method`.
#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Message {
    pub id: Option<u64>,
    pub result: Value,
    pub error: Option<Value>,
    pub method: String,
    pub params: Value,
    pub session_id: String,
}

/// Our end of the pipes.
pub struct Connection {
    commands: PipeWriter,
    messages: Receiver<Vec<u8>>,
    last_id: u64,
}

impl Connection {
    pub fn new(commands: PipeWriter, output: PipeReader) -> Self {
        let (sender, messages) = mpsc::sync_channel(4096);
        // A pipe cannot be read with a time limit, and a channel can.
        std::thread::spawn(move || {
            let messages = BufReader::with_capacity(1 << 16, output).split(0);
            messages.map_while(Result::ok).try_for_each(|message| sender.send(message))
        });
        Self { commands, messages, last_id: 0 }
    }

    /// Sends a command without waiting, and gives the id that its reply will have. If the browser
    /// has gone, the next [`Connection::receive`] says so.
    pub fn send(&mut self, session: &str, method: &str, params: Value) -> u64 {
        self.last_id += 1;
        let mut command = json!({"id": self.last_id, "method": method, "params": params});
        if session != BROWSER {
            command["sessionId"] = session.into();
        }
        let _ = self.commands.write_all(format!("{command}\0").as_bytes());
        self.last_id
    }

    /// The next message, or `None` once `deadline` has passed.
    pub fn receive(&mut self, deadline: Instant) -> Result<Option<Message>> {
        while let Some(remaining) = deadline.checked_duration_since(Instant::now()) {
            interrupt::check()?;
            match self.messages.recv_timeout(remaining.min(Duration::from_millis(100))) {
                Ok(bytes) => return parse(&bytes).map(Some),
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => {
                    return Err(Error::tester("the browser ended unexpectedly"));
                }
            }
        }
        Ok(None)
    }
}

fn parse(bytes: &[u8]) -> Result<Message> {
    // JavaScript strings may hold half a surrogate pair, and Rust's may not.
    serde_json::from_slice(bytes)
        .or_else(|_| {
            let halves = regex::Regex::new(r"(\\\\)|\\u[dD][89a-fA-F]..").expect("it is valid");
            serde_json::from_str(&halves.replace_all(&String::from_utf8_lossy(bytes), "$1"))
        })
        .map_err(|error| Error::tester(format!("the browser sent an unreadable message: {error}")))
}

/// The string at a JSON pointer such as `/request/url`, or nothing.
pub fn text<'a>(value: &'a Value, pointer: &str) -> &'a str {
    value.pointer(pointer).and_then(Value::as_str).unwrap_or_default()
}

/// The items of a list, or none.
pub fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn half_a_surrogate_pair_is_dropped() {
        let message = parse(br#"{"params": {"text": "a\ud83d \\ud83d"}}"#).unwrap();
        assert_eq!(text(&message.params, "/text"), r"a \ud83d");
    }
}
