//! Walking a graph backwards, and shortest paths. Both indexes are built on first use.

use super::{Edge, Graph, StateId};
use crate::base::{Budget, Meter, Stop};
use crate::net::Trace;

/// The source of every edge, grouped by target.
#[derive(Clone, Debug)]
pub(super) struct Predecessors {
    starts: Vec<usize>,
    sources: Vec<StateId>,
}

const UNREACHED: StateId = StateId::new(usize::MAX);

impl Graph {
    /// The edges that enter a state. The first call indexes the graph, in 4 bytes an edge.
    pub fn predecessors(&self, state: StateId) -> impl Iterator<Item = Edge> + '_ {
        let into_state = move |same: &[StateId]| {
            self.successors(same[0])
                .filter(move |edge| edge.target == state)
        };
        self.sources(state)
            .chunk_by(|a, b| a == b)
            .flat_map(into_state)
    }

    /// The edges of a shortest path from the initial state.
    pub fn shortest_path(&self, target: StateId) -> Option<Vec<Edge>> {
        let parents = self
            .parents
            .get_or_init(|| self.breadth_first_parents(self.initial()));
        self.follow(parents, self.initial(), target)
    }

    /// The edges of a shortest path between two states, if there is one.
    pub fn shortest_path_between(&self, source: StateId, target: StateId) -> Option<Vec<Edge>> {
        self.follow(&self.breadth_first_parents(source), source, target)
    }

    /// The transitions along [`Self::shortest_path`].
    pub fn trace_to(&self, target: StateId) -> Option<Trace> {
        let path = self.shortest_path(target)?;
        Some(Trace::new(
            path.iter().filter_map(|edge| edge.transition).collect(),
        ))
    }

    /// The source of each edge that enters a state, in order.
    #[inline]
    pub(crate) fn sources(&self, state: StateId) -> &[StateId] {
        let index = self.predecessors.get_or_init(|| {
            self.invert(&Meter::new(&Budget::new()))
                .expect("no memory is left to index the graph")
        });
        &index.sources[index.starts[state.index()]..index.starts[state.index() + 1]]
    }

    /// Builds the index behind [`Self::sources`] within a budget.
    pub(crate) fn index_predecessors(&self, meter: &Meter) -> Result<(), Stop> {
        if self.predecessors.get().is_none() {
            let index = self.invert(meter)?;
            self.predecessors.get_or_init(|| index);
        }
        Ok(())
    }

    fn invert(&self, meter: &Meter) -> Result<Predecessors, Stop> {
        let mut starts = meter.filled(self.state_count() + 1, 0)?;
        for targets in self.targets.chunks(1024) {
            meter.spend(targets.len())?;
            targets
                .iter()
                .for_each(|target| starts[target.index()] += 1);
        }
        for state in 0..self.state_count() {
            starts[state + 1] += starts[state];
        }
        // Filling each group from its end leaves `starts` at the groups' beginnings.
        let mut sources = meter.filled(self.edge_count(), UNREACHED)?;
        for source in self.states().rev() {
            meter.spend(1 + self.targets(source).len())?;
            for target in self.targets(source) {
                starts[target.index()] -= 1;
                sources[starts[target.index()]] = source;
            }
        }
        Ok(Predecessors { starts, sources })
    }

    fn breadth_first_parents(&self, root: StateId) -> Vec<StateId> {
        let mut parents = vec![UNREACHED; self.state_count()];
        parents[root.index()] = root;
        let mut queue = std::collections::VecDeque::from([root]);
        while let Some(state) = queue.pop_front() {
            for &target in self.targets(state) {
                if parents[target.index()] == UNREACHED {
                    parents[target.index()] = state;
                    queue.push_back(target);
                }
            }
        }
        parents
    }

    fn follow(&self, parents: &[StateId], root: StateId, mut state: StateId) -> Option<Vec<Edge>> {
        let mut path = Vec::new();
        while state != root {
            let parent = parents[state.index()];
            path.push(self.successors(parent).find(|edge| edge.target == state)?);
            state = parent;
        }
        path.reverse();
        Some(path)
    }
}
