//! Safety of counter machines and unbounded nets, by symbolic backward reachability.
//!
//! [`Coverability`] is the fast engine. [`Search`] runs the textbook algorithms over any provider
//! of [`Sets`], and profiles it. [`Backward`] answers questions about a [`Net`](crate::net::Net).
//!
//! ```
//! use placet::backward::{CounterMachine, Coverability, Safety};
//! use placet::run::Budget;
//!
//! let machine = CounterMachine::parse(
//!     "vars idle busy lock
//!      rules idle >= 1, lock = 0 -> idle' = idle - 1, busy' = busy + 1, lock' = 1;
//!            busy >= 1 -> idle' = idle + 1, busy' = busy - 1, lock' = 0;
//!      init idle >= 1, busy = 0, lock = 0
//!      target busy >= 2",
//! )?;
//! let outcome = Coverability::new(&machine).decide(&Budget::new());
//! assert_eq!(outcome.verdict(), &Safety::Safe);
//! outcome.certificate().unwrap().check(&machine, &Budget::new())?;
//! # Ok::<(), placet::Error>(())
//! ```

mod certificate;
mod certify;
mod fast;
mod files;
mod flow;
mod index;
mod invariants;
mod library;
mod machine;
mod nets;
mod outcome;
mod profile;
mod region;
mod rule;
mod search;
mod sets;
mod spec;
mod threads;
mod tokens;

pub use certificate::{Certificate, Inequality};
pub use fast::Coverability;
pub use library::Example;
pub use machine::{CounterMachine, MachineBuilder};
pub use nets::Backward;
pub use outcome::{Outcome, Safety, Witness};
pub use profile::{Profile, Service, ServiceProfile};
pub use region::{Bound, Region, VariableId};
pub use rule::{Rule, Update};
pub use search::{Algorithm, Search};
pub use sets::{
    Allowance, Antichain, Antichains, SetSize, Sets, SharingTree, SharingTrees, check_conformance,
};
pub use threads::{Schedule, ScheduleStep};

fn overflow() -> crate::Error {
    crate::Error::overflow(format!(
        "a counter would be past {}",
        crate::net::MAX_TOKENS
    ))
}
