//! One random run, which keeps track of what is enabled.

use crate::TransitionId;
use crate::base::{Meter, Stop};
use crate::engines::guided::prospect;
use crate::logic::Formula;
use crate::net::{MAX_TOKENS, Net};

pub(super) struct Walk {
    pub(super) marking: Vec<u64>,
    pub(super) steps: Vec<TransitionId>,
    /// The enabled transitions, those enabled lately near the end, and each one's position there.
    enabled: Vec<TransitionId>,
    positions: Vec<Option<u32>>,
    /// Over all walks: whether each transition was enabled, and each place changed.
    pub(super) ever_enabled: Vec<bool>,
    pub(super) ever_changed: Vec<bool>,
    pub(super) never_enabled: usize,
    pub(super) never_changed: usize,
}

impl Walk {
    pub(super) fn new(net: &Net) -> Self {
        let (places, transitions) = (net.place_count(), net.transition_count());
        Self {
            marking: vec![0; places],
            steps: Vec::new(),
            enabled: Vec::new(),
            positions: vec![None; transitions],
            ever_enabled: vec![false; transitions],
            ever_changed: vec![false; places],
            never_enabled: transitions,
            never_changed: places,
        }
    }

    pub(super) fn restart(&mut self, net: &Net, meter: &Meter) -> Result<(), Stop> {
        self.marking.copy_from_slice(net.initial_marking());
        self.steps.clear();
        for index in 0..net.transition_count() {
            self.refresh(net, TransitionId::new(index));
        }
        meter.spend(1 + net.transition_count())
    }

    fn refresh(&mut self, net: &Net, transition: TransitionId) {
        let index = transition.index();
        match (net.allows(transition, &self.marking), self.positions[index]) {
            (true, None) => {
                self.positions[index] = Some(self.enabled.len() as u32);
                self.enabled.push(transition);
                self.never_enabled -=
                    usize::from(!std::mem::replace(&mut self.ever_enabled[index], true));
            }
            (false, Some(position)) => {
                self.enabled.swap_remove(position as usize);
                if let Some(moved) = self.enabled.get(position as usize) {
                    self.positions[moved.index()] = Some(position);
                }
                self.positions[index] = None;
            }
            _ => {}
        }
    }

    /// Fires one transition, unless the walk is at its end. An `eager` walk tends to repeat its
    /// last transition or follow up on it, which piles tokens up.
    pub(super) fn step(
        &mut self,
        net: &Net,
        goal: Option<&Formula>,
        eager: bool,
        random: &mut fastrand::Rng,
        meter: &Meter,
    ) -> Result<bool, Stop> {
        let Some(&newest) = self.enabled.last() else {
            return Ok(false);
        };
        let again = self
            .steps
            .last()
            .copied()
            .filter(|last| self.positions[last.index()].is_some());
        let mut chosen = match eager && random.u8(..32) > 0 {
            true => again.unwrap_or(newest),
            false => self.enabled[random.usize(..self.enabled.len())],
        };
        if let Some(goal) = goal {
            meter.spend(goal.size() + net.transition_count() / 16)?;
            let rivals = [(); 3].map(|()| self.enabled[random.usize(..self.enabled.len())]);
            chosen = [chosen]
                .into_iter()
                .chain(rivals)
                .min_by_key(|&rival| prospect(net, goal, rival, &mut self.marking))
                .unwrap_or(chosen);
        }
        let changes = || net.effects(chosen).iter().filter(|effect| effect.changes());
        for effect in changes() {
            let place = effect.place.index();
            let tokens = effect.apply(self.marking[place]);
            if tokens > MAX_TOKENS {
                return Ok(false);
            }
            if std::mem::replace(&mut self.marking[place], tokens) != tokens {
                self.never_changed -=
                    usize::from(!std::mem::replace(&mut self.ever_changed[place], true));
            }
        }
        for effect in changes() {
            meter.spend(net.neighbours(effect.place).len() / 2)?;
            net.neighbours(effect.place)
                .iter()
                .for_each(|&transition| self.refresh(net, transition));
        }
        self.steps.push(chosen);
        meter.tick().map(|()| true)
    }
}

/// The most steps for the next walk. Longer ones come up as more steps have been `taken`.
pub(super) fn any_length(taken: u64, random: &mut fastrand::Rng) -> u64 {
    16 << random.u32(0..=(taken / 64 + 16).ilog2().min(14))
}
