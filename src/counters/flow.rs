//! The directions in which rules move the state, which generalise a net's incidence matrix.

use hashbrown::HashMap;

use super::{CounterMachine, Rule, VariableId};

/// Vectors such that every firing adds a non-negative combination of them to the state.
///
/// A rule gives one for firing from the least state of its guard, and one for each further token
/// in a variable that it transfers, copies or resets.
pub(super) struct Flows {
    /// The entries of each variable, by vector.
    pub(super) rows: Vec<Vec<(usize, i128)>>,
    /// The rule that each vector comes from.
    pub(super) rules: Vec<usize>,
}

impl Flows {
    /// The vectors of the rules that are `live`, if only `markable` variables are ever positive.
    pub(super) fn new(
        machine: &CounterMachine,
        live: impl Fn(usize) -> bool,
        markable: impl Fn(VariableId) -> bool,
    ) -> Self {
        let mut flows = Self {
            rows: vec![Vec::new(); machine.variable_count()],
            rules: Vec::new(),
        };
        for (position, rule) in machine.rules.iter().enumerate().filter(|(at, _)| live(*at)) {
            flows.add(position, rule, &markable);
        }
        flows
    }

    fn add(&mut self, position: usize, rule: &Rule, markable: impl Fn(VariableId) -> bool) {
        let enabling = rule.enabling();
        let least = |variable| enabling.bound(variable).low;
        let at_corner = rule.updates.iter().map(|update| {
            (
                update.variable,
                update.value(least) - i128::from(least(update.variable)),
            )
        });
        self.push(position, at_corner);

        let mut per_token = Vec::new();
        for update in rule.updates.iter().filter(|update| !update.is_shift()) {
            per_token.push((update.variable, update.variable, -1));
            let added = |&(source, weight)| (source, update.variable, i128::from(weight));
            per_token.extend(update.terms.iter().map(added));
        }
        per_token.sort_unstable();
        for entries in per_token.chunk_by(|a, b| a.0 == b.0) {
            let source = enabling.bound(entries[0].0);
            if source.low < source.high && markable(source.variable) {
                let by_variable = entries.chunk_by(|a, b| a.1 == b.1);
                self.push(
                    position,
                    by_variable.map(|same| (same[0].1, same.iter().map(|entry| entry.2).sum())),
                );
            }
        }
    }

    fn push(&mut self, rule: usize, entries: impl Iterator<Item = (VariableId, i128)>) {
        for (variable, change) in entries.filter(|entry| entry.1 != 0) {
            self.rows[variable.index()].push((self.rules.len(), change));
        }
        self.rules.push(rule);
    }

    /// The first rule that is not seen to keep the weighted sum constant.
    pub(super) fn rule_that_changes(&self, terms: &[(VariableId, u64)]) -> Option<usize> {
        let mut changes: HashMap<usize, Option<i128>> = HashMap::new();
        for &(variable, weight) in terms {
            for &(vector, change) in &self.rows[variable.index()] {
                let total = changes.entry(vector).or_insert(Some(0));
                *total =
                    total.and_then(|total| total.checked_add(change.checked_mul(weight.into())?));
            }
        }
        let changed = changes.into_iter().filter(|&(_, total)| total != Some(0));
        changed.map(|(vector, _)| self.rules[vector]).min()
    }
}
