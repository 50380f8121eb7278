//! A transition's delay and priority as text: `rate 2 * #p servers 3`, `weight 1 priority 2`.
//!
//! `.pn`, the builder, our notes in other tools' files and saved graphs all use this one spelling.

use std::num::NonZeroU64;
use std::ops::Range;

use dashu_ratio::RBig;

use super::distribution::{SIGNATURES, usage};
use super::{Delay, Distribution, Net, NetBuilder, Rate, Servers};
use crate::base::expr::{Cursor, Fault, Name, Operator, Parsed, Quantity, SyntaxError, Written};
use crate::{Fraction, PlaceId, TransitionId};

/// The clauses as written, in any order.
#[derive(Default)]
pub(crate) struct Clauses<'a> {
    /// Its unit is the one after `per`.
    rate: Option<Quantity<'a>>,
    /// `Some(None)` is `infinite`.
    servers: Option<Option<Quantity<'a>>>,
    weight: Option<Quantity<'a>>,
    priority: Option<Quantity<'a>>,
    distribution: Option<(&'a str, Vec<Quantity<'a>>)>,
    span: Range<usize>,
}

/// What the names in clauses stand for.
pub(crate) trait Scope {
    fn constant(&self, name: &str) -> Result<RBig, Fault>;
    fn natural(&self, quantity: &Quantity<'_>, what: &str) -> Parsed<u64>;
    fn place(&mut self, name: &Name<'_>) -> Parsed<PlaceId>;
}

impl<'a> Clauses<'a> {
    pub(crate) const KEYWORDS: [&'static str; 5] =
        ["rate", "servers", "weight", "priority", "delay"];

    pub(crate) fn parse(cursor: &mut Cursor<'a>) -> Parsed<Self> {
        let (mut clauses, start) = (Self::default(), cursor.token.start);
        while Self::KEYWORDS.contains(&cursor.token.text) {
            let keyword = cursor.advance()?;
            let is_repeated = match keyword.text {
                "rate" => clauses.rate.replace(cursor.rate()?).is_some(),
                "weight" => clauses.weight.replace(cursor.plain_quantity()?).is_some(),
                "priority" => clauses.priority.replace(cursor.plain_quantity()?).is_some(),
                "servers" if cursor.eat("infinite")? => clauses.servers.replace(None).is_some(),
                "servers" => (clauses.servers.replace(Some(cursor.plain_quantity()?))).is_some(),
                _ => (clauses.distribution.replace(distribution(cursor)?)).is_some(),
            };
            if is_repeated {
                let message = format!("`{}` is given twice", keyword.text);
                return Err(SyntaxError::new(keyword.span(), message));
            }
            clauses.span = start..cursor.end;
        }
        Ok(clauses)
    }

    /// The delay, if there is one, and the priority, if it is given.
    pub(crate) fn resolve(&self, scope: &mut dyn Scope) -> Parsed<(Option<Delay>, Option<u32>)> {
        let blame = |message: &str| SyntaxError::new(self.span.clone(), message);
        let priority = self.priority.as_ref().map(|written| {
            let priority = u32::try_from(scope.natural(written, "a priority")?);
            priority.map_err(|_| written.blame(format!("a priority is {} at most", u32::MAX)))
        });
        let priority = priority.transpose()?;
        let weight = self.weight.as_ref().map(|weight| number(weight, scope));
        let delay = match (&self.rate, &self.distribution, weight.transpose()?) {
            (Some(rate), None, None) => Delay::Exponential {
                rate: number(rate, scope)?,
                servers: self.servers(scope)?,
            },
            (Some(_), ..) => return Err(blame("a `rate` goes with no `weight` or `delay`")),
            _ if self.servers.is_some() => return Err(blame("`servers` needs a `rate`")),
            (None, Some((name, parameters)), weight) => {
                let value = |parameter: &Quantity<'_>| {
                    let value = parameter.exact(&|name| scope.constant(name));
                    value.map(Fraction).map_err(|fault| parameter.blame(fault))
                };
                let values = parameters.iter().map(value).collect::<Parsed<Vec<_>>>()?;
                Delay::Drawn {
                    distribution: Distribution::named(name, &values).map_err(|why| blame(&why))?,
                    weight: weight.unwrap_or(1.into()),
                }
            }
            (None, None, Some(weight)) => Delay::Immediate { weight },
            (None, None, None) => return Ok((None, priority)),
        };
        delay.check().map_err(|fault| blame(&fault))?;
        match (matches!(delay, Delay::Immediate { .. }), priority) {
            (true, Some(0)) => Err(blame("an immediate transition has a priority of 1 or more")),
            (false, Some(1..)) => Err(blame("only an immediate transition has a priority above 0")),
            _ => Ok((Some(delay), priority)),
        }
    }

    fn servers(&self, scope: &dyn Scope) -> Parsed<Servers> {
        match &self.servers {
            None => Ok(Servers::ONE),
            Some(None) => Ok(Servers::Infinite),
            Some(Some(count)) => NonZeroU64::new(scope.natural(count, "the number of servers")?)
                .map(Servers::Finite)
                .ok_or_else(|| count.blame("a transition needs at least one server")),
        }
    }
}

fn distribution<'a>(cursor: &mut Cursor<'a>) -> Parsed<(&'a str, Vec<Quantity<'a>>)> {
    let Some(&(name, signature)) = SIGNATURES.iter().find(|known| cursor.at(known.0)) else {
        return Err(cursor.error(usage(cursor.token.text)));
    };
    cursor.advance()?;
    let mut are_times = signature.iter().map(|parameter| parameter.1);
    let parameters = cursor.bracketed(["(", ")"], |cursor| {
        cursor.list(|cursor| match are_times.next() {
            Some(true) => cursor.time(),
            Some(false) => cursor.plain_quantity(),
            None => Err(cursor.error(usage(name))),
        })
    })?;
    Ok((name, parameters))
}

/// A rate or a weight. A unit divides it.
fn number(quantity: &Quantity<'_>, scope: &mut dyn Scope) -> Parsed<Rate> {
    let blame = |fault: Fault| quantity.blame(fault);
    let mut leaf = |leaf: &Written<'_>, is_indexed: bool| match leaf {
        Written::Number(value, _) => Ok(Fraction((**value).clone()).into()),
        Written::Tokens(name) => scope.place(name).map(Rate::tokens),
        Written::Name(name, span) => match scope.constant(name) {
            Ok(value) if !is_indexed => Ok(Fraction(value).into()),
            _ => Err(SyntaxError::new(
                span.clone(),
                format!("`{name}` is not a constant; the tokens in a place are written `#{name}`"),
            )),
        },
    };
    let rate = Rate::of(&quantity.expression, &mut leaf, &blame)?;
    match &quantity.unit {
        Some(unit) => (rate.joined(Operator::Divide, Fraction(unit.clone()).into())).map_err(blame),
        None => Ok(rate),
    }
}

/// No constants, and the places that a builder has.
struct Declared<'a>(&'a NetBuilder);

impl Scope for Declared<'_> {
    fn constant(&self, name: &str) -> Result<RBig, Fault> {
        Err(Fault::other(format!("`{name}` is not a number")))
    }

    fn natural(&self, quantity: &Quantity<'_>, what: &str) -> Parsed<u64> {
        let value = quantity.exact(&|name| self.constant(name));
        let value = value.map_err(|fault| quantity.blame(fault))?;
        let whole = u64::try_from(value.numerator()).ok();
        whole
            .filter(|_| value.denominator().is_one())
            .ok_or_else(|| {
                quantity.blame(format!("{what} must be a whole number, and not negative"))
            })
    }

    fn place(&mut self, name: &Name<'_>) -> Parsed<PlaceId> {
        let place = self.0.find_place(&name.stem);
        place.filter(|_| name.indexes.is_empty()).ok_or_else(|| {
            let message = format!("no place is called `{}`", name.stem);
            SyntaxError::new(name.span.clone(), message)
        })
    }
}

impl NetBuilder {
    /// Sets the transition's delay and priority from their `.pn` text, such as `rate 2 * #queue`,
    /// `rate 3 per s servers 2`, `weight 0.9 priority 2` or `delay uniform(1, 3)`.
    ///
    /// The places that it names must have been added.
    pub fn delay(&mut self, transition: TransitionId, text: &str) -> &mut Self {
        if let Err(fault) = self.try_delay(transition, text) {
            self.refuse_in(transition, &format!("{} in `{text:.80}`", fault.message));
        }
        self
    }

    pub(crate) fn try_delay(&mut self, transition: TransitionId, text: &str) -> Parsed<()> {
        let clauses = Cursor::whole(text, Clauses::parse)?;
        let resolved = clauses.resolve(&mut Declared(self))?;
        self.set_clauses(transition, resolved);
        Ok(())
    }

    pub(crate) fn set_clauses(
        &mut self,
        transition: TransitionId,
        (delay, priority): (Option<Delay>, Option<u32>),
    ) {
        if let Some(delay) = delay {
            self.set_delay(transition, delay);
        }
        if let Some(priority) = priority {
            self.priority(transition, priority);
        }
    }
}

impl Net {
    /// The transition's delay and numbered priority as [`NetBuilder::delay`] reads them, if it has
    /// either.
    pub fn delay_text(&self, transition: TransitionId) -> Option<String> {
        let (mut clauses, mut usual_priority) = (Vec::new(), 0);
        match self.delay(transition) {
            Some(Delay::Immediate { weight }) => {
                clauses.push(format!("weight {}", weight.text(self)));
                usual_priority = 1;
            }
            Some(Delay::Exponential { rate, servers }) => {
                clauses.push(format!("rate {}", rate.text(self)));
                match *servers {
                    Servers::ONE => {}
                    Servers::Finite(count) => clauses.push(format!("servers {count}")),
                    Servers::Infinite => clauses.push("servers infinite".to_owned()),
                }
            }
            Some(Delay::Drawn {
                distribution,
                weight,
            }) => {
                clauses.push(format!("delay {distribution}"));
                if *weight != Rate::from(1) {
                    clauses.push(format!("weight {}", weight.text(self)));
                }
            }
            None => {}
        }
        if self.priority(transition) != usual_priority {
            clauses.push(format!("priority {}", self.priority(transition)));
        }
        (!clauses.is_empty()).then(|| clauses.join(" "))
    }
}
