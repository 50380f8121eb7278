//! Booleans and bounded integers, and the check that an expression has one of the two types.

use std::fmt::{self, Display, Formatter};

use super::{Expression, Operator};
use crate::base::stack::deeper;
use crate::counters::threads::Span;
use crate::counters::threads::declarations::Name;
use crate::counters::tokens::Tokens;
use crate::{Error, Result};

/// The most values of an integer variable, each of which is a counter or a local state.
const MAX_VALUES: i128 = 1 << 10;

const MIXED: &str = "this mixes Booleans and integers";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::counters::threads) enum Type {
    Bool,
    /// The least and the greatest value.
    Int(i64, i64),
}

impl Type {
    /// Reads `bool` or `int[0..3]` if one comes next. Before anything else, `int` is a name.
    pub(in crate::counters::threads) fn parse(tokens: &mut Tokens) -> Result<Option<Self>> {
        if tokens.eat("bool") {
            return Ok(Some(Self::Bool));
        }
        let (start, mut ahead) = (tokens.start(), *tokens);
        if !ahead.eat("int") || !(ahead.sees("[") || ahead.at_name(&[])) {
            return Ok(None);
        }
        *tokens = ahead;
        if !tokens.eat("[") {
            let message = "an integer needs its range, as in `int[0..3]`";
            return Err(tokens.blame_last(Error::syntax(message)));
        }
        let low = signed(tokens)?;
        tokens.expect("..")?;
        let high = signed(tokens)?;
        tokens.expect("]")?;
        let fault = match i128::from(high) - i128::from(low) {
            ..0 => Error::invalid("this range is empty"),
            MAX_VALUES.. => Error::too_large(format!("an integer has at most {MAX_VALUES} values")),
            _ => return Ok(Some(Self::Int(low, high))),
        };
        Err(tokens.locate(fault, tokens.since(start)))
    }

    /// Reads a constant of this type.
    pub(in crate::counters::threads) fn parse_value(self, tokens: &mut Tokens) -> Result<i64> {
        if self == Self::Bool {
            let value = tokens.token.text.parse::<bool>();
            let value = value.map_err(|_| tokens.expected("`true`, `false` or `*`"))?;
            tokens.advance();
            return Ok(value.into());
        }
        match signed(tokens)? {
            value if self.values().contains(&value) => Ok(value),
            _ => Err(tokens.blame_last(Error::invalid(format!("this value is outside `{self}`")))),
        }
    }

    /// The least and the greatest value, with a Boolean as 0 or 1.
    pub(in crate::counters::threads) fn bounds(self) -> (i64, i64) {
        match self {
            Self::Bool => (0, 1),
            Self::Int(low, high) => (low, high),
        }
    }

    pub(in crate::counters::threads) fn values(self) -> std::ops::RangeInclusive<i64> {
        self.bounds().0..=self.bounds().1
    }

    pub(in crate::counters::threads) fn size(self) -> usize {
        self.position(self.bounds().1) + 1
    }

    /// Where `value` is among the values.
    pub(in crate::counters::threads) fn position(self, value: i64) -> usize {
        (value - self.bounds().0) as usize
    }

    /// What a variable starts with unless told otherwise: the value nearest to 0.
    pub(in crate::counters::threads) fn default_value(self) -> i64 {
        0.clamp(self.bounds().0, self.bounds().1)
    }

    pub(in crate::counters::threads) fn constant<V>(self, value: i64) -> Expression<V> {
        match self {
            Self::Bool => Expression::Constant(value != 0),
            Self::Int(..) => Expression::Number(value),
        }
    }

    /// `value` as the languages write it.
    pub(in crate::counters::threads) fn text(self, value: i64) -> String {
        self.constant::<String>(value).to_string()
    }
}

impl Display for Type {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Bool => f.write_str("bool"),
            Self::Int(low, high) => write!(f, "int[{low}..{high}]"),
        }
    }
}

fn signed(tokens: &mut Tokens) -> Result<i64> {
    let sign = if tokens.eat("-") { -1 } else { 1 };
    Ok(sign * tokens.number()? as i64)
}

impl Expression<Name> {
    /// The expression at `span` of `source` with its names looked up, if it suits the `wanted` type.
    pub(in crate::counters::threads) fn resolve<W>(
        &self,
        wanted: Type,
        (source, span): (&str, &Span),
        find: impl Fn(&Name) -> Result<(W, Type)>,
    ) -> Result<Expression<W>> {
        if let Some(error) = self.find(&|leaf| find(leaf.as_variable()?).err()) {
            return Err(error);
        }
        let fault = match self.kind(&|name| find(name).map_or(Type::Bool, |found| found.1)) {
            Ok(kind) if *self == Self::Choice || (kind == Type::Bool) == (wanted == Type::Bool) => {
                let variable = |found: (W, Type)| Expression::Variable(found.0);
                return Ok(self.map(&|name| find(name).map_or(Expression::Choice, variable)));
            }
            Ok(Type::Bool) => "an integer is needed here, not a Boolean",
            Ok(Type::Int(..)) => "a Boolean is needed here, not an integer",
            Err(fault) => fault,
        };
        Err(Error::invalid(fault).at(source, span.clone()))
    }
}

impl<V: Clone> Expression<V> {
    /// The condition that the value lies within `wanted`, given the variables' types.
    pub(in crate::counters::threads) fn fits(
        &self,
        wanted: Type,
        of: &impl Fn(&V) -> Type,
    ) -> Self {
        let (Type::Int(low, high), Ok(Type::Int(least, most))) = (wanted, self.kind(of)) else {
            return Self::Constant(true);
        };
        let outside = [
            (least < low).then(|| [self.clone(), Self::Number(low)]),
            (most > high).then(|| [Self::Number(high), self.clone()]),
        ];
        let outside = outside.into_iter().flatten();
        Self::join(
            false,
            outside.map(|pair| Self::apply(Operator::Less, pair).is(false)),
        )
    }

    /// The type, which for an integer holds every value that it can have, or else what is wrong.
    fn kind(&self, of: &impl Fn(&V) -> Type) -> Result<Type, &'static str> {
        let boolean = |part: &Self| match deeper(|| part.kind(of))? {
            Type::Bool => Ok(()),
            Type::Int(..) => Err(MIXED),
        };
        match self {
            Self::Constant(_) | Self::Choice => Ok(Type::Bool),
            &Self::Number(value) => Ok(Type::Int(value, value)),
            Self::Variable(variable) => Ok(of(variable)),
            Self::Not(inner) => boolean(inner).map(|()| Type::Bool),
            Self::Join(_, parts) => parts.iter().try_for_each(boolean).map(|()| Type::Bool),
            Self::Apply(operator, pair) => {
                let [left, right] = pair.each_ref().map(|side| deeper(|| side.kind(of)));
                operator.result(left?, right?)
            }
        }
    }
}

impl Operator {
    fn result(self, left: Type, right: Type) -> Result<Type, &'static str> {
        let [a, b, c, d] = match (left, right) {
            (Type::Bool, Type::Bool) if self == Self::Same => return Ok(Type::Bool),
            (Type::Int(a, b), Type::Int(c, d)) => [a, b, c, d].map(i128::from),
            (Type::Bool, Type::Bool) => return Err("this does arithmetic on Booleans"),
            _ => return Err(MIXED),
        };
        let extremes = match self {
            Self::Same | Self::Less => return Ok(Type::Bool),
            Self::Divide | Self::Remainder if c <= 0 => {
                return Err("a divisor must be positive, whatever its variables are");
            }
            Self::Add => [a + c, a + d, b + c, b + d],
            Self::Subtract => [a - c, a - d, b - c, b - d],
            Self::Multiply => [a * c, a * d, b * c, b * d],
            Self::Divide => [a / c, a / d, b / c, b / d],
            Self::Remainder => [0, 0, a.clamp(1 - d, d - 1), b.clamp(1 - d, d - 1)],
        };
        let (low, high) = (extremes.into_iter())
            .fold((i128::MAX, i128::MIN), |(low, high), value| {
                (low.min(value), high.max(value))
            });
        match low.abs().max(high.abs()) <= i128::from(i64::MAX) {
            true => Ok(Type::Int(low as i64, high as i64)),
            false => Err("this arithmetic could need more than 64 bits"),
        }
    }
}
