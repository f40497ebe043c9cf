//! JavaScript block coverage.
//!
//! V8 reports ranges of source that ran or did not, and merges neighbours, so its ranges differ from
//! run to run and cannot be counted. Instead each block is marked once in the source, and is covered
//! when a range that ran holds its mark.

use std::collections::{BTreeSet, HashMap};
use std::sync::LazyLock;

use regex::Regex;
use serde_json::{Value, json};

use super::cdp::{items, text};
use super::page::is_applications;
use super::session::{Attempt, Halt, Session};
use crate::gui::Coverage;
use crate::seed;

/// Ends inside a function's body, a branch or a loop.
static BLOCK_START: LazyLock<Regex> = LazyLock::new(|| {
    let braced = r"(?:\)|=>|\b(?:else|try|catch|finally|do))\s*\{";
    let bare = r"=>|\b(?:else|case)\b|\)\s*(?:return|throw|break|continue)\b|&&|\|\||\?\??";
    Regex::new(&format!("(?-u:{braced}|{bare})")).expect("it is valid")
});

/// What a server writes into an inline script: tokens, ids, messages.
static LITERAL: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#""[^"\n]*"|'[^'\n]*'|[0-9]+"#).expect("it is valid"));

/// Beyond this many scripts, what is known of them is forgotten between runs.
const MOST_SCRIPTS: usize = 10_000;

/// The commands that make a window count.
pub fn setup() -> [(&'static str, Value); 4] {
    [
        ("Debugger.enable", json!({"maxScriptsCacheSize": 50_000_000})),
        ("Debugger.setSkipAllPauses", json!({"skip": true})),
        ("Profiler.enable", json!({})),
        ("Profiler.startPreciseCoverage", json!({"callCount": true, "detailed": true})),
    ]
}

/// The blocks of one script.
pub struct Blocks {
    /// The same for copies of the script on other pages and at other addresses.
    identity: u64,
    /// A position in each block, ascending, in UTF-16 units as V8 counts.
    marks: Vec<u64>,
}

/// The blocks of the scripts met so far, by the hash of their source.
pub type Library = HashMap<String, Blocks>;

/// What one run has loaded and covered.
#[derive(Default)]
pub struct Scripts {
    /// The hash of each script's source, by session and script id.
    hashes: HashMap<(String, String), String>,
    covered: BTreeSet<u32>,
}

impl Scripts {
    /// Takes note of a `Debugger.scriptParsed` event.
    pub fn note(&mut self, session: &str, script: &Value) {
        if is_applications(text(script, "/url")) {
            let key = (session.to_owned(), text(script, "/scriptId").to_owned());
            self.hashes.insert(key, text(script, "/hash").to_owned());
        }
    }
}

impl Blocks {
    fn of(source: &str) -> Self {
        let mut marks = vec![0];
        let (mut bytes, mut units) = (0, 0);
        for start in BLOCK_START.find_iter(source) {
            units += source[bytes..start.end()].encode_utf16().count() as u64;
            bytes = start.end();
            marks.push(units - 1);
        }
        Self { identity: seed::hash(&LITERAL.replace_all(source, "")), marks }
    }

    /// The ids of the blocks that ran, given V8's functions, in which outer ranges come first.
    fn covered(&self, functions: &[Value]) -> impl Iterator<Item = u32> {
        let mut ran = vec![false; self.marks.len()];
        for range in functions.iter().flat_map(|function| items(&function["ranges"])) {
            let [start, end] = ["startOffset", "endOffset"]
                .map(|key| self.marks.partition_point(|mark| Some(*mark) < range[key].as_u64()));
            ran[start..end.max(start)].fill(range["count"] != 0);
        }
        let ids = (0..).map(|index| seed::derive(self.identity, "block", index) as u32);
        ids.zip(ran).filter_map(|(id, ran)| ran.then_some(id))
    }
}

impl Session {
    /// Adds what has run in the window in use since the last call. The browser forgets a page's
    /// counts when the page goes, so this is called after every action.
    pub fn collect_coverage(&mut self) -> Attempt<()> {
        if self.run.scripts.is_none() {
            return Ok(());
        }
        let session = self.window()?.session.clone();
        let taken = self.call(&session, "Profiler.takePreciseCoverage", json!({}))?;
        for script in items(&taken["result"]) {
            let key = (session.clone(), text(script, "/scriptId").to_owned());
            let hash = self.run.scripts.as_ref().and_then(|scripts| scripts.hashes.get(&key));
            let Some(hash) = hash.cloned() else { continue };
            if !self.library.contains_key(&hash) {
                let source = match self.call(
                    &session,
                    "Debugger.getScriptSource",
                    json!({"scriptId": key.1}),
                ) {
                    Err(Halt::Refused(_)) => continue,
                    source => source?,
                };
                self.library.insert(hash.clone(), Blocks::of(text(&source, "/scriptSource")));
            }
            let covered = self.library[&hash].covered(items(&script["functions"]));
            self.run.scripts.get_or_insert_default().covered.extend(covered);
        }
        Ok(())
    }

    /// Ends the measuring.
    pub fn take_coverage(&mut self) -> Option<Coverage> {
        if self.library.len() > MOST_SCRIPTS {
            self.library.clear();
        }
        let pieces = Vec::from_iter(self.run.scripts.take()?.covered);
        Some(Coverage { amount: pieces.len() as f64, pieces })
    }
}
