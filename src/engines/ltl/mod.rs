//! LTL under fairness: looking for a fair run that the automaton of the counterexamples accepts.

mod fragment;
mod markings;
mod packing;
mod product;
mod search;
mod system;
mod tracker;

pub(crate) use search::{CycleSearch, Outcome};
pub(crate) use system::{Dues, Lasso, Step, System};
