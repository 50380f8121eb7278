//! Results of operations. An entry is lost when another needs its slot.

use super::forest::{EMPTY, Set};
use crate::run::Meter;

/// An operation, with its relation if it has one, and two sets.
pub(super) type Key = [u32; 3];

#[derive(Clone, Copy)]
pub(super) enum Operation {
    Union = 1,
    Intersection,
    Difference,
    Fire,
    Disabled,
    Before,
    BeforeAndClose,
    Close,
}

impl Operation {
    pub(super) const RELATIONS: usize = 1 << 28;

    #[inline]
    pub(super) fn key(self, relation: u32, left: Set, right: Set) -> Key {
        [relation << 4 | self as u32, left, right]
    }
}

#[derive(Clone, Copy, Default)]
#[repr(align(16))]
struct Entry {
    key: Key,
    result: Set,
}

pub(super) struct Cache {
    entries: Vec<Entry>,
    shift: u32,
    until_growth: usize,
    most_bytes: usize,
}

impl Cache {
    pub(super) fn new(most_bytes: usize) -> Self {
        const BITS: u32 = 8;
        Self {
            entries: vec![Entry::default(); 1 << BITS],
            shift: 64 - BITS,
            until_growth: 1 << (BITS - 1),
            most_bytes,
        }
    }

    /// What has been charged for.
    pub(super) fn bytes(&self) -> usize {
        size_of_val(&self.entries[..]) - (size_of::<Entry>() << 8)
    }

    #[inline]
    fn slot(&self, [operation, left, right]: Key) -> usize {
        let mixed = (u64::from(left) << 32 | u64::from(right))
            .wrapping_add(u64::from(operation).wrapping_mul(0x2545_f491_4f6c_dd1d));
        ((mixed ^ mixed >> 29).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> self.shift) as usize
    }

    #[inline]
    pub(super) fn get(&self, key: Key) -> Option<Set> {
        let entry = &self.entries[self.slot(key)];
        (entry.key == key).then_some(entry.result)
    }

    #[inline]
    pub(super) fn put(&mut self, key: Key, result: Set, meter: &Meter) -> Set {
        self.until_growth -= 1;
        if self.until_growth == 0 {
            self.grow(meter);
        }
        let slot = self.slot(key);
        self.entries[slot] = Entry { key, result };
        result
    }

    /// Doubles in place if memory allows. An entry of slot `i` moves to `2i` or `2i + 1`.
    #[cold]
    fn grow(&mut self, meter: &Meter) {
        let (old, bytes) = (self.entries.len(), size_of_val(&self.entries[..]));
        self.until_growth = old;
        if 2 * bytes > self.most_bytes
            || meter.memory_left() / 2 < bytes as u64
            || meter.charge(bytes).is_err()
        {
            return;
        }
        if self.entries.try_reserve_exact(old).is_err() {
            return meter.release(bytes);
        }
        self.entries.resize(2 * old, Entry::default());
        self.shift -= 1;
        for slot in (0..old).rev() {
            let entry = std::mem::take(&mut self.entries[slot]);
            if entry.key[0] != 0 {
                let slot = self.slot(entry.key);
                self.entries[slot] = entry;
            }
        }
    }

    pub(super) fn forget_dead(&mut self, is_live: impl Fn(Set) -> bool) {
        for entry in &mut self.entries {
            if ![entry.key[1], entry.key[2], entry.result]
                .into_iter()
                .all(&is_live)
            {
                *entry = Entry {
                    key: [0; 3],
                    result: EMPTY,
                };
            }
        }
    }
}
