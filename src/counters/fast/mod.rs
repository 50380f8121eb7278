//! The default engine: searches that take turns on one thread and share what they learn.

mod cheapest;
mod firing;
mod forward;
mod proof;
mod searches;
mod shrink;
mod states;
mod walk;
mod witness;

use std::sync::Arc;

use self::searches::Searches;
pub(super) use self::shrink::Prices;
use super::report::Claim;
use super::{CounterMachine, SafetyReport};
use crate::base::{Budget, Meter, Stop};
use crate::logic::Reason;
use crate::{Error, ErrorKind, Result};

/// The rounds that the exact search of a thread program gets once the monotonic one has failed.
const ROUNDS_AFTER_SPURIOUS: usize = 64;

/// The small steps that the shrinking of a counterexample gets, unless it is to be minimal.
fn usual_effort(machine: &CounterMachine) -> usize {
    match machine.origin {
        Some(_) => 1 << 25,
        None => 1 << 19,
    }
}

/// Decides whether a [`CounterMachine`] can reach its target, as fast as this library can.
///
/// On a [monotonic](CounterMachine::is_monotonic) machine it always ends, and so it does on one that was
/// compiled from threads. On others, give it a budget.
#[derive(Clone, Debug)]
#[must_use]
pub struct Verifier {
    machine: Arc<CounterMachine>,
    shrink_effort: usize,
}

impl Verifier {
    /// The engine for `machine`.
    pub fn new(machine: &CounterMachine) -> Self {
        Self {
            machine: Arc::new(machine.clone()),
            shrink_effort: usual_effort(machine),
        }
    }

    /// Whether to go on until a counterexample is proved to have the fewest threads, and then the
    /// fewest steps, or the budget ends. Otherwise that search gets a fixed effort, of about a second
    /// for threads. [`SafetyReport::minimality`] tells how far it got.
    pub fn minimal(mut self, wanted: bool) -> Self {
        self.shrink_effort = match wanted {
            true => usize::MAX,
            false => usual_effort(&self.machine),
        };
        self
    }

    /// Sets that effort, in small steps.
    #[cfg(feature = "self-test")]
    #[doc(hidden)]
    pub fn shrink_effort(mut self, steps: usize) -> Self {
        self.shrink_effort = steps;
        self
    }

    /// Searches until there is a verdict whose evidence passes its check, or the budget ends.
    pub fn check(&self, budget: &Budget) -> SafetyReport {
        let meter = Meter::new(budget);
        let started = Verification::start(Arc::clone(&self.machine), &meter);
        let report = started.and_then(|mut verification| {
            loop {
                if let Some(report) = verification.advance(&meter)? {
                    return Ok(report);
                }
            }
        });
        let mut report = report.unwrap_or_else(SafetyReport::unknown);
        if let Some(witness) = report.witness() {
            let (smaller, minimality) =
                shrink::shrink(&self.machine, witness, self.shrink_effort, &meter);
            if let Some(claim) = smaller {
                // The verdict stands even if the budget has ended meanwhile.
                report = SafetyReport::confirm(&self.machine, Ok(claim), &Meter::unlimited());
            }
            report.minimality = report.witness().map(|_| minimality);
        }
        report
    }
}

/// A check that is under way. Its result does not depend on where it pauses.
pub(crate) struct Verification {
    machine: Arc<CounterMachine>,
    stage: Stage,
}

enum Stage {
    Searching(Box<Rivals>),
    Confirming(Claim),
}

/// The searches of a machine and, if it has upper bounds, those of the machine without them, which
/// always end.
struct Rivals {
    exact: Searches,
    relaxed: Option<Searches>,
    /// The round after which the exact searches give up.
    last_round: usize,
    /// Whether there is to be such a round once the relaxed searches have failed.
    gives_up: bool,
}

impl Verification {
    /// Its tables are charged to `meter` until it is dropped.
    pub(crate) fn start(machine: Arc<CounterMachine>, meter: &Meter) -> Result<Self> {
        machine.check_question()?;
        let relax = || {
            meter.expect(machine.bytes())?;
            Searches::new(Arc::new(machine.relaxed()), meter)
        };
        let is_timed = machine.has_deadlocks && meter.time_left().is_some();
        let rivals = Rivals {
            gives_up: !is_timed
                && (machine.origin.as_ref()).is_some_and(|origin| !origin.is_finite()),
            relaxed: (!machine.is_monotonic()).then(relax).transpose()?,
            exact: Searches::new(Arc::clone(&machine), meter)?,
            last_round: usize::MAX,
        };
        let stage = Stage::Searching(rivals.into());
        Ok(Self { machine, stage })
    }

    /// Gives one search a turn, or tries to check the evidence within the slice.
    pub(crate) fn advance(&mut self, meter: &Meter) -> Result<Option<SafetyReport>> {
        match &mut self.stage {
            Stage::Searching(rivals) => {
                if let Some(claim) = rivals.take_turn(&self.machine)? {
                    self.stage = Stage::Confirming(claim);
                }
                Ok(None)
            }
            Stage::Confirming(claim) => Ok(meter.try_in_slice(|meter| {
                let report = SafetyReport::confirm(&self.machine, Ok(claim.clone()), meter);
                match report.verdict() {
                    super::Safety::Unknown(Reason::Stopped(Stop::Time)) => Err(Stop::Time),
                    _ => Ok(report),
                }
            })?),
        }
    }
}

impl Rivals {
    fn take_turn(&mut self, machine: &CounterMachine) -> Result<Option<Claim>> {
        let round = self.exact.round();
        if round >= self.last_round {
            return Err(Error::invalid(match machine.has_deadlocks {
                true => {
                    "no deadlock was found, and no proof for any number of threads; give a time limit to search for longer, or fix their number"
                }
                false => {
                    "the only counterexample found loses a `notify` although a thread waits, so it does not replay"
                }
            }));
        }
        let Some(relaxed) = self.relaxed.as_mut().filter(|other| other.round() <= round) else {
            return self.exact.take_turn();
        };
        match relaxed.take_turn() {
            Ok(None) => return Ok(None),
            Ok(Some(claim)) if claim.carries_over_to(machine) => return Ok(Some(claim)),
            Err(error) if matches!(error.kind(), ErrorKind::Stopped(_)) => return Err(error),
            _ if self.gives_up => self.last_round = round + ROUNDS_AFTER_SPURIOUS,
            _ => {}
        }
        self.relaxed = None;
        Ok(None)
    }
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::counters::Safety;

    /// Safe, but a violation is reached if the `notify` is lost while `B` waits.
    fn lost_notify() -> CounterMachine {
        let text =
            "channel c; machine A { states x, y; x -> y notify c; } machine Idle[*] { states x; }
            machine B { states x, y; x -> y receive c; } never A.y, B.x;";
        CounterMachine::from_global_machines(text, &Budget::new()).unwrap()
    }

    #[test]
    fn a_run_of_the_counters_that_no_threads_can_make_is_unknown() {
        let (machine, budget) = (lost_notify(), Budget::new());
        assert_eq!(
            Verifier::new(&machine).check(&budget).verdict(),
            &Safety::Safe
        );
        let report = Verifier::new(&machine.relaxed()).check(&budget);
        assert!(
            matches!(report.verdict(), Safety::Unknown(Reason::Internal(why)) if why.contains("does not replay"))
        );
        assert!(report.witness().is_none());
    }

    #[test]
    fn a_lost_notify_is_unknown_once_the_exact_search_has_had_its_rounds() {
        let meter = Meter::new(&Budget::new());
        let Verification { machine, stage } =
            Verification::start(lost_notify().into(), &meter).unwrap();
        let Stage::Searching(mut rivals) = stage else {
            panic!("nothing was searched")
        };
        while rivals.relaxed.is_some() {
            assert!(rivals.take_turn(&machine).unwrap().is_none());
        }
        assert_eq!(rivals.last_round, ROUNDS_AFTER_SPURIOUS);
        rivals.last_round = 0;
        let error = rivals.take_turn(&machine).err().unwrap();
        assert!(
            matches!(error.into(), Reason::Inconclusive(why) if why.contains("does not replay"))
        );
    }
}
