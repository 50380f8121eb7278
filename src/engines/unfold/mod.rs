//! Unfolding: builds a complete prefix of a 1-safe net, and puts questions on it to a SAT solver.

mod build;
mod encoding;
mod prefix;
mod rules;
mod run;
mod sat;
mod unfolder;

pub use encoding::Arcs;
pub use prefix::{ConditionId, EventId, HistoryId, Prefix};
pub(crate) use run::ROW;
pub use sat::Solver;
pub use unfolder::{Order, Unfolder};
