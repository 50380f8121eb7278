//! Unfolding, and SAT questions on a prefix.

use std::mem::MaybeUninit;

use crate::Result;
use crate::ffi::base::boundary::{bad_argument, change, create, placet_text, required};
use crate::ffi::base::budget::{create_within, placet_budget};
use crate::ffi::base::error::{placet_error, placet_status};
use crate::ffi::engines::prefix::placet_prefix;
use crate::ffi::logic::answer::{placet_answers, placet_properties};
use crate::ffi::logic::formula::placet_formula;
use crate::ffi::net::placet_net;
use crate::unfold::{Arcs, Order, Solver, Unfolder};

/// The options for unfolding one net.
pub struct placet_unfolder(pub(super) Unfolder);

/// An incremental SAT solver over one prefix or merged process.
pub struct placet_prefix_solver(pub(super) Solver);

/// Histories are compared by their number of events alone.
pub const PLACET_UNFOLD_ORDER_SIZE: u32 = 0;
/// By size, then by the sorted word of transitions, then by that word for each Foata level.
pub const PLACET_UNFOLD_ORDER_ERV: u32 = 1;
/// As ERV, but a Foata level with fewer events is smaller whatever its word. The default.
pub const PLACET_UNFOLD_ORDER_MOLE: u32 = 2;

/// Read arcs stay. The default.
pub const PLACET_UNFOLD_ARCS_CONTEXTUAL: u32 = 0;
/// Each read arc becomes a loop that consumes and produces.
pub const PLACET_UNFOLD_ARCS_PLAIN: u32 = 1;
/// Each reader loops on its own copy of the place.
pub const PLACET_UNFOLD_ARCS_REPLICATED: u32 = 2;

fn arcs_of(arcs: u32) -> Result<Arcs> {
    match arcs {
        PLACET_UNFOLD_ARCS_CONTEXTUAL => Ok(Arcs::Contextual),
        PLACET_UNFOLD_ARCS_PLAIN => Ok(Arcs::Plain),
        PLACET_UNFOLD_ARCS_REPLICATED => Ok(Arcs::Replicated),
        _ => Err(bad_argument(format!("there is no encoding {arcs}"))),
    }
}

impl AsMut<Unfolder> for placet_unfolder {
    fn as_mut(&mut self) -> &mut Unfolder {
        &mut self.0
    }
}

/// The net with its read arcs in one of the `PLACET_UNFOLD_ARCS_*` encodings. Ids are kept.
#[unsafe(no_mangle)]
pub extern "C" fn placet_net_encode_reads(
    net: Option<&placet_net>,
    arcs: u32,
    out: Option<&mut MaybeUninit<Box<placet_net>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    create(out, error, || {
        arcs_of(arcs)?.encode(&required(net)?.0).map(placet_net)
    })
}

/// The net with a read arc wherever a transition puts back exactly what it takes. Ids are kept.
#[unsafe(no_mangle)]
pub extern "C" fn placet_net_loops_to_reads(
    net: Option<&placet_net>,
    out: Option<&mut MaybeUninit<Box<placet_net>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    create(out, error, || {
        required(net)?.0.loops_to_reads().map(placet_net)
    })
}

/// An unfolder of `net` with the default options.
#[unsafe(no_mangle)]
pub extern "C" fn placet_unfolder_new(
    net: Option<&placet_net>,
    out: Option<&mut MaybeUninit<Box<placet_unfolder>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    create(out, error, || {
        Ok(placet_unfolder(Unfolder::new(&required(net)?.0)))
    })
}

/// Chooses one of the `PLACET_UNFOLD_ORDER_*` orders.
#[unsafe(no_mangle)]
pub extern "C" fn placet_unfolder_set_order(
    unfolder: Option<&mut placet_unfolder>,
    order: u32,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    change(unfolder, error, |own| {
        let order = match order {
            PLACET_UNFOLD_ORDER_SIZE => Order::Size,
            PLACET_UNFOLD_ORDER_ERV => Order::Erv,
            PLACET_UNFOLD_ORDER_MOLE => Order::Mole,
            _ => return Err(bad_argument(format!("there is no order {order}"))),
        };
        Ok(own.order(order))
    })
}

/// Chooses one of the `PLACET_UNFOLD_ARCS_*` encodings.
#[unsafe(no_mangle)]
pub extern "C" fn placet_unfolder_set_arcs(
    unfolder: Option<&mut placet_unfolder>,
    arcs: u32,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    change(unfolder, error, |own| Ok(own.arcs(arcs_of(arcs)?)))
}

/// Turns loops into read arcs before the encoding is applied.
#[unsafe(no_mangle)]
pub extern "C" fn placet_unfolder_set_loops_as_reads(
    unfolder: Option<&mut placet_unfolder>,
    convert: bool,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    change(unfolder, error, |own| Ok(own.loops_as_reads(convert)))
}

/// Builds the prefix, or as much of it as the budget allows. For a net that is not 1-safe, the
/// error has the place and a trace.
#[unsafe(no_mangle)]
pub extern "C" fn placet_unfolder_unfold(
    unfolder: Option<&placet_unfolder>,
    budget: Option<&placet_budget>,
    out: Option<&mut MaybeUninit<Box<placet_prefix>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    create_within(budget, out, error, |budget| {
        required(unfolder)?.0.unfold(budget).map(placet_prefix)
    })
}

/// Unfolds once and answers each property.
#[unsafe(no_mangle)]
pub extern "C" fn placet_unfolder_check(
    unfolder: Option<&placet_unfolder>,
    properties: Option<&placet_properties>,
    budget: Option<&placet_budget>,
    out: Option<&mut MaybeUninit<Box<placet_answers>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    create_within(budget, out, error, |budget| {
        Ok(placet_answers::new(
            required(unfolder)?
                .0
                .check(&required(properties)?.0, budget),
        ))
    })
}

/// Frees the unfolder.
#[unsafe(no_mangle)]
pub extern "C" fn placet_unfolder_free(unfolder: Option<Box<placet_unfolder>>) {
    drop(unfolder);
}

/// A solver for questions on the markings that the prefix represents.
#[unsafe(no_mangle)]
pub extern "C" fn placet_prefix_solver_new(
    prefix: Option<&placet_prefix>,
    out: Option<&mut MaybeUninit<Box<placet_prefix_solver>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    create(out, error, || {
        Ok(placet_prefix_solver(required(prefix)?.0.solver()))
    })
}

/// Answers each property, and keeps what it learns for the next call. A prefix that is not
/// complete can show that a marking is reachable, but never that it is not.
#[unsafe(no_mangle)]
pub extern "C" fn placet_prefix_solver_check(
    solver: Option<&mut placet_prefix_solver>,
    properties: Option<&placet_properties>,
    budget: Option<&placet_budget>,
    out: Option<&mut MaybeUninit<Box<placet_answers>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    create_within(budget, out, error, |budget| {
        Ok(placet_answers::new(
            required(solver)?.0.check(&required(properties)?.0, budget),
        ))
    })
}

/// A DIMACS formula that is satisfiable exactly if the prefix has a marking that satisfies `goal`.
#[unsafe(no_mangle)]
pub extern "C" fn placet_prefix_solver_dimacs(
    solver: Option<&placet_prefix_solver>,
    goal: Option<&placet_formula>,
    budget: Option<&placet_budget>,
    out: Option<&mut MaybeUninit<Box<placet_text>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    create_within(budget, out, error, |budget| {
        let mut text = Vec::new();
        required(solver)?
            .0
            .write_dimacs(&required(goal)?.0, &mut text, budget)?;
        Ok(placet_text(String::from_utf8_lossy(&text).into_owned()))
    })
}

/// Frees the solver.
#[unsafe(no_mangle)]
pub extern "C" fn placet_prefix_solver_free(solver: Option<Box<placet_prefix_solver>>) {
    drop(solver);
}
