//! The speed-up of a search over the queue, with runs that wait for one second.
//!
//! Each worker is a process of its own: `evolve worker` with a tester script for each run, or this
//! program, which serves the queue in the same way but only sleeps.

// The benchmark needs only a part of the tests' cluster.
#[allow(dead_code)]
#[path = "../tests/queue/cluster.rs"]
mod cluster;
#[path = "../tests/common/mod.rs"]
mod common;

use std::path::Path;
use std::process::Command;
use std::sync::Arc;
use std::time::Duration;

use strategy_evolver::Result;
use strategy_evolver::gui::{Measures, Run};
use strategy_evolver::internals::{
    Abilities, Address, Config, Job, Post, Silent, Worker, serve as serve_queue,
};

use cluster::{Cluster, Process};

const CONFIG: &str = r#"(app: Spawn(command: "sh tester.sh {metrics_dir} {counter} {seed}"))"#;
const SEARCH: &str = "--search koza --population 128 --runs 8 --batch 128 --generations 9 --seed 1";
/// Makes this program a worker, for the queue that it names.
const SERVE: &str = "EVOLVE_BENCH_SERVE";
const WORKERS: usize = 32;

type Start = fn(&Cluster, &str) -> Process;

struct Sleeper;

impl Worker for Sleeper {
    fn work(&mut self, job: &Job) -> Result<Vec<Run>> {
        std::thread::sleep(Duration::from_secs(job.runs.into()));
        let measures =
            |seed| Measures { actions: 1, states: seed as u32 % 9, ..Default::default() };
        Ok(job.seeds().map(|seed| Run { measures: measures(seed), ..Run::default() }).collect())
    }
}

fn serve(url: &str) -> Result<()> {
    let config = Config::load(Path::new("evolve.ron"))?;
    let post = Post {
        identity: config.identity()?,
        abilities: Abilities { workers: 1, ..config.target()?.abilities },
        hire: Box::new(|_| Ok(Box::new(Sleeper))),
        retries: 0,
    };
    eprintln!("Working on nothing");
    serve_queue(&Address::new(url)?, post, Arc::new(Silent))
}

fn sleeping(cluster: &Cluster, name: &str) -> Process {
    cluster.launch(name, Command::new(std::env::current_exe().unwrap()).env(SERVE, cluster.url()))
}

fn spawning(cluster: &Cluster, name: &str) -> Process {
    cluster.worker(name, "", &[("TAKES", "1")])
}

/// Runs a second over the search's first `runs` runs, by the times in its journal.
fn pace(start: Start, workers: usize, runs: usize) -> f64 {
    let cluster = Cluster::new("").expect("nats-server is installed");
    cluster.workspace.write("evolve.ron", CONFIG);
    let crew: Vec<_> = (0..workers).map(|at| start(&cluster, &format!("worker-{at}"))).collect();
    crew.iter().for_each(|worker| worker.says("Working on"));
    let _lead = cluster.start("lead", &format!("{SEARCH} --out run"), &[]);
    // Looks seldom, so as to leave the processors to the search.
    common::wait_until("the runs are done", || {
        std::thread::sleep(Duration::from_millis(500));
        cluster.lines("run/journal.jsonl").len() > runs
    });
    let last = &cluster.lines("run/journal.jsonl")[runs - 1];
    let last: serde_json::Value = serde_json::from_str(last).unwrap();
    runs as f64 / last["seconds"].as_f64().unwrap()
}

fn main() -> Result<()> {
    if let Ok(url) = std::env::var(SERVE) {
        return serve(&url);
    }
    for (name, start) in [("sleeping", sleeping as Start), ("spawning", spawning)] {
        let (one, many) = (pace(start, 1, 32), pace(start, WORKERS, 32 * WORKERS));
        let share = 100.0 * many / one / WORKERS as f64;
        println!("{name}: {one:.2} runs/s on 1, {many:.2} on {WORKERS}; {share:.1}% of linear");
    }
    Ok(())
}
