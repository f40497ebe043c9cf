//! Follows a trace again: where the application now differs, and how often each fault recurs.

use serde::Serialize;

use super::rig::Rig;
use crate::error::Result;
use crate::evaluate::Job;
use crate::explore::{Script, Wants};
use crate::gui::{Fault, SeenScreen, Trace};

/// The replays that confirm a fault on a real application, if it recurs in all of them.
const CONFIRMING_RUNS: u32 = 3;
/// The replays that measure the rate of one that does not.
const RATING_RUNS: u32 = 10;
/// The same on a model, where they cost nothing.
const SIMULATED_RATING_RUNS: u32 = 100;
/// The most widgets that are named to describe how a screen differs.
const WIDGETS_NAMED: usize = 5;

/// What some replays of one trace showed.
#[derive(Clone, Debug)]
pub struct Replay {
    /// How many there were.
    pub runs: u32,
    /// The faults that they met or that the trace records.
    pub faults: Vec<Recurrence>,
    /// Where the first one left the trace, if none followed it to its end.
    pub divergence: Option<Divergence>,
    /// What the first one did.
    pub first: Option<Trace>,
}

/// A fault, and how often it was met.
#[derive(Clone, Debug, Serialize)]
pub struct Recurrence {
    /// Its first occurrence.
    #[serde(flatten)]
    pub fault: Fault,
    /// The replays that met it.
    pub runs: u32,
    /// Their share of all replays.
    pub rate: f64,
}

/// The first place at which a replay could not follow its trace.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Divergence {
    /// The action that could not be made, or that led elsewhere. It is 0 for the start screen.
    pub step: usize,
    /// That action's id.
    pub action: Option<String>,
    /// What was different.
    #[serde(flatten)]
    pub difference: Difference,
}

/// How a replay differs from its trace.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case", tag = "difference")]
pub enum Difference {
    /// The screen is the same, but the widget is not on offer.
    MissingWidget,
    /// The screen is another state.
    Screen {
        /// Where the trace was.
        expected: String,
        /// Where the replay is.
        found: String,
        /// Some actions that only the trace's screen offers.
        missing: Vec<String>,
        /// Some that only the replay's does.
        new: Vec<String>,
    },
    /// The application crashed or froze.
    Ended,
}

impl Divergence {
    /// Compares a replay with the trace that it followed.
    pub fn between(recorded: &Trace, replayed: &Trace) -> Option<Self> {
        let at = |step: usize, difference| {
            let action = step.checked_sub(1).map(|at| recorded.steps[at].action.id.clone());
            Some(Self { step, action, difference })
        };
        for (step, (then, now)) in recorded.arrivals().zip(replayed.arrivals()).enumerate() {
            // The screen after a fault is expected to change once the fault is fixed.
            let is_faulty_end = step == recorded.steps.len() && step > 0 && !then.faults.is_empty();
            match (recorded.screen(then).filter(|_| !is_faulty_end), replayed.screen(now)) {
                (Some(_), None) => return at(step, Difference::Ended),
                (Some(then), Some(now)) if then.state != now.state => {
                    return at(step, Difference::of_screens((recorded, then), (replayed, now)));
                }
                _ => {}
            }
        }
        let made = replayed.steps.len();
        if made < recorded.steps.len() { at(made + 1, Difference::MissingWidget) } else { None }
    }
}

impl Difference {
    fn of_screens(then: (&Trace, &SeenScreen), now: (&Trace, &SeenScreen)) -> Self {
        let name = |screen: &SeenScreen| match screen.place.as_str() {
            "" => screen.state.clone(),
            place => format!("{place} (state {})", screen.state),
        };
        let ids = |(trace, screen): (&Trace, &SeenScreen)| -> Vec<String> {
            screen.offer.iter().map(|&at| trace.offered[at as usize].id.clone()).collect()
        };
        let only_in = |one, other| {
            let other = ids(other);
            ids(one).into_iter().filter(|id| !other.contains(id)).take(WIDGETS_NAMED).collect()
        };
        let (missing, new) = (only_in(then, now), only_in(now, then));
        Self::Screen { expected: name(then.1), found: name(now.1), missing, new }
    }
}

impl Replay {
    /// The share of replays that met `fault`.
    pub fn rate_of(&self, fault: &Fault) -> f64 {
        self.faults.iter().find(|it| it.fault.same_cause(fault)).map_or(0.0, |it| it.rate)
    }

    fn count(&mut self, faults: &[Fault]) {
        self.runs += 1;
        for fault in faults {
            match self.faults.iter_mut().find(|it| it.fault.same_cause(fault)) {
                Some(seen) if seen.runs == 0 => (seen.fault, seen.runs) = (fault.clone(), 1),
                Some(seen) => seen.runs += 1,
                None => self.faults.push(Recurrence { fault: fault.clone(), runs: 1, rate: 0.0 }),
            }
        }
        for seen in &mut self.faults {
            seen.rate = f64::from(seen.runs) / f64::from(self.runs);
        }
    }

    /// Takes in one replay of `trace`.
    fn add(&mut self, trace: &Trace, played: Trace) {
        let divergence = Divergence::between(trace, &played);
        if self.runs == 0 || divergence.is_none() {
            self.divergence = divergence;
        }
        self.count(&played.faults());
        self.first.get_or_insert(played);
    }

    /// Replays `trace` until there have been `runs` replays.
    fn extend_to(&mut self, rig: &mut Rig, trace: &Trace, runs: u32) -> Result<()> {
        let seed = trace.seed.wrapping_add(self.runs.into());
        let played = rig.play(&[rig.job(Script::replaying(trace), seed, runs - self.runs)])?;
        played.into_iter().for_each(|played| self.add(trace, played));
        Ok(())
    }
}

/// Replays each trace: `runs` times, or else once, and if that or the trace has a fault, as often as
/// it takes to confirm it or to give its rate.
pub fn replay(rig: &mut Rig, traces: &[Trace], runs: Option<u32>) -> Result<Vec<Replay>> {
    // Most need only their first, so those are made together and keep every worker busy.
    let firsts = rig.repeat(traces)?;
    traces.iter().zip(firsts).map(|(trace, first)| complete(rig, trace, first, runs)).collect()
}

fn complete(rig: &mut Rig, trace: &Trace, first: Trace, runs: Option<u32>) -> Result<Replay> {
    let recorded = trace.faults().into_iter();
    let faults = recorded.map(|fault| Recurrence { fault, runs: 0, rate: 0.0 }).collect();
    let mut replay = Replay { runs: 0, faults, divergence: None, first: None };
    replay.add(trace, first);
    rig.turn_to(trace)?;
    replay.extend_to(rig, trace, runs.unwrap_or(1))?;
    if runs.is_some() || replay.faults.iter().all(|it| it.fault.known) {
        return Ok(replay);
    }
    if rig.is_simulated() {
        // The trace's own seed repeats the model's every draw. Others tell how much was chance.
        let seed = trace.seed.wrapping_add(1);
        let job = rig.job(Script::replaying(trace), seed, SIMULATED_RATING_RUNS - 1);
        for run in rig.runner.recall(&Job { wants: Wants::default(), ..job })? {
            replay.count(&run.faults);
        }
        return Ok(replay);
    }
    replay.extend_to(rig, trace, CONFIRMING_RUNS)?;
    if replay.faults.iter().any(|it| !it.fault.known && it.runs < replay.runs) {
        replay.extend_to(rig, trace, RATING_RUNS)?;
    }
    Ok(replay)
}
