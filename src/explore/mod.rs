//! Explicit state spaces: counting, visiting and keeping every reachable marking.

mod graph;

pub(crate) use graph::GraphBuilder;
pub use graph::{Edge, Graph, GraphKind, StateId};
