//! Enabling times, firing times and frequencies. Times are in milliseconds.

use std::collections::BTreeMap;

use dashu_ratio::RBig;

use super::{Net, NetBuilder};
use crate::{Fraction, TransitionId};

/// The parts of a transition's triple.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Timing {
    Enabling,
    Firing,
    Frequency,
}

impl Timing {
    pub(crate) const ALL: [Self; 3] = [Self::Enabling, Self::Firing, Self::Frequency];

    pub(crate) fn default_value(self) -> &'static Fraction {
        static DEFAULTS: [Fraction; 2] = [Fraction(RBig::ZERO), Fraction(RBig::ONE)];
        &DEFAULTS[usize::from(self == Self::Frequency)]
    }

    /// Says what is wrong with `value`, if anything.
    pub(crate) fn check(self, value: &Fraction) -> Result<(), String> {
        let what = ["enabling time", "firing time", "frequency"][self as usize];
        match value.0 < RBig::ZERO {
            true => Err(format!("the {what} {} is negative", value.to_decimal())),
            false => Ok(()),
        }
    }
}

/// Only the values that differ from their default.
pub(super) type Timings = BTreeMap<(TransitionId, Timing), Fraction>;

impl NetBuilder {
    /// Sets for how many milliseconds the transition must be enabled without a break before it
    /// can start. The default is 0.
    pub fn enabling_time(
        &mut self,
        transition: TransitionId,
        time: impl Into<Fraction>,
    ) -> &mut Self {
        self.timing(transition, Timing::Enabling, time.into())
    }

    /// Sets the milliseconds from taking the inputs to producing the outputs. The default is 0.
    pub fn firing_time(
        &mut self,
        transition: TransitionId,
        time: impl Into<Fraction>,
    ) -> &mut Self {
        self.timing(transition, Timing::Firing, time.into())
    }

    /// Sets the transition's weight in a conflict. The default is 1, and 0 is the lowest priority.
    pub fn frequency(
        &mut self,
        transition: TransitionId,
        weight: impl Into<Fraction>,
    ) -> &mut Self {
        self.timing(transition, Timing::Frequency, weight.into())
    }

    /// Sets the enabling time, the firing time and the frequency from text, such as `1 sec`,
    /// `106.7` and `1/3`. An empty text takes the default.
    pub fn times(
        &mut self,
        transition: TransitionId,
        enabling: &str,
        firing: &str,
        frequency: &str,
    ) -> &mut Self {
        for (part, text) in Timing::ALL.into_iter().zip([enabling, firing, frequency]) {
            let value = match part {
                _ if text.trim().is_empty() => Ok(part.default_value().clone()),
                Timing::Frequency => text.parse(),
                _ => Fraction::parse_time(text),
            };
            match value {
                Ok(value) => _ = self.timing(transition, part, value),
                Err(error) => self.refuse_in(transition, error.message()),
            }
        }
        self
    }

    /// Records a mistake in a part of the transition.
    pub(super) fn refuse_in(&mut self, transition: TransitionId, fault: &str) {
        if self.has_transition(transition) {
            let name = self.parts.transitions.name(transition.index());
            self.refuse(format!("transition `{name}`: {fault}"));
        }
    }

    pub(crate) fn timing(
        &mut self,
        transition: TransitionId,
        part: Timing,
        value: Fraction,
    ) -> &mut Self {
        if !self.has_transition(transition) {
            return self;
        }
        if let Err(fault) = part.check(&value) {
            self.refuse_in(transition, &fault);
        } else if value == *part.default_value() {
            self.parts.timings.remove(&(transition, part));
        } else {
            self.parts.timings.insert((transition, part), value);
        }
        self
    }
}

impl Net {
    /// For how many milliseconds the transition must be enabled before it can start.
    pub fn enabling_time(&self, transition: TransitionId) -> &Fraction {
        self.timing(transition, Timing::Enabling)
    }

    /// The milliseconds from taking the transition's inputs to producing its outputs.
    pub fn firing_time(&self, transition: TransitionId) -> &Fraction {
        self.timing(transition, Timing::Firing)
    }

    /// The transition's weight in a conflict.
    pub fn frequency(&self, transition: TransitionId) -> &Fraction {
        self.timing(transition, Timing::Frequency)
    }

    pub(crate) fn timing(&self, transition: TransitionId, part: Timing) -> &Fraction {
        let given = self.structure.parts.timings.get(&(transition, part));
        given.unwrap_or(part.default_value())
    }

    /// Whether any part of the transition's triple differs from its default.
    pub(crate) fn has_timing(&self, transition: TransitionId) -> bool {
        Timing::ALL
            .iter()
            .any(|&part| self.timing(transition, part) != part.default_value())
    }
}
