//! Shows that each integer point of the invariants is reachable, unless it is in a hole.
//!
//! The argument is an induction on a height, which is a weighted sum of the tokens that places have
//! beyond their initial ones. A descent is a run that leads to any point of some region from a lower
//! point. While a point is left that no descent leads to from outside the holes, a search backwards
//! from it gives a new descent or a new hole.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use foldhash::HashSet;

use super::holes::Digger;
use super::points::Points;
use super::region::{ANY, Region};
use super::system::{MOST_TOKENS, System, before};
use super::{Outcome, pause_if_due, refusal};
use crate::Result;
use crate::base::Meter;
use crate::net::Net;

const MOST_HOLES: usize = 64;
/// The markings of a search for a short descent, and of one for any.
const NEAR: usize = 1 << 9;
const FAR: usize = 1 << 15;

struct Descent {
    ends: Region,
    /// From its end to its start.
    change: Vec<i64>,
}

pub(super) struct Proof {
    pub(super) system: System,
    pub(super) points: Points,
    pub(super) holes: Vec<Region>,
    /// By place, the height of a token.
    weights: Vec<i64>,
    descents: Vec<Descent>,
}

impl Proof {
    pub(super) fn new(net: &Net, meter: &Meter) -> Result<Self> {
        let system = System::new(net, meter)?;
        let mut points = Points::new(&system, meter)?;
        if system.places() > 0
            && points.is_possible(&[(points.total(), MOST_TOKENS, ANY)], meter)?
        {
            return Err(refusal("its invariants allow too many tokens"));
        }
        let mut weights = distances(&system);
        for (place, &tokens) in system.initial.iter().enumerate() {
            if place >= system.first_quotient
                || !points.is_possible(&[(place, tokens + 1, ANY)], meter)?
            {
                weights[place] = 0;
            }
        }
        let mut proof = Self {
            system,
            points,
            holes: Vec::new(),
            weights,
            descents: Vec::new(),
        };
        proof.demand_unexplained(meter)?;
        Ok(proof)
    }

    pub(super) fn complete(&mut self, meter: &Meter) -> Outcome<()> {
        while let Some(mut point) = self.points.find(&[], meter)? {
            point.truncate(self.system.places());
            self.explain(&point, meter)?;
            pause_if_due(meter)?;
        }
        Ok(self.demand_reachable(meter)?)
    }

    /// Makes the points those outside the holes.
    fn demand_reachable(&mut self, meter: &Meter) -> Result<()> {
        self.points.drop_demands(meter)?;
        (self.holes.iter()).try_for_each(|hole| self.points.demand(hole.exits(), meter))
    }

    fn demand_unexplained(&mut self, meter: &Meter) -> Result<()> {
        self.demand_reachable(meter)?;
        // The polytope is bounded, so no other point has at least the initial tokens.
        let initial = Region::at_least(&self.system.initial);
        self.points.demand(initial.exits(), meter)?;
        (0..self.descents.len()).try_for_each(|index| self.demand_failure(index, meter))
    }

    /// Asks for points that the descent does not lead to, or only from a hole.
    fn demand_failure(&mut self, index: usize, meter: &Meter) -> Result<()> {
        let Descent { ends, change } = &self.descents[index];
        let mut ways = ends.exits();
        for hole in &self.holes {
            let from_hole = hole.less(change);
            if (from_hole.meet(ends)).is_some_and(|both| !hole.includes(&both)) {
                ways.push(from_hole.ranges());
            }
        }
        self.points
            .spend(self.holes.len() * change.len() / 4, meter)?;
        self.points.demand(ways, meter)
    }

    fn explain(&mut self, point: &[i64], meter: &Meter) -> Result<()> {
        let mut run = self.search(point, NEAR, meter)?;
        if run.is_none() {
            if self.dig(point, meter)? {
                return self.demand_unexplained(meter);
            }
            run = self.search(point, FAR, meter)?;
        }
        let unknown = || refusal("a marking is neither shown reachable nor unreachable");
        let run = self.shortened(point, run.ok_or_else(unknown)?, meter)?;
        meter.charge(3 * size_of_val(point))?;
        self.descents.push(self.descent(point, &run));
        self.demand_failure(self.descents.len() - 1, meter)
    }

    /// Tells whether the point is now in a hole.
    fn dig(&mut self, point: &[i64], meter: &Meter) -> Result<bool> {
        let mut digger = Digger {
            system: &self.system,
            known: &self.holes,
            work: 0,
        };
        let holes = digger.around(point);
        self.points.spend(digger.work, meter)?;
        let Some(holes) = holes else {
            return Ok(false);
        };
        for hole in holes {
            if (self.points).is_possible(&hole.ranges(), meter)? {
                self.holes.retain(|old| !hole.includes(old));
                self.holes.push(hole);
            }
        }
        if self.holes.len() > MOST_HOLES {
            return Err(refusal("too many that keep its invariants are unreachable"));
        }
        Ok(true)
    }

    fn height_at(&self, place: usize, tokens: i64) -> i128 {
        i128::from(self.weights[place]) * i128::from((tokens - self.system.initial[place]).max(0))
    }

    fn height(&self, point: &[i64]) -> i128 {
        let heights = (0..point.len()).map(|place| self.height_at(place, point[place]));
        heights.sum()
    }

    fn is_in_hole(&self, point: &[i64]) -> bool {
        self.holes.iter().any(|hole| hole.contains(point))
    }

    /// The moves, last first, of a run to `point` from a lower one. A near search goes by breadth,
    /// and a far one by height.
    fn search(&mut self, point: &[i64], limit: usize, meter: &Meter) -> Result<Option<Vec<usize>>> {
        let scratch = meter.scoped();
        let (top, mut seen) = (self.height(point), HashSet::default());
        let mut found = vec![(point.to_vec(), 0, 0)];
        let mut open = BinaryHeap::from([Reverse((0, 0))]);
        while let Some(Reverse((_, later))) = open.pop().filter(|_| found.len() < limit) {
            let mut work = self.system.moves.len();
            for (index, links) in self.system.moves.iter().enumerate() {
                let Some(earlier) = before(&found[later].0, links) else {
                    continue;
                };
                work += 8 + point.len() / 2;
                if self.is_in_hole(&earlier) || !seen.insert(earlier.clone()) {
                    continue;
                }
                let height = self.height(&earlier);
                if height < top {
                    let (mut run, mut at) = (vec![index], later);
                    while at > 0 {
                        run.push(found[at].2);
                        at = found[at].1;
                    }
                    run.reverse();
                    return Ok(Some(run));
                }
                scratch.charge(128 + 2 * size_of_val(point))?;
                open.push(Reverse((height * i128::from(limit > NEAR), found.len())));
                found.push((earlier, later, index));
            }
            self.points.spend(work, meter)?;
        }
        Ok(None)
    }

    /// The run without the moves that it can spare, each of which would narrow its region.
    fn shortened(
        &mut self,
        point: &[i64],
        mut run: Vec<usize>,
        meter: &Meter,
    ) -> Result<Vec<usize>> {
        for spared in (0..run.len()).rev() {
            self.points.spend(8 * run.len(), meter)?;
            let mut others = run[..spared].iter().chain(&run[spared + 1..]);
            let undo = |later: Vec<i64>, &index: &usize| before(&later, &self.system.moves[index]);
            let start = others.try_fold(point.to_vec(), undo);
            if start.is_some_and(|start| {
                self.height(&start) < self.height(point) && !self.is_in_hole(&start)
            }) {
                run.remove(spared);
            }
        }
        Ok(run)
    }

    /// The run to `point`, with a region in all of which it can end and has gained height.
    fn descent(&self, point: &[i64], run: &[usize]) -> Descent {
        let (mut ends, mut change) = (Region::everything(point.len()), vec![0; point.len()]);
        for link in run.iter().flat_map(|&index| &self.system.moves[index]) {
            let least = &mut ends.0[link.place].0;
            *least = (link.after - change[link.place]).max(*least);
            change[link.place] -= link.change;
        }
        let rise = |place: usize, tokens: i64| {
            self.height_at(place, tokens + change[place]) - self.height_at(place, tokens)
        };
        let total: i128 = (0..point.len())
            .map(|place| rise(place, point[place]))
            .sum();
        let mut spare = -total - 1;
        // The height is convex, so going back rises most at one end of a place's range.
        for (place, (least, most)) in ends.0.iter_mut().enumerate() {
            let (tokens, initial) = (point[place], self.system.initial[place]);
            let worst = if change[place] > 0 { initial } else { *least };
            let loss = rise(place, worst) - rise(place, tokens);
            if loss <= spare {
                spare -= loss;
            } else if change[place] > 0 {
                *most = tokens.max(initial - change[place]);
            } else {
                *least = tokens.min(initial - change[place]).max(*least);
            }
        }
        Descent { ends, change }
    }
}

/// By place, about how many firings it takes to mark it. With these as weights, a move that marks a
/// place for the first time gains height.
fn distances(system: &System) -> Vec<i64> {
    let own = |&tokens: &i64| if tokens > 0 { 1 } else { MOST_TOKENS };
    let mut distances: Vec<i64> = system.initial.iter().map(own).collect();
    for _ in 0..distances.len() {
        let old = distances.clone();
        for links in &system.moves {
            let own = links.iter().filter(|link| link.place < system.own_places);
            let inputs = own.map(|link| distances[link.place] * (link.after - link.change));
            let cost = inputs.fold(1, i64::saturating_add);
            for link in links.iter().filter(|link| link.change > 0) {
                distances[link.place] = distances[link.place].min(cost);
            }
        }
        if old == distances {
            break;
        }
    }
    distances
}
