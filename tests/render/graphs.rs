//! The printer, and pictures of graphs, prefixes and Petri graphs.

use std::collections::BTreeSet;

use placet::ErrorKind;
use placet::explore::{Coverability, Graph, StateId};
use placet::formats::Reader;
use placet::net::Net;
use placet::render::{Direction, Picture, Printer};
use placet::rewrite::{self, Approximator};
use placet::run::Budget;
use placet::unfold::Unfolder;
use proptest::prelude::*;

use crate::common::{net, plain_nets, seeded};
use crate::nets::look;

const FORK: &str = "start=1; left: start -> here; right: start -> there*2; back: here -> start";

fn graph(net: &Net) -> Graph {
    Coverability::new(net)
        .graph(&Budget::new().state_limit(300))
        .unwrap()
}

fn philosophers(count: i64) -> Net {
    let reader = Reader::new().define("n", count);
    reader
        .read_file("examples/nets/philosophers.pn", &Budget::new())
        .unwrap()
}

fn text(printer: Printer<'_>) -> String {
    printer.text(&Budget::new()).unwrap()
}

#[test]
fn a_graph_prints_as_a_tree_and_a_list_of_markings() {
    let expected = "Coverability graph: 3 states

0 -+- left -> 1 --- back -> (0)
   `- right -> 2!

0. start
1. here
2. there(2)
";
    assert_eq!(text(Printer::new(&graph(&net(FORK)))), expected);
}

#[test]
fn start_depth_direction_and_width_shape_the_tree() {
    let graph = graph(&net(FORK));
    let tree = |printer: Printer<'_>| {
        let text = text(printer);
        text.split_once("\n\n")
            .unwrap()
            .1
            .rsplit_once("\n\n")
            .unwrap()
            .0
            .to_owned()
    };
    let (printer, end) = (|| Printer::new(&graph), StateId::new(2));
    assert_eq!(tree(printer().depth(0)), "0?");
    assert_eq!(
        tree(printer().depth(1).labels(false)),
        "0 -+-> 1?\n   `-> 2!"
    );
    assert_eq!(
        tree(printer().start(end).backward(true).depth(2)),
        "2 <-- right -- 0 <-- back -- 1?"
    );
    assert_eq!(
        tree(printer().width(24)),
        "0 -+- left -> 1...\n   `- right -> 2!\n\n1 --- back -> (0)"
    );
    let missing = printer().start(StateId::new(3)).text(&Budget::new());
    assert_eq!(missing.unwrap_err().kind(), ErrorKind::Invalid);
}

#[test]
fn a_long_path_prints_on_one_wide_line() {
    let graph = Coverability::new(&net("p=3000; t: p ->"))
        .graph(&Budget::new())
        .unwrap();
    let text = text(Printer::new(&graph).width(usize::MAX));
    assert!(
        text.lines()
            .nth(2)
            .unwrap()
            .ends_with("2999 --- t -> 3000!")
    );
}

#[test]
fn a_graph_shows_omega_loops_and_parallel_edges() {
    let graph = graph(&net(
        "g=1; make: g -> g p; a: g p -> h; b: g p -> h; use: h p -> h",
    ));
    for (name, direction) in [
        ("omega", Direction::Down),
        ("omega-right", Direction::Right),
    ] {
        let page = look(name, Picture::graph(&graph).direction(direction));
        assert!(page.says("g, p(ω)") && page.says("a, b"));
        assert_eq!(page.ends(), [(0, 1), (1, 1), (1, 2), (2, 2)]);
    }
}

#[test]
fn a_graph_is_drawn_whole_or_in_part() {
    let graph = graph(&philosophers(3));
    let dead = graph.deadlocks().next().unwrap();
    let run = graph.trace_to(dead).unwrap();
    let page = look("philosophers", Picture::graph(&graph).highlight(&run));
    assert_eq!((page.nodes.len(), page.edges.len()), (26, 63));
    look(
        "philosophers-bare",
        Picture::graph(&graph).labels(false).highlight(&run),
    );
    look("philosophers-net", Picture::net(graph.net()));
    let page = look(
        "before-deadlock",
        Picture::graph(&graph).start(dead).backward(true).depth(1),
    );
    assert!(page.says("Coverability graph: 7 of 26 states") && page.says("red: no edge leaves"));
}

#[test]
fn a_large_graph_gets_a_depth_that_fits() {
    let graph = graph(&philosophers(5));
    let picture = || Picture::graph(&graph).limit(60);
    let error = picture().svg(&Budget::new()).unwrap_err();
    assert!(
        error.kind() == ErrorKind::TooLarge && error.message().contains("depth 2 fits"),
        "{error}"
    );
    assert!(
        picture().depth(2).dot(&Budget::new()).is_ok()
            && picture().depth(3).dot(&Budget::new()).is_err()
    );
}

#[test]
fn a_prefix_shows_its_cut_offs_and_read_arcs() {
    let net = net("a=1; b=1; go: a ?b -> c; back: c -> a; stop: b -> d");
    let prefix = Unfolder::new(&net).unfold(&Budget::new()).unwrap();
    let page = look("prefix", Picture::prefix(&prefix));
    assert_eq!(
        page.nodes.len(),
        prefix.events().len() + prefix.conditions().len()
    );
    assert!(page.says("dashed: cut-off event") && page.says("plain line: read arc"));
    assert!(!look("prefix-top", Picture::prefix(&prefix).depth(1)).says("back"));
}

#[test]
fn a_petri_graph_is_drawn_whole_and_in_halves() {
    let system = rewrite::Reader::new()
        .read_file("examples/graphs/ring.gts", &Budget::new())
        .unwrap();
    let graph = Approximator::new(&system).unfold(&Budget::new()).unwrap();
    assert_eq!(
        look("ring", Picture::petri_graph(&graph)).nodes.len(),
        3 + 12 + 8
    );
    assert_eq!(
        look("ring-graph", Picture::hypergraph(&graph)).nodes.len(),
        3 + 12
    );
    assert_eq!(
        look("ring-net", Picture::net(graph.net())).nodes.len(),
        12 + 8
    );
}

/// The edges of a printed tree, as a person would read them off by columns.
fn printed_edges(text: &str) -> Vec<(usize, String, usize)> {
    let mut edges = Vec::new();
    // By the column of each fork, the state to its left.
    let mut forks = std::collections::HashMap::new();
    for line in text.lines().filter(|line| line.contains("->")) {
        for (at, _) in line.match_indices("- t") {
            let words: Vec<&str> = line[at..].split(' ').collect();
            if let Some(source) = line[..at - 1].strip_suffix(" -") {
                forks.insert(at, source.rsplit(' ').next().unwrap().parse().unwrap());
            }
            let target = words[3].trim_matches(|letter: char| !letter.is_ascii_digit());
            edges.push((forks[&at], words[1].to_owned(), target.parse().unwrap()));
        }
    }
    edges.sort();
    edges
}

proptest! {
    #![proptest_config(seeded(80))]

    #[test]
    fn the_tree_has_each_edge_once_within_its_width(net in plain_nets(), width in 24..90usize) {
        let graph = graph(&net);
        let text = text(Printer::new(&graph).width(width));
        prop_assert!(text.lines().all(|line| line.chars().count() <= width), "{}", text);
        let name = |edge: placet::explore::Edge| net.transition_name(edge.transition.unwrap()).to_owned();
        let mut edges: Vec<_> = graph.edges().map(|edge| (edge.source.index(), name(edge), edge.target.index())).collect();
        edges.sort();
        prop_assert_eq!(printed_edges(&text), edges);
    }

    #[test]
    fn a_drawn_graph_joins_the_right_states(net in plain_nets(), sideways: bool) {
        let graph = graph(&net);
        if graph.state_count() <= 30 {
            let direction = if sideways { Direction::Right } else { Direction::Down };
            let page = look("random-graph", Picture::graph(&graph).direction(direction));
            let states: Vec<usize> = page.texts.iter().filter_map(|text| text.parse().ok()).collect();
            let drawn: BTreeSet<_> = page.ends().into_iter().map(|(from, to)| (states[from], states[to])).collect();
            prop_assert_eq!(drawn, graph.edges().map(|edge| (edge.source.index(), edge.target.index())).collect());
        }
    }
}
