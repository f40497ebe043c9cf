//! What the loop runs on: a model, or a [`Driver`] whose names have been turned into numbers.

use rustc_hash::FxHashMap;

use super::typing::Typist;
use super::{Driver, Observation, RunSetup};
use crate::error::Result;
use crate::gui::{
    Action, ActionId, ActionType, Catalog, Coverage, Fault, Marks, StateId, View, type_bounds,
};
use crate::seed::{self, Rng};

/// An application as the loop sees it. Numbers keep their meaning from one run to the next.
pub trait World {
    /// Begins a run, and reads the start screen.
    fn start(&mut self, setup: &RunSetup) -> Result<()>;

    /// The current screen; none after a crash or freeze.
    fn view(&self) -> Option<View<'_>>;

    /// The faults met on the way to the current screen.
    fn faults(&self) -> &[Fault];

    /// Performs the action at `index` in the view, and reads the next screen. An action that types
    /// makes up its text unless given one, and returns what it typed.
    fn act(&mut self, index: usize, text: Option<&str>) -> Result<Option<String>>;

    /// Ends the run.
    fn finish(&mut self) -> Result<Option<Coverage>> {
        Ok(None)
    }

    /// The action at `index` in the view, in full.
    fn describe(&self, index: usize) -> Action;

    /// The current state's name, which is the same in every world of one application.
    fn state_name(&self) -> &str;

    /// Where the current screen is, for people.
    fn place(&self) -> &str {
        ""
    }

    /// A PNG picture of the current screen, if there can be one.
    fn screenshot(&mut self) -> Option<Vec<u8>> {
        None
    }
}

/// A real application.
pub struct Live {
    driver: Box<dyn Driver>,
    typist: Typist,
    rng: Rng,
    catalog: Catalog,
    states: FxHashMap<String, StateId>,
    seen: Observation,
    state: StateId,
    /// For each action in the view, its index in the driver's screen.
    order: Vec<usize>,
    actions: Vec<ActionId>,
    marks: Vec<Marks>,
    bounds: [u32; 5],
}

impl Live {
    /// The application behind `driver`.
    pub fn new(driver: Box<dyn Driver>, typist: Typist) -> Self {
        let (catalog, states, seen, state, order, actions, marks, bounds) = Default::default();
        Self {
            driver,
            typist,
            rng: seed::rng(0),
            catalog,
            states,
            seen,
            state,
            order,
            actions,
            marks,
            bounds,
        }
    }

    fn observe(&mut self) -> Result<()> {
        crate::interrupt::check()?;
        self.seen = self.driver.observe()?;
        let Some(screen) = &self.seen.screen else { return Ok(()) };
        let next = self.states.len() as StateId;
        self.state = *self.states.entry(screen.state.clone()).or_insert(next);
        self.order = (0..screen.actions.len()).collect();
        self.order.sort_by_key(|&index| screen.actions[index].kind);
        let sorted = self.order.iter().map(|&index| &screen.actions[index]);
        (self.actions, self.marks) =
            sorted.map(|action| (self.catalog.number_of(action), action.marks())).unzip();
        self.bounds = type_bounds(screen.actions.iter().map(|action| action.kind));
        Ok(())
    }

    fn action(&self, index: usize) -> &Action {
        &self.seen.screen.as_ref().expect("an index comes from a view").actions[self.order[index]]
    }
}

impl World for Live {
    fn start(&mut self, setup: &RunSetup) -> Result<()> {
        self.rng = seed::rng(seed::derive(setup.seed, "typing", 0));
        self.driver.start(setup)?;
        self.observe()
    }

    fn view(&self) -> Option<View<'_>> {
        let Self { state, actions, marks, bounds, .. } = self;
        self.seen.screen.as_ref().map(|_| View {
            state: *state,
            consecutive_from: None,
            actions,
            marks,
            bounds,
            facts: self.catalog.facts(),
        })
    }

    fn faults(&self) -> &[Fault] {
        &self.seen.faults
    }

    fn act(&mut self, index: usize, text: Option<&str>) -> Result<Option<String>> {
        let action = self.action(index);
        let field =
            (action.kind == ActionType::Type).then(|| action.field.clone().unwrap_or_default());
        let text = field.map(|field| {
            (text.map(str::to_owned).or_else(|| self.driver.own_text(self.order[index])))
                .unwrap_or_else(|| self.typist.text_for(&field, &mut self.rng))
        });
        self.driver.act(self.order[index], text.as_deref())?;
        self.observe().map(|()| text)
    }

    fn finish(&mut self) -> Result<Option<Coverage>> {
        self.driver.finish()
    }

    fn describe(&self, index: usize) -> Action {
        self.action(index).clone()
    }

    fn state_name(&self) -> &str {
        self.seen.screen.as_ref().map_or("", |screen| &screen.state)
    }

    fn place(&self) -> &str {
        self.seen.screen.as_ref().map_or("", |screen| &screen.place)
    }

    fn screenshot(&mut self) -> Option<Vec<u8>> {
        self.driver.screenshot()
    }
}
