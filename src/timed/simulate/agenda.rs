//! What is due when. Equal delays fall due in the order in which they began, so each length of
//! delay has a plain queue, and only the queues' heads are sorted.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};

use crate::timed::model::Rank;

#[derive(Clone, Copy)]
pub(super) struct Entry {
    pub(super) due: u128,
    pub(super) rank: Rank,
    /// Tells a clock from an earlier one of its transition that was stopped.
    pub(super) stamp: u64,
}

#[derive(Clone)]
pub(super) struct Agenda {
    /// By rank: its delay, and its queue.
    delays: Vec<(u128, usize)>,
    queues: Vec<VecDeque<Entry>>,
    /// The head of each queue that has one.
    heads: BinaryHeap<Reverse<(u128, usize)>>,
    pub(super) len: usize,
}

impl Agenda {
    pub(super) fn new(delays: impl Iterator<Item = u128> + Clone) -> Self {
        let mut distinct: Vec<u128> = delays.clone().collect();
        distinct.sort_unstable();
        distinct.dedup();
        Self {
            delays: delays
                .map(|delay| (delay, distinct.partition_point(|&other| other < delay)))
                .collect(),
            queues: vec![VecDeque::new(); distinct.len()],
            heads: BinaryHeap::new(),
            len: 0,
        }
    }

    #[inline]
    pub(super) fn delay(&self, rank: Rank) -> u128 {
        self.delays[rank].0
    }

    #[inline]
    pub(super) fn add(&mut self, now: u128, rank: Rank, stamp: u64) {
        let (delay, queue) = self.delays[rank];
        let due = now.saturating_add(delay);
        if self.queues[queue].is_empty() {
            self.heads.push(Reverse((due, queue)));
        }
        self.queues[queue].push_back(Entry { due, rank, stamp });
        self.len += 1;
    }

    #[inline]
    pub(super) fn first(&self) -> Option<&Entry> {
        self.queues[self.heads.peek()?.0.1].front()
    }

    /// Removes the first entry if it is `wanted`.
    #[inline]
    pub(super) fn take_if(&mut self, wanted: impl FnOnce(&Entry) -> bool) -> Option<Entry> {
        let mut head = self.heads.peek_mut()?;
        let queue = &mut self.queues[head.0.1];
        let entry = queue.pop_front_if(|entry| wanted(entry))?;
        match queue.front() {
            Some(next) if next.due == entry.due => {}
            Some(next) => head.0.0 = next.due,
            None => drop(std::collections::binary_heap::PeekMut::pop(head)),
        }
        self.len -= 1;
        Some(entry)
    }

    pub(super) fn retain(&mut self, keep: impl Fn(&Entry) -> bool) {
        self.queues.iter_mut().for_each(|queue| queue.retain(&keep));
        self.len = self.queues.iter().map(VecDeque::len).sum();
        let heads = self.queues.iter().enumerate();
        self.heads = heads
            .filter_map(|(queue, entries)| Some(Reverse((entries.front()?.due, queue))))
            .collect();
    }
}
