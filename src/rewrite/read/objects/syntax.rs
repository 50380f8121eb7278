//! The statements of an object-based graph grammar, as written.

use std::borrow::Cow;
use std::ops::Range;

use crate::base::expr::{Cursor, Kind, Parsed, SyntaxError};
use crate::rewrite::Hypergraph;
use crate::rewrite::read::text::{arguments, pattern};

#[derive(Clone, Debug)]
pub(super) struct Name<'a> {
    pub(super) text: Cow<'a, str>,
    span: Range<usize>,
}

impl Name<'_> {
    /// An error that points at the name, and whose message goes on from it.
    pub(super) fn fault(&self, rest: &str) -> SyntaxError {
        SyntaxError::new(self.span.clone(), format!("`{}` {rest}", self.text))
    }
}

/// An attribute or a parameter.
pub(super) struct Field<'a> {
    pub(super) name: Name<'a>,
    pub(super) class: Name<'a>,
}

pub(super) struct Class<'a> {
    pub(super) name: Name<'a>,
    pub(super) attributes: Vec<Field<'a>>,
}

pub(super) struct Message<'a> {
    pub(super) name: Name<'a>,
    pub(super) parameters: Vec<Field<'a>>,
    pub(super) recipient: Name<'a>,
}

pub(super) enum Action<'a> {
    /// `name = new Class(values)`, or `name = new Class` for an uninitialised object.
    Create {
        name: Name<'a>,
        class: Name<'a>,
        values: Option<Vec<Name<'a>>>,
    },
    /// `attribute := value`.
    Assign {
        attribute: Name<'a>,
        value: Name<'a>,
    },
    /// `send message(values) to recipient`.
    Send {
        message: Name<'a>,
        values: Vec<Name<'a>>,
        recipient: Name<'a>,
    },
}

/// `rule Name: [new] Class on message(parameters) [when a == b, …] { actions }`.
pub(super) struct Reaction<'a> {
    pub(super) name: Name<'a>,
    pub(super) is_new: bool,
    pub(super) class: Name<'a>,
    pub(super) message: Name<'a>,
    pub(super) parameters: Vec<Name<'a>>,
    pub(super) equalities: Vec<[Name<'a>; 2]>,
    pub(super) actions: Vec<Action<'a>>,
}

pub(super) enum Statement<'a> {
    Class(Class<'a>),
    Message(Message<'a>),
    Initial(Vec<Action<'a>>),
    Rule(Box<Reaction<'a>>),
    Pattern(Box<Hypergraph>),
}

pub(super) fn statement<'a>(cursor: &mut Cursor<'a>) -> Parsed<Statement<'a>> {
    if cursor.eat("class")? {
        let name = name(cursor, "the name of the class")?;
        let attributes = optional_arguments(cursor, field)?.unwrap_or_default();
        Ok(Statement::Class(Class { name, attributes }))
    } else if cursor.eat("message")? {
        let (name, parameters, recipient) = addressed(cursor, field, "the class that receives it")?;
        Ok(Statement::Message(Message {
            name,
            parameters,
            recipient,
        }))
    } else if cursor.eat("initial")? {
        actions(cursor).map(Statement::Initial)
    } else if cursor.eat("rule")? {
        reaction(cursor).map(Box::new).map(Statement::Rule)
    } else if cursor.at("error") {
        pattern(cursor).map(Box::new).map(Statement::Pattern)
    } else {
        Err(cursor.expected("`class`, `message`, `initial`, `rule` or `error`"))
    }
}

fn name<'a>(cursor: &mut Cursor<'a>, what: &str) -> Parsed<Name<'a>> {
    let span = cursor.token.span();
    cursor.name(what).map(|text| Name { text, span })
}

fn object<'a>(cursor: &mut Cursor<'a>) -> Parsed<Name<'a>> {
    name(cursor, "the name of an object")
}

fn field<'a>(cursor: &mut Cursor<'a>) -> Parsed<Field<'a>> {
    let own = name(cursor, "`name: Class`")?;
    cursor.expect(":")?;
    Ok(Field {
        name: own,
        class: name(cursor, "a class")?,
    })
}

fn optional_arguments<'a, T>(
    cursor: &mut Cursor<'a>,
    item: fn(&mut Cursor<'a>) -> Parsed<T>,
) -> Parsed<Option<Vec<T>>> {
    cursor.at("(").then(|| arguments(cursor, item)).transpose()
}

/// `message(items) to recipient`.
fn addressed<'a, T>(
    cursor: &mut Cursor<'a>,
    item: fn(&mut Cursor<'a>) -> Parsed<T>,
    recipient: &str,
) -> Parsed<(Name<'a>, Vec<T>, Name<'a>)> {
    let message = name(cursor, "the name of a message")?;
    let items = optional_arguments(cursor, item)?.unwrap_or_default();
    cursor.expect("to")?;
    Ok((message, items, name(cursor, recipient)?))
}

fn reaction<'a>(cursor: &mut Cursor<'a>) -> Parsed<Reaction<'a>> {
    let own = name(cursor, "the name of the rule")?;
    cursor.expect(":")?;
    let is_new = cursor.eat("new")?;
    let class = name(cursor, "a class")?;
    cursor.expect("on")?;
    let equality = |cursor: &mut Cursor<'a>| {
        let first = object(cursor)?;
        cursor.expect("==")?;
        Ok([first, object(cursor)?])
    };
    Ok(Reaction {
        name: own,
        is_new,
        class,
        message: name(cursor, "the name of a message")?,
        parameters: optional_arguments(cursor, object)?.unwrap_or_default(),
        equalities: if cursor.eat_below("when")? {
            cursor.list(equality)?
        } else {
            Vec::new()
        },
        actions: actions(cursor)?,
    })
}

fn actions<'a>(cursor: &mut Cursor<'a>) -> Parsed<Vec<Action<'a>>> {
    cursor.skip_line_ends()?;
    cursor.expect("{")?;
    let mut actions = Vec::new();
    while !cursor.eat("}")? {
        if cursor.token.kind == Kind::LineEnd || cursor.at(";") {
            cursor.advance()?;
        } else {
            actions.push(action(cursor)?);
        }
    }
    Ok(actions)
}

fn action<'a>(cursor: &mut Cursor<'a>) -> Parsed<Action<'a>> {
    if cursor.eat("send")? {
        let (message, values, recipient) =
            addressed(cursor, object, "the object that receives it")?;
        return Ok(Action::Send {
            message,
            values,
            recipient,
        });
    }
    let target = name(cursor, "`send`, an assignment or `}`")?;
    if cursor.eat(":=")? {
        return Ok(Action::Assign {
            attribute: target,
            value: object(cursor)?,
        });
    }
    if !(cursor.eat("=")? && cursor.eat("new")?) {
        return Err(cursor.expected("`:= object` or `= new Class`"));
    }
    Ok(Action::Create {
        name: target,
        class: name(cursor, "a class")?,
        values: optional_arguments(cursor, object)?,
    })
}
