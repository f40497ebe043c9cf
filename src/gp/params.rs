//! The rates and limits of breeding.

use std::str::FromStr;

use rand::RngExt;
use serde::{Deserialize, Serialize};

use crate::error::{Error, Result, nearest};
use crate::seed::Rng;
use crate::strategy::MAX_NODES;

/// The deepest that breeding may be allowed to go.
const DEPTH_LIMIT: u32 = 64;
/// The deepest tree that may be built at random. Their size is exponential in this.
const BUILD_LIMIT: u32 = 12;

/// How trees are built, selected and varied. A lone leaf has depth 1.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Params {
    /// How many of the best pass on unchanged.
    pub elites: Amount,
    /// How many are drawn, with replacement, for each tournament. A fraction is a chance of one more.
    pub tournament: Amount,
    /// How often each operator is used.
    pub rates: Rates,
    /// Where in a tree the operators work.
    pub node_choice: NodeChoice,
    /// The range of depth limits in the first generation.
    pub initial_depth: (u32, u32),
    /// The share of first-generation trees that may stop short of their limit.
    pub grow_probability: f64,
    /// How often a first-generation tree is drawn again because it is there already.
    pub duplicate_retries: u32,
    /// The range of depth limits for the subtrees that mutation grows.
    pub mutation_depth: (u32, u32),
    /// The deepest that a child may be.
    pub max_depth: u32,
    /// The largest that a tree may be bred.
    pub max_nodes: usize,
    /// How often crossover looks for points that fit, before it copies the parents.
    pub crossover_tries: u32,
}

impl Default for Params {
    fn default() -> Self {
        Self {
            elites: Amount::Percent(10.0),
            tournament: Amount::Count(4.0),
            rates: Rates {
                crossover: 0.15,
                reproduction: 0.02,
                all_nodes: 0.03,
                one_node: 0.2,
                subtree: 0.2,
                insert: 0.3,
                hoist: 0.1,
            },
            node_choice: NodeChoice { terminals: 0.0, nonterminals: 0.0, root: 0.05 },
            initial_depth: (2, 5),
            mutation_depth: (1, 3),
            max_nodes: 40,
            crossover_tries: 10,
            ..Self::thesis()
        }
    }
}

impl Params {
    /// The values of the `test.params` that Stoyanov's thesis gave to ECJ.
    pub fn thesis() -> Self {
        Self {
            elites: Amount::Count(10.0),
            tournament: Amount::Count(15.0),
            rates: Rates {
                crossover: 0.2,
                reproduction: 0.2,
                all_nodes: 0.2,
                one_node: 0.2,
                subtree: 0.2,
                insert: 0.0,
                hoist: 0.0,
            },
            node_choice: NodeChoice { terminals: 0.3, nonterminals: 0.4, root: 0.3 },
            initial_depth: (1, 8),
            grow_probability: 0.7,
            duplicate_retries: 100,
            mutation_depth: (1, 9),
            max_depth: 17,
            max_nodes: MAX_NODES,
            crossover_tries: 1,
        }
    }

    /// The number of elites in a population of `size`. One place is always left for a child.
    pub fn elite_count(&self, size: usize) -> usize {
        (self.elites.of(size).ceil() as usize).min(size.saturating_sub(1))
    }

    /// Refuses values that breeding cannot work with.
    pub fn validate(&self) -> Result<()> {
        let is_range = |(low, high): (u32, u32)| 1 <= low && low <= high && high <= BUILD_LIMIT;
        let is_weight = |weight: f64| weight.is_finite() && weight >= 0.0;
        let weights = self.rates.weights().map(|(_, weight)| weight);
        let NodeChoice { terminals, nonterminals, root } = self.node_choice;
        let shares = [terminals, nonterminals, root];
        let complaint = if !is_range(self.initial_depth) || !is_range(self.mutation_depth) {
            format!(
                "initial_depth and mutation_depth must be rising ranges within 1 to {BUILD_LIMIT}"
            )
        } else if !(self.initial_depth.1..=DEPTH_LIMIT).contains(&self.max_depth) {
            format!("max_depth must lie between the highest initial depth and {DEPTH_LIMIT}")
        } else if !(1..=MAX_NODES).contains(&self.max_nodes) {
            format!("max_nodes must lie between 1 and {MAX_NODES}")
        } else if !(0.0..=1.0).contains(&self.grow_probability) {
            "grow_probability must lie between 0 and 1".to_owned()
        } else if !weights.into_iter().all(is_weight) || weights.iter().sum::<f64>() == 0.0 {
            "rates must be 0 or more, and at least one must be above 0".to_owned()
        } else if !shares.into_iter().all(is_weight) || shares.iter().sum::<f64>() > 1.0 + 1e-9 {
            "the shares of node_choice must be 0 or more, and add up to at most 1".to_owned()
        } else if !is_weight(self.elites.of(100)) {
            "elites must be 0 or more".to_owned()
        } else if !is_weight(self.tournament.of(100) - 1.0) {
            "a tournament must be at least 1, or 1%".to_owned()
        } else {
            return Ok(());
        };
        Err(Error::Input(complaint))
    }
}

/// A number of individuals. On the command line, `15` or `70%`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Amount {
    /// That many.
    Count(f64),
    /// That share of the population.
    Percent(f64),
}

impl Amount {
    /// The number, in a population of `size`.
    pub fn of(self, size: usize) -> f64 {
        match self {
            Self::Count(count) => count,
            Self::Percent(percent) => percent * size as f64 / 100.0,
        }
    }
}

impl FromStr for Amount {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let amount = match text.strip_suffix('%') {
            Some(percent) => percent.trim().parse().map(Self::Percent),
            None => text.parse().map(Self::Count),
        };
        amount.map_err(|_| Error::input("expected a number such as 15, or a share such as 70%"))
    }
}

/// The chances of choosing a point of each sort. What is left of 1 goes to any node.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct NodeChoice {
    /// A leaf.
    pub terminals: f64,
    /// A node with operands, or the root if there is none.
    pub nonterminals: f64,
    /// The root.
    pub root: f64,
}

macro_rules! operators {
    ($($operator:ident $field:ident $doc:literal;)*) => {
        /// A way to make children.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Operator { $(#[doc = $doc] $operator,)* }

        /// The weight of each operator; those left out have none. On the command line,
        /// `crossover=0.9,subtree=0.1`.
        #[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
        #[serde(default, deny_unknown_fields)]
        pub struct Rates { $(#[doc = $doc] pub $field: f64,)* }

        impl Rates {
            const NAMES: &[&str] = &[$(stringify!($field)),*];

            fn weights(&self) -> [(Operator, f64); Self::NAMES.len()] {
                [$((Operator::$operator, self.$field)),*]
            }

            fn named(&mut self, name: &str) -> Option<&mut f64> {
                match name {
                    $(stringify!($field) => Some(&mut self.$field),)*
                    _ => None,
                }
            }
        }
    };
}

operators! {
    Crossover crossover "Two parents swap subtrees, which gives two children.";
    Reproduction reproduction "An unchanged copy.";
    AllNodes all_nodes "Every node of a subtree is drawn anew; the shape stays.";
    OneNode one_node "One node is drawn anew; its operands stay.";
    Subtree subtree "A subtree is replaced by a newly grown one.";
    Insert insert "A subtree becomes an operand of a new node, such as the `else` of a `pick`.";
    Hoist hoist "A subtree is replaced by a part of itself.";
}

impl Rates {
    pub(super) fn draw(&self, rng: &mut Rng) -> Operator {
        let weights = self.weights();
        let mut left = rng.random::<f64>() * weights.iter().map(|(_, weight)| weight).sum::<f64>();
        let drawn = weights.iter().find(|(_, weight)| {
            left -= weight;
            left < 0.0
        });
        drawn.map_or(Operator::Reproduction, |(operator, _)| *operator)
    }
}

impl FromStr for Rates {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let mut rates = Self::default();
        for entry in text.split(',') {
            let parsed = entry
                .split_once('=')
                .and_then(|(name, weight)| Some((name, weight.trim().parse().ok()?)));
            let (name, weight) =
                parsed.ok_or_else(|| Error::input(format!("`{entry}` is not NAME=NUMBER")))?;
            let name = name.trim().to_lowercase().replace('-', "_");
            *rates.named(&name).ok_or_else(|| {
                let known = nearest(&name, Self::NAMES.iter().copied())
                    .map_or(Self::NAMES.join(", "), str::to_owned);
                Error::input(format!("there is no operator `{name}`; try {known}"))
            })? = weight;
        }
        Ok(rates)
    }
}
