//! Turns the last steps of a faulty trace into strategies. Evolution would seldom hit on the right
//! widgets in the right order by itself, since no part of such a sequence scores alone.

use crate::gui::Trace;
use crate::strategy::{Node, Op, Strategy};

/// The most steps that are repeated in order.
const LONGEST_SEQUENCE: usize = 3;
/// The most widgets that are followed on the way there.
const LONGEST_WAY: usize = 6;

pub struct Lure {
    /// The widgets of the last steps, the faulty one first.
    last: Vec<Node>,
    /// Those that led from the start to the faulty step's state, without loops, the last one first.
    way: Vec<Node>,
}

impl Lure {
    /// Of the first fault that scores in `trace`, if any does.
    pub fn of(trace: &Trace) -> Option<Self> {
        let faulty = trace.steps.iter().position(|step| trace.scores_fault(step))?;
        let widget = |at: usize| Node::named(Op::Widget, &trace.steps[at].action.id);
        let states: Vec<_> =
            trace.arrivals().map(|to| trace.screen(to).map(|screen| &screen.state)).collect();
        // The step that first reached the state in which step `at` was taken.
        let opener =
            |&at: &usize| states.iter().position(|state| *state == states[at])?.checked_sub(1);
        Some(Self {
            last: (0..=faulty).rev().take(LONGEST_SEQUENCE).map(widget).collect(),
            way: std::iter::successors(opener(&faulty), opener)
                .take(LONGEST_WAY)
                .map(widget)
                .collect(),
        })
    }

    pub fn is_like(&self, other: &Self) -> bool {
        self.last.iter().take(2).eq(other.last.iter().take(2))
    }

    /// For each length of sequence: one that heads for the fault at once, and one that explores first,
    /// since a crash ends the run.
    pub fn strategies(&self, explorer: &Strategy, actions: u32) -> impl Iterator<Item = Strategy> {
        let late = u64::from(actions) * 3 / 4;
        let way: String = self.way.iter().map(|widget| format!("pick {widget} else ")).collect();
        let texts = (1..=self.last.len()).flat_map(move |length| {
            let link = |pair: &[Node]| {
                format!(
                    "if (previous-was {}) then (pick {} else random-action) else ",
                    pair[1], pair[0]
                )
            };
            let sequence: String = self.last[..length].windows(2).map(link).collect();
            let first = self.last[length - 1];
            let at_once = format!("{sequence}pick {first} else {way}");
            let seeking = format!(
                "{sequence}pick nearest {first} else {way}pick leads-back else random-action"
            );
            [
                format!("{at_once}{explorer}"),
                format!("{at_once}random-action"),
                format!(
                    "if (number-of-previous-actions > {late}) then ({seeking}) else {explorer}"
                ),
            ]
        });
        // One that is nested too deeply to read is too large to want.
        texts.filter_map(|text| text.parse().ok())
    }
}
