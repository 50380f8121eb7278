//! One worker's share of a search that several machines make together.
//!
//! A state belongs to the worker that its hash names. It travels as an *entry*: its packed words,
//! and a *link* that holds its parent's id above the choice of step from there. A worker expands
//! its states in the order of their arrival, so an id is that position and the worker.
//!
//! Checkpoints hold entries, so the hashes and the serialised types here are part of that format.

mod markings;
mod outboxes;
mod slots;
mod space;

pub(crate) use markings::Markings;
pub(crate) use slots::Slots;
pub(crate) use space::{Lookout, Misfit, Shape, Sighting, Space, Target};

use std::time::{Duration, Instant};

use super::Tally;
use super::frontier::Frontier;
use crate::Result;
use crate::base::{Meter, Stop};
use outboxes::Outboxes;
use space::{Expanded, Lot};

/// A slow model still lets its worker hear from the others this often.
const LONGEST_TURN: Duration = Duration::from_millis(20);

pub(crate) struct Shard<'a> {
    space: Box<dyn Space + 'a>,
    outboxes: Outboxes,
    worker: usize,
    states: States,
    pub(crate) lookouts: Vec<Lookout>,
    /// The values that the next states to expand have no room for.
    pub(crate) misfits: Vec<Misfit>,
    /// The entries of new states, if a checkpoint wants them.
    pub(crate) unsaved: Option<Vec<u64>>,
    meter: &'a Meter,
}

/// What is forgotten when the search starts again.
struct States {
    /// The next to expand, and the rest. Their links are cut down to the choice.
    lot: Vec<u64>,
    frontier: Frontier,
    /// Each state's link, if a path may be asked for.
    links: Option<Vec<u64>>,
    expanded: u64,
    tally: Tally,
    fresh: Vec<u64>,
    meter: Meter,
}

impl States {
    fn new(space: &dyn Space, lookouts: &[Lookout], meter: &Meter) -> Self {
        Self {
            lot: Vec::new(),
            frontier: Frontier::new(space.words() + 1),
            links: (space.may_be_unbounded() || !lookouts.is_empty()).then(Vec::new),
            expanded: 0,
            tally: Tally::default(),
            fresh: Vec::new(),
            meter: meter.scoped(),
        }
    }
}

impl<'a> Shard<'a> {
    /// A shard without states. A stop of `meter` leaves it unfit to go on.
    pub(crate) fn new(
        space: Box<dyn Space + 'a>,
        lookouts: Vec<Lookout>,
        (worker, workers): (usize, usize),
        meter: &'a Meter,
    ) -> Self {
        Self {
            states: States::new(&*space, &lookouts, meter),
            outboxes: Outboxes::new(workers, space.choice_bits()),
            space,
            worker,
            lookouts,
            misfits: Vec::new(),
            unsaved: None,
            meter,
        }
    }

    pub(crate) fn space(&mut self) -> &mut dyn Space {
        &mut *self.space
    }

    /// The words in an entry.
    pub(crate) fn stride(&self) -> usize {
        self.space.words() + 1
    }

    pub(crate) fn tally(&self) -> Tally {
        self.states.tally
    }

    pub(crate) fn expanded(&self) -> u64 {
        self.states.expanded
    }

    pub(crate) fn has_work(&self) -> bool {
        self.states.expanded < self.states.tally.states && self.misfits.is_empty()
    }

    pub(crate) fn keeps_paths(&self) -> bool {
        self.states.links.is_some()
    }

    /// The id that stands for the initial state's parent. No state has a higher one.
    fn no_state(&self) -> u64 {
        u64::MAX >> self.space.choice_bits()
    }

    /// Adds the initial state, if it is this worker's.
    pub(crate) fn seed(&mut self) -> Result<(), Stop> {
        let (mut entry, hash, choice) = self.space.initial();
        entry.push(self.no_state() << self.space.choice_bits() | choice);
        match self.outboxes.owner(hash) == self.worker {
            true => self.admit(&entry),
            false => Ok(()),
        }
    }

    /// Stores and queues those of `entries` that are new.
    pub(crate) fn admit(&mut self, entries: &[u64]) -> Result<(), Stop> {
        let (stride, most) = (self.stride(), self.no_state() / self.outboxes.workers());
        let (states, choices) = (&mut self.states, (1 << self.space.choice_bits()) - 1);
        states.fresh.clear();
        states.meter.reserve(&mut states.fresh, entries.len())?;
        self.space.admit(entries, &mut states.fresh)?;
        if let Some(unsaved) = &mut self.unsaved {
            unsaved.extend_from_slice(&states.fresh);
        }
        for entry in states.fresh.chunks_exact_mut(stride) {
            if let Some(links) = &mut states.links {
                states.meter.push(links, entry[stride - 1])?;
            }
            entry[stride - 1] &= choices;
        }
        states.tally.states += (states.fresh.len() / stride) as u64;
        if states.tally.states >= most {
            return Err(Stop::States);
        }
        states.frontier.push(&states.fresh, &states.meter)
    }

    /// Expands states for a short while. Gives the successors that are other workers', by worker.
    pub(crate) fn turn(&mut self) -> Result<Vec<(usize, Vec<u64>)>> {
        let start = Instant::now();
        loop {
            self.expand(u64::MAX, true)?;
            let is_over = self.outboxes.is_full()
                || self.lookouts.iter().any(Lookout::has_found)
                || start.elapsed() >= LONGEST_TURN;
            if is_over || !self.has_work() {
                let mut own = std::mem::take(self.outboxes.of(self.worker));
                self.admit(&own)?;
                own.clear();
                *self.outboxes.of(self.worker) = own;
            }
            if is_over || !self.has_work() {
                return Ok(self.outboxes.take());
            }
        }
    }

    /// Shows up to `most` waiting states to the lookouts, and posts their successors if it `fires`.
    fn expand(&mut self, most: u64, fires: bool) -> Result<()> {
        let (stride, states) = (self.stride(), &mut self.states);
        if states.lot.is_empty() {
            let count = most.min(self.space.lot_size() as u64) as usize;
            (states.frontier).take(count, false, &mut states.lot, &states.meter);
        }
        let workers = self.outboxes.workers();
        let lot = Lot {
            entries: &states.lot,
            first_id: states.expanded * workers + self.worker as u64,
            workers,
        };
        if fires || !self.lookouts.is_empty() {
            let outboxes = fires.then_some(&mut self.outboxes);
            match self.space.expand(&lot, &mut self.lookouts, outboxes)? {
                Expanded::All(tally) => states.tally.add(&tally),
                // The lot is expanded again, which only sends some successors twice.
                Expanded::Cramped(misfits) => {
                    self.misfits = misfits;
                    return Ok(());
                }
            }
        }
        states.expanded += (states.lot.len() / stride) as u64;
        states.lot.clear();
        Ok(())
    }

    /// Takes the waiting states among the first `expanded` as done by an earlier run. The lookouts
    /// still see them.
    pub(crate) fn review(&mut self, expanded: u64) -> Result<()> {
        while self.has_work() && self.states.expanded < expanded {
            self.expand(expanded - self.states.expanded, false)?;
        }
        Ok(())
    }

    /// Takes over an earlier run's figures, once its states are back.
    pub(crate) fn restore(&mut self, tally: Tally) {
        self.states.tally = tally;
    }

    /// Packs states in another way from now on. Tells whether the stored ones were kept.
    pub(crate) fn reshape(&mut self, shape: &Shape) -> Result<bool> {
        let old_stride = self.stride();
        self.misfits.clear();
        let Some(mut repack) = self.space.reshape(shape)? else {
            self.states = States::new(&*self.space, &self.lookouts, self.meter);
            self.lookouts
                .iter_mut()
                .for_each(|lookout| lookout.best = None);
            return Ok(false);
        };
        let (stride, states) = (self.stride(), &mut self.states);
        let mut old = std::mem::replace(&mut states.frontier, Frontier::new(stride));
        let mut entry = vec![0; stride];
        while !states.lot.is_empty() || old.len() > 0 {
            for from in std::mem::take(&mut states.lot).chunks_exact(old_stride) {
                repack(from, &mut entry[..stride - 1]);
                entry[stride - 1] = from[old_stride - 1];
                states.frontier.push(&entry, &states.meter)?;
            }
            old.take(
                usize::MAX / old_stride,
                false,
                &mut states.lot,
                &states.meter,
            );
        }
        Ok(true)
    }

    /// Follows the links from state `id` for as long as they are this worker's. Gives the choices,
    /// last first, and the other worker's state that they start from, unless it is the initial one.
    pub(crate) fn trace_back(&self, mut id: u64) -> (Vec<usize>, Option<u64>) {
        let (workers, bits) = (self.outboxes.workers(), self.space.choice_bits());
        let (links, mut choices) = (self.states.links.as_deref().unwrap_or(&[]), Vec::new());
        while id % workers == self.worker as u64 {
            let link = links[(id / workers) as usize];
            id = link >> bits;
            if id == self.no_state() {
                return (choices, None);
            }
            choices.push((link & ((1 << bits) - 1)) as usize);
        }
        (choices, Some(id))
    }
}
