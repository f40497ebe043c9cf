//! A comparison on a page with awkward labels, and its report in a real browser.

use std::path::Path;
use std::process::Command;

use strategy_evolver::internals::find_browser;

use crate::common::{Ended, Workspace};
use crate::fixture::{Site, needs_browser};

const PAGE: &str = r#"<button onclick="
    document.body.append(document.createElement('input')); throw new Error(this.textContent)
">=1+"2" &lt;img src=x onerror=alert(1)&gt;&lt;/svg&gt;</button>"#;

/// The document as the browser understood it, and the lines of its console.
fn open(space: &Workspace, page: &Path) -> (String, Vec<String>) {
    let mut browser = Command::new(find_browser(false).unwrap());
    browser.args(["--headless", "--no-sandbox", "--enable-logging=stderr", "--dump-dom"]);
    browser.arg("--host-resolver-rules=MAP * ~NOTFOUND");
    browser.arg(format!("--user-data-dir={}", space.path("profile").display()));
    let ended = Ended::of(browser.arg(url::Url::from_file_path(page).unwrap().as_str())).expect(0);
    let console = ended.stderr.lines().filter(|line| line.contains(":CONSOLE"));
    (ended.stdout, console.map(str::to_owned).collect())
}

#[test]
fn the_report_opens_without_a_console_error() {
    needs_browser!();
    let (space, site) = (Workspace::new(), Site::page(PAGE));
    let size = "--runs 1 --campaign 1 --actions 4 --jobs 1 --seed 1 --offline --out c";
    let result = space
        .json(&format!("compare unexecuted-click qv-learning:blend --url {} {size}", site.url));
    assert!(result["groups"][0]["code_coverage"].is_number());
    assert_eq!(result["groups"][0]["runs_with_fault"], 1);

    let (document, console) = open(&space, &space.path("c/report.html"));
    assert_eq!(console, [""; 0]);
    assert!(document.contains(r#"=1+"2" &lt;img src=x onerror=alert(1)&gt;&lt;/svg&gt;</h3>"#));
    // Two states and the fault have a picture each, and the label made none.
    assert_eq!(document.matches(r#"<img src="data:image/png;base64,"#).count(), 3);
    assert!(!document.contains(r#"<img src="x""#));

    // The same check does notice an error, and the page may fetch nothing.
    let spoilt = space.write("spoilt.html", space.read("c/report.html") + "<img src=x>");
    assert!(open(&space, &spoilt).1.concat().contains("Content Security Policy"));
}
