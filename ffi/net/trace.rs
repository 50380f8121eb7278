//! Sequences of firings.

use std::mem::MaybeUninit;

use crate::net::Trace;

/// A sequence of firings, which may end in a part that repeats forever.
pub struct placet_trace {
    steps: Vec<usize>,
    loop_start: Option<usize>,
}

impl placet_trace {
    pub(crate) fn new(trace: &Trace) -> Self {
        Self {
            steps: trace.steps().iter().map(|step| step.index()).collect(),
            loop_start: trace.loop_start(),
        }
    }
}

/// The number of steps.
#[unsafe(no_mangle)]
pub extern "C" fn placet_trace_length(trace: Option<&placet_trace>) -> usize {
    trace.map_or(0, |trace| trace.steps.len())
}

/// Lends the transitions, in firing order.
#[unsafe(no_mangle)]
pub extern "C" fn placet_trace_steps(trace: Option<&placet_trace>) -> *const usize {
    trace.map_or(std::ptr::null(), |trace| trace.steps.as_ptr())
}

/// Whether the trace ends in a part that repeats. If so its first position is stored in `start`.
#[unsafe(no_mangle)]
pub extern "C" fn placet_trace_loop_start(
    trace: Option<&placet_trace>,
    start: Option<&mut MaybeUninit<usize>>,
) -> bool {
    crate::ffi::base::boundary::offer(trace.and_then(|trace| trace.loop_start), start)
}

/// Frees a trace that a call returned through `out`, never one that was lent.
#[unsafe(no_mangle)]
pub extern "C" fn placet_trace_free(trace: Option<Box<placet_trace>>) {
    drop(trace);
}
