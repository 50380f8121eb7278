//! The states of a host's model, or of a net with variables, in a shard.

use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use super::outboxes::{Outboxes, scramble};
use super::space::{Expanded, Lookout, Lot, Misfit, Repack, Shape, Space, Target};
use crate::base::{Meter, Stop};
use crate::engines::explicit::search::Tally;
use crate::engines::explicit::search::hosted::{CALL_COST, CHOICE_BITS, check_successor};
use crate::engines::explicit::search::table::Table;
use crate::engines::hosted::{Packing, Subject};
use crate::net::next_state;
use crate::{Error, ErrorKind, Result};

/// The host's code may be slow, so a lot has one state at first, and grows while lots are quick.
const LARGEST_LOT: usize = 64;
const QUICK: Duration = Duration::from_millis(2);

/// A state's hash is the sum of these. No packing changes it, so a state keeps its owner.
#[inline(always)]
fn term(slot: usize, value: u64) -> u64 {
    scramble(scramble(slot as u64 + 1) ^ value)
}

fn hash(state: &[u64]) -> u64 {
    let terms = state.iter().enumerate();
    terms.fold(0, |sum, (slot, &value)| sum.wrapping_add(term(slot, value)))
}

pub(crate) struct Slots<'a> {
    subject: Subject<'a>,
    initial: Vec<u64>,
    packing: Packing,
    table: Table,
    lot_size: usize,
    meter: &'a Meter,
}

impl<'a> Slots<'a> {
    pub(crate) fn new(subject: Subject<'a>, meter: &'a Meter) -> Result<Self> {
        let initial = next_state::initial_state(subject.model())?;
        let packing = Packing::new(&initial);
        Ok(Self {
            table: Table::new(packing.words, false, meter)?,
            subject,
            initial,
            packing,
            lot_size: 1,
            meter,
        })
    }

    fn show(&self, state: &[u64], id: u64, lookouts: &mut [Lookout]) -> Result<()> {
        for lookout in lookouts {
            match &lookout.target {
                Target::Goal(goal) if self.subject.holds(goal, state)? => lookout.see(0, id),
                Target::Bound(sum) => lookout.see(self.subject.value(sum, state)?, id),
                Target::Goal(_) | Target::Settled => {}
            }
        }
        Ok(())
    }

    /// Posts the successors of `state` that fit, and gives how many there are in all.
    fn scatter(
        &self,
        (state, packed, parent): (&[u64], &[u64], u64),
        outboxes: &mut Outboxes,
        misfits: &mut Vec<Misfit>,
    ) -> Result<usize> {
        let (own_hash, mut words, mut count) = (hash(state), packed.to_vec(), 0);
        let mut post = |next: &[u64]| -> Result<()> {
            check_successor(next, state.len(), count)?;
            self.meter.spend(1 + next.len() / 16)?;
            words.copy_from_slice(packed);
            let outgrown = self.packing.update(state, next, &mut words);
            if outgrown.is_empty() {
                let pairs = state.iter().zip(next).enumerate();
                let changes = pairs.filter(|(_, (old, new))| old != new);
                let hash = changes.fold(own_hash, |hash, (slot, (&old, &new))| {
                    (hash.wrapping_sub(term(slot, old))).wrapping_add(term(slot, new))
                });
                outboxes.post(hash, &words, parent, count as u64);
            }
            misfits.extend(outgrown.into_iter().map(|(slot, value)| Misfit {
                slot,
                value,
                parent,
                choice: count,
            }));
            count += 1;
            Ok(())
        };
        let mut failure = None;
        let flow = self.subject.model().all_successors(state, &mut |_, next| {
            failure = failure.take().or_else(|| post(next).err());
            match failure {
                None => ControlFlow::Continue(()),
                Some(_) => ControlFlow::Break(()),
            }
        });
        match (failure, flow?) {
            (Some(failure), _) => Err(failure),
            (None, ControlFlow::Continue(())) => Ok(count),
            (None, ControlFlow::Break(())) => Err(Error::new(
                ErrorKind::Stopped(Stop::Cancelled),
                "the model stopped the search",
            )),
        }
    }
}

impl Space for Slots<'_> {
    fn shape(&self) -> Shape {
        Shape::Slots(self.packing.clone())
    }

    fn words(&self) -> usize {
        self.packing.words
    }

    fn choice_bits(&self) -> u32 {
        CHOICE_BITS
    }

    fn lot_size(&self) -> usize {
        self.lot_size
    }

    fn may_be_unbounded(&self) -> bool {
        false
    }

    fn initial(&self) -> (Vec<u64>, u64, u64) {
        let mut packed = vec![0; self.packing.words];
        self.packing.pack(&self.initial, &mut packed);
        (packed, hash(&self.initial), 0)
    }

    fn expand(
        &mut self,
        lot: &Lot,
        lookouts: &mut [Lookout],
        mut outboxes: Option<&mut Outboxes>,
    ) -> Result<Expanded> {
        let (words, mut state) = (self.packing.words, self.initial.clone());
        let (mut tally, mut misfits) = (Tally::default(), Vec::new());
        let start = Instant::now();
        for (position, entry) in lot.entries.chunks_exact(words + 1).enumerate() {
            let (packed, id) = (&entry[..words], lot.id(position));
            self.meter.spend(CALL_COST)?;
            self.packing.unpack(packed, &mut state);
            self.show(&state, id, lookouts)?;
            if let Some(outboxes) = &mut outboxes {
                let count = self.scatter((&state, packed, id), outboxes, &mut misfits)?;
                tally.add(&Tally::of_slots(
                    &state[..self.subject.place_count()],
                    count,
                ));
            }
        }
        self.lot_size = match start.elapsed() < QUICK {
            true => (2 * self.lot_size).min(LARGEST_LOT),
            false => self.lot_size.div_ceil(2),
        };
        Ok(match misfits.is_empty() {
            true => Expanded::All(tally),
            false => Expanded::Cramped(misfits),
        })
    }

    fn admit(&mut self, entries: &[u64], fresh: &mut Vec<u64>) -> Result<(), Stop> {
        let stride = self.packing.words + 1;
        self.table
            .make_room(entries.len() / stride, 1, self.meter)?;
        let added = self.table.add_entries(entries, stride, false, fresh);
        added.map(drop).ok_or(Stop::Memory)
    }

    fn grow_early(&mut self) -> Result<(), Stop> {
        self.table.grow_early(self.meter)
    }

    fn wider(&mut self, misfits: &[Misfit], states: u64) -> Result<Option<Shape>, Stop> {
        let outgrown = Vec::from_iter(misfits.iter().map(|misfit| (misfit.slot, misfit.value)));
        Ok(Some(Shape::Slots(self.packing.widened(&outgrown, states))))
    }

    fn reshape(&mut self, shape: &Shape) -> Result<Option<Repack>> {
        let Shape::Slots(new) = shape.clone() else {
            return Err(Error::internal("a model was given a net's shape"));
        };
        let old = std::mem::replace(&mut self.packing, new.clone());
        let (words, mut state) = (new.words, self.initial.clone());
        let mut repack = move |from: &[u64], to: &mut [u64]| old.repack(from, &new, to, &mut state);
        let convert = |from: &[u64], to: &mut [u64]| {
            repack(from, to);
            self.meter.spend(1 + self.initial.len() / 8)
        };
        self.table.rekey(words, convert, self.meter)?;
        Ok(Some(Box::new(repack)))
    }
}
