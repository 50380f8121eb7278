//! The ways in which a walk chooses its next step. No one of them suits all nets.

use super::cursor::Cursor;
use super::pull::Pull;
use super::roles::{Role, Roles};
use crate::TransitionId;
use crate::base::{Meter, Stop};
use crate::logic::Formula;
use crate::net::Effect;

/// The most firings of one transition that count as one step.
const LONGEST_LEAP: u64 = 1 << 20;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Habit {
    Random,
    /// The same ranking in every marking, which soon closes a cycle or piles tokens up.
    Ranked(u64),
    /// Keeps one process going while the others rest.
    Newest,
    /// Passes on the tokens that the last step has made.
    Follow,
    /// Takes tokens away from where many transitions need them, which leads to deadlocks.
    Drain,
    /// Heads for the aim.
    Pull,
}

impl Habit {
    /// Any habit that needs no aim.
    pub(super) fn any(random: &mut fastrand::Rng) -> Self {
        match random.u8(..8) {
            0..3 => Self::Random,
            3 | 4 => Self::Ranked(random.u64(..) | 1),
            5 => Self::Newest,
            6 => Self::Follow,
            _ => Self::Drain,
        }
    }

    /// The lower, the sooner the habit takes the transition, whatever the marking.
    pub(super) fn rank(self, transition: TransitionId) -> u64 {
        let Self::Ranked(seed) = self else { return 0 };
        let mixed = (transition.index() as u64 ^ seed).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        (mixed ^ mixed >> 32).wrapping_mul(seed)
    }
}

/// Chooses the steps of walks, by one habit at a time.
pub(super) struct Guide {
    pub(super) habit: Habit,
    roles: Roles,
    pull: Pull,
    last: Option<TransitionId>,
    /// Whether a transition fires many times in a row, and how many more the last one is owed.
    repeats: bool,
    owed: u64,
    /// The steps that were turned down since the last good one.
    refusals: u32,
}

impl Guide {
    pub(super) fn new(cursor: &Cursor, roles: &Roles, meter: &Meter) -> Result<Self, Stop> {
        Ok(Self {
            habit: Habit::Random,
            roles: roles.clone(),
            pull: Pull::new(cursor, roles, meter)?,
            last: None,
            repeats: false,
            owed: 0,
            refusals: 0,
        })
    }

    pub(super) fn adopt(&mut self, habit: Habit, random: &mut fastrand::Rng) {
        (self.habit, self.repeats) = (habit, random.bool());
        (self.last, self.owed, self.refusals) = (None, 0, 0);
        self.pull.begin(random);
    }

    /// The last step was taken back. Gives how often that has happened in a row.
    pub(super) fn refuse(&mut self) -> u32 {
        if let (Some(last), Habit::Pull) = (self.last.take(), self.habit) {
            self.pull.bar(last);
        }
        self.refusals += 1;
        self.refusals
    }

    /// An enabled transition and how often to fire it: once, unless the walk `leaps`. `None` in a
    /// dead marking, and when a pull is over.
    pub(super) fn next(
        &mut self,
        cursor: &mut Cursor,
        aim: &Formula,
        leaps: bool,
    ) -> Option<(TransitionId, u64)> {
        if self.last.is_some() {
            self.refusals = 0;
        }
        let most = if leaps { LONGEST_LEAP } else { 1 };
        let step = match self.last {
            _ if self.habit == Habit::Pull => self.pull.next(cursor, aim, most)?,
            Some(last) if self.owed > 0 && cursor.allows(last) => {
                self.owed -= 1;
                (last, 1)
            }
            _ => {
                let habit = if self.refusals > 0 {
                    Habit::Random
                } else {
                    self.habit
                };
                let chosen = self.choose(habit, self.last, cursor)?;
                let times = if self.repeats {
                    burst(chosen, cursor)
                } else {
                    1
                };
                self.owed = times.saturating_sub(most);
                (chosen, times.min(most))
            }
        };
        self.last = Some(step.0);
        Some(step)
    }

    /// The enabled transition that `habit` takes after `last`, unless the marking is dead.
    pub(super) fn choose(
        &self,
        habit: Habit,
        last: Option<TransitionId>,
        cursor: &mut Cursor,
    ) -> Option<TransitionId> {
        match habit {
            Habit::Random | Habit::Pull => cursor.any_enabled(),
            Habit::Newest => cursor.newest_enabled(),
            Habit::Ranked(_) => {
                let enabled = cursor.enabled().iter().copied();
                enabled.min_by_key(|&transition| habit.rank(transition))
            }
            Habit::Follow => last
                .and_then(|last| self.successor(last, cursor))
                .or_else(|| cursor.newest_enabled()),
            Habit::Drain => {
                let rivals = [(); 4].map(|()| cursor.any_enabled());
                let gain = |effect: &Effect| {
                    let needy = self.roles[Role::NeedsTokens.list(effect.place)].len();
                    effect.delta().signum() * needy as i64
                };
                let gains = |&rival: &TransitionId| -> i64 {
                    cursor.net.effects(rival).iter().map(gain).sum()
                };
                rivals.into_iter().flatten().min_by_key(gains)
            }
        }
    }

    /// An enabled transition that needs what `last` has made, if a few tries find one.
    fn successor(&self, last: TransitionId, cursor: &mut Cursor) -> Option<TransitionId> {
        (0..12).find_map(|_| {
            let effect = cursor.random.choice(cursor.net.effects(last))?;
            let needy = &self.roles[Role::NeedsTokens.list(effect.place)];
            let chosen = *cursor.random.choice(needy).filter(|_| effect.delta() > 0)?;
            cursor.allows(chosen).then_some(chosen)
        })
    }
}

/// Mostly all the firings in a row that the transition can have, and otherwise some of them.
fn burst(transition: TransitionId, cursor: &mut Cursor) -> u64 {
    match cursor.most_firings(transition, LONGEST_LEAP) {
        // Nothing stops it, so small numbers must be as likely as large ones.
        LONGEST_LEAP => 1 << cursor.random.u32(..12),
        most if most == 1 || cursor.random.u8(..4) > 0 => most,
        most => cursor.random.u64(1..=most),
    }
}
