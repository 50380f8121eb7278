//! Random runs against exact values and formulas, and their traces.

use placet::net::Net;
use placet::run::Budget;
use placet::timed::{Estimate, MarkovAnalyser, Recording, Simulator, Statistics, TraceFormat};
use proptest::prelude::*;

use crate::common::{Naive, seeded};
use crate::random::stochastic_nets;
use crate::{example, formula, place, pn, solve, transition};

fn run(simulator: Simulator) -> Statistics {
    simulator.run(&Budget::new()).unwrap()
}

fn covers(estimate: Estimate, truth: f64, margins: f64) -> bool {
    (estimate.mean - truth).abs() <= margins * estimate.margin.unwrap() + 1e-9
}

/// Within two margins, and those are narrow enough to mean something.
#[track_caller]
fn assert_near(estimate: Estimate, truth: f64) {
    assert!(covers(estimate, truth, 2.0), "{estimate} is not {truth}");
    assert!(
        estimate.margin.unwrap() <= 0.12 * truth,
        "{estimate} is too wide"
    );
}

#[test]
fn intervals_cover_the_exact_values_about_95_times_in_100() {
    const SEEDS: u64 = 200;
    let net = pn("arrive: room -> choice rate 1.5
        short: choice -> queue weight 3
        bounce: choice -> room weight 1 + #queue
        serve: queue -> room rate 1 servers 2
        <room(4)>");
    let (queue, bounce, full) = (
        place(&net, "queue"),
        transition(&net, "bounce"),
        formula(&net, "queue >= 2"),
    );
    let analyser = MarkovAnalyser::new(&net);
    let [long_run, early] = [analyser.clone(), analyser.clone().at(1)]
        .map(|asked| solve(asked.probability(full.clone()).distribution(queue)));
    let passage = solve(analyser.until(full.clone()));
    let mut covered = [0; 9];
    for seed in 0..SEEDS {
        let simulator = Simulator::new(&net).seed(seed);
        let watching = simulator
            .clone()
            .probability(full.clone())
            .distribution(queue);
        let runs = run(watching.clone().warm_up(8).until_time(60).replications(8));
        let instants = run(watching.at(1).replications(120));
        let passages = run(simulator.until(full.clone()).replications(60));
        let pairs = [
            (
                runs.throughput(bounce).unwrap(),
                long_run.throughput(bounce).unwrap(),
            ),
            (
                runs.mean_tokens(queue).unwrap(),
                long_run.mean_tokens(queue).unwrap(),
            ),
            (
                runs.waiting_time(queue).unwrap().unwrap(),
                long_run.waiting_time(queue).unwrap().unwrap(),
            ),
            (
                runs.probability(0).unwrap(),
                long_run.probability(0).unwrap(),
            ),
            (
                runs.token_probability(queue, 1).unwrap(),
                &long_run.distribution(queue).unwrap()[1].1,
            ),
            (
                instants.mean_tokens(queue).unwrap(),
                early.mean_tokens(queue).unwrap(),
            ),
            (
                instants.throughput(bounce).unwrap(),
                early.throughput(bounce).unwrap(),
            ),
            (
                instants.probability(0).unwrap(),
                early.probability(0).unwrap(),
            ),
            (
                passages.mean_time().unwrap(),
                passage.mean_time().unwrap().unwrap(),
            ),
        ];
        for (count, (estimate, exact)) in covered.iter_mut().zip(pairs) {
            *count += u64::from(covers(estimate, exact.value(), 1.0));
        }
    }
    println!("covered in {SEEDS}: {covered:?}");
    assert!(covered.iter().all(|&count| count >= 178), "{covered:?}");
    assert!(
        (1675..=1745).contains(&covered.iter().sum::<u64>()),
        "{covered:?}"
    );
}

#[test]
fn queues_with_any_service_time_match_pollaczek_and_khinchine() {
    let (pi, e) = (std::f64::consts::PI, std::f64::consts::E);
    for (service, mean, square) in [
        ("done delay constant(1)", 1.0, 1.0),
        ("(1, 0, 1) done", 1.0, 1.0),
        ("done delay uniform(0, 2)", 1.0, 4.0 / 3.0),
        ("done delay normal(1, 0.2)", 1.0, 1.04),
        ("done delay erlang(4, 0.25)", 1.0, 1.25),
        ("done delay gamma(0.5, 2)", 1.0, 3.0),
        ("done delay lognormal(0, 0.5)", e.powf(0.125), e.sqrt()),
        ("done delay weibull(2, 1)", pi.sqrt() / 2.0, 1.0),
        ("done delay triangular(0, 0.5, 2.5)", 1.0, 1.0 + 5.25 / 18.0),
        ("done delay discrete_uniform(0, 2)", 1.0, 5.0 / 3.0),
        ("done delay geometric(0.5)", 1.0, 3.0),
    ] {
        let net = pn(&format!(
            "arrive: -> queue rate 0.5\nserve: queue -> {service}"
        ));
        let statistics = run(Simulator::new(&net)
            .warm_up(100)
            .until_time(2500)
            .replications(12));
        let waiting = mean + 0.5 * square / (2.0 * (1.0 - 0.5 * mean));
        assert_near(
            statistics
                .waiting_time(place(&net, "queue"))
                .unwrap()
                .unwrap(),
            waiting,
        );
    }
}

#[test]
fn a_delay_is_forgotten_when_disabled_and_ties_go_by_weight() {
    let net = pn(
        "late: p -> p, lates delay constant(1)\nstir: p -> q rate 1\nback: q -> p weight 1\n<p>",
    );
    let statistics = run(Simulator::new(&net).until_time(1000).replications(10));
    assert_near(
        statistics.throughput(transition(&net, "late")).unwrap(),
        1.0 / 1_f64.exp_m1(),
    );

    let net = pn("first: a -> b delay constant(0.1)
        second: b, prize -> won delay constant(0.2) weight 3
        rival: prize -> lost delay constant(0.3)
        <a, prize>");
    let statistics = run(Simulator::new(&net)
        .until(formula(&net, "won"))
        .replications(400));
    assert_near(statistics.reach_probability().unwrap(), 0.75);
    assert!((statistics.mean_time().unwrap().mean - 0.3).abs() < 1e-12);
}

#[test]
fn runs_go_on_until_the_precision_is_reached() {
    let net = example("queue", &[]);
    let full = formula(&net, "room = 0");
    let exact = solve(MarkovAnalyser::new(&net).probability(full.clone()));
    let found = run(Simulator::new(&net)
        .probability(full.clone())
        .precision(0.02))
    .probability(0)
    .unwrap();
    assert!(found.margin.unwrap() <= 0.02 * found.mean);
    assert_near(found, exact.probability(0).unwrap().value());

    let exact = solve(MarkovAnalyser::new(&net).until(full.clone()));
    let found = run(Simulator::new(&net).until(full).precision(0.05))
        .mean_time()
        .unwrap();
    assert!(found.margin.unwrap() <= 0.05 * found.mean);
    assert_near(found, exact.mean_time().unwrap().unwrap().value());

    let cut_short = Simulator::new(&net)
        .precision(1e-6)
        .run(&Budget::new().state_limit(10_500))
        .unwrap();
    assert!(cut_short.stop().is_some() && cut_short.mean_tokens(place(&net, "queue")).is_ok());
}

const MIXTURE: &str = "arrive: room -> queue rate 1
    pick: queue, idle -> busy weight 2
    drop: queue, idle -> room, idle weight 1
    work: busy -> (0.1, 0.3, 1) done
    tick: clock -> clock delay constant(0.4)
    tock: bell -> (0, 0.4, 1) bell
    rest: done -> idle, room delay uniform(0.2, 0.5)
    <room(3), idle, clock, bell>";

fn trace_of(net: &Net, seed: u64, format: TraceFormat) -> (Vec<u8>, Statistics) {
    let (mut trace, simulator) = (Vec::new(), Simulator::new(net).seed(seed).until_time(40));
    let statistics = simulator
        .run_traced(&mut trace, format, &Budget::new())
        .unwrap();
    (trace, statistics)
}

#[test]
fn traces_of_mixtures_read_back_with_the_same_statistics() {
    let (net, budget) = (pn(MIXTURE), Budget::new());
    for (seed, format) in (0..10).zip(
        [TraceFormat::Csv, TraceFormat::JsonLines]
            .into_iter()
            .cycle(),
    ) {
        let (trace, statistics) = trace_of(&net, seed, format);
        let read = Recording::read_bytes(&trace, &net, &budget)
            .unwrap()
            .statistics(0, &budget)
            .unwrap();
        for id in net.transitions() {
            let [before, after] = [&statistics, &read]
                .map(|all| all.utilisation(id).unwrap().mean + all.throughput(id).unwrap().mean);
            assert!((before - after).abs() < 1e-9, "{}", net.transition_name(id));
        }
    }
    let (trace, _) = trace_of(&net, 0, TraceFormat::Csv);
    for (old, new) in [
        ("constant(0.4)", "constant(0.5)"),
        ("constant(0.4)", "constant(0.3)"),
        ("0.2, 0.5", "0.4, 0.5"),
        ("rate 1", "rate 0"),
    ] {
        let error =
            Recording::read_bytes(&trace, &pn(&MIXTURE.replace(old, new)), &budget).unwrap_err();
        assert!(error.location().is_some(), "{error}");
    }
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn random_nets_are_where_their_chains_say((net, _) in stochastic_nets()) {
        let exact = Naive::explore(&net, 60).and_then(|_| MarkovAnalyser::new(&net).at(1).solve(&Budget::new()).ok());
        let Some(exact) = exact else { return Ok(()) };
        let statistics = run(Simulator::new(&net).at(1).replications(300));
        let is_near = |estimate: Estimate, truth: f64| (estimate.mean - truth).abs() <= 2.5 * estimate.margin.unwrap() + 0.05;
        for id in net.places() {
            prop_assert!(is_near(statistics.mean_tokens(id).unwrap(), exact.mean_tokens(id).unwrap().value()));
        }
        for id in net.transitions() {
            prop_assert!(is_near(statistics.utilisation(id).unwrap(), exact.utilisation(id).unwrap().value()));
        }
        let (trace, _) = trace_of(&net, 1, TraceFormat::Csv);
        Recording::read_bytes(&trace, &net, &Budget::new()).unwrap();
    }
}

#[test]
fn a_report_says_when_the_statistics_are_of_another_net() {
    let (net, smaller) = (pn("t: a -> b rate 1\n<a>"), pn("t: a -> a rate 1\n<a>"));
    let statistics = run(Simulator::new(&net)
        .distribution(place(&net, "b"))
        .until_time(5));
    let report = placet::report::Report::statistics(&smaller, &statistics, 0.95);
    assert_eq!(report.notes(), ["the statistics are of another net"]);
}
