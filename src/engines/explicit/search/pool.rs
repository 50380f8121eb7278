//! The work and the counts that the threads of a search share.

use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use super::Event;
use super::frontier::{Frontier, Origins};
use super::store::Room;
use crate::TransitionId;
use crate::base::{Meter, Stop};

/// How long an idle thread waits before it looks at its budget again.
const NAP: Duration = Duration::from_millis(20);

#[derive(Clone, Copy, Debug, Default)]
#[cfg_attr(feature = "cluster", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Tally {
    /// States found. The other figures cover those expanded.
    pub(crate) states: u64,
    pub(crate) edges: u64,
    pub(crate) deadlocks: u64,
    pub(crate) max_in_place: u64,
    pub(crate) max_per_marking: u128,
    /// The id of a state with that many tokens.
    pub(crate) richest: u64,
}

impl Tally {
    /// The figures of one expanded state of a model.
    pub(super) fn of_slots(state: &[u64], successors: usize) -> Self {
        Self {
            edges: successors as u64,
            deadlocks: u64::from(successors == 0),
            max_in_place: state.iter().copied().max().unwrap_or(0),
            max_per_marking: state.iter().map(|&value| u128::from(value)).sum(),
            ..Self::default()
        }
    }

    pub(crate) fn add(&mut self, other: &Self) {
        self.states += other.states;
        self.edges += other.edges;
        self.deadlocks += other.deadlocks;
        self.max_in_place = self.max_in_place.max(other.max_in_place);
        if other.max_per_marking > self.max_per_marking {
            (self.max_per_marking, self.richest) = (other.max_per_marking, other.richest);
        }
    }
}

/// Why a round ends.
pub(super) enum Pause {
    Grow(Room),
    Event(Event),
}

impl<T: Into<Event>> From<T> for Pause {
    fn from(event: T) -> Self {
        Self::Event(event.into())
    }
}

impl Pause {
    /// When threads have several reasons, the one that must not be lost wins.
    fn urgency(&self) -> u8 {
        match self {
            Self::Event(Event::Milestone | Event::Paused) => 0,
            Self::Grow(_) => 1,
            Self::Event(Event::Finished) => 2,
            Self::Event(Event::Stopped(_)) => 3,
            Self::Event(Event::Overflow { .. }) => 4,
            Self::Event(Event::Satisfied) => 5,
            Self::Event(Event::Failed(_)) => 6,
        }
    }
}

pub(super) struct Shared {
    frontier: Frontier,
    /// Batches that were handed back because the table was full. They go first.
    postponed: Vec<Vec<u64>>,
    origins: Option<Origins>,
    stride: usize,
    tally: Tally,
    milestone: u64,
    pause: Option<Pause>,
    /// Threads that hold a batch, and threads that wait for one.
    busy: usize,
    idle: usize,
}

impl Shared {
    /// Queues the entries of new states, and adds to the counts.
    pub(super) fn deliver(
        &mut self,
        fresh: &mut [u64],
        tally: &Tally,
        meter: &Meter,
    ) -> Result<(), Stop> {
        if let Some(origins) = &mut self.origins {
            for entry in fresh.chunks_exact_mut(self.stride) {
                origins.record(&mut entry[self.stride - 2], meter)?;
            }
        }
        self.tally.add(tally);
        self.frontier.push(fresh, meter)?;
        meter.count("states", self.tally.states)
    }

    /// Turns each waiting entry into one of `stride` words, between rounds.
    pub(super) fn rewrite(
        &mut self,
        stride: usize,
        mut convert: impl FnMut(&[u64], &mut [u64]) -> Result<(), Stop>,
        meter: &Meter,
    ) -> Result<(), Stop> {
        let old_stride = std::mem::replace(&mut self.stride, stride);
        let mut rewritten = |entries: &[u64]| -> Result<Vec<u64>, Stop> {
            let mut all = vec![0; entries.len() / old_stride * stride];
            let mut pairs = entries.chunks(old_stride).zip(all.chunks_mut(stride));
            pairs.try_for_each(|(from, to)| convert(from, to))?;
            Ok(all)
        };
        for batch in &mut self.postponed {
            *batch = rewritten(batch)?;
        }
        let mut old = std::mem::replace(&mut self.frontier, Frontier::new(stride));
        while old.len() > 0 {
            let mut batch = Vec::new();
            old.take(1024, false, &mut batch, meter);
            self.frontier.push(&rewritten(&batch)?, meter)?;
        }
        Ok(())
    }

    fn request(&mut self, pause: Pause) {
        if self
            .pause
            .as_ref()
            .is_none_or(|old| old.urgency() < pause.urgency())
        {
            self.pause = Some(pause);
        }
    }
}

pub(super) struct Pool {
    shared: Mutex<Shared>,
    changed: Condvar,
}

impl Pool {
    pub(super) fn new(stride: usize, transition_bits: Option<u32>) -> Self {
        let shared = Shared {
            frontier: Frontier::new(stride),
            postponed: Vec::new(),
            origins: transition_bits.map(Origins::new),
            stride,
            tally: Tally::default(),
            milestone: 0,
            pause: None,
            busy: 0,
            idle: 0,
        };
        Self {
            shared: Mutex::new(shared),
            changed: Condvar::new(),
        }
    }

    pub(super) fn lock(&self) -> MutexGuard<'_, Shared> {
        self.shared.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn tally(&self) -> Tally {
        self.lock().tally
    }

    pub(super) fn path(&self, id: u64) -> Option<Vec<TransitionId>> {
        let shared = self.lock();
        shared
            .origins
            .as_ref()
            .filter(|origins| id < origins.len())
            .map(|origins| origins.path(id))
    }

    pub(super) fn begin_round(&self, milestone: u64) {
        let mut shared = self.lock();
        (shared.milestone, shared.busy) = (milestone, 0);
    }

    pub(super) fn end_round(&self) -> Pause {
        self.lock()
            .pause
            .take()
            .unwrap_or(Pause::Event(Event::Finished))
    }

    /// Ends the round for every thread. A `batch` that was not expanded is kept for the next.
    fn pause(&self, pause: Pause, batch: Vec<u64>) {
        let mut shared = self.lock();
        shared
            .postponed
            .extend((!batch.is_empty()).then_some(batch));
        shared.request(pause);
        self.changed.notify_all();
    }

    /// Has one thread `expand` batches of `batch_size` states until the round ends: the oldest, or
    /// the `newest`. It adds the entries of new states and its counts to those that it is given.
    pub(super) fn serve(
        &self,
        (batch_size, newest, contended): (usize, bool, bool),
        meter: &Meter,
        mut expand: impl FnMut(&[u64], &mut Vec<u64>, &mut Tally) -> Result<(), Pause>,
    ) {
        let (_alarm, words) = (PanicAlarm(self), batch_size * self.lock().stride);
        // Threads that compete for the queue take several batches at a time.
        let wanted = (
            batch_size * if contended && !newest { 4 } else { 1 },
            newest,
        );
        let (mut taken, mut fresh, mut tally) = (Vec::new(), Vec::new(), Tally::default());
        loop {
            let results = (&mut fresh[..], &std::mem::take(&mut tally));
            if let Err(stop) = self.exchange(&mut taken, results, wanted, meter) {
                self.pause(stop.into(), Vec::new());
                taken.clear();
            }
            if taken.is_empty() {
                return meter.free(fresh);
            }
            fresh.clear();
            let mut rest = &taken[..];
            let outcome = taken.chunks(words).try_for_each(|entries| {
                expand(entries, &mut fresh, &mut tally)?;
                rest = &rest[entries.len()..];
                Ok(())
            });
            if let Err(pause) = outcome {
                self.pause(pause, rest.to_vec());
            }
        }
    }

    /// Hands in the results of `batch`, and refills it with up to `size` states: the oldest, or
    /// the `newest`. It is left empty when the round is over.
    fn exchange(
        &self,
        batch: &mut Vec<u64>,
        (fresh, tally): (&mut [u64], &Tally),
        (size, newest): (usize, bool),
        meter: &Meter,
    ) -> Result<(), Stop> {
        let mut shared = self.lock();
        shared.busy -= usize::from(!batch.is_empty());
        batch.clear();
        shared.deliver(fresh, tally, meter)?;
        if shared.tally.states >= shared.milestone {
            shared.request(Event::Milestone.into());
        } else if meter.slice_is_over() {
            shared.request(Event::Paused.into());
        }
        while shared.pause.is_none() {
            match shared.postponed.pop() {
                Some(postponed) => *batch = postponed,
                None => shared.frontier.take(size, newest, batch, meter),
            }
            if !batch.is_empty() {
                shared.busy += 1;
                // Waking a thread costs as much as some batches do.
                if shared.idle > 0 && shared.frontier.len() >= 2 * size {
                    self.changed.notify_one();
                }
                return Ok(());
            }
            if shared.busy == 0 {
                shared.request(Event::Finished.into());
                break;
            }
            shared.idle += 1;
            shared = self
                .changed
                .wait_timeout(shared, NAP)
                .unwrap_or_else(PoisonError::into_inner)
                .0;
            shared.idle -= 1;
            meter.report("states", shared.tally.states);
            drop(shared);
            meter.poll()?;
            shared = self.lock();
        }
        self.changed.notify_all();
        Ok(())
    }
}

/// Ends the round if the caller's code panics, so that no other thread waits for this one.
struct PanicAlarm<'a>(&'a Pool);

impl Drop for PanicAlarm<'_> {
    fn drop(&mut self) {
        if std::thread::panicking() {
            self.0.pause(Stop::Cancelled.into(), Vec::new());
        }
    }
}
