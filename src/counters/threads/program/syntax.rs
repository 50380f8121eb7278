//! The statements of a thread program, as written.

use crate::Result;
use crate::base::stack::{Deep, try_deeper};
use crate::counters::threads::Span;
use crate::counters::threads::condition::{Condition, MAX_DEPTH, too_deep};
use crate::counters::threads::declarations::{Name, Names, Never, Shared, copies, list};
use crate::counters::tokens::Tokens;

const KEYWORDS: &[&str] = &[
    "bool",
    "lock",
    "void",
    "thread",
    "never",
    "when",
    "true",
    "false",
    "if",
    "else",
    "while",
    "break",
    "continue",
    "return",
    "synchronized",
    "wait",
    "notify",
    "notifyAll",
    "start",
    "assert",
    "assume",
    "skip",
];

type Expression = Condition<Name>;

#[derive(Default)]
pub(super) struct Source {
    pub(super) shared: Shared,
    pub(super) procedure_names: Names,
    pub(super) procedures: Vec<Procedure>,
    pub(super) thread_names: Names,
    /// The copies and the body of each kind of thread.
    pub(super) threads: Vec<(Option<u64>, Statement)>,
    pub(super) labels: Names,
    pub(super) properties: Vec<Never<Name, Name>>,
}

pub(super) struct Procedure {
    pub(super) parameters: Vec<Name>,
    pub(super) has_result: bool,
    pub(super) body: Statement,
}

pub(super) struct Statement {
    pub(super) form: Deep<Form>,
    /// The statement, without any statements inside it.
    pub(super) span: Span,
}

pub(super) struct Call {
    pub(super) procedure: Name,
    pub(super) arguments: Vec<Expression>,
}

pub(super) enum Value {
    Expressions(Vec<Expression>),
    Call(Call),
}

pub(super) enum Form {
    Block(Vec<Statement>),
    Labelled(usize, Box<Statement>),
    Declare(Vec<(Name, Value)>),
    Assign(Vec<Name>, Value),
    If(Expression, Box<Statement>, Option<Box<Statement>>),
    While(Expression, Box<Statement>),
    Break,
    Continue,
    Return(Option<Expression>),
    /// The lock, the body, and the body's last token.
    Synchronized(Name, Box<Statement>, Span),
    Wait(Name),
    Notify(Name),
    NotifyAll(Name),
    Start(Name),
    Assert(Expression),
    Assume(Expression),
}

pub(super) fn parse(text: &str) -> Result<Source> {
    let mut parser = Parser {
        tokens: Tokens::new(text),
        source: Source::default(),
    };
    while !parser.tokens.at_end() || parser.source.threads.is_empty() {
        parser.declaration()?;
    }
    Ok(parser.source)
}

fn name(tokens: &mut Tokens) -> Result<Name> {
    Name::parse(tokens, KEYWORDS)
}

fn expression(tokens: &mut Tokens) -> Result<Expression> {
    Condition::parse(tokens, KEYWORDS)
}

fn parenthesised<'a, T>(
    tokens: &mut Tokens<'a>,
    inner: impl FnOnce(&mut Tokens<'a>) -> Result<T>,
) -> Result<T> {
    tokens.expect("(")?;
    let value = inner(tokens)?;
    tokens.expect(")").map(|()| value)
}

fn arguments<'a, T>(
    tokens: &mut Tokens<'a>,
    item: impl FnMut(&mut Tokens<'a>) -> Result<T>,
) -> Result<Vec<T>> {
    parenthesised(tokens, |tokens| {
        if tokens.sees(")") {
            Ok(Vec::new())
        } else {
            list(tokens, item)
        }
    })
}

/// Whether the token `distance` after the next one is `token`.
fn comes(tokens: &Tokens, distance: usize, token: &str) -> bool {
    let mut ahead = *tokens;
    for _ in 0..distance {
        ahead.advance();
    }
    ahead.sees(token)
}

/// A call, or `count` expressions.
fn value(tokens: &mut Tokens, count: usize) -> Result<Value> {
    if count <= 1 && tokens.at_name(KEYWORDS) && comes(tokens, 1, "(") {
        return Ok(Value::Call(Call {
            procedure: name(tokens)?,
            arguments: arguments(tokens, expression)?,
        }));
    }
    let mut expressions = vec![expression(tokens)?];
    while expressions.len() < count {
        tokens.expect(",")?;
        expressions.push(expression(tokens)?);
    }
    Ok(Value::Expressions(expressions))
}

struct Parser<'a> {
    tokens: Tokens<'a>,
    source: Source,
}

impl Parser<'_> {
    fn declaration(&mut self) -> Result<()> {
        let Self { tokens, source } = self;
        let has_result = tokens.sees("bool") && comes(tokens, 2, "(");
        if has_result || tokens.sees("void") {
            tokens.advance();
            source
                .procedure_names
                .declare(&name(tokens)?, tokens.text())?;
            let parameters = arguments(tokens, |tokens| {
                tokens.expect("bool").and_then(|()| name(tokens))
            })?;
            let body = self.body()?;
            self.source.procedures.push(Procedure {
                parameters,
                has_result,
                body,
            });
        } else if tokens.eat("thread") {
            source.thread_names.declare(&name(tokens)?, tokens.text())?;
            let thread = (copies(tokens)?, self.body()?);
            self.source.threads.push(thread);
        } else if tokens.eat("never") {
            source
                .properties
                .push(Never::parse(tokens, KEYWORDS, name)?);
        } else if !source.shared.parse(tokens, KEYWORDS)? {
            return Err(tokens.expected("`bool`, `lock`, `void`, `thread` or `never`"));
        }
        Ok(())
    }

    fn body(&mut self) -> Result<Statement> {
        if self.tokens.sees("{") {
            self.statement(0)
        } else {
            Err(self.tokens.expected("`{`"))
        }
    }

    fn statement(&mut self, depth: usize) -> Result<Statement> {
        if depth > MAX_DEPTH {
            return Err(too_deep(&self.tokens));
        }
        let mut span = self.tokens.token.span();
        // The span ends where the first inner statement begins.
        let mut head_end = None;
        let mut inner = |parser: &mut Self| {
            head_end.get_or_insert(parser.tokens.end);
            try_deeper(|| parser.statement(depth + 1)).map(Box::new)
        };
        let form = if self.tokens.eat("{") {
            let mut statements = Vec::new();
            while !self.tokens.eat("}") {
                statements.push(*inner(self)?);
            }
            Form::Block(statements)
        } else if self.tokens.eat("if") {
            let (condition, then) = (parenthesised(&mut self.tokens, expression)?, inner(self)?);
            Form::If(
                condition,
                then,
                self.tokens.eat("else").then(|| inner(self)).transpose()?,
            )
        } else if self.tokens.eat("while") {
            Form::While(parenthesised(&mut self.tokens, expression)?, inner(self)?)
        } else if self.tokens.eat("synchronized") {
            Form::Synchronized(
                parenthesised(&mut self.tokens, name)?,
                inner(self)?,
                self.tokens.last(),
            )
        } else if self.tokens.at_name(KEYWORDS) && comes(&self.tokens, 1, ":") {
            let (label, labels) = (name(&mut self.tokens)?.text, &mut self.source.labels);
            let label = labels.position(&label).unwrap_or_else(|| labels.add(label));
            self.tokens.advance();
            Form::Labelled(label, inner(self)?)
        } else {
            let form = simple_statement(&mut self.tokens)?;
            head_end = Some(self.tokens.end);
            self.tokens.expect(";")?;
            form
        };
        span.end = head_end.unwrap_or(span.end).max(span.end);
        Ok(Statement {
            form: form.into(),
            span,
        })
    }
}

fn simple_statement(tokens: &mut Tokens) -> Result<Form> {
    if tokens.at_name(KEYWORDS) {
        let assigned = if comes(tokens, 1, "(") {
            Vec::new()
        } else {
            list(tokens, name)?
        };
        if !assigned.is_empty() {
            tokens.expect("=")?;
        }
        return value(tokens, assigned.len()).map(|value| Form::Assign(assigned, value));
    }
    let declared = |tokens: &mut Tokens| {
        let unset = Value::Expressions(vec![Condition::Constant(false)]);
        Ok((
            name(tokens)?,
            if tokens.eat("=") {
                value(tokens, 1)?
            } else {
                unset
            },
        ))
    };
    Ok(match () {
        () if tokens.sees(";") || tokens.eat("skip") => Form::Block(Vec::new()),
        () if tokens.eat("bool") => Form::Declare(list(tokens, declared)?),
        () if tokens.eat("break") => Form::Break,
        () if tokens.eat("continue") => Form::Continue,
        () if tokens.eat("return") => Form::Return(
            (!tokens.sees(";"))
                .then(|| expression(tokens))
                .transpose()?,
        ),
        () if tokens.eat("wait") => Form::Wait(parenthesised(tokens, name)?),
        () if tokens.eat("notify") => Form::Notify(parenthesised(tokens, name)?),
        () if tokens.eat("notifyAll") => Form::NotifyAll(parenthesised(tokens, name)?),
        () if tokens.eat("start") => Form::Start(name(tokens)?),
        () if tokens.eat("assert") => Form::Assert(expression(tokens)?),
        () if tokens.eat("assume") => Form::Assume(expression(tokens)?),
        () => return Err(tokens.expected("a statement")),
    })
}
