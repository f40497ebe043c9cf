//! What GP builds with: the nodes, and the roles and widgets that runs have shown to be worth naming.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use crate::error::Result;
use crate::gp::Primitives;
use crate::gui::{ActionType, Trace};
use crate::strategy::{Language, Node, Op};

/// Thresholds in percent, and counts of actions.
const CONSTANTS: [u32; 16] = [1, 2, 3, 5, 8, 10, 15, 20, 25, 30, 35, 40, 45, 50, 70, 90];
/// Late points in a run, in percent of its length.
const LATE_SHARES: [u32; 3] = [70, 80, 90];
/// How many of the most fruitful widgets may be named, and how many of the most wasteful.
const NAMED_WIDGETS: usize = 16;

/// How often each role and widget was tried, and what came of it.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Vocabulary {
    roles: IndexMap<String, Use>,
    widgets: IndexMap<String, Use>,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
struct Use {
    tries: u32,
    discoveries: u32,
    /// It is a key, or came just before a fault.
    notable: bool,
}

impl Vocabulary {
    pub fn add(&mut self, trace: &Trace) {
        for (index, (step, discovered)) in trace.steps.iter().zip(trace.discoveries()).enumerate() {
            let near_fault =
                trace.steps[index..].iter().take(2).any(|step| trace.scores_fault(step));
            for (table, name) in
                [(&mut self.roles, &step.action.role), (&mut self.widgets, &step.action.id)]
            {
                let used = table.entry(name.clone()).or_default();
                used.tries += 1;
                used.discoveries += u32::from(discovered);
                used.notable |= near_fault
                    || step.action.id.starts_with("key-") && step.action.kind == ActionType::Key;
            }
        }
    }

    /// The function set for runs of `actions` actions. Classic nodes alone are all equally likely, as
    /// in ECJ. In the full language, the parts that good strategies are mostly made of weigh more.
    pub fn primitives(&self, ops: &[Op], actions: u32) -> Result<Primitives> {
        let is_classic = ops.iter().all(|op| op.row().language == Language::Classic);
        let weighted = ops
            .iter()
            .flat_map(|&op| std::iter::repeat_n(op, if is_classic { 1 } else { weight(op) }));
        let late = LATE_SHARES.map(|share| (u64::from(actions) * u64::from(share) / 100) as u32);
        let mut literals: Vec<_> = CONSTANTS.into_iter().chain(late).map(Node::constant).collect();
        for (role, used) in self.roles.iter().filter(|(role, _)| !role.is_empty()) {
            let weight = 1 + 4 * used.discoveries / (used.tries + 1);
            literals.extend(std::iter::repeat_n(Node::named(Op::Role, role), weight as usize));
        }
        let keys: [fn(&Use) -> u32; 3] = [
            |used| used.discoveries,
            |used| used.tries - used.discoveries,
            |used| used.tries * u32::from(used.notable),
        ];
        for key in keys {
            let mut widgets: Vec<_> =
                self.widgets.iter().filter(|(_, used)| key(used) > 0).collect();
            widgets.sort_by_key(|(_, used)| std::cmp::Reverse(key(used)));
            literals.extend(
                widgets.iter().take(NAMED_WIDGETS).map(|(id, _)| Node::named(Op::Widget, id)),
            );
        }
        Primitives::new(weighted, &literals)
    }
}

fn weight(op: Op) -> usize {
    match op {
        Op::Constant => 16,
        Op::PickBest | Op::Pick => 12,
        Op::Untried | Op::Role | Op::Both | Op::PreviousWas | Op::GreaterThan => 6,
        Op::IfThenElse
        | Op::StepsSinceDiscovery
        | Op::NumberOfPreviousActions
        | Op::ClickAction => 4,
        Op::RandomAction
        | Op::RandomUnexecutedAction
        | Op::UntriedHere
        | Op::JustAppeared
        | Op::Nearest => 3,
        Op::Times | Op::Prefer | Op::Widget | Op::Anything => 3,
        Op::Either
        | Op::Except
        | Op::Above
        | Op::OfType
        | Op::KindYield
        | Op::GroupYield
        | Op::Rarity => 2,
        _ => 1,
    }
}
