//! Verdicts and their evidence.

use std::fmt;

use super::{Certificate, CounterMachine, Profile, Schedule};
use crate::base::Meter;
use crate::logic::Reason;
use crate::{Error, ErrorKind, Result};

/// Whether the target can be reached. It prints as `safe`, `unsafe` or `unknown`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Safety {
    /// No initial state leads into the target.
    Safe,
    /// Some initial state does.
    Unsafe,
    /// Neither was shown.
    Unknown(Reason),
}

impl fmt::Display for Safety {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Safe => "safe",
            Self::Unsafe => "unsafe",
            Self::Unknown(_) => "unknown",
        })
    }
}

/// A run from an initial state into the target, which [`CounterMachine::replay`] has confirmed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Witness {
    pub(super) initial: Vec<u64>,
    pub(super) rules: Vec<usize>,
    pub(super) reached: Vec<u64>,
    pub(super) schedule: Option<Schedule>,
}

impl Witness {
    /// The value of each variable at the start.
    pub fn initial(&self) -> &[u64] {
        &self.initial
    }

    /// The positions of the rules, in firing order.
    pub fn rules(&self) -> &[usize] {
        &self.rules
    }

    /// The value of each variable at the end.
    pub fn reached(&self) -> &[u64] {
        &self.reached
    }

    /// The same run thread by thread, if an engine found it on a machine that was compiled from a
    /// thread program or from Global Machines.
    pub fn schedule(&self) -> Option<&Schedule> {
        self.schedule.as_ref()
    }
}

/// How far a counterexample is proved to be the smallest.
///
/// In a machine that was not compiled from threads, each token of the initial state counts as one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Minimality {
    /// There may be one with fewer threads.
    Unproved,
    /// None has fewer threads, but one with as many may be shorter.
    Threads,
    /// None has fewer threads, and none with as many has fewer steps.
    ThreadsAndSteps,
}

/// What a search claims, before anything has checked it.
#[derive(Clone)]
pub(super) enum Claim {
    Safe(Certificate),
    Unsafe {
        initial: Vec<u64>,
        rules: Vec<usize>,
    },
}

/// A verdict with its evidence.
#[derive(Clone, Debug)]
#[must_use]
pub struct SafetyReport {
    verdict: Safety,
    witness: Option<Witness>,
    certificate: Option<Certificate>,
    pub(super) minimality: Option<Minimality>,
    pub(super) profile: Option<Profile>,
}

impl SafetyReport {
    pub(super) fn unknown(error: Error) -> Self {
        Self::bare(Safety::Unknown(error.into()))
    }

    fn bare(verdict: Safety) -> Self {
        Self {
            verdict,
            witness: None,
            certificate: None,
            minimality: None,
            profile: None,
        }
    }

    /// The only way to a verdict: the claim's evidence has to pass its check.
    pub(super) fn confirm(machine: &CounterMachine, claim: Result<Claim>, meter: &Meter) -> Self {
        let checked = claim.and_then(|claim| match claim {
            Claim::Safe(certificate) => {
                super::certify::check(machine, &certificate, meter).map_err(rejected)?;
                Ok(Self {
                    certificate: Some(certificate),
                    ..Self::bare(Safety::Safe)
                })
            }
            Claim::Unsafe { initial, rules } => {
                let mut witness = machine.replay(initial, rules).map_err(rejected)?;
                if let Some(origin) = &machine.origin {
                    witness.schedule = Some(origin.schedule(machine, &witness, meter)?);
                }
                Ok(Self {
                    witness: Some(witness),
                    ..Self::bare(Safety::Unsafe)
                })
            }
        });
        checked.unwrap_or_else(Self::unknown)
    }

    /// Whether the target can be reached.
    pub fn verdict(&self) -> &Safety {
        &self.verdict
    }

    /// The replayed run that every unsafe verdict has.
    pub fn witness(&self) -> Option<&Witness> {
        self.witness.as_ref()
    }

    /// How small the witness is known to be, if a [`Verifier`](super::Verifier) found it.
    pub fn minimality(&self) -> Option<Minimality> {
        self.minimality
    }

    /// The checked proof that every safe verdict has.
    pub fn certificate(&self) -> Option<&Certificate> {
        self.certificate.as_ref()
    }

    /// The measurements of a [`Search`](super::Search), also if it was stopped.
    pub fn profile(&self) -> Option<&Profile> {
        self.profile.as_ref()
    }
}

fn rejected(error: Error) -> Error {
    match error.kind() {
        ErrorKind::Stopped(_) | ErrorKind::Overflow => error,
        _ => Error::internal(format!("the search's evidence was rejected: {error}")),
    }
}
