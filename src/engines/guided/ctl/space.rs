//! The part of a state space that has been looked at, and the order in which to look further.

use std::hash::BuildHasher;

use foldhash::fast::FixedState;

use crate::base::{Markings, Meter, Stop};
use crate::engines::guided::distance::prospect;
use crate::logic::Formula;
use crate::net::Net;
use crate::{Result, TransitionId};

/// Which enabled transition a search tries first.
#[derive(Clone, Copy)]
pub(super) enum Preference {
    Random,
    /// The same ranking in every marking, which soon closes a cycle or piles tokens up.
    Ranked(u64),
    /// The one that leads nearest to the aim.
    Greedy,
}

pub(super) struct Space {
    net: Net,
    pub(super) meter: Meter,
    pub(super) random: fastrand::Rng,
    /// The markings made and expanded so far, counting repeats.
    pub(super) work: u64,
    seen: Markings,
    marking: Vec<u64>,
    /// The state whose marking that is.
    current: u32,
}

impl Space {
    pub(super) fn new(net: &Net, meter: Meter) -> Result<Self, Stop> {
        let mut seen = Markings::of_states(net.place_count());
        seen.insert(net.initial_marking(), &meter)?;
        Ok(Self {
            net: net.clone(),
            meter,
            random: fastrand::Rng::with_seed(1984),
            work: 0,
            seen,
            marking: net.initial_marking().to_vec(),
            current: 0,
        })
    }

    fn go_to(&mut self, state: u32) {
        if std::mem::replace(&mut self.current, state) != state {
            self.seen.read(state, &mut self.marking);
        }
    }

    pub(super) fn holds(&mut self, predicate: &Formula, state: u32) -> Result<bool, Stop> {
        self.meter
            .spend(predicate.size() + self.marking.len() / 32)?;
        self.go_to(state);
        Ok(predicate.holds(&self.net, &self.marking))
    }

    pub(super) fn fire(&mut self, state: u32, transition: TransitionId) -> Result<u32> {
        self.meter.spend(4 + self.marking.len() / 8)?;
        self.go_to(state);
        self.net.apply(transition, &mut self.marking)?;
        self.work += 1;
        self.current = self.seen.insert(&self.marking, &self.meter)?.0;
        Ok(self.current)
    }

    pub(super) fn any_preference(&mut self) -> Preference {
        match self.random.u8(..4) {
            0 => Preference::Random,
            1 => Preference::Greedy,
            _ => Preference::Ranked(self.random.u64(..)),
        }
    }

    /// The transitions that `state` enables, the one to try first at the end.
    pub(super) fn moves(
        &mut self,
        state: u32,
        preference: Preference,
        aim: &Formula,
    ) -> Result<Vec<TransitionId>, Stop> {
        self.meter.spend(4 + self.net.transition_count() / 4)?;
        self.go_to(state);
        self.work += 1;
        let (net, marking) = (&self.net, &mut self.marking);
        let mut moves: Vec<_> = net
            .transitions()
            .filter(|&transition| net.allows(transition, marking))
            .collect();
        match preference {
            Preference::Random => self.random.shuffle(&mut moves),
            Preference::Ranked(seed) => {
                moves.sort_by_cached_key(|step| FixedState::with_seed(seed).hash_one(step));
            }
            Preference::Greedy => {
                self.meter.spend(moves.len() * aim.size())?;
                self.work += (moves.len() / 8) as u64;
                self.random.shuffle(&mut moves);
                moves.sort_by_cached_key(|&step| !prospect(net, aim, step, marking));
            }
        }
        Ok(moves)
    }
}
