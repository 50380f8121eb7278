//! The timed builder against the untimed explorer, the solver against the builder, and the
//! simulator against itself on a larger net. All figures are CPU time, the least of three runs.

mod common;

use cpu_time::ThreadTime;
use placet::explore::Explorer;
use placet::formats::{Format, Reader};
use placet::net::Net;
use placet::run::Budget;
use placet::timed::{Analyser, Simulator, TimedExplorer};

const PHILOSOPHERS: &str = include_str!("../examples/nets/philosophers-timed.pn");
const DEADLOCKING: &str = include_str!("../examples/nets/philosophers.pn");
/// Processors with a bus, which think for one of three times.
const BUS: &str = "for n=1, slow=1 {
    think -> (0, 2, 3) want; think -> (0, 7, 1) want; think -> (0, slow, 1) want
    want, bus -> (0, 3, 1) think, bus; <think(n), bus(2)> }";
/// Queues in a ring, whose servers each take one of two times.
const QUEUES: &str = "for n=1, stations=3 { for i=0 to stations-1 {
    queue[i], idle[i] -> (0, 1, 2) queue[(i+1) % stations], idle[i]
    queue[i], idle[i] -> (0, 4, 1) queue[(i+1) % stations], idle[i]
    <idle[i]> } <queue0(n)> }";
/// A walk on a square that drifts towards one corner, which mixes slowly.
const WALK: &str = "for side=1 { for i=1 to 2 {
    turn, room[i] -> (1, 0, 10) turn, level[i]; turn, !room[i] -> (1, 0, 10) turn
    turn, level[i] -> (1, 0, 13) turn, room[i]; turn, !level[i] -> (1, 0, 13) turn
    <room[i](side - 1)> } <turn> }";

fn net(text: &str, constants: &[(&str, i64)]) -> Net {
    let reader = Reader::new().format(Format::Pnut);
    let reader = constants
        .iter()
        .fold(reader, |reader, &(name, value)| reader.define(name, value));
    reader.read_bytes(text.as_bytes(), &Budget::new()).unwrap()
}

fn timed<T>(work: impl Fn(&Budget) -> placet::Result<T>) -> (T, f64) {
    let once = |_| {
        let start = ThreadTime::now();
        (work(&Budget::new()).unwrap(), start.elapsed().as_secs_f64())
    };
    (0..3)
        .map(once)
        .min_by(|left, right| left.1.total_cmp(&right.1))
        .unwrap()
}

/// Each net is explored with and without its times, at sizes that give about a million states.
fn building() {
    common::header(&[
        "net",
        "timed states",
        "ns/edge",
        "untimed states",
        "kept ns/edge",
        "ratio",
        "counted ns/edge",
        "ratio (target ≤ 10)",
    ]);
    for (name, with_times, without) in [
        (
            "philosophers",
            net(PHILOSOPHERS, &[("n", 7)]),
            net(DEADLOCKING, &[("n", 13)]),
        ),
        (
            "bus",
            net(BUS, &[("n", 6), ("slow", 20)]),
            net(QUEUES, &[("n", 180), ("stations", 4)]),
        ),
        (
            "queues",
            net(QUEUES, &[("n", 39), ("stations", 4)]),
            net(QUEUES, &[("n", 180), ("stations", 4)]),
        ),
    ] {
        let (graph, seconds) = timed(|budget| TimedExplorer::new(&with_times).graph(budget));
        let explorer = Explorer::new(&without.without(&without.aspects()));
        let ((plain, _), kept) = timed(|budget| explorer.graph(budget));
        let (_, counted) = timed(|budget| explorer.count(budget));
        let own = 1e9 * seconds / graph.edge_count() as f64;
        let mut cells = vec![
            name.to_owned(),
            graph.state_count().to_string(),
            format!("{own:.0}"),
            plain.state_count().to_string(),
        ];
        for other in [kept, counted].map(|seconds| 1e9 * seconds / plain.edge_count() as f64) {
            cells.extend([format!("{other:.1}"), format!("{:.1}", own / other)]);
        }
        common::row(&cells);
    }
}

fn solving() {
    common::header(&[
        "net",
        "nodes",
        "build (s)",
        "solve (s)",
        "ratio (target ≤ 10)",
        "residual",
    ]);
    for (name, net) in [
        ("philosophers", net(PHILOSOPHERS, &[("n", 6), ("long", 9)])),
        ("bus", net(BUS, &[("n", 6), ("slow", 20)])),
        ("4 queues", net(QUEUES, &[("n", 24), ("stations", 4)])),
        ("3 queues", net(QUEUES, &[("n", 104), ("stations", 3)])),
        ("drifting walk", net(WALK, &[("side", 316)])),
        ("2 queues", net(QUEUES, &[("n", 17_000), ("stations", 2)])),
    ] {
        let (graph, build) = timed(|budget| TimedExplorer::new(&net).decision_graph(budget));
        let (performance, solve) = timed(|budget| Analyser::new(&graph).solve(budget));
        let residual = performance
            .residual()
            .map_or("exact".to_owned(), |residual| format!("{residual:.0e}"));
        let figures = [
            format!("{build:.3}"),
            format!("{solve:.3}"),
            format!("{:.1}", solve / build),
            residual,
        ];
        common::row(
            &[
                &[name.to_owned(), graph.node_count().to_string()],
                &figures[..],
            ]
            .concat(),
        );
    }
}

fn simulating() {
    const FIRINGS: u64 = 2_000_000;
    common::header(&[
        "philosophers",
        "ns/firing with 10",
        "with 100",
        "with 1,000",
        "ratio (target ≤ 2)",
    ]);
    for (name, keeps_times) in [("timed", true), ("by steps", false)] {
        let costs = [10, 100, 1000].map(|count| {
            let net = net(PHILOSOPHERS, &[("n", count)]);
            let net = if keeps_times {
                net
            } else {
                net.without(&net.aspects())
            };
            let (statistics, seconds) =
                timed(|budget| Simulator::new(&net).until_firings(FIRINGS).run(budget));
            1e9 * seconds / statistics.firings() as f64
        });
        let ratio = format!("{:.2}", costs[2] / costs[0]);
        common::row(
            &[
                &[name.to_owned()],
                &costs.map(|cost| format!("{cost:.0}"))[..],
                &[ratio],
            ]
            .concat(),
        );
    }
}

fn main() {
    for (name, part) in [
        ("building", building as fn()),
        ("solving", solving),
        ("simulating", simulating),
    ] {
        if common::selected(name) {
            part();
        }
    }
}
