//! What every other folder builds on: errors, ids, numbers, budgets and expressions.

mod account;
mod budget;
mod error;
pub(crate) mod expr;
pub(crate) mod id;
mod meter;
mod number;

pub use budget::{Budget, CancelToken, Progress, Stop};
pub use error::{Error, ErrorKind, Location, Result};
pub(crate) use meter::{Meter, SliceTimes};
pub use number::{Count, Fraction};
