//! How `EX` and `E U` spend their effort, and the check of a path that was found on trust.

use super::terms::{Term, TermId, Until};
use super::{LEAST_EFFORT, LocalSearch};
use crate::base::Stop;
use crate::{Result, TransitionId};

/// A state of a path, and the step that leaves it.
pub(super) type Step = (u32, TransitionId);

/// What a search does in a state where it takes another search to tell if the path may go on.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Caution {
    /// Goes on, and looks only once the whole path is found.
    Trusts,
    /// Looks at once.
    Checks,
    /// Goes elsewhere.
    Avoids,
}

impl Caution {
    pub(super) fn any(random: &mut fastrand::Rng) -> Self {
        [Self::Trusts, Self::Trusts, Self::Checks, Self::Avoids][random.usize(..4)]
    }
}

/// How many earlier terms [`LocalSearch::carry`] looks at.
const CARRIED: usize = 32;

impl LocalSearch {
    /// Efforts that grow eightfold and fit in `limit` together, so that an easy answer costs little.
    pub(super) fn stages(&self, limit: u64) -> impl Iterator<Item = u64> + use<> {
        let left = self.left(limit);
        let count = (left / (4 * LEAST_EFFORT)).max(1).ilog2() / 3;
        (0..=count).rev().map(move |stage| left >> (3 * stage))
    }

    pub(super) fn next(
        &mut self,
        term: TermId,
        inner: TermId,
        state: u32,
        limit: u64,
    ) -> Result<Option<bool>> {
        let Some(first) = self.cursor.any_enabled() else {
            return Ok(Some(false));
        };
        // One step often does, and is much cheaper than the list of all.
        if self.step_shows(term, inner, (state, first), None)? == Some(true) {
            return Ok(Some(true));
        }
        let mut open = self.cursor.enabled().to_vec();
        self.cursor.random.shuffle(&mut open);
        // A look at each successor is worth going somewhat past the limit.
        let last_look = limit + 2 * self.left(limit) + 8 * LEAST_EFFORT;
        for parts in [None, Some(4 * self.any_parts()), Some(self.any_parts() / 2)] {
            for position in (0..open.len()).rev() {
                if !self.has_effort(parts.map_or(last_look, |_| limit))? {
                    return Ok(None);
                }
                // The first search of a successor leaves most of the effort for the second.
                let share = parts.map(|parts| match parts > 4 {
                    true => self.share(limit, parts.min(2 * position as u64 + 2)),
                    false => self.share(limit, parts.min(position as u64 + 1)),
                });
                match self.step_shows(term, inner, (state, open[position]), share)? {
                    Some(true) => return Ok(Some(true)),
                    Some(false) => drop(open.swap_remove(position)),
                    None => {}
                }
            }
        }
        Ok(open.is_empty().then_some(false))
    }

    /// The value of `inner` after the step: at a glance, or within a `limit`.
    fn step_shows(
        &mut self,
        term: TermId,
        inner: TermId,
        (state, transition): Step,
        limit: Option<u64>,
    ) -> Result<Option<bool>> {
        self.fire(transition)?;
        let found = match limit {
            Some(limit) => self.value_here(inner, limit)?,
            None => self.glance(inner, None),
        };
        if found == Some(true) {
            let next = self.here()?;
            self.link(term, &[(state, transition)], next)?;
        }
        self.cursor.undo();
        Ok(found)
    }

    /// Walks find paths, and sweeps find that there is none.
    pub(super) fn until(
        &mut self,
        term: TermId,
        until: &Until,
        state: u32,
        limit: u64,
    ) -> Result<Option<bool>> {
        if self.is_dead(state) {
            return self.value(until.goal, state, limit);
        }
        // The first sweep is a broad one, so that a goal nearby gets a short witness.
        if !self.records[term].has_searched
            && let Some(holds) = self.sweep(term, until, state, self.share(limit, 2))?
        {
            return Ok(Some(holds));
        }
        for effort in self.stages(limit) {
            let stop = limit.min(self.cursor.work + effort);
            if self.value(until.goal, state, self.share(stop, 8))? == Some(true) {
                return Ok(Some(true));
            }
            if let Some(hold) = until.hold
                && self.value(hold, state, self.share(stop, 6))? == Some(false)
            {
                return self.value(until.goal, state, limit);
            }
            let walks_first = self.records[term].lucky_walk.is_some();
            if walks_first && self.walks(term, until, state, self.share(stop, 2))? {
                return Ok(Some(true));
            }
            if self.is_doomed(term, until.goal, state, self.share(stop, 6))? {
                return Ok(Some(false));
            }
            let parts = if walks_first { 2 } else { 3 };
            if let Some(holds) = self.sweep(term, until, state, self.share(stop, parts))? {
                self.records[term].lucky_walk = None;
                return Ok(Some(holds));
            }
            if self.walks(term, until, state, stop)? {
                return Ok(Some(true));
            }
        }
        Ok(None)
    }

    /// Notes that the term holds along `path`, which leads to `end`.
    pub(super) fn link(&mut self, term: TermId, path: &[Step], mut end: u32) -> Result<(), Stop> {
        for &(state, transition) in path.iter().rev() {
            let leap = [(transition, 1)];
            self.labels.link((term, state), &leap, end, &self.meter)?;
            end = state;
        }
        self.cursor.work += 4 * path.len() as u64;
        Ok(())
    }

    /// The last position of a path to `end` at which `hold` is not shown, and its value there.
    pub(super) fn weak_point(
        &mut self,
        hold: TermId,
        path: &[Step],
        mut end: u32,
        limit: u64,
    ) -> Result<Option<(usize, Option<bool>)>> {
        if self.terms.is_predicate(hold) {
            return Ok(None);
        }
        let onwards = path.iter().skip(1).map(|step| step.0).chain([end]);
        for (&(state, _), next) in path.iter().zip(onwards) {
            self.carry_forward(hold, state, next)?;
        }
        for (position, &step) in path.iter().enumerate().rev() {
            self.cursor.pay(&self.meter)?;
            self.carry(hold, step, end)?;
            match self.value(hold, step.0, self.share(limit, 2))? {
                Some(true) => end = step.0,
                value => return Ok(Some((position, value))),
            }
        }
        Ok(None)
    }

    /// What is out of reach in one state is so in the next.
    fn carry_forward(&mut self, last: TermId, state: u32, next: u32) -> Result<(), Stop> {
        self.cursor.work += 2;
        for term in last.saturating_sub(CARRIED)..=last {
            if let Term::Until(Until { hold: None, .. }) = self.terms.term(term)
                && self.known(term, state) == Some(false)
            {
                self.learn(term, next, false)?;
            }
        }
        Ok(())
    }

    /// Lengthens by one step the known paths from `next`, for the terms up to `last`.
    fn carry(&mut self, last: TermId, step: Step, next: u32) -> Result<(), Stop> {
        self.go_to(step.0);
        self.cursor.work += 4;
        for term in last.saturating_sub(CARRIED)..=last {
            let (onwards, hold) = match *self.terms.term(term) {
                Term::Next(inner) => (inner, None),
                Term::Until(Until { hold, .. }) => (term, hold),
                Term::Always(hold) => (term, Some(hold)),
                Term::Predicate(_) | Term::Not(_) | Term::All(_) => continue,
            };
            if self.known(onwards, next) == Some(true)
                && hold.is_none_or(|hold| self.glance(hold, Some(step.0)) == Some(true))
            {
                self.link(term, &[step], next)?;
            }
        }
        Ok(())
    }

    /// Takes a path of `E U` to `end`, where the term holds, and gives whether all of it is good.
    pub(super) fn confirm(
        &mut self,
        term: TermId,
        hold: Option<TermId>,
        (path, end): (&[Step], u32),
        limit: u64,
    ) -> Result<bool> {
        self.learn(term, end, true)?;
        let weak = match hold {
            Some(hold) => self.weak_point(hold, path, end, limit)?,
            None => None,
        };
        self.link(term, &path[weak.map_or(0, |weak| weak.0 + 1)..], end)?;
        Ok(weak.is_none())
    }
}
