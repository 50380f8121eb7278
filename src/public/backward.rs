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

pub use crate::counters::{
    Algorithm, Allowance, Antichain, Antichains, Bound, Certificate, CounterMachine, Example,
    Inequality, MachineBuilder, Minimality, Profile, Region, Rule, Safety, SafetyReport, Schedule,
    ScheduleStep, Search, Service, ServiceProfile, SetSize, Sets, SharingTree, SharingTrees,
    Update, VariableId, Verifier, Violation, Witness, check_sets,
};
pub use crate::engines::backward::Backward;
