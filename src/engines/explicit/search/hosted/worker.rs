//! One thread expanding batches of a host's states.

use std::ops::ControlFlow;
use std::sync::PoisonError;

use super::{CALL_COST, CHOICE_BITS, Expansion, HostedSearch, check_successor};
use crate::base::Meter;
use crate::engines::explicit::Order;
use crate::engines::explicit::search::pool::Pause;
use crate::engines::explicit::search::store::Room;
use crate::engines::explicit::search::{Event, Tally};

const BATCH: usize = 32;

pub(super) struct Worker<'a> {
    search: &'a HostedSearch<'a>,
    meter: &'a Meter,
    contended: bool,
    state: Vec<u64>,
    /// The entries of a batch's successors, and how many each of its states has.
    successors: Vec<u64>,
    counts: Vec<usize>,
}

impl Drop for Worker<'_> {
    fn drop(&mut self) {
        self.meter.free(std::mem::take(&mut self.successors));
    }
}

impl<'a> Worker<'a> {
    pub(super) fn new(search: &'a HostedSearch<'a>, contended: bool, meter: &'a Meter) -> Self {
        Self {
            search,
            meter,
            contended,
            state: vec![0; search.slots],
            successors: Vec::new(),
            counts: Vec::new(),
        }
    }

    /// Expands states until the round ends.
    pub(super) fn work(mut self) {
        let (search, meter) = (self.search, self.meter);
        let newest = search.order == Order::DepthFirst;
        let size = if newest && !self.contended { 1 } else { BATCH };
        let shares = (size, newest, self.contended);
        search.pool.serve(shares, meter, |entries, fresh, tally| {
            let mut found = self.generate(entries)?;
            found.states = self.store(fresh)?;
            tally.add(&found);
            self.show(entries)
        });
    }

    /// Makes the successors. It changes nothing shared, so the batch can be expanded again.
    fn generate(&mut self, entries: &[u64]) -> Result<Tally, Pause> {
        let mut tally = Tally::default();
        self.successors.clear();
        self.counts.clear();
        for entry in entries.chunks_exact(self.search.stride()) {
            self.meter.spend(CALL_COST)?;
            self.search.packing.unpack(entry, &mut self.state);
            let count = self.generate_from(entry)?;
            self.counts.push(count);
            tally.add(&Tally::of_slots(&self.state, count));
        }
        Ok(tally)
    }

    fn generate_from(&mut self, entry: &[u64]) -> Result<usize, Pause> {
        let (search, meter, successors) = (self.search, self.meter, &mut self.successors);
        let (words, stride, mut count) = (search.packing.words, search.stride(), 0);
        let state = &self.state;
        let mut add = |next: &[u64]| -> Result<(), Pause> {
            check_successor(next, search.slots, count).map_err(Event::Failed)?;
            meter.spend(1 + next.len() / 16)?;
            meter.reserve(successors, stride)?;
            let start = successors.len();
            successors.extend_from_slice(&entry[..words]);
            successors.resize(start + stride, 0);
            let outgrown = search.packing.update(state, next, &mut successors[start..]);
            if !outgrown.is_empty() {
                search
                    .outgrown
                    .lock()
                    .unwrap_or_else(PoisonError::into_inner)
                    .extend(outgrown);
                return Err(Pause::Grow(Room::default()));
            }
            if let Some(parent) = entry.get(words) {
                successors[start + words] = parent << CHOICE_BITS | count as u64;
            }
            count += 1;
            Ok(())
        };
        let mut refusal = None;
        let flow = search.model.all_successors(&self.state, &mut |_, next| {
            refusal = refusal.take().or_else(|| add(next).err());
            match refusal {
                None => ControlFlow::Continue(()),
                Some(_) => ControlFlow::Break(()),
            }
        });
        match (refusal, flow.map_err(Event::Failed)?) {
            (Some(refusal), _) => Err(refusal),
            // The model stopped of its own accord, so some successors may be missing.
            (None, ControlFlow::Break(())) => Err(Event::Satisfied.into()),
            (None, ControlFlow::Continue(())) => Ok(count),
        }
    }

    /// Adds the successors to the table, and those that are new to `fresh`. Gives their number.
    fn store(&mut self, fresh: &mut Vec<u64>) -> Result<u64, Pause> {
        let (table, stride) = (&self.search.table, self.search.stride());
        self.meter.reserve(fresh, self.successors.len())?;
        let added = table.add_entries(&self.successors, stride, self.contended, fresh);
        added.ok_or(Pause::Grow(Room::for_keys(self.successors.len() / stride)))
    }

    fn show(&mut self, entries: &[u64]) -> Result<(), Pause> {
        let search = self.search;
        let Some(visit) = search.visitor else {
            return Ok(());
        };
        for (entry, &successors) in entries.chunks_exact(search.stride()).zip(&self.counts) {
            self.meter.spend(CALL_COST)?;
            search.packing.unpack(entry, &mut self.state);
            let expansion = Expansion {
                slots: &self.state,
                successors,
                pool: &search.pool,
                id: entry[search.packing.words],
            };
            if visit(&expansion).is_break() {
                return Err(Event::Satisfied.into());
            }
        }
        Ok(())
    }
}
