//! Puts predicates to one net's system, which lasts from one to the next.

use super::hunt::Finding;
use super::query::{Firings, Query};
use super::system::System;
use crate::Result;
use crate::base::Meter;
use crate::engines::Knowledge;
use crate::logic::Formula;
use crate::net::Net;

/// A larger system is not kept for later calls, since no call would be charged for it.
const MOST_KEPT_BYTES: usize = 32 << 20;

/// With more terms than this in a row, earlier pivots are more of a burden than a help.
const DENSE: usize = 16;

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
    /// For a bound, how far above its initial value other engines have got the sum.
    pub(super) gained: i128,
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
        self.ask(predicate, Query::solution)
    }

    /// As [`Query::find`], and likewise.
    pub(super) fn find(&mut self, goal: &Formula, solutions: usize) -> Result<Option<Finding>> {
        let net = &self.prover.net;
        self.meter.spend(goal.size())?;
        if goal.holds(net, net.initial_marking()) {
            return Ok(Some(Finding::Reached(Vec::new())));
        }
        self.ask(goal, |query, system, work, meter| {
            query.find(goal, solutions, system, work, meter)
        })
    }

    /// Lets `step` work on the predicate's query, which is kept for the next turn if it pauses.
    pub(super) fn ask<T>(
        &mut self,
        predicate: &Formula,
        step: impl FnOnce(&mut Query, &mut System, &mut usize, &Meter) -> Result<Option<T>>,
    ) -> Result<Option<T>> {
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
            None => {
                if system.tableau.density() > DENSE {
                    system.tableau.start_afresh(&account)?;
                }
                Query::new(&mut system, predicate, &account)?
            }
        };
        let solution = step(&mut query, &mut system, self.work, &account)?;
        *self.paused = solution.is_none().then_some(query);
        (prover.system, prover.account) = (Some(system), Some(account));
        Ok(solution)
    }
}
