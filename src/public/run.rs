//! Limits, cancellation and progress for calls that can take long.

pub use crate::base::{Budget, CancelToken, Progress, Stop};
