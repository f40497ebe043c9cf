//! Against data recorded from the real TESTAR and ECJ, and the thesis's own listings.

use serde_json::Value;
use strategy_evolver::Strategy;
use strategy_evolver::internals::{
    Amount, Breeder, Individual, Language, Op, Params, Primitives, read_metrics, seed,
};

use crate::common::reference;
use crate::{population, strategy};

fn read(name: &str) -> Option<String> {
    reference(name).map(|path| std::fs::read_to_string(path).unwrap())
}

#[test]
fn every_string_that_testar_accepts_is_read() {
    let (Some(cases), Some(real)) =
        (read("testar/parser-cases.jsonl"), read("testar/real-strategies.txt"))
    else {
        return;
    };
    let cases = cases.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    let accepted: Vec<_> = cases.filter(|case| case["accepted"] == true).collect();
    assert!(!accepted.is_empty() && !real.is_empty());
    for case in accepted {
        assert_eq!(strategy(case["input"].as_str().unwrap()).size(), case["nodes"], "{case}");
    }
    for line in real.lines() {
        assert_eq!(strategy(line).to_testar().unwrap(), line);
    }
}

#[test]
fn the_listings_of_the_thesis_parse_as_printed() {
    let Some(thesis) = read("papers/stoyanov-2020-strategy-gp.txt") else { return };
    let mut count = 0;
    for section in thesis
        .split("\n# B.")
        .skip(1)
        .filter(|section| section.starts_with(['1', '2', '3', '4', '6']))
    {
        for (index, part) in section.split("```").enumerate() {
            let is_fenced = index % 2 == 1;
            let listings = if is_fenced {
                vec![part]
            } else {
                part.lines().filter(|line| line.starts_with('(')).collect()
            };
            // One listing is partly prose, and one has a space inside a name.
            for listing in
                listings.into_iter().filter(|listing| !listing.contains("different than"))
            {
                strategy(&listing.replace("unexecuted type", "unexecuted-type"));
                count += 1;
            }
        }
    }
    assert_eq!(count, 11);
}

#[test]
fn testars_own_metrics_files_are_read() {
    let Some(folder) = reference("testar") else { return };
    let run = read_metrics(&folder, 7, false).unwrap().measures;
    assert_eq!(
        (run.actions, run.states, run.first_fault.is_some(), run.state_model),
        (20, 7, true, None)
    );
    assert_eq!(Vec::from(run.discoveries), [1, 3, 8, 9, 17, 19]);
    let run = read_metrics(&folder, 8, false).unwrap().measures;
    assert_eq!((run.actions, run.states, run.first_fault), (4, 3, None));
    assert_eq!(Vec::from(run.discoveries), [1, 3]);
}

/// Kolmogorov and Smirnov's two-sample test on sizes and depths, at a level of about 1 in 10,000.
#[track_caller]
fn assert_distributed_like(members: &[Individual], ecj: &Value, what: &str) {
    let measures = [("size", Strategy::size as fn(&Strategy) -> usize), ("depth", Strategy::depth)];
    for (name, measure) in measures {
        let (ours, theirs) = (members.len() as f64, ecj["count"].as_f64().unwrap());
        let mut excess = vec![0.0; 1000];
        members.iter().for_each(|member| excess[measure(&member.strategy).min(999)] += 1.0 / ours);
        for (value, count) in ecj[name].as_object().unwrap() {
            excess[value.parse::<usize>().unwrap().min(999)] -= count.as_f64().unwrap() / theirs;
        }
        let (_, gap) = excess.iter().fold((0.0, 0.0), |(sum, gap): (f64, f64), step| {
            (sum + step, gap.max((sum + step).abs()))
        });
        assert!(gap < 2.2 * (1.0 / ours + 1.0 / theirs).sqrt(), "{what}: {name} is off by {gap}");
    }
}

#[test]
fn the_thesis_preset_builds_and_breeds_as_ecj_does() {
    let Some(ecj) = read("ecj/ecj-init-distribution.json") else { return };
    let ecj: Value = serde_json::from_str(&ecj).unwrap();
    let primitives =
        Primitives::new(Op::of(Language::Classic).filter(|&op| op != Op::Escape), &[]).unwrap();

    let first: Vec<_> =
        (0..200).flat_map(|seed| population(&primitives, &Params::thesis(), 100, seed)).collect();
    assert_distributed_like(&first, &ecj["generation0_with_retries"], "generation 0");

    let uniform = Params {
        duplicate_retries: 0,
        elites: Amount::Count(0.0),
        tournament: Amount::Count(1.0),
        ..Params::thesis()
    };
    let mut parents = population(&primitives, &uniform, 100_000, 1);
    assert_distributed_like(&parents, &ecj["initial"], "initial trees");
    parents.iter_mut().for_each(|parent| parent.merit = Some(1.0));
    for (pipeline, rates) in [
        ("CrossoverPipeline", "crossover=1".parse().unwrap()),
        ("MutationPipeline", "subtree=1".parse().unwrap()),
        ("MutateOneNodePipeline", "one-node=1".parse().unwrap()),
        ("MutateAllNodesPipeline", "all-nodes=1".parse().unwrap()),
        ("MultiBreedingPipeline", uniform.rates),
    ] {
        let params = Params { rates, ..uniform.clone() };
        let children =
            Breeder { params: &params, primitives: &primitives }.breed(&parents, &mut seed::rng(2));
        let theirs = &ecj["children"][pipeline];
        assert_distributed_like(&children, theirs, pipeline);
        let kept = children.iter().filter(|child| child.merit.is_some()).count() as f64
            / children.len() as f64;
        let their_kept =
            theirs["kept_evaluated_flag"].as_f64().unwrap() / theirs["count"].as_f64().unwrap();
        assert!(
            (kept - their_kept).abs() < 0.01,
            "{pipeline}: {kept} keep their fitness, not {their_kept}"
        );
    }
}
