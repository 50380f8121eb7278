//! The result of the approximated unfolding.

use std::sync::Arc;

use super::unfolding::Unfolding;
use super::{RuleId, System};
use crate::base::Meter;
use crate::net::Net;
use crate::{PlaceId, Result, TransitionId};

/// A hypergraph whose edges are also the places of a net. Clones are cheap.
///
/// Every reachable graph of the system maps onto a reachable marking: its edges one-to-one to the
/// tokens, while its nodes may fuse. Methods panic on an id that the net does not have.
#[derive(Clone, Debug)]
pub struct PetriGraph {
    unfolding: Arc<Unfolding>,
    net: Net,
    depth: usize,
    kept_nodes: usize,
}

impl PetriGraph {
    pub(super) fn new(unfolding: Unfolding, depth: usize, kept_nodes: usize) -> Result<Self> {
        Ok(Self {
            net: unfolding.net()?,
            unfolding: Arc::new(unfolding),
            depth,
            kept_nodes,
        })
    }

    pub(super) fn at_depth(
        system: &System,
        initial: usize,
        depth: usize,
        most_transitions: usize,
        meter: &Meter,
    ) -> Result<Self> {
        let start = Unfolding::start(system, initial)?;
        Self::new(start.complete(depth, most_transitions, meter)?, depth, 0)
    }

    pub(super) fn unfolding(&self) -> &Unfolding {
        &self.unfolding
    }

    /// The system that is approximated.
    pub fn system(&self) -> &System {
        &self.unfolding.system
    }

    /// The depth k, above which nothing was merged.
    pub fn depth(&self) -> usize {
        self.depth
    }

    /// How many nodes [refinement](super::Method::Refine) kept from being merged.
    pub(crate) fn kept_nodes(&self) -> usize {
        self.kept_nodes
    }

    /// An ordinary net, with names such as `token_4`. Its transitions are in the order of their rules.
    pub fn net(&self) -> &Net {
        &self.net
    }

    /// The number of nodes of the hypergraph.
    pub fn node_count(&self) -> usize {
        self.unfolding.graph.node_count
    }

    /// The label that the place has as an edge.
    pub fn label(&self, place: PlaceId) -> &str {
        &self.system().labels()[self.unfolding.graph.edges[place.index()].label as usize]
    }

    /// The nodes that the place is attached to as an edge.
    pub fn nodes(&self, place: PlaceId) -> impl ExactSizeIterator<Item = usize> + Clone {
        self.unfolding.graph.edges[place.index()]
            .nodes
            .iter()
            .map(|&node| node as usize)
    }

    /// The rule whose steps the transition stands for.
    pub fn rule(&self, transition: TransitionId) -> RuleId {
        RuleId::new(
            self.unfolding.transitions[transition.index()]
                .occurrence
                .rule as usize,
        )
    }

    /// The places that the edges of the rule's left side go to, in their order.
    pub fn left_places(&self, transition: TransitionId) -> impl ExactSizeIterator<Item = PlaceId> {
        places(
            &self.unfolding.transitions[transition.index()]
                .occurrence
                .inputs,
        )
    }

    /// The places that the edges of the rule's right side go to, in their order.
    pub fn right_places(&self, transition: TransitionId) -> impl ExactSizeIterator<Item = PlaceId> {
        places(&self.unfolding.transitions[transition.index()].outputs)
    }

    /// The other labels whose edges may share a node with an edge of `label`. The rest never do.
    pub fn labels_meeting(&self, label: &str) -> Result<Vec<&str>> {
        self.meeting(label, |nodes| nodes)
    }

    /// As [`Self::labels_meeting`], where the node is at `position` in both edges.
    ///
    /// At position 0 these are the messages that the objects of a class may receive.
    pub fn labels_meeting_at(&self, label: &str, position: usize) -> Result<Vec<&str>> {
        self.meeting(label, |nodes| {
            nodes.get(position..=position).unwrap_or_default()
        })
    }

    fn meeting(&self, label: &str, ends: impl Fn(&[u32]) -> &[u32]) -> Result<Vec<&str>> {
        let (own, labels) = (self.system().label_number(label)?, self.system().labels());
        let edges = &self.unfolding.graph.edges;
        let mut is_touched = vec![false; self.node_count()];
        for &node in edges
            .iter()
            .filter(|edge| edge.label == own)
            .flat_map(|edge| ends(&edge.nodes))
        {
            is_touched[node as usize] = true;
        }
        let mut meets = vec![false; labels.len()];
        for edge in edges.iter().filter(|edge| edge.label != own) {
            meets[edge.label as usize] |= ends(&edge.nodes)
                .iter()
                .any(|&node| is_touched[node as usize]);
        }
        Ok(labels
            .iter()
            .zip(meets)
            .filter(|&(_, meets)| meets)
            .map(|(label, _)| label.as_str())
            .collect())
    }
}

fn places(numbers: &[u32]) -> impl ExactSizeIterator<Item = PlaceId> {
    numbers.iter().map(|&place| PlaceId::new(place as usize))
}
