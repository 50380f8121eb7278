//! What follows from a net's arcs alone.

mod bounds;
mod farkas;
mod implied;
mod simplex;

pub(crate) use bounds::{PlaceBounds, semiflow_supports};
pub(crate) use implied::{MODULUS, implied_places};
pub(crate) use simplex::{Feasibility, Simplex};
