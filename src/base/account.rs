//! The memory that one call may use, and what the system leaves to the process.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::Stop;

/// Bytes in tables, against a limit. A part of a call has an account within the call's own: what
/// it charges counts for both, and is refunded when the part ends.
pub(super) struct Account {
    limit: u64,
    used: AtomicU64,
    outer: Option<Arc<Account>>,
}

impl Account {
    pub(super) fn open(limit: u64, outer: Option<Arc<Self>>) -> Arc<Self> {
        let used = AtomicU64::new(0);
        Arc::new(Self { limit, used, outer })
    }

    fn outwards(&self) -> impl Iterator<Item = &Self> {
        std::iter::successors(Some(self), |account| account.outer.as_deref())
    }

    pub(super) fn used(&self) -> u64 {
        self.used.load(Relaxed)
    }

    pub(super) fn used_by_call(&self) -> u64 {
        self.outwards().last().map_or(0, Self::used)
    }

    /// What can still be charged, if there is any limit.
    pub(super) fn left(&self) -> Option<u64> {
        let limited = self.outwards().filter(|account| account.limit != u64::MAX);
        limited
            .map(|account| account.limit.saturating_sub(account.used()))
            .min()
    }

    /// A refusal charges nothing.
    pub(super) fn charge(&self, bytes: u64) -> Result<(), Stop> {
        for (charged, account) in self.outwards().enumerate() {
            let fits = |used: u64| used.checked_add(bytes).filter(|&sum| sum <= account.limit);
            if account.used.fetch_update(Relaxed, Relaxed, fits).is_err() {
                for inner in self.outwards().take(charged) {
                    inner.subtract(bytes);
                }
                return Err(Stop::Memory);
            }
        }
        Ok(())
    }

    /// Refunds no more than was charged here, so that one part cannot spend another's bytes.
    pub(super) fn release(&self, bytes: u64) {
        self.outwards()
            .fold(bytes, |bytes, account| account.subtract(bytes));
    }

    fn subtract(&self, bytes: u64) -> u64 {
        let less = |used: u64| Some(used.saturating_sub(bytes));
        let (Ok(before) | Err(before)) = self.used.fetch_update(Relaxed, Relaxed, less);
        before.min(bytes)
    }
}

impl Drop for Account {
    fn drop(&mut self) {
        self.release(self.used());
    }
}

/// Limits on the whole process, whoever in it uses the memory.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct ProcessLimits {
    pub(super) resident: Option<u64>,
    /// Somewhat less than `ulimit -v`, past which a small allocation would end the process.
    pub(super) address_space: Option<u64>,
}

impl ProcessLimits {
    pub(super) fn of_system() -> Self {
        #[cfg(unix)]
        let limit = rustix::process::getrlimit(rustix::process::Resource::As).current;
        #[cfg(not(unix))]
        let limit = None::<u64>;
        // The margin is for what is allocated between two looks, and for reporting the stop.
        let less_margin = |limit: u64| limit.saturating_sub((8 << 20) + (limit / 8).min(1 << 30));
        Self {
            resident: None,
            address_space: limit.map(less_margin),
        }
    }

    /// The bytes that the process may still take, which is negative once it is past a limit.
    /// Finding that out is a system call.
    pub(super) fn headroom(self) -> Option<i128> {
        self.resident.or(self.address_space)?;
        let now = memory_stats::memory_stats()?;
        let limits = [
            (self.resident, now.physical_mem),
            (self.address_space, now.virtual_mem),
        ];
        let room = |(limit, used): (Option<u64>, usize)| Some(i128::from(limit?) - used as i128);
        limits.into_iter().filter_map(room).min()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn parts_share_one_limit_and_are_refunded() {
        let call = Account::open(100, None);
        let [one, other] = [(); 2].map(|()| Account::open(u64::MAX, Some(call.clone())));
        one.charge(60).unwrap();
        assert_eq!(other.charge(50), Err(Stop::Memory));
        assert_eq!((other.used(), other.left()), (0, Some(40)));
        other.release(60);
        assert_eq!(call.used(), 60);
        drop(one);
        other.charge(100).unwrap();
    }

    #[test]
    fn a_sum_past_64_bits_is_refused() {
        let call = Account::open(u64::MAX, None);
        call.charge(u64::MAX - 1).unwrap();
        assert_eq!(call.charge(2), Err(Stop::Memory));
    }
}
