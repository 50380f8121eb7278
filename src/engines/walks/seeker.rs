//! Local search among runs. A quest keeps the best run that it has found, and tries excursions from
//! its end. When too many of those fail, it gives up a part of the run.

use super::aim::Aim;
use super::habit::Habit;
use super::plan::Planner;
use super::walk::Walk;
use crate::TransitionId;
use crate::base::{Meter, Stop};
use crate::logic::Formula;
use crate::net::Net;
use crate::structure::size_of_net;

/// What makes one run better than another.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Merit {
    /// Nothing, so that the quest is one long walk.
    None,
    /// It has fired a transition that the quest had not.
    Novelty,
    /// It lacks fewer tokens.
    Gap,
    /// It has a shorter plan.
    Plan,
}

#[derive(Default)]
struct Quest {
    /// The work that it was granted, and how much more progress can earn.
    grant: usize,
    bonus: usize,
    /// When it ends, in the seeker's work.
    end: usize,
    /// The score of the best run and its depth, and the least score so far.
    best: (u64, usize),
    record: u64,
    /// The excursions that have failed in a row, and how many may.
    failures: u32,
    patience: u32,
    /// What is left of this excursion: moves by habit, and then plans.
    moves: u64,
    plans: u32,
    /// The most steps of a plan that are taken before the next is made.
    stride: usize,
    keeps_habit: bool,
    /// When the gap is next measured, in the seeker's work.
    next_measure: usize,
}

pub(crate) struct Seeker {
    pub(super) walk: Walk,
    pub(super) random: fastrand::Rng,
    /// The work of all quests.
    pub(super) work: usize,
    habit: Habit,
    planner: Planner,
    merit: Merit,
    quest: Quest,
    /// With the meter that it is charged to.
    aim: Option<(Aim, Meter)>,
    /// By transition, the last quest that fired it.
    novelty: Vec<u32>,
    quests: u32,
    /// The work of the shortest quest.
    least_grant: usize,
}

impl Seeker {
    /// It tells when one of the `watched` predicates holds, whatever it is aiming at.
    pub(crate) fn new(
        net: &Net,
        watched: &[Formula],
        seed: u64,
        meter: &Meter,
    ) -> Result<Self, Stop> {
        let walk = Walk::new(net, watched, meter)?;
        Ok(Self {
            habit: Habit::new(&walk, meter)?,
            planner: Planner::new(&walk, meter)?,
            walk,
            random: fastrand::Rng::with_seed(seed),
            work: 0,
            merit: Merit::None,
            quest: Quest::default(),
            aim: None,
            novelty: meter.filled(net.transition_count(), 0)?,
            quests: 0,
            least_grant: 256 + size_of_net(net) / 2,
        })
    }

    pub(crate) fn holds(&self, watched: usize) -> bool {
        self.walk.tracker.holds(watched)
    }

    pub(crate) fn marking(&self) -> &[u64] {
        self.walk.tracker.marking()
    }

    /// The run to [`Self::marking`].
    pub(crate) fn steps(&self) -> Vec<TransitionId> {
        self.walk.steps()
    }

    pub(crate) fn work(&self) -> usize {
        self.work
    }

    pub(crate) fn needs_quest(&self) -> bool {
        self.work >= self.quest.end
    }

    pub(super) fn end_quest(&mut self) {
        self.quest.end = 0;
    }

    pub(crate) fn toss(&mut self) -> bool {
        self.random.bool()
    }

    /// Has later quests favour these firings, and gives the work of the shortest.
    pub(crate) fn follow(&mut self, firings: &[(TransitionId, u64)]) -> usize {
        self.habit.lead = vec![0; self.walk.net.transition_count()];
        self.least_grant = 256 + size_of_net(&self.walk.net) / 2;
        for &(transition, count) in firings {
            self.habit.lead[transition.index()] = count;
            // Many firings go in bursts.
            self.least_grant += 32 * count.isqrt().min(1 << 10) as usize;
        }
        self.end_quest();
        self.least_grant
    }

    /// Starts again from the initial marking, in a way that is chosen at random.
    pub(crate) fn begin_quest(
        &mut self,
        goal: Option<&Formula>,
        meter: &Meter,
    ) -> Result<(), Stop> {
        self.work += self.walk.rewind(0) + self.walk.net.transition_count() / 16;
        self.quests = self.quests.wrapping_add(1);
        if let Some((old, _)) = self.aim.take() {
            self.habit.release(&old);
        }
        let random = &mut self.random;
        if let Some(goal) = goal {
            let account = meter.scoped();
            let mut aim = Aim::new(&self.walk.net, goal, &account)?;
            aim.vary(random);
            self.work += 16 * aim.size() + aim.raisers.items().len();
            self.aim = Some((aim, account));
        }
        let aim = self.aim.as_ref().map(|aim| &aim.0);
        self.merit = match (aim, random.u8(..8)) {
            (None, 0..4) | (_, 0) => Merit::None,
            (None, _) => Merit::Novelty,
            (Some(aim), 1..4) if aim.is_deadlock() => Merit::None,
            (Some(aim), 4..) if !aim.is_deadlock() => Merit::Plan,
            (Some(_), _) => Merit::Gap,
        };
        // Quests of each length get about the same time in all, and longer ones join as it passes.
        let longest = (1 + self.work / self.least_grant / 8).ilog2();
        let scale = random.u64(..).trailing_zeros().min(longest);
        let grant = self.least_grant << (scale + if self.merit == Merit::Plan { 2 } else { 0 });
        self.quest = Quest {
            grant,
            bonus: 4 * grant + self.work / 8,
            end: self.work + grant,
            best: (u64::MAX, 0),
            record: u64::MAX,
            patience: 2 << random.u32(..6),
            stride: [2, 16, usize::MAX, usize::MAX][random.usize(..4)],
            keeps_habit: random.bool(),
            ..Quest::default()
        };
        self.habit.change(aim, random);
        self.planner.vary(random);
        self.begin_excursion();
        Ok(())
    }

    /// Makes one move or one plan, or turns back.
    #[inline]
    pub(crate) fn step(&mut self, meter: &Meter) -> Result<(), Stop> {
        let before = self.work;
        let goes_on = if self.quest.moves > 0 {
            self.wander(meter)?
        } else if let Some((transition, times)) = self.planner.steps.pop() {
            self.take_planned(transition, times, meter)?
        } else if self.merit == Merit::None {
            self.begin_excursion();
            true
        } else {
            self.quest.plans > 0 && self.plan()
        };
        if !goes_on {
            self.turn_back();
        }
        self.work += 1 + self.walk.tracker.take_work() + std::mem::take(&mut self.planner.work);
        meter.spend(self.work - before)
    }

    #[inline]
    fn wander(&mut self, meter: &Meter) -> Result<bool, Stop> {
        self.quest.moves -= 1;
        let Self {
            walk, random, work, ..
        } = self;
        if !self.habit.step(walk, random, work, meter)? {
            return Ok(false);
        }
        if self.merit == Merit::Novelty
            && let Some(last) = self.walk.last_transition()
            && std::mem::replace(&mut self.novelty[last], self.quests) != self.quests
        {
            self.score(self.quest.record - 1);
        }
        if let Some((aim, _)) = &mut self.aim
            && self.work >= self.quest.next_measure
        {
            let gap = aim.measure(&self.walk.tracker);
            self.habit.follow(aim, self.walk.tracker.marking());
            self.work += aim.size();
            // Measuring a large aim takes about half of the time.
            self.quest.next_measure = self.work + aim.size().saturating_sub(8);
            if self.merit == Merit::Gap {
                self.score(gap);
            }
        }
        Ok(true)
    }

    fn take_planned(&mut self, transition: u32, times: u64, meter: &Meter) -> Result<bool, Stop> {
        if self.walk.tracker.is_enabled(transition) {
            return self.walk.fire(transition, times, meter);
        }
        // Blaming every step after the first that fails would hide which one it was.
        if self.quest.failures > 0 && self.random.u8(..4) == 0 {
            self.planner.note_failure(transition);
        }
        Ok(true)
    }

    fn plan(&mut self) -> bool {
        self.quest.plans -= 1;
        let Some((aim, _)) = &mut self.aim else {
            return false;
        };
        let Some(length) = self.planner.plan(&self.walk, aim, &mut self.random) else {
            // The alternatives that were kept may be out of reach from the start.
            if self.walk.depth() == 0 {
                self.end_quest();
            }
            return false;
        };
        self.score(length);
        let steps = &mut self.planner.steps;
        let taken = if self.quest.plans > 0 {
            self.quest.stride
        } else {
            0
        };
        steps.drain(..steps.len().saturating_sub(taken));
        !steps.is_empty()
    }

    /// Takes the present run as the best, if it is. A lower score is better.
    #[inline]
    fn score(&mut self, score: u64) {
        let quest = &mut self.quest;
        if score < quest.best.0 {
            (quest.best, quest.failures) = ((score, self.walk.depth()), 0);
            quest.plans = quest.plans.max(2 * u32::from(self.merit == Merit::Plan));
        } else if score == quest.best.0 && self.random.u8(..4) == 0 {
            quest.best.1 = self.walk.depth();
        }
        if score < quest.record {
            let earned = (self.work + quest.grant)
                .saturating_sub(quest.end)
                .min(quest.bonus);
            (quest.record, quest.end, quest.bonus) =
                (score, quest.end + earned, quest.bonus - earned);
        }
    }

    fn turn_back(&mut self) {
        let quest = &mut self.quest;
        quest.failures += 1;
        if quest.failures > quest.patience {
            let depth = quest.best.1;
            let lost = 1 << self.random.u32(..=(2 * depth + 1).ilog2());
            (quest.best, quest.failures) = ((u64::MAX, depth.saturating_sub(lost)), 1);
        }
        self.work += self.walk.rewind(quest.best.1);
        self.planner.steps.clear();
        self.begin_excursion();
    }

    fn begin_excursion(&mut self) {
        let (quest, random) = (&mut self.quest, &mut self.random);
        if !quest.keeps_habit {
            self.habit
                .change(self.aim.as_ref().map(|aim| &aim.0), random);
        }
        let longest = (quest.grant / 16).ilog2().min(3 + quest.failures);
        (quest.moves, quest.plans) = match self.merit {
            Merit::None => (2 << random.u32(..=quest.grant.ilog2() - 2), 0),
            Merit::Novelty | Merit::Gap => (2 << random.u32(..=longest), 0),
            Merit::Plan if quest.failures == 0 => (0, 8),
            Merit::Plan => ((1 << random.u32(..=longest)) - 1, 2 << random.u32(..3)),
        };
    }
}
