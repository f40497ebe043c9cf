//! The public API, with a program's own driver and fitness.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use serde_json::json;
use strategy_evolver::gui::{Action, Fault, FaultKind, Screen};
use strategy_evolver::{Driver, Error, Evolver, Fitness, Observation, Result, RunSetup, Strategy};

use crate::common::{Workspace, essence};

/// Only one of its five buttons goes up.
struct Ladder {
    rung: u32,
    starts: Arc<AtomicU64>,
    slips_at: u64,
}

/// An evolver on a ladder whose driver fails at that start, and the count of starts.
pub fn ladder(slips_at: u64) -> (Evolver, Arc<AtomicU64>) {
    let starts = Arc::<AtomicU64>::default();
    let shared = starts.clone();
    let make = move || Ok(Ladder { rung: 0, starts: shared.clone(), slips_at });
    (Evolver::custom_driver("a ladder", make).actions(10).seed(1).start_from(&[]), starts)
}

impl Driver for Ladder {
    fn start(&mut self, _: &RunSetup) -> Result<()> {
        self.rung = 0;
        match self.starts.fetch_add(1, Ordering::Relaxed) == self.slips_at {
            true => Err(Error::tester("it slipped")),
            false => Ok(()),
        }
    }

    fn observe(&mut self) -> Result<Observation> {
        let button =
            |id: &str| Action { id: id.into(), role: "button".into(), ..Action::default() };
        let actions = ["up", "a", "b", "c", "d"].map(button).into();
        let screen = Screen { state: self.rung.to_string(), place: String::new(), actions };
        let creak = (self.rung == 3).then(|| Fault::new(FaultKind::Exception, "a rung creaks"));
        Ok(Observation { screen: Some(screen), faults: creak.into_iter().collect() })
    }

    fn act(&mut self, index: usize, _: Option<&str>) -> Result<()> {
        self.rung += u32::from(index == 0);
        Ok(())
    }
}

#[test]
fn a_custom_driver_is_searched_on_retried_and_resumed() {
    let (workspace, (evolver, starts)) = (Workspace::new(), ladder(3));
    let first = evolver.clone().max_runs(30).search(workspace.path("run")).unwrap();
    assert!(first.best.mean_score > 6.0, "random sees 3 rungs: {first:?}");
    assert_eq!(evolver.resume(workspace.path("run")).unwrap(), first);

    let longer = evolver.max_runs(50).resume(workspace.path("run")).unwrap();
    assert!(longer.totals.runs > first.totals.runs);
    assert_eq!(starts.load(Ordering::Relaxed), longer.totals.runs + 1, "no run is made twice");
    workspace.evolve("report run").expect(0);
    workspace.evolve("resume run --max-runs 99").expect_error(2, "a ladder has a custom driver");
}

#[test]
fn a_custom_fitness_decides_who_wins() {
    let workspace = Workspace::new();
    let editor = Evolver::simulated_editor().actions(30).seed(1).max_runs(60);
    let homebody = editor.clone().custom_fitness(|run| 1.0 / f64::from(run.states));
    let finding = homebody.search(workspace.path("run")).unwrap();
    assert_eq!((finding.fitness.as_str(), finding.best.mean_score), ("custom", 1.0));
    let runs = homebody.run(&finding.best.strategy, 2).unwrap();
    assert_eq!((runs[1].measures.states, homebody.score(&runs[1]).unwrap()), (1, 1.0));

    assert_eq!(workspace.json("run run")["mean_score"]["unique-states"], 1.0);
    workspace.evolve("resume run --max-runs 99").expect_error(2, "only the program");
    let error = editor.custom_fitness(|_| f64::NAN).search(workspace.path("nan")).unwrap_err();
    assert!(error.to_string().contains("a finite number"), "{error}");
}

#[test]
fn the_library_gives_what_the_command_does() {
    let workspace = Workspace::new();
    let evolver = Evolver::simulated_editor().fitness(Fitness::CurveSteepness).seed(7).max_runs(40);
    let finding = evolver.search(workspace.path("ours")).unwrap();
    let command = workspace.json("--fitness curve-steepness --seed 7 --max-runs 40");
    assert_eq!(essence(&json!(finding)), essence(&command));

    let runs = evolver.run(&Strategy::named("general").unwrap(), 1).unwrap();
    let tested = workspace.evolve("run general --seed 7 --json").json();
    assert_eq!(tested["mean_score"]["curve-steepness"], evolver.score(&runs[0]).unwrap());
    let refusal = evolver.search(workspace.path("ours")).unwrap_err();
    assert!(refusal.to_string().contains("never overwritten"), "{refusal}");
}
