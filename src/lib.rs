//! Petri-net analysis.

mod error;
mod expr;
mod id;
mod number;

pub mod backward;
pub mod check;
pub mod diagram;
pub mod explore;
pub mod formats;
pub mod logic;
pub mod net;
pub mod query;
pub mod render;
pub mod rewrite;
pub mod run;
pub mod structure;
pub mod timed;
pub mod unfold;

pub use error::{Error, ErrorKind, Location, Result};
pub use id::{PlaceId, TransitionId};
pub use number::{Count, Fraction};

#[cfg(feature = "capi")]
#[path = "../ffi/mod.rs"]
mod ffi;
