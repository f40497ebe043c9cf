//! Our script in the page: calling it, waiting until the page is at rest, and reading its frames.

use std::time::Instant;

use serde_json::{Value, json};

use super::cdp::text;
use super::session::{Attempt, Halt, Session};
use super::snapshot::{Frame, Snapshot};
use crate::error::Error;

/// Runs in every document before the application's own scripts.
pub const SCRIPT: &str = concat!(
    "if (!window.__evolve) (() => { 'use strict';\n",
    // Applications declare globals of their own with these names.
    "const { CSS, Element, Event, File, Map, Node, Promise, Set, Text, URL, getComputedStyle,",
    "getSelection, matchMedia, performance, reportError, scheduler } = window;\n",
    include_str!("page/hooks.js"),
    include_str!("page/clock.js"),
    include_str!("page/indexes.js"),
    include_str!("page/names.js"),
    include_str!("page/reach.js"),
    include_str!("page/widgets.js"),
    include_str!("page/snapshot.js"),
    include_str!("page/api.js"),
    "})();\n//# sourceURL=evolve://page.js",
);

/// A page that keeps sending requests is read as it is after this many tries.
const MOST_ROUNDS: u32 = 30;
const MOST_FRAMES: usize = 32;

/// Whether a script's address is the application's. Our calls, like an `eval`, have none.
pub fn is_applications(script_url: &str) -> bool {
    !(script_url.is_empty()
        || script_url.starts_with("evolve:")
        || script_url.starts_with("chrome"))
}

impl Session {
    /// Calls a function of `page/api.js`, in the frame with this `context` or else the main one.
    pub fn ask(
        &mut self,
        context: Option<i64>,
        function: &str,
        arguments: Value,
    ) -> Attempt<Value> {
        Ok(self.evaluate(context, function, arguments, true)?["value"].take())
    }

    fn evaluate(
        &mut self,
        context: Option<i64>,
        function: &str,
        arguments: Value,
        by_value: bool,
    ) -> Attempt<Value> {
        let expression = format!("window.__evolve?.{function}(...{arguments})");
        let mut params =
            json!({"expression": expression, "awaitPromise": true, "returnByValue": by_value});
        if let Some(context) = context {
            params["contextId"] = context.into();
        }
        let mut reply = self.call_page("Runtime.evaluate", params)?;
        if let Some(thrown) = reply.get("exceptionDetails") {
            let thrown = self.site.scrub(text(thrown, "/exception/description"));
            let (problem, _stack) = thrown.split_once('\n').unwrap_or((&thrown, ""));
            return Err(Halt::Failed(match problem.contains("is not a valid selector") {
                true => Error::input(format!("a selector in the config is wrong: {problem}")),
                false => Error::tester(format!("cannot read the page: {thrown}")),
            }));
        }
        Ok(reply["result"].take())
    }

    /// Waits until the window in use is at rest, and reads its frames, the main one first.
    pub fn settle(&mut self) -> Attempt<Vec<Frame>> {
        let config = &self.site.config;
        let deadline = Instant::now() + config.load_timeout;
        let mode = match config.wait {
            Some(_) => "none",
            None if config.fast_timers && !self.run.real_time => "hurry",
            None => "wait",
        };
        self.pause(config.wait.unwrap_or_default())?;
        let mut rounds = 0;
        loop {
            self.await_requests(deadline)?;
            rounds += 1;
            let last = rounds >= MOST_ROUNDS || Instant::now() >= deadline;
            let activity = self.run.activity;
            match self.read_frames(if last { "none" } else { mode }) {
                Ok(Some(frames)) if last || self.run.activity == activity => return Ok(frames),
                Ok(_) | Err(Halt::Refused(_)) if rounds < 2 * MOST_ROUNDS => {}
                Ok(_) => return Ok(vec![Frame::default()]),
                Err(halt) => return Err(halt),
            }
        }
    }

    /// Waits for the window's requests, each for as long as the config has patience.
    fn await_requests(&mut self, deadline: Instant) -> Attempt<()> {
        let patience = self.site.config.request_patience;
        loop {
            self.check_page()?;
            let Some(window) = self.run.windows.last_mut() else { return Ok(()) };
            let newest = window.pending.values().map(|pending| pending.since).max();
            let Some(newest) = newest else { return Ok(()) };
            let until = deadline.min(newest + patience);
            if Instant::now() >= until {
                for endpoint in window.pending.drain().filter_map(|(_, late)| late.endpoint) {
                    *self.overdue.entry(endpoint).or_default() += 1;
                }
            }
            self.pump(until)?;
        }
    }

    /// `None` if some frame has sent a request in the meantime.
    fn read_frames(&mut self, mode: &str) -> Attempt<Option<Vec<Frame>>> {
        let ignore = &self.site.config.state.ignore;
        let reading = json!([{"step": self.run.step, "settle": mode, "ignore": ignore}]);
        let mut frames = vec![Frame::default()];
        let mut next = 0;
        while next < frames.len() {
            let context = frames[next].context;
            let Value::String(json) = self.ask(context, "read", reading.clone())? else {
                return Ok(None);
            };
            let snapshot: Snapshot = serde_json::from_str(&json)
                .map_err(|error| Error::tester(format!("cannot read the page: {error}")))?;
            for (widget, _) in
                snapshot.widgets.iter().enumerate().filter(|(_, it)| it.frame.is_some())
            {
                if let Some(inner) =
                    self.context_of(context, widget)?.filter(|_| frames.len() < MOST_FRAMES)
                {
                    frames.push(Frame {
                        context: Some(inner),
                        parent: Some((next, widget)),
                        ..Frame::default()
                    });
                }
            }
            frames[next].snapshot = snapshot;
            next += 1;
        }
        Ok(Some(frames))
    }

    /// The script context inside a frame element.
    fn context_of(&mut self, outer: Option<i64>, widget: usize) -> Attempt<Option<i64>> {
        let element = self.evaluate(outer, "find", json!([widget]), false)?;
        let node = self.call_page("DOM.describeNode", json!({"objectId": element["objectId"]}))?;
        Ok(self.window()?.contexts.get(text(&node, "/node/frameId")).copied())
    }
}
