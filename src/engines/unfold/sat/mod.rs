//! Reachability questions on a prefix or a merged process, by SAT.

mod cycles;
mod encoder;
mod merged;
mod moments;
mod session;

use std::collections::VecDeque;
use std::fmt;
use std::io::Write;

pub(super) use self::merged::Users;
pub(super) use self::session::{Found, Session};
use super::process::Process;
use super::{EventId, ROW};
use crate::base::{Budget, Meter};
use crate::engines::{Flow, Run, Sink};
use crate::logic::{Answer, Formula, Property, Question, Sum};
use crate::net::Trace;
use crate::solve::FALSE;
use crate::{Error, Result};

/// Answers questions on one prefix or merged process. What it learns from one serves the next.
pub struct Solver {
    process: Process,
    session: Option<Session>,
}

impl fmt::Debug for Solver {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Solver").finish_non_exhaustive()
    }
}

/// Questions that take turns with a solver, so that a hard one does not hold up the others.
pub(super) struct Questions {
    /// The one whose turn it is comes first.
    waiting: VecDeque<Waiting>,
}

struct Waiting {
    position: usize,
    property: Property,
    /// The work of its turn, and what is left of that.
    allowance: usize,
    work: usize,
    /// For a bound, the run to the most tokens so far.
    best: Trace,
}

impl Questions {
    pub(super) fn new(properties: Vec<Property>) -> Self {
        const FIRST_TURN: usize = 1 << 24;
        let waiting = |(position, property)| Waiting {
            position,
            property,
            allowance: FIRST_TURN,
            work: FIRST_TURN,
            best: Trace::default(),
        };
        Self {
            waiting: properties.into_iter().enumerate().map(waiting).collect(),
        }
    }

    pub(super) fn advance(
        &mut self,
        solver: &mut Solver,
        sink: &mut dyn Sink,
        meter: &Meter,
    ) -> Flow {
        while let Some(mut question) = self.waiting.pop_front() {
            if !sink.is_open(question.position) {
                continue;
            }
            match solver.answer(&mut question, meter).transpose() {
                Some(answer) => {
                    sink.report(question.position, answer.unwrap_or_else(Answer::unknown))
                }
                None if question.work > 0 => self.waiting.push_front(question),
                None => {
                    question.allowance = question.allowance.saturating_mul(4);
                    question.work = question.allowance;
                    self.waiting.push_back(question);
                }
            }
            if meter.slice_is_over() && !self.waiting.is_empty() {
                return Flow::Paused;
            }
        }
        Flow::Finished
    }
}

/// A run on a solver that the caller keeps.
struct Asking<'a>(&'a mut Solver, Questions);

impl Run for Asking<'_> {
    fn advance(&mut self, sink: &mut dyn Sink, meter: &Meter) -> Result<Flow> {
        Ok(self.1.advance(self.0, sink, meter))
    }
}

impl Solver {
    pub(super) fn new(process: Process) -> Self {
        Self {
            process,
            session: None,
        }
    }

    /// One answer for each property: deadlock, `EF` and `AG` of any predicate, bounds, and whether
    /// the net is 1-safe, is quasi-live or has a stable place. Any other is unknown.
    ///
    /// A prefix that is not complete can show that a marking is reachable, but never that it is not.
    pub fn check(&mut self, properties: &[Property], budget: &Budget) -> Vec<Answer> {
        let net = self.process.original().clone();
        ROW.check_alone(&net, properties, budget, |task| {
            Box::new(Asking(self, Questions::new(task.properties)))
        })
    }

    /// Writes, in DIMACS, a formula that is satisfiable exactly if a reachable marking
    /// satisfies the predicate `goal`. Comments give the variable of each event.
    ///
    /// A prefix that is not complete is refused, since its formula could miss a reachable goal.
    pub fn write_dimacs(&self, goal: &Formula, mut out: impl Write, budget: &Budget) -> Result<()> {
        goal.validate(self.process.original())?;
        if goal.is_temporal() {
            return Err(Error::invalid(
                "only a formula without temporal operators can be written as DIMACS",
            ));
        }
        self.process.refuse_partial("DIMACS")?;
        let meter = Meter::new(budget);
        let Session {
            mut encoder,
            precedence,
            ..
        } = Session::new(&self.process, &meter)?;
        cycles::forbid_all(&mut encoder, &precedence, &meter)?;
        let goal = encoder.predicate(goal, true, &meter)?;
        encoder.sat.add(&[goal], &meter)?;
        let net = self.process.original();
        for event in self.process.events() {
            let name = net.transition_name(self.process.transition(event));
            match encoder.occurs(event) {
                FALSE => {}
                variable => writeln!(out, "c {variable} e{} {name:?}", event.index())?,
            }
        }
        encoder.sat.write_dimacs(out, &meter)
    }

    /// The answer, unless the question's turn ends first.
    fn answer(&mut self, question: &mut Waiting, meter: &Meter) -> Result<Option<Answer>> {
        match question.property.question() {
            Question::Bound(sum) => self.bound(sum, &mut question.best, &mut question.work, meter),
            Question::QuasiLive => self.quasi_live().map(Some),
            Question::StablePlace => self.stable_place().map(Some),
            _ => self.reachability(&question.property, &mut question.work, meter),
        }
    }

    /// What a conclusion from the absence of something in the prefix has to pass.
    fn require_complete(&self) -> Result<()> {
        self.process.stop().map_or(Ok(()), |stop| Err(stop.into()))
    }

    /// `None` after a pause. Otherwise a replayed run to `goal`, if the net has one.
    fn reach(
        &mut self,
        goal: &Formula,
        work: &mut usize,
        meter: &Meter,
    ) -> Result<Option<Option<Trace>>> {
        let session = match &mut self.session {
            Some(session) => session,
            none => none.insert(Session::new(&self.process, meter)?),
        };
        let transition = |event: EventId| self.process.transition(event);
        let steps = match session.find(goal, work, meter)? {
            None => return Ok(None),
            Some(None) => return self.require_complete().map(|()| Some(None)),
            Some(Some(events)) => events.into_iter().map(transition).collect(),
        };
        let net = self.process.original();
        // Beyond an unfinished prefix the net may be unsafe, and the encoding then misses a token.
        let witness = net.witness(steps, |marking| goal.holds(net, marking));
        witness
            .or_else(|fault| self.require_complete().and(Err(fault)))
            .map(|witness| Some(Some(witness)))
    }

    fn reachability(
        &mut self,
        property: &Property,
        work: &mut usize,
        meter: &Meter,
    ) -> Result<Option<Answer>> {
        let search = property
            .as_reachability(self.process.original())
            .ok_or_else(|| Error::internal("not a search"))?;
        Ok(self
            .reach(&search.goal, work, meter)?
            .map(|witness| match witness {
                Some(witness) => Answer::decided(search.verdict_if_found, self.process.technique())
                    .with_witness(witness),
                None => search.absent(self.process.technique()),
            }))
    }

    fn bound(
        &mut self,
        sum: &Sum,
        best: &mut Trace,
        work: &mut usize,
        meter: &Meter,
    ) -> Result<Option<Answer>> {
        self.require_complete()?;
        loop {
            let most = sum.value(&self.process.original().replay(best.steps())?);
            match self.reach(&!sum.clone().at_most_wide(most), work, meter)? {
                None => return Ok(None),
                Some(Some(better)) => *best = better,
                Some(None) => {
                    let bound =
                        Answer::bound(Some(most.unsigned_abs().into()), self.process.technique());
                    return Ok(Some(bound.with_witness(std::mem::take(best))));
                }
            }
        }
    }

    /// By transition, whether it has an event.
    fn fired(&self) -> Vec<bool> {
        let mut fired = vec![false; self.process.original().transition_count()];
        self.process
            .events()
            .for_each(|event| fired[self.process.transition(event).index()] = true);
        fired
    }

    fn quasi_live(&self) -> Result<Answer> {
        let all_fire = !self.fired().contains(&false);
        if !all_fire {
            self.require_complete()?;
        }
        Ok(Answer::decided(all_fire, self.process.technique()))
    }

    fn stable_place(&self) -> Result<Answer> {
        let (net, fired) = (self.process.original(), self.fired());
        let changes = |place| {
            let mut firing = net
                .neighbours(place)
                .iter()
                .filter(|transition| fired[transition.index()]);
            firing.any(|&transition| {
                net.effect(transition, place)
                    .is_some_and(|effect| effect.changes())
            })
        };
        let stable = !net.places().all(changes);
        if stable {
            self.require_complete()?;
        }
        Ok(Answer::decided(stable, self.process.technique()))
    }
}
