//! Crossover and the mutations. Each gives none where the parent must be copied instead.

use rand::RngExt;

use super::{Breeder, Operator};
use crate::seed::{self, Rng};
use crate::strategy::{Node, Strategy, Type};

pub struct Variation<'a> {
    breeder: Breeder<'a>,
    /// Reused for each new subtree.
    graft: Vec<Node>,
}

impl<'a> Variation<'a> {
    pub fn new(breeder: Breeder<'a>) -> Self {
        Self { breeder, graft: Vec::new() }
    }

    /// Each parent with a subtree of the other in place of one of its own.
    pub fn cross(
        &self,
        first: &Strategy,
        second: &Strategy,
        rng: &mut Rng,
    ) -> [Option<Strategy>; 2] {
        for _ in 0..self.breeder.params.crossover_tries {
            let (a, b) = (self.point(first, rng), self.point(second, rng));
            if type_at(first, a) == type_at(second, b) {
                return [
                    self.grafted(first, a, second.subtree(b)),
                    self.grafted(second, b, first.subtree(a)),
                ];
            }
        }
        [None, None]
    }

    pub fn mutate(
        &mut self,
        operator: Operator,
        parent: &Strategy,
        rng: &mut Rng,
    ) -> Option<Strategy> {
        let Breeder { params, primitives } = self.breeder;
        let at = self.point(parent, rng);
        let (of, old) = (type_at(parent, at), parent.subtree(at));
        let grow = |of: Type, rng: &mut Rng, graft: &mut Vec<Node>| {
            let depth = rng.random_range(params.mutation_depth.0..=params.mutation_depth.1);
            primitives.can_build(of).then(|| primitives.build(of, depth, false, rng, graft))
        };
        self.graft.clear();
        match operator {
            Operator::Reproduction | Operator::Crossover => return None,
            Operator::Subtree => grow(of, rng, &mut self.graft)?,
            Operator::OneNode | Operator::AllNodes => {
                let (redrawn, kept) =
                    old.split_at(if operator == Operator::OneNode { 1 } else { old.len() });
                self.graft.extend(redrawn.iter().map(|&node| primitives.redraw(node, rng)));
                self.graft.extend(kept);
                return Some(parent.replaced(at, &self.graft));
            }
            Operator::Insert => {
                let wrapper = primitives.wrapper(of, rng)?;
                let operands = wrapper.op.row().operands;
                let kept = nth_at_random(operands, |&operand| operand == of, rng)?;
                self.graft.push(wrapper);
                for (place, &operand) in operands.iter().enumerate() {
                    match place == kept {
                        true => self.graft.extend(old),
                        false => grow(operand, rng, &mut self.graft)?,
                    }
                }
            }
            Operator::Hoist => {
                let part = nth_at_random(&old[1..], |node| node.op.row().gives == of, rng)?;
                self.graft.extend(parent.subtree(at + 1 + part));
            }
        }
        self.grafted(parent, at, &self.graft)
    }

    fn point(&self, strategy: &Strategy, rng: &mut Rng) -> usize {
        let choice = self.breeder.params.node_choice;
        let draw = rng.random::<f64>();
        if draw < choice.terminals + choice.nonterminals {
            let leaf = draw < choice.terminals;
            nth_at_random(strategy.nodes(), |node| (node.op.arity() == 0) == leaf, rng).unwrap_or(0)
        } else if draw < choice.terminals + choice.nonterminals + choice.root {
            0
        } else {
            seed::below(rng, strategy.size())
        }
    }

    fn grafted(&self, parent: &Strategy, at: usize, graft: &[Node]) -> Option<Strategy> {
        let child = parent.replaced(at, graft);
        let params = self.breeder.params;
        let limit = params.max_depth as usize;
        // A tree is no deeper than it is large, so most need no measuring.
        let is_shallow = child.size() <= limit || child.depth() <= limit;
        (is_shallow && child.size() <= params.max_nodes.max(parent.size())).then_some(child)
    }
}

fn type_at(strategy: &Strategy, at: usize) -> Type {
    strategy.nodes()[at].op.row().gives
}

/// The index of one of the items that pass `test`, each as likely as the others.
fn nth_at_random<T>(items: &[T], test: impl Fn(&T) -> bool, rng: &mut Rng) -> Option<usize> {
    let mut passing = (0..items.len()).filter(|&index| test(&items[index]));
    passing.nth(seed::below(rng, items.iter().filter(|item| test(item)).count()))
}
