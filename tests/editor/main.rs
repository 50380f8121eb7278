//! Drawings.

#[path = "../common/command.rs"]
mod command;

mod drawings;
