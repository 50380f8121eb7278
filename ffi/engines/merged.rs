//! Merged processes.

use std::mem::MaybeUninit;

use crate::Result;
use crate::ffi::base::boundary::{bad_argument, create, produce, required, within};
use crate::ffi::base::budget::{create_within, placet_budget, placet_stop};
use crate::ffi::base::error::{placet_error, placet_status};
use crate::ffi::engines::prefix::{
    PLACET_PREFIX_CONTEXT, PLACET_PREFIX_POSTSET, PLACET_PREFIX_PRESET, placet_prefix,
};
use crate::ffi::engines::unfold::{placet_prefix_solver, placet_unfolder};
use crate::ffi::graph::placet_indexes;
use crate::ffi::net::placet_net;
use crate::ffi::render::picture::placet_picture;
use crate::ffi::report::{create_report, placet_report};
use crate::render::Picture;
use crate::report::Report;
use crate::unfold::{ConditionId, EventId, MergedProcess};

/// A net in which each condition is the first, second or a later token of one place. Its events and
/// conditions are numbered from 0.
pub struct placet_merged(MergedProcess);

impl placet_merged {
    fn event(&self, event: usize) -> Result<EventId> {
        within(event, self.0.events().len(), "event").map(EventId::new)
    }

    fn condition(&self, condition: usize) -> Result<ConditionId> {
        within(condition, self.0.conditions().len(), "condition").map(ConditionId::new)
    }
}

/// Builds the merged process, or as much of it as the budget allows: from the prefix, unless that
/// is too large or `directly` is set. Nets are refused as by `placet_unfolder_unfold`.
#[unsafe(no_mangle)]
pub extern "C" fn placet_unfolder_merge(
    unfolder: Option<&placet_unfolder>,
    directly: bool,
    budget: Option<&placet_budget>,
    out: Option<&mut MaybeUninit<Box<placet_merged>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    create_within(budget, out, error, |budget| match directly {
        true => required(unfolder)?
            .0
            .merge_directly(budget)
            .map(placet_merged),
        false => required(unfolder)?.0.merge(budget).map(placet_merged),
    })
}

/// Fuses the conditions of a prefix that have one place and one depth, and then the events that agree.
#[unsafe(no_mangle)]
pub extern "C" fn placet_prefix_merge(
    prefix: Option<&placet_prefix>,
    budget: Option<&placet_budget>,
    out: Option<&mut MaybeUninit<Box<placet_merged>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    create_within(budget, out, error, |budget| {
        required(prefix)?.0.merge(budget).map(placet_merged)
    })
}

/// Why the process is not complete, if it is not.
#[unsafe(no_mangle)]
pub extern "C" fn placet_merged_stop(merged: Option<&placet_merged>) -> placet_stop {
    merged.and_then(|own| own.0.stop()).into()
}

/// Whether it comes from the direct construction.
#[unsafe(no_mangle)]
pub extern "C" fn placet_merged_is_direct(merged: Option<&placet_merged>) -> bool {
    merged.is_some_and(|own| own.0.is_direct())
}

/// The number of events, cut-offs included.
#[unsafe(no_mangle)]
pub extern "C" fn placet_merged_event_count(merged: Option<&placet_merged>) -> usize {
    merged.map_or(0, |own| own.0.events().len())
}

/// The number of conditions.
#[unsafe(no_mangle)]
pub extern "C" fn placet_merged_condition_count(merged: Option<&placet_merged>) -> usize {
    merged.map_or(0, |own| own.0.conditions().len())
}

/// The number of events that are cut-offs.
#[unsafe(no_mangle)]
pub extern "C" fn placet_merged_cutoff_count(merged: Option<&placet_merged>) -> usize {
    merged.map_or(0, |own| own.0.cutoff_count())
}

/// The transition of which the event is an occurrence.
#[unsafe(no_mangle)]
pub extern "C" fn placet_merged_transition(
    merged: Option<&placet_merged>,
    event: usize,
    out: Option<&mut MaybeUninit<usize>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    produce(out, error, || {
        required(merged).and_then(|own| Ok(own.0.transition(own.event(event)?).index()))
    })
}

/// Whether the event is a cut-off, which no marking needs.
#[unsafe(no_mangle)]
pub extern "C" fn placet_merged_is_cutoff(merged: Option<&placet_merged>, event: usize) -> bool {
    merged.is_some_and(|own| own.event(event).is_ok_and(|event| own.0.is_cutoff(event)))
}

/// The event's `PLACET_PREFIX_PRESET`, `PLACET_PREFIX_CONTEXT` or `PLACET_PREFIX_POSTSET`.
#[unsafe(no_mangle)]
pub extern "C" fn placet_merged_conditions(
    merged: Option<&placet_merged>,
    which: u32,
    event: usize,
    out: Option<&mut MaybeUninit<Box<placet_indexes>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    create(out, error, || {
        let own = required(merged)?;
        let list = match which {
            PLACET_PREFIX_PRESET => own.0.preset(own.event(event)?),
            PLACET_PREFIX_CONTEXT => own.0.context(own.event(event)?),
            PLACET_PREFIX_POSTSET => own.0.postset(own.event(event)?),
            _ => return Err(bad_argument(format!("there is no list {which}"))),
        };
        Ok(placet_indexes(
            list.iter().map(|item| item.index()).collect(),
        ))
    })
}

/// The place of `placet_merged_unfolded_net` in which the condition is a token.
#[unsafe(no_mangle)]
pub extern "C" fn placet_merged_place(
    merged: Option<&placet_merged>,
    condition: usize,
    out: Option<&mut MaybeUninit<usize>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    produce(out, error, || {
        required(merged).and_then(|own| Ok(own.0.place(own.condition(condition)?).index()))
    })
}

/// Which token of its place the condition is, counted from 1. It is 0 if there is no such condition.
#[unsafe(no_mangle)]
pub extern "C" fn placet_merged_depth(merged: Option<&placet_merged>, condition: usize) -> usize {
    let depth = |own: &placet_merged| Some(own.0.depth(own.condition(condition).ok()?));
    merged.and_then(depth).unwrap_or(0)
}

/// Whether the condition is a token of the initial marking.
#[unsafe(no_mangle)]
pub extern "C" fn placet_merged_is_initial(
    merged: Option<&placet_merged>,
    condition: usize,
) -> bool {
    merged.is_some_and(|own| {
        own.condition(condition)
            .is_ok_and(|id| own.0.is_initial(id))
    })
}

/// The net that was unfolded, after its read arcs were encoded.
#[unsafe(no_mangle)]
pub extern "C" fn placet_merged_unfolded_net(
    merged: Option<&placet_merged>,
    out: Option<&mut MaybeUninit<Box<placet_net>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    create(out, error, || {
        Ok(placet_net(required(merged)?.0.net().clone()))
    })
}

/// The process as a net, with a place for each condition and a transition for each event.
#[unsafe(no_mangle)]
pub extern "C" fn placet_merged_to_net(
    merged: Option<&placet_merged>,
    out: Option<&mut MaybeUninit<Box<placet_net>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    create(out, error, || required(merged)?.0.to_net().map(placet_net))
}

/// A solver for questions on the markings that the process represents.
#[unsafe(no_mangle)]
pub extern "C" fn placet_merged_solver(
    merged: Option<&placet_merged>,
    out: Option<&mut MaybeUninit<Box<placet_prefix_solver>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    create(out, error, || {
        Ok(placet_prefix_solver(required(merged)?.0.solver()))
    })
}

/// The size of a merged process of `net`, as `placet unfold --merge` prints it.
#[unsafe(no_mangle)]
pub extern "C" fn placet_report_of_merged(
    net: Option<&placet_net>,
    merged: Option<&placet_merged>,
    out: Option<&mut MaybeUninit<Box<placet_report>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    create_report(out, error, || {
        Ok(Report::merged(&required(net)?.0, &required(merged)?.0))
    })
}

/// A picture of the events and conditions of a merged process.
#[unsafe(no_mangle)]
pub extern "C" fn placet_picture_of_merged(
    merged: Option<&placet_merged>,
    out: Option<&mut MaybeUninit<Box<placet_picture>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    create(out, error, || {
        Ok(placet_picture::new(
            required(merged)?.0.clone(),
            |process| Picture::merged(process),
        ))
    })
}

/// Frees the process.
#[unsafe(no_mangle)]
pub extern "C" fn placet_merged_free(merged: Option<Box<placet_merged>>) {
    drop(merged);
}
