//! What a net's structure tells without exploring it.

mod simplex;

pub(crate) use simplex::{Feasibility, Simplex};
