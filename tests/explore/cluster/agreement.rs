//! The same counts and verdicts as one process gives.

use std::sync::{Arc, Mutex};

use placet::cluster::Cluster;
use placet::explore::{Explorer, ModelExplorer, Outcome};
use placet::logic::{Formula, Property, Reason, Verdict};
use placet::net::{MAX_TOKENS, Net};
use placet::run::{Budget, Stop};
use placet::{ErrorKind, PlaceId, formats::Reader};
use proptest::prelude::*;

use super::{Counters, together};
use crate::common::{Naive, any_nets, net, predicates, process_nets, seeded};
use crate::{count, rings};

fn same_count(net: &Net, processes: usize, threads: usize) {
    let alone = count(&Explorer::new(net));
    let call = |cluster: Cluster, _| cluster.threads(threads).count(net, &Budget::new()).unwrap();
    for summary in together(processes, call) {
        assert_eq!(summary, alone);
    }
}

fn cases() -> impl Strategy<Value = (Net, Vec<Formula>)> {
    let nets = prop_oneof![any_nets(), process_nets()];
    nets.prop_flat_map(|net| {
        (
            Just(net.clone()),
            prop::collection::vec(predicates(&net), 3),
        )
    })
}

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn random_nets_match_the_naive_search((net, goals) in cases(), processes in 1..5usize, threads in 1..3usize) {
        let Some(naive) = Naive::explore(&net, 20_000) else {
            return Ok(());
        };
        same_count(&net, processes, threads);
        let place = PlaceId::new(net.place_count() - 1);
        let mut properties = vec![Property::bound([place]), Property::invariant(!goals[0].clone())];
        properties.extend(goals.iter().cloned().map(Property::reachable));
        let call = |cluster: Cluster, _| cluster.threads(threads).check(&net, &properties, &Budget::new()).unwrap();
        let all = together(processes, call);
        let answers = &all[0];
        prop_assert!(all.iter().all(|others| others == answers));
        let most = naive.markings.iter().map(|marking| marking[place.index()]).max();
        prop_assert_eq!(answers[0].value().and_then(|value| value.to_u64()), most);
        prop_assert_eq!(answers[1].verdict().to_bool(), Some(!naive.reaches(&net, &goals[0])));
        for (goal, answer) in goals.iter().zip(&answers[2..]) {
            prop_assert_eq!(answer.verdict().to_bool(), Some(naive.reaches(&net, goal)));
            if let Some(witness) = answer.witness() {
                prop_assert!(goal.evaluate(&net, &net.replay(witness.steps()).unwrap()).unwrap());
            }
        }
    }

    #[test]
    fn random_nets_are_unbounded_together_if_alone(net in crate::common::plain_nets(), processes in 1..4usize) {
        let is_unbounded = |outcome: &Outcome| matches!(outcome, Outcome::Unbounded(_));
        let alone = count(&Explorer::new(&net));
        for summary in together(processes, |cluster, _| cluster.count(&net, &Budget::new()).unwrap()) {
            prop_assert!(summary == alone || is_unbounded(&summary.outcome) && is_unbounded(&alone.outcome));
        }
    }
}

#[test]
fn many_turns_and_every_kind_of_key_lose_no_state() {
    let philosophers = Reader::new()
        .define("n", 10)
        .read_file("examples/nets/philosophers.pn", &Budget::new());
    same_count(&philosophers.unwrap(), 3, 2);
    same_count(&rings(4, 4, 3), 4, 1);
    // Most of the pieces of a long marking, which goes into a tree, are new to its owner.
    let long = Vec::from_iter(
        (0..260).map(|index| format!("a{index}=1; t{index}: ?a{index} ~b{index} go -> b{index}")),
    );
    same_count(&net(&format!("go=2; {}", long.join("; "))), 2, 1);
}

#[test]
fn a_field_that_overflows_late_widens_everywhere() {
    let toggles = (0..12).map(|index| format!("off{index}=1; t{index}: off{index} -> on{index}; "));
    let all_on = String::from_iter((0..12).map(|index| format!("?on{index} ")));
    let net = net(&format!(
        "{}grow: {all_on} !pile*300 -> pile",
        String::from_iter(toggles)
    ));
    same_count(&net, 3, 1);
    let properties = [
        Property::deadlock(),
        Property::bound(net.find_place("pile")),
    ];
    for answers in together(3, |cluster, _| {
        cluster.check(&net, &properties, &Budget::new()).unwrap()
    }) {
        assert_eq!(answers[0].witness().unwrap().steps().len(), 312);
        assert_eq!(*answers[1].value().unwrap(), 300);
    }
}

#[test]
fn a_model_keeps_its_states_when_its_slots_widen() {
    let model = Counters::new(40);
    let alone = ModelExplorer::new(&model).count(&Budget::new()).unwrap();
    assert_eq!(alone.states, 41 * 41 * 41);
    let model = Counters::new(40);
    for summary in together(3, |cluster, _| {
        cluster.count_model(&model, &Budget::new()).unwrap()
    }) {
        assert_eq!(summary, alone);
    }
    assert!(model.expansions.into_inner() < 41 * 41 * 41 * 11 / 10);
}

#[test]
fn too_many_tokens_are_an_error_with_a_trace() {
    let half = MAX_TOKENS / 2 + 1;
    let net = net(&format!("t: !n*2 -> n q*{half}"));
    for error in together(2, |cluster, _| {
        cluster.count(&net, &Budget::new()).unwrap_err()
    }) {
        assert_eq!(
            (error.kind(), error.trace().map(<[_]>::len)),
            (ErrorKind::Overflow, Some(2))
        );
    }
}

#[test]
fn an_unbounded_net_still_gets_its_witnesses() {
    let net = net("p=1; grow: p -> p q; other: p -> p r");
    let parse = |text| Property::parse(text, &net).unwrap();
    let properties = [
        parse("EF q = 90"),
        parse("EF p = 2"),
        Property::one_safe(),
        Property::live(),
    ];
    let budget = Budget::new().state_limit(50_000);
    for answers in together(2, |cluster, _| {
        cluster.check(&net, &properties, &budget).unwrap()
    }) {
        assert_eq!(answers[0].witness().unwrap().steps().len(), 90);
        assert!(matches!(
            answers[1].verdict(),
            Verdict::Unknown(Reason::Inconclusive(_))
        ));
        assert_eq!(answers[2].verdict(), &Verdict::False);
        assert!(matches!(
            answers[3].verdict(),
            Verdict::Unknown(Reason::Unsupported(_))
        ));
    }
}

#[test]
fn progress_and_the_state_limit_count_the_states_of_all() {
    let slow = |_: &[u64]| {
        std::thread::sleep(std::time::Duration::from_micros(200));
        Ok(())
    };
    let (model, shown) = (Counters::with(99, slow), Arc::new(Mutex::new(0)));
    let summaries = together(4, |cluster, process| {
        let shown = Arc::clone(&shown);
        let budget = Budget::new()
            .state_limit(12_000)
            .on_progress(move |progress| {
                if process == 0 {
                    *shown.lock().unwrap() = progress.done;
                }
            });
        cluster.count_model(&model, &budget).unwrap()
    });
    assert!(
        summaries
            .iter()
            .all(|summary| summary.outcome == Outcome::Stopped(Stop::States))
    );
    assert!(model.expansions.into_inner() < 24_000);
    assert!(*shown.lock().unwrap() > 4000, "{shown:?}");
}
