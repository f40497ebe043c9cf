//! Evaluates on a model, in process, on rayon.

use std::sync::{Arc, Mutex};
use std::time::Instant;

use rayon::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

use super::{Abilities, Done, Evaluator, Exploring, Job, Worker, is_past};
use crate::driver::World;
use crate::error::{Error, Result};
use crate::interrupt;

/// How many threads this machine can run at once.
pub fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}

/// Threads for simulations to share.
pub fn thread_pool(threads: usize) -> Result<Arc<ThreadPool>> {
    let pool = ThreadPoolBuilder::new().num_threads(threads).build();
    pool.map(Arc::new)
        .map_err(|error| Error::input(format!("cannot start {threads} threads: {error}")))
}

/// A world for each thread of a pool.
pub struct Simulation {
    pool: Arc<ThreadPool>,
    workers: Vec<Mutex<Box<dyn Worker>>>,
}

impl Simulation {
    /// Evaluates on the worlds that `world` makes, which must all behave alike.
    pub fn new<W: World + Send + 'static>(pool: Arc<ThreadPool>, world: impl Fn() -> W) -> Self {
        let worker = |_| Mutex::new(Box::new(Exploring::new(world())) as Box<dyn Worker>);
        Self { workers: (0..pool.current_num_threads()).map(worker).collect(), pool }
    }
}

impl Evaluator for Simulation {
    fn abilities(&self) -> Abilities {
        Abilities {
            simulated: true,
            traces: true,
            coverage: false,
            apps: 1,
            workers: self.workers.len(),
        }
    }

    fn evaluate(&mut self, jobs: &[Job], deadline: Option<Instant>, done: &mut Done) -> Result<()> {
        let work = |job: &Job| {
            let worker =
                &self.workers[rayon::current_thread_index().expect("this runs in the pool")];
            let mut worker = worker.lock().expect("no other thread uses it");
            (!is_past(deadline)).then(|| interrupt::check().and_then(|()| worker.work(job)))
        };
        let results: Vec<_> = self.pool.install(|| jobs.par_iter().map(work).collect());
        for (index, result) in results.into_iter().enumerate() {
            if let Some(runs) = result.transpose()? {
                // They have all been run, so there is nothing left to stop.
                let _ = done(index, Ok(runs))?;
            }
        }
        Ok(())
    }
}
