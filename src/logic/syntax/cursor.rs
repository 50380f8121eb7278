//! The words, names and symbols that formulas and queries are spelled with.

use std::ops::Range;

use crate::{Error, Result};

/// Whether the character can be part of a name that is not quoted.
pub(super) fn is_word_char(c: char) -> bool {
    const SYMBOLS: &str = "¬∧∨→↔≤≥≠\u{feff}";
    c.is_alphanumeric()
        || "_.'$@".contains(c)
        || !(c.is_ascii() || c.is_whitespace() || SYMBOLS.contains(c))
}

/// A position in a text. It rests after the last thing read, and skips blanks before the next.
#[derive(Clone, Copy)]
pub(crate) struct Cursor<'a> {
    text: &'a str,
    end: usize,
}

impl<'a> Cursor<'a> {
    pub(crate) fn new(text: &'a str) -> Self {
        Self { text, end: 0 }
    }

    /// The unread text, without the white space and comments that lead it.
    pub(crate) fn rest(&self) -> &'a str {
        let mut rest = &self.text[self.end..];
        loop {
            rest = rest.trim_start_matches(|c: char| c.is_whitespace() || c == '\u{feff}');
            match rest.strip_prefix("/*").and_then(|it| it.split_once("*/")) {
                Some((_, after)) => rest = after,
                None => return rest,
            }
        }
    }

    /// Where the next thing begins.
    pub(crate) fn start(&self) -> usize {
        self.text.len() - self.rest().len()
    }

    /// From `start` to the end of the last thing read.
    pub(crate) fn since(&self, start: usize) -> Range<usize> {
        start..self.end
    }

    /// Whether a line ends between the last thing read and the next.
    pub(crate) fn at_new_line(&self) -> bool {
        self.text[self.end..self.start()].contains(['\n', '\r'])
    }

    pub(crate) fn take(&mut self, bytes: usize) -> &'a str {
        let start = self.start();
        self.end = start + bytes;
        &self.text[start..self.end]
    }

    /// The word that comes next, which may be empty.
    pub(crate) fn word(&self) -> &'a str {
        let rest = self.rest();
        let word = &rest[..rest.find(|c| !is_word_char(c)).unwrap_or(rest.len())];
        word.split_once("..").map_or(word, |(before, _)| before)
    }

    /// Whether `token`, a whole word or a symbol, comes next.
    pub(crate) fn sees(&self, token: &str) -> bool {
        if token.starts_with(char::is_alphabetic) {
            self.word() == token
        } else {
            self.rest().starts_with(token)
        }
    }

    pub(crate) fn eat(&mut self, token: &str) -> bool {
        let seen = self.sees(token);
        if seen {
            self.take(token.len());
        }
        seen
    }

    /// Reads the first of `tokens` that comes next.
    pub(crate) fn eat_any(&mut self, tokens: &[&str]) -> bool {
        tokens.iter().any(|token| self.eat(token))
    }

    pub(crate) fn expect(&mut self, token: &str) -> Result<()> {
        if self.eat(token) {
            return Ok(());
        }
        Err(self.expected(&format!("`{token}`")))
    }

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
                ',' if open > 0 => {}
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
        let Some(inside) = self.rest().strip_prefix('"') else {
            return Ok(None);
        };
        let (mut name, mut chars) = (String::new(), inside.char_indices().peekable());
        while let Some((at, c)) = chars.next() {
            match c {
                '"' => {
                    self.take(at + 2);
                    return Ok(Some(name));
                }
                '\\' => name.push(
                    chars
                        .next_if(|it| "\"\\".contains(it.1))
                        .map_or(c, |it| it.1),
                ),
                _ => name.push(c),
            }
        }
        let span = self.start()..self.text.len();
        Err(self.locate(Error::syntax("this quote is never closed"), span))
    }

    pub(crate) fn locate(&self, error: Error, span: Range<usize>) -> Error {
        error.at(self.text, span)
    }

    /// The error that `what` should come next, and does not.
    pub(crate) fn expected(&self, what: &str) -> Error {
        let (rest, start) = (self.rest(), self.start());
        if rest.is_empty() {
            let error = Error::syntax(format!("expected {what}, but the text ends"));
            return self.locate(error, self.end..self.end);
        }
        if rest.starts_with("/*") {
            let error = Error::syntax("this comment is never closed");
            return self.locate(error, start..start + 2);
        }
        let found = &rest[..rest.ceil_char_boundary(self.word().len().clamp(1, 60))];
        let error = Error::syntax(format!("expected {what}, found `{found}`"));
        self.locate(error, start..start + found.len())
    }
}
