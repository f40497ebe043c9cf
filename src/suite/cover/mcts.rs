//! Monte Carlo tree search with upper confidence bounds (Hulevych, equations 16 and 17).

use super::tour::{Leg, Plan, Terrain, Tour, index_of_best};
use crate::seed::{self, Rng};
use crate::suite::graph::ACTION;

/// As in the paper's MCTS1. There are this many iterations for each choice.
const EXPLORATION: f64 = 0.7;
const ITERATIONS: u32 = 200;
/// The legs that one iteration looks ahead.
const HORIZON: usize = 8;

#[derive(Default)]
struct Tree {
    visits: u32,
    reward: f64,
    /// One for each leg tried so far, in the order of [`Tour::legs`].
    children: Vec<Tree>,
}

pub fn plan<'a>(terrain: &'a Terrain<'a>, rng: &mut Rng) -> Plan<'a> {
    let choose = |tour: &Tour<'a>, _: &[Leg]| {
        let mut root = Tree::default();
        for _ in 0..ITERATIONS {
            root.visit(&mut tour.clone(), tour, HORIZON, rng);
        }
        index_of_best(root.children.iter().map(|child| child.visits.into()))
    };
    Tour::new(terrain).complete(choose).1
}

impl Tree {
    /// Selects down to a new node, plays on at random from there, and gives the reward: the items
    /// gained for each action since `origin`.
    fn visit(&mut self, tour: &mut Tour, origin: &Tour, depth: usize, rng: &mut Rng) -> f64 {
        let legs = if depth > 0 { tour.legs() } else { Vec::new() };
        let reward = if legs.is_empty() {
            f64::from((tour.gain - origin.gain) * ACTION)
                / f64::from((tour.cost - origin.cost).max(1))
        } else if self.visits == 0 {
            tour.take(&legs[seed::below(rng, legs.len())]);
            Self::default().visit(tour, origin, depth - 1, rng)
        } else {
            let chosen = self.select(legs.len());
            tour.take(&legs[chosen]);
            self.children[chosen].visit(tour, origin, depth - 1, rng)
        };
        self.visits += 1;
        self.reward += reward;
        reward
    }

    fn select(&mut self, legs: usize) -> usize {
        if self.children.len() < legs {
            self.children.push(Self::default());
            return self.children.len() - 1;
        }
        index_of_best(self.children.iter().map(|child| {
            let visits = f64::from(child.visits);
            child.reward / visits + EXPLORATION * (f64::from(self.visits).ln() / visits).sqrt()
        }))
    }
}
