//! Sums that no rule raises, found by pushing weights backwards from a region.
//!
//! Where a rule raises the sum, a variable that it takes from gets more weight. This never revises
//! a choice, so it finds less than a linear program, but in about one pass over the machine.

use std::collections::BTreeMap;

use hashbrown::HashMap;

use super::flow::Flows;
use super::rule::MAX_WEIGHT;
use super::{Bound, Region, VariableId};
use crate::base::{Lists, Meter, Stop};
use crate::net::OMEGA;

type Weights = BTreeMap<VariableId, u64>;

pub(super) struct Propagation<'a> {
    flows: &'a Flows,
    /// The greatest initial value of each variable.
    initial: &'a [u64],
    /// For each vector of the flows, the variables that it lowers and that start bounded.
    lowered: Lists<(VariableId, u128)>,
    steps_left: usize,
}

impl<'a> Propagation<'a> {
    pub(super) fn new(flows: &'a Flows, initial: &'a [u64], steps: usize) -> Self {
        let bounded = (0..initial.len()).filter(|&index| initial[index] != OMEGA);
        let lowered = bounded.flat_map(|index| {
            let losses = flows.rows[index].iter().filter(|entry| entry.1 < 0);
            losses
                .map(move |&(vector, loss)| (vector, (VariableId::new(index), loss.unsigned_abs())))
        });
        Self {
            flows,
            initial,
            lowered: Lists::grouped(flows.rules.len(), lowered),
            steps_left: steps,
        }
    }

    /// A sum that no rule raises, and that is greater throughout `region` than at the start.
    pub(super) fn sum_against(
        &mut self,
        region: &Region,
        meter: &Meter,
    ) -> Result<Option<Vec<(VariableId, u64)>>, Stop> {
        let is_seed =
            |bound: &&Bound| bound.low > 0 && self.initial[bound.variable.index()] != OMEGA;
        let seeds: Vec<Bound> = region.bounds().iter().filter(is_seed).copied().collect();
        let singles = seeds.chunks(1).filter(|_| seeds.len() > 1);
        for seeds in [&seeds[..]].into_iter().chain(singles) {
            let Some(weights) = self.spread(seeds, meter)? else {
                continue;
            };
            let surplus = weights.iter().map(|(&variable, &weight)| {
                let (least, start) = (region.bound(variable).low, self.initial[variable.index()]);
                i128::from(weight) * (i128::from(least) - i128::from(start))
            });
            if surplus.sum::<i128>() > 0 {
                return Ok(Some(weights.into_iter().collect()));
            }
        }
        Ok(None)
    }

    /// Weights that no rule raises, of at least 1 on the variables of `seeds`.
    fn spread(&mut self, seeds: &[Bound], meter: &Meter) -> Result<Option<Weights>, Stop> {
        let (mut weights, mut changes) = (Weights::new(), HashMap::<usize, i128>::new());
        let mut raises: Vec<(VariableId, u128)> =
            seeds.iter().map(|seed| (seed.variable, 1)).collect();
        let mut suspects = Vec::new();
        loop {
            for (variable, more) in raises.drain(..) {
                let (weight, row) = (
                    weights.entry(variable).or_default(),
                    &self.flows.rows[variable.index()],
                );
                if more > u128::from(MAX_WEIGHT - *weight) || !self.afford(row.len(), meter)? {
                    return Ok(None);
                }
                *weight += more as u64;
                for &(vector, change) in row {
                    let total = changes.entry(vector).or_default();
                    let added = change.checked_mul(more as i128);
                    let Some(sum) = added.and_then(|added| total.checked_add(added)) else {
                        return Ok(None);
                    };
                    *total = sum;
                    suspects.extend((sum > 0).then_some(vector));
                }
            }
            let Some(vector) =
                std::iter::from_fn(|| suspects.pop()).find(|vector| changes[vector] > 0)
            else {
                return Ok(Some(weights));
            };
            let can_go_on = self.afford(self.lowered[vector].len(), meter)?;
            let cost = |entry: &&(VariableId, u128)| {
                (
                    self.initial[entry.0.index()],
                    !weights.contains_key(&entry.0),
                )
            };
            match self.lowered[vector].iter().min_by_key(cost) {
                Some(&(variable, loss)) if can_go_on => {
                    raises.push((variable, changes[&vector].unsigned_abs().div_ceil(loss)));
                }
                _ => return Ok(None),
            }
        }
    }

    fn afford(&mut self, steps: usize, meter: &Meter) -> Result<bool, Stop> {
        self.steps_left = self.steps_left.saturating_sub(1 + steps);
        meter.spend(1 + steps).map(|()| self.steps_left > 0)
    }
}
