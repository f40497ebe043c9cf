//! Steps per second of our own browser driver, and of a real TESTAR on the same applications.
//!
//! ```sh
//! scripts/install-apps.sh
//! TESTAR_HOME=DIR cargo bench --bench testar [-- NAME...]
//! ```

use std::path::Path;
use std::time::{Duration, Instant};

use strategy_evolver::config::{Access, App, Config};
use strategy_evolver::driver::testar::TestarConfig;
use strategy_evolver::driver::{Live, RunSetup, World};
use strategy_evolver::{Error, Result, seed};

/// The examples that TESTAR's generic protocol gets through.
const APPS: [&str; 2] = ["django", "jsoneditor"];
const ROUNDS: u64 = 2;
const ACTIONS: u32 = 20;

/// One driver, and the time that its steps have taken. Opening the application is not counted.
struct Tester {
    world: Live,
    steps: u32,
    time: Duration,
}

impl Tester {
    fn new(config: &Config) -> Result<Self> {
        let Access::Driver(make, typist) = config.target()?.access else { unreachable!() };
        Ok(Self { world: Live::new(make(0)?, typist), steps: 0, time: Duration::ZERO })
    }

    fn run_at_random(&mut self, seed: u64) -> Result<()> {
        let mut rng = seed::rng(seed);
        self.world.start(&RunSetup { seed, actions: ACTIONS, ..RunSetup::default() })?;
        let started = Instant::now();
        for _ in 0..ACTIONS {
            let offered = self.world.view().map_or(0, |view| view.actions.len());
            if offered == 0 {
                break;
            }
            self.world.act(seed::below(&mut rng, offered), None)?;
            self.steps += 1;
        }
        self.time += started.elapsed();
        self.world.finish().map(drop)
    }

    fn steps_per_second(&self) -> f64 {
        f64::from(self.steps) / self.time.as_secs_f64()
    }
}

/// Prints one application's row, and gives the ratio of the speeds.
fn measure(name: &str, home: &Path) -> Result<f64> {
    let examples = Path::new(env!("CARGO_MANIFEST_DIR")).join("examples");
    let mut config = Config::load(&examples.join(name).with_extension("ron"))?;
    let App::Web(web) = &mut config.app else { panic!("{name} is no web application") };
    // That protocol cannot log in, so both drivers stay outside.
    web.login = Default::default();
    let (dir, url, server) = (home.to_owned(), Some(web.url.clone()), web.server.clone());
    let mut own = Tester::new(&config)?;
    config.app = App::Testar(Box::new(TestarConfig { dir, url, server, ..Default::default() }));
    let mut testar = Tester::new(&config)?;
    // They take turns, so that other load on the machine falls on both.
    for seed in 0..ROUNDS {
        testar.run_at_random(seed)?;
        own.run_at_random(seed)?;
    }
    let (slow, fast) = (testar.steps_per_second(), own.steps_per_second());
    let steps = format!("{}, {}", testar.steps, own.steps);
    println!("| {name} | {slow:.2} | {fast:.1} | {:.1}x | {steps} |", fast / slow);
    Ok(fast / slow)
}

fn main() -> Result<()> {
    let home = std::env::var_os("TESTAR_HOME").ok_or_else(|| Error::input("set TESTAR_HOME"))?;
    let named: Vec<_> = std::env::args().skip(1).filter(|name| !name.starts_with('-')).collect();
    let names = if named.is_empty() { APPS.map(String::from).to_vec() } else { named };
    println!("| Application | TESTAR, steps/s | Own driver, steps/s | Ratio | Steps of each |");
    println!("|---|---|---|---|---|");
    let ratios =
        names.iter().map(|name| measure(name, home.as_ref())).collect::<Result<Vec<_>>>()?;
    let mean = ratios.iter().product::<f64>().powf(1.0 / ratios.len() as f64);
    println!("\nGeometric mean of the ratios: {mean:.1}x");
    Ok(())
}
