//! A plain net as a system.

use super::packing::Packing;
use super::system::{Step, System};
use super::tracker::Tracker;
use crate::base::{Meter, Table};
use crate::net::{MAX_TOKENS, Net};
use crate::{Result, TransitionId};

/// So many successors are looked up together, so that their cache misses overlap.
const BATCH: usize = 16;

pub(super) struct NetSystem {
    net: Net,
    table: Table<u64>,
    packing: Packing,
    /// It is at the state `current`.
    tracker: Tracker,
    current: u32,
    /// While the tracker moves: the places that change, and by place the digits that do.
    changed: Vec<usize>,
    flips: Vec<u64>,
    /// The transitions to fire, and the strings of a batch of successors.
    chosen: Vec<u32>,
    words: Vec<u64>,
}

impl NetSystem {
    /// The tracker must be at the initial marking.
    pub(super) fn new(net: &Net, tracker: Tracker, meter: &Meter) -> Result<Self> {
        let (mut packing, mut words) = (Packing::new(net.place_count(), meter)?, Vec::new());
        for (place, &tokens) in net.initial_marking().iter().enumerate() {
            packing.flip(&mut words, 0, place, tokens);
        }
        let mut table = Table::of_states();
        table.insert(&words, meter)?;
        Ok(Self {
            net: net.clone(),
            table,
            packing,
            tracker,
            current: 0,
            changed: Vec::new(),
            flips: meter.filled(net.place_count(), 0)?,
            chosen: Vec::new(),
            words,
        })
    }

    #[inline]
    fn visit(&mut self, state: u32) {
        if state == self.current {
            return;
        }
        let (old, new) = (self.table.get(self.current), self.table.get(state));
        self.packing.differences(old, new, |place, digit| {
            if self.flips[place] == 0 {
                self.changed.push(place);
            }
            self.flips[place] |= digit;
        });
        for place in self.changed.drain(..) {
            let tokens = self.tracker.marking()[place] ^ std::mem::take(&mut self.flips[place]);
            self.tracker.set(place, tokens);
        }
        self.current = state;
    }

    /// Appends the steps of the chosen transitions from the current state.
    fn fire_chosen(&mut self, steps: &mut Vec<Step>, meter: &Meter) -> Result<()> {
        let (mut hashes, mut starts) = ([0; BATCH], [0; BATCH + 1]);
        for batch in self.chosen.chunks(BATCH) {
            self.words.clear();
            for (position, &transition) in batch.iter().enumerate() {
                let start = self.words.len();
                self.words.extend_from_slice(self.table.get(self.current));
                for effect in self.net.effects(TransitionId::new(transition as usize)) {
                    let old = self.tracker.marking()[effect.place.index()];
                    let new = effect.apply(old);
                    if new > MAX_TOKENS {
                        return Err(self.net.too_many_tokens(effect.place));
                    }
                    (self.packing).flip(&mut self.words, start, effect.place.index(), old ^ new);
                }
                Packing::finish(&mut self.words, start);
                hashes[position] = Table::hash(&self.words[start..]);
                starts[position + 1] = self.words.len();
            }
            meter.spend(batch.len() + self.words.len() / 16 + self.tracker.take_work())?;
            self.table.warm(&hashes[..batch.len()]);
            for (position, &transition) in batch.iter().enumerate() {
                let string = &self.words[starts[position]..starts[position + 1]];
                let (target, _) = self.table.insert_hashed(string, hashes[position], meter)?;
                steps.push(Step { transition, target });
            }
        }
        Ok(())
    }
}

impl System for NetSystem {
    fn successors(&mut self, state: u32, steps: &mut Vec<Step>, meter: &Meter) -> Result<()> {
        self.visit(state);
        self.chosen.clear();
        self.chosen.extend_from_slice(self.tracker.enabled());
        self.fire_chosen(steps, meter)
    }

    #[inline]
    fn holds(&mut self, atom: usize, state: u32, _: &Meter) -> Result<bool> {
        self.visit(state);
        Ok(self.tracker.holds(atom))
    }
}
