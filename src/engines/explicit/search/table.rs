//! A hash set of fixed-length keys that several threads can add to at once.
//!
//! Keys lie inline, so a lookup costs one cache miss, which a prefetch hides. A key's slot follows
//! from the top bits of its hash, so growing reads and writes both tables in order. Short keys
//! that differ only in their lowest bits can share a slot, which has one bit for each.

use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicU64, AtomicUsize};

use crossbeam_utils::CachePadded;

use super::memory::{Words, prefetch};
use super::team;
use crate::base::{Meter, Stop};

/// Set in the first word of a slot in use. Keys leave this bit free.
pub(super) const PRESENT: u64 = 1 << 63;
/// The first word of a slot whose other words are being written.
const CLAIMED: u64 = 1;
/// A table within this many bytes stays sparse, as probes cost more than the memory.
const SMALL: usize = 8 << 20;
/// Words of the old table that a thread moves, and frees, at a time.
const STRETCH: usize = 1 << 18;

/// A large table has one of three sizes for each power of two. Its size then follows from its keys
/// and not from how they came, and so does the share of each machine in a cluster.
fn size_for(slots: usize) -> usize {
    (((slots as f64).log2() * 3.0).ceil() / 3.0).exp2() as usize
}

#[inline(always)]
fn hash(key: &[u64], members: u64) -> u64 {
    let (mut hash, mut marks) = (0, members | PRESENT);
    for word in key {
        let product =
            u128::from(hash ^ (word | std::mem::take(&mut marks))) * 0x9e37_79b9_7f4a_7c15;
        hash = (product as u64 ^ (product >> 64) as u64).wrapping_mul(0xd6e8_feb8_6659_fd93);
    }
    hash
}

#[inline(always)]
fn same_tail(slot: &[AtomicU64], key: &[u64]) -> bool {
    let mut difference = 0;
    for word in 1..key.len() {
        difference |= slot[word].load(Relaxed) ^ key[word];
    }
    difference == 0
}

pub(super) struct Table {
    words: Words,
    slots: usize,
    key_words: usize,
    /// Whether each key is followed by its number, counted from 0 in order of arrival.
    numbered: bool,
    /// Keys that differ in no more than this many low bits share a slot.
    group_bits: u32,
    /// Keys that may be added before the table must grow, less those that threads have reserved.
    room: CachePadded<AtomicUsize>,
    next_number: CachePadded<AtomicU64>,
    limit: usize,
}

/// A table's slots, borrowed for a run of lookups.
#[derive(Clone, Copy)]
pub(super) struct Slots<'a> {
    words: &'a [AtomicU64],
    slots: usize,
    numbers: Option<&'a AtomicU64>,
    group_bits: u32,
    /// The bits of a slot that stand for the keys of its group.
    members: u64,
    /// Whether other threads are adding too.
    contended: bool,
}

/// What a table knew of a key that it now holds.
pub(super) struct Found {
    pub(super) is_new: bool,
    /// Whether the key used up room, which one that joins a group does not.
    pub(super) took_slot: bool,
    /// 0 unless keys are numbered.
    pub(super) number: u64,
}

impl Table {
    pub(super) fn new(key_words: usize, numbered: bool, meter: &Meter) -> Result<Self, Stop> {
        let words = Words::zeroed(0, meter)?;
        let (room, next_number) = Default::default();
        Ok(Self {
            words,
            slots: 0,
            key_words,
            numbered,
            group_bits: 0,
            room,
            next_number,
            limit: 0,
        })
    }

    /// Lets keys of one word, with at most `key_bits`, share slots. They must then pass through
    /// [`Slots::regroup`].
    pub(super) fn grouped(mut self, key_bits: u32) -> Self {
        let fits = |&bits: &u32| key_bits.saturating_sub(bits) + (1 << bits) < u64::BITS;
        if self.stride() == 1 {
            self.group_bits = (1..=5).rfind(fits).unwrap_or(0);
        }
        self
    }

    pub(super) fn key_words(&self) -> usize {
        self.key_words
    }

    fn stride(&self) -> usize {
        self.key_words + usize::from(self.numbered)
    }

    pub(super) fn slots(&self, contended: bool) -> Slots<'_> {
        Slots {
            words: self.words.as_slice(),
            slots: self.slots,
            numbers: self.numbered.then_some(&self.next_number),
            group_bits: self.group_bits,
            members: match self.group_bits {
                0 => 0,
                bits => (1 << (1 << bits)) - 1,
            },
            contended,
        }
    }

    /// Sets aside room for `keys` additions, if there is that much.
    pub(super) fn reserve(&self, keys: usize) -> bool {
        self.room
            .fetch_update(Relaxed, Relaxed, |room| room.checked_sub(keys))
            .is_ok()
    }

    /// Gives back reserved room that was not used.
    pub(super) fn refund(&self, keys: usize) {
        self.room.fetch_add(keys, Relaxed);
    }

    /// Grows until there is room for `wanted` more keys. After a stop the keys are lost.
    pub(super) fn make_room(
        &mut self,
        wanted: usize,
        threads: usize,
        meter: &Meter,
    ) -> Result<(), Stop> {
        let room = *self.room.get_mut();
        if room >= wanted {
            return Ok(());
        }
        let (len, slot_bytes) = (self.limit - room, self.stride() * size_of::<u64>());
        let needed = len + wanted;
        let small = needed * slot_bytes < SMALL / 2;
        let preferred = if small {
            (needed * 4).max(256)
        } else {
            self.slots.max(size_for(needed * 3 / 2))
        };
        // Each thread holds a stretch of both tables at once.
        let spare = meter
            .memory_left()
            .saturating_sub((threads * STRETCH * 8).min(self.slots * slot_bytes) as u64);
        let affordable = self
            .slots
            .saturating_add(usize::try_from(spare).unwrap_or(usize::MAX) / slot_bytes / 8 * 7);
        let slots = preferred.min(affordable);
        let percent_full = if slots < preferred {
            88
        } else if small {
            50
        } else {
            80
        };
        let limit = slots * percent_full / 100;
        if limit < needed + len / 32 || slots < self.slots {
            return Err(Stop::Memory);
        }
        meter.release(self.slots * slot_bytes);
        let larger = Words::zeroed(slots * self.stride(), meter)?;
        let old = std::mem::replace(&mut self.words, larger);
        (self.slots, self.limit, *self.room.get_mut()) = (slots, limit, limit - len);
        self.take_keys(&old, if small { 1 } else { threads }, meter)
    }

    /// Grows now if that is nearly due and memory is plenty.
    #[cfg(feature = "cluster")]
    pub(super) fn grow_early(&mut self, meter: &Meter) -> Result<(), Stop> {
        let (room, bytes) = (*self.room.get_mut(), size_of_val(self.words.as_slice()));
        // Other workers' tables differ by chance, and by the states that are on their way.
        let margin = (self.limit / 32).min(self.limit / 256 + 100_000);
        match room < margin && meter.memory_left() > bytes as u64 / 2 {
            true => self.make_room(room + 1, 1, meter),
            false => Ok(()),
        }
    }

    /// Adds one key that is not here yet to a table without groups, growing it if need be.
    pub(super) fn insert(&mut self, key: &[u64], meter: &Meter) -> Result<(), Stop> {
        self.make_room(1, 1, meter)?;
        *self.room.get_mut() -= 1;
        let slots = self.slots(false);
        slots.add(key, slots.locate(key));
        Ok(())
    }

    /// Adds the keys with which `entries` of `stride` words begin, to a table without groups, and
    /// copies the new entries to `fresh`. Gives their number, or `None` if there may be no room.
    pub(super) fn add_entries(
        &self,
        entries: &[u64],
        stride: usize,
        contended: bool,
        fresh: &mut Vec<u64>,
    ) -> Option<u64> {
        /// Keys whose slots are requested together, before the first is looked at.
        const FLIGHT: usize = 128;
        let keys = entries.len() / stride;
        self.reserve(keys).then_some(())?;
        let (slots, mut homes, mut added) = (self.slots(contended), [0; FLIGHT], 0);
        for flight in entries.chunks(FLIGHT * stride) {
            for (home, entry) in homes.iter_mut().zip(flight.chunks_exact(stride)) {
                *home = slots.locate(&entry[..self.key_words]);
            }
            for (&home, entry) in homes.iter().zip(flight.chunks_exact(stride)) {
                if slots.add(&entry[..self.key_words], home).is_new {
                    fresh.extend_from_slice(entry);
                    added += 1;
                }
            }
        }
        self.refund(keys - added);
        Some(added as u64)
    }

    /// Replaces each key of a table without groups or numbers by another, of `key_words`.
    pub(super) fn rekey(
        &mut self,
        key_words: usize,
        mut convert: impl FnMut(&[u64], &mut [u64]) -> Result<(), Stop>,
        meter: &Meter,
    ) -> Result<(), Stop> {
        let mut old = std::mem::replace(self, Self::new(key_words, false, meter)?);
        self.make_room(old.limit - *old.room.get_mut(), 1, meter)?;
        let (mut from, mut to) = (vec![0; old.key_words], vec![0; key_words]);
        for slot in old.words.as_slice().chunks_exact(old.key_words) {
            if slot[0].load(Relaxed) != 0 {
                for (word, stored) in from.iter_mut().zip(slot) {
                    *word = stored.load(Relaxed);
                }
                from[0] &= !PRESENT;
                convert(&from, &mut to)?;
                self.insert(&to, meter)?;
            }
        }
        meter.release(size_of_val(old.words.as_slice()));
        Ok(())
    }

    fn take_keys(&self, old: &Words, threads: usize, meter: &Meter) -> Result<(), Stop> {
        let (stride, next) = (self.stride(), AtomicUsize::new(0));
        let (slots, stretch) = (self.slots(threads > 1), STRETCH.next_multiple_of(stride));
        let outcomes = team::run(threads, meter, |meter| {
            let mut entry = vec![0; stride];
            while let Some(words) = old
                .as_slice()
                .chunks(stretch)
                .nth(next.fetch_add(1, Relaxed))
            {
                meter.poll()?;
                match stride {
                    1 => slots.adopt(words, &mut [0], 1),
                    2 => slots.adopt(words, &mut [0; 2], self.key_words),
                    _ => slots.adopt(words, &mut entry, self.key_words),
                }
                old.discard(words);
            }
            Ok(())
        });
        outcomes.into_iter().collect()
    }
}

impl Slots<'_> {
    /// The first word of a key as this table wants it: its group, above the bit for itself.
    #[inline(always)]
    pub(super) fn regroup(&self, word: u64) -> u64 {
        match self.group_bits {
            0 => word,
            bits => word >> bits << (1 << bits) | 1 << (word & ((1 << bits) - 1)),
        }
    }

    /// Where the search for `key` begins. Its memory is requested now, for a later [`Self::add`].
    #[inline(always)]
    pub(super) fn locate(&self, key: &[u64]) -> usize {
        let at = self.home(key) * (key.len() + usize::from(self.numbers.is_some()));
        prefetch(self.words, at);
        // A search often runs on into the next cache line.
        prefetch(self.words, at + 7);
        at
    }

    #[inline(always)]
    fn home(&self, key: &[u64]) -> usize {
        ((u128::from(hash(key, self.members)) * self.slots as u128) >> 64) as usize
    }

    /// Adds `key`, for which room is reserved, looking from the word `at` that [`Self::locate`] gave.
    #[inline(always)]
    pub(super) fn add(&self, key: &[u64], mut at: usize) -> Found {
        let (first, stride) = (
            key[0] | PRESENT,
            key.len() + usize::from(self.numbers.is_some()),
        );
        loop {
            let slot = &self.words[at..at + stride];
            let found = slot[0].load(Acquire);
            if (found ^ first) & !self.members == 0 && same_tail(slot, key) {
                return Found {
                    is_new: first & !found != 0 && self.join(&slot[0], found, first),
                    took_slot: false,
                    number: self.numbers.map_or(0, |_| slot[key.len()].load(Relaxed)),
                };
            }
            if found & PRESENT != 0 {
                at = if at + stride == self.words.len() {
                    0
                } else {
                    at + stride
                };
            } else if self.claim(&slot[0], if stride == 1 { first } else { CLAIMED }) {
                for word in 1..key.len() {
                    slot[word].store(key[word], Relaxed);
                }
                let number = self.numbers.map(|next| next.fetch_add(1, Relaxed));
                number.inspect(|&number| slot[key.len()].store(number, Relaxed));
                // A one-word claim is complete, and another thread may have joined it already.
                if stride > 1 || !self.contended {
                    slot[0].store(first, Release);
                }
                return Found {
                    is_new: true,
                    took_slot: true,
                    number: number.unwrap_or(0),
                };
            } else {
                std::hint::spin_loop();
            }
        }
    }

    /// Adds a key to its group, which was `found` without it. Gives whether it is still new.
    #[inline(always)]
    fn join(&self, word: &AtomicU64, found: u64, key: u64) -> bool {
        if self.contended {
            return key & !word.fetch_or(key, Relaxed) != 0;
        }
        word.store(found | key, Relaxed);
        true
    }

    #[inline(always)]
    fn claim(&self, word: &AtomicU64, value: u64) -> bool {
        !self.contended || word.compare_exchange(0, value, Acquire, Relaxed).is_ok()
    }

    /// Moves in the entries of another table's `words`, none of which is here yet.
    #[inline(always)]
    fn adopt(&self, words: &[AtomicU64], entry: &mut [u64], key_words: usize) {
        let stride = entry.len();
        for old in words
            .chunks_exact(stride)
            .filter(|old| old[0].load(Relaxed) != 0)
        {
            entry
                .iter_mut()
                .zip(old)
                .for_each(|(word, old)| *word = old.load(Relaxed));
            let mut at = self.home(&entry[..key_words]) * stride;
            while self.words[at].load(Relaxed) != 0 || !self.claim(&self.words[at], entry[0]) {
                at = if at + stride == self.words.len() {
                    0
                } else {
                    at + stride
                };
            }
            self.words[at..at + stride]
                .iter()
                .zip(&*entry)
                .for_each(|(new, &word)| new.store(word, Relaxed));
        }
    }
}
