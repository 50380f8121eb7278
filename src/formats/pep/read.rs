//! The parser of PEP's format.

use foldhash::HashMap;
use winnow::Parser as _;
use winnow::ascii::space0;
use winnow::combinator::preceded;
use winnow::token::one_of;

use super::NODE_SIZE;
use super::fields::{Fields, Letters, digits, is_closed, next_line, positions};
use crate::base::Meter;
use crate::formats::Reader;
use crate::formats::reader::{charge, charge_node, parse_count};
use crate::net::room::ARC_BYTES;
use crate::net::{ArcKind, Net, NetBuilder, Placement, Spot};
use crate::{Error, PlaceId, Result, TransitionId};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Section {
    Header,
    Places,
    Transitions,
    Arcs(ArcKind),
    /// Blocks, phantom transitions with their arcs, and free text.
    Skipped,
}

struct ArcLine<'a> {
    kind: ArcKind,
    transition: u64,
    place: u64,
    weight: u64,
    bends: Option<&'a str>,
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

    /// The number that a line gives, or else the one after that of the line before.
    fn next(&mut self, written: Option<&str>, kind: &str) -> Result<u64> {
        self.last = written.map_or(Ok(self.last.saturating_add(1)), natural)?;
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

struct Parser<'a> {
    builder: NetBuilder,
    /// Present if it is wanted.
    placement: Option<Placement>,
    section: Section,
    place_defaults: Fields<'a>,
    arc_defaults: Fields<'a>,
    places: Numbering<PlaceId>,
    transitions: Numbering<TransitionId>,
    arcs: Vec<ArcLine<'a>>,
}

pub(crate) fn read(text: &str, options: &Reader, meter: &Meter) -> Result<Net> {
    let at = |line: &str, error: Error| {
        let start = line.as_ptr().addr() - text.as_ptr().addr();
        error.at(text, start..start + line.len())
    };
    let mut rest = text;
    match next_line(&mut rest, false) {
        Some("PEP") => {}
        first => {
            return Err(at(
                first.unwrap_or(text),
                Error::syntax("a PEP file begins with the line `PEP`"),
            ));
        }
    }
    let mut parser = Parser {
        builder: NetBuilder::new(),
        placement: options.keeps_placement.then(Placement::new),
        section: Section::Header,
        place_defaults: Fields::default(),
        arc_defaults: Fields::default(),
        places: Numbering::new(),
        transitions: Numbering::new(),
        arcs: Vec::new(),
    };
    while let Some(line) = next_line(&mut rest, parser.section == Section::Skipped) {
        match parser.section {
            Section::Places | Section::Transitions => charge_node(line, meter)?,
            Section::Arcs(_) => charge(size_of::<ArcLine>() + ARC_BYTES, meter)?,
            _ => meter.tick()?,
        }
        parser.line(line).map_err(|error| at(line, error))?;
    }
    parser
        .arcs
        .sort_by_key(|arc| (arc.transition, arc.place, arc.kind));
    for same in parser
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
        let place = parser
            .places
            .get(arc.place, "place")
            .map_err(|error| at(arc.line, error))?;
        let transition = parser
            .transitions
            .get(arc.transition, "transition")
            .map_err(|error| at(arc.line, error))?;
        parser.builder.arc(arc.kind, place, transition, arc.weight);
        if let Some(placement) = &mut parser.placement {
            placement.set_bends(arc.kind, place, transition, positions(arc.bends).collect());
        }
    }
    let net = parser.builder.build()?;
    let Some(mut placement) = parser.placement else {
        return Ok(net);
    };
    placement.set_node_size(NODE_SIZE);
    net.with_found_placement(placement)
}

impl<'a> Parser<'a> {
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
            // As in PEP, two capitals start a section. Anything after its name might be meant as an entry.
            ("PL" | "TR" | "TP" | "PT" | "RA" | "BL" | "PTR" | "PTP" | "PPT" | "TX", _) => {
                return Err(Error::syntax(format!(
                    "expected only a comment after the section name `{keyword}`"
                )));
            }
            (_, section)
                if keyword.len() > 1 && (rest.is_empty() || section == Section::Skipped) =>
            {
                return Err(Error::unsupported(format!(
                    "the section `{keyword}` is unknown, and may affect firing"
                )));
            }
            (_, Section::Places) => return self.place(line),
            (_, Section::Transitions) => return self.transition(line),
            (_, Section::Arcs(kind)) => return self.arc(line, kind),
            (_, Section::Skipped) if is_closed(line) => return Ok(()),
            (_, Section::Skipped) => return Err(Error::syntax("the quotation is never closed")),
        };
        Ok(())
    }

    fn header(&mut self, line: &str, keyword: &str, rest: &'a str) -> Result<()> {
        match (keyword, line) {
            ("DPL", _) => self.place_defaults = Fields::default().with(rest, Letters::PLACE)?,
            ("DPT", _) => self.arc_defaults = Fields::default().with(rest, Letters::ARC)?,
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

    fn note_unknown(&mut self, fields: &Fields<'_>, owner: &str) {
        if let Some(letter) = fields.unknown {
            self.builder
                .skipped(&format!("the field `{letter}` of {owner}"));
        }
    }

    fn place(&mut self, line: &'a str) -> Result<()> {
        let fields = self.place_defaults.with(line, Letters::PLACE)?;
        let number = self.places.next(fields.number, "place")?;
        self.note_unknown(&fields, "a place");
        let (name, label) = naming(&fields, 'p', number, |name| {
            self.builder.find_place(name).is_some()
        });
        let place = self
            .builder
            .place(&name, fields.tokens.map_or(Ok(0), parse_count)?);
        self.places.ids.insert(number, place);
        if let Some(placement) = &mut self.placement
            && let Some(at) = positions(fields.position).next()
        {
            placement.set_place(place, Spot::at(at));
        }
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

    fn transition(&mut self, line: &'a str) -> Result<()> {
        let fields = Fields::default().with(line, Letters::TRANSITION)?;
        let number = self.transitions.next(fields.number, "transition")?;
        self.note_unknown(&fields, "a transition");
        let (name, label) = naming(&fields, 't', number, |name| {
            self.builder.find_transition(name).is_some()
        });
        let transition = self.builder.transition(&name);
        self.transitions.ids.insert(number, transition);
        if let Some(placement) = &mut self.placement
            && let Some(at) = positions(fields.position).next()
        {
            placement.set_transition(transition, Spot::at(at));
        }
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
        let fields = self.arc_defaults.with(rest, Letters::ARC)?;
        if let Some(number) = fields.number {
            return Err(Error::syntax(format!(
                "the number {number:.20} has no letter; a weight is written `w2`"
            )));
        }
        self.note_unknown(&fields, "an arc");
        let weight = fields.weight.map_or(Ok(1), parse_count)?;
        self.arcs.push(ArcLine {
            kind,
            transition: natural(transition)?,
            place: natural(place)?,
            weight,
            bends: fields.bends,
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

fn natural(written: &str) -> Result<u64> {
    written
        .parse()
        .map_err(|_| Error::invalid(format!("the number {written:.80} is out of range")))
}
