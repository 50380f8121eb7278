//! A basis of all flows, by Gaussian elimination on integers.

use dashu_base::Gcd;

use super::farkas::weight_overflow;
use super::ties::{Tied, tie, untied};
use crate::Result;
use crate::base::Meter;
use crate::solve::sparse::{SparseVector, combine};

/// A basis of the weights on `rows` whose weighted sum is 0. An absent row takes no part.
pub(crate) fn flow_basis(
    rows: Vec<Option<SparseVector>>,
    columns: usize,
    meter: &Meter,
) -> Result<Vec<SparseVector>> {
    // Each row is followed by the weights of the given rows that it sums, and waits at its first column.
    let first_weight = columns as u32;
    let mut by_first_column: Vec<Vec<SparseVector>> = meter.filled(columns + 1, Vec::new())?;
    let file = |row: SparseVector, lists: &mut [Vec<SparseVector>]| {
        meter.spend(1 + row.len() / 4)?;
        meter.charge(size_of_val(row.as_slice()))?;
        meter.push(&mut lists[columns.min(row[0].0 as usize)], row)
    };
    for Tied {
        entries: mut row,
        weights,
    } in tie(untied(rows), columns, meter)?
    {
        row.extend(
            weights
                .into_iter()
                .map(|(number, weight)| (first_weight + number, weight)),
        );
        file(row, &mut by_first_column)?;
    }
    for column in 0..columns {
        let mut rows = std::mem::take(&mut by_first_column[column]);
        rows.iter()
            .for_each(|row| meter.release(size_of_val(row.as_slice())));
        rows.sort_by_key(|row| (row[0].1.unsigned_abs(), row.len()));
        for row in rows.iter().skip(1) {
            file(
                cancel(row, &rows[0]).ok_or_else(weight_overflow)?,
                &mut by_first_column,
            )?;
        }
        meter.free(rows);
    }
    let mut basis = by_first_column.pop().unwrap_or_default();
    basis
        .iter_mut()
        .flatten()
        .for_each(|term| term.0 -= first_weight);
    Ok(basis)
}

/// The least combination in which the first column of both is 0.
fn cancel(row: &SparseVector, pivot: &SparseVector) -> Option<SparseVector> {
    let mut sum = combine(row, pivot[0].1, pivot, row[0].1.checked_neg()?)?;
    let common = sum
        .iter()
        .fold(0, |common: u64, term| common.gcd(term.1.unsigned_abs()));
    let common = i64::try_from(common).ok()?;
    sum.iter_mut().for_each(|term| term.1 /= common);
    sum.iter().all(|term| term.1 != i64::MIN).then_some(sum)
}
