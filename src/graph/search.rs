//! Searches within a budget, and their replay.

use super::{Edge, Graph, StateId};
use crate::Result;
use crate::base::{Meter, Stop};
use crate::net::Trace;

impl Graph {
    /// A shortest path of at least one edge from `source` to a goal, that stays `within`.
    pub(super) fn search(
        &self,
        source: StateId,
        within: &dyn Fn(StateId) -> bool,
        goal: &dyn Fn(StateId) -> bool,
        meter: &Meter,
    ) -> Result<Option<Vec<Edge>>, Stop> {
        let mut seen = meter.filled(self.state_count(), false)?;
        // Each state, with the position here of the one that it was reached from.
        let mut queue = meter.filled(1, (source, 0u32))?;
        let (mut done, mut arrived) = (0, false);
        while let (Some(&(state, _)), false) = (queue.get(done), arrived) {
            meter.spend(1 + self.targets(state).len())?;
            for &target in self.targets(state) {
                if !std::mem::replace(&mut seen[target.index()], true) && within(target) {
                    meter.push(&mut queue, (target, done as u32))?;
                    arrived = goal(target);
                    if arrived {
                        break;
                    }
                }
            }
            done += 1;
        }
        let (mut path, mut position) = (Vec::new(), queue.len() - 1);
        while arrived && position > 0 {
            let (state, parent) = queue[position];
            position = parent as usize;
            path.extend(
                self.successors(queue[position].0)
                    .find(|edge| edge.target == state),
            );
        }
        path.reverse();
        meter.free(seen);
        meter.free(queue);
        Ok(arrived.then_some(path))
    }

    /// A shortest path to a goal. A partial graph can lack the edges to its last states.
    pub(crate) fn path_to_any(
        &self,
        goal: &dyn Fn(StateId) -> bool,
        meter: &Meter,
    ) -> Result<Option<Vec<Edge>>, Stop> {
        if goal(self.initial()) {
            return Ok(Some(Vec::new()));
        }
        self.search(self.initial(), &|_| true, goal, meter)
    }

    /// [`Self::path_to_any`], replayed.
    pub(super) fn trace_to_any(
        &self,
        goal: &dyn Fn(StateId) -> bool,
        meter: &Meter,
    ) -> Result<Option<Trace>> {
        let path = self.path_to_any(goal, meter)?;
        path.map(|path| self.replayed(&path, None)).transpose()
    }

    /// The trace of a path from the initial state, once the plain firing rule confirms it.
    pub(crate) fn replayed(&self, path: &[Edge], loop_start: Option<usize>) -> Result<Trace> {
        let end = self.marking(path.last().map_or(self.initial(), |edge| edge.target));
        let confirm = |path: &[Edge]| {
            let steps = path.iter().filter_map(|edge| edge.transition).collect();
            self.net.witness(steps, |marking| marking == end)
        };
        let whole = confirm(path)?;
        let Some(start) = loop_start else {
            return Ok(whole);
        };
        let stem = confirm(&path[..start])?.steps().to_vec();
        Ok(Trace::lasso(stem, &whole.steps()[start..]))
    }
}
