//! The next-state interface: a model as a function from a state to its successors.

mod conditions;
mod contract;
mod net_model;
mod path;

pub(crate) use contract::{Dependencies, broken, changed, has_step, initial_state, wrong_shape};
pub use net_model::NetModel;
pub use path::ModelPath;

use std::ops::ControlFlow;

use crate::Result;

/// A model whose states are vectors of one length, and whose steps are sorted into groups.
///
/// [`NetModel`] gives a net to another model checker this way, and [`ModelExplorer`](crate::explore::ModelExplorer) searches any
/// model that implements it. Each method must give the same result whenever it is called with the
/// same arguments; [`check_model`](crate::explore::check_model) tests that, and the dependencies.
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

    /// The number of labels: conditions on a state, which formulas can name. By default, none.
    fn label_count(&self) -> usize {
        0
    }

    /// What people and formulas call the label.
    fn label_name(&self, label: usize) -> String {
        format!("label{label}")
    }

    /// Whether the label holds in `state`.
    fn label(&self, label: usize, state: &[u64]) -> Result<bool> {
        let _ = state;
        Err(crate::Error::invalid(format!("there is no label {label}")))
    }

    /// The slots that decide whether the label holds, in order. By default, all.
    fn label_reads(&self, label: usize) -> Vec<usize> {
        let _ = label;
        (0..self.slot_count()).collect()
    }

    /// Labels that all hold wherever the group has a step. They let stubborn sets see why a group is
    /// disabled, and so leave out more. By default, none.
    fn guards(&self, group: usize) -> Vec<usize> {
        let _ = group;
        Vec::new()
    }
}
