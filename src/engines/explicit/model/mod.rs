//! The next-state interface: a model as a function from a state to its successors.

mod conformance;
mod explorer;
mod net;

pub use conformance::check_model;
pub use explorer::{ModelExplorer, ModelPath, ModelState};
pub use net::NetModel;

use std::ops::ControlFlow;

use crate::Result;

/// A model whose states are vectors of one length, and whose steps are sorted into groups.
///
/// [`NetModel`] gives a net to another model checker this way, and [`ModelExplorer`] searches any
/// model that implements it. Each method must give the same result whenever it is called with the
/// same arguments; [`check_model`] tests that, and the dependencies.
///
/// ```
/// use placet::explore::{Model, ModelExplorer};
/// use placet::{Result, run::Budget};
/// use std::ops::ControlFlow;
///
/// /// Two dice, each of which can be turned to its next face.
/// struct Dice;
///
/// impl Model for Dice {
///     fn slot_count(&self) -> usize { 2 }
///     fn group_count(&self) -> usize { 2 }
///     fn initial_state(&self) -> Result<Vec<u64>> { Ok(vec![1, 1]) }
///     fn successors(
///         &self,
///         die: usize,
///         state: &[u64],
///         emit: &mut dyn FnMut(&[u64]) -> ControlFlow<()>,
///     ) -> Result<ControlFlow<()>> {
///         let mut next = [state[0], state[1]];
///         next[die] = next[die] % 6 + 1;
///         Ok(emit(&next))
///     }
/// }
///
/// assert_eq!(ModelExplorer::new(&Dice).count(&Budget::new())?.states, 36);
/// # Ok::<(), placet::Error>(())
/// ```
pub trait Model: Sync {
    /// The length of a state.
    fn slot_count(&self) -> usize;

    /// The number of groups of steps.
    fn group_count(&self) -> usize;

    /// The state that runs start from.
    fn initial_state(&self) -> Result<Vec<u64>>;

    /// Calls `emit` with each successor of `state` by a step of `group`. If `emit` breaks, so does
    /// this call, at once.
    fn successors(
        &self,
        group: usize,
        state: &[u64],
        emit: &mut dyn FnMut(&[u64]) -> ControlFlow<()>,
    ) -> Result<ControlFlow<()>>;

    /// [`Self::successors`] for each group in order, which `emit` also gets. Override it if that
    /// can be done faster than group by group.
    fn all_successors(
        &self,
        state: &[u64],
        emit: &mut dyn FnMut(usize, &[u64]) -> ControlFlow<()>,
    ) -> Result<ControlFlow<()>> {
        for group in 0..self.group_count() {
            let flow = self.successors(group, state, &mut |next| emit(group, next))?;
            if flow.is_break() {
                return Ok(flow);
            }
        }
        Ok(ControlFlow::Continue(()))
    }

    /// What people call the slot.
    fn slot_name(&self, slot: usize) -> String {
        format!("slot{slot}")
    }

    /// What people call the group.
    fn group_name(&self, group: usize) -> String {
        format!("group{group}")
    }

    /// The slots that decide which steps the group has and what they write, in order. By default, all.
    fn reads(&self, group: usize) -> Vec<usize> {
        let _ = group;
        (0..self.slot_count()).collect()
    }

    /// The slots that a step of the group may change, in order. By default, all. A slot that is
    /// written and not read is overwritten by every step.
    fn writes(&self, group: usize) -> Vec<usize> {
        let _ = group;
        (0..self.slot_count()).collect()
    }
}
