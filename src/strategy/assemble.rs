//! The type checker. Every reader feeds it names in prefix order, and adds the place to its errors.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use super::node::{Literal, Node, Op, Type};
use super::tree::{MAX_DEPTH, MAX_NODES, Strategy};
use crate::error::did_you_mean;

/// The thesis's shorthand for `type-of-action-of random-action`.
const RANDOM_TYPE: &str = "randomtype";

static OPS_BY_KEY: LazyLock<FxHashMap<String, Vec<Op>>> = LazyLock::new(|| {
    let mut ops: FxHashMap<_, Vec<_>> = FxHashMap::default();
    for &op in Op::ALL {
        for spelling in [op.row().name].iter().chain(op.row().spellings) {
            ops.entry(key(spelling)).or_default().push(op);
        }
        // The usual spelling is found without working out its key.
        ops.entry(op.row().name.to_owned()).or_default().push(op);
    }
    ops
});

/// A name without what spellings differ in: case, joints and plurals.
fn key(name: &str) -> String {
    let joined = name.to_lowercase().replace(['-', '_'], "");
    joined.replace("actions", "action").replace("clicks", "click")
}

/// The message for a name that is none of `ops`, with the nearest one that is.
pub(super) fn unknown_name(name: &str, ops: impl Iterator<Item = Op>) -> String {
    format!("unknown name `{name:.80}`{}", did_you_mean(name, ops.map(|op| op.row().name)))
}

/// What must come next.
#[derive(Clone, Copy)]
enum Want {
    Node { of: Type, depth: usize },
    Literal(Op),
}

pub(super) struct Assembler {
    nodes: Vec<Node>,
    wanted: Vec<Want>,
}

impl Assembler {
    pub fn new() -> Self {
        Self { nodes: Vec::new(), wanted: vec![Want::Node { of: Type::Action, depth: 1 }] }
    }

    /// How many operands are still missing.
    pub fn missing(&self) -> usize {
        self.wanted.len()
    }

    /// Says what must come next.
    pub fn expected(&self) -> String {
        let wanted = match self.wanted.last() {
            Some(Want::Node { of, .. }) => of.described(),
            Some(Want::Literal(Op::Constant)) => "a whole number",
            Some(Want::Literal(_)) => "a name in double quotes",
            None => "the end of the strategy",
        };
        format!("expected {wanted}")
    }

    /// Adds the node called `name`, in any of its spellings, and returns it.
    pub fn word(&mut self, name: &str) -> Result<Op, String> {
        let Some(meanings) = OPS_BY_KEY.get(name).or_else(|| OPS_BY_KEY.get(&key(name))) else {
            if key(name) == RANDOM_TYPE {
                self.word(Op::TypeOfActionOf.row().name)?;
                return self.word(Op::RandomAction.row().name);
            }
            let unknown = unknown_name(name, Op::ALL.iter().copied());
            return Err(format!("{}, but found {unknown}", self.expected()));
        };
        if let Some(&op) = meanings.iter().find(|op| self.wants(op.row().gives)) {
            return self.op(op);
        }
        let op = meanings[0];
        let is_action = op.row().gives == Type::Action;
        if is_action || op.row().gives == Type::ActionType {
            self.compare_types_instead();
        }
        if is_action && self.wants(Type::ActionType) {
            self.op(Op::TypeOfActionOf)?;
        }
        self.op(op)
    }

    /// Adds exactly this node.
    pub fn op(&mut self, op: Op) -> Result<Op, String> {
        let row = op.row();
        let depth = match self.wanted.last() {
            Some(&Want::Node { of, depth }) if of == row.gives => depth,
            _ => {
                let (name, gives) = (row.name, row.gives.described());
                return Err(format!("{}, but `{name}` is {gives}", self.expected()));
            }
        };
        if depth > MAX_DEPTH {
            return Err(format!("the strategy is nested deeper than the limit of {MAX_DEPTH}"));
        }
        if self.nodes.len() == MAX_NODES {
            return Err(format!("the strategy has more than the limit of {MAX_NODES} nodes"));
        }
        self.wanted.pop();
        if op.literal().is_some() {
            self.wanted.push(Want::Literal(op));
        } else {
            self.nodes.push(op.into());
            let operands = row.operands.iter().rev();
            self.wanted.extend(operands.map(|&of| Want::Node { of, depth: depth + 1 }));
        }
        Ok(op)
    }

    /// Adds a number, with or without `constant` before it.
    pub fn numeral(&mut self, value: u32) -> Result<(), String> {
        if self.wants(Type::Number) {
            self.op(Op::Constant)?;
        }
        self.literal(Literal::Numeral, "a number", |_| Node::constant(value))
    }

    /// Adds the name that the last node carries.
    pub fn name(&mut self, name: &str) -> Result<(), String> {
        self.literal(Literal::Name, "a quoted name", |op| Node::named(op, name))
    }

    pub fn finish(&self) -> Result<Strategy, String> {
        if self.wanted.is_empty() {
            return Ok(Strategy::from_nodes(&self.nodes));
        }
        Err(format!("{}, but the strategy ends here", self.expected()))
    }

    fn literal(
        &mut self,
        sort: Literal,
        found: &str,
        node: impl Fn(Op) -> Node,
    ) -> Result<(), String> {
        match self.wanted.last() {
            Some(&Want::Literal(op)) if op.literal() == Some(sort) => {
                self.wanted.pop();
                self.nodes.push(node(op));
                Ok(())
            }
            _ => Err(format!("{}, but found {found}", self.expected())),
        }
    }

    fn wants(&self, gives: Type) -> bool {
        matches!(self.wanted.last(), Some(Want::Node { of, .. }) if *of == gives)
    }

    /// `==` compares numbers until its first operand shows otherwise.
    fn compare_types_instead(&mut self) {
        if let Some(last) = self.nodes.last_mut().filter(|node| node.op == Op::Equals) {
            *last = Op::EqualsType.into();
            for want in self.wanted.iter_mut().rev().take(2) {
                if let Want::Node { of, .. } = want {
                    *of = Type::ActionType;
                }
            }
        }
    }
}
