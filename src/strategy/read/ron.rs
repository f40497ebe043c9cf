//! The RON form: `(version: 1, strategy: Pick(Untried, RandomAction))`, or the tree alone.

use std::fmt;

use serde::de::{self, DeserializeSeed, Deserializer, EnumAccess, Error, VariantAccess, Visitor};

use super::Mistake;
use crate::strategy::assemble::Assembler;
use crate::strategy::{Literal, MAX_DEPTH, Strategy};

pub const VERSION: u32 = 1;

/// The text from its first character that is neither space nor comment.
fn after_comments(mut source: &str) -> &str {
    loop {
        source = source.trim_start();
        let Some(comment) = source.strip_prefix("//") else { return source };
        source = comment.split_once('\n').map_or("", |(_, rest)| rest);
    }
}

fn is_wrapped(source: &str) -> bool {
    let inside = after_comments(source).strip_prefix('(').map(after_comments);
    inside.is_some_and(|field| field.starts_with("version") || field.starts_with("strategy"))
}

pub fn recognises(source: &str) -> bool {
    let is_variant = |name: &str| {
        name.starts_with(|c: char| c.is_ascii_uppercase())
            && name.chars().all(|c| c.is_ascii_alphabetic())
            && !name.eq_ignore_ascii_case("if")
    };
    is_wrapped(source)
        || after_comments(source).split_once('(').is_some_and(|(name, _)| is_variant(name))
}

pub fn read(source: &str) -> Result<Strategy, Mistake> {
    let mut assembler = Assembler::new();
    // RON counts several levels for each of ours, and our own limit has the clearer message.
    let options = ron::Options::default().with_recursion_limit(8 * MAX_DEPTH);
    let read = match is_wrapped(source) {
        true => options.from_str_seed(source, File(&mut assembler)),
        false => options.from_str_seed(source, Tree(&mut assembler)),
    };
    read.map_err(|error| {
        let start = error.span.start;
        let before: usize = source.split_inclusive('\n').take(start.line - 1).map(str::len).sum();
        let within: usize = source[before..].chars().take(start.col - 1).map(char::len_utf8).sum();
        Mistake { at: before + within, message: error.code.to_string() }
    })?;
    assembler.finish().map_err(|message| Mistake { at: source.trim_end().len(), message })
}

#[derive(serde::Deserialize)]
#[serde(field_identifier, rename_all = "lowercase")]
enum Field {
    Version,
    Strategy,
}

struct File<'a>(&'a mut Assembler);

impl<'de> DeserializeSeed<'de> for File<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        deserializer.deserialize_struct("", &["version", "strategy"], self)
    }
}

impl<'de> Visitor<'de> for File<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a version and a strategy")
    }

    fn visit_map<A: de::MapAccess<'de>>(self, mut fields: A) -> Result<(), A::Error> {
        while let Some(field) = fields.next_key()? {
            match field {
                Field::Strategy => fields.next_value_seed(Tree(self.0))?,
                Field::Version => {
                    crate::files::check_version(fields.next_value()?, VERSION)
                        .map_err(A::Error::custom)?;
                }
            }
        }
        Ok(())
    }
}

struct Tree<'a>(&'a mut Assembler);

impl<'de> DeserializeSeed<'de> for Tree<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        deserializer.deserialize_enum("Node", &[], self)
    }
}

impl<'de> Visitor<'de> for Tree<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a node")
    }

    fn visit_enum<A: EnumAccess<'de>>(self, node: A) -> Result<(), A::Error> {
        let (Identifier::Any(name), body) = node.variant()?;
        let op = self.0.word(&name).map_err(A::Error::custom)?;
        match op.literal() {
            Some(Literal::Numeral) => {
                self.0.numeral(body.newtype_variant()?).map_err(A::Error::custom)
            }
            Some(Literal::Name) => {
                self.0.name(&body.newtype_variant::<String>()?).map_err(A::Error::custom)
            }
            None if op.arity() == 0 => body.unit_variant(),
            None => {
                body.tuple_variant(op.arity(), Operands { assembler: self.0, count: op.arity() })
            }
        }
    }
}

#[derive(serde::Deserialize)]
#[serde(field_identifier)]
enum Identifier {
    Any(String),
}

struct Operands<'a> {
    assembler: &'a mut Assembler,
    count: usize,
}

impl<'de> Visitor<'de> for Operands<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} operands", self.count)
    }

    fn visit_seq<A: de::SeqAccess<'de>>(self, mut operands: A) -> Result<(), A::Error> {
        for _ in 0..self.count {
            if operands.next_element_seed(Tree(self.assembler))?.is_none() {
                return Err(A::Error::custom(self.assembler.expected()));
            }
        }
        Ok(())
    }
}
