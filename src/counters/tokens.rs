//! The tokens that all the languages of this module are made of.

use std::borrow::Cow;
use std::ops::Range;

use crate::net::MAX_TOKENS;
use crate::{Error, Result};

const PAIRS: [&str; 7] = ["->", ">=", "<=", "==", "!=", "&&", "||"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Word,
    Quoted,
    Number,
    Symbol,
    End,
}

/// A text, read one token ahead. Comments are `# …`, `// …` and `/* … */`.
#[derive(Clone)]
pub(crate) struct Tokens<'a> {
    text: &'a str,
    kind: Kind,
    span: Range<usize>,
    previous: Range<usize>,
}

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
    pub(crate) fn new(text: &'a str) -> Result<Self> {
        let mut tokens = Self {
            text,
            kind: Kind::End,
            span: 0..0,
            previous: 0..0,
        };
        tokens.advance()?;
        Ok(tokens)
    }

    pub(crate) fn text(&self) -> &'a str {
        self.text
    }

    pub(crate) fn kind(&self) -> Kind {
        self.kind
    }

    pub(crate) fn peek(&self) -> &'a str {
        &self.text[self.span.clone()]
    }

    /// Where the next token is.
    pub(crate) fn span(&self) -> Range<usize> {
        self.span.clone()
    }

    /// Where the last token that was taken is.
    pub(crate) fn previous(&self) -> Range<usize> {
        self.previous.clone()
    }

    pub(crate) fn advance(&mut self) -> Result<()> {
        self.previous = self.span();
        let start = self.skip_blanks(self.span.end)?;
        let rest = &self.text[start..];
        let word = || {
            rest.find(|letter| !is_word_part(letter))
                .unwrap_or(rest.len())
        };
        let (kind, length) = match rest.chars().next() {
            None => (Kind::End, 0),
            Some('0'..='9') => (Kind::Number, word()),
            Some('"') => (Kind::Quoted, self.quoted_length(start)?),
            Some(first) if is_word_part(first) => (Kind::Word, word()),
            Some(_) if PAIRS.iter().any(|pair| rest.starts_with(pair)) => (Kind::Symbol, 2),
            Some(first) => (Kind::Symbol, first.len_utf8()),
        };
        (self.kind, self.span) = (kind, start..start + length);
        if matches!(kind, Kind::Quoted | Kind::Symbol)
            && self.peek().contains(char::REPLACEMENT_CHARACTER)
        {
            return Err(self.error_at(
                self.span(),
                "the text is not valid UTF-8; save the file as UTF-8",
            ));
        }
        Ok(())
    }

    fn skip_blanks(&self, from: usize) -> Result<usize> {
        let mut rest = &self.text[from..];
        loop {
            rest =
                rest.trim_start_matches(|blank: char| blank.is_whitespace() || blank == '\u{feff}');
            let at = self.text.len() - rest.len();
            if rest.starts_with('#') || rest.starts_with("//") {
                rest = &rest[rest.find(['\n', '\r']).unwrap_or(rest.len())..];
            } else if let Some(comment) = rest.strip_prefix("/*") {
                let open = || self.error_at(at..at + 2, "this comment is never closed");
                rest = comment.split_once("*/").ok_or_else(open)?.1;
            } else {
                return Ok(at);
            }
        }
    }

    fn quoted_length(&self, start: usize) -> Result<usize> {
        let mut letters = self.text[start..].char_indices().skip(1);
        while let Some((offset, letter)) = letters.next() {
            match letter {
                '"' => return Ok(offset + 1),
                '\\' => drop(letters.next()),
                '\n' | '\r' => break,
                _ => {}
            }
        }
        Err(self.error_at(start..start + 1, "this quote is never closed"))
    }

    /// Takes the next token if it is `token`.
    pub(crate) fn eat(&mut self, token: &str) -> Result<bool> {
        let found = self.peek() == token;
        if found {
            self.advance()?;
        }
        Ok(found)
    }

    pub(crate) fn expect(&mut self, token: &str) -> Result<()> {
        if self.eat(token)? {
            Ok(())
        } else {
            Err(self.expected(&format!("`{token}`")))
        }
    }

    pub(crate) fn expect_end(&self) -> Result<()> {
        if self.kind == Kind::End {
            Ok(())
        } else {
            Err(self.expected("the end of the text"))
        }
    }

    pub(crate) fn at_name(&self, keywords: &[&str]) -> bool {
        self.kind == Kind::Quoted || self.kind == Kind::Word && !keywords.contains(&self.peek())
    }

    /// Takes a word that is none of `keywords`, or any text in the quotes of a JSON string.
    pub(crate) fn name(&mut self, keywords: &[&str]) -> Result<Cow<'a, str>> {
        let name = match self.kind {
            _ if !self.at_name(keywords) => return Err(self.expected("a name")),
            Kind::Word => Cow::Borrowed(self.peek()),
            _ => serde_json::from_str::<String>(self.peek())
                .map_err(|_| self.error_at(self.span(), "this name has a faulty escape"))?
                .into(),
        };
        self.advance()?;
        Ok(name)
    }

    pub(crate) fn number(&mut self) -> Result<u64> {
        if self.kind != Kind::Number || !self.peek().bytes().all(|digit| digit.is_ascii_digit()) {
            return Err(self.expected("a number"));
        }
        let value = self
            .peek()
            .parse()
            .ok()
            .filter(|&value| value <= MAX_TOKENS);
        let value = value.ok_or_else(|| {
            self.locate(
                self.span(),
                Error::too_large(format!("this number is past {MAX_TOKENS}")),
            )
        })?;
        self.advance()?;
        Ok(value)
    }

    pub(crate) fn expected(&self, what: &str) -> Error {
        match self.kind {
            Kind::End => self.error_at(
                self.previous(),
                format!("expected {what}, but the text ends"),
            ),
            _ => {
                let found: String = self.peek().chars().take(40).collect();
                self.error_at(self.span(), format!("expected {what}, found `{found}`"))
            }
        }
    }

    pub(crate) fn error_at(&self, span: Range<usize>, message: impl Into<String>) -> Error {
        self.locate(span, Error::syntax(message))
    }

    pub(crate) fn locate(&self, span: Range<usize>, error: Error) -> Error {
        error.at(self.text, span)
    }
}
