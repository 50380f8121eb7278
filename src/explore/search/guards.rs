//! Finds the transitions that a packed marking enables.

use super::lookup::Lookup;
use super::triggers::Triggers;
use crate::explore::encoding::Layout;
use crate::net::Net;
use crate::run::{Meter, Stop};

/// A state of a batch, and a transition that it enables.
#[derive(Clone, Copy, Debug, Default)]
pub(in crate::explore) struct Move {
    pub(in crate::explore) state: u32,
    pub(in crate::explore) transition: u32,
}

/// The tokens of one marking.
#[derive(Clone, Copy, Default)]
pub(super) struct Load {
    pub(super) total: u128,
    pub(super) most: u64,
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

    /// Adds the moves of `state`, which is number `index` of its batch, in order of transition.
    #[inline(always)]
    pub(super) fn scan(
        &self,
        layout: &Layout,
        state: &[u64],
        index: u32,
        moves: &mut Vec<Move>,
    ) -> Load {
        match self {
            Self::Lookup(lookup) => lookup.scan(state, index, moves),
            Self::Triggers(triggers) => triggers.scan(layout, state, index, moves),
        }
    }
}
