//! The arithmetic between the parser's comparisons.

use std::ops::Range;

use crate::logic::{Formula, Sum};
use crate::{Error, PlaceId, Result};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Relation {
    Less,
    AtMost,
    Equal,
    Unequal,
    AtLeast,
    Greater,
}

impl Relation {
    /// The relation with its sides swapped.
    pub(crate) fn mirrored(self) -> Self {
        match self {
            Self::Less => Self::Greater,
            Self::AtMost => Self::AtLeast,
            Self::Equal | Self::Unequal => self,
            Self::AtLeast => Self::AtMost,
            Self::Greater => Self::Less,
        }
    }

    /// The relation, from the formula that the left side is at most the right side plus a number.
    pub(crate) fn by(self, at_most: impl Fn(i128) -> Result<Formula>) -> Result<Formula> {
        Ok(match self {
            Self::Less => at_most(-1)?,
            Self::AtMost => at_most(0)?,
            Self::Equal => !at_most(-1)? & at_most(0)?,
            Self::Unequal => at_most(-1)? | !at_most(0)?,
            Self::AtLeast => !at_most(-1)?,
            Self::Greater => !at_most(0)?,
        })
    }
}

#[derive(Clone, Copy)]
enum Summand {
    Place(PlaceId),
    Variable(usize),
}

/// A weighted sum of places and variables, plus a constant.
#[derive(Clone, Default)]
pub(crate) struct Linear {
    terms: Vec<(Summand, i128)>,
    constant: i128,
}

/// Refuses numbers so large that adding or negating them could overflow.
fn within_range(value: Option<i128>) -> Result<i128> {
    let small = value.filter(|value| value.unsigned_abs() < 1 << 120);
    small.ok_or_else(|| Error::too_large("the number is too large"))
}

impl From<i128> for Linear {
    fn from(constant: i128) -> Self {
        Self {
            terms: Vec::new(),
            constant,
        }
    }
}

impl Linear {
    pub(crate) fn as_constant(&self) -> Option<i128> {
        self.terms.is_empty().then_some(self.constant)
    }

    pub(crate) fn number(digits: &str) -> Result<Self> {
        let unsigned = digits.strip_prefix(['+', '-']).unwrap_or(digits);
        if unsigned.is_empty() || !unsigned.bytes().all(|byte| byte.is_ascii_digit()) {
            return Err(Error::syntax(format!(
                "`{digits:.60}` is not a whole number"
            )));
        }
        within_range(digits.parse().ok()).map(Self::from)
    }

    pub(crate) fn tokens(places: &[PlaceId]) -> Self {
        Self {
            terms: places
                .iter()
                .map(|&place| (Summand::Place(place), 1))
                .collect(),
            constant: 0,
        }
    }

    fn values(slots: Range<usize>) -> Self {
        Self {
            terms: slots.map(|slot| (Summand::Variable(slot), 1)).collect(),
            constant: 0,
        }
    }

    pub(crate) fn plus(mut self, other: Self) -> Result<Self> {
        self.terms.extend(other.terms);
        self.constant = within_range(Some(self.constant + other.constant))?;
        Ok(self)
    }

    pub(crate) fn minus(self, other: Self) -> Result<Self> {
        self.plus(other.scaled(-1)?)
    }

    pub(crate) fn scaled(mut self, factor: i128) -> Result<Self> {
        if factor != 1 {
            let weights = self.terms.iter_mut().map(|(_, weight)| weight);
            for number in weights.chain([&mut self.constant]) {
                *number = within_range(number.checked_mul(factor))?;
            }
        }
        self.terms.retain(|&(_, weight)| weight != 0);
        Ok(self)
    }

    pub(crate) fn times(self, other: Self) -> Result<Self> {
        match (self.terms.is_empty(), other.terms.is_empty()) {
            (true, _) => other.scaled(self.constant),
            (_, true) => self.scaled(other.constant),
            _ => Err(Error::unsupported(
                "tokens can be multiplied by a number, but not by other tokens or by variables",
            )),
        }
    }

    pub(crate) fn compare(self, relation: Relation, other: Self) -> Result<Formula> {
        let difference = self.minus(other)?;
        let (mut places, mut variables) = (Vec::new(), Vec::new());
        for (summand, weight) in difference.terms {
            let weight =
                i64::try_from(weight).map_err(|_| Error::too_large("a weight is too large"))?;
            match summand {
                Summand::Place(place) => places.push((place, weight)),
                Summand::Variable(slot) => variables.push((slot, weight)),
            }
        }
        let (sum, bound) = (
            Sum::new(places).plus_variables(variables),
            -difference.constant,
        );
        let at_most = |bound: i128| sum.clone().at_most_wide(bound);
        let at_least = |bound: i128| sum.clone().negated().at_most_wide(-bound);
        Ok(match relation {
            Relation::Less => at_most(bound - 1),
            Relation::AtMost => at_most(bound),
            Relation::Equal => at_least(bound) & at_most(bound),
            Relation::Unequal => !(at_least(bound) & at_most(bound)),
            Relation::AtLeast => at_least(bound),
            Relation::Greater => at_least(bound + 1),
        })
    }
}

/// A piece of a formula, whose use decides what it has to be.
pub(super) enum Term {
    Truth(Formula),
    Number(Box<Linear>),
    /// A bare name: its tokens in arithmetic, and "is marked" elsewhere.
    Places(Vec<PlaceId>),
    /// A variable or an array: its sum in arithmetic, and "is not 0" elsewhere.
    Variables(Range<usize>),
}

impl Term {
    pub(super) fn into_formula(self) -> Result<Formula> {
        match self {
            Self::Truth(formula) => Ok(formula),
            Self::Places(places) => Ok(Sum::of(places).at_least(1)),
            Self::Variables(slots) => Ok(Formula::any(
                slots.map(|slot| !Sum::variable(slot).equals(0)),
            )),
            Self::Number(_) => Err(Error::syntax(
                "this is a number, not a condition; compare it with something",
            )),
        }
    }

    pub(super) fn into_number(self) -> Result<Linear> {
        match self {
            Self::Number(linear) => Ok(*linear),
            Self::Places(places) => Ok(Linear::tokens(&places)),
            Self::Variables(slots) => Ok(Linear::values(slots)),
            Self::Truth(_) => Err(Error::syntax("this is a condition, not a number")),
        }
    }
}

impl From<Linear> for Term {
    fn from(linear: Linear) -> Self {
        Self::Number(Box::new(linear))
    }
}
