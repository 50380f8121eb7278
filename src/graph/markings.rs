//! The markings of a graph's states, in the form that suits the size of its net.

use std::sync::Arc;

use super::rows::PackedRows;
use crate::base::{Maps, Meter, Stop};
use crate::net::Net;

/// With more places, a row takes more time and memory than what a firing changes in a tree.
const MOST_PACKED: usize = 2048;

#[derive(Clone, Debug)]
pub(super) enum MarkingTable {
    Packed(PackedRows),
    /// Each marking is a map from places to tokens. Keys past the places are not the graph's.
    Shared {
        maps: Arc<Maps>,
        roots: Vec<u32>,
    },
}

impl MarkingTable {
    pub(super) fn new(net: &Net, with_omega: bool) -> Self {
        if net.place_count() > MOST_PACKED {
            return Self::shared(net);
        }
        let seen = net.initial_marking().iter().copied();
        Self::Packed(PackedRows::new(seen, with_omega))
    }

    pub(super) fn shared(net: &Net) -> Self {
        Self::Shared {
            maps: Maps::new(net.place_count() as u64).into(),
            roots: Vec::new(),
        }
    }

    pub(super) fn shrink_to_fit(&mut self) {
        match self {
            Self::Packed(rows) => rows.shrink_to_fit(),
            Self::Shared { roots, .. } => roots.shrink_to_fit(),
        }
    }

    #[inline]
    pub(super) fn len(&self) -> usize {
        match self {
            Self::Packed(rows) => rows.len(),
            Self::Shared { roots, .. } => roots.len(),
        }
    }

    #[inline]
    pub(super) fn tokens(&self, state: usize, place: usize) -> u64 {
        match self {
            Self::Packed(rows) => rows.tokens(state, place),
            Self::Shared { maps, roots } => shared_tokens(maps, roots[state], place),
        }
    }

    /// Those of the first `places` that are marked, in ascending order, with their tokens.
    #[inline]
    pub(super) fn marked(
        &self,
        state: usize,
        places: usize,
    ) -> impl Iterator<Item = (usize, u64)> + Clone + '_ {
        let (packed, shared) = match self {
            Self::Packed(rows) => (Some(rows.read(state).enumerate()), None),
            Self::Shared { maps, roots } => (None, Some(maps.entries(roots[state].into()))),
        };
        let packed = packed.into_iter().flatten();
        let shared = shared.into_iter().flatten();
        let own = shared.map_while(move |(key, tokens)| {
            (key < places as u64).then_some((key as usize, tokens))
        });
        packed.filter(|&(_, tokens)| tokens > 0).chain(own)
    }

    /// Adds the marking that has `changes`, sorted by place, and is otherwise that of `parent`, or
    /// empty.
    #[inline]
    pub(super) fn push(
        &mut self,
        parent: Option<usize>,
        changes: &[(u64, u64)],
        meter: &Meter,
    ) -> Result<(), Stop> {
        match self {
            Self::Packed(rows) => rows.push_changed(parent, changes, meter),
            Self::Shared { maps, roots } => {
                let base = parent.map_or(Maps::EMPTY, |parent| roots[parent].into());
                let root = Arc::make_mut(maps).changed(base, changes, meter)?;
                meter.push(roots, root as u32)
            }
        }
    }

    /// Adds a marking that is already a row, or a root.
    #[inline]
    pub(super) fn push_encoded(&mut self, words: &[u64], meter: &Meter) -> Result<(), Stop> {
        match self {
            Self::Packed(rows) => rows.push_packed(words, meter),
            Self::Shared { roots, .. } => meter.push(roots, words[0] as u32),
        }
    }
}

/// Kept out of the loops over packed rows.
#[inline(never)]
fn shared_tokens(maps: &Maps, root: u32, place: usize) -> u64 {
    maps.get(root.into(), place as u64)
}
