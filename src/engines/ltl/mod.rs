//! LTL under fairness: looking for a fair run that the automaton of the counterexamples accepts.

mod fragment;
mod markings;
mod packing;
mod product;
mod run;
mod search;
mod stubborn;
mod system;
mod walk;

pub(crate) use run::{ROW, WALKS, lasso_within};
pub(crate) use search::{CycleSearch, Outcome};
pub(crate) use system::{Dues, Step, System};
