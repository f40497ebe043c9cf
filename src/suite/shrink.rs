//! Makes a trace as short as it can be while it still achieves something, in few real runs.

use rustc_hash::FxHashMap;

use super::ddmin::ddmin;
use super::graph::{Graph, Node};
use super::rig::Rig;
use crate::error::Result;
use crate::explore::{Move, Script};
use crate::gui::Trace;

/// On a model, a script of up to `LUCKY_LENGTH` moves gets this many seeds, since it may need other
/// draws than the trace had. A longer one would too rarely get all of them right.
const LUCKY_SEEDS: u32 = 64;
const LUCKY_LENGTH: usize = 12;
/// The short cuts that are tried in one pass, for each action of the trace.
const SHORT_CUTS_PER_ACTION: usize = 2;
/// Short cuts are sought between all pairs of screens, so only in a trace of up to this length.
const SHORT_CUT_LENGTH: usize = 100;

/// If a run achieves all that is wanted, the numbers of the actions that do.
pub type Aim<'a> = &'a dyn Fn(&Trace) -> Option<Vec<usize>>;

/// The search for a shorter trace.
pub struct Shrinker<'a> {
    /// Where scripts are tried.
    pub rig: &'a mut Rig,
    /// The shortest run so far that achieves the aim.
    pub best: Trace,
    /// No script is tried once the rig has made this many actions.
    pub allowance: u64,
    graph: &'a mut Graph,
    aim: Aim<'a>,
    /// How often a script is tried before it is given up.
    patience: u32,
    verdicts: FxHashMap<Vec<Move>, bool>,
}

impl<'a> Shrinker<'a> {
    /// Begins with `played`, which achieves `aim`.
    pub fn new(rig: &'a mut Rig, graph: &'a mut Graph, aim: Aim<'a>, played: Trace) -> Self {
        let last = aim(&played).and_then(|steps| steps.into_iter().max()).unwrap_or(0);
        let verdicts = FxHashMap::default();
        Self { rig, best: played.cut(last), allowance: u64::MAX, graph, aim, patience: 1, verdicts }
    }

    /// From now on tries each script up to `patience` times, also those that failed before.
    pub fn be_patient(&mut self, patience: u32) {
        self.patience = patience;
        self.verdicts.retain(|_, achieved| *achieved);
    }

    /// Shrinks [`Self::best`] until no action can be left out, or the allowance is spent.
    pub fn shrink(&mut self) -> Result<()> {
        self.remove_loops()?;
        self.bisect()?;
        loop {
            let before = self.best.actions();
            ddmin(moves_of(&self.best), |rest| self.attempt(rest.to_vec()))?;
            self.take_short_cut()?;
            if self.best.actions() == before {
                return Ok(());
            }
        }
    }

    /// Takes `played` as the best if it achieves the aim in fewer actions. Says whether it does at all.
    pub fn consider(&mut self, played: &Trace) -> bool {
        let Some(steps) = (self.aim)(played) else { return false };
        let last = steps.into_iter().max().unwrap_or(0);
        if last < self.best.actions() {
            self.best = played.clone().cut(last);
        }
        true
    }

    /// Whether `moves` achieve the aim. Those that cannot be made are passed over.
    fn attempt(&mut self, moves: Vec<Move>) -> Result<bool> {
        if let Some(&verdict) = self.verdicts.get(&moves) {
            return Ok(verdict);
        }
        if self.rig.is_out_of_time() || self.rig.runner.totals().actions >= self.allowance {
            return Ok(false);
        }
        self.rig.status(&format!("shrinking: {} actions so far", self.best.actions()));
        let lucky = self.rig.is_simulated() && moves.len() <= LUCKY_LENGTH;
        let script = Script { moves, lenient: true };
        let mut achieved = false;
        for tried in 0..if lucky { LUCKY_SEEDS } else { self.patience } {
            let seed = self.best.seed.wrapping_add(tried.into());
            let played = self.rig.play(&[self.rig.job(script.clone(), seed, 1)])?;
            achieved = self.consider(&played[0]);
            if achieved {
                break;
            }
        }
        self.verdicts.insert(script.moves, achieved);
        Ok(achieved)
    }

    /// The best trace, its nodes, and the indexes of the steps that achieve the aim.
    fn survey(&mut self) -> (Trace, Vec<Option<Node>>, Vec<usize>) {
        let trace = self.best.clone();
        self.graph.learn([&trace]);
        let achieving = (self.aim)(&self.best).unwrap_or_default();
        let nodes = self.graph.nodes_of(&trace);
        (trace, nodes, achieving.into_iter().filter_map(|step| step.checked_sub(1)).collect())
    }

    /// Tries the trace without whatever comes back to a screen that it has left.
    fn remove_loops(&mut self) -> Result<()> {
        let (trace, nodes, achieving) = self.survey();
        let (mut kept, mut settled) = (Vec::new(), 0);
        for (index, next) in moves_of(&trace).into_iter().enumerate() {
            let earlier = kept[settled..].iter().position(|(node, _)| *node == nodes[index]);
            kept.truncate(earlier.map_or(kept.len(), |at| settled + at));
            kept.push((nodes[index], next));
            if achieving.contains(&index) {
                settled = kept.len();
            }
        }
        if kept.len() < trace.steps.len() {
            self.attempt(kept.into_iter().map(|(_, next)| next).collect())?;
        }
        Ok(())
    }

    /// Finds the steps that matter, last first, by a binary search for each. The known graph supplies
    /// the ways between them, so that only what no screen shows has to be searched for.
    fn bisect(&mut self) -> Result<()> {
        let (trace, nodes, mut needed) = self.survey();
        let mut open: Vec<_> = (0..trace.steps.len()).filter(|at| !needed.contains(at)).collect();
        while !open.is_empty() {
            let mut suffices = |count: usize| {
                let mut steps = [&open[..count], &needed].concat();
                steps.sort_unstable();
                steps.dedup();
                self.attempt(self.connected(&trace, &nodes, &steps))
            };
            if suffices(0)? {
                break;
            }
            let (mut too_few, mut enough) = (0, open.len());
            while enough - too_few > 1 {
                let count = too_few.midpoint(enough);
                *if suffices(count)? { &mut enough } else { &mut too_few } = count;
            }
            open.truncate(enough);
            needed.extend(open.pop());
        }
        Ok(())
    }

    /// Some steps of `trace`, each after the shortest known way to a screen like the one it had.
    fn connected(&self, trace: &Trace, nodes: &[Option<Node>], steps: &[usize]) -> Vec<Move> {
        let (mut moves, mut here) = (Vec::new(), nodes[0]);
        for &index in steps {
            let step = &trace.steps[index];
            if let (Some(here), Some(there)) = (here, nodes[index]) {
                let will_do = |node| {
                    self.graph.state(node) == self.graph.state(there)
                        && self.graph.offers(node, &step.action)
                };
                moves.extend(self.graph.way(here, will_do).unwrap_or_default());
            }
            moves.push(Move::new(&step.action, step.text.clone()));
            here = nodes[index + 1];
        }
        moves
    }

    /// Replaces one stretch of the trace with a shorter known way, the greatest saving first.
    fn take_short_cut(&mut self) -> Result<()> {
        if self.best.actions() > SHORT_CUT_LENGTH {
            return Ok(());
        }
        let (trace, nodes, _) = self.survey();
        let length = trace.steps.len();
        let mut scripts = Vec::new();
        for (from, to) in (0..length).flat_map(|to| (0..to).map(move |from| (from, to))) {
            let steps: Vec<_> = (0..from).chain(to..length).collect();
            scripts.extend(
                Some(self.connected(&trace, &nodes, &steps)).filter(|it| it.len() < length),
            );
        }
        scripts.sort_by_key(Vec::len);
        scripts.retain(|moves| !self.verdicts.contains_key(moves));
        for moves in scripts.into_iter().take(SHORT_CUTS_PER_ACTION * length) {
            if self.attempt(moves)? {
                break;
            }
        }
        Ok(())
    }
}

/// What `trace` did, without the states in which it did so.
pub fn moves_of(trace: &Trace) -> Vec<Move> {
    trace.steps.iter().map(|step| Move::new(&step.action, step.text.clone())).collect()
}
