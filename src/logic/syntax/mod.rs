//! Formulas as text.

mod atoms;
mod cursor;
mod linear;
mod names;
mod parser;
mod printer;
mod term;
mod variables;

pub(crate) use cursor::Cursor;
pub(crate) use names::Names;
pub(crate) use term::{Linear, Relation};
