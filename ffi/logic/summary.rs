//! The figures of a state space.

use crate::explore::{Outcome, Summary};
use crate::ffi::base::boundary::placet_str;
use crate::ffi::base::budget::placet_stop;
use crate::ffi::net::trace::placet_trace;

/// The size of a state space. Unless the outcome is complete, each figure is a lower bound.
pub struct placet_summary {
    pub(crate) summary: Summary,
    states: String,
    edges: String,
    deadlocks: String,
    max_per_marking: String,
    growing: Vec<usize>,
    pump: Option<placet_trace>,
}

impl placet_summary {
    pub(crate) fn new(summary: Summary) -> Self {
        let pump = match &summary.outcome {
            Outcome::Unbounded(pump) => Some(pump),
            _ => None,
        };
        Self {
            states: summary.states.to_string(),
            edges: summary.edges.to_string(),
            deadlocks: summary.deadlocks.to_string(),
            max_per_marking: summary.max_per_marking.to_string(),
            growing: pump
                .iter()
                .flat_map(|pump| pump.places())
                .map(|place| place.index())
                .collect(),
            pump: pump.map(|pump| placet_trace::new(pump.trace())),
            summary,
        }
    }
}

/// How an exploration ended. Later versions may add values.
#[repr(C)]
pub enum placet_outcome {
    /// The budget or a visitor ended it.
    PLACET_OUTCOME_STOPPED = 0,
    /// Every reachable marking was seen.
    PLACET_OUTCOME_COMPLETE = 1,
    /// There are infinitely many.
    PLACET_OUTCOME_UNBOUNDED = 2,
}

/// How the exploration ended.
#[unsafe(no_mangle)]
pub extern "C" fn placet_summary_outcome(summary: Option<&placet_summary>) -> placet_outcome {
    match summary.map(|own| &own.summary.outcome) {
        Some(Outcome::Complete) => placet_outcome::PLACET_OUTCOME_COMPLETE,
        Some(Outcome::Unbounded(_)) => placet_outcome::PLACET_OUTCOME_UNBOUNDED,
        _ => placet_outcome::PLACET_OUTCOME_STOPPED,
    }
}

/// What stopped the exploration, if anything did.
#[unsafe(no_mangle)]
pub extern "C" fn placet_summary_stop(summary: Option<&placet_summary>) -> placet_stop {
    match summary.map(|own| &own.summary.outcome) {
        Some(&Outcome::Stopped(stop)) => Some(stop).into(),
        _ => None.into(),
    }
}

/// Lends the number of reachable markings, in decimal.
#[unsafe(no_mangle)]
pub extern "C" fn placet_summary_states(summary: Option<&placet_summary>) -> placet_str {
    placet_str::or_empty(summary.map(|own| own.states.as_str()))
}

/// Lends the number of pairs of a marking and a transition that it enables, in decimal.
#[unsafe(no_mangle)]
pub extern "C" fn placet_summary_edges(summary: Option<&placet_summary>) -> placet_str {
    placet_str::or_empty(summary.map(|own| own.edges.as_str()))
}

/// Lends the number of reachable markings that enable nothing, in decimal.
#[unsafe(no_mangle)]
pub extern "C" fn placet_summary_deadlocks(summary: Option<&placet_summary>) -> placet_str {
    placet_str::or_empty(summary.map(|own| own.deadlocks.as_str()))
}

/// The most tokens in one place.
#[unsafe(no_mangle)]
pub extern "C" fn placet_summary_max_in_place(summary: Option<&placet_summary>) -> u64 {
    summary.map_or(0, |own| own.summary.max_in_place)
}

/// Lends the most tokens in one marking, in decimal.
#[unsafe(no_mangle)]
pub extern "C" fn placet_summary_max_per_marking(summary: Option<&placet_summary>) -> placet_str {
    placet_str::or_empty(summary.map(|own| own.max_per_marking.as_str()))
}

/// The nodes of the decision diagram that did the counting, or 0 if none did.
#[unsafe(no_mangle)]
pub extern "C" fn placet_summary_nodes(summary: Option<&placet_summary>) -> usize {
    summary.and_then(|own| own.summary.nodes).unwrap_or(0)
}

/// Lends the run whose repeating part makes places grow, or NULL unless the net is unbounded.
#[unsafe(no_mangle)]
pub extern "C" fn placet_summary_pump(summary: Option<&placet_summary>) -> Option<&placet_trace> {
    summary?.pump.as_ref()
}

/// The number of places that the pump makes grow.
#[unsafe(no_mangle)]
pub extern "C" fn placet_summary_growing_count(summary: Option<&placet_summary>) -> usize {
    summary.map_or(0, |own| own.growing.len())
}

/// Lends the places that the pump makes grow.
#[unsafe(no_mangle)]
pub extern "C" fn placet_summary_growing(summary: Option<&placet_summary>) -> *const usize {
    summary.map_or(std::ptr::null(), |own| own.growing.as_ptr())
}

/// Frees the summary.
#[unsafe(no_mangle)]
pub extern "C" fn placet_summary_free(summary: Option<Box<placet_summary>>) {
    drop(summary);
}
