//! Listing the states of any model of the next-state interface, and testing its contract.

mod conformance;
mod explorer;

pub use conformance::check_model;
pub use explorer::{ModelExplorer, ModelState};
