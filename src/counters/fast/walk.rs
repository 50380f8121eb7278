//! One greedy run, which stores no state and lets each rule fire just once or a few times.

use std::collections::VecDeque;

use crate::Result;
use crate::base::{Lists, Meter};
use crate::counters::report::Claim;
use crate::counters::{Bound, CounterMachine, Region, Rule};

/// The most times that a rule fires.
const MOST_FIRINGS: u64 = 8;

/// A run into the target, if the walk finds one in about `steps` steps for each firing of a rule.
pub(super) fn find_run(
    machine: &CounterMachine,
    steps: usize,
    meter: &Meter,
) -> Result<Option<Claim>> {
    let Some(start) = machine.initial.first() else {
        return Ok(None);
    };
    let wanted = machine.targets.iter().flat_map(Region::bounds);
    let most_wanted = wanted.map(|bound| bound.low).max();
    let firings = most_wanted.unwrap_or(0).clamp(1, MOST_FIRINGS);
    let bounds = machine.variables().map(|variable| start.bound(variable));
    let initial: Vec<u64> = bounds
        .map(|bound| bound.low.max(firings.min(bound.high)))
        .collect();
    let mut walk = Walk::new(machine, initial.clone(), meter)?;
    let mut rules = Vec::new();
    while walk.reached.is_none() && walk.steps < steps * firings as usize {
        let Some(rule) = walk.ready.pop_front() else {
            break;
        };
        for _ in 0..firings {
            if walk.reached.is_some() || !walk.fire(rule, meter)? {
                break;
            }
            meter.push(&mut rules, rule)?;
        }
    }
    let Some(target) = walk.reached else {
        return Ok(None);
    };
    let needed = causes(machine, &rules, &machine.targets[target]);
    let runs = [needed, rules].into_iter();
    let claims = runs.map(|rules| Claim::Unsafe {
        initial: initial.clone(),
        rules,
    });
    Ok({ claims }.find(|claim| claim.carries_over_to(machine)))
}

/// The steps of a run that add to what `target` asks for, or to what a later one of them reads.
fn causes(machine: &CounterMachine, run: &[usize], target: &Region) -> Vec<usize> {
    let mut is_read = vec![false; machine.variable_count()];
    for bound in target.bounds() {
        is_read[bound.variable.index()] = true;
    }
    let mut kept = Vec::new();
    for &position in run.iter().rev() {
        let Rule { guard, updates } = &machine.rules[position];
        let mut raised =
            (updates.iter()).filter(|update| update.constant > 0 || !update.is_shift());
        if raised.any(|update| is_read[update.variable.index()]) {
            let sources = updates.iter().flat_map(|update| &update.terms);
            let guarded = guard.bounds().iter().map(|bound| bound.variable);
            for variable in guarded.chain(sources.map(|term| term.0)) {
                is_read[variable.index()] = true;
            }
            kept.push(position);
        }
    }
    kept.reverse();
    kept
}

/// A *condition* is what a rule needs to fire or, numbered after the rules, a target.
struct Walk<'a> {
    rules: &'a [Rule],
    state: Vec<u64>,
    /// For each variable, the conditions that bound it.
    watchers: Lists<(usize, Bound)>,
    /// For each condition, its bounds that do not hold.
    unmet: Vec<usize>,
    /// Whether each rule has had its place in `ready`.
    was_ready: Vec<bool>,
    ready: VecDeque<usize>,
    reached: Option<usize>,
    steps: usize,
}

impl<'a> Walk<'a> {
    fn new(machine: &'a CounterMachine, state: Vec<u64>, meter: &Meter) -> Result<Self> {
        let (mut watchers, mut unmet) = (Vec::new(), Vec::new());
        let enabling = machine.rules.iter().map(Rule::enabling);
        for (condition, region) in enabling.chain(machine.targets.iter().cloned()).enumerate() {
            meter.spend(1 + region.bounds().len())?;
            let fails = |bound: &&Bound| !bound.allows(state[bound.variable.index()]);
            meter.push(&mut unmet, region.bounds().iter().filter(fails).count())?;
            for &bound in region.bounds() {
                meter.push(&mut watchers, (condition, bound))?;
            }
        }
        watchers.sort_unstable_by_key(|&(condition, bound)| (bound.variable, condition));
        let variable = |(_, bound): &(usize, Bound)| bound.variable.index();
        let mut walk = Self {
            rules: &machine.rules,
            watchers: Lists::from_sorted(state.len(), watchers, variable, |watcher| watcher),
            state,
            unmet,
            was_ready: meter.filled(machine.rules.len(), false)?,
            ready: VecDeque::new(),
            reached: None,
            steps: 0,
        };
        (0..walk.unmet.len()).for_each(|condition| walk.notice(condition));
        Ok(walk)
    }

    fn notice(&mut self, condition: usize) {
        if self.unmet[condition] > 0 {
            return;
        }
        match self.was_ready.get_mut(condition) {
            Some(true) => {}
            Some(was_ready) => {
                *was_ready = true;
                self.ready.push_back(condition);
            }
            None => self.reached = Some(condition - self.rules.len()),
        }
    }

    /// Tells whether the rule could fire.
    fn fire(&mut self, position: usize, meter: &Meter) -> Result<bool> {
        let rule = &self.rules[position];
        let assigned = rule.updates.iter().map(|update| update.variable.index());
        let before: Vec<_> = assigned.map(|index| (index, self.state[index])).collect();
        if rule.fire(&mut self.state).is_err() {
            return Ok(false);
        }
        let mut met = Vec::new();
        for (variable, old) in before {
            let watchers = &self.watchers[variable];
            self.steps += 1 + watchers.len();
            meter.spend(1 + watchers.len())?;
            for &(condition, bound) in watchers {
                self.unmet[condition] += usize::from(!bound.allows(self.state[variable]));
                self.unmet[condition] -= usize::from(!bound.allows(old));
                met.extend((self.unmet[condition] == 0).then_some(condition));
            }
        }
        met.into_iter().for_each(|condition| self.notice(condition));
        Ok(true)
    }
}
