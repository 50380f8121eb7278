//! The preprocessor: constants, loops and conditions, and the size of what they expand to.

use dashu_ratio::RBig;

use super::syntax::{Body, Control, Item, STATEMENT_SIZE};
use crate::base::Meter;
use crate::base::expr::{Fault, Parsed, Quantity, SyntaxError, Written};
use crate::base::stack::try_deeper;
use crate::{Error, Fraction, Result};

/// Loops and arrays expand to this many bytes of text at most.
const EXPANSION_LIMIT: u64 = 256 << 20;

/// A constant stands for its expression: `/` rounds down in an index, and is exact in a time.
struct Constant<'a> {
    name: &'a str,
    integer: Result<i64, Fault>,
    exact: Result<RBig, Fault>,
}

pub(super) struct Constants<'a> {
    pub(super) text: &'a str,
    pub(super) meter: &'a Meter,
    overrides: &'a [(String, Fraction)],
    bound: Vec<Constant<'a>>,
}

fn whole(value: &RBig) -> Result<i64, Fault> {
    let text = || Fraction(value.clone()).to_decimal();
    match (
        value.denominator().is_one(),
        i64::try_from(value.numerator()),
    ) {
        (true, Ok(integer)) => Ok(integer),
        (true, _) => Err(Fault::other(format!(
            "{} is out of range: the most is {}",
            text(),
            i64::MAX
        ))),
        _ => Err(Fault::other(format!("{} is not a whole number", text()))),
    }
}

fn unbound(name: &str) -> Fault {
    Fault::other(format!(
        "`{name}` is not a constant: bind it with `for {name}=… {{ }}`"
    ))
}

impl<'a> Constants<'a> {
    pub(super) fn new(
        text: &'a str,
        overrides: &'a [(String, Fraction)],
        meter: &'a Meter,
    ) -> Self {
        Self {
            text,
            meter,
            overrides,
            bound: Vec::new(),
        }
    }

    fn find(&self, name: &str) -> Option<&Constant<'a>> {
        self.bound.iter().rfind(|constant| constant.name == name)
    }

    pub(super) fn integer_named(&self, name: &str) -> Option<Result<i64, Fault>> {
        self.find(name).map(|constant| constant.integer.clone())
    }

    fn try_integer(&self, quantity: &Quantity<'_>) -> Result<i64, Fault> {
        if quantity.unit.is_some() {
            return whole(&self.try_exact(quantity)?);
        }
        quantity
            .expression
            .evaluate(&|leaf, index| match (leaf, index) {
                (Written::Number(value, _), _) => whole(value),
                (Written::Tokens(_), _) => Err(Fault::Other(Written::MISPLACED_TOKENS.into())),
                (Written::Name(name, _), None) => self
                    .integer_named(name)
                    .unwrap_or_else(|| Err(unbound(name))),
                (Written::Name(name, _), Some(_)) => {
                    Err(Fault::other(format!("`{name}` cannot be indexed here")))
                }
            })
    }

    fn try_exact(&self, quantity: &Quantity<'_>) -> Result<RBig, Fault> {
        quantity.exact(&|name| self.exact_named(name))
    }

    pub(super) fn exact_named(&self, name: &str) -> Result<RBig, Fault> {
        self.find(name).ok_or_else(|| unbound(name))?.exact.clone()
    }

    pub(super) fn integer(&self, quantity: &Quantity<'_>) -> Parsed<i64> {
        self.try_integer(quantity)
            .map_err(|fault| quantity.blame(fault))
    }

    /// An integer that `what`, such as "an index", needs to be at least 0.
    pub(super) fn natural(&self, quantity: &Quantity<'_>, what: &str) -> Parsed<u64> {
        let value = self.integer(quantity)?;
        u64::try_from(value)
            .map_err(|_| quantity.blame(format!("{what} cannot be negative, but is {value}")))
    }

    pub(super) fn exact(&self, quantity: &Quantity<'_>) -> Parsed<Fraction> {
        self.try_exact(quantity)
            .map(Fraction)
            .map_err(|fault| quantity.blame(fault))
    }

    pub(super) fn locate<T>(&self, result: Parsed<T>) -> Result<T> {
        result.map_err(|fault| fault.located(self.text))
    }

    /// An override replaces the outermost binding of its name.
    fn bind(&mut self, name: &'a str, value: &Quantity<'_>) -> Parsed<()> {
        let given = self
            .overrides
            .iter()
            .rfind(|(overridden, _)| overridden == name);
        let (integer, exact) = match given.filter(|_| self.find(name).is_none()) {
            Some((_, value)) => (whole(&value.0), Ok(value.0.clone())),
            None => (self.try_integer(value), self.try_exact(value)),
        };
        if let (Err(_), Err(fault)) = (&integer, &exact) {
            return Err(value.blame(fault));
        }
        self.bound.push(Constant {
            name,
            integer,
            exact,
        });
        Ok(())
    }

    /// Calls `visit` for each pass through a block of `control`, with its constants bound.
    pub(super) fn run(
        &mut self,
        control: &'a Control<'a>,
        visit: &mut dyn FnMut(&mut Self, &'a Body<'a>) -> Result<()>,
    ) -> Result<()> {
        let outer = self.bound.len();
        let mut visit = |constants: &mut Self, body| try_deeper(|| visit(constants, body));
        match control {
            Control::Bind(bindings, body) => {
                let bound = bindings
                    .iter()
                    .try_for_each(|(name, value)| self.bind(name, value));
                self.locate(bound)?;
                visit(self, body)?;
            }
            Control::Repeat(name, [first, last], body) => {
                for value in self.locate(self.integer(first))?..=self.locate(self.integer(last))? {
                    self.meter.tick()?;
                    self.bound.truncate(outer);
                    self.bound.push(Constant {
                        name,
                        integer: Ok(value),
                        exact: Ok(value.into()),
                    });
                    visit(self, body)?;
                }
            }
            Control::If(condition, branches) => {
                let value = self.integer(condition).map(|value| value == 0);
                let fails = value.or_else(|_| Ok(self.exact(condition)?.0.is_zero()));
                visit(self, &branches[usize::from(self.locate(fails)?)])?;
            }
        }
        self.bound.truncate(outer);
        Ok(())
    }

    /// Adds up what the blocks and arrays in `body` expand to, so that too much is refused before
    /// any of it is built.
    pub(super) fn measure(&mut self, body: &'a Body<'a>, size: &mut u64) -> Result<()> {
        let expands = |item: &Item<'_>| matches!(item, Item::Control(_) | Item::Arrays(_));
        for item in &body.items {
            match item {
                Item::Arrays(arrays) => {
                    for (name, lengths) in arrays {
                        let each = STATEMENT_SIZE + (name.stem.len() + 8 * lengths.len()) as u64;
                        let bytes = lengths.iter().try_fold(each, |bytes, length| {
                            Ok(bytes.saturating_mul(self.natural(length, "a length")?))
                        });
                        self.grow(size, self.locate(bytes)?, &lengths[0], "array")?;
                    }
                }
                Item::Control(control) => match &***control {
                    Control::Repeat(_, [first, last], inner) => {
                        let (from, to) = (
                            self.locate(self.integer(first))?,
                            self.locate(self.integer(last))?,
                        );
                        let rounds = if from > to {
                            0
                        } else {
                            to.abs_diff(from).saturating_add(1)
                        };
                        self.grow(size, rounds.saturating_mul(inner.size), last, "loop")?;
                        if rounds > 0 && inner.items.iter().any(expands) {
                            self.run(control, &mut |constants, inner| {
                                constants.measure(inner, size)
                            })?;
                        }
                    }
                    Control::If(cause, _) => self.measure_once(control, cause, size)?,
                    Control::Bind(bindings, _) => {
                        self.measure_once(control, &bindings[0].1, size)?
                    }
                },
                _ => {}
            }
        }
        Ok(())
    }

    fn measure_once(
        &mut self,
        control: &'a Control<'a>,
        cause: &Quantity<'_>,
        size: &mut u64,
    ) -> Result<()> {
        self.run(control, &mut |constants, inner| {
            constants.grow(size, inner.size, cause, "block")?;
            constants.measure(inner, size)
        })
    }

    fn grow(&self, size: &mut u64, bytes: u64, cause: &Quantity<'_>, what: &str) -> Result<()> {
        *size = size.saturating_add(bytes);
        if *size <= EXPANSION_LIMIT {
            return Ok(());
        }
        let limit = EXPANSION_LIMIT >> 20;
        let SyntaxError { span, message } = cause.blame(format!(
            "this {what} expands the net past the limit of {limit} MiB of text"
        ));
        Err(Error::too_large(message).at(self.text, span))
    }
}
