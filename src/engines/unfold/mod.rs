//! Unfolding: builds a complete prefix or merged process of a 1-safe net, and puts questions on it
//! to a SAT solver.

mod build;
mod encoding;
mod merged;
mod prefix;
mod process;
mod rules;
mod run;
mod sat;
mod unfolder;

pub use encoding::Arcs;
pub use merged::MergedProcess;
pub use prefix::{ConditionId, EventId, HistoryId, Prefix};
pub(crate) use run::{MERGED, ROW};
pub use sat::Solver;
pub use unfolder::{Order, Unfolder};
