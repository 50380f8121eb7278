//! Safety of counter machines and unbounded nets, by symbolic backward reachability.
//!
//! [`Verifier`] is the fast engine. [`Search`] runs the textbook algorithms over any provider
//! of [`Sets`], and profiles it. [`Backward`] answers questions about a [`Net`](crate::net::Net).
//!
//! ```
//! use placet::backward::{CounterMachine, Verifier, Safety};
//! use placet::run::Budget;
//!
//! let machine = CounterMachine::parse(
//!     "vars idle busy lock
//!      rules idle >= 1, lock = 0 -> idle' = idle - 1, busy' = busy + 1, lock' = 1;
//!            busy >= 1 -> idle' = idle + 1, busy' = busy - 1, lock' = 0;
//!      init idle >= 1, busy = 0, lock = 0
//!      target busy >= 2",
//! )?;
//! let report = Verifier::new(&machine).check(&Budget::new());
//! assert_eq!(report.verdict(), &Safety::Safe);
//! report.certificate().unwrap().check(&machine, &Budget::new())?;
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
mod profile;
mod region;
mod report;
mod rule;
mod search;
mod sets;
mod spec;
mod threads;
mod tokens;

pub use certificate::{Certificate, Inequality};
pub use fast::Verifier;
pub use library::Example;
pub use machine::{CounterMachine, MachineBuilder};
pub use nets::Backward;
pub use profile::{Profile, Service, ServiceProfile};
pub use region::{Bound, Region, VariableId};
pub use report::{Safety, SafetyReport, Witness};
pub use rule::{Rule, Update};
pub use search::{Algorithm, Search};
pub use sets::{
    Allowance, Antichain, Antichains, SetSize, Sets, SharingTree, SharingTrees, check_sets,
};
pub use threads::{Schedule, ScheduleStep};

fn overflow() -> crate::Error {
    crate::Error::overflow(format!(
        "a counter would be past {}",
        crate::net::MAX_TOKENS
    ))
}
