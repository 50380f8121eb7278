//! What follows from a net's arcs alone.

mod analysis;
mod bounds;
mod equation;
mod farkas;
mod firable;
mod flows;
mod implied;
mod reduce;
mod sat;
mod simplex;
mod siphons;

pub use analysis::{Invariant, Structure};
pub(crate) use bounds::{PlaceBounds, semiflow_supports};
pub use equation::StateEquation;
pub(crate) use implied::{MODULUS, implied_places};
pub use reduce::Reduction;
pub(crate) use simplex::{Feasibility, Simplex};
