//! What the classic nodes remember of a run: how often each action was chosen.

use std::ops::Range;

use crate::gui::{self, ActionId, ActionType, StateId, View};
use crate::seed::{self, Rng};

#[derive(Default)]
pub struct Memory {
    has_details: bool,
    /// By action id.
    uses: Vec<u32>,
    /// A bit for each action id that has been chosen, and a spare word at the end.
    executed: Vec<u64>,
    /// Every choice of the run, which is also the list of what to clear after it.
    chosen: Vec<ActionId>,
    previous_type: ActionType,
    most_uses: u32,
    /// Of the last decision, and of the one before.
    states: [StateId; 2],
}

impl Memory {
    pub fn clear(&mut self) {
        if self.has_details {
            self.chosen.iter().for_each(|&action| self.uses[action as usize] = 0);
        }
        self.chosen.drain(..).for_each(|action| self.executed[action as usize / 64] = 0);
        self.most_uses = 0;
    }

    /// Says whether later runs need counts of use, and the previous action's type. Few strategies do.
    pub fn keep_details(&mut self, wanted: bool) {
        self.clear();
        self.has_details = wanted;
    }

    /// Makes room for the actions that the world has numbered since the last step.
    #[inline(always)]
    pub fn fit(&mut self, view: &View) {
        if self.uses.len() < view.facts.len() {
            self.grow(view.facts.len());
        }
    }

    #[cold]
    fn grow(&mut self, actions: usize) {
        self.uses.resize(actions, 0);
        self.executed.resize(actions / 64 + 2, 0);
    }

    #[inline(always)]
    pub fn record(&mut self, view: &View, index: usize) {
        let action = view.action(index);
        if self.has_details {
            let uses = &mut self.uses[action as usize];
            *uses += 1;
            self.most_uses = self.most_uses.max(*uses);
            self.previous_type = view.type_at(index);
        }
        self.executed[action as usize / 64] |= 1 << (action % 64);
        self.chosen.push(action);
        self.states = [view.state, self.states[0]];
    }

    #[inline(always)]
    pub fn is_executed(&self, action: ActionId) -> bool {
        self.executed[action as usize / 64] >> (action % 64) & 1 == 1
    }

    /// How many actions within `range` of the offer have not been chosen.
    #[inline(always)]
    pub fn count_unexecuted(&self, view: &View, range: Range<usize>) -> usize {
        let mut count = 0;
        for part in words(range) {
            count += self.matching(0, view, part).count_ones() as usize;
        }
        count
    }

    #[inline(always)]
    pub fn any_unexecuted(&self, view: &View, range: Range<usize>) -> bool {
        words(range).any(|part| self.matching(0, view, part) != 0)
    }

    /// Any action within `range` of the offer that has been chosen exactly `times` times.
    #[inline(never)]
    pub fn choose(
        &self,
        times: u32,
        view: &View,
        range: Range<usize>,
        rng: &mut Rng,
    ) -> Option<usize> {
        let (mut chosen, mut so_far) = (None, 0);
        for part in words(range) {
            let bits = self.matching(times, view, part.clone());
            so_far += bits.count_ones() as usize;
            // Each part takes over with the probability of its share of the matches so far.
            if bits != 0
                && let Some(bit) = gui::ones(&[bits]).nth(seed::below(rng, so_far))
            {
                chosen = Some(part.start + bit);
            }
        }
        chosen
    }

    /// Those actions as bits, for 1 to 64 actions of the offer.
    #[inline(always)]
    fn matching(&self, times: u32, view: &View, part: Range<usize>) -> u64 {
        let all = u64::MAX >> (64 - part.len());
        let executed = match view.consecutive_from {
            Some(first) => {
                let at = first as usize + part.start;
                let pair = u128::from(self.executed[at / 64 + 1]) << 64
                    | u128::from(self.executed[at / 64]);
                (pair >> (at % 64)) as u64 & all
            }
            None => self.gather(&view.actions[part.clone()]),
        };
        if times == 0 {
            return all & !executed;
        }
        let mut bits = 0;
        for bit in gui::ones(&[executed]) {
            bits |= u64::from(self.uses[view.action(part.start + bit) as usize] == times) << bit;
        }
        bits
    }

    #[inline(never)]
    fn gather(&self, actions: &[ActionId]) -> u64 {
        actions
            .iter()
            .rev()
            .fold(0, |bits, &action| bits << 1 | u64::from(self.is_executed(action)))
    }

    pub fn most_uses(&self) -> u32 {
        self.most_uses
    }

    /// The lowest count among the actions that were chosen at all, on any screen.
    pub fn least_uses(&self) -> u32 {
        let mut least = self.most_uses;
        // From the end, where an action chosen only once is soonest found.
        for &action in self.chosen.iter().rev() {
            least = least.min(self.uses[action as usize]);
            if least == 1 {
                break;
            }
        }
        least
    }

    pub fn decisions(&self) -> u32 {
        self.chosen.len() as u32
    }

    pub fn previous(&self) -> Option<(ActionId, ActionType)> {
        self.chosen.last().map(|&action| (action, self.previous_type))
    }

    pub fn last_two_states_equal(&self) -> bool {
        (self.chosen.len() >= 2) & (self.states[0] == self.states[1])
    }
}

/// `range` in parts of at most 64.
#[inline(always)]
fn words(mut range: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    std::iter::from_fn(move || {
        let part = range.start..range.end.min(range.start + 64);
        range.start = part.end;
        (!part.is_empty()).then_some(part)
    })
}
