//! A search of a host's model, on the same table, queue and threads as that of a net.
//!
//! When a value outgrows its slot, the stored states are packed anew, so none is expanded twice.

mod worker;

use std::ops::ControlFlow;
use std::sync::{Mutex, PoisonError};

use super::pool::{Pause, Pool};
use super::store::Room;
use super::table::Table;
use super::{Event, PARALLEL_FROM, Tally, team};
use crate::base::{Meter, Stop};
use crate::engines::explicit::Order;
use crate::engines::hosted::{Outgrown, Packing};
use crate::logic::{Outcome, Summary};
use crate::net::Model;
use crate::net::next_state;
use crate::{Error, Result};
use worker::Worker;

/// Bits for a successor's position among those of its state, in a link to that state.
pub(super) const CHOICE_BITS: u32 = 24;
/// The host's code may be slow, so each call of it counts as much work.
pub(super) const CALL_COST: usize = 256;

/// Refuses a successor that has not so many `slots`, or whose `position` no link can hold.
#[inline]
pub(super) fn check_successor(next: &[u64], slots: usize, position: usize) -> Result<()> {
    if next.len() != slots {
        return Err(next_state::wrong_shape());
    }
    if position >> CHOICE_BITS != 0 {
        let why = format!("a state has more than {position} successors");
        return Err(Error::too_large(why));
    }
    Ok(())
}

type Visitor<'a> = &'a (dyn Fn(&Expansion) -> ControlFlow<()> + Sync);

/// A state whose successors were just made.
pub(in crate::engines::explicit) struct Expansion<'a> {
    pub(in crate::engines::explicit) slots: &'a [u64],
    pub(in crate::engines::explicit) successors: usize,
    pool: &'a Pool,
    id: u64,
}

impl Expansion<'_> {
    /// For each step that led here, its position among the successors of the state before.
    pub(in crate::engines::explicit) fn choices(&self) -> impl Iterator<Item = usize> {
        let path = self.pool.path(self.id).unwrap_or_default();
        path.into_iter().map(|choice| choice.index())
    }
}

pub(in crate::engines::explicit) struct HostedSearch<'a> {
    model: &'a dyn Model,
    slots: usize,
    order: Order,
    visitor: Option<Visitor<'a>>,
    packing: Packing,
    table: Table,
    /// An entry is a packed state, and for a visitor its id and a spare word.
    pool: Pool,
    /// The values that did not fit the packing in this round.
    outgrown: Mutex<Outgrown>,
}

impl<'a> HostedSearch<'a> {
    pub(in crate::engines::explicit) fn run(
        model: &'a dyn Model,
        order: Order,
        threads: usize,
        visitor: Option<Visitor<'a>>,
        meter: &Meter,
    ) -> Result<Summary> {
        let initial = next_state::initial_state(model)?;
        let (event, mut tally) = match Self::start(model, &initial, order, visitor, meter) {
            Ok(mut search) => {
                let event = search.advance(threads, meter).unwrap_or_else(Event::from);
                (event, search.pool.tally())
            }
            Err(stop) => (stop.into(), Tally::default()),
        };
        tally.states = tally.states.min(meter.state_limit());
        let outcome = match event {
            Event::Failed(error) => return Err(error),
            Event::Finished => Outcome::Complete,
            Event::Stopped(stop) => Outcome::Stopped(stop),
            _ => Outcome::Stopped(Stop::Cancelled),
        };
        Ok(Summary::new(outcome, tally))
    }

    fn start(
        model: &'a dyn Model,
        initial: &[u64],
        order: Order,
        visitor: Option<Visitor<'a>>,
        meter: &Meter,
    ) -> Result<Self, Stop> {
        let packing = Packing::new(initial);
        let mut entry = vec![0; packing.words + Self::tail(visitor)];
        packing.pack(initial, &mut entry);
        let mut table = Table::new(packing.words, false, meter)?;
        table.insert(&entry[..packing.words], meter)?;
        let pool = Pool::new(entry.len(), visitor.map(|_| CHOICE_BITS));
        let first = Tally {
            states: 1,
            ..Tally::default()
        };
        pool.lock().deliver(&mut entry, &first, meter)?;
        Ok(Self {
            model,
            slots: initial.len(),
            order,
            visitor,
            packing,
            table,
            pool,
            outgrown: Mutex::default(),
        })
    }

    /// The words that follow the packed state in an entry.
    fn tail(visitor: Option<Visitor>) -> usize {
        2 * usize::from(visitor.is_some())
    }

    fn stride(&self) -> usize {
        self.packing.words + Self::tail(self.visitor)
    }

    fn advance(&mut self, most_threads: usize, meter: &Meter) -> Result<Event, Stop> {
        loop {
            let (threads, milestone) = match self.pool.tally().states {
                ..PARALLEL_FROM => (1, PARALLEL_FROM),
                _ => (most_threads, u64::MAX),
            };
            self.pool.begin_round(milestone);
            team::run(threads, meter, |meter| {
                Worker::new(self, threads > 1, meter).work();
            });
            match self.pool.end_round() {
                Pause::Event(Event::Milestone) => {}
                Pause::Event(event) => return Ok(event),
                Pause::Grow(Room { keys, .. }) => {
                    let outgrown = self
                        .outgrown
                        .get_mut()
                        .unwrap_or_else(PoisonError::into_inner);
                    if !outgrown.is_empty() {
                        let values = std::mem::take(outgrown);
                        self.widen(&values, meter)?;
                    }
                    self.table.make_room(2 * threads * keys, threads, meter)?;
                }
            }
        }
    }

    fn widen(&mut self, values: &Outgrown, meter: &Meter) -> Result<(), Stop> {
        let (old, new) = (
            &self.packing,
            self.packing.widened(values, self.pool.tally().states),
        );
        let mut state = vec![0; self.slots];
        let mut repack = |from: &[u64], to: &mut [u64]| {
            old.repack(from, &new, to, &mut state);
            meter.spend(1 + state.len() / 8)
        };
        self.table.rekey(new.words, &mut repack, meter)?;
        let stride = new.words + Self::tail(self.visitor);
        let rewrite = |from: &[u64], to: &mut [u64]| {
            to[new.words..].copy_from_slice(&from[old.words..]);
            repack(from, &mut to[..new.words])
        };
        self.pool.lock().rewrite(stride, rewrite, meter)?;
        self.packing = new;
        Ok(())
    }
}
