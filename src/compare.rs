//! Runs strategies and their rivals against each other, and says what the runs show.

mod plan;
mod results;
mod scores;
mod sequence;
mod tables;
mod tally;
mod verdict;

use std::time::Instant;

use rand::seq::SliceRandom;

pub use plan::{Contender, Entrant, Length, Plan};
pub use results::{Comparison, Pair, Section};
pub use tables::Table;
pub use tally::{Group, Tally};

use crate::error::{Error, Result};
use crate::evaluate::{Job, Player, Runner, is_past};
use crate::explore::Wants;
use crate::fitness::Scoring;
use crate::gui::Run;
use crate::seed;
use crate::store::RunDir;
use crate::suite::Faults;
use scores::Scores;

/// Each group's simulated runs are made about this many actions at a time, which bounds the memory
/// for their traces.
const SIMULATED_BATCH: u32 = 25_600;
/// The runs of each group whose traces the report draws on.
const TRACES_KEPT: usize = 30;

/// Carries out `plan`, and writes the results into `dir`. It keeps no checkpoint: all its jobs
/// follow from `seed`, so after an interruption it asks for them again, and the journal answers.
pub fn compare(
    plan: &Plan,
    scoring: &Scoring,
    seed: u64,
    runner: &mut Runner,
    dir: &RunDir,
) -> Result<Comparison> {
    let abilities = runner.abilities();
    let deadline = plan.budget.map(|budget| runner.deadline(budget));
    runner.progress().plan(Some(plan.runs() * u64::from(abilities.apps)), deadline);
    let mut study = Study {
        plan,
        dir,
        deadline,
        heats: Vec::new(),
        scores: Scores::new(),
        faults: Faults::default(),
    };
    for app in 0..abilities.apps {
        for length in &plan.lengths {
            let scoring = Scoring { actions: length.actions, ..scoring.clone() };
            let seed = seed::derive(seed, "compare", study.heats.len() as u64);
            let lanes = study.lanes(app, &scoring, seed, runner)?;
            study.heats.push(Heat { app, scoring, samples: length.runs / plan.campaign, lanes });
        }
    }

    let all_actions: u32 = plan.lengths.iter().map(|length| length.actions).sum();
    let batch = match abilities.simulated {
        true => (SIMULATED_BATCH / all_actions).clamp(1, 256).div_ceil(plan.campaign),
        false => abilities.workers as u32 * 4_u32.div_ceil(plan.campaign),
    };
    let samples = study.heats.iter().map(|heat| heat.samples).max().unwrap_or(0);
    for first in (0..samples).step_by(batch as usize) {
        runner.progress().status("comparing");
        if !study.take_samples(first..first + batch, seed, runner)? && is_past(deadline) {
            break;
        }
        if !abilities.simulated {
            study.save(runner, false)?;
        }
    }
    if runner.totals().runs == 0 {
        return Err(Error::tester("no run finished"));
    }
    study.save(runner, true)
}

struct Study<'a> {
    plan: &'a Plan,
    dir: &'a RunDir,
    deadline: Option<Instant>,
    heats: Vec<Heat>,
    scores: Scores,
    faults: Faults,
}

/// All contenders on one application, at one length.
struct Heat {
    app: u32,
    scoring: Scoring,
    /// How many are planned for each.
    samples: u32,
    lanes: Vec<Lane>,
}

/// One contender in a heat.
struct Lane {
    /// For its first sample.
    job: Job,
    tally: Tally,
}

impl Study<'_> {
    /// Evolves the sequences, which takes runs.
    fn lanes(
        &self,
        app: u32,
        scoring: &Scoring,
        seed: u64,
        runner: &mut Runner,
    ) -> Result<Vec<Lane>> {
        let abilities = runner.abilities();
        let wants = Wants {
            transitions: true,
            coverage: abilities.coverage,
            trace: abilities.traces,
            outline: true,
            pictures: !abilities.simulated,
            ..Wants::default()
        };
        let lane = |(contender, number): (&Contender, u64)| {
            let seed = seed::derive(seed, "contender", number);
            let (runs, actions) = (self.plan.campaign, scoring.actions);
            let job = |player| Job { app, player, seed, runs, actions, wants };
            let player = match &contender.entrant {
                Entrant::Player(player) => player.clone(),
                &Entrant::SequenceGa { runs } => {
                    let search = sequence::Search { app, scoring, runs, deadline: self.deadline };
                    Player::Script(search.evolve(seed::derive(seed, "evolve", 0), runner)?)
                }
            };
            let tally = Tally::new(&contender.name, contender.entrant.to_string());
            Ok(Lane { job: job(player), tally })
        };
        self.plan.contenders.iter().zip(0..).map(lane).collect()
    }

    /// Takes these samples of every contender, each time in a new order, so that drift in the machine
    /// or the application favours none. Says whether all were completed.
    fn take_samples(
        &mut self,
        samples: std::ops::Range<u32>,
        seed: u64,
        runner: &mut Runner,
    ) -> Result<bool> {
        let (mut places, mut jobs) = (Vec::new(), Vec::new());
        for sample in samples {
            let mut rng = seed::rng(seed::derive(seed, "order", sample.into()));
            let skipped = u64::from(sample * self.plan.campaign);
            for (at, heat) in self.heats.iter().enumerate().filter(|(_, of)| sample < of.samples) {
                let mut order: Vec<_> = heat.lanes.iter().enumerate().collect();
                order.shuffle(&mut rng);
                for (lane, Lane { job, .. }) in order {
                    places.push((at, lane));
                    jobs.push(Job { seed: job.seed.wrapping_add(skipped), ..job.clone() });
                }
            }
        }
        let mut is_whole = true;
        for ((outcome, job), place) in
            runner.run(&jobs, self.deadline)?.into_iter().zip(&jobs).zip(places)
        {
            match outcome.runs.len() == job.runs as usize {
                true => self.add_sample(place, job, &outcome.runs, runner)?,
                false => is_whole = false,
            }
        }
        Ok(is_whole)
    }

    fn add_sample(
        &mut self,
        (heat, lane): (usize, usize),
        job: &Job,
        runs: &[Run],
        runner: &mut Runner,
    ) -> Result<()> {
        let Heat { scoring, lanes, .. } = &mut self.heats[heat];
        let tally = &mut lanes[lane].tally;
        let early = TRACES_KEPT.saturating_sub(tally.traces.len());
        tally.traces.extend(self.faults.take_in(runs, job, early, runner, self.dir)?);
        let mut sum = 0.0;
        for run in runs {
            let score = scoring.required_score(&run.measures)?;
            sum += score;
            tally.add(run);
            self.scores.add(tally, job, score, run);
        }
        tally.scores.push(sum / f64::from(job.runs));
        Ok(())
    }

    fn save(&mut self, runner: &Runner, finished: bool) -> Result<Comparison> {
        let section = |heat: &Heat| {
            let tallies: Vec<_> = heat.lanes.iter().map(|lane| &lane.tally).collect();
            let app = (runner.abilities().apps > 1).then_some(heat.app + 1);
            Section::of(&tallies, self.plan.baseline(), &heat.scoring, self.plan.campaign, app)
        };
        let comparison = Comparison::new(
            runner.totals(),
            finished,
            self.heats.iter().map(section).collect(),
            self.faults.clone(),
        );
        self.scores.save(self.dir)?;
        comparison.save(self.dir).map(|()| comparison)
    }
}
