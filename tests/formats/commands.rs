//! `convert`, `soundness` and `replay`, as scripts see them.

use std::io::{Seek, Write};
use std::process::Command;

use serde_json::{Value, json};

struct Run {
    status: i32,
    stdout: String,
    stderr: String,
}

impl Run {
    fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).expect(&self.stderr)
    }
}

fn placet(arguments: &[&str], input: &str) -> Run {
    let mut stdin = tempfile::tempfile().unwrap();
    stdin
        .write_all(input.as_bytes())
        .and_then(|()| stdin.rewind())
        .unwrap();
    let output = Command::new(env!("CARGO_BIN_EXE_placet"))
        .args(arguments)
        .stdin(stdin)
        .output()
        .unwrap();
    let [stdout, stderr] =
        [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    Run {
        status: output.status.code().unwrap(),
        stdout,
        stderr,
    }
}

#[test]
fn convert_pipes_and_reports_renamings() {
    let lola = placet(&["convert", "-", "-", "--to", "lola"], "pl {a b} (2)");
    assert!(
        lola.stderr.contains(r#"place "a b" is written as "a_b""#),
        "{}",
        lola.stderr
    );
    assert_eq!(
        placet(&["info", "-", "--json"], &lola.stdout).json()["tokens"],
        2
    );
    let reply = placet(
        &["convert", "-", "-", "--to", "lola", "--json"],
        "pl {a b} (2)",
    )
    .json();
    assert_eq!(
        reply["renamed"],
        json!([{ "subject": "place", "old": "a b", "new": "a_b" }])
    );
}

#[test]
fn convert_refuses_to_lose_meaning_unless_asked() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("net.lola.gz");
    let (out, timed) = (path.to_str().unwrap(), "tr t [1,2] p?1 -> q");
    let refused = placet(&["convert", "-", out], timed);
    assert!(refused.status == 1 && refused.stderr.contains("--ignore time"));
    assert_eq!(
        placet(&["convert", "-", out, "--ignore", "time"], timed).status,
        1
    );
    assert!(!path.exists());
    let written = placet(
        &[
            "convert",
            "-",
            out,
            "--ignore",
            "time",
            "--read-arcs-as-loops",
            "--json",
        ],
        timed,
    );
    assert_eq!(written.json()["ignored"], json!(["time"]));
    assert_eq!(
        placet(&["info", out, "--json"], "").json()["output_arcs"],
        2
    );
    assert_eq!(placet(&["convert", "-", "net.unknown"], timed).status, 2);
}

#[test]
fn a_formula_can_ask_for_the_final_marking() {
    let reply = placet(
        &[
            "check",
            "tests/formats/samples/order.lola",
            "--formula",
            "EF final",
            "--json",
        ],
        "",
    )
    .json();
    assert_eq!(reply["results"][0]["witness"], json!(["pack", "skip"]));
}

#[test]
fn soundness_says_which_condition_fails() {
    let run = placet(
        &["soundness", "-", "--json"],
        "tr left i -> a  tr right i -> b  tr join a b -> o",
    );
    let expected = json!({ "verdict": "false", "results": [
        { "property": "workflow shape", "verdict": "true" },
        { "property": "option to complete", "verdict": "false", "witness": ["left"], "stuck": { "a": 1 } },
        { "property": "proper completion", "verdict": "true" },
        { "property": "no dead transitions", "verdict": "false", "transitions": ["join"] },
    ] });
    assert_eq!((run.status, run.json()), (0, expected));
    assert!(
        placet(&["soundness", "examples/nets/claims.pnml"], "")
            .stdout
            .starts_with("sound\n")
    );
    assert_eq!(placet(&["soundness", "-"], "t: i -> (0, 5, 1) o").status, 3);
}

#[test]
fn replay_says_how_far_it_came() {
    let run = placet(
        &[
            "replay",
            "examples/nets/claims.pnml",
            "register",
            "pay",
            "--json",
        ],
        "",
    );
    let expected = json!({ "verdict": "false", "matched": 1, "reason": "`pay` cannot come next", "witness": ["t1"] });
    assert_eq!((run.status, run.json()), (0, expected));
}

#[test]
fn results_say_what_the_reader_left_out() {
    let file = tempfile::NamedTempFile::with_suffix(".pnml").unwrap();
    let woped =
        "<transition id='t'><toolspecific tool='WoPeD'><time>5</time></toolspecific></transition>
        <place id='p'><initialMarking>1</initialMarking></place><arc source='p' target='t'/><arc source='t' target='p'/>";
    std::fs::write(&file, crate::pnml(woped)).unwrap();
    let path = file.path().to_str().unwrap();
    for command in [&["states"][..], &["check", "--deadlock"], &["structure"]] {
        let reply = placet(&[command, &[path, "--json"]].concat(), "").json();
        assert_eq!(reply["ignored"], json!(["rates"]), "{command:?}");
    }
    assert!(placet(&["timed", path], "").stderr.contains("rates"));
    assert!(
        placet(&["convert", path, "--to", "pn", "-"], "")
            .stderr
            .contains("rates")
    );
}

#[cfg(target_os = "linux")]
#[test]
fn a_net_that_outgrows_the_address_space_stops_its_reader() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("arrays.pn");
    std::fs::write(&path, "array p(4000000)").unwrap();
    let limited = ["-c", r#"ulimit -v 100000; exec "$0" info "$1""#];
    let output = Command::new("sh")
        .args(limited)
        .arg(env!("CARGO_BIN_EXE_placet"))
        .arg(path)
        .output()
        .unwrap();
    assert_eq!(output.status.code(), Some(3), "{output:?}");
}

#[test]
fn commands_show_rates_and_heed_priorities() {
    let run = |command: &[&str]| {
        placet(
            &[command, &["examples/nets/repair.PNPRO", "--json"]].concat(),
            "",
        )
    };
    let info = run(&["info"]).json();
    assert_eq!(
        (&info["exponential"], &info["immediate"]),
        (&json!(4), &json!(2))
    );
    assert_eq!(info["delays"]["fail[x=m2]"], "rate 0.5 servers infinite");
    for command in [
        &["states"][..],
        &["states", "--engine", "symbolic"],
        &["states", "--variables"],
        &["graph"],
        &["graph", "--variables"],
    ] {
        let reply = run(command).json();
        assert_eq!(
            (&reply["states"], &reply["edges"]),
            (&json!("7"), &json!("10")),
            "{command:?}"
        );
    }
    let free = run(&["states", "--ignore", "priorities"]).json();
    assert_eq!(
        (&free["states"], &free["ignored"]),
        (&json!("8"), &json!(["priorities", "rates"]))
    );
    for command in ["coverability", "unfold"] {
        assert!(run(&[command]).stderr.contains("priorities"), "{command}");
    }
    let picture = run(&["draw"]).json().to_string();
    assert!(picture.contains("rate 0.25"), "{picture}");
}
