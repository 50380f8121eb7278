//! Decision diagrams: saturation builds the reachable markings, and questions are asked of the set.

mod backward;
mod cache;
mod check;
mod forest;
mod layers;
mod order;
mod portfolio;
mod predicate;
mod relation;
mod saturation;
mod sets;
mod space;
mod symbolic;
mod witness;

pub use symbolic::Symbolic;
