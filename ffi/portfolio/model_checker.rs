//! The checker for a host's own model.

use std::mem::MaybeUninit;

use crate::Result;
use crate::check::{Engine, ModelChecker};
use crate::ffi::base::boundary::{create, guard, placet_str, required, slice, within};
use crate::ffi::base::budget::placet_budget;
use crate::ffi::base::error::{placet_error, placet_status};
use crate::ffi::engines::table::engine_named;
use crate::ffi::logic::answer::{placet_answers, placet_properties};
use crate::ffi::logic::summary::placet_summary;
use crate::ffi::net::fairness::fairness_of;
use crate::ffi::net::model::placet_model;
use crate::ffi::net::placet_net;
use crate::net::Fairness;

/// Decides properties of any model, on the caller's thread. If the model declares its dependencies,
/// verdicts rest on them: `placet_model_check` tests those.
pub struct placet_model_checker {
    model: placet_model,
    fairness: Vec<(usize, Fairness)>,
    engines: Vec<Engine>,
}

impl placet_model_checker {
    fn ready(&self) -> Result<ModelChecker<'_>> {
        let checker = ModelChecker::new(&*self.model.model)?.engines(self.engines.iter().copied());
        checker.fairness(self.fairness.iter().copied())
    }
}

/// A checker that uses every engine that it can, and takes no group to be fair.
#[unsafe(no_mangle)]
pub extern "C" fn placet_model_checker_new(
    model: Option<&placet_model>,
    out: Option<&mut MaybeUninit<Box<placet_model_checker>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    create(out, error, || {
        Ok(placet_model_checker {
            model: required(model)?.clone(),
            fairness: Vec::new(),
            engines: Engine::all().collect(),
        })
    })
}

/// A net with no arcs that has the model's names, to parse and print formulas with. Its places are
/// the slots, read in two's complement, and then the labels, which are 0 or 1. Its transitions are
/// the groups.
#[unsafe(no_mangle)]
pub extern "C" fn placet_model_checker_names(
    checker: Option<&placet_model_checker>,
    out: Option<&mut MaybeUninit<Box<placet_net>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    create(out, error, || {
        Ok(placet_net(required(checker)?.ready()?.names().clone()))
    })
}

/// Sets what the runs that LTL speaks of owe to a group, as one of `PLACET_FAIRNESS_*`.
#[unsafe(no_mangle)]
pub extern "C" fn placet_model_checker_set_fairness(
    checker: Option<&mut placet_model_checker>,
    group: usize,
    fairness: u32,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    guard(error, || {
        let own = required(checker)?;
        let group = within(group, own.model.model.group_count(), "group")?;
        own.fairness.push((group, fairness_of(fairness)?));
        Ok(())
    })
}

/// Uses only the engines with these names. `explicit`, `guided`, `symbolic` and `ltl` take a model.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn placet_model_checker_set_engines(
    checker: Option<&mut placet_model_checker>,
    names: *const placet_str,
    count: usize,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    guard(error, || {
        // SAFETY: the caller's array has `count` entries.
        let names = unsafe { slice(names, count) }?.iter().copied();
        required(checker)?.engines = names.map(engine_named).collect::<Result<_>>()?;
        Ok(())
    })
}

/// Counts the states, by listing them or with decision diagrams.
#[unsafe(no_mangle)]
pub extern "C" fn placet_model_checker_count(
    checker: Option<&placet_model_checker>,
    budget: Option<&placet_budget>,
    out: Option<&mut MaybeUninit<Box<placet_summary>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    create(out, error, || {
        let budget = placet_budget::or_unlimited(budget);
        required(checker)?
            .ready()?
            .count(&budget)
            .map(placet_summary::new)
    })
}

/// Answers each property. A witness has the groups as transitions, and `placet_answer_path` has its
/// states. If a callback fails, the verdicts that are still open are unknown.
#[unsafe(no_mangle)]
pub extern "C" fn placet_model_checker_check(
    checker: Option<&placet_model_checker>,
    properties: Option<&placet_properties>,
    budget: Option<&placet_budget>,
    out: Option<&mut MaybeUninit<Box<placet_answers>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    create(out, error, || {
        let (properties, budget) = (
            &required(properties)?.0,
            placet_budget::or_unlimited(budget),
        );
        Ok(placet_answers::of_model(
            &required(checker)?.ready()?.check(properties, &budget),
        ))
    })
}

/// Frees the checker.
#[unsafe(no_mangle)]
pub extern "C" fn placet_model_checker_free(checker: Option<Box<placet_model_checker>>) {
    drop(checker);
}
