//! Solvers that know no net: SAT and exact linear programs.

pub(crate) mod chain;
mod sat;
mod simplex;
pub(crate) mod sparse;
mod tableau;

pub(crate) use sat::{FALSE, Literal, Sat, TRUE};
pub(crate) use simplex::{Feasibility, Simplex};
pub(crate) use tableau::{Side, Solved, Tableau, Variable};
