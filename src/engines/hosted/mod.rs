//! The engines for models that are known by their next-state function: nets with variables, and
//! hosts' own models.
//!
//! Both kinds are a [`Subject`], and every method serves both. A net's steps are compiled to work on
//! packed states, and a host is asked for its steps.

mod compiled;
mod cycles;
mod kept;
mod listing;
mod memo;
mod packing;
mod reduced;
mod rows;
mod space;
mod steps;
mod stubborn;
mod subject;

pub(crate) use listing::bound_answer;
pub(crate) use packing::{Outgrown, Packing};
pub(crate) use rows::{TWINS, Twin};
pub(crate) use subject::{Failure, Finding, Findings, Method, Subject};
