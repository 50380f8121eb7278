//! Tests that a host's model keeps the contract of the next-state interface.

use std::ops::ControlFlow;

use super::ModelExplorer;
use crate::base::{Budget, Meter, Stop};
use crate::logic::Outcome;
use crate::net::Model;
use crate::net::next_state::broken;
use crate::{Error, Result};

const SAMPLE: u64 = 10_000;

/// Tests a model on its first 10,000 states, and says which rule broke in which group.
///
/// Successors must be the same by group and all at once, and stop when asked. A step may change only
/// the slots that its group writes, and must not depend on one that it does not read. Nor may a
/// label, and a group may have steps only where its guards hold.
///
/// ```
/// use placet::explore::{NetModel, check_model};
/// use placet::{formats::Reader, run::Budget};
///
/// let budget = Budget::new();
/// let net = Reader::new().read_file("examples/nets/philosophers.pn", &budget)?;
/// check_model(&NetModel::new(&net)?, &budget)?;
/// # Ok::<(), placet::Error>(())
/// ```
pub fn check_model(model: &dyn Model, budget: &Budget) -> Result<()> {
    let meter = Meter::new(budget);
    let groups = (0..model.group_count()).map(|group| {
        meter.spend(model.slot_count())?;
        Group::new(model, group)
    });
    let groups: Vec<Group> = groups.collect::<Result<_>>()?;
    let sample = meter
        .remaining()
        .state_limit(SAMPLE.min(meter.state_limit()));
    let (mut previous, mut outcome) = (model.initial_state()?, Ok(()));
    let summary = ModelExplorer::new(model).visit(&sample, |state| {
        outcome = check_state(model, &groups, state.slots(), &previous);
        previous = state.slots().to_vec();
        match outcome {
            Ok(()) => ControlFlow::Continue(()),
            Err(_) => ControlFlow::Break(()),
        }
    })?;
    match summary.outcome {
        Outcome::Stopped(stop) if stop != Stop::States => outcome.and(Err(stop.into())),
        _ => outcome,
    }
}

/// `other` is another reachable state, whose values stand in for those that a group does not read.
fn check_state(model: &dyn Model, groups: &[Group], state: &[u64], other: &[u64]) -> Result<()> {
    let mut by_group = Vec::new();
    for group in groups {
        let successors = group.check(state, other)?;
        by_group.extend(successors.into_iter().map(|next| (group.index, next)));
    }
    for label in 0..model.label_count() {
        let mixed = mixed(state, other, &model.label_reads(label));
        if mixed
            .is_none_or(|mixed| model.label(label, &mixed).ok() != model.label(label, state).ok())
        {
            let name = model.label_name(label);
            return Err(broken(format!(
                "label `{name}` depends on other slots than those that it reads, in {state:?}"
            )));
        }
    }
    let mut at_once = Vec::new();
    let _ = model.all_successors(state, &mut |group, next| {
        at_once.push((group, next.to_vec()));
        ControlFlow::Continue(())
    })?;
    if at_once != by_group {
        let why = format!("all the successors of {state:?} are not those of each group in order");
        return Err(broken(why));
    }
    Ok(())
}

/// `other` with the `kept` slots of `state`, if those exist.
fn mixed(state: &[u64], other: &[u64], kept: &[usize]) -> Option<Vec<u64>> {
    let mut mixed = other.to_vec();
    for &slot in kept {
        mixed[slot] = *state.get(slot)?;
    }
    Some(mixed)
}

struct Group<'a> {
    model: &'a dyn Model,
    index: usize,
    reads: Vec<usize>,
    writes: Vec<usize>,
}

impl<'a> Group<'a> {
    fn new(model: &'a dyn Model, index: usize) -> Result<Self> {
        let group = Self {
            model,
            index,
            reads: model.reads(index),
            writes: model.writes(index),
        };
        let in_order = |slots: &[usize]| {
            slots.is_sorted_by(|a, b| a < b) && slots.iter().all(|&slot| slot < model.slot_count())
        };
        if !in_order(&group.reads) || !in_order(&group.writes) {
            return Err(group.fault("has dependencies that are not slots in order"));
        }
        Ok(group)
    }

    fn fault(&self, what: &str) -> Error {
        broken(format!(
            "group `{}` {what}",
            self.model.group_name(self.index)
        ))
    }

    fn successors(&self, state: &[u64], flow: ControlFlow<()>) -> Result<Vec<Vec<u64>>> {
        let mut all = Vec::new();
        let ended = self.model.successors(self.index, state, &mut |next| {
            all.push(next.to_vec());
            flow
        })?;
        if all.iter().any(|next| next.len() != state.len()) {
            return Err(self.fault("gives a state of another length"));
        }
        if ended.is_break() != (flow.is_break() && !all.is_empty())
            || flow.is_break() && all.len() > 1
        {
            return Err(self.fault("does not stop exactly when it is asked to"));
        }
        Ok(all)
    }

    /// The group's successors of `state`, if they keep the rules.
    fn check(&self, state: &[u64], other: &[u64]) -> Result<Vec<Vec<u64>>> {
        let successors = self.successors(state, ControlFlow::Continue(()))?;
        self.successors(state, ControlFlow::Break(()))?;
        for next in &successors {
            let stray = |slot: &usize| {
                next[*slot] != state[*slot] && self.writes.binary_search(slot).is_err()
            };
            if let Some(slot) = (0..state.len()).find(stray) {
                let name = self.model.slot_name(slot);
                return Err(self.fault(&format!("changes `{name}`, which it does not write")));
            }
        }
        for guard in self.model.guards(self.index) {
            if guard >= self.model.label_count() {
                return Err(self.fault("has a guard that is no label"));
            }
            if !successors.is_empty() && !self.model.label(guard, state)? {
                let name = self.model.label_name(guard);
                return Err(self.fault(&format!("has a step where its guard `{name}` is false")));
            }
        }
        let mixed = mixed(state, other, &self.reads).expect("the reads are slots");
        let written = |all: &[Vec<u64>]| -> Vec<Vec<u64>> {
            let project = |next: &Vec<u64>| self.writes.iter().map(|&slot| next[slot]).collect();
            all.iter().map(project).collect()
        };
        if written(&self.successors(&mixed, ControlFlow::Continue(()))?) != written(&successors) {
            let what = format!("tells {state:?} from {mixed:?}, though it reads the same in both");
            return Err(self.fault(&what));
        }
        Ok(successors)
    }
}
