//! Formulas without temporal operators, evaluated for 64 states at a time.

use super::states::{States, ones};
use crate::TransitionId;
use crate::base::{Meter, Stop};
use crate::graph::{Graph, StateId};
use crate::logic::{Formula, Sum, Valuations};

/// Up to 64 consecutive states.
struct Block<'a> {
    graph: &'a Graph,
    first: usize,
    work: usize,
}

impl<'a> Block<'a> {
    fn new(graph: &'a Graph, first: usize) -> Self {
        Self {
            graph,
            first,
            work: 0,
        }
    }

    #[inline]
    fn each(&mut self, asked: u64, cost: usize, test: impl Fn(StateId) -> bool) -> u64 {
        self.work += 8 * cost;
        let bit = |bit: usize| u64::from(test(StateId::new(self.first + bit))) << bit;
        ones(asked).map(bit).fold(0, |all, bit| all | bit)
    }
}

impl Valuations for Block<'_> {
    fn at_most(&mut self, sum: &Sum, bound: i128, among: u64) -> u64 {
        let (graph, cost) = (self.graph, sum.terms().len());
        self.each(among, cost, |state| graph.sum_in(sum, state) <= bound)
    }

    fn enabling(&mut self, transitions: &[TransitionId], among: u64) -> u64 {
        let graph = self.graph;
        self.each(among, 8, |state| graph.enables(state, transitions))
    }

    fn dead(&mut self, among: u64) -> u64 {
        let graph = self.graph;
        self.each(among, 1, |state| match graph.is_expanded(state) {
            true => graph.targets(state).is_empty(),
            false => !graph.net().transitions().any(|id| graph.allows(state, id)),
        })
    }
}

impl Graph {
    #[inline]
    pub(in crate::graph) fn sum_in(&self, sum: &Sum, state: StateId) -> i128 {
        let terms = sum.terms().iter();
        terms
            .map(|&(place, weight)| i128::from(weight) * i128::from(self.tokens(state, place)))
            .sum()
    }

    /// Whether one of `transitions`, which are sorted, has an edge from the state or will have.
    #[inline]
    pub(crate) fn enables(&self, state: StateId, transitions: &[TransitionId]) -> bool {
        let fired = &self.transitions[self.edge_range(state)];
        match transitions {
            _ if !self.is_expanded(state) => transitions.iter().any(|&id| self.allows(state, id)),
            [only] => fired.contains(only),
            _ => fired.iter().any(|id| transitions.binary_search(id).is_ok()),
        }
    }

    fn allows(&self, state: StateId, transition: TransitionId) -> bool {
        let has_concession = |transition| {
            let mut effects = self.net.effects(transition).iter();
            effects.all(|effect| effect.allows(self.tokens(state, effect.place)))
        };
        let rival = |high| has_concession(high).then_some(());
        has_concession(transition) && self.net.find_above(transition, rival).is_none()
    }

    pub(in crate::graph) fn holds_in(&self, predicate: &Formula, state: StateId) -> bool {
        predicate.satisfying(1, &mut Block::new(self, state.index())) == 1
    }

    fn block_where(&self, predicate: &Formula, number: usize, meter: &Meter) -> Result<u64, Stop> {
        let mut block = Block::new(self, 64 * number);
        let found =
            predicate.satisfying(States::block_mask(self.state_count(), number), &mut block);
        meter.spend(block.work)?;
        Ok(found)
    }

    pub(super) fn states_where<'a>(
        &self,
        predicate: &Formula,
        meter: &'a Meter,
    ) -> Result<States<'a>, Stop> {
        let mut found = States::none(self.state_count(), meter)?;
        for (number, word) in found.blocks_mut().iter_mut().enumerate() {
            *word = self.block_where(predicate, number, meter)?;
        }
        Ok(found)
    }

    /// The lowest state that satisfies the predicate.
    pub(in crate::graph) fn first_where(
        &self,
        predicate: &Formula,
        meter: &Meter,
    ) -> Result<Option<StateId>, Stop> {
        for number in 0..self.state_count().div_ceil(64) {
            if let Some(bit) = ones(self.block_where(predicate, number, meter)?).next() {
                return Ok(Some(StateId::new(64 * number + bit)));
            }
        }
        Ok(None)
    }
}
