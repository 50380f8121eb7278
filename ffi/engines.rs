//! The engines that need no handle, as they have no options to keep.

use std::mem::MaybeUninit;

use super::answer::{placet_answers, placet_properties};
use super::boundary::{create, required};
use super::budget::placet_budget;
use super::error::{placet_error, placet_status};
use super::net::placet_net;
use crate::backward::Backward;
use crate::explore::{GuidedSearch, Walker};
use crate::structure::StateEquation;

/// Answers questions of reachability about a net, which may be unbounded, by backward search.
#[unsafe(no_mangle)]
pub extern "C" fn placet_backward_check(
    net: Option<&placet_net>,
    properties: Option<&placet_properties>,
    budget: Option<&placet_budget>,
    out: Option<&mut MaybeUninit<Box<placet_answers>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    create(out, error, || {
        let (engine, budget) = (
            Backward::new(&required(net)?.0),
            placet_budget::or_unlimited(budget),
        );
        Ok(placet_answers::new(
            engine.check(&required(properties)?.0, &budget),
        ))
    })
}

/// Answers what the state equation with traps can, without visiting states.
#[unsafe(no_mangle)]
pub extern "C" fn placet_state_equation_check(
    net: Option<&placet_net>,
    properties: Option<&placet_properties>,
    budget: Option<&placet_budget>,
    out: Option<&mut MaybeUninit<Box<placet_answers>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    create(out, error, || {
        let (engine, budget) = (
            StateEquation::new(&required(net)?.0),
            placet_budget::or_unlimited(budget),
        );
        Ok(placet_answers::new(
            engine.check(&required(properties)?.0, &budget),
        ))
    })
}

/// Answers questions of reachability by best-first search with stubborn sets.
#[unsafe(no_mangle)]
pub extern "C" fn placet_guided_search_check(
    net: Option<&placet_net>,
    properties: Option<&placet_properties>,
    budget: Option<&placet_budget>,
    out: Option<&mut MaybeUninit<Box<placet_answers>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    create(out, error, || {
        let (engine, budget) = (
            GuidedSearch::new(&required(net)?.0),
            placet_budget::or_unlimited(budget),
        );
        Ok(placet_answers::new(
            engine.check(&required(properties)?.0, &budget),
        ))
    })
}

/// Looks for witnesses by random walks. What has none is tried until the budget ends.
#[unsafe(no_mangle)]
pub extern "C" fn placet_walker_check(
    net: Option<&placet_net>,
    seed: u64,
    properties: Option<&placet_properties>,
    budget: Option<&placet_budget>,
    out: Option<&mut MaybeUninit<Box<placet_answers>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    create(out, error, || {
        let (engine, budget) = (
            Walker::new(&required(net)?.0).seed(seed),
            placet_budget::or_unlimited(budget),
        );
        Ok(placet_answers::new(
            engine.check(&required(properties)?.0, &budget),
        ))
    })
}
