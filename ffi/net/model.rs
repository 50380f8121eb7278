//! The next-state interface, as another model checker calls it.

use std::ffi::c_void;
use std::mem::MaybeUninit;
use std::sync::Arc;

use crate::Result;
use crate::explore::{Model, NetModel, check_model};
use crate::ffi::base::boundary::{
    bad_argument, create, go_on, guard, placet_text, produce, required, slice, slice_mut, within,
};
use crate::ffi::base::budget::placet_budget;
use crate::ffi::base::error::{placet_error, placet_status};
use crate::ffi::graph::placet_indexes;
use crate::ffi::net::placet_net;

/// A model whose states are vectors of slots, and whose steps are sorted into groups.
#[derive(Clone)]
pub struct placet_model {
    pub(crate) model: Arc<dyn Model + Send>,
    pub(crate) thread_safe: bool,
}

impl placet_model {
    fn group(&self, group: usize) -> Result<usize> {
        within(group, self.model.group_count(), "group")
    }

    fn label(&self, label: usize) -> Result<usize> {
        within(label, self.model.label_count(), "label")
    }

    fn state_length(&self, len: usize) -> Result<usize> {
        match self.model.slot_count() {
            slots if slots == len => Ok(len),
            slots => Err(bad_argument(format!(
                "the state has {len} slots, not {slots}"
            ))),
        }
    }
}

/// Gets one successor, for this call only, and the group of the step. Returns `PLACET_OK` for the
/// next, or `PLACET_STOPPED` for no more. Any other status is a failure.
pub type placet_emit =
    Option<unsafe extern "C" fn(context: *mut c_void, group: usize, next: *const u64) -> i32>;

/// A net as a model. Each transition is a group. The slots are the places, and then the values of
/// any variables in two's complement. The labels are the transitions' guards: a range of tokens in
/// one place, or a part of a guard. A net with times is refused.
#[unsafe(no_mangle)]
pub extern "C" fn placet_model_of_net(
    net: Option<&placet_net>,
    out: Option<&mut MaybeUninit<Box<placet_model>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    create(out, error, || {
        Ok(placet_model {
            model: Arc::new(NetModel::new(&required(net)?.0)?),
            thread_safe: true,
        })
    })
}

/// The length of a state.
#[unsafe(no_mangle)]
pub extern "C" fn placet_model_slot_count(model: Option<&placet_model>) -> usize {
    model.map_or(0, |own| own.model.slot_count())
}

/// The number of groups.
#[unsafe(no_mangle)]
pub extern "C" fn placet_model_group_count(model: Option<&placet_model>) -> usize {
    model.map_or(0, |own| own.model.group_count())
}

/// What people call the slot.
#[unsafe(no_mangle)]
pub extern "C" fn placet_model_slot_name(
    model: Option<&placet_model>,
    slot: usize,
    out: Option<&mut MaybeUninit<Box<placet_text>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    create(out, error, || {
        let model = &required(model)?.model;
        Ok(placet_text(model.slot_name(within(
            slot,
            model.slot_count(),
            "slot",
        )?)))
    })
}

/// What people call the group.
#[unsafe(no_mangle)]
pub extern "C" fn placet_model_group_name(
    model: Option<&placet_model>,
    group: usize,
    out: Option<&mut MaybeUninit<Box<placet_text>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    create(out, error, || {
        let own = required(model)?;
        Ok(placet_text(own.model.group_name(own.group(group)?)))
    })
}

/// The slots that decide which steps the group has and what they write, in order.
#[unsafe(no_mangle)]
pub extern "C" fn placet_model_reads(
    model: Option<&placet_model>,
    group: usize,
    out: Option<&mut MaybeUninit<Box<placet_indexes>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    create(out, error, || {
        let own = required(model)?;
        Ok(placet_indexes(own.model.reads(own.group(group)?)))
    })
}

/// The slots that a step of the group may change, in order. One that is not also read is
/// overwritten by every step.
#[unsafe(no_mangle)]
pub extern "C" fn placet_model_writes(
    model: Option<&placet_model>,
    group: usize,
    out: Option<&mut MaybeUninit<Box<placet_indexes>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    create(out, error, || {
        let own = required(model)?;
        Ok(placet_indexes(own.model.writes(own.group(group)?)))
    })
}

/// The number of labels, which are conditions on a state.
#[unsafe(no_mangle)]
pub extern "C" fn placet_model_label_count(model: Option<&placet_model>) -> usize {
    model.map_or(0, |own| own.model.label_count())
}

/// What people and formulas call the label.
#[unsafe(no_mangle)]
pub extern "C" fn placet_model_label_name(
    model: Option<&placet_model>,
    label: usize,
    out: Option<&mut MaybeUninit<Box<placet_text>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    create(out, error, || {
        let own = required(model)?;
        Ok(placet_text(own.model.label_name(own.label(label)?)))
    })
}

/// The slots that decide whether the label holds, in order.
#[unsafe(no_mangle)]
pub extern "C" fn placet_model_label_reads(
    model: Option<&placet_model>,
    label: usize,
    out: Option<&mut MaybeUninit<Box<placet_indexes>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    create(out, error, || {
        let own = required(model)?;
        Ok(placet_indexes(own.model.label_reads(own.label(label)?)))
    })
}

/// Labels that all hold wherever the group has a step. In a net it has one wherever they all do.
#[unsafe(no_mangle)]
pub extern "C" fn placet_model_guards(
    model: Option<&placet_model>,
    group: usize,
    out: Option<&mut MaybeUninit<Box<placet_indexes>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    create(out, error, || {
        let own = required(model)?;
        Ok(placet_indexes(own.model.guards(own.group(group)?)))
    })
}

/// Whether the label holds in `state`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn placet_model_label(
    model: Option<&placet_model>,
    label: usize,
    state: *const u64,
    len: usize,
    out: Option<&mut MaybeUninit<bool>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    produce(out, error, || {
        let own = required(model)?;
        // SAFETY: the caller's array has `len` entries.
        let state = unsafe { slice(state, own.state_length(len)?) }?;
        own.model.label(own.label(label)?, state)
    })
}

/// Stores the initial state in `state`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn placet_model_initial_state(
    model: Option<&placet_model>,
    state: *mut u64,
    len: usize,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    guard(error, || {
        let own = required(model)?;
        // SAFETY: the caller's array has `len` entries.
        let state = unsafe { slice_mut(state, own.state_length(len)?) }?;
        state.copy_from_slice(&own.model.initial_state()?);
        Ok(())
    })
}

/// # Safety
/// `state` has `len` entries, and `emit` accepts `context`.
unsafe fn emit_successors(
    own: &placet_model,
    group: Option<usize>,
    (state, len): (*const u64, usize),
    (emit, context): (placet_emit, *mut c_void),
) -> Result<()> {
    let (emit, mut failure) = (required(emit)?, Ok(()));
    // SAFETY: by this function's contract.
    let state = unsafe { slice(state, own.state_length(len)?) }?;
    let mut pass = |group: usize, next: &[u64]| {
        // SAFETY: by this function's contract; `next` is a whole state.
        let status = unsafe { emit(context, group, next.as_ptr()) };
        go_on(status, "emit", &mut failure)
    };
    let _ = match group {
        Some(group) => own
            .model
            .successors(own.group(group)?, state, &mut |next| pass(group, next))?,
        None => own.model.all_successors(state, &mut pass)?,
    };
    failure
}

/// Calls `emit` with each successor of `state` by a step of `group`. It succeeds too if `emit` asks
/// to stop.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn placet_model_successors(
    model: Option<&placet_model>,
    group: usize,
    state: *const u64,
    len: usize,
    emit: placet_emit,
    context: *mut c_void,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    // SAFETY: the caller's array has `len` entries, and its function expects its context.
    guard(error, || unsafe {
        emit_successors(required(model)?, Some(group), (state, len), (emit, context))
    })
}

/// The same for every group in order, and faster than one by one.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn placet_model_all_successors(
    model: Option<&placet_model>,
    state: *const u64,
    len: usize,
    emit: placet_emit,
    context: *mut c_void,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    // SAFETY: the caller's array has `len` entries, and its function expects its context.
    guard(error, || unsafe {
        emit_successors(required(model)?, None, (state, len), (emit, context))
    })
}

/// Tests the model on its first 10,000 states. If its successors vary, do not stop when asked, or
/// break its dependencies, the status is `PLACET_ERROR_CALLBACK`.
#[unsafe(no_mangle)]
pub extern "C" fn placet_model_check(
    model: Option<&placet_model>,
    budget: Option<&placet_budget>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    guard(error, || {
        check_model(
            &*required(model)?.model,
            &placet_budget::or_unlimited(budget),
        )
    })
}

/// Frees the model.
#[unsafe(no_mangle)]
pub extern "C" fn placet_model_free(model: Option<Box<placet_model>>) {
    drop(model);
}
