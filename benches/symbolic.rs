//! Counting on decision diagrams, beside LTSmin's `pnml2lts-sym`.

mod common;

use std::path::Path;
use std::process::Command;
use std::time::Duration;

use common::{
    Sample, corpus, geometric_mean, header, measure, median, peer, peer_limit, placet, row,
    selected,
};

const NETS: [&str; 17] = [
    "Kanban-PT-00005",
    "Kanban-PT-00050",
    "Kanban-PT-00100",
    "FMS-PT-00005",
    "FMS-PT-00050",
    "FMS-PT-00100",
    "SwimmingPool-PT-02",
    "TCPcondis-PT-05",
    "SmallOperatingSystem-PT-MT0064DC0032",
    "Peterson-PT-3",
    "LamportFastMutEx-PT-4",
    "SharedMemory-PT-000010",
    "Railroad-PT-010",
    "Referendum-PT-0015",
    "Dekker-PT-015",
    "Philosophers-PT-000100",
    "MAPK-PT-00008",
];
const LARGE: &str = "Kanban-PT-01000";
const LTSMIN_OPTIONS: &str = "--vset=lddmc --lace-workers=1 --lace-dqsize=1000000 --saturation=sat -rbs,w2W,ru,hf --sylvan-sizes=20,26,20,26 --precise";

fn count(net: &Path, runs: usize) -> (String, Sample) {
    let sample = median(
        placet()
            .arg("states")
            .arg(net)
            .args(["--engine", "symbolic", "--json"]),
        Duration::from_secs(60),
        runs,
    );
    (
        sample.json()["states"].as_str().unwrap_or("–").to_owned(),
        sample,
    )
}

fn main() {
    let Some(folder) = corpus("mcc") else {
        return;
    };
    let (ltsmin, limit) = (peer("pnml2lts-sym"), peer_limit(10.0));
    println!("LTSmin runs with {LTSMIN_OPTIONS}, for at most {limit:?}");
    header(&[
        "Net",
        "States",
        "placet s (MB)",
        "LTSmin s (MB)",
        "Times as fast",
    ]);
    let mut ratios = Vec::new();
    for name in NETS.into_iter().filter(|name| selected(name)) {
        let net = folder.join(name).join("model.pnml");
        let (states, own) = count(&net, 3);
        let mut cells = vec![name.to_owned(), states.clone(), own.cell()];
        if let Some(ltsmin) = &ltsmin {
            let other = measure(
                Command::new(ltsmin)
                    .args(LTSMIN_OPTIONS.split(' '))
                    .arg(&net),
                limit,
            );
            assert!(
                other.timed_out || other.stderr.contains(&format!("precisely {states} states")),
                "{name}: LTSmin fails, or its count differs"
            );
            ratios.push(other.cpu / own.cpu);
            cells.extend([other.cell(), other.times(&own)]);
        }
        row(&cells);
    }
    if selected(LARGE) {
        let (states, own) = count(&folder.join(LARGE).join("model.pnml"), 1);
        row(&[LARGE.to_owned(), states, own.cell()]);
    }
    if !ratios.is_empty() {
        println!(
            "\nSpeed over LTSmin: geometric mean {:.1}×",
            geometric_mean(&ratios)
        );
    }
}
