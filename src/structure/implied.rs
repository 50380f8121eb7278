//! Places whose tokens follow from those of others.

use std::collections::BTreeMap;

use super::bounds::incidence_rows;
use super::room_for;
use crate::PlaceId;
use crate::base::{Meter, Stop};
use crate::net::Net;

/// Implied places are known modulo this prime, so exactly if they hold fewer tokens.
pub(crate) const MODULUS: u64 = (1 << 61) - 1;

fn times(a: u64, b: u64) -> u64 {
    (u128::from(a) * u128::from(b) % u128::from(MODULUS)) as u64
}

fn inverse(value: u64) -> u64 {
    if value == 1 || value == MODULUS - 1 {
        return value;
    }
    let step = |power, bit: u32| {
        times(
            times(power, power),
            if (MODULUS - 2) >> bit & 1 == 1 {
                value
            } else {
                1
            },
        )
    };
    (0..61).rev().fold(1, step)
}

/// For each place, whether in reachable markings its tokens are a function of the tokens of the
/// places before it in `order`. Those not decided in about `work` steps count as not implied.
pub(crate) fn implied_places(
    net: &Net,
    order: &[PlaceId],
    mut work: usize,
    meter: &Meter,
) -> Result<Vec<bool>, Stop> {
    room_for(net, 64, meter)?;
    let mut rows = incidence_rows(net);
    let mut implied = vec![false; net.place_count()];
    // By leading column: the rest of a row whose leading entry is 1.
    let mut pivots: Vec<Option<Vec<(u32, u64)>>> = vec![None; net.transition_count()];
    for place in order {
        let Some(row) = rows[place.index()].take() else {
            continue;
        };
        let residue =
            |(column, value): (u32, i64)| (column, value.rem_euclid(MODULUS as i64) as u64);
        let mut row: BTreeMap<u32, u64> = row.into_iter().map(residue).collect();
        implied[place.index()] = loop {
            let Some((column, lead)) = row.pop_first() else {
                break true;
            };
            if lead == 0 {
                continue;
            }
            let Some(pivot) = &pivots[column as usize] else {
                let scale = inverse(lead);
                let rest = row.into_iter().filter(|&(_, value)| value != 0);
                pivots[column as usize] = Some(
                    rest.map(|(column, value)| (column, times(value, scale)))
                        .collect(),
                );
                break false;
            };
            meter.spend(1 + pivot.len())?;
            let Some(left) = work.checked_sub(1 + pivot.len()) else {
                return Ok(implied);
            };
            work = left;
            for &(column, value) in pivot {
                let entry = row.entry(column).or_insert(0);
                *entry = (*entry + times(MODULUS - lead, value)) % MODULUS;
            }
        };
    }
    Ok(implied)
}
