//! Union, intersection and difference of sets at one level. They never collect garbage.

use super::cache::Operation;
use super::forest::{EMPTY, Forest, Outcome, Set};

impl Forest {
    #[inline]
    pub(super) fn union(&mut self, one: Set, other: Set) -> Outcome {
        let (low, high) = (one.min(other), one.max(other));
        if low == EMPTY || low == high {
            return Ok(high);
        }
        self.combine::<true, true>(Operation::Union, low, high, Self::union)
    }

    #[inline]
    pub(super) fn intersection(&mut self, one: Set, other: Set) -> Outcome {
        let (low, high) = (one.min(other), one.max(other));
        if low == EMPTY || low == high {
            return Ok(low);
        }
        self.combine::<false, false>(Operation::Intersection, low, high, Self::intersection)
    }

    #[inline]
    pub(super) fn difference(&mut self, all: Set, removed: Set) -> Outcome {
        if all == EMPTY || all == removed {
            return Ok(EMPTY);
        }
        if removed == EMPTY {
            return Ok(all);
        }
        self.combine::<true, false>(Operation::Difference, all, removed, Self::difference)
    }

    /// `LEFT` and `RIGHT` say whether an edge that only that side has is kept.
    #[inline(never)]
    fn combine<const LEFT: bool, const RIGHT: bool>(
        &mut self,
        operation: Operation,
        left: Set,
        right: Set,
        both: impl Fn(&mut Self, Set, Set) -> Outcome,
    ) -> Outcome {
        let key = operation.key(0, left, right);
        if let Some(known) = self.cache.get(key) {
            return Ok(known);
        }
        let (mut lefts, mut rights) = (self.edge_positions(left), self.edge_positions(right));
        self.spend(4 + lefts.len().max(rights.len()))?;
        let start = self.stack.len();
        while !lefts.is_empty() && !rights.is_empty() {
            let (one, other) = (self.edge_at(lefts.start), self.edge_at(rights.start));
            if one.tokens == other.tokens {
                let child = both(self, one.child, other.child)?;
                self.push_edge(one.tokens, child);
            } else if one.tokens < other.tokens && LEFT {
                self.stack.push(one);
            } else if other.tokens < one.tokens && RIGHT {
                self.stack.push(other);
            }
            lefts.start += usize::from(one.tokens <= other.tokens);
            rights.start += usize::from(other.tokens <= one.tokens);
        }
        for (kept, rest) in [(LEFT, lefts), (RIGHT, rights)] {
            if kept {
                self.push_edges_at(rest);
            }
        }
        // Most results are an operand, which spares a look in the table.
        let unchanged = [left, right]
            .into_iter()
            .find(|&operand| self.edges(operand) == &self.stack[start..]);
        let result = unchanged.map_or_else(|| self.finish(start), Ok)?;
        self.stack.truncate(start);
        Ok(self.cache.put(key, result, &self.meter))
    }

    /// The set's edges with `change` applied to each.
    #[inline]
    pub(super) fn map_edges(
        &mut self,
        set: Set,
        mut change: impl FnMut(&mut Self, u32, Set) -> Outcome,
    ) -> Outcome {
        let (start, positions) = (self.stack.len(), self.edge_positions(set));
        self.spend(4 + positions.len())?;
        for position in positions {
            let edge = self.edge_at(position);
            let child = change(self, edge.tokens, edge.child)?;
            self.push_edge(edge.tokens, child);
        }
        self.finish(start)
    }
}
