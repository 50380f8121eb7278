//! Decision diagrams.

use std::mem::MaybeUninit;

use crate::PlaceId;
use crate::diagram::Symbolic;
use crate::ffi::base::boundary::{create, guard, required, slice};
use crate::ffi::base::budget::{create_within, placet_budget};
use crate::ffi::base::error::{placet_error, placet_status};
use crate::ffi::logic::answer::{placet_answers, placet_properties};
use crate::ffi::logic::summary::placet_summary;
use crate::ffi::net::placet_net;

/// The options for analysing one bounded net on decision diagrams.
pub struct placet_symbolic(Symbolic);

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
    out: Option<&mut MaybeUninit<Box<placet_summary>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    create_within(budget, out, error, |budget| {
        required(engine)?.0.count(budget).map(placet_summary::new)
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
    create_within(budget, out, error, |budget| {
        let (engine, properties) = (&required(engine)?.0, &required(properties)?.0);
        Ok(placet_answers::new(engine.check(properties, budget)))
    })
}

/// Frees the engine.
#[unsafe(no_mangle)]
pub extern "C" fn placet_symbolic_free(engine: Option<Box<placet_symbolic>>) {
    drop(engine);
}
