//! Prefixes and their SAT questions.

#[path = "../common/command.rs"]
mod command;
#[path = "../common/mod.rs"]
mod common;
#[path = "../common/shapes.rs"]
mod shapes;

mod cases;
mod merged;
mod pep;
mod random;
