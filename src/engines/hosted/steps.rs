//! The successors of packed states, and how a host's model gives them.

use std::ops::{ControlFlow, Range};

use super::packing::{Outgrown, Packing};
use crate::base::{Meter, Stop};
use crate::net::{Model, next_state};
use crate::{Error, TransitionId};

/// A host's code may be slow, so each call of it counts as much work.
pub(super) const CALL_COST: usize = 64;

/// Why a state's successors could not be made.
pub(super) enum Setback {
    Outgrown(Outgrown),
    Stopped(Stop),
    Failed(Error),
}

impl From<Stop> for Setback {
    fn from(stop: Stop) -> Self {
        Self::Stopped(stop)
    }
}

/// The steps that leave some states, one state's after another's.
#[derive(Default)]
pub(super) struct Steps {
    pub(super) groups: Vec<TransitionId>,
    /// The packed state after each step.
    pub(super) keys: Vec<u64>,
    /// Where each state's steps end.
    pub(super) ends: Vec<usize>,
}

impl Steps {
    pub(super) fn clear(&mut self) {
        self.groups.clear();
        self.keys.clear();
        self.ends.clear();
    }

    /// The steps of the state at this position.
    #[inline]
    pub(super) fn of(&self, position: usize) -> Range<usize> {
        position
            .checked_sub(1)
            .map_or(0, |before| self.ends[before])..self.ends[position]
    }

    /// Adds the steps that a host's model has from `words`. `state` is room to unpack them in.
    pub(super) fn ask(
        &mut self,
        model: &dyn Model,
        packing: &Packing,
        (words, state): (&[u64], &mut [u64]),
        meter: &Meter,
    ) -> Result<(), Setback> {
        packing.unpack(words, state);
        let group_count = model.group_count();
        meter.spend(CALL_COST + group_count)?;
        let mut add = |group: usize, next: &[u64]| {
            if next.len() != state.len() || group >= group_count {
                return Err(Setback::Failed(next_state::wrong_shape()));
            }
            meter.spend(1 + next.len() / 16)?;
            meter.push(&mut self.groups, TransitionId::new(group))?;
            meter.reserve(&mut self.keys, words.len())?;
            let start = self.keys.len();
            self.keys.extend_from_slice(words);
            let outgrown = packing.update(state, next, &mut self.keys[start..]);
            match outgrown.is_empty() {
                true => Ok(()),
                false => Err(Setback::Outgrown(outgrown)),
            }
        };
        let mut setback = None;
        let flow = model.all_successors(state, &mut |group, next| {
            setback = setback.take().or_else(|| add(group, next).err());
            match setback {
                None => ControlFlow::Continue(()),
                Some(_) => ControlFlow::Break(()),
            }
        });
        match (setback, flow.map_err(Setback::Failed)?) {
            (Some(setback), _) => Err(setback),
            // The model stopped of its own accord, so some successors may be missing.
            (None, ControlFlow::Break(())) => Err(Stop::Cancelled.into()),
            (None, ControlFlow::Continue(())) => Ok(()),
        }
    }
}
