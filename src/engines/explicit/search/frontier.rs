//! The states that wait to be expanded, and how each state was first reached.

use std::collections::VecDeque;

use crate::TransitionId;
use crate::base::{Meter, Stop};

/// Words in a block. Blocks let a queue grow and shrink without being copied.
const BLOCK: usize = 1 << 13;

/// A double-ended queue of entries of one length.
pub(super) struct Frontier {
    stride: usize,
    blocks: VecDeque<Vec<u64>>,
    /// Words already taken from the first block.
    taken: usize,
    spare: Option<Vec<u64>>,
    len: usize,
}

impl Frontier {
    pub(super) fn new(stride: usize) -> Self {
        Self {
            stride,
            blocks: VecDeque::new(),
            taken: 0,
            spare: None,
            len: 0,
        }
    }

    pub(super) fn len(&self) -> usize {
        self.len
    }

    pub(super) fn push(&mut self, mut entries: &[u64], meter: &Meter) -> Result<(), Stop> {
        let capacity = BLOCK.next_multiple_of(self.stride);
        while !entries.is_empty() {
            let Some(block) = self
                .blocks
                .back_mut()
                .filter(|block| block.len() < capacity)
            else {
                meter.spend(capacity / 16)?;
                let mut block = self.spare.take().unwrap_or_default();
                meter.reserve(&mut block, capacity)?;
                self.blocks.push_back(block);
                continue;
            };
            let (fitting, rest) = entries.split_at(entries.len().min(capacity - block.len()));
            block.extend_from_slice(fitting);
            self.len += fitting.len() / self.stride;
            entries = rest;
        }
        Ok(())
    }

    /// Moves up to `count` of the oldest entries, or of the `newest`, to `batch`.
    pub(super) fn take(&mut self, count: usize, newest: bool, batch: &mut Vec<u64>, meter: &Meter) {
        let taken = if newest && self.blocks.len() > 1 {
            0
        } else {
            self.taken
        };
        let Some(block) = (if newest {
            self.blocks.back_mut()
        } else {
            self.blocks.front_mut()
        }) else {
            return;
        };
        let words = (block.len() - taken).min(count * self.stride);
        self.len -= words / self.stride;
        let emptied = taken + words == block.len();
        if newest {
            batch.extend(block.drain(block.len() - words..));
        } else {
            batch.extend_from_slice(&block[taken..taken + words]);
            self.taken += words;
        }
        if emptied {
            let mut block = if newest {
                self.blocks.pop_back()
            } else {
                self.blocks.pop_front()
            };
            if !newest || self.blocks.is_empty() {
                self.taken = 0;
            }
            block.iter_mut().for_each(Vec::clear);
            meter.free(std::mem::replace(&mut self.spare, block).unwrap_or_default());
        }
    }
}

/// For each state in order of discovery, its parent and the transition from there, in one word.
pub(super) struct Origins {
    links: Vec<u64>,
    transition_bits: u32,
}

impl Origins {
    pub(super) fn new(transition_bits: u32) -> Self {
        Self {
            links: Vec::new(),
            transition_bits,
        }
    }

    pub(super) fn len(&self) -> u64 {
        self.links.len() as u64
    }

    /// Records a new state, and replaces its `link` with its own id.
    pub(super) fn record(&mut self, link: &mut u64, meter: &Meter) -> Result<(), Stop> {
        let id = self.len();
        if id.leading_zeros() < self.transition_bits {
            return Err(Stop::States);
        }
        meter.push(&mut self.links, std::mem::replace(link, id))
    }

    /// The firings that first reached state `id`.
    pub(super) fn path(&self, mut id: u64) -> Vec<TransitionId> {
        let mut steps = Vec::new();
        while id != 0 {
            let link = self.links[id as usize];
            steps.push(TransitionId::new(
                (link & ((1 << self.transition_bits) - 1)) as usize,
            ));
            id = link >> self.transition_bits;
        }
        steps.reverse();
        steps
    }
}
