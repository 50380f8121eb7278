//! Nets with variables beside Spin, for safety and for liveness, with no reduction on either side.
//!
//! Each model in `benches/spin` is there as a net and in Promela, with the same states. Spin's time
//! is that of its verifier alone, whose stack and table are sized for the model.

mod common;

use std::path::Path;
use std::process::Command;
use std::time::Duration;

use common::{geometric_mean, header, measure, median, peer, placet, row, selected};

/// The name, the number of processes, and the most that may be inside at once.
const MODELS: [(&str, u32, u32); 3] = [
    ("peterson", 4, 1),
    ("lamport", 5, 1),
    ("philosophers", 13, 6),
];
const LIMIT: Duration = Duration::from_secs(300);

/// The number just before or after `words` in Spin's output.
fn figure(output: &str, words: &str, is_after: bool) -> Option<u64> {
    let (before, after) = output.split_once(words)?;
    let number = match is_after {
        true => after.split_whitespace().next(),
        false => before.split_whitespace().next_back(),
    };
    number?.trim_end_matches(',').parse().ok()
}

/// Builds Spin's verifier in `folder`, and gives the command that runs it.
fn verifier(
    spin: &Path,
    source: &Path,
    processes: u32,
    is_liveness: bool,
    folder: &Path,
) -> Command {
    let succeed = |command: &mut Command| {
        let output = command
            .current_dir(folder)
            .output()
            .expect("the program starts");
        assert!(output.status.success(), "{command:?}: {output:?}");
        String::from_utf8_lossy(&output.stdout).into_owned()
    };
    // The three options turn off Spin's own ways to merge states.
    succeed(
        Command::new(spin)
            .args(["-o1", "-o2", "-o3", &format!("-DN={processes}"), "-a"])
            .arg(source),
    );
    let mode: &[&str] = if is_liveness {
        &[]
    } else {
        &["-DSAFETY", "-DNOCLAIM"]
    };
    succeed(
        Command::new("cc")
            .args([
                "-O2",
                "-w",
                "-DNOREDUCE",
                "-DNOFAIR",
                "-DNOBOUNDCHECK",
                "pan.c",
                "-o",
                "pan",
            ])
            .args(mode),
    );
    let run = |depth: u64, table_bits: u32| {
        let mut pan = Command::new(folder.join("pan"));
        pan.args(["-n", &format!("-m{depth}"), &format!("-w{table_bits}")])
            .args(is_liveness.then_some("-a"));
        pan
    };
    let trial = succeed(&mut run(8_000_000, 23));
    assert!(!trial.contains("too small"), "{trial}");
    let states = figure(&trial, "states, stored", false).expect("a count");
    run(
        figure(&trial, "depth reached", true).expect("a depth") + 100,
        states.ilog2() + 2,
    )
}

fn main() {
    let spin = peer("spin");
    let mut ratios = Vec::new();
    header(&["Model", "States", "Question", "placet", "Spin", "Ratio"]);
    for (name, processes, room) in MODELS.into_iter().filter(|model| selected(model.0)) {
        let source = Path::new(env!("CARGO_MANIFEST_DIR"))
            .join("benches/spin")
            .join(name);
        let ours = |command: &str, arguments: &[&str], runs| {
            let mut placet = placet();
            placet
                .arg(command)
                .arg(source.with_extension("pn"))
                .args(arguments);
            median(
                placet.args(["--json", "-D", &format!("n={processes}")]),
                LIMIT,
                runs,
            )
        };
        let counted = ours("states", &["--variables", "--engine", "explicit"], 1).json();
        let states: u64 = counted["states"]
            .as_str()
            .and_then(|text| text.parse().ok())
            .expect("a count");
        let invariant = format!("AG inside <= {room}");
        for (question, arguments) in [
            ("safety", ["--engine", "explicit", "--formula", &invariant]),
            ("liveness", ["--engine", "ltl", "--ltl", "G F inside"]),
        ] {
            let own = ours("check", &arguments, 3);
            assert_eq!(
                own.json()["results"][0]["verdict"],
                "true",
                "{name}, {question}"
            );
            let mut cells = vec![
                format!("{name}, {processes}"),
                states.to_string(),
                question.to_owned(),
                own.cell(),
            ];
            if let Some(spin) = &spin {
                let (folder, is_liveness) = (
                    tempfile::tempdir().expect("a scratch folder"),
                    question == "liveness",
                );
                let mut pan = verifier(
                    spin,
                    &source.with_extension("pml"),
                    processes,
                    is_liveness,
                    folder.path(),
                );
                let theirs = measure(&mut pan, LIMIT);
                assert_eq!(
                    figure(&theirs.stdout, "errors:", true),
                    Some(0),
                    "{}",
                    theirs.stdout
                );
                assert!(
                    is_liveness || figure(&theirs.stdout, "states, stored", false) == Some(states)
                );
                ratios.push(theirs.cpu / own.cpu);
                cells.extend([theirs.cell(), theirs.times(&own)]);
            }
            row(&cells);
        }
    }
    if !ratios.is_empty() {
        println!(
            "\nSpeed over Spin: geometric mean {:.1}×",
            geometric_mean(&ratios)
        );
    }
}
