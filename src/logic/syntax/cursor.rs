//! The words, names and symbols that formulas and queries are spelled with.

use crate::Result;
use crate::base::lexer::{Dialect, Kind, Lexer, Quotes, block_comment};

/// Whether the character can be part of a name that is not quoted.
pub(super) fn is_word_char(c: char) -> bool {
    const SYMBOLS: &str = "¬∧∨→↔≤≥≠\u{feff}";
    c.is_alphanumeric()
        || "_.'$@".contains(c)
        || !(c.is_ascii() || c.is_whitespace() || SYMBOLS.contains(c))
}

/// Each symbol is one character, since what `<-` or `<>` is depends on where it stands.
#[derive(Clone, Copy)]
pub(crate) struct Formulas;

impl Dialect for Formulas {
    const QUOTES: Quotes = Quotes::AcrossLines;
    const BLAMES_THE_END: bool = true;

    fn word(text: &str) -> usize {
        // `1..n` is a range. Stopping at its dots keeps a long chain of them linear.
        let ends =
            |&(at, next): &(usize, char)| !is_word_char(next) || text[at..].starts_with("..");
        text.char_indices()
            .find(ends)
            .map_or(text.len(), |(at, _)| at)
    }

    fn comment(text: &str) -> Result<usize> {
        block_comment(text)
    }
}

pub(crate) type Cursor<'a> = Lexer<'a, Formulas>;

impl<'a> Cursor<'a> {
    /// The longest `known` name that comes next and goes on past its first word, such as `a-b` or
    /// `p[1]`. No name is longer than `longest`.
    pub(crate) fn compound(&self, longest: usize, known: impl Fn(&str) -> bool) -> Option<&'a str> {
        let (rest, first) = (self.rest(), self.word().len());
        let (mut found, mut open) = (None, 0usize);
        for (at, c) in rest.char_indices().take_while(|&(at, _)| at < longest) {
            let after = &rest[at + c.len_utf8()..];
            match c {
                '[' if at > 0 => open += 1,
                ']' if open > 0 => open -= 1,
                ',' | '=' | '(' | ')' if open > 0 => {}
                '-' | '#' if at > 0 && !after.starts_with('>') => {}
                _ if is_word_char(c) => {}
                _ => break,
            }
            let name = &rest[..rest.len() - after.len()];
            if open == 0 && name.len() > first && !after.starts_with(is_word_char) && known(name) {
                found = Some(name);
            }
        }
        found
    }

    /// Reads a name in double quotes, if one comes next. A backslash escapes `"` and itself.
    pub(crate) fn quoted(&mut self) -> Result<Option<String>> {
        match self.token.kind {
            Kind::Quoted => {}
            _ if self.sees("\"") => return Err(self.expected("a name")),
            _ => return Ok(None),
        }
        let quoted = self.advance().text;
        let mut characters = quoted[1..quoted.len() - 1].chars().peekable();
        let mut name = String::new();
        while let Some(character) = characters.next() {
            let escaped = characters.next_if(|next| character == '\\' && "\"\\".contains(*next));
            name.push(escaped.unwrap_or(character));
        }
        Ok(Some(name))
    }
}
