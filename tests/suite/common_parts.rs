//! The genetic algorithm for common steps, against exhaustive search.

use rand::RngExt;
use strategy_evolver::internals::{Tests, Token, best_part, occurrences, seed};

/// Capitals are actions, and other letters change nothing.
fn tokens(text: &str) -> Vec<Token> {
    text.chars().map(|c| Token { signature: c.into(), passive: c.is_lowercase() }).collect()
}

#[test]
fn only_passive_steps_may_lie_in_between() {
    assert_eq!(occurrences(&tokens("AB"), &tokens("AxyBCACBAB")), [0..4, 8..10]);
    let tests = Tests::new(["CAxByD", "AzByE", "ACB"].map(tokens).into());
    assert_eq!(best_part(0, &tests, &mut seed::rng(1)), Some(tokens("ABy")));
}

#[test]
fn it_finds_what_exhaustive_search_does() {
    let mut with_common_part = 0;
    for case in 0..200 {
        let rng = &mut seed::rng(case);
        let mut test = || {
            let letters =
                (0..rng.random_range(4..=12)).map(|_| b"AABBCxxy"[rng.random_range(0..8)] as char);
            tokens(&String::from_iter(letters))
        };
        let tests = [test(), test(), test(), test()];
        let (encoded, tests) = (&tests[0], Tests::new(tests.to_vec()));
        let parts = (0..1_u32 << encoded.len()).map(|bits| {
            (0..encoded.len())
                .filter(|at| bits >> at & 1 == 1)
                .map(|at| encoded[at])
                .collect::<Vec<_>>()
        });
        let own_parts = parts.filter(|part| !occurrences(part, encoded).is_empty());
        let most = own_parts.map(|part| tests.saving(&part)).max().unwrap();
        let found = best_part(0, &tests, rng).map_or(0, |part| tests.saving(&part));
        assert_eq!(found, most, "case {case}");
        with_common_part += u32::from(most > 0);
    }
    assert!(with_common_part > 150);
}
