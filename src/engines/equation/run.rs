//! The state equation as an engine: the properties take turns that grow, on one system.

use std::collections::VecDeque;

use super::endless::Emptiness;
use super::inquiry::{Inquiry, Simplification, TECHNIQUE};
use super::prover::{Prover, Turn};
use super::query::Query;
use crate::base::{Meter, Stop};
use crate::engines::{Estimate, Flow, Plan, Row, Run, Scope, Sink, Task};
use crate::logic::{Answer, Automaton, Formula, Ltl, Property, Question, Technique};
use crate::net::Net;
use crate::structure::{Reduction, size_of_net};
use crate::{Error, ErrorKind, Result};

pub(crate) const ROW: Row = Row {
    name: "equation",
    summary: "Solve the state equation, without visiting states",
    accepts,
    start: |task| Box::new(EquationRun::new(task)),
    count: Some(crate::engines::lattice::start),
    plans: &[
        Plan::new(Scope::Repeat, 1).only(|net, property| property.as_reachability(net).is_some()),
        Plan::new(Scope::Original, 2).only(is_temporal),
        Plan::new(Scope::Reduced, 5),
    ],
};

fn accepts(_: &Net, property: &Property) -> Result<()> {
    let is_known = matches!(
        property.question(),
        Question::Holds(_)
            | Question::Ltl(_)
            | Question::Bound(_)
            | Question::Live
            | Question::QuasiLive
            | Question::OneSafe
            | Question::StablePlace
    );
    let why = "the state equation tells which markings are reachable, not in which order";
    is_known
        .then_some(())
        .ok_or_else(|| Error::unsupported(why))
}

/// Whether it is a formula that can only be simplified, as it asks more than reachability.
fn is_temporal(net: &Net, property: &Property) -> bool {
    property.is_branching(net) || property.as_ltl().is_some()
}

pub(super) struct EquationRun {
    task: Task,
    prover: Prover,
    /// The properties that are left, the one whose turn it is first.
    jobs: VecDeque<Job>,
    only_simplifies: bool,
    has_offered_ceilings: bool,
}

struct Job {
    position: usize,
    /// `None` before the first turn.
    inquiry: Option<Inquiry>,
    paused: Option<Query>,
    /// The turns that it has finished, and the work that is left of this one.
    turns: u32,
    work: usize,
    /// A net that is reduced for this property alone, if the inquiry has moved there.
    smaller: Option<Box<(Reduction, Prover)>>,
}

/// The work of a turn. The first is enough for many passes over the net. The others are long, since
/// each change of property costs pivots.
fn allowance(net: &Net, turns: u32) -> usize {
    let passes = (1 << 16) + 16 * size_of_net(net);
    match turns {
        0 => passes,
        _ => passes.max(1 << 21).saturating_mul(1 << turns.min(20)),
    }
}

impl EquationRun {
    fn new(task: Task) -> Self {
        let job = |position| Job {
            position,
            inquiry: None,
            paused: None,
            turns: 0,
            work: allowance(&task.net, 0),
            smaller: None,
        };
        Self {
            prover: Prover::new(&task.net),
            jobs: (0..task.properties.len()).map(job).collect(),
            only_simplifies: false,
            has_offered_ceilings: false,
            task,
        }
    }

    /// A run that rewords formulas, and does not go on to answer them.
    pub(super) fn simplifying(task: Task) -> Self {
        Self {
            only_simplifies: true,
            ..Self::new(task)
        }
    }

    /// Most bounds are a place's plain one, which takes no solving.
    fn offer_ceilings(&self, sink: &mut dyn Sink, meter: &Meter) -> Result<()> {
        for (position, property) in self.task.properties.iter().enumerate() {
            if let Question::Bound(sum) = property.question() {
                let facts = self.task.knowledge.facts(&self.task.net, meter)?;
                if let Some(most) = facts.ceiling(sum, meter)? {
                    let most = Answer::bound(Some(most.into()), Technique::STRUCTURE);
                    sink.estimate(position, Estimate::NeverPassed, most);
                }
            }
        }
        Ok(())
    }

    fn take_turns(&mut self, sink: &mut dyn Sink, meter: &Meter) -> Result<Flow> {
        while let Some(mut job) = self.jobs.pop_front() {
            if !sink.is_open(job.position) {
                continue;
            }
            meter.poll()?;
            let answer = match self.work_on(&mut job, sink, meter) {
                Err(error)
                    if matches!(
                        error.kind(),
                        ErrorKind::Stopped(Stop::Time | Stop::Cancelled)
                    ) =>
                {
                    return Err(error);
                }
                answer => answer.unwrap_or_else(|error| Some(Answer::unknown(error))),
            };
            match answer {
                Some(answer) => sink.report(job.position, answer),
                None if job.work > 0 => self.jobs.push_front(job),
                None => {
                    job.turns += 1;
                    job.work = allowance(&self.task.net, job.turns);
                    if job.turns == 1 {
                        self.try_smaller_net(&mut job, meter);
                        self.jobs.push_front(job);
                    } else {
                        self.jobs.push_back(job);
                    }
                }
            }
            if meter.slice_is_over() && !self.jobs.is_empty() {
                return Ok(Flow::Paused);
            }
        }
        Ok(Flow::Finished)
    }

    /// The job's answer, unless its turn ends first.
    fn work_on(
        &mut self,
        job: &mut Job,
        sink: &mut dyn Sink,
        meter: &Meter,
    ) -> Result<Option<Answer>> {
        let (net, property) = (&self.task.net, &self.task.properties[job.position]);
        let inquiry = job
            .inquiry
            .get_or_insert_with(|| match property.question() {
                Question::Holds(formula) if self.only_simplifies => {
                    Inquiry::Simplify(Simplification::of(formula))
                }
                Question::Ltl(formula) => {
                    let simpler = formula.simplest(net, true, meter);
                    let simpler = simpler
                        .as_ltl()
                        .map_or(Formula::constant(true), |simpler| simpler.0.clone());
                    Inquiry::Simplify(Simplification::of(&simpler))
                }
                _ => Inquiry::of(net, property),
            });
        let answer = inquiry.advance(&mut Turn {
            prover: job
                .smaller
                .as_mut()
                .map_or(&mut self.prover, |smaller| &mut smaller.1),
            paused: &mut job.paused,
            work: &mut job.work,
            meter,
            has_begun: false,
            gained: sink.estimated(job.position, Estimate::Reached).unwrap_or(0),
        });
        if let Inquiry::Bound(bound) = inquiry
            && let Some(most) = bound.take_news()
        {
            let lifted =
                (job.smaller.as_ref()).map(|smaller| smaller.0.lift_within(0, &most, meter));
            sink.estimate(job.position, Estimate::NeverPassed, lifted.unwrap_or(most));
        }
        let Inquiry::Simplify(simplification) = inquiry else {
            return Ok(
                answer?.map(|answer| match (&job.smaller, answer.verdict().to_bool()) {
                    (Some(smaller), _) => smaller.0.lift_within(0, &answer, meter),
                    // A run to the goal of a simpler formula need not follow the given one.
                    (None, Some(holds)) if is_temporal(net, property) => {
                        Answer::decided(holds, TECHNIQUE)
                    }
                    (None, _) => answer,
                }),
            );
        };
        let reworded = |formula| {
            let simpler = match property.as_ltl() {
                Some(_) => Ltl(formula).simplest(net, self.task.witnesses, meter),
                None => Property::holds(formula),
            };
            simpler.named(property.name())
        };
        let news = simplification.take_news().map(reworded);
        let verdict = news
            .as_ref()
            .and_then(|simpler| simpler.screen(net)?.verdict().to_bool());
        if let Some(simpler) = news.filter(|simpler| simpler != property) {
            sink.reword(job.position, simpler, TECHNIQUE);
        }
        if let Some(holds) = verdict {
            return Ok(Some(Answer::decided(holds, TECHNIQUE)));
        }
        let answer = answer?;
        if answer.is_none() || self.only_simplifies {
            return Ok(answer);
        }
        let simpler = reworded(simplification.simpler());
        *inquiry = match (simpler.as_reachability(net), simpler.as_ltl()) {
            (Some(search), _) => Inquiry::Reach(search),
            (_, Some(formula)) => {
                let automaton =
                    Automaton::of_counterexamples(formula, &Meter::new(&meter.within_slice()));
                // A huge automaton is left to the engines that cannot do without it.
                let Ok(automaton) = automaton else {
                    return Ok(answer);
                };
                Inquiry::Empty(Box::new(Emptiness::of(automaton)))
            }
            _ => return Ok(answer),
        };
        Ok(None)
    }

    /// Along a sequence of steps the rows of the system fill up, so that the work grows with the
    /// square of its length. A property that proves hard gets a net without such sequences.
    fn try_smaller_net(&mut self, job: &mut Job, meter: &Meter) {
        let (net, property) = (&self.task.net, &self.task.properties[job.position]);
        if self.only_simplifies || is_temporal(net, property) {
            return;
        }
        let reduction = Reduction::new(net, std::slice::from_ref(property), &meter.remaining());
        let is_worthwhile =
            |reduction: &Reduction| 2 * size_of_net(reduction.net()) < size_of_net(net);
        let Some(reduction) = reduction.ok().filter(is_worthwhile) else {
            return;
        };
        let (smaller, asked) = (reduction.net(), &reduction.properties()[0]);
        job.paused = None;
        let settled = asked
            .screen(smaller)
            .and_then(|answer| answer.verdict().to_bool());
        job.inquiry = Some(settled.map_or_else(
            || Inquiry::of(smaller, asked),
            |holds| Inquiry::Settled(Answer::decided(holds, TECHNIQUE)),
        ));
        let prover = Prover::new(smaller);
        job.smaller = Some(Box::new((reduction, prover)));
        self.prover.forget();
    }
}

impl Run for EquationRun {
    fn advance(&mut self, sink: &mut dyn Sink, meter: &Meter) -> Result<Flow> {
        if sink.has_other_engines() && !std::mem::replace(&mut self.has_offered_ceilings, true) {
            self.offer_ceilings(sink, &meter.scoped())?;
        }
        self.prover.borrow_from(&self.task.knowledge, meter);
        let flow = self.take_turns(sink, meter);
        self.prover.leave_in(&self.task.knowledge);
        flow
    }
}
