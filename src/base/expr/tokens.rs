//! The tokens of expressions and of the `.pn` language around them.

use std::borrow::Cow;
use std::ops::Range;

use crate::Result;
use crate::base::lexer::{Dialect, Kind, Quotes, Token, block_comment, line_comment, run_of};

/// The symbols of one character. Any other is refused as soon as it comes next.
pub(super) const SYMBOLS: &str = ",()[]{};+*/%?~-:=!<>";

#[derive(Clone, Copy)]
pub(crate) struct Expressions;

impl Dialect for Expressions {
    const PAIRS: &[&str] = &["->", ":=", "==", "!=", "<=", ">=", "&&", "||"];
    const QUOTES: Quotes = Quotes::WithinALine;
    const HAS_LINES: bool = true;

    fn word(text: &str) -> usize {
        let goes_on = |next| matches!(next, '\'' | '.') || unicode_ident::is_xid_continue(next);
        match text.starts_with(|first| first == '_' || unicode_ident::is_xid_start(first)) {
            true => run_of(text, goes_on),
            false => 0,
        }
    }

    fn comment(text: &str) -> Result<usize> {
        Ok(block_comment(text)?.max(line_comment(text, "//")))
    }

    fn number(text: &str) -> usize {
        number_length(text)
    }
}

/// The bytes of the number, such as `2`, `.5` or `1e-6`, that `text` starts with.
pub(crate) fn number_length(text: &str) -> usize {
    let digits = |text| run_of(text, |next| next.is_ascii_digit());
    let whole = digits(text);
    let plain = match text[whole..].strip_prefix('.').map(digits) {
        Some(decimals) if whole + decimals > 0 => whole + 1 + decimals,
        _ => whole,
    };
    let exponent = text[plain..].strip_prefix(['e', 'E']).filter(|_| plain > 0);
    match exponent.map(|signed| signed.strip_prefix(['+', '-']).unwrap_or(signed)) {
        Some(rest) if digits(rest) > 0 => text.len() - rest.len() + digits(rest),
        _ => plain,
    }
}

/// A fault in a text, with the bytes to point at.
#[derive(Clone, Debug)]
pub(crate) struct SyntaxError {
    pub(crate) span: Range<usize>,
    pub(crate) message: String,
}

pub(crate) type Parsed<T> = Result<T, SyntaxError>;

impl SyntaxError {
    pub(crate) fn new(span: Range<usize>, message: impl Into<String>) -> Self {
        let message = message.into();
        Self { span, message }
    }

    /// The same fault, said to be part of a transition.
    pub(crate) fn in_transition(self, name: &str) -> Self {
        Self::new(self.span, format!("transition `{name}`: {}", self.message))
    }

    pub(crate) fn located(self, text: &str) -> crate::Error {
        crate::Error::syntax(self.message).at(text, self.span)
    }
}

impl<'a> Token<'a> {
    pub(crate) fn is_name(&self) -> bool {
        matches!(self.kind, Kind::Word | Kind::Quoted)
    }

    /// The name that a word or a quoted string stands for.
    pub(crate) fn name(&self) -> Cow<'a, str> {
        if self.kind != Kind::Quoted {
            return self.text.into();
        }
        let mut characters = self.text[1..self.text.len() - 1].chars();
        let mut name = String::new();
        while let Some(character) = characters.next() {
            name.push(match character {
                '\\' => match characters.next() {
                    Some('n') => '\n',
                    Some('r') => '\r',
                    escaped => escaped.unwrap_or('\\'),
                },
                plain => plain,
            });
        }
        name.into()
    }

    pub(crate) fn describe(&self) -> String {
        match self.kind {
            Kind::LineEnd => "the end of the line".into(),
            Kind::End => "the end of the text".into(),
            _ => format!("`{:.40}`", self.text),
        }
    }
}

/// The words that a name must be quoted to differ from.
const KEYWORDS: [&str; 23] = [
    "and", "array", "as", "capacity", "do", "else", "false", "for", "if", "net", "not", "or",
    "place", "set", "to", "true", "var", "when", "while", "min", "max", "final", "silent",
];

/// Spells `name` so that it is read back as one name.
pub(crate) fn quote(name: &str) -> Cow<'_, str> {
    if Expressions::word(name) == name.len().max(1) && !KEYWORDS.contains(&name) {
        return name.into();
    }
    let escaped = name.replace('\\', "\\\\").replace('"', "\\\"");
    format!("\"{}\"", escaped.replace('\n', "\\n").replace('\r', "\\r")).into()
}
