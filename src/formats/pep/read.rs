//! The parser of PEP's format.

use foldhash::HashMap;
use winnow::ascii::{digit1, space0};
use winnow::combinator::{alt, delimited, opt, preceded};
use winnow::error::EmptyError;
use winnow::prelude::*;
use winnow::token::{one_of, take_till};

use crate::base::Meter;
use crate::formats::reader::{charge_arc, charge_node, parse_count};
use crate::net::{ArcKind, Net, NetBuilder};
use crate::{Error, PlaceId, Result, TransitionId};

type Parsed<T> = winnow::Result<T, EmptyError>;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Section {
    Header,
    Places,
    Transitions,
    Arcs(ArcKind),
    /// Blocks, phantom transitions with their arcs, and free text.
    Skipped,
}

/// The fields of a line that matter for firing and naming.
#[derive(Clone, Copy, Default)]
struct Fields<'a> {
    name: Option<&'a str>,
    meaning: Option<&'a str>,
    tokens: Option<&'a str>,
    capacity: Option<&'a str>,
    weight: Option<&'a str>,
}

struct ArcLine<'a> {
    kind: ArcKind,
    transition: u64,
    place: u64,
    weight: u64,
    line: &'a str,
}

/// The nodes of one kind by the numbers that arcs call them.
struct Numbering<Id> {
    ids: HashMap<u64, Id>,
    last: u64,
}

impl<Id: Copy> Numbering<Id> {
    fn new() -> Self {
        Self {
            ids: HashMap::default(),
            last: 0,
        }
    }

    /// The number that a line begins with, or else the one after that of the line before.
    fn next(&mut self, line: &mut &str, kind: &str) -> Result<u64> {
        let mut rest = *line;
        self.last = match digits(&mut rest) {
            Ok(written) if !rest.starts_with('@') => {
                *line = rest;
                natural(written)?
            }
            _ => self.last.saturating_add(1),
        };
        if self.ids.contains_key(&self.last) {
            return Err(Error::invalid(format!(
                "two {kind}s have the number {}",
                self.last
            )));
        }
        Ok(self.last)
    }

    fn get(&self, number: u64, kind: &str) -> Result<Id> {
        let missing = || {
            Error::invalid(format!(
                "the arc names {kind} {number}, which the net does not have"
            ))
        };
        self.ids.get(&number).copied().ok_or_else(missing)
    }
}

struct Reader<'a> {
    builder: NetBuilder,
    section: Section,
    place_defaults: Fields<'a>,
    arc_defaults: Fields<'a>,
    places: Numbering<PlaceId>,
    transitions: Numbering<TransitionId>,
    arcs: Vec<ArcLine<'a>>,
}

pub(crate) fn read(text: &str, meter: &Meter) -> Result<Net> {
    let at = |line: &str, error: Error| {
        let start = line.as_ptr().addr() - text.as_ptr().addr();
        error.at(text, start..start + line.len())
    };
    let mut lines = text
        .split(['\n', '\r'])
        .map(str::trim)
        .filter(|line| !line.is_empty() && !line.starts_with('%'));
    match lines.next() {
        Some("PEP") => {}
        first => {
            return Err(at(
                first.unwrap_or(text),
                Error::syntax("a PEP file begins with the line `PEP`"),
            ));
        }
    }
    let mut reader = Reader {
        builder: NetBuilder::new(),
        section: Section::Header,
        place_defaults: Fields::default(),
        arc_defaults: Fields::default(),
        places: Numbering::new(),
        transitions: Numbering::new(),
        arcs: Vec::new(),
    };
    for line in lines {
        match reader.section {
            Section::Places | Section::Transitions => charge_node(line, meter)?,
            Section::Arcs(_) => charge_arc(meter)?,
            _ => meter.tick()?,
        }
        reader.line(line).map_err(|error| at(line, error))?;
    }
    reader
        .arcs
        .sort_by_key(|arc| (arc.transition, arc.place, arc.kind));
    for same in reader
        .arcs
        .chunk_by(|a, b| (a.transition, a.place, a.kind) == (b.transition, b.place, b.kind))
    {
        let arc = &same[0];
        if let Some(other) = same.iter().find(|other| other.weight != arc.weight) {
            return Err(at(
                other.line,
                Error::invalid("this arc is listed twice, with different weights"),
            ));
        }
        let place = reader
            .places
            .get(arc.place, "place")
            .map_err(|error| at(arc.line, error))?;
        let transition = reader
            .transitions
            .get(arc.transition, "transition")
            .map_err(|error| at(arc.line, error))?;
        reader.builder.arc(arc.kind, place, transition, arc.weight);
    }
    reader.builder.build()
}

impl<'a> Reader<'a> {
    fn line(&mut self, line: &'a str) -> Result<()> {
        let (keyword, rest) = line.split_at(
            line.find(|c: char| !c.is_ascii_uppercase())
                .unwrap_or(line.len()),
        );
        self.section = match (keyword, self.section) {
            ("PL", _) if rest.is_empty() => Section::Places,
            ("TR", _) if rest.is_empty() => Section::Transitions,
            ("TP", _) if rest.is_empty() => Section::Arcs(ArcKind::Output),
            ("PT", _) if rest.is_empty() => Section::Arcs(ArcKind::Input),
            ("RA", _) if rest.is_empty() => Section::Arcs(ArcKind::Read),
            ("BL" | "PTR" | "PTP" | "PPT" | "TX", _) if rest.is_empty() => Section::Skipped,
            (_, Section::Header) => return self.header(line, keyword, rest),
            _ if rest.is_empty() && keyword.len() > 1 => {
                return Err(Error::unsupported(format!(
                    "the section `{keyword}` is unknown, and may affect firing"
                )));
            }
            (_, Section::Places) => return self.place(line),
            (_, Section::Transitions) => return self.transition(line),
            (_, Section::Arcs(kind)) => return self.arc(line, kind),
            (_, Section::Skipped) => return Ok(()),
        };
        Ok(())
    }

    fn header(&mut self, line: &str, keyword: &str, rest: &'a str) -> Result<()> {
        match (keyword, line) {
            ("DPL", _) => self.place_defaults = fields(rest, Fields::default())?,
            ("DPT", _) => self.arc_defaults = fields(rest, Fields::default())?,
            ("DTR" | "DBL", _) | (_, "PTNet" | "PetriBox" | "FORMAT_N" | "FORMAT_N2") => {}
            (_, "MNet" | "HLNet") => {
                return Err(Error::unsupported(
                    "high-level PEP nets have coloured tokens",
                ));
            }
            _ => {
                return Err(Error::syntax(
                    "expected `PTNet`, `PetriBox`, `FORMAT_N`, `FORMAT_N2`, a default line or a section such as `PL`",
                ));
            }
        }
        Ok(())
    }

    fn place(&mut self, mut line: &'a str) -> Result<()> {
        let number = self.places.next(&mut line, "place")?;
        let fields = fields(line, self.place_defaults)?;
        let (name, label) = naming(&fields, 'p', number, |name| {
            self.builder.find_place(name).is_some()
        });
        let place = self
            .builder
            .place(&name, fields.tokens.map_or(Ok(0), parse_count)?);
        self.places.ids.insert(number, place);
        if let Some(label) = label {
            self.builder.place_label(place, label);
        }
        if let Some(capacity) = fields
            .capacity
            .map(parse_count)
            .transpose()?
            .filter(|&capacity| capacity > 0)
        {
            self.builder.capacity(place, capacity);
        }
        Ok(())
    }

    fn transition(&mut self, mut line: &'a str) -> Result<()> {
        let number = self.transitions.next(&mut line, "transition")?;
        let fields = fields(line, Fields::default())?;
        let (name, label) = naming(&fields, 't', number, |name| {
            self.builder.find_transition(name).is_some()
        });
        let transition = self.builder.transition(&name);
        self.transitions.ids.insert(number, transition);
        if let Some(label) = label {
            self.builder.transition_label(transition, label);
        }
        Ok(())
    }

    fn arc(&mut self, line: &'a str, kind: ArcKind) -> Result<()> {
        let mut rest = line;
        let ends = (digits, preceded(space0, one_of(['<', '>'])), digits).parse_next(&mut rest);
        let (transition, place) = match (ends, kind) {
            (Ok((transition, '<', place)), ArcKind::Output | ArcKind::Read) => (transition, place),
            (Ok((place, '>', transition)), ArcKind::Input) => (transition, place),
            (_, ArcKind::Input) => {
                return Err(Error::syntax("expected `place>transition`, as in `3>1`"));
            }
            _ => return Err(Error::syntax("expected `transition<place`, as in `1<3`")),
        };
        let weight = fields(rest, self.arc_defaults)?
            .weight
            .map_or(Ok(1), parse_count)?;
        self.arcs.push(ArcLine {
            kind,
            transition: natural(transition)?,
            place: natural(place)?,
            weight,
            line,
        });
        Ok(())
    }
}

/// A name that is not `taken`, and a label. Names may repeat or be missing, since arcs use numbers.
fn naming<'a>(
    fields: &Fields<'a>,
    letter: char,
    number: u64,
    taken: impl Fn(&str) -> bool,
) -> (String, Option<&'a str>) {
    let written = fields.name.filter(|name| !name.is_empty());
    let mut name = written.map_or_else(|| format!("{letter}{number}"), str::to_owned);
    let mut label = fields.meaning.filter(|meaning| !meaning.is_empty());
    while taken(&name) {
        name = format!("{name}_{number}");
        label = label.or(written);
    }
    (name, label)
}

/// Reads a run of fields. Each is a letter, a value, or a letter with a value.
fn fields<'a>(mut rest: &'a str, mut fields: Fields<'a>) -> Result<Fields<'a>> {
    loop {
        rest = rest.trim_start();
        if rest.is_empty() || rest.starts_with('%') {
            return Ok(fields);
        }
        let letter = rest.chars().next().filter(char::is_ascii_alphabetic);
        rest = rest[letter.map_or(0, char::len_utf8)..].trim_start();
        let is_text = rest.starts_with(['"', '\'']);
        match (letter, opt(value).parse_next(&mut rest).unwrap_or(None)) {
            (_, None) if is_text => {
                return Err(Error::syntax("the quotation is not closed on its line"));
            }
            (None, None) => {
                return Err(Error::syntax(format!(
                    "expected a field, found `{rest:.20}`"
                )));
            }
            (None, text) if is_text => fields.name = fields.name.or(text),
            (Some('b'), text) if is_text => fields.meaning = text,
            (Some('M'), number) => fields.tokens = number.or(Some("")),
            (Some('k'), number) => fields.capacity = number.or(Some("")),
            (Some('w'), number) => fields.weight = number.or(Some("")),
            _ => {}
        }
    }
}

/// A quotation, a number or a position.
fn value<'a>(rest: &mut &'a str) -> Parsed<&'a str> {
    let quoted = |quote: char| delimited(quote, take_till(0.., quote), quote);
    let integer = || (opt('-'), digit1);
    alt((
        quoted('"'),
        quoted('\''),
        (integer(), opt(('@', integer()))).take(),
    ))
    .parse_next(rest)
}

fn digits<'a>(rest: &mut &'a str) -> Parsed<&'a str> {
    preceded(space0, digit1).parse_next(rest)
}

fn natural(written: &str) -> Result<u64> {
    written
        .parse()
        .map_err(|_| Error::invalid(format!("the number {written:.80} is out of range")))
}
