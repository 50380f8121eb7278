//! The engines that answer questions about a net, one in each folder.

mod alone;
mod interface;
mod table;
#[cfg(feature = "self-test")]
mod toy;

pub(crate) mod backward;
pub(crate) mod coverability;
pub(crate) mod diagram;
pub(crate) mod equation;
pub(crate) mod explicit;
pub(crate) mod guided;
pub(crate) mod hosted;
pub(crate) mod induction;
pub(crate) mod lattice;
pub(crate) mod ltl;
pub(crate) mod tracker;
pub(crate) mod unfold;
pub(crate) mod walks;

pub(crate) use interface::{
    Counting, Estimate, Flow, Headway, Knowledge, Plan, Row, Run, Scope, Sink, Task,
};
pub use table::Engine;
