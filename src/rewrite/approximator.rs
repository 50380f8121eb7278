//! The front door: unfolding, and deciding error patterns.

use super::inquiry::Inquiry;
use super::system::MOST_MATCHED_EDGES;
use super::{Finding, Hypergraph, PetriGraph, Report, System};
use crate::base::{Budget, Meter};
use crate::logic::Reason;
use crate::{ErrorKind, Result};

const SEARCH_EFFORT: usize = 500_000;

/// How to go on with the patterns that the Petri graph of depth 0 leaves open.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Method {
    /// The other three in turns.
    #[default]
    Automatic,
    /// Raises the depth, one by one.
    Deepen,
    /// Keeps from being merged just the nodes that made a run of the net spurious.
    Refine,
    /// Searches backwards from the patterns. Alone, it builds no Petri graph.
    Backward,
}

/// Builds the Petri graph of a system, and decides error patterns with it.
#[derive(Clone, Debug)]
#[must_use]
pub struct Approximator {
    system: System,
    initial: usize,
    depth: Option<usize>,
    method: Method,
    search_effort: usize,
}

impl Approximator {
    /// An approximator that starts from the system's first initial graph.
    pub fn new(system: &System) -> Self {
        Self {
            system: system.clone(),
            initial: 0,
            depth: None,
            method: Method::Automatic,
            search_effort: SEARCH_EFFORT,
        }
    }

    /// Starts from the initial graph at this position.
    pub fn initial(mut self, position: usize) -> Self {
        self.initial = position;
        self
    }

    /// Fixes the depth k, above which nothing is merged. Precision and cost grow steeply with it.
    pub fn depth(mut self, depth: usize) -> Self {
        self.depth = Some(depth);
        self
    }

    /// Frees the depth, and chooses how patterns are decided.
    pub fn method(mut self, method: Method) -> Self {
        (self.method, self.depth) = (method, None);
        self
    }

    /// Ends each search for a rewriting sequence once the graphs that it has made have this many
    /// edges in all: 500,000 by default. While the depth is free, the searches begin with a
    /// part of it and keep doubling.
    pub fn search_effort(mut self, edges: usize) -> Self {
        self.search_effort = edges;
        self
    }

    /// The Petri graph, at depth 0 unless one was set. An unfinished one proves nothing, so a budget
    /// that ends is an error. The state limit counts transitions.
    pub fn unfold(&self, budget: &Budget) -> Result<PetriGraph> {
        let (depth, meter) = (self.depth.unwrap_or(0), Meter::new(budget));
        PetriGraph::at_depth(&self.system, self.initial, depth, usize::MAX, &meter)
    }

    /// Decides whether each pattern is part of some reachable graph.
    ///
    /// Unless a depth was set, it goes on until all are decided or the budget ends. That need
    /// never happen, so give the budget a limit.
    pub fn check(&self, patterns: &[Hypergraph], budget: &Budget) -> Result<Report> {
        let meter = Meter::new(budget);
        let mut inquiry = Inquiry::new(&self.system, self.initial, patterns, &meter)?;
        let ended = match self.depth {
            Some(depth) => inquiry.at_depth(depth, self.search_effort),
            None if patterns.is_empty() => inquiry.at_depth(0, 0),
            None => inquiry.by(self.method, self.search_effort),
        };
        let stop = match ended {
            Ok(()) => None,
            Err(error) => match error.kind() {
                ErrorKind::Stopped(stop) => Some(stop),
                _ => return Err(error),
            },
        };
        let reason = match (stop, self.depth) {
            (Some(stop), _) => Reason::Stopped(stop),
            (None, Some(depth)) => Reason::Inconclusive(format!(
                "it is coverable at depth {depth}, but no rewriting sequence to it was found"
            )),
            (None, None) => Reason::Inconclusive(format!(
                "the backward search came to patterns of more than {MOST_MATCHED_EDGES} edges"
            )),
        };
        let unknown = || Finding::Unknown(reason.clone());
        let (findings, evidence) = (inquiry.questions.into_iter())
            .map(|question| (question.finding.unwrap_or_else(unknown), question.evidence))
            .unzip();
        Ok(Report {
            system: self.system.clone(),
            initial: self.initial,
            patterns: patterns.to_vec(),
            findings,
            evidence,
            petri_graph: inquiry.best,
            is_backward_only: (self.method, self.depth) == (Method::Backward, None),
            stop,
        })
    }
}
