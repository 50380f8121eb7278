use placet::logic::Formula;
use placet::net::Net;
use placet::run::{Budget, Stop};
use placet::timed::{
    Ending, Estimate, EventKind, Precision, Recording, Simulator, Statistics, TraceFormat,
};
use placet::{ErrorKind, Fraction};
use proptest::prelude::*;

use crate::naive::{State, conflict_sets};
use crate::{all_measures, common, decisions, example, pn, solve, timed_nets, transition};

fn run(simulator: &Simulator) -> Statistics {
    simulator.run(&Budget::new()).unwrap()
}

fn estimates(net: &Net, statistics: &Statistics) -> Vec<Estimate> {
    let busy = net
        .transitions()
        .flat_map(|id| [statistics.throughput(id), statistics.utilisation(id)]);
    busy.chain(net.places().map(|id| statistics.mean_tokens(id)))
        .map(Result::unwrap)
        .collect()
}

/// Tokens that go round a ring with short cuts, some of which need a shared server.
fn random_ring(random: &mut fastrand::Rng) -> Net {
    let places = random.usize(2..5);
    let mut text = format!("<p0({}), server>\n", random.u32(1..4));
    for index in 0..places + random.usize(1..4) {
        let (from, to) = if index < places {
            (index, (index + 1) % places)
        } else {
            (random.usize(..places), random.usize(..places))
        };
        let server = if random.bool() { ", server" } else { "" };
        let enabling = u32::from(from == 1 && random.bool());
        text += &format!(
            "p{from}{server} -> ({enabling}, {}, {}) p{to}{server}\n",
            random.u32(1..5),
            random.u32(1..8)
        );
    }
    pn(&text)
}

#[test]
fn intervals_cover_the_exact_figures_at_their_stated_rate() {
    let mut random = fastrand::Rng::with_seed(1985);
    let (mut covered, mut tried) = ([0; 2], 0);
    for seed in 0..120 {
        let net = random_ring(&mut random);
        let exact = all_measures(&net, &solve(&decisions(&net), Precision::Approximate)).unwrap();
        let simulator = Simulator::new(&net)
            .seed(seed)
            .warm_up(100)
            .until_time(940)
            .replications(8);
        let [wide, narrow] =
            [0.95, 0.5].map(|level| estimates(&net, &run(&simulator.clone().confidence(level))));
        // A figure that does not vary between runs has no interval to speak of.
        for index in (0..exact.len())
            .filter(|&index| wide[index].margin.unwrap() > 1e-3 * wide[index].mean.max(1e-6))
        {
            tried += 1;
            for (count, estimate) in covered.iter_mut().zip([wide[index], narrow[index]]) {
                *count += u32::from(
                    (estimate.mean - exact[index].value()).abs() <= estimate.margin.unwrap(),
                );
            }
        }
    }
    let [wide, narrow] = covered.map(|count| f64::from(count) / f64::from(tried));
    println!("{tried} intervals: {wide:.3} cover at 0.95, {narrow:.3} at 0.5");
    assert!(tried > 800 && (0.92..0.98).contains(&wide) && (0.44..0.56).contains(&narrow));
}

#[test]
fn a_seed_fixes_the_run() {
    let events = |seed| {
        Simulator::new(&example("bus"))
            .seed(seed)
            .until_firings(200)
            .record(&Budget::new())
            .unwrap()
            .events()
            .to_vec()
    };
    assert_eq!(events(1), events(1));
    assert_ne!(events(1), events(2));
}

#[test]
fn each_stop_condition_ends_a_run() {
    let net =
        pn("tick: go -> (0, 2, 1) go, count\nfinish: go, count(9) -> (0, 1, 1000000000)\n<go>");
    let end = |simulator: Simulator| {
        let mut run = simulator.start().unwrap();
        while run.step().unwrap().is_some() {}
        (run.ending().unwrap(), run.time().to_f64(), run.marking()[1])
    };
    let simulator = || Simulator::new(&net);
    assert_eq!(end(simulator()), (Ending::Dead, 19.0, 0));
    assert_eq!(
        end(simulator().until_time(Fraction::new(13, 2).unwrap())),
        (Ending::Time, 6.0, 3)
    );
    assert_eq!(end(simulator().until_firings(3)), (Ending::Firings, 4.0, 2));
    assert_eq!(
        end(simulator().until_fired(transition(&net, "finish"), 1)),
        (Ending::Firings, 18.0, 0)
    );
    assert_eq!(
        end(simulator().until(Formula::parse("count >= 5", &net).unwrap())),
        (Ending::Condition, 10.0, 5)
    );
    assert_eq!(
        simulator()
            .run(&Budget::new().state_limit(4))
            .unwrap()
            .stop(),
        Some(Stop::States)
    );
}

#[test]
fn the_warm_up_is_left_out_and_a_dead_marking_lasts() {
    let net = pn("t: p -> (4, 2, 1) q(3)\n<p>");
    let statistics = run(&Simulator::new(&net).warm_up(2).until_time(10));
    let means: Vec<f64> = estimates(&net, &statistics)
        .iter()
        .map(|estimate| estimate.mean)
        .collect();
    assert_eq!(
        (means, statistics.duration().mean, statistics.dead_runs()),
        (vec![0.125, 0.25, 0.25, 1.5], 6.0, 1)
    );
}

#[test]
fn an_untimed_net_runs_by_steps_and_by_frequency() {
    let net = pn(
        "a: -> (0, 0, 1)\nb: -> (0, 0, 2)\nc: -> (0, 0, 3)\nd: -> (0, 0, 14)\nnever: -> (0, 0, 0)",
    );
    let statistics = run(&Simulator::new(&net).until_time(100_000));
    assert!(statistics.is_by_steps() && statistics.firings() == 100_000);
    for (id, share) in net.transitions().zip([0.05, 0.1, 0.15, 0.7, 0.0]) {
        assert!((statistics.throughput(id).unwrap().mean - share).abs() <= share / 20.0);
    }
}

#[test]
fn a_cycle_without_time_is_named() {
    let net = pn("start -> (0, 1, 1) p\nspin: p -> p\n<start>");
    let error = Simulator::new(&net)
        .until_time(5)
        .run(&Budget::new())
        .unwrap_err();
    assert!(error.message().contains("cycle of `spin`,"), "{error}");
    let error = run(&Simulator::new(&net).until_firings(100))
        .throughput(transition(&net, "spin"))
        .unwrap_err();
    assert!(error.message().contains("`spin`"), "{error}");
}

#[test]
fn a_time_out_that_keeps_being_stopped_still_fires_on_time() {
    let net = pn("late: p -> (100000, 0, 1) done\nbeat: p, n -> (1, 0, 1) p\n<p, n(500)>");
    assert_eq!(run(&Simulator::new(&net)).duration().mean, 100_500.0);
}

#[test]
fn the_sample_traces_open() {
    let net = example("protocol");
    let expected = Simulator::new(&net)
        .until_time(400)
        .record(&Budget::new())
        .unwrap();
    for name in ["protocol.csv", "protocol.jsonl"] {
        let text = std::fs::read_to_string(format!("tests/timed/{name}")).unwrap();
        for text in [format!("\u{feff}{}\r\n", text.replace('\n', " \r\n")), text] {
            let loaded = Recording::read_bytes(text.as_bytes(), &net, &Budget::new()).unwrap();
            assert_eq!((loaded.events(), loaded.end()), (expected.events(), 400.0));
        }
    }
}

#[test]
fn a_trace_with_decimal_commas_opens() {
    let path = "tests/timed/protocol-decimal-comma.csv";
    let loaded = Recording::read_file(path, &example("protocol"), &Budget::new()).unwrap();
    assert_eq!((loaded.events().len(), loaded.end()), (39, 728.2));
    assert_eq!(loaded.events()[3].time, 107.7);
    let titled = "sep=;\r\nRun 7, Monday\r\n".to_owned() + &std::fs::read_to_string(path).unwrap();
    let titled = titled.replace(";end;", ";End;");
    let again = Recording::read_bytes(titled.as_bytes(), loaded.net(), &Budget::new()).unwrap();
    assert_eq!(again.events(), loaded.events());
}

#[test]
fn a_trace_that_the_net_cannot_run_is_refused_at_its_line() {
    let text = include_str!("protocol.csv");
    for (from, to, line, kind) in [
        ("trace 1", "trace 2", 2, ErrorKind::Unsupported),
        ("0,start,t2", "0,start,t7", 3, ErrorKind::Invalid),
        ("0,start,t2", "0,start,zz", 3, ErrorKind::Invalid),
        ("1,end,t2", "2,end,t2", 4, ErrorKind::Invalid),
        ("1,end,t2", "soon,end,t2", 4, ErrorKind::Syntax),
        (
            "400,stop",
            "9000,stop",
            text.lines().count(),
            ErrorKind::Invalid,
        ),
        (
            "400,stop,,\n",
            "",
            text.lines().count() - 1,
            ErrorKind::Syntax,
        ),
        ("time,", "when,", 1, ErrorKind::Syntax),
    ] {
        let error = Recording::read_bytes(
            text.replace(from, to).as_bytes(),
            &example("protocol"),
            &Budget::new(),
        )
        .unwrap_err();
        assert_eq!(
            (error.location().unwrap().line(), error.kind()),
            (line, kind),
            "{error}"
        );
    }
}

fn traced(simulator: &Simulator, format: TraceFormat) -> (Vec<u8>, Statistics) {
    let mut text = Vec::new();
    let statistics = simulator
        .run_traced(&mut text, format, &Budget::new())
        .unwrap();
    (text, statistics)
}

#[test]
fn names_stay_text_in_a_trace() {
    let net = pn(r#""=1+1, \"x\"\n": "p,q" -> (0, 1/3, 1) "p,q"; <"p,q">"#);
    let simulator = Simulator::new(&net).until_firings(3);
    assert!(
        String::from_utf8(traced(&simulator, TraceFormat::Csv).0)
            .unwrap()
            .contains("\"'=1+1")
    );
    for format in [TraceFormat::Csv, TraceFormat::JsonLines] {
        assert_eq!(
            Recording::read_bytes(&traced(&simulator, format).0, &net, &Budget::new())
                .unwrap()
                .events()
                .len(),
            5
        );
    }
}

proptest! {
    #![proptest_config(common::seeded(400))]

    #[test]
    fn a_run_is_a_path_of_the_timed_graph(net in timed_nets(), seed: u64) {
        let mut run = Simulator::new(&net).seed(seed).until_firings(40).start().unwrap();
        let sets = conflict_sets(&net);
        let (mut state, mut time) = (State::initial(&net), 0.0);
        let (mut marking, mut values) = (net.initial_marking().to_vec(), vec![0]);
        while let Some(event) = run.step().unwrap() {
            if event.kind == EventKind::Fire {
                net.fire_with(event.transition, &mut marking, &mut values).unwrap();
                prop_assert_eq!((run.marking(), run.values()), (&marking[..], &values[..]));
            } else if event.kind == EventKind::Start {
                while let [(None, delay, _, next)] = &state.edges(&net, &sets)[..] {
                    (state, time) = (next.clone(), time + delay);
                }
                state = state.edges(&net, &sets).into_iter().find(|edge| edge.0 == Some(event.transition)).unwrap().3;
                prop_assert_eq!((run.marking(), event.time), (&state.marking[..], time));
            }
        }
    }

    #[test]
    fn a_saved_trace_gives_the_same_run_and_statistics(net in timed_nets(), as_json: bool) {
        let simulator = Simulator::new(&net).warm_up(1).until_time(20).until_firings(60);
        // Making sure of a cycle without time takes a million firings.
        let longer = simulator.clone().until_firings(1000).record(&Budget::new()).unwrap();
        if longer.events().len() >= 1000 {
            return Ok(());
        }
        let (text, live) = traced(&simulator, if as_json { TraceFormat::JsonLines } else { TraceFormat::Csv });
        let (loaded, recorded) = (Recording::read_bytes(&text, &net, &Budget::new()).unwrap(), simulator.record(&Budget::new()).unwrap());
        prop_assert_eq!((loaded.events(), loaded.end()), (recorded.events(), recorded.end()));
        let again = loaded.statistics(1, &Budget::new()).unwrap();
        for place in net.places() {
            prop_assert_eq!(again.mean_tokens(place).ok(), live.mean_tokens(place).ok());
        }
    }
}
