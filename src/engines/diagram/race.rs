//! Races several layouts against each other.
//!
//! The layout decides whether a diagram takes a millisecond or a year, and no rule finds the best.
//! So layouts climb a ladder, each rung of which doubles their work. A higher rung has room for
//! fewer, and takes those that showed the most promise on the rung below. Promise can deceive, so
//! every third place goes to the smallest diagram instead.

use super::forest::Halt;
use super::layout::Layout;
use super::order::{Candidates, Tuner};
use super::skeleton::Skeleton;
use super::space::Space;
use crate::base::{Meter, Stop};
use crate::net::Net;
use crate::structure::{room_for, size_of_net};
use crate::{Error, Result};

/// The work on the first rung, for a small net: about a millisecond.
const FIRST_WORK: u64 = 1 << 15;
/// How many runners each rung has room for, from the top down. The lower ones take all.
const ROOM: [usize; 8] = [1, 2, 2, 3, 5, 8, 13, 21];
/// Runners this far below the top rung keep their diagrams. The others start afresh when they climb.
const KEPT_RUNGS: u32 = 3;

struct Runner {
    layout: Layout,
    space: Option<Space>,
    rung: u32,
    /// The logarithm of the markings that it had found when it paused.
    found: f64,
    /// What that would be two rungs later, at the same rate. Many a bad layout starts well and stalls.
    promise: f64,
    /// The nodes that were in use then.
    nodes: usize,
    /// Whether the tuner has chosen it, whose measurements say more than any promise.
    is_tuned: bool,
}

pub(super) struct Race {
    net: Net,
    /// Made in the first slice.
    skeleton: Option<Skeleton>,
    candidates: Option<Candidates>,
    tuner: Option<Tuner>,
    runners: Vec<Runner>,
    first_work: u64,
    /// By rung below the top one, the most promise with which a runner has left it.
    records: Vec<f64>,
}

impl Race {
    /// A race among several layouts, or a run under the `given` one.
    pub(super) fn new(net: &Net, given: Option<Layout>) -> Self {
        Self {
            net: net.clone(),
            skeleton: None,
            candidates: given.is_none().then(Candidates::default),
            tuner: None,
            first_work: match given {
                Some(_) => u64::MAX,
                None => FIRST_WORK + 12 * size_of_net(net) as u64,
            },
            runners: given.into_iter().map(Runner::new).collect(),
            records: vec![f64::INFINITY],
        }
    }

    /// The space with its reachable markings, unless the slice ends first.
    pub(super) fn advance(&mut self, meter: &Meter) -> Result<Option<Space>> {
        let skeleton = match self.skeleton.take() {
            Some(skeleton) => skeleton,
            None => room_for(&self.net, 128, meter).map(|()| Skeleton::new(&self.net))?,
        };
        let space = self.run(&skeleton, meter);
        self.skeleton = Some(skeleton);
        space
    }

    fn run(&mut self, skeleton: &Skeleton, meter: &Meter) -> Result<Option<Space>> {
        while !meter.slice_is_over() {
            if self.has_room(1) && self.climber(1).is_none() {
                self.recruit(skeleton, meter)?;
            }
            match (1..=self.top_rung()).find_map(|rung| self.climber(rung)) {
                Some(runner) => {
                    if let Some(space) = self.take_turn(runner, skeleton, meter)? {
                        (self.runners, self.candidates, self.tuner) = (Vec::new(), None, None);
                        return Ok(Some(space));
                    }
                }
                None => self.add_rung(skeleton, meter)?,
            }
        }
        Ok(None)
    }

    /// About the most markings that a runner has found.
    pub(super) fn found(&self) -> f64 {
        (self.runners.iter()).fold(0.0, |most, runner| runner.found.exp().max(most))
    }

    fn top_rung(&self) -> u32 {
        self.records.len() as u32
    }

    fn arrivals(&self, rung: u32) -> usize {
        self.runners
            .iter()
            .filter(|runner| runner.rung >= rung)
            .count()
    }

    fn has_room(&self, rung: u32) -> bool {
        (ROOM.get((self.top_rung() - rung) as usize)).is_none_or(|&room| self.arrivals(rung) < room)
    }

    /// The runner that climbs to this rung next, if any does. One that breaks a record needs no room.
    fn climber(&self, rung: u32) -> Option<usize> {
        let below = (0..self.runners.len()).filter(|&index| self.runners[index].rung + 1 == rung);
        if self.has_room(rung) && self.arrivals(rung) % 3 == 1 {
            return below.min_by_key(|&index| self.runners[index].nodes);
        }
        let promise = |index: &usize| self.runners[*index].promise;
        let best = below.min_by(|one, other| promise(other).total_cmp(&promise(one)));
        best.filter(|index| self.has_room(rung) || promise(index) > self.records[rung as usize - 1])
    }

    /// All the work up to a rung.
    fn work(&self, rung: u32) -> u64 {
        (self.first_work).saturating_mul(2u64.saturating_pow(rung - 1))
    }

    fn recruit(&mut self, skeleton: &Skeleton, meter: &Meter) -> Result<()> {
        let work = self.work(self.top_rung());
        if let Some(candidates) = &mut self.candidates
            && let Some(Some(layout)) =
                meter.try_in_slice(|meter| candidates.next(skeleton, work, meter))?
        {
            if let Some(tuner) = &mut self.tuner {
                tuner.offer(layout.clone());
            }
            self.runners.push(Runner::new(layout));
        }
        Ok(())
    }

    fn add_rung(&mut self, skeleton: &Skeleton, meter: &Meter) -> Result<()> {
        let Some(first) = self.runners.first() else {
            return Ok(());
        };
        let rung = self.top_rung();
        if rung == 1 {
            self.tuner = Tuner::new(skeleton, first.layout.clone())?;
        }
        let work = self.work(rung);
        if let Some(tuner) = &mut self.tuner
            && let Some(better) = tuner.improve(work, meter)?
        {
            let same = self
                .runners
                .iter_mut()
                .find(|runner| runner.layout == better);
            let space = same.and_then(|runner| runner.space.take());
            (self.runners).retain(|runner| !runner.is_tuned && runner.layout != better);
            self.runners.push(Runner {
                space,
                rung,
                promise: f64::INFINITY,
                is_tuned: true,
                ..Runner::new(better)
            });
        }
        self.records.push(0.0);
        for runner in &mut self.runners {
            runner.space.take_if(|_| runner.rung + KEPT_RUNGS <= rung);
        }
        Ok(())
    }

    fn take_turn(
        &mut self,
        index: usize,
        skeleton: &Skeleton,
        meter: &Meter,
    ) -> Result<Option<Space>> {
        let (work, top_rung) = (self.work(self.runners[index].rung + 1), self.top_rung());
        let runner = &mut self.runners[index];
        let record = &mut self.records[runner.rung as usize];
        *record = record.max(runner.promise);
        let fresh = || Space::new(skeleton, runner.layout.clone(), meter)?.with_sieve();
        let mut space = match runner.space.take().map_or_else(fresh, Ok) {
            Ok(space) => space,
            Err(Halt::Stopped(Stop::Memory)) => return self.make_room(index, Stop::Memory),
            Err(Halt::Stopped(stop)) => return Err(stop.into()),
            Err(_) => return Err(Error::internal("a diagram failed before it began")),
        };
        match space.explore(work.saturating_sub(space.forest.work)) {
            Ok(()) => return Ok(Some(space)),
            Err(Halt::Paused) => {
                runner.climb(space.forest.progress().unwrap_or((0.0, usize::MAX)));
                runner.space = (runner.rung + KEPT_RUNGS >= top_rung).then_some(space);
            }
            Err(Halt::Overflow(level)) if runner.layout.is_shared(level) => {
                runner.layout = runner.layout.taken_apart();
            }
            Err(Halt::Stopped(stop @ (Stop::Memory | Stop::States))) => {
                drop(space);
                return self.make_room(index, stop);
            }
            Err(halt) => return Err(space.explain(halt)),
        }
        Ok(None)
    }

    /// Drops the diagrams of the rivals, or, if the runner already ran alone, the runner.
    fn make_room(&mut self, index: usize, stop: Stop) -> Result<Option<Space>> {
        let spaces = self.runners.iter_mut();
        let dropped = spaces.filter_map(|runner| runner.space.take()).count();
        if dropped == 0 || stop == Stop::States {
            self.runners.remove(index);
        }
        if self.runners.is_empty() {
            Err(stop.into())
        } else {
            Ok(None)
        }
    }
}

impl Runner {
    fn new(layout: Layout) -> Self {
        Self {
            layout,
            space: None,
            rung: 0,
            found: 0.0,
            promise: 0.0,
            nodes: 0,
            is_tuned: false,
        }
    }

    fn climb(&mut self, (markings, nodes): (f64, usize)) {
        let found = markings.clamp(1.0, f64::MAX).ln();
        let gain = if self.rung == 0 {
            0.0
        } else {
            (found - self.found).max(0.0)
        };
        (self.rung, self.found) = (self.rung + 1, found);
        if !self.is_tuned {
            (self.promise, self.nodes) = (found + 2.0 * gain, nodes);
        }
    }
}
