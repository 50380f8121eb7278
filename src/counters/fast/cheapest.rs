//! Dijkstra's search over single states, by threads and then by steps.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::firing::{fire, watchers};
use super::shrink::{Best, Cost, Prices};
use super::states::{State, lies_in, value};
use crate::Result;
use crate::base::{Meter, Table};
use crate::counters::{CounterMachine, VariableId};

pub(super) struct Cheapest<'a> {
    machine: &'a CounterMachine,
    prices: &'a Prices,
    watchers: Vec<Vec<usize>>,
}

/// An initial state in the region at some position. Its successors raise a variable from `raised` on.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Start {
    threads: u128,
    region: usize,
    raised: usize,
    values: Vec<u64>,
}

struct Record {
    cost: Cost,
    /// The state before, and the rule.
    origin: Option<(usize, usize)>,
}

struct Search<'a> {
    of: &'a Cheapest<'a>,
    best: &'a mut Best,
    meter: &'a Meter,
    /// Runs with fewer threads are known to lead nowhere, and queue as if they had so many.
    floor: u128,
    starts: BinaryHeap<Reverse<Start>>,
    states: Table<(VariableId, u64)>,
    records: Vec<Record>,
    queue: BinaryHeap<Reverse<(Cost, usize)>>,
    work: usize,
    most_work: usize,
}

impl<'a> Cheapest<'a> {
    pub(super) fn new(machine: &'a CounterMachine, prices: &'a Prices) -> Self {
        let watchers = watchers(machine, &vec![true; machine.rules.len()]);
        Self {
            machine,
            prices,
            watchers,
        }
    }

    /// Improves `best`, and what is known about it, for about so many `steps`.
    pub(super) fn search(&self, best: &mut Best, steps: usize, meter: &Meter) -> Result<()> {
        let mut search = Search {
            of: self,
            floor: best.least_threads,
            best,
            meter,
            starts: BinaryHeap::new(),
            states: Table::of_states(),
            records: Vec::new(),
            queue: BinaryHeap::new(),
            work: 0,
            most_work: steps,
        };
        for (region, initial) in self.machine.initial.iter().enumerate() {
            let values = initial.corner(self.machine.variable_count());
            let threads = self.prices.cost(&values, &[]).0;
            search.add_start(Start {
                threads,
                region,
                raised: 0,
                values,
            })?;
            if search.is_spent() {
                return Ok(());
            }
        }
        search.run()
    }
}

impl Search<'_> {
    fn key(&self, (threads, steps): Cost) -> Cost {
        (threads.max(self.floor), steps)
    }

    /// From then on successors are left out, as those of one wide state can fill the memory.
    fn is_spent(&self) -> bool {
        self.work > self.most_work
    }

    fn run(&mut self) -> Result<()> {
        let starts_threads = self.of.prices.starts_threads();
        while !self.is_spent() {
            let start = self
                .starts
                .peek()
                .map(|start| self.key((start.0.threads, 0)));
            let state = self.queue.peek().map(|state| state.0.0);
            let next = start.into_iter().chain(state).min();
            let Some(next) = next.filter(|&next| next < self.best.cost) else {
                self.best.is_shortest = true;
                return Ok(());
            };
            self.best.least_threads = next.0;
            let before = self.work;
            if start == Some(next)
                && let Some(Reverse(start)) = self.starts.pop()
            {
                self.begin(&start, starts_threads || start.threads >= self.floor)?;
            } else if let Some(Reverse((key, id))) = self.queue.pop()
                && key == self.key(self.records[id].cost)
            {
                self.expand(id)?;
            }
            self.meter.spend(1 + self.work - before)?;
        }
        Ok(())
    }

    fn add_start(&mut self, start: Start) -> Result<()> {
        self.work += 4 + start.values.len() / 4;
        self.meter.spend(start.values.len() / 4)?;
        self.meter.charge(size_of_val(&start.values[..]))?;
        Ok(self.meter.enqueue(&mut self.starts, Reverse(start))?)
    }

    /// Adds the starts that have one thread more, and this one if it `may_succeed`.
    fn begin(&mut self, start: &Start, may_succeed: bool) -> Result<()> {
        let machine = self.of.machine;
        self.work += start.values.len();
        for variable in machine.variables().skip(start.raised) {
            let raised = variable.index();
            let most = machine.initial[start.region].bound(variable).high;
            if start.values[raised] < most && !self.is_spent() {
                let mut values = start.values.clone();
                values[raised] += 1;
                let threads = self.of.prices.cost(&values, &[]).0;
                self.add_start(Start {
                    threads,
                    raised,
                    values,
                    ..*start
                })?;
            }
        }
        if !may_succeed {
            return Ok(());
        }
        let values = machine.variables().zip(start.values.iter().copied());
        let state = Vec::from_iter(values.filter(|entry| entry.1 > 0));
        self.reach(
            &state,
            Record {
                cost: (start.threads, 0),
                origin: None,
            },
        )
    }

    fn expand(&mut self, id: usize) -> Result<()> {
        let (of, mut next) = (self.of, Vec::new());
        let (state, cost) = (self.states.get(id as u32).to_vec(), self.records[id].cost);
        let positive = state.iter().map(|entry| entry.0.index());
        for watched in positive.chain([of.machine.variable_count()]) {
            self.work += 1 + of.watchers[watched].len();
            for &rule in &of.watchers[watched] {
                let cost = of.prices.after(cost, rule);
                if !self.is_spent()
                    && self.key(cost) < self.best.cost
                    && fire(
                        &of.machine.rules[rule],
                        &state,
                        |it| value(&state, it),
                        &mut next,
                    )?
                {
                    self.reach(
                        &next,
                        Record {
                            cost,
                            origin: Some((id, rule)),
                        },
                    )?;
                }
            }
        }
        Ok(())
    }

    fn reach(&mut self, state: &State, record: Record) -> Result<()> {
        let (machine, key) = (self.of.machine, self.key(record.cost));
        self.work += 6 + state.len() / 2;
        let (id, is_new) = self.states.insert(state, self.meter)?;
        let id = id as usize;
        if is_new {
            self.meter.count("states", id as u64)?;
            self.meter.push(&mut self.records, record)?;
        } else if key < self.key(self.records[id].cost) {
            self.records[id] = record;
        } else {
            return Ok(());
        }
        self.work += 4 + machine.targets.len();
        if !machine
            .targets
            .iter()
            .any(|target| lies_in(state, target.bounds()))
        {
            return Ok(self.meter.enqueue(&mut self.queue, Reverse((key, id)))?);
        }
        let (mut first, mut rules) = (id, Vec::new());
        while let Some((parent, rule)) = self.records[first].origin {
            rules.push(rule);
            first = parent;
        }
        rules.reverse();
        let start = self.states.get(first as u32);
        self.best.initial = machine.variables().map(|it| value(start, it)).collect();
        (self.best.rules, self.best.cost) = (rules, self.records[id].cost);
        Ok(())
    }
}
