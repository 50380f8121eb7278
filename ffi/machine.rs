//! Counter machines: building, reading, compiling and writing them.

use std::mem::MaybeUninit;
use std::sync::Arc;

use super::boundary::{
    bad_argument, create, guard, offer, placet_str, placet_text, produce, required, slice,
};
use super::budget::placet_budget;
use super::error::{placet_error, placet_status};
use super::formula::placet_formula;
use super::net::placet_net;
use crate::backward::{Bound, CounterMachine, Example, MachineBuilder, Region, Rule, VariableId};
use crate::{PlaceId, Result};

/// The `at_most` of a bound that has no upper limit.
pub const PLACET_NO_LIMIT: u64 = 0xffff_ffff_ffff_ffff;

/// The values that a region allows one variable.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct placet_bound {
    /// The variable, numbered from 0.
    pub variable: usize,
    /// The least value.
    pub at_least: u64,
    /// The greatest value, or `PLACET_NO_LIMIT`.
    pub at_most: u64,
}

impl placet_bound {
    pub(super) fn all(region: &Region) -> Vec<Self> {
        let convert = |bound: &Bound| Self {
            variable: bound.variable().index(),
            at_least: bound.at_least(),
            at_most: bound.at_most().unwrap_or(PLACET_NO_LIMIT),
        };
        region.bounds().iter().map(convert).collect()
    }
}

/// A box of states: those within all of some bounds. A variable without a bound is free. In a
/// region that placet lends, the bounds are sorted by variable and no variable has two.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct placet_region {
    /// The bounds. It may be NULL if `count` is 0.
    pub bounds: *const placet_bound,
    /// The number of bounds.
    pub count: usize,
}

impl placet_region {
    pub(super) fn lend(bounds: &[placet_bound]) -> Self {
        Self {
            bounds: bounds.as_ptr(),
            count: bounds.len(),
        }
    }

    pub(super) fn read(self) -> Result<Region> {
        // SAFETY: only C makes one from raw parts, and promises that they are valid for the call.
        let bounds = unsafe { slice(self.bounds, self.count) }?.iter();
        Ok(bounds
            .map(|it| Bound::new(VariableId::new(it.variable), it.at_least, Some(it.at_most)))
            .collect())
    }
}

/// A variable with its weight in a sum.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct placet_term {
    /// The variable, numbered from 0.
    pub variable: usize,
    /// What its value is multiplied by.
    pub weight: u64,
}

/// # Safety
/// `terms` is null or points to `count` terms.
unsafe fn read_terms(terms: *const placet_term, count: usize) -> Result<Vec<(VariableId, u64)>> {
    // SAFETY: by this function's contract.
    let terms = unsafe { slice(terms, count) }?.iter();
    Ok(terms
        .map(|term| (VariableId::new(term.variable), term.weight))
        .collect())
}

/// The new value of a variable: a weighted sum of old values, plus a constant.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct placet_update {
    /// The variable that is assigned.
    pub variable: usize,
    /// The sum. It may be NULL if `term_count` is 0.
    pub terms: *const placet_term,
    /// The number of terms.
    pub term_count: usize,
    /// What is added to the sum.
    pub constant: i64,
}

/// A guard and simultaneous updates. The rule is disabled where a result would be negative.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct placet_rule {
    /// The states in which the rule may fire.
    pub guard: placet_region,
    /// The updates. Other variables keep their values. It may be NULL if `update_count` is 0.
    pub updates: *const placet_update,
    /// The number of updates.
    pub update_count: usize,
}

impl placet_rule {
    pub(super) fn read(&self) -> Result<Rule> {
        // SAFETY: only C makes one from raw parts, and promises that they are valid for the call.
        let updates = unsafe { slice(self.updates, self.update_count) }?;
        updates
            .iter()
            .try_fold(Rule::new(self.guard.read()?), |rule, update| {
                // SAFETY: as above.
                let terms = unsafe { read_terms(update.terms, update.term_count) }?;
                Ok(rule.assign(VariableId::new(update.variable), terms, update.constant))
            })
    }
}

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

/// Counters, guarded rules on them, initial states, and target states that should be unreachable.
pub struct placet_machine {
    pub(super) machine: Arc<CounterMachine>,
    warnings: Vec<String>,
}

impl placet_machine {
    fn new(machine: CounterMachine) -> Self {
        Self {
            warnings: machine.warnings().iter().map(ToString::to_string).collect(),
            machine: Arc::new(machine),
        }
    }
}

/// The `.spec` language of counter machines.
pub const PLACET_LANGUAGE_SPEC: u32 = 0;
/// Global Machines: replicated automata over shared Booleans and locks.
pub const PLACET_LANGUAGE_GLOBAL_MACHINES: u32 = 1;
/// Concurrent Boolean programs.
pub const PLACET_LANGUAGE_PROGRAM: u32 = 2;

/// Reads or compiles a text in one of the `PLACET_LANGUAGE_*` languages.
#[unsafe(no_mangle)]
pub extern "C" fn placet_machine_parse(
    text: placet_str,
    language: u32,
    budget: Option<&placet_budget>,
    out: Option<&mut MaybeUninit<Box<placet_machine>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    create(out, error, || {
        let (text, budget) = (text.text()?, placet_budget::or_unlimited(budget));
        let machine = match language {
            PLACET_LANGUAGE_SPEC => CounterMachine::parse(text),
            PLACET_LANGUAGE_GLOBAL_MACHINES => CounterMachine::from_global_machines(text, &budget),
            PLACET_LANGUAGE_PROGRAM => CounterMachine::from_program(text, &budget),
            _ => Err(bad_argument(format!("there is no language {language}"))),
        };
        machine.map(placet_machine::new)
    })
}

/// Reads a thread program (`.cbp`), Global Machines (`.gm`) or else the `.spec` language.
#[unsafe(no_mangle)]
pub extern "C" fn placet_machine_read_file(
    path: placet_str,
    budget: Option<&placet_budget>,
    out: Option<&mut MaybeUninit<Box<placet_machine>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    create(out, error, || {
        CounterMachine::read_file(path.text()?, &placet_budget::or_unlimited(budget))
            .map(placet_machine::new)
    })
}

/// The machine with a variable for each place and a rule for each transition. The `count` places in
/// `replicated` start with their initial tokens or any greater number.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn placet_machine_from_net(
    net: Option<&placet_net>,
    target: Option<&placet_formula>,
    replicated: *const usize,
    count: usize,
    budget: Option<&placet_budget>,
    out: Option<&mut MaybeUninit<Box<placet_machine>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    create(out, error, || {
        // SAFETY: the caller's array has `count` entries.
        let replicated: Vec<_> = unsafe { slice(replicated, count) }?
            .iter()
            .copied()
            .map(PlaceId::new)
            .collect();
        let budget = placet_budget::or_unlimited(budget);
        CounterMachine::from_net(
            &required(net)?.0,
            &required(target)?.0,
            &replicated,
            &budget,
        )
        .map(placet_machine::new)
    })
}

/// Lends the name of a machine in the library of examples, or "" past the last one.
#[unsafe(no_mangle)]
pub extern "C" fn placet_machine_example_name(index: usize) -> placet_str {
    placet_str::or_empty(Example::all().get(index).map(Example::name))
}

/// A machine from the library of examples, of a `size` from 1.
#[unsafe(no_mangle)]
pub extern "C" fn placet_machine_example(
    name: placet_str,
    size: u64,
    out: Option<&mut MaybeUninit<Box<placet_machine>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    create(out, error, || {
        Example::find(name.text()?)?
            .machine(size)
            .map(placet_machine::new)
    })
}

/// Writes the machine in `PLACET_LANGUAGE_SPEC` or, if it was compiled from threads, in
/// `PLACET_LANGUAGE_GLOBAL_MACHINES`.
#[unsafe(no_mangle)]
pub extern "C" fn placet_machine_text(
    machine: Option<&placet_machine>,
    language: u32,
    out: Option<&mut MaybeUninit<Box<placet_text>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    create(out, error, || {
        let machine = &required(machine)?.machine;
        let text = match language {
            PLACET_LANGUAGE_SPEC => Some(machine.to_string()),
            PLACET_LANGUAGE_GLOBAL_MACHINES => machine.global_machines_text(),
            _ => None,
        };
        text.map(placet_text)
            .ok_or_else(|| bad_argument(format!("the machine has no text in language {language}")))
    })
}

/// The number of variables, which is the length of a state.
#[unsafe(no_mangle)]
pub extern "C" fn placet_machine_variable_count(machine: Option<&placet_machine>) -> usize {
    machine.map_or(0, |own| own.machine.variable_count())
}

/// Lends the name of a variable.
#[unsafe(no_mangle)]
pub extern "C" fn placet_machine_variable_name(
    machine: Option<&placet_machine>,
    variable: usize,
) -> placet_str {
    let machine = machine
        .map(|own| &own.machine)
        .filter(|it| variable < it.variable_count());
    placet_str::or_empty(machine.map(|it| it.variable_name(VariableId::new(variable))))
}

/// Whether a variable is called `name`. If so it is stored in `variable`.
#[unsafe(no_mangle)]
pub extern "C" fn placet_machine_find_variable(
    machine: Option<&placet_machine>,
    name: placet_str,
    variable: Option<&mut MaybeUninit<usize>>,
) -> bool {
    let found = machine
        .zip(name.text().ok())
        .and_then(|(own, name)| own.machine.find_variable(name));
    offer(found.map(VariableId::index), variable)
}

/// The number of rules.
#[unsafe(no_mangle)]
pub extern "C" fn placet_machine_rule_count(machine: Option<&placet_machine>) -> usize {
    machine.map_or(0, |own| own.machine.rules().len())
}

/// Fires a rule in a `state` of `len` values, which is unchanged on failure.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn placet_machine_fire(
    machine: Option<&placet_machine>,
    rule: usize,
    state: *mut u64,
    len: usize,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    guard(error, || {
        // SAFETY: the caller's array has `len` entries.
        let state = unsafe { super::boundary::slice_mut(state, len) }?;
        required(machine)?.machine.fire(rule, state)
    })
}

/// Lends a warning about the text that the machine was read from, or "" past the last one.
#[unsafe(no_mangle)]
pub extern "C" fn placet_machine_warning(
    machine: Option<&placet_machine>,
    index: usize,
) -> placet_str {
    placet_str::or_empty(
        machine
            .and_then(|own| own.warnings.get(index))
            .map(String::as_str),
    )
}

/// Frees the machine.
#[unsafe(no_mangle)]
pub extern "C" fn placet_machine_free(machine: Option<Box<placet_machine>>) {
    drop(machine);
}
