//! What the readers of TINA and LoLA files share.

use std::ops::Deref;

use super::reader::count_too_large;
use crate::Result;
use crate::base::Meter;
use crate::base::lexer::{Dialect, Lexer, check_legible};
use crate::net::MAX_TOKENS;

/// Whether a name that is written with `character` reads back, on one line.
pub(super) fn is_writable(character: char) -> bool {
    !character.is_control() && character != char::REPLACEMENT_CHARACTER
}

/// A lexer that pays for what it reads, and takes nothing that was not valid UTF-8.
pub(super) struct Scanner<'a, D> {
    lexer: Lexer<'a, D>,
    pub(super) meter: &'a Meter,
}

impl<'a, D> Deref for Scanner<'a, D> {
    type Target = Lexer<'a, D>;

    fn deref(&self) -> &Self::Target {
        &self.lexer
    }
}

impl<'a, D: Dialect> Scanner<'a, D> {
    pub(super) fn new(text: &'a str, meter: &'a Meter) -> Self {
        let lexer = Lexer::new(text);
        Self { lexer, meter }
    }

    pub(super) fn take(&mut self, bytes: usize) -> Result<&'a str> {
        let taken = self.lexer.take(bytes);
        check_legible(taken).map_err(|error| self.blame_last(error))?;
        self.check_closed()
            .map_err(|error| self.blame_next(error))?;
        self.meter
            .spend(1 + (self.start() - self.last().start) / 32)?;
        Ok(taken)
    }

    pub(super) fn take_word(&mut self) -> Result<&'a str> {
        self.take(self.word().len())
    }

    /// Takes `token`, a whole word or a symbol, if it is next.
    pub(super) fn accept(&mut self, token: &str) -> Result<bool> {
        Ok(self.sees(token) && self.take(token.len()).map(|_| true)?)
    }

    pub(super) fn expect(&mut self, token: &str) -> Result<()> {
        match self.accept(token)? {
            true => Ok(()),
            false => self.lexer.expect(token),
        }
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
