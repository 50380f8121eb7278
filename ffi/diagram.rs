//! Decision diagrams.

use std::mem::MaybeUninit;

use super::answer::{placet_answers, placet_properties};
use super::boundary::{create, guard, placet_str, required, slice};
use super::budget::placet_budget;
use super::error::{placet_error, placet_status};
use super::net::placet_net;
use crate::PlaceId;
use crate::diagram::Symbolic;

/// The options for analysing one bounded net on decision diagrams.
pub struct placet_symbolic(Symbolic);

/// The exact size of a state space.
pub struct placet_symbolic_counts([String; 6]);

/// Reachable markings.
pub const PLACET_SYMBOLIC_STATES: u32 = 0;
/// Pairs of a reachable marking and a transition that it enables.
pub const PLACET_SYMBOLIC_EDGES: u32 = 1;
/// Reachable markings that enable nothing.
pub const PLACET_SYMBOLIC_DEADLOCKS: u32 = 2;
/// The most tokens in one place.
pub const PLACET_SYMBOLIC_MAX_IN_PLACE: u32 = 3;
/// The most tokens in one marking.
pub const PLACET_SYMBOLIC_MAX_PER_MARKING: u32 = 4;
/// The nodes in the diagram of the reachable markings.
pub const PLACET_SYMBOLIC_NODES: u32 = 5;

/// An engine for `net` that tries several orders of the places, and finds witnesses.
#[unsafe(no_mangle)]
pub extern "C" fn placet_symbolic_new(
    net: Option<&placet_net>,
    out: Option<&mut MaybeUninit<Box<placet_symbolic>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    create(out, error, || {
        Ok(placet_symbolic(Symbolic::new(&required(net)?.0)))
    })
}

/// Uses only this order, from the root of the diagram down. A run fails unless it lists each place once.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn placet_symbolic_set_order(
    engine: Option<&mut placet_symbolic>,
    places: *const usize,
    count: usize,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    guard(error, || {
        // SAFETY: the caller's array has `count` entries.
        let places = unsafe { slice(places, count) }?;
        let own = required(engine)?;
        own.0 = own
            .0
            .clone()
            .order(places.iter().copied().map(PlaceId::new));
        Ok(())
    })
}

/// Whether to look for witnesses, which can take longer than the verdicts.
#[unsafe(no_mangle)]
pub extern "C" fn placet_symbolic_set_witnesses(
    engine: Option<&mut placet_symbolic>,
    wanted: bool,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    guard(error, || {
        required(engine).map(|own| own.0 = own.0.clone().witnesses(wanted))
    })
}

/// Counts the state space. There is no partial result, so the call fails if its budget ends, as it
/// will on an unbounded net.
#[unsafe(no_mangle)]
pub extern "C" fn placet_symbolic_count(
    engine: Option<&placet_symbolic>,
    budget: Option<&placet_budget>,
    out: Option<&mut MaybeUninit<Box<placet_symbolic_counts>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    create(out, error, || {
        let counts = required(engine)?
            .0
            .count(&placet_budget::or_unlimited(budget))?;
        let figures: [&dyn ToString; 6] = [
            &counts.states,
            &counts.edges,
            &counts.deadlocks,
            &counts.max_in_place,
            &counts.max_per_marking,
            &counts.nodes.unwrap_or(0),
        ];
        Ok(placet_symbolic_counts(figures.map(ToString::to_string)))
    })
}

/// Answers each property, of any kind.
#[unsafe(no_mangle)]
pub extern "C" fn placet_symbolic_check(
    engine: Option<&placet_symbolic>,
    properties: Option<&placet_properties>,
    budget: Option<&placet_budget>,
    out: Option<&mut MaybeUninit<Box<placet_answers>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    create(out, error, || {
        let (engine, properties) = (&required(engine)?.0, &required(properties)?.0);
        Ok(placet_answers::new(
            engine.check(properties, &placet_budget::or_unlimited(budget)),
        ))
    })
}

/// Frees the engine.
#[unsafe(no_mangle)]
pub extern "C" fn placet_symbolic_free(engine: Option<Box<placet_symbolic>>) {
    drop(engine);
}

/// Lends one of the `PLACET_SYMBOLIC_*` figures, in decimal.
#[unsafe(no_mangle)]
pub extern "C" fn placet_symbolic_counts_get(
    counts: Option<&placet_symbolic_counts>,
    which: u32,
) -> placet_str {
    placet_str::or_empty(
        counts
            .and_then(|own| own.0.get(which as usize))
            .map(String::as_str),
    )
}

/// Frees the counts.
#[unsafe(no_mangle)]
pub extern "C" fn placet_symbolic_counts_free(counts: Option<Box<placet_symbolic_counts>>) {
    drop(counts);
}
