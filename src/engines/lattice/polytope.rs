//! The number of integer points in a region of the invariants' polytope.

use dashu_int::UBig;
use foldhash::HashMap;

use super::region::{ANY, Region};
use super::system::System;
use super::vertices::Walk;
use super::{Outcome, fits};
use crate::Result;
use crate::base::Meter;
use crate::solve::sparse::SparseVector;

/// Equations in variables that are not negative. Each row ends with its value.
type Rows = Vec<Vec<i64>>;

pub(super) struct Polytopes {
    invariants: Vec<(SparseVector, i64)>,
    /// No point has more tokens.
    tokens: u64,
    known: HashMap<Rows, UBig>,
    paused: Option<(Rows, Walk)>,
}

impl Polytopes {
    pub(super) fn new(system: &System, tokens: u64) -> Self {
        Self {
            invariants: system.invariants.clone(),
            tokens,
            known: HashMap::default(),
            paused: None,
        }
    }

    pub(super) fn count(&mut self, region: &Region, meter: &Meter) -> Outcome<UBig> {
        let mut product = UBig::ONE;
        let mut parts = independent_parts(self.equations(region)?);
        parts.sort_by_key(|rows| rows[0].len());
        for rows in parts {
            meter.spend(rows.len() * rows[0].len())?;
            if !self.known.contains_key(&rows) {
                let paused = self.paused.take().filter(|paused| paused.0 == rows);
                let walk = match paused {
                    Some((_, walk)) => Some(walk),
                    None => Walk::new(&rows, self.tokens, meter)?,
                };
                let count = match walk {
                    Some(walk) => self.paused.insert((rows.clone(), walk)).1.count(meter)?,
                    None => UBig::ZERO,
                };
                meter.charge(128 + rows.len() * (24 + size_of_val(&rows[0][..])))?;
                self.known.insert(rows.clone(), count);
            }
            product *= &self.known[&rows];
            if product.is_zero() {
                break;
            }
        }
        Ok(product)
    }

    /// In the tokens beyond the region's least. A place with an upper limit gets a complement.
    fn equations(&self, region: &Region) -> Result<Vec<(SparseVector, i64)>> {
        let mut equations = self.invariants.clone();
        for (terms, value) in &mut equations {
            for &(place, weight) in &*terms {
                let given = weight.checked_mul(region.0[place as usize].0);
                *value = fits(given.and_then(|given| value.checked_sub(given)))?;
            }
            terms.retain(|term| region.0[term.0 as usize].0 < region.0[term.0 as usize].1);
        }
        for (place, &(least, most)) in (0..).zip(&region.0) {
            if least < most && most < ANY {
                let complement = place + region.0.len() as u32;
                equations.push((vec![(place, 1), (complement, 1)], most - least));
            }
        }
        Ok(equations)
    }
}

/// Groups of equations that share no variable.
fn independent_parts(equations: Vec<(SparseVector, i64)>) -> Vec<Rows> {
    let mut parts: Vec<(Vec<u32>, Vec<usize>)> = Vec::new();
    for (index, (terms, _)) in equations.iter().enumerate() {
        let (mut variables, mut members) =
            (Vec::from_iter(terms.iter().map(|term| term.0)), vec![index]);
        let is_linked = |part: &mut (Vec<u32>, Vec<usize>)| {
            terms
                .iter()
                .any(|term| part.0.binary_search(&term.0).is_ok())
        };
        for (more, others) in parts.extract_if(.., is_linked) {
            variables.extend(more);
            members.extend(others);
        }
        variables.sort_unstable();
        variables.dedup();
        parts.push((variables, members));
    }
    let rows = |(variables, members): (Vec<u32>, Vec<usize>)| {
        let row = |index: usize| {
            let (terms, value) = &equations[index];
            let mut row = vec![0; variables.len()];
            for &(variable, weight) in terms {
                row[variables.partition_point(|&other| other < variable)] = weight;
            }
            row.push(*value);
            row
        };
        members.into_iter().map(row).collect()
    };
    parts.into_iter().map(rows).collect()
}
