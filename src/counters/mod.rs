//! Counter machines and thread programs, and their safety by backward reachability.

mod certificate;
mod certify;
mod fast;
mod files;
mod flow;
mod index;
mod invariants;
mod library;
mod machine;
mod profile;
mod region;
mod report;
mod rule;
mod search;
mod sets;
mod spec;
mod threads;
mod tokens;
mod weights;

pub use certificate::{Certificate, Inequality};
pub(crate) use fast::Verification;
pub use fast::Verifier;
pub use library::Example;
pub use machine::{CounterMachine, MachineBuilder};
pub use profile::{Profile, Service, ServiceProfile};
pub use region::{Bound, Region, VariableId};
pub(crate) use region::{SumRange, gather};
pub use report::{Minimality, Safety, SafetyReport, Witness};
pub use rule::{Rule, Update};
pub use search::{Algorithm, Search};
pub use sets::{
    Allowance, Antichain, Antichains, SetSize, Sets, SharingTree, SharingTrees, check_sets,
};
pub use threads::{Schedule, ScheduleStep, Violation};
pub(crate) use tokens::{Tokens, written};

fn overflow() -> crate::Error {
    crate::Error::overflow(format!(
        "a counter would be past {}",
        crate::net::MAX_TOKENS
    ))
}
