//! Markings as short strings of bytes, and the state table that holds them so.
//!
//! A marking has exactly one code. If under an eighth of its places are marked, that is [`SPARSE`]
//! and then, for each marked place, twice its distance from the last one, plus 1 if a count of
//! tokens follows. Otherwise it is [`DENSE`], a bit for each place, and the counts of the marked
//! places unless all are 1. Numbers take seven bits to a byte. A count is kept plus 1, so that ω
//! wraps to 0.

use super::{Meter, Stop, Table};

const SPARSE: u8 = 0;
const DENSE: u8 = 1;

#[inline]
fn put(code: &mut Vec<u8>, mut number: u64) {
    while number >= 0x80 {
        code.push(number as u8 | 0x80);
        number >>= 7;
    }
    code.push(number as u8);
}

#[inline]
fn take(code: &mut &[u8]) -> Option<u64> {
    let (mut number, mut shift) = (0, 0);
    loop {
        let byte = *code.split_off_first()?;
        number |= u64::from(byte & 0x7f).wrapping_shl(shift);
        if byte < 0x80 {
            return Some(number);
        }
        shift += 7;
    }
}

/// Writes the codes of the markings of one net.
#[derive(Clone, Debug)]
pub(crate) struct MarkingEncoder {
    places: usize,
    code: Vec<u8>,
    /// A bit for each marked place.
    support: Vec<u64>,
}

impl MarkingEncoder {
    pub(crate) fn new(places: usize) -> Self {
        Self {
            places,
            code: Vec::new(),
            support: Vec::new(),
        }
    }

    /// The code of a marking that has an entry for every place.
    pub(crate) fn dense(&mut self, marking: &[u64]) -> &[u8] {
        let (mut count, mut all) = (0, 0);
        let mut support = std::mem::take(&mut self.support);
        support.clear();
        support.extend(marking.chunks(64).map(|chunk| {
            let any = chunk.iter().fold(0, |any, tokens| any | tokens);
            let mark = |bits: u64, &tokens: &u64| bits << 1 | u64::from(tokens != 0);
            let bits = match any {
                0 => 0,
                _ => chunk.iter().rev().fold(0, mark),
            };
            (count, all) = (count + bits.count_ones() as usize, all | any);
            bits
        }));
        let marked = (0..).step_by(64).zip(&support).flat_map(|(first, &bits)| {
            let without_lowest = |&bits: &u64| Some(bits & bits.wrapping_sub(1));
            std::iter::successors(Some(bits), without_lowest)
                .take_while(|&bits| bits != 0)
                .map(move |bits| first + bits.trailing_zeros() as usize)
                .map(|place| (place, marking[place]))
        });
        if self.is_sparse(count) {
            self.put_sparse(marked);
        } else {
            self.code.clear();
            self.code.push(DENSE);
            self.code
                .extend(support.iter().flat_map(|bits| bits.to_le_bytes()));
            self.code.truncate(1 + self.places.div_ceil(8));
            if all > 1 {
                marked.for_each(|(_, tokens)| put(&mut self.code, tokens.wrapping_add(1)));
            }
        }
        self.support = support;
        &self.code
    }

    /// The code of a marking given by its marked places, in ascending order, and their tokens.
    pub(crate) fn sparse(&mut self, marked: &[(usize, u64)]) -> &[u8] {
        if self.is_sparse(marked.len()) {
            self.put_sparse(marked.iter().copied());
            return &self.code;
        }
        self.code.clear();
        self.code.resize(1 + self.places.div_ceil(8), 0);
        self.code[0] = DENSE;
        let has_counts = marked.iter().any(|&(_, tokens)| tokens > 1);
        for &(place, tokens) in marked {
            self.code[1 + place / 8] |= 1 << (place % 8);
            if has_counts {
                put(&mut self.code, tokens.wrapping_add(1));
            }
        }
        &self.code
    }

    fn is_sparse(&self, marked: usize) -> bool {
        8 * marked < self.places
    }

    #[inline]
    fn put_sparse(&mut self, marked: impl Iterator<Item = (usize, u64)>) {
        self.code.clear();
        self.code.push(SPARSE);
        let mut next = 0;
        marked.for_each(|(place, tokens)| {
            let gap = place - std::mem::replace(&mut next, place + 1);
            put(&mut self.code, 2 * gap as u64 + u64::from(tokens != 1));
            if tokens != 1 {
                put(&mut self.code, tokens.wrapping_add(1));
            }
        });
    }
}

/// The marked places of a code, in ascending order, with their tokens.
#[derive(Clone, Debug)]
pub(crate) struct Marked<'a> {
    /// In a dense code, the bits after `bits`.
    support: Option<&'a [u8]>,
    bits: u8,
    numbers: &'a [u8],
    /// The place after the last one, or after those of `bits`.
    next: usize,
}

impl<'a> Marked<'a> {
    #[inline]
    pub(crate) fn new(code: &'a [u8], places: usize) -> Self {
        let mut numbers = &code[1..];
        Self {
            support: match code[0] {
                DENSE => numbers.split_off(..places.div_ceil(8)),
                _ => None,
            },
            bits: 0,
            numbers,
            next: 0,
        }
    }
}

impl Iterator for Marked<'_> {
    type Item = (usize, u64);

    #[inline]
    fn next(&mut self) -> Option<(usize, u64)> {
        let (place, has_count) = if let Some(support) = &mut self.support {
            while self.bits == 0 {
                self.bits = *support.split_off_first()?;
                self.next += 8;
            }
            let place = self.next - 8 + self.bits.trailing_zeros() as usize;
            self.bits &= self.bits - 1;
            (place, !self.numbers.is_empty())
        } else {
            let head = take(&mut self.numbers)?;
            self.next += (head / 2) as usize + 1;
            (self.next - 1, head % 2 == 1)
        };
        match has_count {
            true => Some((place, take(&mut self.numbers)?.wrapping_sub(1))),
            false => Some((place, 1)),
        }
    }
}

/// A [`Table`] of the markings of one net, which may hold ω.
#[derive(Clone, Debug)]
pub(crate) struct Markings {
    table: Table<u8>,
    encoder: MarkingEncoder,
}

impl Markings {
    /// Markings that are parts of states, so that the state limit does not count them.
    pub(crate) fn new(places: usize) -> Self {
        Self {
            table: Table::default(),
            encoder: MarkingEncoder::new(places),
        }
    }

    /// Markings that show as progress, and count against the state limit.
    pub(crate) fn of_states(places: usize) -> Self {
        Self {
            table: Table::of_states(),
            ..Self::new(places)
        }
    }

    /// The number of `marking`, and whether it is new.
    pub(crate) fn insert(&mut self, marking: &[u64], meter: &Meter) -> Result<(u32, bool), Stop> {
        self.table.insert(self.encoder.dense(marking), meter)
    }

    /// [`Self::insert`] for a marking given as [`Self::marked`] gives it.
    pub(crate) fn insert_marked(
        &mut self,
        marked: &[(usize, u64)],
        meter: &Meter,
    ) -> Result<(u32, bool), Stop> {
        self.table.insert(self.encoder.sparse(marked), meter)
    }

    pub(crate) fn find_marked(&mut self, marked: &[(usize, u64)]) -> Option<u32> {
        self.table.find(self.encoder.sparse(marked))
    }

    #[inline]
    pub(crate) fn marked(&self, number: u32) -> Marked<'_> {
        Marked::new(self.table.get(number), self.encoder.places)
    }

    pub(crate) fn read(&self, number: u32, marking: &mut [u64]) {
        marking.fill(0);
        self.marked(number)
            .for_each(|(place, tokens)| marking[place] = tokens);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_forms_of_a_marking_have_one_code_that_reads_back() {
        let mut random = fastrand::Rng::with_seed(2);
        for _ in 0..5000 {
            let (places, rarity) = (random.usize(..200), random.u8(1..20));
            let counts = &[1, 2, 127, 1 << 62, u64::MAX][..random.usize(1..=5)];
            let tokens = |_| match random.u8(..rarity) {
                0 => counts[random.usize(..counts.len())],
                _ => 0,
            };
            let marking: Vec<u64> = (0..places).map(tokens).collect();
            let entries = marking.iter().copied().enumerate();
            let marked: Vec<_> = entries.filter(|&(_, tokens)| tokens > 0).collect();
            let mut encoder = MarkingEncoder::new(places);
            let code = encoder.dense(&marking).to_vec();
            assert_eq!(encoder.sparse(&marked), code);
            assert_eq!(Vec::from_iter(Marked::new(&code, places)), marked);
        }
    }
}
