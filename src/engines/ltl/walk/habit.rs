//! The ways in which a walk chooses among enabled transitions. It changes between them at random.

use super::{IDLE, LassoWalk, mix};
use crate::TransitionId;
use crate::base::{Meter, Stop};
use crate::engines::guided::prospect;
use crate::logic::Edge;

/// Which enabled transition a walk prefers.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Habit {
    Uniform,
    /// One that was just enabled, which keeps one process going round.
    Newest,
    /// The last one again, which drains places.
    Same,
    /// The first in a fixed random order. The run then depends on the marking alone, and must loop.
    Ranked(u64),
    /// One that leads back towards the anchor.
    Homing,
    /// One that leads towards the guard of an edge that would make progress.
    Aiming,
}

impl LassoWalk {
    pub(super) fn change_habit(&mut self) {
        let is_closing = self.distances[self.lead as usize] <= 1;
        self.habit = match self.random.u8(..8) {
            0 => Habit::Uniform,
            1 => Habit::Newest,
            2 => Habit::Same,
            3 => Habit::Ranked(self.random.u64(..)),
            4 => Habit::Aiming,
            5 if is_closing => Habit::Ranked(self.random.u64(..)),
            5 => Habit::Uniform,
            _ if is_closing => Habit::Homing,
            _ => Habit::Aiming,
        };
        let longest = self.length.ilog2();
        let span = 1 << self.random.u32(longest.saturating_sub(5)..=longest);
        self.habit_end = self.path.len() + span;
        self.aim = None;
        if self.habit == Habit::Homing {
            self.anchor.copy_from_slice(self.tracker.marking());
            self.habit_end = self.path.len() + span.min(1 << self.random.u32(4..12));
        }
    }

    pub(super) fn any_enabled(&mut self) -> u32 {
        let enabled = self.tracker.enabled();
        enabled[self.random.usize(..enabled.len())]
    }

    pub(super) fn preferred(&mut self, meter: &Meter) -> Result<u32, Stop> {
        let enabled = self.tracker.enabled();
        let (newest, last) = match *enabled {
            [] => return Ok(IDLE),
            [only] => return Ok(only),
            [.., newest] => (newest, self.path[self.path.len() - 1].transition),
        };
        let recent = enabled.iter().rev().copied();
        Ok(match self.habit {
            Habit::Ranked(salt) => {
                meter.spend(enabled.len().min(1024) / 16)?;
                let rank = |&one: &u32| mix(salt ^ u64::from(one));
                recent.take(1024).min_by_key(rank).unwrap_or(newest)
            }
            Habit::Uniform => self.any_enabled(),
            _ if self.random.u8(..) < 4 => self.any_enabled(),
            Habit::Same if self.tracker.is_enabled(last) => last,
            Habit::Same => self.any_enabled(),
            Habit::Newest => enabled[enabled.len() - 1 - usize::from(self.random.u8(..4) == 0)],
            Habit::Homing => {
                meter.spend(enabled.len().min(64) / 2)?;
                let (marking, salt) = (self.tracker.marking(), self.random.u64(..));
                let drift = |&one: &u32| {
                    let effects = self.net.effects(TransitionId::new(one as usize)).iter();
                    let drifts = effects.map(|effect| {
                        let (now, home) = (
                            marking[effect.place.index()],
                            self.anchor[effect.place.index()],
                        );
                        i128::from(effect.apply(now).abs_diff(home))
                            - i128::from(now.abs_diff(home))
                    });
                    (drifts.sum::<i128>(), mix(salt ^ u64::from(one)))
                };
                recent.take(64).min_by_key(drift).unwrap_or(newest)
            }
            Habit::Aiming => self.aimed(newest, meter)?,
        })
    }

    fn aimed(&mut self, newest: u32, meter: &Meter) -> Result<u32, Stop> {
        if self.aim.as_ref().is_none_or(|aim| aim.0 != self.lead) {
            let lacking = self.path[self.path.len() - 1].lacking;
            let cost = |edge: &&Edge| {
                let distance = self.distances[edge.target as usize];
                (
                    distance,
                    edge.pending & lacking == lacking,
                    self.random.u8(..),
                )
            };
            let edge = self.automaton.states[self.lead as usize]
                .edges
                .iter()
                .min_by_key(cost);
            let guard = edge.map_or(&[][..], |edge| &edge.guard);
            self.aim = Some((self.lead, self.automaton.predicate(guard)));
        }
        let mut rivals = [(); 5].map(|()| self.any_enabled());
        rivals[self.random.usize(..5)] = newest;
        let Some((_, aim)) = &self.aim else {
            return Ok(newest);
        };
        meter.spend(aim.size() + self.net.transition_count() / 64)?;
        let marking = self.tracker.scratch_marking();
        let distance =
            |&one: &u32| prospect(&self.net, aim, TransitionId::new(one as usize), marking);
        Ok(rivals.into_iter().min_by_key(distance).unwrap_or(newest))
    }
}
