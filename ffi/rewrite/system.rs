//! Graph transformation systems.

use std::mem::MaybeUninit;

use crate::ffi::base::boundary::{create, guard, placet_str, placet_text, required, slice, within};
use crate::ffi::base::budget::{create_within, placet_budget};
use crate::ffi::base::error::{placet_error, placet_status};
use crate::ffi::rewrite::hypergraph::{placet_hypergraph, placet_patterns};
use crate::rewrite::{Reader, Rule, RuleId, System, SystemBuilder};

/// Initial graphs, and rules that rewrite them.
pub struct placet_system(pub(crate) System);

/// Collects the parts of a system. It copies the graphs that it is given.
#[derive(Default)]
pub struct placet_system_builder(SystemBuilder);

/// A builder without graphs or rules.
#[unsafe(no_mangle)]
pub extern "C" fn placet_system_builder_new() -> Box<placet_system_builder> {
    Box::default()
}

/// Adds an initial graph. Each is analysed by itself.
#[unsafe(no_mangle)]
pub extern "C" fn placet_system_builder_add_initial(
    builder: Option<&mut placet_system_builder>,
    graph: Option<&placet_hypergraph>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    guard(error, || {
        required(builder)?.0.initial(&required(graph)?.0);
        Ok(())
    })
}

/// Adds a rule that deletes the edges of `left` and adds those of `right`. Nodes of the same name
/// are the same node, and those that only `right` has are fresh.
#[unsafe(no_mangle)]
pub extern "C" fn placet_system_builder_add_rule(
    builder: Option<&mut placet_system_builder>,
    name: placet_str,
    left: Option<&placet_hypergraph>,
    right: Option<&placet_hypergraph>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    guard(error, || {
        required(builder)?
            .0
            .rule(name.text()?, &required(left)?.0, &required(right)?.0);
        Ok(())
    })
}

/// The system so far. A rule outside the theory is refused here, with its name and the reason.
#[unsafe(no_mangle)]
pub extern "C" fn placet_system_builder_build(
    builder: Option<&placet_system_builder>,
    out: Option<&mut MaybeUninit<Box<placet_system>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    create(out, error, || {
        required(builder)?.0.clone().build().map(placet_system)
    })
}

/// Frees the builder.
#[unsafe(no_mangle)]
pub extern "C" fn placet_system_builder_free(builder: Option<Box<placet_system_builder>>) {
    drop(builder);
}

/// Reads the file at `path`: GTXL, rules as text, or an object-based graph grammar.
#[unsafe(no_mangle)]
pub extern "C" fn placet_system_read_file(
    path: placet_str,
    budget: Option<&placet_budget>,
    out: Option<&mut MaybeUninit<Box<placet_system>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    create_within(budget, out, error, |budget| {
        Reader::new()
            .read_file(path.text()?, budget)
            .map(placet_system)
    })
}

/// Reads the system in the `contents` of a file.
#[unsafe(no_mangle)]
pub extern "C" fn placet_system_read_bytes(
    contents: placet_str,
    budget: Option<&placet_budget>,
    out: Option<&mut MaybeUninit<Box<placet_system>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    create_within(budget, out, error, |budget| {
        Reader::new()
            .read_bytes(contents.bytes()?, budget)
            .map(placet_system)
    })
}

/// The system in the text syntax for rules.
#[unsafe(no_mangle)]
pub extern "C" fn placet_system_text(
    system: Option<&placet_system>,
    out: Option<&mut MaybeUninit<Box<placet_text>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    create(out, error, || {
        Ok(placet_text(required(system)?.0.to_string()))
    })
}

/// The number of initial graphs.
#[unsafe(no_mangle)]
pub extern "C" fn placet_system_initial_count(system: Option<&placet_system>) -> usize {
    system.map_or(0, |system| system.0.initial_graphs().len())
}

/// A copy of an initial graph.
#[unsafe(no_mangle)]
pub extern "C" fn placet_system_initial(
    system: Option<&placet_system>,
    position: usize,
    out: Option<&mut MaybeUninit<Box<placet_hypergraph>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    create(out, error, || {
        let graphs = required(system)?.0.initial_graphs();
        Ok(placet_hypergraph(
            graphs[within(position, graphs.len(), "initial graph")?].clone(),
        ))
    })
}

/// The number of rules.
#[unsafe(no_mangle)]
pub extern "C" fn placet_system_rule_count(system: Option<&placet_system>) -> usize {
    system.map_or(0, |system| system.0.rules().len())
}

/// Lends a rule's name, which is empty if there is no such rule.
#[unsafe(no_mangle)]
pub extern "C" fn placet_system_rule_name(
    system: Option<&placet_system>,
    rule: usize,
) -> placet_str {
    placet_str::or_empty(
        system
            .and_then(|system| system.0.rules().get(rule))
            .map(Rule::name),
    )
}

/// The number of labels.
#[unsafe(no_mangle)]
pub extern "C" fn placet_system_label_count(system: Option<&placet_system>) -> usize {
    system.map_or(0, |system| system.0.labels().len())
}

/// Lends a label, which is empty if there is none at this position.
#[unsafe(no_mangle)]
pub extern "C" fn placet_system_label(
    system: Option<&placet_system>,
    position: usize,
) -> placet_str {
    placet_str::or_empty(
        system
            .and_then(|system| system.0.labels().get(position))
            .map(String::as_str),
    )
}

/// A copy of the error patterns that the system's file declared.
#[unsafe(no_mangle)]
pub extern "C" fn placet_system_patterns(
    system: Option<&placet_system>,
    out: Option<&mut MaybeUninit<Box<placet_patterns>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    create(out, error, || {
        Ok(placet_patterns(required(system)?.0.patterns().to_vec()))
    })
}

/// The graph after one step, in which the rule's left edges match the `count` positions in `edges`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn placet_system_rewrite(
    system: Option<&placet_system>,
    graph: Option<&placet_hypergraph>,
    rule: usize,
    edges: *const usize,
    count: usize,
    out: Option<&mut MaybeUninit<Box<placet_hypergraph>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    create(out, error, || {
        // SAFETY: the caller passes `count` positions.
        let edges = unsafe { slice(edges, count) }?;
        required(system)?
            .0
            .rewrite(&required(graph)?.0, RuleId::new(rule), edges)
            .map(placet_hypergraph)
    })
}

/// Frees the system.
#[unsafe(no_mangle)]
pub extern "C" fn placet_system_free(system: Option<Box<placet_system>>) {
    drop(system);
}
