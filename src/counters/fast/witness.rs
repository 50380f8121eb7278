//! From a path of states with ω to a concrete run.
//!
//! The path is walked backwards with the least values that the rest of the run needs. A loop that
//! gave an ω is repeated until it supplies them, and an initial ω becomes just what is needed.

use std::collections::BTreeMap;

use super::firing::fire;
use super::forward::{Forward, Origin};
use super::states::{State, value};
use crate::base::Meter;
use crate::counters::report::Claim;
use crate::counters::{Region, Rule, VariableId, overflow};
use crate::net::{MAX_TOKENS, OMEGA};
use crate::{Error, Result};

const MAX_STEPS: usize = 1 << 26;
/// How far back to look for an earlier state that already has what is needed.
const SHORTCUT_WINDOW: usize = 256;

struct Unwinder<'a> {
    forward: &'a Forward,
    meter: &'a Meter,
    need: BTreeMap<VariableId, u64>,
    reversed: Vec<usize>,
}

/// A run into `target`, in which the state `last` lies.
pub(super) fn unwind(
    forward: &Forward,
    last: usize,
    target: &Region,
    meter: &Meter,
) -> Result<Claim> {
    let need = target
        .bounds()
        .iter()
        .map(|bound| (bound.variable, bound.low))
        .collect();
    let mut unwinder = Unwinder {
        forward,
        meter,
        need,
        reversed: Vec::new(),
    };
    let mut id = last;
    loop {
        if forward.monotonic {
            id = unwinder.shortcut(id);
        }
        match forward.origin(id) {
            Origin::Initial(position) => return Ok(unwinder.finish(id, position)),
            Origin::Fired {
                parent,
                rule,
                loop_start,
            } => {
                if let Some(start) = loop_start {
                    unwinder.repeat(start, parent, rule)?;
                }
                unwinder.undo(rule, forward.states.get(parent))?;
                id = parent;
            }
        }
    }
}

impl Unwinder<'_> {
    /// The steps that lead to `id`, last first, each as the state before it and its rule.
    fn history(&self, id: usize) -> impl Iterator<Item = (usize, usize)> {
        let step = |id| match self.forward.origin(id) {
            Origin::Fired { parent, rule, .. } => Some((parent, rule)),
            Origin::Initial(_) => None,
        };
        std::iter::successors(step(id), move |&(parent, _)| step(parent))
    }

    fn shortcut(&self, id: usize) -> usize {
        let suffices = |&ancestor: &usize| {
            let state = self.forward.states.get(ancestor);
            self.need
                .iter()
                .all(|(&variable, &need)| need <= value(state, variable))
        };
        self.history(id)
            .take(SHORTCUT_WINDOW)
            .map(|step| step.0)
            .filter(suffices)
            .last()
            .unwrap_or(id)
    }

    /// Adds enough further rounds of the loop that runs from `start` to `parent`, then by `rule`.
    fn repeat(&mut self, start: usize, parent: usize, rule: usize) -> Result<()> {
        let states = &self.forward.states;
        let (before, mut after) = (states.get(parent), Vec::new());
        fire(
            &self.forward.machine.rules[rule],
            before,
            |variable| value(before, variable),
            &mut after,
        )?;
        let rounds_for = |(&variable, &need): (&VariableId, &u64)| {
            let have = value(&after, variable);
            let gain = have.saturating_sub(value(states.get(start), variable));
            need.saturating_sub(have).div_ceil(gain.max(1))
        };
        let rounds = self.need.iter().map(rounds_for).max().unwrap_or(0);
        let earlier = self.history(parent).take_while(|step| step.0 >= start);
        let round: Vec<(usize, usize)> = [(parent, rule)].into_iter().chain(earlier).collect();
        for _ in 0..rounds {
            round
                .iter()
                .try_for_each(|&(state, rule)| self.undo(rule, states.get(state)))?;
        }
        Ok(())
    }

    /// Puts `rule` in front of the run. If it is not plain, it fires in the state `before`.
    fn undo(&mut self, rule: usize, before: &State) -> Result<()> {
        if self.reversed.len() == MAX_STEPS {
            return Err(Error::too_large(format!(
                "the run into the target has over {MAX_STEPS} steps"
            )));
        }
        self.meter.spend(8)?;
        self.meter.push(&mut self.reversed, rule)?;
        let Rule { guard, updates } = &self.forward.machine.rules[rule];
        let mut needs: Vec<(VariableId, i128)> = guard
            .bounds()
            .iter()
            .map(|bound| (bound.variable, bound.low.into()))
            .collect();
        for update in updates {
            let after = self.need.remove(&update.variable).unwrap_or(0);
            let mut lacking = i128::from(after) - i128::from(update.constant);
            for &(source, weight) in &update.terms {
                let weight = i128::from(weight);
                let available = if update.is_shift() {
                    OMEGA
                } else {
                    value(before, source)
                };
                let taken = ((lacking.max(0) + weight - 1) / weight).min(available.into());
                needs.push((source, taken));
                lacking -= taken * weight;
            }
        }
        for (variable, need) in needs.into_iter().filter(|need| need.1 > 0) {
            let need = u64::try_from(need)
                .ok()
                .filter(|&need| need <= MAX_TOKENS)
                .ok_or_else(overflow)?;
            let known = self.need.entry(variable).or_default();
            *known = need.max(*known);
        }
        Ok(())
    }

    fn finish(mut self, root: usize, position: usize) -> Claim {
        let Forward {
            machine,
            states,
            monotonic,
            ..
        } = self.forward;
        let concrete = |variable| match value(states.get(root), variable) {
            exact if exact != OMEGA && !monotonic => exact,
            _ => {
                let need = self.need.get(&variable).copied().unwrap_or(0);
                need.max(machine.initial[position].bound(variable).low)
            }
        };
        let initial = machine.variables().map(concrete).collect();
        self.reversed.reverse();
        Claim::Unsafe {
            initial,
            rules: self.reversed,
        }
    }
}
