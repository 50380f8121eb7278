//! One run, event by event.

use std::collections::VecDeque;
use std::sync::Arc;

use super::race::Laws;
use super::state::{State, ticks_f64};
use super::watch::Watch;
use crate::base::{Meter, Stop};
use crate::logic::Formula;
use crate::timed::model::{Model, Rank};
use crate::timed::performance::no_time_passes;
use crate::{Error, Fraction, PlaceId, Result, TransitionId};

/// The last starts that are kept for the trace of an error.
const REMEMBERED: usize = 1024;
/// Times that pass 128 bits stay there, so a run must end well short of that.
const LAST_TICK: u128 = 1 << 127;

/// What an [`Event`] does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum EventKind {
    /// A transition takes its inputs and runs its action.
    Start,
    /// A firing ends, and its outputs appear.
    End,
    /// A transition does both in one step, as it has a random delay, is immediate, or is in a net
    /// without times.
    Fire,
}

/// Something that happens in a run.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Event {
    /// The milliseconds since the run began, or in a net without times the number of the step.
    pub time: f64,
    /// What happens.
    pub kind: EventKind,
    /// The transition that it happens to.
    pub transition: TransitionId,
}

/// Why a run is over.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Ending {
    /// Nothing is enabled or in progress.
    Dead,
    /// Its time is up.
    Time,
    /// It has started the firings that it was allowed.
    Firings,
    /// Its condition holds.
    Condition,
    /// The budget ended.
    Stopped(Stop),
}

/// A [`Simulator`](super::Simulator)'s options in the terms of its model.
pub(super) struct Plan {
    pub(super) model: Model,
    /// A tick is the first divided by the second, which rounds better than one factor.
    pub(super) tick: (f64, f64),
    pub(super) warm_up: f64,
    /// The last tick at which anything happens, and the end in ticks.
    pub(super) horizon: Option<(u128, f64)>,
    /// A run that starts this many firings at one instant is taken to be in a cycle without time.
    pub(super) instant_limit: u64,
    pub(super) firings: u64,
    pub(super) firings_of: Option<(Rank, u64)>,
    pub(super) condition: Option<Formula>,
    /// If the net is stochastic.
    pub(super) laws: Option<Arc<Laws>>,
    pub(super) predicates: Vec<Formula>,
    pub(super) distributions: Vec<PlaceId>,
    /// Whether the measures are those of the last instant.
    pub(super) is_instant: bool,
}

/// A run in progress. A clone goes on in the same way.
#[derive(Clone)]
pub struct Simulation {
    pub(super) plan: Arc<Plan>,
    pub(super) state: State,
    pub(super) random: fastrand::Rng,
    pub(super) watch: Watch,
    /// Events that have happened, and that [`Self::step`] has yet to give.
    pub(super) unreported: VecDeque<(EventKind, Rank)>,
    ending: Option<Ending>,
    failure: Option<Error>,
    pub(super) starts: u64,
    /// The starts before the present instant.
    earlier_starts: u64,
    latest: Vec<TransitionId>,
    /// The steps that the meter has not been told of.
    unpaid: usize,
}

impl Simulation {
    pub(super) fn new(plan: &Arc<Plan>, random: fastrand::Rng) -> Result<Self> {
        Ok(Self {
            plan: Arc::clone(plan),
            state: State::new(&plan.model, plan.laws.as_ref(), plan.warm_up)?,
            random,
            watch: Watch::new(plan),
            unreported: VecDeque::new(),
            ending: None,
            failure: None,
            starts: 0,
            earlier_starts: 0,
            latest: vec![TransitionId::new(0); REMEMBERED],
            unpaid: 0,
        })
    }

    /// The next event, or `None` once the run is over.
    ///
    /// Firings that end at one time end together: the marking shows all of them from the first of
    /// their events on. After an error the run cannot go on.
    pub fn step(&mut self) -> Result<Option<Event>> {
        self.failure.clone().map_or(Ok(()), Err)?;
        while self.unreported.is_empty() && self.ending.is_none() {
            self.advance::<true>()?;
        }
        Ok(self
            .unreported
            .pop_front()
            .map(|(kind, rank)| self.event(kind, rank)))
    }

    /// The exact time of the last event, in milliseconds or steps.
    pub fn time(&self) -> Fraction {
        self.plan.model.milliseconds(self.state.now)
    }

    /// The tokens in each place. Those that firings in progress have taken are in none.
    pub fn marking(&self) -> &[u64] {
        &self.state.counters[..self.plan.model.net.place_count()]
    }

    /// The values of the net's variables.
    pub fn values(&self) -> &[i64] {
        &self.state.values
    }

    /// Why the run is over, once [`Self::step`] has given `None`.
    pub fn ending(&self) -> Option<Ending> {
        self.ending
    }

    pub(super) fn event(&self, kind: EventKind, rank: Rank) -> Event {
        let time = self.plan.milliseconds(ticks_f64(self.state.now));
        Event {
            time,
            kind,
            transition: self.plan.model.rules[rank].id,
        }
    }

    /// Runs to the end, giving each event to `observe` if `REPORT` is set.
    pub(super) fn finish<const REPORT: bool>(
        &mut self,
        meter: &Meter,
        mut observe: impl FnMut(&Self, Event) -> Result<()>,
    ) -> Result<()> {
        let mut charged = 0;
        let tested = self.plan.predicates.iter().chain(&self.plan.condition);
        let each_event =
            1 + tested.map(Formula::size).sum::<usize>() + self.plan.distributions.len();
        while self.ending.is_none() {
            // Each firing in progress is an entry of a queue that grows by doubling.
            let more = (64 * (self.state.firings.len + self.watch.entries)).saturating_sub(charged);
            let allowed = meter
                .spend(each_event + std::mem::take(&mut self.unpaid))
                .and_then(|()| if more > 0 { meter.charge(more) } else { Ok(()) });
            if let Err(stop) = allowed.and_then(|()| meter.count("firings", self.starts)) {
                self.ending = Some(Ending::Stopped(stop));
                break;
            }
            charged += more;
            self.advance::<REPORT>()?;
            while let Some((kind, rank)) = self.unreported.pop_front() {
                observe(self, self.event(kind, rank))?;
            }
        }
        meter.release(charged);
        Ok(())
    }

    /// Accounts for the last event of a run that is replayed.
    pub(super) fn pay(&mut self, meter: &Meter) -> Result<(), Stop> {
        meter.spend(2 + std::mem::take(&mut self.unpaid))
    }

    /// Takes one edge of the timed graph, or ends the run.
    #[inline]
    fn advance<const REPORT: bool>(&mut self) -> Result<()> {
        self.ending = self.met_condition();
        if self.ending.is_some() {
            return Ok(());
        }
        self.ending = self
            .take_edge::<REPORT>()
            .map_err(|error| self.fail(error))?;
        Ok(())
    }

    /// Starts a transition or lets time pass, unless the run ends for the reason that it gives.
    #[inline]
    pub(super) fn take_edge<const REPORT: bool>(&mut self) -> Result<Option<Ending>> {
        let Plan { model, horizon, .. } = &*self.plan;
        let is_past = |time| horizon.is_some_and(|(last, _)| time > last);
        if let Some(rank) = self.state.choose(model, &mut self.random)? {
            if model.by_steps && is_past(self.state.now + 1) {
                return Ok(Some(Ending::Time));
            }
            return self.start::<REPORT>(rank).map(|()| None);
        }
        self.state.renew(model, Some(&mut self.random))?;
        match self.state.next_due() {
            Some(due) if is_past(due) => Ok(Some(Ending::Time)),
            Some(LAST_TICK..) => Err(Error::too_large("the run's time would pass 10¹⁸ ms")),
            Some(due) => self.wait::<REPORT>(due).map(|()| None),
            None => Ok(Some(Ending::Dead)),
        }
    }

    #[inline]
    fn met_condition(&self) -> Option<Ending> {
        let Plan {
            model,
            firings,
            firings_of,
            condition,
            ..
        } = &*self.plan;
        let has_fired = |(rank, count): (Rank, u64)| self.state.activities[rank].starts >= count;
        if condition
            .as_ref()
            .is_some_and(|condition| self.state.satisfies(&model.net, condition))
        {
            return Some(Ending::Condition);
        }
        (self.starts >= *firings || firings_of.is_some_and(has_fired)).then_some(Ending::Firings)
    }

    #[inline]
    pub(super) fn start<const REPORT: bool>(&mut self, rank: Rank) -> Result<()> {
        let model = &self.plan.model;
        if !model.by_steps && self.starts - self.earlier_starts >= self.plan.instant_limit {
            return Err(no_time_passes(&model.net, self.latest.iter().copied()));
        }
        if model.by_steps {
            self.watch
                .note(&self.plan, &self.state, || ticks_f64(self.state.now + 1));
        }
        let kind = self.state.start(model, rank)?;
        self.latest[self.starts as usize % REMEMBERED] = model.rules[rank].id;
        self.starts += 1;
        self.unpaid = model.rules[rank].cost;
        if REPORT {
            self.unreported.push_back((kind, rank));
        }
        Ok(())
    }

    /// Lets time pass, and ends nothing.
    #[inline]
    pub(super) fn pass_to(&mut self, time: u128) {
        if time > self.state.now {
            self.earlier_starts = self.starts;
            self.watch.note(&self.plan, &self.state, || ticks_f64(time));
            self.state.move_to(time);
        }
    }

    #[inline]
    pub(super) fn wait<const REPORT: bool>(&mut self, due: u128) -> Result<()> {
        self.pass_to(due);
        self.state.end_due(&self.plan.model, due, |rank| {
            if REPORT {
                self.unreported.push_back((EventKind::End, rank));
            }
        })
    }

    /// Says when the error came about and, if the run is short, by which starts.
    #[cold]
    fn fail(&mut self, cause: Error) -> Error {
        let (time, starts) = (self.time_text(), self.starts);
        let mut error = Error::new(
            cause.kind(),
            format!("{cause} (at time {time}, after {starts} firings)"),
        );
        if let Some(place) = cause.place() {
            error = error.with_place(place);
        }
        if let Some(trace) = usize::try_from(starts)
            .ok()
            .and_then(|starts| self.latest.get(..starts))
        {
            error = error.with_trace(trace.to_vec());
        }
        self.failure.insert(error).clone()
    }

    /// In ticks. A run that dies before its horizon keeps its marking until then.
    pub(super) fn end(&self) -> f64 {
        match (self.ending, self.plan.horizon) {
            (Some(Ending::Dead | Ending::Time), Some((_, end))) => end,
            _ => ticks_f64(self.state.now),
        }
    }

    pub(super) fn time_text(&self) -> String {
        match self.plan.laws {
            Some(_) => self
                .plan
                .milliseconds(ticks_f64(self.state.now))
                .to_string(),
            None => self.time().to_decimal(),
        }
    }

    /// Looks ahead, since a run that was ended in a cycle without time has meaningless rates.
    pub(super) fn check_time_passes(&self, meter: &Meter) -> Result<()> {
        meter.expect(State::bytes(&self.plan.model) + 64 * self.state.firings.len)?;
        let (mut ahead, now) = (self.clone(), self.state.now);
        let mut outcome = Ok(());
        while outcome.is_ok() && ahead.state.now == now {
            ahead.pay(meter)?;
            outcome = match ahead.take_edge::<false>() {
                Ok(Some(_)) => break,
                taken => taken.map(drop),
            };
        }
        // Any other fault lies past the end of the run.
        if ahead.starts - ahead.earlier_starts >= self.plan.instant_limit {
            outcome
        } else {
            Ok(())
        }
    }
}

impl Plan {
    pub(super) fn milliseconds(&self, ticks: f64) -> f64 {
        ticks * self.tick.0 / self.tick.1
    }

    pub(super) fn ticks(&self, milliseconds: f64) -> f64 {
        milliseconds * self.tick.1 / self.tick.0
    }
}

impl std::fmt::Debug for Simulation {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Simulation")
            .field("time", &self.time())
            .field("marking", &self.marking())
            .field("ending", &self.ending)
            .finish_non_exhaustive()
    }
}
