//! The searches of one machine, and what they share.

use std::sync::Arc;

use super::forward::Forward;
use super::proof::{Finding, Proof};
use super::{walk, witness};
use crate::Result;
use crate::base::Meter;
use crate::counters::invariants::Invariants;
use crate::counters::report::Claim;
use crate::counters::{Certificate, CounterMachine, Region, VariableId};

/// The steps of the first and of the longest turn.
const TURNS: (usize, usize) = (1 << 11, 1 << 18);
/// Linear programs take cheaper steps than the searches do, and so get more of them.
const PROGRAM_SHARE: usize = 4;
/// Forwards, by linear programs, and backwards with and without guesses.
const SEARCHES: usize = 4;
/// The steps that a shortcut may take for each bound and update of the machine.
const SHORTCUT_STEPS: usize = 16;

pub(super) struct Searches {
    known: Knowledge,
    proofs: [Proof; 2],
    /// The steps of a turn in this round.
    steps: usize,
    turns_taken: usize,
}

/// What the searches share.
pub(super) struct Knowledge {
    pub(super) forward: Forward,
    pub(super) invariants: Invariants,
    /// For each variable, the live rules that assign it, with the position of that update.
    pub(super) writers: Vec<Vec<(usize, usize)>>,
    /// The steps that linear programs may still spend without success.
    credit: isize,
    /// How many of the targets, and then of the variables, have had their linear program.
    examined: usize,
    pub(super) meter: Meter,
}

impl Searches {
    pub(super) fn new(machine: Arc<CounterMachine>, meter: &Meter) -> Result<Self> {
        Ok(Self {
            proofs: [true, false].map(|widens| Proof::new(&machine.targets, widens)),
            known: Knowledge::new(machine, meter.scoped())?,
            steps: TURNS.0,
            turns_taken: 0,
        })
    }

    /// How many turns every search has had.
    pub(super) fn round(&self) -> usize {
        self.turns_taken / SEARCHES
    }

    /// About the steps that the next turn takes.
    pub(super) fn steps(&self) -> usize {
        self.steps
    }

    pub(super) fn take_turn(&mut self) -> Result<Option<Claim>> {
        if self.turns_taken == 0
            && let Some(claim) = self.known.try_shortcuts()?
        {
            return Ok(Some(claim));
        }
        let (known, steps) = (&mut self.known, self.steps);
        let finding = match self.turns_taken % SEARCHES {
            0 => known.forward.explore(steps).map(|()| None),
            1 => known.examine(PROGRAM_SHARE * steps).map(|()| None),
            2 => self.proofs[0].advance(known, steps),
            _ => {
                self.steps = (steps + steps / 4).min(TURNS.1);
                self.proofs[1].advance(known, steps / 2)
            }
        }?;
        self.turns_taken += 1;
        match finding {
            None => Ok(None),
            Some(Finding::Closed(regions)) => Ok(Some(known.safe(regions))),
            Some(Finding::Reached { state, target }) => {
                let target = &known.forward.machine.targets[target];
                witness::unwind(&known.forward, state, target, &known.meter).map(Some)
            }
        }
    }
}

impl Knowledge {
    fn new(machine: Arc<CounterMachine>, meter: Meter) -> Result<Self> {
        let invariants = Invariants::new(Arc::clone(&machine), &meter)?;
        let mut writers = meter.filled(machine.variable_count(), Vec::new())?;
        for rule in (0..machine.rules.len()).filter(|&rule| invariants.live[rule]) {
            for (position, update) in machine.rules[rule].updates.iter().enumerate() {
                meter.tick()?;
                writers[update.variable.index()].push((rule, position));
            }
        }
        Ok(Self {
            forward: Forward::new(machine, &invariants.live, meter.scoped())?,
            invariants,
            writers,
            credit: 0,
            examined: 0,
            meter,
        })
    }

    fn safe(&mut self, regions: Vec<Region>) -> Claim {
        Claim::Safe(Certificate {
            inequalities: std::mem::take(&mut self.invariants.known),
            regions,
        })
    }

    /// On a large machine a state or a pivot can cost as much as the whole machine. So two methods
    /// that are linear in its size go first, and settle one that is large but plain.
    fn try_shortcuts(&mut self) -> Result<Option<Claim>> {
        let machine = &self.forward.machine;
        let size = machine.size();
        if size < TURNS.0 {
            return Ok(None);
        }
        let steps = SHORTCUT_STEPS * size;
        if self.invariants.exclude_targets(steps, &self.meter)? {
            return Ok(Some(self.safe(Vec::new())));
        }
        walk::find_run(machine, steps, &self.meter.scoped())
    }

    /// Gives linear programs a turn: at excluding the targets, and then at bounding the variables.
    /// What they leave of it is credit for [`Self::refute_linearly`].
    fn examine(&mut self, steps: usize) -> Result<()> {
        let (machine, states) = (&self.forward.machine, &self.forward.states);
        self.invariants
            .note_unbounded(|variable| states.is_unbounded(variable), &self.meter);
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
                    .learn(&region, self.credit as usize, &self.meter)?
                    .is_some(),
                None => true,
            };
            self.examined += usize::from(finished);
            self.credit -= (self.invariants.work - start + work) as isize;
        }
        Ok(())
    }

    /// Tries to exclude `region` by a new inequality. Only a failure uses up credit.
    pub(super) fn refute_linearly(&mut self, region: &Region, work: &mut usize) -> Result<bool> {
        if self.credit <= 0 {
            return Ok(false);
        }
        let start = self.invariants.work;
        let refuted = self
            .invariants
            .learn(region, self.credit as usize, &self.meter)?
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
