//! Evaluates on real applications: a thread for each worker, and a new worker after each failure.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, mpsc};
use std::time::Instant;

use super::{Abilities, Attempted, Done, Evaluator, Job, Worker, is_past};
use crate::error::{Error, Result};
use crate::interrupt;
use crate::progress::Progress;

/// Makes the worker with the given number.
pub type Hire = Box<dyn Fn(usize) -> Result<Box<dyn Worker>> + Send + Sync>;

/// Workers that are hired when first needed, and kept between batches.
pub struct Threads {
    workers: Vec<Option<Box<dyn Worker>>>,
    terms: Terms,
    abilities: Abilities,
}

/// How workers are hired, and how often one that fails is replaced.
pub(super) struct Terms {
    pub hire: Hire,
    pub retries: u32,
    pub progress: Arc<dyn Progress>,
}

impl Threads {
    /// As many workers as `abilities` says. A job that fails is tried `retries` more times.
    pub fn new(
        abilities: Abilities,
        hire: Hire,
        retries: u32,
        progress: Arc<dyn Progress>,
    ) -> Self {
        let workers = (0..abilities.workers).map(|_| None).collect();
        Self { workers, terms: Terms { hire, retries, progress }, abilities }
    }
}

impl Terms {
    /// Has the worker in `seat` do `job`, hiring one if need be.
    pub fn attempt(
        &self,
        number: usize,
        seat: &mut Option<Box<dyn Worker>>,
        job: &Job,
    ) -> Result<Attempted> {
        let mut retries_left = self.retries;
        loop {
            interrupt::check()?;
            // A worker that fails is dropped, with all its processes, before the next one starts.
            let worked =
                seat.take().map_or_else(|| (self.hire)(number), Ok).and_then(|mut worker| {
                    let runs = worker.work(job)?;
                    *seat = Some(worker);
                    Ok(runs)
                });
            match worked {
                Ok(runs) => return Ok(Ok(runs)),
                Err(Error::Tester(reason)) if retries_left == 0 => {
                    return interrupt::check().map(|()| Err(reason));
                }
                Err(Error::Tester(reason)) => {
                    self.progress.note(&format!("a run failed and is tried again: {reason}"))
                }
                Err(error) => return Err(error),
            }
            retries_left -= 1;
        }
    }
}

impl Evaluator for Threads {
    fn abilities(&self) -> Abilities {
        self.abilities
    }

    fn evaluate(&mut self, jobs: &[Job], deadline: Option<Instant>, done: &mut Done) -> Result<()> {
        let next = AtomicUsize::new(0);
        let (sender, ended) = mpsc::channel();
        std::thread::scope(|scope| {
            for (number, seat) in self.workers.iter_mut().enumerate().take(jobs.len()) {
                let (sender, next, terms) = (sender.clone(), &next, &self.terms);
                scope.spawn(move || {
                    while !is_past(deadline) {
                        let index = next.fetch_add(1, Ordering::Relaxed);
                        let Some(job) = jobs.get(index) else { break };
                        // The next job waits until this one is stored, so a kill loses only runs in flight.
                        let (stored, wait) = mpsc::channel::<()>();
                        let _ = sender.send((index, terms.attempt(number, seat, job), stored));
                        let _ = wait.recv();
                    }
                });
            }
            drop(sender);
            // Runs in flight are still heard after an error, so that none that finished is lost.
            let mut result = Ok(());
            for (index, attempted, _stored) in ended {
                let flow = attempted.and_then(|attempted| done(index, attempted));
                if !flow.as_ref().is_ok_and(|flow| flow.is_continue()) {
                    next.store(jobs.len(), Ordering::Relaxed);
                }
                result = result.and(flow.map(drop));
            }
            result
        })
    }
}
