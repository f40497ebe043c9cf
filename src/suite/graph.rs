//! What traces tell of the ways through an application.
//!
//! A node is a screen: a state together with its offer, since one state can stand for screens that
//! behave differently. What an action did on one screen is also expected of it on the others of that
//! state, with less trust, until it has been tried there.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use indexmap::{IndexMap, IndexSet};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use crate::explore::Move;
use crate::gui::{Action, ActionType, Step, Trace};

/// A screen's number.
pub type Node = usize;
type State = usize;
type ActionNumber = usize;

/// The cost of one action that is sure to do what is expected.
pub const ACTION: u32 = 100;
/// What is added for each halving of the chance that it does: a surprise ends a test.
const DOUBT: f64 = 1.5 * ACTION as f64;
/// What is added if it has been tried only on other screens, so that even its target is a guess.
const GUESS: u32 = ACTION;
/// What is added if it has met a fault.
const FAULT: u32 = 5 * ACTION;

/// An action that leads from one screen to another.
#[derive(Clone, Debug)]
pub struct Edge {
    pub from: Node,
    pub to: Node,
    pub cost: u32,
    action: ActionNumber,
    text: Option<std::rc::Rc<str>>,
}

/// Where an action has led, and how often.
#[derive(Default)]
struct Outcomes {
    tries: u32,
    has_met_fault: bool,
    /// For each screen or state that it led to: the first such edge, without a cost, and a count.
    seen: IndexMap<usize, (Edge, u32), FxBuildHasher>,
}

/// The screens and edges of some traces.
#[derive(Default)]
pub struct Graph {
    states: IndexSet<String, FxBuildHasher>,
    actions: IndexSet<(String, ActionType), FxBuildHasher>,
    /// Each is a state, and its sorted actions with whether their fields are filled.
    screens: IndexSet<(State, Vec<(ActionNumber, bool)>), FxBuildHasher>,
    starts: IndexMap<Node, u32, FxBuildHasher>,
    on_screen: FxHashMap<(Node, ActionNumber), Outcomes>,
    in_state: FxHashMap<(State, ActionNumber), Outcomes>,
    edges: Vec<Vec<Edge>>,
    is_cautious: bool,
}

/// The cheapest ways from one node.
pub struct Routes<'a> {
    /// By node: the cost and the last edge of the way there.
    via: FxHashMap<Node, (u32, Option<&'a Edge>)>,
    /// The nodes reached, nearest first, with their costs.
    pub reached: Vec<(Node, u32)>,
}

impl<'a> Routes<'a> {
    /// The edges that lead to `node`, last first.
    pub fn back_from(&self, node: Node) -> impl Iterator<Item = &'a Edge> {
        std::iter::successors(self.via[&node].1, |edge| self.via[&edge.from].1)
    }
}

impl Graph {
    /// Adds what `traces` show.
    pub fn learn<'a>(&mut self, traces: impl IntoIterator<Item = &'a Trace>) {
        let mut touched = FxHashSet::default();
        for trace in traces {
            let nodes = self.nodes_of(trace);
            touched.extend(nodes.iter().flatten().map(|&node| self.state(node)));
            nodes[0].into_iter().for_each(|start| *self.starts.entry(start).or_default() += 1);
            for (step, pair) in trace.steps.iter().zip(nodes.windows(2)) {
                pair[0].into_iter().for_each(|from| self.count(from, step, pair[1]));
            }
        }
        self.edges.resize(self.screens.len(), Vec::new());
        for node in 0..self.screens.len() {
            if touched.contains(&self.state(node)) {
                self.edges[node] = self.expected_from(node);
            }
        }
    }

    /// Whether to expect of a screen only what has happened on that very screen.
    pub fn set_cautious(&mut self, is_cautious: bool) {
        if std::mem::replace(&mut self.is_cautious, is_cautious) != is_cautious {
            self.edges = (0..self.screens.len()).map(|node| self.expected_from(node)).collect();
        }
    }

    /// The node of the start and of each arrival; none after a crash.
    pub fn nodes_of(&mut self, trace: &Trace) -> Vec<Option<Node>> {
        let offered: Vec<_> = trace.offered.iter().map(|it| (self.number(it), it.filled)).collect();
        let screens = trace.screens.iter().map(|screen| {
            let mut offer: Vec<_> = screen.offer.iter().map(|&at| offered[at as usize]).collect();
            offer.sort_unstable();
            let state = self.states.insert_full(screen.state.clone()).0;
            self.screens.insert_full((state, offer)).0
        });
        let screens: Vec<_> = screens.collect();
        trace.arrivals().map(|to| to.screen.map(|at| screens[at as usize])).collect()
    }

    /// The screen that most runs begin with.
    pub fn start(&self) -> Option<Node> {
        self.starts.iter().max_by_key(|(_, count)| **count).map(|(node, _)| *node)
    }

    /// A number that the screens of one state share.
    pub fn state(&self, node: Node) -> State {
        self.screens[node].0
    }

    /// The name of a node's state.
    pub fn state_name(&self, node: Node) -> &str {
        &self.states[self.state(node)]
    }

    /// The edges that leave `node`.
    pub fn edges(&self, node: Node) -> &[Edge] {
        self.edges.get(node).map_or(&[], Vec::as_slice)
    }

    /// The edge that a step of a learned trace took.
    pub fn edge_of(&self, from: Node, step: &Step, to: Node) -> Option<&Edge> {
        let action = self.find(&step.action)?;
        self.edges(from).iter().find(|edge| (edge.action, edge.to) == (action, to))
    }

    /// The edge by which the action of `like` leads from `node` to the same state.
    pub fn counterpart<'a>(&'a self, node: Node, like: &'a Edge) -> Option<&'a Edge> {
        if like.from == node {
            return Some(like);
        }
        let is_alike =
            |edge: &&Edge| edge.action == like.action && self.state(edge.to) == self.state(like.to);
        self.edges(node).iter().find(is_alike)
    }

    /// Whether `action` is on offer at `node`.
    pub fn offers(&self, node: Node, action: &Action) -> bool {
        let offer = &self.screens[node].1;
        self.find(action)
            .is_some_and(|number| offer.binary_search_by_key(&number, |it| it.0).is_ok())
    }

    /// The move that takes `edge`, in whichever state offers it.
    pub fn move_of(&self, edge: &Edge) -> Move {
        let (id, kind) = self.actions[edge.action].clone();
        Move { id, kind, text: edge.text.as_deref().map(str::to_owned), ..Move::default() }
    }

    /// The moves of the cheapest way from `from` to a node that `is_goal`.
    pub fn way(&self, from: Node, is_goal: impl Fn(Node) -> bool) -> Option<Vec<Move>> {
        let routes = self.routes(from, &is_goal);
        let (end, _) = routes.reached.last().filter(|(node, _)| is_goal(*node))?;
        let mut moves: Vec<_> = routes.back_from(*end).map(|edge| self.move_of(edge)).collect();
        moves.reverse();
        Some(moves)
    }

    /// Dijkstra's algorithm, up to the first node that `is_goal`.
    pub fn routes(&self, from: Node, mut is_goal: impl FnMut(Node) -> bool) -> Routes<'_> {
        let mut routes =
            Routes { via: [(from, (0, None))].into_iter().collect(), reached: Vec::new() };
        let mut open = BinaryHeap::from([Reverse((0, from))]);
        while let Some(Reverse((cost, node))) = open.pop() {
            if cost > routes.via[&node].0 {
                continue;
            }
            routes.reached.push((node, cost));
            if is_goal(node) {
                break;
            }
            for edge in self.edges(node) {
                let cost = cost + edge.cost;
                if routes.via.get(&edge.to).is_none_or(|(known, _)| cost < *known) {
                    routes.via.insert(edge.to, (cost, Some(edge)));
                    open.push(Reverse((cost, edge.to)));
                }
            }
        }
        routes
    }

    fn number(&mut self, action: &Action) -> ActionNumber {
        self.actions.insert_full((action.id.clone(), action.kind)).0
    }

    fn find(&self, action: &Action) -> Option<ActionNumber> {
        self.actions.get_index_of(&(action.id.clone(), action.kind))
    }

    fn count(&mut self, from: Node, step: &Step, to: Option<Node>) {
        let action = self.number(&step.action);
        let edge = to.map(|to| Edge {
            from,
            to,
            cost: 0,
            action,
            text: step.text.as_deref().map(Into::into),
        });
        let (state, next_state) = (self.state(from), to.map(|to| self.state(to)));
        self.on_screen.entry((from, action)).or_default().add(step, to.zip(edge.clone()));
        self.in_state.entry((state, action)).or_default().add(step, next_state.zip(edge));
    }

    fn expected_from(&self, from: Node) -> Vec<Edge> {
        let (state, offer) = &self.screens[from];
        let mut edges = Vec::new();
        for &(action, _) in offer {
            let Some(anywhere) = self.in_state.get(&(*state, action)) else { continue };
            // The half try stands for the screens of this state on which it has not been tried.
            let usual = |to: Node| {
                f64::from(anywhere.seen[&self.state(to)].1) / (f64::from(anywhere.tries) + 0.5)
            };
            let priced = |edge: &Edge, chance: f64| {
                let extra =
                    (-DOUBT * chance.log2()) as u32 + FAULT * u32::from(anywhere.has_met_fault);
                Edge { from, cost: ACTION + extra, ..edge.clone() }
            };
            match self.on_screen.get(&(from, action)) {
                Some(here) => edges.extend(here.seen.values().map(|(edge, count)| {
                    priced(edge, (f64::from(*count) + usual(edge.to)) / f64::from(here.tries + 1))
                })),
                None if self.is_cautious => {}
                None => {
                    let leaving = anywhere.seen.iter().filter(|(to, _)| *to != state);
                    let guesses = leaving.map(|(_, (edge, _))| priced(edge, usual(edge.to)));
                    edges.extend(guesses.map(|edge| Edge { cost: edge.cost + GUESS, ..edge }));
                }
            }
        }
        edges
    }
}

impl Outcomes {
    fn add(&mut self, step: &Step, arrival: Option<(usize, Edge)>) {
        self.tries += 1;
        self.has_met_fault |= !step.to.faults.is_empty();
        if let Some((destination, edge)) = arrival {
            self.seen.entry(destination).or_insert((edge, 0)).1 += 1;
        }
    }
}
