//! Counter machines and their builder.

use std::sync::Arc;

use hashbrown::HashMap;

use super::rule::{check_weights, merged};
use super::threads::Origin;
use super::{Region, Rule, VariableId, Witness};
use crate::base::{Meter, Stop};
use crate::net::MAX_TOKENS;
use crate::{Error, Result};

/// The most variables, and the most rules.
const MAX_ITEMS: usize = 1 << 30;

/// Counters, guarded rules on them, initial states, and target states that should be unreachable.
#[derive(Clone, Debug, Default)]
pub struct CounterMachine {
    names: Vec<String>,
    ids: HashMap<String, VariableId>,
    pub(crate) rules: Vec<Rule>,
    pub(crate) initial: Vec<Region>,
    pub(crate) targets: Vec<Region>,
    /// Sums that are claimed constant.
    pub(crate) hints: Vec<Vec<(VariableId, u64)>>,
    pub(crate) warnings: Vec<Error>,
    /// Whether a target was given, even one that holds no state.
    pub(crate) has_target: bool,
    /// Whether initial states were given, even none.
    pub(crate) has_start: bool,
    /// Whether the target holds the deadlocks of the threads.
    pub(super) has_deadlocks: bool,
    /// By rule, its position in the text. Empty if those are the same.
    pub(super) written: Vec<usize>,
    /// The threads that the machine counts, if it was compiled from them.
    pub(super) origin: Option<Arc<Origin>>,
}

impl CounterMachine {
    /// The number of variables, which is the length of a state.
    pub fn variable_count(&self) -> usize {
        self.names.len()
    }

    /// All variables, in order.
    pub fn variables(&self) -> impl ExactSizeIterator<Item = VariableId> + use<> {
        (0..self.names.len()).map(VariableId::new)
    }

    /// The variable's name.
    pub fn variable_name(&self, variable: VariableId) -> &str {
        &self.names[variable.index()]
    }

    /// The variable called `name`.
    pub fn find_variable(&self, name: &str) -> Option<VariableId> {
        self.ids.get(name).copied()
    }

    /// The rules. A [`Witness`] refers to them by position.
    pub fn rules(&self) -> &[Rule] {
        &self.rules
    }

    /// Where the rule at this position is among those of the text that it was read from. The two
    /// differ after a guard with a sum, which gives a rule for each of its cases.
    pub fn written_position(&self, rule: usize) -> usize {
        self.written.get(rule).copied().unwrap_or(rule)
    }

    /// The regions whose union is the initial states.
    pub fn initial(&self) -> &[Region] {
        &self.initial
    }

    /// The regions whose union is the target.
    pub fn targets(&self) -> &[Region] {
        &self.targets
    }

    /// What was odd in the text that the machine was read from, but did not prevent reading it.
    pub fn warnings(&self) -> &[Error] {
        &self.warnings
    }

    /// Whether no guard and no target has an upper bound, so that every search ends.
    pub fn is_monotonic(&self) -> bool {
        let guards = self.rules.iter().map(Rule::guard);
        guards
            .chain(&self.targets)
            .all(|region| region.is_upward_closed() || region.is_empty())
    }

    /// Fires the rule at position `rule`. On an error `state` is unchanged.
    pub fn fire(&self, rule: usize, state: &mut [u64]) -> Result<()> {
        if state.len() != self.variable_count() {
            let (given, needed) = (state.len(), self.variable_count());
            return Err(Error::invalid(format!(
                "a state has {needed} values, not {given}"
            )));
        }
        let missing = || Error::invalid(format!("the machine has no rule {rule}"));
        self.rules.get(rule).ok_or_else(missing)?.fire(state)
    }

    /// Fires `rules` from `initial`, and gives the witness if that leads from an initial state
    /// into the target.
    pub fn replay(&self, initial: Vec<u64>, rules: Vec<usize>) -> Result<Witness> {
        let within =
            |regions: &[Region], state: &[u64]| regions.iter().any(|region| region.contains(state));
        if initial.len() != self.variable_count() || !within(&self.initial, &initial) {
            return Err(Error::invalid("the run does not start in an initial state"));
        }
        let mut reached = initial.clone();
        rules
            .iter()
            .try_for_each(|&rule| self.fire(rule, &mut reached))?;
        if !within(&self.targets, &reached) {
            return Err(Error::invalid("the run does not end in the target"));
        }
        Ok(Witness {
            initial,
            rules,
            reached,
            schedule: None,
        })
    }

    /// Refuses a machine that would be safe only because a part of it was left out.
    pub(super) fn check_question(&self) -> Result<()> {
        let lack = match &self.origin {
            _ if !self.has_start => "the machine has no initial states",
            _ if self.has_target => return Ok(()),
            Some(_) => "the threads have no `assert` and no `never` property",
            None => "the machine has no target",
        };
        Err(Error::unsupported(format!(
            "there is nothing to check: {lack}"
        )))
    }

    /// The machine, if there is room for the copy that an engine makes of it.
    pub(crate) fn with_room(self, meter: &Meter) -> Result<Self> {
        match meter.process_has_room(self.bytes()) {
            true => Ok(self),
            false => Err(Stop::Memory.into()),
        }
    }

    /// About the memory that the machine takes.
    pub(crate) fn bytes(&self) -> usize {
        let regions = self.initial.iter().chain(&self.targets).map(Region::bytes);
        let names = self
            .names
            .iter()
            .map(|name| 2 * (size_of::<String>() + name.len()));
        regions.chain(names).sum::<usize>()
            + size_of_val(&self.rules[..])
            + self.size() * size_of::<super::Update>()
    }

    /// The bounds and updates in all rules.
    pub(crate) fn size(&self) -> usize {
        let size = |rule: &Rule| rule.guard.bounds().len() + rule.updates.len();
        self.rules.iter().map(size).sum()
    }

    /// The monotonic machine that has no upper bounds, and so can do all that this one can.
    pub(super) fn relaxed(&self) -> Self {
        let mut relaxed = self.clone();
        let guards = relaxed.rules.iter_mut().map(|rule| &mut rule.guard);
        guards
            .chain(&mut relaxed.targets)
            .for_each(Region::close_upwards);
        relaxed
    }

    fn check_variable(&self, variable: VariableId) -> Result<()> {
        if variable.index() >= self.variable_count() {
            return Err(Error::invalid(format!(
                "the machine has no variable {}",
                variable.index()
            )));
        }
        Ok(())
    }

    pub(crate) fn check_region(&self, region: &Region) -> Result<()> {
        region.bounds().iter().try_for_each(|bound| {
            if bound.low.max(bound.at_most().unwrap_or(0)) > MAX_TOKENS {
                return Err(Error::too_large(format!("a bound is past {MAX_TOKENS}")));
            }
            self.check_variable(bound.variable)
        })
    }

    pub(crate) fn check_terms(&self, terms: &[(VariableId, u64)]) -> Result<()> {
        check_weights(terms)?;
        terms
            .iter()
            .try_for_each(|term| self.check_variable(term.0))
    }

    fn check_rule(&self, rule: &Rule) -> Result<()> {
        self.check_region(&rule.guard)?;
        rule.updates.iter().try_for_each(|update| {
            if update.constant == i64::MIN {
                return Err(Error::too_large(format!("a constant is past {MAX_TOKENS}")));
            }
            self.check_variable(update.variable)?;
            self.check_terms(&update.terms)
        })
    }
}

/// Collects the parts of a [`CounterMachine`]. Mistakes are reported by [`Self::build`].
#[derive(Clone, Debug, Default)]
pub struct MachineBuilder {
    pub(crate) machine: CounterMachine,
}

impl MachineBuilder {
    /// A builder with no variables.
    pub fn new() -> Self {
        Self::default()
    }

    /// The variable called `name`, which is added if it is new.
    pub fn variable(&mut self, name: &str) -> VariableId {
        let CounterMachine { names, ids, .. } = &mut self.machine;
        *ids.entry_ref(name).or_insert_with(|| {
            names.push(name.to_owned());
            VariableId::new(names.len() - 1)
        })
    }

    /// Makes room for a variable called `name`, within a budget.
    pub(crate) fn reserve_variable(&mut self, name: &str, meter: &Meter) -> Result<(), Stop> {
        meter.spend(8)?;
        meter.charge(2 * (size_of::<String>() + name.len()))?;
        meter.reserve(&mut self.machine.names, 1)?;
        self.machine.ids.try_reserve(1).map_err(|_| Stop::Memory)
    }

    /// Adds a rule, after those that are there.
    pub fn rule(&mut self, rule: Rule) -> &mut Self {
        self.machine.rules.push(rule);
        self
    }

    /// Adds initial states. A variable that `region` leaves free may start with any value.
    pub fn initial(&mut self, region: Region) -> &mut Self {
        self.machine.has_start = true;
        self.machine.initial.push(region);
        self
    }

    /// Adds target states. A machine that gets none has nothing to check, and its verdict is unknown.
    pub fn target(&mut self, region: Region) -> &mut Self {
        self.machine.has_target = true;
        self.machine.targets.push(region);
        self
    }

    /// Hints that no rule changes a weighted sum. The hint is verified before it is used.
    pub fn invariant(&mut self, terms: impl IntoIterator<Item = (VariableId, u64)>) -> &mut Self {
        self.machine.hints.push(merged(terms).into_vec());
        self
    }

    /// The machine, if every id is its own and every number within the limits.
    pub fn build(self) -> Result<CounterMachine> {
        let mut machine = self.machine;
        if machine.variable_count().max(machine.rules.len()) > MAX_ITEMS {
            return Err(Error::too_large(format!(
                "more than {MAX_ITEMS} variables or rules"
            )));
        }
        let mut regions = machine.initial.iter().chain(&machine.targets);
        regions.try_for_each(|region| machine.check_region(region))?;
        machine
            .rules
            .iter()
            .try_for_each(|rule| machine.check_rule(rule))?;
        machine
            .hints
            .iter()
            .try_for_each(|hint| machine.check_terms(hint))?;
        machine.initial.retain(|region| !region.is_empty());
        machine.targets.retain(|region| !region.is_empty());
        Ok(machine)
    }
}
