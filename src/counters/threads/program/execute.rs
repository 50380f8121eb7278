//! Executes the instructions that need no other thread, with values in place of expressions.

use hashbrown::HashSet;

use super::{Frame, Instruction, MAX_MOVES, Operation, Variable};
use crate::base::Meter;
use crate::counters::threads::declarations::Shared;
use crate::counters::threads::expression::Expression;
use crate::counters::threads::global::{Case, with};
use crate::{Error, Result};

/// A thread within one step.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Execution {
    pub(super) frame: Frame,
    /// The shared values before the step, as far as they are known.
    pub(super) before: Case,
    pub(super) written: Case,
}

pub(super) struct Executor<'a> {
    pub(super) code: &'a [Instruction],
    pub(super) shared: &'a Shared,
    pub(super) meter: &'a Meter,
}

impl Executor<'_> {
    /// The ways in which the step at `frame` can end. An atomic block that reads a variable which
    /// `before` lacks has some for each of its values.
    pub(super) fn step(&self, frame: Frame, before: Case) -> Result<Vec<Execution>> {
        let (meter, written) = (self.meter.scoped(), Case::new());
        let mut open = self.successors(Execution {
            frame,
            before,
            written,
        })?;
        let (mut seen, mut ended) = (HashSet::new(), Vec::new());
        while let Some(now) = open.pop() {
            let size = 8 + now.before.len() + now.written.len();
            meter.spend(size)?;
            if !seen.insert(now.clone()) {
                continue;
            }
            meter.charge(64 * size)?;
            check_size(seen.len())?;
            let instruction = &self.code[now.frame.counter];
            if instruction.is_atomic && !matches!(instruction.operation, Operation::Fail(_)) {
                open.extend(self.successors(now)?);
            } else {
                ended.push(now);
            }
        }
        Ok(ended)
    }

    /// Executes one instruction, or first tries each value of a variable that it reads.
    fn successors(&self, now: Execution) -> Result<Vec<Execution>> {
        let Frame { counter, locals } = now.frame;
        let Instruction {
            operation, span, ..
        } = &self.code[counter];
        self.meter.spend(span.len())?;
        let fold = |expression: &Expression<Variable>| {
            expression.map(&|variable| match *variable {
                Variable::Local(slot) => slot.kind.constant(slot.get(locals)),
                Variable::Shared(at) => match now.written.get(&at).or(now.before.get(&at)) {
                    Some(&value) => self.shared.types[at].constant(value),
                    None => Expression::Variable(at),
                },
            })
        };
        let (condition, assignments, otherwise) = match operation {
            Operation::Assign(assignments, fits) => {
                (fold(fits), &assignments[..], Some(counter + 2))
            }
            Operation::Branch(condition, otherwise) => (fold(condition), &[][..], Some(*otherwise)),
            Operation::Assume(condition) => (fold(condition), &[][..], None),
            _ => (Expression::Constant(true), &[][..], None),
        };
        let values = Vec::from_iter(assignments.iter().map(|assignment| fold(&assignment.1)));
        let unknown = |it: &Expression<usize>| it.find(&|leaf| leaf.as_variable().copied());
        if let Some(variable) = values.iter().chain([&condition]).find_map(unknown) {
            let guess = |value| Execution {
                before: with(&now.before, variable, value),
                ..now.clone()
            };
            return Ok(self.shared.types[variable].values().map(guess).collect());
        }
        let mut results = Vec::from_iter(
            condition
                .is_possible()
                .then(|| (locals, now.written.clone())),
        );
        for ((variable, _), value) in assignments.iter().zip(&values) {
            for (locals, written) in std::mem::take(&mut results) {
                check_size(results.len())?;
                for new in value.values(variable.kind(self.shared)) {
                    self.meter.spend(1 + written.len())?;
                    results.push(match *variable {
                        Variable::Local(slot) => (slot.set(locals, new), written.clone()),
                        Variable::Shared(at) => (locals, with(&written, at, new)),
                    });
                }
            }
        }
        let arrive = |counter, (locals, written)| Execution {
            frame: Frame::at(self.code, counter, locals),
            before: now.before.clone(),
            written,
        };
        let turned = otherwise.filter(|_| condition.is(false).is_possible());
        let turned = turned.map(|target| arrive(target, (locals, now.written.clone())));
        Ok((results
            .into_iter()
            .map(|result| arrive(counter + 1, result)))
        .chain(turned)
        .collect())
    }
}

fn check_size(ways: usize) -> Result<()> {
    match ways > MAX_MOVES {
        true => Err(Error::too_large(format!(
            "this step has over {MAX_MOVES} cases"
        ))),
        false => Ok(()),
    }
}
