//! The graph of a listing, for CTL, liveness and reversibility.
//!
//! It is an ordinary graph over a net that has one place for each predicate, so that the graph's own
//! code decides. Some properties are settled by a part of it, so it is also asked as it grows.

use foldhash::HashMap;

use super::space::Space;
use super::subject::{Failure, Finding, Findings};
use crate::base::Meter;
use crate::graph::{GraphBuilder, GraphKind, StateId};
use crate::logic::{Answer, Formula, Question, Technique};
use crate::net::{Net, NetBuilder};
use crate::{PlaceId, Result};

/// The graph is asked each time that it has grown by this factor.
const GROWTH: u32 = 8;

pub(super) struct KeptGraph {
    builder: GraphBuilder,
    predicates: Vec<Formula>,
    marks: Vec<u64>,
    /// Over the predicates' places, each after its position.
    questions: Vec<(usize, Question)>,
    next_look: u32,
}

impl KeptGraph {
    pub(super) fn new(net: &Net, asked: &[(usize, &Question)]) -> Result<Self> {
        let (mut predicates, mut places) = (Vec::new(), HashMap::default());
        let mut mark = |part: &Formula| {
            (!part.is_temporal()).then(|| {
                Formula::marked(*places.entry(part.clone()).or_insert_with(|| {
                    predicates.push(part.clone());
                    PlaceId::new(predicates.len() - 1)
                }))
            })
        };
        let questions = asked.iter().map(|&(position, question)| match question {
            Question::Holds(formula) => (position, Question::Holds(formula.substitute(&mut mark))),
            _ => (position, question.clone()),
        });
        let questions = questions.collect();
        let mut builder = NetBuilder::new();
        for predicate in 0..predicates.len() {
            builder.place(&predicate.to_string(), 0);
        }
        for transition in net.transitions() {
            builder.transition(net.transition_name(transition));
        }
        Ok(Self {
            builder: GraphBuilder::new(&builder.build()?, GraphKind::Reachability),
            marks: vec![0; predicates.len()],
            predicates,
            questions,
            next_look: 512,
        })
    }

    pub(super) fn is_wanted(&self, findings: &dyn Findings) -> bool {
        (self.questions.iter()).any(|(position, _)| findings.is_open(*position))
    }

    /// Adds the next states, whose steps are stored in `space`.
    pub(super) fn record(
        &mut self,
        space: &mut Space,
        batch: &[u32],
        meter: &Meter,
    ) -> Result<(), Failure> {
        for (position, &state) in batch.iter().enumerate() {
            let mut view = space.view(state, space.steps.of(position));
            for (mark, predicate) in self.marks.iter_mut().zip(&self.predicates) {
                meter.spend(predicate.size() / 8)?;
                *mark = predicate.holds_in(&mut view).into();
            }
            if let Some(error) = view.failure {
                return Err(space.failure(error, state, meter));
            }
            self.builder.add_state(&self.marks, meter)?;
            for step in space.steps.of(position) {
                let target = StateId::new(space.targets[step] as usize);
                self.builder
                    .add_edge(Some(space.steps.groups[step]), target, meter)?;
            }
            self.builder.close_state(meter)?;
        }
        Ok(())
    }

    pub(super) fn judge_if_due(
        &mut self,
        space: &Space,
        findings: &mut dyn Findings,
        meter: &Meter,
    ) -> Result<()> {
        let known = self.builder.graph().state_count();
        let first_unknown = space.parents.get(known);
        if first_unknown.is_some() && known < self.next_look as usize {
            return Ok(());
        }
        self.next_look = self.next_look.saturating_mul(GROWTH);
        let meter = meter.scoped();
        // Breadth first, the states before that one's parent lead to known states only.
        let part = first_unknown
            .map(|&parent| self.builder.part(parent as usize, &meter))
            .transpose()?;
        let graph = part.as_ref().unwrap_or(self.builder.graph());
        for (position, question) in &self.questions {
            if findings.is_open(*position)
                && let Some(ruling) = graph.rule_on(question, &meter)?
            {
                let path = ruling
                    .path
                    .map(|steps| space.path(&steps, ruling.loop_start, &meter));
                let answer = Answer::decided(ruling.holds, Technique::STATE_GRAPH);
                findings.report(*position, Finding::new(answer, path.transpose()?));
            }
        }
        Ok(())
    }
}
