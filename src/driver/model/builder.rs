//! Checks a model state by state, and lays it out in flat tables.

use lasso::{Key, Rodeo, Spur};
use rand::distr::weighted::WeightedIndex;
use rustc_hash::{FxBuildHasher, FxHashSet};

use super::file::{Edge, State, Target, Word};
use super::{LOTTERY, Model, Names, Node};
use crate::error::did_you_mean;
use crate::gui::{ActionType, Catalog, Fault, FaultKind, Marks, type_bounds};

/// The roles that exist only inside an open menu or list.
const MENU_ROLES: [&str; 2] = ["menuitem", "option"];

/// A state may be named before it comes. So until the end, targets are keys of `ids`.
pub struct Builder {
    model: Model,
    ids: Rodeo<Spur, FxBuildHasher>,
    /// By key of `ids`: the node, once it has come.
    nodes: Vec<Option<u32>>,
    catalog: Catalog,
}

impl Builder {
    pub fn new() -> Self {
        let (model, nodes, catalog) = Default::default();
        Self { model, ids: Rodeo::with_hasher(FxBuildHasher), nodes, catalog }
    }

    pub fn add(&mut self, state: &State) -> Result<(), String> {
        let key = self.key(&state.id) as usize;
        if self.nodes[key].replace(self.model.nodes.len() as u32).is_some() {
            return Err(format!("two states have the id `{}`", state.id));
        }
        self.add_node(state).map_err(|error| format!("state `{}`: {error}", state.id))
    }

    pub fn finish(mut self, start: &str) -> Result<Model, String> {
        let start = self.key(start);
        self.model.start = self.node(start).map_err(|error| format!("start: {error}"))?;
        for slot in 0..self.model.targets.len() {
            self.resolve(slot).map_err(|error| format!("{}: {error}", self.place(slot)))?;
        }
        Ok(Model { facts: self.catalog.into_facts(), ..self.model })
    }

    fn add_node(&mut self, state: &State) -> Result<(), String> {
        let typed = state.actions.iter().map(|edge| Ok((action_type(edge)?, edge)));
        let mut offer = typed.collect::<Result<Vec<_>, String>>()?;
        offer.sort_by_key(|(kind, _)| *kind);
        let first = self.model.actions.len();
        let mut offered = FxHashSet::with_capacity_and_hasher(offer.len(), FxBuildHasher);
        for &(kind, edge) in &offer {
            self.add_action(kind, edge)
                .map_err(|error| format!("action `{}`: {error}", edge.id))?;
            if !offered.insert(self.model.actions.last().copied()) {
                return Err(format!("the action `{}` is listed twice", edge.id));
            }
        }
        let Model { nodes, actions, states, crashes, .. } = &mut self.model;
        let ids = &actions[first..];
        nodes.push(Node {
            shows: states.insert_full(state.shows.as_deref().unwrap_or(&state.id).into()).0 as u32,
            first: first as u32,
            bounds: type_bounds(offer.iter().map(|(kind, _)| *kind)),
            consecutive_from: ids.first().copied().filter(|_| ids.is_sorted_by(|a, b| a + 1 == *b)),
            crash: state.bug.as_ref().map(|_| crashes.len() as u32),
        });
        crashes.extend(state.bug.iter().map(|bug| Fault::new(FaultKind::Crash, bug)));
        Ok(())
    }

    fn add_action(&mut self, kind: ActionType, edge: &Edge) -> Result<(), String> {
        let role = edge.role.as_ref().map_or("", |Word::Any(role)| role);
        let action = self.catalog.number(&edge.id, kind, role, "", edge.form.is_some());
        let target = self.target(&edge.to)?;
        let Model { names, ids, words, actions, marks, targets, .. } = &mut self.model;
        if action as usize == names.len() {
            let start = ids.len() as u32;
            ids.push_str(&edge.id);
            let mut word = |word: &str| {
                words.get_index_of(word).unwrap_or_else(|| words.insert_full(word.into()).0) as u32
            };
            let (role, form) = (word(role), edge.form.as_deref().map(word));
            names.push(Names { id: start..ids.len() as u32, role, form });
        }
        actions.push(action);
        marks.push(Marks { in_dialog: MENU_ROLES.contains(&role), filled: false });
        targets.push(target);
        Ok(())
    }

    fn target(&mut self, to: &Target) -> Result<u32, &'static str> {
        let weights = match to {
            Target::One(id) => return Ok(self.key(id)),
            Target::Weighted(weights) => weights,
        };
        let keys = weights.keys().map(|id| self.key(id)).collect();
        let chances = Some(weights.values().copied())
            .filter(|weights| weights.clone().sum::<f64>().is_finite())
            .and_then(|weights| WeightedIndex::new(weights).ok())
            .ok_or("weights must be finite and 0 or more, and at least one must be above 0")?;
        self.model.lotteries.push((keys, chances));
        Ok(LOTTERY | (self.model.lotteries.len() as u32 - 1))
    }

    fn key(&mut self, id: &str) -> u32 {
        let key = self.ids.get_or_intern(id).into_usize();
        self.nodes.resize(self.ids.len(), None);
        key as u32
    }

    /// Turns the keys in one action's target into nodes.
    fn resolve(&mut self, slot: usize) -> Result<(), String> {
        let target = self.model.targets[slot];
        if target & LOTTERY == 0 {
            return self.node(target).map(|node| self.model.targets[slot] = node);
        }
        let lottery = (target ^ LOTTERY) as usize;
        let nodes = self.model.lotteries[lottery].0.iter().map(|&key| self.node(key));
        self.model.lotteries[lottery].0 = nodes.collect::<Result<_, _>>()?;
        Ok(())
    }

    fn node(&self, key: u32) -> Result<u32, String> {
        self.nodes[key as usize].ok_or_else(|| {
            let id = self.ids.strings().nth(key as usize).expect("it is one of its keys");
            format!("there is no state `{id}`{}", did_you_mean(id, self.states().map(|(id, _)| id)))
        })
    }

    /// Each state that has come, with its node.
    fn states(&self) -> impl Iterator<Item = (&str, u32)> {
        self.ids.strings().zip(&self.nodes).filter_map(|(id, node)| Some((id, (*node)?)))
    }

    /// Which state's action is in that slot, for a message.
    fn place(&self, slot: usize) -> String {
        let node = self.model.nodes.partition_point(|node| node.first as usize <= slot) - 1;
        let (state, _) = self.states().find(|(_, at)| *at as usize == node).expect("it has come");
        format!("state `{state}`: action `{}`", self.model.id(self.model.actions[slot]))
    }
}

fn action_type(edge: &Edge) -> Result<ActionType, String> {
    use ActionType::{Click, Drag, Key, Type};
    let Word::Any(word) = &edge.kind;
    let known =
        [Click, Type, Drag, Key].into_iter().find(|it| it.name().eq_ignore_ascii_case(word));
    known.ok_or_else(|| {
        format!("action `{}`: the type `{word}` is none of click, type, drag and key", edge.id)
    })
}
