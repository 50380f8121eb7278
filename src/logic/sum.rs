use super::{Formula, Node};
use crate::net::Net;
use crate::{Error, PlaceId, Result};

/// A weighted sum of the tokens in some places.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Sum {
    /// Sorted by place, with no place twice and no weight of 0.
    terms: Vec<(PlaceId, i64)>,
}

impl Sum {
    /// Keeps the value of any sum on any marking within an `i128`.
    const MAX_WEIGHT: u64 = 1 << 31;

    /// The sum of `weight * tokens` over `terms`. Engines refuse a weight past ±2³¹.
    pub fn new(terms: impl IntoIterator<Item = (PlaceId, i64)>) -> Self {
        let mut all: Vec<(PlaceId, i64)> = terms.into_iter().collect();
        all.sort_unstable();
        let merge = |same: &[(PlaceId, i64)]| {
            let weight: i128 = same.iter().map(|&(_, weight)| i128::from(weight)).sum();
            (same[0].0, i64::try_from(weight).unwrap_or(i64::MAX))
        };
        let merged = all.chunk_by(|a, b| a.0 == b.0).map(merge);
        Self {
            terms: merged.filter(|&(_, weight)| weight != 0).collect(),
        }
    }

    /// The tokens in all of `places`.
    pub fn of(places: impl IntoIterator<Item = PlaceId>) -> Self {
        Self::new(places.into_iter().map(|place| (place, 1)))
    }

    /// The places with their weights, sorted by place.
    pub fn terms(&self) -> &[(PlaceId, i64)] {
        &self.terms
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
        if self.terms.is_empty() {
            return Formula::constant(0 <= bound);
        }
        Formula::from_node(Node::AtMost(self, bound))
    }

    pub(crate) fn negated(mut self) -> Self {
        self.terms
            .iter_mut()
            .for_each(|(_, weight)| *weight = weight.saturating_neg());
        self
    }

    /// The value of a validated sum.
    #[inline]
    pub(crate) fn value(&self, marking: &[u64]) -> i128 {
        let term = |&(place, weight): &(PlaceId, i64)| {
            i128::from(weight) * i128::from(marking[place.index()])
        };
        self.terms.iter().map(term).sum()
    }

    pub(crate) fn validate(&self, net: &Net) -> Result<()> {
        for &(place, weight) in &self.terms {
            if place.index() >= net.place_count() {
                return Err(Error::invalid(format!(
                    "the net has no place {}",
                    place.index()
                )));
            }
            if weight.unsigned_abs() > Self::MAX_WEIGHT {
                let (name, most) = (net.place_name(place), Self::MAX_WEIGHT);
                return Err(Error::too_large(format!(
                    "the weight of `{name}` is past {most}"
                )));
            }
        }
        Ok(())
    }
}
