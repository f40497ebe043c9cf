//! Searches on models, through the command line.

use serde_json::{Value, json};

use crate::common::Workspace;
use crate::strategy;

fn gain(result: &Value) -> f64 {
    result["best"]["mean_score"].as_f64().unwrap()
        / result["random"]["mean_score"].as_f64().unwrap()
}

#[test]
fn the_winner_beats_random_on_every_fitness() {
    let workspace = Workspace::new();
    for fitness in ["unique-states", "curve-steepness", "state-model", "bug-finder", "combined"] {
        let result = workspace.json(&format!(
            "--fitness {fitness} --seed 1 --max-runs 100 --population 30 --start-from none"
        ));
        assert!(gain(&result) >= 1.5, "{fitness}: {result}");
        assert!(
            result["runs"].as_u64() <= Some(100)
                && result["best"]["scores"].as_array().unwrap().len() <= 10
        );
        assert!(strategy(result["best"]["strategy"].as_str().unwrap()).size() <= 40);
    }
}

#[test]
fn the_other_searches_beat_random_too() {
    let workspace = Workspace::new();
    for search in [
        "--search koza",
        "--search random",
        "--preset thesis",
        "--search koza --language classic --tournament 70%",
    ] {
        let result = workspace.json(&format!("{search} --seed 1 --population 40 --generations 4"));
        assert!(gain(&result) >= 1.2, "{search}: {result}");
        assert_eq!(result["generations"], 4);
    }
}

#[test]
fn guided_search_learns_a_bug_that_hides_behind_an_unchanged_screen() {
    let button =
        |id: String, to: &str| json!({"id": id, "type": "click", "role": "button", "to": to});
    let offer = |space: &str| {
        let mut actions: Vec<_> =
            (0..28).map(|number| button(format!("b{number}"), "main")).collect();
        actions.extend([
            button("brush".into(), "armed"),
            json!({"id": "key-space", "type": "key", "to": space}),
        ]);
        actions
    };
    let states = json!([
        {"id": "main", "actions": offer("main")},
        {"id": "armed", "shows": "main", "actions": offer("crash")},
        {"id": "crash", "bug": "space after brush", "actions": []},
    ]);
    let workspace = Workspace::new();
    workspace
        .write("model.json", json!({"version": 1, "start": "main", "states": states}).to_string());
    workspace.json("--model model.json --fitness bug-finder --actions 40 --seed 1 --max-runs 200 --population 30 --out found");
    let hits = |strategy: &str| {
        let result = workspace.evolve(&format!(
            "run {strategy} --model model.json --actions 40 --runs 200 --seed 2 --json"
        ));
        result.expect(1).json()["runs_with_fault"].as_u64().unwrap()
    };
    assert!(hits("random") < 20 && hits("found") >= 180);

    // Once the bug is known, the traces that met it are no lure.
    workspace.write("known.ron", r#"(app: Model("model.json"), known_faults: ["space after"])"#);
    workspace.json("--config known.ron --fitness bug-finder --actions 40 --seed 1 --max-runs 200 --population 30 --out excused");
    assert!(!workspace.read("excused/top.json").contains("key-space"));
}

#[test]
fn a_search_stops_early_when_there_is_nothing_to_gain() {
    let workspace = Workspace::new();
    workspace.write("flat.json", r#"{"version": 1, "start": "s", "states": [{"id": "s", "actions": [{"id": "a", "type": "click", "to": "s"}]}]}"#);
    let result =
        workspace.json("--model flat.json --actions 5 --max-runs 100000 --population 10 --seed 1");
    assert!(result["stop"] == "plateau" && result["runs"].as_u64() < Some(300), "{result}");
    assert_eq!(result["best"]["ci95"], json!([1.0, 1.0]));
}

#[test]
fn a_search_leaves_what_inspect_run_and_a_warm_start_need() {
    let workspace = Workspace::new();
    let ended = workspace.evolve("--seed 1 --generations 2 --population 20 --out first").expect(0);
    assert!(
        ended.stdout.contains("evolve run first") && ended.stderr.contains("simulated"),
        "{ended:?}"
    );
    assert_eq!(ended.stderr.lines().count(), 1, "progress is drawn only on a terminal");
    assert_eq!(workspace.read("first/generations.csv").lines().count(), 1 + 2);

    let best = strategy(&workspace.read("first/best.ron"));
    let explained = workspace.evolve("inspect first").expect(0).stdout;
    assert!(explained.contains("fired"), "{explained}");
    assert_eq!(strategy(&explained), best);
    assert_eq!(workspace.json("inspect first --top 3")["strategies"].as_array().unwrap().len(), 3);

    let tested = workspace.evolve("run first --runs 3 --actions 1 --json").expect(0).json();
    assert_eq!((&tested["runs"], &tested["actions"]), (&json!(3), &json!(3)));

    workspace.json("--search koza --start-from first --generations 1 --population 10 --out second");
    assert!(workspace.read("second/top.json").contains(&json!(best.to_string()).to_string()));
    workspace.evolve("--out first").expect_error(2, "never overwritten");
}

#[test]
fn run_uses_the_general_strategy_unless_told_otherwise() {
    let workspace = Workspace::new();
    let scores = |strategy: &str| {
        workspace.evolve(&format!("run {strategy} --runs 20 --seed 1 --json")).json()["mean_score"]
            .clone()
    };
    assert_eq!(scores(""), scores("general"));
    assert_ne!(scores(""), scores("random"));
}

#[test]
fn several_applications_are_searched_at_once() {
    let workspace = Workspace::new();
    workspace.write(
        "apps/tiny.json",
        r#"{"version": 1, "start": "s", "states": [{"id": "s", "actions": []}]}"#,
    );
    workspace.write("apps/tiny.ron", r#"(app: Model("tiny.json"))"#);
    workspace.write("apps/editor.ron", "(app: Editor)");
    workspace.write("evolve.ron", r#"(app: Configs(["apps/tiny.ron", "apps/editor.ron"]))"#);
    let result = workspace.json("--seed 1 --max-runs 160 --population 20");
    // The geometric mean of one state and the editor's ten or so.
    let random = result["random"]["mean_score"].as_f64().unwrap();
    assert!(
        (2.0..4.0).contains(&random) && gain(&result) > 1.2 && result["runs"].as_u64() <= Some(160),
        "{result}"
    );
}
