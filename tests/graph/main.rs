//! What is computed on a kept graph, against naive methods.

#[path = "../common/command.rs"]
mod command;
mod commands;
#[path = "../common/mod.rs"]
mod common;
mod components;
mod coverability;
mod ctl;
mod files;
#[path = "../common/growth.rs"]
mod growth;
mod large;
mod query;
#[path = "../common/shapes.rs"]
mod shapes;

use placet::explore::{Explorer, Graph};
use placet::formats::Reader;
use placet::logic::{Answer, Formula, Property};
use placet::net::Net;
use placet::run::Budget;

/// The graph of at most `states` states.
fn graph_of(net: &Net, states: u64) -> Graph {
    let explorer = Explorer::new(net).assume_bounded(true);
    explorer
        .graph(&Budget::new().state_limit(states))
        .unwrap()
        .0
}

fn example(name: &str) -> Net {
    Reader::new()
        .read_file(format!("examples/nets/{name}.pn"), &Budget::new())
        .unwrap()
}

fn philosophers(n: i64) -> Graph {
    let net = Reader::new()
        .define("n", n)
        .read_file("examples/nets/philosophers.pn", &Budget::new());
    graph_of(&net.unwrap(), u64::MAX)
}

fn answer(graph: &Graph, property: Property) -> Answer {
    graph.check(&[property], &Budget::new()).remove(0)
}

fn answer_to(graph: &Graph, formula: &str) -> Answer {
    answer(
        graph,
        Property::holds(Formula::parse(formula, graph.net()).unwrap()),
    )
}

/// The witness as names, with `|` before its loop.
fn shown(graph: &Graph, answer: &Answer) -> Option<String> {
    let witness = answer.witness()?;
    let mut names: Vec<&str> = witness.names(graph.net()).collect();
    if let Some(start) = witness.loop_start() {
        names.insert(start, "|");
    }
    Some(names.join(" "))
}
