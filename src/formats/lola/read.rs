//! The parser of LoLA's format.

use super::{FAIRNESS, KEYWORDS, in_name};
use crate::base::Meter;
use crate::base::lexer::{Dialect, run_of};
use crate::formats::reader::{charge_arc, charge_node, parse_count};
use crate::formats::scanner::Scanner;
use crate::net::{ArcKind, Net, NetBuilder};
use crate::{Error, PlaceId, Result};

pub(in crate::formats) fn read(text: &str, meter: &Meter) -> Result<Net> {
    let scanner = Scanner::new(text, meter);
    let mut parser = Parser {
        scanner,
        builder: NetBuilder::new(),
    };
    parser.refuse_colours(&["SORT", "FUNCTION"])?;
    let places = parser.places()?;
    parser.marking(places)?;
    // Old files end with the question that was asked about them.
    while !parser.scanner.rest().is_empty()
        && !matches!(parser.scanner.word(), "FORMULA" | "ANALYSE")
    {
        parser.transition()?;
    }
    if parser
        .scanner
        .rest()
        .split(|character| !in_name(character))
        .any(|word| word == "CONSUME")
    {
        let error = Error::syntax("a transition follows this question, which must end the file");
        return Err(parser.scanner.blame_next(error));
    }
    parser.builder.build()
}

fn comment(text: &str) -> Result<usize> {
    let unclosed = || Error::syntax("this comment is never closed");
    if let Some(inside) = text.strip_prefix("/*") {
        return Ok(inside.find("*/").ok_or_else(unclosed)? + "/**/".len());
    }
    if !text.starts_with('{') {
        return Ok(0);
    }
    let line = &text[..text.find(['\n', '\r']).unwrap_or(text.len())];
    let Some(last) = line.rfind('}') else {
        return Ok(text.find('}').ok_or_else(unclosed)? + 1);
    };
    // LoLA 2 ends a comment at the last brace of its line, and LoLA 1 at the first.
    let mut gaps = line[..last]
        .split('}')
        .skip(1)
        .map(|piece| piece.split_once('{'));
    let is_several = gaps.clone().all(|gap| gap.is_some());
    match gaps.find_map(|gap| Some(gap?.0.trim()).filter(|gap| !gap.is_empty())) {
        Some(gap) if is_several => Err(Error::syntax(format!(
            "LoLA 2 takes `{gap:.40}`, between two comments in braces on one line, for a comment, and LoLA 1 does not; use `/* */`, or one comment a line"
        ))),
        _ => Ok(last + 1),
    }
}

#[derive(Clone, Copy)]
struct Lola;

impl Dialect for Lola {
    fn word(text: &str) -> usize {
        run_of(text, in_name)
    }

    fn comment(text: &str) -> Result<usize> {
        comment(text)
    }
}

struct Parser<'a> {
    scanner: Scanner<'a, Lola>,
    builder: NetBuilder,
}

impl<'a> Parser<'a> {
    fn refuse_colours(&self, signs: &[&str]) -> Result<()> {
        match self.scanner.word() {
            word if signs.contains(&word) => Err(self.coloured(&format!("`{word}`"))),
            _ => Ok(()),
        }
    }

    fn coloured(&self, what: &str) -> Error {
        let message = format!(
            "{what} belongs to a coloured net; unfold it into a place/transition net first"
        );
        self.scanner.blame_next(Error::unsupported(message))
    }

    fn name(&mut self) -> Result<&'a str> {
        let word = self.scanner.word();
        if word.is_empty() || KEYWORDS.contains(&word) {
            return Err(self.scanner.expected("a name"));
        }
        self.scanner.take(word.len())
    }

    /// The name of a new `kind` of node.
    fn new_name(&mut self, kind: &str, is_taken: fn(&NetBuilder, &str) -> bool) -> Result<&'a str> {
        let name = self.name()?;
        if is_taken(&self.builder, name) {
            return Err(self
                .scanner
                .blame_last(Error::invalid(format!("two {kind}s are called `{name}`"))));
        }
        charge_node(name, self.scanner.meter)?;
        Ok(name)
    }

    /// Items with commas between them, up to a semicolon.
    fn list(&mut self, mut item: impl FnMut(&mut Self) -> Result<()>) -> Result<()> {
        while !self.scanner.accept(";")? {
            item(self)?;
            if !self.scanner.accept(",")? && !self.scanner.rest().starts_with(';') {
                return Err(self.scanner.expected("`,` or `;`"));
            }
        }
        Ok(())
    }

    /// Reads the declarations up to `MARKING`, and gives their number.
    fn places(&mut self) -> Result<usize> {
        self.scanner.expect("PLACE")?;
        let mut places = 0;
        while !self.scanner.accept("MARKING")? {
            // `SAFE n` promises a bound that nothing enforces.
            if self.scanner.accept("SAFE")? && !self.scanner.accept(":")? {
                self.count()?;
                self.scanner.expect(":")?;
            }
            self.list(|parser| {
                let name =
                    parser.new_name("place", |builder, name| builder.find_place(name).is_some())?;
                if parser.scanner.rest().starts_with(':') {
                    return Err(parser.coloured("a place with a sort"));
                }
                parser.builder.place(name, 0);
                places += 1;
                Ok(())
            })?;
        }
        Ok(places)
    }

    fn marking(&mut self, places: usize) -> Result<()> {
        let mut totals = self.scanner.meter.filled(places, 0)?;
        self.list(|parser| {
            let (place, tokens) = parser.entry()?;
            parser.scanner.add(&mut totals[place.index()], tokens)?;
            parser.builder.tokens(place, totals[place.index()]);
            Ok(())
        })
    }

    fn transition(&mut self) -> Result<()> {
        self.scanner.expect("TRANSITION")?;
        let name = self.new_name("transition", |builder, name| {
            builder.find_transition(name).is_some()
        })?;
        let transition = self.builder.transition(name);
        if let Some(&(keyword, fairness)) = FAIRNESS
            .iter()
            .find(|(keyword, _)| *keyword == self.scanner.word())
        {
            self.scanner.expect(keyword)?;
            self.scanner.expect("FAIR")?;
            self.builder.fairness(transition, fairness);
        }
        self.refuse_colours(&["VAR", "GUARD"])?;
        for (keyword, kind) in [("CONSUME", ArcKind::Input), ("PRODUCE", ArcKind::Output)] {
            self.scanner.expect(keyword)?;
            self.list(|parser| {
                let (place, weight) = parser.entry()?;
                parser.builder.arc(kind, place, transition, weight);
                charge_arc(parser.scanner.meter)
            })?;
        }
        Ok(())
    }

    fn entry(&mut self) -> Result<(PlaceId, u64)> {
        let name = self.name()?;
        let unknown = || Error::invalid(format!("no place is called `{name}`"));
        let place = self
            .builder
            .find_place(name)
            .ok_or_else(|| self.scanner.blame_last(unknown()))?;
        Ok((
            place,
            if self.scanner.accept(":")? {
                self.count()?
            } else {
                1
            },
        ))
    }

    fn count(&mut self) -> Result<u64> {
        if self.scanner.word().is_empty() {
            return Err(self.scanner.expected("a count"));
        }
        parse_count(self.scanner.take_word()?).map_err(|error| self.scanner.blame_last(error))
    }
}
