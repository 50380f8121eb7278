//! Real processes of the `placet` command.
#![cfg(all(feature = "cli", unix))]

use std::path::Path;
use std::process::{Child, Command, Output, Stdio};
use std::time::Duration;

use serde_json::Value;

use super::addresses;

const PHILOSOPHERS: &str = "examples/nets/philosophers.pn";

fn start(folder: &Path, processes: usize, arguments: &[&str]) -> Vec<Child> {
    start_after(":", folder, processes, arguments)
}

/// Each process runs the shell's `prelude` first.
fn start_after(prelude: &str, folder: &Path, processes: usize, arguments: &[&str]) -> Vec<Child> {
    let hosts = folder.join("hosts");
    std::fs::write(&hosts, addresses(processes).join("\n")).unwrap();
    let start = |process: usize| {
        let mut command = Command::new("sh");
        command.args([
            "-c",
            &format!("{prelude}; exec \"$@\""),
            "sh",
            env!("CARGO_BIN_EXE_placet"),
        ]);
        command.args(arguments).arg("--cluster").arg(&hosts);
        command.args(["--process", &process.to_string()]);
        command
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap()
    };
    (0..processes).map(start).collect()
}

fn finish(children: Vec<Child>) -> Vec<Output> {
    children
        .into_iter()
        .map(|child| child.wait_with_output().unwrap())
        .collect()
}

fn json(output: &Output) -> Value {
    assert!(output.status.success(), "{output:?}");
    serde_json::from_slice(&output.stdout).unwrap()
}

#[test]
fn process_0_prints_the_usual_result() {
    let folder = tempfile::tempdir().unwrap();
    let counting = [
        "states",
        PHILOSOPHERS,
        "-D",
        "n=7",
        "--engine",
        "explicit",
        "--threads",
        "2",
    ];
    let variables = [
        "states",
        "examples/nets/peterson.pn",
        "--variables",
        "--engine",
        "explicit",
    ];
    for arguments in [&counting[..], &variables] {
        let alone = Command::new(env!("CARGO_BIN_EXE_placet"))
            .args(arguments)
            .output()
            .unwrap();
        let outputs = finish(start(folder.path(), 3, arguments));
        assert_eq!(outputs[0], alone);
        for other in &outputs[1..] {
            assert!(
                other.status.success() && other.stdout.is_empty() && other.stderr.is_empty(),
                "{other:?}"
            );
        }
    }
    let checking = [
        "check",
        PHILOSOPHERS,
        "-D",
        "n=7",
        "--deadlock",
        "--bound",
        "fork_busy0",
        "--json",
    ];
    let results = &json(&finish(start(folder.path(), 2, &checking))[0])["results"];
    assert_eq!(results[0]["witness"].as_array().unwrap().len(), 7);
    assert_eq!(results[1]["value"].to_string().trim_matches('"'), "1");
}

#[test]
fn a_killed_process_is_named_and_the_count_resumes() {
    let folder = tempfile::tempdir().unwrap();
    let saved = folder.path().join("saved");
    let (saved_text, log) = (saved.to_str().unwrap(), saved.join("worker-0.states"));
    let arguments = [
        "states",
        PHILOSOPHERS,
        "-D",
        "n=14",
        "--json",
        "--checkpoint",
        saved_text,
        "--checkpoint-every",
        "0.01",
    ];
    for (victim, bytes) in [(2, 1), (0, 1 << 19), (1, 1 << 20)] {
        let mut children = start(folder.path(), 3, &arguments);
        let changed = std::time::SystemTime::now();
        while !log
            .metadata()
            .is_ok_and(|file| file.len() >= bytes && file.modified().unwrap() > changed)
        {
            assert!(children[0].try_wait().unwrap().is_none());
            std::thread::sleep(Duration::from_millis(1));
        }
        children[victim].kill().unwrap();
        for (_, output) in finish(children)
            .iter()
            .enumerate()
            .filter(|(process, _)| *process != victim)
        {
            let message = String::from_utf8_lossy(&output.stderr);
            assert_eq!(output.status.code(), Some(1), "{output:?}");
            assert!(
                message.starts_with(&format!("error: process {victim} ("))
                    && message.lines().count() == 1,
                "{message}"
            );
        }
    }
    let result = json(&finish(start(folder.path(), 3, &arguments))[0]);
    assert_eq!(
        (&result["states"], &result["deadlocks"]),
        (&"4782968".into(), &"1".into())
    );
}

#[test]
#[cfg(target_os = "linux")]
fn the_threads_for_the_traffic_leave_room_under_a_limit_on_addresses() {
    let (folder, arguments) = (
        tempfile::tempdir().unwrap(),
        ["states", PHILOSOPHERS, "-Dn=11", "--json"],
    );
    let outputs = finish(start_after(
        "ulimit -v 400000",
        folder.path(),
        4,
        &arguments,
    ));
    assert_eq!(json(&outputs[0])["states"], "177146");
}

#[test]
fn a_check_without_memory_is_unknown_and_all_say_where() {
    let folder = tempfile::tempdir().unwrap();
    let arguments = [
        "check",
        PHILOSOPHERS,
        "-Dn=20",
        "--formula",
        "AG fork_busy0 <= 1",
    ];
    // A process's number is its last argument.
    let prelude = r#"case "$*" in *" 0") set -- "$@" --memory-limit 60M; esac"#;
    let outputs = finish(start_after(prelude, folder.path(), 2, &arguments));
    assert!(
        outputs.iter().all(|output| output.status.code() == Some(3)),
        "{outputs:?}"
    );
    for text in [&outputs[0].stdout, &outputs[1].stderr].map(|text| String::from_utf8_lossy(text)) {
        assert!(
            text.contains("process 0 (") && text.contains("memory") && text.lines().count() == 1,
            "{text}"
        );
    }
}
