//! Reachability by stubborn sets, expanding first the markings that look nearest to the goal.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::Pursuit;
use super::distance::distance;
use super::roles::Roles;
use super::stubborn::Stubborn;
use crate::base::{Markings, Meter, Stop};
use crate::logic::{Answer, Reachability, Technique};
use crate::net::{Net, Trace};
use crate::{Result, TransitionId};

pub(super) struct NearestFirst {
    net: Net,
    search: Reachability,
    meter: Meter,
    stubborn: Stubborn,
    seen: Markings,
    /// By state, the state and the firing that first led to it.
    origins: Vec<Option<(u32, TransitionId)>>,
    /// Among equally near markings the newest goes first, which reaches deep goals sooner.
    waiting: BinaryHeap<(Reverse<u64>, u32)>,
}

impl NearestFirst {
    pub(super) fn new(
        net: &Net,
        search: Reachability,
        roles: Roles,
        meter: Meter,
    ) -> Result<Self, Stop> {
        let mut seen = Markings::of_states(net.place_count());
        seen.insert(net.initial_marking(), &meter)?;
        Ok(Self {
            net: net.clone(),
            search,
            stubborn: Stubborn::with_roles(net, roles, &meter)?,
            meter,
            seen,
            origins: vec![None],
            waiting: BinaryHeap::from([(Reverse(0), 0)]),
        })
    }

    fn run_to(&self, state: u32) -> Trace {
        let origin = |state: u32| self.origins[state as usize];
        let backwards = std::iter::successors(origin(state), |&(parent, _)| origin(parent));
        let mut steps: Vec<_> = backwards.map(|(_, transition)| transition).collect();
        steps.reverse();
        Trace::new(steps)
    }
}

impl Pursuit for NearestFirst {
    fn advance(&mut self) -> Result<Option<Answer>> {
        let (net, goal, meter) = (&self.net, &self.search.goal, &self.meter);
        let (mut marking, mut next) = (vec![0; net.place_count()], vec![0; net.place_count()]);
        let cost = 1 + (net.place_count() + goal.size()) / 8;
        while !meter.slice_is_over() {
            let Some((_, state)) = self.waiting.pop() else {
                return Ok(Some(self.search.absent(Technique::STUBBORN_SETS)));
            };
            self.seen.read(state, &mut marking);
            if goal.holds(net, &marking) {
                let found = Answer::decided(self.search.verdict_if_found, Technique::STUBBORN_SETS);
                return Ok(Some(found.with_witness(self.run_to(state))));
            }
            for &transition in self.stubborn.enabled(net, goal, &marking, meter)? {
                meter.spend(cost)?;
                next.copy_from_slice(&marking);
                net.apply(transition, &mut next)?;
                if let (added, true) = self.seen.insert(&next, meter)? {
                    meter.push(&mut self.origins, Some((state, transition)))?;
                    let nearness = Reverse(distance(net, goal, true, &next));
                    meter.enqueue(&mut self.waiting, (nearness, added))?;
                }
            }
        }
        Ok(None)
    }
}
