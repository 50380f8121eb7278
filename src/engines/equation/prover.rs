//! Puts predicates to one net's system, which lasts from one to the next.

use super::query::{Firings, Query};
use super::system::System;
use crate::Result;
use crate::base::Meter;
use crate::engines::Knowledge;
use crate::logic::Formula;
use crate::net::Net;

/// A larger system is not kept for later calls, since no call would be charged for it.
const MOST_KEPT_BYTES: usize = 32 << 20;

pub(super) struct Prover {
    pub(super) net: Net,
    /// Kept for its traps and its last solution.
    system: Option<System>,
    /// What the system is charged to.
    account: Option<Meter>,
}

/// One property's turn with a prover.
pub(super) struct Turn<'a> {
    pub(super) prover: &'a mut Prover,
    /// The query that the last turn ended in.
    pub(super) paused: &'a mut Option<Query>,
    pub(super) work: &'a mut usize,
    pub(super) meter: &'a Meter,
    /// However short a turn is, it takes one step.
    pub(super) has_begun: bool,
}

impl Prover {
    pub(super) fn new(net: &Net) -> Self {
        Self {
            net: net.clone(),
            system: None,
            account: None,
        }
    }

    /// Takes over the system that an earlier slice, run or call left.
    pub(super) fn borrow_from(&mut self, knowledge: &Knowledge, meter: &Meter) {
        if self.system.is_none() {
            self.account = None;
            let account = self.account.insert(meter.scoped());
            let fits = |system: &System| account.charge(system.tableau.bytes()).is_ok();
            self.system = knowledge.take().filter(fits);
        }
    }

    pub(super) fn leave_in(&mut self, knowledge: &Knowledge) {
        let is_small = |system: &mut System| system.tableau.bytes() <= MOST_KEPT_BYTES;
        if let Some(system) = self.system.take_if(is_small) {
            knowledge.put(system);
        }
    }

    pub(super) fn forget(&mut self) {
        (self.system, self.account) = (None, None);
    }
}

impl Turn<'_> {
    /// As [`Query::solution`]. After a pause, the next call must be for the same predicate.
    pub(super) fn solution(&mut self, predicate: &Formula) -> Result<Option<Option<Firings>>> {
        if std::mem::replace(&mut self.has_begun, true)
            && (*self.work == 0 || self.meter.slice_is_over())
        {
            return Ok(None);
        }
        let prover = &mut *self.prover;
        // An error can leave the system halfway through a pivot, so it is put back only on success.
        let (mut system, account) = match (prover.system.take(), prover.account.take()) {
            (Some(system), Some(account)) if self.paused.is_some() || !system.is_cluttered() => {
                (system, account)
            }
            stale => {
                drop(stale);
                let account = self.meter.scoped();
                (System::new(&prover.net, &account)?, account)
            }
        };
        let mut query = match self.paused.take().filter(|query| query.belongs_to(&system)) {
            Some(query) => query,
            None => Query::new(&mut system, predicate, &account)?,
        };
        let solution = query.solution(&mut system, self.work, &account)?;
        *self.paused = solution.is_none().then_some(query);
        (prover.system, prover.account) = (Some(system), Some(account));
        Ok(solution)
    }
}
