//! What the traces so far have taught. It is not saved, since it can be learned again from them.

use std::sync::Arc;

use super::lure::Lure;
use crate::error::Result;
use crate::gui::Trace;
use crate::learn::Evidence;
use crate::search::Settings;
use crate::search::lab::{Lab, Request};
use crate::search::vocabulary::Vocabulary;
use crate::strategy::Strategy;

/// How many different ways to a fault are turned into strategies.
const LURES: usize = 6;

pub struct Knowledge {
    /// One for each application.
    pub evidence: Vec<Arc<Evidence>>,
    pub vocabulary: Vocabulary,
    lures: Vec<Lure>,
}

impl Knowledge {
    /// Learns again from the runs of earlier requests.
    pub fn recall(requests: &[Request], lab: &mut Lab) -> Result<Self> {
        let evidence = (0..lab.apps()).map(|_| Arc::default()).collect();
        let mut knowledge = Self { evidence, vocabulary: Vocabulary::default(), lures: Vec::new() };
        let jobs: Vec<_> = requests.iter().flat_map(|request| lab.jobs(request, true)).collect();
        for job in jobs {
            let runs = lab.runner.recall(&job)?;
            runs.iter().flat_map(|run| &run.trace).for_each(|trace| knowledge.add(job.app, trace));
        }
        Ok(knowledge)
    }

    pub fn add(&mut self, app: u32, trace: &Trace) {
        Arc::make_mut(&mut self.evidence[app as usize]).add(trace);
        self.vocabulary.add(trace);
        let lure = Lure::of(trace).filter(|lure| {
            self.lures.len() < LURES && !self.lures.iter().any(|old| old.is_like(lure))
        });
        self.lures.extend(lure);
    }

    pub fn has_start(&self) -> bool {
        self.evidence.iter().all(|evidence| evidence.has_start())
    }

    pub fn has_fault(&self) -> bool {
        !self.lures.is_empty()
    }

    /// Strategies that steer towards the faults met so far, if those score, and otherwise act as `explorer`.
    pub fn lures(&self, explorer: Option<&Strategy>, settings: &Settings) -> Vec<Strategy> {
        let explorer = explorer.cloned().unwrap_or_else(Strategy::random);
        let lures = self.lures.iter().filter(|_| settings.scoring.fitness.rewards_faults());
        let strategies =
            lures.flat_map(|lure| lure.strategies(&explorer, settings.scoring.actions));
        strategies
            .filter(|strategy| {
                strategy.size() <= settings.breeding.max_nodes && strategy.uses_only(&settings.ops)
            })
            .collect()
    }
}
