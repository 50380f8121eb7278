//! Learning the relations, and the fixed points over all of them.

use std::ops::ControlFlow;

use super::images::{Columns, Memo};
use super::{Learner, Lore};
use crate::base::{Stop, stack};
use crate::engines::diagram::cache::Operation;
use crate::engines::diagram::forest::{EMPTY, Outcome, Set};
use crate::net::next_state::{broken, wrong_shape};
use crate::{ErrorKind, Result};

/// The work of one call of the model, against that of one edge.
const CALL_COST: usize = 32;

/// An event's columns, borrowed apart from the forest.
macro_rules! columns {
    ($learner:ident, $event:expr, $level:expr) => {
        Columns {
            event: $event as u32,
            level: $level,
            rest: &$learner.columns[$event],
        }
    };
}
pub(super) use columns;

impl Learner<'_> {
    /// The states after the steps of a group. For a label, the state itself if that holds.
    pub(super) fn ask(&self, event: usize, state: &[u64]) -> Result<Vec<Vec<u64>>> {
        let (model, mut found) = (self.subject.model(), Vec::new());
        if let Some(label) = event.checked_sub(model.group_count()) {
            found.extend(model.label(label, state)?.then(|| state.to_vec()));
            return Ok(found);
        }
        let flow = model.successors(event, state, &mut |next| {
            found.push(next.to_vec());
            ControlFlow::Continue(())
        })?;
        match flow {
            ControlFlow::Break(()) => Err(Stop::Cancelled.into()),
            _ if found.iter().any(|next| next.len() != state.len()) => Err(wrong_shape()),
            _ => Ok(found),
        }
    }

    fn extend(&mut self, event: usize, which: Lore, tuple: &[u32]) -> Outcome<()> {
        let (old, added) = (*self.lore(event, which), self.tuple(tuple)?);
        *self.lore(event, which) = self.forest.union(old, added)?;
        Ok(())
    }

    /// Asks about the values that an event reads, given by their numbers from the top down.
    fn learn_one(&mut self, event: usize, read: &[u32]) -> Outcome<()> {
        self.forest.spend(CALL_COST + self.initial.len() / 8)?;
        let (mut state, columns) = (self.initial.clone(), self.columns[event].to_vec());
        for (column, &number) in columns.iter().filter(|column| column.reads).zip(read) {
            let level = column.level as usize;
            state[self.order[level - 1]] = self.values[level][number as usize];
        }
        let successors = match self.ask(event, &state).map_err(|error| error.kind()) {
            Ok(successors) => successors,
            Err(ErrorKind::Stopped(stop)) => return Err(stop.into()),
            Err(_) => return self.extend(event, Lore::Faulty, read),
        };
        for mut next in successors {
            let mut tuple = Vec::new();
            for column in &columns {
                let slot = self.order[column.level as usize - 1];
                if column.reads {
                    tuple.push(self.number(column.level, state[slot])?);
                }
                if column.writes {
                    let value = std::mem::replace(&mut next[slot], state[slot]);
                    tuple.push(self.number(column.level, value)?);
                }
            }
            if next != state {
                let name = self.subject.model().group_name(event);
                self.failure = Some(broken(format!(
                    "group `{name}` changes a slot that it does not write"
                )));
                return Err(Stop::Cancelled.into());
            }
            self.extend(event, Lore::Relation, &tuple)?;
        }
        Ok(())
    }

    /// Completes an event's relation for the states of `set`, and gives it.
    pub(super) fn learn(&mut self, event: usize, set: Set, level: u32) -> Outcome {
        let needed = self.forest.project(set, columns!(self, event, level))?;
        let asked = *self.lore(event, Lore::Asked);
        let unknown = self.forest.difference(needed, asked)?;
        let width = self.columns[event]
            .iter()
            .filter(|column| column.reads)
            .count();
        // Each entry is a node, the length of the tuple above it, and the last number of that.
        let (mut waiting, mut read) = (
            Vec::from_iter((unknown != EMPTY).then_some((unknown, 0, 0))),
            vec![0],
        );
        while let Some((node, depth, number)) = waiting.pop() {
            read.truncate(depth);
            read.push(number);
            if depth == width {
                self.learn_one(event, &read[1..])?;
            }
            waiting.extend(
                self.forest
                    .edges(node)
                    .iter()
                    .map(|edge| (edge.child, depth + 1, edge.tokens)),
            );
        }
        *self.lore(event, Lore::Asked) = self.forest.union(asked, needed)?;
        Ok(*self.lore(event, Lore::Relation))
    }

    /// The states that a set reaches by groups that touch nothing above its level.
    pub(super) fn saturate(&mut self, first: Set, level: u32) -> Outcome {
        let key = Operation::Saturate.key(0, first, EMPTY);
        if let Some(known) = (level == 0)
            .then_some(first)
            .or_else(|| self.forest.cache.get(key))
        {
            return Ok(known);
        }
        let (pins, mut set) = (self.forest.pinned.len(), first);
        loop {
            self.forest.pinned.truncate(pins);
            self.forest.pinned.extend([first, set]);
            self.forest.collect_if_due()?;
            let width = self.forest.edges(set).len();
            self.forest.spend(4 + width)?;
            for index in 0..width {
                let child = self.forest.edge(set, index).child;
                let child = stack::try_deeper(|| self.saturate(child, level - 1))?;
                self.forest.pin(child);
            }
            let start = self.forest.stack.len();
            for index in 0..width {
                let (number, child) = (
                    self.forest.edge(set, index).tokens,
                    self.forest.pinned[pins + 2 + index],
                );
                self.forest.push_edge(number, child);
            }
            let closed_below = self.forest.finish(start)?;
            set = closed_below;
            for position in 0..self.by_top[level as usize].len() {
                let group = self.by_top[level as usize][position];
                let relation = self.learn(group, set, level)?;
                let after = self
                    .forest
                    .after(set, relation, columns!(self, group, level))?;
                set = self.forest.union(set, after)?;
            }
            if set == closed_below {
                break;
            }
        }
        self.forest.pinned.truncate(pins);
        let forest = &mut self.forest;
        forest
            .cache
            .put(Operation::Saturate.key(0, set, EMPTY), set, &forest.meter);
        Ok(forest.cache.put(key, set, &forest.meter))
    }

    /// Applies `below` to each edge of `set`, and adds what `here` gives for each group of the level.
    fn by_all_groups(
        &mut self,
        (key, set, level): ([u32; 3], Set, u32),
        below: impl Fn(&mut Self, u32, Set) -> Outcome,
        here: impl Fn(&mut Self, usize, Set) -> Outcome,
    ) -> Outcome {
        if let Some(known) = (level == 0 || set == EMPTY)
            .then_some(EMPTY)
            .or_else(|| self.forest.cache.get(key))
        {
            return Ok(known);
        }
        let (start, positions) = (self.forest.stack.len(), self.forest.edge_positions(set));
        self.forest.spend(4 + positions.len())?;
        for position in positions {
            let edge = self.forest.edge_at(position);
            let child = stack::try_deeper(|| below(self, edge.tokens, edge.child))?;
            self.forest.push_edge(edge.tokens, child);
        }
        let mut all = self.forest.finish(start)?;
        for position in 0..self.by_top[level as usize].len() {
            let part = here(self, self.by_top[level as usize][position], all)?;
            all = self.forest.union(all, part)?;
        }
        Ok(self.forest.cache.put(key, all, &self.forest.meter))
    }

    /// The successors of a set of reachable states.
    pub(super) fn successors(&mut self, set: Set, level: u32) -> Outcome {
        self.by_all_groups(
            (Operation::AfterAny.key(0, set, EMPTY), set, level),
            |own, _, child| own.successors(child, level - 1),
            |own, group, _| {
                let relation = *own.lore(group, Lore::Relation);
                own.forest.after(set, relation, columns!(own, group, level))
            },
        )
    }

    /// The states of `within` from which a step of `event` leads to `target`.
    pub(super) fn before(
        &mut self,
        event: usize,
        [within, target]: [Set; 2],
        level: u32,
    ) -> Outcome {
        let sets = [within, target, *self.lore(event, Lore::Relation)];
        (self.forest).leading_to(sets, columns!(self, event, level), &mut Memo::default())
    }

    /// The same for any group.
    pub(super) fn predecessors(&mut self, [within, target]: [Set; 2], level: u32) -> Outcome {
        let within = if target == EMPTY { EMPTY } else { within };
        self.by_all_groups(
            (Operation::BeforeAny.key(0, within, target), within, level),
            |own, number, child| {
                own.predecessors([child, own.forest.child(target, number.into())], level - 1)
            },
            |own, group, _| own.before(group, [within, target], level),
        )
    }

    /// The states that reach `target` without leaving `within`, of which it is a part.
    pub(super) fn until(&mut self, [within, mut target]: [Set; 2], level: u32) -> Outcome {
        while target != EMPTY && target != within {
            let grown = self.by_all_groups(
                (Operation::Until.key(0, within, target), target, level),
                |own, number, child| {
                    own.until([own.forest.child(within, number.into()), child], level - 1)
                },
                |own, group, so_far| own.before(group, [within, so_far], level),
            )?;
            if std::mem::replace(&mut target, grown) == grown {
                break;
            }
        }
        Ok(target)
    }
}
