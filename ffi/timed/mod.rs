//! Timed graphs, decision graphs and their performance.

mod markov;
pub(super) mod simulate;
mod statistics;

use std::mem::MaybeUninit;
use std::sync::Arc;

use crate::ffi::base::boundary::{
    bad_argument, create, guard, offer, placet_text, produce, required, slice_mut, within,
};
use crate::ffi::base::budget::{create_within, placet_budget};
use crate::ffi::base::error::{placet_error, placet_status};
use crate::ffi::graph::{placet_graph, placet_indexes};
use crate::ffi::net::timing::{exactly, store_number};
use crate::ffi::net::{marking_length, placet_net};
use crate::ffi::render::picture::placet_picture;
use crate::ffi::report::{create_report, placet_report};
use crate::render::Picture;
use crate::report::Report;
use crate::timed::{
    Analyser, DeadState, DecisionEdge, DecisionGraph, DecisionId, Performance, Precision,
    TimedExplorer,
};
use crate::{PlaceId, Result, TransitionId};

/// The timed graph. If the budget ends it is partial, and `placet_graph_growth` may tell why.
#[unsafe(no_mangle)]
pub extern "C" fn placet_timed_graph(
    net: Option<&placet_net>,
    budget: Option<&placet_budget>,
    out: Option<&mut MaybeUninit<Box<placet_graph>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    create_within(budget, out, error, |budget| {
        TimedExplorer::new(&required(net)?.0)
            .graph(budget)
            .map(placet_graph::new)
    })
}

/// The graph of markings and values of variables, which ignores times and frequencies.
#[unsafe(no_mangle)]
pub extern "C" fn placet_interpreted_graph(
    net: Option<&placet_net>,
    budget: Option<&placet_budget>,
    out: Option<&mut MaybeUninit<Box<placet_graph>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    create_within(budget, out, error, |budget| {
        TimedExplorer::new(&required(net)?.0)
            .interpreted_graph(budget)
            .map(placet_graph::new)
    })
}

/// What had grown most when a timed or interpreted graph was cut short. It may be empty.
#[unsafe(no_mangle)]
pub extern "C" fn placet_graph_growth(
    graph: Option<&placet_graph>,
    out: Option<&mut MaybeUninit<Box<placet_text>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    create(out, error, || {
        Ok(placet_text(
            required(graph)?.0.growth_hint().unwrap_or_default(),
        ))
    })
}

/// A timed graph with each path between two decisions made one edge. Node 0 is the initial state.
pub struct placet_decisions(Arc<DecisionGraph>);

fn edge_of(decisions: Option<&placet_decisions>, edge: usize) -> Result<DecisionEdge<'_>> {
    required(decisions)?
        .0
        .edge(edge)
        .ok_or_else(|| bad_argument(format!("there is no edge {edge}")))
}

/// The decision graph of a net, built without keeping the states between its nodes.
#[unsafe(no_mangle)]
pub extern "C" fn placet_decisions_of_net(
    net: Option<&placet_net>,
    budget: Option<&placet_budget>,
    out: Option<&mut MaybeUninit<Box<placet_decisions>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    create_within(budget, out, error, |budget| {
        Ok(placet_decisions(
            TimedExplorer::new(&required(net)?.0)
                .decision_graph(budget)?
                .into(),
        ))
    })
}

/// The decision graph of a complete timed graph.
#[unsafe(no_mangle)]
pub extern "C" fn placet_decisions_of_graph(
    graph: Option<&placet_graph>,
    budget: Option<&placet_budget>,
    out: Option<&mut MaybeUninit<Box<placet_decisions>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    create_within(budget, out, error, |budget| {
        Ok(placet_decisions(
            DecisionGraph::new(&required(graph)?.0, budget)?.into(),
        ))
    })
}

/// The number of nodes.
#[unsafe(no_mangle)]
pub extern "C" fn placet_decisions_node_count(decisions: Option<&placet_decisions>) -> usize {
    decisions.map_or(0, |own| own.0.node_count())
}

/// The number of nodes that several edges leave.
#[unsafe(no_mangle)]
pub extern "C" fn placet_decisions_decision_count(decisions: Option<&placet_decisions>) -> usize {
    decisions.map_or(0, |own| own.0.decision_count())
}

/// The number of edges, which are sorted by source.
#[unsafe(no_mangle)]
pub extern "C" fn placet_decisions_edge_count(decisions: Option<&placet_decisions>) -> usize {
    decisions.map_or(0, |own| own.0.edge_count())
}

/// Stores a node's marking in `tokens`, which has `len` entries, one for each place.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn placet_decisions_marking(
    decisions: Option<&placet_decisions>,
    node: usize,
    tokens: *mut u64,
    len: usize,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    guard(error, || {
        let graph = &required(decisions)?.0;
        marking_length(graph.net(), len)?;
        let marking = graph.marking(DecisionId::new(within(node, graph.node_count(), "node")?));
        // SAFETY: the caller has room for `len` counts.
        unsafe { slice_mut(tokens, len) }?.copy_from_slice(&marking);
        Ok(())
    })
}

/// The nodes that an edge joins. Either output may be NULL.
#[unsafe(no_mangle)]
pub extern "C" fn placet_decisions_edge(
    decisions: Option<&placet_decisions>,
    edge: usize,
    source: Option<&mut MaybeUninit<usize>>,
    target: Option<&mut MaybeUninit<usize>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    guard(error, || {
        let edge = edge_of(decisions, edge)?;
        offer(Some(edge.source().index()), source);
        offer(Some(edge.target().index()), target);
        Ok(())
    })
}

/// The probability that an edge is taken from its source.
#[unsafe(no_mangle)]
pub extern "C" fn placet_decisions_probability(
    decisions: Option<&placet_decisions>,
    edge: usize,
    value: Option<&mut MaybeUninit<f64>>,
    exact: Option<&mut MaybeUninit<Option<Box<placet_text>>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    guard(error, || {
        store_number(
            exactly(&edge_of(decisions, edge)?.probability()),
            value,
            exact,
        )
    })
}

/// The milliseconds that pass along an edge.
#[unsafe(no_mangle)]
pub extern "C" fn placet_decisions_delay(
    decisions: Option<&placet_decisions>,
    edge: usize,
    value: Option<&mut MaybeUninit<f64>>,
    exact: Option<&mut MaybeUninit<Option<Box<placet_text>>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    guard(error, || {
        store_number(exactly(&edge_of(decisions, edge)?.delay()), value, exact)
    })
}

/// The milliseconds that tokens spend in a place along an edge, added up.
#[unsafe(no_mangle)]
pub extern "C" fn placet_decisions_token_time(
    decisions: Option<&placet_decisions>,
    edge: usize,
    place: usize,
    value: Option<&mut MaybeUninit<f64>>,
    exact: Option<&mut MaybeUninit<Option<Box<placet_text>>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    guard(error, || {
        let place = PlaceId::new(within(
            place,
            required(decisions)?.0.net().place_count(),
            "place",
        )?);
        store_number(
            exactly(&edge_of(decisions, edge)?.token_time(place)),
            value,
            exact,
        )
    })
}

/// The transitions that start along an edge, in order.
#[unsafe(no_mangle)]
pub extern "C" fn placet_decisions_firings(
    decisions: Option<&placet_decisions>,
    edge: usize,
    out: Option<&mut MaybeUninit<Box<placet_indexes>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    create(out, error, || {
        Ok(placet_indexes(
            edge_of(decisions, edge)?
                .firings()
                .iter()
                .map(|id| id.index())
                .collect(),
        ))
    })
}

/// A picture of a decision graph, with the probability, delay and firings of each edge.
#[unsafe(no_mangle)]
pub extern "C" fn placet_picture_of_decisions(
    decisions: Option<&placet_decisions>,
    out: Option<&mut MaybeUninit<Box<placet_picture>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    create(out, error, || {
        Ok(placet_picture::new(
            Arc::clone(&required(decisions)?.0),
            |graph| Picture::decision_graph(graph),
        ))
    })
}

/// Frees the decision graph.
#[unsafe(no_mangle)]
pub extern "C" fn placet_decisions_free(decisions: Option<Box<placet_decisions>>) {
    drop(decisions);
}

/// Exact fractions while that is affordable.
pub const PLACET_PRECISION_AUTOMATIC: u32 = 0;
/// Exact fractions, at any cost within the budget.
pub const PLACET_PRECISION_EXACT: u32 = 1;
/// Floating point.
pub const PLACET_PRECISION_APPROXIMATE: u32 = 2;

pub(crate) fn precision_of(constant: u32) -> Result<Precision> {
    match constant {
        PLACET_PRECISION_AUTOMATIC => Ok(Precision::Automatic),
        PLACET_PRECISION_EXACT => Ok(Precision::Exact),
        PLACET_PRECISION_APPROXIMATE => Ok(Precision::Approximate),
        _ => Err(bad_argument(format!("there is no precision {constant}"))),
    }
}

/// Starts of a transition per millisecond.
pub const PLACET_MEASURE_THROUGHPUT: u32 = 0;
/// The mean number of a transition's firings in progress.
pub const PLACET_MEASURE_UTILISATION: u32 = 1;
/// The mean number of tokens in a place.
pub const PLACET_MEASURE_MEAN_TOKENS: u32 = 2;
/// The share of time spent on an edge of the decision graph.
pub const PLACET_MEASURE_TIME_SHARE: u32 = 3;
/// The probability of ending in a dead state, given by its position among them.
pub const PLACET_MEASURE_DEAD_PROBABILITY: u32 = 4;
/// The mean milliseconds of the runs that end in a dead state.
pub const PLACET_MEASURE_DEAD_TIME: u32 = 5;

/// The mean time for which a token stays in a place. It is not a number if none arrives.
pub const PLACET_MEASURE_WAITING_TIME: u32 = 6;
/// The probability of a predicate, given by its position among those that were asked for.
pub const PLACET_MEASURE_PROBABILITY: u32 = 7;
/// The probability of reaching the goal. The index is ignored.
pub const PLACET_MEASURE_REACH_PROBABILITY: u32 = 8;
/// The mean time of the runs that reach the goal, or not a number if none do. The index is ignored.
pub const PLACET_MEASURE_MEAN_TIME: u32 = 9;

/// The long-run measures and the dead states of a timed net.
pub struct placet_performance(Performance);

impl placet_performance {
    fn dead(&self, index: usize) -> Result<&DeadState> {
        let all = self.0.dead_states();
        Ok(&all[within(index, all.len(), "dead state")?])
    }
}

/// Computes every measure, with one of the `PLACET_PRECISION_*`.
#[unsafe(no_mangle)]
pub extern "C" fn placet_decisions_solve(
    decisions: Option<&placet_decisions>,
    precision: u32,
    budget: Option<&placet_budget>,
    out: Option<&mut MaybeUninit<Box<placet_performance>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    create_within(budget, out, error, |budget| {
        Analyser::new(&required(decisions)?.0)
            .precision(precision_of(precision)?)
            .solve(budget)
            .map(placet_performance)
    })
}

/// Whether the measures are approximate. If so, the residual of the chain is stored.
#[unsafe(no_mangle)]
pub extern "C" fn placet_performance_residual(
    performance: Option<&placet_performance>,
    residual: Option<&mut MaybeUninit<f64>>,
) -> bool {
    offer(performance.and_then(|own| own.0.residual()), residual)
}

/// One of the first six `PLACET_MEASURE_*`, for the thing at `index`. `exact` gets NULL if it is approximate.
/// The first four are errors if no time passes in some recurrent class.
#[unsafe(no_mangle)]
pub extern "C" fn placet_performance_measure(
    performance: Option<&placet_performance>,
    measure: u32,
    index: usize,
    value: Option<&mut MaybeUninit<f64>>,
    exact: Option<&mut MaybeUninit<Option<Box<placet_text>>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    guard(error, || {
        let own = required(performance)?;
        let found = match measure {
            PLACET_MEASURE_THROUGHPUT => own.0.throughput(TransitionId::new(index))?,
            PLACET_MEASURE_UTILISATION => own.0.utilisation(TransitionId::new(index))?,
            PLACET_MEASURE_MEAN_TOKENS => own.0.mean_tokens(PlaceId::new(index))?,
            PLACET_MEASURE_TIME_SHARE => own.0.time_share(index)?,
            PLACET_MEASURE_DEAD_PROBABILITY => &own.dead(index)?.probability,
            PLACET_MEASURE_DEAD_TIME => &own.dead(index)?.mean_time,
            _ => return Err(bad_argument(format!("there is no measure {measure}"))),
        };
        store_number((found.value(), found.exact()), value, exact)
    })
}

/// The number of dead states.
#[unsafe(no_mangle)]
pub extern "C" fn placet_performance_dead_count(performance: Option<&placet_performance>) -> usize {
    performance.map_or(0, |own| own.0.dead_states().len())
}

/// The node of the decision graph that is the dead state at `index`.
#[unsafe(no_mangle)]
pub extern "C" fn placet_performance_dead_node(
    performance: Option<&placet_performance>,
    index: usize,
    out: Option<&mut MaybeUninit<usize>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    produce(out, error, || {
        Ok(required(performance)?.dead(index)?.node.index())
    })
}

/// Frees the measures.
#[unsafe(no_mangle)]
pub extern "C" fn placet_performance_free(performance: Option<Box<placet_performance>>) {
    drop(performance);
}

/// Computes every measure with one of the `PLACET_PRECISION_*`, as `placet timed --direct` does, and
/// on request lists the edges.
#[unsafe(no_mangle)]
pub extern "C" fn placet_report_of_decisions(
    decisions: Option<&placet_decisions>,
    precision: u32,
    with_edges: bool,
    budget: Option<&placet_budget>,
    out: Option<&mut MaybeUninit<Box<placet_report>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    create_report(out, error, || {
        let graph = &required(decisions)?.0;
        let analyser = Analyser::new(graph).precision(precision_of(precision)?);
        let performance = analyser.solve(&placet_budget::or_unlimited(budget))?;
        let mut report = Report::timed(graph.net(), None);
        report.add_decisions(graph, Some(&performance), with_edges)?;
        Ok(report)
    })
}
