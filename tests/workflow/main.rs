//! Soundness and label replay, against their definitions.

#[path = "../common/mod.rs"]
mod common;
#[path = "../common/shapes.rs"]
mod shapes;

mod replay;
mod soundness;
