//! What a search reports, and the files that hold it.

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::Limits;
use crate::error::{Error, Result};
use crate::files::{self, MIB};
use crate::store::{self, RunDir, Totals};
use crate::strategy::Strategy;
use crate::table::Table;

const RESULT: &str = "result.json";
const RANKING: &str = "top.json";
const RANKING_VERSION: u32 = 1;
const HISTORY: &str = "generations.csv";
/// How many of the best strategies are kept.
pub(super) const TOP: usize = 10;

/// Why a search ended.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Stop {
    /// It completed its generations.
    Generations,
    /// It spent its runs.
    Runs,
    /// It spent its time.
    Time,
    /// More runs had stopped helping.
    Plateau,
}

/// The result of a finished search.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Finding {
    /// The format's version.
    pub(crate) version: u32,
    /// The fitness function's name.
    pub fitness: String,
    /// What it cost.
    #[serde(flatten)]
    pub totals: Totals,
    /// The winner.
    pub best: Measured,
    /// The baseline.
    pub random: Measured,
    /// Generations, or rounds of a guided search.
    pub generations: u32,
    /// In a guided search, the rank correlation of the learned model's scores with the real ones.
    pub agreement: Option<f64>,
    /// Why it ended.
    pub stop: Stop,
    /// The limits that it ran under.
    pub(crate) limits: Limits,
}

/// A strategy on fresh runs that took no part in selection.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Measured {
    /// The strategy.
    pub strategy: Strategy,
    /// The mean of `scores`.
    pub mean_score: f64,
    /// The 95% interval of that mean.
    pub ci95: [f64; 2],
    /// One for each run, or for each trial over several applications.
    pub scores: Vec<f64>,
    /// Traces of those runs, by their names in the run directory.
    pub traces: Vec<String>,
}

impl Finding {
    pub(super) const VERSION: u32 = 1;

    /// The result in the run directory `dir`, if its search has finished.
    pub fn load(dir: impl AsRef<Path>) -> Result<Option<Self>> {
        files::read_result(&dir.as_ref().join(RESULT), Self::VERSION)
    }

    /// Whether a search under `limits` has nothing to add to this result.
    pub(crate) fn covers(&self, limits: &Limits) -> bool {
        self.limits == *limits
            || limits.generations.is_some_and(|generations| {
                generations <= self.generations && self.stop == Stop::Generations
            })
            || limits.max_runs.is_some_and(|runs| runs <= self.totals.runs)
            || limits.budget.is_some_and(|budget| budget.as_secs_f64() <= self.totals.seconds)
    }

    pub(super) fn save(&self, dir: &RunDir) -> Result<()> {
        files::write_json(&dir.path().join(RESULT), self)
    }
}

/// One of the best strategies, as the search saw it. These runs chose it, so they flatter it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Ranked {
    /// The strategy.
    pub strategy: Strategy,
    /// Its mean score.
    pub mean_score: f64,
    /// Over how many runs.
    pub runs: u32,
}

#[derive(Serialize, Deserialize)]
struct Ranking {
    version: u32,
    strategies: Vec<Ranked>,
}

/// The best strategies of the search in `dir`, best first and at least one.
pub fn load_ranking(dir: &Path) -> Result<Vec<Ranked>> {
    let path = dir.join(RANKING);
    let read = || files::read_versioned::<Ranking>(&path, RANKING_VERSION);
    (path.exists().then(read).transpose()?.map(|ranking| ranking.strategies))
        .filter(|strategies| !strategies.is_empty())
        .ok_or_else(|| Error::in_file(dir, "no search has measured a strategy here yet"))
}

/// A generation, or a round of a guided search: a row of `generations.csv`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Generation {
    /// Its number, from 0.
    pub generation: u32,
    /// Runs asked of the application up to its end.
    pub runs: u64,
    /// The best strategy's score.
    pub best: f64,
    /// The elites' mean score.
    pub elite_mean: f64,
    /// The mean score of all that were measured.
    pub mean: f64,
    /// Random's score, where it has been measured.
    pub random: Option<f64>,
    /// The mean number of nodes.
    pub mean_size: f64,
    /// The rank correlation of the learned model's scores with the real ones.
    pub agreement: Option<f64>,
    /// The best strategy.
    pub strategy: Strategy,
}

/// As a line of progress.
impl std::fmt::Display for Generation {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "generation {}: best {:.1}", self.generation + 1, self.best)?;
        match self.random {
            Some(random) if random > 0.0 => {
                write!(f, ", random {random:.1} ({:.2}x)", self.best / random)
            }
            _ => Ok(()),
        }
    }
}

/// Whether the search in `dir` has come far enough to have a ranking and a history.
pub fn has_standings(dir: &Path) -> bool {
    [RANKING, HISTORY].iter().all(|name| dir.join(name).exists())
}

/// The generations of the search in `dir`.
pub fn load_history(dir: &Path) -> Result<Vec<Generation>> {
    let path = dir.join(HISTORY);
    let text = files::read_text(&path, 1024 * MIB)?;
    // The headings come with the first generation.
    if text.is_empty() {
        return Ok(Vec::new());
    }
    let table = Table::parse(&path, &text)?;
    let generation = |row| {
        let unreadable = |error| table.wrong(row, "strategy", format!("is unreadable: {error}"));
        Ok(Generation {
            generation: table.count(row, "generation")?,
            runs: table.count(row, "runs")?,
            best: table.number(row, "best")?,
            elite_mean: table.number(row, "elite_mean")?,
            mean: table.number(row, "mean")?,
            random: table.optional_number(row, "random")?,
            mean_size: table.number(row, "mean_size")?,
            agreement: table.optional_number(row, "agreement")?,
            strategy: table.text(row, "strategy")?.parse().map_err(unreadable)?,
        })
    };
    table.rows().map(generation).collect()
}

pub(super) fn save_standings(
    dir: &RunDir,
    ranking: &[Ranked],
    history: &[Generation],
) -> Result<()> {
    let Some(best) = ranking.first() else { return Ok(()) };
    dir.write(store::BEST, best.strategy.to_ron())?;
    files::write_json(
        &dir.path().join(RANKING),
        &Ranking { version: RANKING_VERSION, strategies: ranking.to_vec() },
    )?;
    let mut csv = csv::Writer::from_writer(Vec::new());
    history.iter().for_each(|row| csv.serialize(row).expect("a row is flat, and memory takes it"));
    dir.write(HISTORY, csv.into_inner().expect("memory takes it"))
}
