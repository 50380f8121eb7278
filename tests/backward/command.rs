use std::process::Command;

use serde_json::{Value, json};

/// The exit status and the JSON of a command line, in which `@` is a scratch folder.
fn run(folder: &tempfile::TempDir, line: &str) -> (i32, Value) {
    let words = line
        .split(' ')
        .map(|word| word.replace('@', &folder.path().to_string_lossy()));
    let output = Command::new(env!("CARGO_BIN_EXE_placet"))
        .args(words)
        .arg("--json")
        .output()
        .unwrap();
    (
        output.status.code().unwrap(),
        serde_json::from_slice(&output.stdout).unwrap(),
    )
}

#[test]
fn cover_writes_what_certify_checks() {
    let folder = tempfile::tempdir().unwrap();
    for options in ["", " --sets tree --algorithm 3 --prune"] {
        let covered = run(
            &folder,
            &format!("cover examples/threads/counter.cbp --certificate @/proof{options}"),
        );
        assert_eq!(covered, (0, json!({ "verdict": "safe" })));
        assert_eq!(
            run(&folder, "certify examples/threads/counter.cbp @/proof").1["verdict"],
            "valid"
        );
    }
    std::fs::write(
        folder.path().join("proof"),
        "placet certificate 1\nnever busy >= 2;",
    )
    .unwrap();
    let (status, json) = run(&folder, "certify examples/machines/lock.spec @/proof");
    assert_eq!((status, &json["verdict"]), (1, &json!("invalid")));
}

#[test]
fn convert_shows_each_stage() {
    let folder = tempfile::tempdir().unwrap();
    assert_eq!(
        run(
            &folder,
            "convert examples/threads/counter-broken.cbp @/stage.gm"
        )
        .0,
        0
    );
    assert_eq!(run(&folder, "convert @/stage.gm @/stage.spec").0, 0);
    let (source, counted) = (
        run(&folder, "cover examples/threads/counter-broken.cbp").1,
        run(&folder, "cover @/stage.spec").1,
    );
    assert_eq!(source["schedule"]["violated"]["line"], 12);
    assert_eq!(
        (&counted["verdict"], &counted["witness"]),
        (&json!("unsafe"), &source["witness"])
    );
}

#[test]
fn cover_takes_a_net_with_a_target() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(
        folder.path().join("a.net"),
        "pl idle (1)\ntr enter idle -> busy\n",
    )
    .unwrap();
    assert_eq!(run(&folder, "cover @/a.net").0, 1);
    let (_, json) = run(&folder, "cover @/a.net --target busy>=2 --replicate idle");
    assert_eq!(
        json["witness"],
        json!({ "initial": { "idle": 2, "busy": 0 }, "rules": [0, 0] })
    );
}

#[test]
fn check_answers_questions_about_an_unbounded_net() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("a.net"), "tr arrive -> queue\n").unwrap();
    let (_, json) = run(
        &folder,
        "check @/a.net --engine backward --formula EF(queue>=2)",
    );
    assert_eq!(json["results"][0]["witness"], json!(["arrive", "arrive"]));
}

#[test]
fn compare_has_a_row_for_each_size_and_setup() {
    let folder = tempfile::tempdir().unwrap();
    let (status, json) = run(&folder, "compare --example readers-writers --sizes 1,2");
    assert_eq!(
        (status, json["results"].as_array().unwrap().len()),
        (0, 2 * 2 * 3 * 2)
    );
    let (status, json) = run(
        &folder,
        "cover examples/threads/counter.cbp --profile --state-limit 5",
    );
    assert_eq!((status, &json["verdict"]), (3, &json!("unknown")));
    assert_eq!(json["profile"]["services"]["represent"]["calls"], 2);
}

#[test]
fn cover_checks_for_deadlock_on_request() {
    let folder = tempfile::tempdir().unwrap();
    let (_, json) = run(
        &folder,
        "cover examples/threads/transfer-deadlock.cbp --deadlock --minimal",
    );
    let schedule = &json["schedule"];
    assert_eq!(schedule["violated"]["kind"], "deadlock");
    assert_eq!(schedule["blocked"][0]["effect"], "needs savings");
    assert_eq!([&json["fewest_threads"], &json["fewest_steps"]], [true; 2]);

    let safe = "examples/threads/transfer.cbp";
    for (written, verdict) in [(" --deadlock", "valid"), ("", "invalid")] {
        assert_eq!(
            run(
                &folder,
                &format!("cover {safe} --certificate @/proof{written}")
            )
            .0,
            0
        );
        assert_eq!(
            run(&folder, &format!("certify {safe} @/proof --deadlock")).1["verdict"],
            verdict
        );
    }
    assert_eq!(
        run(&folder, "cover examples/machines/lock.spec --deadlock").0,
        1
    );
}

#[test]
fn a_witness_counts_rules_as_the_file_does() {
    let folder = tempfile::tempdir().unwrap();
    let text = "vars a b c rules a + b >= 2 -> c' = 1; c = 1 -> c' = 2; init a = 1, b = 1, c = 0 target c >= 2";
    std::fs::write(folder.path().join("a.spec"), text).unwrap();
    assert_eq!(
        run(&folder, "cover @/a.spec").1["witness"]["rules"],
        json!([0, 1])
    );
}
