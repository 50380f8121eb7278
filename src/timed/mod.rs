//! Timed nets: the timed graph, the decision graph, exact performance, and simulation.
//!
//! [`TimedExplorer`] builds either graph, [`Analyser`] solves the decision graph, and
//! [`Simulator`] follows random runs. All times are in milliseconds. `docs/timed.md` gives the
//! rules.

mod chain;
mod conflict;
mod decision;
mod graph;
mod growth;
mod model;
mod packed;
mod performance;
mod rules;
mod simulate;
mod sparse;
mod stepper;

pub use decision::{DecisionEdge, DecisionGraph, DecisionId};
pub use graph::TimedExplorer;
pub use performance::{Analyser, DeadState, Measure, Performance, Precision};
pub use simulate::{
    Ending, Estimate, Event, EventKind, Recording, Simulation, Simulator, Statistics, TraceFormat,
};
