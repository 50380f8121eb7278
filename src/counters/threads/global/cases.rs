//! Splitting expressions on the values of shared variables.

use std::collections::BTreeMap;

use super::System;
use crate::base::Meter;
use crate::counters::VariableId;
use crate::counters::threads::Span;
use crate::counters::threads::expression::Expression;
use crate::{Error, Result};

/// The most rules, the most target regions, and the most cases of one move.
pub(super) const MAX_CASES: usize = 1 << 18;

/// Values for some shared variables.
pub(in crate::counters::threads) type Case = BTreeMap<usize, i64>;

#[derive(Clone, Copy)]
pub(super) struct Splitter<'a> {
    pub(super) system: &'a System,
    pub(super) text: &'a str,
    pub(super) meter: &'a Meter,
}

impl Splitter<'_> {
    /// Splits on shared variables until `guard` can hold and `settled` depend on none.
    pub(super) fn cases(
        &self,
        guard: &Expression<usize>,
        settled: &[&Expression<usize>],
        span: &Span,
    ) -> Result<Vec<Case>> {
        let variable = |leaf: &Expression<usize>| leaf.as_variable().copied();
        let (mut found, mut open) = (Vec::new(), vec![Case::new()]);
        while let Some(case) = open.pop() {
            self.meter.spend(span.len() + settled.len() + case.len())?;
            self.check_size(found.len(), span)?;
            let guard = self.within(guard, &case);
            if !guard.is_possible() {
                continue;
            }
            let unsettled =
                || (settled.iter()).find_map(|it| self.within(it, &case).find(&variable));
            match guard.find(&variable).or_else(unsettled) {
                Some(split) => {
                    let values = self.system.shared.types[split].values();
                    open.extend(values.rev().map(|value| with(&case, split, value)));
                }
                None => found.push(case),
            }
        }
        Ok(found)
    }

    pub(super) fn within(&self, expression: &Expression<usize>, case: &Case) -> Expression<usize> {
        expression.map(&|&variable| match case.get(&variable) {
            Some(&value) => self.system.shared.types[variable].constant(value),
            None => Expression::Variable(variable),
        })
    }

    pub(super) fn counters(&self, case: &Case) -> impl Iterator<Item = VariableId> {
        let shared = &self.system.shared;
        (case.iter()).map(|(&variable, &value)| shared.counter(variable, value))
    }

    pub(super) fn check_size(&self, cases: usize, span: &Span) -> Result<()> {
        if cases <= MAX_CASES {
            return Ok(());
        }
        let message = format!("the counter machine would have over {MAX_CASES} rules or targets");
        Err(match span.is_empty() {
            true => Error::too_large(message),
            false => Error::too_large(message).at(self.text, span.clone()),
        })
    }
}

/// The `case` with one more value.
pub(in crate::counters::threads) fn with(case: &Case, variable: usize, value: i64) -> Case {
    let mut case = case.clone();
    case.insert(variable, value);
    case
}
