//! Reading, checking and saving a state graph.

pub(super) mod components;
pub(super) mod files;

use std::mem::MaybeUninit;
use std::sync::Arc;

use crate::explore::{Edge, Graph, GraphKind, StateId};
use crate::ffi::base::boundary::{create, guard, produce, required, slice_mut, within};
use crate::ffi::base::budget::{create_within, placet_budget, placet_stop};
use crate::ffi::base::error::{placet_error, placet_status};
use crate::ffi::logic::answer::{placet_answers, placet_properties};
use crate::ffi::logic::formula::placet_formula;
use crate::ffi::net::{marking_length, placet_net};
use crate::net::OMEGA;
use crate::{Error, ErrorKind, PlaceId, Result};

/// States with their markings, and the edges between them. State 0 is the initial one.
pub struct placet_graph(pub(crate) Arc<Graph>);

impl placet_graph {
    pub(crate) fn new(graph: Graph) -> Self {
        Self(Arc::new(graph))
    }

    pub(crate) fn state(&self, state: usize) -> Result<StateId> {
        within(state, self.0.state_count(), "state").map(StateId::new)
    }
}

/// What the states of a graph stand for. Later versions may add values.
#[repr(C)]
#[derive(Clone, Copy)]
pub enum placet_graph_kind {
    /// Reachable markings.
    PLACET_GRAPH_REACHABILITY = 0,
    /// Markings in which a place may hold ω, any number of tokens.
    PLACET_GRAPH_COVERABILITY = 1,
    /// Markings together with clocks.
    PLACET_GRAPH_TIMED = 2,
    /// Markings together with the values of variables.
    PLACET_GRAPH_INTERPRETED = 3,
}

/// A step from one state to another.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct placet_edge {
    /// The state before.
    pub source: usize,
    /// The transition that fires, or `SIZE_MAX` if only time passes.
    pub transition: usize,
    /// The state after.
    pub target: usize,
}

/// A list of numbers of states, edges, places or transitions.
#[derive(Default)]
pub struct placet_indexes(pub(crate) Vec<usize>);

impl placet_indexes {
    pub(crate) fn of_edges(edges: impl IntoIterator<Item = Edge>) -> Self {
        Self(edges.into_iter().map(|edge| edge.index).collect())
    }

    pub(crate) fn of_states(states: impl IntoIterator<Item = StateId>) -> Self {
        Self(states.into_iter().map(StateId::index).collect())
    }
}

/// The length of the list.
#[unsafe(no_mangle)]
pub extern "C" fn placet_indexes_count(indexes: Option<&placet_indexes>) -> usize {
    indexes.map_or(0, |own| own.0.len())
}

/// Lends the numbers.
#[unsafe(no_mangle)]
pub extern "C" fn placet_indexes_items(indexes: Option<&placet_indexes>) -> *const usize {
    indexes.map_or(std::ptr::null(), |own| own.0.as_ptr())
}

/// Frees a list that a call returned through `out`, never one that was lent.
#[unsafe(no_mangle)]
pub extern "C" fn placet_indexes_free(indexes: Option<Box<placet_indexes>>) {
    drop(indexes);
}

/// What the graph's states stand for.
#[unsafe(no_mangle)]
pub extern "C" fn placet_graph_get_kind(graph: Option<&placet_graph>) -> placet_graph_kind {
    match graph.map(|own| own.0.kind()) {
        Some(GraphKind::Coverability) => placet_graph_kind::PLACET_GRAPH_COVERABILITY,
        Some(GraphKind::Timed) => placet_graph_kind::PLACET_GRAPH_TIMED,
        Some(GraphKind::Interpreted) => placet_graph_kind::PLACET_GRAPH_INTERPRETED,
        _ => placet_graph_kind::PLACET_GRAPH_REACHABILITY,
    }
}

/// Whether every state has all of its edges.
#[unsafe(no_mangle)]
pub extern "C" fn placet_graph_is_complete(graph: Option<&placet_graph>) -> bool {
    graph.is_some_and(|own| own.0.is_complete())
}

/// The limit that cut the graph short, if one did.
#[unsafe(no_mangle)]
pub extern "C" fn placet_graph_stop(graph: Option<&placet_graph>) -> placet_stop {
    graph.and_then(|own| own.0.stop()).into()
}

/// The number of states.
#[unsafe(no_mangle)]
pub extern "C" fn placet_graph_state_count(graph: Option<&placet_graph>) -> usize {
    graph.map_or(0, |own| own.0.state_count())
}

/// The number of edges.
#[unsafe(no_mangle)]
pub extern "C" fn placet_graph_edge_count(graph: Option<&placet_graph>) -> usize {
    graph.map_or(0, |own| own.0.edge_count())
}

/// Whether the state's edges are known. In a partial graph some are not, and show none.
#[unsafe(no_mangle)]
pub extern "C" fn placet_graph_is_expanded(graph: Option<&placet_graph>, state: usize) -> bool {
    graph.is_some_and(|own| own.0.is_expanded(StateId::new(state)))
}

/// The net that the graph was built from.
#[unsafe(no_mangle)]
pub extern "C" fn placet_graph_net(
    graph: Option<&placet_graph>,
    out: Option<&mut MaybeUninit<Box<placet_net>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    create(out, error, || {
        Ok(placet_net(required(graph)?.0.net().clone()))
    })
}

fn unflagged() -> Error {
    Error::new(ErrorKind::Invalid, "the marking has ω, but `omega` is null")
}

/// Stores a marking in `tokens`, with 0 where it has ω, and flags those places in `omega`.
///
/// # Safety
/// `tokens` has room for the marking, and so has `omega` unless it is null.
pub(crate) unsafe fn store_marking(
    marking: &[u64],
    tokens: *mut u64,
    omega: *mut bool,
) -> Result<()> {
    if omega.is_null() && marking.contains(&OMEGA) {
        return Err(unflagged());
    }
    // SAFETY: by this function's contract. Flags are written as bytes, as they may hold anything.
    let (tokens, omega) = unsafe {
        let flags = if omega.is_null() { 0 } else { marking.len() };
        (
            slice_mut(tokens, marking.len())?,
            slice_mut(omega.cast::<u8>(), flags)?,
        )
    };
    for (out, &count) in tokens.iter_mut().zip(marking) {
        *out = if count == OMEGA { 0 } else { count };
    }
    for (out, &count) in omega.iter_mut().zip(marking) {
        *out = (count == OMEGA).into();
    }
    Ok(())
}

/// Stores a state's marking in `tokens`, and flags in `omega` the places that hold ω. Both have
/// `len` entries, one for each place. `omega` may be NULL unless the marking has ω.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn placet_graph_marking(
    graph: Option<&placet_graph>,
    state: usize,
    tokens: *mut u64,
    omega: *mut bool,
    len: usize,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    guard(error, || {
        let own = required(graph)?;
        marking_length(own.0.net(), len)?;
        let marking = own.0.marking(own.state(state)?);
        // SAFETY: the caller's arrays have `len` entries.
        unsafe { store_marking(&marking, tokens, omega) }
    })
}

/// The places that hold tokens in a state, in order. On a large net this is much quicker than
/// `placet_graph_marking`.
#[unsafe(no_mangle)]
pub extern "C" fn placet_graph_marked_places(
    graph: Option<&placet_graph>,
    state: usize,
    out: Option<&mut MaybeUninit<Box<placet_indexes>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    create(out, error, || {
        let own = required(graph)?;
        let marked = own.0.marked_places(own.state(state)?);
        Ok(placet_indexes(
            marked.map(|(place, _)| place.index()).collect(),
        ))
    })
}

/// The tokens in one place of a state. If it holds ω they are 0, and `omega` is set. `omega` may be
/// NULL unless that is so.
#[unsafe(no_mangle)]
pub extern "C" fn placet_graph_tokens(
    graph: Option<&placet_graph>,
    state: usize,
    place: usize,
    omega: Option<&mut MaybeUninit<bool>>,
    out: Option<&mut MaybeUninit<u64>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    produce(out, error, || {
        let own = required(graph)?;
        let place = PlaceId::new(within(place, own.0.net().place_count(), "place")?);
        let tokens = own.0.tokens(own.state(state)?, place);
        match omega {
            Some(flag) => *flag = MaybeUninit::new(tokens == OMEGA),
            None if tokens == OMEGA => return Err(unflagged()),
            None => {}
        }
        Ok(if tokens == OMEGA { 0 } else { tokens })
    })
}

/// The edge at a position. Edges are sorted by source.
#[unsafe(no_mangle)]
pub extern "C" fn placet_graph_edge(
    graph: Option<&placet_graph>,
    index: usize,
    out: Option<&mut MaybeUninit<placet_edge>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    produce(out, error, || {
        let graph = &required(graph)?.0;
        let edge = graph.edge(within(index, graph.edge_count(), "edge")?);
        Ok(placet_edge {
            source: edge.source.index(),
            transition: edge.transition.map_or(usize::MAX, |id| id.index()),
            target: edge.target.index(),
        })
    })
}

/// The edges that leave a state, or with `incoming` those that enter it.
#[unsafe(no_mangle)]
pub extern "C" fn placet_graph_edges_at(
    graph: Option<&placet_graph>,
    state: usize,
    incoming: bool,
    out: Option<&mut MaybeUninit<Box<placet_indexes>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    create(out, error, || {
        let own = required(graph)?;
        Ok(match (own.state(state)?, incoming) {
            (state, true) => placet_indexes::of_edges(own.0.predecessors(state)),
            (state, false) => placet_indexes::of_edges(own.0.successors(state)),
        })
    })
}

/// The edges of a shortest path between two states. It is an error if there is none.
#[unsafe(no_mangle)]
pub extern "C" fn placet_graph_shortest_path(
    graph: Option<&placet_graph>,
    source: usize,
    target: usize,
    out: Option<&mut MaybeUninit<Box<placet_indexes>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    create(out, error, || {
        let own = required(graph)?;
        let path = match (own.state(source)?, own.state(target)?) {
            (_, target) if source == 0 => own.0.shortest_path(target),
            (source, target) => own.0.shortest_path_between(source, target),
        };
        let none = || {
            Error::new(
                ErrorKind::Invalid,
                "no path leads from the source to the target",
            )
        };
        path.map(placet_indexes::of_edges).ok_or_else(none)
    })
}

/// The expanded states that no edge leaves.
#[unsafe(no_mangle)]
pub extern "C" fn placet_graph_deadlocks(
    graph: Option<&placet_graph>,
    out: Option<&mut MaybeUninit<Box<placet_indexes>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    create(out, error, || {
        Ok(placet_indexes::of_states(required(graph)?.0.deadlocks()))
    })
}

/// Answers each property about the net. What the graph cannot support is unknown.
#[unsafe(no_mangle)]
pub extern "C" fn placet_graph_check(
    graph: Option<&placet_graph>,
    properties: Option<&placet_properties>,
    budget: Option<&placet_budget>,
    out: Option<&mut MaybeUninit<Box<placet_answers>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    create_within(budget, out, error, |budget| {
        Ok(placet_answers::new(
            required(graph)?.0.check(&required(properties)?.0, budget),
        ))
    })
}

/// The states in which a CTL formula holds, however a partial graph goes on.
#[unsafe(no_mangle)]
pub extern "C" fn placet_graph_satisfying(
    graph: Option<&placet_graph>,
    formula: Option<&placet_formula>,
    budget: Option<&placet_budget>,
    out: Option<&mut MaybeUninit<Box<placet_indexes>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    create_within(budget, out, error, |budget| {
        let states = required(graph)?
            .0
            .satisfying(&required(formula)?.0, budget)?;
        Ok(placet_indexes::of_states(states))
    })
}

/// Frees the graph.
#[unsafe(no_mangle)]
pub extern "C" fn placet_graph_free(graph: Option<Box<placet_graph>>) {
    drop(graph);
}
