//! A net's markings in a shard, on the tables and compiled steps of the search for one machine.

use super::outboxes::{Outboxes, scramble};
use super::space::{Expanded, Lookout, Lot, Misfit, Repack, Shape, Space, Target};
use crate::base::{Meter, Stop};
use crate::engines::explicit::driver::COSTLY;
use crate::engines::explicit::encoding::{Layout, Sizing};
use crate::engines::explicit::predicate::BatchValues;
use crate::engines::explicit::search::guards::Move;
use crate::engines::explicit::search::sleep::{Sleep, ranking};
use crate::engines::explicit::search::store::{Scratch, Store};
use crate::engines::explicit::search::worker::{BATCH, FLIGHT, Worker};
use crate::engines::explicit::search::{Batch, Settings, Tally, Traversal};
use crate::engines::explicit::{Explorer, Order, Scheme};
use crate::net::Net;
use crate::{Error, PlaceId, Result, TransitionId};

/// Keys that differ only in these bits of their first word can share a slot, so they share a worker.
const GROUP: u64 = 31;
const BATCHES_IN_LOT: usize = 4;

#[inline(always)]
fn hash(key: &[u64]) -> u64 {
    let mix = |hash, &word| scramble(hash ^ word);
    key[1..].iter().fold(scramble(key[0] | GROUP), mix)
}

pub(crate) struct Markings<'a> {
    sizing: Sizing,
    assume_bounded: bool,
    ranking: Vec<TransitionId>,
    tables: Tables,
    meter: &'a Meter,
}

/// What is made anew for each layout.
struct Tables {
    /// It holds the store, and its queue stays empty.
    search: Traversal,
    scratch: Scratch,
    /// The figures of all states so far.
    tally: Tally,
    meter: Meter,
}

impl Tables {
    fn new(net: &Net, layout: &Layout, lists_moves: bool, meter: &Meter) -> Result<Self, Stop> {
        let meter = meter.scoped();
        let settings = Settings {
            order: Order::BreadthFirst,
            threads: 1,
            keying: Explorer::new(net).keying(layout),
            traces: false,
            numbered: false,
            lists_moves,
        };
        let mut search = Traversal::empty(net, layout, settings, &meter)?;
        // A state from another worker may share no word with any that is stored here.
        search.store = Store::new(&search.settings.keying, layout, layout.words, false, &meter)?;
        Ok(Self {
            search,
            scratch: Scratch::default(),
            tally: Tally::default(),
            meter,
        })
    }

    /// Adds up to [`FLIGHT`] entries. A constant length for the key unrolls the loops, and 0 is
    /// the general case.
    #[inline(never)]
    fn add<const KEY: usize>(
        &mut self,
        flight: &[u64],
        keys: &mut [u64],
        fresh: &mut Vec<u64>,
    ) -> usize {
        let Traversal {
            layout,
            store,
            stride,
            ..
        } = &self.search;
        let key_words = if KEY == 0 {
            store.table.key_words()
        } else {
            KEY
        };
        let (slots, mut homes, mut filled) = (store.table.slots(false), [0; FLIGHT], 0);
        let entries = flight.chunks_exact(*stride);
        let rows = entries.clone().zip(keys.chunks_exact_mut(key_words));
        for ((entry, key), home) in rows.zip(&mut homes) {
            if KEY == 0 {
                store.built_in_key(layout, entry, key, &mut self.scratch, false);
            } else {
                key.copy_from_slice(&entry[..KEY]);
                key[KEY - 1] &= layout.last_key_mask;
            }
            key[0] = slots.regroup(key[0]);
            *home = slots.locate(key);
        }
        for ((entry, key), &home) in entries.zip(keys.chunks_exact(key_words)).zip(&homes) {
            let found = slots.add(key, home);
            if found.is_new {
                filled += usize::from(found.took_slot);
                match *entry {
                    [only, link] => fresh.extend([only, link]),
                    [first, second, link] => fresh.extend([first, second, link]),
                    _ => fresh.extend_from_slice(entry),
                }
            }
        }
        filled
    }
}

impl<'a> Markings<'a> {
    /// `is_watched` tells whether there will be lookouts.
    pub(crate) fn new(
        net: &Net,
        assume_bounded: bool,
        is_watched: bool,
        meter: &'a Meter,
    ) -> Result<Self, Stop> {
        let mut sizing = Sizing::new(net, Scheme::Auto, meter)?;
        let mut layout = sizing.layout(meter)?;
        // Only a false hint of the file's keeps the initial marking from fitting.
        if let Err(place) = layout.pack(net.initial_marking()) {
            sizing.widen(&layout, place, false);
            layout = sizing.layout(meter)?;
        }
        Ok(Self {
            sizing,
            assume_bounded,
            ranking: ranking(net),
            tables: Tables::new(net, &layout, is_watched, meter)?,
            meter,
        })
    }

    fn shape_with(&self, layout: &Layout) -> Shape {
        let ranking = self.ranking.iter().map(|transition| transition.index());
        Shape::Markings(layout.stored(), ranking.collect())
    }
}

fn show(batch: &Batch, lookouts: &mut [Lookout], id: impl Fn(usize) -> u64) {
    let values = BatchValues::new(batch, batch.search.net.transition_count());
    for lookout in lookouts {
        let best = match &lookout.target {
            Target::Goal(goal) => values.position(goal).map(|position| (0, position)),
            Target::Bound(sum) => {
                let each = batch.states().map(|state| values.value(sum, state));
                each.zip(0..).max()
            }
            Target::Settled => None,
        };
        best.into_iter()
            .for_each(|(value, position)| lookout.see(value, id(position)));
    }
}

impl Space for Markings<'_> {
    fn shape(&self) -> Shape {
        self.shape_with(&self.tables.search.layout)
    }

    fn words(&self) -> usize {
        self.tables.search.layout.words
    }

    fn choice_bits(&self) -> u32 {
        self.tables.search.transition_bits
    }

    fn lot_size(&self) -> usize {
        match self.tables.search.batch_size() {
            // Long markings, or thousands of successors.
            size @ ..BATCH => size,
            size => BATCHES_IN_LOT * size,
        }
    }

    fn may_be_unbounded(&self) -> bool {
        // While every doubtful place has one bit, the lack of an overflow shows boundedness.
        !self.assume_bounded && !self.sizing.guesses_safe()
    }

    fn initial(&self) -> (Vec<u64>, u64, u64) {
        let Traversal { net, layout, .. } = &self.tables.search;
        let packed = layout.pack(net.initial_marking());
        let packed = packed.expect("every layout is made to hold it");
        let mut key = packed[..layout.key_words].to_vec();
        key[layout.key_words - 1] &= layout.last_key_mask;
        (packed, hash(&key), net.transition_count() as u64)
    }

    fn expand(
        &mut self,
        lot: &Lot,
        lookouts: &mut [Lookout],
        mut outboxes: Option<&mut Outboxes>,
    ) -> Result<Expanded> {
        let Tables {
            search,
            tally: so_far,
            meter,
            ..
        } = &mut self.tables;
        if search.is_sleep_due(so_far.edges) {
            let row_words = search.guards.row_words();
            search.sleep = Some(Sleep::new(&search.net, &self.ranking, row_words, meter)?);
        }
        let (mut worker, mut total) = (Worker::new(search, false, meter), Tally::default());
        let (size, stride) = (search.batch_size(), search.stride);
        for (number, entries) in lot.entries.chunks(size * stride).enumerate() {
            let id = |position: usize| lot.id(number * size + position);
            let mut tally = worker.find_moves(entries);
            if !lookouts.is_empty() {
                show(&worker.batch(entries, &tally), lookouts, id);
            }
            if let Some(outboxes) = &mut outboxes {
                let posted = worker.scatter(
                    entries,
                    #[inline(always)]
                    |step: Move, key, packed| {
                        let parent = id(step.state as usize);
                        outboxes.post(hash(key), packed, parent, step.transition.into());
                    },
                )?;
                if let Err((place, step)) = posted {
                    return Ok(Expanded::Cramped(vec![Misfit {
                        slot: place.index(),
                        value: 0,
                        parent: id(step.state as usize),
                        choice: step.transition as usize,
                    }]));
                }
            }
            tally.richest = id(0);
            if tally.max_per_marking > so_far.max_per_marking {
                let most = tally.max_per_marking;
                let has_most = |entry| worker.find_moves(entry).max_per_marking == most;
                tally.richest = id(entries.chunks(stride).position(has_most).unwrap_or(0));
            }
            so_far.add(&tally);
            total.add(&tally);
        }
        Ok(Expanded::All(total))
    }

    fn admit(&mut self, entries: &[u64], fresh: &mut Vec<u64>) -> Result<(), Stop> {
        let tables = &mut self.tables;
        let (stride, store) = (tables.search.stride, &tables.search.store);
        let (key_words, is_direct) = (store.table.key_words(), store.is_direct());
        let mut keys = vec![0; FLIGHT.min(entries.len()) * key_words];
        for flight in entries.chunks(FLIGHT * stride) {
            let store = &mut tables.search.store;
            let room = store.room_for(flight.len() / stride);
            while !store.reserve(room) {
                store.make_room(room.times(2), 1, &tables.meter)?;
            }
            let filled = match (is_direct, key_words) {
                (true, 1) => tables.add::<1>(flight, &mut keys, fresh),
                (true, 2) => tables.add::<2>(flight, &mut keys, fresh),
                _ => tables.add::<0>(flight, &mut keys, fresh),
            };
            (tables.search.store).settle(room, filled, &mut tables.scratch)?;
        }
        Ok(())
    }

    fn grow_early(&mut self) -> Result<(), Stop> {
        (self.tables.search.store.table).grow_early(&self.tables.meter)
    }

    fn wider(&mut self, misfits: &[Misfit], states: u64) -> Result<Option<Shape>, Stop> {
        let (layout, place) = (&self.tables.search.layout, PlaceId::new(misfits[0].slot));
        if !self.sizing.widen(layout, place, states > COSTLY) {
            return Ok(None);
        }
        Ok(Some(self.shape_with(&self.sizing.layout(self.meter)?)))
    }

    /// A marking's owner follows from its packed words, so the search starts again.
    fn reshape(&mut self, shape: &Shape) -> Result<Option<Repack>> {
        let Shape::Markings(stored, ranking) = shape else {
            return Err(Error::internal("a net was given a model's shape"));
        };
        let Traversal { net, settings, .. } = &self.tables.search;
        let layout = stored.layout(net.place_count());
        self.sizing.adopt(&layout);
        self.ranking = ranking.iter().copied().map(TransitionId::new).collect();
        let (net, lists_moves) = (net.clone(), settings.lists_moves);
        // The old tables may have taken all the memory that there is.
        self.tables.meter = self.meter.scoped();
        self.tables.search.store = Store::new(&settings.keying, &layout, 0, false, self.meter)?;
        self.tables = Tables::new(&net, &layout, lists_moves, self.meter)?;
        Ok(None)
    }
}
