//! Runs a strategy: the meaning of the nodes that give actions, types, conditions and numbers.

use std::ops::Range;

use super::experience::Experience;
use super::filter::Scope;
use super::memory::Memory;
use super::node::{Language, Op};
use super::tree::Strategy;
use crate::gui::{ActionId, ActionType, ESCAPE_KEY, View};
use crate::seed::{self, Rng};

/// A strategy's choice.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Decision {
    /// Where the action is in the offer.
    pub index: usize,
    /// The node that chose it. None if the strategy gave nothing on offer, and chance decided.
    pub branch: Option<u32>,
}

/// A node made ready to run.
#[derive(Clone, Copy)]
pub(super) struct Instruction {
    pub op: Op,
    /// Where its subtree ends, and so where its next sibling starts.
    end: u32,
    /// The numeral, or the hash of the name.
    pub value: u64,
}

/// A strategy with its memory of the current run. One interpreter serves many strategies in turn,
/// so that its tables are allocated once.
pub struct Interpreter {
    code: Vec<Instruction>,
    memory: Memory,
    experience: Experience,
    /// Classic strategies are spared the cost of keeping the experience.
    keeps_experience: bool,
}

impl Interpreter {
    /// An interpreter at the start of a run of `strategy`.
    pub fn new(strategy: &Strategy) -> Self {
        let (memory, experience) = Default::default();
        let mut interpreter =
            Self { code: Vec::new(), memory, experience, keeps_experience: false };
        interpreter.load(strategy);
        interpreter
    }

    /// Starts a run of another strategy.
    pub fn load(&mut self, strategy: &Strategy) {
        self.code.clear();
        self.code.extend(strategy.nodes().iter().map(|node| {
            let value = node.numeral().map(u64::from).or_else(|| node.name().map(seed::hash));
            Instruction { op: node.op, end: 0, value: value.unwrap_or(0) }
        }));
        for at in (0..self.code.len()).rev() {
            let operands = 0..self.code[at].op.arity();
            self.code[at].end =
                operands.fold(at as u32 + 1, |next, _| self.code[next as usize].end);
        }
        self.keeps_experience =
            self.code.iter().any(|node| node.op.row().language == Language::Full);
        self.restart();
    }

    /// Forgets the run so far.
    pub fn restart(&mut self) {
        self.memory.clear();
        if self.keeps_experience {
            self.experience.clear();
        }
    }

    /// Chooses from an offer that is not empty, and remembers the choice.
    #[inline]
    pub fn decide(&mut self, view: &View, rng: &mut Rng) -> Decision {
        self.arrive(view);
        let decision = self.consider(view, rng);
        self.commit(view, decision.index);
        decision
    }

    /// Takes in a screen: the first third of [`decide`](Self::decide).
    #[inline]
    pub fn arrive(&mut self, view: &View) {
        self.memory.fit(view);
        if self.keeps_experience {
            self.experience.arrive(view);
        }
    }

    /// What the strategy would choose on the screen last taken in. Changes no memory.
    #[inline]
    pub fn consider(&self, view: &View, rng: &mut Rng) -> Decision {
        let Self { code, memory, experience, .. } = self;
        match (Evaluation { code, view, memory, experience, rng }).action(0) {
            Choice::Offered { index, node } => {
                Decision { index: index as usize, branch: Some(node) }
            }
            _ => Decision { index: seed::below(rng, view.actions.len()), branch: None },
        }
    }

    /// Remembers that the action at `index` was chosen.
    #[inline]
    pub fn commit(&mut self, view: &View, index: usize) {
        self.memory.record(view.state, view.actions[index]);
        if self.keeps_experience {
            self.experience.choose(index);
        }
    }
}

/// What a node of type action gives.
#[derive(Clone, Copy)]
enum Choice {
    Offered {
        index: u32,
        node: u32,
    },
    /// An action that is not on offer. It still has a type.
    Absent(ActionType),
    Nothing,
}

/// One decision in the making.
pub(super) struct Evaluation<'a> {
    pub code: &'a [Instruction],
    pub view: &'a View<'a>,
    pub memory: &'a Memory,
    pub experience: &'a Experience,
    pub rng: &'a mut Rng,
}

impl Evaluation<'_> {
    /// Where the second operand of the node at `at` starts.
    #[inline]
    pub fn second(&self, at: usize) -> usize {
        self.code[at + 1].end as usize
    }

    #[inline]
    fn third(&self, at: usize) -> usize {
        self.code[self.second(at)].end as usize
    }

    fn action(&mut self, mut at: usize) -> Choice {
        let view = self.view;
        let all = 0..view.actions.len();
        let index = loop {
            let take_first = match self.code[at].op {
                Op::IfThenElse => self.condition(at + 1),
                Op::Chance => (seed::below(self.rng, 100) as u32) < self.number(at + 1),
                op @ (Op::Pick | Op::PickBest) => {
                    let scope = self.current_offer();
                    let candidates = self.filter(at + 1, scope);
                    match op {
                        _ if candidates.is_empty() => op == Op::Pick,
                        Op::Pick => break candidates.choose(self.rng),
                        _ => break self.best(self.second(at), candidates, scope),
                    }
                }
                Op::RandomAction => break self.any_of(all),
                Op::RandomUnexecutedAction => break self.chosen_times(0, all),
                Op::RandomMostExecutedAction => {
                    break self.chosen_times(self.memory.most_uses(), all);
                }
                Op::RandomLeastExecutedAction => {
                    let unexecuted = self.chosen_times(0, all.clone());
                    break unexecuted.or_else(|| self.chosen_times(self.memory.least_uses(), all));
                }
                Op::RandomActionOfType => {
                    break self
                        .action_type(at + 1)
                        .and_then(|kind| self.any_of(view.of_type(kind)));
                }
                Op::RandomUnexecutedActionOfType => {
                    break self
                        .action_type(at + 1)
                        .and_then(|kind| self.chosen_times(0, view.of_type(kind)));
                }
                Op::RandomActionOfTypeOtherThan => {
                    break self
                        .action_type(at + 1)
                        .and_then(|kind| self.any_but(view.of_type(kind)));
                }
                Op::PreviousAction => match self.memory.previous() {
                    None => break self.any_of(all),
                    Some(previous) => {
                        match view.actions.iter().position(|&action| action == previous) {
                            None => return Choice::Absent(view.facts[previous as usize].kind),
                            found => break found,
                        }
                    }
                },
                Op::Escape => match view.find(seed::hash(ESCAPE_KEY), ActionType::Key) {
                    None => return Choice::Absent(ActionType::Key),
                    found => break found,
                },
                op => unreachable!("{op:?} is no action"),
            };
            at = if take_first { self.second(at) } else { self.third(at) };
        };
        index.map_or(Choice::Nothing, |index| Choice::Offered {
            index: index as u32,
            node: at as u32,
        })
    }

    #[inline]
    pub fn action_type(&mut self, at: usize) -> Option<ActionType> {
        match self.code[at].op {
            Op::ClickAction => Some(ActionType::Click),
            Op::TypeAction => Some(ActionType::Type),
            Op::DragAction => Some(ActionType::Drag),
            Op::HitKeyAction => Some(ActionType::Key),
            _ => match self.action(at + 1) {
                Choice::Offered { index, .. } => Some(self.view.type_at(index as usize)),
                Choice::Absent(kind) => Some(kind),
                Choice::Nothing => None,
            },
        }
    }

    fn condition(&mut self, at: usize) -> bool {
        match self.code[at].op {
            Op::And => self.condition(at + 1) && self.condition(self.second(at)),
            Op::Or => self.condition(at + 1) || self.condition(self.second(at)),
            Op::Not => !self.condition(at + 1),
            Op::Equals => self.number(at + 1) == self.number(self.second(at)),
            Op::GreaterThan => self.number(at + 1) > self.number(self.second(at)),
            Op::EqualsType => self.action_type(at + 1) == self.action_type(self.second(at)),
            Op::LeftClicksAvailable => self.count(ActionType::Click) > 0,
            Op::TypeActionsAvailable => self.count(ActionType::Type) > 0,
            Op::DragActionsAvailable => self.count(ActionType::Drag) > 0,
            Op::StateHasNotChanged => self.memory.last_two_states_equal(),
            Op::PreviousWas => {
                let slots =
                    self.experience.previous().map(std::slice::from_ref).unwrap_or_default();
                !self
                    .filter(at + 1, Scope { slots, place: self.experience.here(), walks: false })
                    .is_empty()
            }
            op => unreachable!("{op:?} is no condition"),
        }
    }

    pub fn number(&mut self, at: usize) -> u32 {
        let unexecuted =
            |kind| self.count_chosen(0, &self.view.actions[self.view.of_type(kind)]) as u32;
        match self.code[at].op {
            Op::Constant => self.code[at].value as u32,
            Op::RandomNumber => seed::below(self.rng, 100) as u32,
            Op::NumberOfActions => self.view.actions.len() as u32,
            Op::NumberOfPreviousActions => self.memory.decisions(),
            Op::StepsSinceDiscovery => self.experience.steps_since_discovery(),
            Op::NumberOfActionsOfType => {
                self.action_type(at + 1).map_or(0, |kind| self.count(kind))
            }
            Op::NumberOfLeftClicks => self.count(ActionType::Click),
            Op::NumberOfTypeActions => self.count(ActionType::Type),
            Op::NumberOfDragActions => self.count(ActionType::Drag),
            Op::NumberOfUnexecutedLeftClicks => unexecuted(ActionType::Click),
            Op::NumberOfUnexecutedTypeActions => unexecuted(ActionType::Type),
            Op::NumberOfUnexecutedDragActions => unexecuted(ActionType::Drag),
            op => unreachable!("{op:?} is no number"),
        }
    }

    #[inline]
    fn count(&self, kind: ActionType) -> u32 {
        self.view.of_type(kind).len() as u32
    }

    #[inline]
    fn count_chosen(&self, times: u32, actions: &[ActionId]) -> usize {
        actions.iter().filter(|&&action| self.memory.uses(action) == times).count()
    }

    #[inline]
    fn any_of(&mut self, range: Range<usize>) -> Option<usize> {
        (!range.is_empty()).then(|| range.start + seed::below(self.rng, range.len()))
    }

    fn any_but(&mut self, skipped: Range<usize>) -> Option<usize> {
        let index = self.any_of(0..self.view.actions.len() - skipped.len())?;
        Some(if index < skipped.start { index } else { index + skipped.len() })
    }

    /// Any action within `range` of the offer that has been chosen exactly `times` times.
    #[inline]
    fn chosen_times(&mut self, times: u32, range: Range<usize>) -> Option<usize> {
        let actions = self.view.actions;
        // Most actions are usually unexecuted, so a few blind draws beat counting. Both are uniform.
        for _ in 0..if times == 0 { 3 } else { 0 } {
            let index = self.any_of(range.clone())?;
            if self.memory.uses(actions[index]) == 0 {
                return Some(index);
            }
        }
        let nth = self.any_of(0..self.count_chosen(times, &actions[range.clone()]))?;
        range.filter(|&index| self.memory.uses(actions[index]) == times).nth(nth)
    }
}
