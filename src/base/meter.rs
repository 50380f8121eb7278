//! Spending a budget: the clock, the cancel tokens, progress reports, slices and memory.

use std::cell::Cell;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use super::account::{Account, ProcessLimits};
use super::budget::ProgressCallback;
use super::{Budget, CancelToken, Progress, Stop};

/// Units of work between two looks at the clock. A unit is some tens of nanoseconds.
const FUEL: usize = 4096;
const PROGRESS_PERIOD: Duration = Duration::from_millis(100);
/// Reading the resident size is a system call, so it is done only this often.
const RESIDENT_PERIOD: Duration = Duration::from_millis(2);

/// An allocation of this many bytes is worth a look at the clock, or at the resident size.
pub(super) const LARGE: usize = 1 << 20;

/// The running account of one call against its [`Budget`], for one thread at a time.
pub(crate) struct Meter {
    budget: Budget,
    call: Call,
    deadline: Option<Instant>,
    slice: Arc<Slice>,
    fuel: Cell<usize>,
    done: Cell<(&'static str, u64)>,
    next_resident: Cell<Instant>,
}

/// What a nested call takes over from the one around it.
#[derive(Clone)]
pub(super) struct Call {
    start: Instant,
    account: Arc<Account>,
    process: ProcessLimits,
    /// The periods since the start for which progress has been reported.
    reported: Arc<AtomicU64>,
}

impl Call {
    fn is_progress_due(&self, now: Instant) -> bool {
        let periods = (now - self.start).div_duration_f64(PROGRESS_PERIOD) as u64;
        self.reported.fetch_max(periods, Relaxed) < periods
    }
}

/// The turn that a run is having. A run that is given none never pauses.
#[derive(Default)]
struct Slice {
    times: Mutex<Option<SliceTimes>>,
    is_over: AtomicBool,
    /// Progress is reported on the caller's thread only.
    is_elsewhere: AtomicBool,
}

#[derive(Clone, Copy)]
pub(crate) struct SliceTimes {
    /// When the run should pause.
    pub(crate) end: Instant,
    /// When a step that cannot pause must give up. This can be later.
    pub(crate) last_call: Instant,
}

impl Slice {
    fn times(&self) -> Option<SliceTimes> {
        *self.times.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Meter {
    pub(crate) fn new(budget: &Budget) -> Self {
        let now = Instant::now();
        let outer = budget.within.clone();
        let mut limit = budget.memory.unwrap_or(u64::MAX);
        let process = ProcessLimits {
            resident: budget.process_memory,
            ..outer
                .as_ref()
                .map_or_else(ProcessLimits::of_system, |call| call.process)
        };
        if outer.is_none()
            && let Some(headroom) = process.headroom()
        {
            limit = headroom.clamp(0, limit.into()) as u64;
        }
        let own_deadline = budget.time.and_then(|time| now.checked_add(time));
        let call = Call {
            start: outer.as_ref().map_or(now, |call| call.start),
            reported: outer
                .as_ref()
                .map_or_else(Arc::default, |call| call.reported.clone()),
            account: Account::open(limit, outer.map(|call| call.account)),
            process,
        };
        Self {
            budget: budget.clone(),
            call,
            deadline: own_deadline.into_iter().chain(budget.deadline).min(),
            slice: Arc::default(),
            fuel: Cell::new(0),
            done: Cell::new(("steps", 0)),
            next_resident: Cell::new(now + RESIDENT_PERIOD),
        }
    }

    /// A meter for what outlives its call, or is handed over even though the budget is spent.
    pub(crate) fn unlimited() -> Self {
        Self::new(&Budget::new())
    }

    /// A meter for another thread, on the same account. It reports no progress.
    pub(crate) fn worker(&self) -> Self {
        Self {
            budget: Budget {
                progress: None,
                ..self.budget.clone()
            },
            call: self.call.clone(),
            deadline: self.deadline,
            slice: Arc::clone(&self.slice),
            fuel: Cell::new(0),
            done: self.done.clone(),
            next_resident: self.next_resident.clone(),
        }
    }

    /// [`Self::worker`] for tables that a stop would spoil. It heeds the memory and `token` alone.
    #[cfg(feature = "cluster")]
    pub(crate) fn unhurried(&self, token: &CancelToken) -> Self {
        let mut meter = self.worker();
        (meter.deadline, meter.budget.cancel) = (None, vec![token.clone()]);
        meter
    }

    /// What is left, as the budget of a nested call. What that charges counts here too, until it
    /// ends. It knows of no slice.
    pub(crate) fn remaining(&self) -> Budget {
        Budget {
            time: None,
            deadline: self.deadline,
            memory: None,
            progress: self.progress().cloned(),
            within: Some(self.call.clone()),
            ..self.budget.clone()
        }
    }

    /// [`Self::remaining`] for meters that are given slices, each of which says whether its thread
    /// may report progress.
    pub(crate) fn for_any_thread(&self) -> Budget {
        let progress = self.budget.progress.clone();
        Budget {
            progress,
            ..self.remaining()
        }
    }

    /// [`Self::remaining`] for a step that cannot pause, but can be tried again in a later slice.
    /// Each try gets about as long as the run has had in all.
    pub(crate) fn within_slice(&self) -> Budget {
        let last_call = self.slice.times().map(|times| times.last_call);
        Budget {
            deadline: self.deadline.into_iter().chain(last_call).min(),
            ..self.remaining()
        }
    }

    /// Runs `step` [within the slice](Self::within_slice). It gives `None` if that was too short.
    pub(crate) fn try_in_slice<T>(
        &self,
        step: impl FnOnce(&Self) -> Result<T, Stop>,
    ) -> Result<Option<T>, Stop> {
        match step(&Self::new(&self.within_slice())) {
            Err(Stop::Time) => self.poll().map(|()| None),
            outcome => outcome.map(Some),
        }
    }

    /// Starts a turn, here and in the meters that are scoped from this one, on the thread that
    /// `host` meters.
    pub(crate) fn begin_slice(&self, times: Option<SliceTimes>, host: &Self) {
        *self
            .slice
            .times
            .lock()
            .unwrap_or_else(PoisonError::into_inner) = times;
        self.slice.is_over.store(false, Relaxed);
        let is_elsewhere = host.progress().is_none();
        self.slice.is_elsewhere.store(is_elsewhere, Relaxed);
    }

    fn progress(&self) -> Option<&ProgressCallback> {
        let callback = self.budget.progress.as_ref();
        callback.filter(|_| !self.slice.is_elsewhere.load(Relaxed))
    }

    pub(crate) fn has_slices(&self) -> bool {
        self.slice.times().is_some()
    }

    /// Whether the run should pause. Cheap, as it is the last look at the clock that tells.
    #[inline]
    pub(crate) fn slice_is_over(&self) -> bool {
        self.slice.is_over.load(Relaxed)
    }

    /// These fractions of the time and the memory that are left, as the budget of a nested call.
    pub(crate) fn share(&self, time: f64, memory: f64) -> Budget {
        let left = self.call.account.left();
        Budget {
            deadline: self
                .time_left()
                .map(|left| Instant::now() + left.mul_f64(time)),
            memory: left
                .filter(|_| memory < 1.0)
                .map(|left| (left as f64 * memory) as u64),
            ..self.remaining()
        }
    }

    /// A meter for a phase whose tables are all freed when it ends. It shares the slices.
    pub(crate) fn scoped(&self) -> Self {
        self.part(self.remaining())
    }

    /// [`Self::scoped`] with a tighter `budget`, made from [`Self::remaining`] or [`Self::share`].
    pub(crate) fn part(&self, mut budget: Budget) -> Self {
        budget.progress.clone_from(&self.budget.progress);
        Self {
            slice: Arc::clone(&self.slice),
            ..Self::new(&budget)
        }
    }

    /// [`Self::scoped`] for many runs that come and go. Under a limit on the process it keeps some
    /// memory back for the holes that they leave. Otherwise the process would pass its limit
    /// first, which stops every run at once.
    pub(crate) fn for_many_runs(&self) -> Self {
        let limits = self.call.process;
        let is_limited = limits.resident.or(limits.address_space).is_some();
        self.part(self.share(1.0, if is_limited { 0.75 } else { 1.0 }))
    }

    pub(crate) fn time_left(&self) -> Option<Duration> {
        self.deadline
            .map(|deadline| deadline.saturating_duration_since(Instant::now()))
    }

    pub(crate) fn memory_left(&self) -> u64 {
        self.call.account.left().unwrap_or(u64::MAX)
    }

    /// What this meter, and those within it, have charged.
    pub(crate) fn memory_used(&self) -> u64 {
        self.call.account.used()
    }

    pub(crate) fn state_limit(&self) -> u64 {
        self.budget.states.0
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
        if let Some(callback) = self.progress()
            && self.call.is_progress_due(now)
        {
            let (unit, done) = self.done.get();
            callback(&Progress {
                unit,
                done,
                memory: self.call.account.used_by_call(),
                elapsed: now - self.call.start,
            });
        }
        if self.budget.cancel.iter().any(CancelToken::is_cancelled) {
            return Err(Stop::Cancelled);
        }
        if self.deadline.is_some_and(|deadline| now >= deadline) {
            return Err(Stop::Time);
        }
        if now >= self.next_resident.get() {
            if self.call.process.headroom().is_some_and(|room| room < 0) {
                return Err(Stop::Memory);
            }
            self.next_resident.set(now + RESIDENT_PERIOD);
        }
        if self.slice.times().is_some_and(|times| now >= times.end) {
            self.slice.is_over.store(true, Relaxed);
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
        let address_space = ProcessLimits {
            resident: None,
            ..self.call.process
        };
        if !fits(address_space, bytes) {
            return Err(Stop::Memory);
        }
        self.call.account.charge(bytes as u64)
    }

    /// Accounts for `bytes` that are already allocated.
    pub(crate) fn adopt(&self, bytes: u64) -> Result<(), Stop> {
        self.call.account.charge(bytes)
    }

    /// Whether the process has room for `bytes` more. Unlike the account, this sees the holes that
    /// freed blocks leave.
    pub(crate) fn process_has_room(&self, bytes: usize) -> bool {
        fits(self.call.process, bytes)
    }

    /// Accounts for charged `bytes` that were freed.
    pub(crate) fn release(&self, bytes: usize) {
        self.call.account.release(bytes as u64);
    }
}

fn fits(limits: ProcessLimits, bytes: usize) -> bool {
    bytes < LARGE || limits.headroom().is_none_or(|room| room >= bytes as i128)
}
