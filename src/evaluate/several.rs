//! Evaluates on several applications, each with its own evaluator.

use std::time::Instant;

use super::{Abilities, Done, Evaluator, Job};
use crate::error::Result;

/// One evaluator for each [`Job::app`]. They take turns, so that each has the machine to itself.
pub struct Several(pub Vec<Box<dyn Evaluator>>);

impl Evaluator for Several {
    fn abilities(&self) -> Abilities {
        Abilities::shared(self.0.iter().map(|evaluator| evaluator.abilities()))
    }

    fn evaluate(&mut self, jobs: &[Job], deadline: Option<Instant>, done: &mut Done) -> Result<()> {
        // A score needs a run on every application, so the turns are short: a deadline then voids few runs.
        let turn = if self.abilities().simulated {
            jobs.len().max(1)
        } else {
            4 * self.abilities().workers * self.0.len()
        };
        for (round, some) in jobs.chunks(turn).enumerate() {
            for (evaluator, app) in self.0.iter_mut().zip(0..) {
                let own =
                    (round * turn..).zip(some.iter().cloned()).filter(|(_, job)| job.app == app);
                let (indexes, own): (Vec<usize>, Vec<Job>) = own.unzip();
                let mut stopped = false;
                evaluator.evaluate(&own, deadline, &mut |index, attempted| {
                    done(indexes[index], attempted).inspect(|flow| stopped |= flow.is_break())
                })?;
                if stopped {
                    return Ok(());
                }
            }
        }
        Ok(())
    }
}
