//! The options of a search, as flags and in the config file, and their defaults.

use std::path::Path;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::{Config, strategies_named, within};
use crate::error::{Error, Result, did_you_mean};
use crate::evaluate::Abilities;
use crate::gp::{self, Amount, Rates};
use crate::search::{Finding, Limits, Method, Settings};
use crate::strategy::{Language, Op, Strategy, shipped};

/// What a real application gets unless the search is sized some other way.
const DEFAULT_BUDGET: Duration = Duration::from_secs(15 * 60);
/// What a guided search on a model gets.
const DEFAULT_GUIDED_RUNS: u64 = 300;
const DEFAULT_GENERATIONS: u32 = 10;
/// One run for the search, and two each to confirm the winner and random.
const FEWEST_RUNS: u64 = 5;
const MAX_POPULATION: usize = 10_000_000;
const MAX_RUNS_AT_ONCE: u32 = 1_000_000;

/// A named set of defaults.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
pub enum Preset {
    /// What ECJ did in Stoyanov's thesis: the baseline to beat.
    Thesis,
}

/// Whatever is left open gets a default that suits the application.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, clap::Args)]
#[serde(default, deny_unknown_fields)]
#[command(next_help_heading = "Search", about = None, long_about = None)]
pub struct SearchOptions {
    /// How to search [default: guided, or koza with --spawn]
    #[arg(long = "search", value_name = "METHOD", ignore_case = true)]
    pub method: Option<Method>,
    /// The nodes to build from [default: full, or classic with --spawn]
    #[arg(long, ignore_case = true)]
    pub language: Option<Language>,
    /// Nodes to leave out
    #[arg(long, value_name = "NODE", num_args = 1..)]
    pub without: Option<Vec<String>>,
    /// A set of defaults, which other flags override
    #[arg(long, ignore_case = true)]
    pub preset: Option<Preset>,
    /// Strategies in a generation
    #[arg(long, value_name = "N")]
    pub population: Option<usize>,
    /// Generations, or rounds of a guided search
    #[arg(long, value_name = "N")]
    pub generations: Option<u32>,
    /// Runs for a strategy each time it is measured
    #[arg(long, value_name = "N")]
    pub runs: Option<u32>,
    /// The most runs on the application, confirmation included
    #[arg(long, value_name = "N")]
    pub max_runs: Option<u64>,
    /// The most time, such as 90s or 1h [default: 15m on a real application]
    #[arg(long, value_name = "TIME", value_parser = humantime::parse_duration)]
    #[serde(with = "humantime_serde")]
    pub budget: Option<Duration>,
    /// Runs that are started before their results are taken in
    #[arg(long, value_name = "N")]
    pub batch: Option<u32>,
    /// Strategies or run directories to start from, or `none` [default: the shipped ones, if guided]
    #[arg(long, value_name = "STRATEGY", num_args = 1..)]
    pub start_from: Option<Vec<String>>,
    /// The best that pass on unchanged: a number, or a share such as 10%
    #[arg(long, value_name = "AMOUNT")]
    pub elites: Option<Amount>,
    /// The tournament's size: a number, or a share of the population such as 70%
    #[arg(long, value_name = "AMOUNT")]
    pub tournament: Option<Amount>,
    /// Weights of crossover, reproduction, all-nodes, one-node, subtree, insert and hoist, such as
    /// crossover=0.95,subtree=0.05
    #[arg(long, value_name = "NAME=WEIGHT,...")]
    pub rates: Option<Rates>,
    /// Every other parameter of breeding.
    #[arg(skip)]
    pub breeding: Option<gp::Params>,
}

impl SearchOptions {
    /// Takes over whatever `other` sets.
    pub fn override_with(&mut self, other: Self) {
        macro_rules! each {
            ($($field:ident),*) => {
                let Self { $($field),* } = other;
                $(self.$field = $field.or(self.$field.take());)*
            };
        }
        each!(
            method,
            language,
            without,
            preset,
            population,
            generations,
            runs,
            max_runs,
            budget,
            batch,
            start_from,
            elites,
            tournament,
            rates,
            breeding
        );
    }

    /// The limits as far as they are set.
    pub fn limits(&self) -> Limits {
        Limits { generations: self.generations, max_runs: self.max_runs, budget: self.budget }
    }

    fn settle_limits(&mut self, method: Method, abilities: &Abilities) -> Result<Limits> {
        // Once a search has begun, its breeding is settled, and `resume` may take this limit away.
        if self.preset.is_some() && self.breeding.is_none() {
            self.generations.get_or_insert(DEFAULT_GENERATIONS);
        }
        if self.limits() == Limits::default() {
            match (abilities.simulated, method, self.population) {
                _ if self.preset.is_some() => self.generations = Some(DEFAULT_GENERATIONS),
                (true, Method::Guided, _) => {
                    self.max_runs = Some(DEFAULT_GUIDED_RUNS * u64::from(abilities.apps))
                }
                (false, _, None) | (false, Method::Guided, _) => self.budget = Some(DEFAULT_BUDGET),
                _ => self.generations = Some(DEFAULT_GENERATIONS),
            }
        }
        within("generations", self.generations.unwrap_or(1), 1, u32::MAX)?;
        let fewest = FEWEST_RUNS * u64::from(abilities.apps);
        within("max-runs", self.max_runs.unwrap_or(fewest), fewest, u32::MAX.into())?;
        super::checked_budget(self.budget)?;
        Ok(self.limits())
    }

    fn settle_ops(&mut self, language: Language) -> Result<Vec<Op>> {
        // ECJ's function set had every classic node but this one.
        let lacking = self.preset.map(|_| Op::Escape.row().name.to_owned());
        let without = self.without.get_or_insert_with(|| lacking.into_iter().collect());
        let names = || Op::ALL.iter().map(|op| op.row().name);
        if let Some(unknown) = without.iter().find(|name| !names().any(|known| known == *name)) {
            let hint = did_you_mean(unknown, names());
            return Err(Error::input(format!("--without: there is no node `{unknown}`{hint}")));
        }
        Ok(Op::of(language)
            .filter(|op| !without.iter().any(|name| name == op.row().name))
            .collect())
    }

    /// Reads the starting strategies, and keeps their text, since their files may change or go.
    fn settle_start(
        &mut self,
        method: Method,
        ops: &[Op],
        language: Language,
    ) -> Result<Vec<Strategy>> {
        let mut strategies = Vec::new();
        match &self.start_from {
            None if method == Method::Guided => {
                let is_allowed = |strategy: &Strategy| strategy.uses_only(ops);
                strategies.extend(shipped::all().map(|(_, strategy)| strategy).filter(is_allowed));
            }
            sources => {
                for source in
                    sources.iter().flatten().filter(|source| !source.eq_ignore_ascii_case("none"))
                {
                    strategies.extend(strategies_named(source)?);
                }
            }
        }
        if let Some(op) = strategies
            .iter()
            .find_map(Strategy::beyond_classic)
            .filter(|_| language == Language::Classic)
        {
            return Err(Error::input(format!(
                "--start-from: the classic language has no `{}`",
                op.row().name
            )));
        }
        self.start_from = Some(strategies.iter().map(Strategy::to_string).collect());
        Ok(strategies)
    }

    fn settle_breeding(&mut self) -> Result<gp::Params> {
        let default = if self.preset.is_some() { gp::Params::thesis } else { gp::Params::default };
        let breeding = self.breeding.get_or_insert_with(default);
        breeding.elites = self.elites.take().unwrap_or(breeding.elites);
        breeding.tournament = self.tournament.take().unwrap_or(breeding.tournament);
        breeding.rates = self.rates.take().unwrap_or(breeding.rates);
        breeding.validate().map(|()| breeding.clone())
    }
}

impl Config {
    /// Gives the search that is stored in `dir` the new `limits`, if any are set. Gives its result
    /// if there is then nothing left to do.
    pub fn extend_search(&mut self, dir: &Path, limits: Limits) -> Result<Option<Finding>> {
        let options = &mut self.search;
        if options.method.is_none() {
            let problem = "holds no search or comparison, so there is nothing to resume";
            return Err(Error::in_file(dir, problem));
        }
        // New limits replace all the old ones, one of which has usually been reached.
        if limits != Limits::default() {
            Limits {
                generations: options.generations,
                max_runs: options.max_runs,
                budget: options.budget,
            } = limits;
        }
        Ok(Finding::load(dir)?.filter(|finding| finding.covers(&options.limits())))
    }

    /// The search that this config asks for. Every default that is taken is written into the config,
    /// so that a stored search goes on as it began, whatever later releases would choose.
    pub fn settle_search(&mut self, abilities: &Abilities) -> Result<Settings> {
        let (seed, scoring) = (self.settle_seed(), self.scoring());
        let options = &mut self.search;
        let thesis = options.preset == Some(Preset::Thesis);
        let modern = abilities.traces && !thesis;
        let method =
            *options.method.get_or_insert(if modern { Method::Guided } else { Method::Koza });
        let language = *options.language.get_or_insert(if modern {
            Language::Full
        } else {
            Language::Classic
        });
        if !abilities.traces && (method == Method::Guided || language == Language::Full) {
            return Err(Error::input(
                "a spawned tester knows only the classic language and leaves no traces, \
                 so --language full and --search guided do not work with it",
            ));
        }
        let limits = options.settle_limits(method, abilities)?;
        let ops = options.settle_ops(language)?;
        let (population, runs, batch) = match (method, abilities.simulated) {
            (Method::Guided, _) => (120, 3, 24),
            (_, true) => (100, 5, 8192),
            (_, false) if thesis => (100, 5, 128),
            (_, false) => (20, 2, 128),
        };
        Ok(Settings {
            method,
            scoring,
            seed,
            limits,
            start_from: options.settle_start(method, &ops, language)?,
            ops,
            population: within(
                "population",
                *options.population.get_or_insert(population),
                1,
                MAX_POPULATION,
            )?,
            runs: within("runs", *options.runs.get_or_insert(runs), 1, MAX_RUNS_AT_ONCE)?,
            batch: within("batch", *options.batch.get_or_insert(batch), 1, MAX_RUNS_AT_ONCE)?,
            breeding: options.settle_breeding()?,
            pooling: !thesis,
            // A spawned tester may give the nodes other meanings, as the 2020 TESTAR does.
            simplify: abilities.traces,
        })
    }
}
