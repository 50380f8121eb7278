//! Petri graphs, and what follows from them.

use std::mem::MaybeUninit;

use crate::ffi::base::boundary::{
    create, placet_str, placet_text, produce, required, slice, within,
};
use crate::ffi::base::budget::{create_within, placet_budget};
use crate::ffi::base::error::{placet_error, placet_status};
use crate::ffi::graph::placet_indexes;
use crate::ffi::net::placet_net;
use crate::ffi::rewrite::hypergraph::texts;
use crate::rewrite::{Bounds, PetriGraph};
use crate::{PlaceId, Result, TransitionId};

/// A hypergraph whose edges are also the places of a net.
pub struct placet_petri_graph(pub(crate) PetriGraph);

/// The largest numbers of edges, by label, that a Petri graph allows together.
pub struct placet_label_bounds(Bounds);

impl placet_petri_graph {
    fn place(&self, place: usize) -> Result<PlaceId> {
        within(place, self.0.net().place_count(), "place").map(PlaceId::new)
    }
}

/// The depth k at which it was built.
#[unsafe(no_mangle)]
pub extern "C" fn placet_petri_graph_depth(graph: Option<&placet_petri_graph>) -> usize {
    graph.map_or(0, |graph| graph.0.depth())
}

/// The number of nodes of its hypergraph.
#[unsafe(no_mangle)]
pub extern "C" fn placet_petri_graph_node_count(graph: Option<&placet_petri_graph>) -> usize {
    graph.map_or(0, |graph| graph.0.node_count())
}

/// Its net, which every engine and writer takes.
#[unsafe(no_mangle)]
pub extern "C" fn placet_petri_graph_net(
    graph: Option<&placet_petri_graph>,
    out: Option<&mut MaybeUninit<Box<placet_net>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    create(out, error, || {
        Ok(placet_net(required(graph)?.0.net().clone()))
    })
}

/// Lends the label that a place has as an edge, which is empty if there is no such place.
#[unsafe(no_mangle)]
pub extern "C" fn placet_petri_graph_label(
    graph: Option<&placet_petri_graph>,
    place: usize,
) -> placet_str {
    placet_str::or_empty(graph.and_then(|graph| Some(graph.0.label(graph.place(place).ok()?))))
}

/// The nodes that a place is attached to as an edge.
#[unsafe(no_mangle)]
pub extern "C" fn placet_petri_graph_nodes(
    graph: Option<&placet_petri_graph>,
    place: usize,
    out: Option<&mut MaybeUninit<Box<placet_indexes>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    create(out, error, || {
        let graph = required(graph)?;
        Ok(placet_indexes(graph.0.nodes(graph.place(place)?).collect()))
    })
}

/// The rule whose steps a transition stands for.
#[unsafe(no_mangle)]
pub extern "C" fn placet_petri_graph_rule(
    graph: Option<&placet_petri_graph>,
    transition: usize,
    out: Option<&mut MaybeUninit<usize>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    produce(out, error, || {
        let graph = &required(graph)?.0;
        let transition = within(transition, graph.net().transition_count(), "transition")?;
        Ok(graph.rule(TransitionId::new(transition)).index())
    })
}

/// The other labels, as positions for `placet_system_label`, whose edges may share a node with an
/// edge of `label`. The node is at `position` in both, or anywhere if that is `SIZE_MAX`.
#[unsafe(no_mangle)]
pub extern "C" fn placet_petri_graph_labels_meeting(
    graph: Option<&placet_petri_graph>,
    label: placet_str,
    position: usize,
    out: Option<&mut MaybeUninit<Box<placet_indexes>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    create(out, error, || {
        let graph = &required(graph)?.0;
        let met = match position {
            usize::MAX => graph.labels_meeting(label.text()?)?,
            _ => graph.labels_meeting_at(label.text()?, position)?,
        };
        // Both lists are in the system's order.
        let mut labels = graph.system().labels().iter().enumerate();
        let positions = met
            .into_iter()
            .filter_map(|met| Some(labels.find(|(_, label)| *label == met)?.0));
        Ok(placet_indexes(positions.collect()))
    })
}

/// The Petri graph as a GXL document.
#[unsafe(no_mangle)]
pub extern "C" fn placet_petri_graph_gxl(
    graph: Option<&placet_petri_graph>,
    out: Option<&mut MaybeUninit<Box<placet_text>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    create(out, error, || {
        let mut bytes = Vec::new();
        required(graph)?
            .0
            .write_gxl(&mut bytes, &crate::run::Budget::new())?;
        Ok(placet_text(String::from_utf8_lossy(&bytes).into_owned()))
    })
}

/// Computes the minimal coverability set of the net, from which all bounds follow.
#[unsafe(no_mangle)]
pub extern "C" fn placet_petri_graph_bounds(
    graph: Option<&placet_petri_graph>,
    budget: Option<&placet_budget>,
    out: Option<&mut MaybeUninit<Box<placet_label_bounds>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    create_within(budget, out, error, |budget| {
        required(graph)?.0.bounds(budget).map(placet_label_bounds)
    })
}

/// Frees the Petri graph.
#[unsafe(no_mangle)]
pub extern "C" fn placet_petri_graph_free(graph: Option<Box<placet_petri_graph>>) {
    drop(graph);
}

/// In decimal, a bound on the edges that have any of the `count` labels, all counted together. The
/// text is empty if the approximation gives no bound.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn placet_label_bounds_of(
    bounds: Option<&placet_label_bounds>,
    labels: *const placet_str,
    count: usize,
    out: Option<&mut MaybeUninit<Box<placet_text>>>,
    error: Option<&mut MaybeUninit<Box<placet_error>>>,
) -> placet_status {
    create(out, error, || {
        // SAFETY: the caller passes `count` strings.
        let labels = texts(unsafe { slice(labels, count) }?)?;
        let bound = required(bounds)?.0.of(labels)?;
        Ok(placet_text(
            bound.map(|bound| bound.to_string()).unwrap_or_default(),
        ))
    })
}

/// Frees the bounds.
#[unsafe(no_mangle)]
pub extern "C" fn placet_label_bounds_free(bounds: Option<Box<placet_label_bounds>>) {
    drop(bounds);
}
