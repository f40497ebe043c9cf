//! A real driver's steps per second against TESTAR's fixed wait, and how well its runs repeat.

use std::path::Path;
use std::time::{Duration, Instant};

use strategy_evolver::Result;
use strategy_evolver::config::{Access, App, Config};
use strategy_evolver::driver::Live;
use strategy_evolver::evaluate::{Exploring, Job, Player, Worker};
use strategy_evolver::explore::Wants;
use strategy_evolver::strategy::Strategy;

const SEEDS: u64 = 10;
/// The seeds that are also run with the fixed wait, which is slow.
const TIMED_SEEDS: u64 = 3;
const FIXED_WAIT: Duration = Duration::from_millis(200);

/// One driver, and the time that its steps have taken.
struct Tester {
    worker: Exploring<Live>,
    steps: usize,
    seconds: f64,
}

impl Tester {
    fn new(name: &str, wait: Option<Duration>) -> Result<Self> {
        let examples = Path::new(env!("CARGO_MANIFEST_DIR")).join("examples");
        let mut config = Config::load(&examples.join(name).with_extension("ron"))?;
        match &mut config.app {
            App::Web(web) => web.wait = wait,
            App::Desktop(desktop) => desktop.wait = wait,
            _ => panic!("{name} is neither a web nor a desktop application"),
        }
        let Access::Driver(make, typist) = config.target()?.access else { unreachable!() };
        let worker = Exploring::new(Live::new(make(0)?, typist));
        let mut tester = Self { worker, steps: 0, seconds: 0.0 };
        // The first run also starts the server.
        tester.states(0, 0)?;
        Ok(tester)
    }

    /// The state after each action of a random run.
    fn states(&mut self, seed: u64, actions: u32) -> Result<Vec<Option<String>>> {
        let (player, wants) =
            (Player::Strategy(Strategy::random()), Wants { trace: true, ..Wants::default() });
        let mut runs = self.worker.work(&Job { app: 0, player, seed, runs: 1, actions, wants })?;
        let trace = runs.remove(0).trace.expect("it was asked for");
        Ok(trace.steps.iter().map(|step| Some(trace.screen(&step.to)?.state.clone())).collect())
    }

    /// The same, with the time counted, less that of a run that only opens the application.
    fn timed(&mut self, seed: u64, actions: u32) -> Result<Vec<Option<String>>> {
        let started = Instant::now();
        self.states(seed, 0)?;
        let opening = started.elapsed().as_secs_f64();
        let states = self.states(seed, actions)?;
        self.seconds += started.elapsed().as_secs_f64() - 2.0 * opening;
        self.steps += states.len();
        Ok(states)
    }

    fn steps_per_second(&self) -> f64 {
        self.steps as f64 / self.seconds
    }
}

/// Prints one application's row, and gives its gain in speed.
fn measure(name: &str, actions: u32) -> Result<f64> {
    let (mut events, mut fixed) = (Tester::new(name, None)?, Tester::new(name, Some(FIXED_WAIT))?);
    let mut shares = Vec::new();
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
    let (slow, fast) = (fixed.steps_per_second(), events.steps_per_second());
    let (gain, worst) = (fast / slow, shares[0]);
    println!("| {name} | {slow:.1} | {fast:.1} | {gain:.1}x | {median:.0}% | {worst:.0}% |");
    Ok(gain)
}

/// Prints the table for the examples named on the command line, or else for `examples`.
pub fn report(examples: &[&str], actions: u32) -> Result<()> {
    let named: Vec<_> = std::env::args().skip(1).filter(|name| !name.starts_with('-')).collect();
    let names =
        if named.is_empty() { examples.iter().map(ToString::to_string).collect() } else { named };
    println!(
        "| Application | Fixed wait, steps/s | Events, steps/s | Gain | Same states, median | Worst seed |"
    );
    println!("|---|---|---|---|---|---|");
    let gains = names.iter().map(|name| measure(name, actions)).collect::<Result<Vec<_>>>()?;
    let mean = gains.iter().product::<f64>().powf(1.0 / gains.len() as f64);
    println!("\nGeometric mean of the gains: {mean:.1}x");
    Ok(())
}
