//! Unfolding beside Cunf, the three encodings, the SAT check, and many readers of one place.

mod common;

use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use common::{
    Sample, corpus, geometric_mean, header, measure, median, peer, peer_limit, placet, row,
    selected,
};
use placet::net::NetBuilder;
use placet::run::Budget;
use placet::unfold::Unfolder;

const NETS: [&str; 11] = [
    "bds_1.sync",
    "byzagr4_1b",
    "ftp_1.sync",
    "furnace_4",
    "key_4",
    "rw_1w3r",
    "q_1.sync",
    "dpd_7.sync",
    "elevator_4.old",
    "rw_12.sync",
    "rw_2w1r",
];
const OWN_LIMIT: Duration = Duration::from_secs(10);

fn unfold(net: &Path, arcs: &str, runs: usize) -> Sample {
    median(
        placet()
            .arg("unfold")
            .arg(net)
            .args(["--json", "--arcs", arcs]),
        OWN_LIMIT,
        runs,
    )
}

fn beside_cunf(cunf: &Path, nets: &[(&str, std::path::PathBuf)]) {
    header(&[
        "Net",
        "Events",
        "placet s (MB)",
        "Cunf s (MB)",
        "Speed",
        "Memory",
    ]);
    let mut ratios = Vec::new();
    for (name, net) in nets {
        let own = unfold(net, "contextual", 5);
        let other = measure(
            Command::new(cunf).args(["-i", "-c", "mole"]).arg(net),
            peer_limit(120.0),
        );
        let events = own.json()["events"].to_string();
        let counted = other
            .stdout
            .lines()
            .find_map(|line| line.strip_prefix("events")?.split(':').nth(1));
        assert!(
            other.timed_out || counted.map(str::trim) == Some(&events),
            "{name}: the counts differ"
        );
        ratios.push(other.cpu / own.cpu);
        let (speed, memory) = (other.cpu / own.cpu, own.megabytes / other.megabytes);
        row(&[
            name.to_string(),
            events,
            own.cell(),
            other.cell(),
            format!("{speed:.1}×"),
            format!("{memory:.2}"),
        ]);
    }
    let least = ratios.iter().copied().fold(f64::INFINITY, f64::min);
    println!(
        "\nSpeed over Cunf: geometric mean {:.1}×, least {least:.1}×",
        geometric_mean(&ratios)
    );
}

fn encodings(nets: &[(&str, std::path::PathBuf)]) {
    header(&[
        "Net",
        "Contextual events, s (MB)",
        "Plain",
        "Replicated",
        "Deadlock",
        "Unfold and SAT s (MB)",
    ]);
    for (name, net) in nets {
        let mut cells = vec![name.to_string()];
        for arcs in ["contextual", "plain", "replicated"] {
            let sample = unfold(net, arcs, 1);
            cells.push(format!(
                "{}, {}",
                sample.json()["events"]
                    .as_u64()
                    .map_or("–".to_owned(), |events| events.to_string()),
                sample.cell()
            ));
        }
        let check = measure(
            placet()
                .arg("check")
                .arg(net)
                .args(["--json", "--deadlock", "--engine", "unfolding"]),
            OWN_LIMIT,
        );
        cells.extend([
            check.json()["results"][0]["verdict"]
                .as_str()
                .unwrap_or("–")
                .to_owned(),
            check.cell(),
        ]);
        row(&cells);
    }
}

fn readers() {
    header(&["Readers", "Events", "ms", "µs per reader"]);
    for count in [125, 250, 500, 1000] {
        let mut builder = NetBuilder::new();
        let shared = builder.place("shared", 1);
        for reader in 0..count {
            let (before, after) = (
                builder.place(&format!("before{reader}"), 1),
                builder.place(&format!("after{reader}"), 0),
            );
            let look = builder.transition(&format!("look{reader}"));
            builder
                .input(before, look, 1)
                .read(shared, look, 1)
                .output(look, after, 1);
        }
        let unfolder = Unfolder::new(&builder.build().expect("a valid net"));
        let timed = |_| {
            let start = Instant::now();
            let events = unfolder
                .unfold(&Budget::new())
                .expect("a safe net")
                .events()
                .len();
            (start.elapsed(), events)
        };
        let (time, events) = (0..21).map(timed).min().expect("some runs");
        let millis = time.as_secs_f64() * 1e3;
        row(&[
            count.to_string(),
            events.to_string(),
            format!("{millis:.3}"),
            format!("{:.2}", millis * 1e3 / f64::from(count)),
        ]);
    }
}

fn main() {
    if let Some(folder) = corpus("unfolding") {
        let nets: Vec<_> = NETS
            .into_iter()
            .filter(|name| selected(name))
            .map(|name| (name, folder.join(format!("{name}.ll_net"))))
            .collect();
        if let Some(cunf) = peer("cunf") {
            beside_cunf(&cunf, &nets);
        }
        encodings(&nets);
    }
    if selected("readers") {
        readers();
    }
}
