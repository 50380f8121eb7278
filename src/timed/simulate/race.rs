//! The random delays of a run, each of which races the others to its end.
//!
//! Firings only note which delays they may have touched. Those are drawn, or drawn anew, once time
//! is about to pass, so that a vanishing marking costs no draw.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::sync::Arc;

use foldhash::HashMap;
use smallvec::SmallVec;

use super::sampler::{Sampler, exponential};
use crate::base::Lists;
use crate::net::{Delay, Distribution, Servers};
use crate::timed::model::{Model, Rank};
use crate::{PlaceId, Result};

/// The rates that are remembered. Past this they are all forgotten.
const MOST_REMEMBERED: usize = 1 << 14;

/// The rate of one server, or a weight.
enum Number {
    Constant(f64),
    Reading(Vec<PlaceId>),
}

enum Law {
    /// It is immediate, or has fixed times.
    None,
    Exponential(Servers),
    /// In ticks, so that delays which should end together do.
    Constant(u128),
    Drawn(Sampler),
}

/// What all runs of a model share.
pub(super) struct Laws {
    /// By rank.
    all: Vec<(Law, Number)>,
    /// By place, the ranks whose rate it can change while they stay enabled.
    watchers: Lists<Rank>,
    /// The ticks of a millisecond.
    per_unit: f64,
    whole_unit: u128,
}

impl Laws {
    pub(super) fn new(model: &Model) -> Self {
        let (net, mut watchers) = (&model.net, Vec::new());
        let ticks = |time: &crate::Fraction| {
            u128::try_from((&time.0 / &model.tick).floor()).unwrap_or(u128::MAX)
        };
        let law = |(rank, rule): (Rank, &crate::timed::model::Rule)| {
            let Some(delay) = net.delay(rule.id) else {
                return (Law::None, Number::Constant(net.frequency(rule.id).to_f64()));
            };
            let (number, places) = (delay.number().0.constant(), delay.number().0.places());
            let law = match delay {
                Delay::Immediate { .. } => Law::None,
                Delay::Exponential { servers, .. } => {
                    let inputs = net.inputs(rule.id).iter().map(|arc| arc.place);
                    let watched = inputs
                        .filter(|_| *servers != Servers::ONE)
                        .chain(places.iter().copied());
                    watchers.extend(watched.map(|place| (place.index(), rank)));
                    Law::Exponential(*servers)
                }
                Delay::Drawn {
                    distribution: Distribution::Constant(time),
                    ..
                } => Law::Constant(ticks(time)),
                Delay::Drawn { distribution, .. } => Law::Drawn(Sampler::new(distribution)),
            };
            (
                law,
                number.map_or(Number::Reading(places), |number| {
                    Number::Constant(number.to_f64())
                }),
            )
        };
        Self {
            all: model.rules.iter().enumerate().map(law).collect(),
            watchers: Lists::grouped(model.counters, watchers),
            per_unit: 1.0 / model.tick.to_f64().value(),
            whole_unit: ticks(&1.into()),
        }
    }
}

#[derive(Clone, Copy, Default)]
struct Timer {
    /// Tells the present delay from earlier ones that are still among the ends.
    version: u64,
    /// The rate of an exponential delay that is running, 1 for another, and otherwise 0.
    speed: f64,
    /// In a replay, the first tick at which it may end.
    earliest: u128,
    is_touched: bool,
    /// Whether the transition has been disabled, or has fired, since the delay was drawn.
    is_void: bool,
}

#[derive(Clone)]
pub(super) struct Race {
    laws: Arc<Laws>,
    timers: Vec<Timer>,
    touched: Vec<Rank>,
    /// When each delay ends, or in a replay when it must have.
    ends: BinaryHeap<Reverse<(u128, Rank, u64)>>,
    remembered: HashMap<(Rank, SmallVec<[u64; 4]>), f64>,
}

impl Race {
    pub(super) fn new(laws: &Arc<Laws>) -> Self {
        Self {
            laws: Arc::clone(laws),
            timers: vec![Timer::default(); laws.all.len()],
            touched: Vec::new(),
            ends: BinaryHeap::new(),
            remembered: HashMap::default(),
        }
    }

    /// Whether the transition has a delay in the race.
    #[inline]
    pub(super) fn takes_part(&self, rank: Rank) -> bool {
        !matches!(self.laws.all[rank].0, Law::None)
    }

    /// Notes that the transition was enabled or disabled, and says whether it takes part.
    #[inline]
    pub(super) fn void(&mut self, rank: Rank) -> bool {
        let takes_part = self.takes_part(rank);
        if takes_part {
            self.timers[rank].is_void = true;
            touch(&mut self.timers, &mut self.touched, rank);
        }
        takes_part
    }

    /// Notes that the tokens of a place have changed.
    #[inline]
    pub(super) fn notice(&mut self, place: usize) {
        for &rank in &self.laws.watchers[place] {
            touch(&mut self.timers, &mut self.touched, rank);
        }
    }

    #[inline]
    pub(super) fn next_touched(&mut self) -> Option<Rank> {
        let rank = self.touched.pop()?;
        self.timers[rank].is_touched = false;
        Some(rank)
    }

    /// The rate of one server of an exponential transition, or the weight of another.
    #[inline]
    fn number(&mut self, model: &Model, rank: Rank, marking: &[u64]) -> Result<f64> {
        let key = match &self.laws.all[rank].1 {
            Number::Constant(number) => return Ok(*number),
            Number::Reading(places) => (
                rank,
                places.iter().map(|place| marking[place.index()]).collect(),
            ),
        };
        if let Some(&known) = self.remembered.get(&key) {
            return Ok(known);
        }
        if self.remembered.len() * (1 + key.1.len() / 4) >= MOST_REMEMBERED {
            self.remembered.clear();
        }
        let number = model.net.rate(model.rules[rank].id, marking)?.to_f64();
        self.remembered.insert(key, number);
        Ok(number)
    }

    /// Draws one of the `ready` transitions by its weight in `marking`.
    pub(super) fn choose(
        &mut self,
        model: &Model,
        ready: impl Iterator<Item = Rank>,
        marking: &[u64],
        random: &mut fastrand::Rng,
    ) -> Result<Option<Rank>> {
        let (mut chosen, mut total) = (None, 0.0);
        for (rank, count) in ready.zip(1..) {
            let weight = match self.laws.all[rank].0 {
                Law::Exponential(_) => 1.0,
                _ => self.number(model, rank, marking)?,
            };
            total += weight;
            let chance = if total > 0.0 {
                weight / total
            } else {
                1.0 / f64::from(count)
            };
            if count == 1 || random.f64() < chance {
                chosen = Some(rank);
            }
        }
        Ok(chosen)
    }

    /// Brings a touched delay up to date, and gives the servers that are then busy. There is a
    /// `marking` if the transition is enabled. A replay has no `random` numbers.
    #[inline]
    pub(super) fn renew(
        &mut self,
        model: &Model,
        rank: Rank,
        marking: Option<&[u64]>,
        now: u128,
        random: Option<&mut fastrand::Rng>,
    ) -> Result<u64> {
        let (busy, speed) = match (marking, &self.laws.all[rank].0) {
            (None, _) => (0, 0.0),
            (Some(marking), &Law::Exponential(servers)) => {
                let busy = match servers {
                    Servers::ONE => 1,
                    _ => servers.busy(model.net.enabling_degree(model.rules[rank].id, marking)),
                };
                (busy, busy as f64 * self.number(model, rank, marking)?)
            }
            _ => (1, 1.0),
        };
        let timer = &mut self.timers[rank];
        if std::mem::take(&mut timer.is_void) || timer.speed != speed {
            (timer.version, timer.speed) = (timer.version + 1, speed);
            if speed > 0.0 {
                self.draw(rank, now, random);
            }
        }
        Ok(if speed > 0.0 { busy } else { 0 })
    }

    fn draw(&mut self, rank: Rank, now: u128, random: Option<&mut fastrand::Rng>) {
        let (laws, timer) = (&*self.laws, &mut self.timers[rank]);
        let ticks = |time: f64| (time * laws.per_unit) as u128;
        let (least, most) = match (&laws.all[rank].0, random) {
            (Law::Constant(ticks), _) => (*ticks, *ticks),
            (Law::Drawn(sampler), Some(random)) if sampler.is_whole() => (
                0,
                laws.whole_unit.saturating_mul(sampler.draw(random) as u128),
            ),
            (Law::Drawn(sampler), Some(random)) => (0, ticks(sampler.draw(random))),
            (Law::Drawn(sampler), None) => (ticks(sampler.support().0), ticks(sampler.support().1)),
            (_, Some(random)) => (0, ticks(exponential(random) / timer.speed)),
            (_, None) => (0, u128::MAX),
        };
        timer.earliest = now.saturating_add(least);
        self.ends
            .push(Reverse((now.saturating_add(most), rank, timer.version)));
        if self.ends.len() > 2 * self.timers.len() + 16 {
            self.ends
                .retain(|&Reverse((_, rank, version))| self.timers[rank].version == version);
        }
    }

    /// When the first delay ends.
    #[inline]
    pub(super) fn first_end(&mut self) -> Option<u128> {
        loop {
            let &Reverse((end, rank, version)) = self.ends.peek()?;
            if self.timers[rank].version == version {
                return Some(end);
            }
            self.ends.pop();
        }
    }

    /// Takes a transition whose delay ends at `now` out of the race.
    #[inline]
    pub(super) fn take_ended(&mut self, now: u128) -> Option<Rank> {
        self.first_end().filter(|&end| end == now)?;
        self.ends.pop().map(|Reverse((_, rank, _))| rank)
    }

    /// In a replay, the first tick at which the transition's delay may end, if it is running.
    pub(super) fn earliest(&self, rank: Rank) -> Option<u128> {
        let timer = &self.timers[rank];
        (timer.speed > 0.0).then_some(timer.earliest)
    }

    /// By rank, the rate at which an exponential transition fires just now.
    pub(super) fn rates(&self) -> impl Iterator<Item = Option<f64>> {
        let laws = self.laws.all.iter().zip(&self.timers);
        laws.map(|((law, _), timer)| matches!(law, Law::Exponential(_)).then_some(timer.speed))
    }
}

#[inline]
fn touch(timers: &mut [Timer], touched: &mut Vec<Rank>, rank: Rank) {
    if !std::mem::replace(&mut timers[rank].is_touched, true) {
        touched.push(rank);
    }
}
