//! The text syntax: `initial`, rules such as `Grow Tail(x) -> Link(x,y) Tail(y)`, and `error`.

use std::borrow::Cow;

use crate::base::Meter;
use crate::base::expr::{Cursor, Kind, Parsed, SyntaxError, quote};
use crate::rewrite::{Hypergraph, SystemBuilder};
use crate::{Error, Result};

const KEYWORDS: [&str; 6] = ["initial", "error", "version", "class", "message", "rule"];

/// Spells `name` so that it is read back as one name.
pub(in crate::rewrite) fn spelled(name: &str) -> Cow<'_, str> {
    if KEYWORDS.contains(&name) {
        format!("\"{name}\"").into()
    } else {
        quote(name)
    }
}

enum Statement {
    Initial(Hypergraph),
    Rule(String, Box<[Hypergraph; 2]>),
    Pattern(Hypergraph),
}

pub(super) fn system(text: &str, builder: &mut SystemBuilder, meter: &Meter) -> Result<()> {
    each_statement(text, meter, statement, |statement| match statement {
        Statement::Initial(graph) => builder.try_initial(&graph),
        Statement::Rule(name, sides) => builder.try_rule(&name, &sides[0], &sides[1]),
        Statement::Pattern(pattern) => {
            builder.pattern(&pattern);
            Ok(())
        }
    })
}

pub(super) fn patterns(text: &str, meter: &Meter) -> Result<Vec<Hypergraph>> {
    let mut patterns = Vec::new();
    let only_pattern = |cursor: &mut Cursor<'_>| match cursor.at("error") {
        true => pattern(cursor),
        false => Err(cursor.expected("a pattern such as `error two token(a) token(b)`")),
    };
    each_statement(text, meter, only_pattern, |pattern| {
        patterns.push(pattern);
        Ok(())
    })?;
    Ok(patterns)
}

pub(super) fn graph(text: &str) -> Result<Hypergraph> {
    Cursor::whole(text, |cursor| edges(cursor, Hypergraph::new()))
        .map_err(|fault| fault.located(text))
}

/// Reads statements to the end of `text`. An error of `take` points at the start of its statement.
pub(super) fn each_statement<'a, S>(
    text: &'a str,
    meter: &Meter,
    mut parse: impl FnMut(&mut Cursor<'a>) -> Parsed<S>,
    mut take: impl FnMut(S) -> Result<()>,
) -> Result<()> {
    let located = |fault: SyntaxError| fault.located(text);
    let mut cursor = Cursor::new(text).map_err(located)?;
    version(&mut cursor, text)?;
    loop {
        while cursor.eat(";").map_err(located)? || cursor.token.kind == Kind::LineEnd {
            cursor.skip_line_ends().map_err(located)?;
        }
        if cursor.token.kind == Kind::End {
            return Ok(());
        }
        let start = cursor.token.span();
        let statement = parse(&mut cursor).map_err(located)?;
        meter.spend(cursor.end - start.start)?;
        take(statement).map_err(|error| error.at(text, start))?;
    }
}

fn version(cursor: &mut Cursor<'_>, text: &str) -> Result<()> {
    let located = |fault: SyntaxError| fault.located(text);
    if cursor.eat_below("version").map_err(located)? && !cursor.eat("1").map_err(located)? {
        let message = format!(
            "only version 1 can be read, but this is {}",
            cursor.token.describe()
        );
        return Err(Error::unsupported(message).at(text, cursor.token.span()));
    }
    Ok(())
}

fn statement(cursor: &mut Cursor<'_>) -> Parsed<Statement> {
    if cursor.at("error") {
        return pattern(cursor).map(Statement::Pattern);
    }
    if cursor.eat("initial")? {
        // Without its colon, a name could be an edge that lacks its brackets.
        let is_named = cursor.token.is_name() && cursor.peek()?.text == ":";
        let name = if is_named {
            cursor.name("a name")?
        } else {
            "".into()
        };
        cursor.eat(":")?;
        let graph = edges(cursor, Hypergraph::named(&name))?;
        return end_of_edges(cursor).map(|()| Statement::Initial(graph));
    }
    let name = heading(cursor, "`initial`, `error` or the name of a rule")?;
    let left = edges(cursor, Hypergraph::new())?;
    if !cursor.eat_below("->")? {
        end_of_edges(cursor)?;
        return Err(cursor.expected(&format!("`->` in rule `{name}`")));
    }
    let right = edges(cursor, Hypergraph::new())?;
    end_of_edges(cursor).map(|()| Statement::Rule(name, Box::new([left, right])))
}

/// `error NAME EDGES`.
pub(super) fn pattern(cursor: &mut Cursor<'_>) -> Parsed<Hypergraph> {
    cursor.expect("error")?;
    let name = heading(cursor, "the name of the pattern")?;
    let pattern = edges(cursor, Hypergraph::named(&name))?;
    end_of_edges(cursor).map(|()| pattern)
}

/// The name before a list of edges.
fn heading(cursor: &mut Cursor<'_>, what: &str) -> Parsed<String> {
    if at_edge(cursor)? {
        return Err(cursor.error(format!("expected {what} before this edge")));
    }
    let name = cursor.name(what)?.into_owned();
    cursor.eat(":").map(|_| name)
}

fn at_edge(cursor: &Cursor<'_>) -> Parsed<bool> {
    Ok(cursor.token.is_name() && cursor.peek()?.text == "(")
}

/// Adds edges to `graph` for as long as they follow, on whichever line.
fn edges(cursor: &mut Cursor<'_>, mut graph: Hypergraph) -> Parsed<Hypergraph> {
    loop {
        let mut ahead = cursor.clone();
        ahead.eat(",")?;
        ahead.skip_line_ends()?;
        if !at_edge(&ahead)? {
            return Ok(graph);
        }
        *cursor = ahead;
        let label = cursor.name("a label")?;
        let nodes = arguments(cursor, |cursor| match cursor.token.kind {
            Kind::Number => Ok(cursor.advance()?.name()),
            _ => cursor.name("a node"),
        })?;
        graph.add_edge(&label, nodes);
    }
}

/// A list in round brackets, which may be empty.
pub(super) fn arguments<'a, T>(
    cursor: &mut Cursor<'a>,
    item: impl FnMut(&mut Cursor<'a>) -> Parsed<T>,
) -> Parsed<Vec<T>> {
    cursor.bracketed(["(", ")"], |cursor| {
        if cursor.at(")") {
            Ok(Vec::new())
        } else {
            cursor.list(item)
        }
    })
}

fn end_of_edges(cursor: &Cursor<'_>) -> Parsed<()> {
    match cursor.token.kind {
        Kind::LineEnd | Kind::End => Ok(()),
        _ if cursor.at(";") => Ok(()),
        _ if cursor.token.is_name() => Err(cursor.error(format!(
            "an edge needs brackets, even without nodes: write `{}()`",
            cursor.token.text
        ))),
        _ => Err(cursor.expected("an edge such as `Link(x,y)`")),
    }
}
