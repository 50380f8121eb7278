//! Decision diagrams against the naive and the explicit explorer.

#[path = "../common/mod.rs"]
mod common;
mod lattice;
mod nets;

use std::time::Duration;

use common::{Naive, any_nets, formulas, net, predicates, seeded};
use placet::diagram::Symbolic;
use placet::explore::{Explorer, Summary};
use placet::logic::{Formula, Property, Reason, Sum, Verdict};
use placet::net::Net;
use placet::run::{Budget, Stop};
use placet::{Count, ErrorKind, PlaceId};
use proptest::prelude::*;

fn all_nets() -> impl Strategy<Value = Net> {
    let units = prop::collection::vec(0..4usize, 12);
    let hinted = (nets::processes(), prop::option::of(units)).prop_map(|(net, units)| {
        let true_ones = Vec::from_iter((0..12).map(|place| place / 3));
        nets::with_units(&net, &units.unwrap_or(true_ones))
    });
    prop_oneof![3 => any_nets(), 2 => nets::processes(), 1 => nets::flows(), 1 => hinted]
}

fn assert_counts(engine: &Symbolic, naive: &Naive) {
    assert_figures(&engine.count(&Budget::new()).unwrap(), naive);
}

fn assert_figures(counts: &Summary, naive: &Naive) {
    let expected = [naive.markings.len(), naive.edges(), naive.deadlocks()];
    assert_eq!(
        [&counts.states, &counts.edges, &counts.deadlocks].map(Count::to_u64),
        expected.map(|count| Some(count as u64))
    );
    let markings = naive.markings.iter();
    assert_eq!(Some(&counts.max_in_place), markings.clone().flatten().max());
    assert_eq!(
        counts.max_per_marking.to_u64(),
        markings.map(|marking| marking.iter().sum()).max()
    );
}

/// A net, an order of its places, and questions.
fn cases() -> impl Strategy<Value = (Net, Vec<PlaceId>, Vec<Formula>, Formula)> {
    all_nets().prop_flat_map(|net| {
        let order = Just(Vec::from_iter(net.places())).prop_shuffle();
        (
            Just(net.clone()),
            order,
            prop::collection::vec(formulas(&net), 8),
            predicates(&net),
        )
    })
}

proptest! {
    #![proptest_config(seeded(1000))]

    #[test]
    fn counts_agree_with_the_naive_explorer(net in all_nets()) {
        if let Some(naive) = Naive::explore(&net, 500) {
            assert_counts(&Symbolic::new(&net), &naive);
            assert_counts(&Symbolic::new(&net).order(net.places()), &naive);
        }
    }

    #[test]
    fn counts_through_reductions_agree_with_the_naive_explorer(net in nets::flows()) {
        if let Some(naive) = Naive::explore(&net, 1500) {
            assert_counts(&Symbolic::new(&net), &naive);
        }
    }

    #[test]
    fn answers_agree_with_the_explicit_explorer((net, order, formulas, goal) in cases(), is_ordered: bool) {
        if let Some(naive) = Naive::explore(&net, 500) {
            let mut properties = vec![
                Property::reachable(goal.clone()),
                Property::bound(order.iter().copied().take(2)),
                Property::deadlock(),
                Property::live(),
                Property::quasi_live(),
                Property::one_safe(),
                Property::stable_place(),
                Property::reversible(),
            ];
            // Under `AG` a formula is worked out for all markings, and not by a search from the first.
            properties.extend(formulas.iter().map(|formula| Property::holds((formula.clone() | goal.clone()).ag())));
            properties.extend(formulas.into_iter().map(Property::holds));
            properties.reverse();
            let engine = if is_ordered { Symbolic::new(&net).order(order) } else { Symbolic::new(&net) };
            let found = engine.check(&properties, &Budget::new());
            let expected = Explorer::new(&net).check(&properties, &Budget::new());
            for ((property, found), expected) in properties.iter().zip(&found).zip(&expected) {
                prop_assert!(found.verdict().to_bool().is_some());
                prop_assert_eq!((found.verdict(), found.value()), (expected.verdict(), expected.value()), "{:?}", property);
            }
            let [.., bound, reachable] = &found[..] else { unreachable!() };
            let reached = reachable.witness().map(|witness| goal.evaluate(&net, &net.replay(witness.steps()).unwrap()).unwrap());
            prop_assert_eq!(reached, naive.reaches(&net, &goal).then_some(true));
            prop_assert!(bound.witness().is_some());
        }
    }
}

/// The Kanban system of Ciardo and Tilgner.
fn kanban(cards: u64) -> Net {
    let cell = |i| {
        format!(
            "free{i}={cards}; fail{i}: work{i} -> back{i}; redo{i}: back{i} -> work{i}; ok{i}: work{i} -> done{i};"
        )
    };
    let links = "in: free1 -> work1; split: done1 free2 free3 -> free1 work2 work3; \
                 join: done2 done3 free4 -> free2 free3 work4; out: done4 -> free4";
    net(&((1..=4).map(cell).collect::<String>() + links))
}

/// Two cells are free, and two share their number of cards in use.
fn kanban_states(cards: u128) -> u128 {
    let spread = |used| (used + 1) * (used + 2) / 2;
    (0..=cards).map(spread).sum::<u128>().pow(2)
        * (0..=cards).map(|used| spread(used).pow(2)).sum::<u128>()
}

#[test]
fn many_tokens_are_counted_exactly() {
    let counts = Symbolic::new(&kanban(4000)).count(&Budget::new()).unwrap();
    assert_eq!(counts.states, Count::from(kanban_states(4000)));
    assert_eq!(
        (counts.max_in_place, counts.max_per_marking),
        (4000, Count::from(16_000u64))
    );
}

#[test]
fn reductions_change_no_figure_of_a_large_space() {
    let net = kanban(40);
    let [mut reduced, whole] = [Symbolic::new(&net), Symbolic::new(&net).order(net.places())]
        .map(|engine| engine.count(&Budget::new()).unwrap());
    assert!(reduced.nodes < whole.nodes);
    reduced.nodes = whole.nodes;
    assert_eq!(reduced, whole);
}

#[test]
fn orders_are_tuned_on_few_tokens() {
    let net = kanban(100);
    let answers = Symbolic::new(&net).check(&[Property::bound(net.places())], &Budget::new());
    assert_eq!(answers[0].value(), Some(&Count::from(400u64)));
}

/// Each switch is read by a lamp at the other end of the order, so the tests that the lamps hand
/// down combine in more ways than a level has contexts for.
#[test]
fn tests_that_combine_in_many_ways_are_fired_from_their_top() {
    let each = |line: fn(usize) -> String| String::from_iter((0..11).map(line));
    let switches = each(|i| format!("s{i}<=1; on{i}: -> s{i};"));
    let net = net(&(switches + &each(|i| format!("l{i}<=1; light{i}: ?s{i} -> l{i};"))));
    let counts = Symbolic::new(&net)
        .order(net.places())
        .count(&Budget::new())
        .unwrap();
    assert_eq!(
        (counts.states.to_u64(), counts.deadlocks.to_u64()),
        (Some(3u64.pow(11)), Some(1))
    );
}

/// No order suits this net, so the race goes through many kinds of layout.
#[test]
fn a_tangle_of_forked_processes_is_counted() {
    let mut text = "start0=1;".to_owned();
    for i in 0..5 {
        text += &format!(
            "fork{i}: start{i} -> start{} a{i}; x{i}: a{i} -> b{i};",
            i + 1
        );
        for j in (0..5).filter(|&j| j != i) {
            let (one, other) = if (i * j + i) % 3 == 0 {
                ("a", "d")
            } else {
                ("c", "a")
            };
            text += &format!(
                "y{i}_{j}: b{i} {one}{j} -> c{i} {other}{j}; z{i}_{j}: d{i} ?b{j} -> b{i};"
            );
        }
    }
    let net = net(&text);
    let [mut found, expected] = [
        Symbolic::new(&net).count(&Budget::new()),
        Explorer::new(&net).count(&Budget::new()),
    ]
    .map(Result::unwrap);
    found.nodes = None;
    assert_eq!(found, expected);
}

#[test]
fn garbage_is_collected_under_a_memory_limit() {
    let net = kanban(12);
    let full = |name| Sum::of([net.find_place(name).unwrap()]).at_least(12);
    let properties = [
        Property::live(),
        Property::holds(full("done1").ef().ag()),
        Property::holds((!full("back4")).au(full("done1")).ag()),
        Property::holds((!full("free2")).eg().ex().ef()),
        Property::reachable(full("back2") & full("done4")),
    ];
    let engine = Symbolic::new(&net).order(net.places());
    let expected = engine.check(&properties, &Budget::new());
    let mut tight_runs = 0;
    for kilobytes in [100, 150, 200, 300, 500, 800] {
        let budget = Budget::new()
            .memory_limit(kilobytes << 10)
            .time_limit(Duration::from_secs(2));
        let found = engine.check(&properties, &budget);
        for (found, expected) in found.iter().zip(&expected) {
            assert!(
                found.verdict() == expected.verdict()
                    || matches!(found.verdict(), Verdict::Unknown(Reason::Stopped(_)))
            );
        }
        tight_runs += usize::from(found[0].verdict() == &Verdict::True);
    }
    assert!(tight_runs > 0);
}

#[test]
fn a_witness_is_found_through_a_reset() {
    let net = net("p=5; go=1; wipe: go ~p -> done");
    let answer = &Symbolic::new(&net).check(&[Property::deadlock()], &Budget::new())[0];
    assert!(answer.witness().unwrap().names(&net).eq(["wipe"]));
}

#[test]
fn an_unbounded_net_runs_into_each_limit() {
    let engine = Symbolic::new(&net("source: -> p q"));
    for (budget, stop) in [
        (
            Budget::new().time_limit(Duration::from_millis(50)),
            Stop::Time,
        ),
        (Budget::new().memory_limit(1 << 20), Stop::Memory),
        (Budget::new().state_limit(1000), Stop::States),
    ] {
        assert_eq!(
            engine.count(&budget).unwrap_err().kind(),
            ErrorKind::Stopped(stop)
        );
        assert_eq!(
            engine.check(&[Property::deadlock()], &budget)[0].verdict(),
            &Verdict::Unknown(Reason::Stopped(stop))
        );
    }
}

#[test]
fn too_many_tokens_and_a_bad_order_are_refused() {
    let crowded = net("a=2; t: a -> p*3000000000");
    let error = Symbolic::new(&crowded).count(&Budget::new()).unwrap_err();
    assert_eq!(
        (error.kind(), error.place()),
        (ErrorKind::Unsupported, crowded.find_place("p"))
    );
    let error = Symbolic::new(&crowded)
        .order([PlaceId::new(0); 2])
        .count(&Budget::new())
        .unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Invalid);
}

#[test]
fn an_empty_net_and_a_very_deep_one_are_counted() {
    assert_eq!(
        Symbolic::new(&net(""))
            .count(&Budget::new())
            .unwrap()
            .deadlocks,
        1
    );
    let places: String = (0..30_000).map(|i| format!(" p{i}")).collect();
    let deep = net(&format!("go=1; fill: go ->{places}; empty:{places} -> go"));
    let answers = Symbolic::new(&deep).check(
        &[Property::live(), Property::bound(deep.places())],
        &Budget::new(),
    );
    assert_eq!(
        (answers[0].verdict(), answers[1].value()),
        (&Verdict::True, Some(&Count::from(30_000u64)))
    );
}
