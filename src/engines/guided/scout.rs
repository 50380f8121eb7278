//! Quick walks that tell which of many predicates are easy to reach.

use super::cursor::Cursor;
use super::habit::{Guide, Habit};
use super::roles::Roles;
use crate::base::{Meter, Stop};
use crate::engines::Knowledge;
use crate::logic::Formula;
use crate::net::Net;
use crate::structure::size_of_net;

/// News lets the walks go on for at most so many times their patience.
const MOST_PATIENCE: u64 = 8;

pub(crate) struct Scout {
    goals: Vec<Formula>,
    /// The positions of the goals that no walk has met.
    unmet: Vec<usize>,
    cursor: Cursor,
    guide: Guide,
    meter: Meter,
    /// The work that may pass without news, and the work at which that is used up.
    patience: u64,
    end: u64,
    walks: usize,
}

impl Scout {
    pub(crate) fn new(
        net: &Net,
        goals: Vec<Formula>,
        knowledge: &Knowledge,
        meter: &Meter,
    ) -> Result<Self, Stop> {
        let meter = meter.scoped();
        let cursor = Cursor::new(net, &goals, &meter)?;
        let size = size_of_net(net) as u64;
        let patience = (128 * size).min(1 << 18) + 4 * size + 1024;
        Ok(Self {
            unmet: (0..goals.len()).collect(),
            goals,
            guide: Guide::new(&cursor, &Roles::shared(net, knowledge, &meter)?, &meter)?,
            cursor,
            meter,
            patience,
            end: patience,
            walks: 0,
        })
    }

    /// Walks until the slice is over, or until more walks are unlikely to help. Then it gives each
    /// goal, with whether it was met.
    pub(crate) fn advance(&mut self) -> Result<Option<Vec<(Formula, bool)>>, Stop> {
        while !self.unmet.is_empty() && self.cursor.work < self.end {
            self.walk()?;
            if self.meter.slice_is_over() {
                return Ok(None);
            }
        }
        let goals = self.goals.drain(..).enumerate();
        let outcome = |(position, goal)| (goal, self.unmet.binary_search(&position).is_err());
        Ok(Some(goals.map(outcome).collect()))
    }

    /// One walk: at random, towards one goal, or the one and then the other.
    fn walk(&mut self) -> Result<(), Stop> {
        self.cursor.restart();
        self.walks += 1;
        let aim = self.unmet[self.walks / 3 % self.unmet.len()];
        let wander = Habit::any(&mut self.cursor.random);
        let habits =
            [&[Habit::Pull][..], &[wander], &[wander, Habit::Pull]][self.walks % 3].to_vec();
        for habit in habits {
            self.guide.adopt(habit, &mut self.cursor.random);
            let end = self.cursor.work + (self.patience >> self.cursor.random.u32(4..10)) + 32;
            let mut next_look = 0;
            while self.cursor.work < end
                && let Some((transition, times)) =
                    self.guide.next(&mut self.cursor, &self.goals[aim], true)
                && self.cursor.fire(transition, times).is_ok()
            {
                self.cursor.pay(&self.meter)?;
                // Looking at all goals can cost far more than a step.
                if self.cursor.work >= next_look {
                    let cost = self.look();
                    next_look = self.cursor.work + cost / 2;
                }
            }
            self.look();
        }
        self.cursor.pay(&self.meter)
    }

    /// Strikes off the goals that hold at the cursor, and gives the work of that.
    fn look(&mut self) -> u64 {
        let (before, count) = (self.cursor.work, self.unmet.len());
        self.unmet.retain(|&goal| !self.cursor.holds(goal));
        self.cursor.work += 1 + count as u64 / 8;
        if self.unmet.len() < count {
            let more = self.patience * (1 + self.unmet.len() as u64 / 16);
            self.end = (self.cursor.work + more).min(MOST_PATIENCE * self.patience);
        }
        self.cursor.work - before
    }
}
