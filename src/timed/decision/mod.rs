//! The decision graph: a timed graph with each path between two decisions made one edge.

mod compress;
mod walks;

use std::ops::Range;

use dashu_ratio::RBig;

pub(super) use walks::build_directly;

use crate::base::id::define_id;
use crate::base::{Budget, Lists, Meter};
use crate::graph::Graph;
use crate::net::Net;
use crate::{Fraction, PlaceId, Result, TransitionId};

define_id! {
    /// A node of a [`DecisionGraph`]. The initial state is number 0.
    DecisionId
}

#[derive(Clone, Debug)]
pub(super) struct Path {
    pub(super) source: u32,
    pub(super) target: u32,
    /// The probability is `weight / total`.
    pub(super) weight: u64,
    pub(super) total: u128,
    pub(super) ticks: u128,
}

/// Tokens times ticks. There are many of these, so they go without padding.
#[derive(Clone, Copy, Debug)]
#[repr(C, packed(4))]
pub(super) struct TokenTime {
    pub(super) place: PlaceId,
    pub(super) amount: u128,
}

/// The states of a timed graph that have several successors, with the initial state, the dead
/// states, and one state of each cycle that holds no decision.
///
/// An edge stands for the path from one node to the next. A path passes through the initial state
/// unless that is a node for another reason too.
#[derive(Clone, Debug)]
pub struct DecisionGraph {
    net: Net,
    pub(super) tick: RBig,
    /// By node, its marked places.
    pub(super) markings: Lists<(PlaceId, u64)>,
    /// By node, where its paths begin.
    starts: Vec<usize>,
    pub(super) paths: Vec<Path>,
    /// By path.
    pub(super) firings: Lists<TransitionId>,
    /// By path, sorted by place.
    pub(super) token_times: Lists<TokenTime>,
}

impl DecisionGraph {
    /// Compresses a complete timed graph. [`TimedExplorer::decision_graph`](super::TimedExplorer)
    /// needs none.
    pub fn new(timed: &Graph, budget: &Budget) -> Result<Self> {
        walks::build_from(timed, &Meter::new(budget))
    }

    /// The net that the graph was built from.
    pub fn net(&self) -> &Net {
        &self.net
    }

    /// The number of nodes.
    pub fn node_count(&self) -> usize {
        self.markings.len()
    }

    /// The number of edges.
    pub fn edge_count(&self) -> usize {
        self.paths.len()
    }

    /// The number of nodes that several edges leave.
    pub fn decision_count(&self) -> usize {
        self.nodes()
            .filter(|&node| self.successors(node).len() > 1)
            .count()
    }

    /// All nodes, the initial state first.
    pub fn nodes(&self) -> impl ExactSizeIterator<Item = DecisionId> + use<> {
        (0..self.node_count()).map(DecisionId::new)
    }

    /// The marking of a node. Tokens that firings in progress have taken are in no place.
    pub fn marking(&self, node: DecisionId) -> Vec<u64> {
        let mut marking = vec![0; self.net.place_count()];
        self.markings[node.index()]
            .iter()
            .for_each(|&(place, tokens)| marking[place.index()] = tokens);
        marking
    }

    /// The places that hold tokens in [`Self::marking`], in order, with their tokens.
    pub fn marked_places(&self, node: DecisionId) -> impl Iterator<Item = (PlaceId, u64)> + '_ {
        self.markings[node.index()].iter().copied()
    }

    /// The edges that leave a node. A dead state has none.
    pub fn successors(&self, node: DecisionId) -> impl ExactSizeIterator<Item = DecisionEdge<'_>> {
        self.leaving(node.index())
            .map(|index| DecisionEdge { graph: self, index })
    }

    /// All edges, sorted by source.
    pub fn edges(&self) -> impl ExactSizeIterator<Item = DecisionEdge<'_>> {
        (0..self.edge_count()).map(|index| DecisionEdge { graph: self, index })
    }

    /// The edge at a position, if there is one.
    pub fn edge(&self, index: usize) -> Option<DecisionEdge<'_>> {
        (index < self.edge_count()).then_some(DecisionEdge { graph: self, index })
    }

    #[inline]
    pub(super) fn leaving(&self, node: usize) -> Range<usize> {
        self.starts[node]..self.starts[node + 1]
    }
}

/// An edge of a [`DecisionGraph`].
#[derive(Clone, Copy)]
pub struct DecisionEdge<'a> {
    graph: &'a DecisionGraph,
    index: usize,
}

impl<'a> DecisionEdge<'a> {
    /// Its position among all edges.
    pub fn index(self) -> usize {
        self.index
    }

    /// The node before.
    pub fn source(self) -> DecisionId {
        DecisionId::new(self.graph.paths[self.index].source as usize)
    }

    /// The node after.
    pub fn target(self) -> DecisionId {
        DecisionId::new(self.graph.paths[self.index].target as usize)
    }

    /// The probability that it is taken from its source.
    pub fn probability(self) -> Fraction {
        let Path { weight, total, .. } = self.graph.paths[self.index];
        Fraction(RBig::from_parts(weight.into(), total.into()))
    }

    /// The milliseconds that pass along it.
    pub fn delay(self) -> Fraction {
        Fraction(RBig::from(self.graph.paths[self.index].ticks) * &self.graph.tick)
    }

    /// The transitions that start along it, in order.
    pub fn firings(self) -> &'a [TransitionId] {
        &self.graph.firings[self.index]
    }

    /// The milliseconds that tokens spend in `place` along it, added up.
    pub fn token_time(self, place: PlaceId) -> Fraction {
        let entries = &self.graph.token_times[self.index];
        let found = entries.binary_search_by_key(&place, |entry| entry.place);
        Fraction(
            RBig::from(found.map_or(0, |position| entries[position].amount)) * &self.graph.tick,
        )
    }
}

impl std::fmt::Debug for DecisionEdge<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("DecisionEdge")
            .field("index", &self.index)
            .field("source", &self.source())
            .field("target", &self.target())
            .finish_non_exhaustive()
    }
}
