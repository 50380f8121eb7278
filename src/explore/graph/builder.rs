use std::sync::OnceLock;

use super::{Graph, GraphKind, MarkingTable, NO_TRANSITION, StateId};
use crate::TransitionId;
use crate::net::Net;
use crate::run::{Meter, Stop};

/// Builds a graph whose states are expanded in the order of their numbers.
pub(crate) struct GraphBuilder {
    graph: Graph,
}

impl GraphBuilder {
    /// A graph with no state yet. The first one added is the initial state.
    pub(crate) fn new(net: &Net, kind: GraphKind) -> Self {
        let seen = net.initial_marking().iter().copied();
        Self {
            graph: Graph {
                net: net.clone(),
                kind,
                stop: None,
                markings: MarkingTable::new(seen, kind == GraphKind::Coverability),
                starts: vec![0],
                targets: Vec::new(),
                transitions: Vec::new(),
                predecessors: OnceLock::new(),
                parents: OnceLock::new(),
            },
        }
    }

    /// The graph so far, for reading markings back.
    pub(crate) fn graph(&self) -> &Graph {
        &self.graph
    }

    /// Adds a state without looking for an equal one.
    pub(crate) fn add_state(&mut self, marking: &[u64], meter: &Meter) -> Result<StateId, Stop> {
        let state = self.graph.state_count();
        if state >= u32::MAX as usize {
            return Err(Stop::States);
        }
        self.graph.markings.push(marking, meter)?;
        Ok(StateId::new(state))
    }

    /// Adds an edge that leaves the first state that is not yet closed.
    #[inline]
    pub(crate) fn add_edge(
        &mut self,
        transition: Option<TransitionId>,
        target: StateId,
        meter: &Meter,
    ) -> Result<(), Stop> {
        meter.push(
            &mut self.graph.transitions,
            transition.unwrap_or(NO_TRANSITION),
        )?;
        meter.push(&mut self.graph.targets, target)
    }

    /// Declares that the first open state has all of its edges.
    pub(crate) fn close_state(&mut self, meter: &Meter) -> Result<(), Stop> {
        meter.push(&mut self.graph.starts, self.graph.targets.len())
    }

    /// The graph, without the edges of a state that was never closed.
    pub(crate) fn finish(self, stop: Option<Stop>) -> Graph {
        let mut graph = Graph { stop, ..self.graph };
        let closed = graph.starts[graph.expanded_count()];
        graph.targets.truncate(closed);
        graph.transitions.truncate(closed);
        graph
    }
}
