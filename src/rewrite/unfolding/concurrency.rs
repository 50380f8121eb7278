//! Which pairs of places may be marked together.
//!
//! This is Kovalyov's structural relation. It holds of every pair that really is, and in the part of
//! an unfolding that is not yet folded it is exact.

use super::Unfolding;
use crate::base::{Meter, Stop};
use crate::rewrite::matching::Company;

/// A symmetric matrix of bits. A place is related to itself if it may hold two tokens.
pub(in crate::rewrite) struct Concurrency {
    row_words: usize,
    bits: Vec<u64>,
}

impl Concurrency {
    pub(super) fn new(unfolding: &Unfolding, meter: &Meter) -> Result<Self, Stop> {
        let places = unfolding.tokens.len();
        let row_words = places.div_ceil(64);
        let mut relation = Self {
            row_words,
            bits: meter.filled(places * row_words, 0)?,
        };
        let marked: Vec<u32> = (0..places as u32)
            .filter(|&place| unfolding.tokens[place as usize] > 0)
            .collect();
        for (position, &place) in marked.iter().enumerate() {
            meter.spend(1 + position / 8)?;
            let with_itself = usize::from(unfolding.tokens[place as usize] > 1);
            for &other in &marked[..position + with_itself] {
                relation.join(place, other);
            }
        }
        relation.close(unfolding, meter)?;
        Ok(relation)
    }

    /// Whatever may stay marked while a transition fires may be marked with its outputs.
    fn close(&mut self, unfolding: &Unfolding, meter: &Meter) -> Result<(), Stop> {
        // A transition is looked at again only once the row of one of its inputs has grown.
        let mut grown_at = vec![1u64; unfolding.tokens.len()];
        let mut seen_at = vec![0u64; unfolding.transitions.len()];
        for outputs in unfolding
            .transitions
            .iter()
            .map(|transition| &transition.outputs)
        {
            for (position, &place) in outputs.iter().enumerate() {
                meter.spend(1 + position / 8)?;
                outputs[..position]
                    .iter()
                    .for_each(|&other| self.join(place, other));
            }
        }
        let mut bystanders = vec![0; self.row_words];
        let (mut clock, mut pass_began) = (1, 0);
        while std::mem::replace(&mut pass_began, clock) != clock {
            for (transition, seen_at) in unfolding.transitions.iter().zip(&mut seen_at) {
                let inputs = &transition.occurrence.inputs;
                if inputs
                    .iter()
                    .all(|&place| grown_at[place as usize] < *seen_at)
                {
                    continue;
                }
                clock += 1;
                *seen_at = clock;
                meter.spend(1 + self.row_words * (inputs.len() + transition.outputs.len()) / 8)?;
                bystanders.fill(u64::MAX);
                for &place in inputs {
                    (bystanders.iter_mut().zip(self.row(place)))
                        .for_each(|(kept, word)| *kept &= word);
                }
                for &place in &transition.outputs {
                    for (index, &word) in bystanders.iter().enumerate() {
                        for other in ones(index, word & !self.row(place)[index]) {
                            meter.tick()?;
                            self.join(place, other);
                            (grown_at[place as usize], grown_at[other as usize]) = (clock, clock);
                        }
                    }
                }
            }
        }
        Ok(())
    }

    fn row(&self, place: u32) -> &[u64] {
        &self.bits[place as usize * self.row_words..][..self.row_words]
    }

    fn join(&mut self, a: u32, b: u32) {
        self.bits[a as usize * self.row_words + b as usize / 64] |= 1 << (b % 64);
        self.bits[b as usize * self.row_words + a as usize / 64] |= 1 << (a % 64);
    }
}

impl Company for Concurrency {
    #[inline]
    fn admits(&self, chosen: &[u32], place: u32) -> bool {
        let related = |&other: &u32| self.row(other)[place as usize / 64] >> (place % 64) & 1 == 1;
        chosen.iter().all(related)
    }

    fn shortlist(&self, chosen: &[u32], most: usize) -> Option<Vec<u32>> {
        let row = self.row(*chosen.last().filter(|_| most > self.row_words)?);
        let words = row.iter().enumerate().filter(|&(_, &word)| word != 0);
        let places: Vec<u32> = words
            .flat_map(|(index, &word)| ones(index, word))
            .take(most)
            .collect();
        (places.len() < most).then_some(places)
    }
}

/// The places whose bits are set in the word at `index` of a row.
fn ones(index: usize, mut word: u64) -> impl Iterator<Item = u32> {
    std::iter::from_fn(move || {
        let lowest = (word != 0).then(|| index as u32 * 64 + word.trailing_zeros());
        word &= word.wrapping_sub(1);
        lowest
    })
}
