//! Limits, cancellation and progress.

use std::ffi::c_void;
use std::mem::MaybeUninit;
use std::time::Duration;

use crate::Result;
use crate::ffi::base::boundary::{
    UserData, bad_argument, create, guard, placet_str, read_table, required,
};
use crate::ffi::base::error::{placet_error, placet_status};
use crate::run::{Budget, CancelToken, Stop};

/// Limits on each call that it is passed to, and the means to cancel them.
pub struct placet_budget {
    budget: Budget,
    cancel: CancelToken,
}

impl placet_budget {
    pub(crate) fn or_unlimited(budget: Option<&Self>) -> Budget {
        budget.map_or_else(Budget::new, |own| own.budget.clone())
    }
}

/// [`create`] for a call that takes a budget, which has no limits if it is null.
pub(crate) fn create_within<T>(
    budget: Option<&placet_budget>,
    out: Option<&mut MaybeUninit<Box<T>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
    body: impl FnOnce(&Budget) -> Result<T>,
) -> placet_status {
    create(out, error, || body(&placet_budget::or_unlimited(budget)))
}

/// Why a run ended before its work did. Later versions may add values.
#[repr(C)]
#[derive(Clone, Copy)]
pub enum placet_stop {
    /// It did not.
    PLACET_STOP_NONE = 0,
    /// The time limit.
    PLACET_STOP_TIME = 1,
    /// The memory limit, or a refused allocation.
    PLACET_STOP_MEMORY = 2,
    /// The state limit.
    PLACET_STOP_STATES = 3,
    /// `placet_budget_cancel`, or a callback.
    PLACET_STOP_CANCELLED = 4,
}

impl From<Option<Stop>> for placet_stop {
    fn from(stop: Option<Stop>) -> Self {
        match stop {
            None => Self::PLACET_STOP_NONE,
            Some(Stop::Time) => Self::PLACET_STOP_TIME,
            Some(Stop::Memory) => Self::PLACET_STOP_MEMORY,
            Some(Stop::States) => Self::PLACET_STOP_STATES,
            Some(Stop::Cancelled) => Self::PLACET_STOP_CANCELLED,
        }
    }
}

/// Hears how far a call has come, about ten times a second.
#[repr(C)]
pub struct placet_progress_callbacks {
    /// `sizeof(placet_progress_callbacks)`.
    pub size: usize,
    /// Passed to each callback.
    pub user: *mut c_void,
    /// Called when the budget is freed or gets other callbacks. May be NULL.
    pub destroy: Option<extern "C" fn(user: *mut c_void)>,
    /// Gets what is being counted, how many there are, and the bytes in use. Any status but
    /// `PLACET_OK` cancels the budget.
    pub report:
        Option<extern "C" fn(user: *mut c_void, unit: placet_str, done: u64, memory: u64) -> i32>,
}

fn change(
    budget: Option<&mut placet_budget>,
    edit: impl FnOnce(Budget, &CancelToken) -> Budget,
) -> Result<()> {
    let own = required(budget)?;
    own.budget = edit(std::mem::take(&mut own.budget), &own.cancel);
    Ok(())
}

/// A budget without limits.
#[unsafe(no_mangle)]
pub extern "C" fn placet_budget_new() -> Box<placet_budget> {
    let cancel = CancelToken::new();
    Box::new(placet_budget {
        budget: Budget::new().cancel_token(&cancel),
        cancel,
    })
}

pub(crate) fn duration(seconds: f64) -> Result<Duration> {
    Duration::try_from_secs_f64(seconds).map_err(|why| bad_argument(why.to_string()))
}

/// Gives each call this much wall-clock time.
#[unsafe(no_mangle)]
pub extern "C" fn placet_budget_set_time_limit(
    budget: Option<&mut placet_budget>,
    seconds: f64,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    guard(error, || {
        let limit = duration(seconds)?;
        change(budget, |budget, _| budget.time_limit(limit))
    })
}

/// Limits the bytes in the tables that each call builds.
#[unsafe(no_mangle)]
pub extern "C" fn placet_budget_set_memory_limit(
    budget: Option<&mut placet_budget>,
    bytes: u64,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    guard(error, || {
        change(budget, |budget, _| budget.memory_limit(bytes))
    })
}

/// Limits the resident memory of the whole process, whoever uses it.
#[unsafe(no_mangle)]
pub extern "C" fn placet_budget_set_process_memory_limit(
    budget: Option<&mut placet_budget>,
    bytes: u64,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    guard(error, || {
        change(budget, |budget, _| budget.process_memory_limit(bytes))
    })
}

/// Limits the states, or an engine's nearest equivalent, that each call stores.
#[unsafe(no_mangle)]
pub extern "C" fn placet_budget_set_state_limit(
    budget: Option<&mut placet_budget>,
    states: u64,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    guard(error, || {
        change(budget, |budget, _| budget.state_limit(states))
    })
}

/// Reports progress to `callbacks`, on the thread of each call that uses the budget.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn placet_budget_set_progress(
    budget: Option<&mut placet_budget>,
    callbacks: *const placet_progress_callbacks,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    guard(error, || {
        // SAFETY: the caller's table is valid, and its members are pointers that may be null.
        let table = unsafe { read_table(callbacks) }?;
        let user = UserData::new(table.user, table.destroy);
        let report = required(table.report)?;
        change(budget, |budget, cancel| {
            let cancel = cancel.clone();
            budget.on_progress(move |now| {
                if report(
                    user.pointer(),
                    placet_str::new(now.unit),
                    now.done,
                    now.memory,
                ) != 0
                {
                    cancel.cancel();
                }
            })
        })
    })
}

/// Stops every call that uses the budget, now or later. Safe from any thread or signal handler.
#[unsafe(no_mangle)]
pub extern "C" fn placet_budget_cancel(budget: Option<&placet_budget>) {
    if let Some(budget) = budget {
        budget.cancel.cancel();
    }
}

/// Frees the budget.
#[unsafe(no_mangle)]
pub extern "C" fn placet_budget_free(budget: Option<Box<placet_budget>>) {
    drop(budget);
}
