//! From what a run measured to its score. Higher is better.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};
use crate::gui::{Measures, Steps};
use crate::words::name_of;

/// What a search strives for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[non_exhaustive]
pub enum Fitness {
    /// Distinct states.
    #[default]
    UniqueStates,
    /// New states in quick succession.
    CurveSteepness,
    /// Distinct moves from one state to another.
    StateModel,
    /// Distinct states, and a large reward for a fault.
    BugFinder,
    /// New moves in quick succession, and a reward for an early fault.
    Combined,
    /// The application's code that ran.
    CodeCoverage,
    /// A program's [own function](crate::Evolver::custom_fitness).
    #[value(skip)]
    Custom,
}

impl Fitness {
    /// Whether runs must count pairs of states.
    pub(crate) fn needs_transitions(self) -> bool {
        matches!(self, Self::StateModel | Self::Combined | Self::Custom)
    }

    /// Whether a fault raises the score.
    pub(crate) fn rewards_faults(self) -> bool {
        matches!(self, Self::BugFinder | Self::Combined)
    }
}

/// The name on the command line.
impl std::fmt::Display for Fitness {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.pad(&if *self == Self::Custom { "custom".to_owned() } else { name_of(self) })
    }
}

/// A program's own function from a run's measures to its score.
pub type CustomFitness = Arc<dyn Fn(&Measures) -> f64 + Send + Sync>;

/// A fitness with its parameters.
#[derive(Clone)]
pub struct Scoring {
    /// The function.
    pub fitness: Fitness,
    /// The most actions that a run may take.
    pub actions: u32,
    /// The most actions from one discovery to the next within a burst.
    pub window: u32,
    /// What each burst costs.
    pub burst_cost: f64,
    /// The function behind [`Fitness::Custom`].
    pub custom: Option<CustomFitness>,
}

impl Scoring {
    /// The score of one run, or none if the run did not measure what the fitness needs.
    pub fn score(&self, run: &Measures) -> Option<f64> {
        let states = f64::from(run.states);
        let fault_reward =
            |reward: &dyn Fn(u32) -> u32| run.first_fault.map_or(0.0, |at| reward(at).into());
        Some(match self.fitness {
            Fitness::UniqueStates => states,
            Fitness::CurveSteepness => self.steepness(&run.discoveries),
            Fitness::StateModel => run.state_model?.into(),
            Fitness::BugFinder => states + fault_reward(&|_| self.actions),
            Fitness::Combined => {
                self.steepness(run.new_transitions.as_ref()?)
                    + fault_reward(&|at| self.actions.saturating_sub(at))
            }
            Fitness::CodeCoverage => run.coverage?,
            Fitness::Custom => Some(self.custom.as_ref()?(run))
                .filter(|score| score.is_finite() && *score >= 0.0)?,
        })
    }

    /// The score of one run, which must have measured what the fitness needs.
    pub fn required_score(&self, run: &Measures) -> Result<f64> {
        self.score(run).ok_or_else(|| {
            let lack = match self.fitness {
                Fitness::StateModel => "the tester's metrics have no AbstractStates column",
                Fitness::Custom => "the function must give a finite number from 0 up",
                _ => "the runs do not measure it",
            };
            Error::input(format!("--fitness {} cannot be scored: {lack}", self.fitness))
        })
    }

    fn steepness(&self, discoveries: &Steps) -> f64 {
        let worth = |burst: u32| (f64::from(burst) - self.burst_cost).max(0.0);
        let (mut score, mut burst, mut last) = (0.0, 0, 0);
        for step in discoveries.iter() {
            if step - last > self.window {
                score += worth(burst);
                burst = 0;
            }
            burst += 1;
            last = step;
        }
        score + worth(burst)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_fitness_scores_a_worked_example() {
        let run = Measures {
            actions: 20,
            states: 9,
            discoveries: Steps::from_iter([1, 2, 4, 9, 15, 17, 18, 20]),
            state_model: Some(5),
            new_transitions: Some(Steps::from_iter([1, 4, 7, 11])),
            first_fault: Some(12),
            coverage: None,
        };
        let score = |fitness| {
            Scoring { fitness, actions: 20, window: 3, burst_cost: 1.0, custom: None }.score(&run)
        };
        assert_eq!(score(Fitness::UniqueStates), Some(9.0));
        assert_eq!(score(Fitness::CurveSteepness), Some(2.0 + 0.0 + 3.0));
        assert_eq!(score(Fitness::StateModel), Some(5.0));
        assert_eq!(score(Fitness::BugFinder), Some(9.0 + 20.0));
        assert_eq!(score(Fitness::Combined), Some(2.0 + 0.0 + 8.0));
        assert_eq!(score(Fitness::CodeCoverage), None);
    }
}
