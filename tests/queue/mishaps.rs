//! Whatever dies, no finished run is lost or counted twice.

use std::collections::BTreeSet;

use rustix::process::Signal;

use crate::cluster::{Cluster, Process, TESTER};

/// Long enough for a loaded machine's living workers to keep their jobs.
const SHORT_TIMEOUT: &str = "--queue-timeout 4s";

fn start_runs(cluster: &Cluster, runs: u32, more: &str) -> Process {
    cluster.start(
        "lead",
        &format!("run random {TESTER} --runs {runs} --out run --json {more}"),
        &[],
    )
}

/// Checks that each seed that a tester finished is counted once, and gives the surplus of runs made.
fn surplus(cluster: &Cluster, lead: Process) -> usize {
    let (result, finished) = (lead.result(), cluster.lines("finished"));
    let seeds: BTreeSet<u64> = finished.iter().map(|seed| seed.parse().unwrap()).collect();
    assert_eq!(result["runs"], seeds.len());
    assert_eq!(cluster.lines("run/journal.jsonl").len(), seeds.len());
    let mean = seeds.iter().map(|seed| seed % 9 + 1).sum::<u64>() as f64 / seeds.len() as f64;
    assert!((result["mean_score"]["unique-states"].as_f64().unwrap() - mean).abs() < 1e-9);
    assert_eq!(cluster.streams(), [].into());
    finished.len() - seeds.len()
}

#[test]
fn a_killed_workers_run_goes_to_another() {
    let Some(cluster) = Cluster::new("") else { return };
    let lead = start_runs(&cluster, 5, SHORT_TIMEOUT);
    lead.says("no workers");
    drop(cluster.held_worker("killed", 2));
    let _other = cluster.worker("other", TESTER, &[]);
    assert_eq!(surplus(&cluster, lead), 0);
    assert_eq!(cluster.lines("finished").len(), 5);
    assert!(cluster.lines("started-other").contains(&cluster.lines("started-killed")[1]));
}

#[test]
fn a_job_that_is_delivered_twice_counts_once() {
    let Some(cluster) = Cluster::new("") else { return };
    let lead = start_runs(&cluster, 4, SHORT_TIMEOUT);
    // This one outlasts the timeout and keeps its job, and so keeps the search open.
    let _slow = cluster.held_worker("slow", 1);
    let frozen = cluster.held_worker("frozen", 1);
    frozen.signal(Signal::STOP);
    let _quick = cluster.worker("quick", TESTER, &[]);
    cluster.await_lines("run/journal.jsonl", 3);
    frozen.signal(Signal::CONT);
    cluster.release("frozen");
    cluster.await_results(4);
    cluster.release("slow");
    assert_eq!(surplus(&cluster, lead), 1);
}

#[test]
fn a_run_that_ends_while_the_server_is_down_is_kept() {
    let Some(mut cluster) = Cluster::new("") else { return };
    let lead = start_runs(&cluster, 6, "--queue-timeout 30s");
    let _worker = cluster.held_worker("worker", 3);
    cluster.await_lines("run/journal.jsonl", 2);
    cluster.kill_server();
    lead.says("server is gone");
    cluster.release("worker");
    cluster.await_lines("finished", 3);
    cluster.start_server();
    surplus(&cluster, lead);
    let started = cluster.lines("started-worker");
    assert_eq!(cluster.lines("run/journal.jsonl").len(), 6);
    assert_eq!(started.iter().filter(|&seed| *seed == started[2]).count(), 1);
}

#[test]
fn a_killed_coordinator_resumes_with_the_runs_that_ended_meanwhile() {
    let Some(cluster) = Cluster::new("") else { return };
    let search = format!("{TESTER} --search koza --population 4 --runs 2 --generations 2 --seed 5");
    let lead = cluster.start("lead", &format!("{search} --out run"), &[]);
    let _worker = cluster.held_worker("worker", 3);
    drop(lead);
    cluster.release("worker");
    cluster.await_results(3);
    let resumed = cluster.start("resumed", "resume run --json", &[]).result();
    assert_eq!(resumed["runs"], cluster.lines("finished").len());
    assert_eq!(cluster.streams(), [].into());
    let local = cluster.workspace.json(&search);
    assert_eq!(resumed["runs"], local["runs"]);
    assert_eq!(resumed["best"]["scores"], local["best"]["scores"]);
}

#[test]
fn a_job_that_keeps_killing_workers_is_given_up() {
    let Some(cluster) = Cluster::new("") else { return };
    let lead = start_runs(&cluster, 2, SHORT_TIMEOUT);
    for (name, run) in [("first", 2), ("second", 1), ("third", 1)] {
        drop(cluster.held_worker(name, run));
    }
    let _survivor = cluster.worker("survivor", TESTER, &[]);
    lead.says("given up: 3 workers in turn died");
    assert_eq!(lead.result()["runs"], 1);
    assert!(cluster.lines("started-survivor").is_empty());
}

#[test]
fn workers_that_leave_or_are_broken_hand_their_jobs_back() {
    let Some(cluster) = Cluster::new("") else { return };
    // No job comes back by the timeout within the test's patience.
    let lead = start_runs(&cluster, 1, "--queue-timeout 1h");
    for name in ["first", "second", "third"] {
        let worker = cluster.held_worker(name, 1);
        worker.signal(Signal::TERM);
        worker.end().expect(130);
    }
    cluster.worker("broken", TESTER, &[("BROKEN", "1")]).end().expect_error(3, "does not run");
    let _sound = cluster.worker("sound", TESTER, &[]);
    assert_eq!(surplus(&cluster, lead), 0);
}

#[test]
fn at_the_deadline_waiting_jobs_are_withdrawn_and_running_ones_finish() {
    let Some(cluster) = Cluster::new("") else { return };
    let _worker = cluster.worker("worker", TESTER, &[("TAKES", "0.5")]);
    assert_eq!(surplus(&cluster, start_runs(&cluster, 200, "--budget 5s")), 0);
    assert!(cluster.lines("finished").len() < 100);
    assert_eq!(cluster.lines("finished"), cluster.lines("started-worker"));
}
