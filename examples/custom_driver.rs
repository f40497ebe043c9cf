//! Evolves a strategy for an application that `evolve` has no driver for: a wizard, whose pages
//! each want a name before they go on, and whose last page crashes.
//!
//! ```sh
//! cargo run --release --example custom_driver
//! ```

use strategy_evolver::gui::{Action, ActionType, Fault, FaultKind, SUBMIT_ROLE, Screen};
use strategy_evolver::{Driver, Evolver, Observation, Result, RunSetup};

const PAGES: u32 = 12;

/// A real driver would hold a connection to its application here.
#[derive(Default)]
struct Wizard {
    page: u32,
    name: String,
}

impl Wizard {
    /// An id names a widget for good: on every screen, and in every run.
    fn offer(&self) -> Vec<Action> {
        let action = |id: &str, role: &str| Action {
            id: id.to_owned(),
            role: role.to_owned(),
            form: Some("wizard".to_owned()),
            ..Action::default()
        };
        let filled = !self.name.is_empty();
        vec![
            Action { kind: ActionType::Type, filled, ..action("name", "textbox") },
            action("next", SUBMIT_ROLE),
            action("back", "button"),
            action("cancel", "button"),
        ]
    }
}

impl Driver for Wizard {
    fn start(&mut self, _: &RunSetup) -> Result<()> {
        *self = Self::default();
        Ok(())
    }

    fn observe(&mut self) -> Result<Observation> {
        if self.page == PAGES {
            let crash = Fault::new(FaultKind::Crash, "the last page crashed");
            return Ok(Observation { screen: None, faults: vec![crash] });
        }
        let state = format!("page {}", self.page + 1);
        let screen = Screen { place: state.clone(), state, actions: self.offer() };
        Ok(Observation { screen: Some(screen), faults: Vec::new() })
    }

    fn act(&mut self, index: usize, text: Option<&str>) -> Result<()> {
        let (page, name) = match self.offer()[index].id.as_str() {
            "name" => (self.page, text.unwrap_or_default()),
            "next" => (self.page + u32::from(!self.name.is_empty()), ""),
            "back" => (self.page.saturating_sub(1), ""),
            _ => (0, ""),
        };
        *self = Self { page, name: name.to_owned() };
        Ok(())
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let run_dir = tempfile::tempdir()?;
    let evolver = Evolver::custom_driver("the wizard", || Ok(Wizard::default()));
    let evolver = evolver.actions(40).max_runs(60).seed(1);
    let finding = evolver.search(&run_dir)?;
    println!("{:#}", finding.best.strategy);
    println!(
        "sees {:.1} pages, and random {:.1}",
        finding.best.mean_score, finding.random.mean_score
    );

    for fault in evolver.run(&finding.best.strategy, 1)?.iter().flat_map(|run| &run.faults) {
        println!("action {}: {}", fault.step, fault.message);
    }
    Ok(())
}
