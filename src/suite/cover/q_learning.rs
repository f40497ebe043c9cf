//! Q-learning with a table for each length of suffix, and forming by softmax (Hulevych,
//! procedure 1 and algorithms 1 and 2, with the values of its tables 3 and 4).

use rand::RngExt;
use rand::distr::Distribution;
use rand::distr::weighted::WeightedIndex;
use rustc_hash::FxHashMap;

use super::tour::{Leg, Plan, Terrain, Tour, index_of_best};
use crate::seed::{self, Rng};
use crate::suite::graph::ACTION;

const EPISODES: usize = 1000;
/// With many items there are fewer episodes, so that training makes at most this many choices.
const MOST_CHOICES: usize = 200_000;
/// One suite is formed for this many episodes, and the cheapest is kept.
const EPISODES_PER_FORMING: usize = 10;
/// k: the longest suffix.
const HISTORY: usize = 5;
/// λ: how much less each shorter suffix counts.
const DECAY: f64 = 0.7;
/// γ.
const DISCOUNT: f64 = 0.85;
/// α, in the first episode and in the last.
const LEARNING_RATES: [f64; 2] = [0.3, 0.1];
/// τ.
const TEMPERATURE: f64 = 1.5;
/// The reward for an item, which is also the penalty for an action. The paper gives none. At this
/// scale, softmax at its temperature seldom prefers a way that is one action longer.
const REWARD: f64 = 10.0;

/// The last items chosen, latest first. Before the first choice there are only blanks.
type History = [usize; HISTORY];
const BLANK: usize = usize::MAX;

/// What has been learned after one suffix.
#[derive(Default)]
struct Row {
    updates: u32,
    /// By item.
    values: FxHashMap<usize, f64>,
}

/// All layers in one map: a suffix is a history whose older part is blank, and its length.
#[derive(Default)]
struct Table(FxHashMap<(usize, History), Row>);

pub fn plan<'a>(terrain: &'a Terrain<'a>, rng: &mut Rng) -> Plan<'a> {
    let episodes =
        (MOST_CHOICES / terrain.wanted.len().max(1)).clamp(EPISODES_PER_FORMING, EPISODES);
    let mut table = Table::default();
    for episode in 0..episodes {
        table.train(Tour::new(terrain), episode as f64 / (episodes - 1) as f64, rng);
    }
    let formed = (0..episodes / EPISODES_PER_FORMING).map(|_| table.form(Tour::new(terrain), rng));
    formed.min_by_key(|(cost, _)| *cost).map(|(_, plan)| plan).unwrap_or_default()
}

impl Table {
    /// One ε-greedy episode. `progress` goes from 0 to 1 in the course of training.
    fn train(&mut self, mut tour: Tour, progress: f64, rng: &mut Rng) {
        let rate = LEARNING_RATES[0] + (LEARNING_RATES[1] - LEARNING_RATES[0]) * progress;
        let mut history = [BLANK; HISTORY];
        let mut legs = tour.legs();
        while !legs.is_empty() {
            let values = self.blend(&history, &tour, &legs);
            let explores = !rng.random_bool(progress);
            let chosen = if explores {
                seed::below(rng, legs.len())
            } else {
                index_of_best(values.iter().copied())
            };
            let leg = legs.swap_remove(chosen);
            let reward = reward(&tour, &leg);
            tour.take(&leg);
            legs = tour.legs();
            let next = after(history, leg.item);
            let ahead = self.blend(&next, &tour, &legs).into_iter().reduce(f64::max).unwrap_or(0.0);
            let error = reward + DISCOUNT * ahead - values[chosen];
            for (suffix, weight) in suffixes(history) {
                let row = self.0.entry(suffix).or_default();
                row.updates += 1;
                *row.values.entry(leg.item).or_insert(values[chosen]) += rate * weight * error;
            }
            history = next;
        }
    }

    fn form<'a>(&self, tour: Tour<'a>, rng: &mut Rng) -> (u32, Plan<'a>) {
        let mut history = [BLANK; HISTORY];
        tour.complete(|tour, legs| {
            let values = self.blend(&history, tour, legs);
            let best = values[index_of_best(values.iter().copied())];
            let weights = values.iter().map(|value| ((value - best) / TEMPERATURE).exp());
            let chosen = WeightedIndex::new(weights).expect("the best has weight 1").sample(rng);
            history = after(history, legs[chosen].item);
            chosen
        })
    }

    /// Each leg's value: the mean over the suffixes that know it, by experience and length.
    fn blend(&self, history: &History, tour: &Tour, legs: &[Leg]) -> Vec<f64> {
        let rows =
            suffixes(*history).filter_map(|(suffix, weight)| Some((self.0.get(&suffix)?, weight)));
        let rows: Vec<_> = rows.collect();
        let value = |leg: &Leg| {
            let (mut sum, mut weights) = (0.0, 0.0);
            for (row, weight) in &rows {
                if let Some(value) = row.values.get(&leg.item) {
                    sum += f64::from(row.updates) * weight * value;
                    weights += f64::from(row.updates) * weight;
                }
            }
            // The paper's 0 for the unknown would beat all that is known, since our rewards are
            // negative. A leg that is new is taken to be followed by others like it.
            if weights > 0.0 { sum / weights } else { reward(tour, leg) / (1.0 - DISCOUNT) }
        };
        legs.iter().map(value).collect()
    }
}

fn reward(tour: &Tour, leg: &Leg) -> f64 {
    REWARD * (f64::from(tour.gain_of(leg)) - f64::from(leg.cost) / f64::from(ACTION))
}

fn after(mut history: History, item: usize) -> History {
    history.rotate_right(1);
    history[0] = item;
    history
}

/// Each suffix of length i, with its weight λ^(k + 1 − i).
fn suffixes(history: History) -> impl Iterator<Item = ((usize, History), f64)> {
    (1..=HISTORY).map(move |length| {
        let mut suffix = history;
        suffix[length..].fill(BLANK);
        ((length, suffix), DECAY.powi((HISTORY + 1 - length) as i32))
    })
}
