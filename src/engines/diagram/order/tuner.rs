//! Improves a layout by measuring it on the same net with fewer tokens.
//!
//! That takes a fraction of a millisecond, and an order that wins there wins by far more on the
//! real marking, where each needless dependence costs a factor of the number of tokens.

use crate::base::{Meter, Stop};
use crate::engines::diagram::forest::Halt;
use crate::engines::diagram::layout::Layout;
use crate::engines::diagram::skeleton::Skeleton;
use crate::engines::diagram::space::Space;
use crate::net::Net;
use crate::{PlaceId, Result};

/// The tokens in the fullest place of the first small net, unless its arcs need more.
const FEWEST_TOKENS: u64 = 2;
/// The small net grows while so many measurements of it fit in the work of one call.
const MEASUREMENTS: u64 = 256;

pub(in crate::engines::diagram) struct Tuner {
    net: Net,
    small: Skeleton,
    /// In the fullest place of the small net, and of the real one.
    tokens: u64,
    most_tokens: u64,
    /// The layouts to measure before any is varied, last first.
    untried: Vec<Layout>,
    /// The measurements since the last gain.
    tried: usize,
    best: Option<(u64, Layout)>,
    /// By how much the best has improved since it was last handed out.
    gain: f64,
    random: fastrand::Rng,
}

impl Tuner {
    /// `None` if the net has few tokens anyway.
    pub(in crate::engines::diagram) fn new(
        skeleton: &Skeleton,
        first: Layout,
    ) -> Result<Option<Self>> {
        let net = &skeleton.net;
        let most_tokens = net.initial_marking().iter().copied().max().unwrap_or(0);
        if most_tokens < 3 * FEWEST_TOKENS {
            return Ok(None);
        }
        let mut tuner = Self {
            net: net.clone(),
            small: Skeleton {
                net: net.clone(),
                effects: skeleton.effects.clone(),
            },
            tokens: 0,
            most_tokens,
            untried: vec![first],
            tried: 0,
            best: None,
            gain: f64::INFINITY,
            random: fastrand::Rng::with_seed(1),
        };
        tuner.scale_to(FEWEST_TOKENS)?;
        Ok(Some(tuner))
    }

    fn scale_to(&mut self, tokens: u64) -> Result<()> {
        let net = &self.net;
        let scaled = |place: PlaceId| {
            let effects = net
                .neighbours(place)
                .iter()
                .filter_map(|&transition| net.effect(transition, place));
            let needed = effects.map(|effect| effect.at_least).max().unwrap_or(0);
            let real = net.initial_marking()[place.index()];
            let share = real.div_ceil(self.most_tokens / tokens);
            share
                .max(needed.saturating_mul(2))
                .max(tokens / 2)
                .min(real)
        };
        self.small.net = net.with_initial_marking(&Vec::from_iter(net.places().map(scaled)))?;
        self.untried
            .extend(self.best.take().map(|(_, layout)| layout));
        (self.tokens, self.tried) = (tokens, 0);
        Ok(())
    }

    pub(in crate::engines::diagram) fn offer(&mut self, layout: Layout) {
        self.untried.push(layout);
    }

    /// Spends about `work`, and gives a layout if it is clearly better than the last one given.
    pub(in crate::engines::diagram) fn improve(
        &mut self,
        work: u64,
        meter: &Meter,
    ) -> Result<Option<Layout>> {
        let (mut spent, places) = (0, self.net.place_count());
        // A net that is still too large gets a look now and then.
        while spent < if self.best.is_some() { work } else { work / 4 } {
            let larger = self.tokens + self.tokens.div_ceil(2);
            if let Some((cost, _)) = self.best
                && self.tried >= 4 * places
                && cost * MEASUREMENTS < work
                && 2 * larger <= self.most_tokens
            {
                self.scale_to(larger)?;
            }
            // Long after the last gain, more tries are unlikely to bring one.
            let Some(layout) = self
                .untried
                .pop()
                .or_else(|| self.vary().filter(|_| self.tried < 32 * places))
            else {
                break;
            };
            let best = self.best.as_ref().map(|(best, _)| *best);
            let limit = best.unwrap_or(work / 4);
            let cost = self.measure(&layout, limit, meter)?;
            spent += cost.unwrap_or(limit) + 32 * (places + self.small.effects.len()) as u64;
            let is_gain = cost.is_some_and(|cost| cost < limit - limit / 50);
            self.tried = if is_gain { 0 } else { self.tried + 1 };
            match cost {
                Some(cost) => {
                    self.gain *= best.unwrap_or(cost) as f64 / cost as f64;
                    self.best = Some((cost, layout));
                }
                None if best.is_none() => self.untried.insert(0, layout),
                None => {}
            }
        }
        let Some((_, layout)) = self.best.as_ref().filter(|_| self.gain > 1.1) else {
            return Ok(None);
        };
        self.gain = 1.0;
        Ok(Some(layout.clone()))
    }

    /// Without a sieve, which would spare far more here, where most places are empty.
    fn measure(&self, layout: &Layout, limit: u64, meter: &Meter) -> Result<Option<u64>, Stop> {
        let explored = Space::new(&self.small, layout.clone(), meter).and_then(|mut space| {
            space.explore(limit.saturating_sub(space.forest.work))?;
            Ok(space.forest.work)
        });
        match explored {
            Ok(work) => Ok(Some(work)),
            Err(Halt::Stopped(stop @ (Stop::Time | Stop::Cancelled))) => Err(stop),
            Err(_) => Ok(None),
        }
    }

    fn vary(&mut self) -> Option<Layout> {
        let (_, best) = self.best.as_ref().filter(|(_, best)| best.top() > 1)?;
        let mut order: Vec<u32> = (0..best.top()).collect();
        super::vary(&mut order, self.random.bool(), &mut self.random);
        Some(best.permuted(&order))
    }
}
