//! Plans that would reach an aim if no firing ever spoilt what another needs.
//!
//! This is the delete relaxation of Hoffmann and Nebel's planner FF. Once some transition has moved
//! a place's tokens in one direction, the place counts as having any number in that direction.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::aim::{Aim, Shape};
use super::mix;
use super::walk::Walk;
use crate::base::{Meter, Stop};
use crate::{PlaceId, TransitionId};

const NEVER: u64 = u64::MAX;
/// Costs add up along chains and joins, which can double them at each step.
const DEAREST: u64 = 1 << 40;

/// That a place has gained tokens, or lost some.
fn fact(place: PlaceId, rises: bool) -> usize {
    2 * place.index() + usize::from(rises)
}

pub(super) struct Planner {
    /// By transition: the places that still hold it back, and the cost of getting past the others.
    waiting: Vec<(u32, u64)>,
    /// By fact: its cost, and the transition that brings it about.
    facts: Vec<(u64, u32)>,
    queue: BinaryHeap<Reverse<(u64, u32)>>,
    /// By part of the aim.
    costs: Vec<u64>,
    leaves: Vec<usize>,
    /// By transition: how often plans have failed at it, and the last plan that had it.
    failures: Vec<u32>,
    stamps: Vec<u64>,
    round: u64,
    salt: u64,
    /// The transitions of the plan with the most times that each is of use, the next one last.
    pub(super) steps: Vec<(u32, u64)>,
    pub(super) work: usize,
}

impl Planner {
    pub(super) fn new(walk: &Walk, meter: &Meter) -> Result<Self, Stop> {
        let (places, transitions) = (walk.net.place_count(), walk.net.transition_count());
        // The queue and the plan.
        meter.charge(32 * (places + transitions))?;
        Ok(Self {
            waiting: meter.filled(transitions, (0, 0))?,
            facts: meter.filled(2 * places, (NEVER, 0))?,
            queue: BinaryHeap::new(),
            costs: Vec::new(),
            leaves: Vec::new(),
            failures: meter.filled(transitions, 0)?,
            stamps: meter.filled(transitions, 0)?,
            round: 0,
            salt: 0,
            steps: Vec::new(),
            work: 0,
        })
    }

    /// Forgets the failures, and breaks ties in another way.
    pub(super) fn vary(&mut self, random: &mut fastrand::Rng) {
        self.salt = random.u64(..);
        self.failures.fill(0);
        self.steps.clear();
    }

    /// Makes later plans shun a transition that a plan could not fire.
    pub(super) fn note_failure(&mut self, transition: u32) {
        let failures = &mut self.failures[transition as usize];
        *failures = failures.saturating_add(1);
    }

    /// Makes a plan, and gives a guess at the firings that are needed. If there is no plan, then no
    /// run from here meets the aim.
    pub(super) fn plan(
        &mut self,
        walk: &Walk,
        aim: &mut Aim,
        random: &mut fastrand::Rng,
    ) -> Option<u64> {
        self.steps.clear();
        aim.measure(&walk.tracker);
        self.start(walk);
        // The goal is often near, so the facts come in batches that grow.
        let mut batch = 16 + 2 * aim.size() + aim.raisers.items().len() / 4;
        loop {
            self.spread(walk, batch);
            if self.cost(aim) != NEVER {
                return Some(self.extract(walk, aim, random));
            }
            self.queue.peek()?;
            batch *= 2;
        }
    }

    fn cost(&mut self, aim: &Aim) -> u64 {
        self.work += 2 * aim.size() + aim.raisers.items().len() / 4;
        self.costs.clear();
        for (part, &shape) in aim.shapes.iter().enumerate() {
            let cost = match (shape, aim.gaps[part]) {
                (Shape::All | Shape::Any, _) => aim.joined(part, &self.costs),
                (Shape::Dead, gap) | (_, gap @ 0) => gap,
                (_, gap) => (self.ways(aim, part).min())
                    .map_or(NEVER, |(cost, ..)| cost + 4 * gap.min(DEAREST)),
            };
            self.costs.push(cost);
        }
        self.costs[aim.root()]
    }

    fn start(&mut self, walk: &Walk) {
        let tracker = &walk.tracker;
        for (waiting, hindrances) in self.waiting.iter_mut().zip(tracker.hindrances()) {
            *waiting = (hindrances, 0);
        }
        self.facts.fill((NEVER, 0));
        self.queue.clear();
        self.work += (self.waiting.len() + self.facts.len()) / 16;
        for &transition in tracker.enabled() {
            self.apply(walk, transition);
        }
    }

    /// Settles the costs of so many more facts, cheapest first.
    fn spread(&mut self, walk: &Walk, facts: usize) {
        let tracker = &walk.tracker;
        for _ in 0..facts {
            let Some(Reverse((cost, reached))) = self.queue.pop() else {
                break;
            };
            if cost > self.facts[reached as usize].0 {
                continue;
            }
            let (place, rises) = (reached as usize / 2, reached % 2 == 1);
            let (tokens, thresholds) = (tracker.marking()[place], tracker.thresholds(place));
            self.work += 2 + thresholds.len() / 8;
            for threshold in thresholds {
                if !threshold.allows(tokens) && (tokens < threshold.least) == rises {
                    let (hindrances, total) = &mut self.waiting[threshold.transition as usize];
                    *total = (*total + cost).min(DEAREST);
                    *hindrances -= 1;
                    if *hindrances == 0 {
                        self.apply(walk, threshold.transition);
                    }
                }
            }
        }
    }

    fn apply(&mut self, walk: &Walk, transition: u32) {
        let index = transition as usize;
        let own = 3 + (mix(self.salt ^ u64::from(transition)) >> 62);
        self.waiting[index].1 += own + 4 * u64::from(self.failures[index]);
        let (cost, effects) = (self.waiting[index].1, walk.effects(transition));
        self.work += 1 + effects.len() / 4;
        for effect in effects.iter().filter(|effect| effect.changes()) {
            let tokens = walk.tracker.marking()[effect.place.index()];
            let rises = match effect.reset {
                true => effect.produce > tokens,
                false => effect.delta() > 0,
            };
            let reached = fact(effect.place, rises);
            if cost < self.facts[reached].0 && (rises || tokens > 0) {
                self.facts[reached] = (cost, transition);
                self.queue.push(Reverse((cost, reached as u32)));
            }
        }
    }

    /// The transitions that raise a comparison's sum, as cost, transition and gain.
    fn ways(&self, aim: &Aim, part: usize) -> impl Iterator<Item = (u64, u32, u64)> {
        let single = match aim.terms[part] {
            [(place, weight)] => Some((self.facts[fact(place, weight > 0)], weight)),
            _ => None,
        };
        let single = single.map(|((cost, by), weight)| (cost, by, weight.unsigned_abs()));
        let several = aim.raisers[part].iter().map(|&(transition, gain)| {
            let (hindrances, cost) = self.waiting[transition as usize];
            let cost = if hindrances == 0 { cost } else { NEVER };
            (cost, transition, gain.unsigned_abs())
        });
        single
            .into_iter()
            .chain(several)
            .filter(|way| way.0 != NEVER)
    }

    /// Lists what the cheapest alternatives need, each transition right after its own needs.
    fn extract(&mut self, walk: &Walk, aim: &Aim, random: &mut fastrand::Rng) -> u64 {
        aim.nearest_leaves(&self.costs, &mut self.leaves);
        let (mut wanted, mut more) = (Vec::new(), 0u64);
        for &leaf in self.leaves.iter().filter(|&&leaf| aim.gaps[leaf] > 0) {
            let (mut ways, gap) = (Vec::from_iter(self.ways(aim, leaf)), aim.gaps[leaf]);
            ways.sort_unstable();
            ways.truncate(gap.min(1 << 16) as usize);
            more = more.saturating_add(gap - 1);
            wanted.extend(ways.iter().map(|way| (way.1, gap.div_ceil(way.2), false)));
        }
        random.shuffle(&mut wanted);
        self.round += 1;
        while let Some((transition, times, is_ready)) = wanted.pop() {
            if is_ready {
                self.steps.push((transition, times));
                continue;
            }
            if std::mem::replace(&mut self.stamps[transition as usize], self.round) == self.round {
                continue;
            }
            wanted.push((transition, times, true));
            let first = wanted.len();
            for effect in walk.effects(transition) {
                let tokens = walk.tracker.marking()[effect.place.index()];
                if !effect.allows(tokens) {
                    let by = self.facts[fact(effect.place, tokens < effect.at_least)].1;
                    let lack = match effect.at_least.checked_sub(tokens) {
                        Some(lack) => lack.saturating_add(effect.consume.saturating_mul(times - 1)),
                        None => tokens.saturating_sub(effect.at_most),
                    };
                    let help = walk
                        .net
                        .effect(TransitionId::new(by as usize), effect.place);
                    let each = help.map_or(0, |help| help.delta().unsigned_abs());
                    wanted.push((by, lack.div_ceil(each.max(1)).max(1), false));
                }
            }
            random.shuffle(&mut wanted[first..]);
        }
        self.steps.reverse();
        self.work += 2 * self.steps.len();
        // A lacking token takes more than one step, or a longer plan would hide the gain.
        more.saturating_mul(4)
            .saturating_add(self.steps.len() as u64)
    }
}
