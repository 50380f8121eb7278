//! The declared variables of a net, laid out in one vector of values.

use std::ops::Range;

use hashbrown::HashMap;

use super::tree::Fault;

/// All variables of a net hold this many values at most.
pub(crate) const VALUE_LIMIT: usize = 1 << 20;

/// An integer variable, or an array of them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Variable {
    name: Box<str>,
    slots: Range<usize>,
    is_array: bool,
}

impl Variable {
    /// The name by which guards and actions know it.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Whether it takes an index.
    pub fn is_array(&self) -> bool {
        self.is_array
    }

    /// Where it lies in a vector that holds the values of all variables.
    pub fn slots(&self) -> Range<usize> {
        self.slots.clone()
    }

    pub(super) fn slot(&self, index: Option<i64>) -> Result<usize, Fault> {
        let (index, length) = (index.unwrap_or(0), self.slots.len());
        match usize::try_from(index) {
            Ok(offset) if offset < length => Ok(self.slots.start + offset),
            _ => Err(Fault::other(format!(
                "index {index} is out of range for `{}`, which has {length} elements",
                self.name
            ))),
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Variables {
    list: Vec<Variable>,
    initial: Vec<i64>,
    positions: HashMap<Box<str>, usize>,
}

impl Variables {
    pub(crate) fn declare(
        &mut self,
        name: &str,
        is_array: bool,
        initial: &[i64],
    ) -> Result<(), String> {
        let slots = self.initial.len()..self.initial.len() + initial.len();
        if slots.end > VALUE_LIMIT {
            return Err(format!(
                "with `{name}` the variables hold more than {VALUE_LIMIT} values"
            ));
        }
        if self.positions.contains_key(name) {
            return Err(format!("the variable `{name}` is declared twice"));
        }
        self.positions.insert(name.into(), self.list.len());
        self.list.push(Variable {
            name: name.into(),
            slots,
            is_array,
        });
        self.initial.extend(initial);
        Ok(())
    }

    pub(crate) fn list(&self) -> &[Variable] {
        &self.list
    }

    pub(crate) fn initial(&self) -> &[i64] {
        &self.initial
    }

    pub(crate) fn position(&self, name: &str) -> Option<usize> {
        self.positions.get(name).copied()
    }
}
