//! Explicit state spaces: counting, visiting and keeping every reachable marking.

pub use crate::engines::coverability::Coverability;
pub use crate::engines::explicit::{
    Encoding, Explorer, ModelExplorer, ModelState, Order, Scheme, State, check_encoding,
    check_model,
};
pub use crate::engines::guided::GuidedSearch;
pub use crate::engines::walks::Walker;
pub use crate::graph::{Components, Edge, Firings, Graph, GraphKind, StateId};
pub use crate::logic::{
    pump::Pump,
    summary::{Outcome, Summary},
};
pub use crate::net::next_state::{Model, ModelPath, NetModel};
