//! Making a net smaller without changing the answers to some properties.

use std::mem::MaybeUninit;

use crate::ffi::base::boundary::{bad_argument, create, required};
use crate::ffi::base::budget::{create_within, placet_budget};
use crate::ffi::base::error::{placet_error, placet_status};
use crate::ffi::logic::answer::{placet_answers, placet_properties};
use crate::ffi::net::placet_net;
use crate::structure::Reduction;

/// A smaller net, and properties of it that have the same answers as some given ones.
pub struct placet_reduction(Reduction);

/// Reduces `net` as far as all of `properties` allow.
#[unsafe(no_mangle)]
pub extern "C" fn placet_reduction_new(
    net: Option<&placet_net>,
    properties: Option<&placet_properties>,
    budget: Option<&placet_budget>,
    out: Option<&mut MaybeUninit<Box<placet_reduction>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    create_within(budget, out, error, |budget| {
        Reduction::new(&required(net)?.0, &required(properties)?.0, budget).map(placet_reduction)
    })
}

/// The smaller net.
#[unsafe(no_mangle)]
pub extern "C" fn placet_reduction_net(
    reduction: Option<&placet_reduction>,
    out: Option<&mut MaybeUninit<Box<placet_net>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    create(out, error, || {
        Ok(placet_net(required(reduction)?.0.net().clone()))
    })
}

/// What to ask of the smaller net, in the order of the given properties.
#[unsafe(no_mangle)]
pub extern "C" fn placet_reduction_properties(
    reduction: Option<&placet_reduction>,
    out: Option<&mut MaybeUninit<Box<placet_properties>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    create(out, error, || {
        Ok(placet_properties(
            required(reduction)?.0.properties().to_vec(),
        ))
    })
}

/// Turns any engine's answers to those properties into answers for the given net, with their
/// witnesses replayed there.
#[unsafe(no_mangle)]
pub extern "C" fn placet_reduction_lift(
    reduction: Option<&placet_reduction>,
    answers: Option<&placet_answers>,
    out: Option<&mut MaybeUninit<Box<placet_answers>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    create(out, error, || {
        let (reduction, answers) = (&required(reduction)?.0, required(answers)?.iter());
        if answers.len() != reduction.properties().len() {
            return Err(bad_argument(
                "the answers are not one for each property of the reduction",
            ));
        }
        let lifted = answers
            .enumerate()
            .map(|(index, answer)| reduction.lift(index, answer));
        Ok(placet_answers::new(lifted.collect()))
    })
}

/// Frees the reduction.
#[unsafe(no_mangle)]
pub extern "C" fn placet_reduction_free(reduction: Option<Box<placet_reduction>>) {
    drop(reduction);
}
