//! `check --certificate`, `certify` and `mcc --certified`.

#[path = "../common/command.rs"]
mod command;

use command::{json_of, placet};
use serde_json::json;

const NET: &str = "tests/certificates/data/parts.net";
const STORED: &str = "tests/certificates/data/parts-2.certificate";

#[test]
fn check_writes_what_certify_checks() {
    let folder = tempfile::tempdir().unwrap();
    let [proof, smt] = ["proof", "smt"].map(|name| folder.path().join(name).display().to_string());
    let asked = [
        "--formula",
        "AG busy <= 1",
        "--bound",
        "c",
        "--formula",
        "AG EF idle",
    ];
    let net = b"pl idle (1)  pl a (1)  tr start idle -> busy  tr stop busy -> idle  tr go a -> c";
    let said = json_of(
        &[&["check", "-", "--certificate", &proof], &asked[..]].concat(),
        net,
        0,
    );
    let results = said["results"].as_array().unwrap();
    let certified = Vec::from_iter(results.iter().map(|result| result["certified"].clone()));
    assert_eq!(certified, [true, false, true]);
    assert_eq!(results[0]["explanation"], "`idle + busy = 1` always");
    assert!(results[1]["uncertified_because"].is_string());

    let said = json_of(&["certify", "-", &proof, "--smt", &smt], net, 0);
    assert_eq!(
        (&said["verdict"], &said["claims"][1]["value"]),
        (&json!("valid"), &json!(1))
    );
    assert_eq!(said["claims"][0]["question"], "AG (busy <= 1)");
    assert!(
        std::fs::read_to_string(&smt)
            .unwrap()
            .contains("(check-sat)")
    );

    let other = [&net[..], b"  tr more -> busy"].concat();
    let said = json_of(&["certify", "-", &proof], &other, 1);
    assert_eq!(said["verdict"], "invalid");
    assert!(
        said["reason"]
            .as_str()
            .unwrap()
            .contains("`more` is not shown to keep")
    );
}

#[test]
fn each_version_goes_to_its_checker() {
    assert_eq!(
        json_of(&["certify", NET, STORED], b"", 0)["verdict"],
        "valid"
    );
    let output = placet(
        &["certify", NET, "tests/backward/data/lamport-1.certificate"],
        b"",
    );
    assert_eq!(output.status.code(), Some(1));
    assert!(String::from_utf8_lossy(&output.stderr).contains("--target"));
}

#[test]
fn the_contest_gets_certified_verdicts_only() {
    let folder = tempfile::tempdir().unwrap();
    let model = folder.path().join("model.pnml").display().to_string();
    let cycle = b"pl a (1)  tr t a -> b  tr u b -> a";
    assert!(
        placet(&["convert", "-", "-o", &model], cycle)
            .status
            .success()
    );
    let said = |examination| {
        let output = placet(
            &[
                "mcc",
                folder.path().to_str().unwrap(),
                examination,
                "--certified",
            ],
            b"",
        );
        (
            output.status.code().unwrap(),
            String::from_utf8(output.stdout).unwrap(),
        )
    };
    let (status, line) = said("ReachabilityDeadlock");
    assert!(
        status == 0 && line.starts_with("FORMULA ReachabilityDeadlock FALSE"),
        "{line}"
    );
    assert_eq!(said("Liveness"), (3, "CANNOT_COMPUTE\n".to_owned()));
    assert_eq!(said("StateSpace"), (1, "CANNOT_COMPUTE\n".to_owned()));
}
