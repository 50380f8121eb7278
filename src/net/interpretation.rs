//! Variables, guards and actions, and the firing rule that heeds them.

use std::collections::BTreeMap;

use super::{Net, NetBuilder};
use crate::base::expr::{Action, Cursor, Fault, Guard, Parsed, Resolver, Variable, Variables};
use crate::{Error, ErrorKind, Result, TransitionId};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Interpretation {
    pub(crate) variables: Variables,
    pub(crate) guards: BTreeMap<TransitionId, Guard>,
    pub(crate) actions: BTreeMap<TransitionId, Action>,
}

impl Interpretation {
    pub(crate) fn is_empty(&self) -> bool {
        self.variables.list().is_empty() && self.guards.is_empty() && self.actions.is_empty()
    }
}

impl NetBuilder {
    /// Declares an integer variable, for the guards and actions that are added after it.
    pub fn variable(&mut self, name: &str, initial: i64) -> &mut Self {
        self.declare(name, false, &[initial])
    }

    /// Declares an array of integer variables, indexed from 0.
    pub fn array(&mut self, name: &str, initial: &[i64]) -> &mut Self {
        self.declare(name, true, initial)
    }

    fn declare(&mut self, name: &str, is_array: bool, initial: &[i64]) -> &mut Self {
        if let Err(fault) = self
            .interpretation()
            .variables
            .declare(name, is_array, initial)
        {
            self.refuse(fault);
        }
        self
    }

    /// Lets the transition fire only while `condition`, such as `count < 3`, holds.
    pub fn guard(&mut self, transition: TransitionId, condition: &str) -> &mut Self {
        let compile =
            |names: &Resolver<'_>| names.guard(&Cursor::whole(condition, Cursor::expression)?);
        if let Some(guard) = self.compile(transition, condition, compile) {
            self.interpretation().guards.insert(transition, guard);
        }
        self
    }

    /// Runs `statements`, such as `count := count + 1; last := 2`, when the transition starts.
    pub fn action(&mut self, transition: TransitionId, statements: &str) -> &mut Self {
        let compile = |names: &Resolver<'_>| {
            let mut cursor = Cursor::new(statements)?;
            let written = cursor.statements()?;
            cursor.finish().and_then(|()| names.action(&written))
        };
        if let Some(action) = self.compile(transition, statements, compile) {
            self.interpretation().actions.insert(transition, action);
        }
        self
    }

    fn compile<T>(
        &mut self,
        transition: TransitionId,
        text: &str,
        compile: impl FnOnce(&Resolver<'_>) -> Parsed<T>,
    ) -> Option<T> {
        if !self.has_transition(transition) {
            return None;
        }
        let variables = &self.parts.interpretation.variables;
        let compiled = compile(&Resolver {
            variables,
            constant: &|_| None,
        });
        compiled
            .map_err(|fault| {
                self.refuse_in(transition, &format!("{} in `{text:.80}`", fault.message))
            })
            .ok()
    }

    pub(crate) fn interpretation(&mut self) -> &mut Interpretation {
        &mut self.parts.interpretation
    }
}

impl Net {
    /// The variables, in order of declaration.
    pub fn variables(&self) -> &[Variable] {
        self.interpretation().variables.list()
    }

    /// The values that runs start from. [`Variable::slots`] says where each variable lies.
    pub fn initial_values(&self) -> &[i64] {
        self.interpretation().variables.initial()
    }

    /// The transition's guard as text, with constants replaced by their values.
    pub fn guard(&self, transition: TransitionId) -> Option<String> {
        let Interpretation {
            variables, guards, ..
        } = self.interpretation();
        guards
            .get(&transition)
            .map(|guard| variables.guard_text(guard))
    }

    /// The transition's action as text, with constants replaced by their values.
    pub fn action(&self, transition: TransitionId) -> Option<String> {
        let Interpretation {
            variables, actions, ..
        } = self.interpretation();
        actions
            .get(&transition)
            .map(|action| variables.action_text(action))
    }

    /// Whether the arcs and then the guard allow the transition to fire, and allow none with a
    /// higher priority.
    pub fn is_enabled_with(
        &self,
        transition: TransitionId,
        marking: &[u64],
        values: &[i64],
    ) -> Result<bool> {
        if !self.has_concession_with(transition, marking, values)? {
            return Ok(false);
        }
        let rival = |high| match self.has_concession_with(high, marking, values) {
            Ok(false) => None,
            outcome => Some(outcome.map(|_| false)),
        };
        self.find_above(transition, rival).unwrap_or(Ok(true))
    }

    /// Whether the arcs and then the guard allow the transition, whatever the priorities.
    pub(crate) fn has_concession_with(
        &self,
        transition: TransitionId,
        marking: &[u64],
        values: &[i64],
    ) -> Result<bool> {
        self.check_length(marking)?;
        let Interpretation {
            variables, guards, ..
        } = self.interpretation();
        if values.len() != variables.initial().len()
            || transition.index() >= self.transition_count()
        {
            return Err(Error::invalid(
                "the values or the transition are not of this net",
            ));
        }
        match (
            self.has_concession(transition, marking),
            guards.get(&transition),
        ) {
            (true, Some(guard)) => match variables.evaluate(guard, values) {
                Ok(value) => Ok(value != 0),
                Err(fault) => Err(self.failed(transition, "guard", &fault)),
            },
            (enabled, _) => Ok(enabled),
        }
    }

    /// Fires the transition if its guard holds, and runs its action. An error changes nothing.
    pub fn fire_with(
        &self,
        transition: TransitionId,
        marking: &mut [u64],
        values: &mut [i64],
    ) -> Result<()> {
        if !self.is_enabled_with(transition, marking, values)? {
            let allowed = |one| matches!(self.has_concession_with(one, marking, values), Ok(true));
            return Err(self.not_enabled(transition, allowed));
        }
        let Interpretation {
            variables, actions, ..
        } = self.interpretation();
        let mut changed = values.to_vec();
        if let Some(action) = actions.get(&transition) {
            variables
                .execute(action, &mut changed)
                .map_err(|fault| self.failed(transition, "action", &fault))?;
        }
        self.move_tokens(transition, marking)?;
        values.copy_from_slice(&changed);
        Ok(())
    }

    /// The error for a `part` of the transition, such as its guard, that has no value.
    pub(crate) fn failed(&self, transition: TransitionId, part: &str, fault: &Fault) -> Error {
        let kind = match fault {
            Fault::Overflow => ErrorKind::Overflow,
            _ => ErrorKind::Invalid,
        };
        let name = self.transition_name(transition);
        Error::new(
            kind,
            format!("the {part} of transition `{name}` failed: {fault}"),
        )
    }

    pub(crate) fn interpretation(&self) -> &Interpretation {
        &self.structure.parts.interpretation
    }
}
