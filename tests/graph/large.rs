//! Graphs of nets with thousands of places, whose markings share what they have in common.

use placet::explore::{Coverability, Explorer, Graph, Order};
use placet::formats::{Format, Reader};
use placet::logic::Property;
use placet::net::Net;
use placet::run::Budget;
use proptest::prelude::*;

use crate::common::{any_nets, seeded};
use crate::files::{reloaded, saved};
use crate::shapes::{padded, shape};
use crate::{answer, graph_of};

fn net_of(name: &str, size: usize) -> Net {
    let reader = Reader::new().format(Format::Pnut);
    let net = reader.read_bytes(shape(name, size).as_bytes(), &Budget::new());
    net.unwrap()
}

fn assert_alike(small: &Graph, large: &Graph) {
    assert!(small.edges().eq(large.edges()));
    assert_eq!(small.state_count(), large.state_count());
    for state in small.states() {
        assert!(small.marked_places(state).eq(large.marked_places(state)));
        let mut places = small.net().places();
        assert!(places.all(|place| small.tokens(state, place) == large.tokens(state, place)));
    }
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn idle_places_change_no_graph(net in any_nets()) {
        let large = padded(&net);
        assert_alike(&graph_of(&net, 30), &reloaded(&graph_of(&large, 30)));
        let covering = |net| Coverability::new(net).graph(&Budget::new().state_limit(30));
        if let Ok(graph) = covering(&net) {
            assert_alike(&graph, &reloaded(&covering(&large).unwrap()));
        }
        let explorer = Explorer::new(&large).assume_bounded(true).order(Order::DepthFirst);
        let (deep, _) = explorer.graph(&Budget::new().state_limit(20)).unwrap();
        for edge in deep.edges() {
            let mut marking = deep.marking(edge.source);
            large.fire(edge.transition.unwrap(), &mut marking).unwrap();
            prop_assert_eq!(marking, deep.marking(edge.target));
        }
    }
}

#[test]
fn a_long_chain_takes_little_memory_and_little_disk() {
    // Rows of bits would take 12 MB.
    let (net, budget) = (net_of("chain", 10_000), Budget::new().memory_limit(4 << 20));
    let coverability = Coverability::new(&net);
    let graph = coverability.graph(&budget).unwrap();
    assert!(graph.is_complete() && saved(&graph).len() < 3 << 20);
    assert_eq!(
        coverability.minimal_markings(&budget).unwrap().len(),
        10_001
    );
    let stable = answer(&graph, Property::stable_place());
    assert_eq!(stable.verdict().to_bool(), Some(false));
}

#[test]
fn the_edges_of_a_wide_state_are_found_by_their_targets() {
    let mut builder = net_of("choice", 1100).to_builder();
    let [from, to] = ["p0", "a7"].map(|name| builder.find_place(name).unwrap());
    let twin = builder.transition("twin");
    builder.input(from, twin, 1).output(twin, to, 1);
    let graph = graph_of(&builder.build().unwrap(), u64::MAX);
    let mut entering: Vec<_> = graph
        .states()
        .flat_map(|state| {
            graph
                .predecessors(state)
                .inspect(move |edge| assert_eq!(edge.target, state))
        })
        .collect();
    entering.sort_by_key(|edge| edge.index);
    assert!(graph.edges().eq(entering));
}

#[cfg(feature = "cli")]
#[test]
fn printing_the_first_states_builds_few_others() {
    let print = [
        "print",
        "examples/nets/philosophers.pn",
        "-D",
        "n=30",
        "--depth",
        "1",
    ];
    let printed = crate::command::json_of(&print, b"", 0);
    assert_eq!(printed["states"], "10000");
    assert!(
        printed["text"]
            .as_str()
            .unwrap()
            .contains("61 of 10000 states")
    );
}

#[cfg(all(feature = "cli", target_os = "linux"))]
#[test]
fn a_small_address_space_gives_an_answer_or_the_memory_reason() {
    use crate::growth::{arguments, confined, disorder, least_address_space};

    let (folder, least) = (tempfile::tempdir().unwrap(), least_address_space());
    let mut stops = 0;
    for (command, name) in [
        ("graph NET --components", "choice"),
        ("coverability NET", "chain"),
        ("check NET --live", "chain"),
        ("structure NET", "choice"),
        ("unfold NET", "fork"),
        ("timed NET", "fork"),
        ("simulate NET --firings 10 --replications 1", "race"),
    ] {
        let mut arguments = arguments(command, name, 2000, folder.path());
        arguments.extend(["--json", "--time-limit", "5"].map(str::to_owned));
        let plenty = confined(4096, &arguments);
        for extra in [4, 12, 20, 36] {
            let output = confined(least + extra, &arguments);
            assert_eq!(disorder(&output, &plenty), None, "{command}, {extra} MB");
            stops += usize::from(output.status != plenty.status);
        }
    }
    assert!(stops > 0, "no limit was low enough to stop anything");
}
