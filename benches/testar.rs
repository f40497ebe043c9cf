//! Steps per second of our own browser driver, and of a real TESTAR on the same applications.
//!
//! ```sh
//! scripts/install-apps.sh
//! TESTAR_HOME=DIR cargo bench --bench testar [-- NAME...]
//! ```

mod stepping;

use strategy_evolver::internals::{App, TestarConfig};
use strategy_evolver::{Error, Result};

use stepping::{Tester, example};

const ROUNDS: u64 = 2;
const ACTIONS: u32 = 20;

fn main() -> Result<()> {
    let home = std::env::var_os("TESTAR_HOME").ok_or_else(|| Error::input("set TESTAR_HOME"))?;
    let head = ["TESTAR, steps/s", "Own driver, steps/s", "Ratio", "Steps of each"];
    // These are the examples that TESTAR's generic protocol gets through.
    stepping::table(&["django", "jsoneditor"], &head, |name| {
        let mut config = example(name)?;
        let App::Web(web) = &mut config.app else { panic!("{name} is no web application") };
        // That protocol cannot log in, so both drivers stay outside.
        web.login = Default::default();
        let (dir, url, server) = (home.clone().into(), Some(web.url.clone()), web.server.clone());
        let mut own = Tester::new(&config)?;
        config.app = App::Testar(Box::new(TestarConfig { dir, url, server, ..Default::default() }));
        let mut testar = Tester::new(&config)?;
        // They take turns, so that other load on the machine falls on both.
        for seed in 0..ROUNDS {
            testar.timed(seed, ACTIONS)?;
            own.timed(seed, ACTIONS)?;
        }
        let speeds = [testar.steps_per_second(), own.steps_per_second()];
        Ok((speeds, format!("{}, {}", testar.steps, own.steps)))
    })
}
