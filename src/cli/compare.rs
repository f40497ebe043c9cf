//! `evolve compare`: strategies against each other and against random.

use std::path::Path;
use std::time::Duration;

use super::Ending;
use super::app::{self, AppFlags, CampaignFlag, OutputFlags, ScoreFlags};
use super::console::{self, Console, counted, quoted};
use crate::compare::{self, Comparison, Contender, Entrant, Group, Length, Plan};
use crate::config::{self, Config, SearchOptions};
use crate::error::{Error, Result};
use crate::evaluate::Runner;
use crate::report;
use crate::search::Finding;
use crate::stats::KruskalWallis;
use crate::store::RunDir;
use crate::venue::Venue;

const USUAL_RUNS: u32 = 30;
/// Ordelman's thesis repeats each experiment as often.
const USUAL_CAMPAIGNS: u32 = 10;
const MAX_RUNS: u32 = 1_000_000;
/// What the sequence GA may spend if no search is named whose budget it could match.
const USUAL_SEQUENCE_RUNS: u32 = 300;

#[derive(clap::Args)]
#[command(mut_arg("actions", |flag| flag.value_delimiter(',').value_name("N,...")
    .help("The most actions in a run; several lengths are compared side by side [default: 100]")))]
pub struct Compare {
    /// Run directories, files, shipped strategies' names, strategies' texts, or the rivals
    /// q-learning, double-q-learning, qv-learning and sequence-ga. Random is always included
    #[arg(required = true, value_name = "STRATEGY")]
    strategies: Vec<String>,
    /// Runs for each strategy: one number, or one for each length [default: 30, or 10 campaigns if
    /// a learner takes part, or as many as --budget allows]
    #[arg(long, value_name = "N,...", value_delimiter = ',')]
    runs: Vec<u32>,
    /// Start no run after this much time
    #[arg(long, value_name = "TIME", value_parser = humantime::parse_duration)]
    budget: Option<Duration>,
    #[command(flatten)]
    campaign: CampaignFlag,
    #[command(flatten)]
    app: AppFlags,
    #[command(flatten)]
    score: ScoreFlags,
    #[command(flatten)]
    output: OutputFlags,
}

impl Compare {
    pub fn execute(mut self) -> Result<Ending> {
        let named = self.strategies.iter().map(Path::new).find(|path| RunDir::exists(path));
        let contenders = contenders(&self.strategies, named)?;
        let mut lengths = std::mem::take(&mut self.app.actions);
        let mut config = Config { search: SearchOptions::default(), ..self.app.config(named)? };
        self.score.apply(&mut config);
        config.settle_seed();
        lengths.extend(lengths.is_empty().then_some(config.actions));
        for &actions in lengths.iter().rev() {
            config.actions = actions;
            config.validate()?;
        }

        let campaign = self.campaign.runs()?;
        let runs = match self.runs.len() {
            0 if self.budget.is_some() => vec![MAX_RUNS / campaign * campaign],
            0 if contenders.iter().any(|one| one.entrant.learns()) => {
                vec![USUAL_CAMPAIGNS * campaign]
            }
            0 => vec![USUAL_RUNS],
            count if count == 1 || count == lengths.len() => self.runs,
            _ => return Err(Error::input("--runs takes one number, or one for each of --actions")),
        };
        let length = |(actions, &runs)| {
            Ok(Length { actions, runs: config::within("runs", runs, 1, MAX_RUNS)? })
        };
        let lengths =
            lengths.into_iter().zip(runs.iter().cycle()).map(length).collect::<Result<_>>()?;
        let plan = Plan::new(contenders, lengths, campaign, config::checked_budget(self.budget)?)?;
        let venue = Venue::of(&config, Console::shared())?;
        plan.check(&venue.abilities)?;
        let dir = self.output.create(Path::new(app::RUNS), "compare", &config)?;
        carry_out(config, &plan, venue, &dir, self.output.json)
    }
}

/// The sequence GA gets as many runs as the search in `named` spent.
fn contenders(sources: &[String], named: Option<&Path>) -> Result<Vec<Contender>> {
    let finding = named.map(Finding::load).transpose()?.flatten();
    let budget = finding.and_then(|finding| u32::try_from(finding.totals.runs).ok());
    let contender = |source: &String| {
        let entrant = match Entrant::sequence_ga(source, budget.unwrap_or(USUAL_SEQUENCE_RUNS))? {
            Some(entrant) => entrant,
            None => Entrant::Player(config::player_named(source)?),
        };
        let path = Path::new(source);
        let file = path.file_name().filter(|_| path.exists());
        let name = file.map_or_else(|| source.clone(), |name| name.to_string_lossy().into_owned());
        Ok(Contender { name, entrant })
    };
    sources.iter().map(contender).collect()
}

/// Goes on with the comparison in `dir`, under a new `budget` if one is given.
pub fn resume(
    config: Config,
    mut plan: Plan,
    budget: Option<Duration>,
    dir: &RunDir,
    json: bool,
) -> Result<Ending> {
    let is_extended = budget.is_some_and(|new| plan.budget.is_some_and(|old| new > old));
    match Comparison::load(dir.path())? {
        Some(comparison) if comparison.finished && !is_extended => show(&comparison, dir, json),
        _ => {
            plan.budget = config::checked_budget(budget)?.or(plan.budget);
            let venue = Venue::of(&config, Console::shared())?;
            carry_out(config, &plan, venue, dir, json)
        }
    }
}

fn carry_out(
    mut config: Config,
    plan: &Plan,
    venue: Venue,
    dir: &RunDir,
    json: bool,
) -> Result<Ending> {
    plan.save(dir)?;
    let seed = config.settle_seed();
    console::say(format_args!("Comparing on {} (seed {seed})", config.app));
    let work = |runner: &mut Runner| {
        let comparison = compare::compare(plan, &config.scoring(), seed, runner, dir)?;
        report::after_work(dir.path(), &config.subject(), runner.progress().as_ref());
        Ok(comparison)
    };
    let comparison = venue
        .with_runner(dir, work)
        .inspect_err(|error| app::advise_resuming(error, &config, dir))?;
    show(&comparison, dir, json)
}

fn show(comparison: &Comparison, dir: &RunDir, json: bool) -> Result<Ending> {
    #[derive(serde::Serialize)]
    struct Json<'a> {
        run_dir: &'a str,
        /// These two repeat the first section, which is usually the only one.
        groups: &'a [Group],
        kruskal_wallis: KruskalWallis,
        #[serde(flatten)]
        comparison: &'a Comparison,
    }
    let first = &comparison.sections[0];
    match json {
        true => console::print_json(&Json {
            run_dir: &dir.path().to_string_lossy(),
            groups: &first.groups,
            kruskal_wallis: first.kruskal_wallis,
            comparison,
        }),
        false => console::print(summary(comparison, dir.path())),
    }?;
    Ok(Ending::Done)
}

fn summary(comparison: &Comparison, dir: &Path) -> String {
    let mut blocks = Vec::new();
    for section in &comparison.sections {
        let tables =
            [Some(section.score_table()), section.coverage_table(), Some(section.test_table())];
        blocks.extend(tables.iter().flatten().map(ToString::to_string));
    }
    let mut saved = format!("{}. Saved in {}", counted(comparison.totals.runs, "run"), quoted(dir));
    saved.extend(super::report::mention(dir).map(|line| format!("\n{line}")));
    blocks.push(saved);
    for section in &comparison.sections {
        blocks.push(format!("Verdict on {}:\n  {}", section.title(), section.verdict.join("\n  ")));
    }
    format!("\n{}", blocks.join("\n\n"))
}
