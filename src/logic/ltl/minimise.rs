//! Making an automaton smaller. Each state that stays keeps the runs that it accepts.

use bitvec::vec::BitVec;
use foldhash::HashMap;

use super::automaton::State;
use super::tableau::is_subset;
use super::{Automaton, Edge, Literal};
use crate::base::{Meter, Partition, Stop};

/// Simulation takes time quadratic in the edges, so larger automata go without.
const MOST_EDGES: usize = 3000;
const MOST_ROUNDS: usize = 6;
/// The case splits that one test of [`covers`] may make.
const MOST_SPLITS: u32 = 64;

/// Whether one of `guards` holds wherever `guard` does. It may miss that this is so.
fn covers(guards: &[&[Literal]], guard: &[Literal], splits: &mut u32) -> bool {
    let is_compatible = |other: &&[Literal]| other.iter().all(|&own| !guard.contains(&!own));
    let compatible: Vec<&[Literal]> = guards.iter().copied().filter(is_compatible).collect();
    if compatible.iter().any(|other| is_subset(other, guard)) {
        return true;
    }
    let mut open = compatible.iter().copied().flatten();
    let is_contested = |own: Literal| compatible.iter().any(|other| other.contains(&!own));
    let Some(&literal) = open.find(|&&own| *splits > 0 && is_contested(own)) else {
        return false;
    };
    *splits -= 1;
    [literal, !literal]
        .into_iter()
        .all(|case| covers(&compatible, &with(guard, case), splits))
}

fn with(guard: &[Literal], literal: Literal) -> Vec<Literal> {
    let (before, after) = guard.split_at(guard.partition_point(|&other| other < literal));
    [before, &[literal], after].concat()
}

/// Which states can answer each move of which others, with an edge in no fewer acceptance sets.
struct Simulation {
    states: usize,
    pairs: BitVec,
}

impl Simulation {
    fn new(states: &[State], meter: &Meter) -> Result<Self, Stop> {
        let count = states.len();
        let mut simulation = Self {
            states: count,
            pairs: BitVec::repeat(true, count * count),
        };
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for pair in (0..count * count).rev() {
                let (weak, strong) = (&states[pair / count], &states[pair % count]);
                if simulation.pairs[pair] && pair / count != pair % count {
                    meter.spend(1 + weak.edges.len() * strong.edges.len())?;
                    let is_answered = |edge| simulation.answers(strong.edges.iter(), edge);
                    if !weak.edges.iter().all(is_answered) {
                        simulation.pairs.set(pair, false);
                        changed = true;
                    }
                }
            }
        }
        Ok(simulation)
    }

    fn holds(&self, weak: u32, strong: u32) -> bool {
        self.pairs[weak as usize * self.states + strong as usize]
    }

    fn is_no_worse(&self, rival: &Edge, edge: &Edge) -> bool {
        rival.pending & !edge.pending == 0 && self.holds(edge.target, rival.target)
    }

    /// Whether one of `rivals` does as well as `edge`, wherever that can be taken.
    fn answers<'a>(&self, rivals: impl Iterator<Item = &'a Edge>, edge: &Edge) -> bool {
        let good = rivals.filter(|rival| self.is_no_worse(rival, edge));
        let guards: Vec<&[Literal]> = good.map(|rival| &rival.guard[..]).collect();
        covers(&guards, &edge.guard, &mut { MOST_SPLITS })
    }

    /// Drops the edges that others make needless.
    fn prune(&self, edges: &mut Vec<Edge>) {
        for position in (0..edges.len()).rev() {
            let edge = edges.remove(position);
            if !self.answers(edges.iter(), &edge) {
                edges.insert(position, edge);
            }
        }
    }

    /// Drops the literals that only keep an edge from where an equal one can be taken.
    fn widen(edges: &mut [Edge]) {
        for position in 0..edges.len() {
            for literal in edges[position].guard.clone() {
                let edge = &edges[position];
                let mut wider = edge.guard.clone();
                wider.retain(|&other| other != literal);
                let equals = edges
                    .iter()
                    .filter(|rival| (rival.target, rival.pending) == (edge.target, edge.pending));
                let guards: Vec<&[Literal]> = equals.map(|rival| &rival.guard[..]).collect();
                if covers(&guards, &wider, &mut { MOST_SPLITS }) {
                    edges[position].guard = wider;
                }
            }
        }
    }

    /// Keeps each edge from where a better one can be taken, if one more literal does that. With
    /// fewer choices, products are smaller.
    fn narrow(&self, edges: &mut [Edge]) {
        for position in 0..edges.len() {
            for rival in 0..edges.len() {
                let (edge, rival) = (&edges[position], &edges[rival]);
                let mut extra = rival.guard.iter().filter(|own| !edge.guard.contains(own));
                if self.is_no_worse(rival, edge)
                    && !self.is_no_worse(edge, rival)
                    && let (Some(&only), None) = (extra.next(), extra.next())
                    && !edge.guard.contains(&!only)
                {
                    edges[position].guard = with(&edge.guard, !only);
                }
            }
        }
    }
}

impl Automaton {
    pub(crate) fn minimise(&mut self, meter: &Meter) -> Result<(), Stop> {
        self.trim(0, meter)?;
        if self.edge_count() <= MOST_EDGES {
            for _ in 0..MOST_ROUNDS {
                let before = (self.state_count(), self.edge_count());
                // No run takes an edge between components twice, so its sets are free to choose.
                for passing in [u64::MAX, 0] {
                    self.merge_equals(meter)?;
                    self.trim(passing, meter)?;
                }
                if before == (self.state_count(), self.edge_count()) {
                    break;
                }
            }
            self.merge_lookalikes(meter)?;
            self.note_waiting();
            let simulation = Simulation::new(&self.states, meter)?;
            for state in &mut self.states {
                meter.spend(state.edges.len().pow(2))?;
                simulation.narrow(&mut state.edges);
            }
        }
        self.trim(u64::MAX, meter)
    }

    fn note_waiting(&mut self) {
        let mut sizes = HashMap::<u32, u32>::default();
        (self.states.iter()).for_each(|state| *sizes.entry(state.component).or_default() += 1);
        for (state, number) in self.states.iter_mut().zip(0..) {
            let stays = |edge: &Edge| edge.target == number && edge.guard.is_empty();
            state.waits =
                !state.may_accept && sizes[&state.component] == 1 && state.edges.iter().any(stays);
        }
    }

    /// Merges the states that simulate each other, and prunes the edges.
    fn merge_equals(&mut self, meter: &Meter) -> Result<(), Stop> {
        let simulation = Simulation::new(&self.states, meter)?;
        let first_equal = |state| {
            let is_equal =
                |&other: &u32| simulation.holds(state, other) && simulation.holds(other, state);
            (0..state).find(is_equal).unwrap_or(state)
        };
        self.redirect(&Vec::from_iter(
            (0..self.states.len() as u32).map(first_equal),
        ));
        for state in &mut self.states {
            meter.spend(4 * state.edges.len().pow(2))?;
            Simulation::widen(&mut state.edges);
            simulation.prune(&mut state.edges);
        }
        Ok(())
    }

    /// Merges each state that is on no cycle into one with the same guards and targets.
    fn merge_lookalikes(&mut self, meter: &Meter) -> Result<(), Stop> {
        let moves = |state: &State| {
            let edges = state.edges.iter();
            let mut moves: Vec<Edge> = edges
                .map(|edge| Edge {
                    pending: 0,
                    ..edge.clone()
                })
                .collect();
            Simulation::widen(&mut moves);
            moves.sort_unstable();
            moves.dedup();
            moves
        };
        let all: Vec<Vec<Edge>> = self.states.iter().map(moves).collect();
        let is_passed = |state: &State| {
            let leaves =
                |edge: &Edge| self.states[edge.target as usize].component != state.component;
            state.edges.iter().all(leaves)
        };
        let lookalike = |own: usize| {
            let fits = |&other: &usize| all[other] == all[own] && !is_passed(&self.states[other]);
            let found = is_passed(&self.states[own]).then(|| (0..all.len()).find(fits));
            found.flatten().unwrap_or(own) as u32
        };
        meter.spend(all.len().pow(2))?;
        self.redirect(&Vec::from_iter((0..all.len()).map(lookalike)));
        self.trim(u64::MAX, meter)
    }

    /// Replaces each state by one that accepts the same runs, and is not replaced itself.
    fn redirect(&mut self, replacements: &[u32]) {
        let first = replacements[0];
        let renamed = |state| match replacements[state as usize] {
            kept if kept == first => 0,
            kept => kept,
        };
        for (state, &kept) in replacements.iter().enumerate() {
            self.states[kept as usize].ignores_stutter |= self.states[state].ignores_stutter;
            let edges = self.states[state].edges.iter_mut();
            edges.for_each(|edge| edge.target = renamed(edge.target));
        }
        self.states.swap(0, first as usize);
    }

    /// Drops the states that no accepted run visits, and finds the components. Edges between
    /// components get the `passing` bits.
    pub(crate) fn trim(&mut self, passing: u64, meter: &Meter) -> Result<(), Stop> {
        let states = &mut self.states;
        let targets = |state: u32| states[state as usize].edges.iter().map(|edge| edge.target);
        let partition = Partition::new(states.len(), targets, meter)?;
        let mut is_useful = vec![false; partition.starts.len()];
        for (members, component) in partition.components().zip(0..) {
            let component_of = |edge: &Edge| partition.numbers[edge.target as usize];
            let edges = || {
                members
                    .iter()
                    .flat_map(|&state| &states[state as usize].edges)
            };
            let inner = edges().filter(|edge| component_of(edge) == component);
            let may_accept = inner.fold(u64::MAX, |all, edge| all & edge.pending) == 0;
            is_useful[component as usize] =
                may_accept || edges().any(|edge| is_useful[component_of(edge) as usize]);
            for &member in members {
                let state = &mut states[member as usize];
                meter.spend(1 + state.edges.len())?;
                (state.component, state.may_accept) = (component, may_accept);
                state
                    .edges
                    .retain(|edge| is_useful[component_of(edge) as usize]);
                for edge in &mut state.edges {
                    if component_of(edge) != component {
                        edge.pending = passing;
                    } else if !may_accept {
                        edge.pending = u64::MAX;
                    }
                }
            }
            if may_accept {
                drop_needless_sets(states, members, meter)?;
            }
        }
        self.keep_reachable();
        Ok(())
    }

    fn keep_reachable(&mut self) {
        let mut old = std::mem::take(&mut self.states);
        let mut numbers = vec![None; old.len()];
        let mut order = vec![0];
        numbers[0] = Some(0);
        while let Some(&next) = order.get(self.states.len()) {
            let mut state = std::mem::take(&mut old[next as usize]);
            for edge in &mut state.edges {
                edge.target = *numbers[edge.target as usize].get_or_insert_with(|| {
                    order.push(edge.target);
                    order.len() as u32 - 1
                });
            }
            state.edges.sort_unstable();
            state.edges.dedup();
            self.states.push(state);
        }
    }
}

/// Drops the acceptance sets that every cycle of a component visits, and packs the other bits.
fn drop_needless_sets(states: &mut [State], members: &[u32], meter: &Meter) -> Result<(), Stop> {
    let mut sorted = members.to_vec();
    sorted.sort_unstable();
    let local = |edge: &Edge| sorted.binary_search(&edge.target).ok();
    let inner = |member: u32| {
        let edges = states[sorted[member as usize] as usize].edges.iter();
        edges.filter_map(move |edge| Some((local(edge)? as u32, edge.pending)))
    };
    let all = || {
        (0..members.len() as u32)
            .flat_map(inner)
            .map(|(_, pending)| pending)
    };
    let used = all().fold(0, |any, pending| any | pending);
    let mut needed: Vec<u64> = Vec::new();
    for bit in (0..64)
        .map(|shift| 1 << shift)
        .filter(|bit| used & bit != 0)
    {
        meter.spend(all().count())?;
        let avoiding = |member| {
            inner(member)
                .filter(|step| step.1 & bit != 0)
                .map(|step| step.0)
        };
        let cycles = Partition::new(members.len(), avoiding, meter)?.numbers;
        let closes =
            |member| avoiding(member).any(|to| cycles[to as usize] == cycles[member as usize]);
        let follows = |other: &u64| all().all(|pending| pending & bit == 0 || pending & other != 0);
        if (0..members.len() as u32).any(closes) && !needed.iter().any(follows) {
            needed.push(bit);
        }
        meter.free(cycles);
    }
    for &member in members {
        let edges = states[member as usize].edges.iter_mut();
        for edge in edges.filter(|edge| local(edge).is_some()) {
            let bits = needed.iter().enumerate();
            edge.pending = bits
                .map(|(shift, bit)| u64::from(edge.pending & bit != 0) << shift)
                .sum();
        }
    }
    Ok(())
}
