//! A screen as the loop sees it: small numbers instead of names, so that a step takes nanoseconds.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::action::{ActionType, SUBMIT_ROLE};
use crate::seed;

/// A state's number within one world. Numbers are dense, and mean nothing in another world.
pub type StateId = u32;
/// An action's number within one world, and its index in [`View::facts`].
pub type ActionId = u32;

/// What is true of an action wherever it is offered.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Facts {
    /// The [hash](seed::hash) of the widget's id.
    pub widget: u64,
    /// The hash of its role.
    pub role: u64,
    /// A dense number for its type and role.
    pub class: u32,
    /// A dense number for its type and look-alikes, from the same range as `class`.
    pub group: u32,
    /// Its type.
    pub kind: ActionType,
    /// Whether it belongs to a form.
    pub in_form: bool,
    /// Whether it submits one.
    pub submits: bool,
}

/// What is true of an action on one screen.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Marks {
    /// It is in the open dialog or menu.
    pub in_dialog: bool,
    /// Its field holds a value.
    pub filled: bool,
}

/// The current state and its offer, which is sorted by type.
#[derive(Clone, Copy, Debug)]
pub struct View<'a> {
    /// The state.
    pub state: StateId,
    /// The offer.
    pub actions: &'a [ActionId],
    /// The first id, if the ids on offer are known to follow each other without a gap. Tables by
    /// id can then be read a word at a time.
    pub consecutive_from: Option<ActionId>,
    /// One for each action on offer.
    pub marks: &'a [Marks],
    /// Where each type's actions start in the offer, and where the last type's end.
    pub bounds: &'a [u32; 5],
    /// Of every action that the world has numbered.
    pub facts: &'a [Facts],
}

impl View<'_> {
    /// Where the actions of one type lie in the offer.
    #[inline]
    pub fn of_type(&self, kind: ActionType) -> Range<usize> {
        self.bounds[kind as usize] as usize..self.bounds[kind as usize + 1] as usize
    }

    /// The action at `index` in the offer.
    #[inline(always)]
    pub fn action(&self, index: usize) -> ActionId {
        self.consecutive_from.map_or_else(|| self.actions[index], |first| first + index as u32)
    }

    /// Where `action` is in the offer.
    #[inline(always)]
    pub fn position(&self, action: ActionId) -> Option<usize> {
        match self.consecutive_from {
            Some(first) => Some(action.wrapping_sub(first) as usize)
                .filter(|&index| index < self.actions.len()),
            None => self.actions.iter().position(|&offered| offered == action),
        }
    }

    /// The type of the action at `index` in the offer.
    #[inline]
    pub fn type_at(&self, index: usize) -> ActionType {
        use ActionType::{Click, Drag, Key, Type};
        [Click, Type, Drag, Key]
            [self.bounds[1..4].iter().filter(|&&start| start as usize <= index).count()]
    }

    /// The facts of the action at `index` in the offer.
    #[inline]
    pub fn facts_at(&self, index: usize) -> &Facts {
        &self.facts[self.actions[index] as usize]
    }

    /// Where the action of this type, on the widget whose id has this hash, is in the offer.
    pub fn find(&self, widget: u64, kind: ActionType) -> Option<usize> {
        self.of_type(kind).find(|&index| self.facts_at(index).widget == widget)
    }
}

/// [`View::bounds`] for an offer with these types.
pub fn type_bounds(kinds: impl IntoIterator<Item = ActionType>) -> [u32; 5] {
    let mut bounds = [0; 5];
    for kind in kinds {
        bounds[kind as usize + 1..].iter_mut().for_each(|bound| *bound += 1);
    }
    bounds
}

/// Gives actions their numbers.
#[derive(Clone, Debug, Default)]
pub struct Catalog {
    facts: Vec<Facts>,
    actions: FxHashMap<(u64, ActionType), ActionId>,
    classes: FxHashMap<(u64, ActionType), u32>,
}

impl Catalog {
    /// The number of the action of type `kind` on the widget `id`. The first call settles its facts.
    pub fn number(
        &mut self,
        id: &str,
        kind: ActionType,
        role: &str,
        group: &str,
        in_form: bool,
    ) -> ActionId {
        let widget = seed::hash(id);
        *self.actions.entry((widget, kind)).or_insert_with(|| {
            let mut class_of = |name: u64| {
                let next = self.classes.len() as u32;
                *self.classes.entry((name, kind)).or_insert(next)
            };
            let submits = role == SUBMIT_ROLE;
            let role = seed::hash(role);
            let class = class_of(role);
            // Inverted, so that a group named like a role is still a group of its own.
            let group = if group.is_empty() { class } else { class_of(!seed::hash(group)) };
            self.facts.push(Facts { widget, role, class, group, kind, in_form, submits });
            self.facts.len() as ActionId - 1
        })
    }

    /// The number of an action that is described in full.
    pub fn number_of(&mut self, action: &super::Action) -> ActionId {
        self.number(&action.id, action.kind, &action.role, &action.group, action.form.is_some())
    }

    /// The facts of every action numbered so far.
    pub fn facts(&self) -> &[Facts] {
        &self.facts
    }

    /// The same, once no more will be.
    pub fn into_facts(self) -> Vec<Facts> {
        self.facts
    }
}
