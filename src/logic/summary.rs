//! What counting a state space gives, whichever engine does it.

use super::pump::Pump;
use crate::Count;
use crate::base::Stop;

/// How an exploration ended.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Outcome {
    /// Every reachable marking was seen.
    Complete,
    /// There are infinitely many.
    Unbounded(Pump),
    /// The budget or the visitor ended the search.
    Stopped(Stop),
}

/// The size of a state space. Unless the outcome is complete, each figure is a lower bound.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Summary {
    /// How the exploration ended.
    pub outcome: Outcome,
    /// Reachable markings.
    pub states: Count,
    /// Pairs of a reachable marking and a transition that it enables.
    pub edges: Count,
    /// Reachable markings that enable nothing.
    pub deadlocks: Count,
    /// The most tokens in one place.
    pub max_in_place: u64,
    /// The most tokens in one marking.
    pub max_per_marking: Count,
    /// The nodes of the decision diagram, if one did the counting.
    pub nodes: Option<usize>,
}
