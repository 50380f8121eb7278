//! Solvers that know no net: SAT and exact linear programs.

mod sat;
mod simplex;

pub(crate) use sat::Sat;
pub(crate) use simplex::{Feasibility, Simplex};
