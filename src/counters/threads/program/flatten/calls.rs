//! Assignments, and the calls that are inlined for them.

use super::Flattener;
use crate::Result;
use crate::counters::threads::Span;
use crate::counters::threads::condition::Condition;
use crate::counters::threads::declarations::Name;
use crate::counters::threads::program::syntax::{Call, Procedure, Value};
use crate::counters::threads::program::{Operation, Variable};

impl Flattener<'_> {
    /// The values to assign, after inlining the call if there is one. Its result stays in scope.
    fn evaluate(
        &mut self,
        value: &Value,
        wanted: bool,
        span: &Span,
    ) -> Result<Vec<Condition<Variable>>> {
        let Call {
            procedure: name,
            arguments,
        } = match value {
            Value::Expressions(values) => {
                return values.iter().map(|value| self.condition(value)).collect();
            }
            Value::Call(call) => call,
        };
        let position = self
            .source
            .procedure_names
            .find(name, "procedure", self.text)?;
        let Procedure {
            parameters,
            has_result,
            ..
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
        } else if wanted && !has_result {
            return Err(name.error(self.text, "returns no value"));
        }
        let arguments = arguments
            .iter()
            .map(|argument| self.condition(argument))
            .collect::<Result<_>>()?;
        Ok(self
            .inline(position, arguments, span)?
            .map(Condition::Variable)
            .into_iter()
            .collect())
    }

    pub(super) fn inline(
        &mut self,
        position: usize,
        arguments: Vec<Condition<Variable>>,
        span: &Span,
    ) -> Result<Option<Variable>> {
        let Procedure {
            parameters,
            has_result,
            body,
        } = &self.source.procedures[position];
        let entry = self.emit(Operation::End, span)?;
        let result = has_result
            .then(|| self.declare(None, 0, span))
            .transpose()?;
        let first = self.locals.len();
        let mut assignments: Vec<_> = result
            .iter()
            .map(|&result| (result, Condition::Constant(false)))
            .collect();
        for (parameter, argument) in parameters.iter().zip(arguments) {
            assignments.push((self.declare(Some(parameter), first, span)?, argument));
        }
        self.code[entry].operation = Operation::Assign(assignments);
        self.body(Some(position), result, first, body)?;
        self.locals.truncate(first);
        Ok(result)
    }

    pub(super) fn initialise(&mut self, name: &Name, value: &Value, span: &Span) -> Result<()> {
        let (locals, first) = (self.locals.len(), self.current().first_local);
        let values = self.evaluate(value, true, span)?;
        self.emit(
            Operation::Assign([Variable::Local(locals)].into_iter().zip(values).collect()),
            span,
        )?;
        self.locals.truncate(locals);
        self.declare(Some(name), first, span).map(drop)
    }

    pub(super) fn assign(&mut self, names: &[Name], value: &Value, span: &Span) -> Result<()> {
        let (locals, mut assigned) = (self.locals.len(), Vec::new());
        for name in names {
            self.meter.spend(assigned.len())?;
            match self.variable(name)? {
                variable if assigned.contains(&variable) => {
                    return Err(name.error(self.text, "is assigned twice"));
                }
                variable => assigned.push(variable),
            }
        }
        let values = self.evaluate(value, !names.is_empty(), span)?;
        if !names.is_empty() {
            self.emit(
                Operation::Assign(assigned.into_iter().zip(values).collect()),
                span,
            )?;
        }
        self.locals.truncate(locals);
        Ok(())
    }
}
