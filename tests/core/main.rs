//! The language, GP, searches on models, the run directory and spawned testers. Needs Rust alone.

#[path = "../common/mod.rs"]
mod common;

mod breeding;
mod filters;
mod input;
mod language;
mod layers;
mod library;
#[cfg(unix)]
mod mangling;
mod manual;
mod reference;
#[cfg(unix)]
mod resuming;
mod searching;
#[cfg(unix)]
mod spawning;
mod stored;

use strategy_evolver::Strategy;
use strategy_evolver::internals::{
    Breeder, Individual, Language, Node, Op, Params, Primitives, seed,
};

/// Every node of `language`, with a few literals that the built-in editor knows, and an awkward one.
fn primitives(language: Language) -> Primitives {
    let literals = [
        Node::constant(0),
        Node::constant(40),
        Node::constant(100),
        Node::named(Op::Role, "menu"),
        Node::named(Op::Widget, "paste"),
        Node::named(Op::Widget, "a \"b\" \\ (if) # é\n\u{7f}: else"),
    ];
    Primitives::new(Op::of(language), &literals).unwrap()
}

/// A first generation.
fn population(primitives: &Primitives, params: &Params, size: usize, seed: u64) -> Vec<Individual> {
    let mut population = Vec::new();
    Breeder { params, primitives }.populate(&mut population, size, &mut seed::rng(seed));
    population
}

fn random_strategies(language: Language, count: usize) -> Vec<Strategy> {
    let params = Params { initial_depth: (2, 6), grow_probability: 0.5, ..Params::thesis() };
    population(&primitives(language), &params, count, 1)
        .into_iter()
        .map(|member| member.strategy)
        .collect()
}

#[track_caller]
fn strategy(text: &str) -> Strategy {
    text.parse().unwrap_or_else(|error| panic!("{text}\n{error}"))
}
