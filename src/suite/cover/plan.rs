//! The four ways to plan a suite from recorded knowledge alone.

use rustc_hash::FxHashSet;
use serde::Serialize;

use super::tour::{Leg, Plan, Terrain, Tour, index_of_best};
use super::{Criterion, Items, mcts, q_learning};
use crate::error::Result;
use crate::explore::{Move, Script};
use crate::gui::Trace;
use crate::suite::ddmin::ddmin;
use crate::suite::graph::{Edge, Graph, Node};
use crate::{interrupt, seed};

const TESTS_AT_ONCE: usize = 32;

/// How a suite is planned.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, clap::ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum Method {
    /// Always go where the most is gained for each action
    Greedy,
    /// Delta debugging: leave out parts of the recorded runs
    Ddmin,
    /// Monte Carlo tree search
    Mcts,
    /// Q-learning with a multi-layer suffix table, then delta debugging
    #[default]
    QLearning,
}

impl Method {
    /// Scripts that should cover the `wanted` items. Each stops at the first surprise.
    pub(super) fn plan(
        self,
        graph: &mut Graph,
        recorded: &[Trace],
        criterion: Criterion,
        wanted: &Items,
        longest_test: usize,
        seed: u64,
    ) -> Result<Vec<Script>> {
        let nodes: Vec<_> = recorded.iter().map(|played| graph.nodes_of(played)).collect();
        let Some(start) = graph.start() else { return Ok(Vec::new()) };
        let terrain = &Terrain::new(graph, start, criterion, wanted, longest_test);
        let rng = &mut seed::rng(seed);
        let plan = match self {
            Self::Greedy => Tour::new(terrain).complete(most_for_its_cost).1,
            Self::Ddmin => prune(terrain, &as_recorded(terrain, recorded, &nodes))?,
            Self::Mcts => mcts::plan(terrain, rng),
            Self::QLearning => prune(terrain, &q_learning::plan(terrain, rng))?,
        };
        let scripts = plan.chunk_by(|a, b| a.0 == b.0).map(|test| {
            let moves = test.iter().map(|(_, edge)| Move {
                only_in: Some(graph.state_name(edge.from).to_owned()),
                ..graph.move_of(edge)
            });
            Script { moves: moves.collect(), lenient: false }
        });
        // A run without actions covers the start screen.
        Ok(if plan.is_empty() { vec![Script::default()] } else { scripts.collect() })
    }
}

fn most_for_its_cost(tour: &Tour, legs: &[Leg]) -> usize {
    index_of_best(legs.iter().map(|leg| f64::from(tour.gain_of(leg)) / f64::from(leg.cost)))
}

/// The recorded runs, each up to the last item that no earlier one has.
fn as_recorded<'a>(
    terrain: &Terrain<'a>,
    recorded: &[Trace],
    nodes: &[Vec<Option<Node>>],
) -> Plan<'a> {
    let (mut plan, mut covered) = (Plan::new(), terrain.covered_at_start());
    for (test, (played, nodes)) in recorded.iter().zip(nodes).enumerate() {
        let mut useful = plan.len();
        let steps = played.steps.iter().zip(nodes.windows(2));
        for edge in steps.map_while(|(step, pair)| terrain.graph.edge_of(pair[0]?, step, pair[1]?))
        {
            plan.push((test, edge));
            if terrain.item(edge).is_some_and(|item| !std::mem::replace(&mut covered[item], true)) {
                useful = plan.len();
            }
        }
        plan.truncate(useful);
    }
    plan
}

/// Delta debugging, with the graph in place of the application. Its time grows with the square of
/// a plan's length, so it takes a few tests at a time.
fn prune<'a>(terrain: &Terrain<'a>, plan: &Plan<'a>) -> Result<Plan<'a>> {
    // For each item, the edges outside the part in hand that cover it.
    let mut holders: Vec<_> = terrain.covered_at_start().into_iter().map(u32::from).collect();
    let items = |part: &[_]| -> Vec<usize> {
        walk(terrain, part).filter_map(|(_, edge)| terrain.item(edge)).collect()
    };
    items(plan).into_iter().for_each(|item| holders[item] += 1);
    let mut pruned = Plan::new();
    for part in plan.chunk_by(|a, b| a.0 / TESTS_AT_ONCE == b.0 / TESTS_AT_ONCE) {
        items(part).into_iter().for_each(|item| holders[item] -= 1);
        let worth = |part: &[_]| {
            let (mut own, mut cost) = (FxHashSet::default(), 0_u64);
            for (_, edge) in walk(terrain, part) {
                own.extend(terrain.item(edge).filter(|&item| holders[item] == 0));
                cost += u64::from(edge.cost);
            }
            (own.len(), cost)
        };
        let (coverage, mut cost) = worth(part);
        let kept = ddmin(part.to_vec(), |rest| {
            let (rest_coverage, rest_cost) = worth(rest);
            let is_better = rest_coverage >= coverage && rest_cost <= cost;
            cost = if is_better { rest_cost } else { cost };
            interrupt::check().map(|()| is_better)
        })?;
        items(&kept).into_iter().for_each(|item| holders[item] += 1);
        pruned.extend(walk(terrain, &kept));
    }
    Ok(pruned)
}

/// What the graph expects of a plan with gaps. A test ends at its first action that is not valid.
fn walk<'a>(
    terrain: &Terrain<'a>,
    plan: &[(usize, &'a Edge)],
) -> impl Iterator<Item = (usize, &'a Edge)> {
    plan.chunk_by(|a, b| a.0 == b.0).flat_map(|test| {
        test.iter().scan(terrain.start, |here, &(number, like)| {
            let edge = terrain.graph.counterpart(*here, like)?;
            *here = edge.to;
            Some((number, edge))
        })
    })
}
