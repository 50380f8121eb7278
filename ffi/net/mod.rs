//! Nets: reading one, looking at its parts, and firing.

pub(super) mod builder;
pub(super) mod colour;
pub(super) mod delay;
pub(super) mod fairness;
pub(super) mod labels;
pub(super) mod model;
pub(super) mod model_callbacks;
pub(super) mod placement;
pub(super) mod timing;
pub(super) mod trace;

use std::mem::MaybeUninit;

use crate::ffi::base::boundary::{
    bad_argument, create, guard, offer, placet_str, produce, required, slice, slice_mut, within,
};
use crate::ffi::base::error::{placet_error, placet_status};
use crate::ffi::net::builder::arc_kind;
use crate::net::{Aspect, Net};
use crate::{PlaceId, Result, TransitionId};

/// An immutable net with its initial marking.
pub struct placet_net(pub(crate) Net);

impl placet_net {
    pub(crate) fn place(&self, place: usize) -> Result<PlaceId> {
        within(place, self.0.place_count(), "place").map(PlaceId::new)
    }

    pub(crate) fn transition(&self, transition: usize) -> Result<TransitionId> {
        within(transition, self.0.transition_count(), "transition").map(TransitionId::new)
    }
}

/// Checks that a caller's marking of `len` entries suits `net`.
pub(crate) fn marking_length(net: &Net, len: usize) -> Result<usize> {
    let places = net.place_count();
    if len == places {
        Ok(len)
    } else {
        Err(bad_argument(format!(
            "the marking has {len} entries, not {places}"
        )))
    }
}

/// Times and frequencies, as a bit in a set of aspects.
pub const PLACET_ASPECT_TIME: u32 = 1;
/// Predicates, variables and actions, as a bit in a set of aspects.
pub const PLACET_ASPECT_GUARDS: u32 = 2;
/// Priorities, as a bit in a set of aspects.
pub const PLACET_ASPECT_PRIORITIES: u32 = 4;
/// Another tool's rates, weights and delays, as a bit in a set of aspects.
pub const PLACET_ASPECT_RATES: u32 = 8;
/// Weak and strong fairness, as a bit in a set of aspects.
pub const PLACET_ASPECT_FAIRNESS: u32 = 16;
/// Elements of a file whose meaning the reader does not know, as a bit in a set of aspects.
pub const PLACET_ASPECT_EXTENSIONS: u32 = 32;
/// The colours of a folded net, as a bit in a set of aspects.
pub const PLACET_ASPECT_COLOURS: u32 = 64;

const ASPECTS: [(u32, Aspect); 7] = [
    (PLACET_ASPECT_TIME, Aspect::Time),
    (PLACET_ASPECT_GUARDS, Aspect::Guards),
    (PLACET_ASPECT_PRIORITIES, Aspect::Priorities),
    (PLACET_ASPECT_RATES, Aspect::Rates),
    (PLACET_ASPECT_FAIRNESS, Aspect::Fairness),
    (PLACET_ASPECT_EXTENSIONS, Aspect::Extensions),
    (PLACET_ASPECT_COLOURS, Aspect::Colours),
];

pub(crate) fn aspects_of(bits: u32) -> Vec<Aspect> {
    ASPECTS
        .iter()
        .filter(|(bit, _)| bits & bit != 0)
        .map(|&(_, aspect)| aspect)
        .collect()
}

fn bits_of(aspects: &[Aspect]) -> u32 {
    ASPECTS
        .iter()
        .filter(|(_, aspect)| aspects.contains(aspect))
        .map(|&(bit, _)| bit)
        .sum()
}

/// An arc of a transition.
#[repr(C)]
pub struct placet_arc {
    /// The place at its other end.
    pub place: usize,
    /// Its weight.
    pub weight: u64,
}

/// The number of places, which is the length of a marking.
#[unsafe(no_mangle)]
pub extern "C" fn placet_net_place_count(net: Option<&placet_net>) -> usize {
    net.map_or(0, |net| net.0.place_count())
}

/// The number of transitions.
#[unsafe(no_mangle)]
pub extern "C" fn placet_net_transition_count(net: Option<&placet_net>) -> usize {
    net.map_or(0, |net| net.0.transition_count())
}

/// Lends the place's unique name.
#[unsafe(no_mangle)]
pub extern "C" fn placet_net_place_name(net: Option<&placet_net>, place: usize) -> placet_str {
    placet_str::or_empty(net.and_then(|net| Some(net.0.place_name(net.place(place).ok()?))))
}

/// Lends the transition's unique name.
#[unsafe(no_mangle)]
pub extern "C" fn placet_net_transition_name(
    net: Option<&placet_net>,
    transition: usize,
) -> placet_str {
    placet_str::or_empty(
        net.and_then(|net| Some(net.0.transition_name(net.transition(transition).ok()?))),
    )
}

/// Whether a place is called `name`. If so it is stored in `place`.
#[unsafe(no_mangle)]
pub extern "C" fn placet_net_find_place(
    net: Option<&placet_net>,
    name: placet_str,
    place: Option<&mut MaybeUninit<usize>>,
) -> bool {
    offer(
        net.and_then(|net| net.0.find_place(name.text().ok()?))
            .map(PlaceId::index),
        place,
    )
}

/// Whether a transition is called `name`. If so it is stored in `transition`.
#[unsafe(no_mangle)]
pub extern "C" fn placet_net_find_transition(
    net: Option<&placet_net>,
    name: placet_str,
    transition: Option<&mut MaybeUninit<usize>>,
) -> bool {
    offer(
        net.and_then(|net| net.0.find_transition(name.text().ok()?))
            .map(TransitionId::index),
        transition,
    )
}

/// Whether the place has a capacity. If so it is stored in `capacity`.
#[unsafe(no_mangle)]
pub extern "C" fn placet_net_capacity(
    net: Option<&placet_net>,
    place: usize,
    capacity: Option<&mut MaybeUninit<u64>>,
) -> bool {
    offer(
        net.and_then(|net| net.0.capacity(net.place(place).ok()?)),
        capacity,
    )
}

/// The number of the transition's arcs whose `kind` is one of `PLACET_ARC_*`.
#[unsafe(no_mangle)]
pub extern "C" fn placet_net_arc_count(
    net: Option<&placet_net>,
    transition: usize,
    kind: u32,
) -> usize {
    let arcs = || {
        Some(
            net?.0
                .arcs(net?.transition(transition).ok()?, arc_kind(kind).ok()?),
        )
    };
    arcs().map_or(0, <[_]>::len)
}

/// One of the transition's arcs of a kind, which are sorted by place.
#[unsafe(no_mangle)]
pub extern "C" fn placet_net_arc(
    net: Option<&placet_net>,
    transition: usize,
    kind: u32,
    index: usize,
    out: Option<&mut MaybeUninit<placet_arc>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    produce(out, error, || {
        let net = required(net)?;
        let arcs = net.0.arcs(net.transition(transition)?, arc_kind(kind)?);
        let arc = arcs[within(index, arcs.len(), "arc")?];
        Ok(placet_arc {
            place: arc.place.index(),
            weight: arc.weight,
        })
    })
}

/// Lends the initial marking.
#[unsafe(no_mangle)]
pub extern "C" fn placet_net_initial_marking(net: Option<&placet_net>) -> *const u64 {
    net.map_or(std::ptr::null(), |net| net.0.initial_marking().as_ptr())
}

/// The same net, started from another marking. The arcs are shared, not copied.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn placet_net_with_initial_marking(
    net: Option<&placet_net>,
    marking: *const u64,
    len: usize,
    out: Option<&mut MaybeUninit<Box<placet_net>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    create(out, error, || {
        // SAFETY: the caller's array has `len` entries.
        let marking = unsafe { slice(marking, len) }?;
        required(net)?
            .0
            .with_initial_marking(marking)
            .map(placet_net)
    })
}

/// The `PLACET_ASPECT_*` bits of what the net has beyond arcs and capacities. The untimed engines
/// give no verdict on a net that has any.
#[unsafe(no_mangle)]
pub extern "C" fn placet_net_aspects(net: Option<&placet_net>) -> u32 {
    net.map_or(0, |net| bits_of(&net.0.aspects()))
}

/// The `PLACET_ASPECT_*` bits of what the model had and the net lacks: what was dropped on request,
/// and what its reader does not use.
#[unsafe(no_mangle)]
pub extern "C" fn placet_net_dropped(net: Option<&placet_net>) -> u32 {
    net.map_or(0, |net| bits_of(net.0.dropped()))
}

/// The number of kinds of element that the net's reader skipped without knowing their meaning.
#[unsafe(no_mangle)]
pub extern "C" fn placet_net_skipped_count(net: Option<&placet_net>) -> usize {
    net.map_or(0, |net| net.0.skipped().len())
}

/// Lends the name of one of them.
#[unsafe(no_mangle)]
pub extern "C" fn placet_net_skipped(net: Option<&placet_net>, index: usize) -> placet_str {
    placet_str::or_empty(net.and_then(|net| net.0.skipped().nth(index)))
}

/// The same net without the aspects whose `PLACET_ASPECT_*` bits are set.
#[unsafe(no_mangle)]
pub extern "C" fn placet_net_without(
    net: Option<&placet_net>,
    aspects: u32,
    out: Option<&mut MaybeUninit<Box<placet_net>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    create(out, error, || {
        Ok(placet_net(required(net)?.0.without(&aspects_of(aspects))))
    })
}

/// Whether the transition can fire in `marking`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn placet_net_is_enabled(
    net: Option<&placet_net>,
    transition: usize,
    marking: *const u64,
    len: usize,
    out: Option<&mut MaybeUninit<bool>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    produce(out, error, || {
        let net = required(net)?;
        // SAFETY: the caller's array has `len` entries.
        let marking = unsafe { slice(marking, marking_length(&net.0, len)?) }?;
        Ok(net.0.is_enabled(net.transition(transition)?, marking))
    })
}

/// Fires the transition in `marking`, which is unchanged if that fails.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn placet_net_fire(
    net: Option<&placet_net>,
    transition: usize,
    marking: *mut u64,
    len: usize,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    guard(error, || {
        // SAFETY: the caller's array has `len` entries.
        let marking = unsafe { slice_mut(marking, len) }?;
        required(net)?
            .0
            .fire(TransitionId::new(transition), marking)
    })
}

/// Fires `count` steps from the initial marking, and stores the result in `marking`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn placet_net_replay(
    net: Option<&placet_net>,
    steps: *const usize,
    count: usize,
    marking: *mut u64,
    len: usize,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    guard(error, || {
        let net = &required(net)?.0;
        // SAFETY: the caller's arrays have `count` and `len` entries.
        let (steps, marking) = unsafe {
            (
                slice(steps, count)?,
                slice_mut(marking, marking_length(net, len)?)?,
            )
        };
        let steps: Vec<TransitionId> = steps.iter().copied().map(TransitionId::new).collect();
        marking.copy_from_slice(&net.replay(&steps)?);
        Ok(())
    })
}

/// Frees the net.
#[unsafe(no_mangle)]
pub extern "C" fn placet_net_free(net: Option<Box<placet_net>>) {
    drop(net);
}
