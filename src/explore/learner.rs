//! The reinforcement learners of Ordelman's thesis (2022), which strategies are measured against.

mod reward;
mod settings;

use rand::RngExt;
use rustc_hash::FxHashMap;

pub use settings::{Algorithm, Learner, Reward};

use super::{Choice, Policy};
use crate::driver::World;
use crate::error::{Error, Result};
use crate::gui::{ActionId, StateId, View};
use crate::seed::{self, Rng};
use reward::Sight;

/// A learner at work. Its tables last as long as it does, which is one campaign.
pub struct Campaign {
    learner: Learner,
    tables: Tables,
    /// The current screen.
    sight: Sight,
    /// What was chosen on it.
    chosen: Option<ActionId>,
}

#[derive(Default)]
struct Tables {
    actions: FxHashMap<(StateId, ActionId), Entry>,
    /// V, for QV-learning.
    states: FxHashMap<StateId, f64>,
}

#[derive(Clone, Copy, Default)]
struct Entry {
    /// Only Double Q-learning uses the second.
    q: [f64; 2],
    executions: u32,
}

impl Tables {
    fn entry(&self, state: StateId, action: ActionId) -> Entry {
        self.actions.get(&(state, action)).copied().unwrap_or_default()
    }

    /// The entries of a screen's offer.
    fn offer(&self, sight: &Sight) -> impl Iterator<Item = Entry> {
        sight.actions.iter().map(|&action| self.entry(sight.state, action))
    }

    /// Learns that `action` in `state` earned `reward` and led to `next`. Of Double Q-learning's
    /// two tables, `side` is updated. A screen with no offer is worth nothing.
    fn update(
        &mut self,
        learner: &Learner,
        (state, action): (StateId, ActionId),
        reward: f64,
        next: &Sight,
        side: usize,
    ) {
        let best = || self.offer(next).max_by(|a, b| a.q[side].total_cmp(&b.q[side]));
        let future = match learner.algorithm {
            _ if next.actions.is_empty() => None,
            Algorithm::QLearning => best().map(|best| best.q[side]),
            Algorithm::DoubleQLearning => best().map(|best| best.q[1 - side]),
            Algorithm::QvLearning => self.states.get(&next.state).copied(),
        };
        let mut target = reward + learner.gamma * future.unwrap_or(0.0);
        if learner.algorithm == Algorithm::QvLearning {
            let value = self.states.entry(state).or_default();
            *value += learner.beta * (target - *value);
            // V is updated first, which shows when the action led back to its own state.
            if next.state == state && !next.actions.is_empty() {
                target = reward + learner.gamma * *value;
            }
        }
        let q = &mut self.actions.entry((state, action)).or_default().q[side];
        *q += learner.alpha * (target - *q);
    }
}

impl Campaign {
    /// With empty tables.
    pub fn new(learner: Learner) -> Self {
        Self { learner, tables: Tables::default(), sight: Sight::default(), chosen: None }
    }
}

impl Policy for Campaign {
    fn begin(&mut self) {
        self.chosen = None;
    }

    /// Epsilon-greedy, with ties broken at random.
    fn choose(&mut self, _: &impl World, view: &View, rng: &mut Rng) -> Option<Choice> {
        let mut candidates: Vec<usize> = (0..view.actions.len()).collect();
        if !rng.random_bool(self.learner.epsilon) {
            let worth: Vec<f64> =
                self.tables.offer(&self.sight).map(|entry| entry.q[0] + entry.q[1]).collect();
            let most = worth.iter().copied().fold(f64::MIN, f64::max);
            candidates.retain(|&index| worth[index] == most);
        }
        let index = candidates[seed::below(rng, candidates.len())];
        self.chosen = Some(view.actions[index]);
        Some(Choice { index, ..Choice::default() })
    }

    fn arrive(&mut self, world: &mut impl World, rng: &mut Rng) -> Result<()> {
        let needs_pictures = self.learner.reward.needs_pictures();
        let before = std::mem::replace(&mut self.sight, Sight::of(world, needs_pictures));
        let Some(action) = self.chosen.take() else {
            if needs_pictures && self.sight.picture.is_none() && !self.sight.actions.is_empty() {
                return Err(Error::tester(format!("{} got no screenshot", self.learner)));
            }
            return Ok(());
        };
        let pair = (before.state, action);
        self.tables.actions.entry(pair).or_default().executions += 1;
        let reward = reward::earned(&self.learner, &self.tables, &before, action, &self.sight);
        let is_double = self.learner.algorithm == Algorithm::DoubleQLearning;
        let side = usize::from(is_double && rng.random());
        self.tables.update(&self.learner, pair, reward, &self.sight, side);
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Action 0 in state 0 earns 1 and leads to `next`, which offers actions 1 and 2.
    fn updated(algorithm: &str, next: StateId, side: usize) -> ([f64; 2], f64) {
        let learner = format!("{algorithm}:alpha=0.5,beta=0.25,gamma=0.5");
        let learner = Learner::named(&learner).unwrap().unwrap();
        let entry = |q| Entry { q, executions: 1 };
        let actions = [((0, 0), [2.0, 6.0]), ((1, 1), [8.0, 1.0]), ((1, 2), [4.0, 3.0])];
        let mut tables = Tables {
            actions: actions.into_iter().map(|(pair, q)| (pair, entry(q))).collect(),
            states: [(0, 4.0), (1, 12.0)].into_iter().collect(),
        };
        let next = Sight { state: next, actions: vec![1, 2], ..Sight::default() };
        tables.update(&learner, (0, 0), 1.0, &next, side);
        (tables.entry(0, 0).q, tables.states[&0])
    }

    #[test]
    fn q_learning_moves_towards_the_best_next_action() {
        // 2 + 0.5 (1 + 0.5 * 8 - 2)
        assert_eq!(updated("q-learning", 1, 0), ([3.5, 6.0], 4.0));
    }

    #[test]
    fn double_q_learning_values_one_tables_best_by_the_other() {
        // A prefers action 1, which B values at 1: 2 + 0.5 (1 + 0.5 * 1 - 2)
        assert_eq!(updated("double-q-learning", 1, 0), ([1.75, 6.0], 4.0));
        // B prefers action 2, which A values at 4: 6 + 0.5 (1 + 0.5 * 4 - 6)
        assert_eq!(updated("double-q-learning", 1, 1), ([2.0, 4.5], 4.0));
    }

    #[test]
    fn qv_learning_updates_v_and_then_q() {
        // V: 4 + 0.25 (1 + 0.5 * 12 - 4). Q: 2 + 0.5 (1 + 0.5 * 12 - 2)
        assert_eq!(updated("qv-learning", 1, 0), ([4.5, 6.0], 4.75));
        // V: 4 + 0.25 (1 + 0.5 * 4 - 4). Q: 2 + 0.5 (1 + 0.5 * 3.75 - 2)
        assert_eq!(updated("qv-learning", 0, 0), ([2.4375, 6.0], 3.75));
    }
}
