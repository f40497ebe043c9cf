//! Reads a strategy in whichever form it is written.

mod colon;
mod list;
mod ron;
mod text;

use std::str::FromStr;

use pest::Position;

use super::tree::Strategy;
use crate::error::{Error, Result};
use crate::files::MIB;

pub(super) use self::ron::VERSION as RON_VERSION;

/// The longest strategy text that is read.
pub const MAX_BYTES: u64 = 4 * MIB;

/// What is wrong with a strategy's text, and at which byte.
struct Mistake {
    at: usize,
    message: String,
}

impl Mistake {
    /// The place, the message, and the line with a mark under the place.
    fn shown_in(&self, source: &str) -> String {
        const CONTEXT: usize = 50;
        let position = Position::new(source, self.at).unwrap_or(Position::from_start(source));
        let (line, column) = position.line_col();
        let skipped = (column - 1).saturating_sub(CONTEXT);
        let printable = |c: char| if c.is_control() { ' ' } else { c };
        let whole = source.lines().nth(line - 1).unwrap_or_default();
        let excerpt: String =
            whole.chars().skip(skipped).take(2 * CONTEXT).map(printable).collect();
        let indent = " ".repeat(column - 1 - skipped);
        format!("line {line}, column {column}: {}\n  {excerpt}\n  {indent}^", self.message)
    }
}

impl FromStr for Strategy {
    type Err = Error;

    /// Reads readable text, a Lisp tree, RON or TESTAR's colon string.
    fn from_str(source: &str) -> Result<Self> {
        if source.len() as u64 > MAX_BYTES {
            return Err(Error::input(format!("a strategy may be at most {} MiB", MAX_BYTES / MIB)));
        }
        let read = if ron::recognises(source) {
            ron::read(source)
        } else if colon::recognises(source) {
            colon::read(source)
        } else {
            text::read(source)
        };
        read.map_err(|mistake| Error::Input(mistake.shown_in(source)))
    }
}
