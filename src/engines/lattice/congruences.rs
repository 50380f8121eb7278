//! Weighted sums of tokens that keep their remainder, such as a parity.

use super::fits;
use crate::Result;
use crate::base::Meter;

/// Divisors, each with weights on the `rows` that make every column's sum a multiple of it. With
/// the invariants they tell the integer combinations of the columns from all other vectors.
///
/// This is the diagonal form of Smith, with a record of what is done to the rows.
pub(super) fn congruences(mut rows: Vec<Vec<i64>>, meter: &Meter) -> Result<Vec<(i64, Vec<i64>)>> {
    let (count, columns) = (rows.len(), rows.first().map_or(0, Vec::len));
    for (index, row) in rows.iter_mut().enumerate() {
        row.extend((0..count).map(|other| i64::from(other == index)));
    }
    let mut found = Vec::new();
    loop {
        meter.spend(rows.len() * (columns + count) / 4)?;
        let entries = rows.iter().enumerate().flat_map(|(index, row)| {
            let present = (0..columns).filter(|&column| row[column] != 0);
            present.map(move |column| (row[column].unsigned_abs(), index, column))
        });
        let unit = entries.clone().find(|entry| entry.0 == 1);
        let Some((_, index, column)) = unit.or_else(|| entries.min()) else {
            return Ok(found);
        };
        let mut own = rows.swap_remove(index);
        let pivot = own[column];
        for row in rows.iter_mut().filter(|row| row[column] != 0) {
            let times = fits(row[column].checked_div(pivot))?;
            for (entry, own) in row.iter_mut().zip(&own) {
                *entry = fits(
                    own.checked_mul(times)
                        .and_then(|all| entry.checked_sub(all)),
                )?;
            }
        }
        let divisor = fits(pivot.checked_abs())?;
        if rows.iter().all(|row| row[column] == 0) {
            own[..columns]
                .iter_mut()
                .for_each(|entry| *entry %= divisor);
            if own[..columns].iter().all(|&entry| entry == 0) {
                let weights = own[columns..]
                    .iter()
                    .map(|weight| weight.rem_euclid(divisor));
                found.extend((divisor > 1).then(|| (divisor, weights.collect())));
                continue;
            }
            own[column] = pivot;
        }
        rows.push(own);
    }
}
