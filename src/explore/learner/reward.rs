//! What an action earns: section 7.1 and Algorithms 13 to 16 of Ordelman's thesis.

use rustc_hash::FxHashSet;

use super::{Learner, Reward, Tables};
use crate::driver::World;
use crate::gui::{ActionId, StateId};
use crate::picture::Thumbnail;

/// For reaching a screen on which everything has been tried.
const EXHAUSTED: f64 = -0.5;
/// For repeating an action while another beside it was untried.
const REPEATED: f64 = -1.0;

/// What a learner keeps of a screen. Empty after a crash or freeze.
#[derive(Default)]
pub struct Sight {
    pub state: StateId,
    pub actions: Vec<ActionId>,
    pub widgets: FxHashSet<u64>,
    pub picture: Option<Thumbnail>,
}

impl Sight {
    pub fn of(world: &mut impl World, with_picture: bool) -> Self {
        let Some(view) = world.view() else { return Self::default() };
        Self {
            state: view.state,
            actions: view.actions.to_vec(),
            widgets: (0..view.actions.len()).map(|index| view.facts_at(index).widget).collect(),
            picture: with_picture.then(|| Thumbnail::of(&world.screenshot()?)).flatten(),
        }
    }
}

/// The reward for `action`, whose execution `tables` has counted already.
pub fn earned(
    learner: &Learner,
    tables: &Tables,
    before: &Sight,
    action: ActionId,
    after: &Sight,
) -> f64 {
    let executions = tables.entry(before.state, action).executions;
    let untried = |sight| tables.offer(sight).filter(|entry| entry.executions == 0).count();
    // Algorithm 13 prints the share that stayed, but the text has change rewarded.
    let new_widgets = || {
        after.widgets.difference(&before.widgets).count() as f64 / after.widgets.len().max(1) as f64
    };
    // A native dialog leaves no picture, and coming to it or from it changes everything.
    let new_pixels = || match (&before.picture, &after.picture) {
        (Some(before), Some(after)) => before.difference(after),
        (before, after) => f64::from(before != after),
    };
    match learner.reward {
        Reward::Penalised if executions > 1 && untried(before) > 0 => REPEATED,
        Reward::Penalised | Reward::Unvisited => match untried(after) {
            0 => EXHAUSTED,
            untried => untried as f64 / after.actions.len() as f64,
        },
        Reward::ExecutionCount => 1.0 / f64::from(executions),
        Reward::WidgetTree => new_widgets(),
        Reward::Image => new_pixels(),
        // Algorithm 14 prints a quotient, but the text describes a weighted sum.
        Reward::Blend => learner.share * new_widgets() + (1.0 - learner.share) * new_pixels(),
    }
}

#[cfg(test)]
mod tests {
    use super::super::Entry;
    use super::*;

    /// State 0 offers actions 0 and 1. Action 0 leads to state 1, which offers 1 to 4 and has no picture.
    fn reward(name: &str, executions: &[((StateId, ActionId), u32)]) -> f64 {
        let learner = Learner::named(&format!("q-learning:{name}")).unwrap().unwrap();
        let entry = |&(pair, executions)| (pair, Entry { executions, ..Entry::default() });
        let tables =
            Tables { actions: executions.iter().map(entry).collect(), ..Tables::default() };
        let sight = |state, actions: &[ActionId]| Sight {
            state,
            actions: actions.to_vec(),
            widgets: actions.iter().map(|&action| action.into()).collect(),
            picture: None,
        };
        earned(&learner, &tables, &sight(0, &[0, 1]), 0, &sight(1, &[1, 2, 3, 4]))
    }

    #[test]
    fn each_reward_matches_a_worked_example() {
        let repeated = [((0, 0), 4), ((1, 1), 1), ((1, 2), 3)];
        assert_eq!(reward("execution-count", &repeated), 0.25);
        assert_eq!(reward("unvisited", &repeated), 0.5);
        assert_eq!(reward("penalised", &repeated), -1.0);
        assert_eq!(reward("penalised", &[((0, 0), 1)]), 1.0);
        assert_eq!(reward("penalised", &[((0, 0), 2), ((0, 1), 1), ((1, 4), 1)]), 0.75);
        let all_tried = [((0, 0), 1), ((1, 1), 1), ((1, 2), 1), ((1, 3), 1), ((1, 4), 1)];
        assert_eq!(reward("unvisited", &all_tried), -0.5);
        assert_eq!(reward("widget-tree", &repeated), 0.75);
        assert_eq!(reward("image", &repeated), 0.0);
        assert_eq!(reward("blend,share=0.25", &repeated), 0.25 * 0.75);
    }
}
