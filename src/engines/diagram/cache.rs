//! Results of operations. Few may be lost, since each loss repeats a whole recursion.

use super::forest::Set;
use super::pages::Pages;
use crate::base::{Meter, Stop};

/// An operation, with its relation if it has one, and two sets. A firing has a context for the second.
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

/// A key and its result.
type Entry = [u32; 4];
/// One cache line, newest entry first.
type Bucket = [Entry; 4];

#[inline]
fn add(bucket: &mut Bucket, entry: Entry) {
    let [first, second, third, _] = *bucket;
    *bucket = [entry, first, second, third];
}

fn oldest_first(bucket: Bucket) -> impl Iterator<Item = Entry> {
    bucket.into_iter().rev().filter(|entry| entry[0] != 0)
}

const FIRST_BITS: u32 = 7;

pub(super) struct Cache {
    buckets: Pages<Bucket>,
    shift: u32,
    until_growth: usize,
    most_bytes: usize,
}

impl Cache {
    pub(super) fn new(most_bytes: usize, meter: &Meter) -> Result<Self, Stop> {
        Ok(Self {
            buckets: Pages::zeroed(1 << FIRST_BITS, meter)?,
            shift: 64 - FIRST_BITS,
            until_growth: 2 << FIRST_BITS,
            most_bytes,
        })
    }

    #[inline]
    fn slot(&self, [operation, left, right]: Key) -> usize {
        let mixed = (u64::from(left) << 32 | u64::from(right))
            .wrapping_add(u64::from(operation).wrapping_mul(0x2545_f491_4f6c_dd1d));
        ((mixed ^ mixed >> 29).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> self.shift) as usize
    }

    #[inline]
    pub(super) fn get(&self, key: Key) -> Option<Set> {
        let same =
            |entry: &&Entry| (entry[0] ^ key[0]) | (entry[1] ^ key[1]) | (entry[2] ^ key[2]) == 0;
        let bucket = &self.buckets[self.slot(key)];
        bucket.iter().find(same).map(|entry| entry[3])
    }

    #[inline]
    pub(super) fn put(&mut self, key: Key, result: Set, meter: &Meter) -> Set {
        self.until_growth -= 1;
        if self.until_growth == 0 {
            self.grow(meter);
        }
        let slot = self.slot(key);
        add(&mut self.buckets[slot], [key[0], key[1], key[2], result]);
        result
    }

    /// Doubles when about three quarters full, if memory allows.
    #[cold]
    fn grow(&mut self, meter: &Meter) {
        let old = self.buckets.len();
        self.until_growth = 3 * old;
        let bytes = 2 * size_of_val(&self.buckets[..]);
        if bytes > self.most_bytes
            || meter.memory_left() / 2 < bytes as u64
            || !meter.process_has_room(bytes)
        {
            return;
        }
        let Ok(mut larger) = Pages::zeroed(2 * old, meter) else {
            return;
        };
        self.shift -= 1;
        for (&bucket, pair) in self.buckets.iter().zip(larger.chunks_exact_mut(2)) {
            let mut halves = [Bucket::default(); 2];
            for entry @ [operation, left, right, _] in oldest_first(bucket) {
                add(&mut halves[self.slot([operation, left, right]) % 2], entry);
            }
            pair.copy_from_slice(&halves);
        }
        std::mem::replace(&mut self.buckets, larger).free(meter);
    }

    pub(super) fn forget_dead(&mut self, is_live: impl Fn(Set) -> bool) {
        let is_useful = |&[operation, left, right, result]: &Entry| {
            let has_context = operation % 16 == Operation::Fire as u32;
            is_live(left) && is_live(result) && (has_context || is_live(right))
        };
        for bucket in self.buckets.iter_mut() {
            oldest_first(std::mem::take(bucket))
                .filter(is_useful)
                .for_each(|entry| add(bucket, entry));
        }
    }
}
