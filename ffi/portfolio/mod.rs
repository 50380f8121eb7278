//! The checker, which chooses the engines.

mod model_checker;

use std::ffi::c_void;
use std::mem::MaybeUninit;

use crate::check::Checker;
use crate::ffi::base::boundary::{
    UserData, create, guard, placet_str, read_table, required, slice,
};
use crate::ffi::base::budget::placet_budget;
use crate::ffi::base::error::{placet_error, placet_status};
use crate::ffi::engines::table::engine_named;
use crate::ffi::logic::answer::{placet_answer, placet_answers, placet_properties};
use crate::ffi::logic::summary::placet_summary;
use crate::ffi::net::placet_net;
use crate::run::CancelToken;

/// Answers properties and counts states with whichever engine gets there first.
pub struct placet_checker(pub(crate) Checker);

/// Hears of each property as soon as it is decided.
#[repr(C)]
pub struct placet_answer_callbacks {
    /// `sizeof(placet_answer_callbacks)`.
    pub size: usize,
    /// Passed to each callback.
    pub user: *mut c_void,
    /// Called when the check ends. May be NULL.
    pub destroy: Option<extern "C" fn(user: *mut c_void)>,
    /// Gets the property's position, and its answer for this call only. Any status but `PLACET_OK`
    /// cancels the rest of the check.
    pub decided:
        Option<extern "C" fn(user: *mut c_void, index: usize, answer: &placet_answer) -> i32>,
}

/// A checker that works on the caller's thread.
#[unsafe(no_mangle)]
pub extern "C" fn placet_checker_new(
    net: Option<&placet_net>,
    out: Option<&mut MaybeUninit<Box<placet_checker>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    create(out, error, || {
        Ok(placet_checker(Checker::new(&required(net)?.0)))
    })
}

/// Uses up to this many threads, the caller's among them, to run engines side by side.
#[unsafe(no_mangle)]
pub extern "C" fn placet_checker_set_threads(
    checker: Option<&mut placet_checker>,
    threads: usize,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    guard(error, || {
        required(checker).map(|own| own.0 = own.0.clone().threads(threads))
    })
}

/// Whether to look for witnesses, which can take longer than the verdicts. At first it does.
#[unsafe(no_mangle)]
pub extern "C" fn placet_checker_set_witnesses(
    checker: Option<&mut placet_checker>,
    wanted: bool,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    guard(error, || {
        required(checker).map(|own| own.0 = own.0.clone().witnesses(wanted))
    })
}

/// Uses only the engines with these names: see `placet_engine_name`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn placet_checker_set_engines(
    checker: Option<&mut placet_checker>,
    names: *const placet_str,
    count: usize,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    guard(error, || {
        // SAFETY: the caller's array has `count` entries.
        let names = unsafe { slice(names, count) }?.iter().copied();
        let engines = names.map(engine_named).collect::<crate::Result<Vec<_>>>()?;
        required(checker).map(|own| own.0 = own.0.clone().engines(engines))
    })
}

/// Counts the state space and, if that completes, keeps it until the checker is freed, so that
/// later questions need no search.
#[unsafe(no_mangle)]
pub extern "C" fn placet_checker_keep_space(
    checker: Option<&placet_checker>,
    budget: Option<&placet_budget>,
    out: Option<&mut MaybeUninit<Box<placet_summary>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    create(out, error, || {
        let budget = placet_budget::or_unlimited(budget);
        required(checker)?
            .0
            .keep_space(&budget)
            .map(placet_summary::new)
    })
}

/// Counts the state space.
#[unsafe(no_mangle)]
pub extern "C" fn placet_checker_count(
    checker: Option<&placet_checker>,
    budget: Option<&placet_budget>,
    out: Option<&mut MaybeUninit<Box<placet_summary>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    create(out, error, || {
        required(checker)?
            .0
            .count(&placet_budget::or_unlimited(budget))
            .map(placet_summary::new)
    })
}

/// Answers each property. `callbacks` may be NULL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn placet_checker_check(
    checker: Option<&placet_checker>,
    properties: Option<&placet_properties>,
    callbacks: *const placet_answer_callbacks,
    budget: Option<&placet_budget>,
    out: Option<&mut MaybeUninit<Box<placet_answers>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    guard(error, || {
        // SAFETY: the caller's table is valid, and its members are integers and nullable pointers.
        let table = (!callbacks.is_null())
            .then(|| unsafe { read_table(callbacks) })
            .transpose()?;
        let listener = table.map(|table| (UserData::new(table.user, table.destroy), table.decided));
        let (checker, properties, out) = (
            &required(checker)?.0,
            &required(properties)?.0,
            required(out)?,
        );
        let cancel = CancelToken::new();
        let budget = placet_budget::or_unlimited(budget).cancel_token(&cancel);
        let answers = checker.check_each(properties, &budget, |index, answer| {
            if let Some((user, Some(decided))) = &listener
                && !cancel.is_cancelled()
                && decided(user.pointer(), index, &placet_answer::new(answer.clone())) != 0
            {
                cancel.cancel();
            }
        });
        out.write(Box::new(placet_answers::new(answers)));
        Ok(())
    })
}

/// Frees the checker.
#[unsafe(no_mangle)]
pub extern "C" fn placet_checker_free(checker: Option<Box<placet_checker>>) {
    drop(checker);
}
