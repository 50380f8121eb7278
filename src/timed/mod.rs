//! Timed and stochastic nets: their graphs and chains, exact performance, and simulation.
//!
//! For fixed times, [`TimedExplorer`] builds the timed graph or the decision graph, and [`Analyser`]
//! solves the latter. [`MarkovAnalyser`] solves a net with rates. [`Simulator`] follows random runs
//! of any net. All times are in milliseconds. `docs/timed.md` and `docs/stochastic.md` give the rules.

mod chain;
mod conflict;
mod decision;
mod graph;
mod growth;
mod markov;
mod measure;
mod model;
mod packed;
mod performance;
mod rules;
mod simulate;
mod sparse;
mod stepper;

pub use decision::{DecisionEdge, DecisionGraph, DecisionId};
pub use graph::TimedExplorer;
pub use markov::{MarkovAnalyser, MarkovMeasures};
pub use measure::Measure;
pub use performance::{Analyser, DeadState, Performance, Precision};
pub use simulate::{
    Ending, Estimate, Event, EventKind, Recording, Simulation, Simulator, Statistics, TraceFormat,
};
