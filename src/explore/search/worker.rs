//! The hot path: one thread expanding batches of states.

use super::guards::Move;
use super::pool::{Pause, Tally};
use super::store::{Refusal, Scratch};
use super::{Batch, Event, Observer, Search};
use crate::explore::Order;
use crate::run::{Meter, Stop};
use crate::{PlaceId, TransitionId};

/// States in a batch, so that one word can hold a truth value for each.
const BATCH: usize = 64;
/// Successors whose slots are requested together, before the first is looked at.
const FLIGHT: usize = 64;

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
    /// The packed markings in flight, and their keys.
    successors: Vec<u64>,
    keys: Vec<u64>,
    scratch: Scratch,
}

impl Drop for Worker<'_> {
    fn drop(&mut self) {
        self.meter.free(std::mem::take(&mut self.fresh));
        if std::thread::panicking() {
            // An observer or an encoding panicked. The other threads must not wait for this one.
            self.search.pool.pause(Stop::Cancelled.into(), Vec::new());
        }
    }
}

impl<'a> Worker<'a> {
    pub(super) fn new(search: &'a Search<'a>, contended: bool, meter: &'a Meter) -> Self {
        Self {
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
        let Search {
            layout,
            steps,
            store,
            stride,
            transition_bits,
            settings,
            ..
        } = self.search;
        let (stride, last_key_mask) = (*stride, layout.last_key_mask);
        let (words, key_words) = if WORDS == 0 {
            (layout.words, store.table.key_words())
        } else {
            (WORDS, KEY)
        };
        let (slots, mut homes) = (store.table.slots(self.contended), [0; FLIGHT]);
        for flight in self.moves.chunks(FLIGHT) {
            self.meter.reserve(&mut self.fresh, FLIGHT * stride)?;
            let mut faults = 0;
            let buffers = self
                .successors
                .chunks_exact_mut(words)
                .zip(self.keys.chunks_exact_mut(key_words));
            for ((step, home), (next, key)) in flight.iter().zip(&mut homes).zip(buffers) {
                let state = &entries[step.state as usize * stride..][..words];
                steps.fire::<WORDS>(step.transition as usize, state, next, &mut faults);
                if WORDS == 0 {
                    if faults != 0 || steps.is_irregular(step.transition as usize) {
                        next.copy_from_slice(&fire_plainly(self.search, entries, *step)?);
                    }
                    let places = self.search.net.place_count();
                    let keyed =
                        store.key(places, layout, next, key, &mut self.scratch, self.contended);
                    keyed.map_err(|refusal| {
                        refused(refusal, path_through(self.search, entries, *step))
                    })?;
                } else {
                    key.copy_from_slice(&next[..KEY]);
                    key[KEY - 1] &= last_key_mask;
                }
                *home = slots.locate(key);
            }
            if faults != 0 {
                flight
                    .iter()
                    .try_for_each(|step| fire_plainly(self.search, entries, *step).map(drop))?;
                return Err(Event::Failed(crate::Error::internal(
                    "an overflow did not recur",
                )));
            }
            let buffers = self
                .successors
                .chunks_exact(words)
                .zip(self.keys.chunks_exact(key_words));
            for ((step, &home), (next, key)) in flight.iter().zip(&homes).zip(buffers) {
                let (new, number) = slots.add(key, home);
                if settings.numbered {
                    self.targets.push(number);
                }
                if new {
                    self.fresh.extend_from_slice(next);
                    if stride > words {
                        let parent = entries[step.state as usize * stride + words];
                        self.fresh.extend([
                            parent << transition_bits | u64::from(step.transition),
                            number,
                        ]);
                    }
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
