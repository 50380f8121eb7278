//! Finds the transitions that a packed marking enables.

use super::lookup::Lookup;
use super::triggers::Triggers;
use crate::base::{Meter, Stop};
use crate::engines::explicit::encoding::Layout;
use crate::net::Net;

/// A state of a batch, and a transition that it enables.
#[derive(Clone, Copy, Debug, Default)]
pub(in crate::engines::explicit) struct Move {
    pub(in crate::engines::explicit) state: u32,
    pub(in crate::engines::explicit) transition: u32,
}

/// The tokens of one marking, and how many transitions it enables.
#[derive(Clone, Copy, Default)]
pub(super) struct Load {
    pub(super) total: u128,
    pub(super) most: u64,
    pub(super) enabled: u32,
}

pub(super) enum Guards {
    Lookup(Lookup),
    Triggers(Triggers),
}

impl Guards {
    pub(super) fn new(net: &Net, layout: &Layout, meter: &Meter) -> Result<Self, Stop> {
        Ok(match Lookup::new(net, layout, meter)? {
            Some(lookup) => Self::Lookup(lookup),
            None => Self::Triggers(Triggers::new(net, layout)),
        })
    }

    /// The words that [`Self::scan`] reads of `wanted`, where that is more than it has transitions.
    pub(super) fn row_words(&self) -> usize {
        match self {
            Self::Lookup(lookup) => lookup.row_words,
            Self::Triggers(_) => 0,
        }
    }

    /// Adds the moves of `state`, which is number `index` of its batch, in order of transition:
    /// all, or those with a bit in `wanted`.
    #[inline(always)]
    pub(super) fn scan(
        &self,
        layout: &Layout,
        state: &[u64],
        index: u32,
        wanted: Option<&[u64]>,
        moves: &mut Vec<Move>,
    ) -> Load {
        match self {
            Self::Lookup(lookup) => lookup.scan(state, index, wanted, moves),
            Self::Triggers(triggers) => triggers.scan(layout, state, index, wanted, moves),
        }
    }
}
