//! Prefixes and their SAT questions.

#[path = "../common/mod.rs"]
mod common;
#[path = "../common/shapes.rs"]
mod shapes;

mod cases;
mod pep;
mod random;
