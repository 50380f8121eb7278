//! Markings packed into rows of words, with each place as wide as its values need.

use crate::base::{Meter, Stop};

#[derive(Clone, Copy, Debug)]
struct Column {
    word: u32,
    shift: u32,
    mask: u64,
}

impl Column {
    #[inline]
    fn get(self, row: &[u64]) -> u64 {
        row[self.word as usize] >> self.shift & self.mask
    }
}

#[derive(Clone, Debug)]
pub(super) struct PackedRows {
    columns: Vec<Column>,
    /// Added to every value. With 1, ω wraps to 0 and takes no extra width.
    bias: u64,
    row_words: usize,
    words: Vec<u64>,
    /// Rows moved by widening so far.
    repacked: usize,
}

impl PackedRows {
    /// A table whose places have room for the bits set in `seen`.
    pub(super) fn new(seen: impl Iterator<Item = u64>, with_omega: bool) -> Self {
        let (mut word, mut used) = (0, 0);
        let column = |seen: u64| {
            let bits = (u64::BITS - seen.leading_zeros()).max(1);
            if used + bits > u64::BITS {
                (word, used) = (word + 1, 0);
            }
            used += bits;
            Column {
                word,
                shift: used - bits,
                mask: u64::MAX >> (u64::BITS - bits),
            }
        };
        let columns = seen.map(column).collect();
        Self {
            columns,
            bias: with_omega.into(),
            row_words: word as usize + 1,
            words: Vec::new(),
            repacked: 0,
        }
    }

    pub(super) fn shrink_to_fit(&mut self) {
        self.words.shrink_to_fit();
    }

    /// The mask of each place, whether ω can occur, and the rows.
    pub(super) fn parts(&self) -> (impl ExactSizeIterator<Item = u64>, bool, &[u64]) {
        (
            self.columns.iter().map(|column| column.mask),
            self.bias == 1,
            &self.words,
        )
    }

    /// The table with these [`Self::parts`], if the words make whole rows.
    pub(super) fn from_parts(masks: &[u64], with_omega: bool, words: Vec<u64>) -> Option<Self> {
        let empty = Self::new(masks.iter().copied(), with_omega);
        words
            .len()
            .is_multiple_of(empty.row_words)
            .then_some(Self { words, ..empty })
    }

    #[inline]
    pub(super) fn len(&self) -> usize {
        self.words.len() / self.row_words
    }

    #[inline]
    pub(super) fn tokens(&self, row: usize, place: usize) -> u64 {
        let Column { word, shift, mask } = self.columns[place];
        (self.words[row * self.row_words + word as usize] >> shift & mask).wrapping_sub(self.bias)
    }

    /// The tokens of each place.
    #[inline]
    pub(super) fn read(&self, row: usize) -> impl Iterator<Item = u64> + Clone + '_ {
        let row = &self.words[row * self.row_words..][..self.row_words];
        let tokens = move |column: &Column| column.get(row).wrapping_sub(self.bias);
        self.columns.iter().map(tokens)
    }

    /// Adds the marking that has `changes`, and is otherwise that of `parent`, or empty.
    #[inline]
    pub(super) fn push_changed(
        &mut self,
        parent: Option<usize>,
        changes: &[(u64, u64)],
        meter: &Meter,
    ) -> Result<(), Stop> {
        if let Some(parent) = parent {
            meter.reserve(&mut self.words, self.row_words)?;
            let (start, from, mut lost) = (self.words.len(), parent * self.row_words, 0);
            self.words.extend_from_within(from..from + self.row_words);
            for &(place, tokens) in changes {
                let Column { word, shift, mask } = self.columns[place as usize];
                let value = tokens.wrapping_add(self.bias);
                let word = &mut self.words[start + word as usize];
                *word = *word & !(mask << shift) | value << shift;
                lost |= value & !mask;
            }
            if lost == 0 {
                return Ok(());
            }
            self.words.truncate(start);
        }
        let empty = || vec![0; self.columns.len()];
        let mut marking = parent.map_or_else(empty, |parent| self.read(parent).collect());
        for &(place, tokens) in changes {
            marking[place as usize] = tokens;
        }
        self.push(&marking, meter)
    }

    pub(super) fn push(&mut self, marking: &[u64], meter: &Meter) -> Result<(), Stop> {
        meter.reserve(&mut self.words, self.row_words)?;
        let start = self.words.len();
        self.words.resize(start + self.row_words, 0);
        let mut lost = 0;
        for (column, tokens) in self.columns.iter().zip(marking) {
            let value = tokens.wrapping_add(self.bias);
            lost |= value & !column.mask;
            self.words[start + column.word as usize] |= value << column.shift;
        }
        if lost == 0 {
            return Ok(());
        }
        self.words.truncate(start);
        self.widen(marking, meter)?;
        self.push(marking, meter)
    }

    #[inline]
    pub(super) fn push_packed(&mut self, words: &[u64], meter: &Meter) -> Result<(), Stop> {
        meter.reserve(&mut self.words, self.row_words)?;
        self.words.extend_from_slice(&words[..self.row_words]);
        Ok(())
    }

    #[cold]
    fn widen(&mut self, marking: &[u64], meter: &Meter) -> Result<(), Stop> {
        let needs = || {
            let need =
                |(column, tokens): (&Column, &u64)| column.mask | tokens.wrapping_add(self.bias);
            self.columns.iter().zip(marking).map(need)
        };
        // Widening one place at a time is tightest, but must not come to dominate the work.
        let frequent = self.repacked > 8 * self.len() + 1024;
        let narrowest_short = needs()
            .zip(&self.columns)
            .filter(|(need, column)| *need != column.mask);
        let floor = narrowest_short
            .map(|(need, _)| need)
            .min()
            .filter(|_| frequent)
            .unwrap_or(0);
        let mut wider = Self::new(needs().map(|need| need | floor), self.bias == 1);
        wider.repacked = self.repacked + self.len();
        let mut old = Vec::new();
        for row in 0..self.len() {
            meter.spend(1 + old.len() / 16)?;
            old.clear();
            old.extend(self.read(row));
            wider.push(&old, meter)?;
        }
        meter.free(std::mem::replace(self, wider).words);
        Ok(())
    }
}
