//! A strategy as a flat list of nodes in prefix order.

use std::sync::Arc;

use smallvec::SmallVec;

use super::node::{Language, Node, Op, Type};

/// The deepest strategy that is read. A lone leaf has depth 1.
pub const MAX_DEPTH: usize = 128;
/// The largest strategy that is read or bred.
pub const MAX_NODES: usize = 20_000;

/// A well-typed tree that picks the next action. It is cheap to clone.
///
/// It is parsed from any of its forms, and printed as readable text: on one line, or with `{:#}` on
/// a line for each branch.
///
/// ```
/// let strategy: strategy_evolver::Strategy = "pick untried and anything else escape".parse()?;
/// assert_eq!(strategy.simplified().to_string(), "pick untried else escape");
/// # Ok::<(), strategy_evolver::Error>(())
/// ```
#[derive(Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Strategy(Arc<[Node]>);

impl Strategy {
    /// The caller vouches that `nodes` are one well-typed tree.
    pub(crate) fn from_nodes(nodes: &[Node]) -> Self {
        debug_assert_eq!(subtree_end(nodes, 0), nodes.len());
        Self(nodes.into())
    }

    /// `random-action`, the baseline.
    pub fn random() -> Self {
        Self::from_nodes(&[Op::RandomAction.into()])
    }

    /// The nodes, each followed by its operands.
    #[doc(hidden)]
    pub fn nodes(&self) -> &[Node] {
        &self.0
    }

    /// How many nodes it has.
    pub fn size(&self) -> usize {
        self.0.len()
    }

    /// How many nodes lie on the longest way from the root to a leaf.
    pub fn depth(&self) -> usize {
        let mut depths = SmallVec::<[u32; 64]>::new();
        for node in self.0.iter().rev() {
            let first = depths.len() - node.op.arity();
            let deepest = depths[first..].iter().copied().max().unwrap_or(0);
            depths.truncate(first);
            depths.push(deepest + 1);
        }
        depths[0] as usize
    }

    /// The first node that TESTAR's 2020 interpreter lacks, if any.
    pub(crate) fn beyond_classic(&self) -> Option<Op> {
        self.0.iter().map(|node| node.op).find(|op| op.row().language == Language::Full)
    }

    /// Whether it has no node but those in `ops`.
    pub(crate) fn uses_only(&self, ops: &[Op]) -> bool {
        self.0.iter().all(|node| ops.contains(&node.op))
    }

    /// The smaller strategies that result from one cut: a node replaced by an operand of its own
    /// type, a `pick` without its rank, or a whole branch replaced by `random-action`.
    #[doc(hidden)]
    pub fn prunings(&self) -> Vec<Self> {
        let gives = |at: usize| self.0[at].op.row().gives;
        let mut pruned = Vec::new();
        for at in 0..self.size() {
            let kept = self.operands(at).into_iter().filter(|&operand| gives(operand) == gives(at));
            pruned.extend(kept.map(|operand| self.replaced(at, self.subtree(operand))));
            if self.0[at].op == Op::PickBest {
                let operands = self.operands(at);
                let unranked =
                    [&[Op::Pick.into()], self.subtree(operands[0]), self.subtree(operands[2])];
                pruned.push(self.replaced(at, &unranked.concat()));
            }
            if at > 0 && gives(at) == Type::Action && self.0[at].op.arity() > 0 {
                pruned.push(self.replaced(at, &[Op::RandomAction.into()]));
            }
        }
        pruned = pruned.iter().map(Self::simplified).collect();
        pruned.sort();
        pruned.dedup();
        pruned
    }

    /// Where the operands of the node at `index` start.
    pub(crate) fn operands(&self, index: usize) -> SmallVec<[usize; 3]> {
        let mut starts = SmallVec::new();
        for _ in 0..self.0[index].op.arity() {
            starts.push(starts.last().map_or(index + 1, |&start| subtree_end(&self.0, start)));
        }
        starts
    }

    /// The subtree at `index`.
    pub(crate) fn subtree(&self, index: usize) -> &[Node] {
        &self.0[index..subtree_end(&self.0, index)]
    }

    /// A copy with the subtree at `index` replaced by `graft`, which must be of the same type.
    pub(crate) fn replaced(&self, index: usize, graft: &[Node]) -> Self {
        let (before, after) = (&self.0[..index], &self.0[subtree_end(&self.0, index)..]);
        Self(before.iter().chain(graft).chain(after).copied().collect())
    }
}

/// The index after the subtree that starts at `start`.
fn subtree_end(nodes: &[Node], start: usize) -> usize {
    let (mut end, mut missing) = (start, 1);
    while missing > 0 {
        missing = missing + nodes[end].op.arity() - 1;
        end += 1;
    }
    end
}

impl std::fmt::Debug for Strategy {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "`{self}`")
    }
}
