//! Colours, sets and multisets under one binding of a transition's variables.

use std::cell::Cell;
use std::collections::{BTreeMap, BTreeSet};

use super::page::Page;
use crate::base::Meter;
use crate::base::expr::Operator;
use crate::base::stack::try_deeper;
use crate::formats::reader::count_too_large;
use crate::formats::terms::{Division, Names, Term, Tuple, constant, count};
use crate::net::{MAX_TOKENS, Rate};
use crate::{Error, Fraction, PlaceId, Result};

#[derive(Clone, Copy)]
pub(super) struct Colour {
    pub(super) class: usize,
    pub(super) position: usize,
}

/// By the number of a tuple in its domain, how many there are of it.
type Multiset = BTreeMap<usize, i128>;

pub(super) struct Binding<'p, 'a> {
    page: &'p Page<'a>,
    variables: &'p [(&'a str, Colour)],
    /// The tuple that a filter is asked about.
    filtered: &'p [Colour],
    /// Whether `++` or `--` has left a class that is not circular. Then there is no such binding.
    pub(super) has_fallen_off: Cell<bool>,
}

impl<'p, 'a> Binding<'p, 'a> {
    pub(super) fn new(page: &'p Page<'a>, variables: &'p [(&'a str, Colour)]) -> Self {
        Self {
            page,
            variables,
            filtered: &[],
            has_fallen_off: Cell::new(false),
        }
    }

    pub(super) fn empty(page: &'p Page<'a>) -> Self {
        Self::new(page, &[])
    }

    pub(super) fn holds(&self, condition: &Term<'_>) -> Result<bool> {
        Ok(!constant(condition, Division::Whole, self)?.0.is_zero())
    }

    /// The class of a colour or a set, where the term alone tells it. A variable is surer than a
    /// name, which two classes can share.
    fn class_of(&self, terms: &[Term<'_>]) -> Option<usize> {
        let (page, mut sure, mut named) = (self.page, None, None);
        let mut look = |term: &Term<'_>| match *term {
            Term::Name(name) if !page.constants.contains_key(name) => {
                sure = sure.or(page.variables.get(name).copied());
                named = named.or_else(|| {
                    page.classes.iter().position(|class| {
                        class.name == name
                            || class.positions.contains_key(name)
                            || class.subclass(name).is_some()
                    })
                });
            }
            Term::Filtered(..) => sure = sure.or(self.filtered(term).ok().map(|own| own.class)),
            _ => {}
        };
        terms.iter().for_each(|term| term.walk(&mut look));
        sure.or(named)
    }

    fn filtered(&self, term: &Term<'_>) -> Result<Colour> {
        let found = match *term {
            Term::Filtered(class, index) => {
                let is_meant = |own: &&Colour| {
                    class.is_none_or(|name| self.page.classes[own.class].name == name)
                };
                self.filtered.iter().filter(is_meant).nth(index).copied()
            }
            _ => None,
        };
        found.ok_or_else(|| Error::invalid("`@` names no part of a tuple that is being filtered"))
    }

    /// The position of a colour in `class`, unless it has fallen off an end.
    fn colour(&self, term: &Term<'_>, class: usize) -> Result<Option<usize>> {
        let own = &self.page.classes[class];
        let position = |colour: Colour| (colour.class == class).then_some(colour.position);
        let (found, what) = match *term {
            Term::Turned(ref inner, steps) => {
                let size = own.colours.len() as i64;
                let turned = self.colour(inner, class)?.map(|from| from as i64 + steps);
                let turned = turned.filter(|turned| own.is_circular || (0..size).contains(turned));
                return Ok(turned.map(|turned| turned.rem_euclid(size) as usize));
            }
            Term::Name(name) => match self.variables.iter().find(|bound| bound.0 == name) {
                Some(&(_, colour)) => (position(colour), name),
                None => (own.positions.get(name).copied(), name),
            },
            Term::Filtered(..) => (position(self.filtered(term)?), "@"),
            _ => {
                return Err(Error::invalid(format!(
                    "a colour of `{}` is expected",
                    own.name
                )));
            }
        };
        let fault = || Error::invalid(format!("`{what}` is not a colour of `{}`", own.name));
        found.map(Some).ok_or_else(fault)
    }

    /// [`Self::colour`] where the binding needs it.
    fn needed_colour(&self, term: &Term<'_>, class: usize) -> Result<Option<usize>> {
        let colour = self.colour(term, class)?;
        self.has_fallen_off
            .update(|fallen| fallen || colour.is_none());
        Ok(colour)
    }

    fn set(&self, term: &Term<'_>, class: usize) -> Result<BTreeSet<usize>> {
        let own = &self.page.classes[class];
        let set: BTreeSet<_> = match *term {
            Term::Name(name) if name == "All" || name == own.name => {
                (0..own.colours.len()).collect()
            }
            Term::Name(name) if let Some(subclass) = own.subclass(name) => subclass.collect(),
            Term::Call("Subclass", ref arguments) if arguments.len() == 1 => {
                let member = self.needed_colour(&arguments[0], class)?;
                let ranges = own.subclasses.iter().map(|(_, range)| range.clone());
                let holding = ranges.filter(|range| member.is_some_and(|own| range.contains(&own)));
                holding.flatten().collect()
            }
            Term::Chain(ref first, ref rest) if is_sum(rest) => {
                let mut set = try_deeper(|| self.set(first, class))?;
                for (operator, other) in rest {
                    for position in try_deeper(|| self.set(other, class))? {
                        match operator {
                            Operator::Add => set.insert(position),
                            _ => set.remove(&position),
                        };
                    }
                }
                set
            }
            _ => self.needed_colour(term, class)?.into_iter().collect(),
        };
        self.page.meter.spend(1 + set.len())?;
        Ok(set)
    }

    /// The tokens of a multiset of `domain`, each after the number of its tuple.
    pub(super) fn tokens(&self, term: &Term<'_>, domain: &[usize]) -> Result<Vec<(usize, u64)>> {
        if domain.is_empty() {
            return Ok(vec![(0, count(term, self)?)]);
        }
        let mut multiset = Multiset::new();
        self.add(term, 1, domain, &mut multiset)?;
        multiset.retain(|_, count| *count != 0 && !self.has_fallen_off.get());
        let counted = multiset
            .into_iter()
            .map(|(tuple, count)| match u64::try_from(count) {
                Ok(count @ ..=MAX_TOKENS) => Ok((tuple, count)),
                _ if count < 0 => Err(Error::invalid("it takes away more of a colour than it has")),
                _ => Err(count_too_large()),
            });
        counted.collect()
    }

    fn add(&self, term: &Term<'_>, sign: i128, domain: &[usize], sum: &mut Multiset) -> Result<()> {
        try_deeper(|| match *term {
            Term::Tuple(ref tuple) => self.add_tuple(tuple, sign, domain, sum),
            Term::Chain(ref first, ref rest) if is_sum(rest) => {
                self.add(first, sign, domain, sum)?;
                rest.iter().try_for_each(|(operator, other)| {
                    let sign = if *operator == Operator::Add {
                        sign
                    } else {
                        -sign
                    };
                    self.add(other, sign, domain, sum)
                })
            }
            Term::Name(name) if let Some(known) = self.page.multisets.get(name) => {
                self.add(&known.0, sign, domain, sum)
            }
            Term::Tokens(_) => Err(Error::unsupported(
                "it depends on the marking, as only a rate or a weight can",
            )),
            _ => Err(Error::invalid(
                "the place has colours, so tuples such as `<x>` or `(N+1)<x>` are expected",
            )),
        })
    }

    fn add_tuple(
        &self,
        tuple: &Tuple<'_>,
        sign: i128,
        domain: &[usize],
        sum: &mut Multiset,
    ) -> Result<()> {
        let (page, given) = (self.page, tuple.parts.len());
        if given != domain.len() {
            let message = format!("a tuple has {given} parts, and its domain {}", domain.len());
            return Err(Error::invalid(message));
        }
        if !tuple
            .condition
            .as_ref()
            .map_or(Ok(true), |condition| self.holds(condition))?
        {
            return Ok(());
        }
        let times = tuple
            .count
            .as_ref()
            .map_or(Ok(1), |times| count(times, self))?;
        let mut numbers = vec![0];
        for (part, &class) in tuple.parts.iter().zip(domain) {
            let (set, size) = (self.set(part, class)?, page.classes[class].colours.len());
            page.meter.spend(numbers.len() * set.len())?;
            let longer = |number: usize| set.iter().map(move |position| number * size + position);
            numbers = numbers.into_iter().flat_map(longer).collect();
        }
        for number in numbers {
            page.meter.spend(4)?;
            if let Some(filter) = &tuple.filter {
                let colours = page.tuple(number, domain);
                let inner = Binding {
                    filtered: &colours,
                    ..Binding::new(page, self.variables)
                };
                let passes = inner.holds(filter)?;
                self.has_fallen_off
                    .update(|fallen| fallen || inner.has_fallen_off.get());
                if !passes {
                    continue;
                }
            }
            *sum.entry(number).or_default() += sign * i128::from(times);
        }
        Ok(())
    }

    /// `Card[…]`: all the tokens in a place, or in a multiset.
    fn cardinality(&self, term: &Term<'_>) -> Result<Rate> {
        let page = self.page;
        if let Term::Tokens(name) = *term {
            let place = page.place(name)?;
            page.meter.spend(place.size)?;
            let mut colours = (place.first..place.first + place.size)
                .map(PlaceId::new)
                .map(Rate::tokens);
            let first = colours.next().expect("no domain is empty");
            let total = colours.try_fold(first, |total, more| total.joined(Operator::Add, more));
            return Ok(total.expect("only constants are added up at once"));
        }
        let mut domain = None;
        term.walk(&mut |inner| match inner {
            Term::Name(name) if let Some(known) = page.multisets.get(name) => {
                domain.get_or_insert_with(|| known.1.clone());
            }
            Term::Tuple(tuple) if domain.is_none() => {
                domain = tuple
                    .parts
                    .chunks(1)
                    .map(|part| self.class_of(part))
                    .collect();
            }
            _ => {}
        });
        let domain: Vec<usize> =
            domain.ok_or_else(|| Error::invalid("`Card` needs a multiset of a known class"))?;
        page.size(&domain)?;
        let total: u128 = (self.tokens(term, &domain)?.iter())
            .map(|tokens| u128::from(tokens.1))
            .sum();
        Ok(Fraction(total.into()).into())
    }
}

fn may_be_colour(term: &Term<'_>) -> bool {
    matches!(term, Term::Name(_) | Term::Turned(..) | Term::Filtered(..))
}

fn is_sum(rest: &[(Operator, Term<'_>)]) -> bool {
    matches!(rest[0].0, Operator::Add | Operator::Subtract)
}

impl Names for Binding<'_, '_> {
    fn meter(&self) -> &Meter {
        self.page.meter
    }

    fn is_whole(&self, name: &str) -> bool {
        self.page
            .constants
            .get(name)
            .is_some_and(|known| known.is_whole)
    }

    fn own(&self, term: &Term<'_>) -> Result<Option<Rate>> {
        let class_of = |terms| {
            self.class_of(terms)
                .ok_or_else(|| Error::invalid("a colour is expected"))
        };
        Ok(Some(match *term {
            Term::Name(name) if let Some(known) = self.page.constants.get(name) => {
                known.value.clone()?.into()
            }
            Term::Tokens(name) => match self.page.place(name)? {
                place if place.domain.is_empty() => Rate::tokens(PlaceId::new(place.first)),
                _ => {
                    let message = format!("`{name}` has colours; count them by `Card[#{name}]`");
                    return Err(Error::invalid(message));
                }
            },
            Term::Call("Card", ref arguments) if arguments.len() == 1 => {
                try_deeper(|| self.cardinality(&arguments[0]))?
            }
            Term::Call("CN", ref arguments) if arguments.len() == 1 => {
                let position = self.needed_colour(&arguments[0], class_of(arguments)?)?;
                (position.unwrap_or(0) as i64 + 1).into()
            }
            Term::Call("in", ref sides) if sides.len() == 2 => {
                let class = class_of(sides)?;
                let (member, set) = (
                    self.needed_colour(&sides[0], class)?,
                    self.set(&sides[1], class)?,
                );
                i64::from(member.is_some_and(|member| set.contains(&member))).into()
            }
            Term::Compare(operator, ref sides)
                if sides.iter().all(may_be_colour)
                    && let Some(class) = self.class_of(&sides[..]) =>
            {
                // A colour past the end of its class makes every comparison false.
                match (
                    self.colour(&sides[0], class)?,
                    self.colour(&sides[1], class)?,
                ) {
                    (Some(left), Some(right)) => {
                        let holds = operator.checked(left as i64, right as i64);
                        holds.unwrap_or(0).into()
                    }
                    _ => 0.into(),
                }
            }
            _ => return Ok(None),
        }))
    }
}
