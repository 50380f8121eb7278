//! Decision diagrams against the naive and the explicit explorer.

#[path = "../common/mod.rs"]
mod common;

use std::time::Duration;

use common::{Naive, any_nets, net, predicates, seeded};
use placet::diagram::Symbolic;
use placet::explore::Explorer;
use placet::logic::{Formula, Property, Reason, Sum, Verdict};
use placet::net::Net;
use placet::run::{Budget, Stop};
use placet::{Count, ErrorKind, PlaceId};
use proptest::prelude::*;

fn formulas(net: &Net) -> impl Strategy<Value = Formula> + use<> {
    predicates(net).prop_recursive(3, 8, 2, |inner| {
        (inner.clone(), inner, 0..11).prop_map(|(one, other, operator)| match operator {
            0 => one.ex(),
            1 => one.ax(),
            2 => one.ef(),
            3 => one.af(),
            4 => one.eg(),
            5 => one.ag(),
            6 => one.eu(other),
            7 => one.au(other),
            8 => !one,
            9 => one & other,
            _ => one | other,
        })
    })
}

/// A net, an order of its places, and questions.
fn cases() -> impl Strategy<Value = (Net, Vec<PlaceId>, Vec<Formula>, Formula)> {
    any_nets().prop_flat_map(|net| {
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
    #![proptest_config(seeded(1500))]

    #[test]
    fn counts_agree_with_the_naive_explorer(net in any_nets()) {
        if let Some(naive) = Naive::explore(&net, 500) {
            let counts = Symbolic::new(&net).count(&Budget::new()).unwrap();
            let expected = [naive.markings.len(), naive.edges(), naive.deadlocks()].map(|count| Some(count as u64));
            prop_assert_eq!([counts.states, counts.edges, counts.deadlocks].map(|count| count.to_u64()), expected);
            prop_assert_eq!(Some(&counts.max_in_place), naive.markings.iter().flatten().max());
            prop_assert_eq!(counts.max_per_marking.to_u64(), naive.markings.iter().map(|marking| marking.iter().sum()).max());
        }
    }

    #[test]
    fn answers_agree_with_the_explicit_explorer((net, order, formulas, goal) in cases()) {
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
            properties.extend(formulas.into_iter().map(Property::holds));
            let found = Symbolic::new(&net).order(order).check(&properties, &Budget::new());
            let expected = Explorer::new(&net).check(&properties, &Budget::new());
            for ((property, found), expected) in properties.iter().zip(&found).zip(&expected) {
                prop_assert!(found.verdict().to_bool().is_some());
                prop_assert_eq!((found.verdict(), found.value()), (expected.verdict(), expected.value()), "{:?}", property);
            }
            let reached = found[0].witness().map(|witness| goal.evaluate(&net, &net.replay(witness.steps()).unwrap()).unwrap());
            prop_assert_eq!(reached, naive.reaches(&net, &goal).then_some(true));
            prop_assert!(found[1].witness().is_some());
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
    let counts = Symbolic::new(&kanban(100)).count(&Budget::new()).unwrap();
    assert_eq!(counts.states, Count::from(kanban_states(100)));
    assert_eq!(
        (counts.max_in_place, counts.max_per_marking),
        (100, Count::from(400u64))
    );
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
