//! Linear temporal logic: formulas, their automata, and their value on one run.

mod automaton;
mod formula;
mod hoa;
mod minimise;
mod run;
mod simplify;
mod tableau;
mod terms;

pub use automaton::Automaton;
pub(crate) use automaton::{Atom, Edge, Literal};
pub(crate) use formula::Modality;
pub use formula::{Ltl, LtlView};
pub(crate) use run::Ending;
