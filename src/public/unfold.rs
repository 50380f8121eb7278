//! Complete prefixes and merged processes of a 1-safe net with read arcs, and SAT questions on them.
//!
//! ```
//! use placet::logic::{Property, Verdict};
//! use placet::net::NetBuilder;
//! use placet::run::Budget;
//! use placet::unfold::Unfolder;
//!
//! let mut builder = NetBuilder::new();
//! let flag = builder.place("flag", 1);
//! for reader in 0..20 {
//!     let waiting = builder.place(&format!("waiting{reader}"), 1);
//!     let look = builder.transition(&format!("look{reader}"));
//!     builder.input(waiting, look, 1).read(flag, look, 1);
//! }
//! let net = builder.build()?;
//!
//! let prefix = Unfolder::new(&net).unfold(&Budget::new())?;
//! assert_eq!(prefix.events().len(), 20); // for a million markings
//! let answers = prefix.solver().check(&[Property::deadlock()], &Budget::new());
//! assert_eq!(answers[0].verdict(), &Verdict::True);
//! # Ok::<(), placet::Error>(())
//! ```

pub use crate::engines::unfold::{
    Arcs, ConditionId, EventId, HistoryId, MergedProcess, Order, Prefix, Solver, Unfolder,
};
