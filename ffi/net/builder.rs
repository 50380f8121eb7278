//! Building a net by calls.

use std::mem::MaybeUninit;

use crate::ffi::base::boundary::{
    bad_argument, create, guard, placet_str, produce, required, within,
};
use crate::ffi::base::error::{placet_error, placet_status};
use crate::ffi::net::placet_net;
use crate::net::{ArcKind, NetBuilder};
use crate::{PlaceId, Result, TransitionId};

/// Collects the places, transitions and arcs of a net.
#[derive(Default)]
pub struct placet_builder {
    pub(crate) builder: NetBuilder,
    places: usize,
    transitions: usize,
}

impl placet_builder {
    pub(crate) fn place(&self, place: usize) -> Result<PlaceId> {
        within(place, self.places, "place").map(PlaceId::new)
    }

    pub(crate) fn transition(&self, transition: usize) -> Result<TransitionId> {
        within(transition, self.transitions, "transition").map(TransitionId::new)
    }
}

/// An arc that needs and consumes its weight.
pub const PLACET_ARC_INPUT: u32 = 0;
/// An arc that produces its weight.
pub const PLACET_ARC_OUTPUT: u32 = 1;
/// An arc that needs its weight, and leaves the tokens.
pub const PLACET_ARC_READ: u32 = 2;
/// An arc that needs fewer tokens than its weight.
pub const PLACET_ARC_INHIBITOR: u32 = 3;
/// An arc that empties its place before outputs are produced.
pub const PLACET_ARC_RESET: u32 = 4;

pub(crate) fn arc_kind(kind: u32) -> Result<ArcKind> {
    match kind {
        PLACET_ARC_INPUT => Ok(ArcKind::Input),
        PLACET_ARC_OUTPUT => Ok(ArcKind::Output),
        PLACET_ARC_READ => Ok(ArcKind::Read),
        PLACET_ARC_INHIBITOR => Ok(ArcKind::Inhibitor),
        PLACET_ARC_RESET => Ok(ArcKind::Reset),
        _ => Err(bad_argument(format!("there is no arc kind {kind}"))),
    }
}

/// A builder of an empty net.
#[unsafe(no_mangle)]
pub extern "C" fn placet_builder_new() -> Box<placet_builder> {
    Box::default()
}

/// Adds a place that starts with `tokens`. No other place may have its name.
#[unsafe(no_mangle)]
pub extern "C" fn placet_builder_add_place(
    builder: Option<&mut placet_builder>,
    name: placet_str,
    tokens: u64,
    out: Option<&mut MaybeUninit<usize>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    produce(out, error, || {
        let own = required(builder)?;
        let place = own.builder.place(name.text()?, tokens);
        own.places += 1;
        Ok(place.index())
    })
}

/// Adds a transition. No other transition may have its name.
#[unsafe(no_mangle)]
pub extern "C" fn placet_builder_add_transition(
    builder: Option<&mut placet_builder>,
    name: placet_str,
    out: Option<&mut MaybeUninit<usize>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    produce(out, error, || {
        let own = required(builder)?;
        let transition = own.builder.transition(name.text()?);
        own.transitions += 1;
        Ok(transition.index())
    })
}

/// Adds an arc whose `kind` is one of `PLACET_ARC_*`. Parallel input or output arcs add up.
#[unsafe(no_mangle)]
pub extern "C" fn placet_builder_add_arc(
    builder: Option<&mut placet_builder>,
    kind: u32,
    place: usize,
    transition: usize,
    weight: u64,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    guard(error, || {
        let own = required(builder)?;
        own.builder.arc(
            arc_kind(kind)?,
            own.place(place)?,
            own.transition(transition)?,
            weight,
        );
        Ok(())
    })
}

/// Disables any firing that would leave more than `capacity` tokens in the place.
#[unsafe(no_mangle)]
pub extern "C" fn placet_builder_set_capacity(
    builder: Option<&mut placet_builder>,
    place: usize,
    capacity: u64,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    guard(error, || {
        let own = required(builder)?;
        own.builder.capacity(own.place(place)?, capacity);
        Ok(())
    })
}

/// Makes a net of what was added so far. The builder stays usable, and must still be freed.
#[unsafe(no_mangle)]
pub extern "C" fn placet_builder_build(
    builder: Option<&placet_builder>,
    out: Option<&mut MaybeUninit<Box<placet_net>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    create(out, error, || {
        required(builder)?.builder.clone().build().map(placet_net)
    })
}

/// Frees the builder.
#[unsafe(no_mangle)]
pub extern "C" fn placet_builder_free(builder: Option<Box<placet_builder>>) {
    drop(builder);
}
