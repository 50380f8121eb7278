//! The figures of a state space, as sums over regions of the polytope.

use dashu_int::{IBig, UBig};

use super::points::Points;
use super::polytope::Polytopes;
use super::proof::Proof;
use super::region::{ANY, Region};
use super::{Outcome, pause_if_due, refusal};
use crate::base::Meter;
use crate::logic::summary::{self, Summary};
use crate::{Count, Error, Result};

const STATES: usize = 0;
const EDGES: usize = 1;
const DEADLOCKS: usize = 2;
/// Holes and guards can overlap in exponentially many ways.
const MOST_TERMS: usize = 1 << 20;

/// The points of a region that are in none of the first holes, to add to a figure or take from it.
struct Term {
    region: Region,
    holes: usize,
    figure: usize,
    is_added: bool,
}

pub(super) struct Figures {
    holes: Vec<Region>,
    guards: Vec<Region>,
    polytopes: Polytopes,
    /// Disjoint regions that have all the dead markings which no term has had.
    doubtful: Vec<Region>,
    terms: Vec<Term>,
    terms_done: usize,
    sums: [IBig; 3],
    /// The most tokens that were found in a marking and in a place, and the places that have no more.
    per_marking: i64,
    in_place: i64,
    places_done: usize,
}

impl Figures {
    pub(super) fn new(proof: &mut Proof, meter: &Meter) -> Result<Self> {
        let Proof {
            system,
            points,
            holes,
            ..
        } = proof;
        let mut tokens = 1;
        while system.places() > 0 && points.is_possible(&[(points.total(), tokens, ANY)], meter)? {
            tokens += 1 + tokens / 4;
        }
        let (everything, guards) = (
            Region::everything(system.places()),
            Vec::from_iter(system.guards()),
        );
        let term = |region: &Region, figure| Term {
            region: region.clone(),
            holes: holes.len(),
            figure,
            is_added: true,
        };
        let edges = guards.iter().map(|guard| term(guard, EDGES));
        Ok(Self {
            holes: holes.clone(),
            terms: edges.chain([term(&everything, STATES)]).collect(),
            guards,
            polytopes: Polytopes::new(system, tokens as u64),
            doubtful: vec![everything],
            terms_done: 0,
            sums: Default::default(),
            per_marking: 0,
            in_place: 0,
            places_done: 0,
        })
    }

    /// Whether the largest term is done. Each of the others takes at most about as long.
    pub(super) fn has_a_term(&self) -> bool {
        self.terms_done > 0
    }

    pub(super) fn complete(&mut self, proof: &mut Proof, meter: &Meter) -> Outcome<Summary> {
        let Proof { system, points, .. } = proof;
        while !self.terms.is_empty() || !self.doubtful.is_empty() {
            pause_if_due(meter)?;
            meter.spend((1 + self.holes.len() + self.guards.len()) * system.places() / 4)?;
            if self.terms_done > MOST_TERMS {
                return Err(refusal("they fall into too many cases").into());
            }
            self.add_term(meter)?;
            if self.terms.is_empty() {
                self.split_doubtful(points, meter)?;
            }
            self.terms_done += 1;
        }
        while self.places_done < system.own_places {
            raise(&mut self.in_place, self.places_done, points, meter)?;
            self.places_done += 1;
        }
        if system.own_places > 0 {
            raise(&mut self.per_marking, points.own_total(), points, meter)?;
        }
        let count = |figure: usize| {
            let count = UBig::try_from(self.sums[figure].clone());
            count
                .map(Count)
                .map_err(|_| Error::internal("a count is negative"))
        };
        let constants = system.constants.iter().copied();
        let always: u128 = constants.clone().map(u128::from).sum();
        Ok(Summary {
            outcome: summary::Outcome::Complete,
            states: count(STATES)?,
            edges: count(EDGES)?,
            deadlocks: count(DEADLOCKS)?,
            max_in_place: constants.fold(self.in_place as u64, u64::max),
            max_per_marking: (always + self.per_marking as u128).into(),
            nodes: None,
        })
    }

    /// Counts all points of the last term, and leaves terms that take those in holes away again.
    fn add_term(&mut self, meter: &Meter) -> Outcome<()> {
        let Some(term) = self.terms.last() else {
            return Ok(());
        };
        let holes = &self.holes[..term.holes];
        let count = match holes.iter().any(|hole| hole.includes(&term.region)) {
            true => UBig::ZERO,
            false => self.polytopes.count(&term.region, meter)?,
        };
        if let Some(term) = self.terms.pop().filter(|_| !count.is_zero()) {
            self.sums[term.figure] += IBig::from(count) * if term.is_added { 1 } else { -1 };
            let overlap = |(index, hole): (usize, &Region)| {
                Some(Term {
                    region: hole.meet(&term.region)?,
                    holes: index,
                    figure: term.figure,
                    is_added: !term.is_added,
                })
            };
            self.terms
                .extend(holes.iter().enumerate().filter_map(overlap));
        }
        Ok(())
    }

    /// Splits a region by the ways in which one more guard can fail, until all guards do.
    fn split_doubtful(&mut self, points: &mut Points, meter: &Meter) -> Result<()> {
        let Some(mut region) = self.doubtful.pop() else {
            return Ok(());
        };
        if self.holes.iter().any(|hole| hole.includes(&region))
            || !points.is_possible(&region.ranges(), meter)?
        {
            return Ok(());
        }
        let open = (self.guards.iter()).filter(|guard| guard.meet(&region).is_some());
        let Some(guard) = open.min_by_key(|guard| guard.ranges_within(&region).count()) else {
            self.terms.push(Term {
                region,
                holes: self.holes.len(),
                figure: DEADLOCKS,
                is_added: true,
            });
            return Ok(());
        };
        for (place, least, _) in Vec::from_iter(guard.ranges_within(&region)) {
            let mut lacking = region.clone();
            (lacking.0[place].1, region.0[place].0) = (least - 1, least);
            self.doubtful.push(lacking);
        }
        Ok(())
    }
}

/// Raises `best` to the variable's greatest value at a point, if that is more.
fn raise(best: &mut i64, variable: usize, points: &mut Points, meter: &Meter) -> Outcome<()> {
    let mut step = 1;
    loop {
        match points.find(&[(variable, *best + step, ANY)], meter)? {
            Some(point) => (*best, step) = (point[variable], 2 * step),
            None if step == 1 => return Ok(()),
            None => step = (step / 4).max(1),
        }
    }
}
