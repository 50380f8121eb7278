//! What the search for fair cycles needs to know of a net, or of a host's model.

use crate::base::Meter;
use crate::logic::{Ending, Formula};
use crate::net::{Fairness, Net, Trace};
use crate::{Result, TransitionId};

/// A firing, and the state that it leads to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Step {
    pub(crate) transition: u32,
    pub(crate) target: u32,
}

/// The transition by which a dead state repeats.
pub(super) const IDLE: u32 = u32::MAX;

/// States are numbered densely as they are met, and the initial one is 0.
pub(crate) trait System {
    /// Appends the steps that leave `state`: none if it is dead. Later ones are tried first. A
    /// transition counts as enabled if it has a step, and it may have several.
    fn successors(&mut self, state: u32, steps: &mut Vec<Step>, meter: &Meter) -> Result<()>;

    /// Some of [`Self::successors`], the same each time, and enough to keep all runs up to the
    /// repetition of atoms' values. It is not called under fairness.
    fn stubborn_successors(
        &mut self,
        state: u32,
        steps: &mut Vec<Step>,
        meter: &Meter,
    ) -> Result<()> {
        self.successors(state, steps, meter)
    }

    /// Some of [`Self::successors`], the same each time, and enough to keep every run to a state
    /// where `goal` holds, up to the order of its steps. There may be none if there is no such run.
    fn successors_towards(
        &mut self,
        state: u32,
        _goal: &Formula,
        steps: &mut Vec<Step>,
        meter: &Meter,
    ) -> Result<()> {
        self.successors(state, steps, meter)
    }

    /// False if the automaton is known to accept no run from `state` when it is in `phase`.
    #[inline]
    fn is_viable(&mut self, _state: u32, _phase: u32) -> bool {
        true
    }

    /// The value in `state` of the automaton's atom number `atom`, which is an `Atom::Holds`. A
    /// state's atoms are asked for together, just before its successors.
    fn holds(&mut self, atom: usize, state: u32, meter: &Meter) -> Result<bool>;
}

/// A run of a system that an automaton accepts.
#[derive(Clone, Debug)]
pub(crate) struct Lasso {
    pub(crate) steps: Vec<Step>,
    /// It is open if every way to go on is accepted, but no loop was found nearby.
    pub(crate) ending: Ending,
}

impl Lasso {
    pub(crate) fn trace(&self) -> Trace {
        let transition = |step: &Step| TransitionId::new(step.transition as usize);
        let steps: Vec<TransitionId> = self.steps.iter().map(transition).collect();
        match self.ending {
            Ending::Loop(start) => Trace::lasso(steps[..start].to_vec(), &steps[start..]),
            Ending::Dead => Trace::lasso(steps, &[]),
            Ending::Open => Trace::new(steps),
        }
    }
}

/// What runs owe each transition.
#[derive(Clone, Debug, Default)]
pub(crate) struct Dues {
    by_transition: Vec<Fairness>,
    pub(super) has_strong: bool,
}

impl Dues {
    pub(crate) fn of(net: &Net) -> Self {
        let transitions = net.transitions().filter(|_| net.has_fairness());
        let by_transition: Vec<_> = transitions
            .map(|transition| net.fairness(transition))
            .collect();
        Self {
            has_strong: by_transition.contains(&Fairness::Strong),
            by_transition,
        }
    }

    #[inline]
    pub(super) fn is_empty(&self) -> bool {
        self.by_transition.is_empty()
    }

    /// More than the number of any fair transition.
    pub(super) fn len(&self) -> usize {
        self.by_transition.len()
    }

    #[inline]
    pub(super) fn to(&self, transition: u32) -> Fairness {
        let owed = self.by_transition.get(transition as usize);
        owed.copied().unwrap_or_default()
    }
}
