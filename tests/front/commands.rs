//! `info`, `states`, `check` and `mcc`, as scripts rely on them.
#![cfg(feature = "cli")]

use serde_json::json;

use crate::command::{json_of, placet};

const PHILOSOPHERS: &str = "examples/nets/philosophers.pn";

#[test]
fn every_engine_counts_the_same() {
    assert_eq!(
        json_of(&["info", PHILOSOPHERS, "-D", "n=9"], b"", 0)["places"],
        45
    );
    for engine in [
        &[][..],
        &["--engine", "explicit"],
        &["--engine", "symbolic"],
    ] {
        let counted = json_of(
            &[&["states", PHILOSOPHERS, "-D", "n=9"], engine].concat(),
            b"",
            0,
        );
        let figures = ["outcome", "states", "edges", "deadlocks"].map(|key| &counted[key]);
        assert_eq!(figures, ["complete", "19682", "137781", "1"]);
    }
}

#[test]
fn the_status_tells_an_answer_from_a_stop_and_a_fault() {
    let unbounded = json_of(&["states", "-", "--format", "pn"], b"t: a -> a, b\n<a>", 0);
    assert_eq!(unbounded["outcome"], "unbounded");
    let stopped = json_of(
        &[
            "states",
            PHILOSOPHERS,
            "--engine",
            "explicit",
            "--state-limit",
            "5",
        ],
        b"",
        3,
    );
    assert_eq!(stopped["outcome"], "stopped");
    assert!(json_of(&["states", "missing.pnml"], b"", 1)["error"].is_string());
    assert_eq!(placet(&["states"], b"").status.code(), Some(2));
}

#[test]
fn options_that_would_change_nothing_are_refused() {
    for file in [
        "examples/nets/claims.pnml",
        "examples/nets/handshake.ll_net",
    ] {
        let error = &json_of(&["info", file, "-D", "n=2"], b"", 1)["error"];
        assert!(error.as_str().unwrap().contains("no constant `n`"));
    }
    let targeted = placet(
        &["convert", PHILOSOPHERS, "-", "--target", "fork_free0"],
        b"",
    );
    assert_eq!(targeted.status.code(), Some(2));
}

#[test]
fn every_engine_finds_the_deadlock() {
    for engine in ["explicit", "symbolic", "unfolding", "guided", "walks"] {
        let checked = json_of(
            &["check", PHILOSOPHERS, "--deadlock", "--engine", engine],
            b"",
            0,
        );
        assert_eq!(checked["results"][0]["verdict"], json!("true"));
        assert!(checked["results"][0]["witness"].as_array().unwrap().len() >= 3);
    }
}

#[test]
fn examinations_print_the_contests_lines() {
    let folder = tempfile::tempdir().unwrap();
    let model = folder.path().join("model.pnml");
    json_of(&["convert", PHILOSOPHERS, model.to_str().unwrap()], b"", 0);
    for (examination, first) in [
        ("StateSpace", "STATE_SPACE STATES 26 TECHNIQUES EXPLICIT"),
        ("OneSafe", "FORMULA OneSafe TRUE TECHNIQUES"),
        ("Liveness", "FORMULA Liveness FALSE TECHNIQUES"),
        ("UpperBounds", "CANNOT_COMPUTE"),
    ] {
        let output = placet(&["mcc", folder.path().to_str().unwrap(), examination], b"");
        assert!(output.stdout.starts_with(first.as_bytes()), "{output:?}");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn benchkit_gets_an_answer_or_a_refusal() {
    let folder = tempfile::tempdir().unwrap();
    let model = folder.path().join("model.pnml");
    json_of(&["convert", PHILOSOPHERS, model.to_str().unwrap()], b"", 0);
    let binary = std::path::Path::new(env!("CARGO_BIN_EXE_placet"));
    let run = |examination: &str| {
        let script = concat!(
            env!("CARGO_MANIFEST_DIR"),
            "/packaging/contest/BenchKit_head.sh"
        );
        let output = std::process::Command::new(script)
            .current_dir(&folder)
            .env("BK_BIN_PATH", binary.parent().unwrap())
            .env("BK_EXAMINATION", examination)
            .env("BK_TIME_CONFINEMENT", "60")
            .env("BK_MEMORY_CONFINEMENT", "1024")
            .output()
            .unwrap();
        assert!(output.status.success(), "{output:?}");
        String::from_utf8(output.stdout).unwrap()
    };
    let deadlock = "FORMULA ReachabilityDeadlock TRUE TECHNIQUES EXPLICIT STATE_COMPRESSION\n";
    assert_eq!(run("ReachabilityDeadlock"), deadlock);
    assert_eq!(run("UpperBounds"), "CANNOT_COMPUTE\n");
    assert_eq!(run("Bisimulation"), "DO_NOT_COMPETE\n");
    for examination in placet::report::Examination::ALL {
        assert!(!run(examination.name()).contains("DO_NOT_COMPETE"));
    }
}
