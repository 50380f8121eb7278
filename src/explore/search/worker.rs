//! The hot path: one thread expanding batches of states.

use std::ops::Range;

use super::guards::Move;
use super::pool::{Pause, Tally};
use super::recent::Recent;
use super::store::{Refusal, Scratch};
use super::{Batch, Event, Observer, Search};
use crate::explore::Order;
use crate::run::{Meter, Stop};
use crate::{PlaceId, TransitionId};

/// States in a batch, so that one word can hold a truth value for each.
const BATCH: usize = 64;
/// Successors whose slots are requested together, before the first is looked at.
const FLIGHT: usize = 256;

pub(super) struct Worker<'a> {
    search: &'a Search<'a>,
    meter: &'a Meter,
    contended: bool,
    /// The entries that were taken from the queue: several batches, when threads compete for it.
    taken: Vec<u64>,
    moves: Vec<Move>,
    targets: Vec<u64>,
    /// The entries of new states, each with a link to its parent in place of its id.
    fresh: Vec<u64>,
    tally: Tally,
    /// Absent while the search is small, or if every edge needs its target's number.
    recent: Option<Recent>,
    /// The positions in a flight that the table must hear of.
    kept: Vec<usize>,
    /// By position in a flight: a slot, the packed marking's first words, all of it, and its key.
    homes: [usize; FLIGHT],
    prefixes: Vec<u64>,
    successors: Vec<u64>,
    keys: Vec<u64>,
    scratch: Scratch,
}

impl Drop for Worker<'_> {
    fn drop(&mut self) {
        self.meter.free(std::mem::take(&mut self.fresh));
        if let Some(recent) = self.recent.take() {
            recent.free(self.meter);
        }
        if std::thread::panicking() {
            // An observer or an encoding panicked. The other threads must not wait for this one.
            self.search.pool.pause(Stop::Cancelled.into(), Vec::new());
        }
    }
}

impl<'a> Worker<'a> {
    pub(super) fn new(search: &'a Search<'a>, contended: bool, meter: &'a Meter) -> Self {
        let states = if search.settings.numbered {
            0
        } else {
            search.tally().states
        };
        Self {
            recent: Recent::new(search.layout.key_words, states, meter),
            kept: Vec::new(),
            homes: [0; FLIGHT],
            prefixes: vec![0; FLIGHT * search.layout.key_words],
            search,
            meter,
            contended,
            taken: Vec::new(),
            moves: Vec::new(),
            targets: Vec::new(),
            fresh: Vec::new(),
            tally: Tally::default(),
            successors: vec![0; FLIGHT * search.layout.words],
            keys: vec![0; FLIGHT * search.store.table.key_words()],
            scratch: Scratch::default(),
        }
    }

    pub(super) fn add_initial(mut self, mut entry: Vec<u64>) -> Result<(), Event> {
        let Search {
            net,
            layout,
            store,
            pool,
            ..
        } = self.search;
        let (room, key) = (store.room_for(1), &mut self.keys[..store.table.key_words()]);
        store.reserve(room);
        let keyed = store.key(
            net.place_count(),
            layout,
            &entry,
            key,
            &mut self.scratch,
            false,
        );
        keyed.map_err(|refusal| refused(refusal, Some(Vec::new())))?;
        let slots = store.table.slots(false);
        slots.add(key, slots.locate(key));
        store.settle(room, 1, &mut self.scratch)?;
        Ok(pool.lock().deliver(
            &mut entry,
            &Tally {
                states: 1,
                ..Tally::default()
            },
            self.meter,
        )?)
    }

    /// Expands states until the round ends.
    pub(super) fn work(mut self, observer: &dyn Observer) {
        let (pool, stride) = (&self.search.pool, self.search.stride);
        let batch_size = self.batch_size();
        let depth_first = self.search.settings.order == Order::DepthFirst;
        let wanted = (
            if self.contended && !depth_first {
                4 * batch_size
            } else {
                batch_size
            },
            depth_first,
        );
        loop {
            let results = (&mut self.fresh[..], &std::mem::take(&mut self.tally));
            if let Err(stop) = pool.exchange(&mut self.taken, results, wanted, self.meter) {
                return pool.pause(stop.into(), Vec::new());
            }
            self.fresh.clear();
            if self.taken.is_empty() {
                return;
            }
            let taken = std::mem::take(&mut self.taken);
            let mut rest = &taken[..];
            let outcome = taken.chunks(batch_size * stride).try_for_each(|entries| {
                self.expand(entries, observer)?;
                rest = &rest[entries.len()..];
                Ok(())
            });
            if let Err(pause) = outcome {
                pool.pause(pause, rest.to_vec());
            }
            self.taken = taken;
        }
    }

    fn batch_size(&self) -> usize {
        match self.search.settings.order {
            Order::DepthFirst if !self.contended => 1,
            // Nets with very many transitions get small batches, which bounds the buffers.
            _ => ((1 << 17) / (1 + self.search.net.transition_count())).clamp(1, BATCH),
        }
    }

    fn expand(&mut self, entries: &[u64], observer: &dyn Observer) -> Result<(), Pause> {
        let Search {
            layout,
            store,
            stride,
            ..
        } = self.search;
        let mut tally = self.find_moves(entries);
        self.meter
            .spend(entries.len() + self.moves.len() * (1 + layout.words / 4))?;
        let room = store.room_for(self.moves.len());
        if !store.reserve(room) {
            return Err(Pause::Grow(room));
        }
        let start = self.fresh.len();
        self.targets.clear();
        let plain = store.is_direct() && !self.search.steps.any_irregular;
        match (layout.words, if plain { layout.key_words } else { 0 }) {
            (1, 1) => self.fire_all::<1, 1>(entries),
            (2, 1) => self.fire_all::<2, 1>(entries),
            (2, 2) => self.fire_all::<2, 2>(entries),
            (3, 2) => self.fire_all::<3, 2>(entries),
            (3, 3) => self.fire_all::<3, 3>(entries),
            _ => self.fire_all::<0, 0>(entries),
        }?;
        let added = (self.fresh.len() - start) / stride;
        tally.states = added as u64;
        self.tally.add(&tally);
        store.settle(room, added, &mut self.scratch)?;
        let (moves, targets, fresh) = (&self.moves, &self.targets, &self.fresh[start..]);
        match observer.observe(
            &Batch {
                search: self.search,
                entries,
                moves,
                targets,
                max_in_place: tally.max_in_place,
                fresh,
            },
            self.meter,
        )? {
            flow if flow.is_break() => Err(Event::Satisfied.into()),
            _ => Ok(()),
        }
    }

    fn find_moves(&mut self, entries: &[u64]) -> Tally {
        let Search {
            layout,
            guards,
            stride,
            ..
        } = self.search;
        let mut tally = Tally::default();
        self.moves.clear();
        for (index, entry) in (0..).zip(entries.chunks_exact(*stride)) {
            let before = self.moves.len();
            let load = guards.scan(layout, &entry[..layout.words], index, &mut self.moves);
            tally.deadlocks += u64::from(self.moves.len() == before);
            tally.max_in_place = tally.max_in_place.max(load.most);
            if load.total > tally.max_per_marking {
                tally.max_per_marking = load.total;
                tally.richest = entry.get(layout.words).copied().unwrap_or(0);
            }
        }
        Tally {
            edges: self.moves.len() as u64,
            ..tally
        }
    }

    /// Fires every move, and keeps the successors that are new. Constant lengths for a marking and
    /// its key unroll the loops; 0 for both is the general case.
    fn fire_all<const WORDS: usize, const KEY: usize>(
        &mut self,
        entries: &[u64],
    ) -> Result<(), Event> {
        for first in (0..self.moves.len()).step_by(FLIGHT) {
            let flight = first..self.moves.len().min(first + FLIGHT);
            self.launch::<WORDS, KEY>(entries, flight.clone())?;
            self.sift::<KEY>(flight.len());
            self.land::<WORDS, KEY>(entries, first)?;
        }
        Ok(())
    }

    /// Makes the successors of a flight of moves, and the first words of each, which tell it apart.
    #[inline(never)]
    fn launch<const WORDS: usize, const KEY: usize>(
        &mut self,
        entries: &[u64],
        flight: Range<usize>,
    ) -> Result<(), Event> {
        let Search { layout, steps, .. } = self.search;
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

    /// Keeps those of the `fired` successors that were not made lately.
    #[inline(never)]
    fn sift<const KEY: usize>(&mut self, fired: usize) {
        self.kept.clear();
        let Some(recent) = &mut self.recent else {
            return self.kept.extend(0..fired);
        };
        let key_words = if KEY == 0 {
            self.search.layout.key_words
        } else {
            KEY
        };
        // A mask, since a branch here cannot be predicted and a moving index would chain the loads.
        for (first, prefixes) in (0..)
            .step_by(64)
            .zip(self.prefixes[..fired * key_words].chunks(64 * key_words))
        {
            let mut unknown = 0u64;
            for prefix in prefixes.chunks_exact(key_words) {
                unknown = unknown << 1 | u64::from(!recent.replace(prefix));
            }
            unknown = unknown.reverse_bits() >> (64 - prefixes.len() / key_words);
            while unknown != 0 {
                self.kept.push(first + unknown.trailing_zeros() as usize);
                unknown &= unknown - 1;
            }
        }
    }

    /// Requests the slots of all the kept successors, and only then looks at them. Their flight
    /// begins at the move `first`.
    #[inline(never)]
    fn land<const WORDS: usize, const KEY: usize>(
        &mut self,
        entries: &[u64],
        first: usize,
    ) -> Result<(), Event> {
        let Search {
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
        self.meter
            .reserve(&mut self.fresh, self.kept.len() * stride)?;
        let keys = if direct {
            &mut self.prefixes[..]
        } else {
            &mut self.keys[..]
        };
        for &index in &self.kept {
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
                    refused(
                        refusal,
                        path_through(self.search, entries, self.moves[first + index]),
                    )
                })?;
            }
            self.homes[index] = slots.locate(key);
        }
        for &index in &self.kept {
            let (new, number) =
                slots.add(&keys[index * key_words..][..key_words], self.homes[index]);
            if settings.numbered {
                self.targets.push(number);
            }
            if new {
                self.fresh
                    .extend_from_slice(&self.successors[index * words..][..words]);
                if stride > words {
                    let Move { state, transition } = self.moves[first + index];
                    let parent = entries[state as usize * stride + words];
                    self.fresh.extend([
                        parent << self.search.transition_bits | u64::from(transition),
                        number,
                    ]);
                }
            }
        }
        Ok(())
    }
}

/// Fires by the net's own rule, which also finds out which place overflows.
#[cold]
fn fire_plainly(search: &Search, entries: &[u64], step: Move) -> Result<Vec<u64>, Event> {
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
fn path_through(search: &Search, entries: &[u64], step: Move) -> Option<Vec<TransitionId>> {
    let entry = &entries[step.state as usize * search.stride..][..search.stride];
    let mut steps = search.pool.path(*entry.get(search.layout.words)?)?;
    steps.push(TransitionId::new(step.transition as usize));
    Some(steps)
}

fn refused(refusal: Refusal, steps: Option<Vec<TransitionId>>) -> Event {
    match refusal {
        Refusal::Overflow(place) => Event::Overflow { place, steps },
        Refusal::Broken(error) => {
            Event::Failed(steps.into_iter().fold(error, crate::Error::with_trace))
        }
    }
}
