//! The integer operators of the contest's grammar.

use super::elements::{no_operand, operands, places, unknown};
use super::formulas::Context;
use crate::base::stack;
use crate::formats::xml::Element;
use crate::logic::{Formula, Linear, Names, Relation};
use crate::{Error, Result};

/// A quotient or a bound is no linear term, but comparing it with one makes a formula.
pub(super) fn comparison(
    [left, right]: [Element<'_>; 2],
    relation: Relation,
    names: &Names,
    context: Context,
) -> Result<Formula> {
    let (special, relation, other) = match (number(left, names), number(right, names)) {
        (Ok(left), Ok(right)) => return left.compare(relation, right),
        (Err(_), Ok(right)) => (left, relation, right),
        (Ok(left), Err(_)) => (right, relation.mirrored(), left),
        (Err(error), Err(_)) => return Err(error),
    };
    relation.by(|slack| at_most(special, other.clone().plus(slack.into())?, names, context))
}

fn at_most(element: Element<'_>, most: Linear, names: &Names, context: Context) -> Result<Formula> {
    match element.name() {
        "integer-division" => {
            let (dividend, divisor) = quotient(element, names)?;
            let most = most.scaled(divisor)?.plus((divisor - 1).into())?;
            stack::try_deeper(|| at_most(dividend, most, names, context))
        }
        "place-bound" if context == Context::Initial && most.as_constant().is_some() => {
            let tokens = Linear::tokens(&places(element, names)?);
            Ok(tokens.compare(Relation::AtMost, most)?.ag())
        }
        _ => number(element, names)?.compare(Relation::AtMost, most),
    }
}

fn quotient<'a>(element: Element<'a>, names: &Names) -> Result<(Element<'a>, i128)> {
    let [dividend, divisor] = operands(element, &[])?;
    match stack::try_deeper(|| number(divisor, names))?.as_constant() {
        Some(divisor @ 1..) => Ok((dividend, divisor)),
        _ => Err(Error::unsupported(
            "<integer-division> can divide only by a positive number",
        )),
    }
}

fn number(element: Element<'_>, names: &Names) -> Result<Linear> {
    let read = |element| stack::try_deeper(|| number(element, names));
    let combine: fn(Linear, Linear) -> Result<Linear> = match element.name() {
        "integer-constant" => return Linear::number(element.text()),
        "tokens-count" => return Ok(Linear::tokens(&places(element, names)?)),
        "integer-sum" => Linear::plus,
        "integer-difference" => Linear::minus,
        "integer-product" => Linear::times,
        "integer-division" => {
            let (dividend, divisor) = quotient(element, names)?;
            let why = "an <integer-division> of tokens must be one whole side of a comparison, with no other on the other side";
            let dividend = read(dividend)?.as_constant();
            let dividend = dividend.ok_or_else(|| Error::unsupported(why))?;
            return Ok(dividend.div_euclid(divisor).into());
        }
        "place-bound" => {
            return Err(Error::unsupported(
                "a <place-bound> must be the whole property, or be compared with a number outside all temporal operators",
            ));
        }
        _ => return Err(unknown(element)),
    };
    let mut children = element.children();
    let first = read(children.next().ok_or_else(|| no_operand(element))?)?;
    children.try_fold(first, |left, right| combine(left, read(right)?))
}
