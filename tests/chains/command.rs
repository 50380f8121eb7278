//! `placet timed` and `placet simulate` on nets with rates.

use serde_json::{Value, json};

use crate::run::{json_of, placet};

fn answer(line: &str) -> Value {
    json_of(&Vec::from_iter(line.split(' ')), b"", 0)
}

#[test]
fn timed_gives_fractions_and_bounded_decimals() {
    let queue = "timed examples/nets/queue.pn -D k=3 -D load=0.5";
    let json = answer(&format!(
        "{queue} --probability queue=3 --distribution queue"
    ));
    assert_eq!(
        [&json["states"], &json["vanishing"], &json["probability"]],
        ["4", "0", "1/15"]
    );
    assert_eq!(
        [
            &json["throughput"]["serve"],
            &json["mean_tokens"]["queue"],
            &json["waiting_time"]["queue"]
        ],
        ["7/15", "11/15", "11/7"]
    );
    assert_eq!(
        json["distribution"]["queue"],
        json!({ "0": "8/15", "1": "4/15", "2": "2/15", "3": "1/15" })
    );

    let json = answer(&format!("{queue} --until queue=1"));
    assert_eq!([&json["probability"], &json["mean_time"]], ["1", "2"]);
    let json = answer(&format!("{queue} --until queue=1 --at 2"));
    assert!(
        json["probability"]
            .as_str()
            .unwrap()
            .starts_with("0.6321205588285"),
        "{json}"
    );
    assert!(json["exact"] == false && json["relative_error"].as_f64().unwrap() < 1e-12);
    assert_eq!(
        answer(&format!("{queue} --until queue=4"))["mean_time"],
        Value::Null
    );
}

#[test]
fn faults_exit_with_their_cause() {
    for (net, options, words) in [
        (
            "go: a -> b rate 1\nspin: b -> b weight 1\n<a>",
            &[][..],
            "trace: go",
        ),
        ("a -> b delay uniform(1, 2)\n<a>", &[], "`simulate`"),
        (
            "a -> (0, 1, 1) a\n<a>",
            &["--at", "1"],
            "--at needs a net with rates",
        ),
        ("a -> a rate 1\n<a>", &["--edges"], "decision graph"),
    ] {
        let output = placet(&[&["timed", "-"], options].concat(), net.as_bytes());
        assert!(
            !output.status.success() && String::from_utf8_lossy(&output.stderr).contains(words),
            "{output:?}"
        );
    }
}

#[test]
fn a_sweep_takes_several_constants_and_gives_each_unit_an_axis() {
    let folder = tempfile::tempdir().unwrap();
    let plot = folder.path().join("sweep.svg");
    let line = "timed examples/nets/queue.pn --sweep k=1..3 --sweep load=0.5,1 --measure probability:room=0 \
        --measure waiting:queue --measure mean_time:room=0 --measure throughput:serve --plot";
    let json = json_of(
        &[
            &Vec::from_iter(line.split(' '))[..],
            &[plot.to_str().unwrap()],
        ]
        .concat(),
        b"",
        0,
    );
    let point = &json["points"][2];
    assert_eq!(
        (json["points"].as_array().unwrap().len(), &point["values"]),
        (6, &json!({ "k": "3", "load": "1/2" }))
    );
    let expected = json!({ "probability:room=0": "1/15", "waiting:queue": "11/7", "mean_time:room=0": "22", "throughput:serve": "7/15" });
    assert_eq!(
        (&point["measures"], &json["highest_at"]),
        (&expected, &json!({ "k": "1", "load": "1" }))
    );
    let svg = std::fs::read_to_string(plot).unwrap();
    assert_eq!(
        (
            svg.matches("rotate(-90").count(),
            svg.matches("<polyline").count()
        ),
        (3, 8)
    );
}

#[test]
fn simulate_gives_the_same_measures_with_margins() {
    let json = answer(
        "simulate examples/nets/queue.pn -D k=3 -D load=0.5 --probability queue=3 --distribution queue --precision 5%",
    );
    for (figure, truth) in [
        (&json["probability"], 1.0 / 15.0),
        (&json["distribution"]["queue"]["0"], 8.0 / 15.0),
        (&json["waiting_time"]["queue"], 11.0 / 7.0),
    ] {
        let [mean, margin] = ["mean", "margin"].map(|key| figure[key].as_f64().unwrap());
        assert!(
            (mean - truth).abs() <= 2.0 * margin && margin <= 0.05 * mean,
            "{figure}"
        );
    }
    let json =
        answer("simulate examples/nets/queue.pn --stop-when queue=1 --until 1 --replications 400");
    assert!(
        (json["probability"]["mean"].as_f64().unwrap() + (-0.8_f64).exp_m1()).abs() < 0.08,
        "{json}"
    );
}
