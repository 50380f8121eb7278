//! The default engine: searches that take turns on one thread and share what they learn.

mod forward;
mod proof;
mod states;
mod witness;

use self::forward::Forward;
use self::proof::{Finding, Proof};
use super::invariants::Invariants;
use super::report::Claim;
use super::{Certificate, CounterMachine, Region, SafetyReport, Update, VariableId};
use crate::base::{Budget, Meter};
use crate::{Error, ErrorKind, Result};

/// The steps of the first and of the longest turn.
const TURNS: (usize, usize) = (1 << 11, 1 << 18);
/// Linear programs take cheaper steps than the searches do, and so get more of them.
const PROGRAM_SHARE: usize = 4;
/// The turns that the exact search of a thread program gets once the monotonic one has failed.
const TURNS_AFTER_SPURIOUS: usize = 64;

/// Decides whether a [`CounterMachine`] can reach its target, as fast as this library can.
///
/// On a [monotonic](CounterMachine::is_monotonic) machine it always ends, and so it does on one that was
/// compiled from threads. On others, give it a budget.
#[derive(Clone, Debug)]
#[must_use]
pub struct Verifier {
    machine: CounterMachine,
}

impl Verifier {
    /// The engine for `machine`.
    pub fn new(machine: &CounterMachine) -> Self {
        Self {
            machine: machine.clone(),
        }
    }

    /// Searches until there is a verdict whose evidence passes its check, or the budget ends.
    pub fn check(&self, budget: &Budget) -> SafetyReport {
        let meter = Meter::new(budget);
        SafetyReport::confirm(&self.machine, search(&self.machine, &meter), &meter)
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
    /// How many of the targets, and then of the variables, have had their linear program.
    examined: usize,
    meter: &'a Meter,
}

/// Searches the machine and, if it has upper bounds, also the one without them, which always ends.
fn search(machine: &CounterMachine, meter: &Meter) -> Result<Claim> {
    let relaxed = (!machine.is_monotonic()).then(|| machine.relaxed());
    let mut approximate = relaxed
        .as_ref()
        .map(|it| Searches::new(it, meter))
        .transpose()?;
    let mut exact = Searches::new(machine, meter)?;
    let mut turns_left = usize::MAX;
    while turns_left > 0 {
        match approximate.as_mut().map_or(Ok(None), Searches::take_turns) {
            Ok(None) => turns_left -= 1,
            Ok(Some(claim)) if claim.carries_over_to(machine) => return Ok(claim),
            Err(error) if matches!(error.kind(), ErrorKind::Stopped(_)) => return Err(error),
            _ if machine.origin.is_some() => {
                (approximate, turns_left) = (None, TURNS_AFTER_SPURIOUS)
            }
            _ => approximate = None,
        }
        if let Some(claim) = exact.take_turns()? {
            return Ok(claim);
        }
    }
    Err(Error::invalid(
        "the only counterexample found loses a `notify` although a thread waits, so it does not replay",
    ))
}

impl Claim {
    /// Whether a claim about the relaxed `machine` is one about the machine itself.
    fn carries_over_to(&self, machine: &CounterMachine) -> bool {
        match self {
            Self::Safe(_) => true,
            Self::Unsafe { initial, rules } => {
                machine.replay(initial.clone(), rules.clone()).is_ok()
            }
        }
    }
}

/// The searches of one machine: forwards, by linear programs, and backwards with and without guesses.
struct Searches<'a> {
    known: Knowledge<'a>,
    proofs: [Proof; 2],
    turn: usize,
}

impl<'a> Searches<'a> {
    fn new(machine: &'a CounterMachine, meter: &'a Meter) -> Result<Self> {
        let proofs = [true, false].map(|widens| Proof::new(&machine.targets, widens));
        Ok(Self {
            known: Knowledge::new(machine, meter)?,
            proofs,
            turn: TURNS.0,
        })
    }

    fn take_turns(&mut self) -> Result<Option<Claim>> {
        let Self {
            known,
            proofs,
            turn,
        } = self;
        known.forward.explore(*turn)?;
        known.examine(PROGRAM_SHARE * *turn)?;
        for (proof, steps) in proofs.iter_mut().zip([*turn, *turn / 2]) {
            match proof.advance(known, steps)? {
                Some(Finding::Closed(regions)) => {
                    let inequalities = std::mem::take(&mut known.invariants.known);
                    return Ok(Some(Claim::Safe(Certificate {
                        inequalities,
                        regions,
                    })));
                }
                Some(Finding::Reached { state, target }) => {
                    let target = &known.forward.machine.targets[target];
                    return witness::unwind(&known.forward, state, target, known.meter).map(Some);
                }
                None => {}
            }
        }
        *turn = (*turn + *turn / 4).min(TURNS.1);
        Ok(None)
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
            examined: 0,
            meter,
        })
    }

    /// Gives linear programs a turn: at excluding the targets, and then at bounding the variables.
    /// What they leave of it is credit for [`Self::refute_linearly`].
    fn examine(&mut self, steps: usize) -> Result<()> {
        let (machine, states) = (self.forward.machine, &self.forward.states);
        self.invariants
            .note_unbounded(|variable| states.is_unbounded(variable), self.meter);
        self.credit = self.credit.min(steps as isize) + steps as isize;
        while self.credit > 0 && self.examined < machine.targets.len() + machine.variable_count() {
            let (start, mut work) = (self.invariants.work, 1);
            let region = match machine.targets.get(self.examined) {
                Some(target) => {
                    (!self.invariants.excludes(target, &mut work)).then(|| target.clone())
                }
                None => self
                    .invariants
                    .probe(VariableId::new(self.examined - machine.targets.len())),
            };
            let finished = match region {
                Some(region) => self
                    .invariants
                    .learn(&region, self.credit as usize, self.meter)?
                    .is_some(),
                None => true,
            };
            self.examined += usize::from(finished);
            self.credit -= (self.invariants.work - start + work) as isize;
        }
        Ok(())
    }

    /// Tries to exclude `region` by a new inequality. Only a failure uses up credit.
    fn refute_linearly(&mut self, region: &Region, work: &mut usize) -> Result<bool> {
        if self.credit <= 0 {
            return Ok(false);
        }
        let start = self.invariants.work;
        let refuted = self
            .invariants
            .learn(region, self.credit as usize, self.meter)?
            == Some(true);
        let spent = self.invariants.work - start;
        if refuted {
            *work += spent;
        } else {
            self.credit -= (2 * PROGRAM_SHARE * spent) as isize;
        }
        Ok(refuted)
    }
}
