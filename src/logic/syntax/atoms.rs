//! The atoms of a formula: names, numbers and keywords.

use std::borrow::Cow;

use super::parser::{Level, Logic, Parser};
use super::term::{Linear, Term};
use super::{Names, linear};
use crate::logic::{Formula, Ltl};
use crate::{Error, Result, TransitionId};

const CONSTANTS: [&str; 5] = ["true", "false", "deadlock", "initial", "final"];

pub(super) fn is_constant(word: &str) -> bool {
    CONSTANTS.contains(&word)
}

impl<'a> Parser<'a> {
    fn name(&mut self, what: &str, known: fn(&Names<'a>, &str) -> bool) -> Result<Cow<'a, str>> {
        if let Some(name) = self.cursor.quoted()? {
            return Ok(name.into());
        }
        match self.compound(known).unwrap_or(self.cursor.word()) {
            "" => Err(self.cursor.expected(what)),
            name => Ok(self.cursor.take(name.len()).into()),
        }
    }

    #[inline(never)]
    pub(super) fn atom(&mut self) -> Result<Term> {
        if let Some(slots) = self.names.read_variable(&mut self.cursor)? {
            return Ok(Term::Variables(slots));
        }
        let name = self.name("a place, a number or a formula", Names::names_places)?;
        if let Cow::Borrowed(word) = name {
            if self.logic == Logic::FreeLtl {
                return Ok(match linear::is_truth(word) {
                    Some(value) => Term::Truth(Formula::constant(value)),
                    None => Term::Places(vec![self.names.place(word)?]),
                });
            }
            if word.bytes().all(|byte| byte.is_ascii_digit()) {
                return Ok(Linear::number(word)?.into());
            }
            if let Some(formula) = self.keyword(word)? {
                return Ok(Term::Truth(formula));
            }
        }
        Ok(Term::Places(self.names.places(&name)?))
    }

    fn keyword(&mut self, word: &str) -> Result<Option<Formula>> {
        let lower = word.to_ascii_lowercase();
        if ["enabled", "fireable"].contains(&lower.as_str()) && self.cursor.eat("(") {
            return Ok(Some(Formula::enabled(self.transitions()?)));
        }
        if self.logic == Logic::Ltl && word == "fires" && self.cursor.eat("(") {
            return Ok(Some(Ltl::fires(self.transitions()?).0));
        }
        if self.logic == Logic::Ctl && linear::is_unary(word) && !self.names.names_places(word) {
            return Err(Error::invalid(format!(
                "the net has no place `{word}`, and the operators of LTL cannot stand in CTL"
            )));
        }
        if !is_constant(&lower) {
            return Ok(None);
        }
        if self.cursor.eat("(") {
            self.cursor.expect(")")?;
        } else if self.names.names_places(word) {
            if word != lower || self.next_level() >= Some(Level::Comparison) {
                return Ok(None);
            }
            return Err(Error::syntax(format!(
                "`{word}` is also a place; write `\"{word}\"` for the place, or `{word}()` if not"
            )));
        }
        Ok(Some(match lower.as_str() {
            "deadlock" => Formula::deadlock(),
            "initial" => Formula::initial(self.net),
            "final" => self.final_markings()?,
            _ => Formula::constant(lower == "true"),
        }))
    }

    fn transitions(&mut self) -> Result<Vec<TransitionId>> {
        let mut transitions = Vec::new();
        while !self.cursor.eat(")") {
            if !transitions.is_empty() && !self.cursor.eat(",") {
                return Err(self.cursor.expected("`,` or `)`"));
            }
            let start = self.cursor.start();
            let name = self.name("a transition", Names::names_transitions)?;
            transitions.extend(self.blame(start, self.names.transitions(&name))?);
        }
        Ok(transitions)
    }

    fn final_markings(&self) -> Result<Formula> {
        if self.net.final_markings().len() == 0 {
            return Err(Error::invalid("the net declares no final marking"));
        }
        Ok(Formula::any(self.net.final_markings().map(|marked| {
            let mut marking = vec![0; self.net.place_count()];
            for &(place, tokens) in marked {
                marking[place.index()] = tokens;
            }
            Formula::marking(&marking)
        })))
    }
}
