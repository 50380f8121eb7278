//! The engines that need no handle, as they have no options to keep.

pub(super) mod diagram;
pub(super) mod encoding;
pub(super) mod explorer;
pub(super) mod merged;
pub(super) mod model_explorer;
pub(super) mod omega;
pub(super) mod prefix;
pub(super) mod table;
pub(super) mod unfold;

use std::mem::MaybeUninit;

use crate::Result;
use crate::backward::Backward;
use crate::explore::{GuidedSearch, Walker};
use crate::ffi::base::boundary::required;
use crate::ffi::base::budget::{create_within, placet_budget};
use crate::ffi::base::error::{placet_error, placet_status};
use crate::ffi::logic::answer::{placet_answers, placet_properties};
use crate::ffi::net::placet_net;
use crate::logic::{Answer, Property};
use crate::net::Net;
use crate::run::Budget;
use crate::structure::StateEquation;

fn check_with(
    net: Option<&placet_net>,
    properties: Option<&placet_properties>,
    budget: Option<&placet_budget>,
    out: Option<&mut MaybeUninit<Box<placet_answers>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
    check: impl FnOnce(&Net, &[Property], &Budget) -> Result<Vec<Answer>>,
) -> placet_status {
    create_within(budget, out, error, |budget| {
        check(&required(net)?.0, &required(properties)?.0, budget).map(placet_answers::new)
    })
}

/// Answers questions of reachability about a net, which may be unbounded, by backward search.
#[unsafe(no_mangle)]
pub extern "C" fn placet_backward_check(
    net: Option<&placet_net>,
    properties: Option<&placet_properties>,
    budget: Option<&placet_budget>,
    out: Option<&mut MaybeUninit<Box<placet_answers>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    check_with(
        net,
        properties,
        budget,
        out,
        error,
        |net, properties, budget| Ok(Backward::new(net).check(properties, budget)),
    )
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
    check_with(
        net,
        properties,
        budget,
        out,
        error,
        |net, properties, budget| Ok(StateEquation::new(net).check(properties, budget)),
    )
}

/// Answers questions of reachability by best-first search with stubborn sets, and checks other CTL
/// formulas on the fly.
#[unsafe(no_mangle)]
pub extern "C" fn placet_guided_search_check(
    net: Option<&placet_net>,
    properties: Option<&placet_properties>,
    budget: Option<&placet_budget>,
    out: Option<&mut MaybeUninit<Box<placet_answers>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    check_with(
        net,
        properties,
        budget,
        out,
        error,
        |net, properties, budget| Ok(GuidedSearch::new(net).check(properties, budget)),
    )
}

/// Looks for witnesses by random walks. What has none is tried until the budget ends, or for ten
/// million steps if that limits neither time nor states.
#[unsafe(no_mangle)]
pub extern "C" fn placet_walker_check(
    net: Option<&placet_net>,
    seed: u64,
    properties: Option<&placet_properties>,
    budget: Option<&placet_budget>,
    out: Option<&mut MaybeUninit<Box<placet_answers>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    check_with(
        net,
        properties,
        budget,
        out,
        error,
        |net, properties, budget| Ok(Walker::new(net).seed(seed).check(properties, budget)),
    )
}
