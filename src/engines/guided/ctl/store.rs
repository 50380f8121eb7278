//! Numbers for the markings that a cursor visits.
//!
//! A marking is a tree whose leaves are blocks of places, and equal subtrees are kept once. So
//! both the number of a new marking and the way to an old one cost as much as has changed.

use crate::base::{Markings, Meter, Stop, Table};
use crate::engines::guided::cursor::{BLOCK, Cursor};

/// The children of a node.
const FAN: usize = 16;
/// The work of a look in a table.
const LOOKUP: u64 = 6;

pub(super) struct Store {
    leaves: Markings,
    /// The nodes of each level above the leaves. The last level has the roots.
    nodes: Vec<Table<u32>>,
    /// From the leaves up, the tree of the marking from which the cursor's changed blocks differ.
    tree: Vec<Vec<u32>>,
    /// The positions in one level that are being brought up to date.
    due: Vec<usize>,
}

impl Store {
    /// A store in which the cursor's marking is number 0.
    pub(super) fn new(cursor: &mut Cursor, meter: &Meter) -> Result<Self, Stop> {
        let places = cursor.marking().len();
        let blocks = places.div_ceil(BLOCK).max(1);
        let above = |&width: &usize| (width > 1).then(|| width.div_ceil(FAN));
        let widths = std::iter::successors(Some(blocks), above);
        let tree: Vec<_> = widths.map(|width| vec![u32::MAX; width]).collect();
        let table = |level| match level + 1 == tree.len() {
            true => Table::of_states(),
            false => Table::default(),
        };
        let mut store = Self {
            leaves: match blocks {
                1 => Markings::of_states(places),
                _ => Markings::new(BLOCK),
            },
            nodes: (1..tree.len()).map(table).collect(),
            tree,
            due: Vec::new(),
        };
        for block in 0..blocks {
            cursor.changed_blocks.insert(block);
        }
        store.number(cursor, meter)?;
        Ok(store)
    }

    /// The number of the cursor's marking.
    pub(super) fn number(&mut self, cursor: &mut Cursor, meter: &Meter) -> Result<u32, Stop> {
        self.due.clear();
        while let Some(block) = cursor.changed_blocks.pop() {
            let rest = &cursor.marking()[block * BLOCK..];
            let (leaf, _) = self.leaves.insert(&rest[..rest.len().min(BLOCK)], meter)?;
            cursor.work += LOOKUP;
            if std::mem::replace(&mut self.tree[0][block], leaf) != leaf {
                self.due.push(block);
            }
        }
        self.due.sort_unstable();
        for (level, table) in self.nodes.iter_mut().enumerate() {
            self.due.iter_mut().for_each(|position| *position /= FAN);
            self.due.dedup();
            for &position in &self.due {
                let rest = &self.tree[level][position * FAN..];
                let (node, _) = table.insert(&rest[..rest.len().min(FAN)], meter)?;
                self.tree[level + 1][position] = node;
                cursor.work += LOOKUP;
            }
        }
        Ok(self.tree[self.nodes.len()][0])
    }

    /// Moves the cursor to the marking with this number.
    pub(super) fn go_to(&mut self, state: u32, cursor: &mut Cursor) {
        self.graft(self.nodes.len(), 0, state, cursor);
        // Setting a place notes its block again, so the block is struck off afterwards.
        while let Some(block) = cursor.changed_blocks.last() {
            let mut tokens = [0; BLOCK];
            let marked = self.leaves.marked(self.tree[0][block]);
            marked.for_each(|(place, count)| tokens[place] = count);
            let places = block * BLOCK..cursor.marking().len();
            places
                .zip(tokens)
                .for_each(|(place, count)| cursor.set(place, count));
            cursor.changed_blocks.pop();
            cursor.work += LOOKUP;
        }
    }

    fn graft(&mut self, level: usize, position: usize, node: u32, cursor: &mut Cursor) {
        if std::mem::replace(&mut self.tree[level][position], node) == node {
            return;
        }
        let Some(below) = level.checked_sub(1) else {
            cursor.changed_blocks.insert(position);
            return;
        };
        cursor.work += LOOKUP / 2;
        for at in 0..self.nodes[below].get(node).len() {
            let child = self.nodes[below].get(node)[at];
            self.graft(below, position * FAN + at, child, cursor);
        }
    }
}
