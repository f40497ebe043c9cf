//! Simulation and breeding beside ECJ 28, in CPU time and peak memory of whole processes.
//!
//! `ECJ_CLASSPATH` holds ECJ and a problem class that takes `-Dmode=sim|size` and ends its standard
//! error with `steps=N`; `ECJ_PARAMS` is the thesis's `test.params` for it.

#[path = "../tests/common/mod.rs"]
mod common;

use std::process::Command;

use rand::RngExt;
use strategy_evolver::internals::{Breeder, Language, Op, Params, Primitives, seed};
use wait4::Wait4;

use common::Workspace;

const POPULATION: usize = 10_000;
const SIMULATED_GENERATIONS: usize = 20;
const BRED_GENERATIONS: usize = 50;
/// Which trees take over differs by seed, and with them the cost of a step.
const SEEDS: u64 = 5;

#[derive(Default)]
struct Cost {
    work: f64,
    seconds: f64,
    peak_bytes: u64,
}

impl Cost {
    /// Runs `command`, and adds the work that `count` reads from its output.
    fn add(&mut self, workspace: &Workspace, command: &mut Command, count: impl Fn(&str) -> f64) {
        let log = std::fs::File::create(workspace.path("log")).unwrap();
        let command = command.stdout(log.try_clone().unwrap()).stderr(log);
        let ended = command.spawn().and_then(|mut child| child.wait4()).unwrap();
        assert!(ended.status.success(), "{}", workspace.read("log"));
        self.work += count(workspace.read("log").lines().last().unwrap_or_default());
        self.seconds += (ended.rusage.utime + ended.rusage.stime).as_secs_f64();
        self.peak_bytes = self.peak_bytes.max(ended.rusage.maxrss);
    }
}

/// What ECJ's `size` mode does: a fitness that costs nothing and keeps trees near 20 nodes.
fn breed(seed: u64) {
    let primitives =
        Primitives::new(Op::of(Language::Classic).filter(|&op| op != Op::Escape), &[]).unwrap();
    let breeder = Breeder { params: &Params::thesis(), primitives: &primitives };
    let (mut population, mut rng) = (Vec::new(), seed::rng(seed));
    breeder.populate(&mut population, POPULATION, &mut rng);
    for generation in 1..=BRED_GENERATIONS {
        for member in &mut population {
            let distance = member.strategy.size().abs_diff(20) as f64;
            member.merit.get_or_insert_with(|| -(1.0 + distance + rng.random::<f64>()));
        }
        if generation < BRED_GENERATIONS {
            population = breeder.breed(&population, &mut rng);
        }
    }
    println!("{}", population[0].strategy);
}

fn main() {
    if let Ok(seed) = std::env::var("BREED_WITH_SEED") {
        return breed(seed.parse().unwrap());
    }
    let (Ok(classpath), Ok(params)) = (std::env::var("ECJ_CLASSPATH"), std::env::var("ECJ_PARAMS"))
    else {
        return common::say_skipped("ECJ_CLASSPATH and ECJ_PARAMS are not set");
    };
    let Some(model) = common::reference("models/random-graph.json") else { return };
    let workspace = Workspace::new();
    let [mut our_steps, mut ecj_steps, mut our_trees, mut ecj_trees] = <[Cost; 4]>::default();
    for seed in 1..=SEEDS {
        let ecj = |mode: &str, generations: usize| {
            let mut java = Command::new("java");
            java.args([
                &format!("-Dmode={mode}"),
                "-cp",
                &classpath,
                "ec.Evolve",
                "-file",
                &params,
            ]);
            for setting in [
                format!("pop.subpop.0.size={POPULATION}"),
                format!("generations={generations}"),
                format!("seed.0={seed}"),
            ] {
                java.args(["-p", &setting]);
            }
            java.current_dir(workspace.path(""));
            java
        };
        let search = format!(
            "--preset thesis --population {POPULATION} --generations {SIMULATED_GENERATIONS} --seed {seed} --json --model"
        );
        let actions = |json: &str| {
            serde_json::from_str::<serde_json::Value>(json).unwrap()["actions"].as_f64().unwrap()
        };
        our_steps.add(&workspace, workspace.command(&search).arg(&model), actions);
        let steps = |line: &str| line.rsplit_once("steps=").unwrap().1.parse().unwrap();
        ecj_steps.add(&workspace, &mut ecj("sim", SIMULATED_GENERATIONS), steps);

        let trees = |_: &str| (POPULATION * BRED_GENERATIONS) as f64;
        let mut ourselves = Command::new(std::env::current_exe().unwrap());
        our_trees.add(&workspace, ourselves.env("BREED_WITH_SEED", seed.to_string()), trees);
        ecj_trees.add(&workspace, &mut ecj("size", BRED_GENERATIONS), trees);
    }
    println!(
        "| Per CPU second | evolve | ECJ | Ratio | Peak MiB, evolve | ECJ |\n|---|---|---|---|---|---|"
    );
    for (what, ours, ecj) in
        [("Steps", our_steps, ecj_steps), ("Individuals", our_trees, ecj_trees)]
    {
        let [our_rate, ecj_rate] = [&ours, &ecj].map(|cost| cost.work / cost.seconds / 1e6);
        let (ratio, our_peak, ecj_peak) =
            (our_rate / ecj_rate, ours.peak_bytes >> 20, ecj.peak_bytes >> 20);
        println!(
            "| {what} | {our_rate:.2} million | {ecj_rate:.2} million | {ratio:.1}x | {our_peak} | {ecj_peak} |"
        );
    }
}
