//! The first failure that a process has or hears of, which ends all of its threads.

use std::sync::OnceLock;
use std::time::{Duration, Instant};

use crate::base::CancelToken;
use crate::{Error, Result};

/// How long the others get to hear why this process ends.
const FAREWELL: Duration = Duration::from_secs(1);

#[derive(Default)]
pub(super) struct Alarm {
    first: OnceLock<(Error, Instant)>,
    /// Cancelled with it, for work that is far from the next look at the alarm.
    pub(super) token: CancelToken,
}

impl Alarm {
    /// Gives the first failure, which is `error` unless there was one before.
    pub(super) fn raise(&self, error: Error) -> Error {
        let (first, _) = self.first.get_or_init(|| (error, Instant::now()));
        self.token.cancel();
        first.clone()
    }

    pub(super) fn check(&self) -> Result<()> {
        (self.first.get()).map_or(Ok(()), |(error, _)| Err(error.clone()))
    }

    pub(super) fn is_farewell_over(&self) -> bool {
        (self.first.get()).is_some_and(|(_, raised)| raised.elapsed() > FAREWELL)
    }
}
