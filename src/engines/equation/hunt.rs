//! Turns solutions of the state equation into a run, or shows that none of them is one.

use super::order::broken_lemma;
use super::query::{Firings, Query};
use super::system::System;
use crate::base::Meter;
use crate::engines::walks::Seeker;
use crate::logic::{Formula, Sum};
use crate::solve::{Side, Variable};
use crate::structure::schedule::schedule;
use crate::structure::size_of_net;
use crate::{Result, TransitionId};

/// Each lemma adds long rows to the system.
const MOST_LEMMAS: usize = 256;

pub(super) enum Finding {
    Unreachable,
    Reached(Vec<TransitionId>),
    Neither,
}

/// What a query has tried, beyond its first solution.
#[derive(Default)]
pub(super) struct Hunt {
    /// Whether the system has forgotten the solutions of earlier queries, which only add firings.
    is_afresh: bool,
    lemmas: usize,
    /// The solutions that were given up. They may have been runs, so then nothing can be proved.
    dropped: usize,
    chase: Option<Chase>,
    seeker: Option<Box<Seeker>>,
}

/// Walks that follow a solution loosely, since it may have to borrow tokens.
struct Chase {
    firings: Firings,
    /// The solution's marking, which says more than the goal does.
    marking: Formula,
    /// In the seeker's work.
    end: usize,
}

impl Query {
    /// `None` after a pause. It chases at most so many `solutions`.
    pub(super) fn find(
        &mut self,
        goal: &Formula,
        solutions: usize,
        system: &mut System,
        work: &mut usize,
        meter: &Meter,
    ) -> Result<Option<Finding>> {
        loop {
            if let Hunt {
                chase: Some(chase),
                seeker: Some(seeker),
                dropped,
                ..
            } = &mut self.hunt
            {
                match chase.advance(seeker, goal, work, &self.meter)? {
                    None => return Ok(None),
                    Some(true) => return Ok(Some(Finding::Reached(seeker.steps()))),
                    Some(false) if *dropped + 1 >= solutions => return Ok(Some(Finding::Neither)),
                    Some(false) => *dropped += 1,
                }
                let other = chase.another_way(*dropped);
                self.hunt.chase = None;
                self.require_one_of(&other)?;
            }
            let firings = match self.solution(system, work, meter)? {
                None => return Ok(None),
                Some(None) if self.hunt.dropped == 0 => return Ok(Some(Finding::Unreachable)),
                Some(None) => return Ok(Some(Finding::Neither)),
                Some(Some(firings)) => firings,
            };
            *work = work.saturating_sub(size_of_net(&system.net) / 8);
            if self.hunt.is_afresh
                && self.hunt.lemmas < MOST_LEMMAS.min(16 * solutions)
                && let Some(lemma) = broken_lemma(system, &firings, meter)?
            {
                self.hunt.lemmas += 1;
                self.require_one_of(&lemma)?;
            } else if let Some(steps) = schedule(&system.net, &firings, goal, meter)? {
                return Ok(Some(Finding::Reached(steps)));
            } else if !std::mem::replace(&mut self.hunt.is_afresh, true) {
                system.tableau.start_afresh(meter)?;
            } else {
                self.hunt.begin_chase(goal, firings, system, &self.meter)?;
            }
            if *work == 0 || meter.slice_is_over() {
                return Ok(None);
            }
        }
    }
}

impl Hunt {
    fn begin_chase(
        &mut self,
        goal: &Formula,
        firings: Firings,
        system: &System,
        meter: &Meter,
    ) -> Result<()> {
        let net = &system.net;
        let seeker = match &mut self.seeker {
            Some(seeker) => seeker,
            none => none.insert(Box::new(Seeker::new(
                net,
                std::slice::from_ref(goal),
                0,
                meter,
            )?)),
        };
        let changed = net.places().filter_map(|place| {
            let (tokens, sum) = (system.tokens(place).0, || Sum::of([place]));
            match (tokens - i128::from(net.initial_marking()[place.index()])).signum() {
                1 => Some(sum().at_least_wide(tokens)),
                -1 => Some(sum().at_most_wide(tokens)),
                _ => None,
            }
        });
        let pass = seeker.follow(&firings);
        self.chase = Some(Chase {
            firings,
            marking: Formula::all(changed),
            end: seeker.work() + 16 * pass * (2 + self.dropped),
        });
        Ok(())
    }
}

impl Chase {
    /// Whether the seeker is at the goal, unless the turn ends first.
    fn advance(
        &self,
        seeker: &mut Seeker,
        goal: &Formula,
        work: &mut usize,
        meter: &Meter,
    ) -> Result<Option<bool>> {
        while !seeker.holds(0) && seeker.work() < self.end {
            let before = seeker.work();
            if seeker.needs_quest() {
                let aim = if seeker.toss() { goal } else { &self.marking };
                seeker.begin_quest(Some(aim), meter)?;
            }
            seeker.step(meter)?;
            *work = work.saturating_sub(seeker.work() - before);
            if *work == 0 || meter.slice_is_over() {
                return Ok(None);
            }
        }
        Ok(Some(seeker.holds(0)))
    }

    /// That one of a few transitions fires at most half as often.
    fn another_way(&self, seed: usize) -> Vec<(Variable, Side, i64)> {
        let few = fastrand::Rng::with_seed(seed as u64).choose_multiple(&self.firings, 8);
        let halved = |&(transition, count): &(TransitionId, u64)| {
            (
                transition.index() as Variable,
                Side::Upper,
                (count / 2) as i64,
            )
        };
        few.into_iter().map(halved).collect()
    }
}
