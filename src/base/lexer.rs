//! The lexer of every text that is read token by token. A [`Dialect`] says how a language spells.

use std::marker::PhantomData;
use std::ops::Range;

use super::{Error, Result};

const LINE_ENDS: [char; 2] = ['\n', '\r'];

/// How a language spells its tokens. Each function measures, in bytes, what `text` starts with.
pub(crate) trait Dialect: Copy {
    /// The symbols of two characters. Any other character that starts no token is a symbol alone.
    const PAIRS: &[&str] = &[];
    const QUOTES: Quotes = Quotes::Never;
    /// Whether the end of a line, or a comment with one in it, is a token.
    const HAS_LINES: bool = false;
    /// Whether a text that stops short is blamed after its last token, and not on it.
    const BLAMES_THE_END: bool = false;

    fn word(text: &str) -> usize;

    /// Fails for a comment that is never closed.
    fn comment(text: &str) -> Result<usize>;

    /// Tried before [`Self::word`].
    fn number(_text: &str) -> usize {
        0
    }
}

/// Where `"` makes one token of a name. Inside, a backslash protects the next character.
#[derive(PartialEq, Eq)]
pub(crate) enum Quotes {
    Never,
    WithinALine,
    AcrossLines,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Word,
    Quoted,
    Number,
    Symbol,
    LineEnd,
    /// The opening of a comment or a quote that is never closed.
    Unclosed,
    End,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Token<'a> {
    pub(crate) kind: Kind,
    pub(crate) text: &'a str,
    pub(crate) start: usize,
}

impl Token<'_> {
    pub(crate) fn span(&self) -> Range<usize> {
        self.start..self.start + self.text.len()
    }
}

/// The bytes at the start of `text` whose characters all `belong`.
pub(crate) fn run_of(text: &str, belong: impl Fn(char) -> bool) -> usize {
    text.find(|next| !belong(next)).unwrap_or(text.len())
}

/// The bytes of a comment from `opening` to the end of the line, or 0.
pub(crate) fn line_comment(text: &str, opening: &str) -> usize {
    match text.starts_with(opening) {
        true => text.find(LINE_ENDS).unwrap_or(text.len()),
        false => 0,
    }
}

/// The bytes of a `/* … */` comment, or 0.
pub(crate) fn block_comment(text: &str) -> Result<usize> {
    match text.strip_prefix("/*").map(|inside| inside.find("*/")) {
        None => Ok(0),
        Some(Some(inside)) => Ok(inside + "/**/".len()),
        Some(None) => Err(Error::syntax("this comment is never closed")),
    }
}

/// Refuses a token in which decoding replaced some bytes, as it may in a comment.
pub(crate) fn check_legible(token: &str) -> Result<()> {
    if token.is_ascii() || !token.contains(char::REPLACEMENT_CHARACTER) {
        return Ok(());
    }
    Err(Error::syntax(
        "the text is not valid UTF-8; save the file as UTF-8",
    ))
}

/// A place in a text, with the token that comes next. A copy can look further ahead.
#[derive(Clone, Copy)]
pub(crate) struct Lexer<'a, D> {
    text: &'a str,
    pub(crate) token: Token<'a>,
    /// Where the last thing taken starts and ends.
    last_start: usize,
    pub(crate) end: usize,
    dialect: PhantomData<D>,
}

impl<'a, D: Dialect> Lexer<'a, D> {
    pub(crate) fn new(text: &'a str) -> Self {
        Self {
            text,
            token: token_after::<D>(text, 0),
            last_start: 0,
            end: 0,
            dialect: PhantomData,
        }
    }

    pub(crate) fn text(&self) -> &'a str {
        self.text
    }

    /// The unread text, from the next token on.
    pub(crate) fn rest(&self) -> &'a str {
        &self.text[self.token.start..]
    }

    /// The word that comes next, which may be empty.
    pub(crate) fn word(&self) -> &'a str {
        match self.token.kind {
            Kind::Word => self.token.text,
            _ => "",
        }
    }

    /// Where the next token begins.
    pub(crate) fn start(&self) -> usize {
        self.token.start
    }

    /// Where the last thing taken is.
    pub(crate) fn last(&self) -> Range<usize> {
        self.last_start..self.end
    }

    /// From `start` to the end of the last thing taken.
    pub(crate) fn since(&self, start: usize) -> Range<usize> {
        start..self.end
    }

    /// Whether a line ends between the last thing taken and the next.
    pub(crate) fn at_new_line(&self) -> bool {
        self.text[self.end..self.token.start].contains(LINE_ENDS)
    }

    /// Takes `bytes` of [`Self::rest`], which can be more than one token.
    pub(crate) fn take(&mut self, bytes: usize) -> &'a str {
        (self.last_start, self.end) = (self.token.start, self.token.start + bytes);
        self.token = token_after::<D>(self.text, self.end);
        &self.text[self.last()]
    }

    /// Takes the next token, if there is one.
    pub(crate) fn advance(&mut self) -> Token<'a> {
        let taken = self.token;
        if taken.kind != Kind::End {
            self.take(taken.text.len());
        }
        taken
    }

    /// Passes over the ends of lines, which do not count as taken.
    pub(crate) fn skip_line_ends(&mut self) {
        while self.token.kind == Kind::LineEnd {
            self.token = token_after::<D>(self.text, self.token.span().end);
        }
    }

    /// Whether `text` comes next, and is not just the beginning of a token.
    pub(crate) fn sees(&self, text: &str) -> bool {
        self.token.text.len() <= text.len() && self.rest().starts_with(text)
    }

    /// Takes `text` if it comes next.
    pub(crate) fn eat(&mut self, text: &str) -> bool {
        let seen = self.sees(text);
        if seen {
            self.take(text.len());
        }
        seen
    }

    /// Takes the first of `texts` that comes next.
    pub(crate) fn eat_any(&mut self, texts: &[&str]) -> bool {
        texts.iter().any(|text| self.eat(text))
    }

    pub(crate) fn expect(&mut self, text: &str) -> Result<()> {
        match self.eat(text) {
            true => Ok(()),
            false => Err(self.expected(&format!("`{text}`"))),
        }
    }

    /// Fails if a comment or a quote opens here and is never closed. The error points nowhere yet.
    pub(crate) fn check_closed(&self) -> Result<()> {
        match (self.token.kind, self.token.text, D::QUOTES) {
            (Kind::Unclosed, "\"", Quotes::WithinALine) => Err(Error::syntax(
                "this quote is never closed: a name must end on its line",
            )),
            (Kind::Unclosed, "\"", _) => Err(Error::syntax("this quote is never closed")),
            (Kind::Unclosed, ..) => D::comment(self.rest()).map(drop),
            _ => Ok(()),
        }
    }

    /// The error that `what` should come next, and does not.
    pub(crate) fn expected(&self, what: &str) -> Error {
        let found = self.token.text;
        if self.token.kind != Kind::End {
            let fault = self.check_closed().and(check_legible(found)).err();
            let other = || Error::syntax(format!("expected {what}, found `{found:.60}`"));
            return self.blame_next(fault.unwrap_or_else(other));
        }
        let error = Error::syntax(format!("expected {what}, but the text ends"));
        match D::BLAMES_THE_END {
            true => self.locate(error, self.end..self.end),
            false => self.blame_last(error),
        }
    }

    pub(crate) fn locate(&self, error: Error, span: Range<usize>) -> Error {
        error.at(self.text, span)
    }

    pub(crate) fn blame_next(&self, error: Error) -> Error {
        self.locate(error, self.token.span())
    }

    pub(crate) fn blame_last(&self, error: Error) -> Error {
        self.locate(error, self.last())
    }
}

/// The token that follows the byte `from` of `text`.
fn token_after<D: Dialect>(text: &str, from: usize) -> Token<'_> {
    let is_blank =
        |next: char| next.is_whitespace() && !(D::HAS_LINES && LINE_ENDS.contains(&next));
    let mut rest = &text[from..];
    let (kind, length) = loop {
        rest = rest.trim_start_matches(is_blank);
        let Some(first) = rest.chars().next() else {
            let last_line = if D::HAS_LINES { text.trim_end() } else { text };
            return Token {
                kind: Kind::End,
                text: "",
                start: last_line.len(),
            };
        };
        match D::comment(rest) {
            // Files that were joined have byte order marks inside.
            Ok(0) if first == '\u{feff}' && D::word(rest) == 0 => rest = &rest[first.len_utf8()..],
            Ok(0) => break measure::<D>(rest, first),
            Ok(length) if D::HAS_LINES && rest[..length].contains(LINE_ENDS) => {
                break (Kind::LineEnd, length);
            }
            Ok(length) => rest = &rest[length..],
            Err(_) if rest.starts_with("/*") => break (Kind::Unclosed, 2),
            Err(_) => break (Kind::Unclosed, first.len_utf8()),
        }
    };
    Token {
        kind,
        text: &rest[..length],
        start: text.len() - rest.len(),
    }
}

/// The kind and the bytes of the token that `text` starts with, whose `first` character is no blank.
fn measure<D: Dialect>(text: &str, first: char) -> (Kind, usize) {
    if LINE_ENDS.contains(&first) {
        (Kind::LineEnd, 1)
    } else if first == '"' && D::QUOTES != Quotes::Never {
        quoted::<D>(text).map_or((Kind::Unclosed, 1), |length| (Kind::Quoted, length))
    } else if let length @ 1.. = D::number(text) {
        (Kind::Number, length)
    } else if let length @ 1.. = D::word(text) {
        (Kind::Word, length)
    } else {
        let pair = D::PAIRS.iter().find(|&pair| text.starts_with(pair));
        (
            Kind::Symbol,
            pair.map_or(first.len_utf8(), |pair| pair.len()),
        )
    }
}

fn quoted<D: Dialect>(text: &str) -> Option<usize> {
    let mut is_protected = true;
    for (offset, byte) in text.bytes().enumerate() {
        match byte {
            b'\n' | b'\r' if D::QUOTES == Quotes::WithinALine => break,
            b'"' if !is_protected => return Some(offset + 1),
            _ => is_protected = byte == b'\\' && !is_protected,
        }
    }
    None
}
