//! What the readers of TINA and LoLA files share.

use std::ops::Range;

use super::reader::count_too_large;
use crate::base::Meter;
use crate::net::MAX_TOKENS;
use crate::{Error, Result};

/// Gives the length of the comment that a text starts with, or 0.
pub(super) type CommentRule = fn(&str) -> Result<usize>;

/// Whether decoding replaced none of the text's bytes, as it may in a comment.
fn is_legible(text: &str) -> bool {
    text.is_ascii() || !text.contains(char::REPLACEMENT_CHARACTER)
}

/// Whether a name that is written with `character` reads back, on one line.
pub(super) fn is_writable(character: char) -> bool {
    !character.is_control() && character != char::REPLACEMENT_CHARACTER
}

fn illegible() -> Error {
    Error::syntax("the text is not valid UTF-8; save the file as UTF-8")
}

/// A cursor in a text that always rests at a token, or at the end.
pub(super) struct Scanner<'a> {
    text: &'a str,
    position: usize,
    /// The token that was taken last.
    last: Range<usize>,
    comment: CommentRule,
    in_word: fn(char) -> bool,
    pub(super) meter: &'a Meter,
}

impl<'a> Scanner<'a> {
    pub(super) fn new(
        text: &'a str,
        comment: CommentRule,
        in_word: fn(char) -> bool,
        meter: &'a Meter,
    ) -> Result<Self> {
        let mut scanner = Self {
            text,
            position: 0,
            last: 0..0,
            comment,
            in_word,
            meter,
        };
        scanner.take(0)?;
        Ok(scanner)
    }

    pub(super) fn rest(&self) -> &'a str {
        &self.text[self.position..]
    }

    /// The word at the cursor, which may be empty.
    pub(super) fn word(&self) -> &'a str {
        let rest = self.rest();
        &rest[..rest
            .find(|character| !(self.in_word)(character))
            .unwrap_or(rest.len())]
    }

    /// Takes a token of `length` bytes, and the white space and comments after it.
    pub(super) fn take(&mut self, length: usize) -> Result<&'a str> {
        self.last = self.position..self.position + length;
        if !is_legible(&self.rest()[..length]) {
            return Err(self.blame_last(illegible()));
        }
        let mut skipped = length;
        loop {
            self.meter.spend(1 + skipped / 32)?;
            self.position = self.text.len() - self.rest()[skipped..].trim_start().len();
            skipped = (self.comment)(self.rest()).map_err(|error| self.blame_next(error))?;
            if skipped == 0 {
                return Ok(&self.text[self.last.clone()]);
            }
        }
    }

    pub(super) fn take_word(&mut self) -> Result<&'a str> {
        self.take(self.word().len())
    }

    /// Takes `token`, a whole word or a symbol, if it is next.
    pub(super) fn accept(&mut self, token: &str) -> Result<bool> {
        let is_next = self.rest().starts_with(token) && self.word().len() <= token.len();
        if is_next {
            self.take(token.len())?;
        }
        Ok(is_next)
    }

    pub(super) fn expect(&mut self, token: &str) -> Result<()> {
        if self.accept(token)? {
            Ok(())
        } else {
            Err(self.expected(&format!("`{token}`")))
        }
    }

    pub(super) fn expected(&self, what: &str) -> Error {
        match self.next_token() {
            "" => self.blame_last(Error::syntax(format!("expected {what}, but the file ends"))),
            found if !is_legible(found) => self.blame_next(illegible()),
            found => self.blame_next(Error::syntax(format!(
                "expected {what}, but found `{found:.80}`"
            ))),
        }
    }

    fn next_token(&self) -> &'a str {
        match self.word() {
            "" => &self.rest()[..self.rest().ceil_char_boundary(1)],
            word => word,
        }
    }

    pub(super) fn blame_next(&self, error: Error) -> Error {
        error.at(
            self.text,
            self.position..self.position + self.next_token().len(),
        )
    }

    pub(super) fn blame_last(&self, error: Error) -> Error {
        error.at(self.text, self.last())
    }

    pub(super) fn last(&self) -> Range<usize> {
        self.last.clone()
    }

    /// Adds the `count` that was just read to `total`.
    pub(super) fn add(&self, total: &mut u64, count: u64) -> Result<()> {
        *total = total.saturating_add(count);
        if *total > MAX_TOKENS {
            Err(self.blame_last(count_too_large()))
        } else {
            Ok(())
        }
    }
}
