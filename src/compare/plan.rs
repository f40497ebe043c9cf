//! Who is compared, and on how many runs. A run directory keeps it, so that the work can go on.

use std::fmt;
use std::path::Path;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};
use crate::evaluate::{Abilities, Player};
use crate::explore::Script;
use crate::files;
use crate::gui::MAX_ACTIONS;
use crate::store::RunDir;
use crate::strategy::Strategy;
use crate::words::{Namesakes, quoted, shortened};

const FILE: &str = "plan.json";
const VERSION: u32 = 1;
const SEQUENCE_GA: &str = "sequence-ga";
const MAX_CONTENDERS: usize = 50;
const MAX_LENGTHS: usize = 20;
const NAME_WIDTH: usize = 40;

/// A comparison that is yet to be made.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Plan {
    version: u32,
    /// At least two, random among them.
    pub contenders: Vec<Contender>,
    /// Each is compared by itself.
    pub lengths: Vec<Length>,
    /// The runs whose mean score is one sample: a campaign if anyone learns, and otherwise 1.
    pub campaign: u32,
    /// No run starts after this much time.
    #[serde(with = "humantime_serde")]
    pub budget: Option<Duration>,
}

/// One length of run.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Length {
    /// The most actions in a run.
    pub actions: u32,
    /// The runs of each contender, in whole campaigns.
    pub runs: u32,
}

/// One of those compared.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Contender {
    /// For tables and plots.
    pub name: String,
    /// What it is.
    pub entrant: Entrant,
}

/// What can be compared.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Entrant {
    /// One that is ready to run.
    Player(Player),
    /// The best fixed sequence that a genetic algorithm finds.
    SequenceGa {
        /// The runs that it may spend on that.
        runs: u32,
    },
}

impl Entrant {
    /// The sequence GA, if `text` is `sequence-ga`, which gets `usual` runs, or `sequence-ga:runs=N`.
    pub fn sequence_ga(text: &str, usual: u32) -> Result<Option<Self>> {
        let lowered = text.to_lowercase();
        let runs = match lowered.split_once(':').unwrap_or((&lowered, "")) {
            (SEQUENCE_GA, "") => Some(usual),
            (SEQUENCE_GA, rest) => rest.strip_prefix("runs=").and_then(|runs| runs.parse().ok()),
            _ => return Ok(None),
        };
        let runs = runs.filter(|&runs| runs > 0).ok_or_else(|| {
            Error::input(format!("`{text}`: write {SEQUENCE_GA}:runs=N, with N above zero"))
        })?;
        Ok(Some(Self::SequenceGa { runs }))
    }

    fn random() -> Self {
        Self::Player(Player::Strategy(Strategy::random()))
    }

    /// Whether its runs depend on each other.
    pub fn learns(&self) -> bool {
        matches!(self, Self::Player(player) if player.learns())
    }
}

/// As it can be typed.
impl fmt::Display for Entrant {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Player(player) => player.fmt(f),
            Self::SequenceGa { runs } => write!(f, "{SEQUENCE_GA}:runs={runs}"),
        }
    }
}

impl Plan {
    /// Adds random, unless it is among several already, and makes the names short and distinct.
    pub fn new(
        mut contenders: Vec<Contender>,
        mut lengths: Vec<Length>,
        campaign: u32,
        budget: Option<Duration>,
    ) -> Result<Self> {
        if contenders.len() > MAX_CONTENDERS || lengths.len() > MAX_LENGTHS {
            return Err(Error::input(format!(
                "a comparison takes at most {MAX_CONTENDERS} strategies and {MAX_LENGTHS} lengths"
            )));
        }
        if contenders.len() < 2 || contenders.iter().all(|one| one.entrant != Entrant::random()) {
            contenders.push(Contender { name: "random".to_owned(), entrant: Entrant::random() });
        }
        let mut names = Namesakes::default();
        for contender in &mut contenders {
            let name = shortened(&contender.name, NAME_WIDTH);
            contender.name = names.distinct_by(name, |name, number| format!("{name} ({number})"));
        }
        let campaign = if contenders.iter().any(|one| one.entrant.learns()) { campaign } else { 1 };
        lengths.iter_mut().for_each(|length| length.runs = length.runs.next_multiple_of(campaign));
        Ok(Self { version: VERSION, contenders, lengths, campaign, budget })
    }

    /// Refuses contenders that cannot play with these abilities.
    pub fn check(&self, abilities: &Abilities) -> Result<()> {
        self.contenders.iter().try_for_each(|Contender { name, entrant }| {
            let checked = match entrant {
                Entrant::Player(player) => player.check(abilities),
                Entrant::SequenceGa { .. } => Player::Script(Script::default()).check(abilities),
            };
            checked.map_err(|error| Error::input(format!("{name}: {error}")))
        })
    }

    /// The arguments of `evolve compare` that make this plan again, but for the names.
    pub fn arguments(&self) -> String {
        let list = |of: fn(&Length) -> u32| {
            self.lengths.iter().map(|length| of(length).to_string()).collect::<Vec<_>>().join(",")
        };
        let mut words: Vec<_> =
            self.contenders.iter().map(|one| quoted(one.entrant.to_string())).collect();
        words.push(format!("--actions {} --runs {}", list(|it| it.actions), list(|it| it.runs)));
        if self.contenders.iter().any(|one| one.entrant.learns()) {
            words.push(format!("--campaign {}", self.campaign));
        }
        let budget =
            self.budget.map(|budget| quoted(humantime::format_duration(budget).to_string()));
        words.extend(budget.map(|budget| format!("--budget {budget}")));
        words.join(" ")
    }

    /// Where random is among the contenders.
    pub(super) fn baseline(&self) -> usize {
        self.contenders.iter().rposition(|one| one.entrant == Entrant::random()).unwrap_or(0)
    }

    /// The runs that it takes on one application.
    pub(super) fn runs(&self) -> u64 {
        let runs = |length: &Length, contender: &Contender| match contender.entrant {
            Entrant::Player(_) => u64::from(length.runs),
            Entrant::SequenceGa { runs } => u64::from(length.runs) + u64::from(runs),
        };
        let each = |length| self.contenders.iter().map(move |contender| runs(length, contender));
        self.lengths.iter().flat_map(each).sum()
    }

    /// The plan in the run directory `dir`, if that holds a comparison.
    pub fn load(dir: &Path) -> Result<Option<Self>> {
        let path = dir.join(FILE);
        match path.exists().then(|| files::read_versioned::<Self>(&path, VERSION)).transpose()? {
            Some(plan) if !plan.is_sound() => {
                Err(Error::in_file(&path, "holds numbers that no comparison can have"))
            }
            plan => Ok(plan),
        }
    }

    fn is_sound(&self) -> bool {
        let fits = |&Length { actions, runs }: &Length| {
            (1..=MAX_ACTIONS).contains(&actions) && (1..=runs).contains(&self.campaign)
        };
        !self.contenders.is_empty()
            && (1..=MAX_LENGTHS).contains(&self.lengths.len())
            && self.lengths.iter().all(fits)
    }

    /// Writes it into a run directory.
    pub fn save(&self, dir: &RunDir) -> Result<()> {
        files::write_json(&dir.path().join(FILE), self)
    }
}
