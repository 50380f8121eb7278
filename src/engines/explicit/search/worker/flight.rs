//! Firing moves and storing their successors, many at a time to hide the latency of memory.

use std::ops::Range;

use super::{BATCH, FLIGHT, Worker};
use crate::base::Stop;
use crate::engines::explicit::search::guards::Move;
use crate::engines::explicit::search::store::Refusal;
use crate::engines::explicit::search::{Event, Traversal};
use crate::{PlaceId, TransitionId};

/// How far one batch may go past the state limit. A batch that is cut short is not counted.
pub(super) const MOST_PAST_LIMIT: u64 = 1024;

impl Worker<'_> {
    /// Fires every move, and keeps the successors that are new. Constant lengths for a marking and
    /// its key unroll the loops; 0 for both is the general case.
    pub(super) fn fire_all<const WORDS: usize, const KEY: usize>(
        &mut self,
        entries: &[u64],
        fresh: &mut Vec<u64>,
    ) -> Result<(), Event> {
        for first in (0..self.moves.len()).step_by(FLIGHT) {
            let flight = first..self.moves.len().min(first + FLIGHT);
            if WORDS == 0 {
                // One batch of long markings can fill hundreds of megabytes.
                self.meter
                    .spend(flight.len() * self.search.layout.words / 8)?;
                let found = (fresh.len() / self.search.stride) as u64;
                if found > self.meter.state_limit().saturating_add(MOST_PAST_LIMIT) {
                    return Err(Stop::States.into());
                }
            }
            self.launch::<WORDS, KEY>(entries, flight.clone())?;
            self.land::<WORDS, KEY>(entries, flight, fresh)?;
        }
        Ok(())
    }

    /// Makes the successors of a flight of moves, and the first words of each, which tell it apart.
    #[inline(never)]
    pub(super) fn launch<const WORDS: usize, const KEY: usize>(
        &mut self,
        entries: &[u64],
        flight: Range<usize>,
    ) -> Result<(), Event> {
        let Traversal { layout, steps, .. } = self.search;
        let (words, key_words) = if WORDS == 0 {
            (layout.words, layout.key_words)
        } else {
            (WORDS, KEY)
        };
        let (stride, last_key_mask, moves) = (
            self.search.stride,
            layout.last_key_mask,
            &self.moves[flight],
        );
        let (successors, prefixes, mut faults) =
            (&mut self.successors[..], &mut self.prefixes[..], 0);
        if WORDS == 0 {
            for (index, &step) in moves.iter().enumerate() {
                let successor = &mut successors[index * words..][..words];
                if steps.is_irregular(step.transition as usize) {
                    successor.copy_from_slice(&fire_plainly(self.search, entries, step)?);
                } else {
                    let state = &entries[step.state as usize * stride..][..words];
                    steps.fire(step.transition as usize, state, successor, &mut faults);
                }
                let prefix = &mut prefixes[index * key_words..][..key_words];
                prefix.copy_from_slice(&successor[..key_words]);
                prefix[key_words - 1] &= last_key_mask;
            }
        } else {
            let mut states = [[0; WORDS]; BATCH];
            for (state, entry) in states.iter_mut().zip(entries.chunks_exact(stride)) {
                state.copy_from_slice(&entry[..WORDS]);
            }
            let successors = &mut successors.as_chunks_mut::<WORDS>().0[..moves.len()];
            let (prefixes, short) = (
                &mut prefixes.as_chunks_mut::<KEY>().0[..moves.len()],
                steps.short::<WORDS>(),
            );
            for (index, step) in moves.iter().enumerate() {
                let (state, changes) = (
                    &states[step.state as usize % BATCH],
                    &short[step.transition as usize],
                );
                for word in 0..WORDS {
                    let next = changes[word].apply(state[word], &mut faults);
                    successors[index][word] = next;
                    if word < KEY {
                        prefixes[index][word] = if word + 1 == KEY {
                            next & last_key_mask
                        } else {
                            next
                        };
                    }
                }
            }
        }
        if faults != 0 {
            moves
                .iter()
                .try_for_each(|&step| fire_plainly(self.search, entries, step).map(drop))?;
            return Err(Event::Failed(crate::Error::internal(
                "an overflow did not recur",
            )));
        }
        Ok(())
    }

    /// Requests the slots of all the successors of a flight, and only then looks at them.
    #[inline(never)]
    fn land<const WORDS: usize, const KEY: usize>(
        &mut self,
        entries: &[u64],
        flight: Range<usize>,
        fresh: &mut Vec<u64>,
    ) -> Result<(), Event> {
        let Traversal {
            net,
            layout,
            store,
            settings,
            ..
        } = self.search;
        let (words, key_words) = if WORDS == 0 {
            (layout.words, store.table.key_words())
        } else {
            (WORDS, KEY)
        };
        let (stride, slots, direct) = (
            self.search.stride,
            store.table.slots(self.contended),
            store.is_direct(),
        );
        let moves = &self.moves[flight];
        self.meter.reserve(fresh, moves.len() * stride)?;
        let keys = if direct {
            &mut self.prefixes[..]
        } else {
            &mut self.keys[..]
        };
        for (index, &step) in moves.iter().enumerate() {
            let key = &mut keys[index * key_words..][..key_words];
            if WORDS == 0 && !direct {
                let successor = &self.successors[index * words..][..words];
                let keyed = store.key(
                    net.place_count(),
                    layout,
                    successor,
                    key,
                    &mut self.scratch,
                    self.contended,
                );
                keyed.map_err(|refusal| {
                    refused(refusal, path_through(self.search, entries, step))
                })?;
            }
            key[0] = slots.regroup(key[0]);
            self.homes[index] = slots.locate(key);
        }
        for (index, &step) in moves.iter().enumerate() {
            let found = slots.add(&keys[index * key_words..][..key_words], self.homes[index]);
            if settings.numbered {
                self.targets.push(found.number);
            }
            if found.is_new {
                self.filled += usize::from(found.took_slot);
                fresh.extend_from_slice(&self.successors[index * words..][..words]);
                let transition = u64::from(step.transition);
                if stride > words + 1 {
                    let parent = entries[step.state as usize * stride + words];
                    fresh.push(parent << self.search.transition_bits | transition);
                }
                fresh.push(if settings.numbered {
                    found.number
                } else {
                    transition
                });
            }
        }
        Ok(())
    }
}

/// Fires by the net's own rule, which also finds out which place overflows.
#[cold]
pub(super) fn fire_plainly(
    search: &Traversal,
    entries: &[u64],
    step: Move,
) -> Result<Vec<u64>, Event> {
    let mut marking = vec![0; search.net.place_count()];
    search.layout.unpack(
        &entries[step.state as usize * search.stride..],
        &mut marking,
    );
    let overflow = |place: PlaceId| Event::Overflow {
        place,
        steps: path_through(search, entries, step),
    };
    match search
        .net
        .fire(TransitionId::new(step.transition as usize), &mut marking)
    {
        Ok(()) => search.layout.pack(&marking).map_err(overflow),
        Err(error) => Err(error.place().map_or(Event::Failed(error), overflow)),
    }
}

/// The firings up to and including `step`, if traces are kept.
fn path_through(search: &Traversal, entries: &[u64], step: Move) -> Option<Vec<TransitionId>> {
    let entry = &entries[step.state as usize * search.stride..][..search.stride];
    let mut steps = search.pool.path(*entry.get(search.layout.words)?)?;
    steps.push(TransitionId::new(step.transition as usize));
    Some(steps)
}

pub(super) fn refused(refusal: Refusal, steps: Option<Vec<TransitionId>>) -> Event {
    match refusal {
        Refusal::Overflow(place) => Event::Overflow { place, steps },
        Refusal::Broken(error) => {
            Event::Failed(steps.into_iter().fold(error, crate::Error::with_trace))
        }
    }
}
