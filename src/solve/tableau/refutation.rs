//! Checks a contradiction in the tableau without trusting its pivots.

use std::collections::BinaryHeap;

use super::dormant::Sleep;
use super::{Blamed, Side, Tableau, Variable, fits, spend};
use crate::base::Meter;
use crate::{Error, Result};

/// How many dormant variables are woken at first. Each further time it is one more.
const WOKEN: usize = 4;

impl Tableau {
    /// The bounds that keep a row from holding, once Farkas's lemma confirms them from the
    /// definitions alone: the weighted variables sum to 0, and their bounds say that they cannot.
    ///
    /// If dormant variables could mend the row, it wakes some and gives `None`.
    pub(super) fn conflict(
        &mut self,
        number: usize,
        side: Side,
        work: &mut usize,
        meter: &Meter,
    ) -> Result<Option<Vec<Blamed>>> {
        let (row, sign) = (&self.rows[number], if side == Side::Lower { 1 } else { -1 });
        let weights = row.terms.iter().copied().chain([(row.basic, -row.divisor)]);
        let mut sum: Vec<(Variable, i128)> = weights
            .map(|(variable, weight)| (variable, sign * i128::from(weight)))
            .collect();
        let (mut confirmed, mut helpers) = (true, Vec::new());
        for (variable, weight) in self.expanded(&sum, work, meter)? {
            confirmed &= self.sleep[variable as usize] == Sleep::Dormant;
            match weight < 0 && self.bound(variable, Side::Upper) != Some(0) {
                true => helpers.push((self.uses[variable as usize].len(), variable)),
                false => sum.push((variable, -weight)),
            }
        }
        if confirmed && !helpers.is_empty() {
            let count = WOKEN + self.wakings;
            self.wakings += 1;
            if helpers.len() > count {
                helpers.select_nth_unstable(count);
            }
            let mut simplest = helpers.iter().take(count);
            simplest.try_for_each(|helper| self.wake(helper.1, work, meter))?;
            return Ok(None);
        }
        let side_of = |weight: i128| if weight > 0 { Side::Upper } else { Side::Lower };
        let most = sum.iter().try_fold(0i128, |most, &(variable, weight)| {
            let bound = self.bound(variable, side_of(weight))?;
            most.checked_add(weight.checked_mul(bound.into())?)
        });
        if !confirmed || fits(most)? >= 0 {
            return Err(Error::internal("a refutation did not check"));
        }
        sum.sort_unstable();
        let blamed = |(variable, weight): (Variable, i128)| {
            Ok(Blamed {
                variable,
                side: side_of(weight),
                weight: fits(weight.unsigned_abs().try_into().ok())?,
            })
        };
        sum.into_iter().map(blamed).collect::<Result<_>>().map(Some)
    }

    /// A weighted sum of variables, as one of free variables.
    fn expanded(
        &mut self,
        sum: &[(Variable, i128)],
        work: &mut usize,
        meter: &Meter,
    ) -> Result<Vec<(Variable, i128)>> {
        let (definitions, weights) = (&self.definitions, &mut self.scratch);
        let (mut defined, mut free) = (BinaryHeap::new(), Vec::new());
        let mut terms = sum.to_vec();
        loop {
            spend(1 + terms.len() / 4, work, meter)?;
            for (variable, more) in terms.drain(..) {
                let weight = &mut weights[variable as usize];
                match (*weight, definitions[variable as usize].is_empty()) {
                    (0, true) => free.push(variable),
                    (0, false) => defined.push(variable),
                    _ => {}
                }
                *weight = fits(weight.checked_add(more))?;
            }
            // A definition has only earlier variables, so the last one has its whole weight.
            let Some(last) = defined.pop() else { break };
            let taken = std::mem::take(&mut weights[last as usize]);
            for &(part, factor) in definitions[last as usize].iter().filter(|_| taken != 0) {
                terms.push((part, fits(taken.checked_mul(factor.into()))?));
            }
        }
        let take = |variable: Variable| (variable, std::mem::take(&mut weights[variable as usize]));
        Ok(free
            .into_iter()
            .map(take)
            .filter(|term| term.1 != 0)
            .collect())
    }
}
