//! ECJ's parameter database: a chain of properties files, with `-p` on top.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::fmt::Display;
use std::path::Path;

use indexmap::IndexMap;

use crate::error::{Error, Result, nearest};
use crate::files::{self, Properties};

/// More files than this in one chain are taken for a cycle.
const MOST_FILES: usize = 64;

/// The values of ECJ 28's stock parents that bear on a search, by the file that sets them. Each
/// file inherits from the next.
const STOCK: [(&str, &str); 3] = [
    (
        "koza.params",
        "pop.subpop.0.duplicate-retries = 100
         pop.subpop.0.species.pipe.num-sources = 2
         pop.subpop.0.species.pipe.source.0 = ec.gp.koza.CrossoverPipeline
         pop.subpop.0.species.pipe.source.0.prob = 0.9
         pop.subpop.0.species.pipe.source.1 = ec.breed.ReproductionPipeline
         pop.subpop.0.species.pipe.source.1.prob = 0.1
         select.tournament.size = 7
         gp.koza.half.min-depth = 2
         gp.koza.half.max-depth = 6
         gp.koza.half.growp = 0.5
         gp.koza.grow.min-depth = 5
         gp.koza.grow.max-depth = 5
         gp.koza.ns.terminals = 0.1
         gp.koza.ns.nonterminals = 0.9
         gp.koza.ns.root = 0.0
         gp.koza.xover.maxdepth = 17
         gp.koza.mutate.maxdepth = 17",
    ),
    (
        "simple.params",
        "generations = 51
         pop.subpop.0.size = 1024
         pop.subpop.0.duplicate-retries = 0
         breed.elite.0 = 0",
    ),
    ("ec.params", "seed.0 = time"),
];

/// One setting.
#[derive(Clone, Debug)]
pub struct Entry {
    pub key: String,
    pub value: String,
    /// The file that sets it, or `-p`.
    origin: String,
}

impl Entry {
    /// An error that names the file, the key and the value.
    pub fn error(&self, problem: impl Display) -> Error {
        Error::input(format!("{}: `{} = {}`: {problem}", self.origin, self.key, self.value))
    }

    /// A whole number, which ECJ also reads as `x1F` or `10.0`.
    pub fn integer<T: TryFrom<i64>>(&self) -> Result<T> {
        let whole = match self.value.strip_prefix(['x', 'X']) {
            Some(hexadecimal) => i64::from_str_radix(hexadecimal, 16).ok(),
            None => self.value.trim_end_matches(".0").parse().ok(),
        };
        let whole = whole.ok_or_else(|| self.error("not a whole number"))?;
        whole.try_into().map_err(|_| self.error("out of range"))
    }

    /// A number that is not negative.
    pub fn number(&self) -> Result<f64> {
        let number = self.value.parse().ok().filter(|n: &f64| n.is_finite() && *n >= 0.0);
        number.ok_or_else(|| self.error("not a number of 0 or more, such as 0.5"))
    }
}

type Entries = IndexMap<String, Entry>;

/// The settings in force. It remembers which keys were asked for, so that no other goes unnoticed.
pub struct Database {
    entries: Entries,
    asked: RefCell<BTreeSet<String>>,
}

impl Database {
    /// Reads `file` with its parents, and puts the `key=value` `overrides` on top.
    pub fn load(file: Option<&Path>, overrides: &[String]) -> Result<Self> {
        let mut entries = file.map(|file| read(file, &mut 0)).transpose()?.unwrap_or_default();
        let pairs = overrides.iter().map(|pair| {
            let (key, value) = (pair.split_once('='))
                .ok_or_else(|| Error::input(format!("-p takes key=value, not `{pair}`")))?;
            Ok((key.trim().to_owned(), value.trim().to_owned()))
        });
        overlay(&mut entries, pairs.collect::<Result<_>>()?, "-p");
        Ok(Self { entries, asked: RefCell::default() })
    }

    /// The setting of `key`.
    pub fn get(&self, key: &str) -> Option<&Entry> {
        self.asked.borrow_mut().insert(key.to_owned());
        self.entries.get(key)
    }

    /// The setting `name` of an object, under its full key or else under its class's default base.
    pub fn of(&self, bases: &[String], name: &str) -> Option<&Entry> {
        let found: Vec<_> = bases.iter().map(|base| self.get(&format!("{base}.{name}"))).collect();
        found.into_iter().flatten().next()
    }

    /// Whether any key that starts with `base` was asked for.
    pub fn was_asked_below(&self, base: &str) -> bool {
        self.asked.borrow().iter().any(|key| key.starts_with(base))
    }

    /// Refuses the first setting that nothing asked for and that is not `harmless`.
    pub fn refuse_others(&self, harmless: impl Fn(&str) -> bool) -> Result<()> {
        let asked = self.asked.borrow();
        let unread = |entry: &&Entry| !asked.contains(&entry.key) && !harmless(&entry.key);
        let Some(entry) = self.entries.values().find(unread) else { return Ok(()) };
        let is_typo =
            |near: &&str| strsim::damerau_levenshtein(&entry.key.to_lowercase(), near) <= 2;
        let key = &entry.key;
        Err(entry.error(match nearest(key, asked.iter().map(String::as_str)).filter(is_typo) {
            Some(near) => format!("unknown key; did you mean `{near}`?"),
            None => format!("evolve does not support this key; to go without it, add -p {key}="),
        }))
    }
}

fn read(file: &Path, files_read: &mut usize) -> Result<Entries> {
    *files_read += 1;
    if *files_read > MOST_FILES {
        return Err(Error::in_file(
            file,
            format!("its parents form a cycle, or exceed {MOST_FILES}"),
        ));
    }
    let mut own = files::read_properties(file, encoding_rs::WINDOWS_1252)?;
    let parents: Vec<_> = (0..).map_while(|n| own.shift_remove(&format!("parent.{n}"))).collect();
    let mut entries = Entries::new();
    for parent in parents.iter().rev().filter(|parent| !parent.is_empty()) {
        let path = file.parent().unwrap_or(file).join(parent);
        let name = parent.rsplit(['/', '\\', ' ']).next();
        entries.extend(match STOCK.iter().position(|(stock, _)| Some(*stock) == name) {
            _ if path.exists() => read(&path, files_read)?,
            Some(index) => stock(index),
            None => {
                return Err(Error::in_file(file, format!("its parent `{parent}` is not there")));
            }
        });
    }
    overlay(&mut entries, own, &file.display().to_string());
    Ok(entries)
}

fn stock(index: usize) -> Entries {
    let mut entries = Entries::new();
    for (name, text) in STOCK[index..].iter().rev() {
        let values = files::parse_properties(text).expect("the stock values are well formed");
        overlay(&mut entries, values, &format!("ECJ's {name}"));
    }
    entries
}

/// An empty value unsets its key.
fn overlay(entries: &mut Entries, values: Properties, origin: &str) {
    for (key, value) in values {
        if value.is_empty() {
            entries.swap_remove(&key);
        } else {
            entries.insert(key.clone(), Entry { key, value, origin: origin.to_owned() });
        }
    }
}
