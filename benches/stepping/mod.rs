//! Times the steps of real drivers, and sets two speeds side by side.

// Each benchmark uses its own part of this.
#![allow(dead_code)]

use std::path::Path;
use std::time::{Duration, Instant};

use strategy_evolver::internals::{Access, App, Config, Explorer, Interpreter, Live, Wants};
use strategy_evolver::{Result, Strategy};

const SEEDS: u64 = 10;
/// The seeds that are also run with the fixed wait, which is slow.
const TIMED_SEEDS: u64 = 3;
const FIXED_WAIT: Duration = Duration::from_millis(200);

/// The config in `examples/` of that name.
pub fn example(name: &str) -> Result<Config> {
    Config::load(&Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("examples/{name}.ron")))
}

/// One driver, and the time that its steps have taken.
pub struct Tester {
    explorer: Explorer<Live>,
    pub steps: usize,
    seconds: f64,
}

impl Tester {
    pub fn new(config: &Config) -> Result<Self> {
        let Access::Driver(make, typist) = config.target()?.access else { unreachable!() };
        let mut tester =
            Self { explorer: Explorer::new(Live::new(make()?, typist)), steps: 0, seconds: 0.0 };
        // The first run also starts the server.
        tester.states(0, 0)?;
        Ok(tester)
    }

    /// The state after each action of a random run.
    fn states(&mut self, seed: u64, actions: u32) -> Result<Vec<Option<String>>> {
        let (mut policy, wants) =
            (Interpreter::new(&Strategy::random()), Wants { trace: true, ..Wants::default() });
        let trace =
            self.explorer.run(&mut policy, seed, actions, wants)?.trace.expect("it was asked for");
        Ok(trace.steps.iter().map(|step| Some(trace.screen(&step.to)?.state.clone())).collect())
    }

    /// The same, with the time counted, less that of a run that only opens the application.
    pub fn timed(&mut self, seed: u64, actions: u32) -> Result<Vec<Option<String>>> {
        let started = Instant::now();
        self.states(seed, 0)?;
        let opening = started.elapsed().as_secs_f64();
        let states = self.states(seed, actions)?;
        self.seconds += started.elapsed().as_secs_f64() - 2.0 * opening;
        self.steps += states.len();
        Ok(states)
    }

    pub fn steps_per_second(&self) -> f64 {
        self.steps as f64 / self.seconds
    }
}

/// Prints a row for each example named on the command line, or else for each of `examples`.
/// `measure` gives the rival's speed and ours, and the cells that follow their ratio.
pub fn table(
    examples: &[&str],
    head: &[&str],
    measure: impl Fn(&str) -> Result<([f64; 2], String)>,
) -> Result<()> {
    let named: Vec<_> = std::env::args().skip(1).filter(|name| !name.starts_with('-')).collect();
    let names =
        if named.is_empty() { examples.iter().map(ToString::to_string).collect() } else { named };
    println!("| Application | {} |\n|---|{}", head.join(" | "), "---|".repeat(head.len()));
    let mut product = 1.0;
    for name in &names {
        let ([slow, fast], more) = measure(name)?;
        println!("| {name} | {slow:.1} | {fast:.1} | {:.1}x | {more} |", fast / slow);
        product *= fast / slow;
    }
    println!("\nGeometric mean of the ratios: {:.1}x", product.powf(1.0 / names.len() as f64));
    Ok(())
}

/// Each driver against itself with TESTAR's fixed wait, and how well its runs repeat.
pub fn against_fixed_wait(examples: &[&str], actions: u32) -> Result<()> {
    let head =
        ["Fixed wait, steps/s", "Events, steps/s", "Gain", "Same states, median", "Worst seed"];
    table(examples, &head, |name| {
        let mut config = example(name)?;
        let mut events = Tester::new(&config)?;
        match &mut config.app {
            App::Web(web) => web.wait = Some(FIXED_WAIT),
            App::Desktop(desktop) => desktop.wait = Some(FIXED_WAIT),
            _ => panic!("{name} is neither a web nor a desktop application"),
        }
        let (mut fixed, mut shares) = (Tester::new(&config)?, Vec::new());
        for seed in 0..SEEDS {
            let first = if seed < TIMED_SEEDS {
                fixed.timed(seed, actions)?;
                events.timed(seed, actions)?
            } else {
                events.states(seed, actions)?
            };
            let second = events.states(seed, actions)?;
            let same = first.iter().zip(&second).filter(|(a, b)| a == b).count();
            shares.push(100.0 * same as f64 / first.len().max(second.len()) as f64);
        }
        shares.sort_by(f64::total_cmp);
        let median = (shares[(shares.len() - 1) / 2] + shares[shares.len() / 2]) / 2.0;
        let speeds = [fixed.steps_per_second(), events.steps_per_second()];
        Ok((speeds, format!("{median:.0}% | {:.0}%", shares[0])))
    })
}
