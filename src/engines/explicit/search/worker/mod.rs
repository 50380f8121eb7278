//! The hot path: one thread expanding batches of states.

mod flight;
#[cfg(feature = "cluster")]
mod scatter;

use super::guards::Move;
use super::pool::{Pause, Tally};
use super::sleep::is_awake;
use super::steps::SHORT;
use super::store::Scratch;
use super::{Batch, Event, Observer, Traversal};
use crate::TransitionId;
use crate::base::Meter;
use crate::engines::explicit::Order;
use flight::{MOST_PAST_LIMIT, refused};

/// States in a batch, so that one word can hold a truth value for each.
pub(super) const BATCH: usize = 64;
/// Successors whose slots are requested together, before the first is looked at.
pub(super) const FLIGHT: usize = 256;

pub(super) struct Worker<'a> {
    search: &'a Traversal,
    meter: &'a Meter,
    contended: bool,
    /// The moves to fire, and all of them if that is more and the observer wants them.
    moves: Vec<Move>,
    listed: Vec<Move>,
    targets: Vec<u64>,
    /// The slots of the table that this batch has filled.
    filled: usize,
    /// By position in a flight: a slot, the packed marking's first words, all of it, and its key.
    homes: [usize; FLIGHT],
    prefixes: Vec<u64>,
    successors: Vec<u64>,
    keys: Vec<u64>,
    scratch: Scratch,
}

impl<'a> Worker<'a> {
    pub(super) fn new(search: &'a Traversal, contended: bool, meter: &'a Meter) -> Self {
        Self {
            listed: Vec::new(),
            filled: 0,
            homes: [0; FLIGHT],
            prefixes: vec![0; FLIGHT * search.layout.key_words],
            search,
            meter,
            contended,
            moves: Vec::new(),
            targets: Vec::new(),
            successors: vec![0; FLIGHT * search.layout.words],
            keys: vec![0; FLIGHT * search.store.table.key_words()],
            scratch: Scratch::default(),
        }
    }

    pub(super) fn add_initial(mut self, mut entry: Vec<u64>) -> Result<(), Event> {
        let Traversal {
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
        key[0] = slots.regroup(key[0]);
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
        let (search, meter) = (self.search, self.meter);
        let depth_first = search.settings.order == Order::DepthFirst;
        let shares = (self.batch_size(), depth_first, self.contended);
        search.pool.serve(shares, meter, |entries, fresh, tally| {
            self.expand(entries, fresh, tally, observer)
        });
    }

    fn batch_size(&self) -> usize {
        match self.search.settings.order {
            Order::DepthFirst if !self.contended => 1,
            _ => self.search.batch_size(),
        }
    }

    /// Adds to `fresh` the entries of new states, each with a link to its parent in place of its id.
    fn expand(
        &mut self,
        entries: &[u64],
        fresh: &mut Vec<u64>,
        total: &mut Tally,
        observer: &dyn Observer,
    ) -> Result<(), Pause> {
        let Traversal {
            layout,
            store,
            stride,
            ..
        } = self.search;
        let mut tally = self.find_moves(entries);
        self.meter
            .spend(entries.len() + tally.edges as usize * (1 + layout.words / 4))?;
        // A batch of long markings is cut short soon after the state limit.
        let most_new = match layout.words > SHORT {
            true => self
                .meter
                .state_limit()
                .saturating_add(MOST_PAST_LIMIT + FLIGHT as u64),
            false => u64::MAX,
        };
        let room = store.room_for(most_new.min(self.moves.len() as u64) as usize);
        if !store.reserve(room) {
            return Err(Pause::Grow(room));
        }
        let start = fresh.len();
        self.targets.clear();
        let plain = store.is_direct() && !self.search.steps.any_irregular;
        match (layout.words, if plain { layout.key_words } else { 0 }) {
            (1, 1) => self.fire_all::<1, 1>(entries, fresh),
            (2, 1) => self.fire_all::<2, 1>(entries, fresh),
            (2, 2) => self.fire_all::<2, 2>(entries, fresh),
            (3, 2) => self.fire_all::<3, 2>(entries, fresh),
            (3, 3) => self.fire_all::<3, 3>(entries, fresh),
            _ => self.fire_all::<0, 0>(entries, fresh),
        }?;
        tally.states = ((fresh.len() - start) / stride) as u64;
        total.add(&tally);
        store.settle(room, std::mem::take(&mut self.filled), &mut self.scratch)?;
        match observer.observe(&self.batch(entries, &tally), self.meter)? {
            flow if flow.is_break() => Err(Event::Satisfied.into()),
            _ => Ok(()),
        }
    }

    /// `entries` as an observer sees them, with the `tally` that finding their moves gave.
    pub(super) fn batch<'b>(&'b self, entries: &'b [u64], tally: &Tally) -> Batch<'b> {
        Batch {
            search: self.search,
            entries,
            moves: match self.search.sleep {
                Some(_) => &self.listed,
                None => &self.moves,
            },
            targets: &self.targets,
            max_in_place: tally.max_in_place,
        }
    }

    pub(super) fn find_moves(&mut self, entries: &[u64]) -> Tally {
        let Traversal {
            net,
            layout,
            guards,
            sleep,
            settings,
            stride,
            ..
        } = self.search;
        let mut tally = Tally::default();
        self.moves.clear();
        self.listed.clear();
        let has_priorities = net.has_priorities();
        for (index, entry) in (0..).zip(entries.chunks_exact(*stride)) {
            let state = &entry[..layout.words];
            let awake = sleep.as_ref().map(|sleep| sleep.awake(entry[stride - 1]));
            let load = match awake {
                Some(awake) if settings.lists_moves => {
                    let before = self.listed.len();
                    let load = guards.scan(layout, state, index, None, &mut self.listed);
                    let listed = self.listed[before..].iter();
                    self.moves
                        .extend(listed.filter(|step| is_awake(awake, step.transition)));
                    load
                }
                // Nothing sleeps in such a net, since any firing can enable a rival.
                _ if has_priorities => {
                    let before = self.moves.len();
                    let mut load = guards.scan(layout, state, index, None, &mut self.moves);
                    let id = |step: Move| TransitionId::new(step.transition as usize);
                    net.keep_enabled(&mut self.moves, before, id);
                    load.enabled = (self.moves.len() - before) as u32;
                    load
                }
                _ => guards.scan(layout, state, index, awake, &mut self.moves),
            };
            tally.edges += u64::from(load.enabled);
            tally.deadlocks += u64::from(load.enabled == 0);
            tally.max_in_place = tally.max_in_place.max(load.most);
            if load.total > tally.max_per_marking {
                tally.max_per_marking = load.total;
                tally.richest = entry.get(layout.words).copied().unwrap_or(0);
            }
        }
        tally
    }
}
