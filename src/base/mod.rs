//! What every other folder builds on: errors, ids, numbers, budgets and expressions.

mod account;
mod budget;
mod components;
mod error;
pub(crate) mod expr;
pub(crate) mod id;
pub(crate) mod lexer;
mod lists;
mod maps;
pub(crate) mod marking_trees;
mod markings;
mod meter;
mod number;
mod room;
pub(crate) mod stack;
mod table;
pub(crate) mod team;

pub use budget::{Budget, CancelToken, Progress, Stop};
pub(crate) use components::Partition;
pub use error::{Error, ErrorKind, Location, Result};
pub(crate) use lists::Lists;
pub(crate) use maps::Maps;
pub(crate) use markings::{Marked, Markings};
pub(crate) use meter::{Meter, SliceTimes};
pub use number::{Count, Fraction};
pub(crate) use table::Table;
