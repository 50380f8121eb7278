//! Tree compression: a long key is cut into leaves, and each leaf and each pair is stored once.

use super::table::{Found, Slots, Table};
use crate::base::{Meter, Stop};

/// Words in a leaf. With its number, a leaf fills half a cache line.
const LEAF: usize = 3;
/// Two numbers share the 63 bits of a key.
const NUMBER_BITS: u32 = 31;

pub(super) struct Tree {
    key_words: usize,
    leaf_words: usize,
    leaves: usize,
    leaf_table: Table,
    pair_table: Table,
}

/// The keys that a batch adds to the leaf table and to the pair table.
pub(super) type Additions = [usize; 2];

/// The numbers of one key's nodes. Node 1 is the root, and the children of `n` are `2n`, `2n + 1`.
#[derive(Default)]
pub(super) struct Nodes {
    key: Vec<u64>,
    numbers: Vec<u64>,
    stale: Vec<usize>,
    pub(super) added: Additions,
    /// Set when a table has more entries than a number can name.
    pub(super) exhausted: bool,
}

impl Tree {
    pub(super) fn new(key_words: usize, meter: &Meter) -> Result<Self, Stop> {
        let leaf_words = key_words.div_ceil(2).min(LEAF);
        let leaves = key_words.div_ceil(leaf_words).max(2);
        let (leaf_table, pair_table) = (
            Table::new(leaf_words, true, meter)?,
            Table::new(1, true, meter)?,
        );
        Ok(Self {
            key_words,
            leaf_words,
            leaves,
            leaf_table,
            pair_table,
        })
    }

    /// The most additions for `keys` successors of stored states, if firing changes `changed`
    /// words, and for one whole key besides.
    pub(super) fn worst_case(&self, keys: usize, changed: usize) -> Additions {
        let (leaves, depth) = (self.leaves.min(changed), self.leaves.ilog2() as usize);
        let pairs = (leaves * depth).min(self.leaves - 2);
        [self.leaves + keys * leaves, self.leaves + keys * pairs]
    }

    pub(super) fn reserve(&self, [leaves, pairs]: Additions) -> bool {
        self.leaf_table.reserve(leaves) && {
            let reserved = self.pair_table.reserve(pairs);
            self.leaf_table.refund(if reserved { 0 } else { leaves });
            reserved
        }
    }

    pub(super) fn refund(&self, reserved: Additions, used: Additions) {
        self.leaf_table.refund(reserved[0] - used[0]);
        self.pair_table.refund(reserved[1] - used[1]);
    }

    pub(super) fn make_room(
        &mut self,
        [leaves, pairs]: Additions,
        threads: usize,
        meter: &Meter,
    ) -> Result<(), Stop> {
        self.leaf_table.make_room(leaves, threads, meter)?;
        self.pair_table.make_room(pairs, threads, meter)
    }

    /// The one word that stands for `key`. Only the nodes above leaves that differ from those of
    /// the last key in `nodes` are looked up.
    pub(super) fn root(&self, key: &[u64], nodes: &mut Nodes, contended: bool) -> u64 {
        let Nodes {
            key: last,
            numbers,
            stale,
            added,
            exhausted,
        } = nodes;
        let first_time = last.is_empty();
        last.resize(self.leaves * self.leaf_words, 0);
        numbers.resize(2 * self.leaves, 0);
        let mut intern = |slots: Slots, which: usize, key: &[u64]| {
            let Found { is_new, number, .. } = slots.add(key, slots.locate(key));
            added[which] += usize::from(is_new);
            *exhausted |= number >> NUMBER_BITS != 0;
            number & ((1 << NUMBER_BITS) - 1)
        };
        stale.clear();
        let leaf_slots = self.leaf_table.slots(contended);
        let pieces = key[..self.key_words]
            .chunks(self.leaf_words)
            .zip(last.chunks_mut(self.leaf_words));
        for (node, (piece, leaf)) in (self.leaves..2 * self.leaves).zip(pieces).rev() {
            if first_time || piece.iter().zip(&*leaf).any(|(new, old)| new != old) {
                leaf.iter_mut()
                    .zip(piece)
                    .for_each(|(old, new)| *old = *new);
                numbers[node] = intern(leaf_slots, 0, leaf);
                stale.push(node);
            }
        }
        // `stale` is a queue in falling order, so both children are current before their parent.
        let (pair_slots, mut next) = (self.pair_table.slots(contended), 0);
        let pair =
            |numbers: &[u64], node: usize| numbers[2 * node] << NUMBER_BITS | numbers[2 * node + 1];
        while let Some(parent) = stale
            .get(next)
            .map(|node| node / 2)
            .filter(|&parent| parent > 1)
        {
            next += 1 + usize::from(
                stale
                    .get(next + 1)
                    .is_some_and(|sibling| sibling / 2 == parent),
            );
            numbers[parent] = intern(pair_slots, 1, &[pair(numbers, parent)]);
            stale.push(parent);
        }
        pair(numbers, 1)
    }
}
