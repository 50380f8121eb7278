//! The cost of fairness in the search for cycles, on one product.

mod common;

use std::fmt::Write;
use std::time::Duration;

use common::{header, median, placet, row, selected};

/// Each case is a number of processes, and the steps that each of them takes.
const CASES: [(usize, usize); 2] = [(5, 10), (10, 3)];

/// Processes that go round beside a counter that only falls. Each level of the counter is one
/// component of the product, so the search must finish them all, and keep track of fairness in each.
///
/// The formula holds with no fairness, and names a step, which switches every reduction off.
fn net(processes: usize, steps: usize) -> String {
    let mut text = String::from("pl left (10)\ntr fall left ->\ntr stop left*11 -> stopped\n");
    for (process, step) in
        (0..processes).flat_map(|process| (0..steps).map(move |step| (process, step)))
    {
        let next = (step + 1) % steps;
        writeln!(
            text,
            "tr t{process}_{step} p{process}_{step} -> p{process}_{next}"
        )
        .unwrap();
    }
    (0..processes).for_each(|process| writeln!(text, "pl p{process}_0 (1)").unwrap());
    text
}

fn main() {
    let folder = tempfile::tempdir().expect("a scratch folder");
    let path = folder.path().join("rounds.net");
    header(&[
        "Net",
        "States",
        "Fair transitions",
        "No fairness",
        "Weak",
        "Ratio",
        "Strong",
        "Ratio",
    ]);
    for (processes, steps) in CASES {
        let name = format!("{processes} rounds of {steps}");
        if !selected(&name) {
            continue;
        }
        std::fs::write(&path, net(processes, steps)).expect("the net is written");
        let names = (0..processes * steps).map(|at| format!("t{}_{}", at / steps, at % steps));
        let fair = names.collect::<Vec<_>>().join(",");
        let [none, weak, strong] =
            [None, Some("--weakly-fair"), Some("--strongly-fair")].map(|flag| {
                let mut command = placet();
                command.arg("check").arg(&path).args([
                    "--ltl",
                    "F G !fires(fall, stop)",
                    "--engine",
                    "ltl",
                    "--json",
                ]);
                command.args(flag.iter().flat_map(|flag| [flag, fair.as_str()]));
                let sample = median(&mut command, Duration::from_secs(120), 3);
                assert_eq!(
                    sample.json()["results"][0]["verdict"],
                    "true",
                    "{}",
                    sample.stderr
                );
                sample
            });
        row(&[
            name,
            (11 * steps.pow(processes as u32)).to_string(),
            (processes * steps).to_string(),
            none.cell(),
            weak.cell(),
            format!("{:.2}", weak.cpu / none.cpu),
            strong.cell(),
            format!("{:.2}", strong.cpu / none.cpu),
        ]);
    }
}
