use std::process::Command;

use serde_json::{Value, json};

/// The exit status and the JSON of a command line, in which `@` stands for `folder`.
fn placet(line: &str, folder: &std::path::Path) -> (i32, Value) {
    let words = line.split(' ').map(|word| match word.strip_prefix('@') {
        Some(name) => folder.join(name).into_os_string(),
        None => word.into(),
    });
    let output = Command::new(env!("CARGO_BIN_EXE_placet"))
        .args(words)
        .arg("--json")
        .output()
        .unwrap();
    (
        output.status.code().unwrap(),
        serde_json::from_slice(&output.stdout).unwrap_or_default(),
    )
}

#[test]
fn timed_prints_exact_measures() {
    let folder = tempfile::tempdir().unwrap();
    let (status, json) = placet(
        "timed examples/nets/bus.pn --edges --picture @d.svg",
        folder.path(),
    );
    assert_eq!(
        (status, &json["outcome"], &json["states"], &json["edges"]),
        (0, &json!("complete"), &json!("58"), &json!("71"))
    );
    assert_eq!(
        (&json["decisions"], &json["throughput"]["access"]),
        (&json!(13), &json!("21/64"))
    );
    assert!(folder.path().join("d.svg").exists());
    assert_eq!(
        placet("timed examples/nets/bus.pn --direct", folder.path()).1["throughput"],
        json["throughput"]
    );
    let rough = placet("timed examples/nets/bus.pn --approximate", folder.path()).1;
    assert!(rough["exact"] == false && rough["residual"].as_f64().unwrap() < 1e-12);
}

#[test]
fn an_endless_graph_stops_with_what_grows() {
    let (status, json) = placet(
        "timed examples/nets/protocol-untimed.pn --state-limit 5000",
        "".as_ref(),
    );
    assert_eq!((status, &json["outcome"]), (3, &json!("stopped")));
    assert!(
        json["reason"]
            .as_str()
            .unwrap()
            .contains("may grow without bound"),
        "{json}"
    );
}

#[test]
fn a_sweep_finds_the_best_time_out() {
    let folder = tempfile::tempdir().unwrap();
    let line = "timed examples/nets/protocol-timeout.pn --sweep timeout=226.9..227.2:0.1,1s --measure throughput:t7 --plot @p.svg";
    let (status, json) = placet(line, folder.path());
    assert_eq!((status, &json["highest"]), (0, &json!("2269/10")));
    assert_eq!(
        json["points"][4]["measures"]["throughput:t7"],
        "1805/632922"
    );
    assert!(folder.path().join("p.svg").exists());
}

#[test]
fn a_saved_trace_reloads_for_statistics_and_pictures() {
    let folder = tempfile::tempdir().unwrap();
    let (status, live) = placet(
        "simulate examples/nets/protocol.pn --until 30s --replications 1 --trace @run.jsonl",
        folder.path(),
    );
    let line = "simulate examples/nets/protocol.pn --load @run.jsonl --plot-tokens @a.svg --plot-timeline @b.svg --animate @c.svg";
    assert_eq!((status, placet(line, folder.path())), (0, (0, live)));
    assert_eq!(folder.path().read_dir().unwrap().count(), 4);
    assert_eq!(
        placet(
            "simulate examples/nets/bus.pn --load @run.jsonl",
            folder.path()
        )
        .0,
        1
    );
}

#[test]
fn a_saved_timed_graph_is_queried_and_solved() {
    let folder = tempfile::tempdir().unwrap();
    assert_eq!(
        placet(
            "graph examples/nets/protocol.pn --timed -o @saved",
            folder.path()
        )
        .0,
        0
    );
    assert_eq!(
        placet("timed @saved", folder.path()).1["throughput"]["t7"],
        "1805/632922"
    );
    let (status, json) = placet(
        "query @saved -e exists\te\tin\tE[delay(e)>800]",
        folder.path(),
    );
    assert_eq!(
        (
            status,
            json["results"][0]["value"].to_string().contains("true")
        ),
        (0, true),
        "{json}"
    );
}

#[test]
fn exploration_keeps_variables_when_asked() {
    let states = |option| {
        placet(
            &format!("states examples/nets/retry.pn{option}"),
            "".as_ref(),
        )
        .1
    };
    let plain = states("");
    assert_eq!(
        (&plain["states"], &plain["ignored"]),
        (&json!("4"), &json!(["time", "guards"]))
    );
    for kept in [" --variables", " --variables --engine symbolic"].map(states) {
        assert_eq!(
            (&kept["states"], &kept["ignored"]),
            (&json!("11"), &json!(["time"]))
        );
    }
}
