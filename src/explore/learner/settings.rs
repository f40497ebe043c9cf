//! A learner's name, such as `qv-learning:penalised,epsilon=0.1`, and what it stands for.

use std::fmt;

use clap::ValueEnum;
use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};
use crate::words::name_of;

/// How values are learned.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ValueEnum)]
#[allow(clippy::enum_variant_names, reason = "they are typed on the command line")]
pub enum Algorithm {
    /// From the best action on the next screen.
    QLearning,
    /// In two tables, each of which judges the other's best action.
    DoubleQLearning,
    /// From a value that is learned for each state.
    QvLearning,
}

/// What an action earns.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ValueEnum)]
pub enum Reward {
    /// One over the times it has been executed.
    ExecutionCount,
    /// The share of untried actions on the screen that it leads to.
    Unvisited,
    /// The same, but a penalty for a repeat while another action was untried.
    #[value(alias = "penalized")]
    Penalised,
    /// The share of widgets that are new.
    WidgetTree,
    /// The share of the screenshot that changed.
    Image,
    /// A weighted sum of the last two.
    Blend,
}

impl Reward {
    /// Whether it takes a screenshot at every step.
    pub fn needs_pictures(self) -> bool {
        matches!(self, Self::Image | Self::Blend)
    }
}

/// A learner's settings. Every number lies from 0 to 1.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Learner {
    /// How it learns.
    pub algorithm: Algorithm,
    /// What it learns to seek.
    pub reward: Reward,
    /// The learning rate of Q.
    pub alpha: f64,
    /// The learning rate of V.
    pub beta: f64,
    /// The discount.
    pub gamma: f64,
    /// The chance of a random action.
    pub epsilon: f64,
    /// The widget tree's part in the blend.
    pub share: f64,
}

impl Learner {
    /// The runs of a campaign in Ordelman's thesis.
    pub const CAMPAIGN: u32 = 10;

    /// With the parameters of that thesis (section 7.3.5), and its best reward and blend.
    fn new(algorithm: Algorithm) -> Self {
        let reward = Reward::Penalised;
        Self { algorithm, reward, alpha: 1.0, beta: 1.0, gamma: 0.99, epsilon: 0.3, share: 0.5 }
    }

    /// The learner that `text` describes. None if it does not begin with an algorithm's name.
    pub fn named(text: &str) -> Result<Option<Self>> {
        let mut parts = text.split([':', ',']).map(str::trim).filter(|part| !part.is_empty());
        let algorithm = parts.next().and_then(|name| Algorithm::from_str(name, true).ok());
        let Some(mut learner) = algorithm.map(Self::new) else { return Ok(None) };
        for part in parts {
            learner.set(part).map_err(|cause| Error::input(format!("`{text}`: {cause}")))?;
        }
        Ok(Some(learner))
    }

    fn set(&mut self, part: &str) -> Result<(), String> {
        let Some((name, value)) = part.split_once('=') else {
            self.reward = Reward::from_str(part, true).map_err(|_| {
                let known: Vec<_> = Reward::value_variants().iter().map(name_of).collect();
                format!("there is no reward `{part}`; there are {}", known.join(", "))
            })?;
            return Ok(());
        };
        let known = self.parameters().map(|(name, _)| name).join(", ");
        let (_, parameter) = (self.parameters().into_iter())
            .find(|(known, _)| known.eq_ignore_ascii_case(name.trim()))
            .ok_or_else(|| format!("there is no parameter `{name}`; there are {known}"))?;
        let number = value.trim().parse().ok().filter(|number| (0.0..=1.0).contains(number));
        *parameter = number.ok_or_else(|| format!("{name} must be a number from 0 to 1"))?;
        Ok(())
    }

    fn parameters(&mut self) -> [(&'static str, &mut f64); 5] {
        let Self { alpha, beta, gamma, epsilon, share, .. } = self;
        [("alpha", alpha), ("beta", beta), ("gamma", gamma), ("epsilon", epsilon), ("share", share)]
    }
}

/// As [`Learner::named`] reads it, without the parameters that are at their defaults.
impl fmt::Display for Learner {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}:{}", name_of(&self.algorithm), name_of(&self.reward))?;
        let (mut own, mut usual) = (*self, Self::new(self.algorithm));
        let pairs = own.parameters().into_iter().zip(usual.parameters());
        pairs
            .filter(|(own, usual)| own != usual)
            .try_for_each(|((name, value), _)| write!(f, ",{name}={value}"))
    }
}
