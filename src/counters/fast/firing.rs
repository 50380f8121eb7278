//! Firing rules in sparse states.

use super::states::State;
use crate::Result;
use crate::counters::{CounterMachine, Rule, VariableId};
use crate::net::{MAX_TOKENS, OMEGA};

/// Files each rule under the variable that it needs and the fewest other rules do.
pub(super) fn watchers(machine: &CounterMachine, live: &[bool]) -> Vec<Vec<usize>> {
    fn needed(rule: &Rule) -> impl Iterator<Item = usize> {
        rule.guard
            .bounds()
            .iter()
            .filter(|bound| bound.low > 0)
            .map(|bound| bound.variable.index())
    }
    let mut uses = vec![0_usize; machine.variable_count()];
    machine
        .rules
        .iter()
        .flat_map(needed)
        .for_each(|variable| uses[variable] += 1);
    let mut watchers = vec![Vec::new(); uses.len() + 1];
    for (position, rule) in machine.rules.iter().enumerate().filter(|(at, _)| live[*at]) {
        let rarest = needed(rule).min_by_key(|&variable| uses[variable]);
        watchers[rarest.unwrap_or(uses.len())].push(position);
    }
    watchers
}

/// Sets `next` to the successor of `state`, whose values `old` looks up, if the rule is enabled.
#[inline]
pub(super) fn fire(
    rule: &Rule,
    state: &State,
    old: impl Fn(VariableId) -> u64,
    next: &mut Vec<(VariableId, u64)>,
) -> Result<bool> {
    if !rule
        .guard
        .bounds()
        .iter()
        .all(|bound| bound.allows(old(bound.variable)))
    {
        return Ok(false);
    }
    next.clear();
    let (mut rest, mut overflows) = (state, false);
    for update in &rule.updates {
        let new = match update.value(&old) {
            _ if update.terms.iter().any(|term| old(term.0) == OMEGA) => OMEGA,
            ..0 => return Ok(false),
            new => {
                overflows |= new > i128::from(MAX_TOKENS);
                new as u64
            }
        };
        let before = rest.partition_point(|entry| entry.0 < update.variable);
        next.extend_from_slice(&rest[..before]);
        rest = &rest[before + usize::from(old(update.variable) > 0)..];
        if new > 0 {
            next.push((update.variable, new));
        }
    }
    next.extend_from_slice(rest);
    if overflows {
        Err(crate::counters::overflow())
    } else {
        Ok(true)
    }
}
