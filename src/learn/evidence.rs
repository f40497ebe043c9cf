//! All that traces have shown of one application, indexed for borrowing.

use std::ops::Range;

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::trail::{Context, Trail};
use crate::gui::{
    ActionId, ActionType, Catalog, Facts, Marks, SeenScreen, StateId, Trace, type_bounds,
};

/// An index into the screens.
pub type ScreenId = u32;

/// A state with one particular offer.
#[derive(Clone)]
pub struct Screen {
    pub state: StateId,
    pub actions: Vec<ActionId>,
    pub marks: Vec<Marks>,
    pub bounds: [u32; 5],
    /// The same actions, in the order of their numbers.
    sorted: Vec<ActionId>,
    /// Bit sets that sum up its widgets and their classes, for a quick measure of likeness.
    widgets: [u64; 8],
    classes: u64,
}

impl Screen {
    pub fn offers(&self, action: ActionId) -> bool {
        self.sorted.binary_search(&action).is_ok()
    }

    /// Higher for screens that offer more of the same widgets, or at least of the same sorts.
    pub fn likeness(&self, other: &Self) -> f32 {
        let overlap = |a: &[u64], b: &[u64]| {
            let count = |operator: fn(u64, u64) -> u64| {
                a.iter().zip(b).map(|(&a, &b)| operator(a, b).count_ones()).sum::<u32>()
            };
            count(|a, b| a & b) as f32 / count(|a, b| a | b).max(1) as f32
        };
        let same_state = f32::from(u8::from(self.state == other.state));
        overlap(&self.widgets, &other.widgets)
            + 0.5 * overlap(&[self.classes], &[other.classes])
            + 0.2 * same_state
    }
}

/// Something that an action was seen to do.
#[derive(Clone, Copy)]
pub struct Effect {
    pub from: ScreenId,
    pub context: Context,
    /// None for a crash or a freeze.
    pub to: Option<ScreenId>,
    /// If it returned to a state on the way to `from`: how many back. 0 means that it stayed.
    pub back: Option<u32>,
    /// Whether it was new to the run in which it was first seen.
    pub discovered: bool,
    pub fault: bool,
    pub times: u32,
}

/// Where those from `context` lie among `effects`, which are sorted by context.
pub fn in_context(effects: &[Effect], context: Context) -> Range<usize> {
    let start = effects.partition_point(|effect| effect.context < context);
    start..start + effects[start..].iter().take_while(|effect| effect.context == context).count()
}

/// What one action has done anywhere.
#[derive(Clone, Default)]
pub struct Record {
    /// The first effect on each screen, and for a submit button in each context.
    pub effects: Vec<Effect>,
    /// The first state that it changed to, and whether it has changed to any other.
    target: Option<StateId>,
    pub varies: bool,
}

/// The traces of one application, merged.
#[derive(Clone, Default)]
pub struct Evidence {
    catalog: Catalog,
    states: IndexSet<String, FxBuildHasher>,
    screen_ids: FxHashMap<(StateId, Vec<ActionId>), ScreenId>,
    pub(super) screens: Vec<Screen>,
    /// One for each run.
    pub(super) starts: Vec<ScreenId>,
    /// Sorted by context.
    pub(super) by_screen: FxHashMap<(ScreenId, ActionId), Vec<Effect>>,
    pub(super) by_action: FxHashMap<ActionId, Record>,
    /// By class or group: each member's first effect.
    pub(super) by_class: FxHashMap<u32, Vec<Effect>>,
    /// By state: the one action that has led on to it, or none if several have.
    entrances: FxHashMap<StateId, Option<ActionId>>,
}

impl Evidence {
    /// Takes in one more run.
    pub fn add(&mut self, trace: &Trace) {
        let numbered: Vec<_> =
            trace.offered.iter().map(|action| self.catalog.number_of(action)).collect();
        let screens: Vec<_> =
            trace.screens.iter().map(|seen| self.screen(trace, seen, &numbered)).collect();
        let Some(mut from) = trace.start.screen.map(|at| screens[at as usize]) else { return };
        self.starts.push(from);
        let mut trail = Trail::new();
        trail.start(self.state_of(from), ());
        let mut seen = FxHashSet::from_iter([self.state_of(from)]);
        for step in &trace.steps {
            let action = self.catalog.number_of(&step.action);
            let context = trail.context(&self.screens[from as usize], action, self.facts());
            let to = step.to.screen.map(|at| screens[at as usize]);
            let state = to.map(|to| self.state_of(to));
            let back = state.and_then(|state| trail.follow(action, step.action.kind, state, ()));
            let discovered = state.is_some_and(|state| seen.insert(state));
            self.note(
                action,
                Effect {
                    from,
                    context,
                    to,
                    back,
                    discovered,
                    fault: trace.scores_fault(step),
                    times: 1,
                },
            );
            let Some(to) = to else { break };
            from = to;
        }
    }

    /// Whether there is a start screen to imagine runs from.
    pub fn has_start(&self) -> bool {
        !self.starts.is_empty()
    }

    pub(super) fn facts(&self) -> &[Facts] {
        self.catalog.facts()
    }

    pub(super) fn state_count(&self) -> u32 {
        self.states.len() as u32
    }

    pub(super) fn state_of(&self, screen: ScreenId) -> StateId {
        self.screens[screen as usize].state
    }

    /// Whether only one widget is known to open this screen's state, as with a dialog of its own.
    pub(super) fn is_private(&self, screen: ScreenId) -> bool {
        self.entrances.get(&self.state_of(screen)).is_some_and(Option::is_some)
    }

    fn screen(&mut self, trace: &Trace, seen: &SeenScreen, numbered: &[ActionId]) -> ScreenId {
        let state = self.states.insert_full(seen.state.clone()).0 as StateId;
        let mut offer = seen.offer.clone();
        let kind = |&at: &u32| -> ActionType { trace.offered[at as usize].kind };
        offer.sort_by_key(kind);
        let actions: Vec<_> = offer.iter().map(|&at| numbered[at as usize]).collect();
        *self.screen_ids.entry((state, actions.clone())).or_insert_with(|| {
            let (mut widgets, mut classes) = ([0; 8], 0);
            for facts in actions.iter().map(|&action| self.catalog.facts()[action as usize]) {
                widgets[(facts.widget >> 6) as usize % 8] |= 1 << (facts.widget % 64);
                classes |= 1 << (facts.class % 64);
            }
            let marks = offer.iter().map(|&at| trace.offered[at as usize].marks()).collect();
            let mut sorted = actions.clone();
            sorted.sort_unstable();
            self.screens.push(Screen {
                state,
                sorted,
                actions,
                marks,
                bounds: type_bounds(offer.iter().map(kind)),
                widgets,
                classes,
            });
            self.screens.len() as ScreenId - 1
        })
    }

    fn note(&mut self, action: ActionId, effect: Effect) {
        let facts = self.facts()[action as usize];
        let changed_to = effect.to.filter(|_| effect.back != Some(0)).map(|to| self.state_of(to));
        let is_like = |earlier: &Effect| !facts.submits || earlier.context == effect.context;

        let here = self.by_screen.entry((effect.from, action)).or_default();
        let is_first_here = !here.iter().any(is_like);
        let alike = in_context(here, effect.context);
        let same = |earlier: &&mut Effect| (earlier.to, earlier.fault) == (effect.to, effect.fault);
        match here[alike.clone()].iter_mut().find(same) {
            Some(earlier) => earlier.times += 1,
            None => here.insert(alike.end, effect),
        }

        let record = self.by_action.entry(action).or_default();
        if !record.effects.iter().any(is_like) && !effect.fault {
            for class in
                [facts.class].into_iter().chain((facts.group != facts.class).then_some(facts.group))
            {
                self.by_class.entry(class).or_default().push(effect);
            }
        }
        record.effects.extend(is_first_here.then_some(effect));
        if let Some(state) = changed_to {
            record.varies |= *record.target.get_or_insert(state) != state;
            if effect.back.is_none() {
                self.entrances.entry(state).or_insert(Some(action)).take_if(|only| *only != action);
            }
        }
    }
}
