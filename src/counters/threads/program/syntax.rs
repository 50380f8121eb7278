//! The statements of a thread program, as written.

use crate::Result;
use crate::base::stack::{Deep, try_deeper};
use crate::counters::threads::Span;
use crate::counters::threads::declarations::{Name, Names, Never, Shared, copies, list};
use crate::counters::threads::expression::{Expression, MAX_DEPTH, Operator, Type, too_deep};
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

type Written = Expression<Name>;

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
    pub(super) parameters: Vec<(Type, Name)>,
    pub(super) result: Option<Type>,
    pub(super) body: Statement,
}

pub(super) struct Statement {
    pub(super) form: Deep<Form>,
    /// The statement, without any statements inside it.
    pub(super) span: Span,
}

pub(super) struct Call {
    pub(super) procedure: Name,
    pub(super) arguments: Vec<Written>,
}

pub(super) enum Value {
    Expressions(Vec<Written>),
    Call(Call),
}

pub(super) enum Form {
    Block(Vec<Statement>),
    Labelled(usize, Box<Statement>),
    Declare(Type, Vec<(Name, Value)>),
    Assign(Vec<Name>, Value),
    If(Written, Box<Statement>, Option<Box<Statement>>),
    While(Written, Box<Statement>),
    Break,
    Continue,
    Return(Option<Written>),
    /// The lock, the body, and the body's last token.
    Synchronized(Name, Box<Statement>, Span),
    Atomic(Box<Statement>),
    Wait(Name),
    Notify(Name),
    NotifyAll(Name),
    Start(Name),
    Assert(Written),
    Assume(Written),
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

fn expression(tokens: &mut Tokens) -> Result<Written> {
    Expression::parse(tokens, KEYWORDS)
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
        let mut ahead = *tokens;
        let result = Type::parse(&mut ahead)?;
        let is_procedure = match result {
            Some(_) => comes(&ahead, 1, "("),
            None => ahead.eat("void"),
        };
        if is_procedure {
            *tokens = ahead;
            source
                .procedure_names
                .declare(&name(tokens)?, tokens.text())?;
            let parameters = arguments(tokens, |tokens| {
                let kind =
                    Type::parse(tokens)?.ok_or_else(|| tokens.expected("`bool` or `int`"))?;
                Ok((kind, name(tokens)?))
            })?;
            let body = self.body()?;
            self.source.procedures.push(Procedure {
                parameters,
                result,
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
            return Err(tokens.expected("`bool`, `int`, `lock`, `void`, `thread` or `never`"));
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
        } else if self.tokens.sees("atomic") && comes(&self.tokens, 1, "{") {
            // Before anything else, the word is a name.
            self.tokens.advance();
            Form::Atomic(inner(self)?)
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

fn declaration_of_locals(tokens: &mut Tokens, kind: Type) -> Result<Form> {
    let declared = list(tokens, |tokens| {
        let name = name(tokens)?;
        match tokens.eat("=") {
            true => Ok((name, value(tokens, 1)?)),
            false => Ok((
                name,
                Value::Expressions(vec![kind.constant(kind.default_value())]),
            )),
        }
    });
    Ok(Form::Declare(kind, declared?))
}

/// A call, `a, b = e, f`, or one of `a++`, `a--`, `a += e` and `a -= e`.
fn assignment(tokens: &mut Tokens) -> Result<Form> {
    if comes(tokens, 1, "(") {
        return Ok(Form::Assign(Vec::new(), value(tokens, 0)?));
    }
    let assigned = list(tokens, name)?;
    let operator = if tokens.sees("+") {
        Operator::Add
    } else {
        Operator::Subtract
    };
    let change = if assigned.len() == 1 && tokens.eat_any(&["++", "--"]) {
        Expression::Number(1)
    } else if assigned.len() == 1 && tokens.eat_any(&["+=", "-="]) {
        expression(tokens)?
    } else {
        tokens.expect("=")?;
        return value(tokens, assigned.len()).map(|value| Form::Assign(assigned, value));
    };
    let changed = Expression::unfolded(
        operator,
        [Expression::Variable(assigned[0].clone()), change],
    );
    Ok(Form::Assign(assigned, Value::Expressions(vec![changed])))
}

fn simple_statement(tokens: &mut Tokens) -> Result<Form> {
    if let Some(kind) = Type::parse(tokens)? {
        return declaration_of_locals(tokens, kind);
    }
    if tokens.at_name(KEYWORDS) {
        return assignment(tokens);
    }
    Ok(match () {
        () if tokens.sees(";") || tokens.eat("skip") => Form::Block(Vec::new()),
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
