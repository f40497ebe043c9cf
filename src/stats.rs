//! Statistics over plain numbers.

mod rank_tests;

use serde::{Deserialize, Serialize};
use statrs::distribution::{ContinuousCDF, StudentsT};

pub use rank_tests::{KruskalWallis, MannWhitney, holm, kruskal_wallis, mann_whitney};

/// The count, mean and spread of some numbers, which need not be kept.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Summary {
    /// How many there are.
    pub count: u32,
    /// Their mean; 0 if there are none.
    pub mean: f64,
    /// The sum of squared distances from the mean.
    squares: f64,
}

impl Summary {
    /// The sample variance, which takes two numbers.
    pub fn variance(&self) -> Option<f64> {
        (self.count >= 2).then(|| self.squares / f64::from(self.count - 1))
    }

    /// Student's 95% interval for the mean, which takes two numbers.
    pub fn ci95(&self) -> Option<[f64; 2]> {
        let standard_error = (self.variance()? / f64::from(self.count)).sqrt();
        let t = StudentsT::new(0.0, 1.0, f64::from(self.count - 1)).ok()?.inverse_cdf(0.975);
        Some([self.mean - t * standard_error, self.mean + t * standard_error])
    }
}

impl Extend<f64> for Summary {
    fn extend<I: IntoIterator<Item = f64>>(&mut self, values: I) {
        for value in values {
            self.count += 1;
            let distance = value - self.mean;
            self.mean += distance / f64::from(self.count);
            self.squares += distance * (value - self.mean);
        }
    }
}

impl FromIterator<f64> for Summary {
    fn from_iter<I: IntoIterator<Item = f64>>(values: I) -> Self {
        let mut summary = Self::default();
        summary.extend(values);
        summary
    }
}

/// The variance within groups that are taken to share one.
pub fn pooled_variance<'a>(groups: impl IntoIterator<Item = &'a Summary>) -> Option<f64> {
    let add = |(squares, freedom), group: &Summary| {
        (squares + group.squares, freedom + u64::from(group.count.saturating_sub(1)))
    };
    let (squares, freedom) = groups.into_iter().fold((0.0, 0), add);
    (freedom > 0).then(|| squares / freedom as f64)
}

/// Each value's rank, from 1. Equal values share the mean of their ranks.
pub fn ranks(values: &[f64]) -> Vec<f64> {
    let mut order: Vec<usize> = (0..values.len()).collect();
    order.sort_by(|&a, &b| values[a].total_cmp(&values[b]));
    let mut ranks = vec![0.0; values.len()];
    let mut below = 0;
    for tied in order.chunk_by(|&a, &b| values[a] == values[b]) {
        tied.iter().for_each(|&index| ranks[index] = below as f64 + (tied.len() + 1) as f64 / 2.0);
        below += tied.len();
    }
    ranks
}

/// Spearman's rank correlation. None if either side does not vary.
pub fn rank_correlation(a: &[f64], b: &[f64]) -> Option<f64> {
    let middle = (a.len() + 1) as f64 / 2.0;
    let (a, b) = (ranks(a), ranks(b));
    let product = |x: &[f64], y: &[f64]| {
        x.iter().zip(y).map(|(x, y)| (x - middle) * (y - middle)).sum::<f64>()
    };
    let scale = (product(&a, &a) * product(&b, &b)).sqrt();
    (scale > 0.0).then(|| product(&a, &b) / scale)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn interval_uses_students_t() {
        // t(4, 0.975) = 2.776445, and the standard error is the root of 1/2.
        let [low, high] = Summary::from_iter([1.0, 2.0, 3.0, 4.0, 5.0]).ci95().unwrap();
        assert!((low - 1.036757).abs() < 1e-6 && (high - 4.963243).abs() < 1e-6, "{low} {high}");
        assert_eq!(Summary::from_iter([1.0]).ci95(), None);
    }

    #[test]
    fn ties_share_their_rank() {
        assert_eq!(ranks(&[7.0, 1.0, 7.0, 3.0]), [3.5, 1.0, 3.5, 2.0]);
        assert_eq!(rank_correlation(&[1.0, 2.0, 3.0], &[9.0, 4.0, 1.0]), Some(-1.0));
        assert_eq!(rank_correlation(&[1.0, 2.0], &[5.0, 5.0]), None);
    }
}
