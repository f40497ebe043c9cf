//! Faults of the application, and failures of the browser.

use strategy_evolver::gui::FaultKind;
use strategy_evolver::{Driver, RunSetup};

use crate::fixture::{Site, Visit, html, needs_browser};

#[test]
fn faults_are_recorded_and_the_run_goes_on() {
    needs_browser!();
    let site = Site::serve(|request| match request.url() {
        "/" => html(
            "<script>function save() { console.warn('saving', 1); null.name }</script>
            <button onclick='setTimeout(save, 500)'>Throw</button>
            <button onclick='Promise.reject(new Error(`no`))'>Reject</button>
            <button onclick='fetch(`/api?token=1`)'>Call</button>
            <button onclick='document.body.append(`Hello ${{}}`)'>Greet</button>",
        ),
        _ => html("").with_status_code(503),
    });
    let mut visit = site.visit();
    assert_eq!(visit.faults, []);
    let thrown = &visit.act("button:Throw").faults[0];
    assert_eq!(
        thrown.message,
        "Uncaught TypeError: Cannot read properties of null (reading 'name')"
    );
    assert!(thrown.stack.len() == 1 && thrown.stack[0].starts_with("save (/:1:"), "{thrown:?}");
    assert_eq!(thrown.console, ["warning: saving 1"]);
    for (id, kind, message) in [
        ("button:Reject", FaultKind::Exception, "Uncaught (in promise) Error: no"),
        ("button:Call", FaultKind::ServerError, "HTTP 503 from /api"),
        ("button:Greet", FaultKind::SuspiciousText, "suspicious text: Hello [object Object]"),
    ] {
        let faults: Vec<_> =
            visit.act(id).faults.iter().map(|it| (it.kind, &*it.message)).collect();
        assert_eq!(faults, [(kind, message)]);
    }
    assert_eq!(visit.act("key-escape").faults, [], "text that stays is reported once");
}

/// Crawljax issue 424: a hung browser is not a finished run.
#[test]
fn a_freeze_ends_the_run_and_the_next_starts_clean() {
    needs_browser!();
    let site = Site::page(
        "<button onclick='localStorage.dirty = 1; for (;;);'>Hang</button>
        <script>if (localStorage.dirty) document.body.innerHTML = ''</script>",
    );
    let mut visit = Visit::new(&site.config("freeze_after: \"5s\""), &[]);
    assert_eq!(visit.act("button:Hang").faults[0].kind, FaultKind::Freeze);
    assert_eq!(visit.driver.screenshot(), None);
    visit.driver.finish().unwrap();
    visit.restart(RunSetup::default()).expect("button:Hang");
}

#[test]
fn an_application_that_does_not_open_is_the_testers_failure() {
    needs_browser!();
    let site = Site::serve(|request| crate::fixture::redirect(request.url()));
    let error =
        crate::fixture::driver(&site.config(""), &[]).start(&RunSetup::default()).unwrap_err();
    assert_eq!(error.exit_status(), 3);
    assert!(error.to_string().contains("ERR_TOO_MANY_REDIRECTS"), "{error}");
}
