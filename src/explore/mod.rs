//! Explicit state spaces: counting, visiting and keeping every reachable marking.

mod coverability;
mod graph;

pub use coverability::Coverability;
pub use graph::{Components, Edge, Firings, Graph, GraphKind, StateId};
pub(crate) use graph::{Details, GraphBuilder, Judge, StateRows};
