//! Hypergraphs, and lists of error patterns.

use std::mem::MaybeUninit;

use crate::Result;
use crate::ffi::base::boundary::{
    bad_argument, create, guard, placet_str, placet_text, required, slice,
};
use crate::ffi::base::budget::{create_within, placet_budget};
use crate::ffi::base::error::{placet_error, placet_status};
use crate::ffi::graph::placet_indexes;
use crate::rewrite::{Hypergraph, Reader};

/// Named nodes and labelled edges: an initial graph, a side of a rule or an error pattern.
pub struct placet_hypergraph(pub(crate) Hypergraph);

/// A list of error patterns.
#[derive(Default)]
pub struct placet_patterns(pub(crate) Vec<Hypergraph>);

pub(crate) fn texts(strings: &[placet_str]) -> Result<Vec<&str>> {
    strings.iter().map(placet_str::text).collect()
}

/// An empty graph. Its name may be empty.
#[unsafe(no_mangle)]
pub extern "C" fn placet_hypergraph_new(
    name: placet_str,
    out: Option<&mut MaybeUninit<Box<placet_hypergraph>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    create(out, error, || {
        Ok(placet_hypergraph(Hypergraph::named(name.text()?)))
    })
}

/// Reads a graph without a name from edges such as `Link(x,y) Tail(y)`.
#[unsafe(no_mangle)]
pub extern "C" fn placet_hypergraph_parse(
    text: placet_str,
    out: Option<&mut MaybeUninit<Box<placet_hypergraph>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    create(out, error, || text.text()?.parse().map(placet_hypergraph))
}

/// Adds an edge that is attached to the `count` nodes named in `nodes`, and those that are new.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn placet_hypergraph_add_edge(
    graph: Option<&mut placet_hypergraph>,
    label: placet_str,
    nodes: *const placet_str,
    count: usize,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    guard(error, || {
        // SAFETY: the caller passes `count` strings.
        let nodes = texts(unsafe { slice(nodes, count) }?)?;
        required(graph)?.0.add_edge(label.text()?, nodes);
        Ok(())
    })
}

/// Lends the graph's name.
#[unsafe(no_mangle)]
pub extern "C" fn placet_hypergraph_name(graph: Option<&placet_hypergraph>) -> placet_str {
    placet_str::or_empty(graph.map(|graph| graph.0.name()))
}

/// The number of nodes.
#[unsafe(no_mangle)]
pub extern "C" fn placet_hypergraph_node_count(graph: Option<&placet_hypergraph>) -> usize {
    graph.map_or(0, |graph| graph.0.nodes().len())
}

/// Lends a node's name, which is empty if there is no such node.
#[unsafe(no_mangle)]
pub extern "C" fn placet_hypergraph_node_name(
    graph: Option<&placet_hypergraph>,
    node: usize,
) -> placet_str {
    placet_str::or_empty(
        graph
            .and_then(|graph| graph.0.nodes().get(node))
            .map(String::as_str),
    )
}

/// The number of edges.
#[unsafe(no_mangle)]
pub extern "C" fn placet_hypergraph_edge_count(graph: Option<&placet_hypergraph>) -> usize {
    graph.map_or(0, |graph| graph.0.edges().len())
}

/// Lends an edge's label, which is empty if there is no such edge.
#[unsafe(no_mangle)]
pub extern "C" fn placet_hypergraph_edge_label(
    graph: Option<&placet_hypergraph>,
    edge: usize,
) -> placet_str {
    placet_str::or_empty(
        graph
            .and_then(|graph| graph.0.edge(edge))
            .map(|edge| edge.label()),
    )
}

/// The nodes that an edge is attached to, in order.
#[unsafe(no_mangle)]
pub extern "C" fn placet_hypergraph_edge_nodes(
    graph: Option<&placet_hypergraph>,
    edge: usize,
    out: Option<&mut MaybeUninit<Box<placet_indexes>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    create(out, error, || {
        let found = required(graph)?.0.edge(edge);
        let found = found.ok_or_else(|| bad_argument(format!("there is no edge {edge}")))?;
        Ok(placet_indexes(found.nodes().collect()))
    })
}

/// The edges as text, such as `Link(x,y) Tail(y)`.
#[unsafe(no_mangle)]
pub extern "C" fn placet_hypergraph_text(
    graph: Option<&placet_hypergraph>,
    out: Option<&mut MaybeUninit<Box<placet_text>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    create(out, error, || {
        Ok(placet_text(required(graph)?.0.to_string()))
    })
}

/// Frees the graph.
#[unsafe(no_mangle)]
pub extern "C" fn placet_hypergraph_free(graph: Option<Box<placet_hypergraph>>) {
    drop(graph);
}

/// An empty list.
#[unsafe(no_mangle)]
pub extern "C" fn placet_patterns_new() -> Box<placet_patterns> {
    Box::default()
}

/// Reads the patterns in the file at `path`, which holds GXL or `error` lines.
#[unsafe(no_mangle)]
pub extern "C" fn placet_patterns_read_file(
    path: placet_str,
    budget: Option<&placet_budget>,
    out: Option<&mut MaybeUninit<Box<placet_patterns>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    create_within(budget, out, error, |budget| {
        Reader::new()
            .read_patterns_file(path.text()?, budget)
            .map(placet_patterns)
    })
}

/// Reads the patterns in the `contents` of a file.
#[unsafe(no_mangle)]
pub extern "C" fn placet_patterns_read_bytes(
    contents: placet_str,
    budget: Option<&placet_budget>,
    out: Option<&mut MaybeUninit<Box<placet_patterns>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    create_within(budget, out, error, |budget| {
        Reader::new()
            .read_patterns_bytes(contents.bytes()?, budget)
            .map(placet_patterns)
    })
}

/// Adds a copy of `pattern`.
#[unsafe(no_mangle)]
pub extern "C" fn placet_patterns_add(
    patterns: Option<&mut placet_patterns>,
    pattern: Option<&placet_hypergraph>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    guard(error, || {
        required(patterns)?.0.push(required(pattern)?.0.clone());
        Ok(())
    })
}

/// The number of patterns.
#[unsafe(no_mangle)]
pub extern "C" fn placet_patterns_count(patterns: Option<&placet_patterns>) -> usize {
    patterns.map_or(0, |patterns| patterns.0.len())
}

/// Lends a pattern's name, which is empty if there is no such pattern.
#[unsafe(no_mangle)]
pub extern "C" fn placet_patterns_name(
    patterns: Option<&placet_patterns>,
    pattern: usize,
) -> placet_str {
    placet_str::or_empty(
        patterns
            .and_then(|patterns| patterns.0.get(pattern))
            .map(Hypergraph::name),
    )
}

/// Frees the list.
#[unsafe(no_mangle)]
pub extern "C" fn placet_patterns_free(patterns: Option<Box<placet_patterns>>) {
    drop(patterns);
}
