//! Finds the largest value that the equation allows a sum, and then a run that reaches it.

use super::hunt::Finding;
use super::inquiry::{TECHNIQUE, find, undecided};
use super::prover::Turn;
use crate::logic::{Answer, Sum};
use crate::net::Net;
use crate::{Count, ErrorKind, Result};

/// A sum that the equation allows to grow by this much at once is taken to have no bound there.
const LONGEST_STEP: i128 = 1 << 48;
/// How many values are shown to be out of reach one by one, below those that the equation forbids.
const MOST_DESCENTS: u32 = 64;

pub(super) struct Bound {
    sum: Sum,
    possible: i128,
    /// It grows while the values are allowed, and then halves. At 0, nothing is above `possible`.
    step: i128,
    growing: bool,
    descents: u32,
    has_news: bool,
}

impl Bound {
    pub(super) fn new(net: &Net, sum: &Sum) -> Self {
        Self {
            possible: sum.value(net.initial_marking()),
            sum: sum.clone(),
            step: 1,
            growing: true,
            descents: 0,
            has_news: false,
        }
    }

    /// A value that is never passed, unless it was given already.
    pub(super) fn take_news(&mut self) -> Option<Answer> {
        std::mem::take(&mut self.has_news).then(|| self.answer())
    }

    fn answer(&self) -> Answer {
        Answer::bound(Some(Count::from(self.possible.unsigned_abs())), TECHNIQUE)
    }

    pub(super) fn advance(&mut self, turn: &mut Turn) -> Result<Option<Answer>> {
        let at_least = |value| self.sum.clone().at_least_wide(value);
        let reached = self.sum.value(turn.prover.net.initial_marking()) + turn.gained;
        if self.growing && reached >= self.possible + self.step {
            (self.possible, self.step, *turn.paused) = (reached, 1, None);
        }
        while self.step > 0 {
            let allowed = match turn.solution(&at_least(self.possible + self.step)) {
                Err(error) if error.kind() == ErrorKind::Overflow => return Ok(Some(undecided())),
                Err(error) => return Err(error),
                Ok(None) => return Ok(None),
                Ok(Some(solution)) => solution.is_some(),
            };
            if allowed && self.step > LONGEST_STEP {
                return Ok(Some(undecided()));
            }
            self.growing &= allowed;
            self.possible += if allowed { self.step } else { 0 };
            self.step = if self.growing {
                self.step * 2
            } else {
                self.step / 2
            };
            if self.step == 0 {
                // Another engine may have the run already.
                self.has_news = true;
                return Ok(None);
            }
        }
        Ok(match find(&at_least(self.possible), turn)? {
            None => None,
            Some(Finding::Reached(steps)) => {
                let is_highest = |marking: &[u64]| self.sum.value(marking) == self.possible;
                let witness = turn.prover.net.witness(steps, is_highest)?;
                Some(self.answer().with_witness(witness))
            }
            Some(Finding::Unreachable) if self.descents < MOST_DESCENTS => {
                (self.possible, self.descents) = (self.possible - 1, self.descents + 1);
                self.has_news = true;
                None
            }
            Some(Finding::Unreachable | Finding::Neither) => Some(undecided()),
        })
    }
}
