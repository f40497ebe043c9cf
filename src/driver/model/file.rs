//! The model file format, in JSON or RON.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::path::Path;

use serde::de::{self, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};

use super::Model;
use super::builder::Builder;
use crate::error::{Error, Result};
use crate::files::{self, MIB};

const VERSION: u32 = 1;
const MAX_BYTES: u64 = 1024 * MIB;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct ModelFile {
    #[serde(rename = "version", deserialize_with = "known_version")]
    _version: (),
    start: String,
    #[serde(deserialize_with = "one_by_one")]
    states: Builder,
}

fn known_version<'de, D: Deserializer<'de>>(version: D) -> Result<(), D::Error> {
    files::check_version(u32::deserialize(version)?, VERSION).map_err(de::Error::custom)
}

/// All states at once, as they are written, would take several times the memory of the model.
fn one_by_one<'de, D: Deserializer<'de>>(states: D) -> Result<Builder, D::Error> {
    states.deserialize_seq(Builder::new())
}

impl<'de> Visitor<'de> for Builder {
    type Value = Self;

    fn expecting(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str("a list of states")
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut states: A) -> Result<Self, A::Error> {
        while let Some(state) = states.next_element()? {
            self.add(&state).map_err(de::Error::custom)?;
        }
        Ok(self)
    }
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct State<'a> {
    pub id: String,
    pub shows: Option<String>,
    pub bug: Option<String>,
    #[serde(borrow, default)]
    pub actions: Vec<Edge<'a>>,
}

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Edge<'a> {
    #[serde(borrow)]
    pub id: Cow<'a, str>,
    #[serde(borrow, rename = "type")]
    pub kind: Word<'a>,
    #[serde(borrow, default)]
    pub role: Option<Word<'a>>,
    pub form: Option<String>,
    #[serde(borrow)]
    pub to: Target<'a>,
}

/// Untagged, so that RON may spell it with or without quotes.
#[derive(Clone, Deserialize)]
#[serde(untagged, expecting = "expected a word")]
pub(super) enum Word<'a> {
    Any(#[serde(borrow)] Cow<'a, str>),
}

#[derive(Clone, Deserialize)]
#[serde(untagged, expecting = "`to` must be a state's id, or a map from such ids to weights")]
pub(super) enum Target<'a> {
    One(#[serde(borrow)] Cow<'a, str>),
    Weighted(BTreeMap<String, f64>),
}

impl Model {
    /// Reads a model file.
    pub fn load(path: &Path) -> Result<Self> {
        Self::parse(&files::read_text(path, MAX_BYTES)?)
            .map_err(|error| Error::in_file(path, error))
    }

    /// Reads a model from JSON or RON.
    pub fn parse(text: &str) -> Result<Self> {
        let file: ModelFile = match text.trim_start().starts_with('{') || !text.contains('(') {
            true => serde_json::from_str(text).map_err(Error::input)?,
            false => files::ron_options().from_str(text).map_err(Error::input)?,
        };
        file.states.finish(&file.start).map_err(Error::Input)
    }
}
