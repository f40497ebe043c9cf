//! Whole commands over the queue.

use std::collections::BTreeMap;
use std::path::Path;

use strategy_evolver::internals::find_browser;

use crate::cluster::{Cluster, TESTER};
use crate::common::{essence, skip_for_lack_of};

/// The names and contents of the files in a folder.
fn files(folder: &Path) -> BTreeMap<std::ffi::OsString, Vec<u8>> {
    let entries = folder.read_dir().unwrap().map(Result::unwrap);
    entries.map(|entry| (entry.file_name(), std::fs::read(entry.path()).unwrap())).collect()
}

#[test]
fn searches_that_share_a_server_give_the_local_results_on_a_model() {
    let Some(cluster) = Cluster::new("") else { return };
    let _workers = ["one", "two"].map(|name| cluster.worker(name, "", &[]));
    let commands = [
        "--search koza --population 20 --generations 2 --actions 30 --seed 1",
        "--search guided --population 20 --max-runs 60 --actions 30 --seed 2",
        "compare random unexecuted --runs 40 --actions 30 --seed 3",
    ];
    let start = |(command, number)| {
        cluster.start(&format!("lead-{number}"), &format!("{command} --json"), &[])
    };
    let leads: Vec<_> = commands.iter().zip(0..).map(start).collect();
    for (lead, command) in leads.into_iter().zip(commands) {
        let (queued, local) = (lead.result(), cluster.workspace.json(command));
        assert!(queued["best"].is_object() || queued["groups"].is_array(), "{queued}");
        assert_eq!((essence(&queued), &queued["groups"]), (essence(&local), &local["groups"]));
    }
    assert_eq!(cluster.streams(), [].into());
}

#[test]
fn traces_beyond_the_message_limit_arrive_whole() {
    let Some(cluster) = Cluster::new("max_payload: 4096") else { return };
    let _worker = cluster.worker("worker", "", &[]);
    let command = "run random --runs 3 --actions 300 --seed 1 --json";
    let queued = cluster.start("lead", &format!("{command} --out queued"), &[]).end();
    queued.expect(cluster.workspace.evolve(&format!("{command} --out local")).status);
    let traces = files(&cluster.workspace.path("queued/traces"));
    assert!(traces.values().any(|trace| trace.len() > 3 * 4096));
    assert!(traces == files(&cluster.workspace.path("local/traces")));
    assert_eq!(cluster.streams(), [].into());
}

#[test]
fn a_worker_for_another_application_or_version_is_turned_away() {
    let Some(cluster) = Cluster::new("") else { return };
    let model = r#"{"version": 1, "start": "a", "states": [
        {"id": "a", "actions": [{"id": "go", "type": "click", "to": "a"}]}]}"#;
    cluster.workspace.write("ours.json", model);
    cluster.workspace.write("elsewhere/copy.json", model.replace('\n', "\r\n"));
    cluster.workspace.write("theirs.json", model.replace("go", "stay"));
    let lead = cluster.start("lead", "run random --model ours.json --json", &[]);
    for (app, difference) in [
        ("--model theirs.json", "differs in the model's contents"),
        ("--model ours.json --app-version 2", "differs in app_version"),
        (TESTER, "differs in app,"),
    ] {
        cluster.worker("stranger", app, &[]).says(difference);
    }
    lead.says("is turned away");
    lead.says("no workers");
    let _worker = cluster.worker("worker", "--model elsewhere/copy.json", &[]);
    assert_eq!(lead.result()["runs"], 1);
}

#[test]
fn a_web_search_completes_on_two_workers() {
    // Small enough for the pictures to need the object store.
    let Some(cluster) = Cluster::new("max_payload: 4096") else { return };
    if find_browser(false).is_none() {
        return skip_for_lack_of("Chromium");
    }
    let site = tiny_http::Server::http("127.0.0.1:0").unwrap();
    let app = format!("--url http://{}/ --offline", site.server_addr());
    std::thread::spawn(move || {
        for request in site.incoming_requests() {
            let page = "<!doctype html><a href=/a>A</a> <a href=/b>B</a> <a href=/c>C</a>";
            let html: tiny_http::Header = "Content-Type: text/html".parse().unwrap();
            let _ = request.respond(tiny_http::Response::from_string(page).with_header(html));
        }
    });
    let _workers = ["one", "two"].map(|name| cluster.worker(name, &app, &[]));
    let search = format!("{app} --max-runs 10 --actions 4 --seed 1 --out run --json");
    // The coordinator could not find a browser.
    let ended = cluster.start("lead", &search, &[("PATH", "")]).end().expect(0);
    assert!(ended.stderr.contains("2 workers"), "{ended:?}");
    let result = ended.json();
    assert!(result["random"]["mean_score"].as_f64().unwrap() > 1.0, "{result}");
    assert_eq!(result["runs"], files(&cluster.workspace.path("run/traces")).len());
}
