//! Rates, weights, random delays and priorities: in a builder and in a net.

use std::mem::MaybeUninit;

use crate::ffi::base::boundary::{
    create, guard, offer, placet_str, placet_text, produce, required, slice,
};
use crate::ffi::base::error::{placet_error, placet_status};
use crate::ffi::net::builder::placet_builder;
use crate::ffi::net::placet_net;
use crate::ffi::net::timing::{exactly, store_number};
use crate::net::{Delay, Servers};
use crate::{Error, Fraction, Result};

/// The transition has no rate, weight or random delay.
pub const PLACET_DELAY_NONE: u32 = 0;
/// It takes no time, and has a weight.
pub const PLACET_DELAY_IMMEDIATE: u32 = 1;
/// It has a rate and servers.
pub const PLACET_DELAY_EXPONENTIAL: u32 = 2;
/// Its delay is drawn from another distribution.
pub const PLACET_DELAY_DRAWN: u32 = 3;

/// As many servers as the tokens allow.
pub const PLACET_SERVERS_INFINITE: u64 = 0;

/// The shortest decimal that `number` is the nearest double to, so that 0.1 is a tenth.
fn written(number: f64, what: &str) -> Result<Fraction> {
    let fault = |_| {
        Error::invalid(format!(
            "the {what} {number:e} is not a number of a usable size"
        ))
    };
    format!("{number:e}").parse().map_err(fault)
}

/// Gives the transition an exponential delay, with `rate` firings a millisecond for each of its
/// `servers`, which may be `PLACET_SERVERS_INFINITE`. The rate counts as the decimal that it prints
/// as. Once a net has a rate, a weight or a delay, transitions without one or a time are immediate.
/// A mistake in this call or the next four, such as a negative rate, is reported by
/// `placet_builder_build`.
#[unsafe(no_mangle)]
pub extern "C" fn placet_builder_set_exponential(
    builder: Option<&mut placet_builder>,
    transition: usize,
    rate: f64,
    servers: u64,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    guard(error, || {
        let own = required(builder)?;
        let servers = servers
            .try_into()
            .map_or(Servers::Infinite, Servers::Finite);
        own.builder
            .exponential(own.transition(transition)?, written(rate, "rate")?, servers);
        Ok(())
    })
}

/// Makes the transition immediate. Its priority is 1, unless that is raised.
#[unsafe(no_mangle)]
pub extern "C" fn placet_builder_set_immediate(
    builder: Option<&mut placet_builder>,
    transition: usize,
    weight: f64,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    guard(error, || {
        let own = required(builder)?;
        own.builder
            .immediate(own.transition(transition)?, written(weight, "weight")?);
        Ok(())
    })
}

/// Sets the transition's delay and priority from their `.pn` text, such as "rate 1/3 * #queue",
/// "weight 2 priority 3" or "delay uniform(1, 3 s)". The places that it names must have been added.
#[unsafe(no_mangle)]
pub extern "C" fn placet_builder_set_delay(
    builder: Option<&mut placet_builder>,
    transition: usize,
    text: placet_str,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    guard(error, || {
        let own = required(builder)?;
        own.builder.delay(own.transition(transition)?, text.text()?);
        Ok(())
    })
}

/// Lets the transition fire only while none of a higher priority can. The default is 0.
#[unsafe(no_mangle)]
pub extern "C" fn placet_builder_set_priority(
    builder: Option<&mut placet_builder>,
    transition: usize,
    priority: u32,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    guard(error, || {
        let own = required(builder)?;
        own.builder.priority(own.transition(transition)?, priority);
        Ok(())
    })
}

/// Lets `low` fire only while neither `high` nor anything above it can. A net with such a relation
/// has no numbered priorities and no rates.
#[unsafe(no_mangle)]
pub extern "C" fn placet_builder_add_priority_over(
    builder: Option<&mut placet_builder>,
    high: usize,
    low: usize,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    guard(error, || {
        let own = required(builder)?;
        own.builder
            .priority_over(own.transition(high)?, own.transition(low)?);
        Ok(())
    })
}

/// Whether any transition has a rate, a weight or a random delay.
#[unsafe(no_mangle)]
pub extern "C" fn placet_net_is_stochastic(net: Option<&placet_net>) -> bool {
    net.is_some_and(|own| own.0.is_stochastic())
}

fn delay_of(net: Option<&placet_net>, transition: usize) -> Option<&Delay> {
    net?.0.delay(net?.transition(transition).ok()?)
}

/// The kind of the transition's delay, as one of `PLACET_DELAY_*`.
#[unsafe(no_mangle)]
pub extern "C" fn placet_net_delay_kind(net: Option<&placet_net>, transition: usize) -> u32 {
    match delay_of(net, transition) {
        None => PLACET_DELAY_NONE,
        Some(Delay::Immediate { .. }) => PLACET_DELAY_IMMEDIATE,
        Some(Delay::Exponential { .. }) => PLACET_DELAY_EXPONENTIAL,
        Some(Delay::Drawn { .. }) => PLACET_DELAY_DRAWN,
    }
}

/// The servers of an exponential transition, or `PLACET_SERVERS_INFINITE`. Any other has one.
#[unsafe(no_mangle)]
pub extern "C" fn placet_net_servers(net: Option<&placet_net>, transition: usize) -> u64 {
    match delay_of(net, transition) {
        Some(Delay::Exponential { servers, .. }) => match servers {
            Servers::Finite(count) => count.get(),
            Servers::Infinite => PLACET_SERVERS_INFINITE,
        },
        _ => 1,
    }
}

/// The transition's delay and priority as `placet_builder_set_delay` reads them, which is empty if
/// it has neither.
#[unsafe(no_mangle)]
pub extern "C" fn placet_net_delay(
    net: Option<&placet_net>,
    transition: usize,
    out: Option<&mut MaybeUninit<Box<placet_text>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    create(out, error, || {
        let own = required(net)?;
        let text = own.0.delay_text(own.transition(transition)?);
        Ok(placet_text(text.unwrap_or_default()))
    })
}

/// In a marking of `len` places, the rate of one server of an exponential transition, or the weight
/// of any other. `value` and `exact` are as for `placet_net_timing`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn placet_net_rate(
    net: Option<&placet_net>,
    transition: usize,
    marking: *const u64,
    len: usize,
    value: Option<&mut MaybeUninit<f64>>,
    exact: Option<&mut MaybeUninit<Option<Box<placet_text>>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    guard(error, || {
        let own = required(net)?;
        // SAFETY: the caller passes `len` counts.
        let marking = unsafe { slice(marking, super::marking_length(&own.0, len)?) }?;
        let rate = own.0.rate(own.transition(transition)?, marking)?;
        store_number(exactly(&rate), value, exact)
    })
}

/// The transition's numbered priority.
#[unsafe(no_mangle)]
pub extern "C" fn placet_net_priority(
    net: Option<&placet_net>,
    transition: usize,
    out: Option<&mut MaybeUninit<u32>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    produce(out, error, || {
        let own = required(net)?;
        Ok(own.0.priority(own.transition(transition)?))
    })
}

/// Gives the transition at `index` among those that a relation puts directly above `low`, and tells
/// whether there is one.
#[unsafe(no_mangle)]
pub extern "C" fn placet_net_transition_over(
    net: Option<&placet_net>,
    low: usize,
    index: usize,
    out: Option<&mut MaybeUninit<usize>>,
) -> bool {
    let high = net.and_then(|own| own.0.transitions_over(own.transition(low).ok()?).nth(index));
    offer(high.map(|high| high.index()), out)
}
