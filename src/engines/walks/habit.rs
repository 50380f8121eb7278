//! The ways in which a walk chooses among the enabled transitions.

use super::aim::{Aim, Shape};
use super::mix;
use super::walk::Walk;
use crate::base::{Meter, Stop};
use crate::net::Effect;

/// Which enabled transition a walk prefers.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Preference {
    None,
    /// One that was just enabled, which keeps one process going while the others wait.
    Newest,
    /// One that has seldom fired.
    Rare,
    /// The first in a fixed random order, which piles tokens up in front of the last.
    Ranked(u64),
    /// One that moves tokens as the aim wants.
    Pulled,
    /// One that leaves least enabled.
    Quenching,
    /// One that has not yet fired as often as the lead says.
    Owed,
}

pub(super) struct Habit {
    preference: Preference,
    /// How many enabled transitions are drawn, to take the best.
    rivals: usize,
    /// Whether a transition fires as often as it can, or a random number of times, up to this many.
    most_times: u64,
    is_greedy: bool,
    /// By place: what a token is worth to the comparisons that are unmet, and to those just met.
    pulls: Vec<[i64; 2]>,
    leaves: Vec<usize>,
    /// By transition, how often a solution of the state equation fires it. It may be empty.
    pub(super) lead: Vec<u64>,
}

impl Habit {
    pub(super) fn new(walk: &Walk, meter: &Meter) -> Result<Self, Stop> {
        Ok(Self {
            preference: Preference::None,
            rivals: 1,
            most_times: 1,
            is_greedy: false,
            pulls: meter.filled(walk.net.place_count(), [0; 2])?,
            leaves: Vec::new(),
            lead: Vec::new(),
        })
    }

    pub(super) fn change(&mut self, aim: Option<&Aim>, random: &mut fastrand::Rng) {
        self.preference = match (random.u8(..10), aim) {
            (3.., _) if !self.lead.is_empty() => Preference::Owed,
            (0, _) => Preference::None,
            (1, _) => Preference::Newest,
            (2, _) | (6..8, None) => Preference::Rare,
            (3..6, _) => Preference::Ranked(random.u64(..)),
            (_, None) => [Preference::None, Preference::Newest][random.usize(..2)],
            (_, Some(aim)) if aim.is_deadlock() => Preference::Quenching,
            (_, Some(_)) => Preference::Pulled,
        };
        self.rivals = match self.preference {
            Preference::None | Preference::Newest => 1,
            Preference::Quenching => 2 << random.u32(..3),
            Preference::Owed => 16 << random.u32(..4),
            _ => 2 << random.u32(..6),
        };
        self.most_times = 1 << if random.bool() { 0 } else { random.u32(..20) };
        self.is_greedy = random.bool();
    }

    /// Takes up the gaps of an aim that was just measured.
    pub(super) fn follow(&mut self, aim: &Aim, marking: &[u64]) {
        if self.preference != Preference::Pulled {
            return;
        }
        self.release(aim);
        aim.nearest_leaves(&aim.gaps, &mut self.leaves);
        for &leaf in &self.leaves {
            let is_met = aim.gaps[leaf] == 0;
            if !is_met || aim.shapes[leaf] == Shape::AtLeast(aim.total(leaf, marking)) {
                for &(place, weight) in &aim.terms[leaf] {
                    let pull = &mut self.pulls[place.index()][usize::from(is_met)];
                    *pull = pull.saturating_add(weight);
                }
            }
        }
    }

    /// Stops following the aim.
    pub(super) fn release(&mut self, aim: &Aim) {
        for (place, _) in self.leaves.drain(..).flat_map(|leaf| &aim.terms[leaf]) {
            self.pulls[place.index()] = [0; 2];
        }
    }

    /// Makes one move, unless the walk is at its end. It adds what that took to `work`.
    #[inline]
    pub(super) fn step(
        &self,
        walk: &mut Walk,
        random: &mut fastrand::Rng,
        work: &mut usize,
        meter: &Meter,
    ) -> Result<bool, Stop> {
        let choices = walk.tracker.enabled().len();
        if choices == 0 {
            return Ok(false);
        }
        let at = match self.preference {
            Preference::Newest if random.u8(..32) > 0 => choices - 1,
            _ => random.usize(..choices),
        };
        let mut chosen = walk.tracker.enabled()[at];
        // An odd step now and then gets a walk out of a rut.
        if self.rivals > 1 && choices > 1 && random.u8(..64) > 0 {
            let (mut best, rivals) = (i128::MIN, self.rivals.min(2 * choices));
            *work += rivals / 2;
            for _ in 0..rivals {
                let rival = walk.tracker.enabled()[random.usize(..choices)];
                let merit = self.merit(walk, rival, meter)?;
                if merit > best {
                    (best, chosen) = (merit, rival);
                }
            }
        }
        let mut times = self.most_times;
        if times > 1 && !self.is_greedy {
            times = random.u64(1..=walk.most_times(chosen).clamp(1, times));
        }
        if self.preference == Preference::Owed {
            times = times.min(self.owed(walk, chosen).max(1));
        }
        walk.fire(chosen, times, meter)
    }

    fn owed(&self, walk: &Walk, transition: u32) -> u64 {
        self.lead[transition as usize].saturating_sub(walk.fired[transition as usize].into())
    }

    #[inline]
    fn merit(&self, walk: &mut Walk, transition: u32, meter: &Meter) -> Result<i128, Stop> {
        Ok(match self.preference {
            Preference::None | Preference::Newest => 0,
            Preference::Rare => -i128::from(walk.visits[transition as usize]),
            Preference::Ranked(salt) => mix(salt ^ u64::from(transition)).into(),
            Preference::Owed => self.owed(walk, transition).min(1).into(),
            Preference::Pulled => {
                let worth = |effect: &Effect| {
                    let worth = |pull: i64| i128::from(pull.saturating_mul(effect.delta()));
                    self.pulls[effect.place.index()].map(worth)
                };
                let each = walk.effects(transition).iter().map(worth);
                let [gain, kept] = each.fold([0, 0], |sum, one| [sum[0] + one[0], sum[1] + one[1]]);
                gain + kept.min(0)
            }
            Preference::Quenching => {
                let depth = walk.depth();
                walk.fire(transition, 1, meter)?;
                let left = walk.tracker.enabled().len();
                walk.rewind(depth);
                -(left as i128)
            }
        })
    }
}
