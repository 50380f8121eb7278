//! What a check of error patterns found.

use std::fmt;

use super::{Derivation, Hypergraph, PetriGraph, System};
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

/// How a pattern was shown absent. It prints as `petri-graph`, `backward` or `exhaustive`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ProofKind {
    /// No match of it is coverable in a Petri graph.
    PetriGraph,
    /// The backward search over patterns ended without meeting the initial graph.
    Backward,
    /// Every reachable graph was seen. This leaves no certificate.
    Exhaustive,
}

impl fmt::Display for ProofKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::PetriGraph => "petri-graph",
            Self::Backward => "backward",
            Self::Exhaustive => "exhaustive",
        })
    }
}

/// What the absence of a pattern rests on.
#[derive(Clone, Debug)]
pub(super) struct Evidence {
    pub(super) kind: ProofKind,
    pub(super) graph: Option<PetriGraph>,
    pub(super) excluded: Vec<Hypergraph>,
}

/// The result of [`Approximator::check`](super::Approximator::check).
#[derive(Clone, Debug)]
#[must_use]
pub struct Report {
    pub(super) system: System,
    pub(super) initial: usize,
    pub(super) patterns: Vec<Hypergraph>,
    pub(super) findings: Vec<Finding>,
    pub(super) evidence: Vec<Option<Evidence>>,
    pub(super) petri_graph: Option<PetriGraph>,
    pub(crate) is_backward_only: bool,
    pub(super) stop: Option<Stop>,
}

impl Report {
    /// One finding for each pattern, in their order.
    pub fn findings(&self) -> &[Finding] {
        &self.findings
    }

    /// How the pattern at this position was shown absent, if it was.
    pub fn proof(&self, pattern: usize) -> Option<ProofKind> {
        Some(self.evidence.get(pattern)?.as_ref()?.kind)
    }

    /// The last Petri graph that was finished or, with the automatic method, the last that proved a
    /// pattern absent. There is none if the budget ended first, or with the backward search alone.
    pub fn petri_graph(&self) -> Option<&PetriGraph> {
        self.petri_graph.as_ref()
    }

    /// What ended the check early, if the budget did.
    pub fn stop(&self) -> Option<Stop> {
        self.stop
    }
}
