//! Expressions and statements over any kind of leaf, and their checked evaluation.

use crate::base::stack::{Deep, deeper};

/// Why an expression has no value.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub(crate) enum Fault {
    #[error("division by zero")]
    DivisionByZero,
    #[error("arithmetic overflow")]
    Overflow,
    #[error("{0}")]
    Other(Box<str>),
}

impl Fault {
    pub(crate) fn other(message: String) -> Self {
        Self::Other(message.into())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Operator {
    Or,
    And,
    Equal,
    Unequal,
    Less,
    AtMost,
    Greater,
    AtLeast,
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    Minimum,
    Maximum,
}

impl Operator {
    pub(super) const COMPARISON: u8 = 3;
    const FUNCTION: u8 = 6;

    /// Every spelling of an infix operator, the written one first.
    pub(super) const SPELLINGS: [(&str, Self); 16] = [
        ("or", Self::Or),
        ("||", Self::Or),
        ("and", Self::And),
        ("&&", Self::And),
        ("=", Self::Equal),
        ("==", Self::Equal),
        ("!=", Self::Unequal),
        ("<", Self::Less),
        ("<=", Self::AtMost),
        (">", Self::Greater),
        (">=", Self::AtLeast),
        ("+", Self::Add),
        ("-", Self::Subtract),
        ("*", Self::Multiply),
        ("/", Self::Divide),
        ("%", Self::Remainder),
    ];

    pub(super) fn precedence(self) -> u8 {
        match self {
            Self::Or => 1,
            Self::And => 2,
            Self::Add | Self::Subtract => 4,
            Self::Multiply | Self::Divide | Self::Remainder => 5,
            Self::Minimum | Self::Maximum => Self::FUNCTION,
            _ => Self::COMPARISON,
        }
    }

    pub(super) fn apply(self, left: i64, right: i64) -> Result<i64, Fault> {
        self.checked(left, right).ok_or(match right {
            0 => Fault::DivisionByZero,
            _ => Fault::Overflow,
        })
    }

    /// Division is Euclidean, so that `(i - 1) % n` is a valid index.
    #[inline(always)]
    pub(crate) fn checked(self, left: i64, right: i64) -> Option<i64> {
        match self {
            Self::Or => Some((left != 0 || right != 0).into()),
            Self::And => Some((left != 0 && right != 0).into()),
            Self::Equal => Some((left == right).into()),
            Self::Unequal => Some((left != right).into()),
            Self::Less => Some((left < right).into()),
            Self::AtMost => Some((left <= right).into()),
            Self::Greater => Some((left > right).into()),
            Self::AtLeast => Some((left >= right).into()),
            Self::Add => left.checked_add(right),
            Self::Subtract => left.checked_sub(right),
            Self::Multiply => left.checked_mul(right),
            Self::Divide | Self::Remainder if right == 0 => None,
            Self::Divide => left.checked_div_euclid(right),
            Self::Remainder => Some(left.wrapping_rem_euclid(right)),
            Self::Minimum => Some(left.min(right)),
            Self::Maximum => Some(left.max(right)),
        }
    }
}

/// An integer expression. Runs of operators are flat, so only written nesting adds depth.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Expression<Leaf> {
    Integer(i64),
    /// A name with its index, if any.
    Leaf(Leaf, Option<Box<Self>>),
    Negate(Box<Self>),
    Not(Box<Self>),
    /// Folded from the left. Precedence never rises along it.
    Chain(Box<Self>, Deep<Vec<(Operator, Self)>>),
    Conditional(Deep<Box<[Self; 3]>>),
}

impl<Leaf> Expression<Leaf> {
    pub(crate) fn evaluate(
        &self,
        leaf: &impl Fn(&Leaf, Option<i64>) -> Result<i64, Fault>,
    ) -> Result<i64, Fault> {
        deeper(|| match self {
            Self::Integer(value) => Ok(*value),
            Self::Leaf(name, None) => leaf(name, None),
            Self::Leaf(name, Some(index)) => leaf(name, Some(index.evaluate(leaf)?)),
            Self::Negate(operand) => operand.evaluate(leaf)?.checked_neg().ok_or(Fault::Overflow),
            Self::Not(operand) => Ok((operand.evaluate(leaf)? == 0).into()),
            Self::Chain(first, rest) => {
                let step = |left, (operator, right): &(Operator, Self)| match operator {
                    Operator::And if left == 0 => Ok(0),
                    Operator::Or if left != 0 => Ok(1),
                    _ => operator.apply(left, right.evaluate(leaf)?),
                };
                rest.iter().try_fold(first.evaluate(leaf)?, step)
            }
            Self::Conditional(parts) => {
                let holds = parts[0].evaluate(leaf)? != 0;
                parts[if holds { 1 } else { 2 }].evaluate(leaf)
            }
        })
    }

    /// `self operator right`, in one chain wherever that needs no brackets.
    pub(crate) fn joined(self, operator: Operator, right: Self) -> Self {
        let goes_on = |last: Operator| match (last.precedence(), operator.precedence()) {
            (Operator::COMPARISON, Operator::COMPARISON) => false,
            (Operator::FUNCTION, _) => last == operator,
            (before, after) => before >= after,
        };
        let (first, mut rest) = match self {
            Self::Chain(first, rest) if rest.last().is_some_and(|last| goes_on(last.0)) => {
                (first, rest.into_inner())
            }
            left => (left.into(), Vec::new()),
        };
        rest.push((operator, right));
        Self::Chain(first, rest.into())
    }

    /// Rebuilds the expression with each leaf replaced.
    pub(crate) fn substitute<Other, Error>(
        &self,
        leaf: &impl Fn(&Leaf, Option<Expression<Other>>) -> Result<Expression<Other>, Error>,
    ) -> Result<Expression<Other>, Error> {
        let again = |operand: &Self| deeper(|| operand.substitute(leaf));
        Ok(match self {
            Self::Integer(value) => Expression::Integer(*value),
            Self::Leaf(name, index) => leaf(name, index.as_deref().map(again).transpose()?)?,
            Self::Negate(operand) => Expression::Negate(again(operand)?.into()),
            Self::Not(operand) => Expression::Not(again(operand)?.into()),
            Self::Chain(first, rest) => {
                let rest = rest
                    .iter()
                    .map(|(operator, right)| Ok((*operator, again(right)?)));
                Expression::Chain(
                    again(first)?.into(),
                    rest.collect::<Result<Vec<_>, _>>()?.into(),
                )
            }
            Self::Conditional(parts) => {
                let parts = [again(&parts[0])?, again(&parts[1])?, again(&parts[2])?];
                Expression::Conditional(Box::new(parts).into())
            }
        })
    }

    pub(crate) fn for_each_leaf(&self, visit: &mut impl FnMut(&Leaf, Option<&Self>)) {
        deeper(|| match self {
            Self::Integer(_) => {}
            Self::Leaf(name, index) => {
                visit(name, index.as_deref());
                index.iter().for_each(|index| index.for_each_leaf(visit));
            }
            Self::Negate(operand) | Self::Not(operand) => operand.for_each_leaf(visit),
            Self::Chain(first, rest) => {
                first.for_each_leaf(visit);
                rest.iter()
                    .for_each(|(_, right)| right.for_each_leaf(visit));
            }
            Self::Conditional(parts) => parts.iter().for_each(|part| part.for_each_leaf(visit)),
        })
    }
}

/// One step of an action.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Statement<Leaf> {
    Assign {
        target: Leaf,
        index: Option<Expression<Leaf>>,
        value: Expression<Leaf>,
    },
    If(Expression<Leaf>, Deep<Vec<Self>>, Deep<Vec<Self>>),
    While(Expression<Leaf>, Deep<Vec<Self>>),
}
