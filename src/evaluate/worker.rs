//! The unit that executes one job at a time.

use super::{Job, Player};
use crate::driver::World;
use crate::error::Result;
use crate::explore::{Campaign, Explorer, Policy};
use crate::gui::Run;
use crate::strategy::{Interpreter, Strategy};

/// Executes jobs, one after another.
pub trait Worker: Send {
    /// Makes all of the job's runs. After an error the worker is not used again.
    fn work(&mut self, job: &Job) -> Result<Vec<Run>>;
}

/// A worker that explores a world itself.
pub struct Exploring<W> {
    explorer: Explorer<W>,
    interpreter: Interpreter,
}

impl<W: World> Exploring<W> {
    /// A worker on `world`.
    pub fn new(world: W) -> Self {
        Self { explorer: Explorer::new(world), interpreter: Interpreter::new(&Strategy::random()) }
    }
}

impl<W: World + Send> Worker for Exploring<W> {
    fn work(&mut self, job: &Job) -> Result<Vec<Run>> {
        match &job.player {
            Player::Strategy(strategy) => {
                self.interpreter.load(strategy);
                play(&mut self.explorer, &mut self.interpreter, job)
            }
            Player::Script(script) => play(&mut self.explorer, &mut script.follower(), job),
            Player::Learner(learner) => play(&mut self.explorer, &mut Campaign::new(*learner), job),
        }
    }
}

fn play(
    explorer: &mut Explorer<impl World>,
    policy: &mut impl Policy,
    job: &Job,
) -> Result<Vec<Run>> {
    let mut runs = Vec::with_capacity(job.runs as usize);
    for seed in job.seeds() {
        let mut run = explorer.run(policy, seed, job.actions, job.wants)?;
        if let Some(trace) = &mut run.trace {
            (trace.policy, trace.app) = (job.player.to_string(), job.app);
        }
        runs.push(run);
    }
    Ok(runs)
}
