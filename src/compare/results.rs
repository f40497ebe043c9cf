//! What a comparison reports, and the file that holds it.

use std::path::Path;

use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use super::{Group, Tally, verdict};
use crate::error::Result;
use crate::files;
use crate::fitness::Scoring;
use crate::stats::{self, KruskalWallis, MannWhitney};
use crate::store::{RunDir, Totals};
use crate::suite::Faults;
use crate::words::counted;

const FILE: &str = "comparison.json";
const VERSION: u32 = 1;

/// The results so far.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Comparison {
    version: u32,
    /// Whether all runs, or all the time, have been spent.
    pub finished: bool,
    /// What it cost.
    #[serde(flatten)]
    pub totals: Totals,
    /// One for each application and length.
    pub sections: Vec<Section>,
    /// Those of all contenders.
    #[serde(flatten)]
    pub faults: Faults,
}

/// All contenders on one application, at one length.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Section {
    /// The application's number, from 1, if there are several.
    pub app: Option<u32>,
    /// The most actions in a run.
    pub actions: u32,
    /// The fitness function's name.
    pub fitness: String,
    /// The runs whose mean score is one sample.
    pub campaign: u32,
    /// In the order in which they were named.
    pub groups: Vec<Group>,
    /// Where random is among them.
    pub random: usize,
    /// Over all groups.
    pub kruskal_wallis: KruskalWallis,
    /// Every two groups.
    pub pairs: Vec<Pair>,
    /// The distinct states of all groups together.
    pub states: usize,
    /// What it all shows, in sentences.
    pub verdict: Vec<String>,
}

/// Two groups against each other.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Pair {
    /// Where they are among the groups.
    pub groups: [usize; 2],
    /// The test, as if there were no other pair.
    #[serde(flatten)]
    pub test: MannWhitney,
    /// Its p-value, corrected for all pairs of the section.
    pub p_holm: f64,
}

impl Section {
    /// Tests the tallies against each other. The one at `random` is the baseline.
    pub fn of(
        tallies: &[&Tally],
        random: usize,
        scoring: &Scoring,
        campaign: u32,
        app: Option<u32>,
    ) -> Self {
        let baseline = tallies[random].summary().mean;
        let samples: Vec<&[f64]> = tallies.iter().map(|tally| tally.scores.as_slice()).collect();
        let states: FxHashSet<_> = tallies.iter().flat_map(|tally| &tally.states).collect();
        let mut section = Self {
            app,
            actions: scoring.actions,
            fitness: scoring.fitness.to_string(),
            campaign,
            groups: tallies.iter().map(|tally| tally.group(scoring.actions, baseline)).collect(),
            random,
            kruskal_wallis: stats::kruskal_wallis(&samples),
            pairs: pairs(&samples),
            states: states.len(),
            verdict: Vec::new(),
        };
        section.verdict = verdict::sentences(&section);
        section
    }

    /// What sets it apart from other sections.
    pub fn title(&self) -> String {
        let app = self.app.map(|app| format!(" on application {app}")).unwrap_or_default();
        format!("{} in runs of {}{app}", self.fitness, counted(self.actions, "action"))
    }
}

fn pairs(samples: &[&[f64]]) -> Vec<Pair> {
    let all = (0..samples.len()).flat_map(|a| (a + 1..samples.len()).map(move |b| [a, b]));
    let tests: Vec<_> =
        all.clone().map(|[a, b]| stats::mann_whitney(samples[a], samples[b])).collect();
    let corrected = stats::holm(&tests.iter().map(|test| test.p).collect::<Vec<_>>());
    all.zip(tests)
        .zip(corrected)
        .map(|((groups, test), p_holm)| Pair { groups, test, p_holm })
        .collect()
}

impl Comparison {
    pub(super) fn new(
        totals: Totals,
        finished: bool,
        sections: Vec<Section>,
        faults: Faults,
    ) -> Self {
        Self { version: VERSION, finished, totals, sections, faults }
    }

    /// The results in the run directory `dir`, if there are any yet.
    pub fn load(dir: &Path) -> Result<Option<Self>> {
        Ok(files::read_result(&dir.join(FILE), VERSION)?.filter(Self::is_sound))
    }

    /// Whether its indexes hold.
    fn is_sound(&self) -> bool {
        let holds = |section: &Section| {
            let indexes = section.pairs.iter().flat_map(|pair| pair.groups);
            indexes.chain([section.random]).all(|at| at < section.groups.len())
        };
        !self.sections.is_empty() && self.sections.iter().all(holds)
    }

    pub(super) fn save(&self, dir: &RunDir) -> Result<()> {
        files::write_json(&dir.path().join(FILE), self)
    }
}
