//! Sets of states, which the operators of CTL work on a word at a time.
//!
//! These are plain words because bitvec measured 1.3 times as slow on the tests and insertions of a
//! sweep, and 8 times as slow at listing the members.

use crate::base::{Meter, Stop};
use crate::graph::StateId;

/// The positions of the bits that are set, lowest first.
pub(super) fn ones(mut word: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (word != 0).then(|| word.trailing_zeros() as usize)?;
        word &= word - 1;
        Some(lowest)
    })
}

/// A set of states, a bit for each, that is refunded to its meter when it is dropped.
pub(super) struct States<'a> {
    words: Vec<u64>,
    universe: usize,
    meter: &'a Meter,
}

impl<'a> States<'a> {
    pub(super) fn none(universe: usize, meter: &'a Meter) -> Result<Self, Stop> {
        meter.spend(universe / 512)?;
        Ok(Self {
            words: meter.filled(universe.div_ceil(64), 0)?,
            universe,
            meter,
        })
    }

    /// The bits of word number `block` that stand for a state.
    pub(super) fn block_mask(universe: usize, block: usize) -> u64 {
        u64::MAX >> (64 * (block + 1)).saturating_sub(universe)
    }

    pub(super) fn try_clone(&self) -> Result<Self, Stop> {
        let mut copy = Self::none(self.universe, self.meter)?;
        copy.words.copy_from_slice(&self.words);
        Ok(copy)
    }

    #[inline]
    pub(super) fn contains(&self, state: StateId) -> bool {
        self.words[state.index() / 64] >> (state.index() % 64) & 1 == 1
    }

    #[inline]
    pub(super) fn insert(&mut self, state: StateId) {
        self.words[state.index() / 64] |= 1 << (state.index() % 64);
    }

    pub(super) fn blocks_mut(&mut self) -> &mut [u64] {
        &mut self.words
    }

    pub(super) fn complement(mut self) -> Self {
        for (block, word) in self.words.iter_mut().enumerate() {
            *word ^= Self::block_mask(self.universe, block);
        }
        self
    }

    pub(super) fn combine(&mut self, other: &States, operation: impl Fn(u64, u64) -> u64) {
        for (word, &other) in self.words.iter_mut().zip(&other.words) {
            *word = operation(*word, other);
        }
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = StateId> + '_ {
        let blocks = self.words.iter().enumerate();
        blocks.flat_map(|(block, &word)| ones(word).map(move |bit| StateId::new(64 * block + bit)))
    }

    /// Keeps the states that pass, and visits them from the last if `descending`.
    #[inline]
    pub(super) fn retain(
        &mut self,
        descending: bool,
        mut keep: impl FnMut(StateId) -> bool,
    ) -> Result<(), Stop> {
        let blocks = self.words.len();
        for block in (0..blocks).map(|nth| if descending { blocks - 1 - nth } else { nth }) {
            let word = &mut self.words[block];
            self.meter.spend(word.count_ones() as usize)?;
            let (order, flip) = if descending {
                (word.reverse_bits(), 63)
            } else {
                (*word, 0)
            };
            for bit in ones(order).map(|bit| bit ^ flip) {
                if !keep(StateId::new(64 * block + bit)) {
                    *word &= !(1 << bit);
                }
            }
        }
        Ok(())
    }
}

impl Drop for States<'_> {
    fn drop(&mut self) {
        self.meter.free(std::mem::take(&mut self.words));
    }
}
