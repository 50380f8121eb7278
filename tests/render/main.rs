//! The printer and the pictures.

#[path = "../common/command.rs"]
mod command;
mod commands;
#[path = "../common/mod.rs"]
mod common;
mod graphs;
mod nets;
mod page;
