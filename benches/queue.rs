//! The speed-up of a search over the queue, with runs that wait for one second.

// The benchmark needs only a part of the tests' cluster.
#[allow(dead_code)]
#[path = "../tests/queue/cluster.rs"]
mod cluster;
#[path = "../tests/common/mod.rs"]
mod common;

use cluster::{Cluster, TESTER};

/// Runs a second over the search's first `runs` runs, by its journal, on that many worker processes.
fn pace(workers: usize, runs: usize) -> f64 {
    let cluster = Cluster::new("").expect("nats-server is installed");
    let start = |number| cluster.worker(&format!("worker-{number}"), TESTER, &[("TAKES", "1")]);
    let crew: Vec<_> = (0..workers).map(start).collect();
    crew.iter().for_each(|worker| worker.says("Working on"));
    let search = "--search koza --population 128 --runs 8 --batch 128 --generations 9 --seed 1";
    let _lead = cluster.start("lead", &format!("{TESTER} {search} --out run"), &[]);
    // Looks seldom, so as to leave the processors to the search.
    common::wait_until("the runs are done", || {
        std::thread::sleep(std::time::Duration::from_millis(500));
        cluster.lines("run/journal.jsonl").len() > runs
    });
    let last = &cluster.lines("run/journal.jsonl")[runs - 1];
    let last: serde_json::Value = serde_json::from_str(last).unwrap();
    runs as f64 / last["seconds"].as_f64().unwrap()
}

fn main() {
    let (one, many) = (pace(1, 30), pace(32, 8 * 128));
    println!("1 worker: {one:.2} runs/s; 32 workers: {many:.2} runs/s");
    let speed_up = many / one;
    println!("speed-up {speed_up:.1}, which is {:.1}% of linear", 100.0 * speed_up / 32.0);
}
