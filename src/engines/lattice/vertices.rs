//! Visits the vertices of a bounded polytope by pivoting.
//!
//! The bounds are loosened by tiny random amounts. That adds no integer point, and leaves each
//! vertex with one basis.

use std::cmp::Ordering;

use dashu_int::UBig;
use foldhash::HashSet;

use super::cones::Cones;
use super::system::MOST_PLACES;
use super::{Outcome, fits, pause_if_due, refusal};
use crate::Result;
use crate::base::Meter;

/// With more, the sums for all transitions would take minutes.
const MOST_VERTICES: usize = 1 << 19;

/// Equations that are solved for some variables, times `divisor`.
pub(super) struct Basis {
    /// The variables' weights, the value, and the loosening.
    pub(super) rows: Vec<Vec<i64>>,
    /// By row.
    pub(super) basic: Vec<usize>,
    pub(super) divisor: i64,
    pub(super) variables: usize,
}

impl Basis {
    /// One at which no variable is negative, if there is any.
    fn feasible(rows: &[Vec<i64>], meter: &Meter) -> Result<Option<Self>> {
        let variables = rows[0].len() - 1;
        let mut basis = Self {
            rows: rows.to_vec(),
            basic: vec![0; rows.len()],
            divisor: 1,
            variables,
        };
        for row in (0..rows.len()).rev() {
            let weights = &basis.rows[row];
            let present = (0..variables).filter(|&column| weights[column] != 0);
            match present.min_by_key(|&column| weights[column].unsigned_abs()) {
                Some(column) => basis.pivot(row, column, meter)?,
                None if weights[variables] != 0 => return Ok(None),
                None => _ = (basis.rows.remove(row), basis.basic.remove(row)),
            }
        }
        // Bland's rule, which cannot cycle.
        while let Some(row) = (0..basis.rows.len())
            .filter(|&row| basis.rows[row][variables] < 0)
            .min_by_key(|&row| basis.basic[row])
        {
            match (0..variables).find(|&column| basis.rows[row][column] < 0) {
                Some(column) => basis.pivot(row, column, meter)?,
                None => return Ok(None),
            }
        }
        let mut random = fastrand::Rng::with_seed(1);
        for row in &mut basis.rows {
            row.push(fits(random.i64(1..1 << 38).checked_mul(basis.divisor))?);
        }
        Ok(Some(basis))
    }

    /// Bareiss's step, whose divisions are exact.
    fn pivot(&mut self, row: usize, column: usize, meter: &Meter) -> Result<()> {
        let mut own = std::mem::take(&mut self.rows[row]);
        meter.spend(self.rows.len() * own.len() / 8)?;
        if own[column] < 0 {
            for entry in &mut own {
                *entry = fits(entry.checked_neg())?;
            }
        }
        let (pivot, divisor) = (own[column], self.divisor);
        for other in self.rows.iter_mut().filter(|other| !other.is_empty()) {
            let factor = other[column];
            if factor == 0 && pivot == divisor {
                continue;
            }
            for (entry, &own) in other.iter_mut().zip(&own) {
                let sum =
                    i128::from(*entry) * i128::from(pivot) - i128::from(factor) * i128::from(own);
                *entry = match i64::try_from(sum) {
                    Ok(sum) if divisor == 1 => sum,
                    Ok(sum) => sum / divisor,
                    Err(_) => fits(i64::try_from(sum / i128::from(divisor)).ok())?,
                };
            }
        }
        (self.rows[row], self.basic[row], self.divisor) = (own, column, pivot);
        Ok(())
    }

    /// The row whose variable is the first to reach its bound as this one grows.
    fn blocking(&self, column: usize) -> Result<usize> {
        let mut first: Option<usize> = None;
        for (index, row) in self
            .rows
            .iter()
            .enumerate()
            .filter(|(_, row)| row[column] > 0)
        {
            let compare = |at: usize| {
                first.map_or(Ordering::Less, |first| {
                    let other = &self.rows[first];
                    let times = |one: i64, other: i64| i128::from(one) * i128::from(other);
                    times(row[at], other[column]).cmp(&times(other[at], row[column]))
                })
            };
            match compare(self.variables).then_with(|| compare(self.variables + 1)) {
                Ordering::Less => first = Some(index),
                Ordering::Equal => return Err(refusal("two vertices coincide")),
                Ordering::Greater => {}
            }
        }
        first.ok_or_else(|| refusal("its invariants do not bound it"))
    }

    pub(super) fn basic_set(&self) -> u128 {
        self.basic.iter().map(|&variable| 1 << variable).sum()
    }
}

pub(super) struct Walk {
    basis: Basis,
    cones: Cones,
    seen: HashSet<u128>,
    /// For each step from the first vertex, its row and the variable that left it.
    path: Vec<(usize, usize)>,
    /// The first variable whose edge from this vertex is untried.
    next: usize,
    /// Holds the charge for the tables.
    memory: Meter,
}

impl Walk {
    /// There is none if the equations have no solution. The free variables of some basis add up to
    /// at most `tokens`.
    pub(super) fn new(rows: &[Vec<i64>], tokens: u64, meter: &Meter) -> Result<Option<Self>> {
        if rows[0].len() > MOST_PLACES + 1 {
            return Err(refusal("it is too large"));
        }
        let Some(basis) = Basis::feasible(rows, meter)? else {
            return Ok(None);
        };
        let mut cones = Cones::new(&basis, tokens)?;
        cones.add(&basis, meter)?;
        Ok(Some(Self {
            seen: HashSet::from_iter([basis.basic_set()]),
            basis,
            cones,
            path: Vec::new(),
            next: 0,
            memory: meter.scoped(),
        }))
    }

    pub(super) fn count(&mut self, meter: &Meter) -> Outcome<UBig> {
        loop {
            pause_if_due(meter)?;
            if let Some((row, column)) = self.fresh_edge()? {
                if self.seen.len() > MOST_VERTICES {
                    return Err(refusal("its polytope has too many vertices").into());
                }
                meter.count("vertices", self.seen.len() as u64)?;
                self.memory.charge(64)?;
                self.path.push((row, self.basis.basic[row]));
                self.basis.pivot(row, column, meter)?;
                self.cones.add(&self.basis, meter)?;
                self.next = 0;
            } else if let Some((row, column)) = self.path.pop() {
                self.next = self.basis.basic[row] + 1;
                self.basis.pivot(row, column, meter)?;
            } else {
                return Ok(self.cones.total()?);
            }
        }
    }

    fn fresh_edge(&mut self) -> Result<Option<(usize, usize)>> {
        let basic = self.basis.basic_set();
        for column in (self.next..self.basis.variables).filter(|column| basic >> column & 1 == 0) {
            let row = self.basis.blocking(column)?;
            if self
                .seen
                .insert(basic ^ 1 << column ^ 1 << self.basis.basic[row])
            {
                return Ok(Some((row, column)));
            }
        }
        Ok(None)
    }
}
