//! Evolves a strategy for a smoke test, which has time for only the first actions of a run.
//!
//! ```sh
//! cargo run --release --example custom_fitness
//! ```

use strategy_evolver::Evolver;
use strategy_evolver::gui::Measures;

/// A new state is worth the more, the sooner it is found.
fn early_discoveries(run: &Measures) -> f64 {
    run.discoveries.iter().map(|action| 0.9_f64.powf(action.into())).sum()
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let run_dir = tempfile::tempdir()?;
    let evolver = Evolver::simulated_editor().custom_fitness(early_discoveries);
    let finding = evolver.actions(30).max_runs(100).seed(1).search(&run_dir)?;
    println!("{:#}", finding.best.strategy);
    println!("scores {:.1}, and random {:.1}", finding.best.mean_score, finding.random.mean_score);
    Ok(())
}
