//! Limits, cancellation and progress for calls that can take long.

mod budget;
mod meter;

pub use budget::{Budget, CancelToken, Progress, Stop};
pub(crate) use meter::Meter;
