//! The front door: unfolding, and deciding error patterns.

use super::matching::{Host, Pattern};
use super::search::{Guide, SequenceSearch};
use super::unfolding::{Cover, Unfolding};
use super::{Finding, Hypergraph, PetriGraph, Report, System};
use crate::base::{Budget, Meter, Stop};
use crate::logic::Reason;
use crate::{ErrorKind, Result};

const SEARCH_EFFORT: usize = 500_000;
/// While the depth is free, an unfolding that outgrows this many transitions waits for a longer
/// search, and is then tried again with twice as many.
const FIRST_ALLOWANCE: usize = 4_000;

/// Builds the Petri graph of a system, and decides error patterns with it.
#[derive(Clone, Debug)]
#[must_use]
pub struct Approximator {
    system: System,
    initial: usize,
    depth: Option<usize>,
    search_effort: usize,
}

impl Approximator {
    /// An approximator that starts from the system's first initial graph.
    pub fn new(system: &System) -> Self {
        Self {
            system: system.clone(),
            initial: 0,
            depth: None,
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

    /// Ends each search for a rewriting sequence once the graphs that it has made have this many
    /// edges in all: 500,000 by default. While the depth is free, this is only the first allowance.
    pub fn search_effort(mut self, edges: usize) -> Self {
        self.search_effort = edges;
        self
    }

    /// The Petri graph, at depth 0 unless one was set. An unfinished one proves nothing, so a budget
    /// that ends is an error. The state limit counts transitions.
    pub fn unfold(&self, budget: &Budget) -> Result<PetriGraph> {
        self.petri_graph(self.depth.unwrap_or(0), usize::MAX, &Meter::new(budget))
    }

    /// Decides whether each pattern is part of some reachable graph.
    ///
    /// Unless a depth was set, it goes deeper until all are decided or the budget ends. That need
    /// never happen, so give the budget a limit.
    pub fn check(&self, patterns: &[Hypergraph], budget: &Budget) -> Result<Report> {
        self.system.start(self.initial)?;
        let question = |(named, pattern)| Question {
            named,
            pattern,
            guide: Guide::default(),
            finding: None,
        };
        let compiled = self.system.compile(patterns)?;
        let mut questions: Vec<Question<'_>> =
            patterns.iter().zip(compiled).map(question).collect();
        let mut petri_graph = None;
        let stop = match self.deepen(&mut questions, &mut petri_graph, &Meter::new(budget)) {
            Ok(()) => None,
            Err(error) => match error.kind() {
                ErrorKind::Stopped(stop) => Some(stop),
                _ => return Err(error),
            },
        };
        let reason = stop.map(Reason::Stopped).unwrap_or_else(|| {
            Reason::Inconclusive(format!(
                "it is coverable at depth {}, but no rewriting sequence to it was found",
                self.depth.unwrap_or(0)
            ))
        });
        let finding = |question: Question<'_>| {
            question
                .finding
                .unwrap_or_else(|| Finding::Unknown(reason.clone()))
        };
        Ok(Report {
            findings: questions.into_iter().map(finding).collect(),
            petri_graph,
            stop,
        })
    }

    fn petri_graph(
        &self,
        depth: usize,
        most_transitions: usize,
        meter: &Meter,
    ) -> Result<PetriGraph> {
        let unfolding =
            Unfolding::build(&self.system, self.initial, depth, most_transitions, meter)?;
        PetriGraph::new(unfolding, depth)
    }

    fn deepen(
        &self,
        questions: &mut [Question<'_>],
        best: &mut Option<PetriGraph>,
        meter: &Meter,
    ) -> Result<()> {
        let is_fixed = self.depth.is_some() || questions.is_empty();
        let mut allowance = if is_fixed {
            usize::MAX
        } else {
            FIRST_ALLOWANCE
        };
        let (mut depth, mut effort) = (self.depth.unwrap_or(0), self.search_effort);
        loop {
            match self.petri_graph(depth, allowance, meter) {
                Ok(graph) => {
                    consult(best.insert(graph).unfolding(), questions, meter)?;
                    depth = depth.saturating_add(1);
                }
                Err(error)
                    if error.kind() == ErrorKind::Stopped(Stop::States)
                        && (allowance as u64) < meter.state_limit() =>
                {
                    (allowance, effort) = (allowance.saturating_mul(2), effort.saturating_mul(2));
                }
                Err(error) => return Err(error),
            }
            let search = SequenceSearch::new(
                &self.system,
                self.initial,
                best.as_ref().map(PetriGraph::unfolding),
            );
            for question in questions
                .iter_mut()
                .filter(|question| question.finding.is_none())
            {
                let wanted = (question.named, &question.pattern);
                let account = Meter::new(&meter.remaining());
                question.finding = search.run(wanted, &question.guide, effort, &account)?;
            }
            let is_decided = questions.iter().all(|question| question.finding.is_some());
            if is_fixed || (is_decided && best.is_some()) {
                return Ok(());
            }
        }
    }
}

struct Question<'a> {
    named: &'a Hypergraph,
    pattern: Pattern,
    guide: Guide,
    finding: Option<Finding>,
}

/// Settles the open patterns that have no coverable match, and gives the others their guides.
fn consult(unfolding: &Unfolding, questions: &mut [Question<'_>], meter: &Meter) -> Result<()> {
    if questions.iter().all(|question| question.finding.is_some()) {
        return Ok(());
    }
    let meter = &Meter::new(&meter.remaining());
    let (host, mut cover) = (Host::new(&unfolding.graph), Cover::new(unfolding, meter)?);
    for question in questions
        .iter_mut()
        .filter(|question| question.finding.is_none())
    {
        match Guide::new(&question.pattern, &host, &mut cover, meter)? {
            Some(guide) => question.guide = guide,
            None => question.finding = Some(Finding::Absent),
        }
    }
    Ok(())
}
