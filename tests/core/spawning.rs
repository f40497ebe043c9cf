//! Spawned testers: `evolve run` itself, behind a shell script that misbehaves on demand.

use std::process::{Command, Stdio};

use crate::common::{EVOLVE, Workspace, essence, wait_until};

const SEARCH: &str = "--actions 30 --seed 1 --population 6 --generations 2 --runs 2";

/// The `--spawn` flag for a tester that runs the shell commands `before` and `after` around its work.
pub fn tester(workspace: &Workspace, before: &str, after: &str) -> String {
    let work = format!(
        "'{EVOLVE}' run \"$1\" --actions \"$2\" --metrics-dir \"$3\" --counter \"$4\" --seed \"$5\""
    );
    workspace.write("my tester.sh", format!("{before}\n{work}\n{after}\n"));
    "--spawn 'sh \"my tester.sh\" {strategy_file} {actions} {metrics_dir} {counter} {seed}'"
        .to_owned()
}

fn is_running(pid: &str) -> bool {
    let state = Command::new("ps").args(["-o", "stat=", "-p", pid.trim()]).output().unwrap().stdout;
    !state.is_empty() && !state.starts_with(b"Z")
}

#[test]
fn a_search_runs_through_the_metrics_files() {
    let workspace = Workspace::new();
    let spawn = tester(&workspace, "", "exit 7");
    for fitness in ["curve-steepness", "state-model"] {
        let result = workspace
            .json(&format!("{spawn} {SEARCH} --fitness {fitness} --out '{fitness}; $(x)'"));
        let journal = workspace.read(&format!("{fitness}; $(x)/journal.jsonl"));
        assert_eq!(result["runs"], journal.lines().count());
        assert!(result["best"]["mean_score"].as_f64() > Some(0.0), "{result}");
    }
}

#[test]
fn hangs_crashes_and_half_files_cost_a_retry_and_change_nothing() {
    let workspace = Workspace::new();
    let spawn = tester(&workspace, "", "");
    let calm = workspace.json(&format!("{spawn} {SEARCH} --jobs 1"));
    let trouble = r#"case $4 in
        2) setsid sleep 600 & echo $! > escaped; sleep 600;;
        3) ps -o stat= -p "$(cat escaped)" | grep -v Z > overlap; kill -SEGV $$;;
        5) printf 'ActionsExecuted, UniqueStates\n1,1\n' > "$3/actions_sequence_5.csv"
           printf 'Actions,UniqueStates,Severity\n30,999,0.0\n' > "$3/ecj_sequence_5.csv"; exit;;
        7) printf 'Actions,Severity,UniqueStates\n0,0.0,99' > "$3/ecj_sequence_7.csv"
           printf 'ActionsExecuted, UniqueStates\n' > "$3/actions_sequence_7.csv"; exit 1;;
    esac"#;
    tester(&workspace, trouble, "");
    let rough =
        workspace.evolve(&format!("{spawn} {SEARCH} --jobs 1 --timeout 3s --json")).expect(0);
    assert!(rough.stderr.matches("tried again").count() >= 4, "{rough:?}");
    assert_eq!(essence(&rough.json()), essence(&calm));
    assert_eq!(workspace.read("overlap"), "", "a process of the hung tester outlived it");
}

#[test]
fn a_strategy_that_cannot_be_run_never_wins() {
    let workspace = Workspace::new();
    let spawn = tester(&workspace, "grep -q click-action \"$1\" && exit 1", "");
    for preset in ["", "--preset thesis"] {
        let ended = workspace
            .evolve(&format!(
                "{spawn} {SEARCH} {preset} --start-from unexecuted-click --retries 0 --json"
            ))
            .expect(0);
        assert!(ended.stderr.contains("given up"), "{ended:?}");
        assert!(!ended.json()["best"]["strategy"].as_str().unwrap().contains("click-action"));
    }
}

#[test]
fn a_tester_that_never_works_ends_with_status_3() {
    let workspace = Workspace::new();
    workspace.evolve("--spawn no-such-tester").expect_error(3, "no-such-tester");
    workspace.evolve("--spawn false").expect_error(3, "run_");
}

#[test]
fn what_the_files_cannot_support_is_refused() {
    let workspace = Workspace::new();
    let spawn = tester(&workspace, "", "");
    workspace.evolve(&format!("{spawn} --fitness combined")).expect_error(2, "cannot be scored");
    workspace.evolve(&format!("{spawn} --language full")).expect_error(2, "classic");
    let files_of_2020 = r#"printf 'ActionsExecuted, UniqueStates\r\n1,1\n' > "$3/actions_sequence_$4.csv"
        printf 'Actions,UniqueStates,Severity\r\n1,1,0.0\n' > "$3/ecj_sequence_$4.csv"; echo >> started; exit"#;
    tester(&workspace, files_of_2020, "");
    workspace
        .evolve(&format!("{spawn} --fitness state-model --jobs 1"))
        .expect_error(2, "AbstractStates");
    assert_eq!(workspace.read("started").lines().count(), 1);
}

#[test]
fn a_kill_loses_only_the_run_in_flight_and_leaves_no_process() {
    let workspace = Workspace::new();
    let spawn = tester(&workspace, "", "");
    let calm = workspace.json(&format!("{spawn} {SEARCH} --jobs 1"));
    tester(
        &workspace,
        "echo >> started; [ $4 = 6 ] && { sleep 600 & echo $! > child.tmp; mv child.tmp child; wait; }",
        "",
    );
    let mut search = workspace
        .command(&format!("{spawn} {SEARCH} --jobs 1 --out run"))
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    wait_until("the sixth run hangs", || workspace.path("child").exists());
    search.kill().unwrap();
    search.wait().unwrap();
    wait_until("the tester's child is gone", || !is_running(&workspace.read("child")));

    // The fifth run's line is cut short, so it is run again, as the sixth is.
    let journal = workspace.read("run/journal.jsonl");
    assert_eq!(journal.lines().count(), 5);
    workspace.write("run/journal.jsonl", &journal[..journal.len() - 20]);
    let resumed = workspace.json("resume run");
    assert_eq!(essence(&resumed), essence(&calm));
    assert_eq!(
        workspace.read("started").lines().count() as u64,
        calm["runs"].as_u64().unwrap() + 2
    );
}
