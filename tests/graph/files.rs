//! Saved graphs, and the Aldebaran format.

use placet::explore::{Coverability, Graph, GraphKind};
use placet::logic::Property;
use placet::net::{Aspect, Fairness};
use placet::run::Budget;
use placet::timed::TimedExplorer;
use placet::{ErrorKind, TransitionId};
use proptest::prelude::*;

use crate::common::{self, any_nets, seeded};
use crate::{answer, example, graph_of, philosophers};

pub(crate) fn saved(graph: &Graph) -> Vec<u8> {
    let mut bytes = Vec::new();
    graph.write_to(&mut bytes, &Budget::new()).unwrap();
    bytes
}

fn assert_same(a: &Graph, b: &Graph) {
    assert_eq!(
        (a.net(), a.kind(), a.stop(), a.state_count()),
        (b.net(), b.kind(), b.stop(), b.state_count())
    );
    assert!(a.edges().eq(b.edges()));
    let of_state = |source: &Graph, state| {
        (
            source.marking(state),
            source.is_expanded(state),
            source.values(state),
            source.clocks(state),
            source.firings(state),
        )
    };
    assert!(
        a.states()
            .all(|state| of_state(a, state) == of_state(b, state))
    );
    assert!(
        a.edges().all(
            |edge| (a.delay(edge), a.probability(edge)) == (b.delay(edge), b.probability(edge))
        )
    );
}

pub(crate) fn reloaded(graph: &Graph) -> Graph {
    let loaded = Graph::read_from(saved(graph).as_slice(), &Budget::new()).unwrap();
    assert_same(graph, &loaded);
    loaded
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn complete_partial_and_coverability_graphs_load_as_saved(net in any_nets()) {
        reloaded(&graph_of(&net, 50));
        if let Ok(graph) = Coverability::new(&net).graph(&Budget::new().state_limit(50)) {
            reloaded(&graph);
        }
    }
}

#[test]
fn times_variables_and_names_are_kept() {
    reloaded(&philosophers(3));
    let mut builder = example("bus").to_builder();
    let (first, place) = (TransitionId::new(0), builder.place("größe \"1\"", 0));
    builder
        .variable("x", -1)
        .array("a", &[1, 2])
        .guard(first, "x < a[1]")
        .action(first, "x := 1 - x");
    builder
        .place_label(place, "size")
        .transition_label(first, "first")
        .silent(first)
        .fairness(first, Fairness::Strong)
        .final_marking(&[(place, 2)]);
    let explorer = TimedExplorer::new(&builder.build().unwrap());
    let budget = Budget::new().state_limit(500);
    reloaded(&explorer.graph(&budget).unwrap());
    reloaded(&explorer.interpreted_graph(&budget).unwrap());
}

#[test]
fn saving_does_not_make_ignored_time_harmless() {
    let loaded = reloaded(&graph_of(&example("bus"), 1000));
    assert_eq!(
        answer(&loaded, Property::deadlock()).verdict().to_bool(),
        None
    );
    let untimed = reloaded(&loaded.without(&[Aspect::Time]));
    assert_eq!(untimed.net().dropped(), [Aspect::Time]);
    assert_eq!(
        answer(&untimed, Property::deadlock()).verdict().to_bool(),
        Some(false)
    );
}

#[test]
fn a_file_of_the_first_version_still_opens() {
    let graph = Graph::read_file("tests/graph/protocol-v1.graph", &Budget::new()).unwrap();
    assert_eq!(
        (graph.kind(), graph.state_count(), graph.edge_count()),
        (GraphKind::Timed, 18, 20)
    );
    let longest = graph.edges().filter_map(|edge| graph.delay(edge)).max();
    assert_eq!(longest.unwrap().to_string(), "8933/10");
    assert_eq!(
        graph.marking(graph.initial()),
        graph.net().initial_marking()
    );
}

#[test]
fn truncated_damaged_and_newer_files_are_refused() {
    let bytes = saved(&graph_of(&common::net("p=2; t: p -> q"), 10));
    let load =
        |bytes: &[u8]| Graph::read_from(bytes, &Budget::new().memory_limit(1 << 20)).unwrap_err();
    for at in 0..bytes.len() {
        assert!(load(&bytes[..at]).message().contains("truncated"));
        let mut damaged = bytes.clone();
        damaged[at] ^= 0x41;
        assert!(matches!(
            load(&damaged).kind(),
            ErrorKind::Syntax | ErrorKind::Unsupported
        ));
    }
    let mut newer = bytes.clone();
    newer["placet graph\n".len()] = 4;
    assert!(load(&newer).message().contains("version 4"));
    assert!(Graph::is_saved(&bytes[..20]) && !Graph::is_saved(b"place p"));
}

#[test]
fn aldebaran_labels_stay_text() {
    let graph = graph_of(&common::net("p=1; say\"hi\": p -> q; i: q -> p"), 10);
    let mut text = Vec::new();
    graph.write_aut(&mut text, &Budget::new()).unwrap();
    assert_eq!(
        String::from_utf8(text).unwrap(),
        "des (0, 2, 2)\n(0, \"say%22hi%22\", 1)\n(1, \"%69\", 0)\n"
    );
}

#[test]
fn a_partial_graph_is_not_written_as_if_it_were_whole() {
    let (graph, mut text) = (graph_of(&example("philosophers"), 5), Vec::new());
    let refusal = graph.write_aut(&mut text, &Budget::new()).unwrap_err();
    assert_eq!(
        refusal.kind(),
        ErrorKind::Stopped(placet::run::Stop::States)
    );
    assert!(text.is_empty());
}

#[test]
fn files_of_the_second_version_still_open() {
    let open = |name| Graph::read_file(format!("tests/graph/{name}"), &Budget::new()).unwrap();
    let fair = open("fair-v2.graph");
    assert_eq!(fair.net().fairness(TransitionId::new(1)), Fairness::Weak);
    assert_eq!(fair.net().dropped(), [Aspect::Time]);
    assert_eq!(fair.marking(fair.states().last().unwrap()), [0, 2]);
    let shared = open("shared-v2.graph.gz");
    let end = shared.net().find_place("p2").unwrap();
    let last = shared.deadlocks().next().unwrap();
    assert_eq!(shared.kind(), GraphKind::Timed);
    assert_eq!(Vec::from_iter(shared.marked_places(last)), [(end, 3)]);
}

#[test]
fn every_kind_of_graph_of_the_first_version_still_opens() {
    for (name, kind, states) in [
        ("reachability", GraphKind::Reachability, 8),
        ("coverability", GraphKind::Coverability, 3),
        ("interpreted", GraphKind::Interpreted, 11),
    ] {
        let graph =
            Graph::read_file(format!("tests/graph/{name}-v1.graph"), &Budget::new()).unwrap();
        assert_eq!((graph.kind(), graph.state_count()), (kind, states));
        assert_eq!(
            graph.marking(graph.initial()),
            graph.net().initial_marking()
        );
    }
}
