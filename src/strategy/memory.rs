//! What the classic nodes remember of a run: how often each action was chosen.

use crate::gui::{ActionId, StateId, View};

#[derive(Default)]
pub struct Memory {
    /// By action id.
    uses: Vec<u32>,
    /// Every choice of the run, which is also the list of what to clear after it.
    chosen: Vec<ActionId>,
    most_uses: u32,
    /// Of the last decision, and of the one before.
    states: [StateId; 2],
}

impl Memory {
    pub fn clear(&mut self) {
        self.chosen.drain(..).for_each(|action| self.uses[action as usize] = 0);
        self.most_uses = 0;
    }

    /// Makes room for the actions that the world has numbered since the last step.
    #[inline]
    pub fn fit(&mut self, view: &View) {
        if self.uses.len() < view.facts.len() {
            self.uses.resize(view.facts.len(), 0);
        }
    }

    #[inline]
    pub fn record(&mut self, state: StateId, action: ActionId) {
        let uses = &mut self.uses[action as usize];
        *uses += 1;
        self.most_uses = self.most_uses.max(*uses);
        self.chosen.push(action);
        self.states = [state, self.states[0]];
    }

    #[inline]
    pub fn uses(&self, action: ActionId) -> u32 {
        self.uses[action as usize]
    }

    pub fn most_uses(&self) -> u32 {
        self.most_uses
    }

    /// The lowest count among the actions that were chosen at all, on any screen.
    pub fn least_uses(&self) -> u32 {
        let mut least = self.most_uses;
        // From the end, where an action chosen only once is soonest found.
        for &action in self.chosen.iter().rev() {
            least = least.min(self.uses(action));
            if least == 1 {
                break;
            }
        }
        least
    }

    pub fn decisions(&self) -> u32 {
        self.chosen.len() as u32
    }

    pub fn previous(&self) -> Option<ActionId> {
        self.chosen.last().copied()
    }

    pub fn last_two_states_equal(&self) -> bool {
        self.chosen.len() >= 2 && self.states[0] == self.states[1]
    }
}
