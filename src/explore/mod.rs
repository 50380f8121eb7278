//! Explicit state spaces: counting, visiting and keeping every reachable marking.

mod graph;

pub(crate) use graph::{Details, GraphBuilder, StateRows};
pub use graph::{Edge, Firings, Graph, GraphKind, StateId};
