//! Walking a prefix.

use std::mem::MaybeUninit;

use crate::Result;
use crate::ffi::base::boundary::{
    bad_argument, create, offer, produce, required, slice_mut, within,
};
use crate::ffi::base::budget::placet_stop;
use crate::ffi::base::error::{placet_error, placet_status};
use crate::ffi::net::placet_net;
use crate::unfold::{ConditionId, EventId, HistoryId, Prefix};

/// A finite part of a net's unfolding. Events, conditions and histories are numbered from 0.
pub struct placet_prefix(pub(crate) Prefix);

impl placet_prefix {
    fn event(&self, event: usize) -> Result<EventId> {
        within(event, self.0.events().len(), "event").map(EventId::new)
    }

    fn condition(&self, condition: usize) -> Result<ConditionId> {
        within(condition, self.0.conditions().len(), "condition").map(ConditionId::new)
    }

    fn history(&self, history: usize) -> Result<HistoryId> {
        within(history, self.0.histories().len(), "history").map(HistoryId::new)
    }

    fn list(&self, which: u32, id: usize) -> Result<Vec<usize>> {
        let conditions = |list: &[ConditionId]| list.iter().map(|item| item.index()).collect();
        let events = |list: &[EventId]| list.iter().map(|item| item.index()).collect();
        Ok(match which {
            PLACET_PREFIX_PRESET => conditions(self.0.preset(self.event(id)?)),
            PLACET_PREFIX_CONTEXT => conditions(self.0.context(self.event(id)?)),
            PLACET_PREFIX_POSTSET => self
                .0
                .postset(self.event(id)?)
                .map(ConditionId::index)
                .collect(),
            PLACET_PREFIX_HISTORIES => self
                .0
                .histories_of(self.event(id)?)
                .iter()
                .map(|item| item.index())
                .collect(),
            PLACET_PREFIX_CONSUMERS => events(self.0.consumers(self.condition(id)?)),
            PLACET_PREFIX_READERS => events(self.0.readers(self.condition(id)?)),
            PLACET_PREFIX_HISTORY_EVENTS => events(&self.0.history_events(self.history(id)?)),
            _ => return Err(bad_argument(format!("there is no list {which}"))),
        })
    }
}

/// The conditions that an event consumes.
pub const PLACET_PREFIX_PRESET: u32 = 0;
/// The conditions that an event reads.
pub const PLACET_PREFIX_CONTEXT: u32 = 1;
/// The conditions that an event produces.
pub const PLACET_PREFIX_POSTSET: u32 = 2;
/// The histories of an event.
pub const PLACET_PREFIX_HISTORIES: u32 = 3;
/// The events that consume a condition.
pub const PLACET_PREFIX_CONSUMERS: u32 = 4;
/// The events that read a condition.
pub const PLACET_PREFIX_READERS: u32 = 5;
/// The events of a history, in an order in which they can fire. Its own event is the last.
pub const PLACET_PREFIX_HISTORY_EVENTS: u32 = 6;

/// Why the prefix is not complete, if it is not.
#[unsafe(no_mangle)]
pub extern "C" fn placet_prefix_stop(prefix: Option<&placet_prefix>) -> placet_stop {
    prefix.and_then(|own| own.0.stop()).into()
}

/// The number of events, cut-offs included. An event's causes have smaller numbers.
#[unsafe(no_mangle)]
pub extern "C" fn placet_prefix_event_count(prefix: Option<&placet_prefix>) -> usize {
    prefix.map_or(0, |own| own.0.events().len())
}

/// The number of conditions.
#[unsafe(no_mangle)]
pub extern "C" fn placet_prefix_condition_count(prefix: Option<&placet_prefix>) -> usize {
    prefix.map_or(0, |own| own.0.conditions().len())
}

/// The number of histories.
#[unsafe(no_mangle)]
pub extern "C" fn placet_prefix_history_count(prefix: Option<&placet_prefix>) -> usize {
    prefix.map_or(0, |own| own.0.histories().len())
}

/// The number of histories that are cut-offs.
#[unsafe(no_mangle)]
pub extern "C" fn placet_prefix_cutoff_count(prefix: Option<&placet_prefix>) -> usize {
    prefix.map_or(0, |own| own.0.cutoff_count())
}

/// The transition of which the event is an occurrence.
#[unsafe(no_mangle)]
pub extern "C" fn placet_prefix_transition(
    prefix: Option<&placet_prefix>,
    event: usize,
    out: Option<&mut MaybeUninit<usize>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    produce(out, error, || {
        required(prefix).and_then(|own| Ok(own.0.transition(own.event(event)?).index()))
    })
}

/// The place of `placet_prefix_unfolded_net` in which the condition is a token.
#[unsafe(no_mangle)]
pub extern "C" fn placet_prefix_place(
    prefix: Option<&placet_prefix>,
    condition: usize,
    out: Option<&mut MaybeUninit<usize>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    produce(out, error, || {
        required(prefix).and_then(|own| Ok(own.0.place(own.condition(condition)?).index()))
    })
}

/// Whether an event produces the condition. If so it is stored in `event`.
#[unsafe(no_mangle)]
pub extern "C" fn placet_prefix_producer(
    prefix: Option<&placet_prefix>,
    condition: usize,
    event: Option<&mut MaybeUninit<usize>>,
) -> bool {
    offer(
        prefix
            .and_then(|own| own.0.producer(own.condition(condition).ok()?))
            .map(EventId::index),
        event,
    )
}

/// Whether all of the event's histories are cut-offs.
#[unsafe(no_mangle)]
pub extern "C" fn placet_prefix_is_cutoff(prefix: Option<&placet_prefix>, event: usize) -> bool {
    prefix.is_some_and(|own| own.event(event).is_ok_and(|event| own.0.is_cutoff(event)))
}

/// Whether a smaller history, or the empty one, reaches the same marking.
#[unsafe(no_mangle)]
pub extern "C" fn placet_prefix_is_cutoff_history(
    prefix: Option<&placet_prefix>,
    history: usize,
) -> bool {
    prefix.is_some_and(|own| {
        own.history(history)
            .is_ok_and(|history| own.0.is_cutoff_history(history))
    })
}

/// Copies one of the `PLACET_PREFIX_*` lists of the event, condition or history `id` to `items`, as
/// far as `capacity` allows, and stores its whole length in `length`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn placet_prefix_list(
    prefix: Option<&placet_prefix>,
    which: u32,
    id: usize,
    items: *mut usize,
    capacity: usize,
    length: Option<&mut MaybeUninit<usize>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    produce(length, error, || {
        let list = required(prefix)?.list(which, id)?;
        // SAFETY: the caller's array has room for `capacity` entries.
        let room = unsafe { slice_mut(items.cast::<MaybeUninit<usize>>(), capacity) }?;
        for (slot, &item) in room.iter_mut().zip(&list) {
            slot.write(item);
        }
        Ok(list.len())
    })
}

/// The net that was unfolded, after its read arcs were encoded.
#[unsafe(no_mangle)]
pub extern "C" fn placet_prefix_unfolded_net(
    prefix: Option<&placet_prefix>,
    out: Option<&mut MaybeUninit<Box<placet_net>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    create(out, error, || {
        Ok(placet_net(required(prefix)?.0.net().clone()))
    })
}

/// The prefix as a net, with a place for each condition and a transition for each event.
#[unsafe(no_mangle)]
pub extern "C" fn placet_prefix_to_net(
    prefix: Option<&placet_prefix>,
    out: Option<&mut MaybeUninit<Box<placet_net>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    create(out, error, || required(prefix)?.0.to_net().map(placet_net))
}

/// Frees the prefix.
#[unsafe(no_mangle)]
pub extern "C" fn placet_prefix_free(prefix: Option<Box<placet_prefix>>) {
    drop(prefix);
}
