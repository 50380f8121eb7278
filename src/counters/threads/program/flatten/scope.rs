//! The variables that a statement can name.

use super::Flattener;
use crate::Result;
use crate::counters::threads::Span;
use crate::counters::threads::declarations::Name;
use crate::counters::threads::expression::{Expression, Type};
use crate::counters::threads::program::{Slot, Variable};

const MAX_BITS: usize = u64::BITS as usize;

impl Flattener<'_> {
    /// The bits that the locals in scope take.
    pub(super) fn bits(&self) -> usize {
        self.locals.last().map_or(0, |local| local.1.end())
    }

    fn local(&self, name: &Name, first: usize) -> Option<Slot> {
        let mut visible = self.locals[first..].iter();
        let found = visible.find(|local| local.0.as_ref() == Some(&name.text));
        found.map(|local| local.1)
    }

    pub(super) fn variable(&self, name: &Name) -> Result<(Variable, Type)> {
        match self.local(name, self.bodies.last().map_or(0, |body| body.first_local)) {
            Some(slot) => Ok((Variable::Local(slot), slot.kind)),
            None => {
                let (variable, kind) = self.source.shared.variable(name, self.text)?;
                Ok((Variable::Shared(variable), kind))
            }
        }
    }

    pub(super) fn expression(
        &self,
        written: &Expression<Name>,
        wanted: Type,
        span: &Span,
    ) -> Result<Expression<Variable>> {
        written.resolve(wanted, (self.text, span), |name| self.variable(name))
    }

    pub(super) fn condition(
        &self,
        written: &Expression<Name>,
        span: &Span,
    ) -> Result<Expression<Variable>> {
        self.expression(written, Type::Bool, span)
    }

    /// Adds a local, whose name must differ from those of the locals from `first` on.
    pub(super) fn declare(
        &mut self,
        kind: Type,
        name: Option<&Name>,
        first: usize,
        span: &Span,
    ) -> Result<Variable> {
        if let Some(name) = name.filter(|name| self.local(name, first).is_some()) {
            return Err(name.error(self.text, "is declared twice"));
        }
        let slot = Slot {
            start: self.bits(),
            kind,
        };
        if slot.end() > MAX_BITS {
            let message = format!("a thread has more than {MAX_BITS} bits of locals at once");
            return Err(self.too_large(message, span));
        }
        self.locals.push((name.map(|name| name.text.clone()), slot));
        Ok(Variable::Local(slot))
    }
}
