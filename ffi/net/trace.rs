//! Sequences of firings.

use std::mem::MaybeUninit;

use crate::Result;
use crate::ffi::base::boundary::{bad_argument, create, offer, placet_str, placet_text, required};
use crate::ffi::base::error::{placet_error, placet_status};
use crate::ffi::net::placet_net;
use crate::net::{Net, Trace};

/// A sequence of firings, which may end in a part that repeats forever.
pub struct placet_trace {
    steps: Vec<usize>,
    pub(crate) whole: Trace,
}

impl placet_trace {
    pub(crate) fn new(trace: &Trace) -> Self {
        Self {
            steps: trace.steps().iter().map(|step| step.index()).collect(),
            whole: trace.clone(),
        }
    }

    fn unfolded(&self) -> Result<(&Net, &Trace)> {
        self.whole
            .unfolded()
            .ok_or_else(|| bad_argument("the trace is no witness on a folded net"))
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
    offer(trace.and_then(|trace| trace.whole.loop_start()), start)
}

/// The steps by their names in `net`: "a b c", or "a (b c)*" if the end repeats. A name that holds a
/// space, a comma or the like is a JSON string.
#[unsafe(no_mangle)]
pub extern "C" fn placet_trace_text(
    trace: Option<&placet_trace>,
    net: Option<&placet_net>,
    out: Option<&mut MaybeUninit<Box<placet_text>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    create(out, error, || {
        let (trace, net) = (required(trace)?, required(net)?);
        trace
            .steps
            .iter()
            .try_for_each(|&step| net.transition(step).map(drop))?;
        Ok(placet_text(trace.whole.text(&net.0)))
    })
}

/// Reads a trace that `placet_trace_text` or a report wrote. It does not check that the steps can fire.
#[unsafe(no_mangle)]
pub extern "C" fn placet_trace_parse(
    text: placet_str,
    net: Option<&placet_net>,
    out: Option<&mut MaybeUninit<Box<placet_trace>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    create(out, error, || {
        Ok(placet_trace::new(&Trace::parse(
            text.text()?,
            &required(net)?.0,
        )?))
    })
}

/// For a witness on a folded net: enough of the unfolding to replay it on.
#[unsafe(no_mangle)]
pub extern "C" fn placet_trace_unfolded_net(
    trace: Option<&placet_trace>,
    out: Option<&mut MaybeUninit<Box<placet_net>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    create(out, error, || {
        Ok(placet_net(required(trace)?.unfolded()?.0.clone()))
    })
}

/// For a witness on a folded net: the same firings in that net, where each has its binding.
#[unsafe(no_mangle)]
pub extern "C" fn placet_trace_unfolded(
    trace: Option<&placet_trace>,
    out: Option<&mut MaybeUninit<Box<placet_trace>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    create(out, error, || {
        Ok(placet_trace::new(required(trace)?.unfolded()?.1))
    })
}

/// Frees a trace that a call returned through `out`, never one that was lent.
#[unsafe(no_mangle)]
pub extern "C" fn placet_trace_free(trace: Option<Box<placet_trace>>) {
    drop(trace);
}
