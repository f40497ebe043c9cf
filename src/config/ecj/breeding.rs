//! ECJ's builders, pipelines, selection methods and node selectors, as [`Params`].
//!
//! Each of ECJ's objects looks a setting up under its own key, and then under its class's.

use super::database::{Database, Entry};
use super::{require, subpopulation};
use crate::error::Result;
use crate::gp::{Amount, NodeChoice, Params, Rates};

const PIPE: &str = "pop.subpop.0.species.pipe";
const MULTI: &str = "ec.breed.MultiBreedingPipeline";
const MOST_SOURCES: u32 = 100;

struct Pipeline {
    class: &'static str,
    base: &'static str,
    parents: usize,
    rate: fn(&mut Rates) -> &mut f64,
}

const CROSSOVER: &str = "gp.koza.xover";
const MUTATION: &str = "gp.koza.mutate";
const REPRODUCTION: &str = "breed.reproduce";

#[rustfmt::skip]
const PIPELINES: [Pipeline; 5] = [
    Pipeline { class: "ec.gp.koza.CrossoverPipeline", base: CROSSOVER, parents: 2, rate: |rates| &mut rates.crossover },
    Pipeline { class: "ec.breed.ReproductionPipeline", base: REPRODUCTION, parents: 1, rate: |rates| &mut rates.reproduction },
    Pipeline { class: "ec.gp.breed.MutateAllNodesPipeline", base: "gp.breed.mutate-all-nodes", parents: 1, rate: |rates| &mut rates.all_nodes },
    Pipeline { class: "ec.gp.breed.MutateOneNodePipeline", base: "gp.breed.mutate-one-node", parents: 1, rate: |rates| &mut rates.one_node },
    Pipeline { class: "ec.gp.koza.MutationPipeline", base: MUTATION, parents: 1, rate: |rates| &mut rates.subtree },
];

/// Each builder's class, its base, and its share of grown trees if that is fixed.
const BUILDERS: [(&str, &str, Option<f64>); 3] = [
    ("ec.gp.koza.HalfBuilder", "gp.koza.half", None),
    ("ec.gp.koza.GrowBuilder", "gp.koza.grow", Some(1.0)),
    ("ec.gp.koza.FullBuilder", "gp.koza.full", Some(0.0)),
];

const SELECTOR: &str = "gp.koza.ns";

/// The bases of the classes that the search does not use, whose settings therefore do nothing.
pub fn idle_bases(database: &Database) -> impl Iterator<Item = &'static str> {
    let bases = PIPELINES.iter().map(|pipeline| pipeline.base);
    (bases.chain(BUILDERS.map(|(_, base, _)| base)).chain([SELECTOR]))
        .filter(|base| !database.was_asked_below(base))
}

pub fn read(database: &Database) -> Result<Params> {
    let mut reader = Reader { database, params: Params::thesis(), shared: Vec::new() };
    reader.first_generation()?;
    reader.elites()?;
    reader.pipelines()?;
    Ok(reader.params)
}

struct Reader<'a> {
    database: &'a Database,
    params: Params,
    /// The settings so far that ECJ has for each pipeline and evolve has once.
    shared: Vec<(&'static str, &'a Entry)>,
}

impl<'a> Reader<'a> {
    fn first_generation(&mut self) -> Result<()> {
        if let Some(retries) = self.database.of(&subpopulation(), "duplicate-retries") {
            self.params.duplicate_retries = retries.integer()?;
        }
        let (_, base, grown) = match self.database.get("gp.tc.0.init") {
            Some(class) => *choose(class, &BUILDERS, |(class, ..)| class)?,
            None => BUILDERS[0],
        };
        let bases = ["gp.tc.0.init", base].map(String::from);
        let depth =
            |name, preset| self.database.of(&bases, name).map_or(Ok(preset), Entry::integer);
        let (least, most) = self.params.initial_depth;
        self.params.initial_depth = (depth("min-depth", least)?, depth("max-depth", most)?);
        let given = self.database.of(&bases, "growp").map(Entry::number).transpose()?;
        self.params.grow_probability = grown.or(given).unwrap_or(self.params.grow_probability);
        Ok(())
    }

    fn elites(&mut self) -> Result<()> {
        if let Some(count) = self.database.get("breed.elite.0") {
            self.params.elites = Amount::Count(count.integer::<u32>()?.into());
        }
        if let Some(fraction) = self.database.get("breed.elite-fraction.0") {
            self.params.elites = Amount::Percent(100.0 * fraction.number()?);
        }
        Ok(())
    }

    fn pipelines(&mut self) -> Result<()> {
        let database = self.database;
        let bases = [PIPE, "breed.multibreed"].map(String::from);
        let (generate_max, count) =
            (database.of(&bases, "generate-max"), database.of(&bases, "num-sources"));
        let sources = (0..MOST_SOURCES).map(|index| format!("{PIPE}.source.{index}"));
        // ECJ reads no further than the count, so lowering it is how a pipeline is switched off.
        let sources: Vec<_> = sources
            .map(|key| (database.get(&key), database.get(&format!("{key}.prob")), key))
            .collect();
        if let Some(only) = database.get(PIPE).filter(|class| class.value != MULTI) {
            self.params.rates = Rates::default();
            return self.pipeline(choose(only, &PIPELINES, |pipeline| pipeline.class)?, PIPE, 1.0);
        }
        require(generate_max, "false")?;
        let mut preset = std::mem::take(&mut self.params.rates);
        let wanted = count.map_or(Ok(PIPELINES.len()), Entry::integer)?;
        for (index, (class, rate, key)) in sources.iter().enumerate().take(wanted) {
            // With no count, the list is the thesis's, which is in the table's order.
            let pipeline = match (class, count) {
                (Some(class), _) => choose(class, &PIPELINES, |pipeline| pipeline.class)?,
                (None, None) => &PIPELINES[index],
                (None, Some(count)) => return Err(count.error(format!("{key} is not set"))),
            };
            let rate = match (rate, count) {
                (Some(rate), _) => rate.number()?,
                (None, None) => *(pipeline.rate)(&mut preset),
                (None, Some(count)) => return Err(count.error(format!("{key}.prob is not set"))),
            };
            self.pipeline(pipeline, key, rate)?;
        }
        Ok(())
    }

    fn pipeline(&mut self, pipeline: &Pipeline, key: &str, rate: f64) -> Result<()> {
        *(pipeline.rate)(&mut self.params.rates) += rate;
        let database = self.database;
        let bases = [key, pipeline.base].map(String::from);
        require(database.of(&bases, "likelihood"), "1")?;
        for parent in 0..2 {
            // The thesis's file has a second source and selector where ECJ reads only one.
            let is_new = |name: &str| {
                let class = database.of(&bases, &format!("{name}.{parent}"));
                let same = parent > 0 && class.is_none_or(|class| class.value == "same");
                (parent < pipeline.parents && !same).then_some(class)
            };
            if let Some(class) = is_new("source") {
                require(class, "ec.select.TournamentSelection")?;
                self.tournament(format!("{key}.source.{parent}"))?;
            }
            if let Some(class) = is_new("ns").filter(|_| pipeline.base != REPRODUCTION) {
                require(class, "ec.gp.koza.KozaNodeSelector")?;
                self.node_selector(format!("{key}.ns.{parent}"))?;
            }
        }
        // ECJ's two node mutations read neither.
        let (tries, _) = (database.of(&bases, "tries"), database.of(&bases, "maxdepth"));
        if [CROSSOVER, MUTATION].contains(&pipeline.base) {
            self.params.max_depth =
                self.shared_integer(&bases, "maxdepth", self.params.max_depth)?;
        }
        match pipeline.base {
            CROSSOVER => {
                require(database.of(&bases, "toss"), "false")?;
                self.params.crossover_tries = self.shared_integer(&bases, "tries", 1)?;
            }
            MUTATION => {
                require(tries, "1")?;
                require(database.of(&bases, "build.0"), "ec.gp.koza.GrowBuilder")?;
                let bases = [format!("{key}.build.0"), "gp.koza.grow".to_owned()];
                let (least, most) = self.params.mutation_depth;
                self.params.mutation_depth = (
                    self.shared_integer(&bases, "min-depth", least)?,
                    self.shared_integer(&bases, "max-depth", most)?,
                );
            }
            _ => {}
        }
        Ok(())
    }

    fn tournament(&mut self, key: String) -> Result<()> {
        let bases = [key, "select.tournament".to_owned()];
        require(self.database.of(&bases, "pick-worst"), "false")?;
        if let Some(size) = self.shared(&bases, "size")? {
            self.params.tournament = Amount::Count(size.number()?);
        }
        Ok(())
    }

    fn node_selector(&mut self, key: String) -> Result<()> {
        let bases = [key, SELECTOR.to_owned()];
        let preset = self.params.node_choice;
        let mut share = |name, preset| self.shared(&bases, name)?.map_or(Ok(preset), Entry::number);
        self.params.node_choice = NodeChoice {
            terminals: share("terminals", preset.terminals)?,
            nonterminals: share("nonterminals", preset.nonterminals)?,
            root: share("root", preset.root)?,
        };
        Ok(())
    }

    fn shared_integer(&mut self, bases: &[String], name: &'static str, preset: u32) -> Result<u32> {
        self.shared(bases, name)?.map_or(Ok(preset), Entry::integer)
    }

    /// A setting that must be the same in every pipeline.
    fn shared(&mut self, bases: &[String], name: &'static str) -> Result<Option<&'a Entry>> {
        let Some(entry) = self.database.of(bases, name) else { return Ok(None) };
        for (_, other) in self.shared.iter().filter(|(known, _)| *known == name) {
            if other.number()? != entry.number()? {
                return Err(entry.error(format!(
                    "evolve has one such value for all pipelines, but {} is {}",
                    other.key, other.value
                )));
            }
        }
        self.shared.push((name, entry));
        Ok(Some(entry))
    }
}

/// The one of `known` whose class the entry names.
fn choose<'a, T>(entry: &Entry, known: &'a [T], class: fn(&T) -> &str) -> Result<&'a T> {
    known.iter().find(|item| class(item) == entry.value).ok_or_else(|| {
        let classes: Vec<_> = known.iter().map(class).collect();
        entry.error(format!("evolve supports only {}", classes.join(", ")))
    })
}
