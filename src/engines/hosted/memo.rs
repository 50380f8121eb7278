//! Remembers what a step did to the few bits that it uses, which is quicker than running its code.

use super::packing::Field;
use crate::TransitionId;
use crate::base::{Meter, Stop};

/// A step that uses more bits than this seldom meets the same ones again.
const MOST_BITS: u32 = 24;
/// A memo stays within the processor's second cache.
const MOST_ENTRIES: usize = 1 << 13;

/// Some bits in at most two words of a packed state.
pub(super) struct Window {
    words: [usize; 2],
    masks: [u64; 2],
}

impl Window {
    /// The bits of `fields`, unless they are too many or too far apart.
    pub(super) fn over<'a>(fields: impl Iterator<Item = &'a Field>) -> Option<Self> {
        let (mut words, mut masks) = ([0; 2], [0u64; 2]);
        for field in fields {
            let word = field.word as usize;
            let half = (0..2).find(|&half| masks[half] == 0 || words[half] == word)?;
            words[half] = word;
            masks[half] |= field.mask << field.shift;
        }
        let bits = masks.iter().map(|mask| mask.count_ones()).sum::<u32>();
        (bits <= MOST_BITS).then_some(Self { words, masks })
    }

    #[inline(always)]
    fn view(&self, state: &[u64]) -> [u64; 2] {
        [
            state[self.words[0]] & self.masks[0],
            state[self.words[1]] & self.masks[1],
        ]
    }
}

#[derive(Clone, Copy)]
struct Entry {
    transition: TransitionId,
    fired: bool,
    before: [u64; 2],
    flipped: [u64; 2],
}

/// Each entry has one place, where it replaces the one before. It serves one packing.
pub(super) struct Memo(Vec<Entry>);

impl Memo {
    const VACANT: Entry = Entry {
        transition: TransitionId::new(usize::MAX),
        fired: false,
        before: [0; 2],
        flipped: [0; 2],
    };

    pub(super) fn new(meter: &Meter) -> Result<Self, Stop> {
        meter.filled(64, Self::VACANT).map(Self)
    }

    pub(super) fn clear(&mut self) {
        self.0.fill(Self::VACANT);
    }

    /// Grows with a search that has so many `states`.
    pub(super) fn keep_up(&mut self, states: usize, meter: &Meter) -> Result<(), Stop> {
        if self.0.len() < MOST_ENTRIES.min(states / 4) {
            let larger = meter.filled(2 * self.0.len(), Self::VACANT)?;
            meter.free(std::mem::replace(&mut self.0, larger));
        }
        Ok(())
    }

    /// Does to `state` what `fire` would, which uses only the bits of `window`.
    #[inline(always)]
    pub(super) fn step<E>(
        &mut self,
        transition: TransitionId,
        window: &Window,
        state: &mut [u64],
        fire: impl FnOnce(&mut [u64]) -> Result<bool, E>,
    ) -> Result<bool, E> {
        let before = window.view(state);
        let mixed = before[0]
            ^ before[1].rotate_left(29)
            ^ (transition.index() as u64).wrapping_mul(0x2545_f491_4f6c_dd1d);
        let hash = (mixed ^ mixed >> 32).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let position = (hash >> 48) as usize & (self.0.len() - 1);
        let entry = &mut self.0[position];
        if entry.transition == transition
            && (entry.before[0] ^ before[0]) | (entry.before[1] ^ before[1]) == 0
        {
            state[window.words[0]] ^= entry.flipped[0];
            state[window.words[1]] ^= entry.flipped[1];
            return Ok(entry.fired);
        }
        let (fired, after) = (fire(state)?, window.view(state));
        *entry = Entry {
            transition,
            fired,
            before,
            flipped: [before[0] ^ after[0], before[1] ^ after[1]],
        };
        Ok(fired)
    }
}
