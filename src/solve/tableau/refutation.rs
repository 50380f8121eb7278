//! Checks a contradiction in the tableau without trusting its pivots.

use std::collections::BTreeMap;

use super::{Blamed, Row, Side, Tableau, Variable, fits};
use crate::base::Meter;
use crate::{Error, Result};

impl Tableau {
    /// The bounds that keep a row from holding, once Farkas's lemma confirms them from the
    /// definitions alone: the weighted variables sum to 0, and their bounds say that they cannot.
    pub(super) fn conflict(&self, row: &Row, side: Side, meter: &Meter) -> Result<Vec<Blamed>> {
        let sign = if side == Side::Lower { 1 } else { -1 };
        let weights = row.terms.iter().copied().chain([(row.basic, -row.divisor)]);
        let mut sum: BTreeMap<Variable, i128> = weights
            .map(|(variable, weight)| (variable, sign * i128::from(weight)))
            .collect();
        let side_of = |weight: i128| if weight > 0 { Side::Upper } else { Side::Lower };
        let bounds: Vec<_> = sum
            .iter()
            .map(|(&variable, &weight)| Blamed {
                variable,
                side: side_of(weight),
                weight: weight.unsigned_abs() as u64,
            })
            .collect();
        let most = sum.iter().try_fold(0i128, |most, (&variable, &weight)| {
            most.checked_add(weight * i128::from(self.bound(variable, side_of(weight))?))
        });
        let mut confirmed = fits(most)? < 0;
        while let Some((variable, weight)) = sum.pop_last() {
            let definition = &self.definitions[variable as usize];
            meter.spend(1 + definition.len())?;
            confirmed &= weight == 0 || !definition.is_empty();
            for &(part, factor) in definition.iter().filter(|_| weight != 0) {
                let entry = sum.entry(part).or_default();
                *entry = fits(
                    weight
                        .checked_mul(factor.into())
                        .and_then(|product| product.checked_add(*entry)),
                )?;
            }
        }
        confirmed
            .then_some(bounds)
            .ok_or_else(|| Error::internal("a refutation did not check"))
    }
}
