//! One thread's memory of the markings that it made lately.
//!
//! Most successors were made a moment ago, by firing the same transitions in another order. Finding
//! them here, in the processor's cache, spares a random access to the large table.

use super::table::PRESENT;
use crate::run::Meter;

const WORDS: usize = 1 << 17;

/// A direct-mapped cache of whole keys, so a hit is certain.
pub(super) struct Recent {
    /// Of a fixed size, which spares the bounds checks.
    words: Box<[u64; WORDS]>,
}

impl Recent {
    /// A cache for a search that has `states`, if that is large enough to gain from one.
    pub(super) fn new(key_words: usize, states: u64, meter: &Meter) -> Option<Self> {
        let slots = WORDS / key_words;
        if slots < 2 || states < slots as u64 / 2 || meter.memory_left() < 128 * WORDS as u64 {
            return None;
        }
        let words = meter.filled(WORDS, 0).ok()?.try_into().ok()?;
        Some(Self { words })
    }

    /// Remembers `key`, and gives whether it was already here.
    #[inline(always)]
    pub(super) fn replace(&mut self, key: &[u64]) -> bool {
        let mut hash = 0u64;
        for word in key {
            hash = (hash.rotate_left(29) ^ word).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        }
        let stride = key.len().next_power_of_two();
        let slot =
            &mut self.words[(hash >> (u64::BITS - WORDS.ilog2())) as usize & !(stride - 1)..];
        let mut difference = 0;
        for (index, word) in key.iter().enumerate() {
            difference |= std::mem::replace(&mut slot[index], word | PRESENT) ^ (word | PRESENT);
        }
        difference == 0
    }

    pub(super) fn free(self, meter: &Meter) {
        meter.release(size_of_val(&*self.words));
    }
}
