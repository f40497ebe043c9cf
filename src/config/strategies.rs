//! What a STRATEGY argument stands for.

use std::path::Path;

use crate::error::{Error, Result, nearest};
use crate::evaluate::Player;
use crate::explore::Learner;
use crate::search;
use crate::store::RunDir;
use crate::strategy::{Strategy, shipped};

impl Strategy {
    /// The strategy that `source` stands for on the command line: the best of a run directory or a
    /// file, a shipped one such as `general`, or the text itself.
    pub fn named(source: &str) -> Result<Self> {
        Ok(strategies_named(source)?.swap_remove(0))
    }
}

/// The learner that `source` names, or else the best of its strategies.
pub fn player_named(source: &str) -> Result<Player> {
    Ok(match Learner::named(source)? {
        Some(learner) => Player::Learner(learner),
        None => Player::Strategy(Strategy::named(source)?),
    })
}

/// The strategies that `source` names, best first and at least one: those of a run directory or a
/// file, a shipped one, or the text itself.
pub fn strategies_named(source: &str) -> Result<Vec<Strategy>> {
    let path = Path::new(source);
    if RunDir::exists(path) {
        return Ok(search::load_ranking(path)?.into_iter().map(|ranked| ranked.strategy).collect());
    }
    if path.exists() && !path.is_dir() {
        return Strategy::load_all(path);
    }
    let strategy = shipped::named(source).map_or_else(|| source.parse(), Ok);
    strategy.map(|strategy| vec![strategy]).map_err(|error| {
        let is_one_word = !source.contains([' ', '(', '\n']) && !source.ends_with(':');
        if path.is_dir() {
            Error::in_file(path, "a folder, but not a run directory")
        } else if is_one_word && source.contains(['/', '\\', '.']) {
            Error::in_file(path, "no such file or run directory")
        } else if let Some(near) = nearest(source, shipped::names()).filter(|_| is_one_word) {
            Error::input(format!("{error}\nor did you mean the shipped strategy `{near}`?"))
        } else {
            error
        }
    })
}
