//! Asking the meter for memory that does not go into a vector of its own growing.

use std::collections::BinaryHeap;

use super::{Meter, Stop};

impl Meter {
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
