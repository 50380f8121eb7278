//! `placet cover` beside mist, on the corpus and on the thread examples.
//!
//! mist runs on the cases that the corpus lists it as finishing, and on all under `PLACET_ALL_CASES=1`.

mod common;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use common::{
    Sample, corpus, geometric_mean, greatest, header, measure, median, peer, peer_limit, placet,
    row, selected,
};

const LIMIT: Duration = Duration::from_secs(10);
/// The times of mist, in seconds, that count for the ratio.
const COMPARED: std::ops::RangeInclusive<f64> = 0.1..=10.0;

fn cover(path: &Path, options: &[&str]) -> (Sample, String) {
    let mut command = placet();
    command.arg("cover").arg(path).args(options).args([
        "--json",
        "--time-limit",
        "10",
        "--memory-limit",
        "2G",
    ]);
    let sample = median(&mut command, 2 * LIMIT, 3);
    let json = sample.json();
    let verdict = match json["verdict"].as_str() {
        Some("unsafe") if json["fewest_steps"] == true => "minimally unsafe",
        verdict => verdict.unwrap_or("failed"),
    };
    let verdict = verdict.to_owned();
    (sample, verdict)
}

fn run_mist(mist: &Path, path: &Path) -> Sample {
    measure(
        Command::new(mist).arg("--backward").arg(path),
        peer_limit(12.0),
    )
}

/// Prints the corpus's table, and gives mist's time on `examplelea`.
fn counter_machines(folder: &Path, mist: Option<&Path>) -> Option<f64> {
    let table =
        std::fs::read_to_string(folder.join("expected.tsv")).expect("the corpus has a table");
    let (mut ratios, mut decided, mut cases, mut yardstick) = (Vec::new(), 0, 0, None);
    let mut times = Vec::new();
    header(&["Case", "Verdict", "placet s (MB)", "mist s (MB)", "Ratio"]);
    for line in table.lines().skip(1).filter(|line| selected(line)) {
        let [file, expected, _, listed] = line.split('\t').collect::<Vec<_>>()[..] else {
            continue;
        };
        let (own, verdict) = cover(&folder.join(file), &[]);
        let is_decided = verdict.ends_with("safe");
        assert!(
            !is_decided || expected == "?" || verdict.trim_start_matches("minimally ") == expected,
            "{file} is not {verdict}"
        );
        (decided, cases) = (decided + usize::from(is_decided), cases + 1);
        times.push(own.cpu);
        let finishes =
            listed.parse::<f64>().is_ok() || std::env::var_os("PLACET_ALL_CASES").is_some();
        let other = mist
            .filter(|_| finishes)
            .map(|mist| run_mist(mist, &folder.join(file)));
        let time = other
            .as_ref()
            .filter(|sample| sample.succeeded)
            .map(|sample| sample.cpu);
        let ratio = time
            .filter(|time| COMPARED.contains(time))
            .map(|time| time / own.cpu);
        ratios.extend(ratio);
        yardstick = yardstick.or(time.filter(|_| file.ends_with("/examplelea.spec")));
        row(&[
            file.to_owned(),
            verdict,
            own.cell(),
            other.map_or("not run".into(), |sample| sample.cell()),
            ratio.map_or(String::new(), |ratio| format!("{ratio:.0}")),
        ]);
    }
    println!(
        "\ndecided: {decided} of {cases}, the slowest in {:.2} s",
        greatest(times)
    );
    if !ratios.is_empty() {
        println!(
            "mist's time over placet's, geometric mean of {} cases: {:.0}, and {:.0} at least",
            ratios.len(),
            geometric_mean(&ratios),
            ratios.iter().copied().fold(f64::INFINITY, f64::min)
        );
    }
    yardstick
}

fn thread_programs(yardstick: Option<f64>) {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("examples/threads");
    let entries = std::fs::read_dir(folder).expect("the examples are there");
    let mut paths: Vec<PathBuf> = entries
        .map(|entry| entry.expect("the folder reads").path())
        .collect();
    paths.sort();
    header(&[
        "Example",
        "Verdict",
        "placet s (MB)",
        "mist's time on examplelea over that",
        "With --deadlock",
    ]);
    for path in paths {
        let (own, verdict) = cover(&path, &[]);
        let (stuck, with_deadlock) = cover(&path, &["--deadlock"]);
        let name = path
            .file_name()
            .unwrap_or_default()
            .to_string_lossy()
            .into_owned();
        row(&[
            name,
            verdict,
            own.cell(),
            yardstick.map_or(String::new(), |time| format!("{:.0}", time / own.cpu)),
            format!("{with_deadlock}, {}", stuck.cell()),
        ]);
    }
}

fn main() {
    let mist = peer("mist");
    thread_programs(
        corpus("coverability").and_then(|folder| counter_machines(&folder, mist.as_deref())),
    );
}
