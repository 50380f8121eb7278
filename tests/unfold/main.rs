//! Prefixes and their SAT questions.

#[path = "../common/mod.rs"]
mod common;
#[path = "../common/shapes.rs"]
#[allow(dead_code, unreachable_pub)]
mod shapes;

mod cases;
mod pep;
mod random;
