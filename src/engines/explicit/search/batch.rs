//! What an observer sees of a search.

use std::ops::ControlFlow;

use super::Traversal;
use super::guards::Move;
use crate::TransitionId;
use crate::base::{Meter, Stop};
use crate::engines::explicit::encoding::Layout;

/// Up to 64 states that were just expanded.
pub(in crate::engines::explicit) struct Batch<'a> {
    pub(super) search: &'a Traversal,
    pub(super) entries: &'a [u64],
    /// Sorted by state, in a search that lists them.
    pub(in crate::engines::explicit) moves: &'a [Move],
    /// For each move the number of the state that it leads to, if states are numbered.
    pub(in crate::engines::explicit) targets: &'a [u64],
    /// The most tokens in one place of one of the states.
    pub(in crate::engines::explicit) max_in_place: u64,
}

impl Batch<'_> {
    pub(in crate::engines::explicit) fn layout(&self) -> &Layout {
        &self.search.layout
    }

    /// The packed markings. A word for an id and one for a number may follow each.
    pub(in crate::engines::explicit) fn states(&self) -> std::slice::ChunksExact<'_, u64> {
        self.entries.chunks_exact(self.search.stride)
    }

    /// The number of a state, in a search that numbers them.
    pub(in crate::engines::explicit) fn number(&self, state: &[u64]) -> u64 {
        state[self.layout().words + 1]
    }

    /// The firings that first reached one of [`Self::states`], in a search that keeps traces.
    pub(in crate::engines::explicit) fn path(&self, state: &[u64]) -> Vec<TransitionId> {
        self.search
            .pool
            .path(state[self.layout().words])
            .unwrap_or_default()
    }

    /// Each state with its moves, and the position of the first of those.
    pub(in crate::engines::explicit) fn expansions(
        &self,
    ) -> impl Iterator<Item = (&[u64], &[Move], usize)> {
        let mut end = 0;
        (0..).zip(self.states()).map(move |(index, state)| {
            let start = end;
            end += self.moves[start..]
                .iter()
                .take_while(|next| next.state == index)
                .count();
            (state, &self.moves[start..end], start)
        })
    }
}

/// Hears of every expanded state, from whichever thread expanded it.
pub(in crate::engines::explicit) trait Observer: Sync {
    fn observe(&self, batch: &Batch, meter: &Meter) -> Result<ControlFlow<()>, Stop>;

    /// Called when the search starts again from the initial state.
    fn restart(&self) {}
}

impl Observer for () {
    fn observe(&self, _: &Batch, _: &Meter) -> Result<ControlFlow<()>, Stop> {
        Ok(ControlFlow::Continue(()))
    }
}
