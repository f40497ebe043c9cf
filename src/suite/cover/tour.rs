//! Building a suite as a series of choices, which `greedy`, `mcts` and `q-learning` each make in
//! their own way.
//!
//! Hulevych's methods pick calls from a finite set, each at most once, and reject those that are not
//! valid next. Here the set is the items to cover, and picking one means going there by the cheapest
//! known way. Single GUI actions would not do: most of them cover nothing new.

use std::cell::RefCell;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::{Criterion, Items};
use crate::suite::graph::{ACTION, Edge, Graph, Node, Routes};

/// What it costs to begin another test.
const RESTART: u32 = ACTION / 2;
/// The items to choose from: this many of the nearest.
const CHOICES: usize = 4;
/// From anywhere but the start, items are looked for only on so many of the nearest screens.
const HORIZON: usize = 512;
/// The most outlooks that are remembered, which bounds their memory.
const MOST_OUTLOOKS: usize = 4000;

/// The edges of a suite, each after the number of its test.
pub type Plan<'a> = Vec<(usize, &'a Edge)>;

/// The graph, and the items that are wanted from it. An item goes by its index among those.
pub struct Terrain<'a> {
    pub graph: &'a Graph,
    pub start: Node,
    pub wanted: &'a Items,
    criterion: Criterion,
    /// A test grows no longer than this, unless a single way is longer.
    longest_test: usize,
    /// By pair of states.
    items: RefCell<FxHashMap<(usize, usize), Option<usize>>>,
    outlooks: RefCell<FxHashMap<Node, Rc<Outlook<'a>>>>,
}

/// The wanted items as seen from one node.
struct Outlook<'a> {
    routes: Routes<'a>,
    /// Nearest first: the cost, the item, and the edge that covers it.
    items: Vec<(u32, usize, &'a Edge)>,
}

/// The way to one more item.
#[derive(Clone)]
pub struct Leg<'a> {
    pub item: usize,
    pub cost: u32,
    restarts: bool,
    edges: Vec<&'a Edge>,
}

/// A suite in the making.
#[derive(Clone)]
pub struct Tour<'a> {
    terrain: &'a Terrain<'a>,
    covered: Vec<bool>,
    /// So many of the items nearest to the start are all covered.
    settled: usize,
    here: Node,
    test: usize,
    test_length: usize,
    /// How many items it covers.
    pub gain: u32,
    pub cost: u32,
}

impl<'a> Terrain<'a> {
    pub fn new(
        graph: &'a Graph,
        start: Node,
        criterion: Criterion,
        wanted: &'a Items,
        longest_test: usize,
    ) -> Self {
        Self {
            graph,
            start,
            wanted,
            criterion,
            longest_test,
            items: RefCell::default(),
            outlooks: RefCell::default(),
        }
    }

    /// The wanted item that `edge` covers.
    pub fn item(&self, edge: &Edge) -> Option<usize> {
        let states = (self.graph.state(edge.from), self.graph.state(edge.to));
        *self.items.borrow_mut().entry(states).or_insert_with(|| {
            let [from, to] = [edge.from, edge.to].map(|node| self.graph.state_name(node));
            self.wanted.get_index_of(&self.criterion.of_arrival(Some(from), to)?)
        })
    }

    /// For each item, whether a run covers it just by starting.
    pub fn covered_at_start(&self) -> Vec<bool> {
        let item = self.criterion.of_arrival(None, self.graph.state_name(self.start));
        self.wanted.iter().map(|wanted| Some(*wanted) == item).collect()
    }

    fn outlook(&self, from: Node) -> Rc<Outlook<'a>> {
        let mut outlooks = self.outlooks.borrow_mut();
        if let Some(known) = outlooks.get(&from) {
            return known.clone();
        }
        let mut left = if from == self.start { usize::MAX } else { HORIZON };
        let routes = self.graph.routes(from, |_| {
            left -= 1;
            left == 0
        });
        let ways = routes.reached.iter().flat_map(|&(node, cost)| {
            let edges = self.graph.edges(node).iter();
            edges.filter_map(move |edge| Some((cost + edge.cost, self.item(edge)?, edge)))
        });
        let mut items: Vec<_> = ways.collect();
        items.sort_by_key(|&(cost, item, _)| (item, cost));
        items.dedup_by_key(|(_, item, _)| *item);
        items.shrink_to_fit();
        items.sort_by_key(|(cost, ..)| *cost);
        if outlooks.len() > MOST_OUTLOOKS {
            outlooks.retain(|&node, _| node == self.start);
        }
        outlooks.entry(from).or_insert(Rc::new(Outlook { routes, items })).clone()
    }
}

impl<'a> Tour<'a> {
    pub fn new(terrain: &'a Terrain<'a>) -> Self {
        let (covered, here) = (terrain.covered_at_start(), terrain.start);
        Self { terrain, covered, settled: 0, here, test: 0, test_length: 0, gain: 0, cost: 0 }
    }

    /// Makes a whole suite, in which `choose` picks each leg by its index. Gives its cost too.
    pub fn complete(
        mut self,
        mut choose: impl FnMut(&Self, &[Leg<'a>]) -> usize,
    ) -> (u32, Plan<'a>) {
        let mut plan = Plan::new();
        loop {
            let legs = self.legs();
            if legs.is_empty() {
                return (self.cost, plan);
            }
            let leg = &legs[choose(&self, &legs)];
            self.take(leg);
            plan.extend(leg.edges.iter().map(|&edge| (self.test, edge)));
        }
    }

    /// The ways to the nearest items that are left, nearest first. None when the tour is over.
    pub fn legs(&self) -> Vec<Leg<'a>> {
        let mut legs = Vec::with_capacity(2 * CHOICES);
        for (from, restarts) in [(self.here, false), (self.terrain.start, true)] {
            let outlook = self.terrain.outlook(from);
            let items = &outlook.items[if from == self.terrain.start { self.settled } else { 0 }..];
            let open = items.iter().filter(|(_, item, _)| !self.covered[*item]);
            legs.extend(open.take(CHOICES).map(|&(cost, item, last)| {
                let mut edges: Vec<_> =
                    [last].into_iter().chain(outlook.routes.back_from(last.from)).collect();
                edges.reverse();
                Leg { item, cost: cost + RESTART * u32::from(restarts), restarts, edges }
            }));
        }
        legs.retain(|leg| {
            leg.restarts || self.test_length + leg.edges.len() <= self.terrain.longest_test
        });
        legs.sort_by_key(|leg| (leg.item, leg.cost));
        legs.dedup_by_key(|leg| leg.item);
        legs.sort_by_key(|leg| leg.cost);
        legs.truncate(CHOICES);
        legs
    }

    /// How many items `leg` would add, on its way and at its end.
    pub fn gain_of(&self, leg: &Leg) -> u32 {
        let items = leg.edges.iter().filter_map(|edge| self.terrain.item(edge));
        items.filter(|&item| !self.covered[item]).count() as u32
    }

    pub fn take(&mut self, leg: &Leg) {
        if leg.restarts {
            (self.test, self.test_length) = (self.test + 1, 0);
        }
        for edge in &leg.edges {
            if let Some(item) = self.terrain.item(edge) {
                self.gain += u32::from(!std::mem::replace(&mut self.covered[item], true));
            }
            self.here = edge.to;
        }
        self.test_length += leg.edges.len();
        self.cost += leg.cost;
        let items = &self.terrain.outlook(self.terrain.start).items[self.settled..];
        self.settled += items.iter().take_while(|(_, item, _)| self.covered[*item]).count();
    }
}

/// The index of the first of the greatest values.
pub fn index_of_best(values: impl IntoIterator<Item = f64>) -> usize {
    let best = values.into_iter().enumerate().min_by(|a, b| b.1.total_cmp(&a.1));
    best.map_or(0, |(index, _)| index)
}
