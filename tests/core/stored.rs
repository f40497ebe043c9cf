//! Run directories as earlier releases wrote them, under `tests/stored/VERSION`. They are never
//! made anew: a change of format adds a folder, and a migration that keeps these tests passing.

use std::path::Path;
use std::sync::atomic::Ordering;

use serde_json::Value;
use strategy_evolver::internals::copy;

use crate::common::Workspace;
use crate::library::ladder;

/// A workspace that holds the stored directory as `run`.
pub fn copy_of(name: &str) -> Workspace {
    let workspace = Workspace::new();
    let stored = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/stored/1").join(name);
    copy(&stored, &workspace.path("run")).unwrap();
    workspace
}

fn stored_json(workspace: &Workspace, name: &str) -> Value {
    serde_json::from_str(&workspace.read(&format!("run/{name}"))).unwrap()
}

#[test]
fn a_guided_search_opens_and_resumes_with_all_its_runs() {
    let workspace = copy_of("guided");
    let (result, history) =
        (stored_json(&workspace, "result.json"), workspace.read("run/generations.csv"));
    assert_eq!(workspace.json("resume run")["best"], result["best"]);
    assert_eq!(
        workspace.json("inspect run/best.ron")["strategies"],
        workspace.json("inspect run")["strategies"]
    );
    assert!(workspace.evolve("inspect run").expect(0).stdout.contains("fired"));
    workspace.evolve("report run").expect(0);
    assert!(workspace.read("run/report.html").contains("a rung creaks"));

    let (evolver, starts) = ladder(u64::MAX);
    let longer = evolver.max_runs(40).resume(workspace.path("run")).unwrap();
    let new_runs = starts.load(Ordering::Relaxed);
    assert!(new_runs > 0);
    assert_eq!(longer.totals.runs, result["runs"].as_u64().unwrap() + new_runs);
    assert!(workspace.read("run/generations.csv").starts_with(&history));
    assert!(!workspace.path("run/checkpoint.damaged").exists());
}

#[test]
fn a_koza_search_goes_on_from_its_checkpoint() {
    let workspace = copy_of("koza");
    let history = workspace.read("run/generations.csv");
    assert_eq!(workspace.json("resume run --generations 3")["generations"], 3);
    assert!(workspace.read("run/generations.csv").starts_with(&history));
    assert!(!workspace.path("run/checkpoint.damaged").exists());
}

#[test]
fn a_comparison_and_its_traces_open() {
    let workspace = copy_of("comparison");
    let stored = stored_json(&workspace, "comparison.json");
    assert_eq!(workspace.json("resume run")["sections"], stored["sections"]);
    assert!(!workspace.path("run/report.html").exists(), "nothing was made again");
    let replayed = workspace.json("replay run");
    assert_eq!((&replayed["runs"], &replayed["actions"]), (&stored["runs"], &stored["actions"]));
}
