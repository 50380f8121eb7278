//! Weighted sums of tokens and variables, which are what formulas compare.

use super::{Formula, Node};
use crate::net::Net;
use crate::{Error, PlaceId, Result};

/// A weighted sum of the tokens in some places, and of the values of some variables.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Sum {
    /// Sorted by place, with no place twice and no weight of 0.
    terms: Vec<(PlaceId, i64)>,
    /// Likewise, by slot.
    variable_terms: Vec<(usize, i64)>,
}

/// Sorts terms, adds up those of one kind, and leaves out those that cancel.
fn merged<Id: Copy + Ord>(terms: impl IntoIterator<Item = (Id, i64)>) -> Vec<(Id, i64)> {
    let mut all: Vec<(Id, i64)> = terms.into_iter().collect();
    all.sort_unstable();
    let merge = |same: &[(Id, i64)]| {
        let weight: i128 = same.iter().map(|&(_, weight)| i128::from(weight)).sum();
        (same[0].0, i64::try_from(weight).unwrap_or(i64::MAX))
    };
    let merged = all.chunk_by(|a, b| a.0 == b.0).map(merge);
    merged.filter(|&(_, weight)| weight != 0).collect()
}

impl Sum {
    /// Keeps the value of any sum on any marking within an `i128`.
    const MAX_WEIGHT: u64 = 1 << 31;

    /// The sum of `weight * tokens` over `terms`. Engines refuse a weight past ±2³¹.
    pub fn new(terms: impl IntoIterator<Item = (PlaceId, i64)>) -> Self {
        Self {
            terms: merged(terms),
            variable_terms: Vec::new(),
        }
    }

    /// The value of a variable, or of an element of an array, given by one of its
    /// [`slots`](crate::net::Variable::slots).
    pub fn variable(slot: usize) -> Self {
        Self::default().plus_variables([(slot, 1)])
    }

    /// Adds `weight * value` for each slot of a variable and weight in `terms`.
    #[must_use]
    pub fn plus_variables(mut self, terms: impl IntoIterator<Item = (usize, i64)>) -> Self {
        self.variable_terms = merged(self.variable_terms.into_iter().chain(terms));
        self
    }

    /// The tokens in all of `places`.
    pub fn of(places: impl IntoIterator<Item = PlaceId>) -> Self {
        Self::new(places.into_iter().map(|place| (place, 1)))
    }

    /// The places with their weights, sorted by place.
    pub fn terms(&self) -> &[(PlaceId, i64)] {
        &self.terms
    }

    /// The slots of variables with their weights, sorted by slot.
    pub fn variable_terms(&self) -> &[(usize, i64)] {
        &self.variable_terms
    }

    /// The formula `self <= bound`.
    pub fn at_most(self, bound: i64) -> Formula {
        self.at_most_wide(bound.into())
    }

    /// The formula `self >= bound`.
    pub fn at_least(self, bound: i64) -> Formula {
        self.negated().at_most_wide(-i128::from(bound))
    }

    /// The formula `self == value`.
    pub fn equals(self, value: i64) -> Formula {
        self.clone().at_least(value) & self.at_most(value)
    }

    pub(crate) fn at_most_wide(self, bound: i128) -> Formula {
        if self.terms.is_empty() && self.variable_terms.is_empty() {
            return Formula::constant(0 <= bound);
        }
        Formula::from_node(Node::AtMost(self, bound))
    }

    pub(crate) fn negated(mut self) -> Self {
        let weights = self.terms.iter_mut().map(|(_, weight)| weight);
        (weights.chain(self.variable_terms.iter_mut().map(|(_, weight)| weight)))
            .for_each(|weight| *weight = weight.saturating_neg());
        self
    }

    /// The value of a validated sum that has no variables.
    #[inline]
    pub(crate) fn value(&self, marking: &[u64]) -> i128 {
        let term = |&(place, weight): &(PlaceId, i64)| {
            i128::from(weight) * i128::from(marking[place.index()])
        };
        self.terms.iter().map(term).sum()
    }

    pub(crate) fn validate(&self, net: &Net) -> Result<()> {
        let missing = |what: &str, index: usize| {
            Err(Error::invalid(format!("the net has no {what} {index}")))
        };
        match (self.terms.last(), self.variable_terms.last()) {
            (Some((place, _)), _) if place.index() >= net.place_count() => {
                return missing("place", place.index());
            }
            (_, Some(&(slot, _))) if slot >= net.initial_values().len() => {
                return missing("variable in slot", slot);
            }
            _ => {}
        }
        match self
            .by_slot(net)
            .find(|(_, weight)| weight.unsigned_abs() > Self::MAX_WEIGHT)
        {
            Some((slot, _)) => Err(Error::too_large(format!(
                "the weight of `{}` is past {}",
                net.slot_name(slot),
                Self::MAX_WEIGHT
            ))),
            None => Ok(()),
        }
    }

    /// All the terms, by their positions in a state of `net`.
    pub(crate) fn by_slot(&self, net: &Net) -> impl Iterator<Item = (usize, i64)> {
        let (places, values) = (net.place_count(), self.variable_terms.iter());
        (self
            .terms
            .iter()
            .map(|&(place, weight)| (place.index(), weight)))
        .chain(values.map(move |&(slot, weight)| (places + slot, weight)))
    }
}
