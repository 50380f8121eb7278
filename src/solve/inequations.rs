//! Systems `A·x >= b, x >= 0` with one matrix and many right-hand sides, such as a state equation.

use super::sparse::SparseVector;
use super::{Side, Solved, Tableau, Variable};
use crate::base::Meter;
use crate::{ErrorKind, Result};

/// The greatest weight in a refutation, so that weighted sums of counts fit in 128 bits.
const MAX_WEIGHT: u64 = 1 << 31;

/// What is known about a system.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Feasibility {
    /// Weights `y > 0` of some rows, sorted by row, with `y·A <= 0` and `y·b > 0`.
    Refuted(Vec<(usize, u64)>),
    /// There is a solution, or the numbers grew too large to tell.
    NotRefuted,
    /// The work or the slice ran out. Another call with the same system goes on from here.
    Unfinished,
}

/// The matrix `A`, with the basis at which the last system ended.
pub(crate) struct Inequations {
    rows: Vec<SparseVector>,
    columns: usize,
    /// Its first variables are `x`, and one follows for each row.
    tableau: Option<Tableau>,
}

impl Inequations {
    /// The matrix with `row_count` rows and these columns, in which no row occurs twice.
    pub(crate) fn new(row_count: usize, columns: &[Vec<(usize, i64)>]) -> Self {
        let mut rows = vec![Vec::new(); row_count];
        for (column, entries) in (0..).zip(columns) {
            entries
                .iter()
                .for_each(|&(row, entry)| rows[row].push((column, entry)));
        }
        Self {
            rows,
            columns: columns.len(),
            tableau: None,
        }
    }

    /// The bytes that were charged to the meter.
    pub(crate) fn charged(&self) -> usize {
        self.tableau.as_ref().map_or(0, Tableau::bytes)
    }

    /// Looks at the system with the right-hand side `b`, and takes the steps from `work`.
    pub(crate) fn refute(
        &mut self,
        b: &[i128],
        work: &mut usize,
        meter: &Meter,
    ) -> Result<Feasibility> {
        let weights = match self.solve(b, work, meter) {
            Ok(Solved::Met) => return Ok(Feasibility::NotRefuted),
            Ok(Solved::Paused) => return Ok(Feasibility::Unfinished),
            Ok(Solved::Conflict(bounds)) => bounds.into_iter().filter_map(|blamed| {
                let row = (blamed.variable as usize).checked_sub(self.columns)?;
                (blamed.side == Side::Lower).then_some((row, blamed.weight))
            }),
            Err(error) => {
                meter.release(self.charged());
                self.tableau = None;
                let is_overflow = error.kind() == ErrorKind::Overflow;
                return if is_overflow {
                    Ok(Feasibility::NotRefuted)
                } else {
                    Err(error)
                };
            }
        };
        let weights: Vec<_> = weights.collect();
        Ok(
            match weights.iter().all(|&(_, weight)| weight <= MAX_WEIGHT) {
                true => Feasibility::Refuted(weights),
                false => Feasibility::NotRefuted,
            },
        )
    }

    fn solve(&mut self, b: &[i128], work: &mut usize, meter: &Meter) -> Result<Solved> {
        let is_new = self.tableau.is_none();
        let tableau = self.tableau.get_or_insert_default();
        if is_new {
            for _ in 0..self.columns {
                let count = tableau.variable(Vec::new(), meter)?;
                tableau.set_bound(count, Side::Lower, Some(0));
            }
            for row in &self.rows {
                // Without a definition the variable would be free.
                let sum = tableau.variable(row.clone(), meter)?;
                tableau.set_bound(sum, Side::Upper, row.is_empty().then_some(0));
            }
        }
        for (sum, &least) in (self.columns as Variable..).zip(b) {
            tableau.set_bound(sum, Side::Lower, i64::try_from(least).ok());
        }
        tableau.solve(work, meter)
    }
}
