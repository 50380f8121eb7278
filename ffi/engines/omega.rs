//! The coverability graph and the minimal coverability set.

use std::mem::MaybeUninit;

use crate::explore::Coverability;
use crate::ffi::base::boundary::{guard, required, within};
use crate::ffi::base::budget::{create_within, placet_budget};
use crate::ffi::base::error::{placet_error, placet_status};
use crate::ffi::graph::{placet_graph, store_marking};
use crate::ffi::net::{marking_length, placet_net};
use crate::ffi::report::{create_report, placet_report};
use crate::net::Net;
use crate::report::Report;

/// Builds the coverability graph, which is partial if the budget ends. Nets with inhibitor arcs,
/// reset arcs or capacities are refused.
#[unsafe(no_mangle)]
pub extern "C" fn placet_net_coverability_graph(
    net: Option<&placet_net>,
    budget: Option<&placet_budget>,
    out: Option<&mut MaybeUninit<Box<placet_graph>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    create_within(budget, out, error, |budget| {
        Coverability::new(&required(net)?.0)
            .graph(budget)
            .map(placet_graph::new)
    })
}

/// The fewest markings with ω that cover exactly what reachable markings cover.
pub struct placet_coverability_set {
    net: Net,
    markings: Vec<Vec<(crate::PlaceId, u64)>>,
}

/// Finds the minimal coverability set.
#[unsafe(no_mangle)]
pub extern "C" fn placet_net_coverability_set(
    net: Option<&placet_net>,
    budget: Option<&placet_budget>,
    out: Option<&mut MaybeUninit<Box<placet_coverability_set>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    create_within(budget, out, error, |budget| {
        let net = required(net)?.0.clone();
        let markings = Coverability::new(&net).minimal_markings(budget)?;
        Ok(placet_coverability_set { net, markings })
    })
}

/// The number of markings.
#[unsafe(no_mangle)]
pub extern "C" fn placet_coverability_set_count(set: Option<&placet_coverability_set>) -> usize {
    set.map_or(0, |own| own.markings.len())
}

/// Stores one of the markings, as `placet_graph_marking` does.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn placet_coverability_set_marking(
    set: Option<&placet_coverability_set>,
    index: usize,
    tokens: *mut u64,
    omega: *mut bool,
    len: usize,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    guard(error, || {
        let own = required(set)?;
        marking_length(&own.net, len)?;
        let mut marking = vec![0; len];
        for &(place, tokens) in &own.markings[within(index, own.markings.len(), "marking")?] {
            marking[place.index()] = tokens;
        }
        // SAFETY: the caller's arrays have `len` entries.
        unsafe { store_marking(&marking, tokens, omega) }
    })
}

/// Frees the set.
#[unsafe(no_mangle)]
pub extern "C" fn placet_coverability_set_free(set: Option<Box<placet_coverability_set>>) {
    drop(set);
}

/// The markings, as `placet coverability` prints them.
#[unsafe(no_mangle)]
pub extern "C" fn placet_report_of_coverability_set(
    set: Option<&placet_coverability_set>,
    out: Option<&mut MaybeUninit<Box<placet_report>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    create_report(out, error, || {
        required(set).map(|own| Report::coverability_set(&own.net, &own.markings))
    })
}
