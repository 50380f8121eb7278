//! Invariants, siphons and traps.

pub(super) mod reduction;

use std::mem::MaybeUninit;

use crate::ffi::base::boundary::{bad_argument, create, offer, required, slice};
use crate::ffi::base::budget::{create_within, placet_budget};
use crate::ffi::base::error::{placet_error, placet_status};
use crate::ffi::graph::placet_indexes;
use crate::ffi::net::placet_net;
use crate::structure::{Invariant, Structure};
use crate::{PlaceId, TransitionId};

/// A basis of the weights on places whose sum of tokens never changes. They may be negative.
pub const PLACET_STRUCTURE_PLACE_FLOWS: u32 = 0;
/// Those with positive weights and minimal sets of places.
pub const PLACET_STRUCTURE_PLACE_SEMIFLOWS: u32 = 1;
/// A basis of the counts of firings that leave the marking as it was. They may be negative.
pub const PLACET_STRUCTURE_TRANSITION_FLOWS: u32 = 2;
/// Those with positive counts and minimal sets of transitions.
pub const PLACET_STRUCTURE_TRANSITION_SEMIFLOWS: u32 = 3;
/// Minimal sets of places that stay empty once they are empty. Their weights are 1.
pub const PLACET_STRUCTURE_SIPHONS: u32 = 4;
/// Minimal sets of places that stay marked once they are marked. Their weights are 1.
pub const PLACET_STRUCTURE_TRAPS: u32 = 5;

/// A place or a transition, with its weight.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct placet_weighted_node {
    /// The place or the transition.
    pub node: usize,
    /// Never 0.
    pub weight: i64,
}

/// Invariants, siphons or traps, each as a list of terms.
pub struct placet_vectors(Vec<Vec<placet_weighted_node>>);

impl placet_vectors {
    fn weighted<Id: Copy>(invariants: &[Invariant<Id>], index: fn(Id) -> usize) -> Self {
        let term = |&(id, weight): &(Id, i64)| placet_weighted_node {
            node: index(id),
            weight,
        };
        Self(
            invariants
                .iter()
                .map(|invariant| invariant.terms().iter().map(term).collect())
                .collect(),
        )
    }

    fn sets(sets: &[Vec<PlaceId>]) -> Self {
        let term = |place: &PlaceId| placet_weighted_node {
            node: place.index(),
            weight: 1,
        };
        Self(
            sets.iter()
                .map(|set| set.iter().map(term).collect())
                .collect(),
        )
    }
}

/// Finds all of one `PLACET_STRUCTURE_*`. Except for flows, there can be exponentially many.
#[unsafe(no_mangle)]
pub extern "C" fn placet_net_structure(
    net: Option<&placet_net>,
    which: u32,
    budget: Option<&placet_budget>,
    out: Option<&mut MaybeUninit<Box<placet_vectors>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    create_within(budget, out, error, |budget| {
        let (net, budget) = (Structure::new(&required(net)?.0), budget);
        let places = |all: Vec<_>| placet_vectors::weighted(&all, PlaceId::index);
        let transitions = |all: Vec<_>| placet_vectors::weighted(&all, TransitionId::index);
        Ok(match which {
            PLACET_STRUCTURE_PLACE_FLOWS => places(net.place_flows(budget)?),
            PLACET_STRUCTURE_PLACE_SEMIFLOWS => places(net.place_semiflows(budget)?),
            PLACET_STRUCTURE_TRANSITION_FLOWS => transitions(net.transition_flows(budget)?),
            PLACET_STRUCTURE_TRANSITION_SEMIFLOWS => transitions(net.transition_semiflows(budget)?),
            PLACET_STRUCTURE_SIPHONS => placet_vectors::sets(&net.minimal_siphons(budget)?),
            PLACET_STRUCTURE_TRAPS => placet_vectors::sets(&net.minimal_traps(budget)?),
            _ => return Err(bad_argument(format!("there is no structure {which}"))),
        })
    })
}

/// The number of invariants, siphons or traps.
#[unsafe(no_mangle)]
pub extern "C" fn placet_vectors_count(vectors: Option<&placet_vectors>) -> usize {
    vectors.map_or(0, |own| own.0.len())
}

/// Lends the terms of one of them, or NULL, and stores their number in `count`.
#[unsafe(no_mangle)]
pub extern "C" fn placet_vectors_get(
    vectors: Option<&placet_vectors>,
    index: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> *const placet_weighted_node {
    let terms = vectors.and_then(|own| own.0.get(index));
    offer(Some(terms.map_or(0, Vec::len)), count);
    terms.map_or(std::ptr::null(), Vec::as_ptr)
}

/// Frees the vectors.
#[unsafe(no_mangle)]
pub extern "C" fn placet_vectors_free(vectors: Option<Box<placet_vectors>>) {
    drop(vectors);
}

/// The largest of the `PLACET_STRUCTURE_SIPHONS` or `PLACET_STRUCTURE_TRAPS` among `places`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn placet_net_largest_within(
    net: Option<&placet_net>,
    which: u32,
    places: *const usize,
    count: usize,
    out: Option<&mut MaybeUninit<Box<placet_indexes>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    create(out, error, || {
        // SAFETY: the caller's array has `count` entries.
        let places = unsafe { slice(places, count) }?;
        let places: Vec<PlaceId> = places.iter().copied().map(PlaceId::new).collect();
        let largest = match (Structure::new(&required(net)?.0), which) {
            (net, PLACET_STRUCTURE_SIPHONS) => net.largest_siphon(&places)?,
            (net, PLACET_STRUCTURE_TRAPS) => net.largest_trap(&places)?,
            _ => return Err(bad_argument("only siphons and traps have a largest one")),
        };
        Ok(placet_indexes(
            largest.into_iter().map(PlaceId::index).collect(),
        ))
    })
}
