//! The names and labels of nodes, and finding a node by its name.

use std::fmt;
use std::hash::BuildHasher;
use std::ops::Range;

use foldhash::fast::RandomState;
use hashbrown::HashTable;
use hashbrown::hash_table::Entry;

/// The names and labels of a net's places, or of its transitions, in a few allocations.
#[derive(Clone, Default)]
pub(super) struct Nodes {
    names: String,
    name_ends: Vec<usize>,
    index: HashTable<Slot>,
    hasher: RandomState,
    labels: String,
    /// As long as the last labelled node needs.
    label_spans: Vec<Range<usize>>,
}

/// Keeping the hash lets the index grow without reading the names again.
#[derive(Clone, Copy)]
struct Slot {
    node: u32,
    hash: u32,
}

/// A span that no text has.
const NO_LABEL: Range<usize> = usize::MAX..usize::MAX;

/// The table takes a position from the low bits of a hash, and a tag from the high ones.
fn widen(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}

fn span(ends: &[usize], node: usize) -> Range<usize> {
    node.checked_sub(1).map_or(0, |before| ends[before])..ends[node]
}

impl Nodes {
    pub(super) fn len(&self) -> usize {
        self.name_ends.len()
    }

    /// About how much memory the nodes take.
    pub(super) fn bytes(&self) -> usize {
        self.len() * super::room::NODE_BYTES + self.names.len() + self.labels.len()
    }

    /// Adds a node, and tells whether its name is new.
    pub(super) fn push(&mut self, name: &str) -> bool {
        let (node, hash) = (self.len() as u32, self.hasher.hash_one(name) as u32);
        self.names.push_str(name);
        self.name_ends.push(self.names.len());
        let is_same = |slot: &Slot| {
            slot.hash == hash && self.names[span(&self.name_ends, slot.node as usize)] == *name
        };
        let entry = self
            .index
            .entry(widen(hash), is_same, |slot| widen(slot.hash));
        let is_new = matches!(entry, Entry::Vacant(_));
        entry.or_insert(Slot { node, hash });
        is_new
    }

    #[inline]
    pub(super) fn name(&self, node: usize) -> &str {
        &self.names[span(&self.name_ends, node)]
    }

    pub(super) fn find(&self, name: &str) -> Option<usize> {
        let hash = self.hasher.hash_one(name) as u32;
        let is_same = |slot: &Slot| slot.hash == hash && self.name(slot.node as usize) == name;
        self.index
            .find(widen(hash), is_same)
            .map(|slot| slot.node as usize)
    }

    /// [`Self::find`] for many names. Each stage is a short loop, whose cache misses overlap.
    pub(super) fn find_all<Id>(&self, names: &[&str], id: impl Fn(usize) -> Id) -> Vec<Option<Id>> {
        let hashes: Vec<_> = names
            .iter()
            .map(|&name| self.hasher.hash_one(name) as u32)
            .collect();
        let candidate = |&hash: &u32| {
            Some(self.index.find(widen(hash), |slot| slot.hash == hash)?.node as usize)
        };
        let candidates: Vec<_> = hashes.iter().map(candidate).collect();
        let spans: Vec<_> = candidates
            .iter()
            .map(|&node| node.map_or(0..0, |node| span(&self.name_ends, node)))
            .collect();
        let confirm = |((name, node), span): ((&&str, Option<usize>), Range<usize>)| {
            let node = node?;
            if self.names.as_bytes()[span] == *name.as_bytes() {
                Some(node)
            } else {
                self.find(name)
            }
        };
        names
            .iter()
            .zip(candidates)
            .zip(spans)
            .map(|found| confirm(found).map(&id))
            .collect()
    }

    pub(super) fn label(&self, node: usize) -> Option<&str> {
        self.labels.get(self.label_spans.get(node)?.clone())
    }

    pub(super) fn set_label(&mut self, node: usize, label: &str) {
        let span = self.labels.len()..self.labels.len() + label.len();
        self.labels.push_str(label);
        *grown_to(&mut self.label_spans, node, NO_LABEL) = span;
    }

    /// Gives new names, which no other node has, to the nodes for which `new_name` has one.
    pub(super) fn rename<'a>(&mut self, new_name: impl Fn(usize) -> Option<&'a str>) {
        let old = std::mem::take(self);
        for node in 0..old.len() {
            self.push(new_name(node).unwrap_or(old.name(node)));
        }
        (self.labels, self.label_spans) = (old.labels, old.label_spans);
    }

    fn entries(&self) -> impl Iterator<Item = (&str, Option<&str>)> {
        (0..self.len()).map(|node| (self.name(node), self.label(node)))
    }
}

/// The item at `index` of a list that is only as long as its last unusual item needs.
pub(super) fn grown_to<T: Clone>(items: &mut Vec<T>, index: usize, usual: T) -> &mut T {
    if items.len() <= index {
        items.resize(index + 1, usual);
    }
    &mut items[index]
}

impl PartialEq for Nodes {
    fn eq(&self, other: &Self) -> bool {
        self.entries().eq(other.entries())
    }
}

impl Eq for Nodes {}

impl fmt::Debug for Nodes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_map().entries(self.entries()).finish()
    }
}
