//! Writes down a run as it happens.

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::Wants;
use crate::driver::World;
use crate::gui::{Action, ActionId, Arrival, Locator, Marks, SeenScreen, Step, Trace};

pub struct Recorder {
    seed: u64,
    wants: Wants,
    offered: Vec<Action>,
    /// Indexes into `offered`.
    listed: FxHashMap<(ActionId, Marks, Option<Box<Locator>>), u32>,
    screens: IndexSet<SeenScreen, FxBuildHasher>,
    start: Arrival,
    steps: Vec<Step>,
}

impl Recorder {
    /// Begins with the world's current screen.
    #[cold]
    pub fn new(world: &impl World, seed: u64, wants: Wants) -> Self {
        let (offered, listed, screens, start, steps) = Default::default();
        let mut recorder = Self { seed, wants, offered, listed, screens, start, steps };
        recorder.start = recorder.arrival(world);
        recorder
    }

    /// Adds an action that led to the world's current screen.
    #[cold]
    pub fn step(
        &mut self,
        world: &impl World,
        action: Action,
        text: Option<String>,
        branch: Option<u32>,
    ) {
        let to = self.arrival(world);
        self.steps.push(Step { action, text, branch, to });
    }

    pub fn finish(self, code: Vec<u32>) -> Trace {
        let Self { seed, offered, screens, start, steps, .. } = self;
        let screens = screens.into_iter().collect();
        Trace {
            version: Trace::VERSION,
            policy: String::new(),
            app: 0,
            seed,
            offered,
            screens,
            start,
            steps,
            code,
        }
    }

    fn arrival(&mut self, world: &impl World) -> Arrival {
        let screen = world.view().map(|view| {
            let list = |index: usize| {
                let locator = self.wants.locators.then(|| world.describe(index).locator);
                let key = (view.actions[index], view.marks[index], locator.flatten());
                *self.listed.entry(key).or_insert_with_key(|(.., locator)| {
                    let locator = locator.clone();
                    self.offered.push(Action { field: None, locator, ..world.describe(index) });
                    self.offered.len() as u32 - 1
                })
            };
            let offer =
                (0..if self.wants.outline { 0 } else { view.actions.len() }).map(list).collect();
            let screen = SeenScreen {
                state: world.state_name().to_owned(),
                place: world.place().to_owned(),
                offer,
            };
            self.screens.insert_full(screen).0 as u32
        });
        Arrival { screen, faults: world.faults().to_vec() }
    }
}
