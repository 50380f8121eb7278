//! Formulas as text that reads back.

use std::fmt::{self, Formatter};

use super::cursor::is_word_char;
use super::linear;
use super::parser::is_keyword;
use crate::logic::{Formula, Ltl, Node, Paths, Sum};
use crate::net::Net;
use crate::{PlaceId, TransitionId};

impl Formula {
    /// The formula as text that [`Self::parse`] reads back, if engines accept it for `net`.
    pub fn display<'a>(&'a self, net: &'a Net) -> impl fmt::Display + 'a {
        fmt::from_fn(move |out| match self.validate(net) {
            Ok(()) => Printer {
                net,
                out,
                linear: false,
            }
            .formula(self),
            Err(fault) => write!(out, "<{fault}>"),
        })
    }

    /// The place whose being marked is all that the formula says.
    pub(crate) fn as_marked(&self) -> Option<PlaceId> {
        match self.node() {
            Node::AtMost(sum, bound) => marked_place(sum, *bound),
            _ => None,
        }
    }
}

impl Ltl {
    /// The formula as text that [`Self::parse`] reads back, if engines accept it for `net`.
    pub fn display<'a>(&'a self, net: &'a Net) -> impl fmt::Display + 'a {
        fmt::from_fn(move |out| match self.validate(net) {
            Ok(()) => Printer {
                net,
                out,
                linear: true,
            }
            .formula(&self.0),
            Err(fault) => write!(out, "<{fault}>"),
        })
    }
}

/// The place whose being marked is all that `sum <= bound` says.
fn marked_place(sum: &Sum, bound: i128) -> Option<PlaceId> {
    match (sum.terms(), bound) {
        (&[(place, -1)], -1) if sum.variable_terms().is_empty() => Some(place),
        _ => None,
    }
}

/// Whether its operator is a connective that stands between its operands.
fn is_infix(formula: &Formula) -> bool {
    match formula.node() {
        Node::Linear(_, operands) => operands.len() == 2,
        node => matches!(node, Node::And(_) | Node::Or(_)),
    }
}

fn quantifier(paths: Paths) -> char {
    match paths {
        Paths::Some => 'E',
        Paths::All => 'A',
    }
}

struct Printer<'a, 'b> {
    net: &'a Net,
    out: &'a mut Formatter<'b>,
    /// Whether the operators of LTL are keywords.
    linear: bool,
}

impl Printer<'_, '_> {
    fn formula(&mut self, formula: &Formula) -> fmt::Result {
        match formula.node() {
            Node::Constant(value) => self.constant(if *value { "true" } else { "false" }),
            Node::Deadlock => self.constant("deadlock"),
            Node::AtMost(sum, bound) => self.comparison(sum, *bound),
            Node::Enabled(transitions) => self.call("enabled", transitions),
            Node::Fires(transitions) => self.call("fires", transitions),
            Node::Not(inner) => self.prefixed("!", inner),
            Node::And(parts) => self.joined(" && ", parts),
            Node::Or(parts) => self.joined(" || ", parts),
            Node::Next(paths, inner) => self.temporal(*paths, "X ", inner),
            Node::Finally(paths, inner) => self.temporal(*paths, "F ", inner),
            Node::Globally(paths, inner) => self.temporal(*paths, "G ", inner),
            Node::Until(paths, before, goal) => {
                self.temporal(*paths, " [", before)?;
                self.prefixed(" U ", goal)?;
                self.out.write_str("]")
            }
            Node::Linear(modality, operands) => {
                if let [first, _] = &operands[..] {
                    self.prefixed("", first)?;
                    self.out.write_str(" ")?;
                }
                self.out.write_str(modality.letter())?;
                self.prefixed(" ", &operands[operands.len() - 1])
            }
            Node::TooLarge => unreachable!("only valid formulas are printed"),
        }
    }

    fn grouped(&mut self, formula: &Formula, parentheses: bool) -> fmt::Result {
        self.out.write_str(if parentheses { "(" } else { "" })?;
        formula.descend(|| self.formula(formula))?;
        self.out.write_str(if parentheses { ")" } else { "" })
    }

    fn call(&mut self, function: &str, transitions: &[TransitionId]) -> fmt::Result {
        write!(self.out, "{function}(")?;
        for (position, &transition) in transitions.iter().enumerate() {
            self.out.write_str(if position > 0 { ", " } else { "" })?;
            self.name(self.net.transition_name(transition))?;
        }
        self.out.write_str(")")
    }

    fn temporal(&mut self, paths: Paths, operator: &str, inner: &Formula) -> fmt::Result {
        write!(self.out, "{}", quantifier(paths))?;
        self.prefixed(operator, inner)
    }

    fn prefixed(&mut self, operator: &str, inner: &Formula) -> fmt::Result {
        self.out.write_str(operator)?;
        let has_infix = match inner.node() {
            Node::AtMost(sum, bound) => marked_place(sum, *bound).is_none(),
            _ => is_infix(inner),
        };
        self.grouped(inner, has_infix)
    }

    fn joined(&mut self, operator: &str, parts: &[Formula]) -> fmt::Result {
        for (position, part) in parts.iter().enumerate() {
            self.out
                .write_str(if position > 0 { operator } else { "" })?;
            self.grouped(part, is_infix(part))?;
        }
        Ok(())
    }

    fn comparison(&mut self, sum: &Sum, bound: i128) -> fmt::Result {
        if let Some(place) = marked_place(sum, bound) {
            return self.name(self.net.place_name(place));
        }
        let flipped = sum
            .by_slot(self.net)
            .next()
            .is_some_and(|(_, weight)| weight < 0);
        for (position, (slot, weight)) in sum.by_slot(self.net).enumerate() {
            if position > 0 {
                let adds = (weight < 0) == flipped;
                self.out.write_str(if adds { " + " } else { " - " })?;
            }
            if weight.abs() != 1 {
                write!(self.out, "{}*", weight.abs())?;
            }
            self.slot(slot)?;
        }
        if flipped {
            write!(self.out, " >= {}", -bound)
        } else {
            write!(self.out, " <= {bound}")
        }
    }

    fn slot(&mut self, slot: usize) -> fmt::Result {
        let name = self.net.slot_name(slot);
        let stem = name.split('[').next().unwrap_or_default();
        match slot < self.net.place_count() {
            true => self.name(&name),
            false
                if is_keyword(stem)
                    || linear::is_keyword(stem)
                    || self.names_place(stem)
                    || self.names_place(&name) =>
            {
                write!(self.out, "var({name})")
            }
            false => self.out.write_str(&name),
        }
    }

    fn names_variable(&self, word: &str) -> bool {
        self.net.interpretation().variables.position(word).is_some()
    }

    fn names_place(&self, word: &str) -> bool {
        let net = self.net;
        net.find_place(word).is_some()
            || net.place_groups().any(|(name, _)| name == word)
            || net
                .places()
                .any(|place| net.place_label(place) == Some(word))
    }

    fn constant(&mut self, word: &str) -> fmt::Result {
        let taken = self.names_place(word) || self.names_variable(word);
        write!(self.out, "{word}{}", if taken { "()" } else { "" })
    }

    fn name(&mut self, name: &str) -> fmt::Result {
        let is_word = name.starts_with(|c: char| c.is_alphabetic() || c == '_')
            && name.chars().all(is_word_char)
            && !name.contains("..");
        let is_taken = is_keyword(name)
            || self.names_variable(name)
            || self.linear && linear::is_keyword(name);
        if is_word && !is_taken {
            return self.out.write_str(name);
        }
        let escaped = name.replace('\\', "\\\\").replace('"', "\\\"");
        write!(self.out, "\"{escaped}\"")
    }
}
