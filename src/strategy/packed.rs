//! A strategy in JSON: its readable text, or in a large population the list of its nodes in prefix
//! order, which is read many times faster.

use std::fmt;

use serde::de::{Error, SeqAccess, Visitor};
use serde::ser::SerializeSeq;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::assemble::Assembler;
use super::{Literal, Strategy};

impl Serialize for Strategy {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&self.to_string())
    }
}

/// A strategy that is to be written as a list, such as `["pick", "role", "tab", "escape"]`.
pub struct Packed<'a>(pub &'a Strategy);

/// For `serialize_with`.
pub fn packed<S: Serializer>(strategy: &Strategy, serializer: S) -> Result<S::Ok, S::Error> {
    Packed(strategy).serialize(serializer)
}

impl Serialize for Packed<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut list = serializer.serialize_seq(None)?;
        for node in self.0.nodes() {
            list.serialize_element(node.op.row().name)?;
            node.name().iter().try_for_each(|name| list.serialize_element(name))?;
            node.numeral().iter().try_for_each(|value| list.serialize_element(value))?;
        }
        list.end()
    }
}

impl<'de> Deserialize<'de> for Strategy {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(EitherForm)
    }
}

struct EitherForm;

impl<'de> Visitor<'de> for EitherForm {
    type Value = Strategy;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a strategy")
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<Strategy, E> {
        text.parse().map_err(E::custom)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Strategy, A::Error> {
        let mut assembler = Assembler::new();
        let cut_short = || A::Error::custom("a node lacks its value");
        while let Some(word) = list.next_element::<&str>()? {
            match assembler.word(word).map_err(A::Error::custom)?.literal() {
                Some(Literal::Name) => {
                    assembler.name(&list.next_element::<String>()?.ok_or_else(cut_short)?)
                }
                Some(Literal::Numeral) => {
                    assembler.numeral(list.next_element()?.ok_or_else(cut_short)?)
                }
                None => Ok(()),
            }
            .map_err(A::Error::custom)?;
        }
        assembler.finish().map_err(A::Error::custom)
    }
}
