//! Tests that assume nothing about the shape of a distribution. They give what SciPy gives by default.

use serde::{Deserialize, Serialize};
use statrs::distribution::{ChiSquared, ContinuousCDF};

use super::ranks;

/// If one sample is no larger than this and there are no ties, the p-value is counted out.
const LARGEST_EXACT: usize = 8;

/// Whether any of several groups tends to score higher than another.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct KruskalWallis {
    /// The statistic, corrected for ties.
    pub h: f64,
    /// The chance of one so large if the groups are alike.
    pub p: f64,
}

/// Whether one of two groups tends to score higher.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct MannWhitney {
    /// The pairs in which the first group's value is higher. A tie counts half.
    pub u: f64,
    /// The two-sided chance of a result so uneven if the groups are alike.
    pub p: f64,
    /// Vargha and Delaney's effect size: `u` as a share of all pairs.
    pub a12: f64,
}

/// The Kruskal-Wallis test. Empty groups are left out, and if all values are equal, p is 1.
pub fn kruskal_wallis(groups: &[&[f64]]) -> KruskalWallis {
    let groups: Vec<&[f64]> = groups.iter().copied().filter(|group| !group.is_empty()).collect();
    let pooled = Pooled::of(&groups);
    if groups.len() < 2 || pooled.variance == 0.0 {
        return KruskalWallis { h: 0.0, p: 1.0 };
    }
    let squares = pooled.excess.iter().zip(&groups).map(|(sum, of)| sum * sum / of.len() as f64);
    let h = squares.sum::<f64>() / pooled.variance;
    KruskalWallis { h, p: chi_squared_tail(h, groups.len() - 1) }
}

/// The Mann-Whitney test, with a continuity correction where it is not exact. If a group is empty or
/// all values are equal, p is 1.
pub fn mann_whitney(first: &[f64], second: &[f64]) -> MannWhitney {
    let pooled = Pooled::of(&[first, second]);
    let (fewer, more) = (first.len().min(second.len()), first.len().max(second.len()));
    let pairs = fewer as f64 * more as f64;
    let (excess, u) = (pooled.excess[0].abs(), pairs / 2.0 + pooled.excess[0]);
    if fewer == 0 || pooled.variance == 0.0 {
        return MannWhitney { u, p: 1.0, a12: 0.5 };
    }
    let p = if fewer <= LARGEST_EXACT && !pooled.has_ties {
        (2.0 * chance_of_u_at_most((pairs / 2.0 - excess) as usize, fewer, more)).min(1.0)
    } else {
        let variance = pooled.variance * pairs / (fewer + more) as f64;
        chi_squared_tail((excess - 0.5).max(0.0).powi(2) / variance, 1)
    };
    MannWhitney { u, p, a12: u / pairs }
}

/// Holm's correction: p-values that allow for there being several, in the same order.
pub fn holm(p_values: &[f64]) -> Vec<f64> {
    let mut order: Vec<usize> = (0..p_values.len()).collect();
    order.sort_by(|&a, &b| p_values[a].total_cmp(&p_values[b]));
    let (mut corrected, mut highest) = (p_values.to_vec(), 0.0_f64);
    for (place, index) in order.into_iter().enumerate() {
        highest = highest.max(p_values[index] * (p_values.len() - place) as f64);
        corrected[index] = highest.min(1.0);
    }
    corrected
}

/// The ranks of several groups' values among all of them.
struct Pooled {
    /// By group: how far its rank sum lies above what is expected.
    excess: Vec<f64>,
    /// The sample variance of the ranks. Dividing by it is the correction for ties.
    variance: f64,
    has_ties: bool,
}

impl Pooled {
    fn of(groups: &[&[f64]]) -> Self {
        let mut values = groups.concat();
        let middle = (values.len() + 1) as f64 / 2.0;
        let mut centred = ranks(&values).into_iter().map(|rank| rank - middle);
        let squares: f64 = centred.clone().map(|distance| distance * distance).sum();
        values.sort_by(f64::total_cmp);
        Self {
            excess: groups.iter().map(|group| centred.by_ref().take(group.len()).sum()).collect(),
            variance: squares / (values.len().max(2) - 1) as f64,
            has_ties: values.windows(2).any(|pair| pair[0] == pair[1]),
        }
    }
}

fn chi_squared_tail(statistic: f64, freedom: usize) -> f64 {
    ChiSquared::new(freedom as f64).expect("there is a degree of freedom").sf(statistic)
}

/// The chances of U are the coefficients of a Gaussian binomial, built here one factor at a time.
fn chance_of_u_at_most(u: usize, fewer: usize, more: usize) -> f64 {
    let mut ways = vec![0.0; u + 1];
    ways[0] = 1.0;
    let mut all = 1.0;
    for factor in 1..=fewer {
        for at in (more + factor..=u).rev() {
            ways[at] -= ways[at - more - factor];
        }
        for at in factor..=u {
            ways[at] += ways[at - factor];
        }
        all *= (more + factor) as f64 / factor as f64;
    }
    ways.iter().sum::<f64>() / all
}
