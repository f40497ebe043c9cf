//! The strategies that have been raced, and what to believe of each.
//!
//! A few real runs say little, and the learned model may be wrong. So a line is fitted from the
//! model's scores to the real ones, and each strategy's estimate is a blend of that line and its own
//! runs. The worse the line fits, the more the runs count.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use crate::search::koza::discounted;
use crate::search::lab::Sample;
use crate::search::results::TOP;
use crate::search::{Generation, Ranked};
use crate::stats::{self, Summary};
use crate::strategy::Strategy;

/// The model is never taken to be more exact than this share of the best score.
const LEAST_MODEL_ERROR: f64 = 0.04;
/// The spread of one run, as a share of the best score, until runs have shown it.
const ASSUMED_DEVIATION: f64 = 0.25;
/// Strategies that share more of their nodes than this are too alike to race side by side.
const TOO_ALIKE: f64 = 0.8;

#[derive(Default, Serialize, Deserialize)]
pub struct Field {
    #[serde(with = "indexmap::map::serde_seq")]
    entrants: IndexMap<Strategy, Entrant>,
}

#[derive(Default, Serialize, Deserialize)]
struct Entrant {
    scores: Summary,
    /// Its score on the latest learned model, which has not seen the latest race.
    predicted: Option<f64>,
    /// It is a probe, or it failed to run.
    barred: bool,
}

/// A belief about a strategy's true mean, marked down for its size.
struct Estimate<'a> {
    strategy: &'a Strategy,
    scores: Summary,
    mean: f64,
    deviation: f64,
}

impl Field {
    pub fn strategies(&self) -> impl Iterator<Item = &Strategy> {
        self.entrants.keys()
    }

    pub fn record(&mut self, strategy: &Strategy, sample: &Sample, is_probe: bool) {
        let entrant = self.entrants.entry(strategy.clone()).or_default();
        entrant.scores.extend(sample.scores.iter().copied());
        entrant.barred |= is_probe || sample.failure.is_some();
    }

    /// Takes in a new model's scores.
    pub fn foresee(&mut self, predictions: Vec<(Strategy, f64)>) {
        for (strategy, predicted) in predictions {
            self.entrants.entry(strategy).or_default().predicted = Some(predicted);
        }
    }

    /// The first `count` of `candidates` that are new to the field and unlike each other.
    pub fn unraced(&self, candidates: Vec<Strategy>, count: usize) -> Vec<Strategy> {
        let mut chosen: Vec<Strategy> = Vec::new();
        for candidate in
            candidates.into_iter().filter(|candidate| !self.entrants.contains_key(candidate))
        {
            if chosen.len() < count
                && chosen.iter().all(|other| overlap(other, &candidate) <= TOO_ALIKE)
            {
                chosen.push(candidate);
            }
        }
        chosen
    }

    /// Those most likely to be good.
    pub fn leaders(&self, count: usize) -> Vec<Strategy> {
        self.ordered(-0.5)
            .into_iter()
            .take(count)
            .map(|estimate| estimate.strategy.clone())
            .collect()
    }

    /// Those that more runs could show to be the best.
    pub fn contenders(&self, count: usize) -> Vec<Strategy> {
        self.ordered(1.0)
            .into_iter()
            .take(count)
            .map(|estimate| estimate.strategy.clone())
            .collect()
    }

    pub fn ranking(&self) -> Vec<Ranked> {
        let ranked = |Estimate { strategy, scores, .. }| Ranked {
            strategy: Strategy::clone(strategy),
            mean_score: scores.mean,
            runs: scores.count,
        };
        self.ordered(-0.5).into_iter().take(TOP).map(ranked).collect()
    }

    /// Whether `challenger` is believed to score more than `factor` times what `holder` does.
    pub fn beats(&self, challenger: &Strategy, holder: &Strategy, factor: f64) -> bool {
        let estimates = self.ordered(0.0);
        let mean = |strategy| {
            estimates
                .iter()
                .find(|estimate| estimate.strategy == strategy)
                .map(|estimate| estimate.mean)
        };
        mean(challenger) > mean(holder).map(|mean| mean * factor)
    }

    /// The rank correlation of predicted and real scores, once there are enough to tell.
    pub fn agreement(&self) -> Option<f64> {
        let (predicted, real): (Vec<_>, Vec<_>) =
            self.pairs().map(|(predicted, scores)| (predicted, scores.mean)).unzip();
        stats::rank_correlation(&predicted, &real).filter(|_| real.len() >= 5)
    }

    pub fn row(&self, generation: u32, runs: u64) -> Option<Generation> {
        let ordered = self.ordered(-0.5);
        let mean_of = |count: usize| {
            ordered
                .iter()
                .take(count)
                .map(|estimate| estimate.scores.mean)
                .collect::<Summary>()
                .mean
        };
        Some(Generation {
            generation,
            runs,
            best: mean_of(1),
            elite_mean: mean_of(3),
            mean: mean_of(ordered.len()),
            random: self.entrants.get(&Strategy::random()).map(|entrant| entrant.scores.mean),
            mean_size: ordered
                .iter()
                .map(|estimate| estimate.strategy.size() as f64)
                .collect::<Summary>()
                .mean,
            agreement: self.agreement(),
            strategy: ordered.first()?.strategy.clone(),
        })
    }

    fn pairs(&self) -> impl Iterator<Item = (f64, Summary)> {
        let raced = self.entrants.values().filter(|entrant| entrant.scores.count > 0);
        raced.filter_map(|entrant| Some((entrant.predicted?, entrant.scores)))
    }

    /// Those that may win, best first by their estimate plus `boldness` standard deviations.
    fn ordered(&self, boldness: f64) -> Vec<Estimate<'_>> {
        let scale = self.entrants.values().map(|entrant| entrant.scores.mean).fold(1e-9, f64::max);
        let shown = stats::pooled_variance(self.entrants.values().map(|entrant| &entrant.scores));
        let noise =
            shown.unwrap_or((ASSUMED_DEVIATION * scale).powi(2)).max((1e-3 * scale).powi(2));
        let fit =
            Fit::of(&self.pairs().collect::<Vec<_>>(), noise, (LEAST_MODEL_ERROR * scale).powi(2));

        let eligible =
            self.entrants.iter().filter(|(_, entrant)| !entrant.barred && entrant.scores.count > 0);
        let estimates = eligible.map(|(strategy, &Entrant { scores, predicted, .. })| {
            let by_runs = f64::from(scores.count) / noise;
            let (expected, by_model) = fit
                .as_ref()
                .zip(predicted)
                .map_or((0.0, 0.0), |(fit, predicted)| (fit.at(predicted), 1.0 / fit.error));
            let mean = (scores.mean * by_runs + expected * by_model) / (by_runs + by_model);
            Estimate {
                strategy,
                scores,
                mean: discounted(mean, strategy),
                deviation: (by_runs + by_model).sqrt().recip(),
            }
        });
        let mut estimates: Vec<_> = estimates.collect();
        let bound = |estimate: &Estimate| estimate.mean + boldness * estimate.deviation;
        estimates.sort_by(|a, b| bound(b).total_cmp(&bound(a)));
        estimates
    }
}

/// A line from predicted to real scores, which never falls.
struct Fit {
    centre: (f64, f64),
    slope: f64,
    /// The variance of true means around the line.
    error: f64,
}

impl Fit {
    /// `noise` is the variance of one run.
    fn of(pairs: &[(f64, Summary)], noise: f64, least_error: f64) -> Option<Self> {
        let sampling = |scores: &Summary| noise / f64::from(scores.count);
        let weight = |scores: &Summary| 1.0 / (least_error + sampling(scores));
        let total: f64 = pairs.iter().map(|(_, scores)| weight(scores)).sum();
        let mean = |of: &dyn Fn(f64, &Summary) -> f64| {
            pairs
                .iter()
                .map(|(predicted, scores)| weight(scores) * of(*predicted, scores))
                .sum::<f64>()
                / total
        };
        let centre = (mean(&|predicted, _| predicted), mean(&|_, scores| scores.mean));
        let spread = mean(&|predicted, _| (predicted - centre.0).powi(2));
        let slope = (mean(&|predicted, scores| (predicted - centre.0) * (scores.mean - centre.1))
            / spread)
            .max(0.0);
        let line = Self { centre, slope, error: 0.0 };
        let error = mean(&|predicted, scores| {
            (scores.mean - line.at(predicted)).powi(2) - sampling(scores)
        });
        (pairs.len() >= 3 && spread > 0.0).then_some(Self { error: error.max(least_error), ..line })
    }

    fn at(&self, predicted: f64) -> f64 {
        self.centre.1 + self.slope * (predicted - self.centre.0)
    }
}

/// The share of their distinct nodes that two strategies have in common.
fn overlap(a: &Strategy, b: &Strategy) -> f64 {
    let [a, b] =
        [a, b].map(|strategy| strategy.nodes().iter().collect::<rustc_hash::FxHashSet<_>>());
    a.intersection(&b).count() as f64 / a.union(&b).count() as f64
}
