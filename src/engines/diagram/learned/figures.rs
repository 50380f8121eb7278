//! Formulas as sets of reachable states, runs to them, and the size of the whole.

use std::collections::BTreeMap;

use dashu_int::UBig;
use foldhash::HashMap;

use super::images::Columns;
use super::saturate::columns;
use super::{Learner, Lore};
use crate::base::stack;
use crate::engines::diagram::forest::{EMPTY, FULL, Outcome, Set};
use crate::engines::diagram::layers::Layers;
use crate::logic::{self, Formula, Node, Paths, Sum, Summary};
use crate::net::ModelPath;
use crate::{Count, Result};

impl Learner<'_> {
    fn value(&self, level: u32, number: u32) -> u64 {
        self.values[level as usize][number as usize]
    }

    /// By level, the weight of its slot in a sum.
    fn weights(&self, sum: &Sum) -> Vec<i128> {
        let mut weights = vec![0; self.values.len()];
        for (slot, weight) in sum.by_slot(&self.subject.net) {
            self.levels
                .get(slot)
                .inspect(|&&level| weights[level as usize] = weight.into());
        }
        weights
    }

    /// The states of `all` in which a group has a step, or a label holds.
    pub(super) fn where_enabled(&mut self, event: usize, all: Set) -> Outcome {
        self.learn(event, all, self.top())?;
        self.before(event, [all, all], self.top())
    }

    fn at_most(&mut self, sum: &Sum, bound: i128, all: Set) -> Outcome {
        let mut by_bound = BTreeMap::from([(bound, all)]);
        for (slot, weight) in sum.by_slot(&self.subject.net.clone()) {
            let Some(label) = slot.checked_sub(self.initial.len()) else {
                continue;
            };
            let holding = self.where_enabled(self.subject.net.transition_count() + label, all)?;
            for (bound, set) in std::mem::take(&mut by_bound) {
                let with = (
                    bound - i128::from(weight),
                    self.forest.intersection(set, holding)?,
                );
                for (bound, part) in [with, (bound, self.forest.difference(set, holding)?)] {
                    let entry = by_bound.entry(bound).or_insert(EMPTY);
                    *entry = self.forest.union(*entry, part)?;
                }
            }
        }
        let (weights, mut memo) = (self.weights(sum), HashMap::default());
        let lowest = weights
            .iter()
            .position(|&weight| weight != 0)
            .unwrap_or(weights.len());
        by_bound.into_iter().try_fold(EMPTY, |found, (bound, set)| {
            let part = self.filter((set, bound), &weights[lowest..], self.top(), &mut memo)?;
            self.forest.union(found, part)
        })
    }

    /// The states of a set whose sum is at most a bound. The last of `weights` is that of `level`.
    fn filter(
        &mut self,
        key @ (set, bound): (Set, i128),
        weights: &[i128],
        level: u32,
        memo: &mut HashMap<(Set, i128), Set>,
    ) -> Outcome {
        let Some((weight, lower)) = weights.split_last() else {
            return Ok(if bound >= 0 { set } else { EMPTY });
        };
        if let Some(&known) = memo.get(&key) {
            return Ok(known);
        }
        let (start, positions) = (self.forest.stack.len(), self.forest.edge_positions(set));
        self.forest.spend(4 + positions.len())?;
        for position in positions {
            let edge = self.forest.edge_at(position);
            let left = bound - weight * i128::from(self.value(level, edge.tokens).cast_signed());
            let child =
                stack::try_deeper(|| self.filter((edge.child, left), lower, level - 1, memo))?;
            self.forest.push_edge(edge.tokens, child);
        }
        let result = self.forest.finish(start)?;
        memo.try_reserve(1).map_err(|_| crate::base::Stop::Memory)?;
        memo.insert(key, result);
        Ok(result)
    }

    fn dead(&mut self, all: Set) -> Outcome {
        let alive = self.predecessors([all, all], self.top())?;
        self.forest.difference(all, alive)
    }

    /// The states from which some path stays in `set`, for ever or until it ends.
    fn staying(&mut self, mut set: Set, all: Set) -> Outcome {
        let dead = self.dead(all)?;
        let ends = self.forest.intersection(set, dead)?;
        loop {
            let going_on = self.predecessors([set, set], self.top())?;
            let kept = self.forest.union(going_on, ends)?;
            if std::mem::replace(&mut set, kept) == kept {
                return Ok(set);
            }
        }
    }

    /// The reachable states, which are `all`, in which a formula has this `value`.
    pub(super) fn states(&mut self, formula: &Formula, value: bool, all: Set) -> Outcome {
        let top = self.top();
        let (set, its_value) = formula.descend(|| -> Outcome<(Set, bool)> {
            Ok(match formula.node() {
                Node::Constant(constant) => (all, *constant),
                Node::AtMost(sum, bound) => (self.at_most(sum, *bound, all)?, true),
                Node::Enabled(groups) => {
                    let found = groups.iter().try_fold(EMPTY, |found, group| {
                        let part = self.where_enabled(group.index(), all)?;
                        self.forest.union(found, part)
                    });
                    (found?, true)
                }
                Node::Deadlock => (self.dead(all)?, true),
                Node::Not(inner) => (self.states(inner, !value, all)?, value),
                Node::And(parts) | Node::Or(parts) => {
                    let settling = matches!(formula.node(), Node::Or(_));
                    let found = parts.iter().try_fold(EMPTY, |found, part| {
                        let part = self.states(part, settling, all)?;
                        self.forest.union(found, part)
                    });
                    (found?, settling)
                }
                // For all paths, each operator is the denial of one for some path.
                Node::Next(paths, inner)
                | Node::Finally(paths, inner)
                | Node::Globally(paths, inner) => {
                    let some = *paths == Paths::Some;
                    let inner = self.states(inner, some, all)?;
                    let found = match formula.node() {
                        Node::Next(..) => self.predecessors([all, inner], top),
                        node if matches!(node, Node::Finally(..)) == some => {
                            self.until([all, inner], top)
                        }
                        _ => self.staying(inner, all),
                    };
                    (found?, some)
                }
                Node::Until(Paths::Some, before, goal) => {
                    let (before, goal) = (
                        self.states(before, true, all)?,
                        self.states(goal, true, all)?,
                    );
                    let within = self.forest.union(before, goal)?;
                    (self.until([within, goal], top)?, true)
                }
                Node::Until(Paths::All, before, goal) => {
                    let (broken, waiting) = (
                        self.states(before, false, all)?,
                        self.states(goal, false, all)?,
                    );
                    let broken = self.forest.intersection(broken, waiting)?;
                    let (breaking, endless) = (
                        self.until([waiting, broken], top)?,
                        self.staying(waiting, all)?,
                    );
                    (self.forest.union(breaking, endless)?, false)
                }
                _ => unreachable!("only valid CTL is accepted"),
            })
        })?;
        if its_value == value {
            Ok(set)
        } else {
            self.forest.difference(all, set)
        }
    }

    /// The reachable states in which an event fails, if there are any, with the event.
    pub(super) fn faulty(&mut self, all: Set) -> Outcome<Option<(usize, Set)>> {
        let Some(event) =
            (0..self.columns.len()).find(|&event| *self.lore(event, Lore::Faulty) != EMPTY)
        else {
            return Ok(None);
        };
        let read = self.columns[event].iter().filter(|column| column.reads);
        let tests: Vec<_> = read
            .map(|&column| super::Column {
                writes: false,
                ..column
            })
            .collect();
        let columns = Columns {
            rest: &tests,
            ..columns!(self, event, self.top())
        };
        let sets = [
            all,
            all,
            self.forest.pinned[3 * event + Lore::Faulty as usize],
        ];
        Ok(Some((
            event,
            self.forest
                .leading_to(sets, columns, &mut HashMap::default())?,
        )))
    }

    /// The states of a shortest run to one of `goal`, which are reachable.
    pub(super) fn states_towards(&mut self, goal: Set) -> Outcome<Vec<Vec<u64>>> {
        let (mut within, mut rings) = (self.singleton(&self.initial.clone())?, Vec::new());
        let mut arrived = self.forest.intersection(within, goal)?;
        while arrived == EMPTY {
            rings.push(within);
            let further = self.successors(within, self.top())?;
            within = self.forest.union(within, further)?;
            arrived = self.forest.intersection(within, goal)?;
        }
        let mut states = vec![self.pick(arrived)];
        while let Some(ring) = rings.pop() {
            self.forest.meter.charge(size_of_val(&self.initial[..]))?;
            let target = self.singleton(&states[states.len() - 1])?;
            let before = self.predecessors([ring, target], self.top())?;
            states.push(self.pick(before));
        }
        states.reverse();
        Ok(states)
    }

    /// The run through `states`, with the groups that the model names.
    pub(super) fn path(&self, states: Vec<Vec<u64>>) -> Result<ModelPath> {
        let mut groups = Vec::new();
        for pair in states.windows(2) {
            let leads = |&group: &usize| {
                self.ask(group, &pair[0])
                    .is_ok_and(|next| next.contains(&pair[1]))
            };
            let group = (0..self.subject.net.transition_count()).find(leads);
            let why = "the model's steps depend on other slots than those that it declares";
            groups.push(group.ok_or_else(|| crate::net::next_state::broken(why))?);
        }
        Ok(ModelPath::new(groups, states, None))
    }

    /// The greatest value of a sum of slots, and a state that has it.
    pub(super) fn most(&mut self, sum: &Sum, all: Set) -> Outcome<(i128, Set)> {
        let (weights, layers) = (
            self.weights(sum),
            Layers::new(&self.forest, all, self.top())?,
        );
        let score = |level, number| {
            weights[level as usize] * i128::from(self.value(level, number).cast_signed())
        };
        let (most, mut numbers) = layers.best(score)?;
        numbers.reverse();
        Ok((most, self.tuple(&numbers)?))
    }

    /// The values met at the levels of places. Each was written by a step from a reachable state.
    pub(super) fn place_values(&self) -> impl Iterator<Item = &[u64]> {
        let levels = &self.levels[..self.subject.place_count()];
        levels.iter().map(|&level| &self.values[level as usize][..])
    }

    /// The steps from a set's states, noting those of each set below it and their sizes.
    fn measure(&self, set: Set, level: u32, known: &mut HashMap<Set, (UBig, UBig)>) -> Outcome<()> {
        if known.contains_key(&set) {
            return Ok(());
        }
        let (mut size, mut steps) = (UBig::from(set == FULL), UBig::ZERO);
        for edge in self.forest.edges(set) {
            self.forest.meter.tick()?;
            stack::try_deeper(|| self.measure(edge.child, level - 1, known))?;
            size += &known[&edge.child].0;
            steps += &known[&edge.child].1;
        }
        self.forest.meter.charge(96)?;
        known.insert(set, (size, UBig::ZERO));
        for &group in &self.by_top[level as usize] {
            let sets = [set, self.forest.pinned[3 * group + Lore::Relation as usize]];
            let size = |set| known[&set].0.clone();
            steps += (self.forest).step_count(
                sets,
                columns!(self, group, level),
                &size,
                &mut HashMap::default(),
            )?;
        }
        known.entry(set).and_modify(|entry| entry.1 = steps);
        Ok(())
    }

    pub(super) fn summary(&mut self, all: Set) -> Outcome<Summary> {
        let (dead, mut known) = (self.dead(all)?, HashMap::default());
        let deadlocks = match dead {
            EMPTY => UBig::ZERO,
            _ => Layers::new(&self.forest, dead, self.top())?
                .sizes()?
                .swap_remove(0),
        };
        self.measure(all, self.top(), &mut known)?;
        let is_place = |level: u32| self.order[level as usize - 1] < self.subject.place_count();
        let tokens =
            |level, number| i128::from(self.value(level, number)) * i128::from(is_place(level));
        let (most, _) = Layers::new(&self.forest, all, self.top())?.best(tokens)?;
        let (states, edges) = known[&all].clone();
        Ok(Summary {
            outcome: logic::Outcome::Complete,
            states: Count(states),
            edges: Count(edges),
            deadlocks: Count(deadlocks),
            max_in_place: self.place_values().flatten().copied().max().unwrap_or(0),
            max_per_marking: most.unsigned_abs().into(),
            nodes: Some(known.len()),
        })
    }
}
