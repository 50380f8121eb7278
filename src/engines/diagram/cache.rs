//! Results of operations. Few may be lost, since each loss repeats a whole recursion.

use super::forest::Set;
use crate::base::Meter;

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
    Project,
    After,
    AfterAny,
    BeforeAny,
    Saturate,
    Until,
}

impl Operation {
    pub(super) const RELATIONS: usize = 1 << 28;

    #[inline]
    pub(super) fn key(self, relation: u32, left: Set, right: Set) -> Key {
        [relation << 4 | self as u32, left, right]
    }
}

#[derive(Clone, Copy, Default)]
struct Entry {
    key: Key,
    result: Set,
}

/// One cache line, newest entry first.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
struct Bucket([Entry; 4]);

impl Bucket {
    #[inline]
    fn add(&mut self, entry: Entry) {
        let [first, second, third, _] = self.0;
        self.0 = [entry, first, second, third];
    }

    fn oldest_first(self) -> impl Iterator<Item = Entry> {
        self.0.into_iter().rev().filter(|entry| entry.key[0] != 0)
    }
}

const FIRST_BITS: u32 = 7;

pub(super) struct Cache {
    buckets: Vec<Bucket>,
    shift: u32,
    until_growth: usize,
    most_bytes: usize,
}

impl Cache {
    pub(super) fn new(most_bytes: usize) -> Self {
        Self {
            buckets: vec![Bucket::default(); 1 << FIRST_BITS],
            shift: 64 - FIRST_BITS,
            until_growth: 2 << FIRST_BITS,
            most_bytes,
        }
    }

    #[inline]
    fn slot(&self, [operation, left, right]: Key) -> usize {
        let mixed = (u64::from(left) << 32 | u64::from(right))
            .wrapping_add(u64::from(operation).wrapping_mul(0x2545_f491_4f6c_dd1d));
        ((mixed ^ mixed >> 29).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> self.shift) as usize
    }

    #[inline]
    pub(super) fn get(&self, key: Key) -> Option<Set> {
        let same = |entry: &&Entry| {
            (entry.key[0] ^ key[0]) | (entry.key[1] ^ key[1]) | (entry.key[2] ^ key[2]) == 0
        };
        self.buckets[self.slot(key)]
            .0
            .iter()
            .find(same)
            .map(|entry| entry.result)
    }

    #[inline]
    pub(super) fn put(&mut self, key: Key, result: Set, meter: &Meter) -> Set {
        self.until_growth -= 1;
        if self.until_growth == 0 {
            self.grow(meter);
        }
        let slot = self.slot(key);
        self.buckets[slot].add(Entry { key, result });
        result
    }

    /// Doubles when about half full, if memory allows.
    #[cold]
    fn grow(&mut self, meter: &Meter) {
        let old = self.buckets.len();
        self.until_growth = 2 * old;
        let bytes = 2 * size_of_val(&self.buckets[..]);
        if bytes > self.most_bytes
            || meter.memory_left() / 2 < bytes as u64
            || !meter.process_has_room(bytes)
            || meter.charge(bytes).is_err()
        {
            return;
        }
        let mut larger = Vec::new();
        if larger.try_reserve_exact(2 * old).is_err() {
            return meter.release(bytes);
        }
        self.shift -= 1;
        for bucket in &self.buckets {
            let mut halves = [Bucket::default(); 2];
            bucket
                .oldest_first()
                .for_each(|entry| halves[self.slot(entry.key) % 2].add(entry));
            larger.extend(halves);
        }
        self.buckets = larger;
        meter.release(bytes / 2);
    }

    pub(super) fn forget_dead(&mut self, is_live: impl Fn(Set) -> bool) {
        let is_useful = |entry: &Entry| {
            [entry.key[1], entry.key[2], entry.result]
                .into_iter()
                .all(&is_live)
        };
        for bucket in &mut self.buckets {
            std::mem::take(bucket)
                .oldest_first()
                .filter(is_useful)
                .for_each(|entry| bucket.add(entry));
        }
    }
}
