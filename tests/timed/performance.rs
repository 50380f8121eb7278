use placet::net::Net;
use placet::run::Budget;
use placet::timed::{DecisionGraph, Precision, TimedExplorer};
use proptest::prelude::*;

use crate::{all_measures, common, decisions, example, naive, pn, solve, timed_nets, transition};

fn throughputs(net: &Net, names: &[&str]) -> Vec<String> {
    let performance = solve(&decisions(net), Precision::Automatic);
    names
        .iter()
        .map(|name| {
            performance
                .throughput(transition(net, name))
                .unwrap()
                .to_string()
        })
        .collect()
}

fn is_close(left: f64, right: f64) -> bool {
    (left - right).abs() <= 1e-8 * (1.0 + left.abs())
}

#[test]
fn the_examples_have_their_known_throughputs() {
    assert_eq!(
        throughputs(&example("protocol"), &["t7", "t3"]),
        ["1805/632922", "65/210974"]
    );
    assert_eq!(
        throughputs(&example("bus"), &["access", "short", "long"]),
        ["21/64", "63/256", "21/256"]
    );
}

#[test]
fn recurrent_classes_count_with_the_probability_of_entering_them() {
    let net = pn(
        "start -> (0, 100, 1) a\nstart -> (0, 0, 2) b\nstart -> (0, 7, 1) end(8)\n\
                  fast: a -> (0, 2, 1) a\nslow: b -> (3, 2, 1) b\n<start>",
    );
    assert_eq!(
        throughputs(&net, &["fast", "slow", "t0"]),
        ["1/8", "1/10", "0"]
    );
    let performance = solve(&decisions(&net), Precision::Exact);
    let tokens = |name| {
        performance
            .mean_tokens(net.find_place(name).unwrap())
            .unwrap()
            .to_string()
    };
    assert_eq!(
        [tokens("a"), tokens("b"), tokens("end")],
        ["0", "3/10", "2"]
    );
    assert_eq!(
        performance
            .utilisation(transition(&net, "slow"))
            .unwrap()
            .to_string(),
        "1/5"
    );
}

#[test]
fn each_dead_state_has_its_probability_and_mean_time() {
    let dead = |net: &Net| -> Vec<String> {
        let performance = solve(&decisions(net), Precision::Automatic);
        performance
            .dead_states()
            .iter()
            .map(|dead| format!("{} {}", dead.probability, dead.mean_time))
            .collect()
    };
    assert_eq!(
        dead(&example("retry")),
        ["9/10 11", "9/100 62", "9/1000 113", "1/1000 153"]
    );
    // One lap of 4 ms is run before leaving, on average.
    assert_eq!(
        dead(&pn(
            "p -> (0, 4, 4) p\np -> (0, 1, 3) a\np -> (0, 10, 1) b\n<p>"
        )),
        ["3/4 5", "1/4 14"]
    );
    assert_eq!(dead(&pn("<p>")), ["1 0"]);
}

#[test]
fn a_cycle_without_time_is_an_error_that_names_its_transitions() {
    let net = pn("leave: start -> (0, 5, 1) p\nstart -> end\nping: p -> q\npong: q -> p\n<start>");
    let performance = solve(&decisions(&net), Precision::Automatic);
    let error = performance
        .throughput(transition(&net, "leave"))
        .unwrap_err();
    assert!(
        error.message().contains("cycle of `ping`, `pong`,"),
        "{error}"
    );
    assert_eq!(performance.dead_states()[0].probability.to_string(), "1/2");
}

/// A walk on a grid of `side` by `side` states, or a line, which is uniform without `drift`.
fn walk(side: u32, axes: u32, drift: u32, extra: &str) -> Net {
    pn(&format!(
        "for i=1 to {axes} {{\n up[i]: turn, room[i] -> (1, 0, 10) turn, level[i]\n\
         down[i]: turn, level[i] -> (1, 0, 10 + {drift}) turn, room[i]\n\
         turn, !room[i] -> (1, 0, 10) turn\n turn, !level[i] -> (1, 0, 10 + {drift}) turn\n\
         <room[i]({side} - 1)> }}\n<turn>\n{extra}"
    ))
}

#[test]
fn large_chains_are_solved_approximately_and_well() {
    for (net, level) in [
        (walk(70, 2, 0, ""), 34.5),
        (walk(70, 2, 10, ""), 1.0),
        (walk(3000, 1, 0, ""), 1499.5),
        (walk(3000, 1, 10, ""), 1.0),
        (walk(12, 3, 0, ""), 5.5),
    ] {
        let performance = solve(&decisions(&net), Precision::Approximate);
        let found = performance
            .mean_tokens(net.find_place("level1").unwrap())
            .unwrap();
        assert!(
            is_close(found.value(), level) && found.exact().is_none(),
            "{found} {level}"
        );
        assert!(performance.residual().unwrap() < 1e-11);
    }
}

#[test]
fn a_large_transient_part_is_solved_too() {
    // Each turn takes 1 ms and ends the walk with probability 1/41.
    let performance = solve(
        &decisions(&walk(
            30,
            2,
            0,
            "turn, ~room1, ~room2, ~level1, ~level2 -> (1, 0, 1)",
        )),
        Precision::Approximate,
    );
    let [dead] = performance.dead_states() else {
        panic!()
    };
    assert!(
        is_close(dead.probability.value(), 1.0) && is_close(dead.mean_time.value(), 41.0),
        "{dead:?}"
    );
}

#[test]
fn exact_arithmetic_gives_way_when_it_is_too_costly() {
    assert!(solve(&decisions(&walk(8, 2, 3, "")), Precision::Automatic).is_exact());
    assert!(!solve(&decisions(&walk(45, 2, 3, "")), Precision::Automatic).is_exact());
}

proptest! {
    #![proptest_config(common::seeded(400))]

    #[test]
    fn compression_changes_no_measure(net in timed_nets()) {
        let graph = TimedExplorer::new(&net).graph(&Budget::new().state_limit(40)).unwrap();
        if !graph.is_complete() {
            return Ok(());
        }
        let (stored, direct) = (DecisionGraph::new(&graph, &Budget::new()).unwrap(), decisions(&net));
        prop_assert_eq!((stored.node_count(), stored.edge_count()), (direct.node_count(), direct.edge_count()));
        let exact = solve(&stored, Precision::Exact);
        let measures = all_measures(&net, &exact).ok();
        prop_assert_eq!(&measures, &all_measures(&net, &solve(&direct, Precision::Exact)).ok());
        let plain = naive::long_run(&graph);
        prop_assert_eq!(plain.is_some(), measures.is_some());
        if let (Some((throughputs, tokens)), Some(measures)) = (plain, measures) {
            let busy = net.transitions().zip(throughputs).flat_map(|(id, rate)| [rate, rate * net.firing_time(id).to_f64()]);
            let rough = all_measures(&net, &solve(&direct, Precision::Approximate)).unwrap();
            for ((expected, exact), rough) in busy.chain(tokens).zip(measures).zip(rough) {
                prop_assert!(is_close(expected, exact.value()) && is_close(expected, rough.value()), "{expected} {exact} {rough}");
            }
            let shares = stored.edges().map(|edge| exact.time_share(edge.index()).unwrap().value());
            prop_assert!(is_close(shares.chain(exact.dead_states().iter().map(|dead| dead.probability.value())).sum(), 1.0));
        }
    }
}
