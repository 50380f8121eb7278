//! `placet print` and `placet draw`.
#![cfg(feature = "cli")]

use crate::command::{json_of, placet};
use crate::page::Page;

const PHILOSOPHERS: &str = "examples/nets/philosophers.pn";
const PROTOCOL: &str = "examples/nets/protocol.pn";

fn text(arguments: &[&str], input: &[u8]) -> String {
    json_of(arguments, input, 0)["text"]
        .as_str()
        .unwrap()
        .to_owned()
}

fn draw(name: &str, arguments: &[&str]) -> Page {
    let page = Page::read(name, &text(&[&["draw"], arguments].concat(), b""));
    page.assert_tidy();
    page
}

#[test]
fn a_saved_graph_prints_as_its_net_does() {
    let saved = placet(&["graph", PHILOSOPHERS, "-o", "-"], b"").stdout;
    let printed = text(&["print", "-", "--depth", "1", "--width", "132"], &saved);
    assert_eq!(
        printed,
        text(
            &["print", PHILOSOPHERS, "--depth", "1", "--width", "132"],
            b""
        )
    );
    assert!(
        printed.starts_with(
            "Reachability graph: 7 of 26 states\n\n0 -+- take_first_left_fork0 -> 1?\n"
        )
    );
    assert!(text(&["draw", "-", "--dot"], &saved).contains("26 states"));
}

#[test]
fn a_timed_graph_shows_clocks_delays_and_probabilities() {
    let printed = text(&["print", PROTOCOL, "--timed"], b"");
    for part in [
        "- t5 p=0.95 ->",
        "- 106.7 ms ->",
        "t5 ends in 106.7 ms",
        "t3 ready in 1000 ms",
    ] {
        assert!(printed.contains(part), "{part} in {printed}");
    }
    assert!(draw("timed", &[PROTOCOL, "--timed", "--trace", "t2 t5 t6"]).says("t4 p=0.05"));
    assert!(draw("timed-net", &[PROTOCOL]).says("after 1000 ms"));
}

#[test]
fn the_options_choose_what_is_drawn() {
    assert!(draw("deadlock", &[PHILOSOPHERS, "--deadlock"]).says("red: no transition is enabled"));
    assert_eq!(
        draw("cycle", &[PROTOCOL, "--trace", "t2 (t4 t3 t2)*"])
            .nodes
            .len(),
        4
    );
    assert_eq!(
        draw("near", &[PROTOCOL, "--around", "ack", "--depth", "1"])
            .nodes
            .len(),
        4
    );
    assert!(
        draw("philosophers-prefix", &[PHILOSOPHERS, "--show", "prefix"])
            .says("dashed: cut-off event")
    );
    assert_eq!(
        placet(&["draw", PROTOCOL, "--show", "witness"], b"")
            .status
            .code(),
        Some(2)
    );
    assert_eq!(
        placet(&["draw", PROTOCOL, "--trace", "t2 nothing"], b"")
            .status
            .code(),
        Some(1)
    );
}

#[test]
fn a_huge_graph_gets_advice_and_leaves_the_old_file() {
    let file = tempfile::Builder::new().suffix(".svg").tempfile().unwrap();
    std::fs::write(&file, "old").unwrap();
    let huge = [
        "draw",
        PHILOSOPHERS,
        "-D",
        "n=40",
        "--show",
        "graph",
        "-o",
        file.path().to_str().unwrap(),
    ];
    assert!(
        json_of(&huge, b"", 1)["error"]
            .as_str()
            .unwrap()
            .contains("depth 1 fits")
    );
    assert_eq!(std::fs::read_to_string(&file).unwrap(), "old");
    json_of(&[&huge[..], &["--depth", "1"]].concat(), b"", 0);
    assert_eq!(
        Page::read("huge", &std::fs::read_to_string(&file).unwrap())
            .nodes
            .len(),
        81
    );
}

#[test]
fn the_counterexample_of_an_ltl_formula_is_drawn() {
    let net = b"go: a -> b\nstay: b -> b\n<a>";
    let drawn = |how: [&str; 2]| text(&[&["draw", "-", "--dot"], &how[..]].concat(), net);
    assert_eq!(
        drawn(["--formula", "G F a"]),
        drawn(["--trace", "go (stay)*"])
    );
}
