//! Replay and reduction on models, with hidden state and weighted transitions.

use serde_json::{Value, json};

use crate::common::{Workspace, reference};
use crate::{actions_of, record};

/// A model from lines like `node shows: action>target ...`. A target `a|b` is either, by chance, and
/// a node whose name begins with `bug` is one.
pub fn model(lines: &[&str]) -> String {
    let action = |text: &str| {
        let (id, to) = text.split_once('>').unwrap();
        let to: Value = to.split('|').map(|node| (node, 1)).collect();
        json!({"id": id, "type": "click", "to": to})
    };
    let state = |line: &&str| {
        let (names, actions) = line.split_once(':').unwrap();
        let (id, shows) = names.split_once(' ').unwrap_or((names, names));
        let actions: Vec<_> = actions.split_whitespace().map(action).collect();
        json!({"id": id, "shows": shows, "actions": actions, "bug": id.starts_with("bug").then_some(id)})
    };
    json!({"version": 1, "start": "main", "states": lines.iter().map(state).collect::<Vec<_>>()})
        .to_string()
}

/// The bug needs `arm`, which shows nothing, and then `fire` two screens away.
const ARMED: [&str; 9] = [
    "main: idle>main arm>main2 tour>a open>b",
    "a: next>b back>main",
    "b: deeper>c back>main",
    "c: fire>c back>main",
    "main2 main: idle>main2 arm>main2 tour>a2 open>b2",
    "a2 a: next>b2 back>main2",
    "b2 b: deeper>c2 back>main2",
    "c2 c: fire>bug back>main2",
    "bug:",
];

fn with_model(lines: &[&str]) -> Workspace {
    let workspace = Workspace::new();
    workspace.write("model.json", model(lines));
    workspace
}

#[test]
fn a_trace_keeps_its_hidden_cause_and_takes_a_short_cut_that_it_never_took() {
    let workspace = with_model(&ARMED);
    let steps = "idle tour back arm idle tour next back tour next deeper fire";
    let trace = record(&workspace, "--model model.json", &Vec::from_iter(steps.split(' ')), "run");
    let report = workspace.json(&format!("reduce {trace}"));
    assert_eq!(actions_of(&workspace, &report["output"]), ["arm", "open", "deeper", "fire"]);
    assert_eq!((&report["actions_before"], &report["actions_after"]), (&json!(12), &json!(4)));
    let replay = workspace.evolve(&format!("replay {} --json", report["output"])).expect(1).json();
    assert_eq!((&replay["actions"], &replay["faults"][0]["message"]), (&json!(4), &json!("bug")));
}

#[test]
fn a_fault_that_comes_by_chance_is_reduced_and_given_its_rate() {
    let workspace = with_model(&["main: idle>main open>a|main", "a: back>main fire>bug|a", "bug:"]);
    let run = workspace.evolve("run random --model model.json --seed 3 --json").expect(1).json();
    let report = workspace.json(&format!("reduce {}", run["faults"][0]["trace"]));
    assert_eq!(actions_of(&workspace, &report["output"]), ["open", "fire"]);
    let replay = workspace.evolve(&format!("replay {} --json", report["output"])).expect(1).json();
    let rate = replay["faults"][0]["rate"].as_f64().unwrap();
    assert!((0.1..0.4).contains(&rate), "a quarter is due, not {rate}");
}

#[test]
fn the_reference_bugs_reduce_to_two_actions() {
    for name in ["two-clicks-bug", "tool-then-space-bug"] {
        let Some(model) = reference(&format!("models/{name}.json")) else { return };
        let workspace = Workspace::new();
        let run =
            workspace.evolve(&format!("run random --model {model:?} --runs 50 --seed 1 --json"));
        let report =
            workspace.json(&format!("reduce {}", run.expect(1).json()["faults"][0]["trace"]));
        assert_eq!(report["actions_after"], 2);
        workspace.evolve(&format!("replay {}", report["output"])).expect(1);
    }
}

#[test]
fn a_change_is_reported_at_its_step_and_never_clicked_through() {
    let workspace = with_model(&["main: open>a", "a: next>b", "b: fire>bug", "bug:"]);
    let trace = record(&workspace, "--model model.json", &["open", "next", "fire"], "run");
    for (changed, step, difference, words) in [
        (
            ["main: open>a", "a: other>b", "b: fire>bug", "bug:"],
            2,
            "missing-widget",
            "step 2, next, is not on offer",
        ),
        (
            ["main: open>a", "a: next>c", "c: fire>bug", "bug:"],
            2,
            "screen",
            "led to c instead of b",
        ),
    ] {
        workspace.write("changed.json", model(&changed));
        let command = format!("replay {trace} --model changed.json");
        assert!(workspace.evolve(&command).expect(2).stdout.contains(words));
        let report = workspace.evolve(&format!("{command} --json")).json();
        let found = &report["divergences"][0];
        assert_eq!((&found["step"], &found["difference"]), (&json!(step), &json!(difference)));
        assert_eq!(report["faults"], json!([]));
    }

    workspace.write("fixed.json", model(&["main: open>a", "a: next>b", "b: fire>main"]));
    let fixed = workspace.evolve(&format!("replay {trace} --model fixed.json")).expect(0);
    assert!(fixed.stdout.contains("not met in"), "{fixed:?}");
    workspace
        .evolve(&format!("reduce {trace} --model fixed.json"))
        .expect_error(2, "did not recur");
}

#[test]
fn every_method_keeps_all_coverage_even_behind_hidden_state_and_chance() {
    let mut lines = ARMED.to_vec();
    lines.splice(
        7..,
        ["c2 c: fire>vault back>main2", "vault: roll>x|y|vault", "x: back>main", "y: back>main"],
    );
    let workspace = with_model(&lines);
    workspace.json("run random --model model.json --runs 20 --actions 60 --seed 1 --out run");
    for (method, keep, items) in [
        ("greedy", "states", 7),
        ("ddmin", "states", 7),
        ("mcts", "transitions", 12),
        ("q-learning", "transitions", 12),
    ] {
        let report =
            workspace.json(&format!("reduce run --method {method} --keep {keep} --seed 1"));
        assert_eq!(
            (&report["items_after"], &report["coverage_retained"]),
            (&json!(items), &json!(1.0)),
            "{report}"
        );
        assert!(report["compression"].as_f64().unwrap() > 0.9, "{report}");
        let replay = workspace.json(&format!("replay {}", report["output"]));
        assert_eq!(replay["actions"], report["actions_after"]);
    }
}

#[test]
fn bad_input_is_named() {
    let workspace = with_model(&ARMED);
    let sound = record(&workspace, "--model model.json", &["idle"], "sound");
    let faulty =
        record(&workspace, "--model model.json", &["arm", "open", "deeper", "fire"], "faulty");
    workspace.write("cut.json", &workspace.read(&sound)[..40]);
    for (command, words) in [
        (format!("reduce {sound}"), "has no fault"),
        (format!("reduce {faulty} --fault other"), "no fault like `other`"),
        (format!("replay {sound} --spawn true"), "cannot follow a trace"),
        ("replay cut.json".to_owned(), "cut.json: damaged"),
        ("reduce .".to_owned(), "no run directory with traces"),
        ("reduce sound --keep code".to_owned(), "do not say which code ran"),
        ("export sound".to_owned(), "need one web application"),
    ] {
        workspace.evolve(&command).expect_error(2, words);
    }
}
