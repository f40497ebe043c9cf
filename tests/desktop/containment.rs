//! What an application can reach from its sandbox, and what is left of it afterwards.

use std::fs;
use std::net::TcpListener;

use strategy_evolver::internals::{DesktopConfig, open_desktop};

use crate::common::wait_until;
use crate::session::{Session, installed, unruly};

/// A length of sleep that no other process on this machine is likely to have asked for.
pub fn unique_nap() -> String {
    format!("600.{}", rand::random::<u64>())
}

/// Waits until a daemon that sleeps for `nap` exists, or no longer does.
pub fn await_sleeper(nap: &str, exists: bool) {
    let command = format!("/bin/sleep\0{nap}\0").into_bytes();
    wait_until(if exists { "the daemon runs" } else { "the daemon is gone" }, || {
        let mut processes = fs::read_dir("/proc").unwrap().flatten();
        exists
            == processes.any(|process| {
                fs::read(process.path().join("cmdline")).is_ok_and(|it| it == command)
            })
    });
}

#[test]
fn the_application_reaches_only_what_the_config_grants() {
    let folder = tempfile::tempdir().unwrap();
    fs::create_dir(folder.path().join("shown")).unwrap();
    let files = ["secret", "seed", "shown/file"].map(|name| folder.path().join(name));
    for file in &files {
        fs::write(file, "original").unwrap();
    }
    let server = TcpListener::bind("127.0.0.1:0").unwrap();
    let mut config = DesktopConfig {
        home: [("notes/seed".into(), "seed".into())].into(),
        read_only: vec!["shown".into()],
        environment: [
            ("FOLDER".into(), folder.path().display().to_string()),
            ("PORT".into(), server.local_addr().unwrap().port().to_string()),
        ]
        .into(),
        ..unruly()
    };
    config.resolve_paths(folder.path());
    let Some(mut app) = Session::start(&config, &[]) else { return };

    // The path to `shown` is made in the sandbox's own /tmp, where writing does no harm.
    let reach =
        |app: &mut Session| app.act("button:Reach out").title().replace("write-folder ", "");
    let granted = "read-shown read-seed write-seed write-home";
    assert_eq!(reach(&mut app), granted);
    assert!(reach(&mut app).contains("read-leftover"));
    app.restart();
    assert_eq!(reach(&mut app), granted, "the next run has a fresh home");
    assert!(files.iter().all(|file| fs::read_to_string(file).unwrap() == "original"));
    assert!(!folder.path().join("planted").exists());

    let mut app = Session::start(&DesktopConfig { network: true, ..config }, &[]).unwrap();
    assert_eq!(reach(&mut app), format!("{granted} connect"));
}

#[test]
fn daemons_end_with_the_run() {
    let nap = unique_nap();
    let config = DesktopConfig { environment: [("NAP".into(), nap.clone())].into(), ..unruly() };
    let Some(mut app) = Session::start(&config, &[]) else { return };
    app.act("button:Leave children");
    await_sleeper(&nap, true);
    app.driver.finish().unwrap();
    await_sleeper(&nap, false);
}

#[test]
fn a_seed_cannot_be_put_outside_the_home() {
    if !installed() {
        return;
    }
    let config = DesktopConfig { home: [("../outside".into(), ".".into())].into(), ..unruly() };
    let error = open_desktop(&config, &[]).err().unwrap();
    assert_eq!(error.to_string(), "home: `../outside` is no path inside the home");
}
