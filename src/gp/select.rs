//! Tournament selection, in constant time whatever the tournament's size.

use rand::RngExt;

use super::Individual;
use crate::seed::{self, Rng};

pub struct Ranking<'a> {
    population: &'a [Individual],
    /// Indexes into the population, best first.
    order: Vec<u32>,
    /// For each rank, the first rank with the same merit and how many have it.
    ties: Vec<(u32, u32)>,
    size: f64,
}

impl<'a> Ranking<'a> {
    pub fn new(population: &'a [Individual], tournament: f64) -> Self {
        let merit = |member: &Individual| member.merit.unwrap_or(f64::NEG_INFINITY);
        let mut ranked: Vec<(f64, u32)> = population.iter().map(merit).zip(0..).collect();
        ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
        let mut ties = Vec::with_capacity(ranked.len());
        for tied in ranked.chunk_by(|a, b| a.0 == b.0) {
            ties.extend(std::iter::repeat_n((ties.len() as u32, tied.len() as u32), tied.len()));
        }
        let order = ranked.into_iter().map(|(_, index)| index).collect();
        Self { population, order, ties, size: tournament.max(1.0) }
    }

    pub fn best_first(&self) -> impl Iterator<Item = &'a Individual> {
        self.order.iter().map(|&index| &self.population[index as usize])
    }

    /// The best of `size` draws with replacement. Its rank is drawn directly, from the distribution
    /// of the least of that many uniform numbers.
    pub fn tournament(&self, rng: &mut Rng) -> &'a Individual {
        let draws = (self.size + rng.random::<f64>()).floor();
        let least = 1.0 - rng.random::<f64>().powf(1.0 / draws);
        let rank = ((least * self.order.len() as f64) as usize).min(self.order.len() - 1);
        let (first, count) = self.ties[rank];
        &self.population[self.order[first as usize + seed::below(rng, count as usize)] as usize]
    }
}
