//! Models that are written in C.

use std::ffi::c_void;
use std::mem::MaybeUninit;
use std::ops::ControlFlow;
use std::sync::Arc;

use crate::explore::Model;
use crate::ffi::base::boundary::{
    UserData, callback_result, guard, placet_str, read_table, required, slice,
};
use crate::ffi::base::error::{placet_error, placet_status};
use crate::ffi::net::model::{placet_emit, placet_model};
use crate::{Error, ErrorKind, Result};

const MOST_SLOTS: usize = 1 << 24;

/// A host's own next-state function. Each callback gives the same result for the same arguments.
#[repr(C)]
pub struct placet_model_callbacks {
    /// `sizeof(placet_model_callbacks)`.
    pub size: usize,
    /// Passed to each callback.
    pub user: *mut c_void,
    /// Called when the model and every explorer of it are freed. May be NULL.
    pub destroy: Option<extern "C" fn(user: *mut c_void)>,
    /// The length of a state, at most 2^24.
    pub slot_count: usize,
    /// The number of groups, at most 2^24.
    pub group_count: usize,
    /// Writes the initial state to `state`, which starts as zeros.
    pub initial_state: Option<extern "C" fn(user: *mut c_void, state: *mut u64) -> i32>,
    /// Calls `emit(context, group, next)` for each successor by a step of `group`, on this thread.
    /// If that gives a status other than `PLACET_OK`, returns the status at once.
    pub successors: Option<
        extern "C" fn(
            user: *mut c_void,
            group: usize,
            state: *const u64,
            emit: placet_emit,
            context: *mut c_void,
        ) -> i32,
    >,
    /// Lends the name of a slot until the next callback. May be NULL.
    pub slot_name: Option<extern "C" fn(user: *mut c_void, slot: usize) -> placet_str>,
    /// Lends the name of a group until the next callback. May be NULL.
    pub group_name: Option<extern "C" fn(user: *mut c_void, group: usize) -> placet_str>,
    /// Whether the slot helps to decide the group's steps or what they write. If NULL, all do.
    pub reads: Option<extern "C" fn(user: *mut c_void, group: usize, slot: usize) -> bool>,
    /// Whether a step of the group may change the slot. If NULL, any may change.
    pub writes: Option<extern "C" fn(user: *mut c_void, group: usize, slot: usize) -> bool>,
    /// Not 0 if several threads may call these at once.
    pub thread_safe: usize,
    /// The number of labels, at most 2^24. A label is a condition on a state, which formulas can name.
    pub label_count: usize,
    /// Stores in `holds` whether the label holds in `state`. May be NULL if there is no label.
    pub label: Option<
        extern "C" fn(user: *mut c_void, label: usize, state: *const u64, holds: *mut bool) -> i32,
    >,
    /// Lends the name of a label until the next callback. May be NULL.
    pub label_name: Option<extern "C" fn(user: *mut c_void, label: usize) -> placet_str>,
    /// Whether the slot helps to decide if the label holds. If NULL, all do.
    pub label_reads: Option<extern "C" fn(user: *mut c_void, label: usize, slot: usize) -> bool>,
    /// Whether the label holds wherever the group has a step, which helps stubborn sets. May be NULL.
    pub is_guard: Option<extern "C" fn(user: *mut c_void, group: usize, label: usize) -> bool>,
}

type Naming = Option<extern "C" fn(*mut c_void, usize) -> placet_str>;
type Dependency = Option<extern "C" fn(*mut c_void, usize, usize) -> bool>;

struct Foreign {
    user: UserData,
    slots: usize,
    groups: usize,
    initial_state: extern "C" fn(*mut c_void, *mut u64) -> i32,
    successors: extern "C" fn(*mut c_void, usize, *const u64, placet_emit, *mut c_void) -> i32,
    slot_name: Naming,
    group_name: Naming,
    reads: Dependency,
    writes: Dependency,
    labels: usize,
    label: Option<extern "C" fn(*mut c_void, usize, *const u64, *mut bool) -> i32>,
    label_name: Naming,
    label_reads: Dependency,
    is_guard: Dependency,
}

/// The `context` of a call of `successors`.
struct Receiver<'a> {
    emit: &'a mut dyn FnMut(&[u64]) -> ControlFlow<()>,
    slots: usize,
    stopped: bool,
    /// Whether the host passed no state, or went on after it was told to stop.
    misused: bool,
}

unsafe extern "C" fn receive(context: *mut c_void, _group: usize, next: *const u64) -> i32 {
    // SAFETY: the host passes back the context that it was given, during that call.
    let Some(receiver) = (unsafe { context.cast::<Receiver>().as_mut() }) else {
        return placet_status::PLACET_ERROR_INVALID as i32;
    };
    // SAFETY: the host passes a whole state.
    match unsafe { slice(next, receiver.slots) } {
        Ok(next) if !receiver.stopped => receiver.stopped = (receiver.emit)(next).is_break(),
        _ => (receiver.stopped, receiver.misused) = (true, true),
    }
    if receiver.stopped {
        placet_status::PLACET_STOPPED as i32
    } else {
        placet_status::PLACET_OK as i32
    }
}

impl Foreign {
    fn name(&self, callback: Naming, kind: &str, index: usize) -> String {
        let name = callback.map(|callback| callback(self.user.pointer(), index));
        let text = name.as_ref().and_then(|name| name.text().ok());
        text.map_or_else(|| format!("{kind}{index}"), str::to_owned)
    }

    fn slots_where(&self, callback: Dependency, group: usize) -> Vec<usize> {
        let depends = |&slot: &usize| {
            callback.is_none_or(|depends| depends(self.user.pointer(), group, slot))
        };
        (0..self.slots).filter(depends).collect()
    }
}

impl Model for Foreign {
    fn slot_count(&self) -> usize {
        self.slots
    }

    fn group_count(&self) -> usize {
        self.groups
    }

    fn initial_state(&self) -> Result<Vec<u64>> {
        let mut state = vec![0; self.slots];
        let status = (self.initial_state)(self.user.pointer(), state.as_mut_ptr());
        callback_result(status, "initial_state").map(|()| state)
    }

    fn successors(
        &self,
        group: usize,
        state: &[u64],
        emit: &mut dyn FnMut(&[u64]) -> ControlFlow<()>,
    ) -> Result<ControlFlow<()>> {
        let mut receiver = Receiver {
            emit,
            slots: self.slots,
            stopped: false,
            misused: false,
        };
        let (user, context) = (self.user.pointer(), (&raw mut receiver).cast());
        let status = (self.successors)(user, group, state.as_ptr(), Some(receive), context);
        if receiver.misused {
            let why =
                "the callback `successors` emitted NULL, or went on after it was told to stop";
            return Err(Error::new(ErrorKind::Callback, why));
        }
        if receiver.stopped {
            return Ok(ControlFlow::Break(()));
        }
        callback_result(status, "successors").map(ControlFlow::Continue)
    }

    fn slot_name(&self, slot: usize) -> String {
        self.name(self.slot_name, "slot", slot)
    }

    fn group_name(&self, group: usize) -> String {
        self.name(self.group_name, "group", group)
    }

    fn reads(&self, group: usize) -> Vec<usize> {
        self.slots_where(self.reads, group)
    }

    fn writes(&self, group: usize) -> Vec<usize> {
        self.slots_where(self.writes, group)
    }

    fn label_count(&self) -> usize {
        self.labels
    }

    fn label_name(&self, label: usize) -> String {
        self.name(self.label_name, "label", label)
    }

    fn label(&self, label: usize, state: &[u64]) -> Result<bool> {
        let mut holds = false;
        let status =
            required(self.label)?(self.user.pointer(), label, state.as_ptr(), &raw mut holds);
        callback_result(status, "label").map(|()| holds)
    }

    fn label_reads(&self, label: usize) -> Vec<usize> {
        self.slots_where(self.label_reads, label)
    }

    fn guards(&self, group: usize) -> Vec<usize> {
        let guards = |is_guard: extern "C" fn(_, _, _) -> bool| {
            (0..self.labels)
                .filter(|&label| is_guard(self.user.pointer(), group, label))
                .collect()
        };
        self.is_guard.map_or_else(Vec::new, guards)
    }
}

/// A model that calls `callbacks`. Unless they are thread-safe, use it from one thread at a time.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn placet_model_new(
    callbacks: *const placet_model_callbacks,
    out: Option<&mut MaybeUninit<Box<placet_model>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    guard(error, || {
        // SAFETY: the caller's table is valid, and its members are integers and nullable pointers.
        let table = unsafe { read_table(callbacks) }?;
        let foreign = Foreign {
            user: UserData::new(table.user, table.destroy),
            slots: table.slot_count,
            groups: table.group_count,
            initial_state: required(table.initial_state)?,
            successors: required(table.successors)?,
            slot_name: table.slot_name,
            group_name: table.group_name,
            reads: table.reads,
            writes: table.writes,
            labels: table.label_count,
            label: table.label,
            label_name: table.label_name,
            label_reads: table.label_reads,
            is_guard: table.is_guard,
        };
        if foreign.labels > 0 {
            required(foreign.label)?;
        }
        if foreign.slots.max(foreign.groups).max(foreign.labels) > MOST_SLOTS {
            let why = format!(
                "a model may have at most {MOST_SLOTS} slots, and as many groups and labels"
            );
            return Err(Error::new(ErrorKind::TooLarge, why));
        }
        required(out)?.write(Box::new(placet_model {
            model: Arc::new(foreign),
            thread_safe: table.thread_safe != 0,
        }));
        Ok(())
    })
}
