//! The tokens of expressions and of the `.pn` language around them.

use std::borrow::Cow;
use std::ops::Range;

use winnow::Parser;
use winnow::ascii::{digit0, digit1};
use winnow::combinator::{alt, delimited, opt, repeat};
use winnow::error::EmptyError;
use winnow::token::{any, none_of, one_of, take_till, take_until, take_while};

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

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Word,
    Quoted,
    Number,
    Symbol,
    LineEnd,
    End,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Token<'a> {
    pub(crate) kind: Kind,
    pub(crate) text: &'a str,
    pub(crate) start: usize,
}

impl<'a> Token<'a> {
    pub(crate) fn span(&self) -> Range<usize> {
        self.start..self.start + self.text.len()
    }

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
    if word.parse(name).is_ok() && !KEYWORDS.contains(&name) {
        return name.into();
    }
    let escaped = name.replace('\\', "\\\\").replace('"', "\\\"");
    format!("\"{}\"", escaped.replace('\n', "\\n").replace('\r', "\\r")).into()
}

/// The token that follows the byte offset `from`.
pub(super) fn token_after(text: &str, from: usize) -> Parsed<Token<'_>> {
    let mut rest = &text[from..];
    loop {
        let start = text.len() - rest.len();
        let Some(first) = rest.chars().next() else {
            let (kind, start) = (Kind::End, text.trim_end().len());
            return Ok(Token {
                kind,
                text: "",
                start,
            });
        };
        let fault = |message: &str| SyntaxError::new(start..start + first.len_utf8(), message);
        let kind = match first {
            '\n' | '\r' => any.value(Some(Kind::LineEnd)).parse_next(&mut rest),
            '/' if rest.starts_with("/*") || rest.starts_with("//") => {
                let comment = comment(&mut rest).map_err(|_| fault("this comment never ends"))?;
                Ok(comment.contains(['\n', '\r']).then_some(Kind::LineEnd))
            }
            '"' => {
                quoted(&mut rest)
                    .map_err(|_| fault("this quoted name does not end on its line"))?;
                Ok(Some(Kind::Quoted))
            }
            _ if first.is_whitespace() || first == '\u{feff}' => {
                any.value(None).parse_next(&mut rest)
            }
            _ => alt((
                word.value(Some(Kind::Word)),
                number.value(Some(Kind::Number)),
                symbol.value(Some(Kind::Symbol)),
            ))
            .parse_next(&mut rest),
        };
        let kind = kind.map_err(|_| fault(&format!("unexpected character {first:?}")))?;
        if let Some(kind) = kind {
            let text = &text[start..text.len() - rest.len()];
            return Ok(Token { kind, text, start });
        }
    }
}

type Lexed<'a> = Result<&'a str, EmptyError>;

fn word<'a>(input: &mut &'a str) -> Lexed<'a> {
    let first = one_of(|c| c == '_' || unicode_ident::is_xid_start(c));
    let rest = take_while(0.., |c| {
        c == '\'' || c == '.' || unicode_ident::is_xid_continue(c)
    });
    (first, rest).take().parse_next(input)
}

fn number<'a>(input: &mut &'a str) -> Lexed<'a> {
    alt(((digit1, opt(('.', digit0))).take(), ('.', digit1).take())).parse_next(input)
}

fn symbol<'a>(input: &mut &'a str) -> Lexed<'a> {
    let pair = alt(("->", ":=", "==", "!=", "<=", ">=", "&&", "||"));
    alt((
        one_of(|c| ",()[]{};+*/%?~".contains(c)).take(),
        pair,
        one_of(|c| "-:=!<>".contains(c)).take(),
    ))
    .parse_next(input)
}

fn comment<'a>(input: &mut &'a str) -> Lexed<'a> {
    let block = delimited("/*", take_until(0.., "*/"), "*/");
    alt((
        block,
        take_till(0.., ['\n', '\r']).verify(|line: &str| line.starts_with("//")),
    ))
    .parse_next(input)
}

fn quoted<'a>(input: &mut &'a str) -> Lexed<'a> {
    let escape = ('\\', none_of(['\n', '\r'])).void();
    let plain = none_of(['"', '\\', '\n', '\r']).void();
    let body = repeat::<_, _, (), _, _>(0.., alt((plain, escape)));
    ('"', body, '"').take().parse_next(input)
}
