//! Graph transformation systems and their approximation.

mod certificates;
#[path = "../common/command.rs"]
mod command;
mod commands;
#[path = "../common/mod.rs"]
mod common;
mod examples;
mod methods;
mod naive;
mod objects;
mod random;
mod reading;

use placet::rewrite::{Approximator, PetriGraph, Reader, System};
use placet::run::Budget;

fn example(file: &str) -> System {
    Reader::new()
        .read_file(format!("examples/graphs/{file}"), &Budget::new())
        .unwrap()
}

fn unfold(system: &System, depth: usize) -> PetriGraph {
    Approximator::new(system)
        .depth(depth)
        .unfold(&Budget::new())
        .unwrap()
}

/// Nodes, places and transitions.
fn size(graph: &PetriGraph) -> [usize; 3] {
    [
        graph.node_count(),
        graph.net().place_count(),
        graph.net().transition_count(),
    ]
}
