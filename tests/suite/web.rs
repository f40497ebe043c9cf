//! Faults, replay and reduction in a real browser.

use std::sync::atomic::{AtomicU32, Ordering};

use rand::seq::IndexedRandom;
use serde_json::json;
use strategy_evolver::internals::seed;

use crate::common::Workspace;
use crate::fixture::{Site, html, needs_browser};
use crate::{actions_of, record};

/// Compacting fails once something has been selected and then cut, neither of which shows.
const EDITOR: &str = r#"
<main id=main>
  <button onclick="selected = true">Select</button> <button onclick="cut ||= selected">Cut</button>
  <button>Bold</button> <button>Italic</button> <button>Zoom</button>
  <button onclick="options.showModal()">Options</button>
</main>
<dialog id=options>
  <button onclick="compact()">Compact</button> <button>Sort</button>
  <button onclick="options.close()">Close</button>
</dialog>
<script>
  let selected = false, cut = false;
  function compact() {
    console.log("compacting");
    if (cut) throw new Error(`no block ${Math.floor(Math.random() * 1e6)}`);
  }
</script>"#;

#[test]
fn a_hundred_actions_reduce_to_the_four_that_matter() {
    needs_browser!();
    let (site, workspace) = (Site::page(EDITOR), Workspace::new());
    let noise: [&[&str]; 4] = [&["Bold"], &["Italic"], &["Zoom"], &["Options", "Sort", "Close"]];
    let (mut names, mut rng) = (Vec::new(), seed::rng(1));
    for (before, needed) in [(20, &["Select"][..]), (60, &["Cut"]), (98, &["Options", "Compact"])] {
        while names.len() + 3 <= before {
            names.extend(*noise.choose(&mut rng).unwrap());
        }
        names.resize(before, "Bold");
        names.extend(needed);
    }
    let ids: Vec<_> = names.iter().map(|name| format!("button:{name}")).collect();
    let ids: Vec<_> = ids.iter().map(String::as_str).collect();
    let trace = record(&workspace, &format!("--url {} --offline", site.url), &ids, "run");

    let report = workspace.json(&format!("reduce {trace} --jobs 1 --out small"));
    let four = ["Select", "Cut", "Options", "Compact"].map(|name| format!("button:{name}"));
    assert_eq!(actions_of(&workspace, &report["output"]), four);
    assert_eq!((&report["actions_before"], &report["rate"]), (&json!(100), &json!(1.0)));
    let replays = site.requests().len() - 1;
    assert!(replays <= 60 && report["runs"] == replays, "{replays} replays: {report}");
    println!("{replays} replays");
    assert_eq!(workspace.path("small/faults").read_dir().unwrap().count(), 1);
    workspace.evolve(&format!("replay {} --runs 1", report["output"])).expect(1);
}

#[test]
fn one_cause_is_one_fault_with_a_screenshot_and_its_console() {
    needs_browser!();
    let page = "<button onclick=\"console.log('saving'); throw new Error('no row ' + Math.random())\">Save</button>";
    let (site, workspace) = (Site::page(page), Workspace::new());
    let command = format!(
        "run unexecuted --url {} --offline --runs 2 --actions 4 -j 1 --out run --json",
        site.url
    );
    let report = workspace.evolve(&command).expect(1).json();
    let [fault] = report["faults"].as_array().unwrap().as_slice() else { panic!("{report}") };
    assert_eq!((&fault["runs"], &fault["console"][0]), (&json!(2), &json!("log: saving")));
    let screenshot = fault["screenshot"].as_str().unwrap();
    assert!(std::fs::read(workspace.path(screenshot)).unwrap().starts_with(b"\x89PNG"));
    assert!(workspace.read("run/junit.xml").contains(&format!("[[ATTACHMENT|{screenshot}]]")));
}

#[test]
fn a_fault_that_comes_and_goes_is_given_its_rate_and_the_same_text() {
    needs_browser!();
    let visits = AtomicU32::new(0);
    let site = Site::serve(move |_| {
        let is_broken = visits.fetch_add(1, Ordering::Relaxed).is_multiple_of(2);
        html(&format!(
            "<input aria-label=Name oninput=\"if ({is_broken} && value == 'Zoë') missing()\">"
        ))
    });
    let workspace = Workspace::new();
    let trace =
        record(&workspace, &format!("--url {} --offline", site.url), &["textbox:Name=Zoë"], "run");
    let report = workspace.evolve(&format!("replay {trace} --jobs 1 --json")).expect(1).json();
    assert_eq!((&report["runs"], &report["faults"][0]["rate"]), (&json!(10), &json!(0.5)));
}

#[test]
fn a_fault_of_hurried_timers_is_not_confirmed() {
    needs_browser!();
    // No script can speed up the server's clock.
    let started = std::time::Instant::now();
    let site = Site::serve(move |request| {
        match request.url() {
        "/now" => crate::fixture::Reply::from_string(started.elapsed().as_millis().to_string()),
        _ => html(
            "<button onclick='const then = now(); setTimeout(() => now() - then < 890 && early(), 900)'>Wait</button>
            <script>function now() {
              const request = new XMLHttpRequest();
              request.open('GET', '/now', false); request.send(); return +request.responseText }</script>",
        ),
    }
    });
    let workspace = Workspace::new();
    let command = format!("run unexecuted-click --url {} --offline --actions 12 --json", site.url);
    let run = workspace.evolve(&command).expect(1).json();
    let replay = workspace.json(&format!("replay {} --runs 1", run["faults"][0]["trace"]));
    assert_eq!(replay["faults_not_met"][0]["message"], run["faults"][0]["message"]);
}
