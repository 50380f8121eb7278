//! Times and frequencies: expressions evaluated as exact fractions.

use std::ops::Range;
use std::str::FromStr;

use dashu_base::{BitTest, RemEuclid};
use dashu_int::{IBig, UBig};
use dashu_ratio::RBig;

use super::parser::{Cursor, Syntax, Written};
use super::tokens::{Parsed, SyntaxError};
use super::tree::{Expression, Fault, Operator};
use crate::base::lexer::Kind;
use crate::base::stack::deeper;
use crate::{Error, Fraction, Result};

/// Repeated squaring would otherwise fill the memory from a few lines.
const BIT_LIMIT: usize = 1024;

/// Each unit in nanoseconds.
const UNITS: [(&str, u64); 10] = [
    ("ns", 1),
    ("us", 1_000),
    ("µs", 1_000),
    ("μs", 1_000),
    ("ms", 1_000_000),
    ("s", 1_000_000_000),
    ("sec", 1_000_000_000),
    ("min", 60_000_000_000),
    ("h", 3_600_000_000_000),
    ("day", 86_400_000_000_000),
];

type Lookup<'a> = dyn Fn(&str) -> Result<RBig, Fault> + 'a;

/// An expression with an optional unit of time.
#[derive(Clone, Debug)]
pub(crate) struct Quantity<'a> {
    pub(crate) expression: Syntax<'a>,
    /// The unit in milliseconds.
    pub(crate) unit: Option<RBig>,
    pub(crate) span: Range<usize>,
}

impl<'a> Cursor<'a> {
    /// An expression that takes no unit.
    pub(crate) fn plain_quantity(&mut self) -> Parsed<Quantity<'a>> {
        let start = self.token.start;
        let expression = self.expression()?;
        Ok(Quantity {
            expression,
            unit: None,
            span: start..self.end,
        })
    }

    pub(crate) fn time(&mut self) -> Parsed<Quantity<'a>> {
        let quantity = self.plain_quantity()?;
        match self.token.kind != Kind::Word || self.at("to") {
            true => Ok(quantity),
            false => self.with_unit(quantity),
        }
    }

    /// An expression, with an optional `per` and a unit, which is to divide it.
    pub(crate) fn rate(&mut self) -> Parsed<Quantity<'a>> {
        let quantity = self.plain_quantity()?;
        match self.eat("per")? {
            true => self.with_unit(quantity),
            false => Ok(quantity),
        }
    }

    fn with_unit(&mut self, mut quantity: Quantity<'a>) -> Parsed<Quantity<'a>> {
        let Some(&(_, nanoseconds)) = UNITS.iter().find(|(unit, _)| self.at(unit)) else {
            let unit = self.token.describe();
            return Err(self.error(format!(
                "unknown unit {unit}: use ns, us, ms, s, sec, min, h or day"
            )));
        };
        quantity.unit = Some(RBig::from_parts(nanoseconds.into(), 1_000_000u32.into()));
        quantity.span.end = self.advance()?.span().end;
        Ok(quantity)
    }
}

impl Quantity<'_> {
    /// The value, in milliseconds if it has a unit. Division is exact.
    pub(crate) fn exact(&self, constant: &Lookup<'_>) -> Result<RBig, Fault> {
        let value = self.expression.exact(&|leaf, is_indexed| match leaf {
            Written::Number(value, _) => Ok((**value).clone()),
            Written::Name(name, _) if is_indexed => Err(Fault::other(format!(
                "`{name}` is no constant, so it cannot be indexed here"
            ))),
            Written::Name(name, _) => constant(name),
            Written::Tokens(_) => Err(Fault::Other(Written::MISPLACED_TOKENS.into())),
        })?;
        Ok(value * self.unit.as_ref().unwrap_or(&RBig::ONE))
    }

    pub(crate) fn blame(&self, fault: impl ToString) -> SyntaxError {
        SyntaxError::new(self.span.clone(), fault.to_string())
    }
}

impl<Leaf> Expression<Leaf> {
    /// The value with exact division. `leaf` also learns whether one has an index.
    pub(crate) fn exact(
        &self,
        leaf: &dyn Fn(&Leaf, bool) -> Result<RBig, Fault>,
    ) -> Result<RBig, Fault> {
        let value = |operand: &Self| deeper(|| operand.exact(leaf));
        match self {
            Self::Integer(value) => Ok((*value).into()),
            Self::Leaf(name, index) => leaf(name, index.is_some()),
            Self::Negate(operand) => Ok(-value(operand)?),
            Self::Not(operand) => Ok(u8::from(value(operand)?.is_zero()).into()),
            Self::Chain(first, rest) => {
                rest.iter()
                    .try_fold(value(first)?, |left, (operator, right)| match operator {
                        Operator::And if left.is_zero() => Ok(RBig::ZERO),
                        Operator::Or if !left.is_zero() => Ok(RBig::ONE),
                        _ => apply(*operator, left, value(right)?),
                    })
            }
            Self::Conditional(parts) => {
                value(&parts[if value(&parts[0])?.is_zero() { 2 } else { 1 }])
            }
        }
    }
}

fn apply(operator: Operator, left: RBig, right: RBig) -> Result<RBig, Fault> {
    let value = match operator {
        Operator::Or | Operator::And => u8::from(!right.is_zero()).into(),
        Operator::Add => left + right,
        Operator::Subtract => left - right,
        Operator::Multiply => left * right,
        Operator::Divide | Operator::Remainder if right.is_zero() => {
            return Err(Fault::DivisionByZero);
        }
        Operator::Divide => left / right,
        Operator::Remainder => left.rem_euclid(right),
        Operator::Minimum => left.min(right),
        Operator::Maximum => left.max(right),
        comparison => comparison.apply(left.cmp(&right) as i64, 0)?.into(),
    };
    match value
        .numerator()
        .bit_len()
        .max(value.denominator().bit_len())
    {
        ..=BIT_LIMIT => Ok(value),
        _ => Err(Fault::Overflow),
    }
}

fn closed_value<'a>(
    text: &'a str,
    quantity: impl FnOnce(&mut Cursor<'a>) -> Parsed<Quantity<'a>>,
) -> Result<Fraction> {
    let no_constant = |name: &str| Err(Fault::other(format!("`{name}` is not a number")));
    let value = Cursor::whole(text, quantity).and_then(|quantity| {
        quantity
            .exact(&no_constant)
            .map_err(|fault| quantity.blame(fault))
    });
    value.map(Fraction).map_err(|fault| fault.located(text))
}

/// Reads `3`, `-0.25`, `1e-6` or `21/64`.
impl FromStr for Fraction {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        closed_value(text, Cursor::plain_quantity)
    }
}

/// `106.7` if the value has a short decimal form, and otherwise `1/3`.
fn decimal_text(value: &RBig) -> String {
    let scales = (0..=18).map(|digits| (digits, UBig::from(10u64.pow(digits as u32))));
    let mut exact = scales.filter(|(_, scale)| (scale % value.denominator()).is_zero());
    let Some((digits @ 1.., scale)) = exact.next() else {
        return value.to_string();
    };
    let scaled = value.numerator() * IBig::from(scale / value.denominator());
    let (sign, scaled) = (
        if scaled < IBig::ZERO { "-" } else { "" },
        scaled.into_parts().1,
    );
    let text = format!("{:0>1$}", scaled.to_string(), digits + 1);
    let (whole, decimals) = text.split_at(text.len() - digits);
    format!("{sign}{whole}.{decimals}")
}

impl Fraction {
    /// Reads a time such as `13.5`, `1 sec` or `1/3 us`, and gives it in milliseconds.
    pub fn parse_time(text: &str) -> Result<Self> {
        closed_value(text, Cursor::time)
    }

    /// The value as `106.7` if it has at most 18 decimals, and otherwise as `1/3`. Both are exact.
    pub fn to_decimal(&self) -> String {
        decimal_text(&self.0)
    }
}
