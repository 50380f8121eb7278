//! Rows that have the same weight in every flow, merged before any elimination.
//!
//! Eliminating a sequence or a choice one column at a time copies a growing row at each step.

use crate::base::{Meter, Stop};
use crate::solve::sparse::{SparseVector, collect};

/// A sum of given rows.
#[derive(Default)]
pub(super) struct Tied {
    pub(super) entries: SparseVector,
    /// The rows that it sums, each with the weight 1.
    pub(super) weights: SparseVector,
}

/// The rows that are present, each on its own.
pub(super) fn untied(rows: Vec<Option<SparseVector>>) -> Vec<Tied> {
    let alone = |(number, row): (u32, Option<_>)| {
        Some(Tied {
            entries: row?,
            weights: vec![(number, 1)],
        })
    };
    (0..).zip(rows).filter_map(alone).collect()
}

/// Merges the two rows of each column that has one entry and its negation, and nothing else.
pub(super) fn tie(mut rows: Vec<Tied>, columns: usize, meter: &Meter) -> Result<Vec<Tied>, Stop> {
    loop {
        let (before, leaders) = (rows.len(), leaders(&rows, columns, meter)?);
        let mut led: Vec<_> = leaders.into_iter().zip(rows).collect();
        led.sort_by_key(|&(leader, _)| leader);
        rows = Vec::new();
        for group in led.chunk_by_mut(|one, other| one.0 == other.0) {
            let all = |part: fn(&Tied) -> &SparseVector| {
                collect(
                    group
                        .iter()
                        .flat_map(|(_, row)| part(row))
                        .copied()
                        .collect(),
                )
            };
            let sum =
                (group.len() > 1).then(|| all(|row| &row.entries).zip(all(|row| &row.weights)));
            match sum.flatten() {
                Some((entries, weights)) => rows.push(Tied { entries, weights }),
                // If the sum overflows, the elimination will say so.
                None => rows.extend(group.iter_mut().map(|(_, row)| std::mem::take(row))),
            }
            meter.spend(4 * group.len())?;
        }
        // Another pass has to earn its cost.
        if 8 * rows.len() >= 7 * before {
            return Ok(rows);
        }
    }
}

/// For each row, the first of those that it is tied to.
fn leaders(rows: &[Tied], columns: usize, meter: &Meter) -> Result<Vec<usize>, Stop> {
    #[derive(Clone, Copy)]
    enum Column {
        Empty,
        One(usize, i64),
        Ties(usize, usize),
        Other,
    }
    let mut kinds = meter.filled(columns, Column::Empty)?;
    for (number, row) in rows.iter().enumerate() {
        meter.spend(1 + row.entries.len())?;
        for &(column, value) in &row.entries {
            let kind = &mut kinds[column as usize];
            *kind = match *kind {
                Column::Empty => Column::One(number, value),
                Column::One(first, entry) if entry.checked_neg() == Some(value) => {
                    Column::Ties(first, number)
                }
                _ => Column::Other,
            };
        }
    }
    let mut leaders: Vec<usize> = (0..rows.len()).collect();
    for kind in &kinds {
        if let &Column::Ties(one, other) = kind {
            let [one, other] = [one, other].map(|mut row| {
                while leaders[row] != row {
                    leaders[row] = leaders[leaders[row]];
                    row = leaders[row];
                }
                row
            });
            leaders[one.max(other)] = one.min(other);
        }
    }
    meter.free(kinds);
    for row in 0..leaders.len() {
        leaders[row] = leaders[leaders[row]];
    }
    Ok(leaders)
}
