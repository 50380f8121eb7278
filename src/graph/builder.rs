//! Building a graph, state by state.

use std::sync::Arc;

use super::rows::PackedRows;
use super::{Graph, GraphKind, MarkingTable, NO_TRANSITION, StateId};
use crate::TransitionId;
use crate::base::{Maps, Meter, Stop};
use crate::net::Net;

/// Builds a graph whose states are expanded in the order of their numbers.
pub(crate) struct GraphBuilder {
    graph: Graph,
    changes: Vec<(u64, u64)>,
}

impl GraphBuilder {
    /// A graph with no state yet. The first one added is the initial state.
    pub(crate) fn new(net: &Net, kind: GraphKind) -> Self {
        Self {
            graph: Graph {
                net: net.clone(),
                kind,
                stop: None,
                markings: MarkingTable::new(net, kind == GraphKind::Coverability),
                starts: vec![0],
                targets: Vec::new(),
                transitions: Vec::new(),
                details: None,
                indexes: Default::default(),
            },
            changes: Vec::new(),
        }
    }

    /// A graph that takes markings already packed: each place in as many bits as its entry of
    /// `masks` has, from the low end of a word, and in a new word if it does not fit.
    pub(crate) fn packed(net: &Net, kind: GraphKind, masks: impl Iterator<Item = u64>) -> Self {
        let mut builder = Self::new(net, kind);
        builder.graph.markings = MarkingTable::Packed(PackedRows::new(masks, false));
        builder
    }

    /// A graph that takes markings as roots in the maps that [`Self::adopt_maps`] gives it.
    pub(crate) fn shared(net: &Net, kind: GraphKind) -> Self {
        let mut builder = Self::new(net, kind);
        builder.graph.markings = MarkingTable::shared(net);
        builder
    }

    pub(crate) fn adopt_maps(&mut self, adopted: &Arc<Maps>) {
        if let MarkingTable::Shared { maps, .. } = &mut self.graph.markings {
            *maps = Arc::clone(adopted);
        }
    }

    /// Adds to a [`Self::packed`] or [`Self::shared`] graph the state whose marking `words` begin
    /// with.
    #[inline]
    pub(crate) fn add_encoded_state(&mut self, words: &[u64], meter: &Meter) -> Result<(), Stop> {
        self.graph.markings.push_encoded(words, meter)
    }

    /// The graph so far, for reading markings back.
    pub(crate) fn graph(&self) -> &Graph {
        &self.graph
    }

    /// Adds a state without looking for an equal one.
    pub(crate) fn add_state(&mut self, marking: &[u64], meter: &Meter) -> Result<StateId, Stop> {
        let state = self.next_state()?;
        if let MarkingTable::Packed(rows) = &mut self.graph.markings {
            return rows.push(marking, meter).map(|()| state);
        }
        let entries = marking.iter().copied().enumerate();
        self.add_marked(entries.filter(|&(_, tokens)| tokens > 0), meter)
    }

    /// [`Self::add_state`] for a marking given by its marked places, in ascending order.
    pub(crate) fn add_marked(
        &mut self,
        marked: impl Iterator<Item = (usize, u64)>,
        meter: &Meter,
    ) -> Result<StateId, Stop> {
        let state = self.next_state()?;
        self.changes.clear();
        self.changes
            .extend(marked.map(|(place, tokens)| (place as u64, tokens)));
        self.graph.markings.push(None, &self.changes, meter)?;
        Ok(state)
    }

    /// [`Self::add_state`] for what a transition makes of `source`, which enables it. This costs
    /// what the transition changes, however large the net.
    #[inline]
    pub(crate) fn add_successor(
        &mut self,
        source: StateId,
        transition: TransitionId,
        meter: &Meter,
    ) -> Result<StateId, Stop> {
        let (state, graph) = (self.next_state()?, &mut self.graph);
        self.changes.clear();
        self.changes
            .extend(graph.net.effects(transition).iter().map(|effect| {
                let tokens = effect.apply(graph.tokens(source, effect.place));
                (effect.place.index() as u64, tokens)
            }));
        let parent = Some(source.index());
        graph.markings.push(parent, &self.changes, meter)?;
        Ok(state)
    }

    fn next_state(&self) -> Result<StateId, Stop> {
        let state = self.graph.state_count();
        (state < u32::MAX as usize)
            .then(|| StateId::new(state))
            .ok_or(Stop::States)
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
            .chain(numbers.iter().map(|&number| number as usize))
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
                        let fired = self.graph.transitions[edge];
                        *state.insert(self.add_successor(source, fired, meter)?)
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
