//! The strategies of the `strategies/` folder, which are built into the binary.

use super::Strategy;

macro_rules! embed {
    ($($name:literal),* $(,)?) => {
        &[$(($name, include_str!(concat!("../../strategies/", $name, ".ron")))),*]
    };
}

const FILES: &[(&str, &str)] = embed![
    "general",
    "random",
    "unexecuted",
    "unexecuted-click",
    "least-executed",
    "thesis-notepad-best-random",
    "thesis-notepad-steepness-2",
    "thesis-notepad-steepness-3",
    "thesis-vlc-best-random",
    "thesis-vlc-steepness-1",
    "thesis-vlc-steepness-2",
    "thesis-vlc-steepness-3",
    "thesis-notepad-state-model-1",
    "thesis-notepad-state-model-2",
    "thesis-notepad-state-model-3",
    "thesis-vlc-state-model-2",
    "thesis-cyberduck-bug",
    "thesis-long-steepness",
    "thesis-long-unique-states",
];

/// Their names.
pub fn names() -> impl Iterator<Item = &'static str> {
    FILES.iter().map(|(name, _)| *name)
}

/// The one called `name`.
pub fn named(name: &str) -> Option<Strategy> {
    let (_, text) = FILES.iter().find(|(known, _)| known.eq_ignore_ascii_case(name))?;
    Some(text.parse().expect("shipped strategies are tested"))
}

/// All of them, with their names.
pub fn all() -> impl Iterator<Item = (&'static str, Strategy)> {
    names().filter_map(|name| Some((name, named(name)?)))
}
