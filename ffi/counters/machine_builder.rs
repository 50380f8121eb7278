//! Building a counter machine.

use std::mem::MaybeUninit;

use crate::backward::MachineBuilder;
use crate::ffi::base::boundary::{create, guard, placet_str, produce, required};
use crate::ffi::base::error::{placet_error, placet_status};

use crate::ffi::counters::machine::placet_machine;
use crate::ffi::counters::region::{placet_region, placet_rule, placet_term, read_terms};

/// Collects the parts of a counter machine. Bad variables are reported when it is built.
#[derive(Default)]
pub struct placet_machine_builder(MachineBuilder);

/// A builder with no variables.
#[unsafe(no_mangle)]
pub extern "C" fn placet_machine_builder_new() -> Box<placet_machine_builder> {
    Box::default()
}

/// The variable called `name`, which is added if it is new.
#[unsafe(no_mangle)]
pub extern "C" fn placet_machine_builder_add_variable(
    builder: Option<&mut placet_machine_builder>,
    name: placet_str,
    out: Option<&mut MaybeUninit<usize>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    produce(out, error, || {
        Ok(required(builder)?.0.variable(name.text()?).index())
    })
}

/// Adds a copy of a rule, after those that are there.
#[unsafe(no_mangle)]
pub extern "C" fn placet_machine_builder_add_rule(
    builder: Option<&mut placet_machine_builder>,
    rule: Option<&placet_rule>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    guard(error, || {
        required(builder)?.0.rule(required(rule)?.read()?);
        Ok(())
    })
}

/// Adds initial states. A variable that `region` leaves free may start with any value.
#[unsafe(no_mangle)]
pub extern "C" fn placet_machine_builder_add_initial(
    builder: Option<&mut placet_machine_builder>,
    region: placet_region,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    guard(error, || {
        required(builder)?.0.initial(region.read()?);
        Ok(())
    })
}

/// Adds target states.
#[unsafe(no_mangle)]
pub extern "C" fn placet_machine_builder_add_target(
    builder: Option<&mut placet_machine_builder>,
    region: placet_region,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    guard(error, || {
        required(builder)?.0.target(region.read()?);
        Ok(())
    })
}

/// Hints that no rule changes a weighted sum. The hint is verified before it is used.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn placet_machine_builder_add_invariant(
    builder: Option<&mut placet_machine_builder>,
    terms: *const placet_term,
    count: usize,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    guard(error, || {
        // SAFETY: the caller's array has `count` entries.
        required(builder)?
            .0
            .invariant(unsafe { read_terms(terms, count) }?);
        Ok(())
    })
}

/// Builds the machine. The builder stays as it is.
#[unsafe(no_mangle)]
pub extern "C" fn placet_machine_builder_build(
    builder: Option<&placet_machine_builder>,
    out: Option<&mut MaybeUninit<Box<placet_machine>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    create(out, error, || {
        required(builder)?
            .0
            .clone()
            .build()
            .map(placet_machine::new)
    })
}

/// Frees the builder.
#[unsafe(no_mangle)]
pub extern "C" fn placet_machine_builder_free(builder: Option<Box<placet_machine_builder>>) {
    drop(builder);
}
