//! What a net says beyond its firing rule: its name, labels, silent steps and final markings.

use std::mem::MaybeUninit;

use crate::Result;
use crate::ffi::base::boundary::{guard, placet_str, required, slice, slice_mut, within};
use crate::ffi::base::error::{placet_error, placet_status};
use crate::ffi::net::builder::placet_builder;
use crate::ffi::net::{marking_length, placet_net};

/// Names the net.
#[unsafe(no_mangle)]
pub extern "C" fn placet_builder_set_name(
    builder: Option<&mut placet_builder>,
    name: placet_str,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    guard(error, || {
        let own = required(builder)?;
        own.builder.name(name.text()?);
        Ok(())
    })
}

/// Gives a place a label, which need not be unique.
#[unsafe(no_mangle)]
pub extern "C" fn placet_builder_set_place_label(
    builder: Option<&mut placet_builder>,
    place: usize,
    label: placet_str,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    guard(error, || {
        let own = required(builder)?;
        own.builder.place_label(own.place(place)?, label.text()?);
        Ok(())
    })
}

/// Gives a transition a label, which need not be unique.
#[unsafe(no_mangle)]
pub extern "C" fn placet_builder_set_transition_label(
    builder: Option<&mut placet_builder>,
    transition: usize,
    label: placet_str,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    guard(error, || {
        let own = required(builder)?;
        own.builder
            .transition_label(own.transition(transition)?, label.text()?);
        Ok(())
    })
}

/// Makes a transition silent, so that replaying labels may fire it at any time.
#[unsafe(no_mangle)]
pub extern "C" fn placet_builder_set_silent(
    builder: Option<&mut placet_builder>,
    transition: usize,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    guard(error, || {
        let own = required(builder)?;
        own.builder.silent(own.transition(transition)?);
        Ok(())
    })
}

/// Adds a marking in which runs may end. Places from `len` on are empty in it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn placet_builder_add_final_marking(
    builder: Option<&mut placet_builder>,
    marking: *const u64,
    len: usize,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    guard(error, || {
        let own = required(builder)?;
        // SAFETY: the caller's array has `len` entries.
        let marking = unsafe { slice(marking, len) }?.iter().enumerate();
        let marked = marking.filter(|&(_, &tokens)| tokens > 0);
        let tokens = marked.map(|(place, &tokens)| Ok((own.place(place)?, tokens)));
        own.builder
            .final_marking(&tokens.collect::<Result<Vec<_>>>()?);
        Ok(())
    })
}

/// Lends the net's name, which may be empty.
#[unsafe(no_mangle)]
pub extern "C" fn placet_net_name(net: Option<&placet_net>) -> placet_str {
    placet_str::or_empty(net.map(|net| net.0.name()))
}

/// Lends the place's label, which is empty if it has none.
#[unsafe(no_mangle)]
pub extern "C" fn placet_net_place_label(net: Option<&placet_net>, place: usize) -> placet_str {
    placet_str::or_empty(net.and_then(|net| net.0.place_label(net.place(place).ok()?)))
}

/// Lends the transition's label, which is empty if it has none.
#[unsafe(no_mangle)]
pub extern "C" fn placet_net_transition_label(
    net: Option<&placet_net>,
    transition: usize,
) -> placet_str {
    placet_str::or_empty(
        net.and_then(|net| net.0.transition_label(net.transition(transition).ok()?)),
    )
}

/// Whether the transition is silent.
#[unsafe(no_mangle)]
pub extern "C" fn placet_net_is_silent(net: Option<&placet_net>, transition: usize) -> bool {
    net.is_some_and(|net| {
        net.transition(transition)
            .is_ok_and(|transition| net.0.is_silent(transition))
    })
}

/// The number of markings in which runs may end.
#[unsafe(no_mangle)]
pub extern "C" fn placet_net_final_marking_count(net: Option<&placet_net>) -> usize {
    net.map_or(0, |net| net.0.final_markings().len())
}

/// Stores one of them in `marking`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn placet_net_final_marking(
    net: Option<&placet_net>,
    index: usize,
    marking: *mut u64,
    len: usize,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    guard(error, || {
        let net = &required(net)?.0;
        let index = within(index, net.final_markings().len(), "final marking")?;
        // SAFETY: the caller's array has `len` entries.
        let marking = unsafe { slice_mut(marking, marking_length(net, len)?) }?;
        marking.fill(0);
        for &(place, tokens) in net.final_markings().nth(index).unwrap_or_default() {
            marking[place.index()] = tokens;
        }
        Ok(())
    })
}
