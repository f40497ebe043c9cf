//! Killing the page, the browser, or `evolve` itself.
#![cfg(target_os = "linux")]

use std::path::PathBuf;
use std::process::{Command, Stdio};

use rustix::process::{Pid, Signal, kill_process};
use strategy_evolver::gui::FaultKind;
use strategy_evolver::internals::find_browser;
use strategy_evolver::{Driver, RunSetup};

use crate::common::{Workspace, wait_until};
use crate::fixture::{Site, Visit, needs_browser};

/// A script that notes its process group and becomes the browser, so that a test knows which
/// processes are its own.
fn tracked_browser(workspace: &Workspace) -> PathBuf {
    let (browser, record) = (find_browser(false).unwrap(), workspace.path("group"));
    let text = format!("#!/bin/sh\necho $$ >{record:?}\nexec {browser:?} \"$@\"\n");
    let (source, script) = (workspace.write("browser.txt", text), workspace.path("browser"));
    // Copied by a child, since a file that another test's fork holds open for writing cannot run.
    assert!(Command::new("install").args([&source, &script]).status().unwrap().success());
    script
}

/// The command lines of the tracked browser's live processes.
fn processes(workspace: &Workspace) -> Vec<(Pid, String)> {
    let group = workspace.read("group");
    let own = |entry: std::io::Result<std::fs::DirEntry>| {
        let path = entry.ok()?.path();
        let read = |file| std::fs::read_to_string(path.join(file)).ok();
        (read("stat")?.rsplit(") ").next()?.split(' ').nth(2)? == group.trim()).then_some(())?;
        let pid = Pid::from_raw(path.file_name()?.to_str()?.parse().ok()?)?;
        Some((pid, read("cmdline").filter(|command| !command.is_empty())?))
    };
    std::fs::read_dir("/proc").unwrap().filter_map(own).collect()
}

fn kill(workspace: &Workspace, is_wanted: impl Fn(&str) -> bool) {
    for (pid, _) in processes(workspace).into_iter().filter(|(_, command)| is_wanted(command)) {
        let _ = kill_process(pid, Signal::KILL);
    }
}

/// TESTAR issue 117.
#[test]
fn a_killed_page_is_a_crash_and_a_killed_browser_leaves_nothing() {
    needs_browser!();
    let (workspace, site) = (Workspace::new(), Site::page("<button>Go</button>"));
    let config = site.config(&format!("browser: {:?}", tracked_browser(&workspace)));
    let mut visit = Visit::new(&config, &[]);
    kill(&workspace, |command| command.contains("--type=renderer"));
    assert_eq!(visit.observe().faults[0].kind, FaultKind::Crash);

    visit.restart(RunSetup::default()).expect("button:Go");
    kill(&workspace, |command| !command.contains("--type="));
    assert_eq!(visit.driver.start(&RunSetup::default()).unwrap_err().exit_status(), 3);
    drop(visit);
    wait_until("the browser is gone", || processes(&workspace).is_empty());
}

#[test]
fn a_frozen_browser_and_its_profile_do_not_outlive_a_killed_evolve() {
    needs_browser!();
    let workspace = Workspace::new();
    let site =
        Site::page("<button onclick='navigator.sendBeacon(`/stuck`); for (;;);'>Hang</button>");
    let (url, browser) = (&site.url, tracked_browser(&workspace));
    workspace
        .write("evolve.ron", format!("(app: Web(url: {url:?}, browser: {browser:?}, keys: []))"));
    let temporary = workspace.write("tmp/kept", "").with_file_name("");
    let mut command = workspace.command("run random --offline");
    let mut evolve = command.env("TMPDIR", &temporary).stderr(Stdio::null()).spawn().unwrap();
    wait_until("the page hangs", || site.requests().contains(&"/stuck".to_owned()));
    assert!(!processes(&workspace).is_empty());
    evolve.kill().unwrap();
    evolve.wait().unwrap();
    wait_until("the browser is gone", || processes(&workspace).is_empty());
    wait_until("the profile is gone", || temporary.read_dir().unwrap().count() == 1);
}
