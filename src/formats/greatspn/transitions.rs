//! A transition of the net for each binding of a page's transition, with its arcs and its delay.

use std::collections::BTreeSet;
use std::num::NonZeroU64;

use super::colours::{Binding, Colour};
use super::page::{NODE_LIMIT, Page, Place, indexed, too_many};
use super::{blame, given};
use crate::base::expr::Operator;
use crate::formats::Reader;
use crate::formats::reader::{charge, charge_arc, charge_node};
use crate::formats::terms::{Division, Term, constant, count, number, parse};
use crate::formats::xml::Element;
use crate::net::{ArcKind, Aspect, Delay, Distribution, Net, NetBuilder, Servers};
use crate::{Error, ErrorKind, Fraction, PlaceId, Result};

/// About what a number or a place takes in a rate.
const OPERAND_BYTES: usize = 96;

/// An arc, as its transition sees it.
pub(super) struct Link<'p, 'a> {
    pub(super) element: Element<'a>,
    /// The one that holds the term.
    pub(super) attribute: &'static str,
    pub(super) place_name: &'a str,
    pub(super) place: &'p Place,
    pub(super) kind: ArcKind,
    pub(super) term: Term<'a>,
}

type Arcs = Vec<(ArcKind, PlaceId, u64)>;

/// The attributes of a transition that say when it fires. A rate that is ignored is not read.
enum Pace<'a> {
    Immediate {
        priority: Term<'a>,
        weight: Option<Term<'a>>,
    },
    /// With the servers, unless there is no end of them.
    Exponential(Term<'a>, Option<Term<'a>>),
    General(Term<'a>),
    Ignored,
}

pub(super) struct Transitions<'p, 'a> {
    page: &'p Page<'a>,
    options: &'p Reader,
    builder: NetBuilder,
    /// Whether rates are left out, on request or along with a time that could not be read.
    is_rateless: bool,
    bindings: usize,
}

impl<'p, 'a> Transitions<'p, 'a> {
    pub(super) fn new(page: &'p Page<'a>, options: &'p Reader, builder: NetBuilder) -> Self {
        Self {
            page,
            options,
            builder,
            is_rateless: false,
            bindings: 0,
        }
    }

    pub(super) fn finish(mut self) -> Result<Net> {
        if self.is_rateless {
            self.builder.remove(Aspect::Rates);
        }
        self.page.meter.poll()?;
        self.builder.build()
    }

    pub(super) fn add(
        &mut self,
        name: &str,
        element: Element<'a>,
        links: &[Link<'_, 'a>],
    ) -> Result<()> {
        let (page, pace) = (self.page, self.pace(element)?);
        let in_guard = |error| blame(element, "guard", error);
        let (guard, mut conditions) = (written(element, "guard", "True")?, Vec::new());
        guard.add_conjuncts(&mut conditions);
        let terms = links.iter().map(|link| &link.term).chain([&guard]);
        let names: BTreeSet<_> = terms.flat_map(Term::names).collect();
        let mut bound: Vec<_> = (names.into_iter())
            .filter_map(|name| Some((name, *page.variables.get(name)?)))
            .map(|(name, class)| (name, Colour { class, position: 0 }))
            .collect();
        // Each part of the guard is tested as soon as its variables are bound.
        let (mut tests, mut on_tokens) = (vec![Vec::new(); bound.len() + 1], Vec::new());
        for condition in conditions {
            let names = condition.names();
            let last = bound
                .iter()
                .rposition(|variable| names.contains(&variable.0));
            match condition.counts_tokens() {
                true => on_tokens.push(condition),
                false => tests[last.map_or(0, |last| last + 1)].push(condition),
            }
        }
        let mut depth = 0;
        loop {
            page.meter.tick()?;
            let (binding, mut passes) = (Binding::new(page, &bound[..depth]), true);
            for test in &tests[depth] {
                passes = passes && binding.holds(test).map_err(in_guard)?;
            }
            passes &= !binding.has_fallen_off.get();
            if passes && depth < bound.len() {
                bound[depth].1.position = 0;
                depth += 1;
                continue;
            }
            if passes {
                let mut arcs = Arcs::new();
                for condition in &on_tokens {
                    self.test_tokens(condition, &binding, &mut arcs)
                        .map_err(in_guard)?;
                }
                for link in links {
                    (link.add_to(&mut arcs, &binding))
                        .map_err(|error| blame(link.element, link.attribute, error))?;
                }
                if !binding.has_fallen_off.get() {
                    self.add_binding((name, element), &bound, &arcs, &pace)?;
                }
            }
            let has_next = |(_, colour): &(&str, Colour)| {
                colour.position + 1 < page.classes[colour.class].colours.len()
            };
            let Some(turning) = bound[..depth].iter().rposition(has_next) else {
                return Ok(());
            };
            bound[turning].1.position += 1;
            depth = turning + 1;
        }
    }

    fn add_binding(
        &mut self,
        (name, element): (&str, Element<'_>),
        bound: &[(&'a str, Colour)],
        arcs: &Arcs,
        pace: &Pace<'_>,
    ) -> Result<()> {
        let page = self.page;
        let part =
            |&(name, colour): &(&str, Colour)| format!("{name}={}", page.colour_name(colour));
        let full_name = indexed(name, bound.iter().map(part));
        charge_node(&full_name, page.meter)?;
        let id = self.builder.transition(&full_name);
        if !bound.is_empty() {
            self.builder.transition_label(id, name);
            self.bindings += 1;
            if self.bindings > NODE_LIMIT {
                return Err(blame(element, "guard", too_many("bindings")));
            }
        }
        for &(kind, place, weight) in arcs {
            charge_arc(page.meter)?;
            self.builder.arc(kind, place, id, weight);
        }
        let binding = Binding::new(page, bound);
        if let Pace::Immediate { priority, .. } = pace {
            let priority = count(priority, &binding).and_then(|priority| {
                let fitting = u32::try_from(priority)
                    .ok()
                    .filter(|&priority| priority > 0);
                fitting.ok_or_else(|| Error::invalid(format!("it must be from 1 to {}", u32::MAX)))
            });
            let priority = priority.map_err(|error| blame(element, "priority", error))?;
            self.builder.priority(id, priority);
        }
        if let Some(delay) = self.delay(element, pace, &binding, arcs)? {
            charge(OPERAND_BYTES * delay.number().0.size(), page.meter)?;
            self.builder.set_delay(id, delay);
        }
        Ok(())
    }

    fn pace(&mut self, element: Element<'a>) -> Result<Pace<'a>> {
        let ignores = |aspect| self.options.ignored.contains(&aspect);
        let reads_rates = !ignores(Aspect::Rates);
        self.is_rateless |= !reads_rates;
        let rate = |attribute| written(element, attribute, "1").map_err(advise);
        Ok(match element.required("type")?.trim() {
            "IMM" => Pace::Immediate {
                priority: written(element, "priority", "1")?,
                weight: reads_rates.then(|| rate("weight")).transpose()?,
            },
            "EXP" if reads_rates => {
                let servers = given(element, "nservers").filter(|&servers| servers != "Infinite");
                let servers = servers.map(|_| written(element, "nservers", ""));
                Pace::Exponential(rate("delay")?, servers.transpose()?)
            }
            "EXP" => Pace::Ignored,
            "GEN" if ignores(Aspect::Time) => {
                self.builder.dropped(Aspect::Time);
                self.is_rateless = true;
                Pace::Ignored
            }
            "GEN" => Pace::General(written(element, "delay", "1").map_err(advise_on_time)?),
            "CONT" => {
                let error = Error::unsupported("continuous transitions are not read");
                return Err(blame(element, "type", error));
            }
            _ => {
                let error = Error::unsupported("the types are EXP, IMM and GEN");
                return Err(blame(element, "type", error));
            }
        })
    }

    fn delay(
        &self,
        element: Element<'_>,
        pace: &Pace<'_>,
        binding: &Binding<'_, '_>,
        arcs: &Arcs,
    ) -> Result<Option<Delay>> {
        let rate = |term: &Term<'_>, attribute| {
            number(term, Division::Exact, binding)
                .map_err(|error| advise(blame(element, attribute, error)))
        };
        let (delay, attribute) = match pace {
            Pace::Ignored | Pace::Immediate { weight: None, .. } => return Ok(None),
            Pace::Immediate {
                weight: Some(weight),
                ..
            } => {
                let weight = rate(weight, "weight")?;
                (Delay::Immediate { weight }, "weight")
            }
            Pace::Exponential(term, count) => {
                let delay = Delay::Exponential {
                    rate: rate(term, "delay")?,
                    servers: servers(count.as_ref(), binding, arcs)
                        .map_err(|error| advise(blame(element, "nservers", error)))?,
                };
                (delay, "delay")
            }
            Pace::General(density) => {
                let delay = Delay::Drawn {
                    distribution: distribution(density, binding)
                        .map_err(|error| advise_on_time(blame(element, "delay", error)))?,
                    weight: 1.into(),
                };
                (delay, "delay")
            }
        };
        match delay.check() {
            Ok(()) => Ok(Some(delay)),
            Err(fault) => Err(blame(element, attribute, Error::invalid(fault))),
        }
    }

    /// Turns a part of a guard, such as `#p >= 2`, into read and inhibitor arcs.
    fn test_tokens(
        &mut self,
        condition: &Term<'_>,
        binding: &Binding<'_, '_>,
        arcs: &mut Arcs,
    ) -> Result<()> {
        let range = || {
            let Term::Compare(operator, sides) = condition else {
                return None;
            };
            let (name, bound, is_mirrored) = match &**sides {
                [Term::Tokens(name), bound] => (name, bound, false),
                [bound, Term::Tokens(name)] => (name, bound, true),
                _ => return None,
            };
            let place = self
                .page
                .place(name)
                .ok()
                .filter(|place| place.domain.is_empty())?;
            let bound = count(bound, binding).ok().filter(|&whole| {
                constant(bound, Division::Exact, binding).is_ok_and(|exact| exact.0 == whole.into())
            })?;
            let (least, below) = match (operator, is_mirrored) {
                (Operator::Equal, _) => (bound, Some(bound + 1)),
                (Operator::Unequal, _) if bound == 0 => (1, None),
                (Operator::Less, false) | (Operator::Greater, true) => (0, Some(bound)),
                (Operator::AtMost, false) | (Operator::AtLeast, true) => (0, Some(bound + 1)),
                (Operator::Greater, false) | (Operator::Less, true) => (bound + 1, None),
                (Operator::AtLeast, false) | (Operator::AtMost, true) => (bound, None),
                _ => return None,
            };
            Some((PlaceId::new(place.first), least, below))
        };
        let Some((place, least, below)) = range() else {
            number(condition, Division::Whole, binding)?;
            let what = "a test of the marking, other than of one place against a number,";
            return self
                .options
                .drop_or_refuse(Aspect::Guards, what, &mut self.builder);
        };
        arcs.push((ArcKind::Read, place, least));
        arcs.extend(below.map(|below| (ArcKind::Inhibitor, place, below)));
        Ok(())
    }
}

impl Link<'_, '_> {
    fn add_to(&self, arcs: &mut Arcs, binding: &Binding<'_, '_>) -> Result<()> {
        let first = PlaceId::new(self.place.first);
        let is_own =
            |term: &Term<'_>| matches!(*term, Term::Tokens(name) if name == self.place_name);
        if self.kind == ArcKind::Input && self.place.domain.is_empty() {
            // `#p` and `Max[1, #p]` take all that there is.
            let least = match &self.term {
                Term::Call("Max", sides)
                    if let [a, b] = &sides[..]
                        && is_own(a) != is_own(b) =>
                {
                    Some(count(if is_own(a) { b } else { a }, binding)?)
                }
                term => is_own(term).then_some(0),
            };
            if let Some(least) = least {
                arcs.extend([(ArcKind::Input, first, least), (ArcKind::Reset, first, 1)]);
                return Ok(());
            }
        }
        for (number, weight) in binding.tokens(&self.term, &self.place.domain)? {
            if self.kind == ArcKind::Inhibitor && weight == 0 {
                return Err(Error::unsupported(
                    "an inhibitor of weight 0 could mean no arc, or one that always blocks",
                ));
            }
            arcs.push((self.kind, PlaceId::new(self.place.first + number), weight));
        }
        Ok(())
    }
}

fn written<'a>(element: Element<'a>, attribute: &str, default: &'static str) -> Result<Term<'a>> {
    parse(given(element, attribute).unwrap_or(default))
        .map_err(|error| blame(element, attribute, error))
}

fn servers(written: Option<&Term<'_>>, binding: &Binding<'_, '_>, arcs: &Arcs) -> Result<Servers> {
    let servers = match written
        .map(|term| count(term, binding))
        .transpose()?
        .map(NonZeroU64::new)
    {
        None => Servers::Infinite,
        Some(Some(servers)) => Servers::Finite(servers),
        Some(None) => return Err(Error::invalid("a transition needs at least one server")),
    };
    // An arc that takes all tokens is satisfied just once, unless it may take none.
    let mut emptying = arcs.windows(2).filter(|pair| pair[1].0 == ArcKind::Reset);
    let has_input = arcs.iter().any(|arc| arc.0 == ArcKind::Input && arc.2 > 0);
    match emptying.clone().any(|pair| pair[0].2 > 0) {
        true => Ok(Servers::ONE),
        false if servers != Servers::ONE && has_input && emptying.next().is_some() => Err(
            Error::unsupported("an arc that takes all tokens needs a single server"),
        ),
        false => Ok(servers),
    }
}

fn distribution(density: &Term<'_>, binding: &Binding<'_, '_>) -> Result<Distribution> {
    let unknown = || {
        Error::unsupported(
            "of densities, only I[t], Uniform[a,b], Triangular[a,b] and Erlang[rate,phases] are read",
        )
    };
    let Term::Call(name @ ("I" | "Uniform" | "Triangular" | "Erlang"), arguments) = density else {
        // A plain number is no density, but the fixed delay of older files.
        let time = constant(density, Division::Exact, binding).map_err(|error| {
            let names_density =
                density.names().contains(&"x") || error.kind() == ErrorKind::Unsupported;
            if names_density { unknown() } else { error }
        })?;
        return Ok(Distribution::Constant(time));
    };
    let values = arguments
        .iter()
        .map(|term| constant(term, Division::Exact, binding));
    let distribution = match (*name, &values.collect::<Result<Vec<_>>>()?[..]) {
        ("I", time @ [_]) => Distribution::named("constant", time),
        ("Uniform", ends @ [_, _]) => Distribution::named("uniform", ends),
        ("Triangular", [least, greatest]) => {
            let middle = Fraction((&least.0 + &greatest.0) / Fraction::from(2).0);
            Distribution::named("triangular", &[least.clone(), middle, greatest.clone()])
        }
        ("Erlang", [rate, _]) if rate.0.is_zero() => Err("its rate is 0".to_owned()),
        ("Erlang", [rate, phases]) => {
            let mean = Fraction(Fraction::from(1).0 / &rate.0);
            Distribution::named("erlang", &[phases.clone(), mean])
        }
        _ => return Err(unknown()),
    };
    distribution.map_err(Error::invalid)
}

fn advise(error: Error) -> Error {
    advised(error, "`--ignore rates` reads the net without its rates")
}

fn advise_on_time(error: Error) -> Error {
    advised(error, "`--ignore time` reads the net without its delays")
}

fn advised(error: Error, advice: &str) -> Error {
    match error.kind() {
        ErrorKind::Unsupported => error.with_advice(advice),
        _ => error,
    }
}
