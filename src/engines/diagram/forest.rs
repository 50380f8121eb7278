//! The store of nodes.
//!
//! A node is a set of markings of the places at its level and below. It has an edge for each value
//! that occurs at its own level, so no bound has to be known. No level is skipped.

use std::ops::Range;

use super::cache::Cache;
use super::pages::Pages;
use super::sieve::Mask;
use crate::base::{Meter, Stop};

pub(super) type Set = u32;
pub(super) const EMPTY: Set = 0;
/// The only set at level 0 that is not empty.
pub(super) const FULL: Set = 1;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Edge {
    /// The level's value, which counts tokens unless the level is shared.
    pub(super) tokens: u32,
    pub(super) child: Set,
}

/// An edge of a node under construction, with the sweep in which it last grew.
#[derive(Clone, Copy)]
pub(super) struct Draft {
    pub(super) tokens: u32,
    pub(super) child: Set,
    pub(super) grown: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Halt {
    Stopped(Stop),
    /// The work that was allowed is done. The caches keep most of it for another try.
    Paused,
    /// This level would need a value past `u32::MAX`, or a second token if it is shared.
    Overflow(u32),
}

impl From<Stop> for Halt {
    fn from(stop: Stop) -> Self {
        Self::Stopped(stop)
    }
}

pub(super) type Outcome<T = Set> = Result<T, Halt>;

/// Garbage is collected only inside [`Self::collect_if_due`]. A set survives that if it is below
/// one in `kept`, `pinned` or `drafts`.
pub(super) struct Forest {
    pub(super) meter: Meter,
    pub(super) cache: Cache,
    /// What outlives the question at hand.
    pub(super) kept: Vec<Set>,
    pub(super) pinned: Vec<Set>,
    /// By level, the node that saturation is building there.
    pub(super) drafts: Vec<Vec<Draft>>,
    /// The edges of the nodes that set operations are building.
    pub(super) stack: Vec<Edge>,
    /// By node, what the [sieve](super::sieve) has worked out.
    pub(super) passed: Vec<Mask>,
    pub(super) work: u64,
    work_limit: u64,
    /// Each node's edges. A free node has none.
    nodes: Vec<Range<u32>>,
    edges: Vec<Edge>,
    free: Vec<Set>,
    /// Open addressing. An entry is a node's hash and the node.
    table: Pages<[u32; 2]>,
    collect_at: usize,
}

fn hash(edges: &[Edge]) -> u32 {
    let step = |hash: u64, edge: &Edge| {
        (hash.rotate_left(26) ^ (u64::from(edge.tokens) << 32 | u64::from(edge.child)))
            .wrapping_mul(0x9e37_79b9_7f4a_7c15)
    };
    (edges.iter().fold(1, step) >> 32) as u32
}

impl Forest {
    pub(super) fn new(levels: usize, meter: &Meter) -> Outcome<Self> {
        let meter = meter.scoped();
        let quarter = usize::try_from(meter.memory_left() / 4).unwrap_or(usize::MAX);
        Ok(Self {
            cache: Cache::new(quarter.min(1 << 30), &meter)?,
            kept: Vec::new(),
            pinned: Vec::new(),
            drafts: meter.filled(levels + 1, Vec::new())?,
            stack: Vec::new(),
            passed: Vec::new(),
            work: 0,
            work_limit: u64::MAX,
            nodes: meter.filled(2, 0..0)?,
            edges: Vec::new(),
            free: Vec::new(),
            table: Pages::zeroed(512, &meter)?,
            collect_at: quarter.min(1 << 29),
            meter,
        })
    }

    /// Moves the forest to the budget of `meter`, which may be another call's.
    pub(super) fn hand_to(&mut self, meter: &Meter) -> Result<(), Stop> {
        let bytes = std::mem::replace(&mut self.meter, meter.scoped()).memory_used();
        self.meter.adopt(bytes)
    }

    /// Makes operations pause after this much more work.
    pub(super) fn allow(&mut self, work: u64) {
        self.work_limit = self.work.saturating_add(work);
    }

    /// The work that is left before the next pause.
    pub(super) fn allowance(&self) -> u64 {
        self.work_limit.saturating_sub(self.work)
    }

    #[inline]
    pub(super) fn spend(&mut self, work: usize) -> Outcome<()> {
        self.work += work as u64;
        if self.work > self.work_limit {
            return Err(Halt::Paused);
        }
        Ok(self.meter.spend(work)?)
    }

    #[inline]
    pub(super) fn edges(&self, set: Set) -> &[Edge] {
        let Range { start, end } = self.nodes[set as usize];
        &self.edges[start as usize..end as usize]
    }

    /// For loops during which garbage may be collected.
    #[inline]
    pub(super) fn edge(&self, set: Set, index: usize) -> Edge {
        self.edges[self.nodes[set as usize].start as usize + index]
    }

    /// Where the set's edges are, until garbage is collected.
    #[inline]
    pub(super) fn edge_positions(&self, set: Set) -> Range<usize> {
        let Range { start, end } = self.nodes[set as usize];
        start as usize..end as usize
    }

    #[inline]
    pub(super) fn edge_at(&self, position: usize) -> Edge {
        self.edges[position]
    }

    #[inline]
    pub(super) fn push_edges_at(&mut self, positions: Range<usize>) {
        if !positions.is_empty() {
            self.stack.extend_from_slice(&self.edges[positions]);
        }
    }

    #[inline]
    pub(super) fn child(&self, set: Set, tokens: u64) -> Set {
        let edges = self.edges(set);
        edges
            .binary_search_by_key(&tokens, |edge| edge.tokens.into())
            .map_or(EMPTY, |index| edges[index].child)
    }

    /// More than any set's number.
    pub(super) fn capacity(&self) -> usize {
        self.nodes.len()
    }

    pub(super) fn pin(&mut self, set: Set) -> Set {
        self.pinned.push(set);
        set
    }

    #[inline]
    pub(super) fn push_edge(&mut self, tokens: u32, child: Set) {
        if child != EMPTY {
            self.stack.push(Edge { tokens, child });
        }
    }

    /// Turns the draft of a level into a node.
    pub(super) fn finish_draft(&mut self, level: u32) -> Outcome {
        let start = self.stack.len();
        let draft = self.drafts[level as usize]
            .drain(..)
            .filter(|edge| edge.child != EMPTY);
        self.stack
            .extend(draft.map(|Draft { tokens, child, .. }| Edge { tokens, child }));
        self.finish(start)
    }

    /// Pops the edges from `start` on, and gives their node.
    pub(super) fn finish(&mut self, start: usize) -> Outcome {
        let edges = &self.stack[start..];
        if edges.is_empty() {
            return Ok(EMPTY);
        }
        let (hash, mask) = (hash(edges), self.table.len() - 1);
        let mut slot = hash as usize & mask;
        let set = loop {
            match self.table[slot] {
                [_, EMPTY] => break self.add(start, hash, slot)?,
                [other, set] if other == hash && self.edges(set) == edges => break set,
                _ => slot = (slot + 1) & mask,
            }
        };
        self.stack.truncate(start);
        Ok(set)
    }

    fn add(&mut self, start: usize, hash: u32, slot: usize) -> Outcome {
        let (edges, live) = (&self.stack[start..], self.nodes.len() - self.free.len());
        self.meter.count("nodes", live as u64)?;
        let end = u32::try_from(self.edges.len() + edges.len() + 2).map_err(|_| Stop::Memory)? - 2;
        self.meter.reserve(&mut self.edges, edges.len())?;
        self.meter.reserve(&mut self.nodes, 1)?;
        let larger = (2 * live > self.table.len())
            .then(|| Pages::zeroed(2 * self.table.len(), &self.meter))
            .transpose()?;
        let set = self.free.pop().unwrap_or_else(|| {
            self.nodes.push(0..0);
            self.nodes.len() as Set - 1
        });
        self.nodes[set as usize] = self.edges.len() as u32..end;
        self.edges.extend_from_slice(edges);
        self.table[slot] = [hash, set];
        if let Some(larger) = larger {
            let old = std::mem::replace(&mut self.table, larger);
            old.iter()
                .filter(|entry| entry[1] != EMPTY)
                .for_each(|&entry| self.enter(entry));
            old.free(&self.meter);
        }
        Ok(set)
    }

    fn enter(&mut self, entry: [u32; 2]) {
        let mask = self.table.len() - 1;
        let mut slot = entry[0] as usize & mask;
        while self.table[slot][1] != EMPTY {
            slot = (slot + 1) & mask;
        }
        self.table[slot] = entry;
    }

    /// Forgets the drafts that a halt left behind.
    pub(super) fn abandon_drafts(&mut self) {
        self.stack.clear();
        self.drafts.iter_mut().for_each(Vec::clear);
    }

    #[inline]
    fn used_bytes(&self) -> usize {
        8 * self.edges.len() + 32 * (self.nodes.len() - self.free.len())
    }

    #[inline]
    pub(super) fn collect_if_due(&mut self) -> Outcome<()> {
        if self.used_bytes() > self.collect_at {
            self.collect()
        } else {
            Ok(())
        }
    }

    #[cold]
    fn collect(&mut self) -> Outcome<()> {
        let scratch = self.meter.scoped();
        let mut is_live = scratch.filled(self.nodes.len(), false)?;
        is_live[..=FULL as usize].fill(true);
        let mut live = Vec::new();
        live.try_reserve_exact(self.nodes.len())
            .map_err(|_| Stop::Memory)?;
        let mut mark = |live: &mut Vec<Set>, set: Set| {
            if !std::mem::replace(&mut is_live[set as usize], true) {
                live.push(set);
            }
        };
        let drafted = self.drafts.iter().flatten().map(|edge| edge.child);
        drafted
            .chain(self.pinned.iter().chain(&self.kept).copied())
            .for_each(|set| mark(&mut live, set));
        let mut visited = 0;
        while let Some(&set) = live.get(visited) {
            self.meter.spend(self.edges(set).len())?;
            self.edges(set)
                .iter()
                .for_each(|edge| mark(&mut live, edge.child));
            visited += 1;
        }
        let newly_dead = self.nodes.len() - live.len() - self.free.len();
        self.meter.reserve(&mut self.free, newly_dead)?;
        self.free.clear();
        self.free.extend(
            (0..self.nodes.len() as Set)
                .rev()
                .filter(|&set| !is_live[set as usize]),
        );
        self.cache.forget_dead(|set| is_live[set as usize]);
        self.passed.clear();
        self.compact(live);
        // Collecting a store that is mostly live again and again would get nowhere.
        self.collect_at = self.collect_at.max(self.used_bytes() / 2 * 3);
        Ok(())
    }

    fn compact(&mut self, mut live: Vec<Set>) {
        live.sort_unstable_by_key(|&set| self.nodes[set as usize].start);
        self.table.fill([0, EMPTY]);
        let mut kept = 0;
        for set in live {
            let Range { start, end } = self.nodes[set as usize];
            self.edges
                .copy_within(start as usize..end as usize, kept as usize);
            self.nodes[set as usize] = kept..kept + (end - start);
            kept += end - start;
            self.enter([hash(self.edges(set)), set]);
        }
        self.edges.truncate(kept as usize);
    }
}
