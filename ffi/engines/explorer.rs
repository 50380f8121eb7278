//! The explicit explorer and its visitors.

use std::ffi::c_void;
use std::mem::MaybeUninit;

use crate::Result;
use crate::explore::{Explorer, Order, Scheme, State};
use crate::ffi::base::boundary::{
    UserData, bad_argument, create, go_on, guard, produce, read_table, required, within,
};
use crate::ffi::base::budget::{create_within, placet_budget};
use crate::ffi::base::error::{placet_error, placet_status};
use crate::ffi::engines::encoding::placet_encoding;
use crate::ffi::graph::placet_graph;
use crate::ffi::logic::answer::{placet_answers, placet_properties};
use crate::ffi::logic::summary::placet_summary;
use crate::ffi::net::placet_net;
use crate::ffi::net::trace::placet_trace;

/// Lists the reachable markings of a net, one by one.
pub struct placet_explorer {
    explorer: Explorer,
    /// Whether its encoding must stay on the caller's thread.
    confined: bool,
}

impl placet_explorer {
    fn change(
        own: Option<&mut Self>,
        edit: impl FnOnce(Explorer) -> Explorer,
    ) -> Result<&mut Self> {
        let own = required(own)?;
        own.explorer = edit(own.explorer.clone());
        Ok(own)
    }

    fn ready(own: Option<&Self>) -> Result<Explorer> {
        let own = required(own)?;
        let explorer = own.explorer.clone();
        Ok(if own.confined {
            explorer.threads(1)
        } else {
            explorer
        })
    }
}

/// Packed for short markings, and a tree for long ones. The default.
pub const PLACET_ENCODING_AUTO: u32 = 0;
/// One bit for each place.
pub const PLACET_ENCODING_BIT: u32 = 1;
/// One byte for each place.
pub const PLACET_ENCODING_BYTE: u32 = 2;
/// 31 bits for each place.
pub const PLACET_ENCODING_WORD: u32 = 3;
/// Fields sized from place invariants, and widened when they overflow.
pub const PLACET_ENCODING_PACKED: u32 = 4;
/// Packed markings cut into pieces, each of which is stored once.
pub const PLACET_ENCODING_TREE: u32 = 5;

/// Expand the oldest waiting state first. The default.
pub const PLACET_SEARCH_BREADTH_FIRST: u32 = 0;
/// Expand the newest waiting state first.
pub const PLACET_SEARCH_DEPTH_FIRST: u32 = 1;

pub(crate) fn search_order(order: u32) -> Result<Order> {
    match order {
        PLACET_SEARCH_BREADTH_FIRST => Ok(Order::BreadthFirst),
        PLACET_SEARCH_DEPTH_FIRST => Ok(Order::DepthFirst),
        _ => Err(bad_argument(format!("there is no search order {order}"))),
    }
}

/// An explorer that goes breadth first on the caller's thread, and chooses its own encoding.
#[unsafe(no_mangle)]
pub extern "C" fn placet_explorer_new(
    net: Option<&placet_net>,
    out: Option<&mut MaybeUninit<Box<placet_explorer>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    create(out, error, || {
        Ok(placet_explorer {
            explorer: Explorer::new(&required(net)?.0),
            confined: false,
        })
    })
}

/// Sets the order of the search to one of `PLACET_SEARCH_*`.
#[unsafe(no_mangle)]
pub extern "C" fn placet_explorer_set_order(
    explorer: Option<&mut placet_explorer>,
    order: u32,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    guard(error, || {
        let order = search_order(order)?;
        placet_explorer::change(explorer, |explorer| explorer.order(order)).map(drop)
    })
}

/// Uses up to this many threads, unless a callback that is not thread-safe takes part.
#[unsafe(no_mangle)]
pub extern "C" fn placet_explorer_set_threads(
    explorer: Option<&mut placet_explorer>,
    threads: usize,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    guard(error, || {
        placet_explorer::change(explorer, |explorer| explorer.threads(threads)).map(drop)
    })
}

/// Stores markings in one of `PLACET_ENCODING_*`. If a bit, a byte or a word overflows, the search
/// fails with the place and a trace.
#[unsafe(no_mangle)]
pub extern "C" fn placet_explorer_set_encoding(
    explorer: Option<&mut placet_explorer>,
    encoding: u32,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    guard(error, || {
        let scheme = match encoding {
            PLACET_ENCODING_AUTO => Scheme::Auto,
            PLACET_ENCODING_BIT => Scheme::Bit,
            PLACET_ENCODING_BYTE => Scheme::Byte,
            PLACET_ENCODING_WORD => Scheme::Word,
            PLACET_ENCODING_PACKED => Scheme::Packed,
            PLACET_ENCODING_TREE => Scheme::Tree,
            _ => return Err(bad_argument(format!("there is no encoding {encoding}"))),
        };
        placet_explorer::change(explorer, |explorer| explorer.encoding(scheme))?.confined = false;
        Ok(())
    })
}

/// Stores markings in the caller's own encoding, which the explorer keeps alive.
#[unsafe(no_mangle)]
pub extern "C" fn placet_explorer_set_custom_encoding(
    explorer: Option<&mut placet_explorer>,
    encoding: Option<&placet_encoding>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    guard(error, || {
        let encoding = required(encoding)?;
        let own = placet_explorer::change(explorer, |explorer| {
            explorer.custom_encoding(encoding.shared())
        })?;
        own.confined = !encoding.is_thread_safe();
        Ok(())
    })
}

/// Skips the watch for unboundedness. An unbounded net then runs until the budget ends.
#[unsafe(no_mangle)]
pub extern "C" fn placet_explorer_set_assume_bounded(
    explorer: Option<&mut placet_explorer>,
    assume: bool,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    guard(error, || {
        placet_explorer::change(explorer, |explorer| explorer.assume_bounded(assume)).map(drop)
    })
}

/// Counts states and edges, and keeps neither.
#[unsafe(no_mangle)]
pub extern "C" fn placet_explorer_count(
    explorer: Option<&placet_explorer>,
    budget: Option<&placet_budget>,
    out: Option<&mut MaybeUninit<Box<placet_summary>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    create_within(budget, out, error, |budget| {
        placet_explorer::ready(explorer)?
            .count(budget)
            .map(placet_summary::new)
    })
}

/// Keeps every state and edge. Unless `summary` is NULL, it gets a handle that says how the search
/// ended.
#[unsafe(no_mangle)]
pub extern "C" fn placet_explorer_graph(
    explorer: Option<&placet_explorer>,
    budget: Option<&placet_budget>,
    out: Option<&mut MaybeUninit<Box<placet_graph>>>,
    summary: Option<&mut MaybeUninit<Box<placet_summary>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    create_within(budget, out, error, |budget| {
        let (graph, ending) = placet_explorer::ready(explorer)?.graph(budget)?;
        if let Some(summary) = summary {
            summary.write(Box::new(placet_summary::new(ending)));
        }
        Ok(placet_graph::new(graph))
    })
}

/// Answers each property, with a replayed witness where there is one.
#[unsafe(no_mangle)]
pub extern "C" fn placet_explorer_check(
    explorer: Option<&placet_explorer>,
    properties: Option<&placet_properties>,
    budget: Option<&placet_budget>,
    out: Option<&mut MaybeUninit<Box<placet_answers>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    create(out, error, || {
        let (explorer, budget) = (
            placet_explorer::ready(explorer)?,
            placet_budget::or_unlimited(budget),
        );
        Ok(placet_answers::new(
            explorer.check(&required(properties)?.0, &budget),
        ))
    })
}

/// A reachable marking, lent to a visitor for one call.
pub struct placet_state<'a>(&'a State<'a>);

/// Lends the tokens in each place.
#[unsafe(no_mangle)]
pub extern "C" fn placet_state_marking(state: Option<&placet_state>) -> *const u64 {
    state.map_or(std::ptr::null(), |state| state.0.marking().as_ptr())
}

/// The number of transitions that can fire.
#[unsafe(no_mangle)]
pub extern "C" fn placet_state_enabled_count(state: Option<&placet_state>) -> usize {
    state.map_or(0, |state| state.0.enabled().len())
}

/// One of the transitions that can fire, which are in order.
#[unsafe(no_mangle)]
pub extern "C" fn placet_state_enabled(
    state: Option<&placet_state>,
    index: usize,
    out: Option<&mut MaybeUninit<usize>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    produce(out, error, || {
        let enabled = required(state)?.0.enabled();
        Ok(enabled[within(index, enabled.len(), "enabled transition")?].index())
    })
}

/// The firings by which the search came here.
#[unsafe(no_mangle)]
pub extern "C" fn placet_state_trace(
    state: Option<&placet_state>,
    out: Option<&mut MaybeUninit<Box<placet_trace>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    create(out, error, || {
        Ok(placet_trace::new(&required(state)?.0.trace()))
    })
}

/// Sees each reachable marking once.
#[repr(C)]
pub struct placet_visitor {
    /// `sizeof(placet_visitor)`.
    pub size: usize,
    /// Passed to each callback.
    pub user: *mut c_void,
    /// Called when the search ends. May be NULL.
    pub destroy: Option<extern "C" fn(user: *mut c_void)>,
    /// Returns `PLACET_OK` to go on, or `PLACET_STOPPED` to end the search. Any other status fails it.
    pub visit: Option<extern "C" fn(user: *mut c_void, state: &placet_state) -> i32>,
    /// Not 0 if `visit` may be called from any thread. The calls still come one at a time.
    pub thread_safe: usize,
}

/// Shows each reachable marking to `visitor`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn placet_explorer_visit(
    explorer: Option<&placet_explorer>,
    visitor: *const placet_visitor,
    budget: Option<&placet_budget>,
    out: Option<&mut MaybeUninit<Box<placet_summary>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    guard(error, || {
        // SAFETY: the caller's table is valid, and its members are integers and nullable pointers.
        let table = unsafe { read_table(visitor) }?;
        let user = UserData::new(table.user, table.destroy);
        let (explorer, visit, out) = (
            placet_explorer::ready(explorer)?,
            required(table.visit)?,
            required(out)?,
        );
        let explorer = if table.thread_safe == 0 {
            explorer.threads(1)
        } else {
            explorer
        };
        let mut failure = Ok(());
        let summary = explorer.visit(&placet_budget::or_unlimited(budget), |state| {
            go_on(
                visit(user.pointer(), &placet_state(state)),
                "visit",
                &mut failure,
            )
        })?;
        failure?;
        out.write(Box::new(placet_summary::new(summary)));
        Ok(())
    })
}

/// Frees the explorer.
#[unsafe(no_mangle)]
pub extern "C" fn placet_explorer_free(explorer: Option<Box<placet_explorer>>) {
    drop(explorer);
}
