//! TESTAR's form: classic names in prefix order, with a colon after each.

use super::Mistake;
use crate::strategy::assemble::{Assembler, unknown_name};
use crate::strategy::{Language, Op, Strategy};

/// The letters that TESTAR compares: it ignores case, hyphens, spaces and parentheses.
fn letters(token: &str) -> impl Iterator<Item = char> {
    let kept = token.chars().filter(|c| !c.is_whitespace() && !"-()".contains(*c));
    kept.map(|c| c.to_ascii_lowercase())
}

fn op_named(token: &str) -> Option<Op> {
    Op::of(Language::Classic).find(|op| letters(op.row().name).eq(letters(token)))
}

/// Whether each piece between colons is one word, as it never is in the other forms.
pub fn recognises(source: &str) -> bool {
    let is_word = |token: &str| {
        let word = token.trim_matches(|c: char| c.is_whitespace() || "()".contains(c));
        word.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c))
    };
    let mut tokens = source.split(':');
    match source.contains(':') {
        true => tokens.all(|token| is_word(token) || op_named(token).is_some()),
        false => op_named(source).is_some_and(|op| op.arity() == 0),
    }
}

pub fn read(source: &str) -> Result<Strategy, Mistake> {
    let source = source.trim_end_matches(|c: char| c.is_whitespace() || ":()".contains(c));
    let mut assembler = Assembler::new();
    let mut at = 0;
    for token in source.split(':') {
        let mistake = |message| Mistake { at, message };
        match op_named(token) {
            // TESTAR ignores known names after a complete tree.
            Some(_) if assembler.missing() == 0 => {}
            Some(op) => drop(assembler.op(op).map_err(mistake)?),
            None if token.trim().is_empty() => return Err(mistake(assembler.expected())),
            None => return Err(mistake(unknown_name(token.trim(), Op::of(Language::Classic)))),
        }
        at += token.len() + 1;
    }
    assembler.finish().map_err(|message| Mistake { at: source.len(), message })
}
