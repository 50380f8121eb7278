//! Prefixes and their SAT questions.

#[path = "../common/mod.rs"]
mod common;

mod cases;
mod pep;
mod random;
