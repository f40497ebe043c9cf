//! What the full language remembers of a run: what each action did, and the graph walked so far.

use std::ops::Range;

use rustc_hash::FxHashMap;

use crate::gui::{ActionId, ActionType, Facts, Marks, StateId, View};

/// A state's number in the order in which this run found it.
pub type Place = u32;
const UNKNOWN: Place = Place::MAX;
/// Where an action leads that has led to different places.
const VARIOUS: Place = Place::MAX - 1;

/// What some actions have done so far.
#[derive(Clone, Copy, Default)]
pub struct Tally {
    pub tries: u32,
    pub discoveries: u32,
    pub changes: u32,
}

/// What is known of one action. A *visit* is an unbroken stay in one state, numbered from 2.
#[derive(Clone, Copy)]
pub struct Known {
    pub tally: Tally,
    pub changed_nothing: bool,
    first_offered: u32,
    last_offered: u32,
    appeared: u32,
    last_chosen: u32,
    leads_to: Place,
}

const NEVER_SEEN: Known = Known {
    tally: Tally { tries: 0, discoveries: 0, changes: 0 },
    changed_nothing: false,
    first_offered: 0,
    last_offered: 0,
    appeared: 0,
    last_chosen: 0,
    leads_to: UNKNOWN,
};

/// An action in the offer of one place.
#[derive(Clone, Copy)]
pub struct Slot {
    pub action: ActionId,
    pub marks: Marks,
    /// Where it last led from here.
    led_to: Place,
}

impl Slot {
    pub fn is_untried(&self) -> bool {
        self.led_to == UNKNOWN
    }
}

struct Visited {
    /// Its latest offer, in `slots`.
    offer: Range<usize>,
    reached_from: Option<Place>,
}

#[derive(Default)]
pub struct Experience {
    /// By action id.
    known: Vec<Known>,
    offered: Vec<ActionId>,
    /// By class or group.
    tallies: Vec<Tally>,
    places: FxHashMap<StateId, Place>,
    visited: Vec<Visited>,
    slots: Vec<Slot>,
    /// Outlives the slots, which are replaced when a state comes back with another offer.
    edges: FxHashMap<(Place, ActionId), Place>,
    here: Place,
    visit: u32,
    /// The index in `slots` of the action chosen last.
    chosen: Option<usize>,
    previous: Option<Slot>,
    steps_since_discovery: u32,
}

impl Experience {
    pub fn clear(&mut self) {
        self.offered.drain(..).for_each(|action| self.known[action as usize] = NEVER_SEEN);
        self.tallies.fill(Tally::default());
        self.places.clear();
        self.visited.clear();
        self.slots.clear();
        self.edges.clear();
        (self.here, self.visit, self.chosen, self.previous) = (UNKNOWN, 1, None, None);
    }

    /// Takes in the screen at the start of the run, or the one that the chosen action led to.
    pub fn arrive(&mut self, view: &View) {
        if self.known.len() < view.facts.len() {
            self.known.resize(view.facts.len(), NEVER_SEEN);
        }
        let next = self.visited.len() as Place;
        let place = *self.places.entry(view.state).or_insert(next);
        let discovered = place == next;
        if discovered {
            self.visited
                .push(Visited { offer: 0..0, reached_from: (next > 0).then_some(self.here) });
        }
        self.steps_since_discovery = if discovered { 0 } else { self.steps_since_discovery + 1 };
        if let Some(chosen) = self.chosen.take() {
            self.credit(chosen, place, discovered, view.facts);
        }
        self.visit += u32::from(place != self.here);
        self.here = place;
        self.note_offer(view, discovered);
    }

    /// Notes that the action at `index` in the current offer was chosen.
    pub fn choose(&mut self, index: usize) {
        self.chosen = Some(self.visited[self.here as usize].offer.start + index);
    }

    fn credit(&mut self, chosen: usize, reached: Place, discovered: bool, facts: &[Facts]) {
        self.previous = Some(self.slots[chosen]);
        self.slots[chosen].led_to = reached;
        let action = self.slots[chosen].action;
        self.edges.insert((self.here, action), reached);

        let changed = reached != self.here;
        let count = |tally: &mut Tally| {
            tally.tries += 1;
            tally.discoveries += u32::from(discovered);
            tally.changes += u32::from(changed);
        };
        let known = &mut self.known[action as usize];
        count(&mut known.tally);
        known.changed_nothing = !changed;
        known.last_chosen = self.visit;
        known.leads_to = match known.leads_to {
            UNKNOWN if !changed => UNKNOWN,
            earlier if earlier == UNKNOWN || earlier == reached => reached,
            _ => VARIOUS,
        };
        let Facts { class, group, .. } = facts[action as usize];
        self.tallies
            .resize(self.tallies.len().max(class.max(group) as usize + 1), Tally::default());
        count(&mut self.tallies[class as usize]);
        if group != class {
            count(&mut self.tallies[group as usize]);
        }
    }

    fn note_offer(&mut self, view: &View, discovered: bool) {
        let here = self.here;
        if !self.offer(here).iter().map(|slot| &slot.action).eq(view.actions) {
            let start = self.slots.len();
            self.slots.extend(view.actions.iter().map(|&action| {
                let earlier = (!discovered).then(|| self.edges.get(&(here, action))).flatten();
                Slot { action, marks: Marks::default(), led_to: *earlier.unwrap_or(&UNKNOWN) }
            }));
            self.visited[here as usize].offer = start..self.slots.len();
        }
        let offer = self.visited[here as usize].offer.clone();
        for (slot, &marks) in self.slots[offer].iter_mut().zip(view.marks) {
            slot.marks = marks;
            let known = &mut self.known[slot.action as usize];
            if known.first_offered == 0 {
                known.first_offered = self.visit;
                self.offered.push(slot.action);
            }
            if known.last_offered + 1 < self.visit {
                known.appeared = self.visit;
            }
            known.last_offered = self.visit;
        }
    }

    pub fn here(&self) -> Place {
        self.here
    }

    pub fn offer(&self, place: Place) -> &[Slot] {
        &self.slots[self.visited[place as usize].offer.clone()]
    }

    pub fn reached_from(&self, place: Place) -> Option<Place> {
        self.visited[place as usize].reached_from
    }

    /// The previous action, as it was offered.
    pub fn previous(&self) -> Option<&Slot> {
        self.previous.as_ref()
    }

    pub fn steps_since_discovery(&self) -> u32 {
        self.steps_since_discovery
    }

    pub fn known(&self, slot: &Slot) -> &Known {
        &self.known[slot.action as usize]
    }

    /// Of a class or a group.
    pub fn tally(&self, class: u32) -> Tally {
        self.tallies.get(class as usize).copied().unwrap_or_default()
    }

    /// Where the action led from this place, or else the one place it has led to from others.
    pub fn destination(&self, slot: &Slot) -> Option<Place> {
        let place = if slot.is_untried() { self.known(slot).leads_to } else { slot.led_to };
        (place < VARIOUS).then_some(place)
    }

    pub fn just_appeared(&self, slot: &Slot) -> bool {
        self.known(slot).appeared == self.visit
    }

    /// How many changes of state ago the action was first offered.
    pub fn age(&self, slot: &Slot) -> u32 {
        self.visit - self.known(slot).first_offered
    }

    /// Whether it types into a form's field that neither came filled nor was filled on this visit.
    pub fn is_empty_field(&self, slot: &Slot, facts: &Facts) -> bool {
        facts.kind == ActionType::Type
            && facts.in_form
            && !slot.marks.filled
            && self.known(slot).last_chosen != self.visit
    }
}
