//! Random delays: exponential and immediate transitions, and the other distributions.

use std::collections::BTreeMap;
use std::num::NonZeroU64;

use super::model::Parts;
use super::room::NODE_BYTES;
use super::{Aspect, Distribution, Net, NetBuilder, Rate, Timing};
use crate::{Error, Fraction, Result, TransitionId};

/// How long a transition of a stochastic net waits. Its tokens stay in place until it fires.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Delay {
    /// No time at all. Its [priority](Net::priority) is at least 1.
    #[non_exhaustive]
    Immediate {
        /// Its share of the chances among the enabled transitions.
        weight: Rate,
    },
    /// It fires at `rate` times the lesser of `servers` and its
    /// [enabling degree](Net::enabling_degree).
    #[non_exhaustive]
    Exponential {
        /// Firings of one server in a unit of time.
        rate: Rate,
        /// How many firings can be under way at once.
        servers: Servers,
    },
    /// Drawn when the arcs and the guard come to allow the transition, and forgotten when they
    /// cease to.
    #[non_exhaustive]
    Drawn {
        /// What it is drawn from.
        distribution: Distribution,
        /// Its share of the chances among the delays that end at one moment.
        weight: Rate,
    },
}

/// How many firings of an exponential transition can be under way at once.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Servers {
    /// At most so many.
    Finite(NonZeroU64),
    /// As many as the tokens allow.
    Infinite,
}

impl Servers {
    /// A single server.
    pub const ONE: Self = Self::Finite(NonZeroU64::MIN);

    /// How many of them work at an [enabling degree](Net::enabling_degree).
    #[inline]
    pub(crate) fn busy(self, degree: u64) -> u64 {
        match self {
            Self::Finite(servers) => degree.min(servers.get()),
            Self::Infinite => degree,
        }
    }
}

impl Delay {
    /// The rate of an exponential delay or the weight of another, and which of the two it is.
    pub(crate) fn number(&self) -> (&Rate, &'static str) {
        match self {
            Self::Exponential { rate, .. } => (rate, "rate"),
            Self::Immediate { weight } | Self::Drawn { weight, .. } => (weight, "weight"),
        }
    }

    /// Says what is wrong with it, if anything.
    pub(crate) fn check(&self) -> Result<(), String> {
        let (number, what) = self.number();
        if let Some(value) = number
            .constant()
            .filter(|&value| *value < Fraction::from(0))
        {
            return Err(format!("the {what} {} is negative", value.to_decimal()));
        }
        if !number.has_short_numbers() {
            return Err(format!("the {what} has a number of more than 256 bits"));
        }
        match self {
            Self::Drawn { distribution, .. } => distribution.check(),
            _ => Ok(()),
        }
    }

    /// Whether it can rule out an order of firings that arcs and priorities allow.
    fn restricts_order(&self) -> bool {
        matches!(self, Self::Drawn { distribution, .. } if !distribution.can_be_ever_shorter())
    }
}

pub(super) type Delays = BTreeMap<TransitionId, Delay>;

impl NetBuilder {
    /// Gives the transition an exponential delay, with `rate` firings a millisecond for each server.
    ///
    /// Once a net has any [`Delay`], its transitions that have neither a delay nor a time are
    /// immediate, with their frequency as their weight.
    pub fn exponential(
        &mut self,
        transition: TransitionId,
        rate: impl Into<Rate>,
        servers: Servers,
    ) -> &mut Self {
        let rate = rate.into();
        self.set_delay(transition, Delay::Exponential { rate, servers })
    }

    /// Makes the transition immediate. Its priority is 1, unless [`Self::priority`] raises it.
    pub fn immediate(&mut self, transition: TransitionId, weight: impl Into<Rate>) -> &mut Self {
        let weight = weight.into();
        self.set_delay(transition, Delay::Immediate { weight })
    }

    /// Gives the transition a delay that is drawn from `distribution`.
    pub fn drawn(&mut self, transition: TransitionId, distribution: Distribution) -> &mut Self {
        let delay = Delay::Drawn {
            distribution,
            weight: 1.into(),
        };
        self.set_delay(transition, delay)
    }

    pub(crate) fn set_delay(&mut self, transition: TransitionId, delay: Delay) -> &mut Self {
        let places = delay.number().0.places();
        if !self.has_transition(transition) || !places.iter().all(|&place| self.has_place(place)) {
            return self;
        }
        match delay.check() {
            Err(fault) => self.refuse_in(transition, &fault),
            Ok(()) if self.grow(NODE_BYTES + 2 * size_of::<Delay>() * (1 + places.len())) => {
                self.parts.delays.insert(transition, delay);
            }
            Ok(()) => {}
        }
        self
    }
}

impl Parts {
    /// Whether times or delays rule out some orders of firings.
    pub(super) fn has_time(&self) -> bool {
        !self.timings.is_empty() || self.delays.values().any(Delay::restricts_order)
    }

    /// In a stochastic net, makes immediate what takes no time, and gives it its priority.
    pub(super) fn settle_delays(&mut self) -> Result<()> {
        if self.delays.is_empty() {
            return Ok(());
        }
        for transition in (0..self.transitions.len()).map(TransitionId::new) {
            let [enabling, firing, frequency] =
                Timing::ALL.map(|part| self.timings.get(&(transition, part)));
            let takes_time = enabling.or(firing).is_some();
            let level = self.priorities.level(transition);
            let fault = match self.delays.get(&transition) {
                Some(_) if takes_time || frequency.is_some() => {
                    "it has both a triple of times and a rate, weight or delay"
                }
                Some(Delay::Immediate { .. }) => {
                    self.priorities.set_level(transition, level.max(1));
                    continue;
                }
                Some(_) if level > 0 => "only an immediate transition has a priority above 0",
                Some(_) => continue,
                None if takes_time => continue,
                None if frequency.is_some_and(|frequency| frequency.0.is_zero()) => {
                    "in a net with rates, write priorities instead of the frequency 0"
                }
                None => {
                    let frequency = self.timings.remove(&(transition, Timing::Frequency));
                    let weight = frequency.unwrap_or(1.into()).into();
                    self.delays.insert(transition, Delay::Immediate { weight });
                    self.priorities.set_level(transition, level.max(1));
                    continue;
                }
            };
            let name = self.transitions.name(transition.index());
            return Err(Error::invalid(format!("transition `{name}`: {fault}")));
        }
        Ok(())
    }

    /// Delays go all together, since a transition that lost its own would become immediate.
    pub(super) fn drop_delays(&mut self) {
        let delays = std::mem::take(&mut self.delays);
        if !delays.is_empty() {
            self.note_dropped(Aspect::Rates);
        }
        if delays.values().any(Delay::restricts_order) {
            self.drop_aspect(Aspect::Time);
        }
    }
}

impl Net {
    /// Whether any transition has a [`Delay`].
    pub fn is_stochastic(&self) -> bool {
        !self.structure.parts.delays.is_empty()
    }

    /// The transition's delay. In a stochastic net, only those with an enabling or a firing time
    /// have none.
    pub fn delay(&self, transition: TransitionId) -> Option<&Delay> {
        self.structure.parts.delays.get(&transition)
    }

    /// How many times over `marking` satisfies the transition's input arcs, or 1 if it has none.
    #[inline]
    pub fn enabling_degree(&self, transition: TransitionId, marking: &[u64]) -> u64 {
        let inputs = self.inputs(transition).iter();
        let times = inputs.map(|arc| marking[arc.place.index()] / arc.weight);
        times.min().unwrap_or(1)
    }

    /// In `marking`, the rate of one server of an exponential transition, or the weight of any
    /// other. It is an error if that is negative or has no value.
    pub fn rate(&self, transition: TransitionId, marking: &[u64]) -> Result<Fraction> {
        self.check_transition(transition)?;
        self.check_length(marking)?;
        let Some((number, what)) = self.delay(transition).map(Delay::number) else {
            return Ok(self.frequency(transition).clone());
        };
        let value = number.value(marking);
        let value = value.map_err(|fault| self.failed(transition, what, &fault))?;
        if value >= Fraction::from(0) {
            return Ok(value);
        }
        Err(Error::invalid(format!(
            "transition `{}`: the {what} `{}` comes to {}, which is negative",
            self.transition_name(transition),
            number.text(self),
            value.to_decimal()
        )))
    }
}
