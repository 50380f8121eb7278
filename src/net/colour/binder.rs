//! Following a plan, to list the bindings of a transition.

use std::ops::Range;

use smallvec::SmallVec;

use super::Room;
use super::evaluate::any_is;
use super::guard::{self, Unknown};
use super::plan::{Action, Plan};
use super::relation::Relation;
use crate::Result;
use crate::base::{Meter, Stop};

/// After this many tries, the part of the search that is done foretells the whole.
const FORECAST_PERIOD: u64 = 1 << 16;
/// A search is given up if it is forecast to find this many times what there is room for.
const FORECAST_MARGIN: f64 = 8.0;
/// Or to take this many tries, which is hours.
const MOST_TRIES: f64 = 1e12;

/// Which colours the patterns are matched against.
pub(super) enum Scan<'a> {
    /// For each pattern, those with these numbers, in relations that have only grown.
    Within(&'a [Range<u32>]),
    /// All, from a random one on.
    Shuffled(&'a mut fastrand::Rng),
}

pub(super) struct Binder<'a, Visit> {
    plan: &'a Plan<'a>,
    relations: &'a [Relation],
    scan: Scan<'a>,
    meter: &'a Meter,
    room: Room,
    visit: Visit,
    binding: SmallVec<[u64; 8]>,
    /// For each step, the candidates that are done and all of them.
    progress: SmallVec<[(u64, u64); 8]>,
    tries: u64,
    found: u64,
}

impl<'a, Visit: FnMut(&[u64]) -> Result<bool>> Binder<'a, Visit> {
    /// Calls `visit` on each binding that matches the patterns and meets the guard, until it
    /// gives true. Tells whether it did.
    pub(super) fn any(
        plan: &'a Plan<'a>,
        relations: &'a [Relation],
        scan: Scan<'a>,
        room: Room,
        meter: &'a Meter,
        visit: Visit,
    ) -> Result<bool> {
        let mut binder = Self {
            plan,
            relations,
            scan,
            meter,
            room,
            visit,
            binding: SmallVec::from_elem(0, plan.variables),
            progress: SmallVec::from_elem((0, 1), plan.steps.len()),
            tries: 0,
            found: 0,
        };
        binder.take_step(0)
    }

    fn take_step(&mut self, depth: usize) -> Result<bool> {
        let (plan, meter) = (self.plan, self.meter);
        match plan.steps.get(depth).map(|step| &step.action) {
            None if any_is(false, plan.last_tests.iter().copied(), &self.binding, meter)? => {
                Ok(false)
            }
            None => {
                self.found += 1;
                (self.visit)(&self.binding)
            }
            Some(Action::Match {
                pattern,
                place,
                index,
                key,
                binds,
                repeats,
            }) => {
                let relation = &self.relations[*place];
                let mut wanted = SmallVec::<[u64; 8]>::new();
                for value in key {
                    wanted.push(value.evaluate(&self.binding, meter)? as u64);
                }
                let only;
                let mut numbers = match *index {
                    Some(index) => relation.matching(index, &wanted),
                    None => {
                        only = relation.find(&wanted);
                        only.as_slice()
                    }
                };
                if let Scan::Within(windows) = self.scan {
                    let position = |bound| numbers.partition_point(|&number| number < bound);
                    numbers = &numbers
                        [position(windows[*pattern].start)..position(windows[*pattern].end)];
                }
                self.try_each(depth, numbers.len() as u64, |candidate, binding| {
                    let colour = relation.colour(numbers[candidate as usize]);
                    for &(column, slot, turn) in binds {
                        binding[slot] = turn.apply(colour[column] as i64) as u64;
                    }
                    repeats.iter().all(|&(column, value)| {
                        value
                            .evaluate(binding, meter)
                            .is_ok_and(|value| value as u64 == colour[column])
                    })
                })
            }
            Some(&Action::Choose {
                slot,
                size,
                ref bound,
                ref conditions,
            }) => {
                let set = Unknown { slot, size, bound }.candidates(
                    conditions.iter().copied(),
                    &self.binding,
                    meter,
                );
                let (mut stretch, mut before) = (0, 0);
                self.try_each(depth, guard::count(&set), |candidate, binding| {
                    if candidate < before {
                        (stretch, before) = (0, 0);
                    }
                    while let length = (set[stretch].end - set[stretch].start) as u64
                        && candidate - before >= length
                    {
                        (stretch, before) = (stretch + 1, before + length);
                    }
                    binding[slot] = set[stretch].start as u64 + (candidate - before);
                    true
                })
            }
        }
    }

    /// Goes on from each of `count` candidates that `bind` accepts.
    #[inline]
    fn try_each(
        &mut self,
        depth: usize,
        count: u64,
        mut bind: impl FnMut(u64, &mut [u64]) -> bool,
    ) -> Result<bool> {
        let start = match &mut self.scan {
            Scan::Shuffled(random) if count > 1 => random.u64(..count),
            _ => 0,
        };
        let tests = &self.plan.steps[depth].tests;
        for (done, candidate) in (0..).zip((start..count).chain(0..start)) {
            self.meter.tick()?;
            self.progress[depth] = (done, count);
            self.tries += 1;
            if self.tries.is_multiple_of(FORECAST_PERIOD) {
                self.forecast(depth)?;
            }
            // A test without a value is among the last tests too.
            if bind(candidate, &mut self.binding)
                && !any_is(false, tests.iter().copied(), &self.binding, self.meter).unwrap_or(false)
                && self.take_step(depth + 1)?
            {
                return Ok(true);
            }
        }
        Ok(false)
    }

    #[cold]
    fn forecast(&self, depth: usize) -> Result<(), Stop> {
        let outwards = self.progress[..=depth].iter().rev();
        let share = outwards.fold(1.0, |inner, &(done, count)| {
            (done as f64 + inner) / count as f64
        });
        if self.tries as f64 / share > MOST_TRIES {
            return self.room.admit(u64::MAX);
        }
        self.room
            .admit((self.found as f64 / share / FORECAST_MARGIN) as u64)
    }
}
