//! Packs a host's states into words, with as few bits for each slot as have been needed so far.

use crate::engines::explicit::encoding::WORD_BITS;

/// Some bits of one slot, within one word.
#[derive(Clone, Copy)]
struct Piece {
    slot: usize,
    word: usize,
    /// Where the bits begin in the slot, and in the word.
    from: u32,
    shift: u32,
    mask: u64,
}

pub(super) struct Packing {
    pub(super) words: usize,
    widths: Vec<u32>,
    pieces: Vec<Piece>,
}

impl Packing {
    /// The narrowest packing of `slots` slots.
    pub(super) fn new(slots: usize) -> Self {
        Self::with_widths(vec![1; slots])
    }

    fn with_widths(widths: Vec<u32>) -> Self {
        let (mut pieces, mut word, mut shift) = (Vec::new(), 0, 0);
        for (slot, &width) in widths.iter().enumerate() {
            let mut from = 0;
            while from < width {
                if shift == WORD_BITS {
                    (word, shift) = (word + 1, 0);
                }
                let bits = (width - from).min(WORD_BITS - shift);
                pieces.push(Piece {
                    slot,
                    word,
                    from,
                    shift,
                    mask: (1 << bits) - 1,
                });
                (from, shift) = (from + bits, shift + bits);
            }
        }
        Self {
            words: word + 1,
            widths,
            pieces,
        }
    }

    /// A packing that also holds `values`. If `generous`, every slot gets twice its bits, so that
    /// this is seldom needed again.
    pub(super) fn widened(&self, values: &[u64], generous: bool) -> Self {
        let widths = self.widths.iter().zip(values).map(|(&width, value)| {
            let needed = u64::BITS - value.leading_zeros();
            let spare = if generous { 2 * width } else { width };
            needed.max(spare).min(u64::BITS)
        });
        Self::with_widths(widths.collect())
    }

    /// Writes the packed `state` to `packed`, which is all zeros. Gives whether it fits.
    #[inline]
    pub(super) fn pack(&self, state: &[u64], packed: &mut [u64]) -> bool {
        for piece in &self.pieces {
            packed[piece.word] |= (state[piece.slot] >> piece.from & piece.mask) << piece.shift;
        }
        let excess = state.iter().zip(&self.widths);
        excess.fold(0, |all, (value, width)| all | value >> (width - 1) >> 1) == 0
    }

    #[inline]
    pub(super) fn unpack(&self, packed: &[u64], state: &mut [u64]) {
        state.fill(0);
        for piece in &self.pieces {
            state[piece.slot] |= (packed[piece.word] >> piece.shift & piece.mask) << piece.from;
        }
    }
}
