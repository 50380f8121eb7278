//! The concurrency relation on enriched conditions, kept up to date as histories are added.
//!
//! It is stored in factors. A history G can join one that leaves token ρ in its cut exactly if G is
//! concurrent with ρ's history, or follows it and keeps ρ. The first part is shared by all outputs
//! and reads of an event. Unions of readers are never stored: the search forms them when a consumer
//! needs them.

use super::histories::Histories;
use super::rows::{Reader, Rows, Word, append, members, merge};
use crate::base::{Meter, Stop};
use crate::engines::unfold::rules::Rules;

/// The histories that can be added to an enriched condition's own, as two disjoint sets.
#[derive(Clone, Copy)]
pub(super) struct Companions<'a>(Reader<'a>, Reader<'a>);

impl Companions<'_> {
    fn len(&self) -> usize {
        self.0.size() + self.1.size()
    }

    /// Removes from `set` what is not a companion.
    #[inline]
    pub(super) fn narrow(mut self, set: &mut Vec<Word>) {
        set.retain_mut(|word| {
            word.bits &= self.0.seek(word.index) | self.1.seek(word.index);
            word.bits != 0
        });
    }
}

pub(super) struct Concurrency {
    /// By history, those that are compatible with it, and neither in it nor after it.
    concurrent: Rows,
    /// By token, the later histories that have it in their cut.
    keepers: Rows,
    /// By history of an event that can delay a consumer, the later histories that contain it.
    followers: Rows,
    /// By place, the histories whose own event produces it, and those whose event reads it.
    producers: Vec<Vec<Word>>,
    readers: Vec<Vec<Word>>,
    /// What is concurrent with the newest history, and the same as a plain bitmap.
    newest: Vec<Word>,
    newest_bitmap: Vec<u64>,
    previous: Vec<Word>,
    scratch: Vec<Word>,
    halves: [Vec<Word>; 2],
}

impl Concurrency {
    pub(super) fn new(places: usize) -> Self {
        Self {
            concurrent: Rows::default(),
            keepers: Rows::default(),
            followers: Rows::default(),
            producers: vec![Vec::new(); places],
            readers: vec![Vec::new(); places],
            newest: Vec::new(),
            newest_bitmap: Vec::new(),
            previous: Vec::new(),
            scratch: Vec::new(),
            halves: Default::default(),
        }
    }

    /// Notes that the token entered or left the cut. Tokens are numbered from 1.
    #[inline]
    pub(super) fn flip_token(&mut self, token: u32) {
        self.keepers.switch(token - 1);
    }

    /// Notes that the history of a reader entered or left the configuration.
    #[inline]
    pub(super) fn flip_reader(&mut self, history: u32) {
        self.followers.switch(history);
    }

    #[inline]
    pub(super) fn of_token(&self, token: u32, histories: &Histories) -> Companions<'_> {
        Companions(
            self.concurrent.row(histories.token(token).history),
            self.keepers.row(token - 1),
        )
    }

    /// Whether the history is concurrent with the newest one.
    #[inline]
    pub(super) fn is_concurrent(&self, history: u32) -> bool {
        self.newest_bitmap[history as usize / 64] >> (history % 64) & 1 == 1
    }

    /// The histories that are concurrent with the newest one.
    pub(super) fn newest(&self) -> &[Word] {
        &self.newest
    }

    pub(super) fn concurrent_with(&self, history: u32) -> Reader<'_> {
        self.concurrent.row(history)
    }

    /// Relates a new history to all the others. Its tokens and readers must have been flipped.
    pub(super) fn add(
        &mut self,
        history: u32,
        histories: &Histories,
        rules: &Rules,
        meter: &Meter,
    ) -> Result<(), Stop> {
        let rule = histories.node(history).rule;
        let mut set = std::mem::take(&mut self.previous);
        let mut halves = std::mem::take(&mut self.halves);
        self.common_companions(history, histories, &mut halves, &mut set);
        self.halves = halves;
        self.previous = std::mem::replace(&mut self.newest, set);
        self.newest_bitmap.resize(history as usize / 64 + 1, 0);
        self.previous
            .iter()
            .for_each(|word| self.newest_bitmap[word.index as usize] = 0);
        self.newest
            .iter()
            .for_each(|word| self.newest_bitmap[word.index as usize] = word.bits);
        for &place in rules.inputs(rule) {
            self.exclude_readers(place);
        }
        meter.spend(self.newest.len())?;

        merge(&self.previous, &self.newest, |word| {
            members(word.index, word.bits).for_each(|other| self.concurrent.switch(other));
        });
        self.concurrent.push(&self.newest, meter)?;
        self.followers.push(&[], meter)?;
        for &place in rules.outputs(rule) {
            self.keepers.push(&[], meter)?;
            append(&mut self.producers[place as usize], history, meter)?;
        }
        for rows in [&mut self.concurrent, &mut self.keepers, &mut self.followers] {
            rows.advance(meter)?;
        }
        if rules.delays_consumers(rule) {
            for &place in rules.reads(rule) {
                append(&mut self.readers[place as usize], history, meter)?;
            }
        }
        Ok(())
    }

    /// The histories that can join every enriched condition from which `history` was built.
    fn common_companions(
        &self,
        history: u32,
        histories: &Histories,
        halves: &mut [Vec<Word>; 2],
        set: &mut Vec<Word>,
    ) {
        let node = histories.node(history);
        let tokens = histories.tokens(node);
        let producer = |&token: &u32| histories.token(token).history;
        let mut producers: smallvec::SmallVec<[u32; 8]> = tokens.iter().map(producer).collect();
        producers.sort_unstable();
        let is_reader = |link: &&u32| producers.binary_search(link).is_err();
        let of_reader =
            |&link: &u32| Companions(self.concurrent.row(link), self.followers.row(link));
        let mut all: smallvec::SmallVec<[Companions<'_>; 8]> = tokens
            .iter()
            .map(|&token| self.of_token(token, histories))
            .chain(
                histories
                    .links(node)
                    .iter()
                    .filter(is_reader)
                    .map(of_reader),
            )
            .collect();
        set.clear();
        let Some(fewest) = (0..all.len()).min_by_key(|&index| all[index].len()) else {
            return;
        };
        let Companions(one, other) = all.swap_remove(fewest);
        let [left, right] = halves;
        let (left, right) = (one.spelled_out(left), other.spelled_out(right));
        merge(left, right, |word| set.push(word));
        let bits = one.open.bits | other.open.bits;
        set.extend((bits != 0).then_some(Word { bits, ..one.open }));
        all.into_iter()
            .for_each(|companions| companions.narrow(set));
    }

    /// A reader that is not in the consumer's history would have to be, so it cannot join it.
    fn exclude_readers(&mut self, place: u32) {
        let mut readers = std::mem::take(&mut self.scratch);
        readers.clear();
        self.concurrent_readers(place, &mut readers);
        for reader in readers
            .iter()
            .flat_map(|word| members(word.index, word.bits))
        {
            let (word, bit) = (
                &mut self.newest_bitmap[reader as usize / 64],
                1 << (reader % 64),
            );
            if *word & bit != 0 {
                *word ^= bit;
                self.followers
                    .row(reader)
                    .for_each(|word| self.newest_bitmap[word.index as usize] &= !word.bits);
            }
        }
        if !readers.is_empty() {
            self.newest.retain_mut(|word| {
                word.bits = self.newest_bitmap[word.index as usize];
                word.bits != 0
            });
        }
        self.scratch = readers;
    }

    /// Appends the members of `set` that are concurrent with the newest history.
    #[inline]
    fn select(&self, set: &[Word], found: &mut Vec<Word>) {
        let mut keep = |index, bits| found.extend((bits != 0).then_some(Word { index, bits }));
        if set.len() <= 8 * self.newest.len() {
            set.iter().for_each(|word| {
                keep(
                    word.index,
                    word.bits & self.newest_bitmap[word.index as usize],
                )
            });
        } else {
            let mut set = Reader::new(set);
            self.newest
                .iter()
                .for_each(|word| keep(word.index, word.bits & set.seek(word.index)));
        }
    }

    pub(super) fn concurrent_producers(&self, place: u32, found: &mut Vec<Word>) {
        self.select(&self.producers[place as usize], found);
    }

    pub(super) fn concurrent_readers(&self, place: u32, found: &mut Vec<Word>) {
        self.select(&self.readers[place as usize], found);
    }

    /// A history that is concurrent with the newest one and produces one of `places`.
    pub(super) fn rival_producer(&self, places: &[u32]) -> Option<u32> {
        let mut found = Vec::new();
        places
            .iter()
            .for_each(|&place| self.concurrent_producers(place, &mut found));
        found
            .first()
            .and_then(|word| members(word.index, word.bits).next())
    }
}
