//! Assignments, and the calls that are inlined for them.

use super::Flattener;
use crate::Result;
use crate::counters::threads::declarations::Name;
use crate::counters::threads::expression::{Expression, Type};
use crate::counters::threads::program::syntax::{Call, Procedure, Value};
use crate::counters::threads::program::{Operation, Slot, Variable};
use crate::counters::threads::{Span, Violation};

impl Flattener<'_> {
    /// Emits an assignment, and the failure that it leads to if a value can be out of range.
    pub(super) fn emit_assignment(
        &mut self,
        assignments: Vec<(Variable, Expression<Variable>)>,
        span: &Span,
    ) -> Result<usize> {
        let kind = |variable: &Variable| variable.kind(&self.source.shared);
        let fits = (assignments.iter()).map(|(variable, value)| value.fits(kind(variable), &kind));
        let fits = Expression::join(false, fits);
        let can_fail = fits != Expression::Constant(true);
        let position = self.emit(Operation::Assign(assignments, fits), span)?;
        if can_fail {
            let over = self.emit(Operation::Jump(0), span)?;
            let failure = self.emit(Operation::Fail(Violation::Range), span)?;
            self.code[failure].locals = 0;
            self.land([over]);
        }
        Ok(position)
    }

    /// The values to assign, after inlining the call if there is one. Its result stays in scope.
    fn evaluate(
        &mut self,
        value: &Value,
        wanted: &[Type],
        span: &Span,
    ) -> Result<Vec<Expression<Variable>>> {
        let Call {
            procedure: name,
            arguments,
        } = match value {
            Value::Expressions(values) => {
                let values = values.iter().zip(wanted);
                return values
                    .map(|(value, &kind)| self.expression(value, kind, span))
                    .collect();
            }
            Value::Call(call) => call,
        };
        let position = self
            .source
            .procedure_names
            .find(name, "procedure", self.text)?;
        let Procedure {
            parameters, result, ..
        } = &self.source.procedures[position];
        if self
            .bodies
            .iter()
            .any(|body| body.procedure == Some(position))
        {
            return Err(name.error(self.text, "is called recursively"));
        } else if parameters.len() != arguments.len() {
            return Err(name.error(
                self.text,
                &format!(
                    "takes {} arguments, not {}",
                    parameters.len(),
                    arguments.len()
                ),
            ));
        }
        let fault = match (wanted.first(), result) {
            (Some(_), None) => Some("returns no value"),
            (Some(Type::Bool), Some(Type::Int(..))) => Some("returns an integer, not a Boolean"),
            (Some(Type::Int(..)), Some(Type::Bool)) => Some("returns a Boolean, not an integer"),
            _ => None,
        };
        if let Some(fault) = fault {
            return Err(name.error(self.text, fault));
        }
        let arguments = arguments
            .iter()
            .zip(parameters)
            .map(|(argument, parameter)| self.expression(argument, parameter.0, span))
            .collect::<Result<_>>()?;
        Ok(self
            .inline(position, arguments, span)?
            .map(Expression::Variable)
            .into_iter()
            .collect())
    }

    pub(super) fn inline(
        &mut self,
        position: usize,
        arguments: Vec<Expression<Variable>>,
        span: &Span,
    ) -> Result<Option<Variable>> {
        let Procedure {
            parameters,
            result,
            body,
        } = &self.source.procedures[position];
        let (outer_bits, mut assignments) = (self.bits(), Vec::new());
        if let Some(kind) = *result {
            let unset = kind.constant(kind.default_value());
            assignments.push((self.declare(kind, None, 0, span)?, unset));
        }
        let (result, first) = (assignments.first().map(|it| it.0), self.locals.len());
        for ((kind, name), argument) in parameters.iter().zip(arguments) {
            assignments.push((self.declare(*kind, Some(name), first, span)?, argument));
        }
        let entry = self.emit_assignment(assignments, span)?;
        self.code[entry].locals = outer_bits;
        self.body(Some(position), result, first, body)?;
        self.locals.truncate(first);
        Ok(result)
    }

    pub(super) fn initialise(
        &mut self,
        kind: Type,
        name: &Name,
        value: &Value,
        span: &Span,
    ) -> Result<()> {
        let (locals, first) = (self.locals.len(), self.current().first_local);
        let slot = Variable::Local(Slot {
            start: self.bits(),
            kind,
        });
        let values = self.evaluate(value, &[kind], span)?;
        self.emit_assignment([slot].into_iter().zip(values).collect(), span)?;
        self.locals.truncate(locals);
        self.declare(kind, Some(name), first, span).map(drop)
    }

    pub(super) fn assign(&mut self, names: &[Name], value: &Value, span: &Span) -> Result<()> {
        let (locals, mut assigned, mut kinds) = (self.locals.len(), Vec::new(), Vec::new());
        for name in names {
            self.meter.spend(assigned.len())?;
            let (variable, kind) = self.variable(name)?;
            if assigned.contains(&variable) {
                return Err(name.error(self.text, "is assigned twice"));
            }
            assigned.push(variable);
            kinds.push(kind);
        }
        let values = self.evaluate(value, &kinds, span)?;
        if !names.is_empty() {
            self.emit_assignment(assigned.into_iter().zip(values).collect(), span)?;
        }
        self.locals.truncate(locals);
        Ok(())
    }
}
