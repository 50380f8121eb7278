//! One marking that moves, with its enabled transitions and its atoms' values kept up to date.
//!
//! A change costs what depends on the changed place, however large the net and the atoms are.

use std::sync::Arc;

use crate::base::{Lists, Meter, Stop};
use crate::logic::{Atom, Formula, Node};
use crate::net::Net;

/// A transition needs `least..=least + range` tokens in some place.
#[derive(Clone, Copy)]
pub(crate) struct Threshold {
    pub(crate) transition: u32,
    pub(crate) least: u64,
    range: u64,
}

impl Threshold {
    #[inline]
    pub(crate) fn allows(&self, tokens: u64) -> bool {
        tokens.wrapping_sub(self.least) <= self.range
    }
}

/// What transitions ask of each place. All trackers of one net share it.
pub(crate) struct Thresholds {
    by_place: Lists<Threshold>,
    /// By place, the tokens from which more make no difference.
    plenty: Vec<u64>,
}

impl Thresholds {
    pub(crate) fn new(net: &Net, meter: &Meter) -> Result<Self, Stop> {
        let (mut all, mut plenty) = (Vec::new(), meter.filled(net.place_count(), 0)?);
        for transition in net.transitions() {
            meter.spend(1 + net.effects(transition).len())?;
            for effect in net.effects(transition) {
                let (least, range) = match effect.at_most.checked_sub(effect.at_least) {
                    Some(u64::MAX) => continue,
                    Some(range) => (effect.at_least, range),
                    None => (u64::MAX, 0),
                };
                let enough = &mut plenty[effect.place.index()];
                *enough = effect
                    .at_least
                    .max(effect.at_most.wrapping_add(1))
                    .max(*enough);
                let transition = transition.index() as u32;
                let threshold = Threshold {
                    transition,
                    least,
                    range,
                };
                meter.push(&mut all, (effect.place.index(), threshold))?;
            }
        }
        let by_place = Lists::grouped(net.place_count(), all);
        Ok(Self { by_place, plenty })
    }
}

/// A part of an atom. It is on while its level is not negative.
#[derive(Clone, Copy)]
struct Gate {
    level: i128,
    /// The gate that it feeds, and what its being on adds to that one's level.
    output: Option<(u32, i8)>,
}

#[derive(Default)]
struct Wiring {
    gates: Vec<Gate>,
    places: Vec<(usize, (u32, i64))>,
    transitions: Vec<(usize, (u32, i8))>,
}

impl Wiring {
    /// Adds the gate of a predicate, as it is with no token and nothing enabled.
    fn gate(&mut self, predicate: &Formula, output: Option<(u32, i8)>, net: &Net) {
        let own = self.gates.len() as u32;
        let (level, weight) = match predicate.node() {
            Node::AtMost(sum, bound) => {
                let terms = sum.terms().iter();
                (self.places).extend(terms.map(|&(place, weight)| (place.index(), (own, -weight))));
                (*bound, 0)
            }
            Node::Enabled(named) => {
                (self.transitions).extend(named.iter().map(|one| (one.index(), (own, 1))));
                (-1, 0)
            }
            Node::Deadlock => {
                (self.transitions).extend(net.transitions().map(|one| (one.index(), (own, -1))));
                (0, 0)
            }
            Node::Not(_) => (0, -1),
            Node::And(parts) => (-(parts.len() as i128), 1),
            Node::Or(_) => (-1, 1),
            node => (i128::from(*node == Node::Constant(true)) - 1, 0),
        };
        self.gates.push(Gate { level, output });
        for part in predicate.node().children() {
            predicate.descend(|| self.gate(part, Some((own, weight)), net));
        }
        if let Some((parent, weight)) = output.filter(|_| self.gates[own as usize].level >= 0) {
            self.gates[parent as usize].level += i128::from(weight);
        }
    }
}

#[inline]
fn raise(gates: &mut [Gate], mut gate: u32, mut amount: i128) {
    loop {
        let Gate { level, output } = &mut gates[gate as usize];
        let was_on = *level >= 0;
        *level = level.saturating_add(amount);
        let Some((next, weight)) = output.filter(|_| was_on != (*level >= 0)) else {
            return;
        };
        (gate, amount) = (next, i128::from(if was_on { -weight } else { weight }));
    }
}

pub(crate) struct Tracker {
    thresholds: Arc<Thresholds>,
    marking: Vec<u64>,
    /// By transition: how many places hold it back, and its position in `enabled` if none does.
    slots: Vec<(u32, u32)>,
    /// Those enabled lately are near the end.
    enabled: Vec<u32>,
    gates: Vec<Gate>,
    atom_gates: Vec<u32>,
    place_wires: Lists<(u32, i64)>,
    transition_wires: Lists<(u32, i8)>,
    /// If it is given a list, it adds each transition that becomes enabled.
    pub(crate) woken: Option<Vec<u32>>,
    work: usize,
}

impl Tracker {
    /// At the initial marking.
    pub(crate) fn new(
        net: &Net,
        thresholds: Arc<Thresholds>,
        atoms: &[Atom],
        meter: &Meter,
    ) -> Result<Self, Stop> {
        let (mut wiring, mut atom_gates) = (Wiring::default(), Vec::new());
        for atom in atoms {
            atom_gates.push(wiring.gates.len() as u32);
            if let Atom::Holds(predicate) = atom {
                meter.spend(predicate.size())?;
                wiring.gate(predicate, None, net);
            }
        }
        let wires = wiring.places.len() + wiring.transitions.len();
        let nodes = net.place_count() + net.transition_count();
        meter.charge(size_of_val(&wiring.gates[..]) + 16 * wires + 12 * nodes)?;
        let mut tracker = Self {
            marking: meter.filled(net.place_count(), 0)?,
            slots: meter.filled(net.transition_count(), (0, 0))?,
            enabled: Vec::new(),
            gates: wiring.gates,
            atom_gates,
            place_wires: Lists::grouped(net.place_count(), wiring.places),
            transition_wires: Lists::grouped(net.transition_count(), wiring.transitions),
            thresholds,
            woken: None,
            work: 0,
        };
        for threshold in tracker.thresholds.by_place.items() {
            tracker.slots[threshold.transition as usize].0 += u32::from(!threshold.allows(0));
        }
        for transition in 0..net.transition_count() {
            if tracker.slots[transition].0 == 0 {
                tracker.slots[transition].1 = tracker.enabled.len() as u32;
                tracker.enabled.push(transition as u32);
                for &(gate, weight) in &tracker.transition_wires[transition] {
                    raise(&mut tracker.gates, gate, weight.into());
                }
            }
        }
        tracker.move_to(net.initial_marking());
        Ok(tracker)
    }

    #[inline]
    pub(crate) fn marking(&self) -> &[u64] {
        &self.marking
    }

    /// For trying out a change, which must be undone before any other call.
    pub(crate) fn scratch_marking(&mut self) -> &mut [u64] {
        &mut self.marking
    }

    #[inline]
    pub(crate) fn enabled(&self) -> &[u32] {
        &self.enabled
    }

    #[inline]
    pub(crate) fn is_enabled(&self, transition: u32) -> bool {
        self.slots
            .get(transition as usize)
            .is_some_and(|slot| slot.0 == 0)
    }

    #[inline]
    pub(crate) fn holds(&self, atom: usize) -> bool {
        self.slack(atom) >= 0
    }

    /// For an atom that compares a sum, by how much it holds.
    #[inline]
    pub(crate) fn slack(&self, atom: usize) -> i128 {
        self.gates[self.atom_gates[atom] as usize].level
    }

    /// For each transition, how many places hold it back.
    pub(crate) fn hindrances(&self) -> impl Iterator<Item = u32> {
        self.slots.iter().map(|slot| slot.0)
    }

    pub(crate) fn thresholds(&self, place: usize) -> &[Threshold] {
        &self.thresholds.by_place[place]
    }

    /// The work done since the last call, in a meter's units.
    #[inline]
    pub(crate) fn take_work(&mut self) -> usize {
        std::mem::take(&mut self.work) / 8
    }

    pub(crate) fn move_to(&mut self, marking: &[u64]) {
        self.work += marking.len() / 4;
        for (place, &tokens) in marking.iter().enumerate() {
            if self.marking[place] != tokens {
                self.set(place, tokens);
            }
        }
    }

    #[inline]
    pub(crate) fn set(&mut self, place: usize, tokens: u64) {
        let old = std::mem::replace(&mut self.marking[place], tokens);
        let change = i128::from(tokens) - i128::from(old);
        self.work += 4 + self.place_wires[place].len();
        for &(gate, weight) in &self.place_wires[place] {
            raise(&mut self.gates, gate, change * i128::from(weight));
        }
        if old.min(tokens) >= self.thresholds.plenty[place] {
            return;
        }
        self.work += self.thresholds.by_place[place].len();
        for threshold in &self.thresholds.by_place[place] {
            let (transition, allows) = (threshold.transition, threshold.allows(tokens));
            if allows == threshold.allows(old) {
                continue;
            }
            let (hindrances, position) = &mut self.slots[transition as usize];
            *hindrances = if allows {
                *hindrances - 1
            } else {
                *hindrances + 1
            };
            if *hindrances != u32::from(!allows) {
                continue;
            }
            if allows {
                *position = self.enabled.len() as u32;
                self.enabled.push(transition);
                if let Some(woken) = &mut self.woken {
                    woken.push(transition);
                }
            } else {
                let position = *position;
                self.enabled.swap_remove(position as usize);
                if let Some(&moved) = self.enabled.get(position as usize) {
                    self.slots[moved as usize].1 = position;
                }
            }
            for &(gate, weight) in &self.transition_wires[transition as usize] {
                raise(
                    &mut self.gates,
                    gate,
                    (if allows { weight } else { -weight }).into(),
                );
            }
        }
    }
}
