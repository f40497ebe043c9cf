//! The one observe-select-act loop, over any world and any policy.

mod record;
mod script;
mod usage;

use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use crate::driver::{RunSetup, World};
use crate::error::Result;
use crate::gui::{Fault, Run, StateId, Steps, View};
use crate::seed::{self, Rng};
use crate::strategy::Interpreter;
use record::Recorder;
pub use script::{Move, Script};
pub use usage::{BranchUsage, Usage};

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
}

impl Policy for Interpreter {
    fn begin(&mut self) {
        self.restart();
    }

    #[inline]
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
    /// All of it at the pace of the application's own timers.
    pub real_time: bool,
}

/// Runs policies on one world. It keeps its tables between runs, so that they are allocated once.
pub struct Explorer<W> {
    world: W,
    /// By state id: the number of the last run that saw it.
    seen_in: Vec<u64>,
    runs: u64,
    transitions: FxHashSet<(StateId, StateId)>,
}

impl<W: World> Explorer<W> {
    /// An explorer of `world`.
    pub fn new(world: W) -> Self {
        Self { world, seen_in: Vec::new(), runs: 0, transitions: FxHashSet::default() }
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
        let mut recorder = wants.trace.then(|| Recorder::new(&self.world, seed));
        let mut run = Run::default();
        note_faults(&mut run.faults, self.world.faults());
        let faults_at_start = run.faults.len();
        let mut new_transitions = Steps::default();
        let (mut step, mut previous) = (0, None);

        while let Some(view) = self.world.view() {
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
                note_faults(&mut run.faults, self.world.faults());
                // A fault that was there from the start scores nothing when it comes again.
                if run.faults.len() > faults_at_start {
                    run.measures.first_fault.get_or_insert(step);
                }
            }
        }

        run.measures.actions = step;
        run.measures.state_model = wants.transitions.then(|| 1 + new_transitions.count());
        run.measures.new_transitions = wants.transitions.then_some(new_transitions);
        run.measures.coverage = self.world.finish()?;
        run.trace = recorder.map(|recorder| Box::new(recorder.finish()));
        Ok(run)
    }
}

#[inline]
fn first_sight(seen_in: &mut Vec<u64>, state: StateId, run: u64) -> bool {
    if state as usize >= seen_in.len() {
        seen_in.resize(state as usize + 1, 0);
    }
    std::mem::replace(&mut seen_in[state as usize], run) != run
}

#[cold]
fn note_faults(distinct: &mut Vec<Fault>, met: &[Fault]) {
    for fault in met {
        if !distinct.iter().any(|known| known.same_cause(fault)) {
            distinct.push(fault.clone());
        }
    }
}
