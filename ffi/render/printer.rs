//! A state graph as a tree of text.

use std::mem::MaybeUninit;
use std::sync::Arc;

use crate::explore::StateId;
use crate::ffi::base::boundary::{create, guard, placet_text, required};
use crate::ffi::base::budget::{create_within, placet_budget};
use crate::ffi::base::error::{placet_error, placet_status};
use crate::ffi::graph::placet_graph;
use crate::render::Printer;

/// Prints a graph, which it keeps alive, as a tree of state numbers and a list of markings.
pub struct placet_printer {
    graph: placet_graph,
    start: Option<(StateId, bool)>,
    depth: Option<usize>,
    width: Option<usize>,
    labels: Option<bool>,
}

/// A printer of the whole graph, in 80 columns.
#[unsafe(no_mangle)]
pub extern "C" fn placet_printer_new(
    graph: Option<&placet_graph>,
    out: Option<&mut MaybeUninit<Box<placet_printer>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    create(out, error, || {
        Ok(placet_printer {
            graph: placet_graph(Arc::clone(&required(graph)?.0)),
            start: None,
            depth: None,
            width: None,
            labels: None,
        })
    })
}

/// Starts at `state`, and follows edges from target to source if `backward` is set.
#[unsafe(no_mangle)]
pub extern "C" fn placet_printer_set_start(
    printer: Option<&mut placet_printer>,
    state: usize,
    backward: bool,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    guard(error, || {
        let own = required(printer)?;
        own.start = Some((own.graph.state(state)?, backward));
        Ok(())
    })
}

/// Shows only the states within `depth` edges of the start.
#[unsafe(no_mangle)]
pub extern "C" fn placet_printer_set_depth(
    printer: Option<&mut placet_printer>,
    depth: usize,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    guard(error, || {
        required(printer).map(|own| own.depth = Some(depth))
    })
}

/// Keeps lines within this many columns, unless a single name is too long for that.
#[unsafe(no_mangle)]
pub extern "C" fn placet_printer_set_width(
    printer: Option<&mut placet_printer>,
    columns: usize,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    guard(error, || {
        required(printer).map(|own| own.width = Some(columns))
    })
}

/// Whether edges show their transitions, as they do by default.
#[unsafe(no_mangle)]
pub extern "C" fn placet_printer_set_labels(
    printer: Option<&mut placet_printer>,
    labels: bool,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    guard(error, || {
        required(printer).map(|own| own.labels = Some(labels))
    })
}

/// The whole text.
#[unsafe(no_mangle)]
pub extern "C" fn placet_printer_text(
    printer: Option<&placet_printer>,
    budget: Option<&placet_budget>,
    out: Option<&mut MaybeUninit<Box<placet_text>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    create_within(budget, out, error, |budget| {
        let own = required(printer)?;
        let mut printer = Printer::new(&own.graph.0);
        if let Some((state, backward)) = own.start {
            printer = printer.start(state).backward(backward);
        }
        printer = own.depth.into_iter().fold(printer, Printer::depth);
        printer = own.width.into_iter().fold(printer, Printer::width);
        printer = own.labels.into_iter().fold(printer, Printer::labels);
        printer.text(budget).map(placet_text)
    })
}

/// Frees the printer.
#[unsafe(no_mangle)]
pub extern "C" fn placet_printer_free(printer: Option<Box<placet_printer>>) {
    drop(printer);
}
