//! Walking a graph backwards, and shortest paths. The indexes for them are built on first use.

use std::sync::OnceLock;

use super::{Edge, Graph, StateId, WIDE};
use crate::base::{Budget, Meter, Stop};
use crate::net::Trace;

#[derive(Clone, Debug, Default)]
pub(super) struct Indexes {
    predecessors: OnceLock<Predecessors>,
    /// By state, the one before it on a shortest path from the initial state.
    parents: OnceLock<Vec<StateId>>,
    /// For each wide state, the positions among its edges, sorted by target.
    by_target: OnceLock<Vec<(StateId, Vec<u32>)>>,
    /// For each wide state of a timed graph, the sum of its edges' weights.
    pub(super) totals: OnceLock<Vec<(StateId, u128)>>,
}

/// The source of every edge, grouped by target.
#[derive(Clone, Debug)]
struct Predecessors {
    starts: Vec<usize>,
    sources: Vec<StateId>,
}

const UNREACHED: StateId = StateId::new(usize::MAX);

impl Graph {
    /// The edges that enter a state. The first call indexes the graph, in 4 bytes an edge.
    pub fn predecessors(&self, state: StateId) -> impl Iterator<Item = Edge> + '_ {
        self.sources(state)
            .chunk_by(|left, right| left == right)
            .flat_map(move |same| self.edges_between(same[0], state))
    }

    fn edges_between(&self, source: StateId, target: StateId) -> impl Iterator<Item = Edge> + '_ {
        let sorted = |state| {
            let targets = self.targets(state);
            let mut positions = Vec::from_iter(0..targets.len() as u32);
            positions.sort_by_key(|&position| targets[position as usize]);
            positions
        };
        let (first, targets) = (self.edge_range(source).start, self.targets(source));
        let (scanned, indexed) = match self.if_wide(source, &self.indexes.by_target, sorted) {
            None => (0..targets.len(), &[][..]),
            Some(positions) => {
                let far_end = |&position: &u32| targets[position as usize];
                let start = positions.partition_point(|position| far_end(position) < target);
                let end = positions.partition_point(|position| far_end(position) <= target);
                (0..0, &positions[start..end])
            }
        };
        scanned
            .filter(move |&position| targets[position] == target)
            .chain(indexed.iter().map(|&position| position as usize))
            .map(move |position| self.edge_from(source, first + position))
    }

    /// What `make` gives for a state that is wide. The first call keeps that for all such states.
    pub(super) fn if_wide<'a, T>(
        &self,
        state: StateId,
        kept: &'a OnceLock<Vec<(StateId, T)>>,
        make: impl Fn(StateId) -> T,
    ) -> Option<&'a T> {
        let is_wide = |&state: &StateId| self.edge_range(state).len() > WIDE;
        is_wide(&state).then(|| {
            let wide = self.states().filter(is_wide);
            let kept = kept.get_or_init(|| wide.map(|state| (state, make(state))).collect());
            &kept[kept.partition_point(|entry| entry.0 < state)].1
        })
    }

    /// The edges of a shortest path from the initial state.
    pub fn shortest_path(&self, target: StateId) -> Option<Vec<Edge>> {
        let parents = self
            .indexes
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
        let index = self.indexes.predecessors.get_or_init(|| {
            self.invert(&Meter::new(&Budget::new()))
                .expect("no memory is left to index the graph")
        });
        &index.sources[index.starts[state.index()]..index.starts[state.index() + 1]]
    }

    /// Builds the index behind [`Self::sources`] within a budget.
    pub(crate) fn index_predecessors(&self, meter: &Meter) -> Result<(), Stop> {
        if self.indexes.predecessors.get().is_none() {
            let index = self.invert(meter)?;
            self.indexes.predecessors.get_or_init(|| index);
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
            path.push(self.edges_between(parent, state).next()?);
            state = parent;
        }
        path.reverse();
        Some(path)
    }
}
