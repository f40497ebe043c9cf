//! Measures the winner and random on fresh runs, since the runs that chose the winner flatter it.

use std::time::Duration;

use super::lab::{Lab, Request, Sample};
use super::{Finding, Measured, Searcher, Settings, Stop};
use crate::error::{Error, Result};
use crate::seed;
use crate::stats::Summary;
use crate::store::RunDir;
use crate::strategy::Strategy;

/// Confirmation takes at most one part in this many of all runs, or of all time.
const SHARE: u64 = 5;
/// Trials for each of the two strategies, where the budget allows.
const REAL_TRIALS: u64 = 30;
const SIMULATED_TRIALS: u64 = 100;
/// With fewer there is no interval, so even the smallest search gets these.
const FEWEST_TRIALS: u64 = 2;
/// Of each strategy: those of all real runs, and as many of the simulated ones.
const KEPT_TRACES: usize = REAL_TRIALS as usize;

/// The trials for each strategy, if confirmation may take `runs` runs.
fn trials(lab: &Lab, runs: u64) -> u64 {
    let most = if lab.runner.abilities().simulated { SIMULATED_TRIALS } else { REAL_TRIALS };
    (runs / 2 / u64::from(lab.apps())).clamp(FEWEST_TRIALS, most)
}

/// The runs that confirmation takes, if it may take `runs`.
pub fn cost(lab: &Lab, runs: u64) -> u64 {
    trials(lab, runs) * 2 * u64::from(lab.apps())
}

/// Limits the lab to what the search may spend before confirmation.
pub fn set_aside_runs(settings: &Settings, lab: &mut Lab) {
    let limits = settings.limits;
    lab.allowance = limits.max_runs.map(|all| all.saturating_sub(cost(lab, all / SHARE)));
    lab.deadline = limits.budget.map(|budget| {
        let share = budget / SHARE as u32;
        // Runs in flight at the deadline still finish.
        let kept = pace(lab).map_or(share, |pace| {
            share.min(pace * cost(lab, u64::MAX) as u32 * 5 / 4) + run_time(lab)
        });
        lab.runner.deadline(budget.saturating_sub(kept))
    });
}

/// The mean time from one run's end to the next one's.
fn pace(lab: &Lab) -> Option<Duration> {
    let totals = lab.runner.totals();
    Duration::try_from_secs_f64(totals.seconds / totals.runs as f64).ok()
}

fn run_time(lab: &Lab) -> Duration {
    pace(lab).unwrap_or_default() * lab.runner.abilities().workers as u32
}

pub fn confirm(
    settings: &Settings,
    lab: &mut Lab,
    searcher: &dyn Searcher,
    stop: Stop,
    dir: &RunDir,
) -> Result<Finding> {
    let best = searcher.ranking().into_iter().next().map(|ranked| ranked.strategy).ok_or_else(
        || match stop {
            Stop::Time => Error::input(
                "the --budget ran out before any strategy was measured; resume with a larger one",
            ),
            Stop::Runs => Error::input(
                "--max-runs left no run to measure a strategy with; resume with a larger number",
            ),
            _ => Error::tester("no strategy completed its runs"),
        },
    )?;
    lab.runner.progress().status("confirming the best strategy on fresh runs");
    let by_share = lab.charged / (SHARE - 1);
    let wanted =
        trials(lab, settings.limits.max_runs.map_or(by_share, |all| by_share.min(all / SHARE)));
    let (seed, contenders) =
        (seed::derive(settings.seed, "confirm", lab.charged), [best, Strategy::random()]);
    let requests = |trials: u64| {
        let request = |(strategy, side): (&Strategy, u64)| Request {
            strategy: strategy.clone(),
            seed: seed::derive(seed, "side", side),
            trials: trials as u32,
        };
        contenders.iter().zip(0..).map(request).collect::<Vec<_>>()
    };

    lab.allowance = None;
    lab.pictures = true;
    lab.deadline = settings
        .limits
        .budget
        .map(|budget| lab.runner.deadline(budget.saturating_sub(run_time(lab))));
    let mut samples = lab.measure(&mut requests(wanted), false)?;
    lab.deadline = None;
    let is_short = |sample: &Sample| (sample.scores.len() as u64) < FEWEST_TRIALS;
    if samples.iter().any(is_short) {
        samples = lab.measure(&mut requests(FEWEST_TRIALS), false)?;
    }

    let mut sides = requests(wanted)
        .into_iter()
        .zip(samples)
        .map(|(request, sample)| measured(lab, request, sample, dir));
    let (best, random) =
        (sides.next().expect("two were asked for")?, sides.next().expect("two were asked for")?);
    let finding = Finding {
        version: Finding::VERSION,
        fitness: settings.scoring.fitness.to_string(),
        totals: lab.runner.totals(),
        best,
        random,
        generations: searcher.history().len() as u32,
        agreement: searcher.history().last().and_then(|row| row.agreement),
        stop,
        limits: settings.limits,
    };
    finding.save(dir).map(|()| finding)
}

fn measured(lab: &mut Lab, request: Request, sample: Sample, dir: &RunDir) -> Result<Measured> {
    let summary: Summary = sample.scores.iter().copied().collect();
    let ci95 = summary.ci95().ok_or_else(|| {
        let reason = sample.failure.unwrap_or_default();
        Error::tester(format!(
            "`{}` could not be confirmed on fresh runs: {reason}",
            request.strategy
        ))
    })?;
    let mut traces = Vec::new();
    for job in lab.jobs(&request, true).collect::<Vec<_>>() {
        let seeds: Vec<_> = job.seeds().take(KEPT_TRACES).collect();
        traces.extend(lab.runner.keep_traces(&job, &seeds, dir)?);
    }
    Ok(Measured {
        strategy: request.strategy.clone(),
        mean_score: summary.mean,
        ci95,
        scores: sample.scores,
        traces,
    })
}
