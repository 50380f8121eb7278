//! Markings as strings of bits that never have to be written again.
//!
//! A binary digit of a place gets the next free position when it is first needed, and zero words at
//! the end of a string are left out. So no bounds are needed, and a firing flips a few bits.

use smallvec::SmallVec;

use crate::base::{Meter, Stop};

pub(super) struct Packing {
    /// By place, the positions of its digits from the lowest up.
    positions: Vec<SmallVec<[u32; 2]>>,
    /// By position, the place and the digit.
    owners: Vec<(u32, u8)>,
}

impl Packing {
    pub(super) fn new(places: usize, meter: &Meter) -> Result<Self, Stop> {
        Ok(Self {
            positions: meter.filled(places, SmallVec::new())?,
            owners: Vec::new(),
        })
    }

    /// Flips these binary `digits` of a place, in the string that is the end of `words` from `start`.
    #[inline]
    pub(super) fn flip(
        &mut self,
        words: &mut Vec<u64>,
        start: usize,
        place: usize,
        mut digits: u64,
    ) {
        let positions = &mut self.positions[place];
        while digits != 0 {
            let digit = digits.trailing_zeros() as usize;
            digits &= digits - 1;
            while positions.len() <= digit {
                self.owners.push((place as u32, positions.len() as u8));
                positions.push(self.owners.len() as u32 - 1);
            }
            let word = start + positions[digit] as usize / 64;
            if words.len() <= word {
                words.resize(word + 1, 0);
            }
            words[word] ^= 1 << (positions[digit] % 64);
        }
    }

    /// Ends the string that begins at `start`.
    #[inline]
    pub(super) fn finish(words: &mut Vec<u64>, start: usize) {
        while words.len() > start && words.last() == Some(&0) {
            words.pop();
        }
    }

    /// Calls `visit` with the place and the value of each digit in which two strings differ.
    #[inline]
    pub(super) fn differences(
        &self,
        one: &[u64],
        other: &[u64],
        mut visit: impl FnMut(usize, u64),
    ) {
        let word = |string: &[u64], position: usize| string.get(position).copied().unwrap_or(0);
        for position in 0..one.len().max(other.len()) {
            let mut bits = word(one, position) ^ word(other, position);
            while bits != 0 {
                let (place, digit) = self.owners[64 * position + bits.trailing_zeros() as usize];
                visit(place as usize, 1 << digit);
                bits &= bits - 1;
            }
        }
    }
}
