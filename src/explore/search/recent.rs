//! One thread's memory of the markings that it made lately.
//!
//! Most successors were made a moment ago, by firing the same transitions in another order. Finding
//! them here, in the processor's cache, spares a random access to the large table.

use super::memory::prefetch;
use super::table::{PRESENT, hash};
use crate::run::Meter;

const BYTES: usize = 1 << 19;

/// A direct-mapped cache of whole keys, so a hit is certain.
pub(super) struct Recent {
    words: Vec<u64>,
    shift: u32,
}

impl Recent {
    /// A cache for a search that has `states`, if that is large enough to gain from one.
    pub(super) fn new(key_words: usize, states: u64, meter: &Meter) -> Option<Self> {
        let bits = (BYTES / size_of::<u64>() / key_words)
            .checked_ilog2()
            .filter(|&bits| bits > 0)?;
        if states < 1 << bits || meter.memory_left() < 16 * BYTES as u64 {
            return None;
        }
        Some(Self {
            words: meter.filled(key_words << bits, 0).ok()?,
            shift: u64::BITS - bits,
        })
    }

    /// The slot of `key`. Its memory is requested now, for a later [`Self::replace`].
    #[inline(always)]
    pub(super) fn locate(&self, key: &[u64]) -> usize {
        let at = (hash(key) >> self.shift) as usize * key.len();
        prefetch(&self.words, at);
        at
    }

    /// Remembers `key` in its slot, and gives whether it was already there.
    #[inline(always)]
    pub(super) fn replace(&mut self, key: &[u64], at: usize) -> bool {
        let slot = &mut self.words[at..at + key.len()];
        let mut difference = 0;
        for word in 0..key.len() {
            difference |=
                std::mem::replace(&mut slot[word], key[word] | PRESENT) ^ (key[word] | PRESENT);
        }
        difference == 0
    }

    pub(super) fn free(self, meter: &Meter) {
        meter.free(self.words);
    }
}
