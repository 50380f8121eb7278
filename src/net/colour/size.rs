//! The size of an unfolding, worked out without building it.

use dashu_int::UBig;

use super::evaluate::{Tokens, any_is};
use super::guard::{self, Unknown};
use super::sort::colour_count;
use super::{ColouredNet, Place, Transition, Value, with_stack};
use crate::base::{Budget, Meter};
use crate::{Count, PlaceId, Result};

/// The comparisons that are made, in the whole net, to count the bindings that meet guards.
const EFFORT: u64 = 1 << 22;

/// The size of a coloured net's whole unfolding. [`ColourUnfolder`](super::ColourUnfolder) often
/// leaves much of it out.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct UnfoldedSize {
    /// One for each colour of each place.
    pub places: Count,
    /// One for each binding whose guard holds.
    pub transitions: Count,
    /// False if a guard was too hard to count, so that `transitions` is an upper bound.
    pub is_exact: bool,
    /// The tokens of the initial marking.
    pub tokens: Count,
}

impl Place {
    fn initial_tokens(&self, meter: &Meter) -> Result<UBig> {
        let brief = meter.part(meter.remaining().state_limit(EFFORT));
        let listed = || {
            Tokens::with(&self.initial, self.sort.len(), &[], &brief, |tokens| {
                Ok(tokens.total(|_| true)?.into())
            })
        };
        self.initial
            .cardinality(self.sort.len(), meter)
            .map_or_else(listed, Ok)
            .map_err(|error| self.blame(error))
    }
}

impl ColouredNet {
    /// The tokens that `place` starts with, unless they are too many to count.
    pub(crate) fn initial_tokens(&self, place: PlaceId) -> Option<i128> {
        with_stack(|| self.model.places[place.index()].initial_tokens(&Meter::new(&Budget::new())))
            .ok()?
            .try_into()
            .ok()
    }

    /// The size of the whole unfolding. It takes little time, however large that is.
    pub fn unfolded_size(&self, budget: &Budget) -> Result<UnfoldedSize> {
        let meter = &Meter::new(budget);
        with_stack(|| {
            let (mut transitions, mut is_exact, mut effort) = (UBig::ZERO, true, EFFORT);
            for transition in &self.model.transitions {
                let mut bindings = UBig::ONE;
                for (slots, conditions) in independent_parts(transition) {
                    let (bound, binding) = (
                        vec![false; transition.domains.len()],
                        vec![0; transition.domains.len()],
                    );
                    let mut cost = 1;
                    for condition in &conditions {
                        condition.has_variable(&mut |_| {
                            cost += 1;
                            false
                        });
                    }
                    let mut tally = Tally {
                        transition,
                        conditions,
                        cost,
                        bound,
                        binding,
                        effort: &mut effort,
                        meter,
                    };
                    let count = tally.count(&slots)?;
                    is_exact &= count.is_some();
                    let all = || {
                        slots
                            .iter()
                            .map(|&slot| UBig::from(transition.domains[slot].size as u64))
                            .product()
                    };
                    bindings *= count.unwrap_or_else(all);
                }
                transitions += bindings;
            }
            let tokens = self
                .model
                .places
                .iter()
                .map(|place| place.initial_tokens(meter))
                .sum::<Result<UBig>>()?;
            Ok(UnfoldedSize {
                places: Count(
                    self.model
                        .places
                        .iter()
                        .map(|place| colour_count(&place.sort))
                        .sum(),
                ),
                transitions: Count(transitions),
                is_exact,
                tokens: Count(tokens),
            })
        })
    }
}

/// The variables in groups that no condition spans, each with its conditions and its largest last.
fn independent_parts(transition: &Transition) -> Vec<(Vec<usize>, Vec<&Value>)> {
    let mut parts: Vec<_> = (0..transition.domains.len())
        .map(|slot| (vec![slot], Vec::new()))
        .collect();
    for condition in &transition.guard {
        let mut joined = (Vec::new(), vec![condition]);
        for (slots, conditions) in parts.extract_if(.., |(slots, _)| {
            condition.has_variable(&mut |slot| slots.contains(&slot))
        }) {
            joined.0.extend(slots);
            joined.1.extend(conditions);
        }
        joined.0.sort_by_key(|&slot| transition.domains[slot].size);
        parts.push(joined);
    }
    parts
}

struct Tally<'a> {
    transition: &'a Transition,
    conditions: Vec<&'a Value>,
    /// Of trying one value.
    cost: u64,
    bound: Vec<bool>,
    binding: Vec<u64>,
    effort: &'a mut u64,
    meter: &'a Meter,
}

impl Tally<'_> {
    /// The ways to bind `slots` that meet the conditions, unless the effort runs out.
    fn count(&mut self, slots: &[usize]) -> Result<Option<UBig>> {
        self.meter.tick()?;
        let conditions = self.conditions.iter().copied();
        let Some((&slot, rest)) = slots.split_first() else {
            let fails = any_is(false, conditions, &self.binding, self.meter);
            return Ok(fails.ok().map(|fails| UBig::from(!fails)));
        };
        let unknown = Unknown {
            slot,
            size: self.transition.domains[slot].size,
            bound: &self.bound,
        };
        let candidates = unknown.candidates(conditions.clone(), &self.binding, self.meter);
        let count = guard::count(&candidates);
        if rest.is_empty()
            && conditions
                .clone()
                .all(|condition| unknown.is_solved_in(condition))
        {
            return Ok(Some(count.into()));
        }
        let Some(left) = self.effort.checked_sub(count.saturating_mul(self.cost)) else {
            return Ok(None);
        };
        *self.effort = left;
        self.bound[slot] = true;
        let mut total = UBig::ZERO;
        for value in candidates.into_iter().flatten() {
            self.binding[slot] = value as u64;
            match self.count(rest)? {
                Some(count) => total += count,
                None => return Ok(None),
            }
        }
        self.bound[slot] = false;
        Ok(Some(total))
    }
}
