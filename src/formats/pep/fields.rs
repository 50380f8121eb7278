//! The lines of a PEP file, and the fields that a line is made of.

use winnow::ascii::{digit1, space0};
use winnow::combinator::{alt, delimited, opt, preceded};
use winnow::error::EmptyError;
use winnow::prelude::*;
use winnow::token::take_till;

use crate::net::Position;
use crate::{Error, Result};

pub(super) type Parsed<T> = winnow::Result<T, EmptyError>;

/// The letters of one kind of line that are known to change no firing.
#[derive(Clone, Copy)]
pub(super) struct Letters {
    /// Those that no value follows.
    flags: &'static str,
    valued: &'static str,
    /// Those that are read.
    used: &'static str,
}

impl Letters {
    pub(super) const PLACE: Self = Self {
        flags: "ex",
        valued: "nNaAmuZBzyRvstcT",
        used: "bMk",
    };
    pub(super) const TRANSITION: Self = Self {
        flags: "Sr",
        valued: "nNaAvuPghHRijstcT",
        used: "b",
    };
    /// `J` starts a list of bends, which have commas between them.
    pub(super) const ARC: Self = Self {
        flags: "",
        valued: "J,nNpqQvtc",
        used: "w",
    };
}

/// The fields of a line that matter for firing, naming and drawing.
#[derive(Clone, Copy, Default)]
pub(super) struct Fields<'a> {
    /// What arcs call the node. It may stand anywhere in the line.
    pub(super) number: Option<&'a str>,
    pub(super) name: Option<&'a str>,
    pub(super) meaning: Option<&'a str>,
    pub(super) tokens: Option<&'a str>,
    pub(super) capacity: Option<&'a str>,
    pub(super) weight: Option<&'a str>,
    pub(super) position: Option<&'a str>,
    /// The line from its first bend on.
    pub(super) bends: Option<&'a str>,
    /// A letter whose meaning is not known.
    pub(super) unknown: Option<char>,
}

impl<'a> Fields<'a> {
    /// These defaults, with a run of fields. Each is a letter, a value, or a letter with a value.
    pub(super) fn with(mut self, mut rest: &'a str, letters: Letters) -> Result<Self> {
        loop {
            rest = rest.trim_start();
            if rest.is_empty() {
                return Ok(self);
            }
            let is_letter =
                |&first: &char| first.is_ascii_alphabetic() || letters.valued.contains(first);
            let letter = rest.chars().next().filter(is_letter);
            rest = rest[letter.map_or(0, char::len_utf8)..].trim_start();
            if letter.is_some_and(|letter| letters.flags.contains(letter)) {
                continue;
            }
            if letter == Some('J') {
                self.bends = Some(rest);
            }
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
                (None, text) if is_text => self.name = self.name.or(text),
                (None, Some(position)) if position.contains('@') => self.position = Some(position),
                (None, number) if self.number.is_none() => self.number = number,
                (None, _) => {
                    return Err(Error::syntax("the line has two numbers without a letter"));
                }
                (Some(letter), _) if letters.valued.contains(letter) => {}
                (Some(letter), _) if !letters.used.contains(letter) => self.unknown = Some(letter),
                (Some('M'), number) => self.tokens = number.or(Some("")),
                (Some('k'), number) => self.capacity = number.or(Some("")),
                (Some('w'), number) => self.weight = number.or(Some("")),
                (Some(_), text) => self.meaning = text.filter(|_| is_text),
            }
        }
    }
}

/// The positions in a list such as `10@20,30@40`, which anything may follow.
pub(super) fn positions(text: Option<&str>) -> impl Iterator<Item = Position> {
    let list = text.and_then(|text| text.split(char::is_alphabetic).next());
    let pairs = list.into_iter().flat_map(|list| list.split(','));
    pairs.filter_map(|pair| {
        pair.split_once('@')
            .and_then(|(x, y)| Position::parse(x, y))
    })
}

/// A quotation, a number or a position.
fn value<'a>(rest: &mut &'a str) -> Parsed<&'a str> {
    let quoted = |quote: char| delimited(quote, take_till(0.., quote), quote);
    let integer = || (opt('-'), digit1);
    let position = (integer(), opt((space0, '@', space0, integer())));
    alt((quoted('"'), quoted('\''), position.take())).parse_next(rest)
}

pub(super) fn digits<'a>(rest: &mut &'a str) -> Parsed<&'a str> {
    preceded(space0, digit1).parse_next(rest)
}

/// Takes the next line that is not blank, without its comment.
///
/// With `long_quotations`, as free text has them, a line goes on until its quotation is closed.
pub(super) fn next_line<'a>(rest: &mut &'a str, long_quotations: bool) -> Option<&'a str> {
    while !rest.is_empty() {
        let mut quote = None;
        let end = rest.bytes().position(|byte| match (byte, quote) {
            (b'\n' | b'\r', _) => quote.is_none() || !long_quotations,
            (b'"' | b'\'', None) => quote.replace(byte).is_some(),
            (_, Some(opening)) => {
                quote = (byte != opening).then_some(opening);
                false
            }
            (_, None) => byte == b'%',
        });
        let (line, after) = rest.split_at(end.unwrap_or(rest.len()));
        *rest = after.split_once(['\n', '\r']).unwrap_or_default().1;
        if !line.trim().is_empty() {
            return Some(line.trim());
        }
    }
    None
}

/// Whether every quotation in the line is closed.
pub(super) fn is_closed(line: &str) -> bool {
    let step = |quote, character| match (quote, character) {
        (None, '"' | '\'') => Some(character),
        _ => quote.filter(|&opening| opening != character),
    };
    line.chars().fold(None, step).is_none()
}
