//! Faults, replay, reduction and export, through the real binary.

#[path = "../common/mod.rs"]
mod common;
mod common_parts;
mod exporting;
mod faults;
// The web tests use the rest of it.
#[allow(dead_code)]
#[path = "../web/fixture.rs"]
mod fixture;
mod models;
mod web;

use serde_json::{Value, json};

use common::Workspace;

/// The ids of a trace's actions.
fn actions_of(workspace: &Workspace, trace: &Value) -> Vec<String> {
    let trace: Value = serde_json::from_str(&workspace.read(trace.as_str().unwrap())).unwrap();
    let id = |step: &Value| step["action"]["id"].as_str().unwrap().to_owned();
    trace["steps"].as_array().unwrap().iter().map(id).collect()
}

/// Takes the given actions on `app` and records them in the run directory `out`. An action types if
/// it has an `=` and a text after its id. Gives the trace's path.
fn record(workspace: &Workspace, app: &str, actions: &[&str], out: &str) -> String {
    let step = |action: &&str| match action
        .split_once('=')
        .filter(|_| !action.starts_with("option"))
    {
        Some((id, text)) => json!({"action": {"id": id, "type": "type"}, "text": text, "to": {}}),
        None if action.starts_with("key-") => {
            json!({"action": {"id": action, "type": "key"}, "to": {}})
        }
        None => json!({"action": {"id": action}, "to": {}}),
    };
    let steps: Vec<_> = actions.iter().map(step).collect();
    let script = json!({"version": 1, "policy": "", "seed": 1, "offered": [], "screens": [], "start": {}, "steps": steps});
    workspace.write("script.json", script.to_string());
    let report =
        workspace.evolve(&format!("replay script.json {app} --runs 1 --out {out} --json")).json();
    assert_eq!(report["actions"], actions.len(), "{report}");
    format!("{out}/traces/script.json")
}
