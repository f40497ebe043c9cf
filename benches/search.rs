//! How good the default search's winners are, on fresh runs. Prints Markdown tables.
//!
//! - `models` searches the reference models, and then takes each node out of the winners.
//! - `app CONFIG BUDGET FITNESS OUT` searches a real application, and keeps the search in `OUT`. If
//!   `OUT` holds one already, that one is resumed.

#[path = "../tests/common/mod.rs"]
mod common;

use std::path::Path;

use serde_json::Value;
use strategy_evolver::Strategy;
use strategy_evolver::internals::{Language, Op};

use common::Workspace;

const SEEDS: u64 = 5;
const FRESH_SIMULATED_RUNS: u32 = 1000;
/// Of the winners that use a node, how many are tried without it.
const KNOCKED_OUT: usize = 3;

fn quoted(text: &str) -> String {
    shlex::try_quote(text).unwrap().into_owned()
}

fn absolute(path: impl AsRef<Path>) -> String {
    quoted(&std::path::absolute(path).unwrap().to_string_lossy())
}

fn model(name: &str) -> String {
    let path =
        common::reference(&format!("models/{name}.json")).unwrap_or_else(|| std::process::exit(0));
    format!("--model {}", absolute(path))
}

/// The result of `evolve run`, on seeds that no search has used.
fn fresh(app: &str, strategy: &str, runs: u32) -> Value {
    Workspace::new()
        .evolve(&format!("run {} {app} --runs {runs} --seed 99 --json", quoted(strategy)))
        .json()
}

fn score(result: &Value, fitness: &str) -> f64 {
    result["mean_score"][fitness].as_f64().unwrap_or(f64::NAN)
}

struct Winner {
    strategy: Strategy,
    /// The flags for its application and fitness.
    app: String,
    fitness: &'static str,
    fresh: Value,
}

/// One for each seed.
fn winners(name: &str, fitness: &'static str, options: &str) -> Vec<Winner> {
    let app = model(name);
    let winner = |seed| {
        let result =
            Workspace::new().json(&format!("{app} --fitness {fitness} {options} --seed {seed}"));
        let best = result["best"]["strategy"].as_str().unwrap();
        let fresh = fresh(&app, best, FRESH_SIMULATED_RUNS);
        Winner { strategy: best.parse().unwrap(), app: app.clone(), fitness, fresh }
    };
    (1..=SEEDS).map(winner).collect()
}

fn median(values: impl Iterator<Item = f64>) -> f64 {
    let mut values: Vec<_> = values.collect();
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

fn exploration() -> Vec<Winner> {
    println!(
        "| Fitness | Model | Random | `--preset thesis` | Guided | To random | To the preset | Most nodes |\n|---|---|---|---|---|---|---|---|"
    );
    let mut all = Vec::new();
    for fitness in ["unique-states", "curve-steepness", "state-model"] {
        let mut gains = (1.0, 1.0);
        for name in ["editor", "player", "forms"] {
            let random = score(&fresh(&model(name), "random", FRESH_SIMULATED_RUNS), fitness);
            let middle =
                |found: &[Winner]| median(found.iter().map(|winner| score(&winner.fresh, fitness)));
            let thesis = middle(&winners(name, fitness, "--preset thesis"));
            let found = winners(name, fitness, "--max-runs 200 --start-from none");
            let (guided, nodes) =
                (middle(&found), found.iter().map(|winner| winner.strategy.size()).max().unwrap());
            let (gain, lead) = (guided / random, guided / thesis);
            println!(
                "| {fitness} | {name} | {random:.1} | {thesis:.1} | {guided:.1} | {gain:.2}x | {lead:.2}x | {nodes} |"
            );
            gains = (gains.0 * gain, gains.1 * lead);
            all.extend(found);
        }
        println!(
            "| {fitness} | geometric mean | | | | **{:.2}x** | **{:.2}x** | |",
            gains.0.cbrt(),
            gains.1.cbrt()
        );
    }
    all
}

fn bugs() -> Vec<Winner> {
    println!("\n| Model | Random | Guided, median | Guided, worst seed |\n|---|---|---|---|");
    let mut all = Vec::new();
    for name in ["two-clicks-bug", "tool-then-space-bug"] {
        let hits = |runs: &Value| {
            100.0 * runs["runs_with_fault"].as_f64().unwrap() / f64::from(FRESH_SIMULATED_RUNS)
        };
        let found = winners(name, "bug-finder", "--max-runs 400 --start-from none");
        let rates = || found.iter().map(|winner| hits(&winner.fresh));
        let random = hits(&fresh(&model(name), "random", FRESH_SIMULATED_RUNS));
        println!(
            "| {name} | {random:.0}% | {:.0}% | {:.0}% |",
            median(rates()),
            rates().fold(100.0, f64::min)
        );
        all.extend(found);
    }
    all
}

/// What a winner loses without a node, when it may cut it out or put any plain node that fits in its place.
fn loss_without(op: Op, winner: &Winner) -> Option<f64> {
    let name =
        regex::Regex::new(&format!(r#"(^|[ (]){}( "[^"]*")?([ )]|$)"#, op.row().name)).unwrap();
    let text = winner.strategy.to_string();
    let replaced = Op::ALL.iter().filter_map(|other| {
        name.replace_all(&text, format!("${{1}}{}$3", other.row().name)).parse().ok()
    });
    let lacks_it = |strategy: &Strategy| strategy.nodes().iter().all(|node| node.op != op);
    let scores = replaced.chain(winner.strategy.prunings()).filter(lacks_it);
    let best = scores
        .map(|other| score(&fresh(&winner.app, &other.to_string(), 300), winner.fitness))
        .reduce(f64::max)?;
    Some(1.0 - best / score(&winner.fresh, winner.fitness))
}

fn nodes(winners: &[Winner]) {
    println!("\n| Node | Winners that use it | Largest loss without it |\n|---|---|---|");
    for &op in Op::ALL.iter().filter(|op| op.row().language == Language::Full) {
        let users: Vec<_> = winners
            .iter()
            .filter(|winner| winner.strategy.nodes().iter().any(|node| node.op == op))
            .collect();
        let spread = users.iter().step_by(users.len().div_ceil(KNOCKED_OUT).max(1));
        let loss = spread.filter_map(|winner| loss_without(op, winner)).reduce(f64::max);
        let loss = loss.map(|loss| format!("{:.0}%", 100.0 * loss)).unwrap_or_default();
        println!("| `{}` | {} | {loss} |", op.row().name, users.len());
    }
}

/// The classic baselines, then what states do not show: code coverage, and long runs.
fn app(config: &str, budget: &str, fitness: &str, out: &str) {
    let app = format!("--config {}", absolute(config));
    let search = match Path::new(out).exists() {
        true => format!("resume {}", absolute(out)),
        false => format!(
            "{app} --budget {budget} --fitness {fitness} --start-from none --seed 1 --out {}",
            absolute(out)
        ),
    };
    let result = Workspace::new().json(&search);
    let best = result["best"]["strategy"].as_str().unwrap();
    println!("{} runs found `{best}`\n", result["runs"]);
    let count = |name: &str, default: u32| {
        std::env::var(name).map_or(default, |runs| runs.parse().unwrap())
    };
    let (runs, long_runs) = (count("RUNS", 30), count("LONG_RUNS", 6));
    println!("| Strategy | Actions | Runs | {fitness} | code-coverage |\n|---|---|---|---|---|");
    let short =
        [best, "random", "unexecuted", "unexecuted-click"].map(|strategy| (strategy, 100, runs));
    let long = [best, "random"].map(|strategy| (strategy, 500, long_runs));
    for (strategy, actions, runs) in short.into_iter().chain(long).filter(|(.., runs)| *runs > 0) {
        let result = fresh(&format!("{app} --actions {actions}"), strategy, runs);
        let name = if strategy == best { "winner" } else { strategy };
        println!(
            "| {name} | {actions} | {runs} | {:.1} | {:.0} |",
            score(&result, fitness),
            score(&result, "code-coverage")
        );
    }
}

fn main() {
    let arguments: Vec<_> =
        std::env::args().skip(1).filter(|argument| argument != "--bench").collect();
    match arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["models"] => nodes(&exploration().into_iter().chain(bugs()).collect::<Vec<_>>()),
        ["app", config, budget, fitness, out] => app(config, budget, fitness, out),
        _ => {
            eprintln!("usage: cargo bench --bench search -- models | app CONFIG BUDGET FITNESS OUT")
        }
    }
}
