//! Diagnosis and diagnosability.

#[path = "../common/command.rs"]
mod command;
#[path = "../common/mod.rs"]
mod common;

mod cases;
mod naive;
mod random;
