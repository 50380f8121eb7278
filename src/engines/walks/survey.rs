//! Walks that note what can fire and what can change, and head for what has not yet.

use std::time::Instant;

use super::Seeker;
use super::walk::Seen;
use crate::base::{Meter, Stop};
use crate::logic::{Formula, Goals};

impl Seeker {
    fn seen(&self, goals: &Goals) -> &Seen {
        // Only quasi-liveness holds when all its goals are met.
        match goals.verdict_if_all_met() {
            true => &self.walk.enabled,
            false => &self.walk.changed,
        }
    }

    /// Whether walks have met every goal, those that were struck off included.
    #[inline]
    pub(crate) fn has_met_all(&self, goals: &Goals) -> bool {
        self.seen(goals).missing == 0
    }

    pub(crate) fn has_met(&self, goals: &Goals, index: usize) -> bool {
        self.seen(goals).each[index]
    }

    pub(crate) fn strike_off(&self, goals: &mut Goals) {
        let met = &self.seen(goals).each;
        goals.retain(|index| !met[index]);
    }

    /// What the next quest should aim at: nothing, or any of a few goals that no walk has met.
    pub(crate) fn next_goal(&mut self, goals: &Goals) -> Option<Formula> {
        let unmet = goals.unmet().filter(|&index| !self.has_met(goals, index));
        let unmet: Vec<usize> = unmet.collect();
        self.work += goals.unmet().len() / 8;
        let count = self.random.usize(..4).checked_sub(1)?;
        let chosen = self.random.choose_multiple(unmet, [1, 4, 64][count]);
        let goal = |index| goals.goal(&self.walk.net, index);
        Some(Formula::any(chosen.into_iter().map(goal)))
    }

    pub(crate) fn survey_until(
        &mut self,
        goals: &Goals,
        end: Instant,
        meter: &Meter,
    ) -> Result<(), Stop> {
        while Instant::now() < end && !meter.slice_is_over() && !self.has_met_all(goals) {
            if self.needs_quest() {
                let goal = self.next_goal(goals);
                self.begin_quest(goal.as_ref(), meter)?;
            }
            let pause = self.work + 1024;
            while self.work < pause {
                self.step(meter)?;
            }
        }
        Ok(())
    }
}
