//! The forward search, which finds witnesses and tells the backward one what not to guess.
//!
//! A state with ω stands for reachable states that have its other values exactly and are as large
//! as one likes at every ω. So this only ever under-approximates, on any machine.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::sync::Arc;

use super::firing::{fire, watchers};
use super::states::{State, States, lies_in, value};
use crate::Result;
use crate::base::Meter;
use crate::counters::{Bound, CounterMachine, Region, Rule, VariableId};
use crate::net::{MAX_TOKENS, OMEGA};

/// How far back a loop that can be repeated is looked for.
const MAX_LOOP: usize = 512;
/// How many small initial states are tried where upper bounds can tell them from a large one.
const SMALL_STARTS: u64 = 4;

/// How a state was reached.
#[derive(Clone, Copy)]
pub(super) enum Origin {
    /// It lies in the initial region at this position.
    Initial(usize),
    Fired {
        parent: usize,
        rule: usize,
        /// An ancestor from which the steps up to here can be repeated, which gave some new ω.
        loop_start: Option<usize>,
    },
}

struct Record {
    origin: Origin,
    /// A bit for each positive variable, modulo 64.
    signature: u64,
    expanded: bool,
}

pub(super) struct Forward {
    pub(super) machine: Arc<CounterMachine>,
    pub(super) states: States,
    pub(super) monotonic: bool,
    meter: Meter,
    records: Vec<Record>,
    plain: Vec<bool>,
    /// The rules to try when a variable is positive, and last those to try always.
    watchers: Vec<Vec<usize>>,
    /// States by how large they are. This order takes turns with the order of arrival.
    largest: BinaryHeap<(usize, usize, usize)>,
    oldest: usize,
    /// No ω meets a zero test of a target, such as a deadlock's. For those, the states without ω
    /// are all explored too, by their tokens and in place of the order of arrival.
    smallest: Option<BinaryHeap<Reverse<(u64, usize)>>>,
    /// A state with too many successors for one turn, and how many rules it has tried.
    unfinished: Option<(usize, usize)>,
    /// The steps taken in each of the two orders.
    spent: [usize; 2],
    /// The values of the state that is being expanded, and else zeros.
    dense: Vec<u64>,
}

impl Forward {
    pub(super) fn new(machine: Arc<CounterMachine>, live: &[bool], meter: Meter) -> Result<Self> {
        let is_open =
            |region: &Region| machine.variables().any(|it| region.bound(it).high == OMEGA);
        let counts_up = !machine.targets.iter().all(Region::is_upward_closed)
            && (machine.has_deadlocks || machine.initial.iter().any(is_open));
        let mut forward = Self {
            machine: Arc::clone(&machine),
            states: States::new(machine.variable_count()),
            monotonic: machine.is_monotonic(),
            meter,
            records: Vec::new(),
            plain: machine.rules.iter().map(Rule::is_plain).collect(),
            watchers: watchers(&machine, live),
            largest: BinaryHeap::new(),
            oldest: 0,
            smallest: counts_up.then(BinaryHeap::new),
            unfinished: None,
            spent: [0; 2],
            dense: vec![0; machine.variable_count()],
        };
        for position in 0..machine.initial.len() {
            forward.start(position, |bound| bound.high)?;
            for extra in 0..if forward.monotonic { 0 } else { SMALL_STARTS } {
                forward.start(position, |bound| {
                    (bound.low + extra).min(bound.high).min(MAX_TOKENS)
                })?;
            }
        }
        Ok(forward)
    }

    pub(super) fn origin(&self, id: usize) -> Origin {
        self.records[id].origin
    }

    /// Whether `region` holds an initial state or one that was found.
    pub(super) fn meets(&self, region: &Region, work: &mut usize) -> bool {
        self.states.find(region.bounds(), 0, work).is_some()
            || self.initial_within(region, work).is_some()
    }

    /// A state in `region`, if [`Self::meets`] it.
    pub(super) fn state_in(&mut self, region: &Region, work: &mut usize) -> Result<Option<usize>> {
        if let Some(found) = self.states.find(region.bounds(), 0, work) {
            return Ok(Some(found));
        }
        let greatest = |bound: Bound| bound.high.min(region.bound(bound.variable).high);
        self.initial_within(region, work)
            .map(|position| self.start(position, greatest))
            .transpose()
    }

    /// Fires `rule` in state `parent` and keeps the result, if that lies in `region`.
    pub(super) fn step_into(
        &mut self,
        parent: usize,
        rule: usize,
        region: &Region,
    ) -> Result<Option<usize>> {
        let (state, mut next) = (self.states.get(parent), Vec::new());
        let fired = fire(
            &self.machine.rules[rule],
            state,
            |variable| value(state, variable),
            &mut next,
        )?;
        if !fired || !lies_in(&next, region.bounds()) {
            return Ok(None);
        }
        self.add(
            &next,
            Origin::Fired {
                parent,
                rule,
                loop_start: None,
            },
        )
        .map(Some)
    }

    /// Expands states for about `steps` steps.
    pub(super) fn explore(&mut self, steps: usize) -> Result<()> {
        let end = self.spent[0] + self.spent[1] + steps;
        while self.spent[0] + self.spent[1] < end {
            let (order, mut work) = (usize::from(self.spent[0] > self.spent[1]), 1);
            if let Some((id, tried)) = self.unfinished.take() {
                self.expand(id, tried, steps, &mut work)?;
            } else if self.oldest == self.states.len() {
                break;
            } else {
                let largest = if order == 0 { self.largest.pop() } else { None };
                let smallest = || Some(self.smallest.as_mut()?.pop()?.0.1);
                let id = largest.map(|entry| entry.2).or_else(smallest);
                let id = id.unwrap_or(self.oldest);
                self.oldest += usize::from(id == self.oldest);
                if !std::mem::replace(&mut self.records[id].expanded, true) {
                    self.start_above(id, &mut work)?;
                    self.expand(id, 0, steps, &mut work)?;
                }
            }
            self.spent[order] += work;
            self.meter.spend(work)?;
        }
        Ok(())
    }

    fn initial_within(&self, region: &Region, work: &mut usize) -> Option<usize> {
        // Without upper bounds, the greatest initial states are in the index and speak for all.
        if region.is_upward_closed() {
            return None;
        }
        *work += self.machine.initial.len();
        self.machine
            .initial
            .iter()
            .position(|initial| initial.meets(region))
    }

    fn start(&mut self, position: usize, choose: impl Fn(Bound) -> u64) -> Result<usize> {
        self.meter.spend(self.dense.len())?;
        let initial = &self.machine.initial[position];
        let values = self
            .machine
            .variables()
            .map(|variable| (variable, choose(initial.bound(variable))));
        let state: Vec<_> = values.filter(|entry| entry.1 > 0).collect();
        self.add(&state, Origin::Initial(position))
    }

    /// If `id` is an initial state and states are counted up, adds those with one token more.
    fn start_above(&mut self, id: usize, work: &mut usize) -> Result<()> {
        let (Some(_), Origin::Initial(position)) = (&self.smallest, self.origin(id)) else {
            return Ok(());
        };
        let (machine, state) = (Arc::clone(&self.machine), self.states.get(id).to_vec());
        for raised in machine.variables().filter(|_| is_finite(&state)) {
            *work += 1;
            if value(&state, raised) < machine.initial[position].bound(raised).high.min(MAX_TOKENS)
            {
                *work += self.dense.len();
                self.start(position, |it| {
                    value(&state, it.variable) + u64::from(it.variable == raised)
                })?;
            }
        }
        Ok(())
    }

    /// Adds the successors by all but the first `tried` rules, until that has taken `steps` steps.
    fn expand(&mut self, id: usize, tried: usize, steps: usize, work: &mut usize) -> Result<()> {
        let state = self.states.get(id).to_vec();
        if self.is_covered(&state, id + 1, work) {
            return Ok(());
        }
        for &(variable, value) in &state {
            self.dense[variable.index()] = value;
        }
        let (mut next, mut passed) = (Vec::new(), 0);
        let positive = state.iter().map(|entry| entry.0.index());
        'rules: for watched in positive.chain([self.dense.len()]) {
            let count = self.watchers[watched].len();
            *work += count / 2;
            for at in tried.saturating_sub(passed)..count {
                let rule = self.watchers[watched][at];
                let old = |variable: VariableId| self.dense[variable.index()];
                // A successor that overflows is left for the backward search to report.
                if !fire(&self.machine.rules[rule], &state, old, &mut next).unwrap_or(false) {
                    continue;
                }
                self.keep(id, rule, &mut next, work)?;
                if *work > steps + count {
                    self.unfinished = Some((id, passed + at + 1));
                    break 'rules;
                }
            }
            passed += count;
        }
        for &(variable, _) in &state {
            self.dense[variable.index()] = 0;
        }
        Ok(())
    }

    /// Adds `next`, which `rule` gives in the state `parent`, unless it is nothing new.
    fn keep(
        &mut self,
        parent: usize,
        rule: usize,
        next: &mut State,
        work: &mut usize,
    ) -> Result<()> {
        *work += 2 + next.len() / 4;
        if !self.states.contains(next) && !self.is_covered(next, 0, work) {
            if self.smallest.is_some() && is_finite(next) {
                self.add(
                    next,
                    Origin::Fired {
                        parent,
                        rule,
                        loop_start: None,
                    },
                )?;
            }
            let loop_start = self.accelerate(parent, rule, next, work);
            *work += 4 + next.len();
            self.add(
                next,
                Origin::Fired {
                    parent,
                    rule,
                    loop_start,
                },
            )?;
            self.meter.spend(next.len())?;
        }
        Ok(())
    }

    /// Whether a state numbered `from` or higher can do all that `state` can.
    fn is_covered(&self, state: &State, from: usize, work: &mut usize) -> bool {
        let at_least = |&(variable, value): &(VariableId, u64)| Bound::new(variable, value, None);
        self.monotonic && {
            let bounds: smallvec::SmallVec<[Bound; 32]> = state.iter().map(at_least).collect();
            self.states.find(&bounds, from, work).is_some()
        }
    }

    /// Puts ω where `next` has gained on the nearest ancestor below it, and gives that ancestor.
    fn accelerate(
        &self,
        parent: usize,
        rule: usize,
        next: &mut State,
        work: &mut usize,
    ) -> Option<usize> {
        let signature = signature(next);
        let (mut ancestor, mut rule) = (parent, rule);
        for distance in 0..MAX_LOOP {
            *work += distance % 2;
            if !self.plain[rule] {
                break;
            }
            let (record, old) = (&self.records[ancestor], self.states.get(ancestor));
            if record.signature & !signature == 0
                && old.iter().all(|entry| entry.1 <= value(next, entry.0))
            {
                let mut gained = false;
                for entry in next
                    .iter_mut()
                    .filter(|entry| entry.1 != OMEGA && entry.1 > value(old, entry.0))
                {
                    (entry.1, gained) = (OMEGA, true);
                }
                if gained {
                    return Some(ancestor);
                }
            }
            match record.origin {
                Origin::Fired {
                    parent,
                    rule: earlier,
                    ..
                } => (ancestor, rule) = (parent, earlier),
                Origin::Initial(_) => break,
            }
        }
        None
    }

    fn add(&mut self, state: &State, origin: Origin) -> Result<usize> {
        let (id, is_new) = self.states.insert(state, &self.meter)?;
        if !is_new {
            return Ok(id);
        }

        self.meter.push(
            &mut self.records,
            Record {
                origin,
                signature: signature(state),
                expanded: false,
            },
        )?;
        let omegas = state.iter().filter(|entry| entry.1 == OMEGA).count();
        match &mut self.smallest {
            Some(smallest) if omegas == 0 => {
                let tokens = state
                    .iter()
                    .fold(0, |sum, entry| entry.1.saturating_add(sum));
                self.meter.enqueue(smallest, Reverse((tokens, id)))
            }
            _ => self
                .meter
                .enqueue(&mut self.largest, (omegas, state.len(), id)),
        }?;
        Ok(id)
    }
}

fn is_finite(state: &State) -> bool {
    state.iter().all(|entry| entry.1 != OMEGA)
}

fn signature(state: &State) -> u64 {
    state
        .iter()
        .fold(0, |bits, entry| bits | 1 << (entry.0.index() % 64))
}
