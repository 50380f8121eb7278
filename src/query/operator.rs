//! The infix operators that evaluate both of their operands.

use std::cmp::Ordering;

use dashu_ratio::RBig;

use super::set::Heap;
use super::value::Type;
use super::{Set, Value};
use crate::base::Meter;
use crate::{Error, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Operator {
    Equal,
    Unequal,
    Less,
    AtMost,
    AtLeast,
    Greater,
    In,
    NotIn,
    Range,
    Plus,
    Minus,
    Times,
    Divide,
    Quotient,
    Remainder,
}

impl Operator {
    fn result(self, left: Type, right: Type) -> Option<Type> {
        let on = |types: &[Type]| left == right && types.contains(&left);
        match self {
            Self::Equal | Self::Unequal => on(&Type::ALL).then_some(Type::Truth),
            Self::Less | Self::AtMost | Self::AtLeast | Self::Greater => {
                on(&[Type::Number, Type::State, Type::Set]).then_some(Type::Truth)
            }
            Self::In | Self::NotIn => (right == Type::Set).then_some(Type::Truth),
            Self::Range => on(&[Type::Number]).then_some(Type::Set),
            Self::Plus | Self::Minus | Self::Times => {
                on(&[Type::Number, Type::Set]).then_some(left)
            }
            Self::Divide | Self::Quotient | Self::Remainder => on(&[Type::Number]).then_some(left),
        }
    }

    /// The type of the result, as far as the known types of the operands tell it.
    pub(super) fn check(self, left: Option<Type>, right: Option<Type>) -> Result<Option<Type>> {
        let candidates = |known: Option<Type>| {
            let all = Type::ALL.into_iter();
            all.filter(move |&kind| known.is_none_or(|known| known == kind))
        };
        let mut results = candidates(left)
            .flat_map(|left| candidates(right).filter_map(move |right| self.result(left, right)));
        match results.next() {
            Some(first) => Ok(results.all(|kind| kind == first).then_some(first)),
            None => Err(Self::misapplied(left, right)),
        }
    }

    #[cold]
    fn misapplied(left: Option<Type>, right: Option<Type>) -> Error {
        let known = || left.into_iter().chain(right);
        let types: Vec<String> = known().map(|kind| kind.to_string()).collect();
        let hint = if known().any(|kind| kind == Type::Place) {
            "; the tokens of a place `p` in a state `s` are `p(s)`"
        } else {
            ""
        };
        let types = types.join(" and ");
        Error::invalid(format!("this operator does not apply to {types}{hint}"))
    }

    #[inline]
    fn compares(self, order: Ordering) -> Option<Value> {
        Some(Value::Truth(match self {
            Self::Equal => order.is_eq(),
            Self::Unequal => order.is_ne(),
            Self::Less => order.is_lt(),
            Self::AtMost => order.is_le(),
            Self::AtLeast => order.is_ge(),
            Self::Greater => order.is_gt(),
            _ => return None,
        }))
    }

    /// The common cases, which need neither allocation nor errors.
    #[inline]
    pub(super) fn on_integers(self, left: i64, right: i64) -> Option<Value> {
        match self {
            Self::Plus => left.checked_add(right).map(Value::Integer),
            Self::Minus => left.checked_sub(right).map(Value::Integer),
            Self::Times => left.checked_mul(right).map(Value::Integer),
            Self::Remainder if right > 0 => Some(Value::Integer(left.rem_euclid(right))),
            _ => self.compares(left.cmp(&right)),
        }
    }

    pub(super) fn apply(
        self,
        left: &Value,
        right: &Value,
        heap: &Heap,
        meter: &Meter,
    ) -> Result<Value> {
        if let (Value::Integer(left), Value::Integer(right)) = (left, right)
            && let Some(result) = self.on_integers(*left, *right)
        {
            return Ok(result);
        }
        if self.result(left.type_of(), right.type_of()).is_none() {
            return Err(Self::misapplied(
                Some(left.type_of()),
                Some(right.type_of()),
            ));
        }
        match (self, left, right) {
            (Self::In | Self::NotIn, _, Value::Set(set)) => {
                set.admits(left)?;
                Ok(Value::Truth(set.contains(left) == (self == Self::In)))
            }
            (_, Value::Set(left), Value::Set(right)) => self.on_sets(left, right, heap, meter),
            (Self::Range, ..) => range(left.integer()?, right.integer()?),
            _ => match self.compares(left.cmp(right)) {
                Some(truth) => Ok(truth),
                None => {
                    meter.spend(64)?;
                    self.on_numbers(left.finite(), right.finite())
                }
            },
        }
    }

    /// `None` stands for ω.
    fn on_numbers(self, left: Option<RBig>, right: Option<RBig>) -> Result<Value> {
        let (left, right) = match (self, left, right) {
            (_, Some(left), Some(right)) => (left, right),
            (Self::Plus, ..) | (Self::Minus, None, Some(_)) => return Ok(Value::Omega),
            (Self::Times, Some(factor), None) | (Self::Times, None, Some(factor))
                if factor >= RBig::ZERO =>
            {
                return Ok(if factor.is_zero() {
                    Value::Integer(0)
                } else {
                    Value::Omega
                });
            }
            (Self::Times, None, None) => return Ok(Value::Omega),
            _ => return Err(Error::invalid("this has no value for ω")),
        };
        Value::number(match self {
            Self::Plus => left + right,
            Self::Minus => left - right,
            Self::Times => left * right,
            _ if right.is_zero() => return Err(Error::invalid("division by zero")),
            Self::Divide => left / right,
            Self::Quotient => (left / right).floor().into(),
            _ => &left - RBig::from((&left / &right).floor()) * right,
        })
    }

    fn on_sets(self, left: &Set, right: &Set, heap: &Heap, meter: &Meter) -> Result<Value> {
        right.get(0).map_or(Ok(()), |first| left.admits(&first))?;
        let within = |inner: &Set, outer: &Set, proper: bool| -> Result<bool> {
            if inner.len() + usize::from(proper) > outer.len() {
                return Ok(false);
            }
            for element in inner.iter() {
                meter.tick()?;
                if !outer.contains(&element) {
                    return Ok(false);
                }
            }
            Ok(true)
        };
        let mut list = heap.list();
        let mut gather = |from: &Set, keep: &dyn Fn(&Value) -> bool| {
            from.iter().try_for_each(|element| match keep(&element) {
                true => list.push(element, meter),
                false => meter.tick(),
            })
        };
        match self {
            Self::Plus => gather(left, &|_| true).and_then(|()| gather(right, &|_| true))?,
            Self::Minus => gather(left, &|element| !right.contains(element))?,
            Self::Times if left.len() <= right.len() => {
                gather(left, &|element| right.contains(element))?
            }
            Self::Times => gather(right, &|element| left.contains(element))?,
            Self::Less | Self::AtMost => {
                return within(left, right, self == Self::Less).map(Value::Truth);
            }
            Self::Greater | Self::AtLeast => {
                return within(right, left, self == Self::Greater).map(Value::Truth);
            }
            _ => {
                let equal = left.len() == right.len() && within(left, right, false)?;
                return Ok(Value::Truth(equal == (self == Self::Equal)));
            }
        }
        list.into_set()
    }
}

fn range(first: i64, last: i64) -> Result<Value> {
    let len = u32::try_from((i128::from(last) - i128::from(first) + 1).max(0))
        .map_err(|_| Error::too_large(format!("a range holds at most {} numbers", u32::MAX)))?;
    Ok(Value::Set(Set::range(Type::Number, first, len as usize)))
}
