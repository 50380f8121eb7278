//! How much of the Model Checking Contest is decided in ten seconds on one thread, and how much of
//! reachability with `--certified`.

mod common;

use std::collections::HashMap;
use std::time::Duration;

use common::instances::{Instance, instances};
use common::{header, measure, placet, row};
use placet::report::Examination;

/// The answers on which the contest's tools agree, by key.
fn consensus(instance: &Instance, examination: &str) -> HashMap<String, String> {
    let table = std::fs::read_to_string(instance.folder.join("expected.tsv"));
    let table = table.expect("the instance has its answers");
    let agreed = |line: &str| match Vec::from_iter(line.split('\t'))[..] {
        [own, key, value] if own == examination && value != "?" => Some((key.into(), value.into())),
        _ => None,
    };
    table.lines().filter_map(agreed).collect()
}

/// How many of the `expected` answers the command gives. It names those that it contradicts.
fn decided(
    instance: &Instance,
    examination: &str,
    flags: &[&str],
    expected: &HashMap<String, String>,
) -> usize {
    if expected.is_empty() {
        return 0;
    }
    let mut command = placet();
    command.arg("mcc").arg(&instance.folder).args(flags);
    command.args([examination, "--time-limit", "10"]);
    let lines = measure(&mut command, Duration::from_secs(15)).stdout;
    let answers = lines.lines().filter_map(|line| {
        let mut words = line.split(' ').skip(1);
        let (key, value) = (words.next()?, words.next()?);
        let agreed = expected.get(key)?;
        if agreed != value {
            println!(
                "{}: {key} is {value}, and listed as {agreed}",
                instance.name
            );
        }
        Some(key)
    });
    answers.count()
}

fn main() {
    let plain = Examination::ALL.iter().map(|it| (it.name(), &[][..]));
    let certified = ["ReachabilityCardinality", "ReachabilityFireability"]
        .map(|name| (name, &["--certified"][..]));
    let runs = Vec::from_iter(plain.chain(certified));
    for kind in ["-PT-", "-COL-"] {
        let Some(instances) = instances(kind) else {
            return;
        };
        let mut totals = vec![(0, 0); runs.len()];
        for instance in instances {
            for (&(examination, flags), (asked, answered)) in runs.iter().zip(&mut totals) {
                let expected = consensus(&instance, examination);
                *asked += expected.len();
                *answered += decided(&instance, examination, flags, &expected);
            }
        }
        let title = format!("Examination, {}", kind.trim_matches('-'));
        header(&[&title, "Questions", "Decided", "Left"]);
        for (&(examination, flags), (asked, answered)) in runs.iter().zip(totals) {
            if asked > 0 {
                row(&[
                    [&[examination], flags].concat().join(" "),
                    asked.to_string(),
                    format!("{:.1}%", 100.0 * answered as f64 / asked as f64),
                    (asked - answered).to_string(),
                ]);
            }
        }
    }
}
