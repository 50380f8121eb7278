//! Nets with variables and hosts' models on a cluster, against the checkers for one machine.
#![cfg(feature = "cluster")]

use fastrand::Rng;
use placet::check::{Checker, Engine, ModelChecker};
use placet::explore::{ModelExplorer, Outcome};
use placet::logic::Property;
use placet::net::Net;
use placet::run::Budget;

use super::random::{self, Hashed};
use crate::cluster::together;

fn properties(random: &mut Rng, names: &Net, numbers: &[&str]) -> Vec<Property> {
    let groups = Vec::from_iter(names.transitions().map(|id| names.transition_name(id)));
    let mut properties = vec![
        Property::deadlock(),
        Property::bound(names.places().skip(4).take(1)),
    ];
    for operator in ["EF", "AG", "EF", ""] {
        let text = format!(
            "{operator} ({})",
            random::predicate(random, numbers, &groups, 2)
        );
        properties.push(Property::parse(&text, names).unwrap());
    }
    properties
}

#[test]
fn nets_with_variables_get_the_same_answers() {
    let (budget, mut compared) = (Budget::new().state_limit(3000), 0);
    for seed in 0..60 {
        let mut random = Rng::with_seed(seed);
        let net = random::net(&mut random);
        let checker = Checker::new(&net).engines(Engine::named("explicit"));
        let Some(alone) = checker
            .count(&budget)
            .ok()
            .filter(|summary| summary.outcome == Outcome::Complete)
        else {
            continue;
        };
        let properties = properties(&mut random, &net, &["x", "y", "p0", "p4"]);
        let expected = checker.check(&properties, &budget);
        for (summary, answers) in together(random.usize(1..4), |cluster, _| {
            (
                cluster.count(&net, &budget),
                cluster.check(&net, &properties, &budget),
            )
        }) {
            assert_eq!(summary.unwrap(), alone, "seed {seed}");
            for (answer, expected) in answers.unwrap().iter().zip(&expected) {
                assert_eq!(
                    (answer.verdict(), answer.value()),
                    (expected.verdict(), expected.value()),
                    "seed {seed}"
                );
            }
        }
        compared += 1;
    }
    assert!(compared > 30, "{compared}");
}

#[test]
fn models_get_the_same_answers() {
    let budget = Budget::new();
    for seed in 0..60 {
        let mut random = Rng::with_seed(seed);
        let model = Hashed::new(&mut random);
        let checker = ModelChecker::new(&model)
            .unwrap()
            .engines(Engine::named("explicit"));
        let properties = properties(&mut random, checker.names(), &["slot0", "slot3", "label1"]);
        let expected = checker.check(&properties, &budget);
        for (summary, answers) in together(random.usize(1..4), |cluster, _| {
            (
                cluster.count_model(&model, &budget),
                cluster.check_model(&model, &properties, &budget),
            )
        }) {
            assert_eq!(
                summary.unwrap(),
                ModelExplorer::new(&model).count(&budget).unwrap(),
                "seed {seed}"
            );
            for (found, expected) in answers.unwrap().iter().zip(&expected) {
                let [answer, expected] = [found, expected].map(|both| both.answer());
                assert_eq!(
                    (answer.verdict(), answer.value()),
                    (expected.verdict(), expected.value()),
                    "seed {seed}"
                );
                assert_eq!(found.path().is_some(), answer.witness().is_some());
            }
        }
    }
}
