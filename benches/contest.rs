//! How much of the Model Checking Contest is decided in ten seconds on one thread, beside an
//! earlier release if that is on `PATH` as `placet-released`.

mod common;

use std::collections::HashMap;
use std::process::Command;
use std::time::Duration;

use common::instances::{Instance, instances};
use common::{header, measure, peer, placet, row};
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
    mut command: Command,
    instance: &Instance,
    examination: &str,
    expected: &HashMap<String, String>,
) -> usize {
    command.arg("mcc").arg(&instance.folder);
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
    let released = peer("placet-released");
    for kind in ["-PT-", "-COL-"] {
        let Some(instances) = instances(kind) else {
            return;
        };
        let mut totals = vec![[0; 3]; Examination::ALL.len()];
        for instance in instances {
            for (examination, total) in Examination::ALL.iter().zip(&mut totals) {
                let expected = consensus(&instance, examination.name());
                let commands = [placet()]
                    .into_iter()
                    .chain(released.iter().map(Command::new));
                total[0] += expected.len();
                for (command, count) in commands
                    .zip(&mut total[1..])
                    .filter(|_| !expected.is_empty())
                {
                    *count += decided(command, &instance, examination.name(), &expected);
                }
            }
        }
        let title = format!("Examination, {}", kind.trim_matches('-'));
        header(&[
            &title,
            "Questions",
            "Decided",
            "Left",
            "Left by the release",
        ]);
        for (examination, [asked, ours, theirs]) in Examination::ALL.iter().zip(totals) {
            row(&[
                examination.name().to_owned(),
                asked.to_string(),
                format!("{:.1}%", 100.0 * ours as f64 / asked.max(1) as f64),
                (asked - ours).to_string(),
                released
                    .as_ref()
                    .map_or(String::new(), |_| (asked - theirs).to_string()),
            ]);
        }
    }
}
