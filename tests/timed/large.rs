//! Timed nets with thousands of nodes, whose states are kept sparsely.

use std::time::Duration;

use placet::explore::Graph;
use placet::run::{Budget, Stop};
use placet::timed::{DecisionGraph, Precision, Simulator, TimedExplorer};
use placet::{ErrorKind, Fraction};
use proptest::prelude::*;

use crate::shapes::{padded, shape};
use crate::{all_measures, common, decisions, pn, solve, timed_nets, transition};

fn assert_alike(small: &Graph, large: &Graph) {
    let edge = |graph: &Graph, edge| (edge, graph.delay(edge), graph.probability(edge));
    let edges = |graph: &Graph| Vec::from_iter(graph.edges().map(|each| edge(graph, each)));
    assert_eq!(edges(small), edges(large));
    for state in small.states() {
        let content = |graph: &Graph| {
            let marked = Vec::from_iter(graph.marked_places(state));
            (
                marked,
                graph.values(state),
                graph.clocks(state),
                graph.firings(state),
            )
        };
        assert_eq!(content(small), content(large));
    }
}

proptest! {
    #![proptest_config(common::seeded(150))]

    #[test]
    fn idle_places_change_no_timed_graph(net in timed_nets()) {
        let (large, budget) = (padded(&net), Budget::new().state_limit(60));
        let [small_graph, large_graph] = [&net, &large].map(|net| TimedExplorer::new(net).graph(&budget).unwrap());
        assert_alike(&small_graph, &large_graph);
        let interpreted = |net| TimedExplorer::new(net).interpreted_graph(&budget).unwrap();
        assert_alike(&interpreted(&net), &interpreted(&large));
        if small_graph.is_complete() {
            let measures = |net_with_idle| all_measures(&net, &solve(&decisions(net_with_idle), Precision::Exact)).ok();
            prop_assert_eq!(measures(&net), measures(&large));
        }
    }
}

#[test]
fn plain_shapes_take_memory_in_proportion() {
    // Packed states would take over 20 MB on each.
    let budget = Budget::new().memory_limit(14 << 20);
    for (name, states) in [
        ("ring", 8000),
        ("fork", 4006),
        ("choice", 12_002),
        ("race", 12_001),
    ] {
        let graph = TimedExplorer::new(&pn(&shape(name, 4000)))
            .graph(&budget)
            .unwrap();
        assert_eq!(
            (graph.stop(), graph.state_count()),
            (None, states),
            "{name}"
        );
        let decisions = DecisionGraph::new(&graph, &budget).unwrap();
        if name == "race" {
            let last = graph.successors(graph.initial()).last().unwrap();
            assert_eq!(graph.probability(last), Fraction::new(1, 4000));
            assert_eq!(crate::decisions(graph.net()).edge_count(), 4000);
            let rate = solve(&decisions, Precision::Exact);
            let rate = rate.throughput(transition(graph.net(), "u7")).unwrap();
            assert_eq!(rate.to_string(), "1/12000");
        }
    }
}

#[test]
fn a_simulation_of_a_wide_race_keeps_its_limits() {
    let simulator = Simulator::new(&pn(&shape("race", 5000)));
    let confined = simulator.run(&Budget::new().memory_limit(1 << 20));
    assert_eq!(
        confined.unwrap_err().kind(),
        ErrorKind::Stopped(Stop::Memory)
    );
    match simulator.run(&Budget::new().time_limit(Duration::from_millis(300))) {
        Ok(statistics) => assert_eq!(statistics.stop(), Some(Stop::Time)),
        Err(error) => assert_eq!(error.kind(), ErrorKind::Stopped(Stop::Time)),
    }
}

#[test]
fn many_firings_that_end_together_enable_what_they_should() {
    let net = pn("t: p -> (0, 1, 1) q, r\nu: q(40), r(40) -> (2, 1, 1) done\n<p(40)>");
    let ended = Simulator::new(&net).run(&Budget::new()).unwrap();
    assert_eq!((ended.firings(), ended.duration().mean), (41, 4.0));
}
