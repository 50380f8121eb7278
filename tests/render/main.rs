//! The printer and the pictures.

#[path = "../common/mod.rs"]
mod common;
mod graphs;
mod nets;
mod page;
