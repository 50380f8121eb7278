//! The parser of TINA's format.

use std::borrow::Cow;
use std::ops::Range;

use super::{ESCAPED, KEYWORDS, in_bare_name};
use crate::base::Meter;
use crate::base::lexer::{Dialect, line_comment, run_of};
use crate::formats::Reader;
use crate::formats::reader::{charge, charge_arc, charge_node, count_too_large, parse_count};
use crate::formats::scanner::Scanner;
use crate::net::room::ARC_BYTES;
use crate::net::{ArcKind, Aspect, MAX_TOKENS, Net, NetBuilder};
use crate::{Error, PlaceId, Result, TransitionId};

/// Each stands for a thousand times the one before it.
const MULTIPLIERS: [char; 6] = ['K', 'M', 'G', 'T', 'P', 'E'];

pub(in crate::formats) fn read(text: &str, options: &Reader, meter: &Meter) -> Result<Net> {
    let mut parser = Parser {
        scanner: Scanner::new(text, meter),
        options,
        builder: NetBuilder::new(),
        marking: Vec::new(),
        early_labels: Vec::new(),
        last_priority: None,
    };
    while !parser.scanner.rest().is_empty() {
        parser.declaration()?;
    }
    for (node, label, span) in std::mem::take(&mut parser.early_labels) {
        if !parser.label_node(&node, &label) {
            return Err(Error::invalid(format!("no node is called `{node}`")).at(text, span));
        }
    }
    parser
        .builder
        .build()
        .map_err(|error| match parser.last_priority {
            Some(span) if error.place().is_none() => error.at(text, span),
            _ => error,
        })
}

#[derive(Clone, Copy)]
struct Tina;

impl Dialect for Tina {
    fn word(text: &str) -> usize {
        run_of(text, in_bare_name)
    }

    fn comment(text: &str) -> Result<usize> {
        Ok(line_comment(text, "#"))
    }
}

struct Parser<'a> {
    scanner: Scanner<'a, Tina>,
    options: &'a Reader,
    builder: NetBuilder,
    marking: Vec<u64>,
    /// The `lb` declarations that came before their nodes.
    early_labels: Vec<(Cow<'a, str>, Cow<'a, str>, Range<usize>)>,
    /// Where the last `pr` is.
    last_priority: Option<Range<usize>>,
}

/// The node at one end of all the arcs of a declaration.
#[derive(Clone, Copy)]
enum Owner {
    Place(PlaceId),
    Transition(TransitionId),
}

impl<'a> Parser<'a> {
    fn declaration(&mut self) -> Result<()> {
        if !KEYWORDS.contains(&self.scanner.word()) {
            return Err(self
                .scanner
                .expected("a TINA declaration (`net`, `tr`, `pl`, `lb`, `pr` or `nt`)"));
        }
        match self.scanner.take_word()? {
            "tr" => self.transition_declaration(),
            "pl" => self.place_declaration(),
            "lb" => self.label_declaration(),
            "pr" => self.priority_declaration(),
            "nt" => (0..3).try_for_each(|_| self.name().map(drop)),
            _ => self.name().map(|name| {
                self.builder.name(&name);
            }),
        }
    }

    fn transition_declaration(&mut self) -> Result<()> {
        let transition = self.transition()?;
        if let Some(label) = self.label()? {
            self.builder.transition_label(transition, &label);
        }
        if self.scanner.rest().starts_with(['[', ']']) {
            self.interval()?;
        }
        self.arcs(Owner::Transition(transition))
    }

    fn place_declaration(&mut self) -> Result<()> {
        let place = self.place()?;
        if let Some(label) = self.label()? {
            self.builder.place_label(place, &label);
        }
        if self.scanner.accept("(")? {
            let tokens = self.count()?;
            self.scanner.add(&mut self.marking[place.index()], tokens)?;
            self.builder.tokens(place, self.marking[place.index()]);
            self.scanner.expect(")")?;
        }
        self.arcs(Owner::Place(place))
    }

    fn label_declaration(&mut self) -> Result<()> {
        let node = self.name()?;
        let span = self.scanner.last();
        let label = self.name()?;
        if !self.label_node(&node, &label) {
            self.scanner
                .meter
                .push(&mut self.early_labels, (node, label, span))?;
        }
        Ok(())
    }

    /// Whether there was a node to label.
    fn label_node(&mut self, name: &str, label: &str) -> bool {
        let (place, transition) = (
            self.builder.find_place(name),
            self.builder.find_transition(name),
        );
        if let Some(place) = place {
            self.builder.place_label(place, label);
        }
        if let Some(transition) = transition {
            self.builder.transition_label(transition, label);
        }
        place.is_some() || transition.is_some()
    }

    fn priority_declaration(&mut self) -> Result<()> {
        let (start, mut highs) = (self.scanner.last(), self.transitions()?);
        let is_mirrored = self.scanner.accept("<")?;
        if !is_mirrored && !self.scanner.accept(">")? {
            return Err(self.scanner.expected("`<` or `>`"));
        }
        let mut lows = self.transitions()?;
        if is_mirrored {
            std::mem::swap(&mut highs, &mut lows);
        }
        if self.options.ignored.contains(&Aspect::Priorities) {
            self.builder.dropped(Aspect::Priorities);
            return Ok(());
        }
        let outcome = self.builder.priorities_over(&highs, &lows);
        outcome.map_err(|error| self.scanner.locate(error, start.clone()))?;
        self.last_priority = Some(start);
        Ok(charge(
            ARC_BYTES * highs.len() * lows.len(),
            self.scanner.meter,
        )?)
    }

    fn transitions(&mut self) -> Result<Vec<TransitionId>> {
        let mut transitions = vec![self.transition()?];
        while self.is_at_name() {
            transitions.push(self.transition()?);
        }
        Ok(transitions)
    }

    fn interval(&mut self) -> Result<()> {
        let opening = self.scanner.take(1)?;
        let earliest = self.count()?;
        self.scanner.expect(",")?;
        let is_endless = self.scanner.accept("w")?;
        if !is_endless {
            self.count()?;
        }
        if (opening, earliest, is_endless) != ("[", 0, true) {
            self.drop_or_refuse(Aspect::Time, "a time interval other than `[0,w[`")?;
        }
        if !self.scanner.accept("]")? {
            self.scanner.expect("[")?;
        }
        Ok(())
    }

    fn arcs(&mut self, owner: Owner) -> Result<()> {
        if !self.is_at_name() && !self.scanner.rest().starts_with("->") {
            return Ok(());
        }
        let (before, after) = match owner {
            Owner::Transition(_) => (ArcKind::Input, ArcKind::Output),
            Owner::Place(_) => (ArcKind::Output, ArcKind::Input),
        };
        while self.is_at_name() {
            self.arc(owner, before)?;
        }
        self.scanner.expect("->")?;
        while self.is_at_name() {
            self.arc(owner, after)?;
        }
        Ok(())
    }

    fn arc(&mut self, owner: Owner, flow: ArcKind) -> Result<()> {
        let (place, transition) = match owner {
            Owner::Place(place) => (place, self.transition()?),
            Owner::Transition(transition) => (self.place()?, transition),
        };
        let (kind, weight) = if self.scanner.accept("*")? {
            (flow, self.count()?)
        } else if !self.scanner.rest().starts_with(['?', '!']) {
            (flow, 1)
        } else if flow == ArcKind::Output {
            let error = Error::syntax("only an arc from a place to a transition can be a test");
            return Err(self.scanner.blame_next(error));
        } else if self.scanner.accept("?-")? {
            (ArcKind::Inhibitor, self.count()?)
        } else if self.scanner.accept("?")? {
            (ArcKind::Read, self.count()?)
        } else {
            self.scanner.take(1)?;
            self.drop_or_refuse(Aspect::Time, "a stopwatch arc")?;
            self.scanner.accept("-")?;
            return self.count().map(drop);
        };
        self.builder.arc(kind, place, transition, weight);
        charge_arc(self.scanner.meter)
    }

    fn place(&mut self) -> Result<PlaceId> {
        let name = self.name()?;
        if let Some(place) = self.builder.find_place(&name) {
            return Ok(place);
        }
        charge_node(&name, self.scanner.meter)?;
        self.marking.push(0);
        Ok(self.builder.place(&name, 0))
    }

    fn transition(&mut self) -> Result<TransitionId> {
        let name = self.name()?;
        if let Some(transition) = self.builder.find_transition(&name) {
            return Ok(transition);
        }
        charge_node(&name, self.scanner.meter)?;
        Ok(self.builder.transition(&name))
    }

    fn label(&mut self) -> Result<Option<Cow<'a, str>>> {
        let label = self.scanner.accept(":")?.then(|| self.name()).transpose()?;
        Ok(label.filter(|label| !label.is_empty()))
    }

    fn is_at_name(&self) -> bool {
        match self.scanner.word() {
            "" => self.scanner.rest().starts_with('{'),
            word => !KEYWORDS.contains(&word),
        }
    }

    fn name(&mut self) -> Result<Cow<'a, str>> {
        if !self.is_at_name() {
            return Err(self.scanner.expected(
                "a name (in braces, if it is a keyword or has other than letters and digits)",
            ));
        }
        let Some(inside) = self.scanner.rest().strip_prefix('{') else {
            return self.scanner.take_word().map(Cow::Borrowed);
        };
        let (mut name, mut characters) = (String::new(), inside.char_indices().peekable());
        while let Some((at, character)) = characters.next() {
            match character {
                '}' => return self.scanner.take(at + "{}".len()).map(|_| name.into()),
                '{' => break,
                '\\' => name.push(
                    characters
                        .next_if(|(_, next)| ESCAPED.contains(next))
                        .map_or('\\', |(_, next)| next),
                ),
                '\r' if inside[at..].starts_with("\r\n") => {}
                _ => name.push(character),
            }
        }
        Err(self
            .scanner
            .blame_next(Error::syntax("this brace is never closed")))
    }

    fn count(&mut self) -> Result<u64> {
        if self.scanner.word().is_empty() {
            return Err(self.scanner.expected("a count"));
        }
        let word = self.scanner.take_word()?;
        let scaled = MULTIPLIERS
            .iter()
            .zip(1..)
            .find_map(|(&letter, power)| Some((word.strip_suffix(letter)?, 1000u64.pow(power))));
        let (digits, scale) = scaled.unwrap_or((word, 1));
        let count = parse_count(digits).and_then(|count| {
            count
                .checked_mul(scale)
                .filter(|&count| count <= MAX_TOKENS)
                .ok_or_else(count_too_large)
        });
        count.map_err(|error| self.scanner.blame_last(error))
    }

    fn drop_or_refuse(&mut self, aspect: Aspect, what: &str) -> Result<()> {
        let outcome = self.options.drop_or_refuse(aspect, what, &mut self.builder);
        outcome.map_err(|error| self.scanner.blame_last(error))
    }
}
