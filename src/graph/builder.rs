use std::sync::OnceLock;

use super::{Graph, GraphKind, MarkingTable, NO_TRANSITION, StateId};
use crate::TransitionId;
use crate::base::{Meter, Stop};
use crate::net::Net;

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
                details: None,
                predecessors: OnceLock::new(),
                parents: OnceLock::new(),
            },
        }
    }

    /// A graph that takes markings already packed: each place in as many bits as its entry of
    /// `masks` has, from the low end of a word, and in a new word if it does not fit.
    pub(crate) fn packed(net: &Net, kind: GraphKind, masks: impl Iterator<Item = u64>) -> Self {
        let mut builder = Self::new(net, kind);
        builder.graph.markings = MarkingTable::new(masks, false);
        builder
    }

    /// Adds to a [`Self::packed`] graph the state whose marking `words` begin with.
    #[inline]
    pub(crate) fn add_packed_state(&mut self, words: &[u64], meter: &Meter) -> Result<(), Stop> {
        self.graph.markings.push_packed(words, meter)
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

    /// Corrects edges that were added with the numbers that a search gave their targets. `numbers`
    /// has those of the states so far; a target that is not among them is added, by firing.
    pub(crate) fn renumber(&mut self, numbers: &[u32], meter: &Meter) -> crate::Result<()> {
        let highest = self
            .graph
            .targets
            .iter()
            .map(|target| target.index())
            .chain(numbers.iter().map(|&it| it as usize))
            .max();
        let mut states = meter.filled(highest.map_or(0, |highest| highest + 1), None)?;
        for (state, &number) in self.graph.states().zip(numbers) {
            states[number as usize] = Some(state);
        }
        for source in self.graph.states() {
            for edge in self.graph.edge_range(source) {
                let state = &mut states[self.graph.targets[edge].index()];
                self.graph.targets[edge] = match *state {
                    Some(known) => known,
                    None => {
                        let mut marking = self.graph.marking(source);
                        self.graph
                            .net
                            .fire(self.graph.transitions[edge], &mut marking)?;
                        *state.insert(self.add_state(&marking, meter)?)
                    }
                };
            }
        }
        Ok(())
    }

    /// The graph, without the edges of a state that was never closed.
    pub(crate) fn finish(self, stop: Option<Stop>) -> Graph {
        let mut graph = Graph { stop, ..self.graph };
        let closed = graph.starts[graph.expanded_count()];
        graph.targets.truncate(closed);
        graph.transitions.truncate(closed);
        graph.targets.shrink_to_fit();
        graph.transitions.shrink_to_fit();
        graph.starts.shrink_to_fit();
        graph.markings.shrink_to_fit();
        graph
    }
}
