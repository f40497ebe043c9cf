//! `evolve` itself on desktop applications.

use std::os::unix::fs::PermissionsExt;
use std::process::Stdio;

use crate::common::{Ended, Workspace};
use crate::containment::{await_sleeper, unique_nap};
use crate::session::{UNRULY, installed};

const EXAMPLES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/examples");

/// Writes an `evolve.ron` for the unruly application, in which only `button` can be used.
fn allow_only(workspace: &Workspace, button: &str, environment: &str) {
    let others = ["Reach out", "Leave children", "Work", "Ask child", "Ask", "Crash", "Fail"]
        .into_iter()
        .chain(["Freeze", "Raise", "Alarm", "Hide", "Quit"])
        .filter(|other| *other != button);
    let others = others.collect::<Vec<_>>().join("|");
    let app = format!(r#"Desktop(command: "python3 app.py", environment: {{{environment}}})"#);
    workspace.write("app.py", std::fs::read(UNRULY).unwrap());
    workspace.write("evolve.ron", format!(r#"(app: {app}, filter: ["^({others})$", "^combo"])"#));
}

#[test]
fn a_short_search_on_mousepad_finishes() {
    if !installed() {
        return;
    }
    let search = "--fitness curve-steepness --actions 15 --max-runs 20 --seed 1";
    let result = Workspace::new().json(&format!("--config '{EXAMPLES}/mousepad.ron' {search}"));
    assert!((10..=20).contains(&result["runs"].as_u64().unwrap()), "{result}");
    assert!(result["best"]["mean_score"].as_f64().unwrap() > 0.0, "{result}");
}

#[test]
fn the_vlc_example_runs() {
    if !installed() {
        return;
    }
    let arguments = format!("run unexecuted --config '{EXAMPLES}/vlc.ron' --runs 1 --seed 1");
    let result = Workspace::new().json(&format!("{arguments} --actions 10"));
    assert_eq!(result["actions"], 10);
    assert!(result["mean_score"]["unique-states"].as_f64().unwrap() > 1.0, "{result}");
}

#[test]
fn a_crash_is_reported_with_its_trace() {
    if !installed() {
        return;
    }
    let workspace = Workspace::new();
    allow_only(&workspace, "Crash", "");
    let result = workspace.evolve("run unexecuted --runs 1 --json").expect(1).json();
    assert_eq!(result["faults"][0]["message"], "the application died of SIGSEGV");
    assert!(
        workspace.read(result["faults"][0]["trace"].as_str().unwrap()).contains("button:Crash")
    );
}

#[test]
fn nothing_is_left_after_sigkill() {
    if !installed() {
        return;
    }
    let (workspace, nap) = (Workspace::new(), unique_nap());
    allow_only(&workspace, "Leave children", &format!(r#""NAP": "{nap}""#));
    let scratch = workspace.write("scratch/marker", "");
    let mut command = workspace.command("run unexecuted --runs 1 --actions 100000");
    command.env("TMPDIR", scratch.parent().unwrap()).stderr(Stdio::null());
    let mut evolve = command.spawn().unwrap();
    await_sleeper(&nap, true);
    evolve.kill().unwrap();
    evolve.wait().unwrap();
    // The daemon can only die with the sandbox's first process, which takes all the others along.
    await_sleeper(&nap, false);
    assert_eq!(scratch.parent().unwrap().read_dir().unwrap().count(), 1);
}

#[test]
fn missing_programs_are_named_with_their_packages() {
    let workspace = Workspace::new();
    let mut command = workspace.command("run random --desktop mousepad");
    Ended::of(command.env("PATH", workspace.path("")))
        .expect_error(3, "sudo apt install bubblewrap xvfb dbus openbox");
}

#[test]
fn without_a_sandbox_nothing_is_run() {
    if !installed() {
        return;
    }
    let workspace = Workspace::new();
    let denial = "bwrap: No permissions to create new namespace";
    let denied = workspace.write("bin/bwrap", format!("#!/bin/sh\necho '{denial}' >&2; exit 1"));
    std::fs::set_permissions(&denied, PermissionsExt::from_mode(0o755)).unwrap();
    let mut command = workspace.command("run random --runs 1 --desktop mousepad");
    command.env("PATH", format!("{}:/usr/bin:/bin", workspace.path("bin").display()));
    Ended::of(&mut command)
        .expect_error(3, &format!("no desktop application is tested without one: {denial}"));
}
