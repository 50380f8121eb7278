//! Explicit state spaces: counting, visiting and keeping every reachable marking.

mod check;
mod coverability;
mod driver;
mod encoding;
mod explorer;
mod graph;
mod guided;
mod model;
mod predicate;
mod record;
mod search;
mod visit;

pub use coverability::Coverability;
pub use encoding::{Encoding, Scheme, check_encoding};
pub use explorer::{Explorer, Order};
pub use graph::{Components, Edge, Firings, Graph, GraphKind, StateId};
pub(crate) use graph::{Details, GraphBuilder, Judge, Partition, StateRows};
pub use guided::{GuidedSearch, Walker};
pub use model::{Model, ModelExplorer, ModelPath, ModelState, NetModel, check_model};
pub use visit::State;

pub use crate::logic::{
    pump::Pump,
    summary::{Outcome, Summary},
};
