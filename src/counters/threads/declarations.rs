//! What the two languages write alike: names, shared variables, numbers of copies and properties.

use hashbrown::HashMap;

use super::expression::{Expression, Type};
use super::{Span, Violation};
use crate::counters::VariableId;
use crate::counters::tokens::Tokens;
use crate::{Error, Result};

/// The most threads that a text may ask for in one place.
const MAX_THREADS: u64 = 10_000;
/// The most ways in which the shared variables can start, each of which is an initial region.
const MAX_STARTS: usize = 1 << 12;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Name {
    pub(super) text: String,
    pub(super) span: Span,
}

impl Name {
    pub(super) fn parse(tokens: &mut Tokens, keywords: &[&str]) -> Result<Self> {
        Ok(Self {
            text: tokens.name(keywords)?.into_owned(),
            span: tokens.last(),
        })
    }

    /// The error that this name, in the text `source`, has a `fault` such as "is recursive".
    pub(super) fn error(&self, source: &str, fault: &str) -> Error {
        Error::invalid(format!("`{}` {fault}", self.text)).at(source, self.span.clone())
    }
}

/// One or more items between commas.
pub(super) fn list<'a, T>(
    tokens: &mut Tokens<'a>,
    mut item: impl FnMut(&mut Tokens<'a>) -> Result<T>,
) -> Result<Vec<T>> {
    let mut items = vec![item(tokens)?];
    while tokens.eat(",") {
        items.push(item(tokens)?);
    }
    Ok(items)
}

/// Names of one kind, numbered in order of declaration.
#[derive(Clone, Debug, Default)]
pub(super) struct Names {
    pub(super) all: Vec<String>,
    positions: HashMap<String, usize>,
}

impl Names {
    pub(super) fn position(&self, name: &str) -> Option<usize> {
        self.positions.get(name).copied()
    }

    pub(super) fn add(&mut self, name: String) -> usize {
        self.positions.insert(name.clone(), self.all.len());
        self.all.push(name);
        self.all.len() - 1
    }

    pub(super) fn declare(&mut self, name: &Name, source: &str) -> Result<usize> {
        match self.position(&name.text) {
            Some(_) => Err(name.error(source, "is declared twice")),
            None => Ok(self.add(name.text.clone())),
        }
    }

    pub(super) fn find(&self, name: &Name, kind: &str, source: &str) -> Result<usize> {
        self.position(&name.text)
            .ok_or_else(|| name.error(source, &format!("is not declared as a {kind}")))
    }
}

/// How a shared variable starts. A lock is a Boolean that is true while it is held.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Start {
    /// A Boolean is 0 or 1.
    Value(i64),
    Either,
    Lock,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Shared {
    pub(super) names: Names,
    pub(super) starts: Vec<Start>,
    pub(super) types: Vec<Type>,
    /// By variable, the number of values that it and those before it have.
    ends: Vec<usize>,
}

impl Shared {
    /// Reads `bool a, b = true, c = *;`, `int[0..3] n;` or `lock m;`, and tells whether that came next.
    pub(super) fn parse(&mut self, tokens: &mut Tokens, keywords: &[&str]) -> Result<bool> {
        let is_lock = tokens.eat("lock");
        let kind = if is_lock {
            Some(Type::Bool)
        } else {
            Type::parse(tokens)?
        };
        let Some(kind) = kind else {
            return Ok(false);
        };
        list(tokens, |tokens| {
            self.names
                .declare(&Name::parse(tokens, keywords)?, tokens.text())?;
            let start = match is_lock {
                true => Start::Lock,
                false if tokens.eat("=") => self.initial_value(kind, tokens)?,
                false => Start::Value(kind.default_value()),
            };
            self.starts.push(start);
            self.types.push(kind);
            self.ends.push(self.counter_count() + kind.size());
            Ok(())
        })?;
        tokens.expect(";").map(|()| true)
    }

    fn initial_value(&self, kind: Type, tokens: &mut Tokens) -> Result<Start> {
        if !tokens.eat("*") {
            return kind.parse_value(tokens).map(Start::Value);
        }
        if self.start_count() * kind.size() > MAX_STARTS {
            let message = format!(
                "the shared variables that start as `*` have over {MAX_STARTS} values together"
            );
            return Err(tokens.blame_last(Error::too_large(message)));
        }
        Ok(Start::Either)
    }

    /// In how many ways the variables can start.
    pub(super) fn start_count(&self) -> usize {
        let open = (self.starts.iter().zip(&self.types)).filter(|it| *it.0 == Start::Either);
        open.map(|it| it.1.size()).product()
    }

    /// The counter that is 1 while `variable` has `value`.
    pub(super) fn counter(&self, variable: usize, value: i64) -> VariableId {
        let kind = self.types[variable];
        VariableId::new(self.ends[variable] - kind.size() + kind.position(value))
    }

    pub(super) fn counter_count(&self) -> usize {
        self.ends.last().copied().unwrap_or(0)
    }

    /// A Boolean or an integer, with its type.
    pub(super) fn variable(&self, name: &Name, source: &str) -> Result<(usize, Type)> {
        let found = self
            .names
            .position(&name.text)
            .filter(|&at| self.starts[at] != Start::Lock);
        let found = found.map(|at| (at, self.types[at]));
        found.ok_or_else(|| name.error(source, "is not declared as a Boolean or an integer"))
    }

    /// [`Expression::resolve`] for one that has no locals.
    pub(super) fn resolve(
        &self,
        expression: &Expression<Name>,
        wanted: Type,
        place: (&str, &Span),
    ) -> Result<Expression<usize>> {
        expression.resolve(wanted, place, |name| self.variable(name, place.0))
    }

    pub(super) fn lock(&self, name: &Name, source: &str) -> Result<usize> {
        let found = self
            .names
            .position(&name.text)
            .filter(|&at| self.starts[at] == Start::Lock);
        found.ok_or_else(|| name.error(source, "is not declared as a lock"))
    }
}

fn thread_count(tokens: &mut Tokens) -> Result<u64> {
    match tokens.number()? {
        count @ ..=MAX_THREADS => Ok(count),
        _ => Err(tokens.blame_last(Error::too_large(format!("more than {MAX_THREADS} threads")))),
    }
}

/// Reads `[3]`, or `[*]` as `None`. Without brackets there is one copy.
pub(super) fn copies(tokens: &mut Tokens) -> Result<Option<u64>> {
    if !tokens.eat("[") {
        return Ok(Some(1));
    }
    let copies = if tokens.eat("*") {
        None
    } else {
        Some(thread_count(tokens)?)
    };
    tokens.expect("]").map(|()| copies)
}

/// `never a + b >= 2, c when flag;`: no state has so many threads at each group of places.
#[derive(Clone, Debug)]
pub(super) struct Never<P, V> {
    pub(super) counts: Vec<(Vec<P>, u64)>,
    pub(super) condition: Expression<V>,
    pub(super) span: Span,
    pub(super) violation: Violation,
}

impl<P> Never<P, Name> {
    /// Reads on from the word `never`.
    pub(super) fn parse(
        tokens: &mut Tokens,
        keywords: &[&str],
        place: impl Fn(&mut Tokens) -> Result<P>,
    ) -> Result<Self> {
        let start = tokens.last().start;
        let count = |tokens: &mut Tokens| {
            let mut places = vec![place(tokens)?];
            while tokens.eat("+") {
                places.push(place(tokens)?);
            }
            Ok((
                places,
                if tokens.eat(">=") {
                    thread_count(tokens)?
                } else {
                    1
                },
            ))
        };
        let counts = if tokens.sees("when") {
            Vec::new()
        } else {
            list(tokens, count)?
        };
        let condition = if tokens.eat("when") {
            Expression::parse(tokens, keywords)?
        } else {
            Expression::Constant(true)
        };
        let span = start..tokens.end;
        tokens.expect(";").map(|()| Self {
            counts,
            condition,
            span,
            violation: Violation::Property,
        })
    }

    /// The same property, with each place replaced by those that `find` gives for it.
    pub(super) fn resolve<Q: Ord>(
        &self,
        shared: &Shared,
        source: &str,
        find: impl Fn(&P) -> Result<Vec<Q>>,
    ) -> Result<Never<Q, usize>> {
        let mut counts = Vec::new();
        for (places, count) in &self.counts {
            let found = places.iter().map(&find).collect::<Result<Vec<_>>>()?;
            let mut places: Vec<Q> = found.into_iter().flatten().collect();
            places.sort_unstable();
            places.dedup();
            counts.push((places, *count));
        }
        let condition = shared.resolve(&self.condition, Type::Bool, (source, &self.span))?;
        Ok(Never {
            counts,
            condition,
            span: self.span.clone(),
            violation: self.violation,
        })
    }
}
