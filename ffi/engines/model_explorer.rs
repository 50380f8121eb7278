//! Searching any model of the next-state interface.

use std::ffi::c_void;
use std::mem::MaybeUninit;

use crate::explore::{ModelExplorer, ModelPath, ModelState, Order};
use crate::ffi::base::boundary::{UserData, create, go_on, guard, offer, read_table, required};
use crate::ffi::base::budget::placet_budget;
use crate::ffi::base::error::{placet_error, placet_status};
use crate::ffi::engines::explorer::search_order;
use crate::ffi::logic::summary::placet_summary;
use crate::ffi::net::model::placet_model;

/// Lists the reachable states of a model. In its summaries a slot counts as a place, and a value as
/// tokens. An infinite model runs until the budget ends.
pub struct placet_model_explorer {
    model: placet_model,
    order: Order,
    threads: usize,
}

impl placet_model_explorer {
    fn ready(&self, thread_safe: bool) -> ModelExplorer<'_> {
        let shared = thread_safe && self.model.thread_safe;
        ModelExplorer::new(&*self.model.model)
            .order(self.order)
            .threads(if shared { self.threads } else { 1 })
    }
}

/// A reachable state of a model, lent to a visitor for one call.
pub struct placet_model_state<'a>(&'a ModelState<'a>);

/// A run of a model from its initial state.
pub struct placet_model_path(pub(crate) ModelPath);

/// Sees each reachable state of a model once.
#[repr(C)]
pub struct placet_model_visitor {
    /// `sizeof(placet_model_visitor)`.
    pub size: usize,
    /// Passed to each callback.
    pub user: *mut c_void,
    /// Called when the search ends. May be NULL.
    pub destroy: Option<extern "C" fn(user: *mut c_void)>,
    /// Returns `PLACET_OK` to go on, or `PLACET_STOPPED` to end the search. Any other status fails it.
    pub visit: Option<extern "C" fn(user: *mut c_void, state: &placet_model_state) -> i32>,
    /// Not 0 if `visit` may be called from any thread. The calls still come one at a time.
    pub thread_safe: usize,
}

/// An explorer that goes breadth first on the caller's thread.
#[unsafe(no_mangle)]
pub extern "C" fn placet_model_explorer_new(
    model: Option<&placet_model>,
    out: Option<&mut MaybeUninit<Box<placet_model_explorer>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    create(out, error, || {
        Ok(placet_model_explorer {
            model: required(model)?.clone(),
            order: Order::default(),
            threads: 1,
        })
    })
}

/// Sets the order of the search to one of `PLACET_SEARCH_*`.
#[unsafe(no_mangle)]
pub extern "C" fn placet_model_explorer_set_order(
    explorer: Option<&mut placet_model_explorer>,
    order: u32,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    guard(error, || {
        required(explorer)?.order = search_order(order)?;
        Ok(())
    })
}

/// Uses up to this many threads, unless a callback that is not thread-safe takes part.
#[unsafe(no_mangle)]
pub extern "C" fn placet_model_explorer_set_threads(
    explorer: Option<&mut placet_model_explorer>,
    threads: usize,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    guard(error, || {
        required(explorer).map(|own| own.threads = threads)
    })
}

/// Counts states and edges, and keeps neither.
#[unsafe(no_mangle)]
pub extern "C" fn placet_model_explorer_count(
    explorer: Option<&placet_model_explorer>,
    budget: Option<&placet_budget>,
    out: Option<&mut MaybeUninit<Box<placet_summary>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    create(out, error, || {
        let budget = placet_budget::or_unlimited(budget);
        required(explorer)?
            .ready(true)
            .count(&budget)
            .map(placet_summary::new)
    })
}

/// Shows each reachable state to `visitor`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn placet_model_explorer_visit(
    explorer: Option<&placet_model_explorer>,
    visitor: *const placet_model_visitor,
    budget: Option<&placet_budget>,
    out: Option<&mut MaybeUninit<Box<placet_summary>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    guard(error, || {
        // SAFETY: the caller's table is valid, and its members are integers and nullable pointers.
        let table = unsafe { read_table(visitor) }?;
        let user = UserData::new(table.user, table.destroy);
        let explorer = required(explorer)?.ready(table.thread_safe != 0);
        let (visit, out, mut failure) = (required(table.visit)?, required(out)?, Ok(()));
        let summary = explorer.visit(&placet_budget::or_unlimited(budget), |state| {
            go_on(
                visit(user.pointer(), &placet_model_state(state)),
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
pub extern "C" fn placet_model_explorer_free(explorer: Option<Box<placet_model_explorer>>) {
    drop(explorer);
}

/// Lends the value in each slot.
#[unsafe(no_mangle)]
pub extern "C" fn placet_model_state_slots(state: Option<&placet_model_state>) -> *const u64 {
    state.map_or(std::ptr::null(), |state| state.0.slots().as_ptr())
}

/// The number of steps that leave the state.
#[unsafe(no_mangle)]
pub extern "C" fn placet_model_state_successor_count(state: Option<&placet_model_state>) -> usize {
    state.map_or(0, |state| state.0.successor_count())
}

/// The steps by which the search came here, replayed on the model.
#[unsafe(no_mangle)]
pub extern "C" fn placet_model_state_path(
    state: Option<&placet_model_state>,
    out: Option<&mut MaybeUninit<Box<placet_model_path>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    create(out, error, || {
        required(state)?.0.path().map(placet_model_path)
    })
}

/// The number of steps.
#[unsafe(no_mangle)]
pub extern "C" fn placet_model_path_length(path: Option<&placet_model_path>) -> usize {
    path.map_or(0, |path| path.0.groups().len())
}

/// Lends the group of each step.
#[unsafe(no_mangle)]
pub extern "C" fn placet_model_path_groups(path: Option<&placet_model_path>) -> *const usize {
    path.map_or(std::ptr::null(), |path| path.0.groups().as_ptr())
}

/// Lends the state after this many steps, or NULL.
#[unsafe(no_mangle)]
pub extern "C" fn placet_model_path_state(
    path: Option<&placet_model_path>,
    steps: usize,
) -> *const u64 {
    path.and_then(|path| path.0.state(steps))
        .map_or(std::ptr::null(), <[u64]>::as_ptr)
}

/// Whether the path ends in a part that repeats. If so its first position is stored in `start`; if
/// that is the length, the last state has no step.
#[unsafe(no_mangle)]
pub extern "C" fn placet_model_path_loop_start(
    path: Option<&placet_model_path>,
    start: Option<&mut MaybeUninit<usize>>,
) -> bool {
    offer(path.and_then(|path| path.0.loop_start()), start)
}

/// Frees a path that a call returned through `out`, never one that was lent.
#[unsafe(no_mangle)]
pub extern "C" fn placet_model_path_free(path: Option<Box<placet_model_path>>) {
    drop(path);
}
