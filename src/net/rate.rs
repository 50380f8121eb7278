//! Rates and weights: exact numbers, which may depend on the marking.

use dashu_base::BitTest;

use super::Net;
use crate::base::expr::{Expression, Fault, Operator, quote};
use crate::base::stack::deeper;
use crate::{Fraction, PlaceId};

/// A rate or a weight: a number, or an expression over the tokens in places.
///
/// [`NetBuilder::delay`](super::NetBuilder::delay) reads expressions, and [`Net::rate`] evaluates
/// them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Rate(Expression<Operand>);

#[derive(Clone, Debug, PartialEq, Eq)]
enum Operand {
    Number(Fraction),
    Tokens(PlaceId),
}

/// Whether the number's text is sure to be short enough to be read back.
pub(super) fn is_short(value: &Fraction) -> bool {
    let (numerator, denominator) = (value.0.numerator(), value.0.denominator());
    numerator.bit_len().max(denominator.bit_len()) <= 256
}

impl From<Fraction> for Rate {
    fn from(value: Fraction) -> Self {
        Self(Expression::Leaf(Operand::Number(value), None))
    }
}

impl From<i64> for Rate {
    fn from(value: i64) -> Self {
        Fraction::from(value).into()
    }
}

impl Rate {
    /// Its value, if that is the same in every marking.
    pub fn constant(&self) -> Option<&Fraction> {
        match &self.0 {
            Expression::Leaf(Operand::Number(value), _) => Some(value),
            _ => None,
        }
    }

    /// The places that it depends on, in order.
    pub fn places(&self) -> Vec<PlaceId> {
        let mut places = Vec::new();
        self.0.for_each_leaf(&mut |operand, _| {
            if let Operand::Tokens(place) = operand {
                places.push(*place);
            }
        });
        places.sort_unstable();
        places.dedup();
        places
    }

    /// How many numbers and places it is written with.
    pub(crate) fn size(&self) -> usize {
        let mut size = 0;
        self.0.for_each_leaf(&mut |_, _| size += 1);
        size
    }

    /// Whether each of its numbers [is short](is_short).
    pub(super) fn has_short_numbers(&self) -> bool {
        let mut all = true;
        self.0.for_each_leaf(&mut |operand, _| {
            all &= !matches!(operand, Operand::Number(value) if !is_short(value));
        });
        all
    }

    pub(crate) fn value(&self, marking: &[u64]) -> Result<Fraction, Fault> {
        let value = self.0.exact(&|operand, _| match operand {
            Operand::Number(value) => Ok(value.0.clone()),
            Operand::Tokens(place) => Ok(marking[place.index()].into()),
        });
        value.map(Fraction)
    }

    /// As `.pn` spells it, such as `0.5 * #queue`.
    pub(crate) fn text(&self, net: &Net) -> String {
        if let Some(value) = self.constant() {
            return value.to_decimal();
        }
        self.0.text(&|operand, _| match operand {
            Operand::Number(value) => match value.to_decimal() {
                text if text.contains('/') => format!("({text})"),
                text => text,
            },
            Operand::Tokens(place) => format!("#{}", quote(net.place_name(*place))),
        })
    }
}

/// These fold constants and flatten chains, so that a rate's text reads back to the same tree.
impl Rate {
    pub(crate) fn tokens(place: PlaceId) -> Self {
        Self(Expression::Leaf(Operand::Tokens(place), None))
    }

    pub(crate) fn negated(self) -> Self {
        match self.constant() {
            Some(value) => Fraction(-&value.0).into(),
            None => Self(Expression::Negate(self.0.into())),
        }
    }

    /// 1 where it is 0, and otherwise 0.
    pub(crate) fn denied(self) -> Self {
        match self.constant() {
            Some(value) => i64::from(value.0.is_zero()).into(),
            None => Self(Expression::Not(self.0.into())),
        }
    }

    pub(crate) fn choice(condition: Self, then: Self, otherwise: Self) -> Self {
        match condition.constant() {
            Some(value) if value.0.is_zero() => otherwise,
            Some(_) => then,
            None => Self(Expression::Conditional(
                Box::new([condition.0, then.0, otherwise.0]).into(),
            )),
        }
    }

    pub(crate) fn joined(self, operator: Operator, right: Self) -> Result<Self, Fault> {
        let is_constant = self.constant().and(right.constant()).is_some();
        let joined = Self(self.0.joined(operator, right.0));
        match is_constant {
            true => joined.value(&[]).map(Self::from),
            false => Ok(joined),
        }
    }

    /// `expression`, with its leaves given by `leaf`, which also learns whether one has an index.
    pub(crate) fn of<Leaf, E>(
        expression: &Expression<Leaf>,
        leaf: &mut dyn FnMut(&Leaf, bool) -> Result<Self, E>,
        blame: &dyn Fn(Fault) -> E,
    ) -> Result<Self, E> {
        deeper(|| match expression {
            Expression::Integer(value) => Ok((*value).into()),
            Expression::Leaf(written, index) => leaf(written, index.is_some()),
            Expression::Negate(operand) => Ok(Self::of(operand, leaf, blame)?.negated()),
            Expression::Not(operand) => Ok(Self::of(operand, leaf, blame)?.denied()),
            Expression::Chain(first, rest) => {
                let mut left = Self::of(first, leaf, blame)?;
                for (operator, right) in rest.iter() {
                    let is_zero = left.constant().map(|value| value.0.is_zero());
                    left = match (operator, is_zero) {
                        (Operator::And, Some(true)) => 0.into(),
                        (Operator::Or, Some(false)) => 1.into(),
                        _ => (left.joined(*operator, Self::of(right, leaf, blame)?))
                            .map_err(blame)?,
                    };
                }
                Ok(left)
            }
            Expression::Conditional(parts) => {
                let condition = Self::of(&parts[0], leaf, blame)?;
                let mut part = |part: usize| Self::of(&parts[part], leaf, blame);
                match condition.constant() {
                    Some(value) => part(1 + usize::from(value.0.is_zero())),
                    None => Ok(Self::choice(condition, part(1)?, part(2)?)),
                }
            }
        })
    }
}
