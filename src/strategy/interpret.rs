//! Runs a strategy: the meaning of the nodes that give actions, types, conditions and numbers.

use std::ops::Range;

use super::experience::Experience;

use super::memory::Memory;
use super::node::{Language, Op};
use super::tree::Strategy;
use crate::gui::{ActionType, ESCAPE_KEY, View};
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
    /// The type that it stands for, if it is one of the four.
    fixed_type: Option<ActionType>,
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
            let name = if node.op == Op::Escape { Some(ESCAPE_KEY) } else { node.name() };
            let value = node.numeral().map(u64::from).or(name.map(seed::hash));
            let fixed_type = match node.op {
                Op::ClickAction => Some(ActionType::Click),
                Op::TypeAction => Some(ActionType::Type),
                Op::DragAction => Some(ActionType::Drag),
                Op::HitKeyAction => Some(ActionType::Key),
                _ => None,
            };
            Instruction { op: node.op, end: 0, fixed_type, value: value.unwrap_or(0) }
        }));
        for at in (0..self.code.len()).rev() {
            let operands = 0..self.code[at].op.arity();
            self.code[at].end =
                operands.fold(at as u32 + 1, |next, _| self.code[next as usize].end);
        }
        self.keeps_experience =
            self.code.iter().any(|node| node.op.row().language == Language::Full);
        let looks_back = |op| {
            matches!(
                op,
                Op::RandomLeastExecutedAction | Op::RandomMostExecutedAction | Op::PreviousAction
            )
        };
        self.memory.keep_details(self.code.iter().any(|node| looks_back(node.op)));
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
    #[inline(always)]
    pub fn decide(&mut self, view: &View, rng: &mut Rng) -> Decision {
        self.arrive(view);
        let decision = self.consider(view, rng);
        self.commit(view, decision.index);
        decision
    }

    /// Takes in a screen: the first third of [`decide`](Self::decide).
    #[inline(always)]
    pub fn arrive(&mut self, view: &View) {
        self.memory.fit(view);
        if self.keeps_experience {
            self.experience.arrive(view);
        }
    }

    /// What the strategy would choose on the screen last taken in. Changes no memory.
    #[inline(always)]
    pub fn consider(&self, view: &View, rng: &mut Rng) -> Decision {
        let Self { code, memory, experience, .. } = self;
        match (Evaluation { code, view, memory, experience, rng }).action(0) {
            (Choice::Offered(index), node) => {
                Decision { index: index as usize, branch: Some(node as u32) }
            }
            _ => Decision { index: seed::below(rng, view.actions.len()), branch: None },
        }
    }

    /// Remembers that the action at `index` was chosen.
    #[inline(always)]
    pub fn commit(&mut self, view: &View, index: usize) {
        self.memory.record(view, index);
        if self.keeps_experience {
            self.experience.choose(index);
        }
    }
}

/// What a node of type action gives.
#[derive(Clone, Copy)]
enum Choice {
    Offered(u32),
    /// An action that is not on offer. It still has a type.
    Absent(ActionType),
    Nothing,
}

/// One decision in the making.
///
/// Most strategies are shallow, and a call costs as much as a leaf. So the function for each type is
/// inlined, and recursion goes through its twin that is not.
pub(super) struct Evaluation<'a> {
    pub code: &'a [Instruction],
    pub view: &'a View<'a>,
    pub memory: &'a Memory,
    pub experience: &'a Experience,
    pub rng: &'a mut Rng,
}

impl Evaluation<'_> {
    /// Where the second operand of the node at `at` starts.
    #[inline(always)]
    pub fn second(&self, at: usize) -> usize {
        self.code[at + 1].end as usize
    }

    #[inline(always)]
    fn third(&self, at: usize) -> usize {
        self.code[self.second(at)].end as usize
    }

    /// The choice, and the node that made it.
    #[inline(always)]
    fn action(&mut self, mut at: usize) -> (Choice, usize) {
        let view = self.view;
        let all = 0..view.actions.len();
        let index = loop {
            let take_first = match self.code[at].op {
                Op::IfThenElse => self.condition(at + 1),
                Op::Chance => (seed::below(self.rng, 100) as u32) < self.nested_number(at + 1),
                op @ (Op::Pick | Op::PickBest) => match self.pick(at) {
                    None => op == Op::Pick,
                    picked => break picked,
                },
                Op::RandomAction => break self.any_of(all),
                Op::RandomUnexecutedAction => break self.unexecuted(all),
                Op::RandomMostExecutedAction => {
                    break self.chosen_times(self.memory.most_uses(), all);
                }
                Op::RandomLeastExecutedAction => {
                    let unexecuted = self.unexecuted(all.clone());
                    break unexecuted.or_else(|| self.chosen_times(self.memory.least_uses(), all));
                }
                op @ (Op::RandomActionOfType
                | Op::RandomUnexecutedActionOfType
                | Op::RandomActionOfTypeOtherThan) => {
                    let Some(kind) = self.action_type(at + 1) else { break None };
                    break match op {
                        Op::RandomActionOfType => self.any_of(view.of_type(kind)),
                        Op::RandomUnexecutedActionOfType => self.unexecuted(view.of_type(kind)),
                        _ => self.any_but(view.of_type(kind)),
                    };
                }
                Op::PreviousAction => match self.memory.previous() {
                    None => break self.any_of(all),
                    Some((previous, kind)) => match view.position(previous) {
                        None => return (Choice::Absent(kind), at),
                        found => break found,
                    },
                },
                Op::Escape => match view.find(self.code[at].value, ActionType::Key) {
                    None => return (Choice::Absent(ActionType::Key), at),
                    found => break found,
                },
                op => unreachable!("{op:?} is no action"),
            };
            at = if take_first { self.second(at) } else { self.third(at) };
        };
        (index.map_or(Choice::Nothing, |index| Choice::Offered(index as u32)), at)
    }

    #[inline(always)]
    pub fn action_type(&mut self, at: usize) -> Option<ActionType> {
        match (self.code[at].fixed_type, self.memory.previous()) {
            (Some(kind), _) => Some(kind),
            // Whether it is still on offer makes no difference to its type.
            (_, Some((_, kind))) if self.code[at + 1].op == Op::PreviousAction => Some(kind),
            _ => self.type_of_action(at + 1),
        }
    }

    /// Most actions need not be drawn to know their type, only to exist.
    #[inline(never)]
    fn type_of_action(&mut self, mut at: usize) -> Option<ActionType> {
        while self.code[at].op == Op::IfThenElse {
            at = if self.condition(at + 1) { self.second(at) } else { self.third(at) };
        }
        match self.code[at].op {
            Op::RandomActionOfType => self.action_type(at + 1).filter(|&kind| self.count(kind) > 0),
            Op::RandomUnexecutedActionOfType => self
                .action_type(at + 1)
                .filter(|&kind| self.memory.any_unexecuted(self.view, self.view.of_type(kind))),
            _ => match self.action(at).0 {
                Choice::Offered(index) => Some(self.view.type_at(index as usize)),
                Choice::Absent(kind) => Some(kind),
                Choice::Nothing => None,
            },
        }
    }

    #[inline(always)]
    fn condition(&mut self, at: usize) -> bool {
        match self.code[at].op {
            Op::And => self.nested_condition(at + 1) && self.nested_condition(self.second(at)),
            Op::Or => self.nested_condition(at + 1) || self.nested_condition(self.second(at)),
            Op::Not => !self.nested_condition(at + 1),
            op @ (Op::Equals | Op::GreaterThan) => {
                let (first, second) = (self.number(at + 1), self.number(self.second(at)));
                if op == Op::Equals { first == second } else { first > second }
            }
            Op::EqualsType => self.action_type(at + 1) == self.action_type(self.second(at)),
            Op::LeftClicksAvailable => self.count(ActionType::Click) > 0,
            Op::TypeActionsAvailable => self.count(ActionType::Type) > 0,
            Op::DragActionsAvailable => self.count(ActionType::Drag) > 0,
            Op::StateHasNotChanged => self.memory.last_two_states_equal(),
            Op::PreviousWas => self.previous_was(at + 1),
            op => unreachable!("{op:?} is no condition"),
        }
    }

    #[inline(never)]
    fn nested_condition(&mut self, at: usize) -> bool {
        self.condition(at)
    }

    #[inline(always)]
    fn number(&mut self, at: usize) -> u32 {
        let unexecuted = match self.code[at].op {
            Op::Constant => return self.code[at].value as u32,
            Op::RandomNumber => return seed::below(self.rng, 100) as u32,
            Op::NumberOfActions => return self.view.actions.len() as u32,
            Op::NumberOfPreviousActions => return self.memory.decisions(),
            Op::StepsSinceDiscovery => return self.experience.steps_since_discovery(),
            Op::NumberOfActionsOfType => {
                return self.action_type(at + 1).map_or(0, |kind| self.count(kind));
            }
            Op::NumberOfLeftClicks => return self.count(ActionType::Click),
            Op::NumberOfTypeActions => return self.count(ActionType::Type),
            Op::NumberOfDragActions => return self.count(ActionType::Drag),
            Op::NumberOfUnexecutedLeftClicks => ActionType::Click,
            Op::NumberOfUnexecutedTypeActions => ActionType::Type,
            Op::NumberOfUnexecutedDragActions => ActionType::Drag,
            op => unreachable!("{op:?} is no number"),
        };
        self.memory.count_unexecuted(self.view, self.view.of_type(unexecuted)) as u32
    }

    #[inline(never)]
    pub fn nested_number(&mut self, at: usize) -> u32 {
        self.number(at)
    }

    #[inline(always)]
    fn count(&self, kind: ActionType) -> u32 {
        self.view.of_type(kind).len() as u32
    }

    #[inline(always)]
    fn any_of(&mut self, range: Range<usize>) -> Option<usize> {
        (!range.is_empty()).then(|| range.start + seed::below(self.rng, range.end - range.start))
    }

    #[inline(always)]
    fn any_but(&mut self, skipped: Range<usize>) -> Option<usize> {
        let index = self.any_of(0..self.view.actions.len() - skipped.len())?;
        Some(index + usize::from(index >= skipped.start) * skipped.len())
    }

    /// Most actions are usually unexecuted, so a few blind draws beat counting. Both are uniform.
    #[inline(always)]
    fn unexecuted(&mut self, range: Range<usize>) -> Option<usize> {
        for _ in 0..3 {
            let index = self.any_of(range.clone())?;
            if !self.memory.is_executed(self.view.action(index)) {
                return Some(index);
            }
        }
        self.chosen_times(0, range)
    }

    /// Any action within `range` of the offer that has been chosen exactly `times` times.
    #[inline(always)]
    fn chosen_times(&mut self, times: u32, range: Range<usize>) -> Option<usize> {
        self.memory.choose(times, self.view, range, self.rng)
    }
}
