//! A state graph held in memory.

mod aut;
mod builder;
mod check;
mod components;
mod ctl;
mod details;
mod markings;
mod omega;
mod paths;
mod rows;
mod ruling;
mod saved;
mod search;

use std::fmt;
use std::ops::Range;

pub(crate) use builder::GraphBuilder;
pub(crate) use check::Judge;
pub use components::Components;
pub use details::Firings;
pub(crate) use details::{Details, StateRows};
use markings::MarkingTable;
use paths::Indexes;

use crate::base::Stop;
use crate::base::id::define_id;
use crate::net::{Aspect, Net};
use crate::{PlaceId, TransitionId};

define_id! {
    /// A state of a [`Graph`]. The initial state is number 0.
    StateId
}

/// What the states of a graph stand for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum GraphKind {
    /// Reachable markings.
    Reachability,
    /// Markings in which [`OMEGA`](crate::net::OMEGA) stands for any number of tokens.
    Coverability,
    /// Markings together with clocks.
    Timed,
    /// Markings together with the values of variables.
    Interpreted,
}

impl fmt::Display for GraphKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Reachability => "reachability",
            Self::Coverability => "coverability",
            Self::Timed => "timed",
            Self::Interpreted => "interpreted",
        })
    }
}

/// A step from one state to another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Edge {
    /// The edge's position among all edges, which are sorted by source.
    pub index: usize,
    /// The state before.
    pub source: StateId,
    /// The transition that fires, or `None` for a step of a timed graph in which only time passes.
    pub transition: Option<TransitionId>,
    /// The state after.
    pub target: StateId,
}

/// States with their markings, and the edges between them.
///
/// Methods that take a [`StateId`] of another graph may panic, as indexing a slice does.
///
/// ```
/// use placet::explore::{Explorer, Graph};
/// use placet::{formats::Reader, run::Budget};
///
/// let budget = Budget::new();
/// let net = Reader::new().read_file("examples/nets/philosophers.pn", &budget)?;
/// let (graph, _summary) = Explorer::new(&net).graph(&budget)?;
/// let deadlock = graph.deadlocks().next().unwrap();
/// assert_eq!(graph.trace_to(deadlock).unwrap().steps().len(), 3);
///
/// let mut saved = Vec::new();
/// graph.write_to(&mut saved, &budget)?;
/// assert_eq!(Graph::read_from(&saved[..], &budget)?.state_count(), 26);
/// # Ok::<(), placet::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Graph {
    net: Net,
    kind: GraphKind,
    stop: Option<Stop>,
    markings: MarkingTable,
    /// Where the edges of each expanded state begin. Expanded states come first.
    starts: Vec<usize>,
    targets: Vec<StateId>,
    transitions: Vec<TransitionId>,
    details: Option<Details>,
    indexes: Indexes,
}

/// A state with more edges than this gets an index, so that no question about one edge reads all.
const WIDE: usize = 1024;
const NO_TRANSITION: TransitionId = TransitionId::new(usize::MAX);

impl Graph {
    /// The net that the graph was built from.
    pub fn net(&self) -> &Net {
        &self.net
    }

    /// The same graph, with `aspects` dropped from its net as by [`Net::without`], so that
    /// [`Self::check`] gives verdicts. A timed or interpreted graph needs them, and stays as it is.
    /// Priorities have shaped the graph, and stay too.
    #[must_use]
    pub fn without(mut self, aspects: &[Aspect]) -> Self {
        if self.details.is_none() {
            let dropped = aspects
                .iter()
                .copied()
                .filter(|&aspect| aspect != Aspect::Priorities);
            self.net = self.net.without(&Vec::from_iter(dropped));
        }
        self
    }

    /// What the states stand for.
    pub fn kind(&self) -> GraphKind {
        self.kind
    }

    /// Whether every state has all of its edges.
    pub fn is_complete(&self) -> bool {
        self.stop.is_none() && self.expanded_count() == self.state_count()
    }

    /// What cut the graph short, if the budget did.
    pub fn stop(&self) -> Option<Stop> {
        self.stop
    }

    /// The number of states.
    pub fn state_count(&self) -> usize {
        self.markings.len()
    }

    /// The number of edges.
    pub fn edge_count(&self) -> usize {
        self.targets.len()
    }

    /// The state that runs start from.
    pub fn initial(&self) -> StateId {
        StateId::new(0)
    }

    /// All states, in order.
    pub fn states(
        &self,
    ) -> impl ExactSizeIterator<Item = StateId> + DoubleEndedIterator + Clone + use<> {
        (0..self.state_count()).map(StateId::new)
    }

    /// Whether the state's edges are known. In a partial graph some are not, and show none.
    #[inline]
    pub fn is_expanded(&self, state: StateId) -> bool {
        state.index() < self.expanded_count()
    }

    /// The tokens in one place of a state.
    #[inline]
    pub fn tokens(&self, state: StateId, place: PlaceId) -> u64 {
        self.markings.tokens(state.index(), place.index())
    }

    /// The marking of a state.
    pub fn marking(&self, state: StateId) -> Vec<u64> {
        let mut marking = vec![0; self.net.place_count()];
        self.marked(state)
            .for_each(|(place, tokens)| marking[place] = tokens);
        marking
    }

    /// The places that hold tokens in a state, in order, with their tokens. On a large net this is
    /// much quicker than [`Self::marking`].
    pub fn marked_places(&self, state: StateId) -> impl Iterator<Item = (PlaceId, u64)> + '_ {
        self.marked(state)
            .map(|(place, tokens)| (PlaceId::new(place), tokens))
    }

    /// The edges that leave a state.
    #[inline]
    pub fn successors(&self, state: StateId) -> impl ExactSizeIterator<Item = Edge> + Clone + '_ {
        self.edge_range(state)
            .map(move |index| self.edge_from(state, index))
    }

    /// All edges, in order.
    pub fn edges(&self) -> impl Iterator<Item = Edge> + '_ {
        self.states().flat_map(|state| self.successors(state))
    }

    /// The edge at a position.
    pub fn edge(&self, index: usize) -> Edge {
        let source = self.starts.partition_point(|&start| start <= index) - 1;
        self.edge_from(StateId::new(source), index)
    }

    /// The expanded states that no edge leaves.
    pub fn deadlocks(&self) -> impl Iterator<Item = StateId> + '_ {
        self.states()
            .filter(|&state| self.is_expanded(state) && self.targets(state).is_empty())
    }

    #[inline]
    pub(crate) fn marked(&self, state: StateId) -> impl Iterator<Item = (usize, u64)> + Clone + '_ {
        self.markings.marked(state.index(), self.net.place_count())
    }

    #[inline]
    pub(crate) fn expanded_count(&self) -> usize {
        self.starts.len() - 1
    }

    /// The far ends of [`Self::successors`].
    #[inline]
    pub(crate) fn targets(&self, state: StateId) -> &[StateId] {
        &self.targets[self.edge_range(state)]
    }

    #[inline]
    fn edge_range(&self, state: StateId) -> Range<usize> {
        if self.is_expanded(state) {
            self.starts[state.index()]..self.starts[state.index() + 1]
        } else {
            0..0
        }
    }

    #[inline]
    fn edge_from(&self, source: StateId, index: usize) -> Edge {
        let transition = Some(self.transitions[index]).filter(|&fired| fired != NO_TRANSITION);
        Edge {
            index,
            source,
            transition,
            target: self.targets[index],
        }
    }
}
