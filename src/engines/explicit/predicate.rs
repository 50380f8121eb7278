//! Evaluates predicates on a whole batch at once, with one bit for each of its states.

use std::cell::OnceCell;

use super::search::Batch;
use crate::logic::{Formula, Node, Sum};

pub(super) struct BatchValues<'a> {
    batch: &'a Batch<'a>,
    transitions: usize,
    /// By transition, the states that enable it.
    enabling: OnceCell<Vec<u64>>,
}

impl<'a> BatchValues<'a> {
    pub(super) fn new(batch: &'a Batch<'a>, transitions: usize) -> Self {
        Self {
            batch,
            transitions,
            enabling: OnceCell::new(),
        }
    }

    /// The first state that satisfies a valid predicate.
    pub(super) fn find(&self, goal: &Formula) -> Option<&'a [u64]> {
        let all = u64::MAX >> (64 - self.batch.states().len());
        self.batch
            .states()
            .nth(self.satisfying(goal, all).trailing_zeros() as usize)
    }

    pub(super) fn value(&self, sum: &Sum, state: &[u64]) -> i128 {
        let term = |&(place, weight): &(_, i64)| {
            i128::from(weight) * i128::from(self.batch.layout().tokens(state, place))
        };
        sum.terms().iter().map(term).sum()
    }

    /// Those of the states in `among` that satisfy the predicate.
    fn satisfying(&self, formula: &Formula, among: u64) -> u64 {
        if among == 0 {
            return 0;
        }
        formula.descend(|| match formula.node() {
            Node::Constant(value) => among * u64::from(*value),
            Node::AtMost(sum, bound) => {
                let asked = self
                    .batch
                    .states()
                    .enumerate()
                    .filter(|(index, _)| among >> index & 1 == 1);
                asked
                    .map(|(index, state)| u64::from(self.value(sum, state) <= *bound) << index)
                    .sum()
            }
            Node::Enabled(transitions) => {
                let enabling = self.enabling();
                among
                    & transitions.iter().fold(0, |states, transition| {
                        states | enabling[transition.index()]
                    })
            }
            Node::Deadlock => self
                .batch
                .moves
                .iter()
                .fold(among, |dead, step| dead & !(1 << step.state)),
            Node::Not(inner) => among & !self.satisfying(inner, among),
            Node::And(parts) => parts
                .iter()
                .fold(among, |left, part| self.satisfying(part, left)),
            Node::Or(parts) => {
                among
                    & !parts
                        .iter()
                        .fold(among, |left, part| left & !self.satisfying(part, left))
            }
            _ => unreachable!("only valid predicates are evaluated"),
        })
    }

    fn enabling(&self) -> &[u64] {
        self.enabling.get_or_init(|| {
            let mut enabling = vec![0; self.transitions];
            self.batch
                .moves
                .iter()
                .for_each(|step| enabling[step.transition as usize] |= 1 << step.state);
            enabling
        })
    }
}
