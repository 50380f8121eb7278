//! What place invariants say of every marking.
//!
//! The clauses of a merged process imply all of it, but only by counting, at which a solver is poor.

use crate::base::{Meter, Stop};
use crate::net::Net;
use crate::structure::{PlaceBounds, semiflow_supports, size_of_net};

#[derive(Clone, Debug)]
pub(in crate::engines::unfold) struct Invariants {
    /// By place, whether it never has two tokens.
    pub(super) is_safe: Vec<bool>,
    /// Sets of places of which at most one is marked, and of which at least one is.
    pub(crate) exclusive: Vec<Vec<u32>>,
    pub(crate) occupied: Vec<Vec<u32>>,
}

impl Invariants {
    pub(super) fn of(net: &Net, meter: &Meter) -> Result<Self, Stop> {
        let (size, scratch) = (size_of_net(net), meter.scoped());
        let work = (1 << 14) + 16 * size;
        let bounds = PlaceBounds::of(net, work, &scratch)?;
        let exclusive = bounds.exclusive.iter();
        let exclusive = exclusive.map(|set| set.iter().map(|place| place.index() as u32).collect());
        let mut occupied = semiflow_supports(net, work, &scratch)?;
        occupied.retain(|set| {
            set.iter()
                .any(|&place| net.initial_marking()[place as usize] > 0)
        });
        Ok(Self {
            is_safe: bounds
                .most
                .iter()
                .map(|most| matches!(most, Some(0 | 1)))
                .collect(),
            exclusive: smallest(exclusive.collect(), 2 * size),
            occupied: smallest(occupied, 2 * size),
        })
    }
}

/// The smallest sets, with at most so many `places` in all.
fn smallest(mut sets: Vec<Vec<u32>>, mut places: usize) -> Vec<Vec<u32>> {
    sets.sort_by_key(Vec::len);
    sets.retain(|set| {
        places
            .checked_sub(set.len())
            .map(|left| places = left)
            .is_some()
    });
    sets
}
