//! Every configuration against the naive explorer.

use std::collections::HashSet;
use std::ops::ControlFlow;

use placet::explore::{Explorer, Graph, Outcome, Scheme};
use placet::formats::Reader;
use placet::net::{ArcKind, Net, NetBuilder};
use placet::run::Budget;
use proptest::prelude::*;

use crate::common::{Naive, any_nets, net, seeded};
use crate::{WIDE_SCHEMES, configurations, count, rings};

fn assert_counts(explorer: &Explorer, naive: &Naive) {
    let summary = count(explorer);
    assert_eq!(summary.outcome, Outcome::Complete, "{explorer:?}");
    assert_eq!(summary.states, naive.markings.len() as u64, "{explorer:?}");
    assert_eq!(summary.edges, naive.edges() as u64);
    assert_eq!(summary.deadlocks, naive.deadlocks() as u64);
    assert_eq!(
        summary.max_in_place,
        naive.markings.iter().flatten().copied().max().unwrap_or(0)
    );
    assert_eq!(
        summary.max_per_marking,
        naive
            .markings
            .iter()
            .map(|marking| marking.iter().sum::<u64>())
            .max()
            .unwrap()
    );
}

fn assert_edges_fire(graph: &Graph) {
    assert_eq!(
        graph.marking(graph.initial()),
        graph.net().initial_marking()
    );
    assert_eq!(
        graph
            .states()
            .map(|state| graph.marking(state))
            .collect::<HashSet<_>>()
            .len(),
        graph.state_count()
    );
    for edge in graph.edges() {
        let mut marking = graph.marking(edge.source);
        graph
            .net()
            .fire(edge.transition.unwrap(), &mut marking)
            .unwrap();
        assert_eq!(marking, graph.marking(edge.target));
    }
}

/// The same behaviour with each place copied, and enough idle transitions to leave small-net code.
fn inflated(net: &Net, copies: usize, idle: usize) -> Net {
    let mut builder = NetBuilder::new();
    let transitions: Vec<_> = net
        .transitions()
        .map(|old| builder.transition(net.transition_name(old)))
        .collect();
    for copy in 0..copies {
        let add = |place: placet::PlaceId| {
            let added = builder.place(
                &format!("{}_{copy}", net.place_name(place)),
                net.initial_marking()[place.index()],
            );
            net.capacity(place)
                .map(|capacity| builder.capacity(added, capacity));
            added
        };
        let places: Vec<_> = net.places().map(add).collect();
        for &transition in &transitions {
            for kind in [
                ArcKind::Input,
                ArcKind::Output,
                ArcKind::Read,
                ArcKind::Inhibitor,
                ArcKind::Reset,
            ] {
                for arc in net.arcs(transition, kind) {
                    builder.arc(kind, places[arc.place.index()], transition, arc.weight);
                }
            }
        }
    }
    let never = builder.place("never", 0);
    for index in 0..idle {
        let transition = builder.transition(&format!("idle{index}"));
        builder.input(never, transition, 1);
    }
    builder.build().unwrap()
}

/// Nets made of state machines, whose places share fields, with some extra arcs between them.
fn machines() -> impl Strategy<Value = Net> {
    let step = (0..3usize, 0..5usize, 0..5usize);
    let extra = prop::option::weighted(
        0.4,
        (
            prop::sample::select(vec!["?", "!", "~", "", "-> "]),
            0..3usize,
            0..5usize,
        ),
    );
    prop::collection::vec((prop::collection::vec(step, 1..3), extra), 4..20).prop_map(
        |transitions| {
            let mut text = String::from("m0_0=1; m1_0=1; m2_0=1;");
            for (index, (steps, extra)) in transitions.iter().enumerate() {
                let side = |to: bool| {
                    steps
                        .iter()
                        .map(|(m, a, b)| format!(" m{m}_{}", if to { b } else { a }))
                        .collect::<String>()
                };
                let extra = extra.map_or(String::new(), |(kind, m, at)| format!("{kind}m{m}_{at}"));
                text += &format!("t{index}: {} {extra} -> {};", side(false), side(true));
            }
            net(&text)
        },
    )
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn counts_are_those_of_the_naive_explorer(net in prop_oneof![any_nets(), machines()]) {
        let Some(naive) = Naive::explore(&net, 250) else { return Ok(()) };
        let fits_byte = naive.markings.iter().flatten().all(|&tokens| tokens < 256);
        for explorer in configurations(&net) {
            for scheme in WIDE_SCHEMES.into_iter().filter(|&scheme| fits_byte || scheme != Scheme::Byte) {
                assert_counts(&explorer.clone().encoding(scheme), &naive);
            }
        }
    }

    #[test]
    fn long_markings_and_many_transitions_change_nothing(
        net in prop_oneof![any_nets(), machines()], copies in 1..30usize, idle in prop::sample::select(vec![0, 300, 2100])
    ) {
        let net = inflated(&net, copies, idle);
        let Some(naive) = Naive::explore(&net, 60) else { return Ok(()) };
        for scheme in [Scheme::Auto, Scheme::Word, Scheme::Tree] {
            assert_counts(&Explorer::new(&net).encoding(scheme), &naive);
        }
    }

    #[test]
    fn the_graph_is_that_of_the_naive_explorer(net in prop_oneof![any_nets(), machines()]) {
        let Some(naive) = Naive::explore(&net, 250) else { return Ok(()) };
        for explorer in configurations(&net) {
            let (graph, _) = explorer.graph(&Budget::new()).unwrap();
            assert!(graph.is_complete());
            assert_eq!((graph.state_count(), graph.edge_count()), (naive.markings.len(), naive.edges()));
            assert_edges_fire(&graph);
            for state in graph.states() {
                let same = naive.markings.iter().position(|marking| *marking == graph.marking(state)).unwrap();
                assert_eq!(graph.shortest_path(state).unwrap().len(), naive.depths[same]);
                assert!(graph.predecessors(state).eq(graph.edges().filter(|edge| edge.target == state)));
            }
        }
    }

    #[test]
    fn a_visitor_sees_each_marking_once(net in prop_oneof![any_nets(), machines()]) {
        let Some(naive) = Naive::explore(&net, 250) else { return Ok(()) };
        let mut seen = Vec::new();
        Explorer::new(&net).visit(&Budget::new(), |state| {
            assert_eq!(net.replay(state.trace().steps()).unwrap(), state.marking());
            assert!(net.enabled(state.marking()).eq(state.enabled().iter().copied()));
            seen.push(state.marking().to_vec());
            ControlFlow::Continue(())
        }).unwrap();
        let position = |marking| naive.markings.iter().position(|known| known == marking).unwrap();
        let mut positions: Vec<usize> = seen.iter().map(position).collect();
        assert!(positions.is_sorted_by_key(|&at| naive.depths[at]));
        positions.sort_unstable();
        assert!(positions.into_iter().eq(0..naive.markings.len()));
    }
}

#[test]
fn threads_agree_on_a_space_large_enough_to_share() {
    for (net, states) in [
        (rings(7, 5, 1), 78_125),
        (rings(3, 3, 8), 91_125),
        (inflated(&rings(5, 7, 1), 30, 0), 16_807),
    ] {
        for explorer in configurations(&net) {
            for scheme in WIDE_SCHEMES {
                assert_eq!(
                    count(&explorer.clone().encoding(scheme)).states,
                    states,
                    "{explorer:?}"
                );
            }
        }
    }
}

#[test]
fn graphs_from_threads_and_partial_graphs_are_sound() {
    for explorer in configurations(&rings(6, 5, 1)) {
        let (whole, _) = explorer.graph(&Budget::new()).unwrap();
        assert_eq!(
            (whole.state_count(), whole.edge_count()),
            (15_625, 6 * 15_625)
        );
        assert_edges_fire(&whole);
        let (part, _) = explorer.graph(&Budget::new().state_limit(9000)).unwrap();
        assert!(!part.is_complete() && part.deadlocks().next().is_none());
        assert_edges_fire(&part);
    }
}

#[test]
fn nine_philosophers_have_19682_states() {
    let net = Reader::new()
        .define("n", 9)
        .read_file("examples/nets/philosophers.pn", &Budget::new())
        .unwrap();
    let summary = count(&Explorer::new(&net).encoding(Scheme::Bit));
    assert_eq!(
        [summary.states, summary.edges, summary.deadlocks],
        [19_682, 137_781, 1]
    );
}

#[test]
fn a_net_without_places_or_transitions_has_one_state() {
    for (text, edges) in [("", 0), ("t: ->", 1), ("p=3", 0)] {
        let summary = count(&Explorer::new(&net(text)));
        assert_eq!([summary.states, summary.edges], [1, edges]);
    }
}
