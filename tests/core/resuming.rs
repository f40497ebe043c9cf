//! Kills, damage and extension.

use std::process::{Child, Command, Stdio};
use std::time::Instant;

use rand::RngExt;
use serde_json::{Value, json};
use strategy_evolver::internals::seed;

use crate::common::{Workspace, essence, wait_until};

const KOZA: &str = "--search koza --seed 5 --population 40 --generations 8 --batch 50";
const GUIDED: &str = "--seed 5 --population 16 --max-runs 120";

fn send(signal: &str, child: &Child) {
    Command::new("sh").args(["-c", &format!("kill {signal} {}", child.id())]).status().unwrap();
}

#[test]
fn signals_at_random_moments_do_not_change_the_result() {
    let mut rng = seed::rng(1);
    for search in [KOZA, GUIDED, "--preset thesis --seed 5 --population 300 --batch 100"] {
        let workspace = Workspace::new();
        let started = Instant::now();
        let undisturbed = workspace.json(&format!("{search} --jobs 1 --out calm"));
        let whole = started.elapsed();

        let mut arguments = format!("{search} --jobs 3 --out rough");
        // An interruption saves a checkpoint wherever the search is, and a kill loses what came after it.
        for signal in ["-INT", "-KILL", "-INT", "-KILL"] {
            let mut child = workspace
                .command(&arguments)
                .stdout(Stdio::null())
                .stderr(Stdio::null())
                .spawn()
                .unwrap();
            wait_until("the search begins", || workspace.path("rough/config.ron").exists());
            std::thread::sleep(whole.mul_f64(rng.random_range(0.02..0.25)));
            send(signal, &child);
            child.wait().unwrap();
            arguments = format!("resume rough --jobs {}", rng.random_range(1..4));
        }
        assert_eq!(essence(&workspace.json("resume rough")), essence(&undisturbed), "{search}");
        assert_eq!(workspace.read("rough/generations.csv"), workspace.read("calm/generations.csv"));
    }
}

#[test]
fn a_truncated_checkpoint_is_recovered_from() {
    let workspace = Workspace::new();
    let whole = workspace.json(&format!("{KOZA} --out run"));
    for name in ["run/checkpoint.json", "run/result.json"] {
        let text = workspace.read(name);
        workspace.write(name, &text[..text.len() / 2]);
    }
    let ended = workspace.evolve("resume run --json").expect(0);
    assert!(ended.stderr.contains("checkpoint.json: damaged"), "{ended:?}");
    assert_eq!(essence(&ended.json()), essence(&whole));
}

#[test]
fn a_checkpoint_whose_parts_do_not_fit_is_set_aside() {
    for (search, longer, part, wrong) in [
        (KOZA, "--generations 9", "/state/Koza/waiting", json!([40])),
        (KOZA, "--generations 9", "/state/Koza/population", json!([])),
        (GUIDED, "--max-runs 130", "/state/Guided/raced/0/trials", json!(u32::MAX)),
    ] {
        let workspace = Workspace::new();
        let first = workspace.json(&format!("{search} --out run"));
        // Only a slow machine saves one.
        let _ = std::fs::remove_file(workspace.path("run/checkpoint-previous.json"));
        let mut checkpoint: Value = workspace.read("run/checkpoint.json").parse().unwrap();
        *checkpoint.pointer_mut(part).unwrap() = wrong;
        workspace.write("run/checkpoint.json", checkpoint.to_string());
        let ended = workspace.evolve(&format!("resume run {longer} --json")).expect(0);
        assert!(ended.json()["generations"].as_u64() >= first["generations"].as_u64(), "{ended:?}");
        assert!(ended.stderr.contains("do not fit together"), "{part}: {ended:?}");
    }
}

#[test]
fn a_checkpoint_of_a_later_release_is_refused_and_kept() {
    let workspace = Workspace::new();
    workspace.json(&format!("{KOZA} --out run"));
    workspace.write("run/checkpoint.json", r#"{"version": 99}"#);
    workspace.evolve("resume run --generations 9").expect_error(2, "format version 99");
    assert_eq!(workspace.read("run/checkpoint.json"), r#"{"version": 99}"#);
}

#[test]
#[cfg(target_os = "linux")]
fn a_full_disk_is_a_clear_error_and_loses_nothing() {
    let workspace = Workspace::new();
    workspace.json(&format!("{KOZA} --out run"));
    std::os::unix::fs::symlink("/dev/full", workspace.path("run/checkpoint.json.partial")).unwrap();
    workspace.evolve("resume run --generations 9").expect_error(2, "No space left");
    assert_eq!(workspace.json("resume run")["generations"], 9);
}

#[test]
fn extending_a_search_gives_what_a_longer_one_would_have() {
    let workspace = Workspace::new();
    let long = workspace.json(&format!("{KOZA} --out long"));
    let short =
        workspace.json(&format!("{} --out short", KOZA.replace("generations 8", "generations 3")));
    assert_eq!(workspace.json("resume short"), short, "a finished search prints its result");

    let extended = workspace.json("resume short --generations 8");
    assert_eq!(extended["best"]["strategy"], long["best"]["strategy"]);
    let confirmation =
        |result: &Value| 2 * result["best"]["scores"].as_array().unwrap().len() as u64;
    let searching = |result: &Value| result["runs"].as_u64().unwrap() - confirmation(result);
    assert_eq!(searching(&extended), searching(&long) + confirmation(&short));
}

#[test]
fn ctrl_c_says_how_to_resume_and_the_directory_is_locked_until_then() {
    let workspace = Workspace::new();
    let mut command =
        workspace.command("--search koza --generations 1000000 --jobs 1 --out 'my run'");
    let child = command.stderr(Stdio::piped()).spawn().unwrap();
    wait_until("the search begins", || workspace.path("my run/config.ron").exists());
    let second = workspace.evolve("resume 'my run'");
    send("-INT", &child);
    let output = child.wait_with_output().unwrap();
    second.expect_error(2, "in use");
    assert_eq!(output.status.code(), Some(130));
    assert!(String::from_utf8_lossy(&output.stderr).contains("evolve resume 'my run'"));
}

#[test]
fn ctrl_c_ends_a_test_with_what_its_runs_found() {
    let workspace = Workspace::new();
    workspace.write("evolve.ron", r#"(app: Model("model.json"))"#);
    workspace.write("model.json", crate::input::MODEL);
    let spawn = crate::spawning::tester(&workspace, "", "");
    let mut command =
        workspace.command(&format!("run random {spawn} --budget 1day --out run --json"));
    let child = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    let journal = workspace.path("run/journal.jsonl");
    wait_until("a run has finished", || journal.metadata().is_ok_and(|file| file.len() > 0));
    send("-INT", &child);
    let output = child.wait_with_output().unwrap();
    assert_eq!(output.status.code(), Some(130));
    let result: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!(result["runs_with_fault"], workspace.read("run/journal.jsonl").lines().count());
    assert!(workspace.read("run/junit.xml").contains("<failure"));
}
