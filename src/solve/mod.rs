//! Solvers that know no net: SAT, exact linear programs, linear systems and Markov chains.

pub(crate) mod chain;
mod inequations;
mod sat;
pub(crate) mod sparse;
mod tableau;

pub(crate) use inequations::{Feasibility, Inequations};
pub(crate) use sat::{FALSE, Ladder, Literal, Sat, TRUE};
pub(crate) use tableau::{Blamed, Side, Solved, Tableau, Variable};
