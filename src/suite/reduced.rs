//! Where traces lie on disk, and how reduced ones are told from the rest.

use std::path::{Path, PathBuf};

use indexmap::IndexMap;

use crate::error::{AtPath, Result};
use crate::gui::Trace;
use crate::store;

/// The folder of a run directory that holds its reductions, each a run directory itself.
pub const REDUCED: &str = "reduced";

/// What a reduced trace is for. The trace names it as its policy.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Purpose {
    /// It meets one fault, with its last action.
    Reproduction,
    /// It is one test of a suite that keeps a run's coverage.
    Coverage,
}

impl Purpose {
    /// The purpose of `trace`, if it is a reduced one.
    pub fn of(trace: &Trace) -> Option<Self> {
        [Self::Reproduction, Self::Coverage].into_iter().find(|it| it.policy() == trace.policy)
    }

    /// What a trace with this purpose says chose its actions.
    pub fn policy(self) -> &'static str {
        match self {
            Self::Reproduction => "reduced to a fault",
            Self::Coverage => "reduced for coverage",
        }
    }
}

/// The trace files of the run directory `dir`, by name.
pub fn traces_in(dir: &Path) -> Result<Vec<PathBuf>> {
    let mut paths = sorted_entries(&dir.join(store::TRACES))?;
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "json"));
    Ok(paths)
}

/// The reduced traces of the run directory `dir`: its own if it is a reduction, or else the newest
/// suite and the newest reproduction of each fault under it.
pub fn reductions_of(dir: &Path) -> Result<Vec<Trace>> {
    let mut newest = IndexMap::new();
    for folder in [vec![dir.to_owned()], sorted_entries(&dir.join(REDUCED))?].concat() {
        let paths = traces_in(&folder)?;
        let Some(first) = paths.first().map(|path| Trace::load(path)).transpose()? else {
            continue;
        };
        match Purpose::of(&first) {
            Some(Purpose::Coverage) => newest.insert(None, paths),
            Some(Purpose::Reproduction) => {
                newest.insert(paths[0].file_name().map(ToOwned::to_owned), paths)
            }
            None => None,
        };
    }
    newest.values().flatten().map(|path| Trace::load(path)).collect()
}

/// None if there is no such folder.
fn sorted_entries(folder: &Path) -> Result<Vec<PathBuf>> {
    if !folder.is_dir() {
        return Ok(Vec::new());
    }
    let entries = std::fs::read_dir(folder).at(folder)?.map(|entry| entry.map(|it| it.path()));
    let mut paths = entries.collect::<std::io::Result<Vec<_>>>().at(folder)?;
    paths.sort();
    Ok(paths)
}
