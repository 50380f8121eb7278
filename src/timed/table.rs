//! A set of states of varying length, numbered in order of arrival.

use std::hash::{BuildHasher, Hasher};

use foldhash::fast::FixedState;

use crate::base::{Meter, Stop};

/// States one after another.
#[derive(Debug)]
pub(super) struct Records {
    pub(super) words: Vec<u64>,
    bounds: Vec<usize>,
}

impl Default for Records {
    fn default() -> Self {
        Self {
            words: Vec::new(),
            bounds: vec![0],
        }
    }
}

impl Records {
    #[inline]
    pub(super) fn len(&self) -> usize {
        self.bounds.len() - 1
    }

    #[inline]
    pub(super) fn get(&self, number: usize) -> &[u64] {
        &self.words[self.bounds[number]..self.bounds[number + 1]]
    }

    /// Makes a state of the words added since the last one.
    #[inline]
    pub(super) fn close(&mut self) {
        self.bounds.push(self.words.len());
    }

    pub(super) fn clear(&mut self) {
        self.words.clear();
        self.bounds.truncate(1);
    }
}

pub(super) struct Table {
    pub(super) records: Records,
    /// A state's hash above its number plus one, or 0. The hash's top bits choose the slot.
    slots: Vec<u64>,
}

#[inline]
pub(super) fn hash(state: &[u64]) -> u32 {
    let mut hasher = FixedState::with_seed(state.len() as u64).build_hasher();
    hasher.write(bytemuck::cast_slice(state));
    (hasher.finish().wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32) as u32
}

impl Table {
    pub(super) fn new() -> Self {
        Self {
            records: Records::default(),
            slots: vec![0; 64],
        }
    }

    #[inline]
    fn home(&self, hash: u32) -> usize {
        ((u64::from(hash) * self.slots.len() as u64) >> 32) as usize
    }

    /// Loads the slots of `hashes` side by side, so that inserting them does not wait for each.
    pub(super) fn warm(&self, hashes: &[u32]) {
        let slots = hashes.iter().map(|&hash| self.slots[self.home(hash)]);
        std::hint::black_box(slots.fold(0, |all, slot| all ^ slot));
    }

    /// The number of `state`, which is the former length if it is new.
    #[inline]
    pub(super) fn insert(
        &mut self,
        state: &[u64],
        hash: u32,
        meter: &Meter,
    ) -> Result<usize, Stop> {
        let number = self.records.len();
        if 3 * number > 2 * self.slots.len() {
            self.grow(meter)?;
        }
        let mut position = self.home(hash);
        while let slot @ 1.. = self.slots[position] {
            let known = (slot as u32 - 1) as usize;
            if (slot >> 32) as u32 == hash && self.records.get(known) == state {
                return Ok(known);
            }
            position = (position + 1) & (self.slots.len() - 1);
        }
        meter
            .count("states", number as u64 + 1)
            .or_else(|stop| if number == 0 { Ok(()) } else { Err(stop) })?;
        meter.reserve(&mut self.records.words, state.len())?;
        meter.reserve(&mut self.records.bounds, 1)?;
        self.records.words.extend_from_slice(state);
        self.records.close();
        self.slots[position] = u64::from(hash) << 32 | (number as u64 + 1);
        Ok(number)
    }

    #[cold]
    fn grow(&mut self, meter: &Meter) -> Result<(), Stop> {
        if self.slots.len() as u64 >= 1 << 32 {
            return Err(Stop::States);
        }
        let wider = meter.filled(2 * self.slots.len(), 0)?;
        let old = std::mem::replace(&mut self.slots, wider);
        for slots in old.chunks(4096) {
            meter.spend(slots.len() / 4)?;
            for &slot in slots.iter().filter(|&&slot| slot != 0) {
                let mut position = self.home((slot >> 32) as u32);
                while self.slots[position] != 0 {
                    position = (position + 1) & (self.slots.len() - 1);
                }
                self.slots[position] = slot;
            }
        }
        meter.free(old);
        Ok(())
    }
}
