//! A run of a model, with its states.

use std::ops::ControlFlow;

use super::{Model, changed};
use crate::net::Trace;
use crate::{Result, TransitionId};

/// A run of a model from its initial state, which may end in a part that repeats forever.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ModelPath {
    groups: Vec<usize>,
    states: Vec<Vec<u64>>,
    loop_start: Option<usize>,
}

impl ModelPath {
    pub(crate) fn new(
        groups: Vec<usize>,
        states: Vec<Vec<u64>>,
        loop_start: Option<usize>,
    ) -> Self {
        Self {
            groups,
            states,
            loop_start,
        }
    }

    /// The run that takes, in each state, the successor at the next of these positions.
    pub(crate) fn follow(model: &dyn Model, choices: impl Iterator<Item = usize>) -> Result<Self> {
        let mut state = model.initial_state()?;
        let (mut groups, mut states) = (Vec::new(), Vec::new());
        for choice in choices {
            let (mut positions, mut chosen) = (0.., None);
            let _ = model.all_successors(&state, &mut |group, next| {
                if positions.next() != Some(choice) {
                    return ControlFlow::Continue(());
                }
                chosen = Some((group, next.to_vec()));
                ControlFlow::Break(())
            })?;
            let (group, next) = chosen.ok_or_else(changed)?;
            groups.push(group);
            states.push(std::mem::replace(&mut state, next));
        }
        states.push(state);
        Ok(Self::new(groups, states, None))
    }

    /// The group of each step.
    pub fn groups(&self) -> &[usize] {
        &self.groups
    }

    /// The state after this many steps, if the path has them.
    pub fn state(&self, steps: usize) -> Option<&[u64]> {
        self.states.get(steps).map(Vec::as_slice)
    }

    /// The position in [`Self::groups`] at which the repeating part begins. If that is their
    /// number, the last state has no step, and repeats itself.
    pub fn loop_start(&self) -> Option<usize> {
        self.loop_start
    }

    pub(crate) fn states(&self) -> &[Vec<u64>] {
        &self.states
    }

    pub(crate) fn trace(&self) -> Trace {
        let steps: Vec<_> = self.groups.iter().copied().map(TransitionId::new).collect();
        match self.loop_start {
            Some(start) => Trace::lasso(steps[..start].to_vec(), &steps[start..]),
            None => Trace::new(steps),
        }
    }

    /// Fails unless the model has each step, and the loop closes.
    pub(crate) fn replay(&self, model: &dyn Model) -> Result<()> {
        let closes = |start: usize| self.states.get(start) == self.states.last();
        let mut agrees = self.states.first() == Some(&model.initial_state()?)
            && self.loop_start.is_none_or(closes);
        for (&group, pair) in self.groups.iter().zip(self.states.windows(2)) {
            let mut look = |next: &[u64]| match next == pair[1] {
                true => ControlFlow::Break(()),
                false => ControlFlow::Continue(()),
            };
            agrees = agrees && model.successors(group, &pair[0], &mut look)?.is_break();
        }
        agrees.then_some(()).ok_or_else(super::changed)
    }
}
