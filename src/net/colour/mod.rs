//! Coloured nets: their model, their unfolding, and the token game on them.
//!
//! Outside this folder a coloured net is a [`Net`], in one of two forms. Folded, it has a node for
//! each coloured node and [`Aspect::Colours`](super::Aspect::Colours). Unfolded, it is a plain net
//! that knows its [`Origin`].

mod assemble;
mod binder;
mod evaluate;
mod game;
mod guard;
mod idle;
mod merge;
mod model;
mod names;
mod origin;
mod plan;
mod relation;
mod size;
mod skeleton;
mod sort;
mod symmetry;
mod term;
mod unfolder;
mod witness;

use std::sync::Arc;

pub(crate) use game::Game;
use merge::Merging;
pub use model::ColouredNet;
pub(crate) use model::{Inscription, Instance, Model, Place, Transition};
pub use origin::Origin;
pub use size::UnfoldedSize;
pub(crate) use skeleton::Fidelity;
pub(crate) use sort::{Column, Members, Sort};
pub(crate) use term::{Bag, Operation, Order, Staircase, Turn, Value};
pub use unfolder::ColourUnfolder;
pub(crate) use witness::ColouredRun;

use super::Net;
use crate::Result;
use crate::base::{Meter, Stop, stack};

/// The deepest term, once chains of one operator are flattened.
pub(crate) const MAX_DEPTH: usize = 200;
/// The most columns in a sort, and in a binding.
pub(crate) const MAX_COLUMNS: usize = 256;

/// Runs `job` with the stack that the deepest term and the longest plan need, which spares each
/// level of their recursions a check.
pub(crate) fn with_stack<T>(job: impl FnOnce() -> Result<T>) -> Result<T> {
    stack::with_room(
        if cfg!(debug_assertions) {
            3 << 20
        } else {
            1 << 19
        },
        job,
    )
}

/// How many more nodes or colours the budget allows, and the stop that follows.
#[derive(Clone, Copy)]
struct Room(u64, Stop);

impl Room {
    /// As many as have ids.
    const AMPLE: Self = Self(u32::MAX as u64 - 1, Stop::Memory);

    fn for_nodes(bytes_each: usize, meter: &Meter) -> Self {
        let fitting = Self::AMPLE.0.min(meter.memory_left() / bytes_each as u64);
        match meter.state_limit() {
            limit if limit < fitting => Self(limit, Stop::States),
            _ => Self(fitting, Stop::Memory),
        }
    }

    #[inline]
    fn admit(self, count: u64) -> Result<(), Stop> {
        if count > self.0 { Err(self.1) } else { Ok(()) }
    }
}

/// What a net knows of colours.
#[derive(Clone, Debug, Default)]
pub(super) enum Colouring {
    #[default]
    None,
    Folded(Arc<(ColouredNet, Fidelity)>),
    Unfolded(Arc<Origin>),
}

/// An unfolded net equals the plain net with its nodes and arcs.
impl PartialEq for Colouring {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Folded(one), Self::Folded(other)) => Arc::ptr_eq(&one.0.model, &other.0.model),
            _ => !matches!(self, Self::Folded(_)) && !matches!(other, Self::Folded(_)),
        }
    }
}

impl Eq for Colouring {}

impl Net {
    fn with_colouring(mut self, colouring: Colouring) -> Self {
        Arc::make_mut(&mut self.structure).parts.colouring = colouring;
        self
    }

    pub(crate) fn as_folded(&self) -> Option<&(ColouredNet, Fidelity)> {
        match &self.structure.parts.colouring {
            Colouring::Folded(folded) => Some(folded),
            _ => None,
        }
    }

    /// The coloured net, if this is its folded form: see
    /// [`Reader::folded`](crate::formats::Reader::folded).
    pub fn coloured(&self) -> Option<&ColouredNet> {
        self.as_folded().map(|(coloured, _)| coloured)
    }

    /// What the nodes stand for, if this is the unfolding of a coloured net.
    pub fn origin(&self) -> Option<&Origin> {
        match &self.structure.parts.colouring {
            Colouring::Unfolded(origin) => Some(origin),
            _ => None,
        }
    }
}
