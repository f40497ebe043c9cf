//! Faults of the application, and failures of the browser.

use strategy_evolver::driver::{Driver, RunSetup};
use strategy_evolver::gui::FaultKind;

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

/// TESTAR issue 117. A script starts the browser, so that the test knows which processes are its.
#[cfg(target_os = "linux")]
#[test]
fn a_killed_page_is_a_crash_and_a_killed_browser_leaves_nothing() {
    use rustix::process::{Pid, Signal, kill_process};

    needs_browser!();
    let folder = tempfile::tempdir().unwrap();
    let (script, record) = (folder.path().join("browser"), folder.path().join("group"));
    let browser = strategy_evolver::driver::web::find_browser(false).unwrap();
    let text = format!("#!/bin/sh\necho $$ >{record:?}\nexec {browser:?} \"$@\"\n");
    // Written by a child, since a file that any thread's fork holds open cannot be run.
    let write =
        ["-c", "printf %s \"$1\" >\"$0\" && chmod +x \"$0\"", script.to_str().unwrap(), &text];
    assert!(std::process::Command::new("sh").args(write).status().unwrap().success());
    let site = Site::page("<button>Go</button>");
    let mut visit = Visit::new(&site.config(&format!("browser: {script:?}")), &[]);

    let group = std::fs::read_to_string(record).unwrap();
    let processes = |wanted: &str| -> Vec<Pid> {
        let own = |entry: std::io::Result<std::fs::DirEntry>| {
            let path = entry.ok()?.path();
            let [stat, command] =
                ["stat", "cmdline"].map(|file| std::fs::read_to_string(path.join(file)).ok());
            let in_group = stat?.rsplit(") ").next()?.split(' ').nth(2)? == group.trim();
            (in_group && command?.contains(wanted)).then_some(())?;
            Pid::from_raw(path.file_name()?.to_str()?.parse().ok()?)
        };
        std::fs::read_dir("/proc").unwrap().filter_map(own).collect()
    };
    processes("--type=renderer")
        .into_iter()
        .for_each(|pid| kill_process(pid, Signal::KILL).unwrap());
    assert_eq!(visit.observe().faults[0].kind, FaultKind::Crash);

    visit.restart(RunSetup::default()).expect("button:Go");
    for pid in processes("--remote-debugging-pipe") {
        let _ = kill_process(pid, Signal::KILL);
    }
    // The browser may outlive its page long enough to report that as a crash.
    let error = (0..10).find_map(|_| visit.driver.start(&RunSetup::default()).err()).unwrap();
    assert_eq!(error.exit_status(), 3);
    drop(visit);
    let gone = || Ok(processes("-").is_empty().then_some(()));
    assert!(
        strategy_evolver::process::poll(std::time::Duration::from_secs(30), gone)
            .unwrap()
            .is_some()
    );
}
