//! The meaning of the nodes that filter and rank an offer.

use smallvec::SmallVec;

use super::experience::{Place, Slot};
use super::interpret::Evaluation;
use super::mask::Mask;
use super::node::Op;
use crate::gui::{BACK_KEY, ESCAPE_KEY, Facts};
use crate::seed;

/// `nearest` looks at this many states at most: a longer walk is seldom worth its actions.
const NEAREST_STATES: usize = 16;
/// The rank of what `prefer` does not let through.
const NOT_PREFERRED: f32 = 0.25;

/// Ranks this close are equal, so that the order of a product's factors makes no difference.
const ROUNDING: f32 = 1e-5;

type Ranks = SmallVec<[f32; 64]>;

/// The actions that a filter is asked about.
#[derive(Clone, Copy)]
struct Scope<'a> {
    slots: &'a [Slot],
    place: Place,
    /// Whether `nearest` may look beyond them. It may not inside another `nearest`.
    walks: bool,
}

impl Evaluation<'_> {
    /// What the `pick` at `at` chooses, unless its filter lets nothing through.
    #[inline(never)]
    pub(super) fn pick(&mut self, at: usize) -> Option<usize> {
        let place = self.experience.here();
        let scope = Scope { slots: self.experience.offer(place), place, walks: true };
        let mut candidates = self.filter(at + 1, scope);
        if self.code[at].op == Op::PickBest && !candidates.is_empty() {
            let ranks = self.ranks(self.second(at), scope);
            let top = candidates.iter().map(|index| ranks[index]).fold(0.0, f32::max);
            let best = Mask::of(&ranks, |&rank| rank >= top * (1.0 - ROUNDING));
            candidates = candidates.combine(&best, |a, b| a & b);
        }
        candidates.choose(self.rng)
    }

    #[inline(never)]
    pub(super) fn previous_was(&mut self, at: usize) -> bool {
        let slots = self.experience.previous().map(std::slice::from_ref).unwrap_or_default();
        !self.filter(at, Scope { slots, place: self.experience.here(), walks: false }).is_empty()
    }

    fn filter(&mut self, at: usize, scope: Scope) -> Mask {
        let (experience, slots) = (self.experience, scope.slots);
        let all_facts = self.view.facts;
        let facts = |slot: &Slot| -> &Facts { &all_facts[slot.action as usize] };
        let value = self.code[at].value;
        match self.code[at].op {
            Op::Both => {
                let first = self.filter(at + 1, scope);
                if first.is_empty() {
                    first
                } else {
                    first.combine(&self.filter(self.second(at), scope), |a, b| a & b)
                }
            }
            Op::Either => self
                .filter(at + 1, scope)
                .combine(&self.filter(self.second(at), scope), |a, b| a | b),
            Op::Except => {
                Mask::full(slots.len()).combine(&self.filter(at + 1, scope), |all, b| all & !b)
            }
            Op::Anything => Mask::full(slots.len()),
            Op::Untried => Mask::of(slots, |slot| experience.known(slot).tally.tries == 0),
            Op::UntriedHere => Mask::of(slots, Slot::is_untried),
            Op::JustAppeared => Mask::of(slots, |slot| experience.just_appeared(slot)),
            Op::ChangedNothing => Mask::of(slots, |slot| experience.known(slot).changed_nothing),
            Op::InDialog => Mask::of(slots, |slot| slot.marks.in_dialog),
            Op::EmptyField => Mask::of(slots, |slot| experience.is_empty_field(slot, facts(slot))),
            Op::Submit => Mask::of(slots, |slot| facts(slot).submits),
            Op::Role => Mask::of(slots, |slot| facts(slot).role == value),
            Op::Widget => Mask::of(slots, |slot| facts(slot).widget == value),
            Op::OfType => {
                let kind = self.action_type(at + 1);
                Mask::of(slots, |slot| Some(facts(slot).kind) == kind)
            }
            Op::Above => {
                let threshold =
                    self.nested_number(self.second(at)) as f32 / 100.0 * (1.0 + ROUNDING);
                Mask::of(&self.ranks(at + 1, scope), |&rank| rank > threshold)
            }
            Op::LeadsBack => self.leads_back(scope),
            Op::Nearest => self.nearest(at + 1, scope),
            op => unreachable!("{op:?} is no filter"),
        }
    }

    fn ranks(&mut self, at: usize, scope: Scope) -> Ranks {
        let mut ranks = Ranks::from_elem(1.0, scope.slots.len());
        self.multiply(at, scope, &mut ranks);
        ranks
    }

    fn multiply(&mut self, at: usize, scope: Scope, ranks: &mut [f32]) {
        fn by(ranks: &mut [f32], slots: &[Slot], factor: impl Fn(&Slot) -> f32) {
            ranks.iter_mut().zip(slots).for_each(|(rank, slot)| *rank *= factor(slot));
        }
        // Laplace's rule: what has not been tried counts as succeeding half of the time.
        let rate = |successes: u32, tries: u32| (successes + 1) as f32 / (tries + 2) as f32;
        let (experience, slots) = (self.experience, scope.slots);
        let all_facts = self.view.facts;
        let class = |slot: &Slot| experience.tally(all_facts[slot.action as usize].class);
        let group = |slot: &Slot| experience.tally(all_facts[slot.action as usize].group);
        let own = |slot: &Slot| experience.known(slot).tally;
        match self.code[at].op {
            Op::Times => {
                self.multiply(at + 1, scope, ranks);
                self.multiply(self.second(at), scope, ranks);
            }
            Op::Prefer => {
                let preferred = self.filter(at + 1, scope);
                let others =
                    ranks.iter_mut().enumerate().filter(|(index, _)| !preferred.contains(*index));
                others.for_each(|(_, rank)| *rank *= NOT_PREFERRED);
            }
            Op::KindYield => {
                by(ranks, slots, |slot| rate(class(slot).discoveries, class(slot).tries))
            }
            Op::GroupYield => {
                by(ranks, slots, |slot| rate(group(slot).discoveries, group(slot).tries))
            }
            Op::OwnYield => by(ranks, slots, |slot| rate(own(slot).discoveries, own(slot).tries)),
            Op::GroupEffect => {
                by(ranks, slots, |slot| rate(group(slot).changes, group(slot).tries))
            }
            Op::Rarity => by(ranks, slots, |slot| 1.0 / (1 + own(slot).tries) as f32),
            Op::Newness => by(ranks, slots, |slot| 4.0 / (4 + experience.age(slot)) as f32),
            op => unreachable!("{op:?} is no rank"),
        }
    }

    fn leads_back(&self, scope: Scope) -> Mask {
        let Some(parent) = self.experience.reached_from(scope.place) else {
            return Mask::only(None, scope.slots.len());
        };
        let known = Mask::of(scope.slots, |slot| self.experience.destination(slot) == Some(parent));
        if !known.is_empty() {
            return known;
        }
        let key = |id: &str| {
            let widget = seed::hash(id);
            scope
                .slots
                .iter()
                .position(|slot| self.view.facts[slot.action as usize].widget == widget)
        };
        Mask::only(key(BACK_KEY).or_else(|| key(ESCAPE_KEY)), scope.slots.len())
    }

    /// A breadth-first walk over the known graph, for a state where the filter at `at` finds something.
    fn nearest(&mut self, at: usize, scope: Scope) -> Mask {
        let here = self.filter(at, Scope { walks: false, ..scope });
        if !here.is_empty() || !scope.walks {
            return here;
        }
        let experience = self.experience;
        // Each state reached, with the first step towards it.
        let mut reached = SmallVec::<[(Place, Option<usize>); NEAREST_STATES]>::new();
        reached.push((scope.place, None));
        let mut expanded = 0;
        while let Some(&(from, first_step)) = reached.get(expanded) {
            expanded += 1;
            for (index, slot) in experience.offer(from).iter().enumerate() {
                let Some(place) = experience.destination(slot) else { continue };
                if reached.iter().any(|&(known, _)| known == place) {
                    continue;
                }
                let first_step = first_step.or(Some(index));
                let there = Scope { slots: experience.offer(place), place, walks: false };
                if !self.filter(at, there).is_empty() {
                    return Mask::only(first_step, scope.slots.len());
                }
                reached.push((place, first_step));
                if reached.len() == NEAREST_STATES {
                    return here;
                }
            }
        }
        here
    }
}
