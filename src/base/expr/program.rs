//! Guards and actions whose names have been looked up: running them, and what they touch.

use std::ops::Range;

use super::parser::{Syntax, Written};
use super::tokens::{Parsed, SyntaxError};
use super::tree::{Expression, Fault, Operator, Statement};
use super::variables::{Variable, Variables};
use crate::base::stack::deeper;

/// One run of an action may go round its loops this often.
pub(super) const ROUND_LIMIT: u32 = 1_000_000;

/// An expression whose leaves are positions in a [`Variables`] list.
pub(crate) type Guard = Expression<usize>;
pub(crate) type Action = Vec<Statement<usize>>;

/// Looks up names: first among the constants, then among the variables.
pub(crate) struct Resolver<'a> {
    pub(crate) variables: &'a Variables,
    pub(crate) constant: &'a dyn Fn(&str) -> Option<Result<i64, Fault>>,
}

impl Resolver<'_> {
    pub(crate) fn guard(&self, syntax: &Syntax<'_>) -> Parsed<Guard> {
        syntax.substitute(&|leaf, index| self.leaf(leaf, index))
    }

    pub(crate) fn action(&self, statements: &[Statement<Written<'_>>]) -> Parsed<Action> {
        statements
            .iter()
            .map(|statement| deeper(|| self.statement(statement)))
            .collect()
    }

    fn statement(&self, statement: &Statement<Written<'_>>) -> Parsed<Statement<usize>> {
        Ok(match statement {
            Statement::Assign {
                target,
                index,
                value,
            } => {
                let index = index.as_ref().map(|index| self.guard(index)).transpose()?;
                let Expression::Leaf(target, index) = self.leaf(target, index)? else {
                    return Err(SyntaxError::new(
                        target.span(),
                        "a constant cannot be assigned",
                    ));
                };
                let index = index.map(|index| *index);
                Statement::Assign {
                    target,
                    index,
                    value: self.guard(value)?,
                }
            }
            Statement::If(condition, then, otherwise) => Statement::If(
                self.guard(condition)?,
                self.action(then)?.into(),
                self.action(otherwise)?.into(),
            ),
            Statement::While(condition, body) => {
                Statement::While(self.guard(condition)?, self.action(body)?.into())
            }
        })
    }

    fn leaf(&self, leaf: &Written<'_>, index: Option<Guard>) -> Parsed<Guard> {
        let (name, span) = match leaf {
            Written::Name(name, span) => (name, span),
            Written::Tokens(_) => {
                return Err(SyntaxError::new(leaf.span(), Written::MISPLACED_TOKENS));
            }
            Written::Number(_, span) => {
                return Err(SyntaxError::new(
                    span.clone(),
                    "this is not a 64-bit integer",
                ));
            }
        };
        let fault = |message: String| SyntaxError::new(span.clone(), message);
        if let (None, Some(value)) = (&index, (self.constant)(name)) {
            return value
                .map(Expression::Integer)
                .map_err(|cause| fault(cause.to_string()));
        }
        let Some(position) = self.variables.position(name) else {
            return Err(fault(format!("`{name}` is not a declared variable")));
        };
        match (self.variables.list()[position].is_array(), index) {
            (true, None) => Err(fault(format!("`{name}` is an array and needs an index"))),
            (false, Some(_)) => Err(fault(format!("`{name}` is not an array"))),
            (_, index) => Ok(Expression::Leaf(position, index.map(Box::new))),
        }
    }
}

/// The runs of values that a guard and an action may read and write.
#[derive(Default)]
pub(crate) struct Footprint {
    pub(crate) reads: Vec<Range<usize>>,
    pub(crate) writes: Vec<Range<usize>>,
}

impl Variables {
    pub(crate) fn evaluate(&self, expression: &Guard, values: &[i64]) -> Result<i64, Fault> {
        expression.evaluate(&|&variable, index| Ok(values[self.list()[variable].slot(index)?]))
    }

    /// Runs `action` on `values`.
    pub(crate) fn execute(&self, action: &Action, values: &mut [i64]) -> Result<(), Fault> {
        self.run(action, values, &mut 0)
    }

    fn run(&self, action: &Action, values: &mut [i64], rounds: &mut u32) -> Result<(), Fault> {
        for statement in action {
            match statement {
                Statement::Assign {
                    target,
                    index,
                    value,
                } => {
                    let index = index.as_ref().map(|index| self.evaluate(index, values));
                    let slot = self.list()[*target].slot(index.transpose()?)?;
                    let value = self.evaluate(value, values)?;
                    values[slot] = value;
                }
                Statement::If(condition, then, otherwise) => {
                    let holds = self.evaluate(condition, values)? != 0;
                    deeper(|| self.run(if holds { then } else { otherwise }, values, rounds))?;
                }
                Statement::While(condition, body) => {
                    while self.evaluate(condition, values)? != 0 {
                        *rounds += 1;
                        if *rounds > ROUND_LIMIT {
                            let message = format!("its loops ran more than {ROUND_LIMIT} rounds");
                            return Err(Fault::other(message));
                        }
                        deeper(|| self.run(body, values, rounds))?;
                    }
                }
            }
        }
        Ok(())
    }

    pub(crate) fn note_reads(&self, expression: &Guard, footprint: &mut Footprint) {
        expression.for_each_leaf(&mut |&variable, index| {
            footprint.reads.push(reach(&self.list()[variable], index));
        });
    }

    /// Notes as read what the action writes on some runs only, since on others the old value stays.
    pub(crate) fn note_kept(&self, action: &Action, footprint: &mut Footprint) {
        for statement in action {
            if let Statement::Assign { target, index, .. } = statement {
                let slots = reach(&self.list()[*target], index.as_ref());
                footprint.reads.extend((slots.len() > 1).then_some(slots));
            } else {
                let mut inner = Footprint::default();
                self.note_effects(std::slice::from_ref(statement), &mut inner);
                footprint.reads.append(&mut inner.writes);
            }
        }
    }

    /// Conditions that all hold exactly if `guard` does. Only the last can have a fault, so a false
    /// one always means that the guard is false.
    pub(crate) fn conjuncts(&self, guard: &Guard) -> Vec<Guard> {
        let Expression::Chain(first, rest) = guard else {
            return vec![guard.clone()];
        };
        let ands = rest.iter().rev().take_while(|link| link.0 == Operator::And);
        let (head, mut tail) = rest.split_at(rest.len() - ands.count());
        let chain = |first: &Guard, rest: &[(Operator, Guard)]| match rest {
            [] => first.clone(),
            _ => Expression::Chain(Box::new(first.clone()), rest.to_vec().into()),
        };
        let (mut parts, mut next) = (Vec::new(), chain(first, head));
        while let ([(_, following), later @ ..], true) = (tail, self.is_total(&next)) {
            parts.push(std::mem::replace(&mut next, following.clone()));
            tail = later;
        }
        parts.push(chain(&next, tail));
        parts
    }

    /// Whether the expression is sure to have a value.
    fn is_total(&self, expression: &Guard) -> bool {
        let is_safe = |operator: Operator| operator.precedence() <= Operator::COMPARISON;
        deeper(|| match expression {
            Expression::Leaf(variable, Some(index)) => constant_value(index)
                .is_some_and(|index| self.list()[*variable].slot(Some(index)).is_ok()),
            Expression::Leaf(_, None) => true,
            Expression::Not(operand) => self.is_total(operand),
            Expression::Chain(first, rest) if rest.iter().all(|link| is_safe(link.0)) => {
                self.is_total(first) && rest.iter().all(|link| self.is_total(&link.1))
            }
            _ => constant_value(expression).is_some(),
        })
    }

    pub(crate) fn note_effects(&self, action: &[Statement<usize>], footprint: &mut Footprint) {
        for statement in action {
            match statement {
                Statement::Assign {
                    target,
                    index,
                    value,
                } => {
                    footprint
                        .writes
                        .push(reach(&self.list()[*target], index.as_ref()));
                    index
                        .iter()
                        .chain([value])
                        .for_each(|read| self.note_reads(read, footprint));
                }
                Statement::If(condition, then, otherwise) => {
                    self.note_reads(condition, footprint);
                    deeper(|| self.note_effects(then, footprint));
                    deeper(|| self.note_effects(otherwise, footprint));
                }
                Statement::While(condition, body) => {
                    self.note_reads(condition, footprint);
                    deeper(|| self.note_effects(body, footprint));
                }
            }
        }
    }
}

impl Footprint {
    /// The slots in any of `runs`, in order.
    pub(crate) fn slots(mut runs: Vec<Range<usize>>) -> Vec<usize> {
        runs.sort_unstable_by_key(|run| run.start);
        let mut slots: Vec<usize> = Vec::new();
        for run in runs {
            slots.extend(run.start.max(slots.last().map_or(0, |last| last + 1))..run.end);
        }
        slots
    }
}

/// The value of an expression that needs no variable.
pub(super) fn constant_value(expression: &Guard) -> Option<i64> {
    expression.evaluate(&|_, _| Err(Fault::Overflow)).ok()
}

/// One slot where the index is constant, and otherwise the whole variable.
fn reach(variable: &Variable, index: Option<&Guard>) -> Range<usize> {
    match index
        .and_then(constant_value)
        .map(|index| variable.slot(Some(index)))
    {
        Some(Ok(slot)) => slot..slot + 1,
        _ => variable.slots(),
    }
}
