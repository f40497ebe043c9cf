//! From many traces to a small suite with their coverage. A method plans on what the traces tell,
//! the application has the last word, and what it refutes is planned again.

mod mcts;
mod plan;
mod q_learning;
mod recorded;
mod tour;

use std::time::Instant;

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};
use serde::Serialize;

pub use plan::Method;
pub use recorded::Recorded;

use super::graph::Graph;
use super::replay::Divergence;
use super::rig::Rig;
use super::shrink::{Shrinker, moves_of};
use crate::error::Result;
use crate::explore::Script;
use crate::gui::Trace;
use crate::seed;
use crate::words::counted;

const MOST_ROUNDS: u64 = 12;
/// The longest test that is planned: at first what a person will still read, and after a setback
/// so little that one surprise spoils no other part of the plan.
const LONGEST_TESTS: [usize; 2] = [25, 6];
/// After this many rounds that gain less than half of what they planned, plans make no more guesses.
const SETBACKS_BEFORE_CAUTION: usize = 2;
/// An item that this many of the traces that had it do not reach again is unreliable.
const REPLAYS_PER_ITEM: u32 = 2;
/// The most runs without actions with which the time to start the application is measured.
const EMPTY_RUNS: usize = 4;

/// A state, a transition or a piece of code.
type Item = u64;
type Items = IndexSet<Item, FxBuildHasher>;

/// What a suite must keep.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, clap::ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum Criterion {
    /// Every state
    #[default]
    States,
    /// Every pair of a state and a different next one
    Transitions,
    /// Every block of JavaScript that ran
    Code,
}

impl Criterion {
    /// The item for arriving in the state `to`. A run's start comes from no state.
    fn of_arrival(self, from: Option<&str>, to: &str) -> Option<Item> {
        match (self, from) {
            (Self::States, _) => Some(seed::hash(to)),
            (_, Some(from)) if from != to => Some(seed::derive(seed::hash(from), to, 0)),
            _ => None,
        }
    }

    /// Each item that `played` covers, after the number of actions that it took to do so.
    fn reached(self, played: &Trace) -> Vec<(usize, Item)> {
        if self == Self::Code {
            return played.code.iter().map(|&piece| (played.actions(), piece.into())).collect();
        }
        let (mut from, mut seen) = (None, Items::default());
        let screens = played.arrivals().map_while(|to| played.screen(to));
        let items = screens.enumerate().filter_map(|(step, screen)| {
            Some((
                step,
                self.of_arrival(from.replace(&screen.state).map(String::as_str), &screen.state)?,
            ))
        });
        items.filter(|(_, item)| seen.insert(*item)).collect()
    }

    /// All the items that some runs cover.
    pub fn items<'a>(self, runs: impl IntoIterator<Item = &'a Trace>) -> Items {
        runs.into_iter().flat_map(|played| self.reached(played)).map(|(_, item)| item).collect()
    }

    /// What is planned for. No trace says which action ran a piece of code, so transitions stand in.
    fn planned(self) -> Self {
        if self == Self::Code { Self::Transitions } else { self }
    }
}

/// A reduced suite, and how it compares with the runs that it came from.
#[derive(Debug, Serialize)]
pub struct Suite {
    /// Each has taken the same course in at least two runs.
    #[serde(skip)]
    pub tests: Vec<Trace>,
    /// The actions of the method's first plan, before the application had its say.
    pub actions_planned: usize,
    /// The items that the recorded runs cover.
    pub items_before: usize,
    /// Those of them that the suite covers.
    pub items_after: usize,
    /// Those that it lacks because the runs that had them did not reach them again.
    pub items_unreliable: usize,
    /// How long the suite took.
    pub seconds_after: f64,
    /// How long the recorded runs would take, at the suite's time for a start and for an action.
    pub seconds_before: f64,
}

/// Reduces the `recorded` runs to a suite that has been verified on the application.
pub fn cover(rig: &mut Rig, recorded: Recorded, method: Method, seed: u64) -> Result<Suite> {
    let Recorded { sources, runs, actions, criterion, goal, planned, graph } = recorded;
    rig.coverage = criterion == Criterion::Code;
    let (tests, replays) = Default::default();
    let mut work = Work {
        rig,
        graph,
        sources: &sources,
        recorded_actions: actions,
        criterion,
        goal,
        tests,
        replays,
    };
    let actions_planned = work.plan_in_rounds(planned, method, seed)?;
    work.fall_back()?;
    let (mut seconds_after, held) = work.verify()?;
    if !held {
        work.fall_back()?;
        (seconds_after, _) = work.verify()?;
    }
    let missing = work.missing();
    Ok(Suite {
        actions_planned,
        items_before: work.goal.len(),
        items_after: work.goal.len() - missing.len(),
        items_unreliable: missing.iter().filter(|item| work.replays.contains_key(item)).count(),
        seconds_before: work.estimate_recorded(runs, seconds_after)?,
        seconds_after,
        tests: work.tests,
    })
}

struct Work<'a> {
    rig: &'a mut Rig,
    graph: Graph,
    sources: &'a [Trace],
    recorded_actions: usize,
    criterion: Criterion,
    goal: Items,
    tests: Vec<Trace>,
    /// For each item that the application has failed to reach, how many recorded runs have been replayed for it.
    replays: FxHashMap<Item, u32>,
}

impl Work<'_> {
    fn missing(&self) -> Items {
        &self.goal - &self.criterion.items(&self.tests)
    }

    /// Says what comes next. On a real application that takes long enough to deserve a line in a log.
    fn tell(&self, work: &str) {
        let line =
            format!("{} of {} still to cover: {work}", self.missing().len(), self.goal.len());
        let progress = self.rig.runner.progress();
        if self.rig.is_simulated() { progress.status(&line) } else { progress.note(&line) }
    }

    /// Plans for what is missing and tries the plan, again and again. Gives the first plan's length.
    fn plan_in_rounds(&mut self, mut wanted: Items, method: Method, seed: u64) -> Result<usize> {
        let (mut first_length, mut setbacks) = (None, 0);
        let criterion = self.criterion.planned();
        for round in 0..MOST_ROUNDS {
            let (seed, is_cautious) =
                (seed::derive(seed, "plan", round), setbacks >= SETBACKS_BEFORE_CAUTION);
            self.graph.set_cautious(is_cautious);
            let longest = LONGEST_TESTS[setbacks.min(1)];
            let scripts =
                method.plan(&mut self.graph, self.sources, criterion, &wanted, longest, seed)?;
            let length: usize = scripts.iter().map(|script| script.moves.len()).sum();
            first_length.get_or_insert(length);
            self.tell(&format!("trying a plan of {}", counted(length, "action")));
            let played = self.try_out(scripts, seed)?;
            // A stand-in has served once it has been reached, whether or not its test is kept.
            let served = (criterion != self.criterion).then(|| criterion.items(&played));
            self.adopt(played)?;
            let before = wanted.len();
            wanted = served.map_or_else(|| self.missing(), |served| &wanted - &served);
            setbacks += usize::from(2 * wanted.len() > before);
            if wanted.is_empty()
                || (is_cautious && wanted.len() == before)
                || self.rig.is_out_of_time()
            {
                break;
            }
        }
        self.graph.set_cautious(false);
        Ok(first_length.unwrap_or_default())
    }

    /// Runs the scripts, each with its own seed, and learns from what happens.
    fn try_out(&mut self, scripts: Vec<Script>, seed: u64) -> Result<Vec<Trace>> {
        let job = |(script, test)| self.rig.job(script, seed::derive(seed, "test", test), 1);
        let jobs: Vec<_> = scripts.into_iter().zip(0..).map(job).collect();
        let played = self.rig.play(&jobs)?;
        self.graph.learn(played.iter());
        Ok(played)
    }

    /// Keeps of each candidate what adds coverage and takes the same course again.
    fn adopt(&mut self, candidates: Vec<Trace>) -> Result<()> {
        let mut missing = self.missing();
        let useful = candidates.into_iter().filter_map(|played| self.trimmed(played, &mut missing));
        let useful: Vec<_> = useful.collect();
        let confirmed = self.confirm(&useful)?;
        self.tests.extend(confirmed);
        Ok(())
    }

    /// `played` up to the last of the `missing` items that it reaches, which are then no longer missing.
    fn trimmed(&self, played: Trace, missing: &mut Items) -> Option<Trace> {
        let gains = self
            .criterion
            .reached(&played)
            .into_iter()
            .filter(|(_, item)| missing.swap_remove(item));
        gains.map(|(step, _)| step).max().map(|last| played.cut(last))
    }

    /// Replays each test, and gives the part of it that both runs agree on.
    fn confirm(&mut self, tests: &[Trace]) -> Result<Vec<Trace>> {
        let again = self.rig.repeat(tests)?;
        self.graph.learn(again.iter());
        let agreed = tests.iter().zip(again).filter_map(|(test, mut again)| {
            again.code.retain(|piece| test.code.binary_search(piece).is_ok());
            match Divergence::between(test, &again) {
                Some(divergence) => divergence.step.checked_sub(1).map(|sound| again.cut(sound)),
                None => Some(again),
            }
        });
        Ok(agreed.collect())
    }

    /// For what no plan reached, because it hangs on something that no screen shows: replays the
    /// recorded runs that had it, and shrinks them on the application.
    fn fall_back(&mut self) -> Result<()> {
        // Shrinking may cost half as much as the recorded runs did, of which no one run takes it all.

        let mut spare = match self.rig.is_simulated() {
            true => u64::MAX,
            false => self.recorded_actions as u64 / 2,
        };
        let criterion = self.criterion;
        let mut unused: Vec<_> =
            self.sources.iter().map(|it| (it, criterion.reached(it))).collect();
        while !self.rig.is_out_of_time() {
            let mut open = self.missing();
            open.retain(|item| {
                self.replays.get(item).is_none_or(|&count| count < REPLAYS_PER_ITEM)
            });
            unused
                .iter_mut()
                .for_each(|(_, reached)| reached.retain(|(_, item)| open.contains(item)));
            unused.retain(|(_, reached)| !reached.is_empty());
            unused.sort_by_key(|(_, reached)| {
                (reached.len(), std::cmp::Reverse(reached.last().copied()))
            });
            let Some((source, reached)) = unused.pop() else { break };
            self.tell("replaying a recorded run");
            reached.iter().for_each(|(_, item)| *self.replays.entry(*item).or_default() += 1);

            let mut moves = moves_of(source);
            moves.truncate(reached.last().map_or(0, |(step, _)| *step));
            let job = self.rig.job(Script { moves, lenient: true }, source.seed, 1);
            let whole = self.rig.play(&[job])?.swap_remove(0);
            let gained = &criterion.items([&whole]) & &open;
            if gained.is_empty() {
                continue;
            }
            let aim = |played: &Trace| {
                let reached =
                    criterion.reached(played).into_iter().filter(|(_, it)| gained.contains(it));
                Some(reached.map(|(step, _)| step).collect::<Vec<_>>())
                    .filter(|it| it.len() == gained.len())
            };
            let mut shrinker = Shrinker::new(self.rig, &mut self.graph, &aim, whole.clone());
            let spent = shrinker.rig.runner.totals().actions;
            shrinker.allowance = spent + spare / 2;
            shrinker.shrink()?;
            spare = spare.saturating_sub(shrinker.rig.runner.totals().actions - spent);
            let short = shrinker.best;
            // The whole run is needed only for what the short one turns out to have reached by luck.
            self.adopt(vec![short])?;
            self.adopt(vec![whole])?;
        }
        Ok(())
    }

    /// Cuts from each test, the longest first, the end that covers only what others do.
    fn drop_redundancy(&mut self) {
        let mut counts = FxHashMap::<Item, u32>::default();
        for (_, item) in self.tests.iter().flat_map(|test| self.criterion.reached(test)) {
            *counts.entry(item).or_default() += 1;
        }
        self.tests.sort_by_key(|test| std::cmp::Reverse(test.actions()));
        for test in std::mem::take(&mut self.tests) {
            let all = self.criterion.items([&test]);
            let mut own = all
                .iter()
                .copied()
                .filter(|it| counts[it] == 1 && self.goal.contains(it))
                .collect();
            let kept = self.trimmed(test, &mut own);
            for item in &all - &self.criterion.items(&kept) {
                counts.entry(item).and_modify(|count| *count -= 1);
            }
            self.tests.extend(kept);
        }
    }

    /// Runs the suite as a user will. Gives the seconds that it took, and whether every test held.
    fn verify(&mut self) -> Result<(f64, bool)> {
        self.drop_redundancy();
        self.rig.status("verifying the suite");
        let (before, started) = (self.missing(), Instant::now());
        let tests = std::mem::take(&mut self.tests);
        self.tests = self.confirm(&tests)?;
        let seconds = started.elapsed().as_secs_f64();
        self.drop_redundancy();
        let lost = &self.missing() - &before;
        lost.iter().for_each(|item| _ = self.replays.entry(*item).or_default());
        Ok((seconds, lost.is_empty()))
    }

    /// The seconds that the recorded runs would take, given those that the suite took.
    fn estimate_recorded(&mut self, runs: usize, suite_seconds: f64) -> Result<f64> {
        let empty_runs =
            self.tests.len().clamp(1, EMPTY_RUNS.max(self.rig.runner.abilities().workers));
        let started = Instant::now();
        self.rig.play(&[self.rig.job(Script::default(), 0, empty_runs as u32)])?;
        let per_start = started.elapsed().as_secs_f64() / empty_runs as f64;
        let actions: usize = self.tests.iter().map(Trace::actions).sum();
        let in_actions = (suite_seconds - per_start * self.tests.len() as f64).max(0.0);
        let per_action = in_actions / actions.max(1) as f64;
        Ok(per_start * runs as f64 + per_action * self.recorded_actions as f64)
    }
}
