#![cfg(feature = "cli")]

use serde_json::{Value, json};

use crate::command::{json_of, placet};

const PHILOSOPHERS: &str = "examples/nets/philosophers.pn";
const HIDDEN_DEADLOCK: &[u8] = b"make: g -> g, p\nturn: g, p -> h\ndrain: h, p -> h\n<g>";

#[test]
fn a_graph_is_built_once_and_piped_to_queries_and_checks() {
    let saved = placet(&["graph", PHILOSOPHERS, "-D", "n=5", "-o", "-"], b"").stdout;
    let reply = json_of(
        &[
            "query",
            "-",
            "-e",
            "size(S); forall s in S [nsucc(s) > 0]",
            "-e",
            "1..2",
        ],
        &saved,
        0,
    );
    let values: Vec<&Value> = reply["results"]
        .as_array()
        .unwrap()
        .iter()
        .map(|result| &result["value"])
        .collect();
    assert_eq!(values, [&json!("242"), &json!("false"), &json!(["1", "2"])]);
    assert_eq!(reply["results"][1]["witness"].as_array().unwrap().len(), 5);
    assert_eq!(reply["graph"]["extent"], "complete");
    assert_eq!(
        json_of(&["check", "-", "--deadlock"], &saved, 0)["results"][0]["verdict"],
        "true"
    );
    let cut = json_of(&["query", "-", "-e", "1"], &saved[..saved.len() / 2], 1);
    assert!(cut["error"].as_str().unwrap().contains("truncated"));
}

#[test]
fn files_keep_the_kind_of_their_graph() {
    let folder = tempfile::tempdir().unwrap();
    let [timed, aut] =
        ["timed", "timed.aut"].map(|name| folder.path().join(name).display().to_string());
    json_of(
        &[
            "graph",
            "examples/nets/protocol.pn",
            "--timed",
            "-o",
            &timed,
        ],
        b"",
        0,
    );
    let reply = json_of(
        &["query", &timed, "-e", "min e in E [probability(e)]"],
        b"",
        0,
    );
    assert_eq!(
        (&reply["graph"]["kind"], &reply["results"][0]["value"]),
        (&json!("timed"), &json!("1/20"))
    );
    json_of(&["graph", &timed, "-o", &aut], b"", 0);
    assert!(
        std::fs::read_to_string(aut)
            .unwrap()
            .starts_with("des (0, 20, 18)\n")
    );
}

#[test]
fn partial_and_coverability_graphs_say_what_they_are() {
    let dead = ["-e", "exists s in S [nsucc(s) = 0]"];
    let reply = json_of(
        &[&["query", "-", "--format", "pn"], &dead[..]].concat(),
        HIDDEN_DEADLOCK,
        0,
    );
    assert_eq!(
        (&reply["graph"]["kind"], &reply["results"][0]["value"]),
        (&json!("coverability"), &json!("false"))
    );
    let saved = placet(
        &["graph", "-", "--format", "pn", "-o", "-"],
        HIDDEN_DEADLOCK,
    )
    .stdout;
    assert_eq!(
        json_of(&["check", "-", "--deadlock"], &saved, 3)["results"][0]["verdict"],
        "unknown"
    );
    let partial = json_of(
        &[&["query", PHILOSOPHERS, "--state-limit", "5"], &dead[..]].concat(),
        b"",
        3,
    );
    assert_eq!(partial["graph"]["extent"], "partial");
    let set = placet(&["coverability", "-", "--format", "pn"], HIDDEN_DEADLOCK).stdout;
    assert_eq!(String::from_utf8(set).unwrap(), "<p(ω), h>\n<g, p(ω)>\n");
}

#[test]
fn components_are_summed_up() {
    let summary = json_of(&["graph", PHILOSOPHERS, "--components"], b"", 0);
    for (key, value) in [
        ("states", "26"),
        ("deadlocks", "1"),
        ("components", "2"),
        ("home_states", "1"),
    ] {
        assert_eq!(summary[key], value);
    }
    assert_eq!(
        (&summary["dead_transitions"], &summary["live_transitions"]),
        (&json!([]), &json!([]))
    );
}

#[test]
fn the_prompt_carries_on_after_errors() {
    let typed = "f(n) [x] ::= x := n \\\n  1 / x\nf(0)\n1 +* 2\nf(2) +\nsize({s in S |\n true})";
    let output = placet(&["query", PHILOSOPHERS], typed.as_bytes());
    assert_eq!(String::from_utf8(output.stdout).unwrap(), "53/2\n");
    let errors = String::from_utf8(output.stderr).unwrap();
    assert!(
        errors.contains("division by zero") && errors.contains("1:4: expected an expression"),
        "{errors}"
    );
}

#[test]
fn a_reply_that_is_too_large_to_list_is_a_memory_stop() {
    let ask = |query| {
        placet(
            &["query", PHILOSOPHERS, "-e", query, "--memory-limit", "200M"],
            b"",
        )
    };
    let listed = ask("{1..1000000000}");
    assert_eq!(listed.status.code(), Some(3));
    assert!(String::from_utf8_lossy(&listed.stderr).contains("memory"));
    assert_eq!(ask("size(1..1000000000)").stdout, b"1000000000\n");
}
