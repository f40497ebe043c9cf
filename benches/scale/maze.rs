//! A made-up application of any size, as a model file, as a driver, and as a web page.

use std::fmt::Write;

use serde_json::json;
use strategy_evolver::gui::{Action, Fault, FaultKind, Locator, Screen};
use strategy_evolver::internals::seed;
use strategy_evolver::{Driver, Observation, Result, RunSetup};

const ROLES: [&str; 5] = ["button", "link", "tab", "menuitem", "checkbox"];

/// A tree of screens. Most widgets do nothing; some lead down, back, or anywhere.
#[derive(Clone, Copy)]
pub struct Maze {
    states: u64,
    widgets: u64,
    /// Whether some widgets crash it.
    has_bug: bool,
    here: Option<u64>,
}

impl Maze {
    pub fn new(states: u64, widgets: u64) -> Self {
        Self { states, widgets, has_bug: false, here: Some(0) }
    }

    pub fn with_bug(self) -> Self {
        Self { has_bug: true, ..self }
    }

    /// A widget's id and role. The first few are on every screen.
    fn widget(state: u64, index: u64) -> (String, &'static str) {
        let id = if index < 4 { format!("bar-{index}") } else { format!("w{state}-{index}") };
        (id, ROLES[index as usize % ROLES.len()])
    }

    /// None for a crash.
    fn target(&self, state: u64, index: u64) -> Option<u64> {
        let draw = seed::hash(&format!("{state} {index}"));
        if self.has_bug && state > 100 && draw.is_multiple_of(4001) {
            return None;
        }
        Some(match (index % 10, draw % 4) {
            (0, _) => state / 4,
            (2 | 8, _) => (state * 4 + 1 + draw % 4) % self.states,
            (6, 0) => (draw >> 8) % self.states,
            _ => state,
        })
    }

    pub fn to_model(self) -> String {
        let mut text =
            r#"{"version": 1, "start": "s0", "states": [{"id": "crash", "bug": "boom"}"#.to_owned();
        for state in 0..self.states {
            let action = |index| {
                let (id, role) = Self::widget(state, index);
                let to = self.target(state, index).map_or("crash".into(), |to| format!("s{to}"));
                json!({"id": id, "type": "click", "role": role, "to": to})
            };
            let actions: Vec<_> = (0..self.widgets).map(action).collect();
            write!(text, ",\n{}", json!({"id": format!("s{state}"), "actions": actions})).unwrap();
        }
        text + "]}"
    }
}

impl Driver for Maze {
    fn start(&mut self, _: &RunSetup) -> Result<()> {
        self.here = Some(0);
        Ok(())
    }

    fn observe(&mut self) -> Result<Observation> {
        let Some(state) = self.here else {
            return Ok(Observation {
                screen: None,
                faults: vec![Fault::new(FaultKind::Crash, "boom")],
            });
        };
        let action = |index| {
            let (id, role) = Self::widget(state, index);
            let locator =
                Locator { role: Some(role.into()), name: id.clone(), ..Locator::default() };
            Action {
                name: id.clone(),
                id,
                role: role.into(),
                locator: Some(locator.into()),
                ..Action::default()
            }
        };
        let actions = (0..self.widgets).map(action).collect();
        let screen = Screen { state: format!("s{state}"), place: String::new(), actions };
        Ok(Observation { screen: Some(screen), faults: Vec::new() })
    }

    fn act(&mut self, index: usize, _: Option<&str>) -> Result<()> {
        self.here = self.here.and_then(|state| self.target(state, index as u64));
        Ok(())
    }
}

/// A table with five widgets in each row, of which most have twins in the other rows.
pub fn page(widgets: u64) -> String {
    let row = |row| {
        format!(
            "<tr><td><input type=checkbox><td><a href=#{row}>Item {row}</a>\
             <td><label for=n{row}>Note</label> <input id=n{row}>\
             <td><button type=button>Edit</button><td><span style=cursor:pointer>x</span>"
        )
    };
    format!(
        "<!doctype html><form><table>{}</table></form>",
        String::from_iter((0..widgets / 5).map(row))
    )
}
