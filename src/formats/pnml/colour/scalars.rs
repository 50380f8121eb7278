//! The type check of conditions and integers.

use std::sync::Arc;

use super::sorts::{Typer, describe, integer};
use super::terms::{Term, colour_term, exactly, mismatch, operands};
use crate::formats::pnml::values::parse_flag;
use crate::formats::xml::Element;
use crate::net::colour::{Bag, Operation, Order, Value};
use crate::{Error, Result};

/// That `whole` has every token of `part`.
fn contains(width: usize, whole: Bag, part: Bag) -> Value {
    Value::compare(
        Order::Equal,
        Value::Cardinality(width, Box::new(part.minus(whole))),
        Value::Constant(0),
    )
}

impl<'e> Typer<'e> {
    pub(super) fn condition(&mut self, element: Element<'e>) -> Result<Value> {
        Ok(self
            .colour(element, &[Arc::clone(&self.boolean)])?
            .remove(0))
    }

    /// The term, if `element` is an operator that gives a truth value or an integer.
    pub(super) fn scalar(&mut self, element: Element<'e>) -> Result<Option<Term>> {
        let truth = match element.name() {
            "booleanconstant" => Value::truth(parse_flag(element.required("value")?)?),
            name @ ("and" | "or") => {
                let parts = operands(element)?
                    .into_iter()
                    .map(|operand| self.condition(operand));
                Value::join(parts.collect::<Result<Vec<_>>>()?, name == "and")
            }
            "not" => self.condition(exactly::<1>(element)?[0])?.negated(),
            "imply" => {
                let [premise, conclusion] = exactly(element)?;
                Value::join(
                    [
                        self.condition(premise)?.negated(),
                        self.condition(conclusion)?,
                    ],
                    false,
                )
            }
            "equality" => self.comparison(Order::Equal, exactly(element)?, false)?,
            "inequality" => self
                .comparison(Order::Equal, exactly(element)?, false)?
                .negated(),
            "lessthan" | "lt" | "ltp" => self.comparison(Order::Less, exactly(element)?, false)?,
            "lessthanorequal" | "leq" => {
                self.comparison(Order::AtMost, exactly(element)?, false)?
            }
            "greaterthan" | "gt" | "gtp" => {
                self.comparison(Order::Less, exactly(element)?, true)?
            }
            "greaterthanorequal" | "geq" => {
                self.comparison(Order::AtMost, exactly(element)?, true)?
            }
            "contains" => {
                let [whole, part] = exactly(element)?;
                let (sort, whole) = self.tokens(whole, &[])?;
                contains(sort.len(), whole, self.bag(part, &sort)?)
            }
            _ => return Ok(self.integer(element)?.map(Term::Number)),
        };
        Ok(Some(colour_term(&self.boolean, truth)))
    }

    fn integer(&mut self, element: Element<'e>) -> Result<Option<Value>> {
        let operation = match element.name() {
            "numberconstant" => {
                let number = integer(element, "value")?;
                // Tools write `<positive/>` beside a 0 too.
                if number < 0
                    && element
                        .children()
                        .any(|sort| matches!(sort.name(), "natural" | "positive"))
                {
                    return Err(Error::invalid(format!(
                        "the number {number} is outside its sort, which has none below 0"
                    )));
                }
                return Ok(Some(Value::Constant(number)));
            }
            "cardinality" => {
                let (sort, bag) = self.tokens(exactly::<1>(element)?[0], &[])?;
                let fixed = bag
                    .cardinality(sort.len(), self.meter)
                    .and_then(|count| i64::try_from(count).ok());
                return Ok(Some(fixed.map_or_else(
                    || Value::Cardinality(sort.len(), Box::new(bag)),
                    Value::Constant,
                )));
            }
            "cardinalityof" => {
                let [bag, colour] = exactly(element)?;
                let (sort, bag) = self.tokens(bag, &[])?;
                return Ok(Some(Value::Multiplicity(
                    Box::new(bag),
                    self.colour(colour, &sort)?,
                )));
            }
            "addition" => Operation::Add,
            "subtraction" => Operation::Subtract,
            "mult" => Operation::Multiply,
            "div" => Operation::Divide,
            "mod" => Operation::Modulo,
            _ => return Ok(None),
        };
        let [left, right] = exactly(element)?;
        Ok(Some(Value::arithmetic(
            operation,
            self.number(left)?,
            self.number(right)?,
        )))
    }

    fn comparison(
        &mut self,
        order: Order,
        [left, right]: [Element<'e>; 2],
        is_mirrored: bool,
    ) -> Result<Value> {
        let before = self.scope.terms;
        let first = self.term(left, &[])?;
        let second = match &first {
            Term::Tokens(sort, _) if sort.len() > 1 => self.term(right, &sort.clone())?,
            _ => self.term(right, &[])?,
        };
        let compare = |(a, b)| {
            if is_mirrored {
                Value::compare(order, b, a)
            } else {
                Value::compare(order, a, b)
            }
        };
        match (first, second) {
            (Term::Tokens(sort, a), Term::Tokens(other, b)) if sort == other => match (a, b) {
                (Bag::Token(a), Bag::Token(b)) if order == Order::Equal || sort.len() == 1 => {
                    Ok(Value::join(a.into_iter().zip(b).map(compare), true))
                }
                (a, b) if order == Order::Equal => {
                    let width = sort.len();
                    self.copy(self.scope.terms - before)?;
                    Ok(Value::join(
                        [contains(width, a.clone(), b.clone()), contains(width, b, a)],
                        true,
                    ))
                }
                (Bag::Token(_), Bag::Token(_)) => Err(Error::invalid(format!(
                    "the sort {} has no order",
                    describe(&sort)
                ))),
                _ => Err(Error::invalid(
                    "multisets have no order; <contains> compares them",
                )),
            },
            (first, second) => match (first.as_number(), second.as_number(), first) {
                (Some(a), Some(b), _) => Ok(compare(without_offset(a, b))),
                (.., Term::Tokens(sort, _)) => {
                    Err(right.blame(mismatch(&format!("the sort {}", describe(&sort)), &second)))
                }
                _ => Err(right.blame(mismatch("an integer", &second))),
            },
        }
    }
}

/// Two sides that compare as `left` and `right` do, with a constant that is added to one moved to
/// the other if that is constant too.
fn without_offset(left: Value, right: Value) -> (Value, Value) {
    let moved = |sum: &Value, other: &Value| match (sum, other) {
        (Value::Arithmetic(Operation::Add, sides), Value::Constant(bound))
            if let Value::Constant(offset) = sides[1] =>
        {
            Some((
                sides[0].clone(),
                Value::Constant(bound.checked_sub(offset)?),
            ))
        }
        _ => None,
    };
    moved(&left, &right)
        .or_else(|| moved(&right, &left).map(|(right, left)| (left, right)))
        .unwrap_or((left, right))
}
