//! Each kind of property as a series of predicates for the state equation.
//!
//! Every method gives `None` when its turn ends, and is then called again in the next.

use super::bound::Bound;
use super::endless::Emptiness;
use super::hunt::Finding;
use super::prover::Turn;
use crate::logic::{Answer, Formula, Goals, Property, Question, Reachability, Reason, Technique};
use crate::net::Net;
use crate::{ErrorKind, Result};

pub(super) const TECHNIQUE: Technique = Technique::STATE_EQUATION;

pub(super) enum Inquiry {
    Reach(Reachability),
    Bound(Bound),
    /// With whether every goal so far was reached.
    Goals(Goals, bool),
    /// A deadlock refutes liveness. Failing that, so does a dead transition.
    Live(Option<Goals>),
    Simplify(Simplification),
    /// For an LTL formula that is simplified.
    Empty(Box<Emptiness>),
    Settled(Answer),
}

pub(super) fn undecided() -> Answer {
    let why = "the state equation neither rules it out nor leads to a witness";
    Answer::unknown(Reason::Inconclusive(why.to_owned()))
}

/// A property's own goal is worth many solutions, and more where only the clock ends the work.
pub(super) fn find(goal: &Formula, turn: &mut Turn) -> Result<Option<Finding>> {
    let is_timed = turn.meter.time_left().is_some() && turn.meter.state_limit() == u64::MAX;
    turn.find(goal, if is_timed { 64 } else { 4 })
}

/// Whether one of the goals is out of reach. It clears `all_reached` for any that stays open.
fn misses_one(goals: &mut Goals, all_reached: &mut bool, turn: &mut Turn) -> Result<Option<bool>> {
    loop {
        let Some(first) = goals.unmet().next() else {
            return Ok(Some(false));
        };
        let steps = match turn.find(&goals.goal(&turn.prover.net, first), 1)? {
            None => return Ok(None),
            Some(Finding::Unreachable) => return Ok(Some(true)),
            Some(Finding::Reached(steps)) => steps,
            Some(Finding::Neither) => {
                *all_reached = false;
                Vec::new()
            }
        };
        goals.pop();
        goals.note_run(&turn.prover.net, &steps);
    }
}

impl Inquiry {
    pub(super) fn of(net: &Net, property: &Property) -> Self {
        if let Some(search) = property.as_reachability(net) {
            return Self::Reach(search);
        }
        match property.question() {
            Question::Holds(formula) => Self::Simplify(Simplification::of(formula)),
            Question::Bound(sum) => Self::Bound(Bound::new(net, sum)),
            Question::Live if net.transition_count() > 0 => Self::Live(None),
            question => match Goals::of(net, question) {
                Some(goals) => Self::Goals(goals, true),
                None => Self::Settled(undecided()),
            },
        }
    }

    /// A simplification ends undecided, and is then asked for its formula.
    pub(super) fn advance(&mut self, turn: &mut Turn) -> Result<Option<Answer>> {
        let decided = |holds| Answer::decided(holds, TECHNIQUE);
        match self {
            Self::Reach(search) => Ok(match find(&search.goal, turn)? {
                None => None,
                Some(Finding::Unreachable) => Some(search.absent(TECHNIQUE)),
                Some(Finding::Reached(steps)) => {
                    Some(search.found(&turn.prover.net, steps, TECHNIQUE)?)
                }
                Some(Finding::Neither) => Some(undecided()),
            }),
            Self::Empty(emptiness) => Ok(emptiness.advance(turn)?.map(|is_proved| {
                if is_proved {
                    decided(true)
                } else {
                    undecided()
                }
            })),
            Self::Settled(answer) => Ok(Some(answer.clone())),
            Self::Bound(bound) => bound.advance(turn),
            Self::Goals(goals, all_reached) => {
                let missed = misses_one(goals, all_reached, turn)?;
                Ok(missed.map(|missed| match missed || *all_reached {
                    true => decided(goals.verdict_if_all_met() != missed),
                    false => undecided(),
                }))
            }
            Self::Live(Some(goals)) => {
                let missed = misses_one(goals, &mut false, turn)?;
                Ok(missed.map(|missed| if missed { decided(false) } else { undecided() }))
            }
            Self::Live(goals) => match turn.find(&Formula::deadlock(), 1)? {
                None => Ok(None),
                Some(Finding::Reached(steps)) => {
                    let net = &turn.prover.net;
                    let witness = net.witness(steps, |marking| net.is_dead(marking))?;
                    Ok(Some(decided(false).with_witness(witness)))
                }
                Some(Finding::Unreachable | Finding::Neither) => {
                    *goals = Goals::of(&turn.prover.net, &Question::QuasiLive);
                    self.advance(turn)
                }
            },
            Self::Simplify(simplification) => {
                Ok(simplification.advance(turn)?.map(|()| undecided()))
            }
        }
    }
}

/// Looks for the predicates in a formula that are always true or always false.
pub(super) struct Simplification {
    formula: Formula,
    /// The parts that are left to try, with the next one last.
    waiting: Vec<Formula>,
    /// The value of each part that was tried, in the order in which `substitute` meets them.
    values: Vec<Option<bool>>,
    has_news: bool,
}

impl Simplification {
    pub(super) fn of(formula: &Formula) -> Self {
        Self {
            formula: formula.clone(),
            waiting: vec![formula.clone()],
            values: Vec::new(),
            has_news: true,
        }
    }

    /// The formula with the values that are known, unless it was given already.
    pub(super) fn take_news(&mut self) -> Option<Formula> {
        std::mem::take(&mut self.has_news).then(|| self.simpler())
    }

    pub(super) fn simpler(&self) -> Formula {
        let mut values = self.values.iter();
        self.formula
            .substitute(&mut |_| values.next().copied()?.map(Formula::constant))
    }

    fn advance(&mut self, turn: &mut Turn) -> Result<Option<()>> {
        while let Some(part) = self.waiting.last().cloned() {
            let mut value = None;
            if !part.is_temporal() {
                let initially = part.holds(&turn.prover.net, turn.prover.net.initial_marking());
                match turn.solution(&if initially {
                    !part.clone()
                } else {
                    part.clone()
                }) {
                    Ok(None) => return Ok(None),
                    Ok(Some(otherwise)) => value = otherwise.is_none().then_some(initially),
                    // The other parts may have smaller numbers.
                    Err(error)
                        if matches!(error.kind(), ErrorKind::Overflow | ErrorKind::TooLarge) => {}
                    Err(error) => return Err(error),
                }
            }
            self.waiting.pop();
            self.values.push(value);
            self.has_news |= value.is_some();
            let first_child = self.waiting.len();
            self.waiting
                .extend(part.node().children().filter(|_| value.is_none()).cloned());
            self.waiting[first_child..].reverse();
        }
        Ok(Some(()))
    }
}
