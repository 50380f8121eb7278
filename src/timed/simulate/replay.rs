//! Repeating the events of a saved trace, as far as the rules allow them.

use super::run::{Event, Simulation};
use super::state::ticks_f64;
use crate::timed::model::Rank;
use crate::{Error, Result, TransitionId};

/// Saved times are rounded to floating point, and by a spreadsheet perhaps to fewer digits.
const TOLERANCE: f64 = 1e-9;

fn is_close(left: f64, right: f64) -> bool {
    (left - right).abs() <= TOLERANCE * left.abs().max(right.abs())
}

fn is_clearly_before(early: u128, late: u128) -> bool {
    early < late && !is_close(ticks_f64(early), ticks_f64(late))
}

impl Simulation {
    /// Makes `wanted` the next event if the rules allow that, and gives it with its own time.
    pub(super) fn repeat(&mut self, wanted: Event) -> Result<Event> {
        let rank = self.plan.model.ranks[wanted.transition.index()];
        let races = self
            .state
            .race
            .as_ref()
            .is_some_and(|race| race.takes_part(rank));
        let time = self.plan.ticks(wanted.time) as u128;
        while self.unreported.is_empty() && self.state.ready.is_empty() {
            self.state.renew(&self.plan.model, None)?;
            match self.state.next_fixed() {
                Some(due) if (!races || is_clearly_before(due, time)) && !self.is_overdue(due) => {
                    self.wait::<true>(due)?
                }
                _ => break,
            }
        }
        if races && self.unreported.is_empty() {
            self.end_delay(rank, time)?;
        }
        if self.unreported.is_empty() && self.state.ready.contains(rank) && !self.is_outranked(rank)
        {
            self.start::<true>(rank)?;
        }
        let happened = self
            .unreported
            .pop_front()
            .map(|(kind, rank)| self.event(kind, rank));
        let agrees = |event: &Event| {
            is_close(event.time, wanted.time)
                && Event {
                    time: wanted.time,
                    ..*event
                } == wanted
        };
        happened
            .filter(agrees)
            .ok_or_else(|| self.impossible(wanted.transition, wanted.time))
    }

    /// Whether some random delay must have ended before `time`.
    fn is_overdue(&mut self, time: u128) -> bool {
        let last = self.state.race.as_mut().and_then(|race| race.first_end());
        last.is_some_and(|last| is_clearly_before(last, time))
    }

    fn is_outranked(&self, rank: Rank) -> bool {
        let level = |rank: Rank| self.plan.model.net.priority(self.plan.model.rules[rank].id);
        self.state
            .ready
            .foremost()
            .next()
            .is_some_and(|first| level(first) > level(rank))
    }

    /// Makes the transition ready at `time`, if its random delay can end then.
    fn end_delay(&mut self, rank: Rank, time: u128) -> Result<()> {
        if self.state.ready.contains(rank) || self.is_outranked(rank) {
            return Ok(());
        }
        self.state.renew(&self.plan.model, None)?;
        let earliest = self
            .state
            .race
            .as_ref()
            .and_then(|race| race.earliest(rank));
        let is_late = !self.state.ready.is_empty() && is_clearly_before(self.state.now, time);
        if let Some(earliest) = earliest.filter(|&earliest| !is_clearly_before(time, earliest))
            && !is_late
            && !self.is_overdue(time)
        {
            // A constant delay keeps its exact length, so that what ended together does so again.
            self.pass_to(if time.abs_diff(earliest) <= time >> 50 {
                earliest
            } else {
                time
            });
            self.state.ready.insert(rank);
        }
        Ok(())
    }

    /// Checks that nothing had to happen before `end`.
    pub(super) fn repeat_stop(&mut self, end: f64) -> Result<f64> {
        let milliseconds = |run: &Self, ticks: u128| run.plan.milliseconds(ticks as f64);
        if self.state.ready.is_empty() {
            self.state.renew(&self.plan.model, None)?;
        }
        let now = milliseconds(self, self.state.now);
        let next = match self.state.ready.is_empty() {
            true => self
                .state
                .next_due()
                .map_or(f64::INFINITY, |due| milliseconds(self, due)),
            false => milliseconds(self, self.state.now + u128::from(self.plan.model.by_steps)),
        };
        match end.clamp(now, next.max(now)) {
            possible if is_close(possible, end) && self.unreported.is_empty() => Ok(possible),
            _ => Err(Error::invalid(format!(
                "the run cannot stop at time {end} after the events above"
            ))),
        }
    }

    fn impossible(&self, transition: TransitionId, time: f64) -> Error {
        let name = self.plan.model.net.transition_name(transition);
        Error::invalid(format!(
            "transition `{name}` cannot do this at time {time}: is the trace of this net, with these constants?"
        ))
    }
}
