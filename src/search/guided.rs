//! Guided search: evolve on a model learned from the runs so far, race the most promising strategies
//! on the application, learn again.

mod field;
mod knowledge;
mod lure;
mod think;

use std::time::Instant;

use serde::{Deserialize, Serialize};

use super::lab::{Lab, Request};
use super::{Generation, Limits, Ranked, Searcher, Settings, Stop};
use crate::error::Result;
use crate::seed;
use crate::strategy::Strategy;
use field::Field;
use knowledge::Knowledge;
use think::Thinker;

/// Strategies that are run only for what their traces teach. Of these only random can win.
const PROBES: [&str; 4] = [
    "random-action",
    "pick untried-here and of-type click-action else random-action",
    "pick empty-field else pick submit and untried-here else pick untried else random-action",
    "pick just-appeared and untried else pick untried-here else random-action",
];
/// The first probes take at most one part in this many of the budget.
const PROBE_SHARE: u32 = 4;
/// From this share of the budget on, most runs go to telling the leaders apart.
const ENDGAME: f64 = 0.75;
/// Below this rank correlation with the real scores, the learned model is not trusted to choose alone.
const POOR_AGREEMENT: f64 = 0.3;
/// The search stops after this many rounds in which no strategy beat the leader by `NOTABLE_GAIN`.
const PATIENCE: u32 = 6;
const NOTABLE_GAIN: f64 = 1.015;

#[derive(Default, Serialize, Deserialize)]
pub struct Guided {
    field: Field,
    /// Every request so far, from which the traces are found again on resuming.
    raced: Vec<Request>,
    /// The next race. It is saved before it starts, so that a resumed search asks for the same runs.
    planned: Vec<Request>,
    /// The best strategies on the last learned model, from which the next evolution starts.
    survivors: Vec<Strategy>,
    /// The last strategy to take the lead by a notable gain, and the rounds since.
    record_holder: Option<(Strategy, u32)>,
    /// The limits under which the search stopped for lack of progress. New limits give it new patience.
    gave_up_under: Option<Limits>,
    history: Vec<Generation>,
    #[serde(skip)]
    knowledge: Option<Knowledge>,
}

impl Searcher for Guided {
    fn step(&mut self, settings: &Settings, lab: &mut Lab) -> Result<Option<Stop>> {
        if self.planned.is_empty()
            && let Some(stop) = self.reason_to_stop(settings, lab)
        {
            return Ok(Some(stop));
        }
        let mut knowledge = match self.knowledge.take() {
            Some(knowledge) => knowledge,
            None => Knowledge::recall(&self.raced, lab)?,
        };
        match (self.planned.is_empty(), self.raced.is_empty()) {
            (true, true) => self.plan_probes(settings, lab),
            (true, false) => self.plan_race(settings, lab, &knowledge)?,
            (false, _) => self.race(settings, lab, &mut knowledge)?,
        }
        self.knowledge = Some(knowledge);
        Ok(None)
    }

    fn ranking(&self) -> Vec<Ranked> {
        self.field.ranking()
    }

    fn history(&self) -> &[Generation] {
        &self.history
    }
}

impl Guided {
    /// Whether a search under `settings` could have made these requests.
    pub fn is_sound(&self, settings: &Settings) -> bool {
        self.raced.iter().chain(&self.planned).all(|request| request.trials <= settings.runs)
    }

    fn reason_to_stop(&mut self, settings: &Settings, lab: &Lab) -> Option<Stop> {
        if settings.limits.generations.is_some_and(|all| self.history.len() as u32 >= all) {
            return Some(Stop::Generations);
        }
        if let Some((_, rounds)) =
            self.record_holder.as_mut().filter(|(_, rounds)| *rounds >= PATIENCE)
        {
            if *self.gave_up_under.get_or_insert(settings.limits) == settings.limits {
                return Some(Stop::Plateau);
            }
            (*rounds, self.gave_up_under) = (0, None);
        }
        lab.exhausted()
    }

    /// How many strategies the next race has room for, at `settings.runs` trials each.
    fn places(settings: &Settings, lab: &Lab) -> usize {
        let trials = lab.trials_left().min((settings.batch / lab.apps()).into());
        (trials.div_ceil(settings.runs.into()) as usize).clamp(1, settings.population)
    }

    fn plan_probes(&mut self, settings: &Settings, lab: &Lab) {
        let affordable = lab.trials_left() / u64::from(PROBE_SHARE) / PROBES.len() as u64;
        let count = Self::places(settings, lab)
            .min(PROBES.len())
            .min(lab.trials_left().div_ceil(PROBE_SHARE.into()) as usize);
        self.plan(settings, probes().take(count), affordable.clamp(1, settings.runs.into()) as u32);
    }

    fn plan_race(&mut self, settings: &Settings, lab: &Lab, knowledge: &Knowledge) -> Result<()> {
        let places = Self::places(settings, lab);
        if !knowledge.has_start() {
            self.plan(settings, probes().take(places), settings.runs);
            return Ok(());
        }
        lab.runner.progress().status(&match self.history.last() {
            Some(row) => format!("{row}; learning"),
            None => "learning from the first runs".to_owned(),
        });
        let mut thinker = Thinker::new(settings, lab, knowledge, self.raced.len() as u64)?;
        let leaders = self.field.leaders(3);
        let lures = knowledge.lures(leaders.first(), settings);
        let start = [&self.survivors, &leaders, &lures, &settings.start_from]
            .into_iter()
            .flatten()
            .cloned();
        let promising = thinker.evolve(start.collect())?;

        // Without a faulty trace there is nothing to learn a fault from, so keep looking broadly.
        let hunting = if Self::is_hunting(settings, knowledge) { places / 2 } else { 0 };
        let places = places - hunting;
        let is_poor = self.field.agreement().is_some_and(|agreement| agreement < POOR_AGREEMENT);
        let newcomers = match self.history.is_empty() {
            true => places,
            false if self.share_spent(settings, lab) >= ENDGAME => places / 4,
            false => (places * 5).div_ceil(8),
        };
        let mut entrants = match is_poor {
            true => self.field.unraced(thinker.vary(&leaders)?, newcomers / 2),
            false => Vec::new(),
        };
        entrants.extend(self.field.unraced(promising.clone(), newcomers - entrants.len()));
        let predictions =
            thinker.predict(self.field.strategies().chain(&entrants).cloned().collect())?;

        // Nothing below can fail, so an interrupted step leaves no trace.
        self.field.foresee(predictions);
        let contenders = self.field.contenders((places - entrants.len()).min(4));
        let rerun = contenders.iter().cycle().take(places - entrants.len()).cloned();
        let hunters =
            [Strategy::random()].into_iter().cycle().zip(probes().cycle()).flat_map(<[_; 2]>::from);
        let all: Vec<_> = entrants.into_iter().chain(rerun).chain(hunters.take(hunting)).collect();
        self.plan(
            settings,
            if all.is_empty() { vec![Strategy::random()] } else { all },
            settings.runs,
        );
        self.survivors = promising;
        Ok(())
    }

    fn plan(
        &mut self,
        settings: &Settings,
        strategies: impl IntoIterator<Item = Strategy>,
        trials: u32,
    ) {
        let request = |(strategy, number)| Request {
            strategy,
            seed: seed::derive(settings.seed, "race", number),
            trials,
        };
        self.planned = strategies.into_iter().zip(self.raced.len() as u64..).map(request).collect();
    }

    fn race(
        &mut self,
        settings: &Settings,
        lab: &mut Lab,
        knowledge: &mut Knowledge,
    ) -> Result<()> {
        let is_first = self.raced.is_empty();
        if is_first {
            let now = Instant::now();
            lab.deadline =
                lab.deadline.map(|end| now + end.saturating_duration_since(now) / PROBE_SHARE);
        }
        let mut requests = self.planned.clone();
        let samples = lab.measure(&mut requests, true)?;
        for (sample, request) in samples.into_iter().zip(&requests) {
            sample.traces.iter().for_each(|(app, trace)| knowledge.add(*app, trace));
            let is_probe = probes().skip(1).any(|probe| probe == request.strategy);
            self.field.record(&request.strategy, &sample, is_probe);
        }
        self.planned.clear();
        self.raced.extend(requests);
        if !is_first {
            self.history.extend(self.field.row(self.history.len() as u32, lab.charged));
            self.note_progress(Self::is_hunting(settings, knowledge));
        }
        Ok(())
    }

    fn note_progress(&mut self, is_hunting: bool) {
        let Some(leader) = self.field.leaders(1).pop() else { return };
        match &mut self.record_holder {
            Some((holder, rounds))
                if !is_hunting && !self.field.beats(&leader, holder, NOTABLE_GAIN) =>
            {
                *rounds += 1
            }
            record_holder => *record_holder = Some((leader, 0)),
        }
    }

    fn is_hunting(settings: &Settings, knowledge: &Knowledge) -> bool {
        settings.scoring.fitness.rewards_faults() && !knowledge.has_fault()
    }

    /// How much of the tightest limit is gone.
    fn share_spent(&self, settings: &Settings, lab: &Lab) -> f64 {
        let rounds =
            settings.limits.generations.map(|all| self.history.len() as f64 / f64::from(all));
        let runs = lab.allowance.map(|allowance| lab.charged as f64 / allowance as f64);
        let time = lab.deadline.map(|end| {
            let spent = lab.runner.totals().seconds;
            spent / (spent + end.saturating_duration_since(Instant::now()).as_secs_f64())
        });
        [rounds, runs, time].into_iter().flatten().fold(0.0, f64::max)
    }
}

fn probes() -> impl Iterator<Item = Strategy> + Clone {
    PROBES.into_iter().map(|text| text.parse().expect("the probes are well formed"))
}
