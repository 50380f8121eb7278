//! Sets under one learned relation: projections, successors and predecessors. No garbage is
//! collected here.

use dashu_int::UBig;
use foldhash::HashMap;
use smallvec::{SmallVec, smallvec};

use super::Column;
use crate::base::{Stop, stack};
use crate::engines::diagram::cache::Operation;
use crate::engines::diagram::forest::{EMPTY, FULL, Forest, Outcome, Set};

/// An event's columns from some level down.
#[derive(Clone, Copy)]
pub(super) struct Columns<'a> {
    pub(super) event: u32,
    pub(super) level: u32,
    pub(super) rest: &'a [Column],
}

impl Columns<'_> {
    /// The column at this level, if there is one, and the columns from the next level down.
    fn split(self) -> (Option<Column>, Self) {
        let here = self
            .rest
            .first()
            .filter(|column| column.level == self.level);
        let below = Self {
            level: self.level - 1,
            rest: &self.rest[usize::from(here.is_some())..],
            ..self
        };
        (here.copied(), below)
    }
}

/// The predecessors found so far, by their three operands, which are too many for the cache.
pub(super) type Memo = HashMap<[Set; 3], Set>;

impl Forest {
    /// The cached result for `key`, or else that of `compute`.
    pub(super) fn cached(
        &mut self,
        key: [u32; 3],
        compute: impl FnOnce(&mut Self) -> Outcome,
    ) -> Outcome {
        if let Some(known) = self.cache.get(key) {
            return Ok(known);
        }
        let result = stack::try_deeper(|| compute(self))?;
        Ok(self.cache.put(key, result, &self.meter))
    }

    /// The combinations of values that the set has in the columns that are read.
    pub(super) fn project(&mut self, set: Set, columns: Columns) -> Outcome {
        if !columns.rest.iter().any(|column| column.reads) {
            return Ok(FULL);
        }
        let (here, below) = columns.split();
        self.cached(
            Operation::Project.key(columns.event, set, EMPTY),
            |forest| {
                if here.is_some_and(|column| column.reads) {
                    return forest.map_edges(set, |forest, _, child| forest.project(child, below));
                }
                forest.spend(4 + forest.edges(set).len())?;
                forest.edge_positions(set).try_fold(EMPTY, |all, position| {
                    let part = forest.project(forest.edge_at(position).child, below)?;
                    forest.union(all, part)
                })
            },
        )
    }

    /// What a relation does to the value `number` in a column: each new value, with the rest.
    fn moves(
        &self,
        relation: Set,
        column: Option<Column>,
        number: u32,
    ) -> SmallVec<[(u32, Set); 4]> {
        let rest = match column {
            Some(Column { reads: true, .. }) => self.child(relation, number.into()),
            _ => relation,
        };
        match column {
            _ if rest == EMPTY => smallvec![],
            Some(Column { writes: true, .. }) => self
                .edges(rest)
                .iter()
                .map(|edge| (edge.tokens, edge.child))
                .collect(),
            _ => smallvec![(number, rest)],
        }
    }

    /// The successors of a set.
    pub(super) fn after(&mut self, set: Set, relation: Set, columns: Columns) -> Outcome {
        if relation == EMPTY || columns.rest.is_empty() {
            return Ok(if relation == EMPTY { EMPTY } else { set });
        }
        let (here, below) = columns.split();
        self.cached(
            Operation::After.key(columns.event, set, relation),
            |forest| {
                forest.spend(4 + forest.edges(set).len())?;
                let mut found = Vec::new();
                for position in forest.edge_positions(set) {
                    let edge = forest.edge_at(position);
                    for (number, rest) in forest.moves(relation, here, edge.tokens) {
                        found.push((number, forest.after(edge.child, rest, below)?));
                    }
                }
                found.sort_unstable();
                let start = forest.stack.len();
                for alike in found.chunk_by(|one, other| one.0 == other.0) {
                    let child = alike
                        .iter()
                        .try_fold(EMPTY, |all, part| forest.union(all, part.1))?;
                    forest.push_edge(alike[0].0, child);
                }
                forest.finish(start)
            },
        )
    }

    /// The states of `within` that have a successor in `target`.
    pub(super) fn leading_to(
        &mut self,
        sets @ [within, target, relation]: [Set; 3],
        columns: Columns,
        memo: &mut Memo,
    ) -> Outcome {
        if target == EMPTY || relation == EMPTY {
            return Ok(EMPTY);
        }
        if columns.rest.is_empty() {
            return self.intersection(within, target);
        }
        if let Some(&known) = memo.get(&sets) {
            return Ok(known);
        }
        let (here, below) = columns.split();
        let result = stack::try_deeper(|| {
            self.map_edges(within, |forest, number, child| {
                forest.moves(relation, here, number).into_iter().try_fold(
                    EMPTY,
                    |all, (after, rest)| {
                        let sets = [child, forest.child(target, after.into()), rest];
                        let part = forest.leading_to(sets, below, memo)?;
                        forest.union(all, part)
                    },
                )
            })
        })?;
        memo.try_reserve(1).map_err(|_| Stop::Memory)?;
        memo.insert(sets, result);
        Ok(result)
    }

    /// The steps from a set, given the sizes of sets.
    pub(super) fn step_count(
        &self,
        sets @ [set, relation]: [Set; 2],
        columns: Columns,
        size: &dyn Fn(Set) -> UBig,
        memo: &mut HashMap<[Set; 2], UBig>,
    ) -> Outcome<UBig> {
        if relation == EMPTY || columns.rest.is_empty() {
            return Ok(size(set) * u8::from(relation != EMPTY));
        }
        if let Some(known) = memo.get(&sets) {
            return Ok(known.clone());
        }
        let ((here, below), mut total) = (columns.split(), UBig::ZERO);
        for edge in self.edges(set) {
            self.meter.tick()?;
            for (_, rest) in self.moves(relation, here, edge.tokens) {
                total +=
                    stack::try_deeper(|| self.step_count([edge.child, rest], below, size, memo))?;
            }
        }
        memo.insert(sets, total.clone());
        Ok(total)
    }
}
