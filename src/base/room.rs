//! Tables that grow through the meter, and so fail softly.

use std::collections::BinaryHeap;

use super::meter::LARGE;
use super::{Meter, Stop};

/// Allocators move blocks past this size by remapping them, and copy smaller ones.
const MOST_COPIED: usize = 32 << 20;

impl Meter {
    /// Makes room for `additional` more items, charging for it.
    #[inline]
    pub(crate) fn reserve<T>(&self, items: &mut Vec<T>, additional: usize) -> Result<(), Stop> {
        if items.capacity() - items.len() >= additional {
            return Ok(());
        }
        self.grow(items, additional)
    }

    #[cold]
    fn grow<T>(&self, items: &mut Vec<T>, additional: usize) -> Result<(), Stop> {
        let size = size_of::<T>().max(1);
        let old = items.capacity();
        let needed = items.len().checked_add(additional).ok_or(Stop::Memory)?;
        // Near the limit doubling would refuse room that exists, and starve the other tables.
        let affordable = usize::try_from(self.memory_left() / 4).unwrap_or(usize::MAX) / size;
        let capacity = needed.max(old + old.max(8).min(affordable));
        let bytes = (capacity - old).checked_mul(size).ok_or(Stop::Memory)?;
        if !self.process_has_room(
            Some(old * size)
                .filter(|&copied| copied <= MOST_COPIED)
                .unwrap_or(0),
        ) {
            return Err(Stop::Memory);
        }
        self.charge(bytes)?;
        items
            .try_reserve_exact(capacity - items.len())
            .map_err(|_| {
                self.release(bytes);
                Stop::Memory
            })
    }

    #[inline]
    pub(crate) fn push<T>(&self, items: &mut Vec<T>, item: T) -> Result<(), Stop> {
        self.reserve(items, 1)?;
        items.push(item);
        Ok(())
    }

    /// `vec![value; len]`, charged and fallible.
    pub(crate) fn filled<T: Clone>(&self, len: usize, value: T) -> Result<Vec<T>, Stop> {
        let mut items = Vec::new();
        self.reserve(&mut items, len)?;
        // The system can take seconds to hand over gigabytes.
        let stretch = (LARGE / size_of::<T>().max(1)).max(1);
        while items.len() + stretch < len {
            items.resize(items.len() + stretch, value.clone());
            if let Err(stop) = self.poll() {
                self.free(items);
                return Err(stop);
            }
        }
        items.resize(len, value);
        Ok(items)
    }

    /// Drops a vector that was grown through this meter, and refunds it.
    pub(crate) fn free<T>(&self, items: Vec<T>) {
        self.release(items.capacity() * size_of::<T>());
    }

    /// A stop unless there is room for `bytes` that are about to be allocated, and soon freed.
    pub(crate) fn expect(&self, bytes: usize) -> Result<(), Stop> {
        self.charge(bytes).map(|()| self.release(bytes))
    }

    /// [`Self::push`] for a heap.
    #[inline]
    pub(crate) fn enqueue<T: Ord>(&self, heap: &mut BinaryHeap<T>, item: T) -> Result<(), Stop> {
        if heap.len() == heap.capacity() {
            let mut items = std::mem::take(heap).into_vec();
            let grown = self.reserve(&mut items, 1);
            *heap = items.into();
            grown?;
        }
        heap.push(item);
        Ok(())
    }
}
