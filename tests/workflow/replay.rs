//! Replaying labels, against sets of states.

use std::collections::BTreeSet;

use placet::check::{Replay, Replayer};
use placet::logic::{Reason, Verdict};
use placet::net::Net;
use placet::run::Budget;
use placet::{ErrorKind, TransitionId};
use proptest::prelude::*;

use crate::common::{Naive, any_nets, net, seeded};

/// `net` with each transition labelled by `label`, or silent where that gives none.
fn labelled(net: &Net, label: impl Fn(TransitionId) -> Option<String>) -> Net {
    let mut builder = net.to_builder();
    for transition in net.transitions() {
        match label(transition) {
            Some(label) => builder.transition_label(transition, &label),
            None => builder.silent(transition),
        };
    }
    builder.build().unwrap()
}

/// Names that start with `_` are silent, and digits at the end of a name are no part of its label.
fn replay(text: &str, labels: &str, to_final: bool) -> (Replay, String) {
    let plain = net(text);
    let name = |step| {
        Some(
            plain
                .transition_name(step)
                .trim_end_matches(char::is_numeric)
                .to_owned(),
        )
    };
    let net = labelled(&plain, |step| {
        name(step).filter(|name| !name.starts_with('_'))
    });
    let labels: Vec<_> = labels.split_whitespace().collect();
    let replay = Replayer::new(&net)
        .to_final_marking(to_final)
        .replay(&labels, &Budget::new())
        .unwrap();
    let run = replay.trace().names(&net).collect::<Vec<_>>().join(" ");
    (replay, run)
}

#[test]
fn silent_steps_and_shared_labels_are_searched() {
    let text = "i=1; a1: i -> p; a2: i -> q; _skip: q -> r; b: r -> s; _end: s -> o; c: p -> o";
    for (labels, to_final, holds, matched, expected) in [
        ("", false, true, 0, ""),
        ("a b", false, true, 2, "a2 _skip b"),
        ("a b", true, true, 2, "a2 _skip b _end"),
        ("a", true, false, 1, "a1"),
        ("a b c", false, false, 2, "a2 _skip b"),
        ("a _skip", false, false, 1, "a1"),
    ] {
        let (replay, run) = replay(text, labels, to_final);
        assert_eq!(
            (replay.verdict().to_bool(), replay.matched(), run.as_str()),
            (Some(holds), matched, expected)
        );
    }
}

#[test]
fn endless_silent_growth_hides_no_run_and_ends() {
    let text = "i=1; a1: i -> p; a2: i -> r; _grow: p -> p q; b: q*50 -> o; c: r -> o";
    assert_eq!(replay(text, "a c", false).0.verdict(), &Verdict::True);
    assert_eq!(replay(text, "a b", false).0.verdict(), &Verdict::True);
    assert!(matches!(
        replay(text, "a d", false).0.verdict(),
        Verdict::Unknown(Reason::Inconclusive(_))
    ));
}

#[test]
fn an_ending_has_to_exist() {
    let net = net("p=1; a: p -> p");
    let error = Replayer::new(&net)
        .to_final_marking(true)
        .replay(&["a"], &Budget::new())
        .unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Invalid);
}

/// The number of labels that some run shows, by following sets of states.
fn longest_prefix(net: &Net, space: &Naive, labels: &[String]) -> usize {
    let step = |states: &BTreeSet<usize>, label: Option<&str>| -> BTreeSet<usize> {
        let edges = states.iter().flat_map(|&state| &space.successors[state]);
        edges
            .filter(|edge| net.transition_label(edge.0) == label)
            .map(|edge| edge.1)
            .collect()
    };
    let mut states = BTreeSet::from([0]);
    let shows = |label: &&String| {
        while let more = step(&states, None)
            && !more.is_subset(&states)
        {
            states.extend(more);
        }
        states = step(&states, Some(label));
        !states.is_empty()
    };
    labels.iter().take_while(shows).count()
}

proptest! {
    #![proptest_config(seeded(600))]

    #[test]
    fn agrees_with_sets_of_states(shape in any_nets(), labels in prop::collection::vec("[12]", 0..6)) {
        let net = labelled(&shape, |step| (step.index() % 3 > 0).then(|| (step.index() % 3).to_string()));
        let Some(space) = Naive::explore(&net, 300) else { return Ok(()) };
        let (expected, replay) = (longest_prefix(&net, &space, &labels), Replayer::new(&net).replay(&labels, &Budget::new()).unwrap());
        prop_assert_eq!((replay.verdict().to_bool(), replay.matched()), (Some(expected == labels.len()), expected));
        let shown = replay.trace().steps().iter().filter_map(|&step| net.transition_label(step));
        prop_assert!(shown.eq(&labels[..expected]));
    }
}

#[test]
fn a_firing_costs_only_the_places_that_it_changes() {
    let budget = Budget::new().memory_limit(16 << 20);
    let fork = net(&crate::shapes::fork(4000));
    let labels: Vec<_> = fork
        .transitions()
        .map(|step| fork.transition_name(step))
        .collect();
    let replay = Replayer::new(&fork)
        .to_final_marking(true)
        .replay(&labels, &budget)
        .unwrap();
    assert_eq!((replay.verdict(), replay.matched()), (&Verdict::True, 4002));

    let silent = labelled(&net(&crate::shapes::chain(4000)), |_| None);
    let replay = Replayer::new(&silent)
        .to_final_marking(true)
        .replay(&labels[..0], &budget)
        .unwrap();
    assert_eq!(replay.trace().steps().len(), 4000);
}
