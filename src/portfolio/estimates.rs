//! What is known of a bound from below and from above. Different engines find the two.

use crate::engines::Estimate;
use crate::logic::{Answer, Technique};
use crate::net::Trace;
use crate::{Count, Error};

pub(super) struct Estimates {
    initial: i128,
    /// The highest value that was reached, and the run to it unless that was too long to keep.
    reached: (i128, Option<Trace>),
    never_passed: Option<(i128, Technique)>,
}

impl Estimates {
    pub(super) fn new(initial: i128) -> Self {
        Self {
            initial,
            reached: (initial, Some(Trace::default())),
            never_passed: None,
        }
    }

    pub(super) fn gain(&self, side: Estimate) -> Option<i128> {
        let value = match side {
            Estimate::Reached => self.reached.0,
            Estimate::NeverPassed => self.never_passed?.0,
        };
        Some(value - self.initial)
    }

    /// Gives the answer once the two sides meet, or if lifting the estimate showed a fault.
    pub(super) fn take(&mut self, side: Estimate, estimate: Answer) -> Option<Answer> {
        let (Some(value), Some(technique)) = (estimate.value(), estimate.decided_by()) else {
            return (estimate.is_final() && !estimate.is_decided()).then_some(estimate);
        };
        let value = i128::try_from(&value.0).ok()?;
        match side {
            Estimate::Reached if value > self.reached.0 => {
                self.reached = (value, estimate.witness().cloned());
            }
            Estimate::NeverPassed if self.never_passed.is_none_or(|most| value < most.0) => {
                self.never_passed = Some((value, technique));
            }
            Estimate::Reached | Estimate::NeverPassed => {}
        }
        let (most, technique) = self.never_passed.filter(|most| most.0 <= self.reached.0)?;
        if most < self.reached.0 {
            let fault = Error::internal("a run passed a bound that was proved");
            return Some(Answer::unknown(fault));
        }
        let bound = Answer::bound(Some(Count::from(most.unsigned_abs())), technique);
        let run = self.reached.1.iter().cloned();
        Some(run.fold(bound, Answer::with_witness))
    }
}
