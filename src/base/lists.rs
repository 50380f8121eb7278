//! Many short lists in one allocation.

use std::ops::{Index, Range};

use super::{Meter, Stop};

/// Lists that are numbered from 0, and added at the end.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Lists<T> {
    starts: Vec<usize>,
    items: Vec<T>,
}

impl<T> Default for Lists<T> {
    fn default() -> Self {
        Self {
            starts: vec![0],
            items: Vec::new(),
        }
    }
}

impl<T> Lists<T> {
    /// Puts each item in the list of its key, keeping their order.
    pub(crate) fn grouped(lists: usize, keyed: impl IntoIterator<Item = (usize, T)>) -> Self {
        let mut keyed: Vec<(usize, T)> = keyed.into_iter().collect();
        keyed.sort_by_key(|&(key, _)| key);
        Self::from_sorted(lists, keyed, |&(key, _)| key, |(_, item)| item)
    }

    /// [`Self::grouped`] in linear time and within a budget, for items that can be listed twice.
    pub(crate) fn counted(
        lists: usize,
        keyed: impl Iterator<Item = (usize, T)> + Clone,
        meter: &Meter,
    ) -> Result<Self, Stop>
    where
        T: Copy,
    {
        let mut starts = meter.filled(lists + 2, 0)?;
        keyed.clone().for_each(|(key, _)| starts[key + 2] += 1);
        (2..starts.len()).for_each(|list| starts[list] += starts[list - 1]);
        let count = starts.pop().unwrap_or(0);
        meter.spend(count / 2)?;
        let filler = keyed.clone().next();
        let mut items = filler.map_or(Ok(Vec::new()), |(_, item)| meter.filled(count, item))?;
        keyed.for_each(|(key, item)| {
            items[starts[key + 1]] = item;
            starts[key + 1] += 1;
        });
        Ok(Self { starts, items })
    }

    /// [`Self::grouped`] for entries that are sorted by key. It reuses their memory if it can.
    pub(crate) fn from_sorted<E>(
        lists: usize,
        entries: Vec<E>,
        key: impl Fn(&E) -> usize,
        item: impl FnMut(E) -> T,
    ) -> Self {
        let mut starts = vec![0; lists + 1];
        // Zeros that are never written take no memory.
        if !entries.is_empty() {
            entries.iter().for_each(|entry| starts[key(entry) + 1] += 1);
            (0..lists).for_each(|list| starts[list + 1] += starts[list]);
        }
        let mut items: Vec<T> = entries.into_iter().map(item).collect();
        items.shrink_to_fit();
        Self { starts, items }
    }

    /// Lists that begin at these `starts` among the `items`. The last start is their end.
    pub(crate) fn from_parts(starts: Vec<usize>, items: Vec<T>) -> Self {
        debug_assert_eq!(starts.last(), Some(&items.len()));
        Self { starts, items }
    }

    pub(crate) fn push(&mut self, list: impl IntoIterator<Item = T>) {
        self.items.extend(list);
        self.starts.push(self.items.len());
    }

    /// [`Self::push`] within a budget. After a stop the lists are only fit to be dropped.
    pub(crate) fn try_push(
        &mut self,
        list: impl IntoIterator<Item = T>,
        meter: &Meter,
    ) -> Result<(), Stop> {
        list.into_iter()
            .try_for_each(|item| meter.push(&mut self.items, item))?;
        meter.push(&mut self.starts, self.items.len())
    }

    /// [`Self::push`] within a budget. A stop leaves the lists as they were.
    #[inline]
    pub(crate) fn try_push_slice(&mut self, list: &[T], meter: &Meter) -> Result<(), Stop>
    where
        T: Copy,
    {
        meter.reserve(&mut self.items, list.len())?;
        meter.reserve(&mut self.starts, 1)?;
        self.items.extend_from_slice(list);
        self.starts.push(self.items.len());
        Ok(())
    }

    /// Adds the list that `write` appends to the items. After an error they must be cleared.
    #[inline]
    pub(crate) fn push_with<E>(
        &mut self,
        write: impl FnOnce(&mut Vec<T>) -> Result<(), E>,
    ) -> Result<(), E> {
        write(&mut self.items)?;
        self.starts.push(self.items.len());
        Ok(())
    }

    /// Keeps in each list the items that pass.
    pub(crate) fn retain(&mut self, keep: impl Fn(&T) -> bool) {
        let (mut begin, mut kept) = (0, 0);
        for end in &mut self.starts[1..] {
            let items = &self.items[std::mem::replace(&mut begin, *end)..*end];
            kept += items.iter().filter(|item| keep(item)).count();
            *end = kept;
        }
        self.items.retain(keep);
    }

    pub(crate) fn clear(&mut self) {
        self.items.clear();
        self.starts.truncate(1);
    }

    #[inline]
    pub(crate) fn len(&self) -> usize {
        self.starts.len() - 1
    }

    /// The items of all the lists, one list after another.
    pub(crate) fn items(&self) -> &[T] {
        &self.items
    }

    pub(crate) fn iter(&self) -> impl ExactSizeIterator<Item = &[T]> {
        self.range(0..self.len())
    }

    #[inline]
    pub(crate) fn range(
        &self,
        lists: Range<usize>,
    ) -> impl ExactSizeIterator<Item = &[T]> + DoubleEndedIterator {
        self.starts[lists.start..=lists.end]
            .windows(2)
            .map(|ends| &self.items[ends[0]..ends[1]])
    }
}

impl<T> Index<usize> for Lists<T> {
    type Output = [T];

    #[inline]
    fn index(&self, list: usize) -> &[T] {
        &self.items[self.starts[list]..self.starts[list + 1]]
    }
}

impl<T, L: IntoIterator<Item = T>> FromIterator<L> for Lists<T> {
    fn from_iter<I: IntoIterator<Item = L>>(lists: I) -> Self {
        let mut all = Self::default();
        lists.into_iter().for_each(|list| all.push(list));
        all
    }
}
