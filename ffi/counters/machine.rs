//! Counter machines: reading, compiling, firing and writing them.

use std::mem::MaybeUninit;
use std::sync::Arc;

use crate::PlaceId;
use crate::backward::{CounterMachine, Example, VariableId};
use crate::ffi::base::boundary::{
    bad_argument, create, guard, offer, placet_str, placet_text, required, slice,
};
use crate::ffi::base::budget::{create_within, placet_budget};
use crate::ffi::base::error::{placet_error, placet_status};
use crate::ffi::logic::formula::placet_formula;
use crate::ffi::net::placet_net;

/// Counters, guarded rules on them, initial states, and target states that should be unreachable.
pub struct placet_machine {
    pub(crate) machine: Arc<CounterMachine>,
    warnings: Vec<String>,
}

impl placet_machine {
    pub(crate) fn new(machine: CounterMachine) -> Self {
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
/// Thread programs.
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
    create_within(budget, out, error, |budget| {
        CounterMachine::read_file(path.text()?, budget).map(placet_machine::new)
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
    create_within(budget, out, error, |budget| {
        // SAFETY: the caller's array has `count` entries.
        let replicated: Vec<_> = unsafe { slice(replicated, count) }?
            .iter()
            .copied()
            .map(PlaceId::new)
            .collect();

        CounterMachine::from_net(&required(net)?.0, &required(target)?.0, &replicated, budget)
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
        .filter(|machine| variable < machine.variable_count());
    placet_str::or_empty(machine.map(|machine| machine.variable_name(VariableId::new(variable))))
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
        let state = unsafe { crate::ffi::base::boundary::slice_mut(state, len) }?;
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

/// The machine whose target also holds the deadlocks of its threads: the states in which no thread
/// can move although one has not finished. One that was not compiled from threads is refused.
#[unsafe(no_mangle)]
pub extern "C" fn placet_machine_with_deadlock(
    machine: Option<&placet_machine>,
    budget: Option<&placet_budget>,
    out: Option<&mut MaybeUninit<Box<placet_machine>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    create_within(budget, out, error, |budget| {
        required(machine)?
            .machine
            .with_deadlock(budget)
            .map(placet_machine::new)
    })
}

/// Where the rule at this position is among those of the text that it was read from. The two differ
/// after a guard with a sum, which gives a rule for each of its cases.
#[unsafe(no_mangle)]
pub extern "C" fn placet_machine_written_position(
    machine: Option<&placet_machine>,
    rule: usize,
) -> usize {
    machine.map_or(rule, |own| own.machine.written_position(rule))
}
