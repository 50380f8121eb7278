//! Explicit exploration beside LoLA and LTSmin, and how it scales and keeps its limits.

mod common;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use common::{Sample, geometric_mean, header, measure, median, placet, row, selected};

/// Each with the logarithm of the smallest table in which LTSmin finishes it.
const NETS: [(&str, u32); 12] = [
    ("Kanban-PT-00005", 22),
    ("FMS-PT-00005", 22),
    ("SwimmingPool-PT-02", 23),
    ("TCPcondis-PT-05", 22),
    ("MAPK-PT-00008", 23),
    ("SmallOperatingSystem-PT-MT0064DC0032", 24),
    ("Dekker-PT-015", 20),
    ("Peterson-PT-3", 23),
    ("LamportFastMutEx-PT-4", 22),
    ("SharedMemory-PT-000010", 24),
    ("Railroad-PT-010", 22),
    ("Referendum-PT-0015", 26),
];
const PHILOSOPHERS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/nets/philosophers.pn");
const OWN_LIMIT: Duration = Duration::from_secs(120);

fn explore(net: &Path, arguments: &[&str]) -> Command {
    let mut command = placet();
    command
        .arg("states")
        .arg(net)
        .args(["--engine", "explicit", "--json"])
        .args(arguments);
    command
}

fn figure(sample: &Sample, key: &str) -> u64 {
    sample.json()[key]
        .as_str()
        .and_then(|text| text.parse().ok())
        .expect("placet prints its counts")
}

fn ltsmin(program: &Path, net: &Path, table: u32, states: u64, limit: Duration) -> Sample {
    let options = ["--threads=1", "--state=tree", &format!("-s{table}")];
    let sample = measure(Command::new(program).args(options).arg(net), limit);
    assert!(
        sample.timed_out || sample.stderr.contains(&format!("Explored {states} states")),
        "{}",
        sample.stderr
    );
    sample
}

fn lola(program: &Path, net: &Path, states: u64, limit: Duration) -> Sample {
    let folder = tempfile::tempdir().expect("a scratch folder");
    let converted = folder.path().join("net.lola");
    assert!(measure(placet().arg("convert").arg(net).arg(&converted), OWN_LIMIT).succeeded);
    let options = [
        "--nolog",
        "--check=full",
        "--stubborn=off",
        "--store=prefix",
        "--encoder=bit",
        "--bucketing",
    ];
    let sample = measure(Command::new(program).args(options).arg(converted), limit);
    assert!(
        sample.timed_out || sample.stderr.contains(&format!(" {states} markings")),
        "{}",
        sample.stderr
    );
    sample
}

fn beside_peers(corpus: &Path) {
    let [ltsmin_program, lola_program]: [Option<PathBuf>; 2] =
        ["pnml2lts-mc", "lola"].map(common::peer);
    let (mut ratios, mut gains) = (Vec::new(), Vec::new());
    println!("\nCPU seconds (peak MB). LoLA is cut off once it is slower than LTSmin.");
    header(&[
        "Net",
        "States",
        "placet",
        "LTSmin",
        "Its table",
        "LoLA",
        "Times as fast",
        "Gain from 2 threads",
    ]);
    for (name, table) in NETS.into_iter().filter(|net| selected(net.0)) {
        let net = corpus.join(name).join("model.pnml");
        let [one, two] = ["1", "2"]
            .map(|threads| median(&mut explore(&net, &["--threads", threads]), OWN_LIMIT, 3));
        let (states, limit) = (figure(&one, "states"), common::peer_limit(45.0));
        assert_eq!(figure(&two, "states"), states);
        let first = ltsmin_program
            .as_ref()
            .map(|program| ltsmin(program, &net, table, states, limit));
        let limit = first
            .as_ref()
            .map_or(limit, |sample| Duration::from_secs_f64(sample.wall));
        let second = lola_program
            .as_ref()
            .map(|program| lola(program, &net, states, limit));
        let peers = first.iter().chain(&second);
        let best = peers.min_by(|a, b| a.cpu.total_cmp(&b.cpu));
        ratios.extend(best.map(|best| best.cpu / one.cpu));
        gains.push(one.wall / two.wall);
        let or_dash = |cell: Option<String>| cell.unwrap_or_else(|| "–".to_owned());
        row(&[
            name.to_owned(),
            states.to_string(),
            one.cell(),
            or_dash(first.as_ref().map(Sample::cell)),
            format!("2^{table}"),
            or_dash(second.as_ref().map(Sample::cell)),
            or_dash(best.map(|best| best.times(&one))),
            format!("{:.2}", one.wall / two.wall),
        ]);
    }
    println!(
        "\nGain from two threads: geometric mean {:.2}",
        geometric_mean(&gains)
    );
    if !ratios.is_empty() {
        println!(
            "Speed over the faster peer: geometric mean {:.1}×",
            geometric_mean(&ratios)
        );
    }
}

fn scaling() {
    header(&["Philosophers", "States", "ns an edge", "Bytes a state"]);
    for count in [13, 14, 15, 16] {
        let sample = median(
            &mut explore(Path::new(PHILOSOPHERS), &["-D", &format!("n={count}")]),
            OWN_LIMIT,
            1,
        );
        let (states, edges) = (figure(&sample, "states"), figure(&sample, "edges"));
        let (time, bytes) = (
            sample.cpu * 1e9 / edges as f64,
            sample.megabytes * f64::from(1 << 20) / states as f64,
        );
        row(&[
            count.to_string(),
            states.to_string(),
            format!("{time:.1}"),
            format!("{bytes:.1}"),
        ]);
    }
}

fn limits() {
    header(&["Limit on 40 philosophers", "Wall seconds", "Peak MB"]);
    for limit in [
        ["--memory-limit", "32M"],
        ["--memory-limit", "256M"],
        ["--time-limit", "1"],
        ["--time-limit", "5"],
    ] {
        let sample = measure(
            explore(Path::new(PHILOSOPHERS), &["-D", "n=40"]).args(limit),
            OWN_LIMIT,
        );
        row(&[
            limit.join(" "),
            format!("{:.2}", sample.wall),
            format!("{:.0}", sample.megabytes),
        ]);
    }
}

fn main() {
    if let Some(corpus) = common::corpus("mcc").filter(|_| NETS.iter().any(|net| selected(net.0))) {
        beside_peers(&corpus);
    }
    if selected("scaling") {
        scaling();
    }
    if selected("limits") {
        limits();
    }
}
