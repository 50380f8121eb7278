//! The commands whose cost must follow the size of the net, and running them in little memory.
#![cfg(feature = "cli")]
#![allow(dead_code, unreachable_pub)]

use std::path::Path;
use std::process::{Command, Output, Stdio};

use serde_json::Value;

use crate::shapes::shape;

/// Every command that reads a net. `NET` is its file and `OUT` begins a scratch file's name.
/// `UNTIMED` drops times. `LISTED` marks what lists markings: a fork has too many, so there it
/// becomes a state limit.
pub const COMMANDS: [&str; 33] = [
    "info NET",
    "convert NET UNTIMED -o OUT.pnml",
    "states NET UNTIMED --engine explicit LISTED",
    "states NET UNTIMED --engine symbolic",
    "states NET --variables LISTED",
    "check NET UNTIMED --deadlock",
    "check NET UNTIMED --live",
    "check NET UNTIMED --formula EF~!p0",
    "check NET UNTIMED --formula AG~EF~p0",
    "check NET UNTIMED --ltl F~!p0",
    "structure NET",
    "unfold NET UNTIMED",
    "unfold NET UNTIMED --merge",
    "diagnose NET UNTIMED --fault t0 t0",
    "soundness NET UNTIMED",
    "replay NET UNTIMED t0",
    "cover NET UNTIMED --target p0>=2",
    "cover NET UNTIMED --target p1>=1",
    "graph NET -o OUT.graph LISTED",
    "graph NET --components LISTED",
    "graph NET --coverability LISTED",
    "graph NET --timed",
    "coverability NET LISTED",
    "query NET -e max~s~in~S~[card(marked(s))] LISTED",
    "print NET LISTED",
    "print NET --depth 1",
    "draw NET --around p0 --depth 0 -o OUT.svg",
    "draw NET --dot --limit 1000000 -o OUT.dot",
    "draw NET --show graph --dot --limit 1000000 -o OUT.dot LISTED",
    "timed NET",
    "timed NET --direct",
    "simulate NET --firings 1000 --replications 2",
    "simulate NET --firings 1000 --replications 1 --trace OUT.csv --plot-tokens OUT.svg",
];

/// Writes the shape into `folder`, and gives the arguments of one of [`COMMANDS`] for it.
pub fn arguments(command: &str, name: &str, size: usize, folder: &Path) -> Vec<String> {
    let net = folder.join(format!("{name}-{size}.pn"));
    if !net.exists() {
        std::fs::write(&net, shape(name, size)).expect("a scratch file");
    }
    let expand = |word: &str| match word {
        "NET" => vec![net.display().to_string()],
        "UNTIMED" => vec!["--ignore".to_owned(), "time".to_owned()],
        "LISTED" if name == "fork" => vec!["--state-limit".to_owned(), "100".to_owned()],
        "LISTED" => Vec::new(),
        _ if word.starts_with("OUT") => vec![folder.join(word).display().to_string()],
        _ => vec![word.replace('~', " ")],
    };
    command.split(' ').flat_map(expand).collect()
}

/// Runs placet in an address space of so many megabytes.
pub fn confined(megabytes: u64, arguments: &[String]) -> Output {
    Command::new("sh")
        .args(["-c", r#"ulimit -v "$0" && exec "$@""#])
        .arg((megabytes << 10).to_string())
        .arg(env!("CARGO_BIN_EXE_placet"))
        .args(arguments)
        .stdin(Stdio::null())
        .output()
        .expect("a shell")
}

/// The megabytes in which placet starts, to within 4.
pub fn least_address_space() -> u64 {
    let starts = |&megabytes: &u64| {
        let output = confined(megabytes, &["example".to_owned()]);
        output.status.success()
    };
    (4..1024).step_by(4).find(starts).expect("placet starts")
}

/// What is wrong with a `--json` run that was short of memory, beside a run that had `plenty`.
/// It must give the same answer, or stop and name a limit.
pub fn disorder(confined: &Output, plenty: &Output) -> Option<String> {
    let said =
        String::from_utf8_lossy(&[&*confined.stderr, &confined.stdout].concat()).into_owned();
    let is_same = confined.status == plenty.status && findings(confined) == findings(plenty);
    let is_orderly = match confined.status.code() {
        _ if said.contains("panicked") || said.contains("internal error") => false,
        Some(3) => is_same || said.contains("memory") || said.contains("time limit"),
        // With less memory another engine may get its turn, and succeed.
        Some(0) => is_same || plenty.status.code() == Some(3),
        Some(_) => is_same,
        None => false,
    };
    (!is_orderly).then(|| format!("{}: {:.200}", confined.status, said.replace('\n', " ")))
}

/// The part of a result that does not depend on the engine that gave it.
fn findings(output: &Output) -> Vec<Value> {
    let json: Value = serde_json::from_slice(&output.stdout).unwrap_or_default();
    // A printout can be whole although its graph, which its first line describes, is not.
    if let Some(text) = json["text"].as_str() {
        return text.lines().skip(1).map(Value::from).collect();
    }
    let keys = [
        "/verdict",
        "/results/0/verdict",
        "/results/0/value",
        "/states",
        "/edges",
        "/deadlocks",
        "/events",
        "/markings",
        "/throughput",
        "/error",
        "/reason",
    ];
    keys.map(|key| json.pointer(key).cloned().unwrap_or_default())
        .into()
}
