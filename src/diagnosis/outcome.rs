//! What diagnosis finds.

use std::fmt;
use std::sync::Arc;

use crate::TransitionId;
use crate::logic::{Reason, Verdict};
use crate::net::Trace;

/// Which explanations fire a fault. It prints as its name in lower case.
#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use]
pub enum Status {
    /// All do, and there is one.
    Certain,
    /// Some do, and some do not.
    Possible,
    /// None does. That includes an observation with no explanation.
    Impossible,
    /// None of those was shown.
    Unknown(Reason),
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Certain => "certain",
            Self::Possible => "possible",
            Self::Impossible => "impossible",
            Self::Unknown(_) => "unknown",
        })
    }
}

/// What an observation says about one fault.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Finding {
    pub(super) fault: TransitionId,
    pub(super) status: Status,
    pub(super) with_fault: Option<Arc<Trace>>,
    pub(super) without_fault: Option<Arc<Trace>>,
}

impl Finding {
    pub(super) fn run_mut(&mut self, fires: bool) -> &mut Option<Arc<Trace>> {
        match fires {
            true => &mut self.with_fault,
            false => &mut self.without_fault,
        }
    }

    /// The fault.
    pub fn fault(&self) -> TransitionId {
        self.fault
    }

    /// Whether it has happened.
    pub fn status(&self) -> &Status {
        &self.status
    }

    /// A replayed explanation that fires the fault.
    pub fn with_fault(&self) -> Option<&Trace> {
        self.with_fault.as_deref()
    }

    /// A replayed explanation that does not fire it.
    pub fn without_fault(&self) -> Option<&Trace> {
        self.without_fault.as_deref()
    }
}

/// What an observation says about each fault.
#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use]
pub struct Diagnosis {
    pub(super) explained: Verdict,
    pub(super) unknown_label: Option<String>,
    pub(super) explanation: Option<Arc<Trace>>,
    pub(super) faults: Vec<Finding>,
}

impl Diagnosis {
    /// Whether the observation has an explanation.
    pub fn explained(&self) -> &Verdict {
        &self.explained
    }

    /// The first label seen that no visible transition has. Nothing then explains the observation.
    pub fn unknown_label(&self) -> Option<&str> {
        self.unknown_label.as_deref()
    }

    /// One replayed explanation.
    pub fn explanation(&self) -> Option<&Trace> {
        self.explanation.as_deref()
    }

    /// One finding for each of the diagnoser's faults.
    pub fn faults(&self) -> &[Finding] {
        &self.faults
    }
}

/// Whether a fault always shows in the end.
#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use]
pub struct Diagnosability {
    pub(super) fault: TransitionId,
    pub(super) verdict: Verdict,
    pub(super) runs: Option<[Trace; 2]>,
}

impl Diagnosability {
    /// The fault.
    pub fn fault(&self) -> TransitionId {
        self.fault
    }

    /// Whether it is diagnosable.
    pub fn verdict(&self) -> &Verdict {
        &self.verdict
    }

    /// If it is not, a replayed endless run that fires the fault.
    pub fn with_fault(&self) -> Option<&Trace> {
        self.runs.as_ref().map(|[run, _]| run)
    }

    /// A run that never fires it, and has the same labels in its stem and in its loop.
    pub fn without_fault(&self) -> Option<&Trace> {
        self.runs.as_ref().map(|[_, run]| run)
    }
}
