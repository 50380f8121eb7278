//! What LTL adds to the grammar.

use super::Cursor;
use super::parser::{Level, Logic, Parser, is_connective, parse_whole};
use crate::logic::{Formula, Ltl, Modality, Property};
use crate::net::{Net, NetBuilder};
use crate::{Error, Result};

type Binary = fn(Formula, Formula) -> Formula;

const BINARY: [(&str, Level, Binary); 7] = [
    ("U", Level::Until, |a, b| Modality::Until.of([a, b])),
    ("R", Level::Until, |a, b| Modality::Release.of([a, b])),
    ("V", Level::Until, |a, b| Modality::Release.of([a, b])),
    ("W", Level::Until, |a, b| Modality::WeakUntil.of([a, b])),
    ("M", Level::Until, |a, b| !Modality::WeakUntil.of([!a, !b])),
    ("xor", Level::Xor, |a, b| !a.iff(b)),
    ("^", Level::Xor, |a, b| !a.iff(b)),
];

const UNARY: [(&str, Modality); 5] = [
    ("X", Modality::Next),
    ("F", Modality::Finally),
    ("G", Modality::Globally),
    ("<>", Modality::Finally),
    ("[]", Modality::Globally),
];

/// Whether the word is a row of the operators `X`, `F` and `G`.
pub(super) fn is_unary(word: &str) -> bool {
    !word.is_empty() && word.bytes().all(|letter| b"XFG".contains(&letter))
}

pub(super) fn is_keyword(word: &str) -> bool {
    is_unary(word) || BINARY.iter().any(|binary| binary.0 == word) || word == "fires"
}

/// The word without its first letter, if Spot reads that as an operator: `GFa`, but not `X12`.
fn after_operator(word: &str) -> Option<&str> {
    let is_index =
        |rest: &str| rest.starts_with(|c: char| c.is_ascii_digit()) && !["0", "1"].contains(&rest);
    word.strip_prefix(['X', 'F', 'G'])
        .filter(|rest| !is_index(rest))
}

impl Ltl {
    /// Reads an LTL formula about `net`. An error points at the fault.
    ///
    /// Predicates and Boolean operators are those of [`Formula::parse`].
    ///
    /// | Syntax | Meaning |
    /// | --- | --- |
    /// | `fires(t, u)` | the next step is one of the transitions |
    /// | `X`, `F` or `<>`, `G` or `[]` | next, finally and globally, which bind as `!` does |
    /// | `U`, `R` or `V`, `W` | until, release and weak until, which bind tighter than `&&` |
    ///
    /// ```
    /// # use placet::{logic::Ltl, net::NetBuilder};
    /// let mut builder = NetBuilder::new();
    /// builder.place("asked", 1);
    /// builder.transition("serve");
    /// let net = builder.build()?;
    ///
    /// let formula = Ltl::parse("[] (asked -> <> fires(serve))", &net)?;
    /// assert_eq!(formula.display(&net).to_string(), "G (!asked || F fires(serve))");
    /// # Ok::<(), placet::Error>(())
    /// ```
    pub fn parse(text: &str, net: &Net) -> Result<Self> {
        parse_whole(text, net, Logic::Ltl).map(Self)
    }

    /// Reads a formula whose atoms are any names, as Spot and Spin write them. It comes with a net
    /// that has a place for each name.
    ///
    /// `1` and `0` are true and false. Operators need no space after them, so `GFa` is `G F a`, and a
    /// name that begins with `X`, `F` or `G` must be quoted.
    pub fn parse_free(text: &str) -> Result<(Self, Net)> {
        let (mut cursor, mut builder) = (Cursor::new(text), NetBuilder::new());
        while let Some(next) = cursor.rest().chars().next() {
            let word = cursor.word();
            let name = match cursor.quoted()? {
                Some(name) => name,
                None if word.is_empty() || after_operator(word).is_some() => {
                    cursor.take(next.len_utf8());
                    continue;
                }
                None if is_keyword(word) && word != "fires"
                    || is_connective(word)
                    || is_truth(word).is_some() =>
                {
                    cursor.take(word.len());
                    continue;
                }
                None => cursor.take(word.len()).into(),
            };
            if builder.find_place(&name).is_none() {
                builder.place(&name, 0);
            }
        }
        let net = builder.build()?;
        Ok((Self(parse_whole(text, &net, Logic::FreeLtl)?), net))
    }
}

pub(super) fn is_truth(word: &str) -> Option<bool> {
    match word.to_ascii_lowercase().as_str() {
        "1" | "true" => Some(true),
        "0" | "false" => Some(false),
        _ => None,
    }
}

impl Property {
    /// Reads a predicate or a CTL formula or, failing that, an LTL formula. If it is neither, the
    /// error is that of the reading that got further.
    pub fn parse(text: &str, net: &Net) -> Result<Self> {
        let as_ltl = |branching: Error| {
            let reach = |error: &Error| error.location().map(|at| (at.line(), at.column()));
            let further = |linear| {
                if reach(&linear) > reach(&branching) {
                    linear
                } else {
                    branching
                }
            };
            Ltl::parse(text, net).map(Self::ltl).map_err(further)
        };
        Formula::parse(text, net).map(Self::holds).or_else(as_ltl)
    }
}

impl Parser<'_> {
    /// The binary operator of LTL that comes next at `cursor`, which it reads.
    pub(super) fn binary(&self, cursor: &mut Cursor) -> Option<(Level, Binary)> {
        let mut known = BINARY.iter().filter(|_| self.logic != Logic::Ctl);
        let found = known.find(|binary| cursor.eat(binary.0))?;
        Some((found.1, found.2))
    }

    /// Reads the binary operators of one level, which group to the right.
    pub(super) fn binaries(&mut self, first: Formula, level: Level) -> Result<Formula> {
        let tighter = if level == Level::Xor {
            Level::Or
        } else {
            Level::Comparison
        };
        let (mut leading, mut last) = (Vec::new(), first);
        loop {
            let mut after = self.cursor;
            let Some((_, apply)) = self.binary(&mut after).filter(|found| found.0 == level) else {
                return Ok(leading
                    .into_iter()
                    .rfold(last, |b, (a, apply): (_, Binary)| apply(a, b)));
            };
            self.cursor = after;
            leading.push((std::mem::replace(&mut last, self.formula(tighter)?), apply));
        }
    }

    /// Reads `X`, `F` or `G` with its operand, if one comes next.
    pub(super) fn unary(&mut self) -> Result<Option<Formula>> {
        let (word, rest) = (self.cursor.word(), self.cursor.rest());
        let is_operator = match self.logic {
            Logic::Ctl => false,
            _ if !word.starts_with(char::is_alphabetic) => true,
            Logic::Ltl => is_unary(word),
            Logic::FreeLtl => after_operator(word).is_some(),
        };
        let mut known = UNARY.iter().filter(|_| is_operator);
        let Some((spelling, modality)) = known.find(|unary| rest.starts_with(unary.0)) else {
            return Ok(None);
        };
        self.cursor.take(spelling.len());
        Ok(Some(modality.of([self.formula(Level::Comparison)?])))
    }
}
