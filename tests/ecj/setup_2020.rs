use std::process::Command;

use crate::common::{Ended, Workspace, reference, wait_until};

const TESTER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/ecj/testar-2020.sh");
const FIXED: &str = "--strategy-file strategy.txt --metrics-from output/metrics";
/// True in our language, and false in the 2020 interpreter, so it must not be simplified.
const UNSIMPLIFIED: &str =
    "if-then-else:equalstype:click-action:click-action:previous-action:random-action:";

fn installed() -> Workspace {
    let workspace = Workspace::new();
    let properties = format!(
        "numberOfRuns = 1\nmaxNumberOfRuns = 2\nsequenceLength = 7\nrunMode = GP\n\
         pathToJDK=\"{TESTER}\"\npathToTestarDir=\\\\My Desktop\\\\testar\n\
         fileToWriteStrategyTo=\\\\strategy.txt"
    );
    workspace.write("evolution.properties", properties);
    workspace.write("My Desktop/testar/settings/gp.sse", "");
    let settings = "OutputDir = ./output\nStrategyFile = ./strategy.txt";
    workspace.write("My Desktop/testar/settings/gp/test.settings", settings);
    workspace
}

fn with_properties(workspace: &Workspace, options: &str) -> Ended {
    let mut command = workspace.command(&format!("{options} --properties evolution.properties"));
    Ended::of(command.env("HOME", workspace.path("")))
}

#[test]
fn the_properties_set_up_a_search_that_saves_the_tree_it_scored() {
    let workspace = installed();
    let old = workspace.write("My Desktop/testar/output/metrics/ecj_sequence_1.csv", "old");
    let search =
        format!("--start-from {UNSIMPLIFIED} --population 1 --generations 1 --max-runs 10");
    let found = with_properties(&workspace, &format!("{search} --jobs 4 --out run --json"))
        .expect(0)
        .json();
    assert_eq!(
        (&found["best"]["mean_score"], &found["random"]["mean_score"]),
        (&6.0.into(), &1.0.into())
    );
    assert_eq!(workspace.evolve("inspect run --format testar").stdout.trim(), UNSIMPLIFIED);

    let calls = workspace.read("My Desktop/testar/calls.log");
    let counters: Vec<u64> =
        calls.lines().map(|call| call.split(' ').next().unwrap().parse().unwrap()).collect();
    assert_eq!(counters, (2..2 + found["runs"].as_u64().unwrap()).collect::<Vec<_>>());
    assert!(
        calls.contains("-DSequenceLength=7 -Dcounter=2 -cp testar.jar:lib/* org.fruit.monkey.Main")
    );
    assert_eq!(std::fs::read_to_string(old).unwrap(), "old");
    assert!(workspace.read("run/config.ron").contains(" runs: 2,"));
}

#[test]
fn properties_that_would_mislead_are_refused() {
    let workspace = installed();
    workspace.write("My Desktop/testar/settings/gp/test.settings", "StrategyFile = other.txt");
    with_properties(&workspace, "run")
        .expect_error(2, "the StrategyFile of TESTAR's test.settings");
    workspace.write("evolution.properties", "sequenceLenght = 5");
    with_properties(&workspace, "run").expect_error(2, "did you mean `sequenceLength`");
}

#[test]
fn properties_without_paths_give_the_length_of_a_run() {
    let Some(file) = reference("ecj/evolution.properties") else { return };
    let workspace = Workspace::new();
    workspace.write("loop.json", r#"{"version": 1, "start": "a", "states": [{"id": "a", "actions": [{"id": "b", "type": "click", "to": "a"}]}]}"#);
    let run = |flags| {
        workspace
            .json(&format!("run random --model loop.json --properties {} {flags}", file.display()))
    };
    assert_eq!((&run("")["actions"], &run("--actions 3")["actions"]), (&1000.into(), &3.into()));
}

#[test]
fn a_launcher_that_detaches_is_waited_for_only_if_so_declared() {
    let workspace = Workspace::new();
    workspace.write("start.sh", format!("(sleep $2; '{TESTER}' \"$1\") &"));
    let run = |delay| {
        format!(
            "run random {FIXED} --retries 0 --spawn 'sh start.sh -Dcounter={{counter}} {delay}'"
        )
    };
    workspace.evolve(&run("60")).expect_error(3, "without complete metrics");
    assert_eq!(workspace.json(&format!("{} --detaches", run("0.3")))["runs"], 1);
}

#[test]
fn named_leftovers_are_stopped_unless_they_are_older_than_evolve() {
    let workspace = Workspace::new();
    // A name that no other process has.
    let program = workspace.path(&format!("L{}", std::process::id()));
    std::os::unix::fs::symlink("/bin/sh", &program).unwrap();
    let idle = || Command::new(&program).stdin(std::process::Stdio::piped()).spawn().unwrap();
    let mut older = idle();
    // Start times are in whole seconds.
    std::thread::sleep(std::time::Duration::from_millis(1100));

    workspace.write(
        "wait.sh",
        format!("touch waiting; until [ -e go ]; do sleep 0.01; done; '{TESTER}' \"$1\""),
    );
    let run = format!("run random {FIXED} --spawn 'sh wait.sh -Dcounter={{counter}}'");
    let mut evolve =
        workspace.command(&format!("{run} --stop-leftover l{}.exe", std::process::id()));
    let evolve = std::thread::spawn(move || Ended::of(&mut evolve));
    wait_until("the run begins", || workspace.path("waiting").exists());
    let mut leftover = idle();
    workspace.write("go", "");
    evolve.join().unwrap().expect(0);
    wait_until("the leftover is gone", || leftover.try_wait().unwrap().is_some());
    assert!(older.try_wait().unwrap().is_none());
    older.wait().unwrap();
}
