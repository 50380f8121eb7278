//! Which engine gets which question, when, and on which thread.
//!
//! A call puts its properties on a `board`. After a short `opening`, the `schedule` hands out
//! slices of time to `job`s: runs of one engine on one `view`, which is the caller's net or a
//! reduced one. The `team` is the threads that take those slices.

mod board;
mod certify;
mod checker;
mod claims;
mod colour;
mod counting;
mod decline;
mod estimates;
mod fullest;
mod job;
mod lemmas;
mod model_checker;
mod opening;
mod parts;
mod schedule;
mod team;
mod view;

pub use checker::Checker;
pub(crate) use fullest::Fullest;
pub use model_checker::{ModelAnswer, ModelChecker};
