//! What a caller allows a call to spend.

use std::fmt;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

pub(super) type ProgressCallback = Arc<dyn Fn(&Progress) + Send + Sync>;

/// What a call may spend. A call that runs out returns what it has, and a [`Stop`] that says why.
///
/// ```
/// use placet::run::Budget;
/// use std::time::Duration;
///
/// let budget = Budget::new().time_limit(Duration::from_secs(10)).memory_limit(1 << 30);
/// ```
#[derive(Clone, Default)]
#[must_use]
pub struct Budget {
    pub(super) time: Option<Duration>,
    pub(super) deadline: Option<Instant>,
    pub(super) memory: Option<u64>,
    pub(super) process_memory: Option<u64>,
    pub(super) states: StateLimit,
    pub(super) cancel: Vec<CancelToken>,
    pub(super) progress: Option<ProgressCallback>,
    /// The call that this one is a part of.
    pub(super) within: Option<super::meter::Call>,
}

/// Not an `Option`, whose unset number optimised code compares first, to Valgrind's alarm.
#[derive(Clone, Copy, Debug)]
pub(super) struct StateLimit(pub(super) u64);

impl Default for StateLimit {
    fn default() -> Self {
        Self(u64::MAX)
    }
}

impl Budget {
    /// A budget without limits.
    pub fn new() -> Self {
        Self::default()
    }

    /// Gives each call this much wall-clock time, from its own start.
    pub fn time_limit(mut self, limit: Duration) -> Self {
        self.time = Some(limit);
        self
    }

    /// Ends every call at one instant, so that several calls share a time limit.
    pub fn deadline(mut self, deadline: Instant) -> Self {
        self.deadline = Some(deadline);
        self
    }

    /// Limits the bytes in the tables that each call builds.
    pub fn memory_limit(mut self, bytes: u64) -> Self {
        self.memory = Some(bytes);
        self
    }

    /// Limits the resident memory of the whole process, whoever uses it.
    pub fn process_memory_limit(mut self, bytes: u64) -> Self {
        self.process_memory = Some(bytes);
        self
    }

    /// Limits the states, or an engine's nearest equivalent, that each call stores.
    pub fn state_limit(mut self, states: u64) -> Self {
        self.states = StateLimit(states);
        self
    }

    /// Stops calls once `token` is cancelled. A budget can watch several tokens.
    pub fn cancel_token(mut self, token: &CancelToken) -> Self {
        self.cancel.push(token.clone());
        self
    }

    /// Calls `callback` about ten times a second, on the thread that made the call.
    pub fn on_progress(mut self, callback: impl Fn(&Progress) + Send + Sync + 'static) -> Self {
        self.progress = Some(Arc::new(callback));
        self
    }
}

impl fmt::Debug for Budget {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Budget")
            .field("time", &self.time)
            .field("deadline", &self.deadline)
            .field("memory", &self.memory)
            .field("process_memory", &self.process_memory)
            .field("states", &self.states)
            .finish_non_exhaustive()
    }
}

/// A flag that stops running calls from any thread. Clones share the flag.
#[derive(Clone, Debug, Default)]
pub struct CancelToken(Arc<AtomicBool>);

impl CancelToken {
    /// A token that is not cancelled.
    pub fn new() -> Self {
        Self::default()
    }

    /// Asks every call that watches the token to stop. Safe in a signal handler.
    pub fn cancel(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    /// Whether [`Self::cancel`] was called.
    pub fn is_cancelled(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }
}

/// How far a running call has come.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Progress {
    /// What is being counted, such as `"states"` or `"events"`.
    pub unit: &'static str,
    /// How many there are so far.
    pub done: u64,
    /// Bytes in the call's tables.
    pub memory: u64,
    /// Time since the call began.
    pub elapsed: Duration,
}

/// Why a call ended before its work did.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Stop {
    /// The time limit or the deadline passed.
    #[error("the time limit was reached")]
    Time,
    /// The memory limit was reached, or the system refused an allocation.
    #[error("the memory limit was reached")]
    Memory,
    /// The state limit was reached.
    #[error("the state limit was reached")]
    States,
    /// A cancel token or a callback asked to stop.
    #[error("the run was cancelled")]
    Cancelled,
}
