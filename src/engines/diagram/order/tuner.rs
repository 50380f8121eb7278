//! Improves an order by measuring it on the same net with fewer tokens.
//!
//! That takes a fraction of a millisecond, and an order that wins there wins by far more on the
//! real marking, where each needless dependence costs a factor of the number of tokens.

use super::Order;
use crate::Result;
use crate::base::{Meter, Stop};
use crate::engines::diagram::forest::Halt;
use crate::engines::diagram::space::Space;
use crate::net::Net;

/// The tokens in the fullest place of the small net, unless its arcs need more.
const FEW_TOKENS: u64 = 6;

pub(in crate::engines::diagram) struct Tuner {
    small: Net,
    /// The orders to measure before any is varied, last first.
    untried: Vec<Order>,
    tried: usize,
    best: Option<(u64, Order)>,
    /// The work of the order that was last handed out.
    reported: u64,
    random: fastrand::Rng,
}

impl Tuner {
    /// `None` if the net has few tokens anyway.
    pub(in crate::engines::diagram) fn new(
        net: &Net,
        candidates: &[Order],
    ) -> Result<Option<Self>> {
        let initial = net.initial_marking();
        let most = initial.iter().copied().max().unwrap_or(0);
        if most < 2 * FEW_TOKENS {
            return Ok(None);
        }
        let scaled = |place: crate::PlaceId| {
            let needs = net
                .neighbours(place)
                .iter()
                .filter_map(|&transition| net.effect(transition, place));
            let needed = needs.map(|effect| effect.at_least).max().unwrap_or(0);
            let tokens = initial[place.index()];
            tokens
                .div_ceil(most / FEW_TOKENS)
                .max(needed.saturating_mul(2))
                .max(3)
                .min(tokens)
        };
        Ok(Some(Self {
            small: net.with_initial_marking(&Vec::from_iter(net.places().map(scaled)))?,
            untried: candidates.iter().rev().cloned().collect(),
            tried: 0,
            best: None,
            reported: u64::MAX,
            random: fastrand::Rng::with_seed(1),
        }))
    }

    /// Spends about `work`, and gives an order if it is clearly better than the last one given.
    pub(in crate::engines::diagram) fn improve(
        &mut self,
        work: u64,
        meter: &Meter,
    ) -> Result<Option<Order>, Stop> {
        let mut spent = 0;
        // Long after the last gain, more tries are unlikely to bring one.
        while spent < work && self.tried < 64 * self.small.place_count() {
            let Some(order) = self.untried.pop().or_else(|| self.vary()) else {
                break;
            };
            let limit = self.best.as_ref().map_or(work, |(best, _)| *best);
            let cost = self.measure(&order, limit, meter)?;
            spent +=
                cost.unwrap_or(limit) + 32 * (order.len() + self.small.transition_count()) as u64;
            self.tried = if cost.is_some_and(|cost| cost < limit - limit / 50) {
                0
            } else {
                self.tried + 1
            };
            match cost {
                Some(cost) => self.best = Some((cost, order)),
                None if self.best.is_none() => self.untried.insert(0, order),
                None => {}
            }
        }
        let better = self
            .best
            .clone()
            .filter(|(cost, _)| *cost < self.reported - self.reported / 8);
        Ok(better.map(|(cost, order)| {
            self.reported = cost;
            order
        }))
    }

    fn measure(&self, order: &Order, limit: u64, meter: &Meter) -> Result<Option<u64>, Stop> {
        let explored = Space::new(&self.small, order.clone(), meter)
            .and_then(|mut space| space.explore(limit).map(|()| space.forest.work));
        match explored {
            Ok(work) => Ok(Some(work)),
            Err(Halt::Stopped(stop @ (Stop::Time | Stop::Cancelled))) => Err(stop),
            Err(_) => Ok(None),
        }
    }

    /// The best order with one stretch of it reversed or rotated.
    fn vary(&mut self) -> Option<Order> {
        let mut order = self
            .best
            .as_ref()
            .map(|(_, order)| order.clone())
            .filter(|order| order.len() > 1)?;
        let longest = if self.random.bool() {
            order.len().min(5)
        } else {
            order.len()
        };
        let length = self.random.usize(2..=longest);
        let start = self.random.usize(..=order.len() - length);
        let stretch = &mut order[start..start + length];
        match self.random.u8(..4) {
            0 => stretch.reverse(),
            1 => stretch.rotate_left(1),
            2 => stretch.rotate_right(1),
            _ => stretch.rotate_left(self.random.usize(1..length)),
        }
        Some(order)
    }
}
