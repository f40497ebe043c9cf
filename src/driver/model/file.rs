//! The model file format, in JSON or RON, and the checks that make a [`Model`] of it.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::path::Path;

use indexmap::IndexSet;
use rand::distr::weighted::WeightedIndex;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use serde::Deserialize;

use super::{LOTTERY, Model, Names, Node};
use crate::error::{Error, Result, nearest};
use crate::files::{self, MIB};
use crate::gui::{ActionType, Catalog, Fault, FaultKind, Marks, type_bounds};

const VERSION: u32 = 1;
const MAX_BYTES: u64 = 1024 * MIB;
/// The roles that exist only inside an open menu or list.
const MENU_ROLES: [&str; 2] = ["menuitem", "option"];

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct ModelFile<'a> {
    version: u32,
    start: String,
    #[serde(borrow)]
    states: Vec<State<'a>>,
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
        files::check_version(file.version, VERSION)?;
        Self::build(&file.start, &file.states)
    }

    pub(super) fn build(start: &str, states: &[State]) -> Result<Self> {
        let mut builder = Builder::default();
        for (state, index) in states.iter().zip(0..) {
            if builder.nodes.insert(&state.id, index).is_some() {
                return Err(Error::input(format!("two states have the id `{}`", state.id)));
            }
        }
        builder.model.start =
            builder.node(start).map_err(|error| Error::input(format!("start: {error}")))?;
        for state in states {
            builder
                .add(state)
                .map_err(|error| Error::input(format!("state `{}`: {error}", state.id)))?;
        }
        let Builder { model, catalog, shown, .. } = builder;
        Ok(Self {
            facts: catalog.facts().to_vec(),
            states: shown.into_iter().map(Into::into).collect(),
            ..model
        })
    }
}

#[derive(Default)]
struct Builder<'a> {
    model: Model,
    nodes: FxHashMap<&'a str, u32>,
    shown: IndexSet<&'a str, FxBuildHasher>,
    catalog: Catalog,
}

impl<'a> Builder<'a> {
    fn add(&mut self, state: &'a State) -> Result<(), String> {
        let typed = state.actions.iter().map(|edge| Ok((edge.action_type()?, edge)));
        let mut offer = typed.collect::<Result<Vec<_>, String>>()?;
        offer.sort_by_key(|(kind, _)| *kind);
        self.model.nodes.push(Node {
            shows: self.shown.insert_full(state.shows.as_ref().unwrap_or(&state.id)).0 as u32,
            first: self.model.actions.len() as u32,
            bounds: type_bounds(offer.iter().map(|(kind, _)| *kind)),
            consecutive_from: None,
            crash: state.bug.as_ref().map(|_| self.model.crashes.len() as u32),
        });
        self.model.crashes.extend(state.bug.iter().map(|bug| Fault::new(FaultKind::Crash, bug)));
        let mut offered = FxHashSet::with_capacity_and_hasher(offer.len(), FxBuildHasher);
        for (kind, edge) in offer {
            let role = edge.role.as_ref().map_or("", |Word::Any(role)| role);
            let action = self.catalog.number(&edge.id, kind, role, "", edge.form.is_some());
            if !offered.insert(action) {
                return Err(format!("the action `{}` is listed twice", edge.id));
            }
            if action as usize == self.model.names.len() {
                let form = edge.form.as_deref().map(Into::into);
                self.model.names.push(Names {
                    id: edge.id.as_ref().into(),
                    role: role.into(),
                    form,
                });
            }
            let target =
                self.target(&edge.to).map_err(|error| format!("action `{}`: {error}", edge.id))?;
            self.model.actions.push(action);
            self.model.marks.push(Marks { in_dialog: MENU_ROLES.contains(&role), filled: false });
            self.model.targets.push(target);
        }
        let node = self.model.nodes.last_mut().expect("one was just added");
        let ids = &self.model.actions[node.first as usize..];
        node.consecutive_from =
            ids.first().copied().filter(|_| ids.is_sorted_by(|a, b| a + 1 == *b));
        Ok(())
    }

    fn target(&mut self, to: &Target) -> Result<u32, String> {
        let weights = match to {
            Target::One(id) => return self.node(id),
            Target::Weighted(weights) => weights,
        };
        let nodes = weights.keys().map(|id| self.node(id)).collect::<Result<_, _>>()?;
        let chances = WeightedIndex::new(weights.values().copied())
            .map_err(|_| "weights must be 0 or more, and at least one must be above 0")?;
        self.model.lotteries.push((nodes, chances));
        Ok(LOTTERY | (self.model.lotteries.len() as u32 - 1))
    }

    fn node(&self, id: &str) -> Result<u32, String> {
        self.nodes.get(id).copied().ok_or_else(|| match nearest(id, self.nodes.keys().copied()) {
            Some(near) => format!("there is no state `{id}`; did you mean `{near}`?"),
            None => format!("there is no state `{id}`"),
        })
    }
}

impl Edge<'_> {
    fn action_type(&self) -> Result<ActionType, String> {
        use ActionType::{Click, Drag, Key, Type};
        let Word::Any(word) = &self.kind;
        let known = [("click", Click), ("type", Type), ("drag", Drag), ("key", Key)];
        let found = known.iter().find(|(name, _)| name.eq_ignore_ascii_case(word));
        let unknown = || {
            format!("action `{}`: the type `{word}` is none of click, type, drag and key", self.id)
        };
        found.map(|(_, kind)| *kind).ok_or_else(unknown)
    }
}
