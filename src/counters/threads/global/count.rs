//! The counter abstraction, which is exact: a counter for each value of each shared variable, and
//! then one for the copies in each local state.

use std::collections::BTreeMap;

use super::{Location, Move, Role, System};
use crate::base::Meter;
use crate::counters::region::SumRange;
use crate::counters::threads::Span;
use crate::counters::threads::condition::Condition;
use crate::counters::threads::declarations::{Never, Start};
use crate::counters::{Bound, CounterMachine, MachineBuilder, Region, Rule, VariableId};
use crate::{Error, Result};

/// The most rules, the most target regions, and the most cases of one move.
const MAX_CASES: usize = 1 << 18;

/// The positions of the move that a rule stands for, and of its one receiver.
pub(in crate::counters::threads) type Firing = (usize, Option<usize>);

/// Values for some shared variables.
type Case = BTreeMap<usize, bool>;

pub(super) fn value_counter(variable: usize, value: bool) -> VariableId {
    VariableId::new(2 * variable + usize::from(value))
}

/// The counter of each machine's first state.
pub(super) fn first_counters(system: &System) -> Vec<usize> {
    let mut next = 2 * system.shared.starts.len();
    let sizes = system
        .machines
        .iter()
        .map(|machine| machine.states.all.len());
    sizes.map(|size| (next, next += size).0).collect()
}

pub(in crate::counters::threads) fn count(
    system: &System,
    text: &str,
    meter: &Meter,
) -> Result<(CounterMachine, Vec<Firing>)> {
    let (first, receivers) = (first_counters(system), system.receivers());
    let mut counter = Counter {
        system,
        text,
        meter,
        first,
        builder: MachineBuilder::new(),
        firings: Vec::new(),
    };
    counter.declare();
    counter.start()?;
    for (position, step) in system.moves.iter().enumerate() {
        match step.signal {
            None => counter.translate(position, &[])?,
            Some((Role::Receive, _)) => {}
            Some((_, channel)) => counter.translate(position, &receivers[channel])?,
        }
    }
    system
        .properties
        .iter()
        .try_for_each(|property| counter.forbid(property))?;
    Ok((counter.builder.build()?, counter.firings))
}

struct Counter<'a> {
    system: &'a System,
    text: &'a str,
    meter: &'a Meter,
    first: Vec<usize>,
    builder: MachineBuilder,
    firings: Vec<Firing>,
}

impl Counter<'_> {
    fn at(&self, (machine, state): Location) -> VariableId {
        VariableId::new(self.first[machine] + state)
    }

    fn declare(&mut self) {
        let mut add = |owner: &str, part: &str| {
            let mut name = format!("{owner}_{part}");
            while self.builder.machine.find_variable(&name).is_some() {
                name.push('_');
            }
            self.builder.variable(&name)
        };
        let System {
            shared,
            names,
            machines,
            ..
        } = self.system;
        let pair = |(name, &start): (&String, &Start)| {
            if start == Start::Lock {
                ["free", "held"]
            } else {
                ["false", "true"]
            }
            .map(|value| (add(name, value), 1))
        };
        let pairs: Vec<_> = shared
            .names
            .all
            .iter()
            .zip(&shared.starts)
            .map(pair)
            .collect();
        for (name, machine) in names.all.iter().zip(machines) {
            for state in &machine.states.all {
                add(name, state);
            }
        }
        for pair in pairs {
            self.builder.invariant(pair);
        }
    }

    fn start(&mut self) -> Result<()> {
        let starts = &self.system.shared.starts;
        let either: Vec<usize> = (0..starts.len())
            .filter(|&at| starts[at] == Start::Either)
            .collect();
        for choice in 0..1_usize << either.len() {
            let mut state = vec![0; self.builder.machine.variable_count()];
            self.meter.spend(state.len())?;
            self.meter.charge(state.len() * size_of::<Bound>())?;
            for (variable, &start) in starts.iter().enumerate() {
                let chosen = either
                    .binary_search(&variable)
                    .is_ok_and(|bit| choice >> bit & 1 == 1);
                state[value_counter(variable, chosen || start == Start::Value(true)).index()] = 1;
            }
            let mut region = Region::point(&state);
            for (position, machine) in self.system.machines.iter().enumerate() {
                region.replace(Bound::new(
                    self.at((position, 0)),
                    machine.copies.unwrap_or(0),
                    machine.copies,
                ));
            }
            self.builder.initial(region);
        }
        Ok(())
    }

    /// Splits on shared variables until `guard` can hold and `settled` depend on none.
    fn cases(
        &self,
        guard: &Condition<usize>,
        settled: &[&Condition<usize>],
        span: &Span,
    ) -> Result<Vec<Case>> {
        let variable = |leaf: &Condition<usize>| leaf.as_variable().copied();
        let (mut found, mut open) = (Vec::new(), vec![Case::new()]);
        while let Some(case) = open.pop() {
            self.meter.spend(span.len() + settled.len() + case.len())?;
            self.check_size(found.len(), span)?;
            let guard = within(guard, &case);
            if guard == Condition::Constant(false) {
                continue;
            }
            match guard.find(&variable).or_else(|| {
                settled
                    .iter()
                    .find_map(|value| within(value, &case).find(&variable))
            }) {
                Some(split) => open.extend(
                    [true, false]
                        .map(|value| case.clone().into_iter().chain([(split, value)]).collect()),
                ),
                None => found.push(case),
            }
        }
        Ok(found)
    }

    fn translate(&mut self, position: usize, receivers: &[usize]) -> Result<()> {
        let System { moves, shared, .. } = self.system;
        let step = &moves[position];
        let old = |&(variable, _): &(usize, _)| Condition::Variable(variable);
        let locks = step
            .assignments
            .iter()
            .filter(|lock| shared.starts[lock.0] == Start::Lock);
        let locks = locks.map(|lock| old(lock).is(lock.1 == Condition::Constant(false)));
        let guard = Condition::join(false, locks.chain([step.guard.clone()]));
        let olds: Vec<_> = step.assignments.iter().map(old).collect();
        let values = step.assignments.iter().map(|assignment| &assignment.1);
        let settled: Vec<_> = olds
            .iter()
            .chain(values)
            .chain(receivers.iter().map(|&receiver| &moves[receiver].guard))
            .collect();
        for before in self.cases(&guard, &settled, &step.span)? {
            let hears = |&receiver: &usize| {
                within(&moves[receiver].guard, &before) == Condition::Constant(true)
            };
            let hearers: Vec<usize> = receivers.iter().copied().filter(hears).collect();
            for after in self.results(step, &before)? {
                self.add_rules(position, &before, &after, &hearers)?;
            }
        }
        Ok(())
    }

    /// What the move's assignments can make of `before`, which settles all that they read.
    fn results(&self, step: &Move, before: &Case) -> Result<Vec<Case>> {
        let mut results = vec![before.clone()];
        for (variable, value) in &step.assignments {
            let value = within(value, before);
            for result in std::mem::take(&mut results) {
                self.meter.spend(result.len())?;
                let possible = [false, true]
                    .into_iter()
                    .filter(|&new| value != Condition::Constant(!new));
                results.extend(possible.map(|new| {
                    result
                        .clone()
                        .into_iter()
                        .chain([(*variable, new)])
                        .collect()
                }));
            }
            self.check_size(results.len(), &step.span)?;
        }
        Ok(results)
    }

    fn add_rules(
        &mut self,
        position: usize,
        before: &Case,
        after: &Case,
        hearers: &[usize],
    ) -> Result<()> {
        let moves = &self.system.moves;
        let step = &moves[position];
        let taken: Vec<_> = counters(before).chain([self.at(step.from)]).collect();
        let started = step.started.iter().map(|&machine| self.at((machine, 0)));
        let given: Vec<_> = counters(after)
            .chain([self.at(step.to)])
            .chain(started)
            .collect();
        let reactions: Vec<_> = hearers
            .iter()
            .map(|&receiver| (self.at(moves[receiver].from), self.at(moves[receiver].to)))
            .collect();
        let role = step.signal.map(|signal| signal.0);
        if let Some(Role::Send | Role::Notify) = role {
            for (&hearer, &(from, to)) in hearers.iter().zip(&reactions) {
                let rule = Rule::moving(
                    &[&taken[..], &[from]].concat(),
                    &[&given[..], &[to]].concat(),
                    &[],
                );
                self.add_rule(rule, (position, Some(hearer)))?;
            }
        }
        let mut alone = Rule::moving(
            &taken,
            &given,
            if role == Some(Role::Broadcast) {
                &reactions
            } else {
                &[]
            },
        );
        if role == Some(Role::Notify) {
            for &(from, _) in &reactions {
                alone.guard = alone
                    .guard
                    .at_most(from, u64::from(from == self.at(step.from)));
            }
        }
        if role == Some(Role::Send) {
            Ok(())
        } else {
            self.add_rule(alone, (position, None))
        }
    }

    fn add_rule(&mut self, rule: Rule, firing: Firing) -> Result<()> {
        self.check_size(self.firings.len(), &self.system.moves[firing.0].span)?;
        self.meter.spend(8 * rule.updates.len())?;
        self.meter
            .charge(rule.guard.bytes() + size_of_val(&rule.updates[..]))?;
        self.builder.rule(rule);
        self.firings.push(firing);
        Ok(())
    }

    fn forbid(&mut self, property: &Never<Location, usize>) -> Result<()> {
        let region = |case: &Case| {
            counters(case)
                .map(|counter| Bound::new(counter, 1, None))
                .collect()
        };
        let mut regions: Vec<Region> = self
            .cases(&property.condition, &[], &property.span)?
            .iter()
            .map(region)
            .collect();
        for (places, count) in &property.counts {
            let terms: Vec<_> = places.iter().map(|&place| (self.at(place), 1)).collect();
            let sum = SumRange {
                terms: &terms,
                low: (*count).into(),
                high: None,
            };
            for region in std::mem::take(&mut regions) {
                sum.split(region, &mut regions, MAX_CASES + 1, self.meter)?;
            }
            self.check_size(regions.len(), &property.span)?;
        }
        self.builder.machine.has_target = true;
        self.builder.machine.targets.extend(regions);
        self.check_size(self.builder.machine.targets.len(), &property.span)
    }

    fn check_size(&self, cases: usize, span: &Span) -> Result<()> {
        if cases > MAX_CASES {
            let message =
                format!("the counter machine would have over {MAX_CASES} rules or targets");
            return Err(Error::too_large(message).at(self.text, span.clone()));
        }
        Ok(())
    }
}

fn counters(case: &Case) -> impl Iterator<Item = VariableId> {
    case.iter()
        .map(|(&variable, &value)| value_counter(variable, value))
}

fn within(condition: &Condition<usize>, case: &Case) -> Condition<usize> {
    condition.map(&|variable| {
        case.get(variable)
            .map_or(Condition::Variable(*variable), |&value| {
                Condition::Constant(value)
            })
    })
}
