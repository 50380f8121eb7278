//! From statements to a net.

use std::collections::BTreeMap;
use std::ops::Range;

use super::constants::Constants;
use super::names::{Places, RateScope, Spelled};
use super::syntax::{Body, Declaration, File, Item, Name, Term, Transition};
use crate::base::expr::{Parsed, Quantity, Resolver, SyntaxError, VALUE_LIMIT};
use crate::formats::reader::charge;
use crate::net::{MAX_TOKENS, Net, NetBuilder, Timing};
use crate::{PlaceId, Result, TransitionId};

/// Roughly what a place or a transition, and an arc, take in memory until the net is built.
const NODE_BYTES: usize = 250;
const ARC_BYTES: usize = 150;

type Tokens = BTreeMap<PlaceId, u64>;

pub(super) fn expand<'a>(file: &'a File<'a>, constants: &mut Constants<'a>) -> Result<Net> {
    let mut draft = Draft {
        unnamed_stem: &file.unnamed_stem,
        ..Draft::default()
    };
    draft.body(&file.body, constants)?;
    let Draft {
        mut builder,
        places,
        initial,
        capacities,
        ..
    } = draft;
    constants.locate(places.check_counted())?;
    places.name_sets(&mut builder);
    for (place, tokens) in initial {
        builder.tokens(place, tokens);
    }
    builder.build().map_err(|error| match error.place() {
        Some(place) => {
            let span = capacities
                .get(&place)
                .unwrap_or(&places.mentions[place.index()]);
            error.at(constants.text, span.clone())
        }
        None => error,
    })
}

#[derive(Default)]
struct Draft<'a> {
    builder: NetBuilder,
    places: Places,
    initial: Tokens,
    capacities: BTreeMap<PlaceId, Range<usize>>,
    unnamed_stem: &'a str,
    transitions: usize,
    arcs: usize,
    charged: usize,
}

impl<'a> Draft<'a> {
    fn body(&mut self, body: &'a Body<'a>, constants: &mut Constants<'a>) -> Result<()> {
        for item in &body.items {
            match item {
                Item::Control(control) => {
                    constants.run(control, &mut |constants, body| self.body(body, constants))?
                }
                Item::Arrays(arrays) => {
                    arrays
                        .iter()
                        .try_for_each(|(name, lengths)| self.array(name, lengths, constants))?;
                }
                _ => constants.locate(self.item(item, constants))?,
            }
            self.account(constants)?;
        }
        Ok(())
    }

    fn account(&mut self, constants: &Constants<'_>) -> Result<()> {
        let bytes =
            (self.places.mentions.len() + self.transitions) * NODE_BYTES + self.arcs * ARC_BYTES;
        charge(
            bytes - std::mem::replace(&mut self.charged, bytes),
            constants.meter,
        )?;
        Ok(constants.meter.spend(32)?)
    }

    fn array(
        &mut self,
        name: &Name<'_>,
        lengths: &[Quantity<'_>],
        constants: &Constants<'_>,
    ) -> Result<()> {
        let lengths = lengths
            .iter()
            .map(|length| constants.natural(length, "a length"));
        let lengths: Vec<u64> = constants.locate(lengths.collect())?;
        for position in 0..constants.locate(self.places.declare_array(name, &lengths))? {
            constants.locate(
                self.places
                    .element(&mut self.builder, name, &lengths, position),
            )?;
            self.account(constants)?;
        }
        Ok(())
    }

    fn item(&mut self, item: &Item<'_>, constants: &Constants<'_>) -> Parsed<()> {
        match item {
            Item::Control(_) | Item::Arrays(_) => {}
            Item::Transition(transition) => self.transition(transition, constants)?,
            Item::Places(places) => {
                for (name, label) in places {
                    let place = self.place(name, constants)?;
                    if let Some(label) = label {
                        self.builder.place_label(place, label);
                    }
                }
            }
            Item::Set(title, names) => {
                let places = names
                    .iter()
                    .map(|name| self.place(name, constants))
                    .collect::<Parsed<Vec<_>>>()?;
                self.places.add_to_set(title, &places);
            }
            Item::Capacities(terms) => terms
                .iter()
                .try_for_each(|term| self.capacity(term, constants))?,
            Item::Marking(terms) => {
                let initial = std::mem::take(&mut self.initial);
                self.initial = self.add_tokens(initial, terms, constants)?;
            }
            Item::FinalMarking(terms) => {
                let tokens = self.add_tokens(Tokens::new(), terms, constants)?;
                self.builder.final_marking(&Vec::from_iter(tokens));
            }
            Item::Variables(list) => list
                .iter()
                .try_for_each(|variable| self.variable(variable, constants))?,
            Item::Silent(names) => {
                for name in names {
                    self.builder.silent(self.transition_above(name, constants)?);
                }
            }
            Item::Fair(fairness, names) => {
                for name in names {
                    self.builder
                        .fairness(self.transition_above(name, constants)?, *fairness);
                }
            }
            Item::Priority([higher, lower]) => {
                let find = |names: &[Name<'_>]| -> Parsed<Vec<_>> {
                    let found = names
                        .iter()
                        .map(|name| self.transition_above(name, constants));
                    found.collect()
                };
                let (highs, lows) = (find(higher)?, find(lower)?);
                (self.builder.priorities_over(&highs, &lows))
                    .map_err(|fault| SyntaxError::new(higher[0].span.clone(), fault.message()))?;
            }
            Item::NetName(name) => {
                self.builder.name(name);
            }
        }
        Ok(())
    }

    fn place(&mut self, name: &Name<'_>, constants: &Constants<'_>) -> Parsed<PlaceId> {
        self.places.mention(&mut self.builder, name, constants)
    }

    fn term(
        &mut self,
        term: &Term<'_>,
        what: &str,
        constants: &Constants<'_>,
    ) -> Parsed<(PlaceId, u64)> {
        let count = term
            .count
            .as_ref()
            .map_or(Ok(1), |count| constants.natural(count, what))?;
        Ok((self.place(&term.place, constants)?, count))
    }

    fn add_tokens(
        &mut self,
        mut tokens: Tokens,
        terms: &[Term<'_>],
        constants: &Constants<'_>,
    ) -> Parsed<Tokens> {
        for term in terms {
            let (place, count) = self.term(term, "a number of tokens", constants)?;
            let total = tokens.entry(place).or_default();
            *total += count;
            if *total > MAX_TOKENS {
                let message = format!("a place holds {MAX_TOKENS} tokens at most");
                return Err(SyntaxError::new(term.place.span.clone(), message));
            }
        }
        Ok(tokens)
    }

    fn capacity(&mut self, term: &Term<'_>, constants: &Constants<'_>) -> Parsed<()> {
        let (place, capacity) = self.term(term, "a capacity", constants)?;
        self.builder.capacity(place, capacity);
        match self.capacities.insert(place, term.place.span.clone()) {
            Some(_) => Err(SyntaxError::new(
                term.place.span.clone(),
                "this place has a capacity already",
            )),
            None => Ok(()),
        }
    }

    fn transition_above(&self, name: &Name<'_>, constants: &Constants<'_>) -> Parsed<TransitionId> {
        let spelled = Spelled::of(name, constants)?.name;
        self.builder.find_transition(&spelled).ok_or_else(|| {
            SyntaxError::new(
                name.span.clone(),
                format!("no transition above is called `{spelled}`"),
            )
        })
    }

    fn variable(&mut self, declaration: &Declaration<'_>, constants: &Constants<'_>) -> Parsed<()> {
        let Declaration {
            name,
            length,
            initial,
            listed,
        } = declaration;
        let fault = |message| SyntaxError::new(name.span.clone(), message);
        let mut values = initial
            .iter()
            .map(|value| constants.integer(value))
            .collect::<Parsed<Vec<_>>>()?;
        let length = length
            .as_ref()
            .map(|length| constants.natural(length, "a length"))
            .transpose()?;
        match length {
            Some(length) if *listed && length != values.len() as u64 => {
                return Err(fault(format!(
                    "{} values are listed for {length} elements",
                    values.len()
                )));
            }
            _ if *listed => {}
            // One more than the limit is enough to be refused.
            _ => {
                values = vec![
                    values.pop().unwrap_or(0);
                    length.unwrap_or(1).min(VALUE_LIMIT as u64 + 1) as usize
                ]
            }
        }
        let variables = &mut self.builder.interpretation().variables;
        variables
            .declare(&name.stem, *listed || length.is_some(), &values)
            .map_err(fault)
    }

    fn transition(&mut self, transition: &Transition<'_>, constants: &Constants<'_>) -> Parsed<()> {
        let name = match &transition.name {
            None => format!("{}{}", self.unnamed_stem, self.transitions),
            Some(written) => {
                let spelled = Spelled::of(written, constants)
                    .map_err(|fault| fault.in_transition(&written.stem))?;
                if self.builder.find_transition(&spelled.name).is_some() {
                    let message = format!("two transitions are called `{}`", spelled.name);
                    return Err(SyntaxError::new(written.span.clone(), message));
                }
                spelled.name
            }
        };
        let id = self.builder.transition(&name);
        self.transitions += 1;
        self.arcs += transition.arcs.len();
        self.describe(id, transition, constants)
            .map_err(|fault| fault.in_transition(&name))
    }

    fn describe(
        &mut self,
        id: TransitionId,
        transition: &Transition<'_>,
        constants: &Constants<'_>,
    ) -> Parsed<()> {
        if let Some(label) = &transition.label {
            self.builder.transition_label(id, label);
        }
        for (kind, term) in &transition.arcs {
            let (place, weight) = self.term(term, "a weight", constants)?;
            self.builder.arc(*kind, place, id, weight);
        }
        for (part, quantity) in Timing::ALL.into_iter().zip(&transition.triple) {
            let Some(quantity) = quantity else { continue };
            let value = constants.exact(quantity)?;
            part.check(&value).map_err(|fault| quantity.blame(fault))?;
            self.builder.timing(id, part, value);
        }
        if let Some(clauses) = &transition.clauses {
            let resolved = clauses.resolve(&mut RateScope {
                places: &mut self.places,
                builder: &mut self.builder,
                constants,
            })?;
            self.builder.set_clauses(id, resolved);
        }
        let interpretation = self.builder.interpretation();
        let constant = &|name: &str| constants.integer_named(name);
        let names = Resolver {
            variables: &interpretation.variables,
            constant,
        };
        if let Some(guard) = &transition.guard {
            interpretation.guards.insert(id, names.guard(guard)?);
        }
        if let Some(action) = &transition.action {
            interpretation.actions.insert(id, names.action(action)?);
        }
        Ok(())
    }
}
