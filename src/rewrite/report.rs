//! What a check of error patterns found.

use std::fmt;

use super::{Derivation, PetriGraph};
use crate::base::Stop;
use crate::logic::Reason;

/// What is known of one pattern. It prints as `absent`, `occurs` or `unknown`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Finding {
    /// No reachable graph contains the pattern.
    Absent,
    /// This sequence reaches a graph that contains it.
    Occurs(Derivation),
    /// Neither was shown.
    Unknown(Reason),
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Absent => "absent",
            Self::Occurs(_) => "occurs",
            Self::Unknown(_) => "unknown",
        })
    }
}

/// The result of [`Approximator::check`](super::Approximator::check).
#[derive(Clone, Debug)]
#[must_use]
pub struct Report {
    pub(super) findings: Vec<Finding>,
    pub(super) petri_graph: Option<PetriGraph>,
    pub(super) stop: Option<Stop>,
}

impl Report {
    /// One finding for each pattern, in their order.
    pub fn findings(&self) -> &[Finding] {
        &self.findings
    }

    /// The deepest Petri graph that was finished, unless the budget ended before any was.
    pub fn petri_graph(&self) -> Option<&PetriGraph> {
        self.petri_graph.as_ref()
    }

    /// What ended the check early, if the budget did.
    pub fn stop(&self) -> Option<Stop> {
        self.stop
    }
}
