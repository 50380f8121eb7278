//! What a search needs of a way to write timed states as words.

use std::panic::RefUnwindSafe;

use super::model::{Model, Rank};
use super::packed::Widths;
use crate::Error;
use crate::base::Meter;
use crate::graph::{GraphBuilder, GraphKind};

/// Why a successor could not be made.
pub(super) enum Halt {
    Narrow(Widths),
    Failed(Error),
}

impl<E: Into<Error>> From<E> for Halt {
    fn from(error: E) -> Self {
        Self::Failed(error.into())
    }
}

impl Halt {
    /// For a search that has no fields to outgrow, or has widened them.
    pub(super) fn into_error(self) -> Error {
        match self {
            Self::Failed(error) => error,
            Self::Narrow(_) => Error::internal("a timed state outgrew its fields"),
        }
    }
}

/// What happens along an edge.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Step {
    Start(Rank),
    /// This many ticks pass.
    Wait(u64),
}

/// Firings of one transition that end together.
#[derive(Clone, Copy)]
pub(super) struct Firings {
    pub(super) remaining: u64,
    pub(super) rank: Rank,
    pub(super) count: u64,
}

/// Makes and reads the states of one model. Equal states have equal words.
pub(super) trait Stepper: Send + Sync + RefUnwindSafe + 'static {
    fn model(&self) -> &Model;
    fn initial(&mut self, meter: &Meter) -> Result<Vec<u64>, Halt>;
    /// Appends the edges that leave `state`.
    fn add_steps(&self, state: &[u64], steps: &mut Vec<Step>);
    /// Appends to `out` the state that `step` leads to. `values` is scratch memory.
    fn successor(
        &mut self,
        state: &[u64],
        step: Step,
        out: &mut Vec<u64>,
        values: &mut Vec<i64>,
        meter: &Meter,
    ) -> Result<(), Halt>;

    /// The marked places, in ascending order, with their tokens.
    fn marked(&self, state: &[u64]) -> impl Iterator<Item = (usize, u64)>;
    fn values(&self, state: &[u64]) -> impl Iterator<Item = i64>;
    /// The enabled transitions, in any order, with their remaining enabling times.
    fn clocks(&self, state: &[u64]) -> impl Iterator<Item = (Rank, u64)>;
    /// The soonest first.
    fn firings(&self, state: &[u64]) -> impl Iterator<Item = Firings>;

    /// A graph that takes the [`Self::marking_words`] of states.
    fn graph(&self, kind: GraphKind) -> GraphBuilder;
    fn marking_words<'a>(&self, state: &'a [u64]) -> &'a [u64];
    /// Gives the graph what those words refer to, once the search is over.
    fn complete(&self, _graph: &mut GraphBuilder) {}
}

impl Model {
    /// Appends the starts among the `ready` members of one conflict set.
    #[inline]
    pub(super) fn add_starts(&self, ready: impl Iterator<Item = Rank>, steps: &mut Vec<Step>) {
        let (before, mut has_weight) = (steps.len(), false);
        for rank in ready {
            let is_weighted = self.rules[rank].weight > 0 || self.by_steps;
            if is_weighted && !std::mem::replace(&mut has_weight, true) {
                steps.truncate(before);
            }
            if is_weighted == has_weight {
                steps.push(Step::Start(rank));
            }
        }
        if self.has_relation {
            self.drop_outranked(steps, before);
        }
    }

    /// Keeps, of the starts from `first` on, those that no other of them has priority over.
    #[inline(never)]
    fn drop_outranked(&self, steps: &mut Vec<Step>, first: usize) {
        let starts = steps.split_off(first);
        let rank = |step: &Step| match *step {
            Step::Start(rank) => rank,
            Step::Wait(_) => Rank::MAX,
        };
        let starts_too = |high: crate::TransitionId| {
            starts
                .binary_search_by_key(&self.ranks[high.index()], rank)
                .ok()
        };
        let is_free = |step: &&Step| {
            self.net
                .find_above(self.rules[rank(step)].id, starts_too)
                .is_none()
        };
        steps.extend(starts.iter().filter(is_free));
    }
}
