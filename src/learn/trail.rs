//! What a run's recent past says about its hidden state, worked out alike for real and imagined runs.

use super::evidence::Screen;
use crate::gui::{ActionId, ActionType, Facts, StateId};

/// What an action's effect may depend on, besides the screen.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Context {
    /// For most actions: the one before, and whether it changed the state.
    After(Option<(ActionId, bool)>),
    /// For a submit button: whether any of the form's fields were typed into, and whether all are filled.
    Form { touched: bool, complete: bool },
}

/// The way from the start to the current state with its loops cut out, so that "back" has a meaning.
pub struct Trail<T> {
    way: Vec<(StateId, T)>,
    previous: Option<(ActionId, bool)>,
    /// Since the state last changed.
    typed: Vec<ActionId>,
}

impl<T: Copy> Trail<T> {
    pub fn new() -> Self {
        Self { way: Vec::new(), previous: None, typed: Vec::new() }
    }

    pub fn start(&mut self, state: StateId, at: T) {
        self.way.clear();
        self.way.push((state, at));
        self.previous = None;
        self.typed.clear();
    }

    /// Follows `action` to `state`. If that is on the way here, says how many states back.
    pub fn follow(
        &mut self,
        action: ActionId,
        kind: ActionType,
        state: StateId,
        at: T,
    ) -> Option<u32> {
        let back = self.way.iter().rev().position(|&(earlier, _)| earlier == state);
        self.way.truncate(self.way.len() - back.map_or(0, |back| back + 1));
        self.way.push((state, at));
        let changed = back != Some(0);
        self.previous = Some((action, changed));
        if changed {
            self.typed.clear();
        } else if kind == ActionType::Type {
            self.typed.push(action);
        }
        back.map(|back| back as u32)
    }

    /// Where the run was that many states back, or at its start.
    pub fn back(&self, steps: u32) -> T {
        self.way[(self.way.len() - 1).saturating_sub(steps as usize)].1
    }

    pub fn context(&self, screen: &Screen, action: ActionId, facts: &[Facts]) -> Context {
        if !facts[action as usize].submits {
            return Context::After(self.previous);
        }
        let typing =
            screen.bounds[ActionType::Type as usize]..screen.bounds[ActionType::Type as usize + 1];
        let mut fields =
            typing.map(|at| at as usize).filter(|&at| facts[screen.actions[at] as usize].in_form);
        let complete =
            fields.all(|at| screen.marks[at].filled || self.typed.contains(&screen.actions[at]));
        Context::Form { touched: !self.typed.is_empty(), complete }
    }
}
