//! A simulated application: a graph of screens, walked at tens of millions of steps a second.

mod builder;
mod editor;
mod file;

use std::ops::Range;
use std::sync::Arc;

use indexmap::IndexSet;
use rand::distr::Distribution;
use rand::distr::weighted::WeightedIndex;
use rustc_hash::FxBuildHasher;

use super::{RunSetup, World};
use crate::error::Result;
use crate::gui::{Action, ActionId, Facts, Fault, Marks, StateId, View};
use crate::seed::{self, Rng};

/// Set in a target that is an index into `Model::lotteries`, not a node.
const LOTTERY: u32 = 1 << 31;

/// A checked model, laid out in flat tables.
#[derive(Debug, Default)]
pub struct Model {
    nodes: Vec<Node>,
    start: u32,
    /// The offers of all nodes, end to end. `marks` and `targets` run alongside.
    actions: Vec<ActionId>,
    marks: Vec<Marks>,
    targets: Vec<u32>,
    lotteries: Vec<(Vec<u32>, WeightedIndex<f64>)>,
    crashes: Vec<Fault>,
    facts: Vec<Facts>,
    /// By action id.
    names: Vec<Names>,
    /// The ids of all actions, end to end.
    ids: String,
    /// Their roles and forms.
    words: IndexSet<Box<str>, FxBuildHasher>,
    /// By state id.
    states: IndexSet<Box<str>, FxBuildHasher>,
}

impl Model {
    fn id(&self, action: ActionId) -> &str {
        let Range { start, end } = self.names[action as usize].id;
        &self.ids[start as usize..end as usize]
    }
}

#[derive(Clone, Copy, Debug, Default)]
struct Node {
    shows: StateId,
    /// Where its offer starts in `Model::actions`.
    first: u32,
    bounds: [u32; 5],
    consecutive_from: Option<ActionId>,
    /// An index into `Model::crashes`.
    crash: Option<u32>,
}

/// Where an action's texts are, in `Model::ids` and `Model::words`.
#[derive(Debug)]
struct Names {
    id: Range<u32>,
    role: u32,
    form: Option<u32>,
}

/// One walker on a model.
pub struct Walk {
    model: Arc<Model>,
    node: u32,
    rng: Rng,
}

impl Walk {
    /// A walker that is yet to start.
    pub fn new(model: Arc<Model>) -> Self {
        Self { model, node: 0, rng: seed::rng(0) }
    }

    #[inline(always)]
    fn node(&self) -> &Node {
        &self.model.nodes[self.node as usize]
    }
}

impl World for Walk {
    fn start(&mut self, setup: &RunSetup) -> Result<()> {
        // Inverted, so that the policy's draws and the model's differ.
        self.rng = seed::rng(!setup.seed);
        self.node = self.model.start;
        Ok(())
    }

    #[inline(always)]
    fn view(&self) -> Option<View<'_>> {
        let Node { shows, first, ref bounds, consecutive_from, crash } = *self.node();
        let offer = first as usize..(first + bounds[4]) as usize;
        let Model { actions, marks, facts, .. } = &*self.model;
        crash.is_none().then(|| View {
            state: shows,
            consecutive_from,
            actions: &actions[offer.clone()],
            marks: &marks[offer],
            bounds,
            facts,
        })
    }

    #[inline(always)]
    fn faults(&self) -> &[Fault] {
        self.node()
            .crash
            .map_or(&[], |crash| std::slice::from_ref(&self.model.crashes[crash as usize]))
    }

    #[inline(always)]
    fn act(&mut self, index: usize, _: Option<&str>) -> Result<Option<String>> {
        let mut target = self.model.targets[self.node().first as usize + index];
        if target & LOTTERY != 0 {
            let (nodes, weights) = &self.model.lotteries[(target ^ LOTTERY) as usize];
            target = nodes[weights.sample(&mut self.rng)];
        }
        self.node = target;
        Ok(None)
    }

    fn describe(&self, index: usize) -> Action {
        let slot = self.node().first as usize + index;
        let action = self.model.actions[slot];
        let Names { role, form, .. } = self.model.names[action as usize];
        let word = |at: u32| self.model.words[at as usize].to_string();
        Action {
            id: self.model.id(action).to_owned(),
            kind: self.model.facts[action as usize].kind,
            role: word(role),
            form: form.map(word),
            in_dialog: self.model.marks[slot].in_dialog,
            ..Action::default()
        }
    }

    fn state_name(&self) -> &str {
        &self.model.states[self.node().shows as usize]
    }
}
