//! Known faults, and the JUnit XML.

use serde_json::json;

use crate::common::Workspace;
use crate::models::model;

fn with_known(known: &str) -> Workspace {
    let workspace = Workspace::new();
    let model = model(&["main: idle>main old>bug-old new>bug-new", "bug-old:", "bug-new:"]);
    workspace.write(
        "model.json",
        model.replace(r#""bug":"bug-new""#, r#""bug":"new <b> & \u0001\uffff""#),
    );
    workspace.write("evolve.ron", format!("(app: Model(\"model.json\"), known_faults: [{known}])"));
    workspace
}

#[test]
fn a_known_fault_is_skipped_and_a_new_one_fails() {
    let workspace = with_known(r#""BUG-old""#);
    let report = workspace
        .evolve("run random --runs 40 --seed 1 --junit ci/junit.xml --json")
        .expect(1)
        .json();
    let [new, known] =
        ["faults", "known_faults"].map(|list| report[list][0]["runs"].as_u64().unwrap());
    assert_eq!((new + known, &report["runs_with_fault"]), (40, &json!(new)));
    let junit = workspace.read("ci/junit.xml");
    for part in
        [r#"tests="3""#, r#"failures="1""#, r#"<skipped message="bug-old""#, "new &lt;b&gt; &amp; "]
    {
        assert!(junit.contains(part), "no {part} in {junit}");
    }
    assert!(!junit.contains(['\u{1}', '\u{ffff}']));

    let all_known = with_known(&format!(r#""old", {}"#, report["faults"][0]["id"]));
    let scores = &all_known.json("run random --runs 40")["mean_score"];
    assert_eq!(scores["bug-finder"], scores["unique-states"]);
}

#[test]
fn a_pattern_that_is_wrong_or_would_hide_everything_is_refused() {
    with_known(r#""(""#).evolve("run").expect_error(2, "known fault `(` is no regular expression");
    with_known(r#""old|""#).evolve("run").expect_error(2, "would match every fault");
}
