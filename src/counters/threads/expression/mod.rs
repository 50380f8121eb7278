//! Boolean and integer expressions with nondeterministic choice, over any kind of variable.

mod parse;
mod types;

use std::fmt::{self, Display, Formatter};

pub(super) use parse::{MAX_DEPTH, too_deep};
pub(super) use types::Type;

use crate::base::stack::{Deep, deeper};

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Expression<V> {
    Constant(bool),
    Number(i64),
    /// `*`: any value, chosen anew at each occurrence. As an integer it stands alone.
    Choice,
    Variable(V),
    Not(Box<Self>),
    /// `||` if the flag is true, else `&&`: the value that one part is enough for.
    Join(bool, Deep<Vec<Self>>),
    Apply(Operator, Deep<Box<[Self; 2]>>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Operator {
    Same,
    Less,
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
}

impl Operator {
    fn symbol(self) -> &'static str {
        ["==", "<", "+", "-", "*", "/", "%"][self as usize]
    }
}

impl<V> Expression<V> {
    /// The condition that this one has `value`.
    pub(super) fn is(self, value: bool) -> Self {
        match self {
            _ if value => self,
            Self::Constant(value) => Self::Constant(!value),
            Self::Choice => self,
            Self::Not(inner) => *inner,
            _ => Self::Not(Box::new(self)),
        }
    }

    /// The condition that this expression of type `kind` can have `value`.
    pub(super) fn equals(self, kind: Type, value: i64) -> Self {
        match self {
            Self::Choice if kind != Type::Bool => Self::Constant(true),
            _ => Self::apply(Operator::Same, [self, kind.constant(value)]),
        }
    }

    pub(super) fn join(any: bool, parts: impl IntoIterator<Item = Self>) -> Self {
        let mut kept = Vec::new();
        for part in parts {
            match part {
                Self::Constant(value) if value == any => return part,
                Self::Constant(_) => {}
                _ => kept.push(part),
            }
        }
        match kept.len() {
            0 => Self::Constant(!any),
            1 => kept.remove(0),
            _ => Self::Join(any, kept.into()),
        }
    }

    /// The operation as it is written, with nothing folded before the types are checked.
    pub(super) fn unfolded(operator: Operator, pair: [Self; 2]) -> Self {
        Self::Apply(operator, Box::new(pair).into())
    }

    /// The operation, folded. The check of types has ruled out overflow and division by 0.
    fn apply(operator: Operator, pair: [Self; 2]) -> Self {
        match pair {
            [Self::Constant(value), other] | [other, Self::Constant(value)] => other.is(value),
            [Self::Number(a), Self::Number(b)] => match operator {
                Operator::Same => Self::Constant(a == b),
                Operator::Less => Self::Constant(a < b),
                Operator::Add => Self::Number(a + b),
                Operator::Subtract => Self::Number(a - b),
                Operator::Multiply => Self::Number(a * b),
                Operator::Divide => Self::Number(a / b),
                Operator::Remainder => Self::Number(a % b),
            },
            pair => Self::unfolded(operator, pair),
        }
    }

    /// Replaces each variable, and folds the constants.
    pub(super) fn map<W>(&self, replace: &impl Fn(&V) -> Expression<W>) -> Expression<W> {
        match self {
            Self::Constant(value) => Expression::Constant(*value),
            Self::Number(value) => Expression::Number(*value),
            Self::Choice => Expression::Choice,
            Self::Variable(variable) => replace(variable),
            Self::Not(inner) => inner.map(replace).is(false),
            Self::Join(any, parts) => {
                Expression::join(*any, parts.iter().map(|part| deeper(|| part.map(replace))))
            }
            Self::Apply(operator, pair) => {
                let pair = pair.each_ref().map(|side| deeper(|| side.map(replace)));
                Expression::apply(*operator, pair)
            }
        }
    }

    pub(super) fn as_variable(&self) -> Option<&V> {
        match self {
            Self::Variable(variable) => Some(variable),
            _ => None,
        }
    }

    /// The first thing that `look` finds in a variable, a constant or a choice.
    pub(super) fn find<T>(&self, look: &impl Fn(&Self) -> Option<T>) -> Option<T> {
        match self {
            Self::Not(inner) => inner.find(look),
            Self::Join(_, parts) => parts.iter().find_map(|part| deeper(|| part.find(look))),
            Self::Apply(_, pair) => pair.iter().find_map(|part| deeper(|| part.find(look))),
            leaf => look(leaf),
        }
    }

    pub(super) fn has_choice(&self) -> bool {
        self.find(&|leaf| matches!(leaf, Self::Choice).then_some(()))
            .is_some()
    }

    /// The values of `kind` that this folded expression may have, with a Boolean as 0 or 1.
    ///
    /// Without variables that is exact: choices are independent, so what folding leaves of them
    /// can take any value.
    pub(super) fn values(&self, kind: Type) -> std::ops::RangeInclusive<i64> {
        let (low, high) = kind.bounds();
        match *self {
            Self::Constant(value) => i64::from(value)..=i64::from(value),
            Self::Number(value) => value.max(low)..=value.min(high),
            _ => low..=high,
        }
    }

    /// Whether this folded condition may be true.
    pub(super) fn is_possible(&self) -> bool {
        !matches!(self, Self::Constant(false))
    }

    fn operand_text(&self) -> impl Display
    where
        V: Display,
    {
        let compound = matches!(self, Self::Join(..) | Self::Apply(..));
        fmt::from_fn(move |f| {
            if compound {
                deeper(|| write!(f, "({self})"))
            } else {
                self.fmt(f)
            }
        })
    }
}

impl<V: Display> Display for Expression<V> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Constant(value) => value.fmt(f),
            Self::Number(value) => value.fmt(f),
            Self::Choice => f.write_str("*"),
            Self::Variable(variable) => variable.fmt(f),
            Self::Not(inner) => write!(f, "!{}", inner.operand_text()),
            Self::Join(any, parts) => {
                let parts: Vec<String> = parts
                    .iter()
                    .map(|part| part.operand_text().to_string())
                    .collect();
                f.write_str(&parts.join(if *any { " || " } else { " && " }))
            }
            Self::Apply(operator, pair) => {
                let [left, right] = pair.each_ref().map(Self::operand_text);
                write!(f, "{left} {} {right}", operator.symbol())
            }
        }
    }
}
