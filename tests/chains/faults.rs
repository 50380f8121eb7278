//! Nets that have no chain to solve, and priorities in the graphs of nets without rates.

use placet::net::Net;
use placet::run::{Budget, Stop};
use placet::timed::{Analyser, MarkovAnalyser, Precision, Simulator, TimedExplorer};
use placet::{Error, ErrorKind};

use crate::{example, formula, place, pn, solve, transition};

fn refusal(net: &Net) -> Error {
    MarkovAnalyser::new(net)
        .solve(&Budget::new().state_limit(5000))
        .unwrap_err()
}

#[track_caller]
fn assert_says(error: &Error, words: &[&str]) {
    assert!(
        words.iter().all(|word| error.message().contains(word)),
        "{error}"
    );
}

#[test]
fn a_negative_rate_is_named_with_the_way_to_it() {
    let net = pn("fill: room -> queue rate 1\ndrain: queue -> room rate 1.5 - #queue\n<room(3)>");
    let error = refusal(&net);
    assert_says(&error, &["`drain`", "negative"]);
    assert_eq!(error.trace(), Some(&[transition(&net, "fill"); 2][..]));
    assert_says(
        &Simulator::new(&net)
            .until_firings(1000)
            .run(&Budget::new())
            .unwrap_err(),
        &["`drain`", "negative"],
    );
}

#[test]
fn a_trap_is_an_error_and_a_cycle_that_can_be_left_is_none() {
    let trap = "go: a -> b rate 1\nping: b -> c weight 1\npong: c -> b weight 3\n<a>\n";
    let net = pn(trap);
    let error = refusal(&net);
    assert_says(&error, &["trap", "`ping`, `pong`"]);
    assert_eq!(error.trace(), Some(&[transition(&net, "go")][..]));
    let net = pn(&format!("{trap}out: c -> a weight 1"));
    let found = solve(MarkovAnalyser::new(&net));
    assert_eq!(
        found
            .throughput(transition(&net, "ping"))
            .unwrap()
            .to_string(),
        "4"
    );
}

#[test]
fn an_endless_chain_names_its_place() {
    let net = pn("arrive: -> queue rate 1\nserve: queue -> rate 2");
    let error = refusal(&net);
    assert_says(&error, &["endless", "`arrive`", "`queue`", "`simulate`"]);
    assert_eq!(error.place(), Some(place(&net, "queue")));
    let found = solve(MarkovAnalyser::new(&net).until(formula(&net, "queue >= 3")));
    assert_eq!(found.mean_time().unwrap().unwrap().to_string(), "11");

    let unproved = refusal(&pn("arrive: -> queue rate 1 + #queue"));
    assert_eq!(unproved.kind(), ErrorKind::Stopped(Stop::States));
    assert_says(&unproved, &["`queue`"]);
}

#[test]
fn growth_that_a_priority_or_a_rate_ends_is_not_called_endless() {
    for text in [
        "add: -> q rate 1\nflush: q(1100) -> weight 1",
        "add: -> q rate 1100 - #q",
    ] {
        assert!(
            MarkovAnalyser::new(&pn(text))
                .count(&Budget::new())
                .unwrap()
                .tangible_count()
                >= 1100
        );
    }
}

#[test]
fn other_mixtures_point_to_simulation() {
    for other in ["b -> a delay uniform(1, 2)", "b -> (0, 3, 1) a"] {
        let net = pn(&format!("a -> b rate 1\nslow: {other}\n<a>"));
        assert_says(&refusal(&net), &["`slow`", "`simulate`"]);
        assert_says(
            &TimedExplorer::new(&net).graph(&Budget::new()).unwrap_err(),
            &["`simulate`"],
        );
    }
    assert_says(&refusal(&example("bus", &[])), &["no rates"]);
}

#[test]
fn senseless_questions_and_small_budgets_are_errors() {
    let net = example("kanban", &[]);
    let analyser = MarkovAnalyser::new(&net);
    for faulty in [
        analyser.clone().at(-1),
        analyser.clone().at(1).precision(Precision::Exact),
        analyser.clone().digits(0),
        analyser.clone().probability(formula(&net, "EF deadlock")),
        analyser
            .clone()
            .until(formula(&net, "work1"))
            .distribution(place(&net, "work1")),
    ] {
        assert_eq!(
            faulty.solve(&Budget::new()).unwrap_err().kind(),
            ErrorKind::Invalid
        );
    }
    let stopped = analyser
        .solve(&Budget::new().memory_limit(80_000))
        .unwrap_err();
    assert_eq!(stopped.kind(), ErrorKind::Stopped(Stop::Memory));
}

#[test]
fn priorities_count_in_timed_graphs_and_by_steps() {
    let net = pn("low: p -> (0, 1, 5) p\nhigh: p -> (0, 2, 1) p priority 1\n<p>");
    let (budget, low) = (Budget::new(), transition(&net, "low"));
    let decisions = TimedExplorer::new(&net).decision_graph(&budget).unwrap();
    assert_eq!(
        Analyser::new(&decisions)
            .solve(&budget)
            .unwrap()
            .throughput(low)
            .unwrap()
            .value(),
        0.0
    );
    let untimed = pn("low: p -> q\nhigh: p -> p priority 1\n<p>");
    for net in [&net, &untimed] {
        let statistics = Simulator::new(net).until_firings(100).run(&budget).unwrap();
        assert_eq!(statistics.throughput(low).unwrap().mean, 0.0);
    }
    let plain = pn("a: p -> x\nb: p -> y\nc: p -> z\n<p>");
    let mut builder = plain.to_builder();
    builder.priority_over(transition(&plain, "c"), transition(&plain, "a"));
    let related = builder.build().unwrap();
    for (net, states) in [(&untimed, 1), (&related, 3)] {
        assert_eq!(
            TimedExplorer::new(net)
                .interpreted_graph(&budget)
                .unwrap()
                .state_count(),
            states
        );
    }
    assert_says(
        &Simulator::new(&related).run(&budget).unwrap_err(),
        &["priorities"],
    );
}
