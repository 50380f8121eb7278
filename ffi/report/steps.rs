//! Runs as tables of steps.

use std::mem::MaybeUninit;

use crate::ffi::base::boundary::{create, offer, placet_str, required};
use crate::ffi::base::error::{placet_error, placet_status};
use crate::ffi::engines::model_explorer::placet_model_path;
use crate::ffi::net::model::placet_model;
use crate::ffi::net::placet_net;
use crate::ffi::net::trace::placet_trace;
use crate::report::{Change, Step, StepTable};

/// A replayed run, with what each step changes.
pub struct placet_step_table {
    table: StepTable,
    text: String,
}

impl placet_step_table {
    fn new(table: StepTable) -> Self {
        let text = table.to_string();
        Self { table, text }
    }
}

fn step_at(table: Option<&placet_step_table>, step: usize) -> Option<&Step> {
    table?.table.steps().get(step)
}

fn change_at(table: Option<&placet_step_table>, step: usize, index: usize) -> Option<&Change> {
    step_at(table, step)?.changes.get(index)
}

/// Replays any witness of `net`, with its guards and actions.
#[unsafe(no_mangle)]
pub extern "C" fn placet_step_table_of_trace(
    net: Option<&placet_net>,
    trace: Option<&placet_trace>,
    out: Option<&mut MaybeUninit<Box<placet_step_table>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    create(out, error, || {
        StepTable::of_trace(&required(net)?.0, &required(trace)?.whole).map(placet_step_table::new)
    })
}

/// Replays a run of a host's model.
#[unsafe(no_mangle)]
pub extern "C" fn placet_step_table_of_path(
    model: Option<&placet_model>,
    path: Option<&placet_model_path>,
    out: Option<&mut MaybeUninit<Box<placet_step_table>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    create(out, error, || {
        StepTable::of_path(&*required(model)?.model, &required(path)?.0).map(placet_step_table::new)
    })
}

/// Lends the table as text for people.
#[unsafe(no_mangle)]
pub extern "C" fn placet_step_table_text(table: Option<&placet_step_table>) -> placet_str {
    placet_str::or_empty(table.map(|own| own.text.as_str()))
}

/// The number of steps, with the repeating part once.
#[unsafe(no_mangle)]
pub extern "C" fn placet_step_table_length(table: Option<&placet_step_table>) -> usize {
    table.map_or(0, |own| own.table.steps().len())
}

/// Whether the run ends in a part that repeats. If so its first position is stored in `start`.
#[unsafe(no_mangle)]
pub extern "C" fn placet_step_table_loop_start(
    table: Option<&placet_step_table>,
    start: Option<&mut MaybeUninit<usize>>,
) -> bool {
    offer(table.and_then(|own| own.table.loop_start()), start)
}

/// Lends the name of a step's transition or group.
#[unsafe(no_mangle)]
pub extern "C" fn placet_step_table_name(
    table: Option<&placet_step_table>,
    step: usize,
) -> placet_str {
    placet_str::or_empty(step_at(table, step).map(|step| step.name.as_str()))
}

/// The number of places, variables or slots that a step changes.
#[unsafe(no_mangle)]
pub extern "C" fn placet_step_table_change_count(
    table: Option<&placet_step_table>,
    step: usize,
) -> usize {
    step_at(table, step).map_or(0, |step| step.changes.len())
}

/// Lends the name of one of those.
#[unsafe(no_mangle)]
pub extern "C" fn placet_step_table_change_name(
    table: Option<&placet_step_table>,
    step: usize,
    index: usize,
) -> placet_str {
    placet_str::or_empty(change_at(table, step, index).map(|change| change.name.as_str()))
}

/// Whether it is a place.
#[unsafe(no_mangle)]
pub extern "C" fn placet_step_table_change_is_place(
    table: Option<&placet_step_table>,
    step: usize,
    index: usize,
) -> bool {
    change_at(table, step, index).is_some_and(|change| change.is_place)
}

/// Its value before the step.
#[unsafe(no_mangle)]
pub extern "C" fn placet_step_table_change_before(
    table: Option<&placet_step_table>,
    step: usize,
    index: usize,
) -> i64 {
    change_at(table, step, index).map_or(0, |change| change.before)
}

/// Its value after the step.
#[unsafe(no_mangle)]
pub extern "C" fn placet_step_table_change_after(
    table: Option<&placet_step_table>,
    step: usize,
    index: usize,
) -> i64 {
    change_at(table, step, index).map_or(0, |change| change.after)
}

/// Frees the table.
#[unsafe(no_mangle)]
pub extern "C" fn placet_step_table_free(table: Option<Box<placet_step_table>>) {
    drop(table);
}
