//! The search and the walks as engines. The properties of a run take turns.

use std::collections::VecDeque;
use std::sync::Arc;

use super::markings::NetSystem;
use super::search::{CycleSearch, Outcome};
use super::stubborn::{Choices, visible};
use super::system::{Dues, Step, System};
use super::walk::LassoWalk;
use crate::base::{Meter, Stop};
use crate::engines::tracker::{Thresholds, Tracker};
use crate::engines::{Flow, Plan, Row, Run, Scope, Sink, Task};
use crate::logic::{Answer, Automaton, Ltl, Property, Technique};
use crate::net::{Net, Trace};
use crate::{Error, ErrorKind, Result};

pub(crate) const ROW: Row = Row {
    name: "ltl",
    summary: "Search the markings for a fair run that breaks an LTL formula",
    accepts,
    start: |task| Box::new(Turns::new(task, start_search)),
    count: None,
    plans: &[
        Plan::new(Scope::Glance, 1),
        // A large net takes long to reduce, and many formulas need only its first few markings.
        Plan::new(Scope::EachOriginal, 2),
        Plan::new(Scope::EachReduced, 6),
    ],
};

pub(crate) const WALKS: Row = Row {
    name: "ltl-walks",
    summary: "Look along random runs for one that breaks an LTL formula",
    accepts,
    start: |task| Box::new(Turns::new(task, start_walks)),
    count: None,
    plans: &[
        Plan::new(Scope::EachOriginal, 8),
        Plan::new(Scope::EachReduced, 3),
    ],
};

/// The steps of one turn.
const TURN: usize = 1 << 12;
/// The steps of all walks for a property, when the budget has no limit on time or states.
const DEFAULT_STEPS: u64 = 10_000_000;
/// The steps that are spent on closing a run that already breaks the formula.
const CLOSING_STEPS: u64 = 1 << 18;
/// The steps that are spent on a witness for another engine.
const WITNESS_STEPS: usize = 1 << 22;

fn accepts(_: &Net, property: &Property) -> Result<()> {
    property.as_ltl().map(drop).ok_or_else(not_ltl)
}

fn not_ltl() -> Error {
    Error::unsupported("this engine only checks LTL formulas")
}

/// The work on one property.
pub(crate) trait Attempt: Send {
    /// Gives the answer, unless about `steps` steps or the slice end first.
    fn advance(&mut self, steps: usize, meter: &Meter) -> Result<Option<Answer>>;
}

/// Begins the work on a formula, whose counterexamples the automaton accepts. There are some.
pub(crate) type Start = fn(&Task, &Ltl, Automaton, &Meter) -> Result<Box<dyn Attempt>>;

/// A run that gives each of its properties an [`Attempt`].
pub(crate) struct Turns {
    task: Task,
    start: Start,
    waiting: VecDeque<Waiting>,
}

struct Waiting {
    position: usize,
    /// With the meter that its tables are charged to.
    attempt: Option<(Box<dyn Attempt>, Meter)>,
}

impl Turns {
    pub(crate) fn new(task: Task, start: Start) -> Self {
        let waiting = |position| Waiting {
            position,
            attempt: None,
        };
        Self {
            waiting: (0..task.properties.len()).map(waiting).collect(),
            task,
            start,
        }
    }

    fn take_turn(&self, turn: &mut Waiting, meter: &Meter) -> Result<Option<Answer>> {
        if let Some((attempt, own)) = &mut turn.attempt {
            return attempt.advance(TURN, own);
        }
        let formula = self.task.properties[turn.position]
            .as_ltl()
            .ok_or_else(not_ltl)?;
        let automaton =
            match Automaton::of_counterexamples(formula, &Meter::new(&meter.within_slice())) {
                // A later slice is longer.
                Err(error) if error.kind() == ErrorKind::Stopped(Stop::Time) => {
                    return Ok(meter.poll().map(|()| None)?);
                }
                automaton => automaton?,
            };
        if automaton.is_empty() {
            return Ok(Some(Answer::decided(true, Technique::TAUTOLOGY)));
        }
        let own = meter.scoped();
        turn.attempt = Some(((self.start)(&self.task, formula, automaton, &own)?, own));
        Ok(None)
    }
}

impl Run for Turns {
    fn advance(&mut self, sink: &mut dyn Sink, meter: &Meter) -> Result<Flow> {
        while let Some(mut turn) = self.waiting.pop_front() {
            if !sink.is_open(turn.position) {
                continue;
            }
            meter.poll()?;
            match self.take_turn(&mut turn, meter) {
                Ok(None) => self.waiting.push_back(turn),
                Ok(Some(answer)) => sink.report(turn.position, answer),
                Err(error)
                    if matches!(
                        error.kind(),
                        ErrorKind::Stopped(Stop::Time | Stop::Cancelled)
                    ) =>
                {
                    return Err(error);
                }
                Err(error) => sink.report(turn.position, Answer::unknown(error)),
            }
            if meter.slice_is_over() && !self.waiting.is_empty() {
                return Ok(Flow::Paused);
            }
        }
        Ok(Flow::Finished)
    }
}

fn system(task: &Task, automaton: &Automaton, meter: &Meter) -> Result<NetSystem> {
    let choices = Choices::new(visible(&task.net, &automaton.atoms, meter)?);
    NetSystem::new(&task.net, tracker(task, automaton, meter)?, choices, meter)
}

fn tracker(task: &Task, automaton: &Automaton, meter: &Meter) -> Result<Tracker, Stop> {
    let thresholds = match task.knowledge.get() {
        Some(known) => known,
        None => Arc::new(Thresholds::new(&task.net, meter)?),
    };
    task.knowledge.put(Arc::clone(&thresholds));
    Tracker::new(&task.net, thresholds, &automaton.atoms, meter)
}

fn start_search(
    task: &Task,
    _: &Ltl,
    automaton: Automaton,
    meter: &Meter,
) -> Result<Box<dyn Attempt>> {
    let system = system(task, &automaton, meter)?;
    Ok(Box::new(CycleSearch::new(
        system,
        automaton,
        Dues::of(&task.net),
        task.witnesses,
    )))
}

impl Attempt for CycleSearch<NetSystem> {
    fn advance(&mut self, steps: usize, meter: &Meter) -> Result<Option<Answer>> {
        let decided = |holds| Answer::decided(holds, Technique::CYCLE_SEARCH);
        Ok(match self.advance_by(steps, meter)? {
            Outcome::Paused => None,
            Outcome::Empty => Some(decided(true)),
            Outcome::Found(lasso) => Some(decided(false).with_witness(lasso.trace())),
        })
    }
}

/// A net, with what is known of the markings from which each state of an automaton accepts a run.
struct Informed<'a> {
    system: NetSystem,
    is_viable: &'a dyn Fn(u32, &[u64]) -> bool,
}

impl System for Informed<'_> {
    fn successors(&mut self, state: u32, steps: &mut Vec<Step>, meter: &Meter) -> Result<()> {
        self.system.successors(state, steps, meter)
    }

    fn is_viable(&mut self, state: u32, phase: u32) -> bool {
        (self.is_viable)(phase, self.system.marking(state))
    }

    fn holds(&mut self, atom: usize, state: u32, meter: &Meter) -> Result<bool> {
        self.system.holds(atom, state, meter)
    }
}

/// A fair run that the automaton accepts, if a short search finds one. It only goes on from an
/// automaton state and a marking that are `viable`.
pub(crate) fn lasso_within(
    net: &Net,
    automaton: Automaton,
    is_viable: &dyn Fn(u32, &[u64]) -> bool,
    meter: &Meter,
) -> Result<Option<Trace>> {
    let system = system(&Task::new(net, Vec::new()), &automaton, meter)?;
    let mut search = CycleSearch::new(
        Informed { system, is_viable },
        automaton,
        Dues::of(net),
        true,
    );
    // It cannot pause, so it takes a meter that knows of no slice.
    Ok(
        match search.advance_by(WITNESS_STEPS, &Meter::new(&meter.remaining()))? {
            Outcome::Found(lasso) => Some(lasso.trace()),
            Outcome::Paused | Outcome::Empty => None,
        },
    )
}

struct Walks {
    walk: LassoWalk,
    net: Net,
    formula: Ltl,
    wants_lasso: bool,
    /// A run that breaks the formula however it goes on, and the step at which to settle for that.
    prefix: Option<(Trace, u64)>,
    /// The step from which another lasso may be checked. Under fairness most of them fail.
    next_check: u64,
}

fn start_walks(
    task: &Task,
    formula: &Ltl,
    automaton: Automaton,
    meter: &Meter,
) -> Result<Box<dyn Attempt>> {
    let tracker = tracker(task, &automaton, meter)?;
    Ok(Box::new(Walks {
        walk: LassoWalk::new(&task.net, automaton, tracker, meter)?,
        net: task.net.clone(),
        formula: formula.clone(),
        wants_lasso: task.witnesses,
        prefix: None,
        next_check: 0,
    }))
}

impl Attempt for Walks {
    fn advance(&mut self, steps: usize, meter: &Meter) -> Result<Option<Answer>> {
        let refuted =
            |trace| Some(Answer::decided(false, Technique::RANDOM_WALKS).with_witness(trace));
        let is_limited = meter.time_left().is_some() || meter.state_limit() != u64::MAX;
        for _ in (0..steps).take_while(|_| !meter.slice_is_over()) {
            let (closed, taken) = (self.walk.step(meter)?, self.walk.taken);
            if closed.is_some() && taken >= self.next_check {
                let lasso = self.walk.trace(closed);
                if self.formula.has_counterexample(&self.net, &lasso, meter)? {
                    return Ok(refuted(lasso));
                }
                self.next_check = taken + 4 * lasso.steps().len() as u64;
            }
            if self.prefix.is_none() && self.walk.is_accepted() {
                let patience = if self.wants_lasso { CLOSING_STEPS } else { 0 };
                self.prefix = Some((self.walk.trace(None), taken + patience));
            }
            if let Some((prefix, _)) = self.prefix.take_if(|prefix| prefix.1 <= taken) {
                return Ok(refuted(prefix));
            }
            if self.prefix.is_none() {
                meter.count("steps", taken)?;
                if !is_limited && taken > DEFAULT_STEPS {
                    return Err(Stop::States.into());
                }
            }
        }
        Ok(None)
    }
}
