//! Linear inequalities that every reachable state satisfies, and pruning by them.

use std::sync::Arc;

use super::flow::Flows;
use super::weights::Propagation;
use super::{CounterMachine, Inequality, Region, Rule, VariableId};
use crate::Result;
use crate::base::Meter;
use crate::net::{MAX_TOKENS, OMEGA};
use crate::solve::{Feasibility, Inequations};

/// The inequalities that are known so far, and the linear program that finds more.
pub(super) struct Invariants {
    machine: Arc<CounterMachine>,
    /// The greatest initial value of each variable, or [`OMEGA`] if it is known to be unbounded.
    initial: Vec<u64>,
    markable: Vec<bool>,
    /// Whether each rule can fire, as far as `markable` tells.
    pub(super) live: Vec<bool>,
    pub(super) known: Vec<Inequality>,
    /// For each variable, the known inequalities that it occurs in, with its weight.
    weights: Vec<Vec<(usize, u64)>>,
    /// Each inequality's limit, less what the region under test has used of it.
    slack: Vec<u64>,
    program: Option<Program>,
    /// The steps that linear programs have taken.
    pub(super) work: usize,
}

/// The state inequation `initial + flows·x >= region`, on the variables that start bounded.
struct Program {
    system: Inequations,
    variables: Vec<VariableId>,
}

impl Invariants {
    /// Starts from the variables that stay 0, and the machine's hints that are true.
    pub(super) fn new(machine: Arc<CounterMachine>, meter: &Meter) -> Result<Self> {
        let mut initial = vec![0; machine.variable_count()];
        for region in &machine.initial {
            meter.spend(initial.len())?;
            for (variable, most) in machine.variables().zip(&mut initial) {
                *most = region.bound(variable).high.max(*most);
            }
        }
        let (markable, live) = markable(&machine, &initial);
        let mut invariants = Self {
            machine: Arc::clone(&machine),
            weights: vec![Vec::new(); initial.len()],
            initial,
            markable,
            live,
            known: Vec::new(),
            slack: Vec::new(),
            program: None,
            work: 0,
        };
        let unmarked = machine
            .variables()
            .filter(|variable| !invariants.markable[variable.index()]);
        invariants.add(unmarked.map(|variable| (variable, 1)).collect(), meter)?;
        if !machine.hints.is_empty() {
            let flows = invariants.flows();
            for hint in machine
                .hints
                .iter()
                .filter(|hint| flows.rule_that_changes(hint).is_none())
            {
                invariants.add(hint.clone(), meter)?;
            }
        }
        Ok(invariants)
    }

    /// Whether a known inequality shows that no state of `region` is reachable.
    #[inline]
    pub(super) fn excludes(&mut self, region: &Region, work: &mut usize) -> bool {
        let (mut excluded, mut seen) = (false, 0);
        for bound in region.bounds() {
            seen += 1;
            let weights = &self.weights[bound.variable.index()];
            *work += weights.len() / 8;
            for &(at, weight) in weights {
                let (left, broken) =
                    self.slack[at].overflowing_sub(weight.saturating_mul(bound.low));
                self.slack[at] = left;
                excluded |= broken;
            }
            if excluded {
                break;
            }
        }
        for bound in &region.bounds()[..seen] {
            for &(at, _) in &self.weights[bound.variable.index()] {
                self.slack[at] = self.known[at].limit;
            }
        }
        excluded
    }

    /// Looks for a new inequality that excludes `region`, for about `max_work` steps at most.
    /// Tells whether there is one, unless the work ran out.
    pub(super) fn learn(
        &mut self,
        region: &Region,
        max_work: usize,
        meter: &Meter,
    ) -> Result<Option<bool>> {
        let mut program = self.program.take().unwrap_or_else(|| self.program());
        let lacking = |&variable: &VariableId| {
            i128::from(region.bound(variable).low) - i128::from(self.initial[variable.index()])
        };
        let demand: Vec<i128> = program.variables.iter().map(lacking).collect();
        let mut left = max_work;
        let learnt = match program.system.refute(&demand, &mut left, meter)? {
            Feasibility::Refuted(weights) => {
                let terms = weights
                    .into_iter()
                    .map(|(row, weight)| (program.variables[row], weight));
                Some(self.add(terms.collect(), meter)?)
            }
            Feasibility::NotRefuted => Some(false),
            Feasibility::Unfinished => None,
        };
        self.work += max_work - left + demand.len() / 4;
        self.program = Some(program);
        Ok(learnt)
    }

    /// Whether inequalities that need no linear program, found in `steps` steps, exclude every target.
    pub(super) fn exclude_targets(&mut self, steps: usize, meter: &Meter) -> Result<bool> {
        let (machine, flows, initial) = (
            Arc::clone(&self.machine),
            self.flows(),
            self.initial.clone(),
        );
        let mut propagation = Propagation::new(&flows, &initial, steps);
        for target in &machine.targets {
            let mut work = 1;
            if !self.excludes(target, &mut work) {
                let Some(terms) = propagation.sum_against(target, meter)? else {
                    return Ok(false);
                };
                if !self.add(terms, meter)? {
                    return Ok(false);
                }
            }
            meter.spend(work)?;
        }
        Ok(true)
    }

    /// A region that only a bound on `variable` can exclude, unless it is known whether there is one.
    pub(super) fn probe(&self, variable: VariableId) -> Option<Region> {
        let start = self.initial[variable.index()];
        // Far enough to tell bounded from unbounded, and near enough for 64 bits.
        let far = start
            .saturating_mul(2)
            .saturating_add(1 << 16)
            .min(MAX_TOKENS);
        (start != OMEGA && self.weights[variable.index()].is_empty())
            .then(|| Region::new().at_least(variable, far))
    }

    /// Notes variables that reachable states make as large as one likes. They can be in no
    /// inequality, so the linear program starts over without them once they are many.
    pub(super) fn note_unbounded(
        &mut self,
        is_unbounded: impl Fn(VariableId) -> bool,
        meter: &Meter,
    ) {
        for variable in self
            .machine
            .variables()
            .filter(|&variable| is_unbounded(variable))
        {
            self.initial[variable.index()] = OMEGA;
        }
        let outdated = |program: &mut Program| {
            let useless = program
                .variables
                .iter()
                .filter(|variable| self.initial[variable.index()] == OMEGA);
            4 * useless.count() > program.variables.len()
        };
        if let Some(program) = self.program.take_if(outdated) {
            meter.release(program.system.charged());
        }
    }

    /// Keeps a sum that no rule raises, if the initial states bound it.
    fn add(&mut self, terms: Vec<(VariableId, u64)>, meter: &Meter) -> Result<bool> {
        let most = |&(variable, weight): &(VariableId, u64)| {
            u128::from(weight) * u128::from(self.initial[variable.index()])
        };
        let limit = u64::try_from(terms.iter().map(most).sum::<u128>()).unwrap_or(OMEGA);
        if terms.is_empty() || limit > MAX_TOKENS {
            return Ok(false);
        }
        meter.charge(3 * size_of_val(&terms[..]))?;
        for &(variable, weight) in &terms {
            self.weights[variable.index()].push((self.known.len(), weight));
        }
        self.slack.push(limit);
        self.known.push(Inequality { terms, limit });
        Ok(true)
    }

    fn flows(&self) -> Flows {
        Flows::new(
            &self.machine,
            |rule| self.live[rule],
            |variable| self.markable[variable.index()],
        )
    }

    fn program(&self) -> Program {
        let flows = self.flows();
        let mut columns = vec![Vec::new(); flows.rules.len()];
        let mut variables = Vec::new();
        for (variable, row) in self.machine.variables().zip(&flows.rows) {
            let fits = row.iter().all(|&(_, change)| i64::try_from(change).is_ok());
            if fits && self.markable[variable.index()] && self.initial[variable.index()] != OMEGA {
                row.iter().for_each(|&(column, change)| {
                    columns[column].push((variables.len(), change as i64))
                });
                variables.push(variable);
            }
        }
        columns.retain(|column| column.iter().any(|entry| entry.1 > 0));
        columns.sort_unstable();
        columns.dedup();
        Program {
            system: Inequations::new(variables.len(), &columns),
            variables,
        }
    }
}

/// The variables that may ever be positive and the rules that may ever fire, ignoring how many
/// tokens there are and that rules take them away.
fn markable(machine: &CounterMachine, initial: &[u64]) -> (Vec<bool>, Vec<bool>) {
    let mut marked = vec![false; initial.len()];
    let mut live = vec![false; machine.rules.len()];
    // The rules that wait for a variable, and the variables that it is added to by a live rule.
    let mut waiting = vec![Vec::new(); initial.len()];
    let mut feeds = vec![Vec::new(); initial.len()];
    let mut lacking = Vec::with_capacity(live.len());
    for (position, enabling) in machine.rules.iter().map(Rule::enabling).enumerate() {
        let needed = || enabling.bounds().iter().filter(|bound| bound.low > 0);
        needed().for_each(|bound| waiting[bound.variable.index()].push(position));
        lacking.push(needed().count() + usize::from(enabling.is_empty()));
    }
    let mut rules: Vec<usize> = (0..live.len()).filter(|&rule| lacking[rule] == 0).collect();
    let mut variables: Vec<usize> = (0..initial.len()).filter(|&at| initial[at] > 0).collect();
    while !rules.is_empty() || !variables.is_empty() {
        for rule in rules.drain(..) {
            live[rule] = true;
            for update in &machine.rules[rule].updates {
                let assigned = update.variable.index();
                if update.constant > 0 || update.terms.iter().any(|term| marked[term.0.index()]) {
                    variables.push(assigned);
                } else {
                    update
                        .terms
                        .iter()
                        .for_each(|term| feeds[term.0.index()].push(assigned));
                }
            }
        }
        while let Some(variable) = variables.pop() {
            marked[variable] = true;
            variables.append(&mut feeds[variable]);
            for rule in std::mem::take(&mut waiting[variable]) {
                lacking[rule] -= 1;
                rules.extend((lacking[rule] == 0).then_some(rule));
            }
        }
    }
    (marked, live)
}
