//! The counter abstraction, which is exact: a counter for each value of each shared variable, and
//! then one for the copies in each local state.

use super::cases::{Case, MAX_CASES, Splitter, with};
use super::{Location, Move, Role, System};
use crate::Result;
use crate::base::Meter;
use crate::counters::region::SumRange;
use crate::counters::threads::declarations::{Never, Start};
use crate::counters::threads::expression::Expression;
use crate::counters::{Bound, CounterMachine, MachineBuilder, Region, Rule, VariableId};

/// The positions of the move that a rule stands for, and of its one receiver.
pub(in crate::counters::threads) type Firing = (usize, Option<usize>);

/// The counter of each machine's first state.
pub(super) fn first_counters(system: &System) -> Vec<usize> {
    let mut next = system.shared.counter_count();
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
        splitter: Splitter {
            system,
            text,
            meter,
        },
        meter,
        first,
        builder: MachineBuilder::new(),
        firings: Vec::new(),
    };
    counter.declare()?;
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
    splitter: Splitter<'a>,
    meter: &'a Meter,
    first: Vec<usize>,
    builder: MachineBuilder,
    firings: Vec<Firing>,
}

impl Counter<'_> {
    fn at(&self, (machine, state): Location) -> VariableId {
        VariableId::new(self.first[machine] + state)
    }

    fn declare(&mut self) -> Result<()> {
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
        let mut sums = Vec::new();
        for (variable, name) in shared.names.all.iter().enumerate() {
            let kind = shared.types[variable];
            let part = |value| match shared.starts[variable] {
                Start::Lock => ["free", "held"][kind.position(value)].to_owned(),
                _ => kind.text(value).replace('-', "minus"),
            };
            self.meter.spend(8 * kind.size())?;
            self.meter.charge(kind.size() * 2 * (64 + name.len()))?;
            sums.push(Vec::from_iter(
                kind.values().map(|value| (add(name, &part(value)), 1)),
            ));
        }
        for (name, machine) in names.all.iter().zip(machines) {
            for state in &machine.states.all {
                add(name, state);
            }
        }
        for sum in sums {
            self.builder.invariant(sum);
        }
        Ok(())
    }

    fn start(&mut self) -> Result<()> {
        let shared = &self.system.shared;
        for mut choice in 0..shared.start_count() {
            let mut state = vec![0; self.builder.machine.variable_count()];
            self.meter.spend(state.len())?;
            self.meter.charge(state.len() * size_of::<Bound>())?;
            for (variable, (start, kind)) in shared.starts.iter().zip(&shared.types).enumerate() {
                let value = match *start {
                    Start::Value(value) => value,
                    Start::Lock => 0,
                    Start::Either => {
                        let digit = choice % kind.size();
                        choice /= kind.size();
                        kind.bounds().0 + digit as i64
                    }
                };
                state[shared.counter(variable, value).index()] = 1;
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

    fn translate(&mut self, position: usize, receivers: &[usize]) -> Result<()> {
        let (moves, splitter) = (&self.system.moves, self.splitter);
        let step = &moves[position];
        let old = |&(variable, _): &(usize, _)| Expression::Variable(variable);
        let guard = self.system.enabling(step);
        let olds: Vec<_> = step.assignments.iter().map(old).collect();
        let values = step.assignments.iter().map(|assignment| &assignment.1);
        let settled: Vec<_> = olds
            .iter()
            .chain(values)
            .chain(receivers.iter().map(|&receiver| &moves[receiver].guard))
            .collect();
        for before in splitter.cases(&guard, &settled, &step.span)? {
            let hears = |&receiver: &usize| {
                splitter.within(&moves[receiver].guard, &before) == Expression::Constant(true)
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
            let value = self.splitter.within(value, before);
            for result in std::mem::take(&mut results) {
                self.meter.spend(result.len())?;
                let possible = value.values(self.system.shared.types[*variable]);
                results.extend(possible.map(|new| with(&result, *variable, new)));
                self.splitter.check_size(results.len(), &step.span)?;
            }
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
        let taken: Vec<_> = self
            .splitter
            .counters(before)
            .chain([self.at(step.from)])
            .collect();
        let started = step.started.iter().map(|&machine| self.at((machine, 0)));
        let given: Vec<_> = self
            .splitter
            .counters(after)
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
        self.splitter
            .check_size(self.firings.len(), &self.system.moves[firing.0].span)?;
        self.meter.spend(8 * rule.updates.len())?;
        self.meter
            .charge(rule.guard.bytes() + size_of_val(&rule.updates[..]))?;
        self.builder.rule(rule);
        self.firings.push(firing);
        Ok(())
    }

    fn forbid(&mut self, property: &Never<Location, usize>) -> Result<()> {
        let region = |case: &Case| {
            self.splitter
                .counters(case)
                .map(|counter| Bound::new(counter, 1, None))
                .collect()
        };
        let mut regions: Vec<Region> = self
            .splitter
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
            self.splitter.check_size(regions.len(), &property.span)?;
        }
        self.builder.machine.has_target = true;
        self.builder.machine.targets.extend(regions);
        self.splitter
            .check_size(self.builder.machine.targets.len(), &property.span)
    }
}
