//! The markings of a set that pass an atomic test. Nothing here collects garbage.

use foldhash::HashMap;

use super::cache::Operation;
use super::forest::{EMPTY, Forest, Outcome, Set};
use super::layout::Layout;
use super::relation::{IDENTITY, Relation, Relations, Step};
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
        self.failing(set, &guards)
    }

    /// The markings of `set` that pass none of `guards`, each of which goes from the top down.
    pub(super) fn failing(&mut self, set: Set, guards: &[Vec<Step>]) -> Outcome {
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

    /// The markings of `set` in which `sum <= bound` is `value`.
    pub(super) fn compare(&mut self, set: Set, sum: &Sum, bound: i128, value: bool) -> Outcome {
        let (sign, bound) = if value { (1, bound) } else { (-1, !bound) };
        let mut comparison = Comparison {
            weights: Weights::new(&self.layout, sum, sign),
            ranges: HashMap::default(),
            known: HashMap::default(),
            charged: 0,
        };
        let top = self.layout.top();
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
            let branches = relations.branches(guards, level);
            let (broad, picking) =
                branches.split_at(branches.partition_point(|one| !one.step.picks));
            let first = picking.partition_point(|one| one.step.at_least < tokens);
            let picked = picking[first..]
                .iter()
                .take_while(|one| one.step.at_least == tokens);
            let mut passed = broad
                .iter()
                .chain(picked)
                .filter(|one| one.step.allows(tokens));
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

/// A sum of tokens, as what each level adds to it.
pub(super) struct Weights<'a> {
    layout: &'a Layout,
    by_place: Vec<i64>,
    sign: i128,
    /// No level below this adds anything.
    lowest: u32,
}

impl<'a> Weights<'a> {
    pub(super) fn new(layout: &'a Layout, sum: &Sum, sign: i128) -> Self {
        let places = sum.terms().iter().map(|term| term.0);
        let mut by_place = vec![0; places.clone().max().map_or(0, |last| last.index() + 1)];
        for &(place, weight) in sum.terms() {
            by_place[place.index()] = weight;
        }
        Self {
            layout,
            by_place,
            sign,
            lowest: (places.map(|place| layout.level(place)).min()).unwrap_or(u32::MAX),
        }
    }

    #[inline]
    pub(super) fn at(&self, level: u32, value: u32) -> i128 {
        self.layout
            .marked(level, value)
            .map_or(0, |(place, tokens)| {
                let weight = self.by_place.get(place.index()).copied().unwrap_or(0);
                self.sign * i128::from(weight) * i128::from(tokens)
            })
    }
}

struct Comparison<'a> {
    weights: Weights<'a>,
    /// The least and the greatest value of the sum's lower terms in a node.
    ranges: HashMap<Set, (i128, i128)>,
    known: HashMap<(Set, i128), Set>,
    charged: usize,
}

impl Comparison<'_> {
    fn charge_entry(&mut self, forest: &Forest) -> Outcome<()> {
        forest.meter.charge(ENTRY_BYTES)?;
        self.charged += ENTRY_BYTES;
        Ok(())
    }

    fn range(&mut self, forest: &mut Forest, level: u32, set: Set) -> Outcome<(i128, i128)> {
        if level < self.weights.lowest {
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
                self.weights.at(level, edge.tokens),
                self.range(forest, level - 1, edge.child)?,
            );
            range = (range.0.min(own + low), range.1.max(own + high));
        }
        self.charge_entry(forest)?;
        self.ranges.insert(set, range);
        Ok(range)
    }

    fn at_most(&mut self, forest: &mut Forest, level: u32, set: Set, bound: i128) -> Outcome {
        let (low, high) = self.range(forest, level, set)?;
        if high <= bound || low > bound {
            return Ok(if high <= bound { set } else { EMPTY });
        }
        if let Some(&known) = self.known.get(&(set, bound)) {
            return Ok(known);
        }
        let result = forest.map_edges(set, |forest, value, child| {
            let rest = bound - self.weights.at(level, value);
            self.at_most(forest, level - 1, child, rest)
        })?;
        self.charge_entry(forest)?;
        self.known.insert((set, bound), result);
        Ok(result)
    }
}
