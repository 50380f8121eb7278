//! The tokens that all the languages of this module are made of.

use std::borrow::Cow;

use crate::base::lexer::{
    Dialect, Kind, Lexer, Quotes, block_comment, check_legible, line_comment, run_of,
};
use crate::net::MAX_TOKENS;
use crate::{Error, Result};

#[derive(Clone, Copy)]
pub(crate) struct Machines;

impl Dialect for Machines {
    const PAIRS: &[&str] = &["->", ">=", "<=", "==", "!=", "&&", "||"];
    const QUOTES: Quotes = Quotes::WithinALine;

    fn word(text: &str) -> usize {
        run_of(text, is_word_part)
    }

    fn comment(text: &str) -> Result<usize> {
        Ok(block_comment(text)? + line_comment(text, "#") + line_comment(text, "//"))
    }

    fn number(text: &str) -> usize {
        match text.starts_with(|first: char| first.is_ascii_digit()) {
            true => Self::word(text),
            false => 0,
        }
    }
}

pub(crate) type Tokens<'a> = Lexer<'a, Machines>;

/// `name` as [`Tokens::name`] reads it back.
pub(crate) fn written<'a>(name: &'a str, keywords: &[&str]) -> Cow<'a, str> {
    let is_word =
        name.starts_with(|first: char| !first.is_ascii_digit()) && name.chars().all(is_word_part);
    if is_word && !keywords.contains(&name) {
        name.into()
    } else {
        // Unescaped, U+FFFD would be taken for a byte that is not UTF-8.
        serde_json::Value::from(name)
            .to_string()
            .replace('\u{fffd}', "\\ufffd")
            .into()
    }
}

fn is_word_part(letter: char) -> bool {
    // Combining accents belong to the letter before them.
    letter.is_alphanumeric() || letter == '_' || ('\u{300}'..='\u{36f}').contains(&letter)
}

impl<'a> Tokens<'a> {
    pub(crate) fn at_end(&self) -> bool {
        self.token.kind == Kind::End
    }

    pub(crate) fn at_name(&self, keywords: &[&str]) -> bool {
        let kind = self.token.kind;
        kind == Kind::Quoted || kind == Kind::Word && !keywords.contains(&self.token.text)
    }

    /// Takes a word that is none of `keywords`, or any text in the quotes of a JSON string.
    pub(crate) fn name(&mut self, keywords: &[&str]) -> Result<Cow<'a, str>> {
        if !self.at_name(keywords) {
            return Err(self.expected("a name"));
        }
        let token = self.advance();
        // A stray quote inside a name is the fault, not the half of the name before it.
        self.check_closed()
            .map_err(|error| self.blame_next(error))?;
        if token.kind == Kind::Word {
            return Ok(token.text.into());
        }
        check_legible(token.text).map_err(|error| self.blame_last(error))?;
        serde_json::from_str::<String>(token.text)
            .map(Cow::from)
            .map_err(|_| self.blame_last(Error::syntax("this name has a faulty escape")))
    }

    pub(crate) fn number(&mut self) -> Result<u64> {
        let digits = self.token.text;
        if self.at_end() || !digits.bytes().all(|digit| digit.is_ascii_digit()) {
            return Err(self.expected("a number"));
        }
        self.advance();
        let value = digits.parse().ok().filter(|&value| value <= MAX_TOKENS);
        let too_large = || Error::too_large(format!("this number is past {MAX_TOKENS}"));
        value.ok_or_else(|| self.blame_last(too_large()))
    }
}
