//! Time against the depth k of the approximated unfolding, the ring beside explicit search, and the
//! methods side by side.
//!
//! Each system goes deeper for fifteen seconds in all, or for `PLACET_PEER_LIMIT` seconds.

mod common;

use std::time::{Duration, Instant};

use common::{corpus, header, measure, peer_limit, placet, row, selected};
use placet::explore::Explorer;
use placet::net::{Net, NetBuilder};
use placet::rewrite::{Approximator, Reader};
use placet::run::Budget;

const MEMORY_LIMIT: &str = "8G";

fn example(name: &str) -> String {
    format!("{}/examples/graphs/{name}.gts", env!("CARGO_MANIFEST_DIR"))
}

fn against_depth(name: &str, limit: Duration) {
    header(&[name, "nodes", "places", "transitions", "CPU s (MB)"]);
    let start = Instant::now();
    for depth in 0.. {
        let left = limit.saturating_sub(start.elapsed());
        let mut command = placet();
        command.args([
            "approximate",
            &example(name),
            "--json",
            "--no-patterns",
            "--memory-limit",
            MEMORY_LIMIT,
        ]);
        command.args([
            "--depth",
            &depth.to_string(),
            "--time-limit",
            &left.as_secs_f64().to_string(),
        ]);
        let sample = measure(&mut command, limit * 2);
        let json = sample.json();
        let size = |key: &str| {
            json[key]
                .as_u64()
                .map_or("–".to_owned(), |size| size.to_string())
        };
        let cost = match json["reason"].as_str() {
            Some(reason) => format!("{}: {reason}", sample.cell()),
            None => sample.cell(),
        };
        row(&[
            format!("k = {depth}"),
            size("nodes"),
            size("places"),
            size("transitions"),
            cost,
        ]);
        if !sample.succeeded {
            break;
        }
    }
}

/// Five counters from 0 to 9: exactly 100,000 states, and few edges for each.
fn counters() -> Net {
    let mut builder = NetBuilder::new();
    for digit in 0..5 {
        let (left, done) = (
            builder.place(&format!("left{digit}"), 9),
            builder.place(&format!("done{digit}"), 0),
        );
        let step = builder.transition(&format!("step{digit}"));
        builder.input(left, step, 1).output(step, done, 1);
    }
    builder.build().expect("a sound net")
}

fn median_milliseconds(mut work: impl FnMut()) -> f64 {
    let mut times = [(); 21].map(|()| {
        let start = Instant::now();
        work();
        start.elapsed()
    });
    times.sort_unstable();
    times[times.len() / 2].as_secs_f64() * 1e3
}

fn beside_explicit_search() {
    let (budget, net) = (Budget::new(), counters());
    let system = Reader::new()
        .read_file(example("ring"), &budget)
        .expect("the example reads");
    let ring = median_milliseconds(|| {
        let report = Approximator::new(&system)
            .depth(1)
            .check(system.patterns(), &budget);
        assert!(
            report
                .expect("sound patterns")
                .findings()
                .iter()
                .all(|finding| finding.to_string() == "absent")
        );
    });
    let explicit = median_milliseconds(|| {
        assert_eq!(
            Explorer::new(&net)
                .count(&budget)
                .expect("a bounded net")
                .states,
            100_000
        );
    });
    header(&[
        "ring at k = 1, with its patterns (ms)",
        "100,000 states (ms)",
        "ratio",
    ]);
    row(&[
        format!("{ring:.2}"),
        format!("{explicit:.2}"),
        format!("{:.2}", ring / explicit),
    ]);
}

/// The size of the Petri graph with which each method decides a system's patterns, and its time.
fn methods() {
    const METHODS: [&str; 4] = ["deepen", "refine", "backward", "automatic"];
    let own = |name: &str| (name.to_owned(), vec![example(name)]);
    let mut cases = Vec::from(["ring", "sessions", "chain", "pairs", "tree"].map(own));
    let early_loop = ["--pattern", "Secret(x) Link(x,y) Link(y,y)"].map(str::to_owned);
    cases.push((
        "chain, early_loop".into(),
        [&[example("chain")], &early_loop[..]].concat(),
    ));
    for (name, initial) in [
        ("PublicPrivateServer", "1"),
        ("Firewall", "1"),
        ("Firewall", "2"),
    ] {
        let Some(folder) = corpus("uncover") else {
            break;
        };
        let file = |end: &str| format!("{}/{name}/{name}{end}.xml", folder.display());
        let arguments = [
            file(""),
            "--errors".into(),
            file("Error"),
            "--initial".into(),
            initial.into(),
        ];
        cases.push((format!("{name} {initial}"), arguments.into()));
    }
    header(&[&["nodes/places/transitions, CPU s (MB)"], &METHODS[..]].concat());
    let limit = peer_limit(2.0);
    for (name, arguments) in cases {
        let cell = |method| {
            let mut command = placet();
            command.arg("approximate").args(&arguments);
            command.args(["--json", "--method", method, "--memory-limit", MEMORY_LIMIT]);
            command.args(["--time-limit", &limit.as_secs_f64().to_string()]);
            let sample = measure(&mut command, limit * 2);
            let json = sample.json();
            let sizes = ["nodes", "places", "transitions"].map(|key| json[key].to_string());
            match (sample.succeeded, json["nodes"].is_null()) {
                (false, _) => "undecided".to_owned(),
                (true, true) => sample.cell(),
                (true, false) => format!("{}, {}", sizes.join("/"), sample.cell()),
            }
        };
        row(&[&[name], &METHODS.map(cell)[..]].concat());
    }
}

fn main() {
    if selected("methods") {
        methods();
    }
    if selected("explicit") {
        beside_explicit_search();
    }
    for name in ["ring", "philosophers"]
        .into_iter()
        .filter(|name| selected(name))
    {
        against_depth(name, peer_limit(15.0));
    }
}
