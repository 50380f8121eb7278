//! The command on a coloured net.

use serde_json::json;

use crate::command::{json_of, placet};

const NET: &str = "examples/nets/printers.pnml";

#[test]
fn info_gives_both_sizes() {
    let info = json_of(&["info", NET], b"", 0);
    let sizes = [
        "places",
        "transitions",
        "unfolded_places",
        "unfolded_transitions",
        "tokens",
    ]
    .map(|key| info[key].clone());
    assert_eq!(sizes, [4, 3, 14, 14, 5].map(|size| json!(size)));
}

#[test]
fn a_witness_names_bindings_and_can_be_given_back() {
    let formula = "EF (printing[eve,ink] && printing >= 2)";
    let results = json_of(
        &[
            "check",
            NET,
            "--formula",
            formula,
            "--bound",
            "printing[ann,laser],waiting",
            "--one-safe",
            "--live",
        ],
        b"",
        0,
    );
    let results = results["results"].as_array().unwrap();
    assert!(
        results[0]["witness"]
            .as_array()
            .unwrap()
            .contains(&json!("start[p=ink,u=eve]"))
    );
    assert_eq!(
        [
            &results[1]["value"],
            &results[2]["verdict"],
            &results[3]["verdict"]
        ],
        [&json!(3), &json!("true"), &json!("false")]
    );
    let text =
        String::from_utf8(placet(&["check", NET, "--formula", formula], b"").stdout).unwrap();
    let trace = text.split_once("witness: ").unwrap().1.trim();
    assert!(
        placet(&["draw", NET, "--trace", trace, "--dot"], b"")
            .status
            .success()
    );
}

#[test]
fn convert_unfolds_and_draw_does_not() {
    let plain = placet(&["convert", NET, "-", "--to", "tina"], b"").stdout;
    let states = |arguments: &[&str], input| json_of(arguments, input, 0)["states"].clone();
    assert_eq!(
        states(&["states", "-", "--format", "tina"], &plain),
        states(&["states", NET], b"")
    );
    let picture = String::from_utf8(placet(&["draw", NET, "--dot"], b"").stdout).unwrap();
    assert!(
        ["User.all", "(u, p)", "u != eve"]
            .iter()
            .all(|text| picture.contains(text))
            && !picture.contains("ann"),
        "{picture}"
    );
}
