//! Deciding patterns: the Petri graphs and the searches, in turns that keep doubling.

use super::matching::{Host, Pattern};
use super::report::Evidence;
use super::search::{Guide, Outcome, PatternSearch, SequenceSearch};
use super::unfolding::{Cover, Refinement, Witness};
use super::{Finding, Hypergraph, Method, PetriGraph, ProofKind, System};
use crate::base::{Meter, Stop};
use crate::{ErrorKind, Result};

/// The transitions that the Petri graphs of the first turn may have.
const FIRST_ALLOWANCE: usize = 125;
/// The part of the search effort that the first turn gets.
const FIRST_SHARE: usize = 32;
/// The steps of the backward search that take about as long as an edge of the forward one.
const STEPS_PER_EDGE: usize = 32;

pub(super) struct Question<'a> {
    named: &'a Hypergraph,
    pattern: Pattern,
    guide: Guide,
    /// A run of the most refined net that has not been followed yet.
    witness: Option<Witness>,
    pub(super) finding: Option<Finding>,
    pub(super) evidence: Option<Evidence>,
}

impl Question<'_> {
    fn prove(&mut self, kind: ProofKind, graph: Option<&PetriGraph>, excluded: Vec<Hypergraph>) {
        self.finding = Some(Finding::Absent);
        self.evidence = Some(Evidence {
            kind,
            graph: graph.cloned(),
            excluded,
        });
    }

    /// Whether it is open, or decided in a way that leaves no certificate.
    fn lacks_evidence(&self) -> bool {
        let kind = self.evidence.as_ref().map(|evidence| evidence.kind);
        self.finding.is_none() || kind == Some(ProofKind::Exhaustive)
    }
}

pub(super) struct Inquiry<'a> {
    system: &'a System,
    initial: usize,
    meter: &'a Meter,
    pub(super) questions: Vec<Question<'a>>,
    /// The Petri graph to report.
    pub(super) best: Option<PetriGraph>,
    /// The Petri graph that the guides are of.
    latest: Option<PetriGraph>,
}

impl<'a> Inquiry<'a> {
    pub(super) fn new(
        system: &'a System,
        initial: usize,
        patterns: &'a [Hypergraph],
        meter: &'a Meter,
    ) -> Result<Self> {
        system.start(initial)?;
        let question = |(named, pattern)| Question {
            named,
            pattern,
            guide: Guide::default(),
            witness: None,
            finding: None,
            evidence: None,
        };
        let questions = patterns.iter().zip(system.compile(patterns)?);
        Ok(Self {
            system,
            initial,
            meter,
            questions: questions.map(question).collect(),
            best: None,
            latest: None,
        })
    }

    pub(super) fn at_depth(&mut self, depth: usize, effort: usize) -> Result<()> {
        let graph = self.graph_at(depth, usize::MAX)?;
        self.consult(&graph, true)?;
        self.search_forward(effort)
    }

    pub(super) fn by(&mut self, method: Method, effort: usize) -> Result<()> {
        if method == Method::Backward {
            return self.search_backward(None, usize::MAX);
        }
        let (mut allowance, mut effort) = (FIRST_ALLOWANCE, effort.div_ceil(FIRST_SHARE).max(1));
        let mut refinement = Refinement::new(self.system, self.initial)?;
        let (mut coarsest, mut refined, mut depth) = (None, None, 1);
        let reports_all = method != Method::Automatic;
        loop {
            if coarsest.is_none()
                && let Some(graph) = self.within(allowance, |most| self.graph_at(0, most))?
            {
                self.consult(&graph, true)?;
                self.note_witnesses();
                (coarsest, refined) = (Some(graph.clone()), Some(graph));
            }
            self.search_forward(effort)?;
            if method == Method::Automatic {
                self.search_backward(coarsest.as_ref(), effort.saturating_mul(STEPS_PER_EDGE))?;
            }
            if let Some(graph) = &mut refined {
                if method != Method::Deepen {
                    self.refine(&mut refinement, graph, allowance, reports_all)?;
                }
                if method != Method::Refine {
                    self.deepen(&mut depth, allowance, reports_all)?;
                }
                if self.is_decided() {
                    return Ok(());
                }
            }
            (allowance, effort) = (allowance.saturating_mul(2), effort.saturating_mul(2));
        }
    }

    fn is_decided(&self) -> bool {
        (self.questions.iter()).all(|question| question.finding.is_some())
    }

    fn graph_at(&self, depth: usize, most_transitions: usize) -> Result<PetriGraph> {
        PetriGraph::at_depth(
            self.system,
            self.initial,
            depth,
            most_transitions,
            self.meter,
        )
    }

    /// The Petri graph that `build` makes, unless it outgrows the `allowance`.
    fn within(
        &self,
        allowance: usize,
        build: impl FnOnce(usize) -> Result<PetriGraph>,
    ) -> Result<Option<PetriGraph>> {
        match build(allowance) {
            Err(error)
                if error.kind() == ErrorKind::Stopped(Stop::States)
                    && (allowance as u64) < self.meter.state_limit() =>
            {
                Ok(None)
            }
            built => built.map(Some),
        }
    }

    /// Goes deeper until the Petri graphs of this turn have `allowance` transitions in all.
    fn deepen(&mut self, depth: &mut usize, allowance: usize, reports_all: bool) -> Result<()> {
        let mut spent = 0;
        while spent < allowance
            && !self.is_decided()
            && let Some(graph) = self.within(allowance, |most| self.graph_at(*depth, most))?
        {
            self.consult(&graph, reports_all)?;
            *depth += 1;
            spent += 1 + graph.net().transition_count();
        }
        Ok(())
    }

    /// [`Self::deepen`] for refinement, of which `refined` is the last result.
    fn refine(
        &mut self,
        refinement: &mut Refinement,
        refined: &mut PetriGraph,
        allowance: usize,
        reports_all: bool,
    ) -> Result<()> {
        let mut spent = 0;
        while spent < allowance {
            for question in open(&mut self.questions) {
                if let Some(witness) = question.witness.take() {
                    let wanted = (question.named, &question.pattern);
                    let account = self.meter.scoped();
                    let real =
                        refinement.follow(refined.unfolding(), &witness, wanted, &account)?;
                    question.finding = real.map(Finding::Occurs);
                }
            }
            if self.is_decided() {
                break;
            }
            let build = |most| {
                let unfolding = refinement.unfold(most, self.meter)?;
                PetriGraph::new(unfolding, 0, refinement.kept_nodes())
            };
            let Some(graph) = self.within(allowance, build)? else {
                break;
            };
            self.consult(&graph, reports_all)?;
            self.note_witnesses();
            spent += 1 + graph.net().transition_count();
            *refined = graph;
        }
        Ok(())
    }

    fn note_witnesses(&mut self) {
        for question in open(&mut self.questions) {
            question.witness = Some(question.guide.witness().clone());
        }
    }

    /// Settles the open patterns that have no coverable match, and gives the others their guides.
    /// The graph becomes the one to report if it settles any, or if it `is_reported` anyway.
    fn consult(&mut self, graph: &PetriGraph, is_reported: bool) -> Result<()> {
        self.latest = Some(graph.clone());
        if is_reported {
            self.best = Some(graph.clone());
        }
        if self.is_decided() {
            return Ok(());
        }
        let (unfolding, meter) = (graph.unfolding(), &self.meter.scoped());
        let (host, mut cover) = (Host::new(&unfolding.graph), Cover::new(unfolding, meter)?);
        for question in open(&mut self.questions) {
            if let Some(guide) = Guide::new(&question.pattern, &host, &mut cover, meter)? {
                question.guide = guide;
            } else {
                question.prove(ProofKind::PetriGraph, Some(graph), Vec::new());
                self.best = Some(graph.clone());
            }
        }
        Ok(())
    }

    fn search_forward(&mut self, effort: usize) -> Result<()> {
        let unfolding = self.latest.as_ref().map(PetriGraph::unfolding);
        let search = SequenceSearch::new(self.system, self.initial, unfolding);
        for question in open(&mut self.questions) {
            let wanted = (question.named, &question.pattern);
            match search.run(wanted, &question.guide, effort, &self.meter.scoped())? {
                Some(Finding::Absent) => question.prove(ProofKind::Exhaustive, None, Vec::new()),
                finding => question.finding = finding,
            }
        }
        Ok(())
    }

    fn search_backward(&mut self, graph: Option<&PetriGraph>, effort: usize) -> Result<()> {
        let (unfolding, mut is_limited) = (graph.map(PetriGraph::unfolding), false);
        for question in (self.questions.iter_mut()).filter(|question| question.lacks_evidence()) {
            let meter = self.meter.scoped();
            let search = PatternSearch::new(self.system, self.initial, unfolding, effort, &meter)?;
            match search.run((question.named, &question.pattern))? {
                Outcome::Closed { patterns, pruned } => {
                    question.prove(ProofKind::Backward, graph.filter(|_| pruned), patterns);
                }
                Outcome::Reached(derivation) => {
                    question.finding = Some(Finding::Occurs(*derivation));
                }
                Outcome::Unfinished => is_limited |= effort == usize::MAX,
                Outcome::TooLarge => {}
            }
        }
        match is_limited {
            true => Err(Stop::States.into()),
            false => Ok(()),
        }
    }
}

fn open<'a, 'b>(questions: &'a mut [Question<'b>]) -> impl Iterator<Item = &'a mut Question<'b>> {
    (questions.iter_mut()).filter(|question| question.finding.is_none())
}
