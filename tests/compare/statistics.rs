//! The expected values are those of SciPy 1.10.1's `kruskal` and `mannwhitneyu`, with their defaults.

use strategy_evolver::internals::{KruskalWallis, holm, kruskal_wallis, mann_whitney};

/// In Python: `[(i * step) % modulus + shift for i in range(count)]`.
fn ramp(count: u32, step: u32, modulus: u32, shift: f64) -> Vec<f64> {
    (0..count).map(|at| f64::from(at * step % modulus) + shift).collect()
}

/// Checks H and its p over all groups, and U and its p for the first two, to nine digits.
#[track_caller]
fn check(groups: &[&[f64]], expected: [f64; 4]) {
    let (all, pair) = (kruskal_wallis(groups), mann_whitney(groups[0], groups[1]));
    for (found, expected) in [all.h, all.p, pair.u, pair.p].into_iter().zip(expected) {
        assert!((found - expected).abs() <= 1e-9 * expected, "{found:e} is not {expected:e}");
    }
    let mirrored = mann_whitney(groups[1], groups[0]);
    assert_eq!(mirrored.p, pair.p);
    assert!((mirrored.a12 + pair.a12 - 1.0).abs() < 1e-12);
}

#[test]
fn ties_are_corrected_for() {
    check(
        &[
            &[12., 15., 15., 9., 22., 15., 12., 18., 11., 15.],
            &[15., 22., 25., 18., 22., 30., 15., 27., 22.],
            &[9., 9., 12., 10., 15., 11.],
        ],
        [14.122345483359757, 0.0008577715594276332, 11.0, 0.005214844737008208],
    );
    check(&[&[1., 2., 3.], &[3., 2., 1.]], [0.0, 1.0, 4.5, 1.0]);
}

#[test]
fn small_samples_without_ties_are_exact() {
    check(
        &[&[1.5, 7.25, 3., 9., 4.5], &[2., 8., 10., 11.5, 6., 13., 12.], &[0.5, 5., 14., 2.5]],
        [2.707563025210092, 0.2582617915451381, 7.0, 0.10606060606060606],
    );
    check(
        &[&ramp(8, 37, 101, 0.5), &ramp(90, 13, 97, 20.)],
        [4.865319865319918, 0.027401718499865987, 190.0, 0.025875503503108188],
    );
    check(
        &[&ramp(9, 37, 101, 0.5), &ramp(12, 13, 97, 20.)],
        [0.6111111111111143, 0.43436976365621294, 43.0, 0.45554509378932984],
    );
    check(&[&[1.], &[2.]], [1.0, 0.31731050786291115, 0.0, 1.0]);
}

#[test]
fn groups_may_be_all_equal() {
    check(
        &[&[5.; 6], &[7.; 5], &[5.; 4]],
        [13.999999999999998, 0.000911881965554517, 0.0, 0.0022366244452098707],
    );
    // SciPy's `kruskal` refuses this one.
    check(&[&[5.; 6], &[5.; 4]], [0.0, 1.0, 12.0, 1.0]);
    assert_eq!(kruskal_wallis(&[&[], &[1., 2.]]), KruskalWallis { h: 0.0, p: 1.0 });
}

#[test]
fn tiny_p_values_keep_their_digits() {
    check(
        &[&ramp(400, 7, 11, 10.), &ramp(400, 5, 13, 19.), &ramp(300, 3, 7, 14.)],
        [741.8638680100355, 8.059496293942743e-162, 2278.5, 2.3906098385203485e-125],
    );
}

#[test]
fn a12_and_holm_match_worked_examples() {
    // Of six pairs, the first group wins three and ties two.
    assert_eq!(mann_whitney(&[1., 2., 3.], &[1., 2.]).a12, 4.0 / 6.0);
    assert_eq!(holm(&[0.75, 0.0625, 0.03125, 0.078125]), [0.75, 0.1875, 0.125, 0.1875]);
    assert_eq!(holm(&[0.75, 0.625]), [1.0, 1.0]);
}
