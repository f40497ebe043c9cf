//! The classic nodes against decisions recorded from TESTAR's own interpreter.

mod common;

use std::collections::HashMap;

use serde::Deserialize;
use strategy_evolver::Strategy;
use strategy_evolver::gui::Action;
use strategy_evolver::internals::{Catalog, Interpreter, Marks, View, seed, type_bounds};

const TRIALS: u32 = 20_000;
const STANDARD_ERRORS: f64 = 5.0;

#[derive(Deserialize)]
struct Case {
    id: String,
    strategy: Strategy,
    history: Vec<Earlier>,
    state: String,
    actions: Vec<Action>,
    trials: f64,
    share: HashMap<String, f64>,
    fallback_share: f64,
}

#[derive(Deserialize)]
struct Earlier {
    state: String,
    action: Action,
}

/// How often each action is chosen, and then how often by the fallback.
fn shares(case: &Case, strategy: &Strategy) -> (HashMap<String, f64>, f64) {
    let mut offer = case.actions.clone();
    offer.sort_by_key(|action| action.kind);
    let earlier = case.history.iter().map(|step| (&step.state, std::slice::from_ref(&step.action)));
    let (mut catalog, mut interpreter, mut rng) =
        (Catalog::default(), Interpreter::new(strategy), seed::rng(1));
    let (mut shares, mut fallbacks) = (HashMap::new(), 0.0);
    for (step, (state, offer)) in earlier.chain([(&case.state, offer.as_slice())]).enumerate() {
        let actions: Vec<_> = offer.iter().map(|action| catalog.number_of(action)).collect();
        let view = View {
            state: seed::hash(state) as u32,
            actions: &actions,
            consecutive_from: actions.is_sorted_by(|a, b| a + 1 == *b).then_some(actions[0]),
            marks: &vec![Marks::default(); actions.len()],
            bounds: &type_bounds(offer.iter().map(|action| action.kind)),
            facts: catalog.facts(),
        };
        interpreter.arrive(&view);
        if step < case.history.len() {
            interpreter.commit(&view, 0);
            continue;
        }
        for _ in 0..TRIALS {
            let decision = interpreter.consider(&view, &mut rng);
            *shares.entry(offer[decision.index].id.clone()).or_default() += 1.0 / f64::from(TRIALS);
            fallbacks += f64::from(decision.branch.is_none()) / f64::from(TRIALS);
        }
    }
    (shares, fallbacks)
}

#[test]
fn every_recorded_decision_is_matched() {
    let Some(path) = common::reference("testar/decisions.jsonl") else { return };
    let text = std::fs::read_to_string(path).unwrap();
    let cases = serde_json::Deserializer::from_str(&text)
        .into_iter()
        .collect::<Result<Vec<Case>, _>>()
        .unwrap();
    assert!(!cases.is_empty());
    for case in &cases {
        for strategy in [case.strategy.clone(), case.strategy.simplified()] {
            let check = |what: &str, ours: f64, theirs: f64| {
                let both = (ours * f64::from(TRIALS) + theirs * case.trials)
                    / (f64::from(TRIALS) + case.trials);
                let error = ((both * (1.0 - both)).max(0.0)
                    * (1.0 / f64::from(TRIALS) + 1.0 / case.trials))
                    .sqrt();
                let is_close = (ours - theirs).abs() <= STANDARD_ERRORS * error + 1e-6;
                assert!(
                    is_close,
                    "{}, `{strategy}`, {what}: {ours} against TESTAR's {theirs}",
                    case.id
                );
            };
            let (shares, fallbacks) = shares(case, &strategy);
            check("fallback", fallbacks, case.fallback_share);
            for Action { id, .. } in &case.actions {
                let share = |of: &HashMap<String, f64>| of.get(id).copied().unwrap_or(0.0);
                check(id, share(&shares), share(&case.share));
            }
        }
    }
}
