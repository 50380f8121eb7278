//! Observations whose diagnosis is known, and the command.

use placet::TransitionId;
use placet::diagnosis::{Diagnoser, Diagnosis};
use placet::logic::Verdict;
use placet::net::Net;
use placet::run::Budget;

use crate::common::net;

/// Transitions whose names begin with `f` are silent faults, and those with `s` are silent.
fn diagnoser(net: &Net) -> Diagnoser {
    let named = |first: &[char]| -> Vec<TransitionId> {
        let all = net.transitions();
        all.filter(|&id| net.transition_name(id).starts_with(first))
            .collect()
    };
    Diagnoser::hiding(net, &named(&['f']), &named(&['f', 's'])).unwrap()
}

fn statuses(diagnosis: &Diagnosis) -> Vec<String> {
    let all = diagnosis.faults().iter();
    all.map(|finding| finding.status().to_string()).collect()
}

#[test]
fn many_sensors_need_no_interleavings() {
    let unit = |i| {
        format!("a{i}: p{i} -> q{i}; b{i}: q{i} -> p{i}; f{i}: q{i} -> r{i}; c{i}: r{i} -> p{i};")
    };
    let units: String = (0..12).map(unit).collect();
    let marked: String = (0..12).map(|i| format!("p{i}=1;")).collect();
    let forked = (0..12).fold("go=1; start: go ->".to_owned(), |all, i| {
        format!("{all} p{i}")
    });
    let seen = |i: usize| {
        let last = ["b", "c", "b"][i % 3];
        let labels = ["a", "b", "a", last, "a"].into_iter().take(4 + i % 3 / 2);
        Vec::from_iter(labels.map(|label| format!("{label}{i}")))
    };
    let sequences = Vec::from_iter((0..12).map(seen));
    for start in [marked, forked] {
        let net = net(&(units.clone() + &start));
        let budget = Budget::new().state_limit(2000);
        let diagnosis = diagnoser(&net)
            .diagnose_sensors(&sequences, &budget)
            .unwrap();
        assert_eq!(
            statuses(&diagnosis),
            ["impossible", "certain", "possible"].repeat(4)
        );
        crate::naive::check_runs(&hidden(&net), &sequences, &diagnosis);
    }
}

fn hidden(net: &Net) -> Net {
    let mut builder = net.to_builder();
    for id in net
        .transitions()
        .filter(|&id| net.transition_name(id).starts_with(['f', 's']))
    {
        builder.silent(id);
    }
    builder.build().unwrap()
}

#[test]
fn two_sensors_can_contradict_each_other_across_independent_parts() {
    let net = net("p=1; x=1; a: p -> q; b: q -> r; c: x -> y; d: y -> z");
    let explained = |sequences: [[&str; 2]; 2]| {
        let diagnosis = diagnoser(&net).diagnose_sensors(&sequences, &Budget::new());
        diagnosis.unwrap().explained().clone()
    };
    assert_eq!(explained([["b", "c"], ["d", "a"]]), Verdict::False);
    assert_eq!(explained([["b", "c"], ["a", "d"]]), Verdict::True);
}

#[test]
fn a_monitor_pays_only_for_new_labels() {
    let net = net("p=1; a: p -> q; b: q -> p; f: q -> r; c: r -> p");
    let mut monitor = diagnoser(&net).monitor();
    for (label, expected) in [("a", "possible"), ("b", "impossible")].repeat(500) {
        monitor.observe(label);
        let diagnosis = monitor.diagnosis(&Budget::new().state_limit(4)).unwrap();
        assert_eq!(statuses(&diagnosis), [expected]);
    }
}

#[test]
fn silent_transitions_that_pile_up_tokens() {
    let plain = "p=1; spawn: ?p -> q; a: q*5 -> r; f1: r -> x; b: x -> y; f2: y*2 ->";
    let diagnosis = diagnoser(&net(plain)).diagnose(&["a", "b"], &Budget::new());
    assert_eq!(statuses(&diagnosis.unwrap()), ["certain", "impossible"]);

    let tested = net(&format!("{plain}; c: !q ->"));
    let diagnosis = diagnoser(&tested)
        .diagnose(&["a", "b"], &Budget::new())
        .unwrap();
    assert_eq!(diagnosis.explained(), &Verdict::True);
    assert_eq!(statuses(&diagnosis), ["unknown", "unknown"]);
}

#[test]
fn a_transition_of_another_net_is_refused() {
    let error = Diagnoser::new(&net("a: p -> q"), &[TransitionId::new(1)]).unwrap_err();
    assert_eq!(error.message(), "the net has no transition 1");
}

#[cfg(feature = "cli")]
#[test]
fn the_command_diagnoses() {
    use serde_json::json;

    let run = |rest: &[&str], status| {
        let start = [
            "diagnose",
            "examples/nets/valve.pn",
            "--fault",
            "stick",
            "--fault",
            "leak",
        ];
        crate::command::json_of(&[&start, rest].concat(), b"", status)
    };
    for seen in [
        &["open", "dry"][..],
        &["--sensor", "dry", "--sensor", r#"["open"]"#],
    ] {
        let json = run(seen, 0);
        assert_eq!(json["explained"], true);
        assert_eq!(
            json["faults"],
            json!({ "stick": "certain", "leak": "possible" })
        );
        assert_eq!(
            json["explanations"]["stick"],
            json!({ "with": ["command", "stick", "dry"] })
        );
    }
    let json = run(&["open", "drip"], 0);
    assert!(json["explained"] == false && json["reason"].as_str().unwrap().contains("`drip`"));
    assert_eq!(
        run(&["--silent", "dry", "--sensor", "open,open"], 0)["faults"]["stick"],
        "certain"
    );

    let results = &run(&["--diagnosability"], 0)["results"];
    assert_eq!(
        [&results[0]["verdict"], &results[1]["verdict"]],
        ["true", "false"]
    );
    assert!(
        results[1]["with"]["loop_start"].is_u64() && results[1]["without"]["witness"].is_array()
    );

    let timed = ["diagnose", "examples/nets/retry.pn", "--fault", "lose"];
    assert!(crate::command::json_of(&timed, b"", 3)["explained"].is_null());
}
