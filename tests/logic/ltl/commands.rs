//! `check --ltl`, the fairness flags, `automaton` and the contest's examinations.
#![cfg(feature = "cli")]

use serde_json::{Value, json};

#[path = "../../common/command.rs"]
mod command;
use command::{json_of, placet};

const WORKER: &str = "examples/nets/worker.net";

fn result(arguments: &[&str]) -> Value {
    json_of(&[&["check", WORKER], arguments].concat(), b"", 0)["results"][0].take()
}

#[test]
fn fairness_comes_from_flags() {
    let unfair = result(&["--ltl", "F done", "--weakly-fair", "all"]);
    assert_eq!(
        (&unfair["witness"], &unfair["loop_start"]),
        (&json!(["crash", "restart"]), &json!(0))
    );
    for flag in ["--ltl", "--formula"] {
        let fair = result(&[
            flag,
            "F done",
            "--weakly-fair",
            "all",
            "--strongly-fair",
            "crash,finish",
        ]);
        assert_eq!(fair["verdict"], "true");
    }
    let dead = result(&["--ltl", "G F working", "--strongly-fair", "finish"]);
    assert_eq!(
        (&dead["witness"], &dead["loop_start"]),
        (&json!(["finish"]), &json!(1))
    );
    for bad in [
        ["--ltl=F done", "--weakly-fair=nothing"],
        ["--formula=AF done", "--weakly-fair=all"],
    ] {
        assert_eq!(
            placet(&[&["check", WORKER], &bad[..]].concat(), b"")
                .status
                .code(),
            Some(1)
        );
    }
}

#[test]
fn fairness_comes_from_files() {
    let lola = "PLACE w, c, d; MARKING w;
        TRANSITION crash CONSUME w; PRODUCE c;
        TRANSITION back WEAK FAIR CONSUME c; PRODUCE w;
        TRANSITION finish STRONG FAIR CONSUME w; PRODUCE d;";
    for (text, verdict) in [
        (lola.to_owned(), "true"),
        (lola.replace("STRONG", "WEAK"), "false"),
    ] {
        let reply = json_of(
            &["check", "-", "--format", "lola", "--ltl", "F d"],
            text.as_bytes(),
            0,
        );
        assert_eq!(reply["results"][0]["verdict"], verdict);
    }
}

#[test]
fn an_automaton_is_printed_as_hoa() {
    let expected = "HOA: v1\nStates: 2\nStart: 0\nAP: 2 \"a\" \"x \\\"y\\\"\"
acc-name: generalized-Buchi 1\nAcceptance: 1 Inf(0)
properties: trans-labels explicit-labels trans-acc\n--BODY--
State: 0\n[0&!1] 0\n[1] 1\nState: 1\n[t] 1 {0}\n--END--\n";
    let output = placet(&["automaton", r#"a U "x \"y\"""#], b"");
    assert_eq!(String::from_utf8(output.stdout).unwrap(), expected);
}

/// `X p` holds in a dead marking only if `p` does, whereas `AX p` always holds there.
#[test]
fn the_contests_files_are_read_as_ltl() {
    let folder = tempfile::tempdir().unwrap();
    let net = r#"<pnml><net id="n"><place id="p"/></net></pnml>"#;
    let marked = "<integer-le><integer-constant>1</integer-constant>
        <tokens-count><place>p</place></tokens-count></integer-le>";
    let property = |id: &str, formula: String| {
        format!(
            "<property><id>{id}</id><formula><all-paths>{formula}</all-paths></formula></property>"
        )
    };
    let next = property("next", format!("<next>{marked}</next>"));
    let never = property(
        "never",
        format!("<negation><finally><next>{marked}</next></finally></negation>"),
    );
    let write = |name: &str, text: &str| std::fs::write(folder.path().join(name), text).unwrap();
    write("model.pnml", net);
    write(
        "LTLCardinality.xml",
        &format!("<property-set>{next}</property-set>"),
    );
    write(
        "both.xml",
        &format!("<property-set>{next}{never}</property-set>"),
    );
    let path = |name: &str| folder.path().join(name).to_str().unwrap().to_owned();

    let lines = placet(&["mcc", &path(""), "LTLCardinality"], b"").stdout;
    assert!(lines.starts_with(b"FORMULA next FALSE"));
    let reply = json_of(
        &[
            "check",
            &path("model.pnml"),
            "--properties",
            &path("both.xml"),
        ],
        b"",
        0,
    );
    assert_eq!(
        [0, 1].map(|at| &reply["results"][at]["verdict"]),
        ["false", "true"]
    );
}
