//! Spends a budget of runs on finding a strategy, and then measures it honestly.

mod confirm;
mod guided;
mod koza;
mod lab;
mod results;
mod settings;
mod vocabulary;

use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

pub use results::{
    Finding, Generation, Measured, Ranked, Stop, has_standings, load_history, load_ranking,
};
pub use settings::{Limits, Method, Settings};

use crate::error::{Error, Result};
use crate::evaluate::Runner;
use crate::store::{RunDir, Totals};
use guided::Guided;
use koza::Koza;
use lab::Lab;

const CHECKPOINT_VERSION: u32 = 1;
/// Simulated work is cheaper to do again than to save more often than this.
const SIMULATED_SAVE_INTERVAL: Duration = Duration::from_secs(5);

/// A way of searching, with all its state. A step that fails must leave that state fit to save and
/// to take the same step from again.
trait Searcher {
    /// Spends at most one batch of runs. Says why, if the search is over.
    fn step(&mut self, settings: &Settings, lab: &mut Lab) -> Result<Option<Stop>>;

    /// The best strategies so far, best first. None has ever failed to run.
    fn ranking(&self) -> Vec<Ranked>;

    /// A row for each generation so far.
    fn history(&self) -> &[Generation];
}

#[derive(Serialize, Deserialize)]
enum State {
    Guided(Guided),
    Koza(Koza),
}

impl State {
    fn searcher(&mut self) -> &mut dyn Searcher {
        match self {
            Self::Guided(guided) => guided,
            Self::Koza(koza) => koza,
        }
    }
}

#[derive(Serialize, Deserialize)]
struct Checkpoint {
    version: u32,
    totals: Totals,
    /// The runs charged to `--max-runs` by the steps that `state` has taken.
    charged: u64,
    state: State,
}

/// Runs the search that belongs in `dir`, from its checkpoint if it has one, and writes its results there.
pub fn search(settings: &Settings, runner: &mut Runner, dir: &RunDir) -> Result<Finding> {
    let progress = runner.progress().clone();
    let damaged =
        |error: &Error| progress.note(&format!("{error}; going back to an earlier point"));
    let is_sound = |checkpoint: &Checkpoint| match &checkpoint.state {
        State::Guided(guided) => guided.is_sound(settings),
        State::Koza(koza) => koza.is_sound(),
    };
    let mut checkpoint =
        dir.load_checkpoint(CHECKPOINT_VERSION, is_sound, damaged)?.unwrap_or_else(|| Checkpoint {
            version: CHECKPOINT_VERSION,
            totals: Totals::default(),
            charged: 0,
            state: match settings.method {
                Method::Guided => State::Guided(Guided::default()),
                Method::Koza | Method::Random => State::Koza(Koza::default()),
            },
        });
    runner.carry_on_from(checkpoint.totals);
    // A search that is being extended has paid for a confirmation already. One that has lost its
    // checkpoint begins again, and must not be charged for the runs that it repeats.
    if let Some(earlier) =
        Finding::load(dir.path())?.filter(|earlier| earlier.limits != settings.limits)
        && checkpoint.charged > 0
    {
        runner.carry_on_from(earlier.totals);
        checkpoint.charged = checkpoint.charged.max(earlier.totals.runs);
    }

    let mut lab = Lab::new(runner, &settings.scoring, checkpoint.charged);
    let stop = advance(settings, &mut lab, &mut checkpoint, dir);
    // After an error, the error is the news, even if saving fails too.
    let saved = save(&lab, &mut checkpoint, dir);
    let stop = stop?;
    saved?;
    confirm::confirm(settings, &mut lab, checkpoint.state.searcher(), stop, dir)
}

fn advance(
    settings: &Settings,
    lab: &mut Lab,
    checkpoint: &mut Checkpoint,
    dir: &RunDir,
) -> Result<Stop> {
    let progress = lab.runner.progress().clone();
    let mut last_saved = Instant::now();
    loop {
        confirm::set_aside_runs(settings, lab);
        let searcher = checkpoint.state.searcher();
        progress.plan(
            expected_runs(settings, lab, searcher),
            settings.limits.budget.map(|budget| lab.runner.deadline(budget)),
        );
        crate::interrupt::check()?;
        if let Some(stop) = searcher.step(settings, lab)? {
            return Ok(stop);
        }
        if let Some(row) = searcher.history().last() {
            progress.status(&row.to_string());
        }
        if !lab.runner.abilities().simulated || last_saved.elapsed() >= SIMULATED_SAVE_INTERVAL {
            save(lab, checkpoint, dir)?;
            last_saved = Instant::now();
        }
    }
}

/// A guess at the total of runs, for the time left.
fn expected_runs(settings: &Settings, lab: &Lab, searcher: &dyn Searcher) -> Option<u64> {
    let by_generations = settings.limits.generations.map(|generations| {
        let each = match searcher.history().last() {
            Some(row) => row.runs / u64::from(row.generation + 1),
            None => settings.population as u64 * u64::from(settings.runs),
        };
        let searching = each.saturating_mul(generations.into());
        searching.saturating_add(confirm::cost(lab, searching / 4))
    });
    by_generations.into_iter().chain(settings.limits.max_runs).min()
}

fn save(lab: &Lab, checkpoint: &mut Checkpoint, dir: &RunDir) -> Result<()> {
    checkpoint.totals = lab.runner.totals();
    checkpoint.charged = lab.charged;
    dir.save_checkpoint(checkpoint)?;
    let searcher = checkpoint.state.searcher();
    results::save_standings(dir, &searcher.ranking(), searcher.history())
}
