//! Soundness against its definition on the state space.

use placet::check::{Condition, Soundness, SoundnessReport};
use placet::logic::{Reason, Verdict};
use placet::net::{ArcKind, Net, NetBuilder};
use placet::run::{Budget, Stop};
use placet::{PlaceId, TransitionId};
use proptest::prelude::*;

use crate::common::{Naive, net, seeded};

const SOURCE: PlaceId = PlaceId::new(0);
const SINK: PlaceId = PlaceId::new(1);

fn check(net: &Net) -> SoundnessReport {
    Soundness::new(net)
        .check(&Budget::new().state_limit(5000))
        .unwrap()
}

fn verdicts(report: &SoundnessReport) -> Vec<Option<bool>> {
    Condition::ALL
        .iter()
        .map(|&condition| report.answer(condition).verdict().to_bool())
        .collect()
}

fn witness(text: &str, condition: Condition) -> String {
    let net = net(text);
    let report = check(&net);
    report
        .answer(condition)
        .witness()
        .unwrap()
        .names(&net)
        .collect::<Vec<_>>()
        .join(" ")
}

#[test]
fn each_condition_can_fail() {
    let [yes, no] = [Some(true), Some(false)];
    for (text, expected) in [
        (
            "a: i -> p q; b: p -> r; again: r -> p; c: r q -> o",
            [yes, yes, yes, yes],
        ),
        ("a: i -> p*2; b: p*2 -> o", [yes, yes, yes, yes]),
        ("a: i -> p; b: i -> q; c: p q -> o", [yes, no, yes, no]),
        ("a: i -> p q; b: p -> o; c: q -> o", [yes, no, no, yes]),
        (
            "a: i -> p; b: i -> q; c: p -> o; d: q -> o; never: p q -> o",
            [yes, yes, yes, no],
        ),
        (
            "a: i -> p q; b: p ~q -> o; c: q p -> o",
            [yes, yes, yes, yes],
        ),
        (
            "a: i -> p; grow: p -> p q; shrink: p q -> p; b: p -> o",
            [yes, no, no, yes],
        ),
        (
            "a: i -> p; grow: p -> p q; b: p*2 q -> o",
            [yes, no, yes, no],
        ),
        (
            "a: i -> p; grow: p -> p q; shrink: p q -> p; b: p ~q -> o",
            [yes, None, None, yes],
        ),
    ] {
        assert_eq!(verdicts(&check(&net(text))), expected, "{text}");
    }
}

#[test]
fn a_failure_comes_with_its_run() {
    assert_eq!(
        witness(
            "a: i -> p; b: p -> q; c: q -> o; d: p -> r; e: q r -> o",
            Condition::OptionToComplete
        ),
        "a d"
    );
    assert_eq!(
        witness(
            "a: i -> p q; b: p -> o; c: q*2 -> o",
            Condition::ProperCompletion
        ),
        "a b"
    );
    assert_eq!(
        witness(
            "a: i -> o; b: i -> p; spin: p -> p; c: p*2 -> o",
            Condition::OptionToComplete
        ),
        "b"
    );
}

#[test]
fn a_fault_of_shape_names_its_nodes() {
    for (text, words) in [
        ("", "no source"),
        ("a: i -> o; b: j -> o", "several source places: `i`, `j`"),
        ("a: i -> p; b: p -> p", "no sink"),
        ("a: i -> o; b: i -> p; c: p -> p", "passes `p`, `b`, `c`"),
        ("a: i -> o; b: -> o", "passes `b`"),
        ("a: i -> o p; b: p ?p ->; c: p -> o", "passes `b`"),
        ("i=2; a: i -> o", "initial marking"),
    ] {
        let report = check(&net(text));
        assert_eq!(report.verdict(), Verdict::False);
        assert!(report.shape_fault().unwrap().contains(words), "{report:?}");
    }
    let mut builder = net("a: i -> o").to_builder();
    builder.final_marking(&[(SOURCE, 1)]);
    assert!(
        check(&builder.build().unwrap())
            .shape_fault()
            .unwrap()
            .contains("final marking")
    );
}

#[test]
fn wide_parallel_blocks_need_few_states() {
    let branches = |form: fn(usize) -> String| (0..300).map(form).collect::<Vec<_>>().join(" ");
    let text = format!(
        "split: i -> {}; {} join: {} -> o",
        branches(|n| format!("a{n}")),
        branches(|n| format!(
            "do{n}: a{n} -> b{n}; skip{n}: a{n} -> c{n}; redo{n}: b{n} -> a{n}; end{n}: b{n} -> c{n};"
        )),
        branches(|n| format!("c{n}")),
    );
    assert_eq!(check(&net(&text)).verdict(), Verdict::True);
    let flawed = check(&net(&format!("{text}; leave: c7 -> o")));
    assert_eq!(
        flawed.answer(Condition::ProperCompletion).verdict(),
        &Verdict::False
    );
}

#[test]
fn a_short_budget_gives_no_verdict() {
    let net = net("a: i -> p*9; b: p -> q; c: q*9 -> o");
    let report = Soundness::new(&net)
        .check(&Budget::new().state_limit(3))
        .unwrap();
    assert_eq!(
        report.verdict(),
        Verdict::Unknown(Reason::Stopped(Stop::States))
    );
}

/// Sound nets grown by refining one transition at a time, and then some arcs added at random.
fn workflow_nets(kinds: &'static [ArcKind]) -> impl Strategy<Value = Net> {
    let refinements = prop::collection::vec((0..4u8, 0..64usize), 1..9);
    let extras = prop::collection::vec((prop::sample::select(kinds), 0..64usize, 0..64usize), 0..4);
    (refinements, extras).prop_map(|(refinements, extras)| {
        let (mut steps, mut places) = (vec![(vec![0], vec![1])], 2);
        for (rule, pick) in refinements {
            let (inputs, outputs) = steps.swap_remove(pick % steps.len());
            let [p, q, r, s] = [0, 1, 2, 3].map(|offset| vec![places + offset]);
            let (added, parts) = match rule {
                0 => (1, vec![(inputs, p.clone()), (p, outputs)]),
                1 => (
                    0,
                    vec![(inputs.clone(), outputs.clone()), (inputs, outputs)],
                ),
                2 => (
                    2,
                    vec![
                        (inputs, p.clone()),
                        (p.clone(), q.clone()),
                        (q.clone(), p),
                        (q, outputs),
                    ],
                ),
                _ => (
                    4,
                    vec![
                        (inputs, vec![p[0], q[0]]),
                        (vec![r[0], s[0]], outputs),
                        (p, r),
                        (q, s),
                    ],
                ),
            };
            places += added;
            steps.extend(parts);
        }
        let mut arcs = std::collections::BTreeSet::new();
        for (step, (inputs, outputs)) in steps.iter().enumerate() {
            arcs.extend(inputs.iter().map(|&place| (ArcKind::Input, place, step)));
            arcs.extend(outputs.iter().map(|&place| (ArcKind::Output, place, step)));
        }
        let inner = extras.into_iter().filter(|_| places > 2);
        arcs.extend(
            inner.map(|(kind, place, step)| (kind, 2 + place % (places - 2), step % steps.len())),
        );
        let mut builder = NetBuilder::new();
        (0..places)
            .for_each(|place| _ = builder.place(&format!("p{place}"), u64::from(place == 0)));
        (0..steps.len()).for_each(|step| _ = builder.transition(&format!("t{step}")));
        for (kind, place, step) in arcs {
            builder.arc(kind, PlaceId::new(place), TransitionId::new(step), 1);
        }
        builder.build().unwrap()
    })
}

fn is_completed(marking: &[u64]) -> bool {
    marking[SINK.index()] == 1 && marking.iter().sum::<u64>() == 1
}

fn is_improper(marking: &[u64]) -> bool {
    marking[SINK.index()] > 0 && !is_completed(marking)
}

/// For each state, whether it can still complete.
fn can_complete(space: &Naive) -> Vec<bool> {
    let mut can: Vec<bool> = space
        .markings
        .iter()
        .map(|marking| is_completed(marking))
        .collect();
    loop {
        let more: Vec<bool> = (space.successors.iter().zip(&can))
            .map(|(edges, &own)| own || edges.iter().any(|edge| can[edge.1]))
            .collect();
        if more == can {
            return can;
        }
        can = more;
    }
}

fn compare_with_the_definition(net: &Net) {
    let report = check(net);
    let end_of = |condition| {
        report
            .answer(condition)
            .witness()
            .map(|run| net.replay(run.steps()).unwrap())
    };
    assert!(end_of(Condition::ProperCompletion).is_none_or(|marking| is_improper(&marking)));
    let Some(space) = Naive::explore(net, 1500) else {
        return;
    };
    let can = can_complete(&space);
    let fires = |transition| {
        space
            .successors
            .iter()
            .flatten()
            .any(|edge| edge.0 == transition)
    };
    let dead: Vec<_> = net.transitions().filter(|&step| !fires(step)).collect();
    let expected = [
        true,
        can.iter().all(|&can| can),
        !space.markings.iter().any(|marking| is_improper(marking)),
        dead.is_empty(),
    ];
    assert_eq!(verdicts(&report), expected.map(Some));
    assert_eq!(report.dead_transitions(), dead);
    assert_eq!(end_of(Condition::ProperCompletion).is_none(), expected[2]);
    let stuck = end_of(Condition::OptionToComplete).map(|end| {
        space
            .markings
            .iter()
            .position(|marking| *marking == end)
            .unwrap()
    });
    assert_eq!(
        stuck.map(|state| can[state]),
        (!expected[1]).then_some(false)
    );
}

proptest! {
    #![proptest_config(seeded(600))]

    #[test]
    fn ordinary_nets(net in workflow_nets(&[ArcKind::Input, ArcKind::Output])) {
        compare_with_the_definition(&net);
        prop_assert!(check(&net).verdict().to_bool().is_some());
    }

    #[test]
    fn nets_with_every_kind_of_arc(net in workflow_nets(&[ArcKind::Input, ArcKind::Output, ArcKind::Read, ArcKind::Inhibitor, ArcKind::Reset])) {
        compare_with_the_definition(&net);
    }
}

#[test]
fn stuck_tokens_are_named() {
    let stuck = |text: &str, condition| -> Vec<(String, u64)> {
        let net = net(text);
        let named = |&(place, tokens): &(PlaceId, u64)| (net.place_name(place).to_owned(), tokens);
        check(&net)
            .stuck_tokens(condition)
            .iter()
            .map(named)
            .collect()
    };
    let starved = "left: i -> a*2; right: i -> a*2 b; join: a*2 b -> o";
    assert_eq!(
        stuck(starved, Condition::OptionToComplete),
        [("a".to_owned(), 2)]
    );
    assert_eq!(stuck(starved, Condition::ProperCompletion), []);
    let early = "split: i -> a o; both: a b -> o; again: i -> a b";
    assert_eq!(
        stuck(early, Condition::ProperCompletion),
        [("a".to_owned(), 1)]
    );
}

#[test]
fn a_wide_fork_is_reduced_in_one_go() {
    let budget = Budget::new().state_limit(4);
    let report = Soundness::new(&net(&crate::shapes::fork(5000)))
        .check(&budget)
        .unwrap();
    assert_eq!(report.verdict(), Verdict::True);
}
