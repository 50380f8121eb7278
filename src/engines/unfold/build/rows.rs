//! Sparse sets of histories, and tables of them that grow by one column for each new history.

use crate::base::{Meter, Stop};

/// Members `64 * index ..` of a set. A set is a slice of words, sorted by index.
#[derive(Clone, Copy)]
#[repr(C, packed(4))]
pub(super) struct Word {
    pub(super) index: u32,
    pub(super) bits: u64,
}

#[inline]
pub(super) fn members(index: u32, mut bits: u64) -> impl Iterator<Item = u32> {
    std::iter::from_fn(move || {
        (bits != 0).then(|| {
            let lowest = bits.trailing_zeros();
            bits &= bits - 1;
            index * 64 + lowest
        })
    })
}

/// Adds a member that is larger than all the others.
pub(super) fn append(set: &mut Vec<Word>, member: u32, meter: &Meter) -> Result<(), Stop> {
    let (index, bits) = (member / 64, 1 << (member % 64));
    match set.last_mut() {
        Some(last) if last.index == index => last.bits |= bits,
        _ => meter.push(set, Word { index, bits })?,
    }
    Ok(())
}

/// Visits the words of both sets in order. A word that is in both comes as their exclusive or.
#[inline]
pub(super) fn merge(mut left: &[Word], mut right: &[Word], mut visit: impl FnMut(Word)) {
    while let (Some(&one), Some(&other)) = (left.first(), right.first()) {
        let index = one.index.min(other.index);
        let (in_left, in_right) = (one.index == index, other.index == index);
        let bits = (if in_left { one.bits } else { 0 }) ^ (if in_right { other.bits } else { 0 });
        visit(Word { index, bits });
        (left, right) = (
            &left[usize::from(in_left)..],
            &right[usize::from(in_right)..],
        );
    }
    left.iter().chain(right).copied().for_each(visit);
}

/// Reads a set from low indexes to high ones.
///
/// In a row of [`Rows`], a word with no bits says that all are set, from the word before it up to
/// its own index. So many concurrent histories cost a word each, and not a bit for each pair.
#[derive(Clone, Copy)]
pub(super) struct Reader<'a> {
    pub(super) closed: &'a [Word],
    /// Comes after all of `closed`, and may be empty.
    pub(super) open: Word,
    pub(super) has_runs: bool,
}

impl<'a> Reader<'a> {
    pub(super) fn new(set: &'a [Word]) -> Self {
        Self {
            closed: set,
            open: Word {
                index: u32::MAX,
                bits: 0,
            },
            has_runs: false,
        }
    }

    /// The word at `index`, which must not be below that of an earlier call.
    #[inline]
    pub(super) fn seek(&mut self, index: u32) -> u64 {
        const NEAR: usize = 8;
        if index == self.open.index {
            return self.open.bits;
        }
        if self.closed.get(NEAR).is_some_and(|word| word.index < index) {
            self.closed = &self.closed[self.closed.partition_point(|word| word.index < index)..];
        }
        while let Some((word, rest)) = self.closed.split_first() {
            if word.index >= index {
                let own = if word.index == index { word.bits } else { 0 };
                return if word.bits == 0 { u64::MAX } else { own };
            }
            self.closed = rest;
        }
        0
    }

    /// At least the number of words that are closed and not empty.
    #[inline]
    pub(super) fn size(&self) -> usize {
        match self.closed {
            [first, .., last] if self.has_runs => {
                (self.open.index.min(last.index) - first.index) as usize + 1
            }
            words => words.len(),
        }
    }

    /// The closed words with no run among them, in `room` if they have one.
    #[inline]
    pub(super) fn spelled_out(self, room: &'a mut Vec<Word>) -> &'a [Word] {
        if !self.has_runs {
            return self.closed;
        }
        room.clear();
        let open = Word {
            bits: 0,
            ..self.open
        };
        Self { open, ..self }.for_each(|word| room.push(word));
        room
    }

    /// Visits the words that are not empty, in order.
    #[inline]
    pub(super) fn for_each(self, mut visit: impl FnMut(Word)) {
        let mut next = 0;
        for &word in self.closed {
            if word.bits == 0 {
                let full = |index| {
                    visit(Word {
                        index,
                        bits: u64::MAX,
                    })
                };
                (next..self.open.index.min(word.index.saturating_add(1))).for_each(full);
            } else {
                visit(word);
            }
            next = word.index.saturating_add(1);
        }
        if self.open.bits != 0 {
            visit(self.open);
        }
    }

    /// Whether `member` is in the set, on the terms of [`Self::seek`].
    #[inline]
    pub(super) fn contains(&mut self, member: u32) -> bool {
        self.seek(member / 64) >> (member % 64) & 1 == 1
    }
}

/// The index of a run of full words that goes on until its row is next switched.
const ENDLESS: u32 = u32::MAX;

/// Fewer full words are kept as they are, which is quicker to read.
const SHORTEST_RUN: usize = 4;

/// Appends a word to a row, and gives whether it became a part of a run.
#[inline]
fn close(row: &mut Vec<Word>, word: Word, meter: &Meter) -> Result<bool, Stop> {
    if word.bits == u64::MAX {
        if let Some(run) = row
            .last_mut()
            .filter(|run| run.bits == 0 && run.index + 1 == word.index)
        {
            run.index = word.index;
            return Ok(true);
        }
        if let Some(last) = row.last_chunk::<{ SHORTEST_RUN - 1 }>()
            && last[0].index + last.len() as u32 == word.index
            && last.iter().all(|word| word.bits == u64::MAX)
        {
            row.truncate(row.len() + 2 - SHORTEST_RUN);
            row.push(Word { bits: 0, ..word });
            return Ok(true);
        }
    }
    meter.push(row, word).map(|()| false)
}

/// A relation from rows to histories, filled one history at a time.
///
/// A row is either on or off, and each new column joins the rows that are on. Successive histories
/// are alike, so switching the rows that differ costs far less than writing to all of them.
#[derive(Default)]
pub(super) struct Rows {
    closed: Vec<Vec<Word>>,
    /// The unfinished word of each row. Its bits from `column` up all say whether the row is on.
    open: Vec<u64>,
    has_runs: Vec<bool>,
    is_listed: Vec<bool>,
    /// The rows that were switched lately. Any other is off, or ends in a run with no last word.
    listed: Vec<u32>,
    column: u32,
}

impl Rows {
    /// Adds a row that starts as `set`, whose members are all before the current column.
    pub(super) fn push(&mut self, mut set: &[Word], meter: &Meter) -> Result<(), Stop> {
        let mut open = 0;
        if let Some((last, before)) = set
            .split_last()
            .filter(|(last, _)| last.index == self.column / 64)
        {
            (open, set) = (last.bits, before);
        }
        let mut closed = Vec::new();
        let mut has_runs = false;
        let is_full = |quarter: usize| set[set.len() * quarter / 4].bits == u64::MAX;
        if set.len() >= SHORTEST_RUN && (1..4).filter(|&quarter| is_full(quarter)).count() > 1 {
            for &word in set {
                has_runs |= close(&mut closed, word, meter)?;
            }
        } else if !set.is_empty() {
            meter.reserve(&mut closed, set.len() + set.len() / 2)?;
            closed.extend_from_slice(set);
        }
        meter.push(&mut self.has_runs, has_runs)?;
        let unlisted = self.open.len() + 1 - self.listed.len();
        meter.reserve(&mut self.listed, unlisted)?;
        if open != 0 {
            self.listed.push(self.open.len() as u32);
        }
        meter.push(&mut self.closed, closed)?;
        meter.push(&mut self.is_listed, open != 0)?;
        meter.push(&mut self.open, open)
    }

    /// Switches a row on or off, from the current column onwards.
    #[inline]
    pub(super) fn switch(&mut self, row: u32) {
        self.open[row as usize] ^= u64::MAX << (self.column % 64);
        if !std::mem::replace(&mut self.is_listed[row as usize], true) {
            self.listed.push(row);
        }
    }

    /// Finishes the current column.
    pub(super) fn advance(&mut self, meter: &Meter) -> Result<(), Stop> {
        let index = self.column / 64;
        self.column += 1;
        if !self.column.is_multiple_of(64) {
            return Ok(());
        }
        for &row in &self.listed {
            let (row, bits) = (row as usize, self.open[row as usize]);
            let (closed, is_on) = (&mut self.closed[row], bits >> 63 == 1);
            if self.has_runs[row]
                && let Some(run) = closed.last_mut().filter(|run| run.index == ENDLESS)
            {
                run.index = index - 1;
            }
            self.is_listed[row] = is_on;
            if bits != 0 && close(closed, Word { index, bits }, meter)? {
                (self.has_runs[row], self.is_listed[row]) = (true, false);
                closed
                    .last_mut()
                    .into_iter()
                    .for_each(|run| run.index = ENDLESS);
            }
            self.open[row] = if is_on { u64::MAX } else { 0 };
        }
        self.listed.retain(|&row| self.is_listed[row as usize]);
        Ok(())
    }

    /// The finished columns of a row.
    #[inline]
    pub(super) fn row(&self, row: u32) -> Reader<'_> {
        let bits = self.open[row as usize] & !(u64::MAX << (self.column % 64));
        Reader {
            closed: &self.closed[row as usize],
            open: Word {
                index: self.column / 64,
                bits,
            },
            has_runs: self.has_runs[row as usize],
        }
    }
}
