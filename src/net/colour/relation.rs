//! The colours that one place holds, indexed for matching arcs against them.

use smallvec::SmallVec;

use crate::base::{Meter, Stop, Table};

/// Colours are numbered as they are first seen. Each is then present or not.
#[derive(Default)]
pub(super) struct Relation {
    colours: Table<u64>,
    is_present: Vec<bool>,
    present: usize,
    indexes: Vec<Index>,
}

/// The present colours, by what they have in some columns.
struct Index {
    columns: Vec<usize>,
    keys: Table<u64>,
    /// By key. The lists ascend for as long as no colour is removed.
    lists: Vec<SmallVec<[u32; 4]>>,
    /// By colour: its key, and its position in that list.
    entries: Vec<(u32, u32)>,
}

impl Index {
    fn add(&mut self, number: u32, colour: &[u64], meter: &Meter) -> Result<(), Stop> {
        if number as usize == self.entries.len() {
            let key: SmallVec<[u64; 8]> =
                self.columns.iter().map(|&column| colour[column]).collect();
            let (key, is_new) = self.keys.insert(&key, meter)?;
            if is_new {
                meter.push(&mut self.lists, SmallVec::new())?;
            }
            // The colour's share of a list.
            meter.charge(2 * size_of::<u32>())?;
            meter.push(&mut self.entries, (key, 0))?;
        }
        let (key, position) = &mut self.entries[number as usize];
        let list = &mut self.lists[*key as usize];
        *position = list.len() as u32;
        list.try_reserve(1).map_err(|_| Stop::Memory)?;
        list.push(number);
        Ok(())
    }

    fn remove(&mut self, number: u32) {
        let (key, position) = self.entries[number as usize];
        let list = &mut self.lists[key as usize];
        list.swap_remove(position as usize);
        if let Some(&moved) = list.get(position as usize) {
            self.entries[moved as usize].1 = position;
        }
    }
}

impl Relation {
    /// How many colours are present.
    pub(super) fn len(&self) -> usize {
        self.present
    }

    #[inline]
    pub(super) fn colour(&self, number: u32) -> &[u64] {
        self.colours.get(number)
    }

    /// The number of `colour`, if it is present.
    #[inline]
    pub(super) fn find(&self, colour: &[u64]) -> Option<u32> {
        self.colours
            .find(colour)
            .filter(|&number| self.is_present[number as usize])
    }

    /// Makes `colour` present. Gives its number, and whether it was absent.
    #[inline]
    pub(super) fn add(&mut self, colour: &[u64], meter: &Meter) -> Result<(u32, bool), Stop> {
        let (number, is_new) = self.colours.insert(colour, meter)?;
        if is_new {
            meter.push(&mut self.is_present, false)?;
        }
        let was_absent = !std::mem::replace(&mut self.is_present[number as usize], true);
        if was_absent {
            self.present += 1;
            self.indexes
                .iter_mut()
                .try_for_each(|index| index.add(number, colour, meter))?;
        }
        Ok((number, was_absent))
    }

    /// Makes a present colour absent.
    pub(super) fn remove(&mut self, number: u32) {
        self.is_present[number as usize] = false;
        self.present -= 1;
        self.indexes
            .iter_mut()
            .for_each(|index| index.remove(number));
    }

    /// The index on `columns`, which is built on first use.
    pub(super) fn index_on(&mut self, columns: &[usize], meter: &Meter) -> Result<usize, Stop> {
        if let Some(known) = self
            .indexes
            .iter()
            .position(|index| index.columns == columns)
        {
            return Ok(known);
        }
        let mut index = Index {
            columns: columns.to_vec(),
            keys: Table::default(),
            lists: Vec::new(),
            entries: Vec::new(),
        };
        for (number, &is_present) in (0..).zip(&self.is_present) {
            meter.tick()?;
            index.add(number, self.colours.get(number), meter)?;
            if !is_present {
                index.remove(number);
            }
        }
        self.indexes.push(index);
        Ok(self.indexes.len() - 1)
    }

    /// The present colours that have `key` in the columns of an index.
    #[inline]
    pub(super) fn matching(&self, index: usize, key: &[u64]) -> &[u32] {
        let index = &self.indexes[index];
        index
            .keys
            .find(key)
            .map_or(&[], |key| &index.lists[key as usize])
    }
}
