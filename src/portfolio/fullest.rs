//! The most tokens in a place and in a marking, which can be proved where states cannot be counted.

use std::time::Instant;

use super::counting::Counters;
use super::{Checker, colour};
use crate::base::{Budget, Meter};
use crate::engines::Engine;
use crate::logic::{Answer, Formula, Property, Sum, Summary, Technique};
use crate::{Count, PlaceId, Result};

/// The share of the time that the count has to itself at first.
const HEAD_START: f64 = 0.4;
/// The share of the time that is left then, for each of the two figures.
const SHARE: f64 = 0.35;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Fullest {
    Place,
    Marking,
}

impl Checker {
    /// [`Self::count`], with the engine that counted. If that takes long, it looks for the two
    /// greatest numbers of tokens meanwhile, and reports those that it proves.
    pub(crate) fn count_or_bound(
        &self,
        budget: &Budget,
        report: &mut dyn FnMut(Fullest, &Count, Option<Technique>),
    ) -> Result<(Summary, Engine)> {
        let meter = Meter::new(budget);
        if self.net.coloured().is_some() {
            return colour::whole(self, &meter)?.count_or_bound(&meter.remaining(), report);
        }
        let pause = (meter.time_left()).map(|left| Instant::now() + left.mul_f64(HEAD_START));
        let mut counters = Counters::new(self, self.counting_task(), &meter)?;
        counters.run(pause, &meter)?;
        if !counters.is_decided() {
            let share = || meter.share(SHARE, 1.0);
            let seen = counters.most_seen_in_a_place();
            if let Some((most, technique)) = self.fullest_place(seen, &share()) {
                report(Fullest::Place, &most.into(), technique);
            }
            let total = self.check_one(Property::bound(self.net.places()), &share());
            if let Some(most) = total.value() {
                report(Fullest::Marking, most, total.decided_by());
            }
        }
        counters.finish(&meter)
    }

    /// Asks for a place that holds more than the `most` that some place is known to, and then for
    /// that place's bound, until there is none.
    fn fullest_place(&self, mut most: u64, budget: &Budget) -> Option<(u64, Option<Technique>)> {
        if most == 1 {
            let safe = self.check_one(Property::one_safe(), budget);
            if safe.verdict().to_bool()? {
                return Some((most, safe.decided_by()));
            }
        }
        let witnessing = self.clone().witnesses(true);
        loop {
            let limit = i64::try_from(most).ok()?;
            let within = |place: PlaceId| Sum::of([place]).at_most(limit);
            let bounded = Property::invariant(Formula::all(self.net.places().map(within)));
            let answer = witnessing.check_one(bounded, budget);
            if answer.verdict().to_bool()? {
                return Some((most, answer.decided_by()));
            }
            let marking = self.net.replay(answer.witness()?.steps()).ok()?;
            let place = (self.net.places()).max_by_key(|place| marking[place.index()])?;
            most = (self.check_one(Property::bound([place]), budget).value()?).to_u64()?;
        }
    }

    fn check_one(&self, property: Property, budget: &Budget) -> Answer {
        self.check(&[property], budget).swap_remove(0)
    }
}
