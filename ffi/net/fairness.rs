//! Weak and strong fairness of transitions.

use std::mem::MaybeUninit;

use crate::Result;
use crate::ffi::base::boundary::{bad_argument, create, guard, required, slice};
use crate::ffi::base::error::{placet_error, placet_status};
use crate::ffi::net::builder::placet_builder;
use crate::ffi::net::placet_net;
use crate::net::Fairness;

/// A run may ignore the transition for ever.
pub const PLACET_FAIRNESS_NONE: u32 = 0;
/// The transition fires infinitely often, or is disabled infinitely often.
pub const PLACET_FAIRNESS_WEAK: u32 = 1;
/// The transition fires infinitely often, or is from some point on never enabled.
pub const PLACET_FAIRNESS_STRONG: u32 = 2;

pub(crate) fn fairness_of(fairness: u32) -> Result<Fairness> {
    match fairness {
        PLACET_FAIRNESS_NONE => Ok(Fairness::None),
        PLACET_FAIRNESS_WEAK => Ok(Fairness::Weak),
        PLACET_FAIRNESS_STRONG => Ok(Fairness::Strong),
        _ => Err(bad_argument(format!("there is no fairness {fairness}"))),
    }
}

/// Sets the transition's fairness to one of `PLACET_FAIRNESS_*`.
#[unsafe(no_mangle)]
pub extern "C" fn placet_builder_set_fairness(
    builder: Option<&mut placet_builder>,
    transition: usize,
    fairness: u32,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    guard(error, || {
        let own = required(builder)?;
        own.builder
            .fairness(own.transition(transition)?, fairness_of(fairness)?);
        Ok(())
    })
}

/// The transition's fairness, as one of `PLACET_FAIRNESS_*`.
#[unsafe(no_mangle)]
pub extern "C" fn placet_net_fairness(net: Option<&placet_net>, transition: usize) -> u32 {
    match net.and_then(|net| Some(net.0.fairness(net.transition(transition).ok()?))) {
        None | Some(Fairness::None) => PLACET_FAIRNESS_NONE,
        Some(Fairness::Weak) => PLACET_FAIRNESS_WEAK,
        Some(Fairness::Strong) => PLACET_FAIRNESS_STRONG,
    }
}

/// The same net, in which `count` transitions have `fairness`. The arcs are shared, not copied.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn placet_net_with_fairness(
    net: Option<&placet_net>,
    transitions: *const usize,
    count: usize,
    fairness: u32,
    out: Option<&mut MaybeUninit<Box<placet_net>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    create(out, error, || {
        let (net, fairness) = (required(net)?, fairness_of(fairness)?);
        // SAFETY: the caller's array has `count` entries.
        let transitions = unsafe { slice(transitions, count) }?.iter();
        let changes = transitions.map(|&transition| Ok((net.transition(transition)?, fairness)));
        let changes = changes.collect::<Result<Vec<_>>>()?;
        net.0.with_fairness(changes).map(placet_net)
    })
}
