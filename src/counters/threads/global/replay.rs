//! Runs a counter machine's witness again with copies that each have an identity.

use super::count::first_counters;
use super::{Firing, Location, Move, Role, System};
use crate::base::Meter;
use crate::counters::threads::declarations::Start;
use crate::counters::threads::expression::Expression;
use crate::counters::{CounterMachine, Witness};
use crate::{Error, Result};

/// A run in which threads are numbered in order of creation.
pub(in crate::counters::threads) struct Run {
    /// The machine of each thread.
    pub threads: Vec<usize>,
    pub initial_threads: usize,
    pub initial_values: Vec<i64>,
    pub steps: Vec<Step>,
    /// The position of the property that the last state violates, unless it is a deadlock.
    pub property: Option<usize>,
    /// In a deadlock, each thread that has not finished, with the position of a move that it awaits.
    pub blocked: Vec<(usize, usize)>,
}

pub(in crate::counters::threads) struct Step {
    pub thread: usize,
    /// The position of its move.
    pub position: usize,
    /// The shared variables that it assigns, with their new values.
    pub assigned: Vec<(usize, i64)>,
    pub receivers: Vec<usize>,
}

/// The error that a counterexample does not replay.
pub(in crate::counters::threads) fn broken(what: &str) -> Error {
    Error::internal(format!("the counterexample does not replay: {what}"))
}

pub(in crate::counters::threads) fn replay(
    system: &System,
    firings: &[Firing],
    machine: &CounterMachine,
    witness: &Witness,
    meter: &Meter,
) -> Result<Run> {
    let mut counters = witness.initial().to_vec();
    let value = |counters: &[u64], variable: usize| {
        let is_set = |&value: &i64| counters[system.shared.counter(variable, value).index()] > 0;
        system.shared.types[variable]
            .values()
            .find(is_set)
            .unwrap_or_default()
    };
    let values = (0..system.shared.starts.len())
        .map(|variable| value(&counters, variable))
        .collect();
    let mut world = World {
        system,
        receivers: system.receivers(),
        values,
        threads: Vec::new(),
    };
    for (position, first) in first_counters(system).into_iter().enumerate() {
        let copies = usize::try_from(counters[first]).unwrap_or(usize::MAX);
        meter.reserve(&mut world.threads, copies)?;
        world
            .threads
            .extend(std::iter::repeat_n((position, 0), copies));
    }
    let (initial_threads, initial_values, mut steps) =
        (world.threads.len(), world.values.clone(), Vec::new());
    for &rule in witness.rules() {
        meter.spend(1 + world.threads.len())?;
        machine.fire(rule, &mut counters)?;
        let assignments = system.moves[firings[rule].0].assignments.iter();
        let assigned = assignments
            .map(|assignment| (assignment.0, value(&counters, assignment.0)))
            .collect();
        meter.push(&mut steps, world.step(firings[rule], assigned)?)?;
    }
    let property = world.violated();
    let blocked = match property {
        None if machine.has_deadlocks => world.deadlocked(meter)?,
        _ => Vec::new(),
    };
    if property.is_none() && blocked.is_empty() {
        return Err(broken("it violates no property"));
    }
    let threads = world.threads.iter().map(|location| location.0).collect();
    Ok(Run {
        threads,
        initial_threads,
        initial_values,
        steps,
        property,
        blocked,
    })
}

struct World<'a> {
    system: &'a System,
    receivers: Vec<Vec<usize>>,
    values: Vec<i64>,
    threads: Vec<Location>,
}

impl World<'_> {
    fn step(&mut self, (position, receiver): Firing, assigned: Vec<(usize, i64)>) -> Result<Step> {
        let step = &self.system.moves[position];
        let thread = (0..self.threads.len()).find(|&thread| self.can_take(thread, step));
        let thread = thread.ok_or_else(|| broken("no thread can make a move"))?;
        for ((variable, assignment), &(_, new)) in step.assignments.iter().zip(&assigned) {
            if !self.can_assign(*variable, assignment, new) {
                return Err(broken("an assignment is impossible"));
            }
        }
        let reactions = self.reactions(thread, step, receiver)?;
        assigned
            .iter()
            .for_each(|&(variable, new)| self.values[variable] = new);
        reactions
            .iter()
            .for_each(|&(other, by)| self.threads[other] = self.system.moves[by].to);
        self.threads[thread] = step.to;
        self.threads
            .extend(step.started.iter().map(|&machine| (machine, 0)));
        Ok(Step {
            thread,
            position,
            assigned,
            receivers: reactions.iter().map(|reaction| reaction.0).collect(),
        })
    }

    fn can_take(&self, thread: usize, step: &Move) -> bool {
        self.threads[thread] == step.from && self.fold(&step.guard).is_possible()
    }

    fn fold(&self, expression: &Expression<usize>) -> Expression<()> {
        let types = &self.system.shared.types;
        expression.map(&|&variable| types[variable].constant(self.values[variable]))
    }

    fn can_assign(&self, variable: usize, value: &Expression<usize>, new: i64) -> bool {
        let shared = &self.system.shared;
        let is_stuck = shared.starts[variable] == Start::Lock && self.values[variable] == new;
        !is_stuck
            && self
                .fold(value)
                .values(shared.types[variable])
                .contains(&new)
    }

    /// [`Run::blocked`], which is empty if a thread can move.
    fn deadlocked(&self, meter: &Meter) -> Result<Vec<(usize, usize)>> {
        let (moves, unfinished) = (&self.system.moves, self.system.unfinished());
        let mut blocked = Vec::new();
        for (thread, location) in self.threads.iter().enumerate() {
            meter.spend(moves.len() + self.threads.len())?;
            if moves.iter().any(|step| self.can_make(thread, step)) {
                return Ok(Vec::new());
            }
            let awaited = moves.iter().position(|step| step.from == *location);
            blocked.extend(
                awaited
                    .filter(|_| unfinished.contains(location))
                    .map(|it| (thread, it)),
            );
        }
        Ok(blocked)
    }

    fn can_make(&self, thread: usize, step: &Move) -> bool {
        let has_value = |&(variable, ref value): &(usize, Expression<usize>)| {
            let mut values = self.system.shared.types[variable].values();
            values.any(|new| self.can_assign(variable, value, new))
        };
        let is_heard = |channel: usize| {
            let mut receivers = self.receivers[channel].iter();
            receivers.any(|&by| self.reactions(thread, step, Some(by)).is_ok())
        };
        self.can_take(thread, step)
            && step.assignments.iter().all(has_value)
            && match step.signal {
                Some((Role::Receive, _)) => false,
                Some((Role::Send, channel)) => is_heard(channel),
                _ => true,
            }
    }

    /// The other threads that move along, each with its move.
    fn reactions(
        &self,
        sender: usize,
        step: &Move,
        chosen: Option<usize>,
    ) -> Result<Vec<(usize, usize)>> {
        let Some((role, channel)) = step.signal else {
            return Ok(Vec::new());
        };
        let others = (0..self.threads.len()).filter(|&thread| thread != sender);
        let pairs =
            others.flat_map(|thread| self.receivers[channel].iter().map(move |&by| (thread, by)));
        let mut ready = pairs.filter(|&(thread, by)| self.can_take(thread, &self.system.moves[by]));
        match (role, chosen) {
            (Role::Broadcast, _) => Ok(ready.collect()),
            (Role::Notify, None) if ready.next().is_none() => Ok(Vec::new()),
            _ => ready
                .find(|reaction| Some(reaction.1) == chosen)
                .map(|reaction| vec![reaction])
                .ok_or_else(|| broken("a signal has the wrong receiver")),
        }
    }

    fn violated(&self) -> Option<usize> {
        self.system.properties.iter().position(|property| {
            let reaches = |(places, count): &(Vec<Location>, u64)| {
                self.threads
                    .iter()
                    .filter(|at| places.binary_search(at).is_ok())
                    .count() as u64
                    >= *count
            };
            property.counts.iter().all(reaches) && self.fold(&property.condition).is_possible()
        })
    }
}
