//! Every command, and the library's calls, on a usual input and on one ten times the size.
//!
//! ```sh
//! cargo bench --bench scale [-- GROUP...]
//! ```
//!
//! The groups are those of `GROUPS`. `EVOLVE` names another binary to measure, such as an earlier
//! release.

#[path = "../../tests/common/mod.rs"]
mod common;
mod maze;

use std::process::{Command, Stdio};
use std::time::Instant;

use indexmap::IndexMap;
use strategy_evolver::gui::Trace;
use strategy_evolver::{Evolver, Method, Strategy};
use wait4::Wait4;

use common::{Ended, Workspace};
use maze::Maze;

/// A name, what grows, its usual size, and what is measured at a size.
type Group = (&'static str, &'static str, u64, fn(&mut Bench, u64));

const GROUPS: [Group; 8] = [
    ("start", "nodes in a strategy", 1000, start),
    ("states", "states in a model", 10_000, states),
    ("actions", "actions in a run", 500, actions),
    ("offer", "actions on a model's screens", 500, offer),
    ("page", "widgets on a page", 500, page),
    ("population", "strategies in a population", 10_000, population),
    ("directory", "runs in a directory", 1000, directory),
    ("export", "tests in a suite", 30, export),
];

/// Makes this program run `evolve` with those arguments, and print its peak memory. A child of the
/// benchmark itself would begin with the benchmark's peak.
const MEASURE: &str = "EVOLVE_BENCH_MEASURE";

struct Bench {
    workspace: Workspace,
    /// For each case and size: the seconds, and the peak memory if it had a process of its own.
    rows: IndexMap<String, Vec<(f64, Option<u64>)>>,
}

impl Bench {
    fn command(&mut self, name: &str, arguments: &str) {
        let mut command = Command::new(std::env::current_exe().unwrap());
        command.env(MEASURE, arguments).current_dir(self.workspace.path(""));
        let started = Instant::now();
        let peak = Ended::of(&mut command).expect(0).stdout;
        self.note(name, started, peak.trim().parse().ok());
    }

    fn call<T>(&mut self, name: &str, call: impl FnOnce() -> strategy_evolver::Result<T>) -> T {
        let started = Instant::now();
        let value = call().unwrap();
        self.note(name, started, None);
        value
    }

    fn note(&mut self, name: &str, started: Instant, memory: Option<u64>) {
        let seconds = started.elapsed().as_secs_f64();
        eprintln!("  {name}: {seconds:.2} s, {memory:?} MiB");
        self.rows.entry(name.to_owned()).or_default().push((seconds, memory));
    }

    /// What is done with any model, in runs of `length` actions.
    fn on_model(&mut self, maze: Maze, length: u64) {
        let model = self.workspace.write("model.json", maze.to_model());
        let app = format!("--model model.json --actions {length} --seed 1");
        self.command("`spy`", &format!("spy {app}"));
        self.command("Search", &format!("{app} --max-runs 100 --out search"));
        self.command("`inspect`", "inspect search");
        self.command("`report`", "report search");
        self.command("`run --runs 300`", &format!("run search {app} --runs 300 --out test"));
        self.command(
            "`compare --runs 300`",
            &format!("compare search qv-learning {app} --runs 300"),
        );
        let evolver = Evolver::model(model).actions(length as u32).seed(1);
        self.call("`Evolver::run`, 100 runs", || evolver.run(&Strategy::named("general")?, 100));
    }
}

fn start(bench: &mut Bench, nodes: u64) {
    let tree =
        |depth| (0..depth).fold("untried".to_owned(), |tree, _| format!("({tree} or {tree})"));
    let text = format!("pick {} else escape", tree(nodes.ilog2() - 1));
    bench.workspace.write("strategy.txt", &text);
    bench.command("`--help`", "--help");
    bench.command("`inspect FILE`", "inspect strategy.txt");
    bench.call("`Strategy::from_str`", || text.parse::<Strategy>());
}

fn states(bench: &mut Bench, states: u64) {
    bench.on_model(Maze::new(states, 20), 100);
}

fn offer(bench: &mut Bench, widgets: u64) {
    bench.on_model(Maze::new(60, widgets), 100);
}

fn actions(bench: &mut Bench, length: u64) {
    bench.on_model(Maze::new(2000, 20), length);
    bench.workspace.write("model.json", Maze::new(2000, 20).with_bug().to_model());
    let app = format!("--model model.json --actions {length} --seed 1");
    let tested = bench.workspace.evolve(&format!("run random {app} --runs 30 --out faulty --json"));
    let trace = tested.json()["faults"][0]["trace"].as_str().unwrap().to_owned();
    bench.command("`replay TRACE`", &format!("replay {trace}"));
    bench.command("`reduce TRACE`", &format!("reduce {trace}"));
    bench.command("`reduce RUN`, of 30 runs", "reduce faulty --seed 1");
}

fn page(bench: &mut Bench, widgets: u64) {
    let server = tiny_http::Server::http("127.0.0.1:0").unwrap();
    let app = format!("--url http://{}/ --offline --seed 1", server.server_addr());
    let html = "Content-Type: text/html".parse::<tiny_http::Header>().unwrap();
    let reply =
        move || tiny_http::Response::from_data(maze::page(widgets)).with_header(html.clone());
    std::thread::spawn(move || server.incoming_requests().try_for_each(|it| it.respond(reply())));
    bench.command("`spy`", &format!("spy {app}"));
    bench.command("`run --actions 30`", &format!("run {app} --actions 30"));
}

fn population(bench: &mut Bench, size: u64) {
    let search = format!("--population {size} --generations 3 --seed 1");
    bench.command("`--preset thesis`", &format!("--preset thesis {search} --out thesis"));
    bench.command("`--search koza`", &format!("--search koza {search} --runs 1 --out koza"));
    bench.command("`inspect`", "inspect koza");
    bench.command("`resume`, when finished", "resume koza");
    let runs = bench.workspace.json("resume koza")["runs"].as_u64().unwrap();
    bench.command("`resume`, for 300 runs", &format!("resume koza --max-runs {}", runs + 300));
}

fn directory(bench: &mut Bench, runs: u64) {
    let maze = Maze::new(2000, 20).with_bug();
    bench.workspace.write("model.json", maze.to_model());
    let dir = bench.workspace.path("search");
    let evolver = Evolver::custom_driver("a maze", move || Ok(maze)).method(Method::Koza).seed(1);
    bench.call("`Evolver::search`", || evolver.clone().max_runs(runs).search(&dir));
    bench.call("`Evolver::resume`, for 100 runs", || evolver.max_runs(runs + 100).resume(&dir));
    // From here on the model stands in for the driver, which the command does not have.
    let config = bench.workspace.read("search/config.ron");
    bench.workspace.write(
        "search/config.ron",
        config.replace(r#"Custom("a maze")"#, r#"Model("../model.json")"#),
    );
    bench.command("`inspect`", "inspect search");
    bench.command("`resume`, when finished", "resume search");
    bench.command("`report`", "report search");
    bench.command("`reduce RUN`", "reduce search --seed 1");
    bench.command("`replay RUN`", "replay search");
}

fn export(bench: &mut Bench, tests: u64) {
    let evolver = Evolver::custom_driver("a maze", || Ok(Maze::new(200, 6))).actions(25).seed(1);
    for (number, run) in
        evolver.run(&Strategy::random(), tests as u32).unwrap().into_iter().enumerate()
    {
        let trace = Trace { policy: "reduced for coverage".into(), ..*run.trace.unwrap() };
        trace.save(&bench.workspace.path(&format!("suite/traces/{number}.json"))).unwrap();
    }
    bench.command("`export`", "export suite --url http://127.0.0.1:1/ --out tests");
}

fn measure(arguments: &str) {
    let mut command = Command::new(std::env::var("EVOLVE").as_deref().unwrap_or(common::EVOLVE));
    command.args(shlex::split(arguments).unwrap()).stdout(Stdio::null());
    let ended = command.spawn().and_then(|mut child| child.wait4()).unwrap();
    assert!(matches!(ended.status.code(), Some(0 | 1)), "{arguments}: {}", ended.status);
    println!("{}", ended.rusage.maxrss >> 20);
}

fn main() {
    if let Ok(arguments) = std::env::var(MEASURE) {
        return measure(&arguments);
    }
    let named: Vec<_> = std::env::args().skip(1).filter(|name| !name.starts_with('-')).collect();
    println!("| What grows | What is done | Usual | Ten times | Growth | Peak MiB |");
    println!("|---|---|---|---|---|---|");
    for (name, what, usual, cases) in GROUPS {
        if !named.is_empty() && !named.iter().any(|it| it == name) {
            continue;
        }
        let mut rows = IndexMap::new();
        for size in [usual, 10 * usual] {
            eprintln!("{size} {what}");
            let mut bench = Bench { workspace: Workspace::new(), rows };
            cases(&mut bench, size);
            rows = bench.rows;
        }
        let mut heading = format!("{usual} to {} {what}", 10 * usual);
        for (case, costs) in rows {
            let [(small, least), (large, most)] = costs[..] else { unreachable!() };
            let memory = least.zip(most).map(|(least, most)| format!("{least} to {most}"));
            let (heading, memory) = (std::mem::take(&mut heading), memory.unwrap_or_default());
            println!(
                "| {heading} | {case} | {small:.2} s | {large:.2} s | {:.1}x | {memory} |",
                large / small
            );
        }
    }
}
