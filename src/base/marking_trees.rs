//! Markings as trees that share their equal branches.
//!
//! They suit a search that meets few markings, but wide ones. Here a firing costs only the places
//! that it changes, where a packed marking costs all that are marked.

use super::{Meter, Stop, Table};

const SLOT_BITS: u32 = 3;
const SLOTS: usize = 1 << SLOT_BITS;

/// The number of a marking's root. Equal markings have equal numbers.
pub(crate) type Root = u32;
pub(crate) const EMPTY: Root = 0;

pub(crate) struct MarkingTrees {
    /// The lowest nodes hold tokens, and the others the numbers of nodes.
    nodes: Table<u64>,
    height: u32,
}

impl MarkingTrees {
    pub(crate) fn new(places: usize, meter: &Meter) -> Result<Self, Stop> {
        let mut nodes = Table::default();
        nodes.insert(&[0; SLOTS], meter)?;
        let height = places.saturating_sub(1).max(1).ilog2() / SLOT_BITS;
        Ok(Self { nodes, height })
    }

    /// The marking with other tokens in some places, which are sorted.
    pub(crate) fn with(
        &mut self,
        root: Root,
        changes: &[(usize, u64)],
        meter: &Meter,
    ) -> Result<Root, Stop> {
        self.node_with(root, self.height, changes, meter)
    }

    fn node_with(
        &mut self,
        node: u32,
        level: u32,
        changes: &[(usize, u64)],
        meter: &Meter,
    ) -> Result<u32, Stop> {
        meter.tick()?;
        let mut slots = [0; SLOTS];
        slots.copy_from_slice(self.nodes.get(node));
        let slot_of = |&(place, _): &(usize, u64)| (place >> (SLOT_BITS * level)) % SLOTS;
        for same in changes.chunk_by(|one, other| slot_of(one) == slot_of(other)) {
            let slot = &mut slots[slot_of(&same[0])];
            *slot = match level {
                0 => same[0].1,
                _ => self.node_with(*slot as u32, level - 1, same, meter)?.into(),
            };
        }
        Ok(self.nodes.insert(&slots, meter)?.0)
    }

    pub(crate) fn tokens(&self, root: Root, place: usize) -> u64 {
        (0..=self.height).rev().fold(root.into(), |node, level| {
            self.nodes.get(node as u32)[(place >> (SLOT_BITS * level)) % SLOTS]
        })
    }

    /// The least marking that covers both.
    pub(crate) fn join(&mut self, roots: [Root; 2], meter: &Meter) -> Result<Root, Stop> {
        self.join_nodes(roots, self.height, meter)
    }

    fn join_nodes(&mut self, nodes: [u32; 2], level: u32, meter: &Meter) -> Result<u32, Stop> {
        if nodes[0] == nodes[1] || nodes.contains(&EMPTY) {
            return Ok(nodes[0].max(nodes[1]));
        }
        meter.tick()?;
        let mut slots = [0; SLOTS];
        for (position, slot) in slots.iter_mut().enumerate() {
            let [one, other] = nodes.map(|node| self.nodes.get(node)[position]);
            *slot = match level {
                0 => one.max(other),
                _ => (self.join_nodes([one as u32, other as u32], level - 1, meter)?).into(),
            };
        }
        Ok(self.nodes.insert(&slots, meter)?.0)
    }

    /// Visits, in order, each place in which the two differ, with its tokens in both.
    pub(crate) fn compare(&self, roots: [Root; 2], visit: &mut impl FnMut(usize, u64, u64)) {
        self.compare_nodes(roots, self.height, 0, visit);
    }

    fn compare_nodes(
        &self,
        nodes: [u32; 2],
        level: u32,
        position: usize,
        visit: &mut impl FnMut(usize, u64, u64),
    ) {
        let slots = self
            .nodes
            .get(nodes[0])
            .iter()
            .zip(self.nodes.get(nodes[1]));
        for (position, (&one, &other)) in (position * SLOTS..).zip(slots) {
            match level {
                _ if one == other => {}
                0 => visit(position, one, other),
                _ => self.compare_nodes([one as u32, other as u32], level - 1, position, visit),
            }
        }
    }
}
