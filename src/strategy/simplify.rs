//! Rewrites that make a strategy smaller and never change the distribution of its choices.

use super::node::{Node, Op, Type};
use super::tree::{MAX_DEPTH, Strategy};

/// A subtree, or a condition whose value is known. The language has no `true` or `false`, but every
/// condition ends up under an `if`, which then folds away.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Term {
    Known(bool),
    Tree(Node, Vec<Term>),
}

use Term::{Known, Tree};

const LONGEST_CHAIN: usize = 8;

impl Strategy {
    /// The smallest form found that chooses each action with the same probability as this one.
    pub fn simplified(&self) -> Self {
        // No rule fits so small a tree, and a converged population is full of them.
        if self.size() <= 2 {
            return self.clone();
        }
        let mut nodes = Vec::with_capacity(self.size());
        simplify(&mut self.nodes().iter()).flatten(&mut nodes);
        if nodes == self.nodes() {
            return self.clone();
        }
        // Making a chain of a bushy tree deepens it.
        Some(Self::from_nodes(&nodes))
            .filter(|simple| simple.depth() <= MAX_DEPTH)
            .unwrap_or_else(|| self.clone())
    }
}

fn simplify(nodes: &mut std::slice::Iter<Node>) -> Term {
    let node = *nodes.next().expect("a strategy is a whole tree");
    rewrite(node, (0..node.op.arity()).map(|_| simplify(nodes)).collect())
}

/// Simplifies a node whose operands are simple already.
fn rewrite(node: Node, mut operands: Vec<Term>) -> Term {
    use Op::*;
    if matches!(node.op, Both | Either | Times) {
        return chain(node, operands);
    }
    // One order for the operands of symmetric nodes lets equal strategies pool their runs.
    if matches!(node.op, And | Or | Equals | EqualsType) {
        operands.sort();
    }
    let rewritten = match (node.op, operands.as_slice()) {
        (IfThenElse, [condition, yes, no]) => conditional(condition, yes, no),
        (Chance, [_, yes, no]) if yes == no => Some(yes.clone()),
        (Chance, [share, yes, _]) if share.numeral().is_some_and(|share| share >= 100) => {
            Some(yes.clone())
        }
        (Chance, [share, _, no]) if share.numeral() == Some(0) => Some(no.clone()),
        (Pick, [filter, _]) if filter.is(Anything) => Some(leaf(RandomAction)),
        (PickBest, [filter, rank, otherwise])
            if filter.is(Anything) && !otherwise.is(RandomAction) =>
        {
            Some(Tree(node, vec![filter.clone(), rank.clone(), leaf(RandomAction)]))
        }
        (Pick | PickBest, [filter, .., Tree(inner, rest)])
            if matches!(inner.op, Pick | PickBest) && filter.always_equals(&rest[0]) =>
        {
            let kept = &operands[..operands.len() - 1];
            Some(rewrite(node, kept.iter().chain(rest.last()).cloned().collect()))
        }

        (Not, [Known(value)]) => Some(Known(!value)),
        (Not | Except, [inner]) => inner.operand_of(node.op).cloned(),
        (And | Or, [Known(value), other]) => {
            Some(if *value == (node.op == And) { other.clone() } else { Known(*value) })
        }
        (And | Or, [a, b]) if a.always_equals(b) => Some(a.clone()),
        (And | Or, [a, b]) if a.negates(b) || b.negates(a) => Some(Known(node.op == Or)),
        (Nearest, [inner]) if inner.is(Anything) || inner.is(Nearest) => Some(inner.clone()),

        (Equals | EqualsType | GreaterThan, [a, b]) if a.always_equals(b) => {
            Some(Known(node.op != GreaterThan))
        }
        (Equals | GreaterThan, [a, b]) => {
            let compare = |(a, b)| Known(if node.op == Equals { a == b } else { a > b });
            a.numeral().zip(b.numeral()).map(compare)
        }
        (EqualsType, [a, b]) if a.is_leaf() && b.is_leaf() => Some(Known(false)),

        (NumberOfActionsOfType, [of]) if of.is(ClickAction) => Some(leaf(NumberOfLeftClicks)),
        (NumberOfActionsOfType, [of]) if of.is(TypeAction) => Some(leaf(NumberOfTypeActions)),
        (NumberOfActionsOfType, [of]) if of.is(DragAction) => Some(leaf(NumberOfDragActions)),
        // Drawing a type by drawing an action, then drawing again within it, is one draw.
        (RandomActionOfType | RandomUnexecutedActionOfType, [of]) => {
            let any =
                if node.op == RandomActionOfType { RandomAction } else { RandomUnexecutedAction };
            of.operand_of(TypeOfActionOf).and_then(|drawn| {
                match drawn.operand_of(RandomActionOfType) {
                    // With no action of that type on offer, both give none.
                    Some(kind) => Some(rewrite(node, vec![kind.clone()])),
                    None => (drawn.is(any) || drawn.is(node.op)).then(|| drawn.clone()),
                }
            })
        }
        _ => None,
    };
    rewritten.unwrap_or(Tree(node, operands))
}

/// Nested uses of one associative node, as one sorted chain that prints without parentheses.
fn chain(node: Node, mut pending: Vec<Term>) -> Term {
    let mut links = Vec::new();
    while let Some(term) = pending.pop() {
        match term {
            Tree(inner, operands) if inner == node => pending.extend(operands),
            link => links.push(link),
        }
    }
    links.sort();
    if node.op != Op::Times {
        if node.op == Op::Either && links.iter().any(|link| link.is(Op::Anything)) {
            return leaf(Op::Anything);
        }
        links.retain(|link| !link.is(Op::Anything));
        links.dedup_by(|a, b| a.always_equals(b));
    }
    // A long chain is joined in halves, so that later passes do not recurse along it.
    fn join(node: Node, mut links: Vec<Term>) -> Term {
        if links.len() <= 1 {
            return links.pop().unwrap_or_else(|| leaf(Op::Anything));
        }
        let rest = links.split_off(if links.len() > LONGEST_CHAIN {
            links.len() / 2
        } else {
            links.len() - 1
        });
        Tree(node, vec![join(node, links), join(node, rest)])
    }
    join(node, links)
}

fn conditional(condition: &Term, yes: &Term, no: &Term) -> Option<Term> {
    let again = |parts: [&Term; 3]| rewrite(Op::IfThenElse.into(), parts.map(Term::clone).into());
    // A branch that tests the same condition again already knows the answer.
    let retest = |branch: &Term, taken: usize| match branch {
        Tree(node, parts) if node.op == Op::IfThenElse && condition.always_equals(&parts[0]) => {
            Some(parts[taken].clone())
        }
        _ => None,
    };
    match condition {
        Known(value) => Some(if *value { yes } else { no }.clone()),
        _ if yes == no => Some(yes.clone()),
        _ => (condition.operand_of(Op::Not).map(|inner| again([inner, no, yes])))
            .or_else(|| retest(yes, 1).map(|yes| again([condition, &yes, no])))
            .or_else(|| retest(no, 2).map(|no| again([condition, yes, &no]))),
    }
}

fn leaf(op: Op) -> Term {
    Tree(op.into(), Vec::new())
}

impl Term {
    fn is(&self, op: Op) -> bool {
        matches!(self, Tree(node, _) if node.op == op)
    }

    fn is_leaf(&self) -> bool {
        matches!(self, Tree(_, operands) if operands.is_empty())
    }

    fn numeral(&self) -> Option<u32> {
        let Tree(node, _) = self else { return None };
        node.numeral()
    }

    /// The first operand, if this is an `op`.
    fn operand_of(&self, op: Op) -> Option<&Term> {
        let Tree(node, operands) = self else { return None };
        operands.first().filter(|_| node.op == op)
    }

    /// Equal text is not enough: two evaluations of a random subtree can differ.
    fn always_equals(&self, other: &Term) -> bool {
        self == other && !self.is_random()
    }

    fn negates(&self, other: &Term) -> bool {
        self.operand_of(Op::Not).is_some_and(|inner| inner.always_equals(other))
    }

    fn is_random(&self) -> bool {
        let Tree(node, operands) = self else { return false };
        node.op == Op::RandomNumber
            || node.op.row().gives == Type::Action
            || operands.iter().any(Term::is_random)
    }

    fn flatten(&self, nodes: &mut Vec<Node>) {
        let Tree(node, operands) = self else { unreachable!("a known condition folds its parent") };
        nodes.push(*node);
        operands.iter().for_each(|operand| operand.flatten(nodes));
    }
}
