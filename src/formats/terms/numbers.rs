//! The value of a numeric term, which is exact and may depend on the marking.

use super::Term;
use crate::base::Meter;
use crate::base::expr::{Fault, Operator};
use crate::base::stack::try_deeper;
use crate::net::{MAX_TOKENS, Rate};
use crate::{Error, Fraction, Result};

/// Rounding and powers repeat their operand, so a short text could ask for an endless one.
const SIZE_LIMIT: usize = 10_000;
/// The most factors in a power, a factorial or a binomial coefficient.
const FACTOR_LIMIT: u64 = 200;

/// What `/` does.
#[derive(Clone, Copy, PartialEq)]
pub(in crate::formats) enum Division {
    Exact,
    /// It rounds towards 0.
    Whole,
}

/// What a tool's file makes of names.
pub(in crate::formats) trait Names {
    fn meter(&self) -> &Meter;

    /// Whether `name` stands for an integer.
    fn is_whole(&self, name: &str) -> bool;

    /// The value of `term`, if that is for the file to say.
    fn own(&self, term: &Term<'_>) -> Result<Option<Rate>>;
}

/// A number that no marking can change.
pub(in crate::formats) fn constant(
    term: &Term<'_>,
    division: Division,
    names: &dyn Names,
) -> Result<Fraction> {
    let value = number(term, division, names)?.constant().cloned();
    value.ok_or_else(|| {
        Error::unsupported("it depends on the marking, as only a rate or a weight can")
    })
}

/// A constant that counts something.
pub(in crate::formats) fn count(term: &Term<'_>, names: &dyn Names) -> Result<u64> {
    natural(&constant(term, Division::Whole, names)?, MAX_TOKENS)
}

fn natural(value: &Fraction, most: u64) -> Result<u64> {
    let whole = u64::try_from(value.0.numerator()).ok();
    let whole = whole.filter(|&whole| whole <= most && value.0.denominator().is_one());
    whole.ok_or_else(|| {
        let value = value.to_decimal();
        Error::invalid(format!("{value} is not a whole number from 0 to {most}"))
    })
}

/// A number, or a condition as 1 or 0.
pub(in crate::formats) fn number(
    term: &Term<'_>,
    division: Division,
    names: &dyn Names,
) -> Result<Rate> {
    names.meter().spend(4)?;
    if let Some(own) = names.own(term)? {
        return Ok(own);
    }
    let value = |inner: &Term<'_>| number(inner, division, names);
    try_deeper(|| match term {
        Term::Number(value, _) => Ok(value.clone().into()),
        Term::Negate(inner) => Ok(value(inner)?.negated()),
        Term::Not(inner) => Ok(value(inner)?.denied()),
        Term::Chain(first, rest) => {
            rest.iter()
                .try_fold(value(first)?, |left, (operator, right)| {
                    match (operator, left.constant().map(|value| value.0.is_zero())) {
                        (Operator::And, Some(true)) => Ok(0.into()),
                        (Operator::Or, Some(false)) => Ok(1.into()),
                        (Operator::Divide, _) => divided(left, value(right)?, division),
                        _ => joined(left, *operator, value(right)?),
                    }
                })
        }
        Term::Compare(operator, sides) => {
            let division = match sides.iter().all(|side| is_whole(side, names)) {
                true => Division::Whole,
                false => Division::Exact,
            };
            let side = |side: usize| number(&sides[side], division, names);
            joined(side(0)?, *operator, side(1)?)
        }
        Term::Call(name, arguments) => call(name, arguments, division, names),
        Term::Name(name) => Err(Error::invalid(format!("no constant is called `{name}`"))),
        Term::Tokens(name) => Err(Error::invalid(format!("no place is called `{name}`"))),
        Term::Turned(..) | Term::Filtered(..) | Term::Tuple(_) => {
            Err(Error::invalid("a colour stands where a number should"))
        }
    })
}

fn is_whole(term: &Term<'_>, names: &dyn Names) -> bool {
    match term {
        Term::Number(_, is_integer) => *is_integer,
        Term::Name(name) => names.is_whole(name),
        Term::Negate(inner) => is_whole(inner, names),
        Term::Chain(first, rest) => {
            is_whole(first, names) && rest.iter().all(|link| is_whole(&link.1, names))
        }
        Term::Call("Floor" | "Ceil" | "Round" | "CN" | "Card", _) => true,
        Term::Call(name, arguments) => {
            real_function(name).is_none() && arguments.iter().all(|inner| is_whole(inner, names))
        }
        _ => true,
    }
}

fn real_function(name: &str) -> Option<fn(f64) -> f64> {
    Some(match name {
        "Sin" => f64::sin,
        "Cos" => f64::cos,
        "Tan" => f64::tan,
        "Asin" => f64::asin,
        "Acos" => f64::acos,
        "Atan" => f64::atan,
        "Exp" => f64::exp,
        "Log" => f64::ln,
        "Sqrt" => f64::sqrt,
        _ => return None,
    })
}

fn call(name: &str, arguments: &[Term<'_>], division: Division, names: &dyn Names) -> Result<Rate> {
    let value = |term: &Term<'_>| number(term, division, names);
    let real = |term: &Term<'_>| number(term, Division::Exact, names);
    let fixed = |term: &Term<'_>| {
        let value = real(term)?.constant().cloned();
        value.ok_or_else(|| {
            Error::unsupported(format!(
                "`{name}` is not computed of what depends on the marking"
            ))
        })
    };
    let factors = |term: &Term<'_>| Ok::<_, Error>(natural(&fixed(term)?, FACTOR_LIMIT)? as i64);
    match (name, arguments) {
        ("If", [condition, then, otherwise]) => {
            let condition = value(condition)?;
            match condition.constant().map(|known| known.0.is_zero()) {
                Some(fails) => value(if fails { otherwise } else { then }),
                None => Ok(Rate::choice(condition, value(then)?, value(otherwise)?)),
            }
        }
        ("Min", [a, b]) => joined(value(a)?, Operator::Minimum, value(b)?),
        ("Max", [a, b]) => joined(value(a)?, Operator::Maximum, value(b)?),
        ("Fract", [a, b]) => divided(value(a)?, value(b)?, division),
        ("Mod", [a, b]) => remainder(value(a)?, value(b)?),
        ("Abs", [a]) => {
            let a = value(a)?;
            joined(copy(&a)?, Operator::Maximum, a.negated())
        }
        ("Floor" | "floor", [a]) => floor(real(a)?),
        ("Ceil" | "ceil", [a]) => Ok(floor(real(a)?.negated())?.negated()),
        ("Round", [a]) => {
            let half = joined(1.into(), Operator::Divide, 2.into())?;
            floor(joined(real(a)?, Operator::Add, half)?)
        }
        ("Factorial", [n]) => product(factors(n)?, |below| Ok((below + 1).into())),
        ("Binomial", [n, k]) => {
            let n = value(n)?;
            product(factors(k)?, |below| {
                let top = joined(copy(&n)?, Operator::Subtract, below.into())?;
                joined(top, Operator::Divide, (below + 1).into())
            })
        }
        ("Pow", [base, exponent]) => match factors(exponent) {
            Ok(times) => {
                let base = value(base)?;
                product(times, |_| copy(&base))
            }
            Err(_) => rounded(fixed(base)?.to_f64().powf(fixed(exponent)?.to_f64()), name),
        },
        (_, [a]) if let Some(function) = real_function(name) => {
            rounded(function(fixed(a)?.to_f64()), name)
        }
        _ => Err(Error::unsupported(format!(
            "the function `{name:.40}` of {} arguments is not known here",
            arguments.len()
        ))),
    }
}

/// A value that has no fraction, to the digits of a `double`, as the tool itself has it.
fn rounded(value: f64, function: &str) -> Result<Rate> {
    let value = format!("{value:e}").parse::<Fraction>();
    let fault = |_| {
        Error::invalid(format!(
            "`{function}` has no value here, or none of a usable size"
        ))
    };
    value.map(Rate::from).map_err(fault)
}

fn joined(left: Rate, operator: Operator, right: Rate) -> Result<Rate> {
    left.joined(operator, right).map_err(|fault| match fault {
        Fault::Overflow => Error::overflow(fault.to_string()),
        _ => Error::invalid(fault.to_string()),
    })
}

fn copy(rate: &Rate) -> Result<Rate> {
    checked(rate.clone())
}

fn checked(rate: Rate) -> Result<Rate> {
    match rate.size() {
        ..=SIZE_LIMIT => Ok(rate),
        _ => Err(Error::too_large(format!(
            "the expression expands to more than {SIZE_LIMIT} terms"
        ))),
    }
}

fn product(factors: i64, factor: impl Fn(i64) -> Result<Rate>) -> Result<Rate> {
    if factors == 0 {
        return Ok(1.into());
    }
    (1..factors).try_fold(factor(0)?, |so_far, index| {
        checked(joined(so_far, Operator::Multiply, factor(index)?)?)
    })
}

fn floor(value: Rate) -> Result<Rate> {
    let excess = joined(copy(&value)?, Operator::Remainder, 1.into())?;
    joined(value, Operator::Subtract, excess)
}

/// It has the sign of `dividend`.
fn remainder(dividend: Rate, divisor: Rate) -> Result<Rate> {
    let is_negative = joined(copy(&dividend)?, Operator::Less, 0.into())?;
    let mirrored = joined(
        copy(&dividend)?.negated(),
        Operator::Remainder,
        copy(&divisor)?,
    )?;
    let plain = joined(dividend, Operator::Remainder, divisor)?;
    Ok(Rate::choice(is_negative, mirrored.negated(), plain))
}

fn divided(dividend: Rate, divisor: Rate, division: Division) -> Result<Rate> {
    let dividend = match division {
        Division::Exact => dividend,
        Division::Whole => {
            let excess = remainder(copy(&dividend)?, copy(&divisor)?)?;
            joined(dividend, Operator::Subtract, excess)?
        }
    };
    joined(dividend, Operator::Divide, divisor)
}
