//! Decides properties on the learned diagram, in attempts that each may work longer.

use super::{Learner, Lore};
use crate::base::Meter;
use crate::engines::Flow;
use crate::engines::diagram::forest::{EMPTY, Halt, Outcome, Set};
use crate::engines::hosted::{Failure, Finding, Findings, Method, Subject, bound_answer};
use crate::logic::{Answer, Formula, Node, Paths, Property, Question, Summary, Technique};
use crate::net::next_state::changed;
use crate::{Error, Result};

const TECHNIQUE: Technique = Technique::DECISION_DIAGRAMS;
const FIRST_ATTEMPT: u64 = 1 << 16;
/// A witness may take this much work, or as much as eight times what the verdict took.
const WITNESS_WORK: u64 = 1 << 26;

pub(crate) struct LearnedDiagram<'a> {
    learner: Learner<'a>,
    /// Empty until saturation has finished.
    reachable: Set,
    properties: Vec<Property>,
    done: usize,
    witnesses: bool,
}

impl<'a> LearnedDiagram<'a> {
    pub(crate) fn new(
        subject: &Subject<'a>,
        properties: &[Property],
        witnesses: bool,
        meter: &Meter,
    ) -> Result<Self> {
        Ok(Self {
            learner: Learner::new(subject, meter)?,
            reachable: EMPTY,
            properties: properties.to_vec(),
            done: 0,
            witnesses,
        })
    }

    /// Tries `job` on the reachable states, unless that takes more than `work`. The caches keep
    /// most of an attempt for the next.
    fn attempt<T>(
        &mut self,
        work: u64,
        job: impl FnOnce(&mut Learner, Set) -> Outcome<T>,
    ) -> Result<Option<T>> {
        let learner = &mut self.learner;
        learner.forest.allow(work);
        learner.forest.stack.clear();
        learner.forest.pinned.truncate(3 * learner.columns.len());
        let outcome = (|| {
            if self.reachable == EMPTY {
                let initial = learner.singleton(&learner.initial.clone())?;
                self.reachable = learner.saturate(initial, learner.top())?;
            }
            job(learner, self.reachable)
        })();
        match (outcome, learner.failure.take()) {
            (_, Some(error)) => Err(error),
            (Err(Halt::Paused), _) => Ok(None),
            (outcome, _) => outcome.map(Some).map_err(Learner::explain),
        }
    }

    /// Attempts `job` until it is done, or the slice is over. Then the model must not have failed.
    fn persist<T>(
        &mut self,
        meter: &Meter,
        job: impl Fn(&mut Learner, Set) -> Outcome<T>,
    ) -> Result<Option<T>, Failure> {
        loop {
            let work = FIRST_ATTEMPT.max(self.learner.forest.work / 4);
            let checked = |learner: &mut Learner, all| {
                learner.forest.pin(all);
                learner.forest.collect_if_due()?;
                Ok((job(learner, all)?, learner.faulty(all)?))
            };
            match self.attempt(work, checked)? {
                Some((_, Some((event, states)))) => return Err(self.failure(event, states)?),
                Some((result, None)) => return Ok(Some(result)),
                None if meter.poll().map(|()| meter.slice_is_over())? => return Ok(None),
                None => {}
            }
        }
    }

    fn failure(&mut self, event: usize, states: Set) -> Result<Failure> {
        let run = self.attempt(u64::MAX, |learner, _| learner.states_towards(states))?;
        let run = run.ok_or_else(|| Error::internal("a diagram was left unfinished"))?;
        Ok(Failure {
            error: self
                .learner
                .ask(event, &run[run.len() - 1])
                .err()
                .unwrap_or_else(changed),
            path: Some(Box::new(self.learner.path(run)?)),
        })
    }
}

impl Learner<'_> {
    /// The answer, and the states that a run to show it may end in.
    fn decide(&mut self, property: &Property, all: Set) -> Outcome<(Answer, Set)> {
        let (net, top) = (self.subject.net.clone(), self.top());
        let decided = |holds| Answer::decided(holds, TECHNIQUE);
        let unless_found = |found: Set, verdict_if_found: bool| {
            (decided((found != EMPTY) == verdict_if_found), found)
        };
        if let Some(search) = property.as_reachability(&net) {
            return Ok(unless_found(
                self.states(&search.goal, true, all)?,
                search.verdict_if_found,
            ));
        }
        let initial = self.singleton(&self.initial.clone())?;
        Ok(match property.question() {
            Question::Holds(formula) => match formula.node() {
                Node::Finally(Paths::Some, goal) => {
                    unless_found(self.states(goal, true, all)?, true)
                }
                Node::Globally(Paths::All, kept) => {
                    unless_found(self.states(kept, false, all)?, false)
                }
                _ => {
                    let holding = self.states(formula, true, all)?;
                    (
                        decided(self.forest.intersection(holding, initial)? != EMPTY),
                        EMPTY,
                    )
                }
            },
            Question::Bound(sum)
                if sum
                    .by_slot(&net)
                    .any(|(slot, _)| slot >= self.initial.len()) =>
            {
                (
                    Answer::unknown(Error::unsupported(
                        "this engine bounds slots, and not labels",
                    )),
                    EMPTY,
                )
            }
            Question::Bound(sum) => {
                let (most, holder) = self.most(sum, all)?;
                (bound_answer(most, TECHNIQUE), holder)
            }
            Question::QuasiLive => {
                let mut groups = 0..net.transition_count();
                (
                    decided(groups.all(|group| *self.lore(group, Lore::Relation) != EMPTY)),
                    EMPTY,
                )
            }
            Question::StablePlace => (
                decided(self.place_values().any(|values| values.len() == 1)),
                EMPTY,
            ),
            Question::Live => {
                for group in net.transitions() {
                    let trapped = self.states(&Formula::enabled([group]).ef(), false, all)?;
                    if trapped != EMPTY {
                        return Ok((decided(false), trapped));
                    }
                }
                (decided(true), EMPTY)
            }
            Question::Reversible => {
                let returning = self.until([all, initial], top)?;
                unless_found(self.forest.difference(all, returning)?, false)
            }
            _ => unreachable!("other questions are not accepted"),
        })
    }
}

impl Method for LearnedDiagram<'_> {
    fn count(&mut self, meter: &Meter) -> Result<Option<Summary>, Failure> {
        self.persist(meter, |learner, all| learner.summary(all))
    }

    fn advance(&mut self, findings: &mut dyn Findings, meter: &Meter) -> Result<Flow, Failure> {
        while let Some(property) = self.properties.get(self.done).cloned() {
            if findings.is_open(self.done) {
                let Some((answer, goal)) =
                    self.persist(meter, |learner, all| learner.decide(&property, all))?
                else {
                    return Ok(Flow::Paused);
                };
                let (mut run, work) = (None, WITNESS_WORK.max(8 * self.learner.forest.work));
                if self.witnesses && goal != EMPTY {
                    // The end of the budget costs the witness, and not the verdict.
                    run = self
                        .attempt(work, |learner, _| learner.states_towards(goal))
                        .unwrap_or(None);
                }
                let path = run.map(|states| self.learner.path(states)).transpose()?;
                findings.report(self.done, Finding::new(answer, path));
            }
            self.done += 1;
        }
        Ok(Flow::Finished)
    }
}
