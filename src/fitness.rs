//! From what a run measured to its score. Higher is better.

use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};
use crate::gui::{Measures, Steps};

/// What a search strives for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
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
}

impl Fitness {
    /// Whether runs must count pairs of states.
    pub fn needs_transitions(self) -> bool {
        matches!(self, Self::StateModel | Self::Combined)
    }

    /// Whether a fault raises the score.
    pub fn rewards_faults(self) -> bool {
        matches!(self, Self::BugFinder | Self::Combined)
    }
}

/// The name on the command line.
impl std::fmt::Display for Fitness {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.pad(clap::ValueEnum::to_possible_value(self).expect("no fitness is hidden").get_name())
    }
}

/// A fitness with its parameters.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Scoring {
    /// The function.
    pub fitness: Fitness,
    /// The most actions that a run may take.
    pub actions: u32,
    /// The most actions from one discovery to the next within a burst.
    pub window: u32,
    /// What each burst costs.
    pub burst_cost: f64,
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
            Fitness::CodeCoverage => run.coverage.as_ref()?.amount,
        })
    }

    /// The score of one run, which must have measured what the fitness needs.
    pub fn required_score(&self, run: &Measures) -> Result<f64> {
        self.score(run).ok_or_else(|| {
            let lack = match self.fitness {
                Fitness::StateModel => "the tester's metrics have no AbstractStates column",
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
            discoveries: vec![1, 2, 4, 9, 15, 17, 18, 20].into(),
            state_model: Some(5),
            new_transitions: Some(vec![1, 4, 7, 11].into()),
            first_fault: Some(12),
            coverage: None,
        };
        let score =
            |fitness| Scoring { fitness, actions: 20, window: 3, burst_cost: 1.0 }.score(&run);
        assert_eq!(score(Fitness::UniqueStates), Some(9.0));
        assert_eq!(score(Fitness::CurveSteepness), Some(2.0 + 0.0 + 3.0));
        assert_eq!(score(Fitness::StateModel), Some(5.0));
        assert_eq!(score(Fitness::BugFinder), Some(9.0 + 20.0));
        assert_eq!(score(Fitness::Combined), Some(2.0 + 0.0 + 8.0));
        assert_eq!(score(Fitness::CodeCoverage), None);
    }
}
