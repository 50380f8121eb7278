//! Graph transformation systems, verified by approximated unfolding.
//!
//! A [`System`] rewrites hypergraphs, so its structure can change and grow without end. An
//! [`Approximator`] folds all its runs into a finite [`PetriGraph`], whose net then proves bounds
//! and the absence of error patterns. A backward search over patterns proves what no Petri graph
//! can, and both leave a [`Certificate`].
//!
//! ```
//! use placet::rewrite::{Approximator, Finding, System};
//! use placet::run::Budget;
//!
//! let system: System = "
//!     initial Secret(a) Tail(a)
//!     Grow Tail(x) -> Link(x,y) Public(y) Tail(y)
//!     error leak Secret(x) Public(x)
//! ".parse()?;
//! let report = Approximator::new(&system).check(system.patterns(), &Budget::new())?;
//! assert_eq!(report.findings(), [Finding::Absent]);
//! # Ok::<(), placet::Error>(())
//! ```

mod approximator;
mod bounds;
mod certificate;
mod derivation;
mod gxl;
mod hypergraph;
mod inquiry;
mod matching;
mod petri_graph;
mod read;
mod report;
mod search;
mod skeleton;
mod system;
mod unfolding;

pub use approximator::{Approximator, Method};
pub use bounds::Bounds;
pub use certificate::Certificate;
pub use derivation::{Derivation, Step};
pub use hypergraph::{Hyperedge, Hypergraph};
pub use petri_graph::PetriGraph;
pub use read::Reader;
pub use report::{Finding, ProofKind, Report};
pub use system::{Rule, RuleId, System, SystemBuilder};
