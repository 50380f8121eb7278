//! What follows from a net's arcs alone.

mod analysis;
pub(crate) mod bounds;
pub(crate) mod farkas;
pub(crate) mod firable;
mod flows;
mod implied;
mod reduce;
pub(crate) mod siphons;

pub use crate::engines::equation::StateEquation;
pub use analysis::{Invariant, Structure};
pub(crate) use bounds::{PlaceBounds, semiflow_supports};
pub(crate) use implied::{MODULUS, implied_places};
pub use reduce::Reduction;
