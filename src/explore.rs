//! The one observe-select-act loop, over any world and any policy.

mod learner;
mod record;
mod script;
mod usage;

use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use crate::driver::{RunSetup, World};
use crate::error::Result;
use crate::gui::{Fault, Png, Run, StateId, StatePicture, Steps, View};
use crate::picture::Thumbnail;
use crate::seed::{self, Rng};
use crate::strategy::Interpreter;
pub use learner::{Campaign, Learner};
use record::Recorder;
pub use script::{Move, Script};
pub use usage::{BranchUsage, Usage};

/// A screenshot takes about as long as an action, so each explorer takes only a few.
const PICTURES_IN_A_RUN: usize = 4;
const PICTURES_IN_ALL: usize = 32;

/// What to do next.
#[derive(Clone, Debug, Default)]
pub struct Choice {
    /// Where the action is in the view.
    pub index: usize,
    /// What to type, if it is not to be made up.
    pub text: Option<String>,
    /// The strategy's node that chose it, for the trace.
    pub branch: Option<u32>,
}

/// Whatever chooses actions.
pub trait Policy {
    /// Called before each run.
    fn begin(&mut self);

    /// Chooses from `view`, the world's current screen, which offers something. None ends the run.
    fn choose(&mut self, world: &impl World, view: &View, rng: &mut Rng) -> Option<Choice>;

    /// Sees where the start, and each action, led: also a crash, and the last screen of a run.
    fn arrive(&mut self, _world: &mut impl World, _rng: &mut Rng) -> Result<()> {
        Ok(())
    }
}

impl Policy for Interpreter {
    fn begin(&mut self) {
        self.restart();
    }

    #[inline(always)]
    fn choose(&mut self, _: &impl World, view: &View, rng: &mut Rng) -> Option<Choice> {
        let decision = self.decide(view, rng);
        Some(Choice { index: decision.index, text: None, branch: decision.branch })
    }
}

/// What a run should take down beyond the states it saw. Each costs time.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Wants {
    /// The pairs of successive states.
    pub transitions: bool,
    /// The code coverage.
    pub coverage: bool,
    /// Every step.
    pub trace: bool,
    /// In the trace, only the way that the run took, and not what else was on offer.
    pub outline: bool,
    /// All of it at the pace of the application's own timers.
    pub real_time: bool,
    /// In the trace, the locators of all that is on offer, for an exported test to assert.
    pub locators: bool,
    /// Small pictures of a few states, for the report.
    pub pictures: bool,
}

/// Runs policies on one world. It keeps its tables between runs, so that they are allocated once.
pub struct Explorer<W> {
    world: W,
    /// By state id: the number of the last run that saw it.
    seen_in: Vec<u64>,
    runs: u64,
    transitions: FxHashSet<(StateId, StateId)>,
    pictured_faults: Vec<Fault>,
    photographed: FxHashSet<StateId>,
}

impl<W: World> Explorer<W> {
    /// An explorer of `world`.
    pub fn new(world: W) -> Self {
        let (seen_in, transitions, photographed, pictured_faults) = Default::default();
        Self { world, seen_in, runs: 0, transitions, photographed, pictured_faults }
    }

    /// Makes one run of at most `actions` actions. A trace's `policy` is left for the caller to name.
    pub fn run(
        &mut self,
        policy: &mut impl Policy,
        seed: u64,
        actions: u32,
        wants: Wants,
    ) -> Result<Run> {
        self.world.start(&RunSetup {
            seed,
            actions,
            coverage: wants.coverage,
            real_time: wants.real_time,
        })?;
        policy.begin();
        self.runs += 1;
        self.transitions.clear();
        let mut rng = seed::rng(seed);
        let mut recorder = wants.trace.then(|| Recorder::new(&self.world, seed, wants));
        let mut run = Run { seed, ..Run::default() };
        self.note_faults(&mut run.faults, 0);
        let faults_at_start = run.faults.len();
        let mut new_transitions = Steps::default();
        let (mut step, mut previous) = (0, None);

        loop {
            policy.arrive(&mut self.world, &mut rng)?;
            if wants.pictures {
                self.photograph(&mut run.pictures);
            }
            let Some(view) = self.world.view() else { break };
            let discovered = first_sight(&mut self.seen_in, view.state, self.runs);
            run.measures.states += u32::from(discovered);
            run.measures.discoveries.add_if(step, discovered & (step > 0));
            if wants.transitions {
                let moved = previous.replace(view.state).filter(|&from| from != view.state);
                new_transitions.add_if(
                    step,
                    moved.is_some_and(|from| self.transitions.insert((from, view.state))),
                );
            }
            if step == actions || view.actions.is_empty() {
                break;
            }
            let Some(choice) = policy.choose(&self.world, &view, &mut rng) else { break };
            let described = recorder.as_ref().map(|_| Box::new(self.world.describe(choice.index)));
            let typed = self.world.act(choice.index, choice.text.as_deref())?;
            step += 1;
            if let (Some(recorder), Some(action)) = (&mut recorder, described) {
                recorder.step(&self.world, *action, typed, choice.branch);
            }
            if !self.world.faults().is_empty() {
                self.note_faults(&mut run.faults, step);
                // A fault that was there from the start scores nothing when it comes again.
                if run.faults.len() > faults_at_start {
                    run.measures.first_fault.get_or_insert(step);
                }
            }
        }

        run.measures.actions = step;
        run.measures.state_model = wants.transitions.then(|| 1 + new_transitions.count());
        run.measures.new_transitions = wants.transitions.then_some(new_transitions);
        let coverage = self.world.finish()?;
        run.measures.coverage = coverage.as_ref().map(|coverage| coverage.amount);
        run.trace =
            recorder.map(|recorder| Box::new(recorder.finish(coverage.unwrap_or_default().pieces)));
        Ok(run)
    }

    /// Adds a picture of the current state, unless one has been taken, or enough have.
    #[cold]
    fn photograph(&mut self, pictures: &mut Vec<StatePicture>) {
        let Some(state) = self.world.view().map(|view| view.state) else { return };
        if pictures.len() < PICTURES_IN_A_RUN
            && self.photographed.len() < PICTURES_IN_ALL
            && self.photographed.insert(state)
            && let Some(small) = self.world.screenshot().and_then(|png| Thumbnail::of(&png))
        {
            let state = self.world.state_name().to_owned();
            pictures.push(StatePicture { state, png: Png::new(&small.to_png()) });
        }
    }

    /// Adds the faults that action number `step` met to those of the run, each cause once.
    #[cold]
    fn note_faults(&mut self, distinct: &mut Vec<Fault>, step: u32) {
        for met in self.world.faults().to_vec() {
            let is_same = |other: &Fault| other.same_cause(&met);
            if distinct.iter().any(is_same) {
                continue;
            }
            let wanted = self.world.view().is_some() && !self.pictured_faults.iter().any(is_same);
            let screenshot = wanted.then(|| self.world.screenshot()).flatten();
            self.pictured_faults.extend(screenshot.as_ref().map(|_| met.clone()));
            distinct.push(Fault { step, screenshot: screenshot.as_deref().map(Png::new), ..met });
        }
    }
}

#[inline]
fn first_sight(seen_in: &mut Vec<u64>, state: StateId, run: u64) -> bool {
    if state as usize >= seen_in.len() {
        seen_in.resize(state as usize + 1, 0);
    }
    std::mem::replace(&mut seen_in[state as usize], run) != run
}
