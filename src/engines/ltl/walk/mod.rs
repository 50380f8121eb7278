//! Random walks that look for a lasso which an automaton accepts.
//!
//! A walk knows every state that the automaton can be in, and steers for one of them, its lead. It
//! has found a lasso when it meets a marking again with the same lead, and has been through every
//! acceptance set since. Markings are compared by hash, so the caller must confirm what it finds.

mod habit;

use fastrand::Rng;

use super::system::IDLE;
use crate::TransitionId;
use crate::base::{Meter, Stop};
use crate::engines::tracker::Tracker;
use crate::engines::walks::mix;
use crate::logic::{Atom, Automaton, Edge, Formula, Literal};
use crate::net::{MAX_TOKENS, Net, Trace};
use habit::Habit;

const SLOT_BITS: u32 = 15;
const LONGEST: usize = 1 << 21;
const NOWHERE: u32 = u32::MAX;

/// A position of the walk.
#[derive(Clone, Copy)]
struct Footprint {
    /// The transition that led here.
    transition: u32,
    /// How often the walk has been through all acceptance sets, and which it lacks for the next time.
    rounds: u32,
    lacking: u64,
    /// Of the marking and the lead.
    key: u64,
}

pub(super) struct LassoWalk {
    net: Net,
    automaton: Automaton,
    tracker: Tracker,
    random: Rng,
    /// Steps on all walks.
    pub(super) taken: u64,
    path: Vec<Footprint>,
    /// By the top bits of a key, a position that may have it.
    slots: Vec<u32>,
    /// The position at which the lead last changed other than by an edge.
    floor: usize,
    hash: u64,
    lead: u32,
    phases: Vec<u32>,
    next_phases: Vec<u32>,
    /// By automaton state, the edges to the component that this walk heads for.
    distances: Vec<u32>,
    /// The atoms' values before the step that is being tried, and the tokens that it replaced.
    values: Vec<bool>,
    replaced: Vec<(usize, u64)>,
    length: usize,
    habit: Habit,
    /// When to change the habit.
    habit_end: usize,
    /// How many transitions are tried before the lead is given up.
    tries: usize,
    anchor: Vec<u64>,
    aim: Option<(u32, Formula)>,
}

impl LassoWalk {
    /// The automaton must accept some run.
    pub(super) fn new(
        net: &Net,
        automaton: Automaton,
        tracker: Tracker,
        meter: &Meter,
    ) -> Result<Self, Stop> {
        Ok(Self {
            net: net.clone(),
            values: vec![false; automaton.atoms.len()],
            automaton,
            tracker,
            random: Rng::with_seed(net.place_count() as u64),
            taken: 0,
            path: Vec::new(),
            slots: meter.filled(1 << SLOT_BITS, 0)?,
            floor: 0,
            hash: 0,
            lead: 0,
            phases: Vec::new(),
            next_phases: Vec::new(),
            distances: Vec::new(),
            replaced: Vec::new(),
            length: 0,
            habit: Habit::Uniform,
            habit_end: 0,
            tries: 1,
            anchor: meter.filled(net.place_count(), 0)?,
            aim: None,
        })
    }

    /// Whether the automaton accepts the walk so far, however it goes on.
    pub(super) fn is_accepted(&self) -> bool {
        !self.path.is_empty()
            && self.distances[self.lead as usize] == 0
            && self.automaton.accepts_all(self.lead)
    }

    /// The walk so far, looping from the position `start` if there is one.
    pub(super) fn trace(&self, start: Option<usize>) -> Trace {
        let steps = |part: &[Footprint]| -> Vec<TransitionId> {
            let fired = part.iter().filter(|print| print.transition != IDLE);
            fired
                .map(|print| TransitionId::new(print.transition as usize))
                .collect()
        };
        match start {
            _ if self.tracker.enabled().is_empty() => Trace::lasso(steps(&self.path), &[]),
            Some(start) => {
                Trace::lasso(steps(&self.path[..=start]), &steps(&self.path[start + 1..]))
            }
            None => Trace::new(steps(&self.path)),
        }
    }

    /// Takes a step or starts afresh. Gives the start of an accepting loop that it has closed.
    pub(super) fn step(&mut self, meter: &Meter) -> Result<Option<usize>, Stop> {
        self.taken += 1;
        meter.spend(1 + self.phases.len() + self.tracker.take_work())?;
        if self.path.len() >= self.length {
            return self.restart(meter).map(|()| None);
        }
        if self.path.len() >= self.habit_end {
            self.change_habit();
        }
        let Some((transition, pending)) = self.fire_best(meter)? else {
            self.length = 0;
            return Ok(None);
        };
        let before = self.path[self.path.len() - 1];
        let lacking = before.lacking & pending;
        let here = Footprint {
            transition,
            rounds: before.rounds + u32::from(lacking == 0),
            lacking: if lacking == 0 { u64::MAX } else { lacking },
            key: mix(self.hash ^ mix(u64::from(!self.lead))),
        };
        let slot = &mut self.slots[(here.key >> (64 - SLOT_BITS)) as usize];
        let start = *slot as usize;
        let earlier = self
            .path
            .get(start)
            .filter(|print| print.key == here.key && start >= self.floor);
        let accepts = earlier.is_some_and(|print| {
            here.rounds > print.rounds + u32::from(here.lacking & !print.lacking != 0)
        });
        if earlier.is_none() {
            *slot = self.path.len() as u32;
        }
        meter.push(&mut self.path, here)?;
        Ok(accepts.then_some(start))
    }

    fn restart(&mut self, meter: &Meter) -> Result<(), Stop> {
        self.tracker.move_to(self.net.initial_marking());
        self.path.clear();
        self.path.push(Footprint {
            transition: IDLE,
            rounds: 0,
            lacking: u64::MAX,
            key: 0,
        });
        (self.floor, self.hash, self.lead, self.habit_end) = (1, 0, 0, 0);
        self.phases.clear();
        self.phases.push(0);
        // Each doubling of the length gets about the same share of the steps.
        let doublings =
            (self.random.u32(..).trailing_zeros()).min((self.taken / 64 + 2).ilog2() + 2);
        self.length = LONGEST.min(64 << doublings);
        self.tries = [2, 8, 64][self.random.usize(..3)];
        let states = &self.automaton.states;
        let accepting = states.iter().filter(|state| state.may_accept);
        let chosen = self.random.usize(..accepting.clone().count());
        let goal = accepting.map(|state| state.component).nth(chosen);
        self.distances.clear();
        self.distances
            .extend(
                (0..)
                    .zip(states)
                    .map(|(number, state)| match Some(state.component) == goal {
                        _ if self.automaton.accepts_all(number) => 0,
                        true => 1,
                        false => NOWHERE,
                    }),
            );
        let mut changed = true;
        while std::mem::take(&mut changed) {
            for (number, state) in states.iter().enumerate().rev() {
                meter.spend(1 + state.edges.len() / 4)?;
                let onwards = state
                    .edges
                    .iter()
                    .map(|edge| self.distances[edge.target as usize]);
                let distance = onwards.min().unwrap_or(NOWHERE).max(1).saturating_add(1);
                changed |= distance < self.distances[number];
                self.distances[number] = distance.min(self.distances[number]);
            }
        }
        Ok(())
    }

    /// Fires a transition, if possible one after which the lead can go on. Gives it with the pending
    /// sets of the lead's edge, unless the walk is at its end.
    fn fire_best(&mut self, meter: &Meter) -> Result<Option<(u32, u64)>, Stop> {
        for (atom, value) in self.values.iter_mut().enumerate() {
            *value =
                matches!(self.automaton.atoms[atom], Atom::Holds(_)) && self.tracker.holds(atom);
        }
        let (mut transition, hash) = (self.preferred(meter)?, self.hash);
        if transition == IDLE {
            self.length = self
                .length
                .min(self.path.len() + 8 + 4 * self.automaton.state_count());
        }
        let tries = self
            .tries
            .min(2 * self.tracker.enabled().len().saturating_sub(1));
        for tried in 0.. {
            let found = self.follow(transition).filter(|_| self.fire(transition));
            if let Some((from, lead, pending)) = found
                && (tried >= tries || self.can_go_on(lead))
            {
                if from != self.lead {
                    self.floor = self.path.len();
                }
                if self.distances[lead as usize] < self.distances[self.lead as usize]
                    && self.random.bool()
                {
                    self.habit_end = 0;
                }
                self.lead = lead;
                std::mem::swap(&mut self.phases, &mut self.next_phases);
                self.replaced.clear();
                return Ok(Some((transition, pending)));
            }
            self.hash = hash;
            while let Some((place, tokens)) = self.replaced.pop() {
                self.tracker.set(place, tokens);
            }
            if tried >= tries || self.next_phases.is_empty() && !self.automaton.reads_steps() {
                break;
            }
            transition = self.any_enabled();
        }
        Ok(None)
    }

    /// Works out the next phases, and the best edge: its source, its target and its pending sets.
    fn follow(&mut self, transition: u32) -> Option<(u32, u32, u64)> {
        let step = TransitionId::new(transition as usize);
        let is_true = |literal: &Literal| match &self.automaton.atoms[literal.atom()] {
            Atom::Holds(_) => self.values[literal.atom()] == literal.value(),
            Atom::Fires(named) => named.binary_search(&step).is_ok() == literal.value(),
        };
        let (lacking, mut best) = (self.path[self.path.len() - 1].lacking, None);
        self.next_phases.clear();
        for &phase in &self.phases {
            let edges = self.automaton.states[phase as usize].edges.iter();
            for edge in edges.filter(|edge| edge.guard.iter().all(is_true)) {
                self.next_phases.push(edge.target);
                let cost = (
                    self.distances[edge.target as usize],
                    phase != self.lead,
                    (edge.pending & lacking).count_ones(),
                    self.random.u8(..),
                );
                if best.is_none_or(|(least, _)| cost < least) {
                    best = Some((cost, (phase, edge.target, edge.pending)));
                }
            }
        }
        self.next_phases.sort_unstable();
        self.next_phases.dedup();
        best.map(|(_, edge)| edge)
    }

    fn can_go_on(&self, phase: u32) -> bool {
        let may_be_true = |literal: &Literal| {
            matches!(self.automaton.atoms[literal.atom()], Atom::Fires(_))
                || self.tracker.holds(literal.atom()) == literal.value()
        };
        let is_lost = |phase: u32| self.distances[phase as usize] == NOWHERE;
        let leads_on = |edge: &Edge| {
            (is_lost(phase) || !is_lost(edge.target)) && edge.guard.iter().all(may_be_true)
        };
        self.automaton.states[phase as usize]
            .edges
            .iter()
            .any(leads_on)
    }

    /// False if a place would overflow.
    fn fire(&mut self, transition: u32) -> bool {
        if transition == IDLE {
            return true;
        }
        let effects = self
            .net
            .effects(TransitionId::new(transition as usize))
            .iter();
        for effect in effects.filter(|effect| effect.changes()) {
            let place = effect.place.index();
            let old = self.tracker.marking()[place];
            let new = effect.apply(old);
            if new > MAX_TOKENS {
                return false;
            }
            self.replaced.push((place, old));
            self.tracker.set(place, new);
            self.hash = self
                .hash
                .wrapping_add(new.wrapping_sub(old).wrapping_mul(mix(place as u64)));
        }
        true
    }
}
