//! Soundness and label replay, against their definitions.

#[path = "../common/mod.rs"]
mod common;
#[path = "../common/shapes.rs"]
#[allow(dead_code, unreachable_pub)]
mod shapes;

mod replay;
mod soundness;
