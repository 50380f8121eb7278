//! Walks that look for the path of an `E U`, and keep none of the states on their way.

use std::ops::Range;
use std::sync::Arc;

use super::labels::Leap;
use super::paths::Caution;
use super::terms::{TermId, Until};
use super::{LEAST_EFFORT, LocalSearch};
use crate::Result;
use crate::base::Stop;
use crate::engines::guided::habit::{Guide, Habit};
use crate::logic::Formula;

const MOST_LEAPS: usize = 1 << 22;
/// A walk ends when so many steps in a row would break what must hold.
const MOST_REFUSALS: u32 = 24;

struct Walk<'a> {
    until: &'a Until,
    guide: Guide,
    leaps: Vec<Leap>,
    /// The leaps of an earlier walk that this one has yet to try.
    copied: Range<usize>,
    caution: Caution,
    /// Whether it has passed a state on trust.
    is_unproved: bool,
    /// The effort for one search of an operand.
    look: u64,
    /// The work before which it makes no more such searches, so that they take at most half.
    next_look: u64,
}

/// What came of a step.
#[derive(PartialEq, Eq)]
enum Turn {
    Onwards,
    /// The habit has no more to offer.
    Rest,
    Stuck,
    Arrived,
}

impl LocalSearch {
    pub(super) fn take_guide(&mut self) -> Result<Guide, Stop> {
        let made = || Guide::new(&self.cursor, &self.roles, &self.meter);
        self.guides.pop().map_or_else(made, Ok)
    }

    /// The effort for each of one or many attempts that share what is left.
    pub(super) fn any_attempt(&mut self, limit: u64) -> u64 {
        let attempts = 2 * self.cursor.random.u32(..5).saturating_sub(1);
        (self.left(limit) >> attempts).max(4 * LEAST_EFFORT)
    }

    /// Whether a walk shows that the term holds in `start`.
    pub(super) fn walks(
        &mut self,
        term: TermId,
        until: &Until,
        start: u32,
        limit: u64,
    ) -> Result<bool> {
        let mut walk = Walk {
            until,
            guide: self.take_guide()?,
            leaps: Vec::new(),
            // What led to the goal from one state often does from the next.
            copied: (self.records[term].lucky_walk.clone())
                .filter(|_| self.cursor.random.u8(..4) > 0)
                .unwrap_or_default(),
            caution: Caution::Trusts,
            is_unproved: false,
            look: 0,
            next_look: 0,
        };
        let (effort, mut is_shown) = (self.any_attempt(limit), false);
        while !is_shown && self.has_effort(limit)? {
            let stop = limit.min(self.cursor.work + effort);
            is_shown =
                self.walk(&mut walk, start, stop)? && self.accept(term, &walk, start, limit)?;
            walk.copied = 0..0;
        }
        self.meter.free(walk.leaps);
        self.guides.push(walk.guide);
        Ok(is_shown)
    }

    /// Whether the walk gets to the goal. It changes its habit on the way.
    fn walk(&mut self, walk: &mut Walk, start: u32, limit: u64) -> Result<bool> {
        let (terms, goal, effort) = (Arc::clone(&self.terms), walk.until.goal, self.left(limit));
        self.go_to(start);
        walk.leaps.clear();
        walk.caution = Caution::any(&mut self.cursor.random);
        walk.is_unproved =
            (walk.until.hold).is_some_and(|hold| self.glance(hold, Some(start)) != Some(true));
        walk.look = (effort >> (2 + 2 * self.cursor.random.u32(..4))).max(LEAST_EFFORT);
        walk.next_look = self.cursor.work + walk.look / 4;
        // Where the walk ends, fewest ways are open, and a goal about all paths is easiest to show.
        let end = if terms.is_predicate(goal) {
            limit
        } else {
            limit - effort / 3
        };
        let mut turn = Turn::Onwards;
        while turn != Turn::Stuck && self.has_effort(end)? {
            let random = &mut self.cursor.random;
            let pulls = turn != Turn::Rest && random.u8(..5) < 3;
            let habit = if pulls {
                Habit::Pull
            } else {
                Habit::any(random)
            };
            let spell = effort >> random.u32(..if pulls { 2 } else { 6 });
            walk.guide.adopt(habit, random);
            let change = end.min(self.cursor.work + spell + LEAST_EFFORT);
            turn = Turn::Onwards;
            while turn == Turn::Onwards && self.has_effort(change)? {
                turn = self.stride(walk, terms.gist(goal), limit)?;
            }
            if turn == Turn::Arrived {
                return Ok(true);
            }
        }
        Ok(!walk.leaps.is_empty() && self.look_at(goal, limit)? == Some(true))
    }

    fn look_at(&mut self, term: TermId, limit: u64) -> Result<Option<bool>> {
        match self.glance(term, None) {
            None => self.value_here(term, limit),
            seen => Ok(seen),
        }
    }

    fn stride(&mut self, walk: &mut Walk, aim: &Formula, limit: u64) -> Result<Turn> {
        let (hold, goal) = (walk.until.hold, walk.until.goal);
        let look = limit.min(self.cursor.work + walk.look);
        let copied = walk.copied.by_ref().find_map(|at| {
            let (transition, times) = self.labels.leaps[at];
            let is_enabled = self.cursor.allows(transition);
            is_enabled.then(|| {
                (
                    transition,
                    self.cursor.most_firings(transition, times.into()),
                )
            })
        });
        let chosen = copied.or_else(|| walk.guide.next(&mut self.cursor, aim, hold.is_none()));
        let Some((transition, times)) = chosen else {
            return Ok(match walk.guide.habit {
                Habit::Pull if walk.leaps.is_empty() => Turn::Rest,
                Habit::Pull if self.look_at(goal, look)? == Some(true) => Turn::Arrived,
                Habit::Pull => Turn::Rest,
                _ => Turn::Stuck,
            });
        };
        if walk.leaps.len() == MOST_LEAPS || self.cursor.fire(transition, times).is_err() {
            return Ok(Turn::Stuck);
        }
        self.meter
            .push(&mut walk.leaps, (transition, times as u32))?;
        let mut reached = self.glance(goal, None);
        let mut passable = hold.map_or(Some(true), |hold| self.glance(hold, None));
        let before = self.cursor.work;
        if reached.is_none() && (before >= walk.next_look || passable == Some(false)) {
            reached = self.value_here(goal, look)?;
            // A goal that is seldom in doubt is looked at every time.
            walk.next_look = walk.next_look.min(before) + 2 * (self.cursor.work - before);
        }
        if reached == Some(true) {
            return Ok(Turn::Arrived);
        }
        if let (Some(hold), None, Caution::Checks) = (hold, passable, walk.caution) {
            passable = self.value_here(hold, limit.min(self.cursor.work + walk.look))?;
        }
        if passable.unwrap_or(walk.caution == Caution::Trusts) {
            walk.is_unproved |= passable.is_none();
            return Ok(Turn::Onwards);
        }
        self.cursor.undo();
        walk.leaps.pop();
        Ok(match walk.guide.refuse() < MOST_REFUSALS {
            true => Turn::Onwards,
            false if walk.guide.habit == Habit::Pull => Turn::Rest,
            false => Turn::Stuck,
        })
    }

    /// Takes a walk that is at the goal, and gives whether all its states may be passed.
    fn accept(&mut self, term: TermId, walk: &Walk, start: u32, limit: u64) -> Result<bool> {
        let end = self.here()?;
        if !walk.is_unproved {
            self.learn(term, end, true)?;
            self.labels
                .link((term, start), &walk.leaps, end, &self.meter)?;
            let path = self.labels.path(term, start);
            self.records[term].lucky_walk = path.map(|(leaps, _)| leaps);
            return Ok(true);
        }
        self.go_to(start);
        let mut path = Vec::new();
        self.meter.reserve(&mut path, walk.leaps.len())?;
        for &(transition, _) in &walk.leaps {
            path.push((self.here()?, transition));
            self.fire(transition)?;
            self.cursor.pay(&self.meter)?;
        }
        // A path to the goal is worth more effort than was left for finding it.
        let limit = limit.max(self.cursor.work + walk.look);
        let is_good = self.confirm(term, walk.until.hold, (&path, end), limit)?;
        self.meter.free(path);
        Ok(is_good)
    }
}
