//! The state table: it numbers strings of bytes or words from 0, in order of arrival.

use std::hash::{BuildHasher, Hash, Hasher};

use foldhash::fast::FixedState;

use super::{Lists, Meter, Stop};

const FEWEST_SLOTS: usize = 16;

/// A set of strings that grows within a budget. A stop leaves it as it was.
///
/// It probes by itself, where other sets use hashbrown, so that [`Self::warm`] can be offered.
#[derive(Clone, Debug)]
pub(crate) struct Table<T> {
    records: Lists<T>,
    /// A string's hash above its number plus one, or 0. The hash's top bits choose the slot.
    slots: Vec<u64>,
    holds_states: bool,
}

impl<T> Default for Table<T> {
    fn default() -> Self {
        Self {
            records: Lists::default(),
            slots: vec![0; FEWEST_SLOTS],
            holds_states: false,
        }
    }
}

impl<T: Copy + Eq + Hash> Table<T> {
    /// A table whose entries show as progress, and count against the state limit.
    pub(crate) fn of_states() -> Self {
        Self {
            holds_states: true,
            ..Self::default()
        }
    }

    #[inline]
    pub(crate) fn len(&self) -> usize {
        self.records.len()
    }

    #[inline]
    pub(crate) fn get(&self, number: u32) -> &[T] {
        &self.records[number as usize]
    }

    #[inline]
    pub(crate) fn find(&self, string: &[T]) -> Option<u32> {
        self.probe(Self::hash(string), |known| self.get(known) == string)
            .ok()
    }

    /// The number of `string`, and whether it is new.
    #[inline]
    pub(crate) fn insert(&mut self, string: &[T], meter: &Meter) -> Result<(u32, bool), Stop> {
        self.insert_hashed(string, Self::hash(string), meter)
    }

    #[inline]
    pub(crate) fn hash(string: &[T]) -> u32 {
        let mut hasher = FixedState::with_seed(string.len() as u64).build_hasher();
        T::hash_slice(string, &mut hasher);
        (hasher.finish().wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32) as u32
    }

    /// Loads the slots of `hashes` side by side, so that inserting them does not wait for each.
    pub(crate) fn warm(&self, hashes: &[u32]) {
        let slots = hashes.iter().map(|&hash| self.slots[self.home(hash)]);
        std::hint::black_box(slots.fold(0, |all, slot| all ^ slot));
    }

    /// [`Self::insert`] for a string whose [`Self::hash`] is known.
    #[inline]
    pub(crate) fn insert_hashed(
        &mut self,
        string: &[T],
        hash: u32,
        meter: &Meter,
    ) -> Result<(u32, bool), Stop> {
        self.insert_unless(
            string,
            hash,
            |table, known| table.get(known) == string,
            meter,
        )
    }

    /// [`Self::insert_hashed`] for a table whose strings all have one length, of a few items. It
    /// saves a load and a call for each string that is known.
    #[inline(always)]
    pub(crate) fn insert_uniform(
        &mut self,
        string: &[T],
        hash: u32,
        meter: &Meter,
    ) -> Result<(u32, bool), Stop> {
        let is_same = |table: &Self, known: u32| {
            let stored = &table.records.items()[known as usize * string.len()..][..string.len()];
            stored.iter().zip(string).all(|(one, other)| one == other)
        };
        self.insert_unless(string, hash, is_same, meter)
    }

    #[inline(always)]
    fn insert_unless(
        &mut self,
        string: &[T],
        hash: u32,
        is_same: impl Fn(&Self, u32) -> bool,
        meter: &Meter,
    ) -> Result<(u32, bool), Stop> {
        let number = self.len();
        if 3 * number > 2 * self.slots.len() {
            self.grow(meter)?;
        }
        let position = match self.probe(hash, |known| is_same(self, known)) {
            Ok(known) => return Ok((known, false)),
            Err(vacant) => vacant,
        };
        // Even a limit of 0 leaves a search its initial state.
        if self.holds_states && number > 0 {
            meter.count("states", number as u64 + 1)?;
        }
        self.records.try_push_slice(string, meter)?;
        self.slots[position] = u64::from(hash) << 32 | (number as u64 + 1);
        Ok((number as u32, true))
    }

    /// All the strings, one after another.
    pub(crate) fn items(&self) -> &[T] {
        self.records.items()
    }

    /// The strings by number, for when none will be looked up any more.
    pub(crate) fn into_records(self, meter: &Meter) -> Lists<T> {
        meter.free(self.slots);
        self.records
    }

    #[inline]
    fn home(&self, hash: u32) -> usize {
        ((u64::from(hash) * self.slots.len() as u64) >> 32) as usize
    }

    /// The number of the string that `is_same`, or else the slot where it belongs.
    #[inline(always)]
    fn probe(&self, hash: u32, is_same: impl Fn(u32) -> bool) -> Result<u32, usize> {
        let mut position = self.home(hash);
        while let slot @ 1.. = self.slots[position] {
            let known = slot as u32 - 1;
            if (slot >> 32) as u32 == hash && is_same(known) {
                return Ok(known);
            }
            position = (position + 1) & (self.slots.len() - 1);
        }
        Err(position)
    }

    #[cold]
    fn grow(&mut self, meter: &Meter) -> Result<(), Stop> {
        let size = 2 * self.slots.len();
        if size as u64 > 1 << 32 {
            return Err(Stop::States);
        }
        let mut wider = meter.filled(size, 0)?;
        for slots in self.slots.chunks(4096) {
            if let Err(stop) = meter.spend(slots.len() / 4) {
                meter.free(wider);
                return Err(stop);
            }
            for &slot in slots.iter().filter(|&&slot| slot != 0) {
                let mut position = (((slot >> 32) * size as u64) >> 32) as usize;
                while wider[position] != 0 {
                    position = (position + 1) & (size - 1);
                }
                wider[position] = slot;
            }
        }
        meter.free(std::mem::replace(&mut self.slots, wider));
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashMap;

    use super::*;
    use crate::base::Budget;

    #[test]
    fn numbers_strings_as_a_map_does() {
        let (meter, mut random) = (Meter::new(&Budget::new()), fastrand::Rng::with_seed(1));
        let (mut table, mut map) = (Table::default(), HashMap::new());
        for _ in 0..20_000 {
            let string: Vec<u8> = (0..random.usize(..8)).map(|_| random.u8(..4)).collect();
            let known = map.get(&string).copied();
            let number = known.unwrap_or(map.len() as u32);
            assert_eq!(table.find(&string), known);
            assert_eq!(table.insert(&string, &meter), Ok((number, known.is_none())));
            assert_eq!(table.get(number), string);
            map.insert(string, number);
        }
    }

    #[test]
    fn a_stop_leaves_the_table_whole() {
        let limits = [
            (Budget::new().state_limit(100), Stop::States),
            (Budget::new().memory_limit(20_000), Stop::Memory),
        ];
        for (budget, reason) in limits {
            let (meter, mut table) = (Meter::new(&budget), Table::of_states());
            let stop = (0_u64..).find_map(|word| table.insert(&[word], &meter).err());
            assert_eq!(stop, Some(reason));
            let kept = table.len() as u32;
            assert!((0..kept).all(|number| table.find(&[number.into()]) == Some(number)));
            assert_eq!(table.find(&[kept.into()]), None);
        }
    }
}
