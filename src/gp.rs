//! Typed Koza GP: build, select, vary. Knows trees and their merits, and nothing of GUIs.

mod params;
mod primitives;
mod select;
mod vary;

pub use params::{Amount, NodeChoice, Operator, Params, Rates};
pub use primitives::Primitives;

use rand::RngExt;
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use crate::seed::Rng;
use crate::strategy::{Strategy, Type};
use select::Ranking;
use vary::Variation;

/// A member of the population.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Individual {
    /// Its tree.
    #[serde(serialize_with = "crate::strategy::packed")]
    pub strategy: Strategy,
    /// Higher is better. None until measured; an unchanged copy inherits it.
    pub merit: Option<f64>,
}

impl From<Strategy> for Individual {
    fn from(strategy: Strategy) -> Self {
        Self { strategy, merit: None }
    }
}

/// Makes populations.
#[derive(Clone, Copy)]
pub struct Breeder<'a> {
    /// The rates and limits.
    pub params: &'a Params,
    /// The nodes to build from.
    pub primitives: &'a Primitives,
}

impl Breeder<'_> {
    /// Fills `population` up to `size` with random trees, by ramped half-and-half.
    pub fn populate(&self, population: &mut Vec<Individual>, size: usize, rng: &mut Rng) {
        let mut taken: FxHashSet<_> =
            population.iter().map(|member| member.strategy.clone()).collect();
        let mut nodes = Vec::new();
        while population.len() < size {
            let mut retries = 0..self.params.duplicate_retries;
            let strategy = loop {
                let full = !rng.random_bool(self.params.grow_probability);
                let depth =
                    rng.random_range(self.params.initial_depth.0..=self.params.initial_depth.1);
                nodes.clear();
                self.primitives.build(Type::Action, depth, full, rng, &mut nodes);
                if nodes.len() > self.params.max_nodes {
                    nodes.clear();
                    self.primitives.build(Type::Action, 1, false, rng, &mut nodes);
                }
                let strategy = Strategy::from_nodes(&nodes);
                if retries.next().is_none() || taken.insert(strategy.clone()) {
                    break strategy;
                }
            };
            population.push(strategy.into());
        }
    }

    /// The next generation, as large as this one: the elites, then the children of tournaments' winners.
    pub fn breed(&self, parents: &[Individual], rng: &mut Rng) -> Vec<Individual> {
        let size = parents.len();
        let ranking = Ranking::new(parents, self.params.tournament.of(size));
        let mut children = Vec::with_capacity(size);
        children.extend(ranking.best_first().take(self.params.elite_count(size)).cloned());
        let mut variation = Variation::new(*self);
        while children.len() < size {
            let parent = ranking.tournament(rng);
            let or_copy = |child: Option<Strategy>, of: &Individual| {
                child.map_or_else(|| of.clone(), Into::into)
            };
            match self.params.rates.draw(rng) {
                Operator::Crossover => {
                    let mate = ranking.tournament(rng);
                    let [first, second] = variation.cross(&parent.strategy, &mate.strategy, rng);
                    children.push(or_copy(first, parent));
                    children.extend((children.len() < size).then(|| or_copy(second, mate)));
                }
                operator => children
                    .push(or_copy(variation.mutate(operator, &parent.strategy, rng), parent)),
            }
        }
        children
    }
}
