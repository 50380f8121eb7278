//! Many large maps that differ little, as trees whose equal branches are stored once.
//!
//! A changed copy of a map costs time and memory for the changes alone, and equal maps have the
//! same root.

use smallvec::SmallVec;

use super::{Meter, Stop, Table};

/// The bits of a key that choose among the branches of one node.
const DIGIT: u32 = 3;
const BRANCHES: usize = 1 << DIGIT;

/// Maps from keys of a fixed width to words. A key that is absent has the value 0.
#[derive(Clone, Debug)]
pub(crate) struct Maps {
    /// A node is a header, and then each branch that is not 0: a value at the lowest level, and
    /// above that a node's number plus 1. The header has a bit for each of those branches, and
    /// above them the position of the node's digit in a key.
    nodes: Table<u64>,
    /// The position of a root's digit.
    top: u32,
}

/// The header of a node, taken apart, and its branches.
#[derive(Clone, Copy, Debug)]
struct Node<'a> {
    present: u8,
    shift: u32,
    branches: &'a [u64],
}

impl Maps {
    /// The root of the map without entries.
    pub(crate) const EMPTY: u64 = 0;

    pub(crate) fn new(largest_key: u64) -> Self {
        Self {
            nodes: Table::default(),
            top: largest_key.max(1).ilog2() / DIGIT * DIGIT,
        }
    }

    #[inline]
    fn node(&self, link: u64) -> Option<Node<'_>> {
        let (&header, branches) = self.nodes.get(link.checked_sub(1)? as u32).split_first()?;
        Some(Node {
            present: header as u8,
            shift: (header >> BRANCHES) as u32,
            branches,
        })
    }

    #[inline]
    pub(crate) fn get(&self, root: u64, key: u64) -> u64 {
        let mut link = root;
        while let Some(node) = self.node(link) {
            let bit = 1 << ((key >> node.shift) as usize % BRANCHES);
            if node.present & bit == 0 {
                break;
            }
            link = node.branches[(node.present & (bit - 1)).count_ones() as usize];
            if node.shift == 0 {
                return link;
            }
        }
        0
    }

    /// The keys whose value is not 0, in ascending order, with their values.
    pub(crate) fn entries(&self, root: u64) -> impl Iterator<Item = (u64, u64)> + Clone + '_ {
        // What is left of each node on the way down, with the digits that lead to it.
        let mut path: SmallVec<[_; 8]> = self.node(root).map(|top| (top, 0)).into_iter().collect();
        std::iter::from_fn(move || {
            loop {
                let (node, prefix) = path.last_mut()?;
                let Some(&link) = node.branches.split_off_first() else {
                    path.pop();
                    continue;
                };
                let key = *prefix | u64::from(node.present.trailing_zeros()) << node.shift;
                node.present &= node.present - 1;
                if node.shift == 0 {
                    return Some((key, link));
                }
                path.push((self.node(link)?, key));
            }
        })
    }

    /// The root of the map that has `changes`, whose keys ascend, and otherwise the entries of `root`.
    pub(crate) fn changed(
        &mut self,
        root: u64,
        changes: &[(u64, u64)],
        meter: &Meter,
    ) -> Result<u64, Stop> {
        match changes {
            [] => Ok(root),
            _ => self.merge(root, self.top, changes, meter),
        }
    }

    fn merge(
        &mut self,
        link: u64,
        shift: u32,
        changes: &[(u64, u64)],
        meter: &Meter,
    ) -> Result<u64, Stop> {
        meter.spend(2)?;
        let mut branches = [0; BRANCHES];
        if let Some(old) = self.node(link) {
            let digits = (0..BRANCHES).filter(|digit| old.present >> digit & 1 == 1);
            digits
                .zip(old.branches)
                .for_each(|(digit, &branch)| branches[digit] = branch);
        }
        for group in changes.chunk_by(|left, right| left.0 >> shift == right.0 >> shift) {
            let branch = &mut branches[(group[0].0 >> shift) as usize % BRANCHES];
            *branch = match shift {
                0 => group[0].1,
                _ => self.merge(*branch, shift - DIGIT, group, meter)?,
            };
        }
        let (mut node, mut len) = ([u64::from(shift) << BRANCHES; 1 + BRANCHES], 1);
        for (digit, branch) in branches.into_iter().enumerate() {
            node[0] |= u64::from(branch != 0) << digit;
            node[len] = branch;
            len += usize::from(branch != 0);
        }
        match len {
            1 => Ok(Self::EMPTY),
            _ => Ok(u64::from(self.nodes.insert(&node[..len], meter)?.0) + 1),
        }
    }

    /// The largest key that fits, and all the nodes, one after another.
    pub(crate) fn parts(&self) -> (u64, &[u64]) {
        let largest_key = u64::MAX >> u64::BITS.saturating_sub(self.top + DIGIT);
        (largest_key, self.nodes.items())
    }

    /// The maps with these [`Self::parts`], if they are well formed.
    pub(crate) fn from_parts(
        largest_key: u64,
        mut words: &[u64],
        meter: &Meter,
    ) -> Result<Option<Self>, Stop> {
        let mut maps = Self::new(largest_key);
        while let Some(&header) = words.first() {
            meter.spend(2)?;
            let shift = header >> BRANCHES;
            let is_branch = |&link: &u64| match shift.checked_sub(DIGIT.into()) {
                Some(below) => maps.has_node(link, below),
                None => shift == 0 && link != 0,
            };
            let node = words.split_off(..1 + (header as u8).count_ones() as usize);
            let is_node = |node: &&[u64]| node.len() > 1 && node[1..].iter().all(is_branch);
            match node.filter(is_node) {
                Some(node) if maps.nodes.insert(node, meter)?.1 => {}
                _ => return Ok(None),
            }
        }
        Ok(Some(maps))
    }

    pub(crate) fn is_root(&self, link: u64) -> bool {
        link == Self::EMPTY || self.has_node(link, self.top.into())
    }

    fn has_node(&self, link: u64, shift: u64) -> bool {
        (1..=self.nodes.len() as u64).contains(&link)
            && self.nodes.get(link as u32 - 1)[0] >> BRANCHES == shift
    }
}

#[cfg(test)]
mod tests {
    use std::collections::{BTreeMap, HashMap};

    use super::*;
    use crate::base::Budget;

    #[test]
    fn maps_hold_what_was_put_and_equal_ones_share_a_root() {
        let (meter, mut random) = (Meter::new(&Budget::new()), fastrand::Rng::with_seed(3));
        for largest in [0, 7, 8, 5000, u64::MAX] {
            let keys: Vec<u64> = (0..6).map(|_| random.u64(..=largest)).collect();
            let (mut maps, mut roots) = (Maps::new(largest), HashMap::new());
            let (mut root, mut plain) = (Maps::EMPTY, BTreeMap::new());
            for _ in 0..500 {
                let change = |_| (keys[random.usize(..6)], random.u64(..3).wrapping_neg());
                let changes = Vec::from_iter(BTreeMap::from_iter((0..3).map(change)));
                root = maps.changed(root, &changes, &meter).unwrap();
                plain.extend(changes);
                plain.retain(|_, value| *value != 0);
                assert!(maps.entries(root).eq(plain.clone()));
                let value = |key| plain.get(key).copied().unwrap_or(0);
                assert!(keys.iter().all(|key| maps.get(root, *key) == value(key)));
                assert_eq!(*roots.entry(plain.clone()).or_insert(root), root);
            }
            let (largest_key, words) = maps.parts();
            let copy = Maps::from_parts(largest_key, words, &meter)
                .unwrap()
                .unwrap();
            assert!(copy.is_root(root) && copy.entries(root).eq(plain));
            let cut = Maps::from_parts(largest_key, &words[..words.len() - 1], &meter);
            assert!(cut.unwrap().is_none());
        }
    }
}
