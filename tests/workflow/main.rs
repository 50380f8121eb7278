//! Soundness and label replay, against their definitions.

#[path = "../common/mod.rs"]
mod common;

mod replay;
mod soundness;
