//! An exact simplex for bounds that come and go, after Dutertre and de Moura.
//!
//! Rows have integer coefficients, and every bound is an integer. So a variable that is not basic
//! always has an integer value, and a basic one is an integer over its row's divisor.

mod dormant;
mod refutation;

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use dashu_base::Gcd;

use super::sparse::{SparseVector, collect, combine};
use crate::base::Meter;
use crate::{Error, Result};
use dormant::Sleep;

pub(crate) type Variable = u32;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Side {
    Lower,
    Upper,
}

/// How far [`Tableau::solve`] got.
pub(crate) enum Solved {
    /// All values are within their bounds.
    Met,
    /// These bounds contradict each other.
    Conflict(Vec<Blamed>),
    /// The work or the slice ran out. Another call goes on from here.
    Paused,
}

/// A bound, with its weight in a sum of bounds that cannot hold.
pub(crate) struct Blamed {
    pub(crate) variable: Variable,
    pub(crate) side: Side,
    pub(crate) weight: u64,
}

/// Estimates of what the tableau allocates.
const ENTRY_BYTES: usize = 48;
const VARIABLE_BYTES: usize = 208;

/// `divisor * basic = terms`, with a positive divisor.
struct Row {
    basic: Variable,
    divisor: i64,
    terms: SparseVector,
    /// The value of `terms`.
    total: i128,
}

/// After an error it is only fit to be dropped.
#[derive(Default)]
pub(crate) struct Tableau {
    /// Each variable as a sum of earlier ones, or empty for one that is free.
    definitions: Vec<SparseVector>,
    /// For each variable, the definitions that have it, with its weight there.
    uses: Vec<SparseVector>,
    sleep: Vec<Sleep>,
    bounds: Vec<[Option<i64>; 2]>,
    /// The variables whose bounds have changed since the last solving.
    rebounded: Vec<Variable>,
    values: Vec<i64>,
    row_of: Vec<Option<u32>>,
    rows: Vec<Row>,
    /// For each variable the rows that have it, and some that had.
    columns: Vec<Vec<u32>>,
    /// Every row that violates a bound, and some that did, as `(rank, basic variable)`.
    violated: BinaryHeap<Reverse<(usize, Variable)>>,
    /// Since the last call of `solve` that did not pause.
    pivots: usize,
    /// By variable, and all 0 between calls.
    scratch: Vec<i128>,
    defined: usize,
    entries: usize,
    listed: usize,
    /// How often dormant variables have been woken since the last conflict or solution.
    wakings: usize,
    charged: usize,
}

fn fits<T>(value: Option<T>) -> Result<T> {
    value.ok_or_else(|| Error::overflow("the numbers in the state equation grow too large"))
}

fn spend(steps: usize, work: &mut usize, meter: &Meter) -> Result<()> {
    *work = work.saturating_sub(steps);
    Ok(meter.spend(steps)?)
}

fn coefficient(terms: &SparseVector, variable: Variable) -> Option<i64> {
    terms
        .binary_search_by_key(&variable, |term| term.0)
        .ok()
        .map(|at| terms[at].1)
}

impl Tableau {
    /// An unbounded variable that equals a sum of earlier ones, or is free if that is empty.
    pub(crate) fn variable(&mut self, definition: SparseVector, meter: &Meter) -> Result<Variable> {
        let variable = self.values.len() as Variable;
        let row_of = |part: Variable| Some(&self.rows[self.row_of[part as usize]? as usize]);
        let mut divisor = 1i64;
        for row in definition.iter().filter_map(|term| row_of(term.0)) {
            let common = divisor.unsigned_abs().gcd(row.divisor.unsigned_abs()) as i64;
            divisor = fits(divisor.checked_mul(row.divisor / common))?;
        }
        let (mut terms, mut distinct) = (Vec::new(), definition.len());
        let is_awake = |term: &&(Variable, i64)| self.sleep[term.0 as usize] != Sleep::Dormant;
        for &(part, weight) in definition.iter().filter(is_awake) {
            let itself = [(part, 1)];
            let (parts, own) =
                row_of(part).map_or((&itself[..], 1), |row| (&row.terms, row.divisor));
            let scale = fits((divisor / own).checked_mul(weight))?;
            meter.spend(parts.len())?;
            for &(other, factor) in parts {
                terms.push((other, fits(factor.checked_mul(scale))?));
            }
            if terms.len() > 4 * distinct {
                terms = fits(collect(terms))?;
                distinct = distinct.max(terms.len());
            }
        }
        let terms = fits(collect(terms))?;
        for &(part, weight) in &definition {
            self.uses[part as usize].push((variable, weight));
        }
        self.defined += definition.len();
        self.uses.push(Vec::new());
        self.sleep.push(Sleep::Never);
        self.scratch.push(0);
        self.bounds.push([None; 2]);
        self.values.push(0);
        self.columns.push(Vec::new());
        self.row_of
            .push((!definition.is_empty()).then_some(self.rows.len() as u32));
        if !definition.is_empty() {
            self.rows.push(Row {
                basic: variable,
                divisor,
                terms: Vec::new(),
                total: 0,
            });
            self.set_row(self.rows.len() - 1, divisor, terms)?;
        }
        self.definitions.push(definition);
        self.account(meter)?;
        Ok(variable)
    }

    /// What has been charged for the tableau.
    pub(crate) fn bytes(&self) -> usize {
        self.charged
    }

    pub(crate) fn bound(&self, variable: Variable, side: Side) -> Option<i64> {
        self.bounds[variable as usize][side as usize]
    }

    pub(crate) fn set_bound(&mut self, variable: Variable, side: Side, bound: Option<i64>) {
        self.bounds[variable as usize][side as usize] = bound;
        self.rebounded.push(variable);
    }

    /// The value rounded down, and whether that is exact.
    pub(crate) fn floor(&self, variable: Variable) -> (i128, bool) {
        match self.row_of[variable as usize].map(|row| &self.rows[row as usize]) {
            Some(row) if row.divisor == 1 => (row.total, true),
            Some(row) => (
                row.total.div_euclid(row.divisor.into()),
                row.total % i128::from(row.divisor) == 0,
            ),
            None => (self.values[variable as usize].into(), true),
        }
    }

    /// Moves to values within all bounds, and takes the steps that this needs from `work`.
    pub(crate) fn solve(&mut self, work: &mut usize, meter: &Meter) -> Result<Solved> {
        spend(1 + self.rebounded.len(), work, meter)?;
        while let Some(&variable) = self.rebounded.last() {
            let index = variable as usize;
            let ([lower, upper], value) = (self.bounds[index], self.values[index]);
            let (lower, upper) = (lower.unwrap_or(i64::MIN), upper.unwrap_or(i64::MAX));
            if lower > upper {
                let both = [Side::Lower, Side::Upper].map(|side| Blamed {
                    variable,
                    side,
                    weight: 1,
                });
                return Ok(Solved::Conflict(both.into()));
            }
            self.rebounded.pop();
            if lower != 0 {
                self.wake(variable, work, meter)?;
            }
            match self.row_of[index] {
                Some(number) => self.note_violation(number as usize),
                None if (lower..=upper).contains(&value) => {}
                None => self.assign(variable, value.clamp(lower, upper))?,
            }
        }
        while let Some(Reverse((rank, basic))) = self.violated.pop() {
            let Some(number) = self.row_of[basic as usize].map(|number| number as usize) else {
                continue;
            };
            let (row, bland) = (&self.rows[number], self.uses_blands_rule());
            let Some(side) = self.violation(row).filter(|_| rank == self.rank(row)) else {
                continue;
            };
            let cost = |&(variable, weight): &(Variable, i64)| match bland {
                true => (false, 0),
                false => (
                    weight.unsigned_abs() != 1,
                    self.columns[variable as usize].len(),
                ),
            };
            let free = |&&(variable, weight): &&(Variable, i64)| {
                self.bound(variable, obstacle(side, weight)) != Some(self.values[variable as usize])
            };
            let Some(&(entering, _)) = row.terms.iter().filter(free).min_by_key(|term| cost(term))
            else {
                self.violated.push(Reverse((rank, basic)));
                let Some(conflict) = self.conflict(number, side, work, meter)? else {
                    match *work == 0 || meter.slice_is_over() {
                        true => return Ok(Solved::Paused),
                        false => continue,
                    }
                };
                (self.pivots, self.wakings) = (0, 0);
                if bland {
                    self.list_violations();
                }
                return Ok(Solved::Conflict(conflict));
            };
            self.pivot(number, entering, side, work, meter)?;
            self.pivots += 1;
            if self.uses_blands_rule() != bland {
                self.list_violations();
            }
            if *work == 0 || meter.slice_is_over() {
                return Ok(Solved::Paused);
            }
        }
        (self.pivots, self.wakings) = (0, 0);
        Ok(Solved::Met)
    }

    /// Sparse pivots are quick but can cycle; Bland's rule cannot.
    fn uses_blands_rule(&self) -> bool {
        self.pivots > 100 + 4 * self.rows.len()
    }

    /// The violated row of the least rank is mended first.
    fn rank(&self, row: &Row) -> usize {
        if self.uses_blands_rule() {
            0
        } else {
            row.terms.len()
        }
    }

    fn list_violations(&mut self) {
        let violated = self.rows.iter().filter(|row| self.violation(row).is_some());
        self.violated = violated
            .map(|row| Reverse((self.rank(row), row.basic)))
            .collect();
    }

    fn note_violation(&mut self, number: usize) {
        let row = &self.rows[number];
        if self.violation(row).is_some() {
            self.violated.push(Reverse((self.rank(row), row.basic)));
        }
    }

    fn violation(&self, row: &Row) -> Option<Side> {
        let scaled =
            |side| Some(i128::from(self.bound(row.basic, side)?) * i128::from(row.divisor));
        if scaled(Side::Lower).is_some_and(|lower| row.total < lower) {
            return Some(Side::Lower);
        }
        scaled(Side::Upper)
            .is_some_and(|upper| row.total > upper)
            .then_some(Side::Upper)
    }

    fn assign(&mut self, variable: Variable, value: i64) -> Result<()> {
        let change = i128::from(value)
            - i128::from(std::mem::replace(
                &mut self.values[variable as usize],
                value,
            ));
        for number in self.column(variable) {
            let row = &mut self.rows[number as usize];
            let weight = coefficient(&row.terms, variable).unwrap_or(0);
            row.total = fits(
                change
                    .checked_mul(weight.into())
                    .and_then(|step| step.checked_add(row.total)),
            )?;
            self.note_violation(number as usize);
        }
        Ok(())
    }

    /// The rows that have the variable, each once, and some that had.
    fn column(&mut self, variable: Variable) -> Vec<u32> {
        let column = &mut self.columns[variable as usize];
        column.sort_unstable();
        column.dedup();
        column.clone()
    }

    /// Swaps a row's basic variable, which goes to its bound on `side`, with `entering`.
    fn pivot(
        &mut self,
        number: usize,
        entering: Variable,
        side: Side,
        work: &mut usize,
        meter: &Meter,
    ) -> Result<()> {
        let row = &self.rows[number];
        spend(4 + row.terms.len() / 2, work, meter)?;
        let (leaving, weight) = (row.basic, coefficient(&row.terms, entering).unwrap_or(1));
        // `0 = terms - divisor * leaving`, a multiple of which removes `entering` from any row.
        let sign = -weight.signum();
        let mut zero = fits(combine(&row.terms, sign, &[(leaving, row.divisor)], -sign))?;
        let divisor = fits(weight.checked_abs())?;
        self.values[leaving as usize] = self.bound(leaving, side).unwrap_or_default();
        for other in std::mem::take(&mut self.columns[entering as usize]) {
            let row = &self.rows[other as usize];
            if let Some(theirs) =
                coefficient(&row.terms, entering).filter(|_| other as usize != number)
            {
                spend(1 + (row.terms.len() + zero.len()) / 4, work, meter)?;
                let common = theirs.unsigned_abs().gcd(divisor.unsigned_abs()) as i64;
                let terms = fits(combine(
                    &row.terms,
                    divisor / common,
                    &zero,
                    theirs / common,
                ))?;
                self.set_row(
                    other as usize,
                    fits(row.divisor.checked_mul(divisor / common))?,
                    terms,
                )?;
                self.charge(meter)?;
            }
        }
        zero.retain(|term| term.0 != entering);
        (
            self.row_of[leaving as usize],
            self.row_of[entering as usize],
        ) = (None, Some(number as u32));
        self.rows[number].basic = entering;
        self.set_row(number, divisor, zero)?;
        self.account(meter)
    }

    fn set_row(&mut self, number: usize, mut divisor: i64, mut terms: SparseVector) -> Result<()> {
        let mut common = divisor.unsigned_abs();
        for term in terms.iter().take_while(|_| divisor > 1) {
            common = common.gcd(term.1.unsigned_abs());
        }
        if common > 1 {
            terms.iter_mut().for_each(|term| term.1 /= common as i64);
            divisor /= common as i64;
        }
        let row = &mut self.rows[number];
        let (mut total, mut before) = (0i128, row.terms.iter().peekable());
        for &(variable, weight) in &terms {
            total = fits(
                total.checked_add(i128::from(weight) * i128::from(self.values[variable as usize])),
            )?;
            while before.next_if(|term| term.0 < variable).is_some() {}
            if before.peek().is_none_or(|term| term.0 != variable) {
                self.columns[variable as usize].push(number as u32);
                self.listed += 1;
            }
        }
        self.entries = self.entries + terms.len() - row.terms.len();
        (row.divisor, row.terms, row.total) = (divisor, terms, total);
        self.note_violation(number);
        Ok(())
    }

    fn charge(&mut self, meter: &Meter) -> Result<()> {
        let bytes =
            (self.entries + self.defined) * ENTRY_BYTES + self.values.len() * VARIABLE_BYTES;
        if bytes > self.charged {
            meter.charge(bytes - self.charged)?;
            self.charged = bytes;
        }
        Ok(())
    }

    /// Charges for the rows, and clears the lists of rows that have left them.
    fn account(&mut self, meter: &Meter) -> Result<()> {
        self.charge(meter)?;
        if self.violated.len() > 16 + 4 * self.rows.len() {
            self.list_violations();
        }
        if self.listed > 2 * self.entries + self.columns.len() {
            self.columns.iter_mut().for_each(Vec::clear);
            for (number, row) in (0..).zip(&self.rows) {
                row.terms
                    .iter()
                    .for_each(|term| self.columns[term.0 as usize].push(number));
            }
            self.listed = self.entries;
        }
        Ok(())
    }
}

/// The bound that stops a variable of this weight from mending a row that violates `side`.
fn obstacle(side: Side, weight: i64) -> Side {
    if (side == Side::Lower) == (weight > 0) {
        Side::Upper
    } else {
        Side::Lower
    }
}
