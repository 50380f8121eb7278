//! The default engine: three searches that take turns on one thread and share what they learn.

mod forward;
mod proof;
mod states;
mod witness;

use self::forward::Forward;
use self::proof::{Finding, Proof};
use super::invariants::Invariants;
use super::outcome::Claim;
use super::{Certificate, CounterMachine, Outcome, Region, Update};
use crate::Result;
use crate::run::{Budget, Meter};

/// The steps of the first and of the longest turn.
const TURNS: (usize, usize) = (1 << 11, 1 << 18);
/// The most steps that one linear program gets.
const MAX_PROGRAM_WORK: usize = 1 << 24;

/// Decides whether a [`CounterMachine`] can reach its target, as fast as this library can.
///
/// On a [monotonic](CounterMachine::is_monotonic) machine it always ends. On others, give it a budget.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Coverability<'a> {
    machine: &'a CounterMachine,
}

impl<'a> Coverability<'a> {
    /// The engine for `machine`.
    pub fn new(machine: &'a CounterMachine) -> Self {
        Self { machine }
    }

    /// Searches until there is a verdict whose evidence passes its check, or the budget ends.
    pub fn decide(&self, budget: &Budget) -> Outcome {
        let meter = Meter::new(budget);
        Outcome::confirm(self.machine, search(self.machine, &meter), &meter)
    }
}

/// What the searches share.
struct Knowledge<'a> {
    forward: Forward<'a>,
    invariants: Invariants<'a>,
    /// For each variable, the live rules that assign it.
    writers: Vec<Vec<(usize, &'a Update)>>,
    /// The steps that linear programs may still spend without success.
    credit: isize,
    meter: &'a Meter,
}

fn search(machine: &CounterMachine, meter: &Meter) -> Result<Claim> {
    let mut known = Knowledge::new(machine, meter)?;
    let mut proofs = [true, false].map(|widens| Proof::new(&machine.targets, widens));
    let mut unbounded = machine.variables();
    let mut turn = TURNS.0;
    loop {
        known.forward.explore(turn)?;
        known.credit = known.credit.min(0) + turn as isize / 2;
        for proof in &mut proofs {
            match proof.advance(&mut known, turn)? {
                Some(Finding::Closed(regions)) => {
                    return Ok(Claim::Safe(Certificate {
                        inequalities: known.invariants.known,
                        regions,
                    }));
                }
                Some(Finding::Reached { state, target }) => {
                    return witness::unwind(&known.forward, state, &machine.targets[target], meter);
                }
                None => {}
            }
        }
        let end = known.invariants.work() + turn;
        while known.invariants.work() < end
            && let Some(variable) = unbounded.next()
        {
            if !known.forward.states.is_unbounded(variable) {
                known.invariants.bound(variable, MAX_PROGRAM_WORK, meter)?;
            }
        }
        turn = (turn + turn / 4).min(TURNS.1);
    }
}

impl<'a> Knowledge<'a> {
    fn new(machine: &'a CounterMachine, meter: &'a Meter) -> Result<Self> {
        let invariants = Invariants::new(machine, meter)?;
        let mut writers = vec![Vec::new(); machine.variable_count()];
        for (position, rule) in machine
            .rules
            .iter()
            .enumerate()
            .filter(|(at, _)| invariants.live[*at])
        {
            rule.updates
                .iter()
                .for_each(|update| writers[update.variable.index()].push((position, update)));
        }
        let forward = Forward::new(machine, &invariants.live, meter)?;
        Ok(Self {
            forward,
            invariants,
            writers,
            credit: 0,
            meter,
        })
    }

    /// Tries to exclude `region` by a new inequality, if it is a target or there is credit left.
    fn refute_linearly(
        &mut self,
        region: &Region,
        is_target: bool,
        work: &mut usize,
    ) -> Result<bool> {
        if !is_target && self.credit <= 0 {
            return Ok(false);
        }
        let start = self.invariants.work();
        let refuted = self
            .invariants
            .learn(region, MAX_PROGRAM_WORK, self.meter)?;
        let spent = self.invariants.work() - start;
        if refuted || is_target {
            *work += spent;
        } else {
            self.credit -= spent as isize;
        }
        Ok(refuted)
    }
}
