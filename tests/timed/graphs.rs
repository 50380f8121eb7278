use placet::explore::{Graph, GraphKind};
use placet::net::{Aspect, Net};
use placet::run::{Budget, Stop};
use placet::timed::{DecisionGraph, TimedExplorer};
use placet::{ErrorKind, Fraction};
use proptest::prelude::*;

use crate::naive::{State, conflict_sets};
use crate::{common, decisions, example, pn, timed_nets, transition};

fn graph(net: &Net) -> Graph {
    TimedExplorer::new(net)
        .graph(&Budget::new().state_limit(2000))
        .unwrap()
}

#[test]
fn the_examples_have_their_known_sizes() {
    for (name, sizes) in [("protocol", (18, 20, 2)), ("bus", (58, 71, 13))] {
        let graph = graph(&example(name));
        let decisions = DecisionGraph::new(&graph, &Budget::new())
            .unwrap()
            .decision_count();
        assert_eq!((graph.state_count(), graph.edge_count(), decisions), sizes);
        assert_eq!(graph.kind(), GraphKind::Timed);
    }
}

#[test]
fn the_protocol_has_its_known_edges() {
    let net = example("protocol");
    for graph in [
        decisions(&net),
        DecisionGraph::new(&graph(&net), &Budget::new()).unwrap(),
    ] {
        let describe = |edge: placet::timed::DecisionEdge<'_>| {
            let fires: Vec<_> = edge
                .firings()
                .iter()
                .map(|&id| net.transition_name(id))
                .collect();
            let (probability, delay) = (edge.probability().to_decimal(), edge.delay().to_decimal());
            format!(
                "{}>{} {probability} {delay} {}",
                edge.source().index(),
                edge.target().index(),
                fires.join(" ")
            )
        };
        let expected = [
            "0>1 1 1 t2",
            "1>1 0.05 1002 t4 t3 t2",
            "1>2 0.95 120.2 t5 t6",
            "2>1 0.05 881.8 t9 t3 t2",
            "2>1 0.95 122.2 t8 t7 t1 t2",
        ];
        assert_eq!(graph.edges().map(describe).collect::<Vec<_>>(), expected);
        let waiting = graph
            .edge(1)
            .unwrap()
            .token_time(net.find_place("wait_for_ack").unwrap());
        assert_eq!(waiting, Fraction::from(1000));
    }
}

#[test]
fn a_clock_restarts_after_the_briefest_break() {
    let fires = |text: &str| {
        let net = pn(&format!("late: p -> (5, 0, 1) done\n{text}\n<p, ticking>"));
        graph(&net)
            .edges()
            .any(|edge| edge.transition == Some(transition(&net, "late")))
    };
    assert!(!fires("borrow: p, ticking -> (3, 0, 1) p, ticking"));
    assert!(fires("look: ?p, ticking -> (3, 0, 1) ticking"));
}

#[test]
fn constant_indexes_keep_conflicts_apart() {
    let choices = |first: &str, second: &str| {
        let text = format!("var i, a(2)\ns: p -> {first}\nt: q -> {second}\n<p, q>");
        decisions(&pn(&text)).decision_count()
    };
    assert_eq!(choices("do { a[0] := 1 }", "do { a[1] := 1 }"), 0);
    assert_eq!(choices("when a[i] = 0", "when a[0] = 0"), 0);
    assert_eq!(choices("do { a[0] := 1 }", "do { a[0] := 2 }"), 1);
    assert_eq!(choices("do { a[0] := 1 }", "when a[i] = 0"), 1);
    assert_eq!(choices("do { a[i] := 1 }", "when a[0] = 0"), 1);
}

#[test]
fn fields_widen_as_counts_and_values_grow() {
    let net = pn("var x = -1\nt: n -> (1, 1, 1) p(1000000) do { x := x * 3 }\n<n(30)>");
    let graph = graph(&net);
    let last = graph.deadlocks().next().unwrap();
    assert_eq!(
        (graph.marking(last), graph.values(last)),
        (vec![0, 30_000_000], vec![-(3i64.pow(30))])
    );
}

#[test]
fn equal_firings_count_exactly_when_times_fill_the_word() {
    let net = pn("t: p -> (0, 2305843009213693951, 1) q\nu: r -> (0, 1, 1)\n<p(9), r>");
    let graph = graph(&net);
    assert_eq!(
        (
            graph.state_count(),
            graph.marking(graph.deadlocks().next().unwrap())
        ),
        (13, vec![0, 9, 0])
    );
    let error = TimedExplorer::new(&pn("t: -> (0, 1000000000000 min, 1)\nu: -> (0, 1 ns, 1)"))
        .graph(&Budget::new());
    assert!(error.unwrap_err().message().starts_with("transition `t`"));
}

#[test]
fn endless_growth_stops_at_the_budget_and_is_named() {
    for (text, named) in [
        ("source: -> (0, 1, 1) p", "transition `source` has"),
        ("t: go -> (0, 1, 1) go, pile\n<go>", "place `pile` holds"),
        (
            "var n\nt: go -> (0, 1, 1) go do { n := n + 1 }\n<go>",
            "variable `n` has reached",
        ),
    ] {
        let explorer = TimedExplorer::new(&pn(text));
        for (budget, stop) in [
            (Budget::new().state_limit(500), Stop::States),
            (Budget::new().memory_limit(200_000), Stop::Memory),
        ] {
            let graph = explorer.graph(&budget).unwrap();
            assert_eq!(graph.stop(), Some(stop));
            assert!(graph.growth_hint().unwrap().contains(named));
            assert!(DecisionGraph::new(&graph, &Budget::new()).is_err());
            let error = explorer.decision_graph(&budget).unwrap_err();
            assert!(
                error.kind() == ErrorKind::Stopped(stop) && error.message().contains(named),
                "{error}"
            );
        }
    }
}

#[test]
fn a_failing_action_or_guard_names_its_transition_and_carries_the_trace() {
    for (clause, cause) in [
        (
            "do { a[0] := 1 / (2 - n) }",
            "action of transition `bad` failed: division by zero",
        ),
        ("do { a[n] := 1 }", "index 2 is out of range for `a`"),
        ("do { n := n * 9223372036854775807 }", "overflow"),
        ("do { while true { } }", "rounds"),
    ] {
        let net = pn(&format!(
            "var n, a(2)\nup: p -> (1, 0, 1) q do {{ n := n + 1 }}\nbad: q(2) -> {clause}\n<p(2)>"
        ));
        let (explorer, budget) = (TimedExplorer::new(&net), Budget::new());
        let simulated = placet::timed::Simulator::new(&net).run(&budget).err();
        for error in [
            explorer.graph(&budget).err(),
            explorer.decision_graph(&budget).err(),
            explorer.interpreted_graph(&budget).err(),
            simulated,
        ] {
            let error = error.unwrap();
            assert!(error.message().contains(cause), "{error}");
            assert_eq!(error.trace(), Some(&[transition(&net, "up"); 2][..]));
        }
    }
    let error = TimedExplorer::new(&pn("var n\nbad: -> when 1 / n"))
        .graph(&Budget::new())
        .unwrap_err();
    assert!(error.message().contains("guard of transition `bad`"));
}

proptest! {
    #![proptest_config(common::seeded(400))]

    #[test]
    fn the_timed_graph_follows_the_naive_rules(net in timed_nets(), reloaded: bool) {
        let graph = TimedExplorer::new(&net).graph(&Budget::new().state_limit(80)).unwrap();
        let mut saved = Vec::new();
        graph.write_to(&mut saved, &Budget::new()).unwrap();
        let graph = if reloaded { Graph::read_from(&saved[..], &Budget::new()).unwrap() } else { graph };
        let states: Vec<_> = graph.states().map(|state| State::of(&graph, state)).collect();
        let sets = conflict_sets(&net);
        prop_assert_eq!(&states[0], &State::initial(&net));
        for state in graph.states().filter(|&state| graph.is_expanded(state)) {
            prop_assert!(!states[..state.index()].contains(&states[state.index()]));
            let found = graph.successors(state).map(|edge| {
                let (delay, probability) = (graph.delay(edge).unwrap().to_f64(), graph.probability(edge).unwrap().to_f64());
                (edge.transition, delay, probability, states[edge.target.index()].clone())
            });
            prop_assert_eq!(found.collect::<Vec<_>>(), states[state.index()].edges(&net, &sets));
        }
    }

    #[test]
    fn the_interpreted_graph_follows_the_plain_rule(net in timed_nets()) {
        let graph = TimedExplorer::new(&net).interpreted_graph(&Budget::new().state_limit(200)).unwrap();
        for state in graph.states().filter(|&state| graph.is_expanded(state)) {
            let fire = |id| {
                let (mut marking, mut values) = (graph.marking(state), graph.values(state));
                net.fire_with(id, &mut marking, &mut values).ok().map(|()| (Some(id), marking, values))
            };
            let found = graph.successors(state).map(|edge| (edge.transition, graph.marking(edge.target), graph.values(edge.target)));
            prop_assert_eq!(found.collect::<Vec<_>>(), net.transitions().filter_map(fire).collect::<Vec<_>>());
        }
        let plain = net.without(&[Aspect::Guards]);
        if let Some(naive) = common::Naive::explore(&plain, 200) {
            let graph = TimedExplorer::new(&plain).interpreted_graph(&Budget::new()).unwrap();
            prop_assert_eq!((graph.state_count(), graph.edge_count()), (naive.markings.len(), naive.edges()));
        }
    }
}
