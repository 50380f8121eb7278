//! The grammar of predicates and CTL formulas, with hooks for that of LTL.

use super::atoms::is_constant;
use super::cursor::is_word_char;
use super::term::{Linear, Relation, Term};
use super::{Cursor, Names};
use crate::base::stack::try_deeper;
use crate::logic::Formula;
use crate::net::Net;
use crate::{Error, Result};

/// A level of a formula takes an operator and a pair of parentheses.
const MAX_NESTING: u32 = 2 * Formula::MAX_DEPTH + 8;

/// Which temporal operators a text may have.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Logic {
    Ctl,
    Ltl,
    /// LTL as Spot reads it, where every name is an atom.
    FreeLtl,
}

/// How tightly an operator binds, loosest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Level {
    Equivalence,
    Implication,
    Xor,
    Or,
    And,
    Until,
    Comparison,
    Sum,
    Product,
    Atom,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Infix {
    Equivalent,
    Implies,
    Or,
    And,
    Compare(Relation),
    Plus,
    Minus,
    Times,
}

impl Infix {
    /// A spelling stands before those that it begins with.
    const SPELLINGS: &[(Self, &[&str])] = &[
        (Self::Equivalent, &["<->", "<=>", "↔", "iff"]),
        (Self::Implies, &["->", "=>", "→", "implies"]),
        (Self::Or, &["||", "|", "∨", "\\/", "or", "OR"]),
        (Self::And, &["&&", "&", "∧", "/\\", "and", "AND"]),
        (Self::Compare(Relation::Unequal), &["!=", "<>", "≠"]),
        (Self::Compare(Relation::AtMost), &["<=", "≤"]),
        (Self::Compare(Relation::AtLeast), &[">=", "≥"]),
        (Self::Compare(Relation::Equal), &["==", "="]),
        (Self::Compare(Relation::Less), &["<"]),
        (Self::Compare(Relation::Greater), &[">"]),
        (Self::Plus, &["+"]),
        (Self::Minus, &["-"]),
        (Self::Times, &["*"]),
    ];

    fn read(cursor: &mut Cursor) -> Option<Self> {
        let found = Self::SPELLINGS
            .iter()
            .find(|(_, spellings)| cursor.eat_any(spellings));
        found.map(|&(infix, _)| infix)
    }

    fn level(self) -> Level {
        match self {
            Self::Equivalent => Level::Equivalence,
            Self::Implies => Level::Implication,
            Self::Or => Level::Or,
            Self::And => Level::And,
            Self::Compare(_) => Level::Comparison,
            Self::Plus | Self::Minus => Level::Sum,
            Self::Times => Level::Product,
        }
    }
}

type Prefix = fn(Formula) -> Formula;

const PREFIXES: &[(&[&str], Prefix)] = &[
    (&["!", "~", "¬", "not", "NOT"], |formula| !formula),
    (&["EX"], Formula::ex),
    (&["AX"], Formula::ax),
    (&["EF"], Formula::ef),
    (&["AF"], Formula::af),
    (&["EG"], Formula::eg),
    (&["AG"], Formula::ag),
    (&["AGEF"], |formula| formula.ef().ag()),
    (&["EFAG"], |formula| formula.ag().ef()),
];

/// Whether a place of this name can be mistaken for a part of the syntax.
pub(super) fn is_keyword(word: &str) -> bool {
    let lower = word.to_ascii_lowercase();
    is_constant(&lower)
        || ["A", "E", "U", "enabled", "fireable"].contains(&word)
        || PREFIXES
            .iter()
            .any(|(spellings, _)| spellings.contains(&word))
        || is_connective(word)
}

pub(super) fn is_connective(word: &str) -> bool {
    PREFIXES[0].0.contains(&word)
        || Infix::SPELLINGS
            .iter()
            .any(|(_, spellings)| spellings.contains(&word))
}

impl Formula {
    /// Reads a predicate or a CTL formula about `net`. An error points at the fault.
    ///
    /// | Syntax | Meaning |
    /// | --- | --- |
    /// | `p`, `"any name"` | the place is marked |
    /// | `p + 2*q >= 3` | a comparison of token sums, with `<`, `<=`, `==`, `!=`, `>=` or `>` |
    /// | `enabled(t, u)` | one of the transitions can fire |
    /// | `deadlock`, `initial`, `final` | the marking is dead, the initial one, or a final one |
    /// | `!`, `&&`, `\|\|`, `->`, `<->` | Boolean operators, tightest first |
    /// | `EX`, `AX`, `EF`, `AF`, `EG`, `AG` | temporal operators, which bind as `!` does |
    /// | `E [a U b]`, `A [a U b]` | until |
    ///
    /// ```
    /// # use placet::{logic::Formula, net::NetBuilder};
    /// let mut builder = NetBuilder::new();
    /// builder.place("idle", 1);
    /// builder.place("busy", 0);
    /// let net = builder.build()?;
    ///
    /// let formula = Formula::parse("AG (busy -> EF idle > 1)", &net)?;
    /// assert_eq!(formula.display(&net).to_string(), "AG (!busy || EF (idle >= 2))");
    /// # Ok::<(), placet::Error>(())
    /// ```
    pub fn parse(text: &str, net: &Net) -> Result<Self> {
        parse_whole(text, net, Logic::Ctl)
    }

    /// Reads as much as belongs to one formula.
    pub(crate) fn read<'a>(cursor: &mut Cursor<'a>, names: &'a Names<'a>) -> Result<Self> {
        Parser::read(cursor, names, Logic::Ctl)
    }
}

pub(super) fn parse_whole(text: &str, net: &Net, logic: Logic) -> Result<Formula> {
    let (mut cursor, names) = (Cursor::new(text), Names::new(net));
    let formula = Parser::read(&mut cursor, &names, logic)?;
    if !cursor.rest().is_empty() {
        return Err(cursor.expected("an operator"));
    }
    Ok(formula)
}

pub(super) struct Parser<'a> {
    pub(super) cursor: Cursor<'a>,
    pub(super) logic: Logic,
    pub(super) names: &'a Names<'a>,
    pub(super) net: &'a Net,
    nesting: u32,
}

impl<'a> Parser<'a> {
    fn read(cursor: &mut Cursor<'a>, names: &'a Names<'a>, logic: Logic) -> Result<Formula> {
        let mut parser = Self {
            logic,
            cursor: *cursor,
            names,
            net: names.net(),
            nesting: 0,
        };
        let formula = parser.formula(Level::Equivalence)?;
        parser.blame(cursor.start(), formula.validate(parser.net))?;
        *cursor = parser.cursor;
        Ok(formula)
    }

    /// Points an error at what was read since `start`.
    pub(super) fn blame<T>(&self, start: usize, result: Result<T>) -> Result<T> {
        result.map_err(|error| self.cursor.locate(error, self.cursor.since(start)))
    }

    pub(super) fn formula(&mut self, loosest: Level) -> Result<Formula> {
        let start = self.cursor.start();
        let term = self.term(loosest)?;
        self.blame(start, term.into_formula())
    }

    fn number(&mut self, loosest: Level) -> Result<Linear> {
        let start = self.cursor.start();
        let term = self.term(loosest)?;
        self.blame(start, term.into_number())
    }

    /// Reads operands for as long as the operators between them are no looser than `loosest`.
    fn term(&mut self, loosest: Level) -> Result<Term> {
        let start = self.cursor.start();
        if self.nesting == MAX_NESTING {
            let message = format!(
                "the formula is nested more than {} deep",
                Formula::MAX_DEPTH
            );
            return Err(self
                .cursor
                .locate(Error::too_large(message), start..start + 1));
        }
        self.nesting += 1;
        let term = try_deeper(|| self.operations(start, loosest))?;
        self.nesting -= 1;
        Ok(term)
    }

    fn operations(&mut self, start: usize, loosest: Level) -> Result<Term> {
        let mut term = self.operand()?;
        while let Some(level) = self.next_level().filter(|&level| level >= loosest) {
            term = if level < Level::Comparison {
                let first = self.blame(start, term.into_formula())?;
                Term::Truth(self.connectives(first, level)?)
            } else {
                let first = self.blame(start, term.into_number())?;
                let term = self.arithmetic(first, level);
                self.blame(start, term)?
            };
        }
        Ok(term)
    }

    pub(super) fn next_level(&self) -> Option<Level> {
        let linear = || Some(self.binary(&mut { self.cursor })?.0);
        (Infix::read(&mut { self.cursor }).map(Infix::level)).or_else(linear)
    }

    fn infix(&mut self, level: Level) -> Option<Infix> {
        (self.next_level() == Some(level)).then(|| Infix::read(&mut self.cursor))?
    }

    fn connectives(&mut self, first: Formula, level: Level) -> Result<Formula> {
        let tighter = match level {
            Level::Equivalence => Level::Implication,
            Level::Implication => Level::Xor,
            Level::Or => Level::And,
            Level::And => Level::Until,
            _ => return self.binaries(first, level),
        };
        let (mut leading, mut last) = (Vec::new(), first);
        while self.infix(level).is_some() {
            leading.push(std::mem::replace(&mut last, self.formula(tighter)?));
        }
        let leading = leading.into_iter();
        Ok(match level {
            Level::Equivalence => leading.rfold(last, |b, a| a.iff(b)),
            Level::Implication => Formula::any(leading.map(|premise| !premise).chain([last])),
            Level::Or => Formula::any(leading.chain([last])),
            _ => Formula::all(leading.chain([last])),
        })
    }

    fn arithmetic(&mut self, mut left: Linear, level: Level) -> Result<Term> {
        let mut comparisons = Vec::new();
        while let Some(infix) = self.infix(level) {
            left = match infix {
                Infix::Compare(relation) => {
                    let right = self.number(Level::Sum)?;
                    comparisons.push(left.compare(relation, right.clone())?);
                    right
                }
                Infix::Plus => left.plus(self.number(Level::Product)?)?,
                Infix::Minus => left.minus(self.number(Level::Product)?)?,
                _ => left.times(self.number(Level::Atom)?)?,
            };
        }
        if level != Level::Comparison {
            return Ok(left.into());
        }
        let formula = Formula::all(comparisons);
        formula.validate(self.net)?;
        Ok(Term::Truth(formula))
    }

    fn operand(&mut self) -> Result<Term> {
        if self.cursor.eat("(") {
            let term = self.term(Level::Equivalence)?;
            self.cursor.expect(")")?;
            return Ok(term);
        }
        if self.cursor.eat("-") {
            return Ok(self.number(Level::Atom)?.scaled(-1)?.into());
        }
        let start = self.cursor.start();
        if !self.sees_place()
            && let Some(formula) = self.prefixed()?
        {
            if self.logic != Logic::Ctl && formula.node().is_quantified() {
                let message = "this is CTL, which cannot stand in an LTL formula";
                return self.blame(start, Err(Error::syntax(message)));
            }
            return Ok(Term::Truth(formula));
        }
        let atom = self.atom();
        self.blame(start, atom)
    }

    /// Reads an operator that stands before its operands, if one comes next.
    fn prefixed(&mut self) -> Result<Option<Formula>> {
        let mut prefixes = PREFIXES.iter();
        match prefixes.find(|(spellings, _)| self.cursor.eat_any(spellings)) {
            Some((_, apply)) => Ok(Some(apply(self.formula(Level::Comparison)?))),
            None => self
                .unary()?
                .map_or_else(|| self.quantified(), |formula| Ok(Some(formula))),
        }
    }

    pub(super) fn compound(&self, known: fn(&Names<'a>, &str) -> bool) -> Option<&'a str> {
        let longest = self.names.longest();
        self.cursor
            .compound(longest, |name| known(self.names, name))
    }

    /// Whether a place comes next that no operand follows, so that it is not an operator.
    fn sees_place(&self) -> bool {
        let mut after = self.cursor;
        let word = after.take(after.word().len());
        let goes_on = |c| is_word_char(c) || "([\"!~¬".contains(c);
        let is_name = self.names.names_places(word) || self.names.variable(word).is_some();
        // In `G W` the `W` is a place, and in `G W p` an operator.
        let mut beyond = after;
        let is_left_operand = match self.logic {
            Logic::Ctl => after.sees("U"),
            _ => {
                self.binary(&mut beyond).is_some()
                    && (beyond.rest().starts_with(goes_on) || beyond.sees("<>"))
            }
        };
        let ends = is_left_operand || Infix::read(&mut { after }).is_some();
        self.compound(Names::names_places).is_some()
            || (is_name && (ends || !after.rest().starts_with(goes_on)))
    }

    /// Reads `E [a U b]`, `A (a U b)`, `E<> a` or `A[] a`.
    fn quantified(&mut self) -> Result<Option<Formula>> {
        let (mut after, exists) = (self.cursor, self.cursor.sees("E"));
        let Some(opening) = (after.eat_any(&["E", "A"]))
            .then(|| {
                ["<>", "[]", "[", "("]
                    .into_iter()
                    .find(|opening| after.eat(opening))
            })
            .flatten()
        else {
            return Ok(None);
        };
        self.cursor = after;
        if opening.len() == 2 {
            let inner = self.formula(Level::Equivalence)?;
            return Ok(Some(match (exists, opening) {
                (true, "<>") => inner.ef(),
                (true, _) => inner.eg(),
                (false, "<>") => inner.af(),
                (false, _) => inner.ag(),
            }));
        }
        let before = self.formula(Level::Equivalence)?;
        self.cursor.expect("U")?;
        let goal = self.formula(Level::Equivalence)?;
        self.cursor.expect(if opening == "[" { "]" } else { ")" })?;
        Ok(Some(if exists {
            before.eu(goal)
        } else {
            before.au(goal)
        }))
    }
}
