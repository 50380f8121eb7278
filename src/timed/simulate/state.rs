//! The state of one run, with the sums that its statistics come from.

use std::sync::Arc;

use super::EventKind;
use super::agenda::{Agenda, Entry};
use super::race::{Laws, Race};
use super::ready::Ready;
use crate::Result;
use crate::timed::model::{Model, Rank};
use crate::timed::rules::Store;

/// Up to this many firings that end together, looking at a place twice is cheaper than avoiding it.
const FEW: usize = 32;

/// The integral over time of a count.
#[derive(Clone, Copy, Default)]
struct Area {
    until: f64,
    sum: f64,
}

impl Area {
    #[inline]
    fn extend(&mut self, count: u64, now: f64) {
        *self = Self {
            until: now,
            sum: self.sum + count as i64 as f64 * (now - self.until),
        };
    }
}

#[derive(Clone, Copy, Default)]
pub(super) struct Activity {
    pub(super) starts: u64,
    measured_starts: u64,
    /// Its firings in progress, or the servers that wait out its delay.
    pub(super) in_progress: u64,
    busy: Area,
}

/// What one run measured, per millisecond or step.
#[derive(Default)]
pub(super) struct Sample {
    /// Not a number if it is unknown.
    pub(super) throughputs: Vec<f64>,
    pub(super) utilisations: Vec<f64>,
    pub(super) tokens: Vec<f64>,
    pub(super) probabilities: Vec<f64>,
    /// For each place that is watched, numbers of tokens with their shares of the time.
    pub(super) distributions: Vec<Vec<(u64, f64)>>,
}

#[derive(Clone)]
pub(super) struct State {
    /// In ticks.
    pub(super) now: u128,
    /// The ticks since the end of the warm-up, or 0.
    pub(super) measured: f64,
    warm_up: f64,
    pub(super) counters: Vec<u64>,
    areas: Vec<Area>,
    pub(super) values: Vec<i64>,
    pub(super) ready: Ready,
    /// By rank: odd while it is enabled.
    stamps: Vec<u64>,
    clocks: Agenda,
    pub(super) firings: Agenda,
    pub(super) race: Option<Box<Race>>,
    /// By rank.
    pub(super) activities: Vec<Activity>,
    ended: Vec<Rank>,
}

impl State {
    /// About what a run and its statistics take, apart from the firings in progress.
    pub(super) fn bytes(model: &Model) -> usize {
        512 * model.rules.len() + 128 * model.counters
    }

    /// `warm_up` is in ticks.
    pub(super) fn new(model: &Model, laws: Option<&Arc<Laws>>, warm_up: f64) -> Result<Self> {
        let unit = 1_u128.checked_shl(model.grain).unwrap_or(u128::MAX);
        let ticks = move |time: u64| unit.saturating_mul(time.into());
        let mut state = Self {
            now: 0,
            measured: 0.0,
            warm_up,
            counters: vec![0; model.counters],
            areas: vec![Area::default(); model.counters],
            values: model.net.initial_values().to_vec(),
            ready: Ready::new(model),
            stamps: vec![0; model.rules.len()],
            clocks: Agenda::new(model.rules.iter().map(|rule| ticks(rule.enabling))),
            firings: Agenda::new(model.rules.iter().map(|rule| ticks(rule.firing))),
            race: laws.map(|laws| Race::new(laws).into()),
            activities: vec![Activity::default(); model.rules.len()],
            ended: Vec::new(),
        };
        model.initialise(&mut state).map(|()| state)
    }

    pub(super) fn move_to(&mut self, now: u128) {
        self.now = now;
        self.measured = (ticks_f64(self.now) - self.warm_up).max(0.0);
    }

    /// Draws the transition that starts next, if any is ready.
    #[inline]
    pub(super) fn choose(
        &mut self,
        model: &Model,
        random: &mut fastrand::Rng,
    ) -> Result<Option<Rank>> {
        match &mut self.race {
            Some(race) if !model.has_weights => race.choose(
                model,
                self.ready.foremost(),
                &self.counters[..model.net.place_count()],
                random,
            ),
            _ => Ok(self.ready.draw(random)),
        }
    }

    /// Brings the random delays up to date, as is needed before time passes.
    #[inline]
    pub(super) fn renew(
        &mut self,
        model: &Model,
        mut random: Option<&mut fastrand::Rng>,
    ) -> Result<()> {
        let Some(race) = &mut self.race else {
            return Ok(());
        };
        while let Some(rank) = race.next_touched() {
            let marking =
                (self.stamps[rank] % 2 == 1).then(|| &self.counters[..model.net.place_count()]);
            let activity = &mut self.activities[rank];
            activity.busy.extend(activity.in_progress, self.measured);
            activity.in_progress =
                race.renew(model, rank, marking, self.now, random.as_deref_mut())?;
        }
        Ok(())
    }

    /// Starts a ready transition. By steps, a tick passes first.
    #[inline]
    pub(super) fn start(&mut self, model: &Model, rank: Rank) -> Result<EventKind> {
        if model.by_steps {
            self.move_to(self.now + 1);
        }
        model.start(self, rank)?;
        let activity = &mut self.activities[rank];
        activity.starts += 1;
        activity.measured_starts += u64::from(self.measured > 0.0 || self.warm_up == 0.0);
        if model.rules[rank].is_atomic {
            return Ok(EventKind::Fire);
        }
        activity.busy.extend(activity.in_progress, self.measured);
        activity.in_progress += 1;
        self.firings.add(self.now, rank, 0);
        Ok(EventKind::Start)
    }

    /// When a firing or a random delay next ends, or a clock runs out.
    #[inline]
    pub(super) fn next_due(&mut self) -> Option<u128> {
        let raced = self.race.as_mut().and_then(|race| race.first_end());
        self.next_fixed().into_iter().chain(raced).min()
    }

    /// When a firing next ends or a clock runs out.
    #[inline]
    pub(super) fn next_fixed(&mut self) -> Option<u128> {
        while self
            .clocks
            .take_if(|entry| entry.stamp != self.stamps[entry.rank])
            .is_some()
        {}
        let firsts = self.clocks.first().into_iter().chain(self.firings.first());
        firsts.map(|entry| entry.due).min()
    }

    /// Ends what is `due`, and gives the firings among that to `report`.
    #[inline]
    pub(super) fn end_due(
        &mut self,
        model: &Model,
        due: u128,
        mut report: impl FnMut(Rank),
    ) -> Result<()> {
        while let Some(Entry { rank, stamp, .. }) = self.clocks.take_if(|entry| entry.due == due) {
            if stamp == self.stamps[rank] {
                self.ready.insert(rank);
            }
        }
        while let Some(rank) = self.race.as_mut().and_then(|race| race.take_ended(due)) {
            self.ready.insert(rank);
        }
        while let Some(Entry { rank, .. }) = self.firings.take_if(|entry| entry.due == due) {
            let activity = &mut self.activities[rank];
            activity.busy.extend(activity.in_progress, self.measured);
            activity.in_progress -= 1;
            model.end(self, rank, 1)?;
            self.ended.push(rank);
            report(rank);
        }
        if self.ended.len() > FEW {
            let ended = std::mem::take(&mut self.ended);
            return model.settle_all(self, ended.into_iter().rev());
        }
        while let Some(rank) = self.ended.pop() {
            model.settle(self, rank)?;
        }
        Ok(())
    }

    /// The means from the warm-up to `end`, in ticks. `None` if that is no time.
    pub(super) fn sample(&self, model: &Model, end: f64) -> Option<Sample> {
        let span = Some(end - self.warm_up).filter(|&span| span > 0.0)?;
        let mean = |mut area: Area, count| {
            area.extend(count, span);
            area.sum / span
        };
        let activities = || model.ranks.iter().map(|&rank| &self.activities[rank]);
        let milliseconds = span * model.tick.to_f64().value();
        let places = self
            .areas
            .iter()
            .zip(&self.counters)
            .take(model.net.place_count());
        Some(Sample {
            throughputs: activities()
                .map(|activity| activity.measured_starts as f64 / milliseconds)
                .collect(),
            utilisations: activities()
                .map(|activity| mean(activity.busy, activity.in_progress))
                .collect(),
            tokens: places.map(|(&area, &tokens)| mean(area, tokens)).collect(),
            ..Sample::default()
        })
    }
}

/// The conversion from one word is a single instruction.
#[inline]
pub(super) fn ticks_f64(ticks: u128) -> f64 {
    i64::try_from(ticks).map_or_else(|_| ticks as f64, |word| word as f64)
}

impl Store for State {
    #[inline]
    fn count(&self, counter: usize) -> u64 {
        self.counters[counter]
    }

    #[inline]
    fn set_count(&mut self, counter: usize, count: u64) {
        let before = std::mem::replace(&mut self.counters[counter], count);
        self.areas[counter].extend(before, self.measured);
        if let Some(race) = &mut self.race {
            race.notice(counter);
        }
    }

    #[inline]
    fn values(&mut self) -> &mut [i64] {
        &mut self.values
    }

    #[inline]
    fn is_enabled(&self, rank: Rank) -> bool {
        self.stamps[rank] % 2 == 1
    }

    #[inline]
    fn enable(&mut self, rank: Rank) {
        self.stamps[rank] += 1;
        if self.race.as_mut().is_some_and(|race| race.void(rank)) {
            return;
        }
        if self.clocks.delay(rank) == 0 {
            return self.ready.insert(rank);
        }
        // Long time-outs that keep being stopped would otherwise pile up.
        if self.clocks.len > 2 * self.stamps.len() + 64 {
            self.clocks
                .retain(|entry| entry.stamp == self.stamps[entry.rank]);
        }
        self.clocks.add(self.now, rank, self.stamps[rank]);
    }

    #[inline]
    fn disable(&mut self, rank: Rank) {
        self.stamps[rank] += 1;
        self.ready.remove(rank);
        if let Some(race) = &mut self.race {
            race.void(rank);
        }
    }
}
