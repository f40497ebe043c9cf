//! From a faulty trace to the shortest one that meets the same fault.

use rustc_hash::FxHashSet;

use super::graph::Graph;
use super::replay::replay;
use super::rig::Rig;
use super::shrink::{Aim, Shrinker, moves_of};
use crate::error::{Error, Result};
use crate::explore::{Move, Script};
use crate::gui::{Fault, KnownFaults, Trace};

/// A fault that this many replays do not meet is taken not to recur.
const ATTEMPTS: u32 = 10;
/// A script is tried until the chance that it only missed a fault by luck is this low.
const CHANCE_OF_A_MISS: f64 = 0.05;
const MOST_PATIENCE: f64 = 12.0;
/// The most runs with which a model is searched for ways that no trace has taken.
const MOST_PROBES: usize = 20_000;

/// A minimal trace that meets a fault.
pub struct Reproduction {
    /// The trace, which ends with the fault.
    pub trace: Trace,
    /// The share of its replays that met the fault.
    pub rate: f64,
    /// Whether shrinking was finished before the time ran out.
    pub minimal: bool,
}

/// The fault of `trace` whose id or message holds `words`. With none, the first that an action met
/// and that is not known, if there is such a one.
pub fn choose_fault(trace: &Trace, words: Option<&str>, known: &KnownFaults) -> Result<Fault> {
    let faults = trace.faults();
    let fits = |fault: &&Fault| {
        words.is_none_or(|words| {
            fault.id() == words || fault.message.to_lowercase().contains(&words.to_lowercase())
        })
    };
    let chosen =
        faults.iter().filter(fits).min_by_key(|fault| (known.lists(fault), fault.step == 0));
    chosen.cloned().ok_or_else(|| match words {
        Some(words) if !faults.is_empty() => {
            let list = faults.iter().map(|fault| format!("\n  [{}] {}", fault.id(), fault.message));
            Error::input(format!(
                "the trace has no fault like `{words}`, only:{}",
                String::from_iter(list)
            ))
        }
        _ => {
            Error::input("the trace has no fault to keep; to keep coverage, name its run directory")
        }
    })
}

/// Shrinks `trace` while it meets `fault`. The `others` may know of short cuts.
pub fn reproduce(
    rig: &mut Rig,
    trace: &Trace,
    fault: &Fault,
    others: &[Trace],
) -> Result<Reproduction> {
    let aim = |played: &Trace| {
        let met = played.faults().into_iter().find(|it| it.same_cause(fault))?;
        Some(vec![met.step as usize])
    };
    let (first, attempts) = meet_again(rig, trace.clone().cut(fault.step as usize), &aim)?;
    let mut graph = Graph::default();
    graph.learn(others);
    let mut shrinker = Shrinker::new(rig, &mut graph, &aim, first);
    let mut patience = if attempts > 1 { patience_for(1.0 / f64::from(attempts)) } else { 1 };
    shrinker.be_patient(patience);
    shrinker.shrink()?;
    if shrinker.rig.is_simulated() {
        let (probes, best) = (probe(&mut shrinker)?, shrinker.best);
        graph.learn(&probes);
        shrinker = Shrinker::new(rig, &mut graph, &aim, best);
        shrinker.shrink()?;
    }
    loop {
        let minimal = !shrinker.rig.is_out_of_time();
        shrinker.rig.status("confirming");
        let mut trace = shrinker.best.clone();
        let rate = replay(shrinker.rig, std::slice::from_ref(&trace), None)?[0].rate_of(fault);
        // If the fault comes by chance, shorter scripts may have been given up too soon.
        if minimal && !shrinker.rig.is_simulated() && patience < patience_for(rate) {
            patience = patience_for(rate);
            shrinker.be_patient(patience);
            shrinker.shrink()?;
        }
        if shrinker.best.actions() == trace.steps.len() {
            // One action can meet several faults, and whoever reads the trace goes by the last.
            trace
                .steps
                .last_mut()
                .into_iter()
                .for_each(|step| step.to.faults.sort_by_key(|it| it.same_cause(fault)));
            return Ok(Reproduction { trace, rate, minimal });
        }
    }
}

/// Follows `recorded` until it achieves `aim` again. Gives that run, and how many it took.
fn meet_again(rig: &mut Rig, recorded: Trace, aim: Aim) -> Result<(Trace, u32)> {
    let script = Script { moves: moves_of(&recorded), lenient: true };
    for attempt in 0..ATTEMPTS {
        rig.status("replaying the whole trace");
        let seed = recorded.seed.wrapping_add(attempt.into());
        let played = rig.play(&[rig.job(script.clone(), seed, 1)])?.swap_remove(0);
        if aim(&played).is_some() {
            return Ok((played, attempt + 1));
        }
    }
    Err(Error::input(format!(
        "the fault did not recur in {ATTEMPTS} replays at the application's own pace; \
         `evolve replay` shows where the application differs from the trace"
    )))
}

/// How often to try a script that would meet its fault at this rate.
fn patience_for(rate: f64) -> u32 {
    (CHANCE_OF_A_MISS.ln() / (-rate).ln_1p()).ceil().clamp(1.0, MOST_PATIENCE) as u32
}

/// Where runs are free: tries every action of every state that is nearer to the start than the best
/// trace is long, breadth first. Gives the runs that found a new state.
fn probe(shrinker: &mut Shrinker) -> Result<Vec<Trace>> {
    let start = shrinker.best.clone().cut(0);
    let mut seen: FxHashSet<_> =
        start.last_screen().map(|it| it.state.clone()).into_iter().collect();
    let (mut found, mut next, mut probes) = (vec![start], 0, 0);
    while let Some(way) =
        found.get(next).filter(|way| way.steps.len() + 1 < shrinker.best.actions())
    {
        let offer = way.last_screen().map_or(&[][..], |screen| &screen.offer);
        let jobs = offer.iter().map(|&at| {
            let moves = [moves_of(way), vec![Move::new(&way.offered[at as usize], None)]].concat();
            shrinker.rig.job(Script { moves, lenient: false }, way.seed, 1)
        });
        let jobs: Vec<_> = jobs.collect();
        (next, probes) = (next + 1, probes + jobs.len());
        if probes > MOST_PROBES || shrinker.rig.is_out_of_time() {
            break;
        }
        for played in shrinker.rig.play(&jobs)? {
            shrinker.consider(&played);
            if played.last_screen().is_some_and(|screen| seen.insert(screen.state.clone())) {
                found.push(played);
            }
        }
    }
    Ok(found)
}
