//! Finds integer points that keep the invariants and lie in one of some ranges for each demand.
//!
//! A SAT solver chooses the ranges. The simplex is given only those that its own point would miss,
//! and its conflicts go back as clauses.

use foldhash::HashMap;

use super::region::{ANY, Range};
use super::system::System;
use super::{Halt, Outcome, fits, refusal};
use crate::base::Meter;
use crate::solve::{Blamed, FALSE, Ladder, Literal, Sat, Side, Solved, TRUE, Tableau, Variable};
use crate::{Error, Result};

/// All the work of one count's searches: about a second.
const MOST_WORK: usize = 1 << 26;

/// Ranges that hold together if the literal does.
type Way = (Literal, Vec<Range>);

pub(super) struct Points {
    /// Its variables are the places, [`Self::own_total`], [`Self::total`] and the invariants.
    tableau: Tableau,
    places: usize,
    sat: Sat,
    /// By variable and number, the literal that says it is at least that.
    atoms: Vec<Ladder>,
    known: HashMap<Vec<Range>, Literal>,
    demands: Vec<Vec<Way>>,
    /// Makes the present demands hold.
    active: Literal,
    work: usize,
}

impl Points {
    pub(super) fn new(system: &System, meter: &Meter) -> Result<Self> {
        let (mut tableau, places) = (Tableau::default(), system.places());
        let sum = |places: usize| Vec::from_iter((0..places as u32).map(|place| (place, 1)));
        let sums = [sum(system.own_places), sum(places)];
        for definition in vec![Vec::new(); places].into_iter().chain(sums) {
            let variable = tableau.variable(definition, meter)?;
            tableau.set_bound(variable, Side::Lower, Some(0));
        }
        for (flow, value) in &system.invariants {
            let variable = tableau.variable(flow.clone(), meter)?;
            tableau.set_bound(variable, Side::Lower, Some(*value));
            tableau.set_bound(variable, Side::Upper, Some(*value));
        }
        let mut sat = Sat::new();
        Ok(Self {
            tableau,
            places,
            active: sat.fresh()?,
            sat,
            atoms: vec![Ladder::new(); places + 2],
            known: HashMap::default(),
            demands: Vec::new(),
            work: MOST_WORK,
        })
    }

    /// The variable for the tokens in the net's own places.
    pub(super) fn own_total(&self) -> usize {
        self.places
    }

    /// The variable for the tokens in all places.
    pub(super) fn total(&self) -> usize {
        self.places + 1
    }

    /// Takes steps from the work that is allowed.
    pub(super) fn spend(&mut self, steps: usize, meter: &Meter) -> Result<()> {
        self.work = self.work.saturating_sub(steps);
        if self.work == 0 {
            return Err(refusal("no proof was found of which ones are reachable"));
        }
        Ok(meter.spend(steps)?)
    }

    /// Drops a place's lower bound if the others imply it, and tells whether they do.
    pub(super) fn release(&mut self, place: usize, meter: &Meter) -> Result<bool> {
        let place = place as Variable;
        self.tableau.set_bound(place, Side::Lower, None);
        self.tableau.set_bound(place, Side::Upper, Some(-1));
        let is_implied = self.conflict(meter)?.is_some();
        (self.tableau).set_bound(place, Side::Lower, (!is_implied).then_some(0));
        self.tableau.set_bound(place, Side::Upper, None);
        Ok(is_implied)
    }

    /// Whether there is a rational point within the ranges, whatever the demands.
    pub(super) fn is_possible(&mut self, ranges: &[Range], meter: &Meter) -> Result<bool> {
        self.loosen();
        self.tighten(ranges);
        Ok(self.conflict(meter)?.is_none())
    }

    pub(super) fn drop_demands(&mut self, meter: &Meter) -> Result<()> {
        self.sat.add(&[-self.active], meter)?;
        self.active = self.sat.fresh()?;
        self.demands.clear();
        Ok(())
    }

    /// Asks for points that are within all the ranges of one of the `ways`.
    pub(super) fn demand(&mut self, ways: Vec<Vec<Range>>, meter: &Meter) -> Result<()> {
        let way = |ranges: Vec<Range>| Ok((self.literal(&ranges, meter)?, ranges));
        let ways = ways.into_iter().map(way).collect::<Result<Vec<Way>>>()?;
        let clause = ways.iter().map(|way| way.0).chain([-self.active]);
        self.sat.add(&Vec::from_iter(clause), meter)?;
        self.demands.push(ways);
        Ok(())
    }

    /// The values of the places and the totals at a point within `ranges` that meets all demands.
    pub(super) fn find(&mut self, ranges: &[Range], meter: &Meter) -> Outcome<Option<Vec<i64>>> {
        let assumed = [self.active, self.literal(ranges, meter)?];
        loop {
            self.spend(1, meter)?;
            match self.sat.solve_under(&assumed, &mut self.work, meter)? {
                None => return Err(Halt::Paused),
                Some(false) => return Ok(None),
                Some(true) => {}
            }
            self.loosen();
            self.tighten(ranges);
            if let Some(point) = self.follow_model(meter)? {
                return Ok(Some(point));
            }
        }
    }

    /// A point within the model's ranges. If there is none, the solver gets a clause or a demand.
    fn follow_model(&mut self, meter: &Meter) -> Result<Option<Vec<i64>>> {
        loop {
            if let Some(conflict) = self.conflict(meter)? {
                let denied = |blamed: Blamed| {
                    let variable = blamed.variable as usize;
                    let bound = self.tableau.bound(blamed.variable, blamed.side);
                    match (bound.filter(|_| variable < self.atoms.len()), blamed.side) {
                        (None, _) => Ok(FALSE),
                        (Some(least), Side::Lower) => Ok(-self.atom(variable, least, meter)?),
                        (Some(most), Side::Upper) => self.atom(variable, most + 1, meter),
                    }
                };
                let clause = conflict.into_iter().map(denied);
                let clause = clause.collect::<Result<Vec<_>>>()?;
                self.sat.add(&clause, meter)?;
                return Ok(None);
            }
            let floor = |variable| self.tableau.floor(variable as Variable);
            let values: Vec<(i128, bool)> = (0..self.atoms.len()).map(floor).collect();
            let keeps = |&(variable, least, most): &Range| {
                let (floor, is_exact) = values[variable];
                floor >= least.into() && floor + i128::from(!is_exact) <= most.into()
            };
            let is_missed = |ways: &&Vec<Way>| !ways.iter().any(|way| way.1.iter().all(keeps));
            let mut wanted = Vec::new();
            for ways in self.demands.iter().filter(is_missed) {
                let chosen = ways.iter().find(|way| self.sat.holds(way.0));
                let lost = || Error::internal("a model meets no way of a demand");
                wanted.extend(&chosen.ok_or_else(lost)?.1);
            }
            self.spend(self.demands.len() + values.len(), meter)?;
            if !wanted.is_empty() {
                self.tighten(&wanted);
                continue;
            }
            let whole = |value: &(i128, bool)| fits(i64::try_from(value.0).ok());
            let point = values.iter().map(whole).collect::<Result<Vec<_>>>()?;
            let Some(at) = values.iter().position(|value| !value.1) else {
                return Ok(Some(point));
            };
            let sides = [(at, 0, point[at]), (at, point[at] + 1, ANY)];
            self.demand(sides.map(|side| vec![side]).into(), meter)?;
            return Ok(None);
        }
    }

    fn conflict(&mut self, meter: &Meter) -> Result<Option<Vec<Blamed>>> {
        loop {
            match self.tableau.solve(&mut self.work, meter)? {
                Solved::Met => return Ok(None),
                Solved::Conflict(blamed) => return Ok(Some(blamed)),
                Solved::Paused => self.spend(1, meter)?,
            }
        }
    }

    fn loosen(&mut self) {
        for variable in 0..self.atoms.len() as Variable {
            self.tableau.set_bound(variable, Side::Lower, Some(0));
            self.tableau.set_bound(variable, Side::Upper, None);
        }
    }

    fn tighten(&mut self, ranges: &[Range]) {
        for &(variable, least, most) in ranges {
            let variable = variable as Variable;
            let lower = self.tableau.bound(variable, Side::Lower).max(Some(least));
            let upper = self.tableau.bound(variable, Side::Upper).unwrap_or(ANY);
            let upper = Some(upper.min(most)).filter(|&most| most < ANY);
            self.tableau.set_bound(variable, Side::Lower, lower);
            self.tableau.set_bound(variable, Side::Upper, upper);
        }
    }

    fn literal(&mut self, ranges: &[Range], meter: &Meter) -> Result<Literal> {
        if let Some(&known) = self.known.get(ranges) {
            return Ok(known);
        }
        self.spend(8 + ranges.len(), meter)?;
        meter.charge(256 + 2 * size_of_val(ranges))?;
        let mut parts = Vec::new();
        for &(variable, least, most) in ranges {
            parts.push(self.atom(variable, least, meter)?);
            if most < ANY {
                parts.push(-self.atom(variable, most + 1, meter)?);
            }
        }
        parts.retain(|&part| part != TRUE);
        let literal = match parts[..] {
            [part] => part,
            _ => self.sat.fresh()?,
        };
        for part in parts.into_iter().filter(|&part| part != literal) {
            self.sat.add(&[-literal, part], meter)?;
        }
        self.known.insert(ranges.to_vec(), literal);
        Ok(literal)
    }

    fn atom(&mut self, variable: usize, least: i64, meter: &Meter) -> Result<Literal> {
        Ok((self.sat).rung(&mut self.atoms[variable], least.into(), meter)?)
    }
}
