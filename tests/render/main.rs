//! The printer and the pictures.

#[path = "../common/mod.rs"]
mod common;
mod nets;
mod page;
