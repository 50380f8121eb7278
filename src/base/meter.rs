use std::cell::Cell;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

use super::{Budget, CancelToken, Progress, Stop};

/// Units of work between two looks at the clock. A unit is some tens of nanoseconds.
const FUEL: usize = 4096;
const PROGRESS_PERIOD: Duration = Duration::from_millis(100);
/// Reading the resident size is a system call, so it is done only this often.
const RESIDENT_PERIOD: Duration = Duration::from_millis(2);

/// An allocation of this many bytes is worth a look at the clock, or at the resident size.
const LARGE: usize = 1 << 20;
/// Allocators move blocks past this size by remapping them, and copy smaller ones.
const MOST_COPIED: usize = 32 << 20;

/// The running account of one call against its [`Budget`], for one thread.
pub(crate) struct Meter {
    budget: Budget,
    start: Instant,
    deadline: Option<Instant>,
    memory_limit: u64,
    charged: Arc<AtomicU64>,
    fuel: Cell<usize>,
    done: Cell<(&'static str, u64)>,
    next_progress: Cell<Instant>,
    next_resident: Cell<Instant>,
}

fn resident_bytes() -> u64 {
    memory_stats::memory_stats().map_or(0, |stats| stats.physical_mem as u64)
}

impl Meter {
    pub(crate) fn new(budget: &Budget) -> Self {
        let start = Instant::now();
        let own_deadline = budget.time.and_then(|time| start.checked_add(time));
        let headroom = budget
            .process_memory
            .map(|limit| limit.saturating_sub(resident_bytes()));
        Self {
            budget: budget.clone(),
            start,
            deadline: own_deadline.into_iter().chain(budget.deadline).min(),
            memory_limit: headroom
                .into_iter()
                .chain(budget.memory)
                .min()
                .unwrap_or(u64::MAX),
            charged: Arc::default(),
            fuel: Cell::new(0),
            done: Cell::new(("steps", 0)),
            next_progress: Cell::new(start + PROGRESS_PERIOD),
            next_resident: Cell::new(start + RESIDENT_PERIOD),
        }
    }

    /// A meter for another thread, on the same account. It reports no progress.
    pub(crate) fn worker(&self) -> Self {
        Self {
            budget: Budget {
                progress: None,
                ..self.budget.clone()
            },
            charged: Arc::clone(&self.charged),
            fuel: Cell::new(0),
            done: self.done.clone(),
            next_progress: self.next_progress.clone(),
            next_resident: self.next_resident.clone(),
            ..*self
        }
    }

    /// What is left, as the budget of a nested call.
    pub(crate) fn remaining(&self) -> Budget {
        Budget {
            time: None,
            deadline: self.deadline,
            memory: (self.memory_limit != u64::MAX).then(|| self.memory_left()),
            ..self.budget.clone()
        }
    }

    /// These fractions of the time and the memory that are left, as the budget of a nested call.
    pub(crate) fn share(&self, time: f64, memory: f64) -> Budget {
        let rest = self.remaining();
        Budget {
            deadline: self
                .time_left()
                .map(|left| Instant::now() + left.mul_f64(time)),
            memory: rest.memory.map(|left| (left as f64 * memory) as u64),
            ..rest
        }
    }

    /// A meter for a phase whose tables are all freed when it ends.
    pub(crate) fn scoped(&self) -> Self {
        Self {
            start: self.start,
            ..Self::new(&self.remaining())
        }
    }

    pub(crate) fn time_left(&self) -> Option<Duration> {
        self.deadline
            .map(|deadline| deadline.saturating_duration_since(Instant::now()))
    }

    pub(crate) fn memory_left(&self) -> u64 {
        self.memory_limit
            .saturating_sub(self.charged.load(Ordering::Relaxed))
    }

    pub(crate) fn state_limit(&self) -> u64 {
        self.budget.states.unwrap_or(u64::MAX)
    }

    /// Accounts for one small step. Cheap enough for inner loops.
    #[inline]
    pub(crate) fn tick(&self) -> Result<(), Stop> {
        self.spend(1)
    }

    /// Accounts for `work` small steps.
    #[inline]
    pub(crate) fn spend(&self, work: usize) -> Result<(), Stop> {
        match self.fuel.get().checked_sub(work) {
            Some(left) => {
                self.fuel.set(left);
                Ok(())
            }
            None => self.poll(),
        }
    }

    /// Looks at the clock and the cancel tokens now, and reports progress if that is due.
    #[cold]
    pub(crate) fn poll(&self) -> Result<(), Stop> {
        self.fuel.set(0);
        let now = Instant::now();
        if let Some(callback) = &self.budget.progress
            && now >= self.next_progress.get()
        {
            self.next_progress.set(now + PROGRESS_PERIOD);
            let (unit, done) = self.done.get();
            let memory = self.charged.load(Ordering::Relaxed);
            callback(&Progress {
                unit,
                done,
                memory,
                elapsed: now - self.start,
            });
        }
        if self.budget.cancel.iter().any(CancelToken::is_cancelled) {
            return Err(Stop::Cancelled);
        }
        if self.deadline.is_some_and(|deadline| now >= deadline) {
            return Err(Stop::Time);
        }
        if let Some(limit) = self.budget.process_memory
            && now >= self.next_resident.get()
        {
            if resident_bytes() > limit {
                return Err(Stop::Memory);
            }
            self.next_resident.set(now + RESIDENT_PERIOD);
        }
        self.fuel.set(FUEL);
        Ok(())
    }

    /// Notes the figure that the next progress report shows.
    #[inline]
    pub(crate) fn report(&self, unit: &'static str, done: u64) {
        self.done.set((unit, done));
    }

    /// [`Self::report`], and a stop once `stored` is past the state limit.
    #[inline]
    pub(crate) fn count(&self, unit: &'static str, stored: u64) -> Result<(), Stop> {
        self.report(unit, stored);
        if stored > self.state_limit() {
            Err(Stop::States)
        } else {
            Ok(())
        }
    }

    /// Accounts for `bytes` that are about to be allocated. A refusal charges nothing.
    pub(crate) fn charge(&self, bytes: usize) -> Result<(), Stop> {
        let within_limit = |used: u64| {
            used.checked_add(bytes as u64)
                .filter(|&total| total <= self.memory_limit)
        };
        self.charged
            .fetch_update(Ordering::Relaxed, Ordering::Relaxed, within_limit)
            .map(drop)
            .map_err(|_| Stop::Memory)
    }

    /// Whether the process has room for `bytes` more. Unlike the account, this sees the holes that
    /// freed blocks leave.
    pub(crate) fn process_has_room(&self, bytes: usize) -> bool {
        let limit = self.budget.process_memory.filter(|_| bytes >= LARGE);
        limit.is_none_or(|limit| resident_bytes().saturating_add(bytes as u64) <= limit)
    }

    /// Accounts for charged `bytes` that were freed.
    pub(crate) fn release(&self, bytes: usize) {
        let less = |used: u64| Some(used.saturating_sub(bytes as u64));
        let _ = self
            .charged
            .fetch_update(Ordering::Relaxed, Ordering::Relaxed, less);
    }

    /// Makes room for `additional` more items, charging for it.
    #[inline]
    pub(crate) fn reserve<T>(&self, items: &mut Vec<T>, additional: usize) -> Result<(), Stop> {
        if items.capacity() - items.len() >= additional {
            return Ok(());
        }
        self.grow(items, additional)
    }

    #[cold]
    fn grow<T>(&self, items: &mut Vec<T>, additional: usize) -> Result<(), Stop> {
        let size = size_of::<T>().max(1);
        let old = items.capacity();
        let needed = items.len().checked_add(additional).ok_or(Stop::Memory)?;
        // Near the limit doubling would refuse room that exists, and starve the other tables.
        let affordable = usize::try_from(self.memory_left() / 4).unwrap_or(usize::MAX) / size;
        let capacity = needed.max(old + old.max(8).min(affordable));
        let bytes = (capacity - old).checked_mul(size).ok_or(Stop::Memory)?;
        if !self.process_has_room(
            Some(old * size)
                .filter(|&it| it <= MOST_COPIED)
                .unwrap_or(0),
        ) {
            return Err(Stop::Memory);
        }
        self.charge(bytes)?;
        items
            .try_reserve_exact(capacity - items.len())
            .map_err(|_| {
                self.release(bytes);
                Stop::Memory
            })
    }

    #[inline]
    pub(crate) fn push<T>(&self, items: &mut Vec<T>, item: T) -> Result<(), Stop> {
        self.reserve(items, 1)?;
        items.push(item);
        Ok(())
    }

    /// `vec![value; len]`, charged and fallible.
    pub(crate) fn filled<T: Clone>(&self, len: usize, value: T) -> Result<Vec<T>, Stop> {
        let mut items = Vec::new();
        self.reserve(&mut items, len)?;
        // The system can take seconds to hand over gigabytes.
        let stretch = (LARGE / size_of::<T>().max(1)).max(1);
        while items.len() + stretch < len {
            items.resize(items.len() + stretch, value.clone());
            if let Err(stop) = self.poll() {
                self.free(items);
                return Err(stop);
            }
        }
        items.resize(len, value);
        Ok(items)
    }

    /// Drops a vector that was grown through this meter, and refunds it.
    pub(crate) fn free<T>(&self, items: Vec<T>) {
        self.release(items.capacity() * size_of::<T>());
    }
}
