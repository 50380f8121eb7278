//! `placet approximate`.
#![cfg(feature = "cli")]

use serde_json::json;

use crate::command::{json_of, placet};

const RING: &str = "examples/graphs/ring.xml";

#[test]
fn the_ring_is_verified_from_gtxl() {
    let errors = "examples/graphs/ring-errors.xml";
    let analyses = [
        "--bounds",
        "--bound",
        "token,request",
        "--recipients",
        "--coverability",
    ];
    let reply = json_of(
        &[&["approximate", RING, "--errors", errors], &analyses[..]].concat(),
        b"",
        0,
    );
    assert_eq!(
        [&reply["nodes"], &reply["places"], &reply["transitions"]],
        [3, 12, 8]
    );
    let absent = json!({ "two_requests": "absent", "request_and_response": "absent", "token_at_resource": "absent" });
    assert_eq!(reply["patterns"], absent);
    assert_eq!(
        [
            &reply["bounds"]["token,request"],
            &reply["bounds"]["RingNode"]
        ],
        ["1", "unknown"]
    );
    assert_eq!(reply["recipients"]["RingEnv"], json!(["proceed", "done"]));
    assert_eq!(
        [
            &reply["coverability"]["states"],
            &reply["coverability"]["edges"]
        ],
        ["24", "56"]
    );
}

#[test]
fn a_sequence_is_printed_and_an_unknown_pattern_exits_with_3() {
    let output = placet(
        &[
            "approximate",
            "examples/graphs/pairs.gts",
            "-k",
            "0",
            "--search-effort",
            "999",
        ],
        b"",
    );
    let expected = "depth 0: 1 node, 3 places, 2 transitions
paired: occurs as Paired(x0,x1)
  1. New: Gen() -> Gen() Free(x0)
  2. New: Gen() -> Gen() Free(x1)
  3. Pair: Free(x0) Free(x1) -> Paired(x0,x1)
free_and_paired: unknown (it is coverable at depth 0, but no rewriting sequence to it was found)
";
    assert_eq!(
        (
            output.status.code(),
            String::from_utf8(output.stdout).unwrap().as_str()
        ),
        (Some(3), expected)
    );
}

#[test]
fn several_initial_graphs_are_reported_together_and_apart() {
    let system = b"initial safe: B(x)\ninitial risky: A(x)\nR A(x) -> C(x)";
    let reply = json_of(&["approximate", "-", "--pattern", "C(y)"], system, 0);
    assert_eq!(
        (&reply["places"], &reply["patterns"]["C(y)"]),
        (&json!(3), &json!("occurs"))
    );
    assert_eq!(reply["initial_graphs"][0]["patterns"]["C(y)"], "absent");
    let reply = json_of(
        &["approximate", "-", "--pattern", "C(y)", "--initial", "safe"],
        system,
        0,
    );
    assert_eq!(reply["patterns"]["C(y)"], "absent");
}

#[test]
fn exports_are_read_by_other_commands() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name: &str| folder.path().join(name).to_str().unwrap().to_owned();
    let [pnml, lola, gxl, svg, dot] = ["r.pnml", "r.lola", "r.gxl", "r.svg", "r.dot"].map(path);
    json_of(
        &[
            "approximate",
            RING,
            "-o",
            &pnml,
            "-o",
            &lola,
            "-o",
            &gxl,
            "--draw-graph",
            &svg,
            "--draw-net",
            &dot,
        ],
        b"",
        0,
    );
    for net in [pnml, lola] {
        assert_eq!(json_of(&["graph", &net], b"", 0)["edges"], "56");
    }
    let [gxl, svg, dot] = [gxl, svg, dot].map(|path| std::fs::read_to_string(path).unwrap());
    let counts = [
        r#"name="vertex""#,
        "<rel ",
        r#"name="transition""#,
        "initial_marking",
        r#"role="preset""#,
    ];
    assert_eq!(
        counts.map(|part| gxl.matches(part).count()),
        [3, 12, 8, 5, 16]
    );
    assert!(svg.contains(">node 2<") && dot.contains("UseToken_12"));
    assert_eq!(
        placet(&["approximate", RING, "-o", "ring.png"], b"")
            .status
            .code(),
        Some(2)
    );
}

#[test]
fn a_refused_rule_is_bad_input() {
    let reply = json_of(&["approximate", "-"], b"initial A(x)\nSpawn -> A(y)", 1);
    assert!(reply["error"].as_str().unwrap().contains("rule `Spawn`"));
}

#[test]
fn approximate_writes_what_certify_checks() {
    let folder = tempfile::tempdir().unwrap();
    let [system, proof] = ["two.gts", "proof"].map(|name| folder.path().join(name));
    let [system, proof] = [&system, &proof].map(|path| path.to_str().unwrap());
    let text = "initial one: Tail(a)\ninitial Tail(a) Link(b,a)\nGrow Tail(x) -> Link(x,y) Tail(y)
                error loop Link(x,x)\nerror long Link(x,y) Link(y,z)";
    std::fs::write(system, text).unwrap();
    let found = json_of(&["approximate", system, "--certificate", proof], b"", 0);
    assert_eq!(
        found["initial_graphs"][1]["proofs"],
        json!({ "loop": "backward" })
    );
    let checked = json_of(&["certify", system, proof], b"", 0);
    let claim = |initial| json!({ "name": "loop", "pattern": "Link(x,x)", "initial": initial });
    let expected =
        json!({ "verdict": "valid", "claims": [claim("one"), claim("2")], "unclaimed": ["long"] });
    assert_eq!(checked, expected);

    std::fs::write(
        system,
        text.replace("Link(x,y) Tail(y)", "Link(x,x) Tail(y)"),
    )
    .unwrap();
    assert_eq!(
        json_of(&["certify", system, proof], b"", 1)["verdict"],
        "invalid"
    );
}

#[test]
fn a_method_is_chosen_by_name() {
    let sessions = ["approximate", "examples/graphs/sessions.gts", "--method"];
    let reply = json_of(&[&sessions[..], &["refine"]].concat(), b"", 0);
    assert_eq!(reply["proofs"]["break_in"], "petri-graph");
    assert_eq!(reply["depth"], 0);
    for misuse in [&["refine", "--depth", "1"][..], &["backward", "--bounds"]] {
        assert_eq!(
            placet(&[&sessions[..], misuse].concat(), b"").status.code(),
            Some(2)
        );
    }
}
