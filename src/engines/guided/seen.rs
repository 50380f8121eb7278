use std::hash::BuildHasher;

use foldhash::fast::FixedState;
use hashbrown::HashTable;

use crate::base::{Meter, Stop};

/// Markings as their marked places, in numbers of varying length.
#[derive(Default)]
pub(super) struct Seen {
    bytes: Vec<u8>,
    ends: Vec<usize>,
    /// Each state with 32 bits of its hash, so that growing reads no marking.
    index: HashTable<(u32, u32)>,
    code: Vec<u8>,
}

impl Seen {
    /// What a state costs in the index, which doubles, and in the queue.
    const OVERHEAD: usize = 48;

    fn code_of<'a>(bytes: &'a [u8], ends: &[usize], state: u32) -> &'a [u8] {
        &bytes[state
            .checked_sub(1)
            .map_or(0, |before| ends[before as usize])..ends[state as usize]]
    }

    /// The number of `marking`, and whether it is new.
    pub(super) fn number(&mut self, marking: &[u64], meter: &Meter) -> Result<(u32, bool), Stop> {
        self.code.clear();
        let mut previous = 0;
        for (place, &tokens) in (0..).zip(marking).filter(|&(_, &tokens)| tokens > 0) {
            for mut number in [place - std::mem::replace(&mut previous, place), tokens] {
                while number >= 0x80 {
                    self.code.push(number as u8 | 0x80);
                    number >>= 7;
                }
                self.code.push(number as u8);
            }
        }
        let short = FixedState::default().hash_one(&self.code) as u32;
        let spread = |&(_, short): &(u32, u32)| u64::from(short) << 32 | u64::from(short);
        let same = |&(state, own): &(u32, u32)| {
            own == short && Self::code_of(&self.bytes, &self.ends, state) == self.code
        };
        if let Some(&(state, _)) = self.index.find(spread(&(0, short)), same) {
            return Ok((state, false));
        }
        let state = u32::try_from(self.ends.len()).map_err(|_| Stop::States)?;
        meter.count("states", u64::from(state) + 1)?;
        meter.charge(Self::OVERHEAD)?;
        meter.reserve(&mut self.bytes, self.code.len())?;
        self.bytes.extend_from_slice(&self.code);
        meter.push(&mut self.ends, self.bytes.len())?;
        self.index
            .try_reserve(1, spread)
            .map_err(|_| Stop::Memory)?;
        self.index
            .insert_unique(spread(&(0, short)), (state, short), spread);
        Ok((state, true))
    }

    pub(super) fn read(&self, state: u32, marking: &mut [u64]) {
        let number = |bytes: &[u8]| {
            bytes
                .iter()
                .rev()
                .fold(0, |number, byte| number << 7 | u64::from(byte & 0x7f))
        };
        let mut numbers = Self::code_of(&self.bytes, &self.ends, state)
            .split_inclusive(|&byte| byte < 0x80)
            .map(number);
        marking.fill(0);
        let mut place = 0;
        while let Some((gap, tokens)) = numbers.next().zip(numbers.next()) {
            place += gap as usize;
            marking[place] = tokens;
        }
    }
}
