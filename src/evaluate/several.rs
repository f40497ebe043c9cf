//! Evaluates on several applications, each with its own evaluator.

use std::sync::Arc;
use std::time::Instant;

use super::{Abilities, Done, Evaluator, Hire, Job, Worker};
use crate::error::{Error, Result};
use crate::gui::Run;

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

/// Makes workers that take the jobs of any application, from one way to hire for each.
pub fn hire_for_several(each: Vec<Hire>) -> Hire {
    let each = Arc::new(each);
    Box::new(move |number| {
        let hired = each.iter().map(|_| None).collect();
        Ok(Box::new(Versatile { each: each.clone(), number, hired }))
    })
}

struct Versatile {
    each: Arc<Vec<Hire>>,
    number: usize,
    /// For each application, once a job has needed it.
    hired: Vec<Option<Box<dyn Worker>>>,
}

impl Worker for Versatile {
    fn work(&mut self, job: &Job) -> Result<Vec<Run>> {
        let app = job.app as usize;
        match self.hired.get_mut(app) {
            Some(Some(worker)) => worker.work(job),
            Some(seat) => seat.insert(self.each[app](self.number)?).work(job),
            None => Err(Error::input(format!("there is no application number {app}"))),
        }
    }
}
