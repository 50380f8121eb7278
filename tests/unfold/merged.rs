//! Merged processes against their definition and the naive explorer.

use std::collections::{BTreeSet, HashSet};

use placet::check::Engine;
use placet::logic::{Formula, Property, Verdict};
use placet::net::{ArcKind, Net};
use placet::run::{Budget, Stop};
use placet::unfold::{ConditionId, EventId, MergedProcess, Prefix, Unfolder};
use placet::{PlaceId, TransitionId};
use proptest::prelude::*;

use crate::common::{Naive, net, nets_with, process_nets, seeded};
use crate::random::{ENCODINGS, is_satisfiable, machines, with_goals};

/// The markings of the runs without cut-offs that use each place's conditions in order.
fn represented(process: &MergedProcess, net: &Net) -> BTreeSet<Vec<u64>> {
    let initial = process.net().initial_marking().to_vec();
    let mut seen = HashSet::from([(initial.clone(), initial)]);
    let mut open = Vec::from_iter(seen.iter().cloned());
    while let Some((marking, depths)) = open.pop() {
        let depth = |of: ConditionId| (process.place(of).index(), process.depth(of) as u64);
        for event in process.events().filter(|&event| !process.is_cutoff(event)) {
            let needs = process.preset(event).iter().chain(process.context(event));
            let mut needs = needs.map(|&need| depth(need));
            let outputs = process.postset(event).iter().map(|&output| depth(output));
            if needs.all(|(place, depth)| marking[place] == 1 && depths[place] == depth)
                && outputs
                    .clone()
                    .all(|(place, depth)| depths[place] + 1 == depth)
            {
                let mut next = (marking.clone(), depths.clone());
                process
                    .net()
                    .fire(process.transition(event), &mut next.0)
                    .unwrap();
                outputs.for_each(|(place, depth)| next.1[place] = depth);
                open.extend(seen.insert(next.clone()).then_some(next));
            }
        }
    }
    let markings = seen.into_iter();
    markings
        .map(|(marking, _)| marking[..net.place_count()].to_vec())
        .collect()
}

type Signature = (TransitionId, Vec<(PlaceId, usize)>);

/// The fused events, and those of them that are no cut-offs, with depths taken along paths.
fn by_definition(prefix: &Prefix) -> [BTreeSet<Signature>; 2] {
    let places = prefix.net().place_count();
    let mut longest: Vec<Vec<usize>> = Vec::new();
    let before = |longest: &[Vec<usize>], condition| {
        let producer = prefix.producer(condition);
        producer.map_or(vec![0; places], |event: EventId| {
            longest[event.index()].clone()
        })
    };
    let mut sets = [BTreeSet::new(), BTreeSet::new()];
    for event in prefix.events() {
        let needs = || {
            prefix
                .preset(event)
                .iter()
                .chain(prefix.context(event))
                .copied()
        };
        let mut own = vec![0; places];
        for need in needs() {
            let mut path = before(&longest, need);
            path[prefix.place(need).index()] += usize::from(prefix.preset(event).contains(&need));
            own = own
                .iter()
                .zip(path)
                .map(|(&one, other)| one.max(other))
                .collect();
        }
        longest.push(own);
        let fused = |condition| {
            let place = prefix.place(condition);
            (place, before(&longest, condition)[place.index()] + 1)
        };
        let conditions = needs().chain(prefix.postset(event)).map(fused);
        let signature = (prefix.transition(event), Vec::from_iter(conditions));
        sets[1].extend((!prefix.is_cutoff(event)).then(|| signature.clone()));
        sets[0].insert(signature);
    }
    sets
}

fn signature(process: &MergedProcess, event: EventId) -> Signature {
    let arcs = [
        process.preset(event),
        process.context(event),
        process.postset(event),
    ]
    .concat();
    let fused = arcs
        .iter()
        .map(|&end| (process.place(end), process.depth(end)));
    (process.transition(event), fused.collect())
}

/// Merged from the prefix, built directly, and built directly from a part of the prefix.
fn each_way(unfolder: &Unfolder) -> [placet::Result<MergedProcess>; 3] {
    let budget = Budget::new();
    let histories = unfolder
        .unfold(&budget)
        .map_or(3, |prefix| prefix.histories().len());
    let tight = Budget::new().state_limit(histories.saturating_sub(1) as u64);
    [
        unfolder.merge(&budget),
        unfolder.merge_directly(&budget),
        unfolder.merge(&tight),
    ]
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn a_merged_prefix_is_as_defined(net in machines(), loops: bool, arcs in 0..3usize) {
        let unfolder = Unfolder::new(&net).arcs(ENCODINGS[arcs]).loops_as_reads(loops);
        let prefix = unfolder.unfold(&Budget::new()).unwrap();
        let process = prefix.merge(&Budget::new()).unwrap();
        let all = process.events().map(|event| signature(&process, event));
        let kept = process.events().filter(|&event| !process.is_cutoff(event));
        let [expected, expected_kept] = by_definition(&prefix);
        prop_assert_eq!(process.events().len(), expected.len());
        prop_assert_eq!(BTreeSet::from_iter(all), expected);
        prop_assert_eq!(BTreeSet::from_iter(kept.map(|event| signature(&process, event))), expected_kept);
        prop_assert_eq!(process.to_net().unwrap().place_count(), process.conditions().len());
    }

    #[test]
    fn a_merged_process_has_exactly_the_reachable_markings(net in machines(), loops: bool, arcs in 0..3usize) {
        let naive = Naive::explore(&net, 1000).unwrap();
        let fired = BTreeSet::from_iter(naive.successors.iter().flatten().map(|edge| edge.0));
        let reachable = BTreeSet::from_iter(naive.markings);
        let unfolder = Unfolder::new(&net).arcs(ENCODINGS[arcs]).loops_as_reads(loops);
        for (way, process) in each_way(&unfolder).into_iter().enumerate() {
            let process = process.unwrap();
            let markings = represented(&process, &net);
            if way == 2 && process.stop().is_some() {
                prop_assert!(markings.is_subset(&reachable));
                continue;
            }
            prop_assert_eq!(&markings, &reachable);
            prop_assert_eq!(&BTreeSet::from_iter(process.events().map(|event| process.transition(event))), &fired);
            // The solver finds each of them, and no other.
            let exactly = Vec::from_iter(reachable.iter().map(|marking| Formula::marking(marking)));
            let mut properties = Vec::from_iter(exactly.iter().cloned().map(Property::reachable));
            properties.push(Property::invariant(Formula::any(exactly)));
            let answers = process.solver().check(&properties, &Budget::new());
            prop_assert!(answers.iter().all(|answer| *answer.verdict() == Verdict::True));
        }
    }

    #[test]
    fn the_engine_and_the_dimacs_agree_with_the_explorer((net, mut goals) in with_goals(machines()), limit in 0..12u64) {
        let (naive, budget) = (Naive::explore(&net, 1000).unwrap(), Budget::new());
        let solver = Unfolder::new(&net).merge_directly(&budget).unwrap().solver();
        goals.push(Formula::deadlock());
        let properties = Vec::from_iter(goals.iter().cloned().map(Property::reachable));
        let check = |budget| Engine::named("merged").unwrap().check(&net, &properties, &budget);
        let (answers, hurried) = (check(Budget::new()), check(Budget::new().state_limit(limit)));
        for (index, goal) in goals.iter().enumerate() {
            let expected = naive.reaches(&net, goal);
            prop_assert_eq!(answers[index].verdict(), &Verdict::from(expected));
            prop_assert_ne!(hurried[index].verdict(), &Verdict::from(!expected));
            let mut dimacs = Vec::new();
            solver.write_dimacs(goal, &mut dimacs, &budget).unwrap();
            prop_assert_eq!(is_satisfiable(&dimacs), expected);
        }
    }
}

proptest! {
    #![proptest_config(seeded(1500))]

    #[test]
    fn exactly_the_unsafe_nets_are_refused(net in prop_oneof![nets_with(&[ArcKind::Read], false), process_nets()]) {
        let initial = Vec::from_iter(net.initial_marking().iter().map(|&tokens| tokens % 2));
        let net = net.with_initial_marking(&initial).unwrap();
        let is_plain = net.arc_count(ArcKind::Inhibitor) + net.arc_count(ArcKind::Reset) == 0;
        let safe = Naive::explore(&net, 300).filter(|naive| naive.markings.iter().flatten().all(|&tokens| tokens <= 1));
        match (Unfolder::new(&net).merge_directly(&Budget::new()), safe) {
            (Err(error), _) if !is_plain => prop_assert!(error.message().contains("does not handle")),
            (Ok(process), Some(naive)) => prop_assert_eq!(represented(&process, &net), BTreeSet::from_iter(naive.markings)),
            (Err(error), None) => {
                let marking = net.replay(error.trace().unwrap()).unwrap();
                prop_assert!(marking[error.place().unwrap().index()] > 1);
            }
            (found, _) => prop_assert!(false, "wrongly {:?}", found.map(|_| "accepted")),
        }
    }
}

fn choices(count: usize) -> String {
    let choice = |i| format!("a{i}: s{i} -> s{0} x{i}; b{i}: s{i} -> s{0} y{i};", i + 1);
    (0..count).map(choice).collect::<String>() + "s0=1;"
}

#[test]
fn a_sequence_of_choices_is_linear() {
    let budget = Budget::new().state_limit(1000);
    for (count, is_direct) in [(5, false), (50, true)] {
        let process = Unfolder::new(&net(&choices(count))).merge(&budget).unwrap();
        assert_eq!((process.stop(), process.is_direct()), (None, is_direct));
        assert_eq!(process.events().len(), 2 * count);
        assert_eq!(process.conditions().len(), 3 * count + 1);
    }
}

#[test]
fn one_lesson_cuts_off_a_loop_after_many_choices() {
    let clear = |i| format!("c{i}: r{i} x{i} -> r{0}; d{i}: r{i} y{i} -> r{0};", i + 1);
    let restart = (0..30).map(clear).collect::<String>() + "turn: s30 -> r0; again: r30 -> s0";
    for ending in ["go: s30 -> away; back: away -> s30", &restart] {
        let net = net(&(choices(30) + ending));
        let process = Unfolder::new(&net)
            .merge_directly(&Budget::new().state_limit(1000))
            .unwrap();
        assert_eq!((process.stop(), process.cutoff_count()), (None, 1));
        let answers = process
            .solver()
            .check(&[Property::deadlock()], &Budget::new());
        assert_eq!(answers[0].verdict(), &Verdict::False);
    }
}

#[test]
fn a_second_token_beyond_the_prefix_is_found() {
    let net = net(&(choices(30) + "late: s30 x3 y20 -> p; early: x29 -> p"));
    let error = Unfolder::new(&net)
        .merge(&Budget::new().state_limit(1000))
        .unwrap_err();
    assert!(
        error
            .message()
            .contains("needs a 1-safe net, but place `p` holds 2")
    );
}

#[test]
fn a_partial_process_says_so() {
    let process = Unfolder::new(&net(&choices(30)))
        .merge(&Budget::new().state_limit(10))
        .unwrap();
    assert_eq!(process.stop(), Some(Stop::States));
    assert!(
        process
            .to_net()
            .unwrap_err()
            .message()
            .contains("merged process is not complete")
    );
    let answers = process
        .solver()
        .check(&[Property::deadlock()], &Budget::new());
    assert_eq!(answers[0].verdict(), &Verdict::Unknown(Stop::States.into()));
}

#[cfg(feature = "cli")]
#[test]
fn the_command_writes_and_draws_it() {
    use crate::command::{json_of, placet};
    let merge = ["unfold", "examples/nets/choices.pn", "--merge"];
    let json = json_of(&merge, b"", 0);
    assert_eq!(
        [
            &json["events"],
            &json["merged_events"],
            &json["merged_conditions"]
        ],
        [14, 6, 10]
    );
    assert_eq!(
        json_of(&[&merge[..], &["--direct"]].concat(), b"", 0)["method"],
        "direct"
    );
    let written = placet(&[&merge[..], &["-o", "-"]].concat(), b"").stdout;
    assert_eq!(json_of(&["states", "-"], &written, 0)["states"], "15");
    let drawn = placet(&["draw", merge[1], "--show", "merged"], b"").stdout;
    assert!(
        String::from_utf8(drawn)
            .unwrap()
            .contains("Merged process: 6 events")
    );
}
