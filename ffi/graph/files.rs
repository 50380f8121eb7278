//! Saving, exporting and loading state graphs.

use std::io::Write;
use std::mem::MaybeUninit;

use crate::Result;
use crate::explore::Graph;
use crate::ffi::base::boundary::{bad_argument, guard, placet_str, required};
use crate::ffi::base::budget::{create_within, placet_budget};
use crate::ffi::base::error::{placet_error, placet_status};
use crate::ffi::base::output::{Sink, placet_output_callbacks};
use crate::ffi::graph::placet_graph;
use crate::formats::write_file;

/// placet's own format, which holds the net too and can be loaded again.
pub const PLACET_GRAPH_FORMAT_PLACET: u32 = 0;
/// The Aldebaran format, `.aut`.
pub const PLACET_GRAPH_FORMAT_AUT: u32 = 1;

fn write(
    graph: Option<&placet_graph>,
    out: &mut dyn Write,
    format: u32,
    budget: Option<&placet_budget>,
) -> Result<()> {
    let (graph, budget) = (&required(graph)?.0, placet_budget::or_unlimited(budget));
    match format {
        PLACET_GRAPH_FORMAT_PLACET => graph.write_to(out, &budget),
        PLACET_GRAPH_FORMAT_AUT => graph.write_aut(out, &budget),
        _ => Err(bad_argument(format!("there is no graph format {format}"))),
    }
}

/// Writes the graph in a `PLACET_GRAPH_FORMAT_*`. If that fails, an old file stays whole.
#[unsafe(no_mangle)]
pub extern "C" fn placet_graph_write_file(
    graph: Option<&placet_graph>,
    path: placet_str,
    format: u32,
    budget: Option<&placet_budget>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    guard(error, || {
        write_file(path.text()?, |out| write(graph, out, format, budget))
    })
}

/// Streams the graph in a `PLACET_GRAPH_FORMAT_*`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn placet_graph_write_to(
    graph: Option<&placet_graph>,
    output: *const placet_output_callbacks,
    format: u32,
    budget: Option<&placet_budget>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    guard(error, || {
        // SAFETY: the caller's table is valid.
        unsafe { Sink::new(output) }?.fill(|out| write(graph, out, format, budget))
    })
}

/// Loads a saved graph. A truncated, damaged or newer file is refused.
#[unsafe(no_mangle)]
pub extern "C" fn placet_graph_read_file(
    path: placet_str,
    budget: Option<&placet_budget>,
    out: Option<&mut MaybeUninit<Box<placet_graph>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    create_within(budget, out, error, |budget| {
        Graph::read_file(path.text()?, budget).map(placet_graph::new)
    })
}

/// Loads a saved graph from its bytes, which are not text.
#[unsafe(no_mangle)]
pub extern "C" fn placet_graph_read_bytes(
    contents: placet_str,
    budget: Option<&placet_budget>,
    out: Option<&mut MaybeUninit<Box<placet_graph>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    create_within(budget, out, error, |budget| {
        Graph::read_from(contents.bytes()?, budget).map(placet_graph::new)
    })
}
