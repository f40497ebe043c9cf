//! Files as users save them, and mistakes as users make them.

use serde_json::json;
use strategy_evolver::internals::read_metrics;

use crate::common::Workspace;
use crate::stored;

pub const MODEL: &str = r#"{"version": 1, "start": "a", "states": [
  {"id": "a", "actions": [{"id": "go", "type": "click", "to": "hidden"}]},
  {"id": "hidden", "shows": "a", "actions": [{"id": "go", "type": "click", "to": {"b": 1, "a": 0}}]},
  {"id": "b", "actions": [{"id": "go", "type": "click", "to": "crash"}]},
  {"id": "crash", "bug": "boom", "actions": []}]}"#;

#[test]
fn a_model_is_scored_by_the_definitions_however_it_was_saved() {
    let workspace = Workspace::new();
    let windows = format!("\u{feff}{}", MODEL.replace('\n', "\r\n").replace("click", "Click"));
    let utf16: Vec<u8> = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for contents in [MODEL.as_bytes(), windows.as_bytes(), &utf16] {
        workspace.write("model.json", contents);
        let result = workspace
            .evolve("run random --model model.json --actions 10 --runs 2 --json")
            .expect(1)
            .json();
        let scores = json!({"unique-states": 2.0, "curve-steepness": 0.0, "state-model": 2.0, "bug-finder": 12.0, "combined": 7.0});
        assert_eq!(
            (&result["mean_score"], &result["actions"], &result["runs_with_fault"]),
            (&scores, &json!(6), &json!(2))
        );
        assert!(workspace.read(result["faults"][0]["trace"].as_str().unwrap()).contains("boom"));
    }
}

#[test]
fn a_wrong_model_is_refused_with_the_place_and_the_cause() {
    let workspace = Workspace::new();
    for (right, wrong, message) in [
        (
            r#""to": "hidden""#,
            r#""to": "hiden""#,
            "state `a`: action `go`: there is no state `hiden`; did you mean `hidden`?",
        ),
        (r#""b": 1"#, r#""b": -1"#, "state `hidden`: action `go`: weights"),
        (r#""id": "b""#, r#""id": "a""#, "two states have the id `a`"),
        ("click", "tap", "the type `tap`"),
        ("shows", "show", "unknown field `show`"),
        (r#""version": 1"#, r#""version": 2"#, "format version 2"),
        ("[]}]}", "", "line 5"),
    ] {
        workspace.write("model.json", MODEL.replace(right, wrong));
        workspace.evolve("--model model.json").expect_error(2, message);
    }
    assert!(!workspace.path("runs").exists());
}

#[test]
fn wrong_options_are_refused_before_anything_is_written() {
    let workspace = Workspace::new();
    workspace.write("typo.ron", "(\n  actoins: 5,\n)");
    for (arguments, message) in [
        ("--actions 0", "--actions is 0"),
        ("--population 0", "--population is 0"),
        ("--max-runs 2", "--max-runs is 2"),
        ("--tournament 0", "tournament"),
        ("--rates crosover=1", "try crossover"),
        ("--filter '('", "no regular expression"),
        ("--without untryed", "did you mean `untried`?"),
        ("--fitness code-coverage", "no code coverage"),
        ("--language classic --start-from 'pick untried else escape'", "no `pick`"),
        ("--config typo.ron", "actoins"),
        ("--model missing.json", "missing.json"),
        ("run best.ron", "no such file"),
        ("run unexecuted-clik", "`unexecuted-click`"),
        ("resume .", "not a run directory"),
        ("inspect 'pick untried else escape' --format testar", "no `pick`"),
    ] {
        workspace.evolve(arguments).expect_error(2, message);
    }
    assert!(!workspace.path("runs").exists());
}

#[test]
fn metrics_from_a_spreadsheet_read_as_clean_ones_do() {
    let workspace = Workspace::new();
    let read = |summary: &str, series: &str| {
        workspace.write("ecj_sequence_1.csv", summary);
        workspace.write("actions_sequence_1.csv", series);
        read_metrics(&workspace.path(""), 1, true)
    };
    let clean = read(
        "Actions,UniqueStates,Severity\n3,2,9.0E-8\n",
        "ActionsExecuted, UniqueStates\n1,1\n2,1\n3,2\n",
    )
    .unwrap();
    assert_eq!((Vec::from(clean.measures.discoveries.clone()), clean.faults.len()), (vec![2], 1));
    let saved = read(
        "\u{feff}sep=;\r\nseverity;ACTIONS;Unique States\r\n;;\r\n9,0E-8;3;2",
        "ActionsExecuted\tUniqueStates\r\n\r\n1\t1\r\n2\t1\r\n3\t2",
    );
    assert_eq!(saved.unwrap(), clean);
    let error = read(
        "Actions,UniqueStates,Severity\n3,NaN,0\n",
        "ActionsExecuted,UniqueStates\n1,1\n2,1\n3,2\n",
    )
    .unwrap_err();
    assert!(error.to_string().contains("row 1: UniqueStates is `NaN`"), "{error}");
    let error = read("Actions,UniqueStates,Severity\n0,1,-1\n", "ActionsExecuted,UniqueStates\n");
    assert!(error.unwrap_err().to_string().contains("row 1: Severity is -1"));
}

#[test]
fn a_comment_ends_with_its_line_whatever_the_ending() {
    let workspace = Workspace::new();
    for ending in ["\n", "\r\n", "\r"] {
        workspace.write("short.ron", ["(", "// Short.", "actions: 3,", ")"].join(ending));
        assert_eq!(workspace.json("run escape --config short.ron")["actions"], 3);
    }
}

#[test]
fn a_history_that_a_spreadsheet_saved_gives_the_same_plot() {
    let workspace = stored::copy_of("koza");
    let plot = || {
        workspace.evolve("report run").expect(0);
        workspace.read("run/plots/generations.svg")
    };
    let (clean, history) = (plot(), workspace.read("run/generations.csv"));
    let saved = history.replace(',', ";").replace('.', ",").replace('\n', ";\r\n;;\r\n");
    workspace.write("run/generations.csv", format!("\u{feff}{saved}"));
    assert_eq!(plot(), clean);
    workspace.write("run/generations.csv", history.replacen("\n0,", "\n0.5,", 1));
    workspace.evolve("report run").expect_error(2, "generations.csv: row 1: generation is 0.5");
}

#[test]
fn a_journal_that_an_editor_saved_keeps_its_runs_and_damage_is_named() {
    let workspace = stored::copy_of("guided");
    let report = || {
        let notes = workspace.evolve("report run").expect(0).stderr;
        (workspace.read("run/report.html"), notes)
    };
    let (clean, journal) = (report(), workspace.read("run/journal.jsonl"));
    for ending in ["\r\n\r\n", "\r"] {
        workspace.write("run/journal.jsonl", format!("\u{feff}{}", journal.replace('\n', ending)));
        assert!(report() == clean, "{ending:?}");
    }
    workspace.write("run/journal.jsonl", journal.replacen('\n', "\nx", 1));
    let (page, notes) = report();
    assert!(page != clean.0 && notes.contains("left out 1 line, from line 2"), "{notes}");
}
