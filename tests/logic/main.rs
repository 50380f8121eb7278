//! Formulas as text, and the contest's property files.

#[path = "../common/mod.rs"]
mod common;
mod ltl;
mod properties;
mod small_stack;
mod syntax;
