//! Timed states of large nets, in which a step costs what it changes, whatever else the state holds.
//!
//! A state is the roots of four [`Maps`], and then the values of the variables. Only a transition
//! with an enabling time or a guard is *tracked*: the state says whether it is enabled. The others
//! form groups by the place that they are filed under, and the state only says which groups have a
//! token there. So taking a token that thousands of transitions compete for is one change.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::model::{Model, Rank, Rule, bits};
use super::rules::Store;
use super::stepper::{Firings, Halt, Step, Stepper};
use crate::base::{Lists, Maps, Meter, Stop};
use crate::graph::{GraphBuilder, GraphKind};
use crate::net::Triggers;

/// By counter, its count.
const COUNTERS: usize = 0;
/// 1 for each tracked rank that is ready, and for the first rank of each group that has its token.
const ARMED: usize = 1;
/// By tracked rank, its remaining enabling time.
const CLOCKS: usize = 2;
/// By remaining time above rank, the number of such firings.
const FIRINGS: usize = 3;
const ROOTS: usize = 4;

fn is_tracked(rule: &Rule) -> bool {
    rule.enabling > 0 || rule.guard.is_some()
}

pub(super) struct Sparse {
    model: Model,
    maps: [Arc<Maps>; ROOTS],
    /// By the first rank of a group, its ranks, which are in one conflict set. A tracked rank is a
    /// group of its own.
    groups: Lists<Rank>,
    /// By place, the first ranks of its groups, and last those of the groups that need no token.
    armed_by: Lists<Rank>,
    rank_bits: u32,
}

impl Sparse {
    pub(super) fn new(mut model: Model, meter: &Meter) -> Result<Self, Stop> {
        let (rules, triggers) = (&model.rules, Triggers::new(&model.net, meter)?);
        meter.charge(64 * (rules.len() + model.counters))?;
        let (mut leaders, mut armed_by) = (Vec::from_iter(0..rules.len()), Lists::default());
        for filed in triggers.lists() {
            let mut ranks: Vec<Rank> = filed.iter().map(|id| model.ranks[id.index()]).collect();
            ranks.retain(|&rank| !is_tracked(&rules[rank]));
            ranks.sort_unstable();
            let groups =
                ranks.chunk_by(|&left, &right| rules[left].set_end == rules[right].set_end);
            armed_by.push(groups.map(|group| {
                group.iter().for_each(|&rank| leaders[rank] = group[0]);
                group[0]
            }));
        }
        let rank_bits = bits(rules.len() as u64).max(1);
        let longest = rules.iter().map(|rule| rule.firing).max().unwrap_or(0);
        let last_rank = (1 << rank_bits) - 1;
        let largest_keys = [
            model.counters as u64,
            last_rank,
            last_rank,
            longest << rank_bits | last_rank,
        ];
        let groups = Lists::grouped(rules.len(), leaders.into_iter().zip(0..));
        model.watch_only(is_tracked);
        Ok(Self {
            model,
            maps: largest_keys.map(|key| Maps::new(key).into()),
            groups,
            armed_by,
            rank_bits,
        })
    }

    fn entries(&self, state: &[u64], map: usize) -> impl Iterator<Item = (usize, u64)> {
        let entries = self.maps[map].entries(state[map]);
        entries.map(|(key, value)| (key as usize, value))
    }

    /// The ready members of the group that begins with `leader` and is armed.
    fn ready(&self, state: &[u64], leader: Rank) -> impl Iterator<Item = Rank> {
        let count = |counter: usize| self.maps[COUNTERS].get(state[COUNTERS], counter as u64);
        self.groups[leader].iter().copied().filter(move |&rank| {
            let rule = &self.model.rules[rank];
            is_tracked(rule) || rule.arcs_allow(count)
        })
    }

    fn firing_key(&self, remaining: u64, rank: Rank) -> u64 {
        remaining << self.rank_bits | rank as u64
    }

    fn wait(&self, state: &[u64], ticks: u64, draft: &mut Draft<'_>) -> crate::Result<()> {
        let ends = |firings: &Firings| firings.remaining == ticks;
        let ending: Vec<Firings> = self.firings(state).take_while(ends).collect();
        if ticks == 0 {
            let keys = ending.iter().map(|ended| self.firing_key(0, ended.rank));
            keys.for_each(|key| draft.set(FIRINGS, key, 0));
        } else {
            draft.roots[FIRINGS] = Maps::EMPTY;
            for firings in self.firings(state).skip(ending.len()) {
                let key = self.firing_key(firings.remaining - ticks, firings.rank);
                draft.set(FIRINGS, key, firings.count);
            }
            for (rank, clock) in self.entries(state, CLOCKS) {
                draft.set(CLOCKS, rank as u64, clock - ticks);
                draft.set(ARMED, rank as u64, (clock == ticks).into());
            }
        }
        for ended in &ending {
            self.model.end(draft, ended.rank, ended.count)?;
        }
        self.model
            .settle_all(draft, ending.iter().map(|ended| ended.rank))
    }

    /// Appends to `out` the state that `change` makes of these `roots` and `values`.
    fn edit(
        &mut self,
        roots: [u64; ROOTS],
        values: &mut [i64],
        out: &mut Vec<u64>,
        meter: &Meter,
        change: impl FnOnce(&Self, &mut Draft<'_>) -> crate::Result<()>,
    ) -> Result<(), Halt> {
        let mut draft = Draft {
            sparse: self,
            roots,
            changes: Default::default(),
            values,
        };
        change(self, &mut draft)?;
        let Draft { roots, changes, .. } = draft;
        for ((maps, root), changes) in self.maps.iter_mut().zip(roots).zip(changes) {
            out.push(Arc::make_mut(maps).changed(root, &Vec::from_iter(changes), meter)?);
        }
        out.extend(values.iter().map(|value| value.cast_unsigned()));
        Ok(())
    }
}

impl Stepper for Sparse {
    fn model(&self) -> &Model {
        &self.model
    }

    fn initial(&mut self, meter: &Meter) -> Result<Vec<u64>, Halt> {
        let (mut state, mut values) = (Vec::new(), self.model.net.initial_values().to_vec());
        let roots = [Maps::EMPTY; ROOTS];
        self.edit(roots, &mut values, &mut state, meter, |sparse, draft| {
            for &leader in &sparse.armed_by[sparse.model.net.place_count()] {
                draft.set(ARMED, leader as u64, 1);
            }
            sparse.model.initialise(draft)
        })?;
        Ok(state)
    }

    fn add_steps(&self, state: &[u64], steps: &mut Vec<Step>) {
        let mut ready: Vec<Rank> = Vec::new();
        for (leader, _) in self.entries(state, ARMED) {
            let is_past = |&first: &Rank| leader >= self.model.rules[first].set_end;
            if ready.first().is_some_and(is_past) {
                break;
            }
            ready.extend(self.ready(state, leader));
        }
        if !ready.is_empty() {
            ready.sort_unstable();
            return self.model.add_starts(ready.into_iter(), steps);
        }
        let firing = self.firings(state).next().map(|firings| firings.remaining);
        let clocks = self.entries(state, CLOCKS).map(|(_, clock)| clock);
        let soonest = clocks.take_while(|_| firing != Some(0)).chain(firing).min();
        steps.extend(soonest.map(Step::Wait));
    }

    fn successor(
        &mut self,
        state: &[u64],
        step: Step,
        out: &mut Vec<u64>,
        values: &mut Vec<i64>,
        meter: &Meter,
    ) -> Result<(), Halt> {
        values.clear();
        values.extend(self.values(state));
        let roots = std::array::from_fn(|map| state[map]);
        self.edit(roots, values, out, meter, |sparse, draft| match step {
            Step::Wait(ticks) => sparse.wait(state, ticks, draft),
            Step::Start(rank) => {
                meter.spend(sparse.model.rules[rank].cost)?;
                if !sparse.model.by_steps {
                    let key = sparse.firing_key(sparse.model.rules[rank].firing, rank);
                    draft.set(FIRINGS, key, draft.get(FIRINGS, key) + 1);
                }
                sparse.model.start(draft, rank)
            }
        })
    }

    fn marked(&self, state: &[u64]) -> impl Iterator<Item = (usize, u64)> {
        let is_place = |&(counter, _): &(usize, u64)| counter < self.model.net.place_count();
        self.entries(state, COUNTERS).take_while(is_place)
    }

    fn values(&self, state: &[u64]) -> impl Iterator<Item = i64> {
        state[ROOTS..].iter().map(|word| word.cast_signed())
    }

    fn clocks(&self, state: &[u64]) -> impl Iterator<Item = (Rank, u64)> {
        let armed = self.entries(state, ARMED);
        let ready = armed.flat_map(|(leader, _)| self.ready(state, leader));
        ready
            .map(|rank| (rank, 0))
            .chain(self.entries(state, CLOCKS))
    }

    fn firings(&self, state: &[u64]) -> impl Iterator<Item = Firings> {
        let entries = self.maps[FIRINGS].entries(state[FIRINGS]);
        entries.map(|(key, count)| Firings {
            remaining: key >> self.rank_bits,
            rank: (key % (1 << self.rank_bits)) as Rank,
            count,
        })
    }

    fn graph(&self, kind: GraphKind) -> GraphBuilder {
        GraphBuilder::shared(&self.model.net, kind)
    }

    fn marking_words<'a>(&self, state: &'a [u64]) -> &'a [u64] {
        &state[COUNTERS..]
    }

    fn complete(&self, graph: &mut GraphBuilder) {
        graph.adopt_maps(&self.maps[COUNTERS]);
    }
}

/// A state, and the changes that a step has made to it so far.
struct Draft<'a> {
    sparse: &'a Sparse,
    roots: [u64; ROOTS],
    changes: [BTreeMap<u64, u64>; ROOTS],
    values: &'a mut [i64],
}

impl Draft<'_> {
    fn get(&self, map: usize, key: u64) -> u64 {
        let unchanged = || self.sparse.maps[map].get(self.roots[map], key);
        let changed = self.changes[map].get(&key);
        changed.copied().unwrap_or_else(unchanged)
    }

    fn set(&mut self, map: usize, key: u64, value: u64) {
        if self.get(map, key) != value {
            self.changes[map].insert(key, value);
        }
    }

    fn set_clock(&mut self, rank: Rank, clock: Option<u64>) {
        if is_tracked(&self.sparse.model.rules[rank]) {
            self.set(ARMED, rank as u64, (clock == Some(0)).into());
            self.set(CLOCKS, rank as u64, clock.unwrap_or(0));
        }
    }
}

impl Store for Draft<'_> {
    fn count(&self, counter: usize) -> u64 {
        self.get(COUNTERS, counter as u64)
    }

    fn set_count(&mut self, counter: usize, count: u64) {
        let sparse = self.sparse;
        if counter < sparse.model.net.place_count() && (self.count(counter) > 0) != (count > 0) {
            for &leader in &sparse.armed_by[counter] {
                self.set(ARMED, leader as u64, count.min(1));
            }
        }
        self.set(COUNTERS, counter as u64, count);
    }

    fn values(&mut self) -> &mut [i64] {
        self.values
    }

    fn is_enabled(&self, rank: Rank) -> bool {
        self.get(ARMED, rank as u64) != 0 || self.get(CLOCKS, rank as u64) != 0
    }

    fn enable(&mut self, rank: Rank) {
        self.set_clock(rank, Some(self.sparse.model.rules[rank].enabling));
    }

    fn disable(&mut self, rank: Rank) {
        self.set_clock(rank, None);
    }
}
