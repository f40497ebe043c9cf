//! Selection and the operators.

use strategy_evolver::internals::{Amount, Breeder, Individual, Language, Params, seed};

use crate::{population, primitives, strategy};

#[test]
fn children_are_well_typed_and_within_the_limits() {
    for (language, params) in
        [(Language::Classic, Params::thesis()), (Language::Full, Params::default())]
    {
        let primitives = primitives(language);
        let (mut members, mut rng) = (population(&primitives, &params, 60, 2), seed::rng(2));
        for _ in 0..40 {
            // Rewarding depth presses against the limits.
            members
                .iter_mut()
                .for_each(|member| member.merit = Some(member.strategy.depth() as f64));
            members =
                Breeder { params: &params, primitives: &primitives }.breed(&members, &mut rng);
            assert_eq!(members.len(), 60);
            for Individual { strategy: child, .. } in &members {
                assert!(child.depth() <= 17 && child.size() <= params.max_nodes, "{child}");
                assert_eq!(&strategy(&child.to_string()), child);
            }
        }
        assert_eq!(members[0].strategy.depth(), 17);
    }
}

#[test]
fn elites_lead_and_tournaments_favour_the_best_as_their_size_says() {
    let primitives = primitives(Language::Classic);
    // The best ten of 100 win 1 - 0.9^size of the tournaments.
    for (tournament, expected) in
        [(Amount::Count(15.0), 0.794), (Amount::Count(1.5), 0.145), (Amount::Percent(70.0), 0.999)]
    {
        let params =
            Params { tournament, rates: "reproduction=1".parse().unwrap(), ..Params::thesis() };
        let mut parents = population(&primitives, &params, 100, 3);
        parents
            .iter_mut()
            .zip(0..)
            .for_each(|(member, merit)| member.merit = Some(f64::from(merit)));
        let (mut rng, mut wins) = (seed::rng(3), 0);
        for _ in 0..200 {
            let children =
                Breeder { params: &params, primitives: &primitives }.breed(&parents, &mut rng);
            assert!(children[..10].iter().eq(parents[90..].iter().rev()));
            wins += children[10..].iter().filter(|child| child.merit >= Some(90.0)).count();
        }
        let share = wins as f64 / (200.0 * 90.0);
        assert!((share - expected).abs() < 0.012, "{tournament:?}: {share}");
    }
}
