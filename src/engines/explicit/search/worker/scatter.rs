//! Firing moves whose successors are stored elsewhere.

use super::flight::fire_plainly;
use super::{FLIGHT, Worker};
use crate::engines::explicit::search::Event;
use crate::engines::explicit::search::guards::Move;
use crate::{Error, PlaceId, Result};

/// A place that does not fit its field after a move.
type Overflow = (PlaceId, Move);

impl Worker<'_> {
    /// Fires the moves that were found for `entries`, and gives each to `post` with the key and
    /// the packed words of its successor.
    pub(in crate::engines::explicit::search) fn scatter(
        &mut self,
        entries: &[u64],
        post: impl FnMut(Move, &[u64], &[u64]),
    ) -> Result<Result<(), Overflow>> {
        let layout = &self.search.layout;
        let is_plain = !self.search.steps.any_irregular;
        let posted = match (layout.words, if is_plain { layout.key_words } else { 0 }) {
            (1, 1) => self.post_all::<1, 1>(entries, post),
            (2, 1) => self.post_all::<2, 1>(entries, post),
            (2, 2) => self.post_all::<2, 2>(entries, post),
            (3, 2) => self.post_all::<3, 2>(entries, post),
            (3, 3) => self.post_all::<3, 3>(entries, post),
            _ => self.post_all::<0, 0>(entries, post),
        };
        let overflow = |&step: &Move| match fire_plainly(self.search, entries, step) {
            Err(Event::Overflow { place, .. }) => Some((place, step)),
            _ => None,
        };
        match posted {
            Ok(()) => Ok(Ok(())),
            Err(Event::Failed(error)) => Err(error),
            Err(_) => (self.moves.iter().find_map(overflow).map(Err))
                .ok_or_else(|| Error::internal("an overflow did not recur")),
        }
    }

    fn post_all<const WORDS: usize, const KEY: usize>(
        &mut self,
        entries: &[u64],
        mut post: impl FnMut(Move, &[u64], &[u64]),
    ) -> Result<(), Event> {
        let layout = &self.search.layout;
        let (words, key_words) = match WORDS {
            0 => (layout.words, layout.key_words),
            _ => (WORDS, KEY),
        };
        for first in (0..self.moves.len()).step_by(FLIGHT) {
            let flight = first..self.moves.len().min(first + FLIGHT);
            self.launch::<WORDS, KEY>(entries, flight.clone())?;
            let keys = self.prefixes.chunks_exact(key_words);
            let successors = keys.zip(self.successors.chunks_exact(words));
            for (&step, (key, packed)) in self.moves[flight].iter().zip(successors) {
                post(step, key, packed);
            }
        }
        Ok(())
    }
}
