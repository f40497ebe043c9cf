//! ECJ's parameter files, and the `evolution.properties` with which ECJ drove TESTAR in 2020.

mod breeding;
mod database;
mod functions;
pub mod properties;

use std::path::Path;

use self::database::{Database, Entry};
use super::{Config, Preset, SearchOptions};
use crate::error::Result;
use crate::gp::Params;
use crate::strategy::{Language, Op};

/// The most searches that `jobs` may ask for.
const MOST_JOBS: u32 = 1000;

/// Keys for which evolve has one behaviour, and the value that means it.
const FIXED: [(&str, &str); 20] = [
    ("state", "ec.simple.SimpleEvolutionState"),
    ("init", "ec.gp.GPInitializer"),
    ("finish", "ec.simple.SimpleFinisher"),
    ("exch", "ec.simple.SimpleExchanger"),
    ("breed", "ec.simple.SimpleBreeder"),
    ("breed.reevaluate-elites.0", "false"),
    ("eval", "ec.simple.SimpleEvaluator"),
    ("pop", "ec.Population"),
    ("pop.subpops", "1"),
    ("pop.subpop.0", "ec.Subpopulation"),
    ("pop.subpop.0.species", "ec.gp.GPSpecies"),
    ("pop.subpop.0.species.fitness", "ec.gp.koza.KozaFitness"),
    ("pop.subpop.0.species.ind", "ec.gp.GPIndividual"),
    ("pop.subpop.0.species.ind.numtrees", "1"),
    ("pop.subpop.0.species.ind.tree.0", "ec.gp.GPTree"),
    ("gp.tc.size", "1"),
    ("gp.tc.0", "ec.gp.GPTreeConstraints"),
    ("gp.fs.size", "1"),
    ("gp.fs.0", "ec.gp.GPFunctionSet"),
    ("gp.type.s.size", "0"),
];

/// Keys, each with all below it, that do not change which strategies are bred: output, threads,
/// checkpoints, the Java problem class, names, and declarations that the function set does not use.
const HARMLESS: &str = "stat silent verbosity flush store nostore print-params print-used-params \
    print-unused-params print-accessed-params print-unaccessed-params print-all-params gp.tree \
    breedthreads evalthreads seed checkpoint checkpoint-modulo checkpoint-prefix \
    checkpoint-directory quit-on-run-complete eval.problem gp.problem gp.adf-stack gp.type.a gp.nc \
    gp.fs.0.func gp.fs.0.name gp.tc.0.name gp.tc.0.fset pop.subpop.0.species.ind.tree.0.tc";

/// What a parameter file says of a search. What it leaves open is as in the thesis.
#[derive(Clone, Debug, PartialEq)]
pub struct Parameters {
    /// Building, selection and breeding.
    pub breeding: Params,
    /// The size of the population.
    pub population: Option<usize>,
    /// The number of generations, the first included.
    pub generations: Option<u32>,
    /// The function set.
    pub nodes: Option<Vec<Op>>,
    /// The seed, unless it is the time.
    pub seed: Option<u64>,
    /// How many independent searches to make.
    pub jobs: u32,
}

impl Parameters {
    /// Makes the search of `config` the thesis's, with these values on top.
    pub fn apply(self, config: &mut Config) {
        let without = self.nodes.map(|nodes| {
            let lacking = Op::of(Language::Classic).filter(|node| !nodes.contains(node));
            lacking.map(|node| node.row().name.to_owned()).collect()
        });
        config.seed = config.seed.or(self.seed);
        config.search.override_with(SearchOptions {
            preset: Some(Preset::Thesis),
            population: self.population,
            generations: self.generations,
            breeding: Some(self.breeding),
            without,
            ..SearchOptions::default()
        });
    }

    /// Reads `file` and its parents, with the `key=value` `overrides` on top.
    pub fn load(file: Option<&Path>, overrides: &[String]) -> Result<Self> {
        let database = Database::load(file, overrides)?;
        for (key, value) in FIXED {
            require(database.get(key), value)?;
        }
        let seed = database.get("seed.0").filter(|seed| !seed.value.eq_ignore_ascii_case("time"));
        let parameters = Self {
            breeding: breeding::read(&database)?,
            population: database.of(&subpopulation(), "size").map(Entry::integer).transpose()?,
            generations: database.get("generations").map(Entry::integer).transpose()?,
            nodes: functions::read(&database)?,
            seed: seed.map(Entry::integer::<i64>).transpose()?.map(|seed| seed as u64),
            jobs: database.get("jobs").map_or(Ok(1), jobs)?,
        };
        database.refuse_others(|key| {
            let is_below = |base: &str| {
                key.strip_prefix(base).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
            };
            HARMLESS.split(' ').any(is_below) || breeding::idle_bases(&database).any(is_below)
        })?;
        Ok(parameters)
    }
}

fn jobs(entry: &Entry) -> Result<u32> {
    let jobs = Some(entry.integer()?).filter(|jobs| (1..=MOST_JOBS).contains(jobs));
    jobs.ok_or_else(|| entry.error(format!("must be from 1 to {MOST_JOBS}")))
}

fn subpopulation() -> [String; 2] {
    ["pop.subpop.0", "ec.subpop"].map(String::from)
}

/// Refuses a setting other than `value`.
fn require(entry: Option<&Entry>, value: &str) -> Result<()> {
    match entry.filter(|entry| !entry.value.trim_end_matches(".0").eq_ignore_ascii_case(value)) {
        Some(entry) => Err(entry.error(format!("evolve supports only {value}"))),
        None => Ok(()),
    }
}
