//! Walks with no goal, which note what can fire and what can change.

use std::time::Instant;

use super::walk::{Walk, any_length};
use crate::base::{Meter, Stop};
use crate::logic::Goals;
use crate::net::Net;

pub(crate) struct Survey {
    net: Net,
    walk: Walk,
    random: fastrand::Rng,
    taken: u64,
}

impl Survey {
    pub(crate) fn new(net: &Net) -> Self {
        Self {
            net: net.clone(),
            walk: Walk::new(net),
            random: fastrand::Rng::with_seed(1),
            taken: 0,
        }
    }

    pub(crate) fn walk_until(&mut self, end: Instant, meter: &Meter) -> Result<(), Stop> {
        while Instant::now() < end && !meter.slice_is_over() {
            self.walk.restart(&self.net, meter)?;
            let eager = self.random.bool();
            for _ in 0..any_length(self.taken, &mut self.random) {
                self.taken += 1;
                if !self
                    .walk
                    .step(&self.net, None, eager, &mut self.random, meter)?
                {
                    break;
                }
            }
        }
        Ok(())
    }

    pub(crate) fn has_met(&self, goals: &Goals, index: usize) -> bool {
        self.met(goals)[index]
    }

    pub(crate) fn strike_off(&self, goals: &mut Goals) {
        let met = self.met(goals);
        goals.retain(|index| !met[index]);
    }

    fn met(&self, goals: &Goals) -> &[bool] {
        // Only quasi-liveness holds when all its goals are met.
        match goals.verdict_if_all_met() {
            true => &self.walk.ever_enabled,
            false => &self.walk.ever_changed,
        }
    }
}
