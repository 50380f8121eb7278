//! Evaluates predicates on a whole batch at once, with one bit for each of its states.

use std::cell::OnceCell;

use super::search::Batch;
use crate::TransitionId;
use crate::logic::{Formula, Sum, Valuations};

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

    /// The position of the first state that satisfies a valid predicate.
    pub(super) fn position(&self, goal: &Formula) -> Option<usize> {
        let all = u64::MAX >> (64 - self.batch.states().len());
        let satisfying = all & goal.satisfying(all, &mut &*self);
        (satisfying != 0).then_some(satisfying.trailing_zeros() as usize)
    }

    pub(super) fn value(&self, sum: &Sum, state: &[u64]) -> i128 {
        let term = |&(place, weight): &(_, i64)| {
            i128::from(weight) * i128::from(self.batch.layout().tokens(state, place))
        };
        sum.terms().iter().map(term).sum()
    }

    fn by_transition(&self) -> &[u64] {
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

impl Valuations for &BatchValues<'_> {
    fn at_most(&mut self, sum: &Sum, bound: i128, among: u64) -> u64 {
        let states = self.batch.states().enumerate();
        let asked = states.filter(|(index, _)| among >> index & 1 == 1);
        asked
            .map(|(index, state)| u64::from(self.value(sum, state) <= bound) << index)
            .sum()
    }

    fn enabling(&mut self, transitions: &[TransitionId], among: u64) -> u64 {
        let enabling = self.by_transition();
        among & (transitions.iter()).fold(0, |states, id| states | enabling[id.index()])
    }

    fn dead(&mut self, among: u64) -> u64 {
        (self.batch.moves.iter()).fold(among, |dead, step| dead & !(1 << step.state))
    }
}
