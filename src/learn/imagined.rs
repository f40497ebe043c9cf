//! Runs on what the evidence suggests. Each run settles the open questions anew, by its seed, so that
//! a strategy cannot profit from one lucky guess.

use std::hash::BuildHasher;
use std::sync::Arc;

use rustc_hash::{FxBuildHasher, FxHashMap};

use super::evidence::{Effect, Evidence, Screen, ScreenId, in_context};
use super::trail::{Context, Trail};
use crate::driver::{RunSetup, World};
use crate::error::Result;
use crate::gui::{Action, ActionId, Facts, Fault, FaultKind, StateId, View};
use crate::seed::{self, Rng};

/// How many of a widget's effects on other screens are compared, to find the most similar screen.
const COMPARED: usize = 24;
/// A group speaks for an untried member once this many others have been tried. Until then its class does.
const WITNESSES: usize = 2;
/// A return over more states than this is a jump to a hub, not a step back.
const SHORT_RETURN: u32 = 2;

/// A known screen, or an unseen copy of one.
#[derive(Clone, Copy, PartialEq)]
struct Place {
    screen: ScreenId,
    /// An index into `Walk::copies`.
    copy: Option<u32>,
}

/// A world that is made up as it goes.
pub struct Imagined {
    evidence: Arc<Evidence>,
    run: Walk,
}

/// What the current run has made up so far.
struct Walk {
    rng: Rng,
    seed: u64,
    /// None after a crash.
    here: Option<Place>,
    state: StateId,
    /// The offer, while in a copy.
    offer: Vec<ActionId>,
    trail: Trail<Place>,
    /// By known state: whether this run has seen it.
    seen: Vec<bool>,
    faulted: bool,
    fault: [Fault; 1],
    /// The evidence's facts, then those of this run's copied widgets.
    facts: Vec<Facts>,
    /// For each unseen part: the screen from which the known part that it resembles was opened. That
    /// screen's widgets are not copied.
    copies: Vec<ScreenId>,
    /// By the widget that opens it.
    copy_ids: FxHashMap<ActionId, u32>,
    copied_states: FxHashMap<(u32, StateId), StateId>,
    copied_actions: FxHashMap<(u32, ActionId), ActionId>,
}

impl Imagined {
    /// A world on `evidence`, which must [have a start](Evidence::has_start).
    pub fn new(evidence: Arc<Evidence>) -> Self {
        let (copies, copy_ids, copied_states, copied_actions) = Default::default();
        let run = Walk {
            rng: seed::rng(0),
            seed: 0,
            here: None,
            state: 0,
            offer: Vec::new(),
            trail: Trail::new(),
            seen: vec![false; evidence.state_count() as usize],
            faulted: false,
            fault: [Fault::new(FaultKind::Crash, "a fault that the traces suggest")],
            facts: evidence.facts().to_vec(),
            copies,
            copy_ids,
            copied_states,
            copied_actions,
        };
        Self { evidence, run }
    }
}

impl Walk {
    fn enter(&mut self, evidence: &Evidence, place: Place) {
        let screen = &evidence.screens[place.screen as usize];
        self.here = Some(place);
        let Some(copy) = place.copy else {
            self.state = screen.state;
            self.seen[screen.state as usize] = true;
            return;
        };
        let next = evidence.state_count() + self.copied_states.len() as u32;
        self.state = *self.copied_states.entry((copy, screen.state)).or_insert(next);
        let shared = &evidence.screens[self.copies[copy as usize] as usize];
        self.offer.clear();
        self.offer.extend(screen.actions.iter().map(|&action| {
            if shared.offers(action) {
                return action;
            }
            *self.copied_actions.entry((copy, action)).or_insert_with(|| {
                let facts = self.facts[action as usize];
                self.facts.push(Facts {
                    widget: facts.widget.wrapping_add(1 + u64::from(copy)),
                    ..facts
                });
                self.facts.len() as ActionId - 1
            })
        }));
    }

    /// Where the known `action`, which this run knows as `own`, leads from `here`, and whether it faults.
    fn effect(
        &mut self,
        evidence: &Evidence,
        here: Place,
        action: ActionId,
        own: ActionId,
    ) -> (Option<Place>, bool) {
        let screen = &evidence.screens[here.screen as usize];
        let facts = evidence.facts()[action as usize];
        let context = self.trail.context(screen, action, evidence.facts());
        let applies = |effect: &&Effect| !facts.submits || effect.context == context;
        // A copied widget leads to copies of what the known one leads to.
        let copy = here.copy.filter(|_| own != action);
        // The same guess whenever this run asks again.
        let guess = FxBuildHasher.hash_one((self.seed, own)) as usize;

        let seen_here =
            evidence.by_screen.get(&(here.screen, action)).map_or(&[][..], Vec::as_slice);
        if let Some(effect) = self.recall(seen_here, context, facts.submits) {
            let to = effect.to.map(|to| match effect.back {
                Some(0) => Place { screen: to, ..here },
                Some(back) if here.copy.is_some() && (copy.is_some() || back <= SHORT_RETURN) => {
                    self.trail.back(back)
                }
                _ => self.within(evidence, copy, to),
            });
            return (to, effect.fault);
        }
        if let Some(record) = evidence.by_action.get(&action) {
            let skipped = guess % (record.effects.len().saturating_sub(COMPARED) + 1);
            let compared = record.effects[skipped..].iter().take(COMPARED).filter(applies);
            let compared = compared.filter(|effect| !effect.fault || effect.context == context);
            if let Some(effect) = most_like(evidence, screen, compared) {
                let to = effect.to.map(|to| match effect.back {
                    Some(0) if evidence.state_of(to) == screen.state => {
                        Place { screen: to, ..here }
                    }
                    Some(0) => here,
                    _ if record.varies => self
                        .likewise(evidence, effect, to)
                        .unwrap_or(self.within(evidence, copy, to)),
                    _ => self.within(evidence, copy, to),
                });
                return (to, effect.fault);
            }
        }
        let witnesses = |class| evidence.by_class.get(&class).map_or(&[][..], Vec::as_slice);
        let witnesses = Some(witnesses(facts.group))
            .filter(|group| group.len() >= WITNESSES)
            .unwrap_or(witnesses(facts.class));
        let (before, after) = witnesses.split_at(guess % witnesses.len().max(1));
        let borrowed =
            after.iter().chain(before).find(applies).and_then(|effect| Some((effect, effect.to?)));
        let to = borrowed.map_or(here, |(effect, to)| match effect.back {
            None if evidence.is_private(to) => self.open_copy(own, effect.from, to),
            _ => self.likewise(evidence, effect, to).unwrap_or(Place { screen: to, copy: None }),
        });
        (Some(to), false)
    }

    /// One of the effects seen on this very screen: from the same context, if that was ever met.
    fn recall<'a>(
        &mut self,
        effects: &'a [Effect],
        context: Context,
        strictly: bool,
    ) -> Option<&'a Effect> {
        let alike = &effects[in_context(effects, context)];
        let total: u32 = alike.iter().map(|effect| effect.times).sum();
        if total > 0 {
            let mut left = seed::below(&mut self.rng, total as usize) as i64;
            return alike.iter().find(|effect| {
                left -= i64::from(effect.times);
                left < 0
            });
        }
        if strictly {
            return None;
        }
        // A fault is put down to its context, unless nothing else has ever happened here.
        let (before, after) = effects.split_at(seed::below(&mut self.rng, effects.len()));
        after.iter().chain(before).find(|effect| !effect.fault).or(effects.first())
    }

    /// For an effect that went to a state its run already knew: the place that this run knows in its stead.
    fn likewise(&self, evidence: &Evidence, effect: &Effect, to: ScreenId) -> Option<Place> {
        match effect.back {
            Some(back @ ..=SHORT_RETURN) => Some(self.trail.back(back)),
            _ if effect.discovered || self.seen[evidence.state_of(to) as usize] => None,
            back => Some(self.trail.back(back.unwrap_or(1))),
        }
    }

    /// `screen`, in `copy` if it belongs to the part that was copied.
    fn within(&self, evidence: &Evidence, copy: Option<u32>, screen: ScreenId) -> Place {
        let belongs = |&copy: &u32| {
            evidence.is_private(screen)
                || self.copied_states.contains_key(&(copy, evidence.state_of(screen)))
        };
        Place { screen, copy: copy.filter(belongs) }
    }

    fn open_copy(&mut self, opener: ActionId, opened_from: ScreenId, screen: ScreenId) -> Place {
        let copy = *self.copy_ids.entry(opener).or_insert_with(|| {
            self.copies.push(opened_from);
            self.copies.len() as u32 - 1
        });
        Place { screen, copy: Some(copy) }
    }
}

fn most_like<'a>(
    evidence: &Evidence,
    screen: &Screen,
    effects: impl Iterator<Item = &'a Effect>,
) -> Option<&'a Effect> {
    let scored =
        effects.map(|effect| (screen.likeness(&evidence.screens[effect.from as usize]), effect));
    scored.max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, effect)| effect)
}

impl World for Imagined {
    fn start(&mut self, setup: &RunSetup) -> Result<()> {
        let Self { evidence, run } = self;
        run.seed = seed::derive(setup.seed, "guesses", 0);
        run.rng = seed::rng(run.seed);
        run.seen.fill(false);
        run.faulted = false;
        run.facts.truncate(evidence.facts().len());
        run.copies.clear();
        run.copy_ids.clear();
        run.copied_states.clear();
        run.copied_actions.clear();
        let place = Place {
            screen: evidence.starts[seed::below(&mut run.rng, evidence.starts.len())],
            copy: None,
        };
        run.enter(evidence, place);
        run.trail.start(run.state, place);
        Ok(())
    }

    fn view(&self) -> Option<View<'_>> {
        let here = self.run.here?;
        let Screen { actions, marks, bounds, .. } = &self.evidence.screens[here.screen as usize];
        let actions = if here.copy.is_some() { &self.run.offer } else { actions };
        Some(View {
            state: self.run.state,
            consecutive_from: None,
            actions,
            marks,
            bounds,
            facts: &self.run.facts,
        })
    }

    fn faults(&self) -> &[Fault] {
        if self.run.faulted { &self.run.fault } else { &[] }
    }

    fn act(&mut self, index: usize, _: Option<&str>) -> Result<Option<String>> {
        let Self { evidence, run } = self;
        let here = run.here.expect("an index comes from a view");
        let action = evidence.screens[here.screen as usize].actions[index];
        let own = if here.copy.is_some() { run.offer[index] } else { action };
        (run.here, run.faulted) = run.effect(evidence, here, action, own);
        if let Some(place) = run.here {
            if place != here {
                run.enter(evidence, place);
            }
            run.trail.follow(action, run.facts[action as usize].kind, run.state, place);
        }
        Ok(None)
    }

    /// Imagined runs are only ever counted, so they have no names.
    fn describe(&self, _: usize) -> Action {
        Action::default()
    }

    fn state_name(&self) -> &str {
        ""
    }
}
