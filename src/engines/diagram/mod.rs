//! Decision diagrams: saturation builds the reachable markings, and questions are asked of the set.

mod answers;
mod backward;
mod cache;
mod census;
mod check;
mod context;
mod export;
mod fair;
mod forest;
mod layers;
mod layout;
mod learned;
mod live;
mod local;
mod order;
mod pages;
mod predicate;
mod race;
mod relation;
mod run;
mod saturation;
mod sets;
mod sieve;
mod skeleton;
mod space;
mod symbolic;
mod witness;

pub(crate) use export::Reachable;
pub(crate) use learned::LearnedDiagram;
pub(crate) use run::ROW;
pub use symbolic::Symbolic;
