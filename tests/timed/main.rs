//! Timed graphs, decision graphs, performance, simulation and their pictures.

#[cfg(feature = "cli")]
mod command;
#[path = "../common/mod.rs"]
mod common;
mod graphs;
mod large;
mod naive;
mod performance;
mod pictures;
#[path = "../common/shapes.rs"]
mod shapes;
mod simulation;

use placet::formats::{Format, Reader};
use placet::net::Net;
use placet::run::Budget;
use placet::timed::{Analyser, DecisionGraph, Performance, Precision, TimedExplorer};
use placet::{Fraction, TransitionId};
use proptest::prelude::*;

fn pn(text: &str) -> Net {
    Reader::new()
        .format(Format::Pnut)
        .read_bytes(text.as_bytes(), &Budget::new())
        .unwrap()
}

fn example(name: &str) -> Net {
    Reader::new()
        .read_file(format!("examples/nets/{name}.pn"), &Budget::new())
        .unwrap()
}

fn transition(net: &Net, name: &str) -> TransitionId {
    net.find_transition(name).unwrap()
}

fn decisions(net: &Net) -> DecisionGraph {
    TimedExplorer::new(net)
        .decision_graph(&Budget::new())
        .unwrap()
}

fn solve(graph: &DecisionGraph, precision: Precision) -> Performance {
    Analyser::new(graph)
        .precision(precision)
        .solve(&Budget::new())
        .unwrap()
}

/// Every long-run measure that does not depend on how edges are numbered.
fn all_measures(
    net: &Net,
    performance: &Performance,
) -> placet::Result<Vec<placet::timed::Measure>> {
    let busy = net
        .transitions()
        .flat_map(|id| [performance.throughput(id), performance.utilisation(id)]);
    busy.chain(net.places().map(|id| performance.mean_tokens(id)))
        .map(|measure| measure.cloned())
        .collect()
}

/// Nets with every kind of arc, times in halves of a millisecond, and a shared variable `x`.
fn timed_nets() -> impl Strategy<Value = Net> {
    let triple = (
        prop_oneof![3 => Just(0), 1 => 1..5i64],
        0..6i64,
        0..4i64,
        0..12u8,
    );
    (common::any_nets(), prop::collection::vec(triple, 9)).prop_map(|(net, triples)| {
        let mut builder = net.to_builder();
        builder.variable("x", 0);
        let halves = |count| Fraction::new(count, 2).unwrap();
        for (id, (enabling, firing, frequency, data)) in net.transitions().zip(triples) {
            builder
                .enabling_time(id, halves(enabling))
                .firing_time(id, halves(firing))
                .frequency(id, frequency);
            if data % 6 == 0 {
                builder.guard(id, "x != 1");
            }
            if data < 2 {
                builder.action(id, "x := (x + 1) % 3");
            }
        }
        builder.build().unwrap()
    })
}
