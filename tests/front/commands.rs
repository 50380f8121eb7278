//! `info`, `states`, `check` and `mcc`, as scripts rely on them.
#![cfg(feature = "cli")]

use serde_json::json;

use crate::command::{json_of, placet};

const PHILOSOPHERS: &str = "examples/nets/philosophers.pn";

/// Standard output and standard error of a line without quotes, which must exit with `status`.
fn printed(line: &str, status: i32) -> (String, String) {
    let output = placet(&Vec::from_iter(line.split(' ')), b"");
    assert_eq!(output.status.code(), Some(status), "{line}: {output:?}");
    let text = |bytes| String::from_utf8(bytes).unwrap();
    (text(output.stdout), text(output.stderr))
}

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
fn the_explorers_flags_leave_ltl_answered() {
    let line = format!(
        "check {PHILOSOPHERS} --deadlock --ltl G(fork_busy0) --ltl G(fork_busy0<=1) --live --json"
    );
    for flags in [
        "--search depth",
        "--assume-bounded",
        "--engine explicit --encoding tree",
    ] {
        let (result, notes) = printed(&format!("{line} {flags}"), 0);
        let result: serde_json::Value = serde_json::from_str(&result).unwrap();
        let verdicts = [0, 1, 2, 3].map(|index| &result["results"][index]["verdict"]);
        assert_eq!(verdicts, ["true", "false", "true", "false"], "{flags}");
        assert!(notes.contains("do not apply to LTL"), "{notes}");
    }
}

#[test]
fn labels_with_commas_get_a_note() {
    for (command, labels) in [
        ("diagnose examples/nets/valve.pn --fault stick", "open dry"),
        ("replay examples/nets/claims.pnml", "register assess"),
    ] {
        assert_eq!(printed(&format!("{command} {labels}"), 0).1, "");
        let (_, notes) = printed(&format!("{command} {}", labels.replace(' ', ",")), 0);
        assert!(notes.contains("with spaces between them"), "{notes}");
    }
    let (_, notes) = printed("replay examples/nets/claims.pnml register asses", 0);
    assert_eq!(notes, "note: no visible transition has the label `asses`\n");
    let net = b"t as \"a,b\": p -> q\n<p>";
    let whole = placet(&["replay", "-", "--format", "pn", "a,b"], net);
    assert!(
        whole.status.success() && whole.stderr.is_empty(),
        "{whole:?}"
    );
}

#[test]
fn limits_take_units_and_exponents() {
    let states = |limit: &str, status| {
        let line = format!("states {PHILOSOPHERS} --engine explicit --{limit}");
        printed(&line, status)
    };
    for (limit, status) in [
        ("time-limit 100s", 0),
        ("time-limit 1.5min", 0),
        ("time-limit 0ms", 3),
        ("time-limit 1/2", 2),
        ("time-limit 10m", 2),
        ("state-limit 1e6", 0),
        ("state-limit 1.5", 2),
        ("state-limit 1e30", 2),
    ] {
        states(limit, status);
    }
    assert_eq!(states("state-limit 1.2e1", 3), states("state-limit 12", 3));
    assert_eq!(states("memory-limit 512M", 0).1, "");
    if cfg!(target_os = "linux") {
        assert!(states("memory-limit 512", 3).1.contains("only 512 bytes"));
    }
}

#[test]
fn mistakes_get_a_hint() {
    const PETERSON: &str = "check examples/nets/peterson.pn";
    for (rest, ending) in [
        ("--bound insde0", "did you mean `inside0`?"),
        ("--bound isnide0", "did you mean `inside0`?"),
        ("--bound inside7", "no place `inside7`"),
        ("--ltl F(inside0) --weakly-fair leeve1", "mean `leave1`?"),
        ("--ltl F(inside0) --weakly-fair ask", "as in `ask0,ask1`"),
    ] {
        let (_, error) = printed(&format!("{PETERSON} {rest}"), 1);
        assert!(error.trim_end().ends_with(ending), "{error}");
    }
    let comment = &json_of(&["info", "-", "--format", "pn"], b"# a net", 1)["error"];
    assert!(comment.as_str().unwrap().contains("starts with `//`"));
    let (_, error) = printed(&format!("convert {PHILOSOPHERS}"), 2);
    assert!(error.starts_with("error: name one file") && !error.contains("<COMMAND>"));
    assert!(!printed("compare -h", 0).0.contains("true, false"));
}

#[test]
fn a_net_without_a_name_has_no_row_for_it() {
    let (text, _) = printed(&format!("info {PHILOSOPHERS}"), 0);
    assert!(text.starts_with("places"), "{text}");
    assert_eq!(json_of(&["info", PHILOSOPHERS], b"", 0)["name"], "");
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
