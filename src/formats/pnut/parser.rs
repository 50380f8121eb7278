//! From `.pn` text to its statements.

use std::collections::BTreeSet;

use super::syntax::{
    ARC_MARKS, Body, Control, Declaration, File, Item, Name, STATEMENT_SIZE, Term, Text, Transition,
};
use crate::Result;
use crate::base::expr::{Cursor, Kind, NESTING_LIMIT, Parsed, Quantity};
use crate::base::{Meter, Stop};
use crate::formats::reader::charge;
use crate::net::{ArcKind, Clauses, Fairness};

pub(super) fn parse<'a>(text: &'a str, meter: &Meter) -> Result<File<'a>> {
    let mut parser = Parser {
        meter,
        stop: None,
        constants: BTreeSet::new(),
        transition_stems: BTreeSet::new(),
        block_bytes: 0,
    };
    let body = Cursor::new(text).and_then(|mut cursor| {
        let body = parser.body(&mut cursor)?;
        cursor.finish().map(|()| body)
    });
    let body = body.map_err(|fault| parser.stop.map_or_else(|| fault.located(text), Into::into))?;
    let mut unnamed_stem = "t".to_owned();
    while parser.transition_stems.contains(&unnamed_stem) {
        unnamed_stem.push('_');
    }
    Ok(File {
        body,
        constants: parser.constants,
        unnamed_stem,
    })
}

struct Parser<'a, 'm> {
    meter: &'m Meter,
    stop: Option<Stop>,
    constants: BTreeSet<Text<'a>>,
    /// Written names of transitions that an unnamed one could take, without their final digits.
    transition_stems: BTreeSet<String>,
    /// The bytes between the outermost braces that have been closed.
    block_bytes: usize,
}

impl<'a> Parser<'a, '_> {
    fn body(&mut self, cursor: &mut Cursor<'a>) -> Parsed<Body<'a>> {
        let mut body = Body {
            items: Vec::new(),
            size: STATEMENT_SIZE,
        };
        while cursor.next_statement()? {
            let (start, blocks_before) = (cursor.token.start, self.block_bytes);
            let item = self.item(cursor)?;
            if !matches!(item, Item::Control(_) | Item::Marking(_)) && !cursor.at_statement_end() {
                return Err(cursor.expected("`,` or the end of the line"));
            }
            let bytes = cursor.end - start - (self.block_bytes - blocks_before);
            body.size += STATEMENT_SIZE + bytes as u64;
            body.items.push(item);
            if let Err(stop) = self
                .meter
                .spend(bytes)
                .and_then(|()| charge(8 * bytes, self.meter))
            {
                self.stop = Some(stop);
                return Err(cursor.error(""));
            }
        }
        Ok(body)
    }

    fn block(&mut self, cursor: &mut Cursor<'a>) -> Parsed<Body<'a>> {
        let (start, blocks_before) = (cursor.end, self.block_bytes);
        let body = cursor.block(|cursor| self.body(cursor))?;
        self.block_bytes = blocks_before + (cursor.end - start);
        Ok(body)
    }

    /// A keyword counts as one only where a place of that name could not stand.
    fn item(&mut self, cursor: &mut Cursor<'a>) -> Parsed<Item<'a>> {
        let (keyword, next) = (cursor.token.text, cursor.peek()?);
        let is_keyword = match keyword {
            "<" => return marking(cursor).map(Item::Marking),
            "if" => ![",", "->", ":", "["].contains(&next.text),
            "priority" => next.is_name() && next.text != "as",
            "final" => next.text == "<",
            "weakly" | "strongly" => next.text == "fair",
            "for" | "array" | "place" | "set" | "capacity" | "var" | "silent" | "net" => {
                next.is_name()
            }
            _ => false,
        };
        if !is_keyword {
            return self
                .transition(cursor)
                .map(|transition| Item::Transition(transition.into()));
        }
        cursor.advance()?;
        Ok(match keyword {
            "for" => Item::control(self.binding(cursor)?),
            "if" => Item::control(self.conditional(cursor)?),
            "final" => Item::FinalMarking(marking(cursor)?),
            "array" => Item::Arrays(cursor.list(array)?),
            "place" => Item::Places(cursor.list(|cursor| Ok((name(cursor)?, label(cursor)?)))?),
            "set" => set(cursor)?,
            "capacity" => Item::Capacities(cursor.list(capacity)?),
            "var" => Item::Variables(cursor.list(declaration)?),
            "silent" => Item::Silent(cursor.list(name)?),
            "priority" => priority(cursor)?,
            "weakly" => fair(cursor, Fairness::Weak)?,
            "strongly" => fair(cursor, Fairness::Strong)?,
            _ => Item::NetName(cursor.name("a name")?),
        })
    }

    fn binding(&mut self, cursor: &mut Cursor<'a>) -> Parsed<Control<'a>> {
        let mut bindings = cursor.list(|cursor| {
            let name = cursor.name("the name of a constant")?;
            cursor.expect("=")?;
            Ok((name, cursor.time()?))
        })?;
        if bindings.len() == 1 && cursor.eat("to")? {
            let (name, first) = bindings.remove(0);
            let bounds = [first, cursor.plain_quantity()?];
            return Ok(Control::Repeat(name, bounds, self.block(cursor)?));
        }
        if let Some((_, value)) = bindings.get(NESTING_LIMIT) {
            return Err(value.blame(format!("one `for` binds {NESTING_LIMIT} constants at most")));
        }
        self.constants
            .extend(bindings.iter().map(|(name, _)| name.clone()));
        Ok(Control::Bind(bindings, self.block(cursor)?))
    }

    fn conditional(&mut self, cursor: &mut Cursor<'a>) -> Parsed<Control<'a>> {
        let (condition, then) = (cursor.plain_quantity()?, self.block(cursor)?);
        let otherwise = match cursor.eat_below("else")? {
            true if cursor.eat("if")? => {
                let inner = cursor.nested(|cursor| self.conditional(cursor))?;
                Body {
                    items: vec![Item::control(inner)],
                    size: STATEMENT_SIZE,
                }
            }
            true => self.block(cursor)?,
            false => Body::default(),
        };
        Ok(Control::If(condition, [then, otherwise]))
    }

    fn transition(&mut self, cursor: &mut Cursor<'a>) -> Parsed<Transition<'a>> {
        let (name, label) = heading(cursor)?;
        let mut transition = Transition {
            name,
            label,
            arcs: Vec::new(),
            triple: Vec::new(),
            clauses: None,
            guard: None,
            action: None,
        };
        let outcome = transition.read_sides(cursor);
        let Some(Name { stem, .. }) = &transition.name else {
            return outcome.map(|()| transition);
        };
        outcome.map_err(|fault| fault.in_transition(stem))?;
        let stem = stem.trim_end_matches(|c: char| c.is_ascii_digit());
        if stem.trim_end_matches('_') == "t" {
            self.transition_stems.insert(stem.to_owned());
        }
        Ok(transition)
    }
}

impl<'a> Transition<'a> {
    fn read_sides(&mut self, cursor: &mut Cursor<'a>) -> Parsed<()> {
        if !cursor.at("->") {
            self.arcs = cursor.list(left_arc)?;
        }
        if !cursor.eat("->")? {
            return Err(cursor.expected("`,` or `->`"));
        }
        if cursor.at("(") {
            self.triple = cursor.bracketed(["(", ")"], triple)?;
        }
        if cursor.at_statement_end() || at_clause(cursor)? {
            return self.read_clauses(cursor);
        }
        // A word such as `rate` is a place wherever the line can be read that way.
        let fallback = (Clauses::KEYWORDS.contains(&cursor.token.text))
            .then(|| (cursor.clone(), self.arcs.len()));
        let outcome = (cursor.list(|cursor| Ok((ArcKind::Output, term(cursor)?))))
            .map(|outputs| self.arcs.extend(outputs))
            .and_then(|()| self.read_clauses(cursor));
        match fallback {
            Some((start, arcs)) if outcome.is_err() || !cursor.at_statement_end() => {
                *cursor = start;
                self.arcs.truncate(arcs);
                (self.clauses, self.guard, self.action) = (None, None, None);
                self.read_clauses(cursor)
            }
            _ => outcome,
        }
    }

    fn read_clauses(&mut self, cursor: &mut Cursor<'a>) -> Parsed<()> {
        self.read_delay(cursor)?;
        if cursor.eat("when")? {
            self.guard = Some(cursor.expression()?);
            self.read_delay(cursor)?;
        }
        if cursor.eat("do")? {
            self.action = Some(cursor.block(Cursor::statements)?);
            self.read_delay(cursor)?;
        }
        Ok(())
    }

    fn read_delay(&mut self, cursor: &mut Cursor<'a>) -> Parsed<()> {
        if self.clauses.is_none() && Clauses::KEYWORDS.contains(&cursor.token.text) {
            self.clauses = Some(Clauses::parse(cursor)?.into());
        }
        Ok(())
    }
}

/// Whether a guard or an action begins here, and not a place called `when` or `do`.
fn at_clause(cursor: &Cursor<'_>) -> Parsed<bool> {
    let next = cursor.peek()?;
    let ends_place =
        matches!(next.kind, Kind::LineEnd | Kind::End) || [",", "[", ";", "}"].contains(&next.text);
    Ok(cursor.at("when") && !ends_place || cursor.at("do") && next.text == "{")
}

fn heading<'a>(cursor: &mut Cursor<'a>) -> Parsed<(Option<Name<'a>>, Option<Text<'a>>)> {
    let mut ahead = cursor.clone();
    let announced = ahead.eat(":")?;
    if announced || ahead.token.is_name() {
        let (name, label) = (name(&mut ahead)?, label(&mut ahead)?);
        if announced || label.is_some() || ahead.at(":") {
            ahead.expect(":")?;
            *cursor = ahead;
            return Ok((Some(name), label));
        }
    }
    Ok((None, None))
}

fn triple<'a>(cursor: &mut Cursor<'a>) -> Parsed<Vec<Option<Quantity<'a>>>> {
    let mut parts = Vec::new();
    for position in 0..3 {
        if position > 0 && !cursor.eat(",")? {
            return Err(cursor.expected("all three of (enabling time, firing time, frequency)"));
        }
        let is_default = cursor.at("-") && [",", ")"].contains(&cursor.peek()?.text);
        parts.push(match position {
            _ if is_default => cursor.advance().map(|_| None)?,
            2 => Some(cursor.plain_quantity()?),
            _ => Some(cursor.time()?),
        });
    }
    Ok(parts)
}

fn name<'a>(cursor: &mut Cursor<'a>) -> Parsed<Name<'a>> {
    cursor.indexed_name()
}

fn plain_name<'a>(cursor: &mut Cursor<'a>) -> Parsed<Name<'a>> {
    let span = cursor.token.span();
    Ok(Name {
        stem: cursor.name("a name")?,
        indexes: Vec::new(),
        span,
    })
}

fn label<'a>(cursor: &mut Cursor<'a>) -> Parsed<Option<Text<'a>>> {
    cursor
        .eat("as")?
        .then(|| cursor.name("a label in quotes"))
        .transpose()
}

fn count<'a>(cursor: &mut Cursor<'a>) -> Parsed<Option<Quantity<'a>>> {
    cursor
        .at("(")
        .then(|| cursor.bracketed(["(", ")"], Cursor::plain_quantity))
        .transpose()
}

fn term<'a>(cursor: &mut Cursor<'a>) -> Parsed<Term<'a>> {
    if !cursor.token.is_name() {
        return Err(cursor.expected("a place"));
    }
    Ok(Term {
        place: name(cursor)?,
        count: count(cursor)?.map(Box::new),
    })
}

fn left_arc<'a>(cursor: &mut Cursor<'a>) -> Parsed<(ArcKind, Term<'a>)> {
    let Some(&(_, kind)) = ARC_MARKS.iter().find(|(mark, _)| cursor.at(mark)) else {
        return Ok((ArcKind::Input, term(cursor)?));
    };
    cursor.advance()?;
    let term = term(cursor)?;
    match &term.count {
        Some(weight) if kind == ArcKind::Reset => Err(weight.blame("a reset arc has no weight")),
        _ => Ok((kind, term)),
    }
}

fn marking<'a>(cursor: &mut Cursor<'a>) -> Parsed<Vec<Term<'a>>> {
    cursor.bracketed(["<", ">"], |cursor| match cursor.at(">") {
        true => Ok(Vec::new()),
        false => cursor.list(term),
    })
}

fn capacity<'a>(cursor: &mut Cursor<'a>) -> Parsed<Term<'a>> {
    let term = term(cursor)?;
    match term.count {
        Some(_) => Ok(term),
        None => Err(cursor.expected("the capacity in brackets")),
    }
}

fn array<'a>(cursor: &mut Cursor<'a>) -> Parsed<(Name<'a>, Vec<Quantity<'a>>)> {
    let name = plain_name(cursor)?;
    Ok((
        name,
        cursor.bracketed(["(", ")"], |cursor| cursor.list(Cursor::plain_quantity))?,
    ))
}

fn set<'a>(cursor: &mut Cursor<'a>) -> Parsed<Item<'a>> {
    let title = cursor.name("the name of the set")?;
    let members = if cursor.eat("=")? {
        cursor.list(name)?
    } else {
        Vec::new()
    };
    Ok(Item::Set(title, members))
}

fn fair<'a>(cursor: &mut Cursor<'a>, fairness: Fairness) -> Parsed<Item<'a>> {
    cursor.expect("fair")?;
    Ok(Item::Fair(fairness, cursor.list(name)?))
}

fn priority<'a>(cursor: &mut Cursor<'a>) -> Parsed<Item<'a>> {
    let higher = cursor.list(name)?;
    cursor.expect(">")?;
    Ok(Item::Priority([higher, cursor.list(name)?]))
}

fn declaration<'a>(cursor: &mut Cursor<'a>) -> Parsed<Declaration<'a>> {
    let (name, length) = (plain_name(cursor)?, count(cursor)?);
    let given = cursor.eat("=")?;
    let listed = given && cursor.at("[");
    let initial = match (given, listed) {
        (_, true) => cursor.bracketed(["[", "]"], |cursor| cursor.list(Cursor::plain_quantity))?,
        (true, _) => vec![cursor.plain_quantity()?],
        _ => Vec::new(),
    };
    Ok(Declaration {
        name,
        length,
        initial,
        listed,
    })
}
