//! The nodes that trees are built from, and the building.

use crate::error::{Error, Result};
use crate::seed::{self, Rng};
use crate::strategy::{Node, Op, Type};

/// A function set. A node that is listed several times is drawn that much more often.
#[derive(Clone, Debug)]
pub struct Primitives {
    /// By type: the leaves, then the nodes with operands.
    by_type: [Vec<Op>; Type::COUNT],
    leaves: [usize; Type::COUNT],
    /// By op: those with the same signature, itself included.
    alike: Vec<Vec<Op>>,
    /// By type: the nodes that have an operand of their own type.
    wrappers: [Vec<Op>; Type::COUNT],
    /// By op: the nodes to draw from, if it carries a literal.
    literals: Vec<Vec<Node>>,
}

impl Primitives {
    /// The set of `ops`, in any order. One that carries a literal is drawn from those of its kind in
    /// `literals`, and left out if there are none.
    pub fn new(ops: impl IntoIterator<Item = Op>, literals: &[Node]) -> Result<Self> {
        let literals_of =
            |op: &Op| literals.iter().copied().filter(|node| node.op == *op).collect::<Vec<_>>();
        let literals: Vec<_> = Op::ALL.iter().map(literals_of).collect();
        let usable = |op: &Op| op.literal().is_none() || !literals[*op as usize].is_empty();
        let mut ops: Vec<_> = ops.into_iter().filter(usable).collect();
        ops.sort_by_key(|&op| (op.arity() > 0, op));

        let those = |test: &dyn Fn(Op) -> bool| {
            ops.iter().copied().filter(|&op| test(op)).collect::<Vec<_>>()
        };
        let by_type: [_; Type::COUNT] =
            std::array::from_fn(|of| those(&|op| op.row().gives as usize == of));
        let leaves =
            std::array::from_fn(|of| by_type[of].iter().filter(|op| op.arity() == 0).count());
        let mut needed = ops.iter().flat_map(|op| op.row().operands).chain(&[Type::Action]);
        if let Some(lacking) = needed.find(|&&of| leaves[of as usize] == 0) {
            return Err(Error::input(format!(
                "the function set has no leaf that is {}",
                lacking.described()
            )));
        }
        let signature = |op: Op| (op.row().gives, op.row().operands);
        let wraps = |op: Op| op.row().operands.contains(&op.row().gives);
        Ok(Self {
            alike: Op::ALL
                .iter()
                .map(|&op| those(&|other| signature(other) == signature(op)))
                .collect(),
            wrappers: std::array::from_fn(|of| {
                those(&|op| op.row().gives as usize == of && wraps(op))
            }),
            by_type,
            leaves,
            literals,
        })
    }

    /// Appends a random tree of type `of`, at most `depth` deep. A `full` tree has leaves only at
    /// that depth, as far as its types allow.
    pub(super) fn build(
        &self,
        of: Type,
        depth: u32,
        full: bool,
        rng: &mut Rng,
        nodes: &mut Vec<Node>,
    ) {
        let all = &self.by_type[of as usize];
        let (leaves, inner) = all.split_at(self.leaves[of as usize]);
        let choices = match depth {
            ..=1 => leaves,
            _ if full && !inner.is_empty() => inner,
            _ => all,
        };
        let node = self.draw(choices, rng).expect("every type in use has a leaf");
        nodes.push(node);
        for &operand in node.op.row().operands {
            self.build(operand, depth - 1, full, rng, nodes);
        }
    }

    /// Whether trees of this type can be built. A starting strategy may hold types that cannot.
    pub(super) fn can_build(&self, of: Type) -> bool {
        self.leaves[of as usize] > 0
    }

    /// A node that fits where `node` is, which may be the same again.
    pub(super) fn redraw(&self, node: Node, rng: &mut Rng) -> Node {
        // A literal is mostly wanted where it is, only with another value.
        let own_kind = &self.literals[node.op as usize];
        if !own_kind.is_empty() && seed::below(rng, 2) == 0 {
            return own_kind[seed::below(rng, own_kind.len())];
        }
        self.draw(&self.alike[node.op as usize], rng).unwrap_or(node)
    }

    /// A node of type `of` that takes an operand of the same type.
    pub(super) fn wrapper(&self, of: Type, rng: &mut Rng) -> Option<Node> {
        self.draw(&self.wrappers[of as usize], rng)
    }

    fn draw(&self, choices: &[Op], rng: &mut Rng) -> Option<Node> {
        let op = *choices.get(seed::below(rng, choices.len()))?;
        Some(match self.literals[op as usize].as_slice() {
            [] => op.into(),
            literals => literals[seed::below(rng, literals.len())],
        })
    }
}
