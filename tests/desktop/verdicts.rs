//! What counts as a fault, and what does not.

use std::time::Duration;

use strategy_evolver::gui::FaultKind;
use strategy_evolver::internals::{DesktopConfig, open_desktop};
use strategy_evolver::{Driver, RunSetup};

use crate::session::{Session, UNRULY, config, installed, unruly};

fn faults(app: &Session) -> Vec<(FaultKind, &str)> {
    app.seen.faults.iter().map(|fault| (fault.kind, &*fault.message)).collect()
}

#[test]
fn a_crash_a_failure_and_a_freeze_end_the_run() {
    let config = DesktopConfig { freeze_after: Duration::from_secs(3), ..unruly() };
    let Some(mut app) = Session::start(&config, &[]) else { return };
    for (button, kind, message) in [
        ("button:Crash", FaultKind::Crash, "the application died of SIGSEGV"),
        ("button:Fail", FaultKind::Crash, "the application exited with status 3"),
        ("button:Freeze", FaultKind::Freeze, "the application stopped answering"),
    ] {
        assert_eq!(faults(app.act(button)), [(kind, message)]);
        assert!(app.seen.screen.is_none());
        app.restart();
    }
}

#[test]
fn suspicious_text_is_reported_once_and_the_run_goes_on() {
    let Some(mut app) = Session::start(&unruly(), &[]) else { return };
    let output = "suspicious output: ValueError: invalid literal for int() with base 10: 'many'";
    assert_eq!(faults(app.act("button:Raise")), [(FaultKind::SuspiciousText, output)]);
    assert!(app.seen.faults[0].console.iter().any(|line| line.starts_with("Traceback")));
    let title = "suspicious title: Unhandled exception";
    assert_eq!(faults(app.act("button:Alarm")), [(FaultKind::SuspiciousText, title)]);
    assert_eq!(faults(app.act("key-escape")), []);
}

#[test]
fn an_application_that_quits_or_hides_is_restarted_without_a_fault() {
    let Some(mut app) = Session::start(&unruly(), &[]) else { return };
    for button in ["button:Quit", "button:Hide"] {
        assert_eq!(app.type_into("text:Name", "before").act(button).title(), "Unruly");
        assert_eq!(faults(&app), []);
    }
}

#[test]
fn an_application_that_does_not_come_back_ends_the_run_without_a_fault() {
    let once = config(&format!("sh -c 'mkdir started && exec \"$0\"; true' '{UNRULY}'"));
    let Some(mut app) = Session::start(&once, &[]) else { return };
    assert_eq!(faults(app.act("button:Quit")), []);
    assert_eq!(app.ids(), [""; 0]);
}

#[test]
fn an_application_that_does_not_start_is_the_testers_failure() {
    if !installed() {
        return;
    }
    for status in [0, 4] {
        let config = config(&format!("sh -c 'echo no licence; exit {status}'"));
        let error = open_desktop(&config, &[]).unwrap().start(&RunSetup::default()).unwrap_err();
        assert_eq!(error.exit_status(), 3);
        let expected = format!("status {status} at its start\n  | no licence");
        assert!(error.to_string().contains(&expected), "{error}");
    }
}
