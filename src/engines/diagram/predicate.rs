//! The markings of a set that pass an atomic test. Nothing here collects garbage.

use foldhash::HashMap;

use super::cache::Operation;
use super::forest::{EMPTY, Forest, Outcome, Set};
use super::relation::{IDENTITY, Relation, Relations};
use super::space::Space;
use crate::TransitionId;
use crate::logic::Sum;

/// About what an entry of a comparison's tables takes.
const ENTRY_BYTES: usize = 96;

impl Space {
    /// The markings of `set` that enable none of `transitions`.
    pub(super) fn disabled(
        &mut self,
        set: Set,
        transitions: impl Iterator<Item = TransitionId>,
    ) -> Outcome {
        let guards: Vec<_> = transitions
            .map(|transition| self.guards(transition))
            .collect();
        match self
            .moves
            .relations
            .union(guards.iter().map(Vec::as_slice).collect())?
        {
            Some(guards) => self
                .forest
                .disabled(self.top(), set, guards, &self.moves.relations),
            None => Ok(set),
        }
    }

    /// The sum's weights, by level.
    pub(super) fn weights(&self, sum: &Sum) -> Vec<i128> {
        let mut weights = vec![0; self.order.len() + 1];
        for &(place, weight) in sum.terms() {
            weights[self.levels[place.index()] as usize] = weight.into();
        }
        weights
    }

    /// The markings of `set` in which `sum <= bound` is `value`.
    pub(super) fn compare(&mut self, set: Set, sum: &Sum, bound: i128, value: bool) -> Outcome {
        let (mut weights, mut bound) = (self.weights(sum), bound);
        if !value {
            weights.iter_mut().for_each(|weight| *weight = -*weight);
            bound = !bound;
        }
        let lowest = weights
            .iter()
            .position(|&weight| weight != 0)
            .unwrap_or(usize::MAX);
        let mut comparison = Comparison {
            weights,
            lowest,
            ranges: HashMap::default(),
            known: HashMap::default(),
            charged: 0,
        };
        let top = self.top() as usize;
        // No sum comes near these limits, and within them nothing overflows.
        let result = comparison.at_most(
            &mut self.forest,
            top,
            set,
            bound.clamp(i128::MIN / 2, i128::MAX / 2),
        );
        self.forest.meter.release(comparison.charged);
        result
    }
}

impl Forest {
    fn disabled(
        &mut self,
        level: u32,
        set: Set,
        guards: Relation,
        relations: &Relations,
    ) -> Outcome {
        if set == EMPTY || guards == IDENTITY {
            return Ok(EMPTY);
        }
        let key = Operation::Disabled.key(guards, set, EMPTY);
        if let Some(known) = self.cache.get(key) {
            return Ok(known);
        }
        let result = self.map_edges(set, |forest, tokens, child| {
            let mut passed = relations
                .branches(guards, level)
                .filter(|branch| branch.step.allows(tokens));
            if passed.clone().any(|branch| branch.next == IDENTITY) {
                return Ok(EMPTY);
            }
            passed.try_fold(child, |rest, branch| {
                forest.disabled(level - 1, rest, branch.next, relations)
            })
        })?;
        Ok(self.cache.put(key, result, &self.meter))
    }
}

struct Comparison {
    weights: Vec<i128>,
    lowest: usize,
    /// The least and the greatest value of the sum's lower terms in a node.
    ranges: HashMap<Set, (i128, i128)>,
    known: HashMap<(Set, i128), Set>,
    charged: usize,
}

impl Comparison {
    fn charge_entry(&mut self, forest: &Forest) -> Outcome<()> {
        forest.meter.charge(ENTRY_BYTES)?;
        self.charged += ENTRY_BYTES;
        Ok(())
    }

    fn range(&mut self, forest: &mut Forest, level: usize, set: Set) -> Outcome<(i128, i128)> {
        if level < self.lowest {
            return Ok((0, 0));
        }
        if let Some(&known) = self.ranges.get(&set) {
            return Ok(known);
        }
        let mut range = (i128::MAX, i128::MIN);
        forest.spend(4 + forest.edges(set).len())?;
        for position in forest.edge_positions(set) {
            let edge = forest.edge_at(position);
            let (own, (low, high)) = (
                self.weights[level] * i128::from(edge.tokens),
                self.range(forest, level - 1, edge.child)?,
            );
            range = (range.0.min(own + low), range.1.max(own + high));
        }
        self.charge_entry(forest)?;
        self.ranges.insert(set, range);
        Ok(range)
    }

    fn at_most(&mut self, forest: &mut Forest, level: usize, set: Set, bound: i128) -> Outcome {
        let (low, high) = self.range(forest, level, set)?;
        if high <= bound || low > bound {
            return Ok(if high <= bound { set } else { EMPTY });
        }
        if let Some(&known) = self.known.get(&(set, bound)) {
            return Ok(known);
        }
        let weight = self.weights[level];
        let result = forest.map_edges(set, |forest, tokens, child| {
            self.at_most(
                forest,
                level - 1,
                child,
                bound - weight * i128::from(tokens),
            )
        })?;
        self.charge_entry(forest)?;
        self.known.insert((set, bound), result);
        Ok(result)
    }
}
